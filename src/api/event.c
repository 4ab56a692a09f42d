/* Events: points in one stream's work, for which others can wait. */
#include "api.h"

void remove_event(gj_event *event) {
    gj_context *context = event->context;
    take_lock(&context->lock);
    *event->link = event->next;
    if (event->next) event->next->link = event->link;
    release_lock(&context->lock);
    if (event->handle) context->device->backend->close_event(context->device, event->handle);
    free(event);
}

static gj_event *add_event(gj_stream *stream) {
    gj_context *context = stream->context;
    gj_event *event = calloc(1, sizeof *event);
    if (!event) {
        fail_out_of_memory();
        return NULL;
    }
    take_lock(&context->lock);
    *event = (gj_event){context, NULL, context->events, &context->events};
    if (event->next) event->next->link = &event->next;
    context->events = event;
    release_lock(&context->lock);
    const Backend *backend = context->device->backend;
    if (!backend->record_event ||
        !backend->record_event(context->device, &stream->queue, &event->handle))
        return event;
    remove_event(event);
    return NULL;
}

gj_event *gj_event_record(gj_stream *stream) {
    Visit visit;
    gj_status status = begin_stream_visit(stream, "gj_event_record", &visit);
    gj_event *event = status ? NULL : add_event(stream);
    end_visit(&visit, status);
    return event;
}

gj_status gj_stream_wait(gj_stream *stream, const gj_event *event) {
    Visit visit;
    if (!event) return fail_null_handle("gj_stream_wait", "event");
    gj_status status = begin_stream_visit(stream, "gj_stream_wait", &visit);
    if (!status && event->context != stream->context)
        status = fail(GJ_ERROR_USAGE, "gj_stream_wait: the event belongs to another context");
    if (!status && event->handle)
        status = visit.device->backend->await_event(visit.device, &stream->queue, event->handle);
    return end_visit(&visit, status);
}

gj_status gj_event_destroy(gj_event *event) {
    Visit visit;
    if (!event) return GJ_OK;
    gj_status status = begin_visit(event->context, "gj_event_destroy", &visit);
    if (!status) remove_event(event);
    return end_visit(&visit, status);
}
