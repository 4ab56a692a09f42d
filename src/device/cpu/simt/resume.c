/* Makes a function resumable. Where its thread must wait, it notes its place in a frame and
 * returns; called again, it jumps back there. What it needs afterwards lives in the frame too.
 *
 * A frame begins with the place, which is 0 at first. A callee's frame follows its caller's. */
#include "simt.h"

enum { FRAME_ALIGNMENT = 64 };

typedef struct Resumable {
    Job *job;
    IrValue function, frame, dispatch;
    IrBlock start; /* the first block of the function as it was */
    uint64_t frame_bytes;
    Map resume_blocks;
    Values callee_frames; /* their offsets are known last */
} Resumable;

static IrValue add_slot(Resumable *r, uint64_t bytes, uint64_t alignment) {
    uint64_t offset = round_up(r->frame_bytes, alignment);
    r->frame_bytes = offset + bytes;
    build_before(r->job, r->dispatch);
    return build_offset(r->job, r->frame, const_i64(r->job, (int64_t)offset));
}

static void add_dispatch(Resumable *r) {
    Job *job = r->job;
    r->start = llvm.GetFirstBasicBlock(r->function);
    build_at_end(job, llvm.InsertBasicBlockInContext(job->context, r->start, "dispatch"));
    r->frame = build_call(job, "gj.frame", job->ptr, NULL, 0);
    IrValue place = llvm.BuildLoad2(job->builder, job->i32, r->frame, "");
    r->dispatch = llvm.BuildSwitch(job->builder, place, r->start, 0);
    r->frame_bytes = sizeof(uint32_t);
    gather_reads(job, r->function);
}

/* The caller makes a new copy of a struct argument on each call, but the thread may change it. */
static void keep_copied_params(Resumable *r) {
    Job *job = r->job;
    for (unsigned i = 0; i < llvm.CountParams(r->function); i++) {
        IrAttribute byval = get_attribute(r->function, i + 1, "byval");
        if (!byval) continue;
        uint64_t bytes = size_of(job, llvm.GetTypeAttributeValue(byval));
        IrValue param = llvm.GetParam(r->function, i), slot = add_slot(r, bytes, FRAME_ALIGNMENT);
        llvm.ReplaceAllUsesWith(param, slot);
        build_before(job, llvm.GetFirstInstruction(r->start));
        llvm.BuildMemCpy(job->builder, slot, 1, param, 1, const_i64(job, (int64_t)bytes));
    }
}

static void keep_locals(Resumable *r) {
    Job *job = r->job;
    FOR_INSTRUCTIONS (local, r->function) {
        if (opcode_of(local) != IR_ALLOCA) continue;
        IrValue slot = add_slot(r, local_size(job, local), llvm.GetAlignment(local));
        replace_instruction(local,
                            llvm.BuildPointerCast(job->builder, slot, llvm.TypeOf(local), ""));
    }
}

static IrValue build_callee_frame(Resumable *r) {
    IrValue frame = build_offset(r->job, r->frame, const_i64(r->job, 1));
    PUSH(r->job->arena, r->callee_frames, frame);
    return frame;
}

/* The function resumes after a gj.yield, but before any other call, which resumes in its turn.
 * Returns the branch that leads there on the first visit. */
static IrValue cut_at_wait(Resumable *r, IrValue call, size_t place) {
    Job *job = r->job;
    build_at_end(job, split_before(job, call));
    llvm.BuildStore(job->builder, const_i32(job, (int64_t)place), r->frame);
    if (!calls_named(call, "gj.yield"))
        llvm.BuildStore(job->builder, const_i32(job, 0), build_callee_frame(r));
    return llvm.BuildBr(job->builder, llvm.GetInstructionParent(call));
}

/* Whether a resume point lies on some way from the value's block to the start of this one. */
static bool crosses_wait(Resumable *r, Map *seen, const Node *from, Node *to) {
    if (to == from || !map_add(seen, to)) return false;
    if (map_get(&r->resume_blocks, to->block)) return true;
    for (size_t i = 0; i < to->preds.count; i++)
        if (crosses_wait(r, seen, from, to->preds.items[i])) return true;
    return false;
}

/* A phi uses its operand at the end of the block that it comes from. */
static IrValue place_of_use(IrValue user, unsigned operand) {
    if (opcode_of(user) != IR_PHI) return user;
    return llvm.GetBasicBlockTerminator(llvm.GetIncomingBlock(user, operand));
}

static bool outlives_wait(Resumable *r, const Graph *graph, IrValue value) {
    Map seen = {.arena = r->job->arena};
    FOR_USERS (user, value) {
        for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(user); i++) {
            Node *use =
                llvm.GetOperand(user, i) == value ? node_of(graph, place_of_use(user, i)) : NULL;
            if (use && crosses_wait(r, &seen, node_of(graph, value), use)) return true;
        }
    }
    return false;
}

static void keep_value(Resumable *r, IrValue value) {
    Job *job = r->job;
    IrType type = llvm.TypeOf(value);
    IrValue slot = add_slot(r, size_of(job, type), llvm.ABIAlignmentOfType(job->layout, type));
    Values users = users_of(job, value);
    Map loads = {.arena = job->arena}; /* a phi needs one value for all edges from a block */
    for (size_t u = 0; u < users.count; u++) {
        for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(users.items[u]); i++) {
            if (llvm.GetOperand(users.items[u], i) != value) continue;
            IrValue place = place_of_use(users.items[u], i);
            if (llvm.GetInstructionParent(place) == llvm.GetInstructionParent(value)) continue;
            build_before(job, place);
            if (!map_get(&loads, place))
                map_put(&loads, place, llvm.BuildLoad2(job->builder, type, slot, ""));
            llvm.SetOperand(users.items[u], i, map_get(&loads, place));
        }
    }
    build_after(job, value);
    llvm.BuildStore(job->builder, value, slot);
}

static void keep_live_values(Resumable *r) {
    Graph graph = graph_of(r->job, r->function);
    Values live = {0};
    for (size_t i = 1; i < graph.order.count; i++)
        FOR_IN_BLOCK (value, graph.order.items[i]->block)
            if (outlives_wait(r, &graph, value)) PUSH(r->job->arena, live, value);
    for (size_t i = 0; i < live.count; i++) keep_value(r, live.items[i]);
}

static void finish_wait(Resumable *r, IrValue call, IrValue branch) {
    Job *job = r->job;
    if (!calls_named(call, "gj.yield")) {
        build_before(job, call);
        build_call(job, "gj.set_frame", job->void_type, VALUES(build_callee_frame(r)));
        return;
    }
    build_before(job, branch);
    build_call(job, "gj.set_state", job->void_type, VALUES(llvm.GetOperand(call, 0)));
    build_leave(job, r->function);
    llvm.InstructionEraseFromParent(branch);
    llvm.InstructionEraseFromParent(call);
}

uint64_t make_resumable(Job *job, IrValue function, const Map *yielding) {
    Resumable r = {job, function, .resume_blocks = {.arena = job->arena}};
    Values waits = {0}, branches = {0};
    add_dispatch(&r);
    keep_locals(&r);
    keep_copied_params(&r);
    FOR_INSTRUCTIONS (call, function)
        if (may_call(yielding, call)) PUSH(job->arena, waits, call);
    for (size_t i = 0; i < waits.count; i++)
        PUSH(job->arena, branches, cut_at_wait(&r, waits.items[i], i + 1));
    for (size_t i = 0; i < waits.count; i++) {
        IrBlock resume = llvm.GetInstructionParent(waits.items[i]);
        map_add(&r.resume_blocks, resume);
        llvm.AddCase(r.dispatch, const_i32(job, (int64_t)i + 1), resume);
    }
    keep_live_values(&r);
    for (size_t i = 0; i < waits.count; i++) finish_wait(&r, waits.items[i], branches.items[i]);
    uint64_t bytes = round_up(r.frame_bytes, FRAME_ALIGNMENT);
    for (size_t i = 0; i < r.callee_frames.count; i++)
        llvm.SetOperand(r.callee_frames.items[i], 1, const_i64(job, (int64_t)bytes));
    return bytes;
}
