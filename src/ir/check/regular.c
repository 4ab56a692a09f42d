/* The host cannot prove an access through a pointer from memory, since it does not know the bounds.
 * But where each index in a loop is linear in its counter, the tests of the first and last rounds
 * speak for all. If they pass, a copy of the loop runs that has no checks. */
#include "check.h"

/* A loop of one block. It is tried at one end of its counter's range at a time. */
typedef struct LoopEnd {
    Job *job;
    IrBlock block;
    IrValue counter, passes;
    Map values; /* at that end, by instruction */
} LoopEnd;

static bool is_from_round(const LoopEnd *t, IrValue value) {
    return llvm.IsAInstruction(value) && llvm.GetInstructionParent(value) == t->block;
}

static void demand(LoopEnd *t, IrValue truth) {
    t->passes = llvm.BuildAnd(t->job->builder, t->passes, truth, "");
}

static void demand_not_negative(LoopEnd *t, IrValue x) {
    demand(t, llvm.BuildICmp(t->job->builder, IR_SLE, llvm.ConstNull(llvm.TypeOf(x)), x, ""));
}

static IrValue without_overflow(LoopEnd *t, const char *operation, IrValue x, IrValue y) {
    IrBuilder b = t->job->builder;
    IrValue both = build_intrinsic(
        t->job, format(t->job->arena, "llvm.s%s.with.overflow", operation), VALUES(x, y));
    demand(t, llvm.BuildNot(b, llvm.BuildExtractValue(b, both, 1, ""), ""));
    return llvm.BuildExtractValue(b, both, 0, "");
}

/* NULL unless it is linear. */
static IrValue value_at_end(LoopEnd *t, IrValue value) {
    if (!is_from_round(t, value)) return value;
    if (map_get(&t->values, value)) return map_get(&t->values, value);
    unsigned opcode = opcode_of(value);
    IrType type = llvm.TypeOf(value);
    IrValue result = NULL;
    if (opcode == IR_SEXT || opcode == IR_ZEXT) {
        IrValue x = value_at_end(t, llvm.GetOperand(value, 0));
        if (x && opcode == IR_ZEXT) demand_not_negative(t, x);
        result = x ? llvm.BuildIntCast2(t->job->builder, x, type, true, "") : NULL;
    } else if (opcode == IR_ADD || opcode == IR_SUB || opcode == IR_MUL || opcode == IR_SHL) {
        IrValue left = llvm.GetOperand(value, 0), right = llvm.GetOperand(value, 1);
        if (opcode == IR_MUL && is_from_round(t, left) && is_from_round(t, right)) return NULL;
        if (opcode == IR_SHL &&
            !(is_small_constant(right) && llvm.ConstIntGetZExtValue(right) < 31))
            return NULL;
        if (opcode == IR_SHL)
            right = llvm.ConstInt(type, (uint64_t)1 << llvm.ConstIntGetZExtValue(right), false);
        IrValue x = value_at_end(t, left), y = x ? value_at_end(t, right) : NULL;
        result = y ? without_overflow(t,
                                      opcode == IR_ADD   ? "add"
                                      : opcode == IR_SUB ? "sub"
                                                         : "mul",
                                      x, y)
                   : NULL;
    }
    map_put(&t->values, value, result);
    return result;
}

static bool try_test(LoopEnd *t, IrValue test) {
    if (!is_from_round(t, test)) {
        demand(t, test);
        return true;
    }
    if (opcode_of(test) == IR_AND ||
        (opcode_of(test) == IR_SELECT && llvm.GetOperand(test, 2) == llvm.ConstNull(t->job->i1)))
        return try_test(t, llvm.GetOperand(test, 0)) && try_test(t, llvm.GetOperand(test, 1));
    if (opcode_of(test) != IR_ICMP || llvm.GetICmpPredicate(test) == IR_NE) return false;
    IrValue sides[2];
    for (unsigned i = 0; i < 2; i++) {
        if ((sides[i] = value_at_end(t, llvm.GetOperand(test, i))) == NULL) return false;
        if (is_from_round(t, llvm.GetOperand(test, i)) && llvm.GetICmpPredicate(test) < IR_SGT)
            demand_not_negative(t, sides[i]);
    }
    demand(t, llvm.BuildICmp(t->job->builder, llvm.GetICmpPredicate(test), sides[0], sides[1], ""));
    return true;
}

static bool try_end(LoopEnd *t, IrValue end) {
    t->values = (Map){.arena = t->job->arena};
    map_put(&t->values, t->counter, end);
    FOR_IN_BLOCK (at, t->block)
        if (is_requirement(at) && !try_test(t, llvm.GetOperand(at, REQUIRE_OK))) return false;
    return true;
}

/* The loop goes on while `counter + step` is below a limit, or until it reaches it by ones. */
static bool try_both_ends(LoopEnd *t, IrValue branch) {
    IrBuilder b = t->job->builder;
    IrValue test = llvm.GetOperand(branch, 0);
    if (opcode_of(test) != IR_ICMP || !is_from_round(t, test)) return false;
    IrValue next = llvm.GetOperand(test, 0), limit = llvm.GetOperand(test, 1);
    if (!is_from_round(t, next) || opcode_of(next) != IR_ADD || is_from_round(t, limit))
        return false;
    unsigned side = is_from_round(t, llvm.GetOperand(next, 1)),
             predicate = llvm.GetICmpPredicate(test);
    IrValue step = llvm.GetOperand(next, !side), one = llvm.ConstInt(llvm.TypeOf(next), 1, false);
    t->counter = llvm.GetOperand(next, side);
    if (is_from_round(t, step) || !is_from_round(t, t->counter) || opcode_of(t->counter) != IR_PHI)
        return false;
    unsigned back = llvm.GetIncomingBlock(t->counter, 1) == t->block;
    bool stays = llvm.GetSuccessor(branch, 0) == t->block;
    bool is_below = stays && (predicate == IR_SLT || predicate == IR_ULT);
    if (llvm.GetIncomingValue(t->counter, back) != next ||
        !(is_below || (step == one && predicate == (stays ? IR_NE : IR_EQ))))
        return false;
    IrValue first = llvm.GetIncomingValue(t->counter, !back),
            last = llvm.BuildSub(b, limit, one, "");
    demand_not_negative(t, step);
    if (predicate == IR_ULT) demand_not_negative(t, first);
    demand(t, llvm.BuildICmp(b, IR_SLT, first, limit, ""));
    without_overflow(t, "add", last, step);
    return try_end(t, first) && try_end(t, last);
}

/* What was tried cannot overflow, which lets addresses advance by steps. */
static IrValue copy_for_loop(LoopEnd *t, IrValue old) {
    IrBuilder b = t->job->builder;
    IrValue copy = NULL;
    if (opcode_of(old) == IR_PHI) return llvm.BuildPhi(b, llvm.TypeOf(old), "");
    if (map_get(&t->values, old) && (opcode_of(old) == IR_ADD || opcode_of(old) == IR_MUL))
        return (opcode_of(old) == IR_ADD ? llvm.BuildNSWAdd : llvm.BuildNSWMul)(
            b, llvm.GetOperand(old, 0), llvm.GetOperand(old, 1), "");
    llvm.InsertIntoBuilderWithName(b, copy = llvm.InstructionClone(old), "");
    return copy;
}

static IrBlock add_unchecked_copy(LoopEnd *t, IrValue entrance, IrValue branch) {
    Job *job = t->job;
    IrBlock copy = add_block(job, function_of(branch), "unchecked"),
            before = llvm.GetInstructionParent(entrance);
    Map copies = {.arena = job->arena};
    map_put(&copies, t->block, copy);
    map_put(&copies, before, before);
    build_at_end(job, copy);
    FOR_IN_BLOCK (at, t->block)
        if (!is_requirement(at)) map_put(&copies, at, copy_for_loop(t, at));
    FOR_IN_BLOCK (at, t->block)
        if (!is_requirement(at)) point_to_copies(&copies, at);
    FOR_IN_BLOCK (phi, llvm.GetSuccessor(branch, llvm.GetSuccessor(branch, 0) == t->block)) {
        if (opcode_of(phi) != IR_PHI) break;
        IrValue value = llvm.GetIncomingValue(phi, 0);
        llvm.AddIncoming(phi, &(IrValue){is_from_round(t, value) ? map_get(&copies, value) : value},
                         &copy, 1);
    }
    build_before(job, entrance);
    llvm.BuildCondBr(job->builder, llvm.BuildFreeze(job->builder, t->passes, ""), copy, t->block);
    llvm.InstructionEraseFromParent(entrance);
    hint_loop(job, branch, "llvm.loop.unroll.disable", 0);
    return copy;
}

/* Lookups take registers, so fewer threads run at once, and each needs more reads in flight. */
static void hint_parts(Job *job, IrBlock loop) {
    enum { MOST_PARTS = 16, MOST_READS = 32, ROOM = 600 /* instructions */ };
    IrValue branch = llvm.GetBasicBlockTerminator(loop);
    uint32_t length = 0, reads = 0, parts = MOST_PARTS;
    FOR_IN_BLOCK (at, loop) {
        if (has_effect(at)) return;
        reads += opcode_of(at) == IR_LOAD;
        length++;
    }
    while (parts * length > ROOM || parts * reads > MOST_READS) parts /= 2;
    if (parts > 1 && !has_loop_hints(job, branch))
        hint_loop(job, branch, "llvm.loop.unroll.count", parts);
}

static bool is_candidate(const Node *node) {
    IrValue branch = llvm.GetBasicBlockTerminator(node->block);
    bool looks_up = false;
    if (node->loop != node || node->preds.count != 2 || opcode_of(branch) != IR_BR ||
        node->succs.count != 2)
        return false;
    FOR_IN_BLOCK (at, node->block) {
        if (has_effect(at) && opcode_of(at) == IR_CALL && !is_requirement(at)) return false;
        looks_up |= calls_named(at, "gj.recheck");
    }
    return looks_up && (node->succs.items[0] == node || node->succs.items[1] == node);
}

/* Each loop is first given a block of its own before it and after it, whose phis alone use its
 * values. */
void test_loops_first(Job *job) {
    if (!job->target->branches_late || !find_function(job, "gj.recheck")) return;
    run_passes(job, "function(loop-simplify,lcssa)");
    FOR_BODIES (function, job->module) {
        Graph graph = graph_of(job, function);
        for (size_t i = 0; i < graph.order.count && !graph.irreducible; i++) {
            const Node *node = graph.order.items[i];
            if (!is_candidate(node)) continue;
            IrValue entrance = llvm.GetBasicBlockTerminator(node->dominator->block),
                    branch = llvm.GetBasicBlockTerminator(node->block);
            LoopEnd trial = {job, node->block, .passes = llvm.ConstAllOnes(job->i1)};
            build_before(job, entrance);
            if (try_both_ends(&trial, branch))
                hint_parts(job, add_unchecked_copy(&trial, entrance, branch));
        }
    }
    run_passes(job, "function(early-cse,adce,loop-unroll<O1;no-runtime;no-partial>)");
}
