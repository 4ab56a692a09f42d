/* Chooses the code for a launch. A module's first code lacks the checks that proofs can replace.
 * The first time that a proof fails, a variant with just those checks is compiled; if that does
 * not cover a later failure, one with all of them. */
#include "api.h"

static const Extent *extents_of(const Kernel *kernel, const Launch *launch) {
    return (const void *)((const char *)launch->arguments + kernel->hidden_offset +
                          sizeof(HiddenArgs));
}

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
    return goal_holds(goal, values, extents_of(kernel, launch)[goal->object],
                      address_in(launch, kernel->pointers.items[goal->object].offset));
}

/* The intervals depend only on the shape and a few arguments, which seldom change. */
static void update_values(gj_kernel *kernel, const Launch *launch) {
    const Proof *proof = &kernel->data->proof;
    Evidence evidence = {launch->arguments, {0}};
    memcpy(evidence.shape, launch->block, sizeof launch->block);
    memcpy(evidence.shape + 3, launch->grid, sizeof launch->grid);
    size_t first_stale = kernel->has_values ? proof->steps.count : 0;
    for (size_t i = 0; i < kernel->input_count && first_stale == proof->steps.count; i++) {
        uint32_t input = kernel->inputs[i];
        if (evaluate_step(&proof->steps.items[input], NULL, &evidence).low !=
            kernel->values[input].low)
            first_stale = input;
    }
    for (size_t i = first_stale; i < proof->steps.count; i++)
        kernel->values[i] = evaluate_step(&proof->steps.items[i], kernel->values, &evidence);
    kernel->has_values = true;
}

/* 0 for the first code. A failing check is noted in `kept` while that can still shape a variant. */
static int variant_needed(gj_kernel *kernel, const Launch *launch) {
    gj_module *module = kernel->module;
    const Proof *proof = &kernel->data->proof;
    int needed = 0;
    update_values(kernel, launch);
    for (const Goal *goal = proof->goals.items; goal < proof->goals.items + proof->goals.count;
         goal++) {
        if (holds_for(kernel->data, launch, goal, kernel->values)) continue;
        if (!module->variants[0]) module->kept[goal->check] = true;
        needed = needed == 2 || !module->kept[goal->check] ? 2 : 1;
    }
    return needed;
}

gj_status choose_variant(gj_kernel **kernel, const Launch *launch) {
    gj_module *module = (*kernel)->module;
    if (!(*kernel)->data->proof.goals.count) return GJ_OK;
    pthread_mutex_lock(&module->lock);
    int needed = variant_needed(*kernel, launch);
    if (needed && !module->variants[needed - 1])
        module->variants[needed - 1] = compile_variant(module, needed == 2);
    gj_module *variant = needed ? module->variants[needed - 1] : NULL;
    pthread_mutex_unlock(&module->lock);
    if (!variant) return needed ? gj_last_error()->status : GJ_OK;
    *kernel = &variant->kernels[*kernel - module->kernels];
    return prepare_kernel(*kernel);
}

/* A pointer in a struct may be anything, as long as the kernel does not use it. */
void pack_extents(const gj_kernel *kernel, const gj_arg *args, char *packed) {
    const Kernel *data = kernel->data;
    Extent *extents = (void *)(packed + data->hidden_offset + sizeof(HiddenArgs));
    for (size_t i = 0; i < data->pointers.count; i++) {
        const gj_arg *arg = &args[data->pointers.items[i].param];
        const char *pointer = NULL;
        Range range = {0};
        memcpy(&pointer, packed + data->pointers.items[i].offset, sizeof pointer);
        if (arg->tag == TAG_SPAN || is_host_array(arg))
            extents[i] = (Extent){0, arg->bytes};
        else if (pointer && find_range(kernel->module->context, pointer, &range))
            extents[i] = (Extent){(uint64_t)(pointer - range.start), range.bytes};
        else
            extents[i] = (Extent){0, 0};
    }
}
