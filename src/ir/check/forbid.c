/* Constant memory cannot be written, and a GPU has no atomics for local variables. This finds such
 * writes where the compiler can see them. The rest are caught by their checks. */
#include "check.h"

/* An object that it would write, if it is allowed to write none of them. */
static IrValue forbidden_object(Job *job, IrValue instruction) {
    unsigned kind = 0;
    IrValue address = written_address(instruction, &kind);
    Values origins = address ? origins_of(job, address) : (Values){0};
    for (size_t i = 0; i < origins.count; i++)
        if (!(flags_of_origin(origins.items[i]) & forbidding_flags(kind))) return NULL;
    return origins.count ? origins.items[0] : NULL;
}

/* Whether no thread can finish the kernel without getting there. */
static bool is_unavoidable(const Graph *graph, IrValue instruction) {
    const Node *node = node_of(graph, instruction);
    bool returns = false;
    for (size_t i = 0; node && i < graph->order.count; i++) {
        const Node *end = graph->order.items[i];
        if (opcode_of(llvm.GetBasicBlockTerminator(end->block)) != IR_RET) continue;
        if (!dominates(node, end)) return false;
        returns = true;
    }
    return returns && is_entry(function_of(instruction));
}

/* One in a branch may never run, so it fails only when it does. */
static void forbid_write(Job *job, const Graph *graph, IrValue write, IrValue object) {
    Text why = {.arena = job->arena};
    add_forbidden(&why, name_in_source(job, object), flags_of_origin(object));
    if (is_unavoidable(graph, write)) problem(job, write, "%s", why.data);
    warn_once(job, write, why.data);
    build_before(job, write);
    build_call(job, "gj.forbid", job->void_type, VALUES(variable_tag(job, object)));
    IrValue unused = llvm.GetFirstUse(write) ? llvm.ConstNull(llvm.TypeOf(write)) : NULL;
    replace_instruction(write, unused);
}

void forbid_writes(Job *job) {
    FOR_BODIES (function, job->module) {
        Graph graph = {0};
        FOR_INSTRUCTIONS (write, function) {
            IrValue object = forbidden_object(job, write);
            if (object && !graph.order.count) graph = graph_of(job, function);
            if (object) forbid_write(job, &graph, write, object);
        }
    }
    if (job->notes->problem_count) raise_problems(job);
    if (find_function(job, "gj.forbid")) inline_runtime(job);
}
