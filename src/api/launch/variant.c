/* Chooses the code for a launch. A module's first code lacks the checks that proofs can replace.
 * The first time that a proof fails, a variant with just those checks is compiled; if that does
 * not cover a later failure, one with all of them. */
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

/* Only what depends on a changed input is evaluated again. */
static void update_values(gj_kernel *kernel, const Launch *launch, bool widens) {
    const Step *steps = kernel->data->proof.steps.items;
    Evidence evidence = {launch->arguments, {0}};
    memcpy(evidence.shape, launch->block, sizeof launch->block);
    memcpy(evidence.shape + 3, launch->grid, sizeof launch->grid);
    bool *changed = kernel->changed;
    for (size_t i = 0, count = kernel->data->proof.steps.count; i < count; i++) {
        const Step *step = &steps[i];
        bool is_input = step->kind == STEP_ARGUMENT || step->kind == STEP_SHAPE;
        changed[i] = !kernel->has_values || is_input || changed[step->a] || changed[step->b] ||
                     changed[step->c];
        if (!changed[i]) continue;
        Interval value = evaluate_step(step, kernel->values, &evidence);
        if (widens && step->kind == STEP_ARGUMENT)
            value = interval_holding(value, kernel->values[i]);
        changed[i] = !kernel->has_values || !same_interval(value, kernel->values[i]);
        kernel->values[i] = value;
    }
    kernel->has_values = true;
}

static bool note_word(uint64_t **seen, uint64_t word) {
    bool is_same = **seen == word;
    *(*seen)++ = word;
    return is_same;
}

/* Whether the last verdict covers this launch too, wherever its arrays are. */
static bool is_covered(gj_kernel *kernel, const Launch *launch) {
    const Kernel *data = kernel->data;
    uint64_t *seen = kernel->last_words;
    bool covered = note_word(&seen, launch->shared_bytes) && kernel->has_values;
    for (int axis = 0; axis < 3; axis++)
        covered &= note_word(&seen, (uint64_t)launch->grid[axis] << 32 | launch->block[axis]);
    for (size_t i = 0; i < data->pointers.count; i++) {
        covered &= note_word(&seen, extents_in(data, launch->arguments)[i].before);
        covered &= note_word(&seen, extents_in(data, launch->arguments)[i].size);
        covered &= note_word(&seen, address_in(launch, data->pointers.items[i].offset) %
                                        (1 << TAG_ADDRESS_BITS));
    }
    for (size_t i = 0; i < kernel->input_count && covered; i++) {
        Interval proved = kernel->values[kernel->inputs[i]];
        Interval given = evaluate_step(&data->proof.steps.items[kernel->inputs[i]], NULL,
                                       &(Evidence){launch->arguments, {0}});
        covered = same_interval(interval_holding(proved, given), proved);
    }
    return covered;
}

/* Arguments that change mostly stay in some span, so first we try to prove all of that at once. */
static bool holds_when_widened(gj_kernel *kernel, const Launch *launch) {
    enum { PAUSE_AFTER_FAILING = 64 };
    const Proof *proof = &kernel->data->proof;
    if (!kernel->has_values || (kernel->widening_pause && kernel->widening_pause--)) return false;
    update_values(kernel, launch, true);
    size_t held = 0;
    while (held < proof->goals.count &&
           holds_for(kernel->data, launch, &proof->goals.items[held], kernel->values))
        held++;
    if (held < proof->goals.count) kernel->widening_pause = PAUSE_AFTER_FAILING;
    return held == proof->goals.count;
}

/* A failing check is noted in `kept` while that can still shape a variant. */
static Variant variant_needed(gj_kernel *kernel, const Launch *launch) {
    gj_module *module = kernel->module;
    const Proof *proof = &kernel->data->proof;
    Variant needed = NO_CHECKS;
    if (holds_when_widened(kernel, launch)) return NO_CHECKS;
    update_values(kernel, launch, false);
    for (const Goal *goal = proof->goals.items; goal < proof->goals.items + proof->goals.count;
         goal++) {
        if (holds_for(kernel->data, launch, goal, kernel->values)) continue;
        if (!module->variants[FAILED_CHECKS]) module->kept[goal->check] = true;
        needed = needed == ALL_CHECKS || !module->kept[goal->check] ? ALL_CHECKS : FAILED_CHECKS;
    }
    return needed;
}

gj_status choose_variant(gj_kernel **kernel, const Launch *launch) {
    gj_module *module = (*kernel)->module;
    if (!(*kernel)->data->proof.goals.count) return GJ_OK;
    take_lock(&module->lock);
    if (!is_covered(*kernel, launch)) (*kernel)->last_variant = variant_needed(*kernel, launch);
    Variant needed = (*kernel)->last_variant;
    if (needed && !module->variants[needed])
        module->variants[needed] = compile_variant(module, needed == ALL_CHECKS);
    gj_module *variant = module->variants[needed];
    release_lock(&module->lock);
    if (!variant) return needed ? gj_last_error()->status : GJ_OK;
    *kernel = &variant->kernels[*kernel - module->kernels];
    return prepare_kernel(*kernel);
}
