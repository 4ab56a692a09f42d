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

static void mark_entry(Job *job, const Entry *entry) {
    const Kernel *kernel = &job->program->kernels.items[entry->kernel];
    const uint32_t *required = kernel->required_block;
    llvm.SetFunctionCallConv(entry->function, IR_PTX_KERNEL);
    set_bound(job, entry->function, "maxntid", "x",
              required[0] ? required[0] * required[1] * required[2] : kernel->max_threads);
    set_bound(job, entry->function, "minctasm", "", entry->min_blocks);
    set_bound(job, entry->function, "maxnreg", "", entry->max_registers);
}

/* What nvcc's --use_fast_math does besides choosing other maths functions. */
static void approximate(Job *job, IrValue function) {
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

/* A third of the time of default<O3>, and kernels run as fast. Loops of unknown length are left for
 * the assembler to unroll. Merging more conditions than usual turns branches into predicates. */
static void run_ptx_passes(Job *job) {
    const char *combine = instcombine_pass(), *merge = "simplifycfg<bonus-inst-threshold=6>";
    fold_sheltered(job);
    run_passes(job, format(job->arena,
                           "always-inline,globaldce,function(sroa,early-cse,%s,%s,reassociate,"
                           "loop-mssa(loop-rotate,licm),loop(indvars,loop-unroll-full),sroa,"
                           "early-cse<memssa>)",
                           merge, combine));
    fold_sheltered(job);
    run_passes(job, format(job->arena,
                           "function(%s,adce,%s,loop-unroll<O3;no-runtime;no-partial>,"
                           "simplifycfg,loop-mssa(licm),simplifycfg),function-attrs",
                           combine, merge));
}

void prepare_for_ptx(Job *job) {
    FOR_BODIES (function, job->module) keep_rounding_to_half(job, function);
    keep_matrices_convergent(job);
    lower_wide_integers(job);
    shelter_instructions(job);
}

void optimize_for_ptx(Job *job) {
    use_exact_sm(job);
    lower_orderings(job);
    FOR_BODIES (function, job->module) {
        choose_atomics(job, function);
        choose_cache_operators(job, function);
    }
    llvm.StripModuleDebugInfo(job->module);
    rewrite_formats(job);
    lay_out_data(job);
    choose_fast_tanh(job);
    link_pieces(job, gpu_runtime);
    link_libdevice(job);
    for (size_t i = 0; i < job->notes->entries.count; i++)
        mark_entry(job, &job->notes->entries.items[i]);
    if (job->request->fast_math)
        FOR_BODIES (function, job->module) approximate(job, function);
    bound_coordinates(job);
    shelter_instructions(job);
    run_ptx_passes(job);
}

void finish_for_ptx(Job *job) {
    end_shelter(job);
    FOR_BODIES (function, job->module) choose_shifts(job, function);
    FOR_BODIES (function, job->module)
        if (is_entry(function) && equal(name_of(function), TILES_KERNEL))
            read_inputs_first(job, function);
    widen_copies(job);
    place_matrices(job);
}

void mend_ptx(Job *job) {
    mask_narrow_stores(job);
    add_directives(job);
}
