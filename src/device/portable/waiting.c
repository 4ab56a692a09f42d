/* On a GPU, a thread that waits in a loop does not keep the rest of its block from running, and old
 * kernels count on a warp's volatile accesses happening in step. Elsewhere a thread must give the
 * others a turn after such an access. */
#include "portable.h"

static bool decides_branch(Map *seen, IrValue value) {
    if (!map_add(seen, value)) return false;
    FOR_USERS (user, value) {
        if (llvm.IsATerminatorInst(user)) return true;
        if (!is_memory_access(user) && decides_branch(seen, user)) return true;
    }
    return false;
}

static bool is_volatile(IrValue access) {
    return (opcode_of(access) == IR_LOAD || opcode_of(access) == IR_STORE) &&
           llvm.GetVolatile(access);
}

/* A function that was not inlined may be called from a loop. */
static bool may_be_waiting(Job *job, const Graph *graph, IrValue access) {
    const Node *node = node_of(graph, access);
    if (llvm.GetMetadata(access, metadata_kind(job, "gj.retries"))) return false;
    bool may_repeat = graph->irreducible || (node && node->loop) || !is_entry(function_of(access));
    return may_repeat && decides_branch(&(Map){.arena = job->arena}, access);
}

bool shares_by_volatile(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (store, function) {
        if (opcode_of(store) != IR_STORE || !is_volatile(store)) continue;
        Values origins = origins_of(job, address_of(store));
        for (size_t i = 0; i < origins.count; i++)
            if (!llvm.IsAInstruction(origins.items[i]) || opcode_of(origins.items[i]) != IR_ALLOCA)
                return true;
    }
    return false;
}

bool needs_pause(Job *job, const Graph *graph, IrValue access, bool may_be_shared) {
    return is_memory_access(access) && !is_plain_access(access) &&
           ((may_be_shared && is_volatile(access)) || may_be_waiting(job, graph, access));
}
