/* The last steps before LLVM writes PTX. */
#include "ptx.h"

/* Without an explicit exit, the assembler takes an error path to fall through, which breaks
 * barriers. */
static const char *const gpu_runtime[] = {
    "define void @gj.exit() noreturn {",
    "  call void asm sideeffect \"exit;\", \"\"() noreturn",
    "  unreachable",
    "}",
    "",
    "define i32 @gj.dynamic_shared_bytes() {",
    "  %bytes = call i32 asm \"mov.u32 $0, %dynamic_smem_size;\", \"=r\"()",
    "  ret i32 %bytes",
    "}",
    "",
    "define i1 @gj.is_overdue(ptr %last) {",
    "entry:",
    "  %now = call i64 asm sideeffect \"mov.u64 $0, %globaltimer;\", \"=l\"()",
    "  %then = load volatile i64, ptr %last",
    "  %since = sub i64 %now, %then",
    "  %either_way = add i64 %since, 500000",
    "  %is_overdue = icmp ugt i64 %either_way, 1000000",
    "  br i1 %is_overdue, label %restart, label %done",
    "restart:",
    "  store volatile i64 %now, ptr %last",
    "  br label %done",
    "done:",
    "  ret i1 %is_overdue",
    "}",
    "",
    "define ptr @gj.record(ptr %channel) {",
    "  %field = getelementptr i8, ptr %channel, i64 16",
    "  %record = load ptr, ptr %field",
    "  ret ptr %record",
    "}",
    "",
    "define i1 @gj.use_host_memory(ptr %0, i64 %1, i32 %2, i64 %3, i64 %4, i1 %5) {",
    "  ret i1 false",
    "}",
    NULL};

static void annotate(Job *job, IrValue function, const char *key, uint32_t value) {
    IrMetadata parts[] = {llvm.ValueAsMetadata(function),
                          llvm.MDStringInContext2(job->context, key, strlen(key)),
                          llvm.ValueAsMetadata(const_i32(job, value))};
    IrMetadata node = llvm.MDNodeInContext2(job->context, parts, COUNT_OF(parts));
    llvm.AddNamedMetadataOperand(job->module, "nvvm.annotations",
                                 llvm.MetadataAsValue(job->context, node));
}

/* LLVM 21 moved these from annotations to attributes. */
static void set_bound(Job *job, IrValue function, const char *key, const char *axis,
                      uint32_t value) {
    if (!value) return;
    if (llvm.version < 21)
        annotate(job, function, format(job->arena, "%s%s", key, axis), value);
    else
        add_text_attribute(job, function, format(job->arena, "nvvm.%s", key),
                           format(job->arena, "%" PRIu32, value));
}

static uint32_t largest_block(const Job *job, const Entry *entry) {
    const Kernel *kernel = kernel_of_entry(job, entry);
    const uint32_t *required = kernel->required_block;
    if (required[0]) return required[0] * required[1] * required[2];
    if (kernel->max_threads || !is_variant_s_own(job, entry)) return kernel->max_threads;
    return job->request->variant->most_threads;
}

static void mark_entry(Job *job, const Entry *entry) {
    const Kernel *kernel = kernel_of_entry(job, entry);
    llvm.SetFunctionCallConv(entry->function, IR_PTX_KERNEL);
    set_bound(job, entry->function, "maxntid", "x", largest_block(job, entry));
    set_bound(job, entry->function, "minctasm", "", kernel->min_blocks);
    set_bound(job, entry->function, "maxnreg", "", kernel->max_registers);
}

static void mark_entries(Job *job) {
    for (size_t i = 0; i < job->notes->entries.count; i++)
        mark_entry(job, &job->notes->entries.items[i]);
}

static void link_gpu_runtime(Job *job) { link_pieces(job, gpu_runtime); }

/* What nvcc's --use_fast_math does besides choosing other maths functions. */
static void approximate(Job *job, IrValue function) {
    if (!job->request->fast_math) return;
    add_text_attribute(job, function, "denormal-fp-math-f32", "preserve-sign,preserve-sign");
    FOR_INSTRUCTIONS (exact, function) {
        bool divides = opcode_of(exact) == IR_FDIV;
        if (llvm.TypeOf(exact) != job->f32 || !(divides || calls_named(exact, "llvm.sqrt.")))
            continue;
        const char *name = divides ? "llvm.nvvm.div.approx.ftz.f" : "llvm.nvvm.sqrt.approx.ftz.f";
        IrValue args[] = {llvm.GetOperand(exact, 0), llvm.GetOperand(exact, 1)};
        build_before(job, exact);
        replace_instruction(exact, build_call(job, name, job->f32, args, divides ? 2 : 1));
    }
}

/* Merging more conditions than usual turns branches into predicates. */
#define MERGE_BLOCKS "simplifycfg<bonus-inst-threshold=6>"

/* These three take a third of the time of default<O3>, and kernels run as fast. A check in a loop's
 * condition makes that too long to rotate, until most of it has left the loop. */
void simplify_ptx(Job *job) {
    fold_sheltered(job);
    run_passes(
        job,
        format(
            job->arena,
            "always-inline,globaldce,deadargelim,function(sroa,early-cse," MERGE_BLOCKS
            ",%s,reassociate,loop-mssa(%sloop-rotate,licm),loop(indvars,loop-unroll-full),sroa,early-cse<memssa>)",
            instcombine_pass(),
            find_function(job, "gj.require") || find_function(job, "gj.recheck") ? "licm," : ""));
    fold_sheltered(job);
}

/* Unrolling an outer loop may show the length of an inner one. */
void unroll_whole_loops(Job *job) {
    enum { MOST_NESTED = 4 };
    for (int depth = 0; depth < MOST_NESTED && hint_unrolling(job, false); depth++) {
        run_passes(
            job,
            "function(loop(loop-unroll-full),sroa,early-cse<memssa>,simplifycfg,loop-simplify)");
        fold_sheltered(job);
    }
}

/* Loops of unknown length are left for the assembler to unroll. Before LLVM 18, instcombine infers
 * alignments. */
void optimize_ptx(Job *job) {
    hint_unrolling(job, true);
    run_passes(job,
               format(job->arena,
                      "function(%s,adce," MERGE_BLOCKS ",loop-unroll<O3;no-runtime;no-partial>,"
                      "sroa,simplifycfg,loop-mssa(licm),simplifycfg%s),function-attrs",
                      instcombine_pass(), llvm.version >= 18 ? ",infer-alignment" : ""));
}

/* A kernel that is queued behind one that may be stopped first looks whether it was. Any other
 * only tests a bit of a parameter. */
static void drop_if_stopped(Job *job, const Entry *entry) {
    IrBuilder b = job->builder;
    unsigned hidden = (unsigned)kernel_of_entry(job, entry)->params.count;
    IrValue start = gather_locals(job, entry->function);
    build_before(job, start);
    IrValue launch = llvm.BuildTrunc(
        b, llvm.BuildLShr(b, llvm.GetParam(entry->function, hidden + 1), const_i64(job, 32), ""),
        job->i32, "");
    build_aside(job, start,
                llvm.BuildIsNull(b, llvm.BuildAnd(b, launch, const_i32(job, 1), ""), ""));
    IrValue branch = llvm.GetBasicBlockTerminator(llvm.GetInsertBlock(b));
    IrValue last = llvm.BuildLoad2(
        b, job->i32,
        build_field(job, llvm.GetParam(entry->function, hidden), offsetof(Channel, last_stopped)),
        "");
    IrValue is_later =
        llvm.BuildICmp(b, IR_SLE, const_i32(job, 0), llvm.BuildSub(b, last, launch, ""), "");
    IrBlock drop = add_block(job, entry->function, "drop");
    llvm.BuildCondBr(b, llvm.BuildAnd(b, llvm.BuildIsNotNull(b, last, ""), is_later, ""), drop,
                     llvm.GetInstructionParent(start));
    llvm.InstructionEraseFromParent(branch);
    build_at_end(job, drop);
    llvm.BuildRetVoid(b);
}

void drop_stopped_launches(Job *job) {
    for (size_t i = 0; i < job->notes->entries.count; i++)
        drop_if_stopped(job, &job->notes->entries.items[i]);
}

static const Pass ptx_preparing[] = {
    {"half-rounding", .run_on_function = keep_rounding_to_half},
    {"convergent-matrices", .run = keep_matrices_convergent},
    {"wide", .run = lower_wide_integers},
    {"shelter", .run = shelter_instructions},
    {"tanh", .run = choose_fast_tanh},
    {"admit", .run = admit_to_ptx},
    {0},
};

static const Pass ptx_optimizing[] = {
    {"fences", .run = lower_orderings},
    {"atomics", .run_on_function = choose_atomics},
    {"cache-operators", .run_on_function = choose_cache_operators},
    {"strip", .run = strip_unless_wanted},
    {"formats", .run = rewrite_formats},
    {"data", .run = lay_out_data},
    {"gpu-runtime", .run = link_gpu_runtime},
    {"libdevice", .run = link_libdevice},
    {"entries", .run = mark_entries},
    {"approximate", .run_on_function = approximate},
    {"coordinates", .run = bound_coordinates},
    {"shelter-libdevice", .run = shelter_instructions},
    {"simplify", .run = simplify_ptx},
    {"unroll", .run = unroll_whole_loops},
    {"optimize", .run = optimize_ptx},
    {"lookups", .run = settle_lookups},
    {0},
};

static const Pass ptx_finishing[] = {
    {"unshelter", .run = end_shelter},
    {"shifts", .run_on_function = choose_shifts},
    {"inputs-first", .run_on_function = read_inputs_first},
    {"slow-paths", .run_on_function = guard_slow_paths},
    {"join-reads", .run_on_function = join_reads},
    {"recursion", .run_on_function = warn_of_parted_warps},
    {"arguments", .run_on_function = read_arguments_in_place},
    {"copies", .run_on_function = widen_copies},
    {"matrices", .run = place_matrices},
    {"rare-calls", .run = set_rare_calls_apart},
    {"drops", .run = drop_stopped_launches},
    {"effort", .run = choose_effort},
    {0},
};

static Bytes write_ptx(Job *job) {
    write_line_table(job, true);
    job->code->bytes = emit_code(job, IR_ASSEMBLY_FILE);
    avoid_assembler_faults(job);
    add_directives(job);
    return job->code->bytes;
}

void set_ptx_passes(Target *target) {
    target->preparing = ptx_preparing;
    target->optimizing = ptx_optimizing;
    target->finishing = ptx_finishing;
    target->write = write_ptx;
}
