/* A branch at every read keeps a GPU from having several in flight, which halves the speed of a
 * sparse product. So in a loop that only reads, a bad read goes to a harmless address, and is
 * reported when the loop ends. Nothing has changed by then. */
#include "check.h"

typedef struct ReadLoop {
    Checker *checker;
    const Graph *graph;
    const Node *header, *after;
    Values marks;
} ReadLoop;

static IrValue load_of_mark(IrValue mark) {
    IrValue load = llvm.GetNextInstruction(mark);
    return opcode_of(load) == IR_LOAD && address_of(load) == llvm.GetOperand(mark, MARK_ADDRESS)
               ? load
               : NULL;
}

/* The pointer parameter that it reads from, or NULL. */
static IrValue parameter_read_by(Checker *c, IrValue mark) {
    if (!calls_named(mark, "gj.access") || !load_of_mark(mark)) return NULL;
    Values origins = origins_of(c->job, llvm.GetOperand(mark, MARK_ADDRESS));
    bool fits = size_of(c->job, llvm.TypeOf(load_of_mark(mark))) <= sizeof(Channel);
    return fits && origins.count == 1 && llvm.IsAArgument(*origins.items) &&
                   argument_offset_of(c, *origins.items) >= 0
               ? *origins.items
               : NULL;
}

static bool only_computes(IrValue instruction) {
    if (!calls_named(instruction, "__nv_")) return calls_named(instruction, "gj.extent");
    for (unsigned i = 0; i < llvm.GetNumArgOperands(instruction); i++)
        if (kind_of(llvm.TypeOf(llvm.GetOperand(instruction, i))) == IR_POINTER) return false;
    return true;
}

static bool add_loop_block(ReadLoop *loop, const Node *node) {
    FOR_IN_BLOCK (instruction, node->block) {
        if (parameter_read_by(loop->checker, instruction))
            PUSH(loop->checker->job->arena, loop->marks, instruction);
        else if (has_effect(instruction) && !only_computes(instruction))
            return false;
    }
    for (size_t i = 0; i < node->succs.count; i++) {
        const Node *next = node->succs.items[i];
        if (next->loop == loop->header) continue;
        if (loop->after || next->preds.count != 1 || next->depth >= node->depth) return false;
        loop->after = next;
    }
    return true;
}

/* What a bad read gives must not steer the loop, or be blamed on a later round's access. */
static bool can_mislead(const ReadLoop *loop, Map seen[2], IrValue value, bool is_later) {
    const Node *node = node_of(loop->graph, value);
    if (!node || node->loop != loop->header || !map_add(&seen[is_later], value)) return false;
    if (llvm.IsATerminatorInst(value) || (is_later && calls_named(value, "gj.access"))) return true;
    is_later |= node == loop->header && opcode_of(value) == IR_PHI;
    FOR_USERS (user, value)
        if (can_mislead(loop, seen, user, is_later)) return true;
    return false;
}

static bool is_read_loop(ReadLoop *loop) {
    Arena *arena = loop->checker->job->arena;
    Map seen[2] = {{.arena = arena}, {.arena = arena}};
    for (size_t i = loop->header->place; i < loop->graph->order.count; i++) {
        const Node *node = loop->graph->order.items[i];
        if (node->loop == loop->header && !add_loop_block(loop, node)) return false;
    }
    for (size_t i = 0; i < loop->marks.count; i++)
        if (can_mislead(loop, seen, load_of_mark(loop->marks.items[i]), false)) return false;
    return loop->after && loop->marks.count;
}

/* The mark moves to the loop's end, and there stands for the first bad read, or for no bytes. */
static void defer_read(Checker *c, IrValue mark, IrValue end) {
    Job *job = c->job;
    IrBuilder b = job->builder;
    IrValue load = load_of_mark(mark), parameter = parameter_read_by(c, mark),
            address = address_of(load);
    IrValue ok = build_access_test(c, mark), failed = build_local(job, job->i1),
            first = build_local(job, job->i64);
    IrValue had_failed = llvm.BuildLoad2(b, job->i1, failed, ""),
            offset = bounds_of(c, address).parts[BOUNDS_OFFSET];
    llvm.BuildStore(
        b, llvm.BuildSelect(b, had_failed, llvm.BuildLoad2(b, job->i64, first, ""), offset, ""),
        first);
    llvm.BuildStore(b, llvm.BuildOr(b, had_failed, llvm.BuildNot(b, ok, ""), ""), failed);
    llvm.SetOperand(
        load, 0,
        llvm.BuildSelect(b, ok, address, build_call(job, "gj.channel", job->ptr, NULL, 0), ""));
    build_after(job, failed);
    llvm.BuildStore(b, llvm.ConstNull(job->i1), failed);
    build_after(job, first);
    llvm.BuildStore(b, const_i64(job, 0), first);

    map_put(&c->deferred, mark,
            COPY_OF(job->arena, uint32_t, &(uint32_t){element_bytes(job, mark)}));
    build_before(job, end);
    IrValue generic = llvm.BuildPointerCast(b, parameter, job->ptr, "");
    llvm.SetOperand(mark, MARK_ADDRESS,
                    build_offset(job, generic, llvm.BuildLoad2(b, job->i64, first, "")));
    llvm.SetOperand(mark, MARK_BYTES,
                    llvm.BuildSelect(b, llvm.BuildLoad2(b, job->i1, failed, ""),
                                     llvm.GetOperand(mark, MARK_BYTES), const_i64(job, 0), ""));
    move_before(job, mark, end);
}

void defer_reads(Checker *c) {
    Graph graph = graph_of(c->job, c->function);
    for (size_t i = 0; i < graph.order.count && !graph.irreducible; i++) {
        ReadLoop loop = {c, &graph, .header = graph.order.items[i]};
        if (loop.header->loop != loop.header || !is_read_loop(&loop)) continue;
        IrValue end = after_phis(llvm.GetFirstInstruction(loop.after->block));
        for (size_t m = 0; m < loop.marks.count; m++) defer_read(c, loop.marks.items[m], end);
    }
}
