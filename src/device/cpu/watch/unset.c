/* Which bits of shared, local and heap memory are unset. A word's source is zero if nothing was
 * ever stored there; whoever reads it is then its source. */
#include "watch.h"

static const Region *region_with(const Watch *w, const char *address) {
    for (const Region *region = w->regions; region < w->regions + REGIONS; region++)
        if (is_in_region(region, address)) return region;
    return NULL;
}

static char *bits_at(const Region *region, const char *address) {
    return region->shadow + (address - region->start);
}

static uint32_t *source_at(const Region *region, const char *address) {
    return (uint32_t *)(void *)(region->shadow + region->bytes) +
           (address - region->start) / (ptrdiff_t)sizeof(uint32_t);
}

static void set_sources(const Region *region, const char *address, size_t bytes, uint32_t source) {
    for (uint32_t *at = source_at(region, address), *last = source_at(region, address + bytes - 1);
         at <= last; at++)
        *at = source;
}

void watch_unset(Worker *worker, uint32_t finding, uint32_t source, uint32_t site, uint64_t trail) {
    uint32_t element = source >> SOURCE_ELEMENT_SHIFT;
    Witness witness = {.site = (uint16_t)source ? (uint16_t)source - 1U : site,
                       .offset = element == NO_ELEMENT ? -1 : (int64_t)element};
    report_finding(worker->watch, (Finding)finding, running_thread(worker->watch), site, trail,
                   witness);
}

UnsetBits watch_load(Worker *worker, const char *address, uint32_t bytes, uint32_t source) {
    const Region *region = region_with(worker->watch, address);
    uint64_t bits = 0;
    if (region)
        memcpy(&bits, bits_at(region, address), sizeof bits); /* the sources follow its end */
    bits &= UINT64_MAX >> (64 - 8 * bytes);
    uint32_t earlier = bits ? *source_at(region, address + __builtin_ctzll(bits) / 8) : 0;
    return (UnsetBits){bits, earlier ? earlier : source};
}

void watch_store(Worker *worker, const char *address, uint32_t bytes, uint64_t bits,
                 uint32_t source, uint32_t site, uint64_t trail) {
    const Region *region = region_with(worker->watch, address);
    if (!region && bits) watch_unset(worker, FOUND_UNSET_RESULT, source, site, trail);
    if (region && bytes == sizeof(uint32_t))
        memcpy(bits_at(region, address), &bits, sizeof(uint32_t));
    else if (region)
        memcpy(bits_at(region, address), &bits, bytes);
    if (region && bits) set_sources(region, address, bytes, source);
}

void watch_fill(Worker *worker, const char *address, uint64_t bytes, uint32_t bits, uint32_t source,
                uint32_t site, uint64_t trail) {
    const Region *region = bytes ? region_with(worker->watch, address) : NULL;
    if (!region && bytes && bits) watch_unset(worker, FOUND_UNSET_RESULT, source, site, trail);
    if (region) memset(bits_at(region, address), (int)bits, bytes);
    if (region && bits) set_sources(region, address, bytes, source);
}

/* What may be padded is a fault in device memory only if all of it is unset. */
void watch_copy(Worker *worker, const char *to, const char *from, uint64_t bytes,
                uint32_t may_be_padded, uint32_t source, uint64_t trail) {
    const Region *origin = bytes ? region_with(worker->watch, from) : NULL,
                 *target = region_with(worker->watch, to);
    const char *bits = origin ? bits_at(origin, from) : NULL;
    size_t unset = 0, wholly = 0, first = 0;
    for (size_t i = bits ? bytes : 0; i--;) {
        if (!bits[i]) continue;
        unset++;
        wholly += (uint8_t)bits[i] == UINT8_MAX;
        first = i;
    }
    uint32_t site = (uint16_t)source - 1U, earlier = unset ? *source_at(origin, from + first) : 0;
    if (!target && unset && (!may_be_padded || wholly == bytes))
        watch_unset(worker, FOUND_UNSET_RESULT, earlier ? earlier : source, site, trail);
    if (target && !unset) memset(bits_at(target, to), 0, bytes);
    if (!target || !unset) return;
    memmove(bits_at(target, to), bits, bytes);
    set_sources(target, to, bytes, earlier ? earlier : source);
}

void find_heap(Watch *w) {
    Heap *heap = w->worker->heap;
    take_lock(&heap->lock);
    if (heap->shadow)
        w->regions[REGION_OF_HEAP] = (Region){heap->memory, heap->shadow, HEAP_SPAN_BYTES};
    release_lock(&heap->lock);
}

void watch_malloc(Worker *worker, const char *block, uint64_t bytes) {
    Watch *w = worker->watch;
    if (!block) return;
    take_lock(&worker->heap->lock);
    if (!worker->heap->shadow) worker->heap->shadow = map_sparse_pages((size_t)2 * HEAP_SPAN_BYTES);
    release_lock(&worker->heap->lock);
    find_heap(w);
    if (!w->regions[REGION_OF_HEAP].shadow) arena_escape(&w->arena, fail_out_of_memory());
    watch_fill(worker, block, bytes, UINT8_MAX, 0, 0, 0);
    forget_touches(w, block, bytes);
}
