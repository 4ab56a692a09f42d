/* Copying and filling memory. */
#include "api.h"

typedef struct Copy {
    const char *function;
    CopyOrFill work;
    bool has_host_side; /* in ordinary memory, which the caller may reuse as soon as we return */
} Copy;

static gj_status check_side(gj_stream *stream, Copy *copy, const char *side, const void *pointer) {
    size_t bytes = copy->work.bytes;
    Range range;
    if (!pointer) return fail(GJ_ERROR_USAGE, "%s: the %s is NULL", copy->function, side);
    if (find_range(stream, pointer, &range)) {
        if (bytes <= bytes_from(range, pointer)) return GJ_OK;
        return fail(GJ_ERROR_USAGE, "%s: %zu bytes overrun the %s, which has %zu", copy->function,
                    bytes, side, bytes_from(range, pointer));
    }
    copy->has_host_side = true;
    if (is_host_range(pointer, bytes)) return GJ_OK;
    return fail(GJ_ERROR_USAGE,
                "%s: the %s, %zu bytes at %p, is neither host nor device memory; was it freed?",
                copy->function, side, bytes, pointer);
}

gj_status check_memory(gj_stream *stream, const char *function, const char *side,
                       const void *pointer, size_t bytes) {
    return check_side(stream, &(Copy){function, .work.bytes = bytes}, side, pointer);
}

static gj_status check_copy(gj_stream *stream, Copy *copy) {
    const CopyOrFill *work = &copy->work;
    gj_status status = check_size(copy->function, work->bytes);
    if (!status && work->bytes) status = check_side(stream, copy, "destination", work->to);
    if (!status && work->bytes && !work->fills)
        status = check_side(stream, copy, "source", work->from);
    return status;
}

gj_status copy_on_stream(gj_stream *stream, void *to, const void *from, size_t bytes) {
    Device *device = stream->context->device;
    return bytes ? device->backend->copy(device, &stream->queue, to, from, bytes) : GJ_OK;
}

/* CUDA's copies must not overlap, so such a one goes piece by piece through scratch memory. */
static gj_status start_through_scratch(gj_stream *stream, const Copy *copy) {
    enum { PIECE_BYTES = 16 << 20 };
    Device *device = stream->context->device;
    const CopyOrFill *work = &copy->work;
    take_lock(&stream->lock);
    gj_status status = reserve_scratch(stream, &stream->scratch, copy->function,
                                       min_size(work->bytes, PIECE_BYTES));
    for (size_t done = 0; !status && done < work->bytes; done += PIECE_BYTES) {
        size_t bytes = min_size(work->bytes - done, PIECE_BYTES);
        size_t at = (uintptr_t)work->to < (uintptr_t)work->from ? done : work->bytes - done - bytes;
        CopyOrFill in = {stream->scratch.start, (const char *)work->from + at, .bytes = bytes};
        CopyOrFill out = {(char *)work->to + at, stream->scratch.start, .bytes = bytes};
        status = device->backend->start_copy_or_fill(device, &stream->queue, &in);
        if (!status) status = device->backend->start_copy_or_fill(device, &stream->queue, &out);
    }
    release_lock(&stream->lock);
    return status;
}

static bool needs_scratch(const Device *device, const CopyOrFill *work) {
    uintptr_t to = (uintptr_t)work->to, from = (uintptr_t)work->from;
    return !work->fills && device->backend->start_copy_or_fill &&
           !device->backend->copies_overlap && (to < from ? from - to : to - from) < work->bytes;
}

static gj_status finish_copy(gj_stream *stream, const Copy *copy) {
    const CopyOrFill *work = &copy->work;
    if (!needs_scratch(stream->context->device, work))
        return copy_on_stream(stream, work->to, work->from, work->bytes);
    gj_status status = start_through_scratch(stream, copy);
    return status ? status : drain_stream(stream);
}

gj_status gj_copy(gj_context *context, void *to, const void *from, size_t bytes) {
    Visit visit;
    Copy copy = {"gj_copy", {to, from, bytes, false, 0}, false};
    gj_status status = begin_visit(context, "gj_copy", &visit);
    if (!status) status = check_copy(&context->stream, &copy);
    if (!status) status = refuse_capture(&context->stream, "gj_copy");
    if (!status) status = sync_stream(&context->stream);
    return end_visit(&visit, status ? status : finish_copy(&context->stream, &copy));
}

static gj_status start_copy(gj_stream *stream, Copy *copy) {
    Device *device = stream->context->device;
    const CopyOrFill *work = &copy->work;
    gj_status status = check_copy(stream, copy);
    if (status || !work->bytes) return status;
    if (!copy->has_host_side)
        return needs_scratch(device, work)
                   ? start_through_scratch(stream, copy)
                   : device->backend->start_copy_or_fill(device, &stream->queue, work);
    if (work->fills)
        return fail(GJ_ERROR_USAGE, "gj_fill_async: this is ordinary host memory; use memset");
    status = refuse_capture(stream, "gj_copy_async with memory that is not pinned");
    return status ? status : finish_copy(stream, copy);
}

static gj_status visit_to_copy(gj_stream *stream, Copy copy) {
    Visit visit;
    gj_status status = begin_stream_visit(stream, copy.function, &visit);
    return end_visit(&visit, status ? status : start_copy(stream, &copy));
}

gj_status gj_copy_async(gj_stream *stream, void *to, const void *from, size_t bytes) {
    return visit_to_copy(stream, (Copy){"gj_copy_async", {to, from, bytes, false, 0}, false});
}

gj_status gj_fill_async(gj_stream *stream, void *to, int byte, size_t bytes) {
    return visit_to_copy(stream,
                         (Copy){"gj_fill_async", {to, NULL, bytes, true, (uint8_t)byte}, false});
}
