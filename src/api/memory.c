/* Device memory: the application's, what it registers, and the streams' own. */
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
    if (!untrack(context, pointer, false, &removed))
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
    if (!status) status = wait_and_retire(context);
    return end_visit(&visit, status ? status : remove_allocation(context, pointer));
}

static gj_status check_registration(gj_context *context, Range range) {
    Range whole = {0};
    Whereabouts found = is_out_of_reach(context, range.start)
                            ? OUT_OF_REACH
                            : find_range(&context->stream, range.start, &whole);
    bool is_host_s = context->device->backend->reaches_host;
    Allocation first, last;
    if (range.bytes > MAX_KNOWN_BYTES)
        return fail(GJ_ERROR_USAGE, "gj_register: %td bytes cannot be one object",
                    (ptrdiff_t)range.bytes);
    if (find_allocation(context, range.start, &first)
            ? first.is_scratch
            : range.bytes && find_allocation(context, range.start + range.bytes - 1, &last))
        return fail(GJ_ERROR_USAGE,
                    "gj_register: the %zu bytes at %p run into other memory of gpujit's",
                    range.bytes, (void *)range.start);
    if (found == ON_DEVICE && range.bytes > bytes_from(whole, range.start))
        return fail(GJ_ERROR_USAGE,
                    "gj_register: %zu bytes overrun the allocation, which has %zu from there",
                    range.bytes, bytes_from(whole, range.start));
    if (found == ON_DEVICE || (is_host_s && is_host_range(range.start, range.bytes))) return GJ_OK;
    return fail(GJ_ERROR_USAGE, "gj_register: %s cannot reach the %zu bytes at %p",
                context->device->info.name, range.bytes, (void *)range.start);
}

gj_status gj_register(gj_context *context, const void *device, size_t bytes) {
    Visit visit;
    Allocation range = {{(char *)device, bytes}, .is_registered = true};
    gj_status status = begin_visit(context, "gj_register", &visit);
    if (status || (!device && !bytes)) return end_visit(&visit, status);
    status = check_registration(context, range.range);
    return end_visit(&visit, status ? status : track(context, range));
}

gj_status gj_unregister(gj_context *context, const void *device) {
    if (!device) return GJ_OK;
    Visit visit;
    Allocation removed;
    gj_status status = begin_visit(context, "gj_unregister", &visit);
    if (!status) status = wait_and_retire(context);
    if (!status && !untrack(context, device, true, &removed))
        status =
            fail(GJ_ERROR_USAGE, "gj_unregister: %p is not registered on this context", device);
    return end_visit(&visit, status);
}

/* Scratch is freed only with the context, since freeing waits for every stream. A stream also keeps
 * what it has outgrown, which queued work or a captured graph may still use. */

void release_scratch(gj_stream *stream) {
    gj_context *context = stream->context;
    take_lock(&context->lock);
    for (size_t i = 0;
         (stream->scratch.start || stream->staging.start) && i < context->allocations.count; i++)
        if (context->allocations.items[i].user == stream) context->allocations.items[i].user = NULL;
    release_lock(&context->lock);
}

static Range take_spare_scratch(gj_stream *stream, size_t bytes) {
    gj_context *context = stream->context;
    Range found = {0};
    take_lock(&context->lock);
    for (size_t i = 0; !found.start && i < context->allocations.count; i++) {
        Allocation *spare = &context->allocations.items[i];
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
