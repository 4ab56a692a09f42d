/* Timing a stretch of a stream's work, by the device's own clock. */
#include "api.h"

static gj_status mark_time(gj_stream *stream, const char *function, TimeMark mark) {
    Device *device = stream->context->device;
    gj_status status = refuse_capture(stream, function);
    return status ? status : device->backend->mark_time(device, &stream->queue, mark);
}

gj_status gj_timer_start(gj_stream *stream) {
    Visit visit;
    gj_status status = begin_stream_visit(stream, "gj_timer_start", &visit);
    if (status) return end_visit(&visit, status);
    take_lock(&stream->lock);
    status = mark_time(stream, "gj_timer_start", TIME_STARTED);
    stream->is_timing = !status;
    release_lock(&stream->lock);
    return end_visit(&visit, status);
}

static gj_status stop_timer(gj_stream *stream, double *seconds) {
    Device *device = stream->context->device;
    if (!seconds) return fail(GJ_ERROR_USAGE, "gj_timer_stop: the place for the seconds is NULL");
    if (!stream->is_timing)
        return fail(GJ_ERROR_USAGE, "gj_timer_stop: this stream's timer was not started");
    gj_status status = mark_time(stream, "gj_timer_stop", TIME_STOPPED);
    if (!status) status = sync_stream(stream);
    return status ? status : device->backend->read_time(device, &stream->queue, seconds);
}

gj_status gj_timer_stop(gj_stream *stream, double *seconds) {
    Visit visit;
    gj_status status = begin_stream_visit(stream, "gj_timer_stop", &visit);
    if (status) return end_visit(&visit, status);
    take_lock(&stream->lock);
    status = stop_timer(stream, seconds);
    release_lock(&stream->lock);
    return end_visit(&visit, status);
}
