/* Inlines nearly everything, as GPU compilers do: calls are costly there, and the later steps see
 * more in one flat function. What stays is recursive, marked noinline, or too big to copy. */
#include "lower.h"

/* The most instructions that the extra copies of one function may add. */
enum { INLINE_GROWTH_LIMIT = 20000, LIMIT_WITHOUT_CALLS = 200000 };

typedef struct Plan {
    bool open, recursive;
    size_t inlined_size; /* 0 if the function stays */
} Plan;

static size_t extra_copies(IrValue function) {
    size_t uses = 0;
    FOR_USERS (user, function) uses++;
    return uses ? uses - 1 : 0;
}

/* Decides for a function after its callees, and returns how much a call of it will grow by. */
static size_t plan_inlining(Job *job, Map *plans, IrValue function) {
    Plan *plan = map_get(plans, function);
    if (plan) {
        plan->recursive |= plan->open;
        return plan->inlined_size;
    }
    plan = NEW(job->arena, Plan, 1);
    map_put(plans, function, plan);
    plan->open = true;
    size_t size = 0;
    FOR_INSTRUCTIONS (instruction, function) {
        IrValue callee = callee_of(instruction);
        size += 1 + (callee && !llvm.IsDeclaration(callee) ? plan_inlining(job, plans, callee) : 0);
    }
    plan->open = false;

    bool must = (job->target->refuse_inlined || job->request->differentiator) &&
                !after_prefix(name_of(function), "gj.");
    bool affordable =
        size * extra_copies(function) <= (must ? LIMIT_WITHOUT_CALLS : INLINE_GROWTH_LIMIT);
    if (must) remove_attribute(function, IR_FUNCTION_INDEX, "noinline");
    if (is_entry(function) || has_flag(function, "noinline")) return 0;
    if (plan->recursive || !(affordable || has_flag(function, "alwaysinline"))) {
        add_flag(job, function, "noinline");
        return 0;
    }
    add_flag(job, function, "alwaysinline");
    return plan->inlined_size = size;
}

void inline_calls(Job *job) {
    Map plans = {.arena = job->arena};
    FOR_BODIES (function, job->module) plan_inlining(job, &plans, function);
    run_passes(job, "always-inline,globaldce,function(sroa)");
}

static bool is_worth_unfolding(IrValue function) {
    enum { LARGEST_UNFOLDED = 400 };
    size_t size = 0, copies = 0;
    FOR_INSTRUCTIONS (instruction, function) {
        if (opcode_of(instruction) == IR_ALLOCA) return false;
        size++;
        copies += callee_of(instruction) == function;
    }
    return copies && (copies + 1) * size <= LARGEST_UNFOLDED &&
           !after_prefix(name_of(function), "gj.");
}

/* A call saves every register that it needs. So a small function that calls itself gets one level
 * of itself inlined, which halves the calls. */
void unfold_recursion(Job *job) {
    Values functions = {0};
    FOR_BODIES (function, job->module)
        if (!is_entry(function) && is_worth_unfolding(function))
            PUSH(job->arena, functions, function);
    for (size_t i = 0; i < functions.count; i++) {
        IrValue function = functions.items[i], copy = copy_function(job, function);
        remove_attribute(copy, IR_FUNCTION_INDEX, "noinline");
        add_flag(job, copy, "alwaysinline");
        FOR_INSTRUCTIONS (call, function)
            if (callee_of(call) == function)
                llvm.SetOperand(call, (unsigned)llvm.GetNumOperands(call) - 1, copy);
    }
    if (functions.count) run_passes(job, "always-inline,globaldce");
}
