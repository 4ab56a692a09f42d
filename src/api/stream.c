/* Waiting for a stream, and taking its exception from the record. */
#include "api.h"

gj_status open_stream(gj_context *context, gj_stream *stream) {
    Visit visit;
    stream->context = context;
    pthread_mutex_init(&stream->lock, NULL);
    pthread_mutex_init(&stream->scratch_lock, NULL);
    gj_status status = begin_visit(context, "gj_open", &visit);
    const Backend *backend = context->device->backend;
    if (!status && backend->open_queue) status = backend->open_queue(visit.device, &stream->queue);
    return end_visit(&visit, status);
}

void close_stream(gj_stream *stream) {
    Device *device = stream->context->device;
    if (device->backend->close_queue) device->backend->close_queue(device, &stream->queue);
    error_free(stream->pending);
    pthread_mutex_destroy(&stream->lock);
    pthread_mutex_destroy(&stream->scratch_lock);
}

gj_status choose_stream(gj_context *context, const char *function, gj_stream **stream) {
    if (!*stream) *stream = &context->stream;
    if ((*stream)->context == context) return GJ_OK;
    return fail(GJ_ERROR_USAGE, "%s: the stream belongs to another context", function);
}

gj_status refuse_capture(gj_stream *stream, const char *what) {
    return (void)stream, (void)what, GJ_OK;
}

gj_status copy_on_stream(gj_stream *stream, void *to, const void *from, size_t bytes) {
    Device *device = stream->context->device;
    return bytes ? device->backend->copy(device, &stream->queue, to, from, bytes) : GJ_OK;
}

/* Only the first exception since the last report is kept. */
static gj_status empty_record(gj_stream *stream) {
    Device *device = stream->context->device;
    Record *record = stream->queue.record;
    if (!record || !__atomic_load_n(&record->ready, __ATOMIC_ACQUIRE)) return GJ_OK;
    if (!stream->pending) stream->pending = explain_record(stream->context, record);
    __atomic_store_n(&record->ready, 0, __ATOMIC_RELEASE);
    return device->backend->rearm(device, &stream->queue);
}

static gj_status collect_exception(gj_stream *stream, bool report) {
    pthread_mutex_lock(&stream->lock);
    gj_status status = empty_record(stream);
    if (!status && report && stream->pending) {
        status = error_give(stream->pending);
        stream->pending = NULL;
    }
    pthread_mutex_unlock(&stream->lock);
    return status;
}

static gj_status wait_for(gj_stream *stream) {
    Device *device = stream->context->device;
    return device->backend->wait(device, &stream->queue);
}

gj_status drain_stream(gj_stream *stream) {
    gj_status status = wait_for(stream);
    return status ? status : collect_exception(stream, false);
}

gj_status sync_stream(gj_stream *stream) {
    gj_status status = wait_for(stream);
    return status ? status : collect_exception(stream, true);
}

gj_status gj_sync(gj_context *context) {
    Visit visit;
    gj_status status = begin_visit(context, "gj_sync", &visit);
    return end_visit(&visit, status ? status : sync_stream(&context->stream));
}

gj_status gj_poll(gj_context *context) {
    Visit visit;
    gj_status status = begin_visit(context, "gj_poll", &visit);
    if (!status) status = visit.device->backend->poll(visit.device, &context->stream.queue);
    return end_visit(&visit, status ? status : collect_exception(&context->stream, true));
}
