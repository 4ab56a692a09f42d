/* Device memory, and the table that says which allocation a pointer belongs to. */
#include "api.h"

/* The spare byte keeps a pointer just past one allocation from being the start of the next. */
gj_status allocate(gj_context *context, Allocation *allocation) {
    void *start = NULL;
    gj_status status = context->device->backend->alloc(context->device, allocation->range.bytes + 1,
                                                       allocation->is_pinned, &start);
    allocation->range.start = start;
    return status;
}

gj_status release(gj_context *context, Allocation allocation) {
    allocation.range.bytes++;
    return context->device->backend->free(context->device, allocation.range, allocation.is_pinned);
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
    take_lock(&context->lock);
    bool fits = make_room(context);
    if (fits) {
        size_t index = count_up_to(context, allocation.range.start);
        Allocation *slot = &context->allocations[index];
        memmove(slot + 1, slot, (context->allocation_count++ - index) * sizeof *slot);
        *slot = allocation;
    }
    release_lock(&context->lock);
    return fits ? GJ_OK : fail_out_of_memory();
}

/* False unless gj_alloc returned this very pointer. */
static bool untrack(gj_context *context, const void *pointer, Allocation *removed) {
    take_lock(&context->lock);
    size_t count = count_up_to(context, pointer);
    Allocation *slot = count ? &context->allocations[count - 1] : NULL;
    bool found = slot && slot->range.start == pointer && !slot->module && !slot->is_scratch;
    if (found) {
        *removed = *slot;
        memmove(slot, slot + 1, (context->allocation_count-- - count) * sizeof *slot);
    }
    release_lock(&context->lock);
    return found;
}

void untrack_variables(const gj_module *module) {
    gj_context *context = module->context;
    size_t kept = 0;
    take_lock(&context->lock);
    for (size_t i = 0; i < context->allocation_count; i++)
        if (context->allocations[i].module != module)
            context->allocations[kept++] = context->allocations[i];
    context->allocation_count = kept;
    release_lock(&context->lock);
}

bool find_allocation(gj_context *context, const void *pointer, Allocation *found) {
    take_lock(&context->lock);
    size_t count = count_up_to(context, pointer);
    if (count) *found = context->allocations[count - 1];
    release_lock(&context->lock);
    return count && (uintptr_t)pointer - (uintptr_t)found->range.start <= found->range.bytes;
}

Whereabouts find_range(gj_stream *stream, const void *pointer, Range *range) {
    Device *device = stream->context->device;
    Allocation own;
    if (find_allocation(stream->context, pointer, &own)) {
        *range = own.range;
        return ON_DEVICE;
    }
    if (!device->backend->find_foreign) return NOT_ON_DEVICE;
    return device->backend->find_foreign(device, &stream->queue, pointer, range);
}

Whereabouts find_argument(gj_stream *stream, const void *pointer, Range *range) {
    Whereabouts found = find_range(stream, pointer, range);
    if (found) return found;
    found = find_range(stream, (const char *)pointer - 1, range);
    return found && range->start + range->bytes == pointer ? found : NOT_ON_DEVICE;
}

size_t bytes_from(Range range, const void *pointer) {
    return range.bytes - ((uintptr_t)pointer - (uintptr_t)range.start);
}

/* Looks at both ends, which catches freed device memory and most wild sizes. */
bool is_host_range(const void *pointer, size_t bytes) {
    return !bytes ||
           (is_host_readable(pointer) && is_host_readable((const char *)pointer + bytes - 1));
}

gj_status check_size(const char *function, size_t bytes) {
    if (bytes <= PTRDIFF_MAX) return GJ_OK;
    return fail(GJ_ERROR_USAGE, "%s: the size is negative (%td)", function, (ptrdiff_t)bytes);
}

static void *add_allocation(gj_context *context, const char *function, Allocation allocation) {
    Visit visit;
    size_t bytes = allocation.range.bytes;
    gj_status status = begin_visit(context, function, &visit);
    if (!status) status = check_size(function, bytes);
    if (!status) status = allocate(context, &allocation);
    if (status == GJ_ERROR_MEMORY && context)
        fail(status, "%s: %s has no room for %zu bytes", function,
             allocation.is_pinned ? "the host" : context->device->info.name, bytes);
    if (!status) status = track(context, allocation);
    if (status && allocation.range.start) release(context, allocation);
    return end_visit(&visit, status) ? NULL : allocation.range.start;
}

void *gj_alloc(gj_context *context, size_t bytes) {
    return add_allocation(context, "gj_alloc", (Allocation){.range.bytes = bytes});
}

void *gj_alloc_host(gj_context *context, size_t bytes) {
    return add_allocation(context, "gj_alloc_host",
                          (Allocation){.range.bytes = bytes, .is_pinned = true});
}

/* What the device refuses to free stays ours, for another try. */
static gj_status remove_allocation(gj_context *context, void *pointer) {
    Allocation removed;
    if (find_allocation(context, pointer, &removed) && is_under_texture(context, removed.range))
        return fail(GJ_ERROR_USAGE, "gj_free: a texture reads %p; destroy that first", pointer);
    if (!untrack(context, pointer, &removed))
        return fail(GJ_ERROR_USAGE,
                    "gj_free: %p did not come from gj_alloc on this context, or is already freed",
                    pointer);
    gj_status status = release(context, removed);
    if (status) track(context, removed);
    return status;
}

gj_status gj_free(gj_context *context, void *pointer) {
    if (!pointer) return GJ_OK;
    Visit visit;
    gj_status status = begin_visit(context, "gj_free", &visit);
    if (!status) status = wait_for_streams(context, drain_stream);
    return end_visit(&visit, status ? status : remove_allocation(context, pointer));
}

/* Scratch is freed only with the context, since freeing waits for every stream. A stream also keeps
 * what it has outgrown, which queued work or a captured graph may still use. */

void release_scratch(gj_stream *stream) {
    gj_context *context = stream->context;
    take_lock(&context->lock);
    for (size_t i = 0;
         (stream->scratch.start || stream->staging.start) && i < context->allocation_count; i++)
        if (context->allocations[i].user == stream) context->allocations[i].user = NULL;
    release_lock(&context->lock);
}

static Range take_spare_scratch(gj_stream *stream, size_t bytes) {
    gj_context *context = stream->context;
    Range found = {0};
    take_lock(&context->lock);
    for (size_t i = 0; !found.start && i < context->allocation_count; i++) {
        Allocation *spare = &context->allocations[i];
        if (!spare->is_scratch || spare->user || spare->range.bytes < bytes) continue;
        spare->user = stream;
        found = spare->range;
    }
    release_lock(&context->lock);
    return found;
}

gj_status reserve_scratch(gj_stream *stream, Range *own, const char *function, size_t bytes) {
    if (bytes <= own->bytes) return GJ_OK;
    Range range = take_spare_scratch(stream, bytes);
    if (!range.start) {
        range.bytes = 1 << 16;
        while (range.bytes < bytes) range.bytes *= 2;
        range.start = add_allocation(stream->context, function,
                                     (Allocation){range, .is_scratch = true, .user = stream});
    }
    if (!range.start) return gj_last_error()->status;
    *own = range;
    return GJ_OK;
}
