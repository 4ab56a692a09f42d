/* Finds what is the same for all threads of a block, and where they go separate ways.
 *
 * In the graph's order, threads that part at a branch are apart until its farthest target. So each
 * such edge covers a stretch of blocks, and any other edge into or out of it widens it. */
#include "divergence.h"

static void mark_parting(Divergence *d, const Node *node);

static void mark_inside(Divergence *d, size_t first, size_t end);

/* Threads that end there are missing from all that follows. */
static void mark_joining(Divergence *d, const Node *node) {
    if (d->stretches[node->place].joins) return;
    d->stretches[node->place].joins = true;
    if (!d->exit && !node->succs.count) mark_inside(d, node->place + 1, d->graph.order.count);
    for (size_t i = 0; i < node->preds.count; i++) mark_parting(d, node->preds.items[i]);
}

static void mark_inside(Divergence *d, size_t first, size_t end) {
    for (size_t place = first; place < end; place++) {
        const Node *node = d->graph.order.items[place];
        if (d->stretches[place].inside || node->block == d->exit) continue;
        d->stretches[place].inside = true;
        mark_joining(d, node);
        mark_parting(d, node);
    }
}

static void mark_parting(Divergence *d, const Node *node) {
    if (d->stretches[node->place].parts) return;
    d->stretches[node->place].parts = true;
    for (size_t i = 0; i < node->succs.count; i++) {
        const Node *next = node->succs.items[i];
        if (next->block == d->exit) continue;
        mark_joining(d, next);
        if (next->place > node->place)
            mark_inside(d, node->place + 1, next->place);
        else
            mark_inside(d, next->place, node->place + 1);
    }
}

static bool varies(const Divergence *d, const Stretch *stretch, IrValue instruction) {
    if (stretch->inside) return true;
    if (stretch->joins && opcode_of(instruction) == IR_PHI) return true;
    if (stretch->parts && llvm.IsATerminatorInst(instruction)) return true;
    for (int i = 0; i < llvm.GetNumOperands(instruction); i++)
        if (map_get(&d->varying, llvm.GetOperand(instruction, (unsigned)i))) return true;
    return false;
}

static void spread_through(Job *job, Divergence *d, const Node *node,
                           bool (*is_own)(Job *, IrValue)) {
    FOR_IN_BLOCK (instruction, node->block) {
        if (map_get(&d->varying, instruction) ||
            !(varies(d, &d->stretches[node->place], instruction) || is_own(job, instruction)))
            continue;
        map_add(&d->varying, instruction);
        if (llvm.IsATerminatorInst(instruction)) mark_parting(d, node);
    }
}

Divergence find_divergence(Job *job, IrValue function, IrBlock exit,
                           bool (*is_own)(Job *, IrValue)) {
    Divergence d = {graph_of(job, function), exit, .varying = {.arena = job->arena}};
    d.stretches = NEW(job->arena, Stretch, d.graph.order.count);
    for (size_t before = SIZE_MAX; before != d.varying.count;) {
        before = d.varying.count;
        for (size_t i = 0; i < d.graph.order.count; i++)
            spread_through(job, &d, d.graph.order.items[i], is_own);
    }
    return d;
}

bool is_plain_barrier(const char *name) {
    return is_listed(name, "barrier0 bar.sync barrier.n barrier.sync barrier.cta.sync.all "
                           "barrier.cta.sync.aligned.all");
}
