/* Writes what was found into the stream's record, as a failing thread would. */
#include "watch.h"

static void split_number(uint64_t number, const unsigned sizes[3], uint32_t coordinates[3]) {
    for (int axis = 0; axis < 3; number /= sizes[axis++])
        coordinates[axis] = (uint32_t)(number % sizes[axis]);
}

Witness witness_at(const Watch *w, uint64_t block, uint32_t thread, uint32_t site) {
    Witness witness = {.site = site};
    split_number(block, w->launch->grid, witness.block);
    split_number(thread, w->launch->block, witness.thread);
    return witness;
}

void report_finding(Watch *w, Finding finding, uint32_t thread, uint32_t site, uint64_t trail,
                    Witness witness) {
    const HiddenArgs *hidden = hidden_args_of(w->launch);
    Record *record = hidden->channel->record;
    if (w->has_finding) return;
    w->has_finding = true;
    __atomic_store_n(&hidden->channel->last_failed, hidden->launch | 1, __ATOMIC_RELAXED);
    if (__atomic_exchange_n(&hidden->channel->claimed, 1, __ATOMIC_ACQUIRE)) return;
    split_number(w->block->number, w->launch->grid, record->block);
    split_number(thread, w->launch->block, record->thread);
    memcpy(record->values, &witness, sizeof witness);
    record->kernel = hidden->kernel;
    record->site = site;
    record->trail = trail;
    record->finding = finding;
    __atomic_store_n(&record->ready, 1, __ATOMIC_RELEASE);
}

void warn_from_site(const Watch *w, uint32_t site, const uint64_t values[3]) {
    const HiddenArgs *hidden = hidden_args_of(w->launch);
    add_notice(hidden->channel, hidden->kernel, site, values);
}

void watch_overflow(Worker *worker, uint32_t site) {
    warn_from_site(worker->watch, site, (uint64_t[3]){0});
}
