/* Keeps the table of heap blocks up to date, also in unchecked kernels, whose blocks a checked one
 * may use. */
#include "check.h"

/* A back end may have put its own in place of malloc and free. Theirs is still the last argument.
 */
static bool is_heap_function(IrValue function, const char *name) {
    const char *own = function ? name_of(function) : "";
    return equal(after_prefix(own, "gj.host.") ? strrchr(own, '.') + 1 : own, name);
}

static bool calls_free(IrValue instruction) {
    return is_heap_function(callee_of(instruction), "free");
}

bool is_heap_call(IrValue instruction) {
    return calls_free(instruction) || is_heap_function(callee_of(instruction), "malloc");
}

static bool frees_anything(Job *job) {
    FOR_FUNCTIONS (function, job->module)
        if (is_heap_function(function, "free") && llvm.GetFirstUse(function)) return true;
    return false;
}

/* Whether there may be a free on some way back from the end to where the pointer was made. */
static bool may_follow_free(const Node *node, IrValue end, IrValue origin, Map *seen) {
    enum { MOST_BLOCKS = 200 };
    for (IrValue at = end; at; at = llvm.GetPreviousInstruction(at)) {
        if (at == origin) return false;
        if (calls_free(at) || calls_users_function(at)) return true;
    }
    for (size_t i = 0; i < node->preds.count; i++) {
        Node *before = node->preds.items[i];
        if (map_add(seen, before) &&
            (seen->count > MOST_BLOCKS ||
             may_follow_free(before, llvm.GetBasicBlockTerminator(before->block), origin, seen)))
            return true;
    }
    return false;
}

/* A parameter's bounds are from its caller, which may have freed it since. */
static bool may_be_freed(Checker *c, const Graph *graph, IrValue mark) {
    Job *job = c->job;
    IrValue pointer = llvm.GetOperand(mark, MARK_ADDRESS);
    Values origins = origins_of(job, pointer);
    bool may_be_block = false;
    for (size_t i = 0; i < origins.count; i++) {
        IrValue origin = origins.items[i];
        if (object_size(job, origin, &(uint64_t){0}) ||
            argument_offset_of(job, c->kernel, origin) >= 0)
            continue;
        if (llvm.IsAArgument(origin)) return true;
        may_be_block |= llvm.IsAInstruction(origin) != NULL;
    }
    return may_be_block && node_of(graph, mark) &&
           may_follow_free(node_of(graph, mark), mark, origins.count == 1 ? *origins.items : NULL,
                           &(Map){.arena = job->arena});
}

static void check_after_frees(Checker *c) {
    Job *job = c->job;
    if (!frees_anything(job) || (c->kernel && !c->kernel->uses_heap)) return;
    Graph graph = graph_of(job, c->function);
    FOR_INSTRUCTIONS (mark, c->function) {
        if (!is_access_mark(mark) || !may_be_freed(c, &graph, mark)) continue;
        build_before(job, mark);
        build_call(job, "gj.check_unfreed", job->void_type,
                   VALUES(c->objects, llvm.GetOperand(mark, MARK_ADDRESS)));
    }
}

void watch_heap(Checker *c) {
    Job *job = c->job;
    if (!c->objects) return;
    check_after_frees(c);
    FOR_INSTRUCTIONS (call, c->function) {
        if (!is_heap_call(call)) continue;
        IrValue last = llvm.GetOperand(call, llvm.GetNumArgOperands(call) - 1);
        build_before(job, calls_free(call) ? call : llvm.GetNextInstruction(call));
        llvm.SetCurrentDebugLocation2(job->builder, llvm.InstructionGetDebugLoc(call));
        if (calls_free(call))
            build_call(job, "gj.before_free", job->void_type, VALUES(c->objects, last));
        else
            build_call(job, "gj.note_block", job->void_type, VALUES(c->objects, call, last));
    }
}
