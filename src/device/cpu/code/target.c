/* The steps from a GPU's IR to the host's. */
#include "../instrument/instrument.h"
#include "host.h"

/* For each thread, beyond one frame of every function, where waiting functions may recurse. */
enum { RECURSION_BYTES = 256 << 10 };

static void create_host_machine(Job *job, unsigned effort) {
    const char *triple = take_message(job, llvm.GetDefaultTargetTriple());
    const char *cpu = take_message(job, llvm.GetHostCPUName());
    /* The model is large because ORC may map code and data any distance apart. */
    create_machine(job, triple, cpu, take_message(job, llvm.GetHostCPUFeatures()), effort,
                   IR_CODE_MODEL_LARGE);
}

static void configure_cpu(Job *job) {
    create_host_machine(job, 3);
    job->notes->sm = job->target->sm;
    job->notes->max_argument_bytes = MAX_ARGUMENT_BYTES;
}

static const char *refuse_on_cpu(Job *job, IrValue call) {
    if (is_collective(job, call) || is_texel_access(call) || has_nvvm(job, call)) return NULL;
    const char *assembly = assembly_of(job, call);
    if (assembly) return format(job->arena, "inline PTX cannot run on the CPU: %.200s", assembly);
    if (!calls_named(call, "llvm.nvvm.")) return NULL;
    return format(job->arena, "the intrinsic %s cannot run on the CPU", name_of(callee_of(call)));
}

/* Function passes only: nothing may conclude what a call does while placeholders remain. Loops
 * with few rounds are unrolled, since a loop over threads is vectorised only if it is innermost. */
static void simplify_threads(Job *job) {
    const char *combine = instcombine_pass();
    run_passes(job, format(job->arena,
                           "function(sroa,early-cse,%s,simplifycfg,loop-mssa(loop-rotate,licm),"
                           "loop(indvars,loop-unroll-full),sroa,early-cse,%s,simplifycfg,"
                           "loop-simplify)",
                           combine, combine));
}

static void choose_ways(Job *job) {
    KernelPlan *plans = job->notes->own;
    Map yielding = lower_leaving(job);
    uint64_t callee_bytes = 0;
    FOR_BODIES (function, job->module)
        if (!is_entry(function) && map_get(&yielding, function))
            callee_bytes += make_resumable(job, function, &yielding);
    if (callee_bytes) callee_bytes += RECURSION_BYTES;
    for (size_t i = 0; i < job->notes->entries.count; i++) {
        IrValue function = job->notes->entries.items[i].function;
        plans[i].sanitizes = job->request->sanitize;
        plans[i].profiles = job->request->profile;
        if (!is_watched(job->request) && run_in_lockstep(job, function, &yielding, &plans[i]))
            continue;
        plans[i].resumable = true;
        plans[i].local_bytes = make_resumable(job, function, &yielding) + callee_bytes;
    }
}

static void inline_marked(Job *job) { run_passes(job, "always-inline,globaldce"); }

static size_t count_loops(Job *job, IrValue function) {
    Graph graph = graph_of(job, function);
    size_t count = 0;
    for (size_t i = 0; i < graph.order.count; i++)
        count += graph.order.items[i]->loop == graph.order.items[i];
    return count;
}

/* LLVM takes far more than twice the time for twice the loops in one function. So where there are
 * many, each outermost one gets a function of its own. */
static void split_loops(Job *job) {
    enum { MOST_LOOPS = 64, MOST_LEVELS = 3 };
    Map known = {.arena = job->arena};
    FOR_BODIES (function, job->module) map_add(&known, function);
    for (int level = 0; level < MOST_LEVELS; level++) {
        size_t most = 0;
        FOR_BODIES (function, job->module) most = max_size(most, count_loops(job, function));
        if (most <= MOST_LOOPS) return;
        run_passes(job, "function(sroa,loop-simplify),loop-extract");
        FOR_BODIES (function, job->module)
            if (map_add(&known, function)) add_flag(job, function, "noinline");
    }
}

/* The same goes for accesses, and there only doing less helps. */
static void optimize_for_host(Job *job) {
    enum { MOST_OPTIMIZED_ACCESSES = 768 };
    bool is_huge = most_accesses(job) > MOST_OPTIMIZED_ACCESSES;
    if (is_huge) create_host_machine(job, 0);
    run_passes(job, is_huge ? "always-inline,globaldce,function(sroa,early-cse,simplifycfg)"
                            : "default<O3>");
}

/* Otherwise AArch64 finds it through a table that must lie within 4 GB, which ORC does not see to.
 */
static void bind_directly(IrValue global) {
    if (!is_local(global) && !after_prefix(name_of(global), "llvm."))
        llvm.SetVisibility(global, IR_PROTECTED_VISIBILITY);
}

static void bind_symbols_directly(Job *job) {
    FOR_GLOBALS (variable, job->module) bind_directly(variable);
    FOR_FUNCTIONS (function, job->module) bind_directly(function);
}

static const Pass cpu_preparing[] = {
    {"textures", .run_on_function = lower_textures},
    {"announce", .run_on_function = announce_events},
    {"collectives", .run = lower_collectives},
    {"half-casts", .run = tame_half_casts},
    {"arithmetic", .run = tame_arithmetic},
    {0},
};

static const Pass cpu_watching[] = {
    {"count", .run_on_function = count_requests},
    {"races", .run = watch_accesses},
    {"shadows", .run = follow_unset_values},
    {0},
};

static const Pass cpu_optimizing[] = {
    {"strip", .run = strip_unless_wanted},
    {"wrap", .run = wrap_entries},
    {"nvvm", .run = lower_nvvm},
    {"host-maths", .run = lower_host_maths},
    {"host-arithmetic", .run = tame_arithmetic},
    {"inline-entries", .run = inline_marked},
    {"tame", .run = tame_instructions},
    {"cpu-runtime", .run = link_cpu_runtime},
    {"inline-runtime", .run = inline_marked},
    {"halves", .run = tame_half_arithmetic},
    {"variables", .run = place_variables},
    {"simplify", .run = simplify_threads},
    {"lookups", .run = settle_lookups},
    {"pauses", .run = add_pauses},
    {"threads", .run = choose_ways},
    {"plans", .run = publish_plans},
    {0},
};

static const Pass cpu_finishing[] = {
    {"placeholders", .run = lower_placeholders}, {"split", .run = split_loops},
    {"optimize", .run = optimize_for_host},      {"masks", .run_on_function = skip_full_masks},
    {"bind", .run = bind_symbols_directly},      {0},
};

static Bytes write_for_host(Job *job) {
    write_line_table(job, false);
    return emit_code(job,
                     job->request->product == PRODUCT_ASSEMBLY ? IR_ASSEMBLY_FILE : IR_OBJECT_FILE);
}

/* Kernels see the oldest GPU that has all that the CPU offers. */
Target cpu_target(void) {
    return (Target){.configure = configure_cpu,
                    .maths_type = host_maths_type,
                    .refuse = refuse_on_cpu,
                    .preparing = cpu_preparing,
                    .optimizing = cpu_optimizing,
                    .finishing = cpu_finishing,
                    .watching = cpu_watching,
                    .write = write_for_host,
                    .sm = 80};
}
