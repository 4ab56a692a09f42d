/* Evaluates a kernel's proof for a launch, and so finds the checks that it cannot do without. */
#include "../api.h"

static uint64_t address_in(const Launch *launch, uint32_t offset) {
    uint64_t address = 0;
    memcpy(&address, (const char *)launch->arguments + offset, sizeof address);
    return address;
}

static bool holds_for(const Kernel *kernel, const Launch *launch, const Goal *goal,
                      const Interval *values) {
    if (goal->kind != GOAL_ARGUMENT)
        return goal_holds(
            goal, values,
            (Extent){0, goal->kind == GOAL_SHARED ? launch->shared_bytes : goal->object}, 0);
    return goal_holds(goal, values, extents_in(kernel, launch->arguments)[goal->object],
                      address_in(launch, kernel->pointers.items[goal->object].offset));
}

static bool same_interval(Interval a, Interval b) {
    return a.low == b.low && a.high == b.high && a.zeros == b.zeros;
}

/* An argument that has left its span will likely go on that way. */
static Interval widened(Interval span, Interval value, Widening how) {
    enum { AHEAD_FACTOR = 16 };
    Interval both = interval_holding(span, value);
    if (how == WIDEN_AHEAD && both.high > span.high && both.high > 0 && both.high <= INT32_MAX)
        both.high = both.high < INT32_MAX / AHEAD_FACTOR ? both.high * AHEAD_FACTOR : INT32_MAX;
    if (how == WIDEN_AHEAD && both.low < span.low && both.low > 1) both.low = 1;
    return both;
}

/* Only what depends on a changed input is evaluated again. */
static void update_values(gj_kernel *kernel, const Launch *launch, Widening how) {
    const Step *steps = kernel->data->proof.steps.items;
    Evidence evidence = {launch->arguments, {0}};
    memcpy(evidence.shape, launch->block, sizeof launch->block);
    memcpy(evidence.shape + 3, launch->grid, sizeof launch->grid);
    bool *changed = kernel->verdict.changed;
    for (size_t i = 0, count = kernel->data->proof.steps.count; i < count; i++) {
        const Step *step = &steps[i];
        bool is_input = step->kind == STEP_ARGUMENT || step->kind == STEP_SHAPE;
        changed[i] = !kernel->verdict.has_values || is_input || changed[step->a] ||
                     changed[step->b] || changed[step->c];
        if (!changed[i]) continue;
        Interval value = evaluate_step(step, kernel->verdict.values, &evidence);
        if (how != WIDEN_NOT && step->kind == STEP_ARGUMENT)
            value = widened(kernel->verdict.values[i], value, how);
        changed[i] =
            !kernel->verdict.has_values || !same_interval(value, kernel->verdict.values[i]);
        kernel->verdict.values[i] = value;
    }
    kernel->verdict.has_values = true;
}

static bool note_word(uint64_t **seen, uint64_t word) {
    bool is_same = **seen == word;
    *(*seen)++ = word;
    return is_same;
}

/* Whether the last verdict covers this launch too, wherever its arrays are. */
static bool is_covered(gj_kernel *kernel, const Launch *launch) {
    const Kernel *data = kernel->data;
    uint64_t *seen = kernel->verdict.last_words;
    bool covered = note_word(&seen, launch->shared_bytes) && kernel->verdict.has_values;
    for (int axis = 0; axis < 3; axis++)
        covered &= note_word(&seen, (uint64_t)launch->grid[axis] << 32 | launch->block[axis]);
    for (size_t i = 0; i < data->pointers.count; i++) {
        covered &= note_word(&seen, extents_in(data, launch->arguments)[i].before);
        covered &= note_word(&seen, extents_in(data, launch->arguments)[i].size);
        covered &= note_word(&seen, address_in(launch, data->pointers.items[i].offset) %
                                        (1 << TAG_ADDRESS_BITS));
    }
    for (size_t i = 0; i < kernel->verdict.input_count && covered; i++) {
        Interval proved = kernel->verdict.values[kernel->verdict.inputs[i]];
        Interval given = evaluate_step(&data->proof.steps.items[kernel->verdict.inputs[i]], NULL,
                                       &(Evidence){launch->arguments, {0}});
        covered = same_interval(interval_holding(proved, given), proved);
    }
    return covered;
}

/* Arguments that change mostly stay in some span, so first we try to prove all of that at once. */
static bool holds_when_widened(gj_kernel *kernel, const Launch *launch) {
    enum { PAUSE_AFTER_FAILING = 64 };
    const Proof *proof = &kernel->data->proof;
    unsigned *pauses = kernel->verdict.pauses;
    Widening how = WIDEN_AHEAD;
    while (how != WIDEN_NOT && pauses[how] && pauses[how]--) how++;
    if (!kernel->verdict.has_values || how == WIDEN_NOT) return false;
    update_values(kernel, launch, how);
    size_t held = 0;
    while (held < proof->goals.count &&
           holds_for(kernel->data, launch, &proof->goals.items[held], kernel->verdict.values))
        held++;
    if (held < proof->goals.count)
        pauses[how] = how == WIDEN_AHEAD ? 16 * PAUSE_AFTER_FAILING : PAUSE_AFTER_FAILING;
    return held == proof->goals.count;
}

bool update_verdict(gj_kernel *kernel, const Launch *launch) {
    const Proof *proof = &kernel->data->proof;
    Verdict *verdict = &kernel->verdict;
    if (!proof->goals.count || is_covered(kernel, launch)) return false;
    bool had_failures = verdict->failed_count != 0;
    if (had_failures) memset(verdict->failed, 0, proof->check_count);
    verdict->failed_count = 0;
    if (holds_when_widened(kernel, launch)) return had_failures;
    update_values(kernel, launch, WIDEN_NOT);
    for (size_t i = 0; i < proof->goals.count; i++) {
        const Goal *goal = &proof->goals.items[i];
        if (verdict->failed[goal->check] || holds_for(kernel->data, launch, goal, verdict->values))
            continue;
        verdict->failed[goal->check] = true;
        verdict->failed_count++;
    }
    return had_failures || verdict->failed_count;
}
