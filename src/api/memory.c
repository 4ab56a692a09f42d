/* Device memory, and the table that says which allocation a pointer belongs to. */
#include "api.h"

/* The spare byte keeps a pointer just past one allocation from being the start of the next. */
gj_status allocate(gj_context *context, size_t bytes, void **memory) {
    return context->device->backend->alloc(context->device, bytes + 1, memory);
}

gj_status release(gj_context *context, void *memory, size_t bytes) {
    return context->device->backend->free(context->device, memory, bytes + 1);
}

/* How many allocations start at or before the pointer. */
static size_t count_up_to(const gj_context *context, const void *pointer) {
    size_t low = 0, high = context->allocation_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)context->allocations[middle].range.start <= (uintptr_t)pointer)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool make_room(gj_context *context) {
    if (context->allocation_count < context->allocation_capacity) return true;
    size_t capacity = max_size(16, context->allocation_capacity * 2);
    Allocation *larger = realloc(context->allocations, capacity * sizeof *larger);
    if (!larger) return false;
    context->allocations = larger;
    context->allocation_capacity = capacity;
    return true;
}

gj_status track(gj_context *context, Allocation allocation) {
    pthread_mutex_lock(&context->lock);
    bool fits = make_room(context);
    if (fits) {
        size_t index = count_up_to(context, allocation.range.start);
        Allocation *slot = &context->allocations[index];
        memmove(slot + 1, slot, (context->allocation_count++ - index) * sizeof *slot);
        *slot = allocation;
    }
    pthread_mutex_unlock(&context->lock);
    return fits ? GJ_OK : fail_out_of_memory();
}

/* False unless gj_alloc returned this very pointer. */
static bool untrack(gj_context *context, const void *pointer, size_t *bytes) {
    pthread_mutex_lock(&context->lock);
    size_t count = count_up_to(context, pointer);
    Allocation *slot = count ? &context->allocations[count - 1] : NULL;
    bool found = slot && slot->range.start == pointer && !slot->module;
    if (found) {
        *bytes = slot->range.bytes;
        memmove(slot, slot + 1, (context->allocation_count-- - count) * sizeof *slot);
    }
    pthread_mutex_unlock(&context->lock);
    return found;
}

void untrack_variables(const gj_module *module) {
    gj_context *context = module->context;
    size_t kept = 0;
    pthread_mutex_lock(&context->lock);
    for (size_t i = 0; i < context->allocation_count; i++)
        if (context->allocations[i].module != module)
            context->allocations[kept++] = context->allocations[i];
    context->allocation_count = kept;
    pthread_mutex_unlock(&context->lock);
}

bool find_own_range(gj_context *context, const void *pointer, Range *range) {
    pthread_mutex_lock(&context->lock);
    size_t count = count_up_to(context, pointer);
    if (count) *range = context->allocations[count - 1].range;
    pthread_mutex_unlock(&context->lock);
    return count && (uintptr_t)pointer - (uintptr_t)range->start <= range->bytes;
}

bool find_range(gj_context *context, const void *pointer, Range *range) {
    if (find_own_range(context, pointer, range)) return true;
    const Backend *backend = context->device->backend;
    return backend->find_foreign && backend->find_foreign(context->device, pointer, range);
}

size_t bytes_from(Range range, const void *pointer) {
    return range.bytes - ((uintptr_t)pointer - (uintptr_t)range.start);
}

/* Looks at both ends, which catches freed device memory and most wild sizes. */
bool is_host_range(const void *pointer, size_t bytes) {
    return !bytes ||
           (is_host_readable(pointer) && is_host_readable((const char *)pointer + bytes - 1));
}

static gj_status check_size(const char *function, size_t bytes) {
    if (bytes <= PTRDIFF_MAX) return GJ_OK;
    return fail(GJ_ERROR_USAGE, "%s: the size is negative (%td)", function, (ptrdiff_t)bytes);
}

void *gj_alloc(gj_context *context, size_t bytes) {
    Visit visit;
    void *memory = NULL;
    gj_status status = begin_visit(context, "gj_alloc", &visit);
    if (!status) status = check_size("gj_alloc", bytes);
    if (!status) status = allocate(context, bytes, &memory);
    if (status == GJ_ERROR_MEMORY)
        fail(status, "gj_alloc: %s has no room for %zu bytes", context->device->name, bytes);
    if (!status) status = track(context, (Allocation){{memory, bytes}, NULL});
    if (status && memory) release(context, memory, bytes);
    return end_visit(&visit, status) ? NULL : memory;
}

/* The stream has no work that uses the old memory, since each reduction waits for its own. */
gj_status reserve_scratch(gj_stream *stream, size_t bytes) {
    gj_context *context = stream->context;
    Range *scratch = &stream->scratch;
    if (bytes <= scratch->bytes) return GJ_OK;
    if (untrack(context, scratch->start, &scratch->bytes))
        release(context, scratch->start, scratch->bytes);
    bytes = round_up(bytes + bytes / 2, 1 << 16);
    scratch->start = gj_alloc(context, bytes);
    scratch->bytes = scratch->start ? bytes : 0;
    return scratch->start ? GJ_OK : gj_last_error()->status;
}

static gj_status free_allocation(gj_context *context, void *pointer) {
    size_t bytes = 0;
    gj_status status = drain_stream(&context->stream);
    if (status) return status;
    if (untrack(context, pointer, &bytes)) return release(context, pointer, bytes);
    return fail(GJ_ERROR_USAGE,
                "gj_free: %p did not come from gj_alloc on this context, or is already freed",
                pointer);
}

gj_status gj_free(gj_context *context, void *pointer) {
    if (!pointer) return GJ_OK;
    Visit visit;
    gj_status status = begin_visit(context, "gj_free", &visit);
    return end_visit(&visit, status ? status : free_allocation(context, pointer));
}

static gj_status check_copy_side(gj_context *context, const char *side, const void *pointer,
                                 size_t bytes) {
    Range range;
    if (!pointer) return fail(GJ_ERROR_USAGE, "gj_copy: the %s is NULL", side);
    if (!find_range(context, pointer, &range))
        return is_host_range(pointer, bytes)
                   ? GJ_OK
                   : fail(GJ_ERROR_USAGE,
                          "gj_copy: the %s, %zu bytes at %p, is neither host nor device memory; "
                          "was it freed?",
                          side, bytes, pointer);
    if (bytes <= bytes_from(range, pointer)) return GJ_OK;
    return fail(GJ_ERROR_USAGE, "gj_copy: %zu bytes overrun the %s, which has %zu", bytes, side,
                bytes_from(range, pointer));
}

gj_status gj_copy(gj_context *context, void *to, const void *from, size_t bytes) {
    Visit visit;
    gj_status status = begin_visit(context, "gj_copy", &visit);
    if (!status) status = check_size("gj_copy", bytes);
    if (!status && bytes) status = check_copy_side(context, "destination", to, bytes);
    if (!status && bytes) status = check_copy_side(context, "source", from, bytes);
    if (!status) status = sync_stream(&context->stream);
    if (!status && bytes)
        status = visit.device->backend->copy(visit.device, &context->stream.queue, to, from, bytes);
    return end_visit(&visit, status);
}
