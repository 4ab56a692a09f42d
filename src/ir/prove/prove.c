/* Decides which checks a proof replaces, and collects each kernel's formulas. */
#include "formulas.h"

/* A formula that gives more than this for small arguments depends on data, and would never hold. */
#define HOPELESS_BYTES ((int64_t)1 << 30)

/* Whether it is the same for every launch. Step 0 is the constant 0, and also stands for an operand
 * that a step does not have. */
static bool is_fixed(const Prover *p, Formula x) { return !p->proof.steps.items[x].varies; }

Formula add_step(Prover *p, Step step) {
    static const int64_t small = 64;
    Arena *arena = p->job->arena;
    Step sampled = step;
    if (step.kind == STEP_ARGUMENT) sampled.low = 0;
    Interval sample = evaluate_step(&sampled, p->samples.items,
                                    &(Evidence){(const char *)&small, {8, 2, 1, 2, 2, 1}});
    step.varies = step.kind == STEP_ARGUMENT || step.kind == STEP_SHAPE ||
                  (step.kind > STEP_SHAPE &&
                   !(is_fixed(p, step.a) && is_fixed(p, step.b) && is_fixed(p, step.c)));
    if (!step.varies && (!sample.zeros || sample.low == sample.high))
        step = (Step){STEP_CONSTANT, .low = sample.low, .high = sample.high};
    const Formula *known = map_get_name(&p->known_steps, (const char *)&step, sizeof step);
    if (known) return *known;
    Formula *number = NEW(arena, Formula, 1);
    *number = (Formula)p->proof.steps.count;
    map_put_name(&p->known_steps, copy_bytes(arena, &step, sizeof step), sizeof step, number);
    PUSH(arena, p->proof.steps, step);
    PUSH(arena, p->samples, sample);
    return *number;
}

Formula between(Prover *p, int64_t low, int64_t high) {
    return add_step(p, (Step){STEP_CONSTANT, .low = low, .high = high});
}

Formula step_on(Prover *p, StepKind kind, Formula a, Formula b, Formula c) {
    Formula one = between(p, 1, 1);
    if ((kind == STEP_ADD && !a) || (kind == STEP_MULTIPLY && a == one) ||
        (kind == STEP_CHOOSE && a == one))
        return b;
    if ((kind == STEP_ADD && !b) || (kind == STEP_MULTIPLY && b == one) ||
        (kind == STEP_EITHER && a == b))
        return a;
    return add_step(p, (Step){kind, .a = a, .b = b, .c = c});
}

Formula any_of_type(Prover *p, IrValue value) {
    Interval all = interval_of_width(llvm.GetIntTypeWidth(llvm.TypeOf(value)));
    return between(p, all.low, all.high);
}

Prover *start_proofs(Job *job, IrValue function, Kernel *kernel) {
    Prover *p = NEW(job->arena, Prover, 1);
    *p = (Prover){.job = job,
                  .kernel = kernel,
                  .graph = graph_of(job, function),
                  .known_steps = {.arena = job->arena},
                  .dividing = {.arena = job->arena}};
    between(p, 0, 0);
    p->world = new_world(p, NULL, NULL, 0);
    return p;
}

bool is_never_reached(const Prover *p, IrValue at) { return !node_of(&p->graph, at); }

bool can_prove_anything(const Prover *p) { return !p->graph.irreducible; }

size_t count_goals(const Prover *p) { return p->proof.goals.count; }

/* What holds for every launch adds no goal. */
bool add_goal(Prover *p, Goal goal) {
    const Interval *samples = p->samples.items;
    bool is_settled = is_fixed(p, goal.offset) && is_fixed(p, goal.bytes);
    if (is_settled && (goal.kind == GOAL_DIVISOR || goal.kind == GOAL_ARRAY))
        return goal_holds(&goal, samples, (Extent){0, goal.object}, 0);
    Interval x = samples[goal.offset];
    bool is_bounded = x.low > x.high || (x.low > -HOPELESS_BYTES && x.high < HOPELESS_BYTES &&
                                         samples[goal.bytes].high < HOPELESS_BYTES);
    bool is_hopeful = goal.kind == GOAL_DIVISOR
                          ? x.low == x.high || goal_holds(&goal, samples, (Extent){0, 0}, 0)
                          : is_bounded && x.zeros >= __builtin_ctzll(goal.align);
    if (!p->kernel || !is_hopeful || p->proof.steps.count > MAX_STEPS) return false;
    PUSH(p->job->arena, p->proof.goals, goal);
    return true;
}

bool prove(Prover *p, IrValue at, const Claim *claim) {
    size_t earlier_goals = p->proof.goals.count;
    p->effort = 0;
    Facts *facts = facts_at(p, p->world, node_of(&p->graph, at));
    Formula offset = range_of(p, facts, claim->offset);
    Formula bytes = claim->bytes ? range_of(p, facts, claim->bytes) : 0;
    for (size_t i = 0; i < claim->goals.count; i++) {
        Goal goal = claim->goals.items[i];
        goal.offset = offset;
        goal.bytes = bytes;
        if (add_goal(p, goal)) continue;
        p->proof.goals.count = earlier_goals;
        return false;
    }
    return true;
}

/* Copies a step and those that it needs. A number of 0 means not yet copied. */
static Formula keep_step(Prover *p, Proof *kept, Formula *numbers, Formula old) {
    if (!old || numbers[old]) return numbers[old];
    Step step = p->proof.steps.items[old];
    step.a = keep_step(p, kept, numbers, step.a);
    step.b = keep_step(p, kept, numbers, step.b);
    step.c = keep_step(p, kept, numbers, step.c);
    PUSH(p->job->arena, kept->steps, step);
    return numbers[old] = (Formula)kept->steps.count - 1;
}

void finish_proofs(Prover *p) {
    if (!p->proof.goals.count) return;
    Proof *kept = &p->kernel->proof;
    Formula *numbers = NEW(p->job->arena, Formula, p->proof.steps.count);
    PUSH(p->job->arena, kept->steps, p->proof.steps.items[0]);
    for (size_t i = 0; i < p->proof.goals.count; i++) {
        Goal goal = p->proof.goals.items[i];
        goal.offset = keep_step(p, kept, numbers, goal.offset);
        goal.bytes = keep_step(p, kept, numbers, goal.bytes);
        PUSH(p->job->arena, kept->goals, goal);
    }
}
