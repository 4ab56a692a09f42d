/* The steps from a GPU's IR to what OpenCL can say. LLVM optimises as if for PTX. */
#include "steps.h"

static const char *const opencl_runtime[] = {
#include "runtime_opencl.inc"
    NULL};

void link_opencl_runtime(Job *job) { link_pieces(job, opencl_runtime); }

static void configure_opencl(Job *job) {
    create_machine(job, "nvptx64-nvidia-cuda", "sm_80", "+ptx70", 1, IR_CODE_MODEL_DEFAULT);
    job->notes->sm = job->target->sm;
    job->notes->max_argument_bytes = job->target->max_argument_bytes;
}

/* Only variables that no admitted kernel reaches can still hold the address of a function. */
static void forget_functions(Job *job) {
    FOR_FUNCTIONS (function, job->module)
        if (has_address_taken(function) && (llvm.IsDeclaration(function) || is_local(function)))
            llvm.ReplaceAllUsesWith(function, llvm.ConstNull(job->ptr));
    run_passes(job, "globaldce");
}

/* They become arguments, which even a device without addresses can take. */
static void name_imports(Job *job, IrValue function) {
    IrValue table = llvm.GetNamedGlobal(job->module, IMPORTS_NAME);
    FOR_INSTRUCTIONS (load, function) {
        int64_t offset = 0;
        if (opcode_of(load) != IR_LOAD ||
            strip_constant_offsets(job, address_of(load), &offset) != table)
            continue;
        build_before(job, load);
        IrValue call = build_call(job, format(job->arena, IMPORT_PREFIX "%d", (int)offset / 8),
                                  llvm.TypeOf(load), NULL, 0);
        mark_pure(job, callee_of(call));
        replace_instruction(load, call);
    }
}

/* What fits here also fits a GPU. */
static void hold_to_limits(Job *job) {
    for (size_t i = 0; i < job->notes->entries.count; i++)
        limit_memory(job, &job->notes->entries.items[i]);
}

static void scalarize(Job *job) { run_passes(job, "function(scalarizer,dce)"); }

/* A compiler of OpenCL C cannot see our alignments. One for a CPU makes vectors across threads. */
static void join_accesses(Job *job) {
    if (!has_trait(job, LOOPS_OVER_THREADS))
        run_passes(job, "function(load-store-vectorizer,scalarizer,dce)");
}

/* OpenCL does not promise that a loop may have two ways in. */
static void tidy_flow(Job *job) {
    run_passes(job, format(job->arena, "function(instsimplify,adce,simplifycfg,%s,fix-irreducible)",
                           llvm.version < 19 ? "lowerswitch" : "lower-switch"));
}

static void copy_in_words(Job *job, IrValue function) { expand_copies(job, function, 4); }

static const Pass opencl_preparing[] = {
    {"meetings", .run = announce_meetings},
    {"half-casts", .run_on_function = keep_one_nan},
    {"wide", .run = lower_wide_integers},
    {"arithmetic", .run = tame_arithmetic},
    {0},
};

static const Pass opencl_optimizing[] = {
    {"functions", .run = forget_functions},      {"fences", .run = lower_orderings},
    {"strip", .run = strip_positions},           {"named-imports", .run_on_function = name_imports},
    {"printf", .run = lower_printing},           {"instructions", .run = lower_gpu_instructions},
    {"opencl-maths", .run = lower_opencl_maths}, {"opencl-arithmetic", .run = tame_arithmetic},
    {"coordinates", .run = bound_coordinates},   {"simplify", .run = simplify_ptx},
    {"unroll", .run = unroll_whole_loops},       {"optimize", .run = optimize_ptx},
    {"lookups", .run = settle_lookups},          {0},
};

static const Pass opencl_finishing[] = {
    {"limits", .run = hold_to_limits},
    {"drops", .run = drop_stopped_launches},
    {"exits", .run = return_at_exits},
    {"rounds", .run = keep_barriers_whole},
    {"scalars", .run = scalarize},
    {"copies", .run_on_function = copy_in_words},
    {"atomics", .run_on_function = expand_atomics},
    {"narrow", .run_on_function = lower_narrow_floats},
    {"divisions", .run_on_function = choose_divisions},
    {"intrinsics", .run_on_function = expand_intrinsics},
    {"wide-rotations", .run = lower_wide_integers},
    {"vectors", .run = join_accesses},
    {"flow", .run = tidy_flow},
    {"pin-loads", .run_on_function = pin_loads},
    {"spaces", .run = dispatch_accesses},
    {0},
};

/* Kernels see the same GPU as on the CPU. */
Target opencl_target(unsigned traits, size_t max_argument_bytes) {
    return (Target){.configure = configure_opencl,
                    .maths_type = opencl_maths_type,
                    .refuse = refuse_call_on_opencl,
                    .refuse_inlined = refuse_on_opencl,
                    .preparing = opencl_preparing,
                    .optimizing = opencl_optimizing,
                    .finishing = opencl_finishing,
                    .write = write_package,
                    .branches_late = true,
                    .has_fast_warps = traits & HAS_PTX,
                    .writes_spirv = true,
                    .traits = traits,
                    .max_argument_bytes = max_argument_bytes,
                    .sm = 80};
}
