/* Says what must be proved for a mark to need no check. */
#include "check.h"

static bool aim_at(Checker *c, Goal *goal, IrValue origin) {
    int64_t offset = argument_offset_of(c->job, c->kernel, origin);
    if (offset >= 0) {
        goal->kind = GOAL_ARGUMENT;
        goal->object = pointer_number(c, offset);
        return true;
    }
    goal->kind = is_dynamic_shared(origin) ? GOAL_SHARED : GOAL_ARRAY;
    return goal->kind == GOAL_SHARED || object_size(c->job, origin, &goal->object);
}

static bool prove_access(Checker *c, IrValue mark, uint32_t check) {
    const IrValue *x = arguments_of(c->job, mark).items;
    Values origins = origins_of(c->job, x[MARK_ADDRESS]);
    Claim claim = {.offset = bounds_of(c, x[MARK_ADDRESS]).parts[BOUNDS_OFFSET],
                   .bytes = x[MARK_BYTES]};
    for (size_t i = 0; i < origins.count; i++) {
        Goal goal = {.check = check, .align = llvm.ConstIntGetZExtValue(x[MARK_ALIGNMENT])};
        if (flags_of_origin(origins.items[i]) & forbidding_flags(mark_kind(mark)) ||
            !aim_at(c, &goal, origins.items[i]))
            return false;
        PUSH(c->job->arena, claim.goals, goal);
    }
    return origins.count && prove(c->prover, mark, &claim);
}

static bool prove_divisor(Checker *c, IrValue mark, uint32_t check) {
    Claim claim = {.offset = llvm.GetOperand(mark, MARK_DIVISOR)};
    PUSH(c->job->arena, claim.goals, (Goal){.kind = GOAL_DIVISOR, .check = check, .align = 1});
    return llvm.GetIntTypeWidth(llvm.TypeOf(claim.offset)) <= 64 && prove(c->prover, mark, &claim);
}

bool try_to_prove(Checker *c, IrValue mark, uint32_t check) {
    if (is_never_reached(c->prover, mark)) return true;
    if (!can_prove_anything(c->prover)) return false;
    if (calls_named(mark, "gj.callee")) return llvm.IsAFunction(llvm.GetOperand(mark, 0)) != NULL;
    return is_access_mark(mark) ? prove_access(c, mark, check) : prove_divisor(c, mark, check);
}
