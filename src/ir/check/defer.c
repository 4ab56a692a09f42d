/* A branch at every read keeps a GPU from having several in flight, which halves the speed of a
 * sparse product. Where one read gives the address of the next, the tests cannot all come first. So
 * in such a loop, if it only reads, a bad read is sent to a harmless address, and its branch waits
 * until the loop is unrolled, and until just before anything that has an effect (branches.c):
 *
 *   a = *(ok1 ? p : harmless); require(ok1);          a = *(ok1 ? p : harmless);
 *   b = *(ok2 ? q : harmless); require(ok2);    =>    b = *(ok2 ? q : harmless);
 *                                                     if (!(ok1 & ok2)) report the first;
 *
 * What a bad read gives may steer the reads after it, but those have checks of their own. */
#include "check.h"

static bool only_computes(IrValue instruction) {
    if (is_loop_mark(instruction)) return true;
    if (!calls_named(instruction, "__nv_")) return !has_effect(instruction);
    for (unsigned i = 0; i < llvm.GetNumArgOperands(instruction); i++)
        if (kind_of(llvm.TypeOf(llvm.GetOperand(instruction, i))) == IR_POINTER) return false;
    return true;
}

static bool reads_argument(Checker *c, IrValue mark) {
    IrValue bytes = llvm.GetOperand(mark, MARK_BYTES);
    Values origins = origins_of(c->job, llvm.GetOperand(mark, MARK_ADDRESS));
    for (size_t i = 0; i < origins.count; i++)
        if (argument_offset_of(c->job, c->kernel, origins.items[i]) < 0) return false;
    return is_small_constant(bytes) && llvm.ConstIntGetZExtValue(bytes) <= sizeof(Channel);
}

/* Where in the mark's bytes the load begins, or -1 if it is not within them. */
static int64_t place_in_mark(Job *job, IrValue mark, IrValue load) {
    int64_t start = 0, offset = 0;
    if (strip_constant_offsets(job, llvm.GetOperand(mark, MARK_ADDRESS), &start) !=
        strip_constant_offsets(job, address_of(load), &offset))
        return -1;
    uint64_t place = (uint64_t)offset - (uint64_t)start;
    uint64_t bytes = llvm.ConstIntGetZExtValue(llvm.GetOperand(mark, MARK_BYTES));
    bool fits =
        place <= bytes && llvm.StoreSizeOfType(job->layout, llvm.TypeOf(load)) <= bytes - place;
    return fits ? (int64_t)place : -1;
}

/* The read of a struct has become several loads. Up to the next mark, each load must be one of
 * them or need no mark at all; otherwise the check keeps its branch. */
static Values *loads_of_mark(Job *job, IrValue mark) {
    Values *loads = NEW(job->arena, Values, 1);
    for (IrValue at = llvm.GetNextInstruction(mark); at && !is_access_mark(at);
         at = llvm.GetNextInstruction(at)) {
        if (opcode_of(at) != IR_LOAD) continue;
        if (place_in_mark(job, mark, at) >= 0)
            PUSH(job->arena, *loads, at);
        else if (!is_plainly_safe(job, address_of(at),
                                  const_i64(job, (int64_t)size_of(job, llvm.TypeOf(at))), 1))
            return NULL;
    }
    return loads;
}

static bool is_read_mark(IrValue instruction) {
    return is_access_mark(instruction) && mark_kind(instruction) == SITE_READ;
}

static bool depends_on_read(const Graph *graph, IrValue value, const Node *loop, int *budget) {
    const Node *node = llvm.IsAInstruction(value) ? node_of(graph, value) : NULL;
    if (!node || node->loop != loop || (opcode_of(value) == IR_PHI && node == loop)) return false;
    if (opcode_of(value) == IR_LOAD || --*budget < 0) return true;
    for (int i = 0; i < llvm.GetNumOperands(value); i++)
        if (depends_on_read(graph, llvm.GetOperand(value, (unsigned)i), loop, budget)) return true;
    return false;
}

void choose_deferred_reads(Checker *c) {
    Graph graph = graph_of(c->job, c->function);
    Map with_effects = {.arena = c->job->arena}, gathering = {.arena = c->job->arena};
    for (size_t i = 0; i < graph.order.count; i++) {
        Node *node = graph.order.items[i];
        if (!node->loop) continue;
        FOR_IN_BLOCK (at, node->block) {
            if (!is_read_mark(at) && !only_computes(at)) map_add(&with_effects, node->loop);
            if (is_read_mark(at) &&
                depends_on_read(&graph, llvm.GetOperand(at, MARK_ADDRESS), node->loop, &(int){50}))
                map_add(&gathering, node->loop);
        }
    }
    for (size_t i = 0; i < graph.order.count; i++) {
        const Node *node = graph.order.items[i];
        if (!node->loop || map_get(&with_effects, node->loop) || !map_get(&gathering, node->loop))
            continue;
        FOR_IN_BLOCK (mark, node->block)
            if (is_read_mark(mark) && reads_argument(c, mark))
                map_put(&c->deferred, mark, loads_of_mark(c->job, mark));
    }
}

/* One that the optimiser has merged with another counts as an ordinary one, which is always safe.
 */
bool is_deferred(IrValue requirement) {
    IrValue site = llvm.GetOperand(requirement, REQUIRE_SITE);
    return is_small_constant(site) && llvm.ConstIntGetZExtValue(site) & DEFERRED_BIT;
}

void defer_check(Checker *c, IrValue mark, IrValue requirement) {
    Job *job = c->job;
    const Values *loads = map_get(&c->deferred, mark);
    uint64_t site = llvm.ConstIntGetZExtValue(llvm.GetOperand(requirement, REQUIRE_SITE));
    llvm.SetOperand(requirement, REQUIRE_SITE, const_i32(job, (int64_t)(site | DEFERRED_BIT)));
    IrValue start = llvm.BuildSelect(job->builder, llvm.GetOperand(requirement, REQUIRE_OK),
                                     llvm.GetOperand(mark, MARK_ADDRESS),
                                     build_call(job, "gj.channel", job->ptr, NULL, 0), "");
    for (size_t i = 0; i < loads->count; i++) {
        IrValue load = loads->items[i];
        if (is_never_written(job, address_of(load)))
            set_empty_metadata(job, load, "invariant.load");
        IrValue address = build_field(job, start, (uint64_t)place_in_mark(job, mark, load));
        llvm.SetOperand(
            load, 0,
            llvm.BuildPointerCast(job->builder, address, llvm.TypeOf(address_of(load)), ""));
    }
}
