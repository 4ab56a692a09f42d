/* Copying and filling memory. */
#include "api.h"

typedef struct Copy {
    const char *function;
    Chore chore;
    bool has_host_side; /* in ordinary memory, which the caller may reuse as soon as we return */
} Copy;

static gj_status check_side(gj_context *context, Copy *copy, const char *side,
                            const void *pointer) {
    size_t bytes = copy->chore.bytes;
    Range range;
    if (!pointer) return fail(GJ_ERROR_USAGE, "%s: the %s is NULL", copy->function, side);
    if (find_range(context, pointer, &range)) {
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

static gj_status check_copy(gj_context *context, Copy *copy) {
    const Chore *chore = &copy->chore;
    gj_status status = check_size(copy->function, chore->bytes);
    if (!status && chore->bytes) status = check_side(context, copy, "destination", chore->to);
    if (!status && chore->bytes && !chore->fills)
        status = check_side(context, copy, "source", chore->from);
    return status;
}

gj_status copy_on_stream(gj_stream *stream, void *to, const void *from, size_t bytes) {
    Device *device = stream->context->device;
    return bytes ? device->backend->copy(device, &stream->queue, to, from, bytes) : GJ_OK;
}

gj_status gj_copy(gj_context *context, void *to, const void *from, size_t bytes) {
    Visit visit;
    gj_status status = begin_visit(context, "gj_copy", &visit);
    if (!status)
        status = check_copy(context, &(Copy){"gj_copy", {to, from, bytes, false, 0}, false});
    if (!status) status = refuse_capture(&context->stream, "gj_copy");
    if (!status) status = sync_stream(&context->stream);
    return end_visit(&visit, status ? status : copy_on_stream(&context->stream, to, from, bytes));
}

static gj_status start_copy(gj_stream *stream, Copy *copy) {
    Device *device = stream->context->device;
    const Chore *chore = &copy->chore;
    gj_status status = check_copy(stream->context, copy);
    if (status || !chore->bytes) return status;
    if (!copy->has_host_side) return device->backend->start_chore(device, &stream->queue, chore);
    if (chore->fills)
        return fail(GJ_ERROR_USAGE, "gj_fill_async: this is ordinary host memory; use memset");
    status = refuse_capture(stream, "gj_copy_async with memory that is not pinned");
    return status ? status : copy_on_stream(stream, chore->to, chore->from, chore->bytes);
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
