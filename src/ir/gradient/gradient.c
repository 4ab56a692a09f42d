/* The pass, as a list of its steps. */
#include "gradient.h"

#include "../lower/lower.h"

static const char *const gradient_runtime[] = {
#include "runtime_gradient.inc"
    NULL};

/* The runtime is read twice, with REAL as each of the two types. */
void inline_gradient_runtime(Job *job) {
    Strings lines = {0};
    for (int is_double = 0; is_double < 2; is_double++) {
        for (const char *const *line = gradient_runtime; *line; line++) {
            Text text = {.arena = job->arena};
            const char *at = *line;
            for (const char *word; (word = strstr(at, "REAL")) != NULL; at = word + 4)
                text_add(&text, "%.*s%s", (int)(word - at), at, is_double ? "double" : "float");
            text_add(&text, "%s", at);
            PUSH(job->arena, lines, text_string(&text));
        }
        PUSH(job->arena, lines, "");
    }
    PUSH(job->arena, lines, NULL);
    if (link_pieces(job, lines.items)) run_passes(job, "always-inline,globaldce");
}

/* Of the runtime's function for the type of the first argument, which is also that of the result.
 */
IrValue call_typed(Job *job, const char *stem, const IrValue *args, size_t count) {
    IrType type = llvm.TypeOf(*args);
    IrValue call = build_call(job, format(job->arena, "gj.%s.%s", stem, show_type(job, type)), type,
                              args, count);
    add_flag(job, callee_of(call), "convergent");
    return call;
}

void refuse_gradient(Gradient *g, IrValue at, const char *why) {
    problem(g->job, at, "no gradient of %s: %s", g->kernel->symbol.plain, why);
    raise_problems(g->job);
}

static void build_sweeps(Gradient *g) {
    Job *job = g->job;
    IrValue start = llvm.GetBasicBlockTerminator(g->prologue);
    llvm.SetSuccessor(start, 0, add_block(job, g->function, "forward"));
    build_at_end(job, llvm.GetSuccessor(start, 0));
    clear_shadows(g);
    g->sweep = 1;
    build_forward(g, *g->sections.items, NULL);
    set_name(llvm.BasicBlockAsValue(begin_block(g)), "reverse");
    g->is_reversing = true;
    build_reverse(g, *g->sections.items, NULL);
    if (g->log) rewind_log(g, const_i32(job, 0), false);
    add_subtotals(g);
    llvm.BuildRetVoid(job->builder);
    build_before(job, start);
    for (size_t i = 0; i < g->variables.count; i++) clear_variable(g, g->variables.items[i]);
}

/* SROA would lose a bad access to a local array, so it must wait for the marks. */
static void finish_gradient(Gradient *g) {
    Job *job = g->job;
    inline_gradient_runtime(job);
    run_passes(job, "function(simplifycfg,mem2reg,instsimplify,adce,jump-threading,simplifycfg)");
    lower_maths(job);
    if (!job->request->unchecked) mark_instructions(job, g->function);
}

static void differentiate(Job *job) {
    Gradient *g = job->notes->gradient;
    g->function = job->notes->entries.items->function;
    g->kernel = job->program->kernels.items;
    g->primals.arena = g->storage_by_base.arena = g->section_by_block.arena = job->arena;
    simplify_kernel(g);
    find_sections(g);
    find_touches(g);
    find_activity(g);
    refuse_unknown_derivatives(g);
    add_shadows(g);
    find_needs(g);
    arrange_syncs(g);
    plan_log(g);
    refuse_unrepeatable(g);
    plan_loops(g);
    describe_adjoint_params(g);
    build_sweeps(g);
    finish_gradient(g);
}

const Differentiator *differentiator(void) {
    static const Differentiator own = {add_adjoint_params, differentiate};
    return &own;
}
