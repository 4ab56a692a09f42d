/* Streams: making them, waiting for them and stopping them. */
#include "api.h"

gj_status open_stream(gj_context *context, gj_stream *stream, Queue queue) {
    *stream = (gj_stream){.context = context, .queue = queue};
    create_recursive_lock(&stream->lock);
    const Backend *backend = context->device->backend;
    return backend->open_queue ? backend->open_queue(context->device, &stream->queue) : GJ_OK;
}

void close_stream(gj_stream *stream) {
    Device *device = stream->context->device;
    release_scratch(stream);
    if (device->backend->close_queue) device->backend->close_queue(device, &stream->queue);
    error_free(stream->pending);
    destroy_lock(&stream->lock);
}

gj_status choose_stream(gj_context *context, const char *function, gj_stream **stream) {
    if (!*stream) *stream = &context->stream;
    if ((*stream)->context == context) return GJ_OK;
    return fail(GJ_ERROR_USAGE, "%s: the stream belongs to another context", function);
}

gj_status begin_stream_visit(gj_stream *stream, const char *function, Visit *visit) {
    *visit = (Visit){0};
    return stream ? begin_visit(stream->context, function, visit)
                  : fail_null_handle(function, "stream");
}

/* Waiting */

static gj_status ask_capturing(gj_stream *stream, bool *is_capturing) {
    Device *device = stream->context->device;
    const Backend *backend = device->backend;
    *is_capturing = false;
    return backend->ask_capturing ? backend->ask_capturing(device, &stream->queue, is_capturing)
                                  : GJ_OK;
}

gj_status refuse_capture(gj_stream *stream, const char *what) {
    bool is_capturing = false;
    gj_status status = ask_capturing(stream, &is_capturing);
    if (status || !is_capturing) return status;
    return fail(
        GJ_ERROR_USAGE,
        "%s must wait for the stream, which cannot be done during the capture of a CUDA graph",
        what);
}

static gj_status report_pending(gj_stream *stream) {
    gj_error *pending = stream->pending;
    stream->pending = NULL;
    return pending ? error_give(pending) : GJ_OK;
}

static void clear_if_same(uint32_t *word, uint32_t seen) {
    if (seen)
        __atomic_compare_exchange_n(word, &seen, 0, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* What was launched before the wait began is over after it. A graph that is replayed later has the
 * old numbers of its launches, so a stop of those must not stay. */
static gj_status finish_work(gj_stream *stream, gj_status (*wait)(Device *, Queue *)) {
    Record *record = stream->queue.record;
    uint32_t last = __atomic_load_n(&stream->last_launch, __ATOMIC_RELAXED) | 1;
    uint32_t open = __atomic_load_n(&stream->last_open, __ATOMIC_RELAXED);
    gj_status status = wait(stream->context->device, &stream->queue);
    if (status) return status;
    uint32_t stopped = record ? __atomic_load_n(&record->last_stopped, __ATOMIC_RELAXED) : 0;
    if (stopped && is_stopped(stopped, last)) clear_if_same(&record->last_stopped, stopped);
    clear_if_same(&stream->last_open, open);
    return empty_record(stream);
}

gj_status drain_stream(gj_stream *stream) {
    take_lock(&stream->lock);
    gj_status status = finish_work(stream, stream->context->device->backend->wait);
    release_lock(&stream->lock);
    return status;
}

gj_status sync_stream(gj_stream *stream) {
    take_lock(&stream->lock);
    gj_status status = drain_stream(stream);
    if (!status) status = report_pending(stream);
    release_lock(&stream->lock);
    return status;
}

/* Waiting would spoil a capture, in which nothing runs anyway. */
static gj_status unless_capturing(gj_stream *stream, gj_status (*wait)(gj_stream *)) {
    bool is_capturing = false;
    gj_status status = ask_capturing(stream, &is_capturing);
    return status || is_capturing ? status : wait(stream);
}

gj_status wait_for_streams(gj_context *context, gj_status (*wait)(gj_stream *)) {
    gj_error *first = NULL;
    take_lock(&context->streams_lock);
    for (gj_stream *stream = &context->stream; stream; stream = stream->next)
        if (unless_capturing(stream, wait) && !first) first = error_take();
    release_lock(&context->streams_lock);
    return first ? error_give(first) : GJ_OK;
}

/* A thread that holds the lock is waiting for work. */
static gj_status poll_stream(gj_stream *stream) {
    if (!try_lock(&stream->lock)) return GJ_BUSY;
    gj_status status = finish_work(stream, stream->context->device->backend->poll);
    if (!status) status = report_pending(stream);
    release_lock(&stream->lock);
    return status;
}

static gj_status look_at(gj_stream *stream, const char *function, gj_status (*look)(gj_stream *)) {
    Visit visit;
    gj_status status = begin_stream_visit(stream, function, &visit);
    if (!status) status = refuse_capture(stream, function);
    return end_visit(&visit, status ? status : look(stream));
}

gj_status gj_stream_sync(gj_stream *stream) {
    return look_at(stream, "gj_stream_sync", sync_stream);
}
gj_status gj_stream_poll(gj_stream *stream) {
    return look_at(stream, "gj_stream_poll", poll_stream);
}

gj_status gj_sync(gj_context *context) {
    return context ? look_at(&context->stream, "gj_sync", sync_stream)
                   : fail_null_handle("gj_sync", "context");
}

gj_status gj_poll(gj_context *context) {
    return context ? look_at(&context->stream, "gj_poll", poll_stream)
                   : fail_null_handle("gj_poll", "context");
}

/* Kernels look for this word, so it takes no lock and no call of the driver, which a waiting thread
 * may hold. */
gj_status gj_stop(gj_stream *stream) {
    if (!stream) return fail_null_handle("gj_stop", "stream");
    uint32_t last = __atomic_load_n(&stream->last_launch, __ATOMIC_RELAXED) | 1;
    if (stream->queue.record)
        __atomic_store_n(&stream->queue.record->last_stopped, last, __ATOMIC_RELAXED);
    return GJ_OK;
}

/* Making and destroying */

static gj_stream *add_stream(gj_context *context, Queue queue) {
    gj_stream *stream = malloc(sizeof *stream);
    if (!stream) {
        fail_out_of_memory();
        return NULL;
    }
    if (open_stream(context, stream, queue)) {
        close_stream(stream);
        free(stream);
        return NULL;
    }
    take_lock(&context->streams_lock);
    stream->next = context->stream.next;
    context->stream.next = stream;
    release_lock(&context->streams_lock);
    return stream;
}

void remove_stream(gj_stream *stream) {
    gj_context *context = stream->context;
    take_lock(&context->streams_lock);
    gj_stream *before = &context->stream;
    while (before->next != stream) before = before->next;
    before->next = stream->next;
    release_lock(&context->streams_lock);
    close_stream(stream);
    free(stream);
}

gj_stream *gj_stream_create(gj_context *context) {
    Visit visit;
    gj_status status = begin_visit(context, "gj_stream_create", &visit);
    gj_stream *stream = status ? NULL : add_stream(context, (Queue){0});
    end_visit(&visit, status);
    return stream;
}

gj_stream *gj_stream_wrap(gj_context *context, void *cuda_stream) {
    Visit visit;
    gj_status status = begin_visit(context, "gj_stream_wrap", &visit);
    if (!status && !visit.device->backend->ask_capturing)
        status = fail(GJ_ERROR_USAGE, "gj_stream_wrap: the device %s has no CUDA streams",
                      visit.device->info.name);
    gj_stream *stream =
        status ? NULL : add_stream(context, (Queue){.native = cuda_stream, .is_borrowed = true});
    end_visit(&visit, status);
    return stream;
}

gj_stream *gj_default_stream(gj_context *context) {
    return context ? &context->stream : null_for_null("gj_default_stream", "context");
}

void *gj_stream_handle(const gj_stream *stream) {
    return stream ? stream->queue.native : null_for_null("gj_stream_handle", "stream");
}

gj_status gj_stream_destroy(gj_stream *stream) {
    if (!stream) return GJ_OK;
    if (stream == &stream->context->stream)
        return fail(GJ_ERROR_USAGE, "gj_stream_destroy: the default stream ends with its context");
    Visit visit;
    gj_status status = begin_visit(stream->context, "gj_stream_destroy", &visit);
    if (!status) status = refuse_capture(stream, "gj_stream_destroy");
    if (!status) status = drain_stream(stream);
    if (status) return end_visit(&visit, status); /* work may still use its record */
    take_lock(&stream->lock);
    status = report_pending(stream);
    release_lock(&stream->lock);
    remove_stream(stream);
    return end_visit(&visit, status);
}
