/* Events. Where calls finish their work, an event is just the time at which it was recorded. */
#include "runtime.h"

#include <time.h>

typedef struct CUevent_st {
    void *handle; /* the driver's */
    double seconds;
    bool is_recorded, is_timed;
    struct CUevent_st *next;
} Event;

static Event *events;
static double unseen_seconds;

double event_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9 - unseen_seconds;
}

void turn_back_event_clock(double to) { unseen_seconds += event_clock() - to; }

static Event **link_to(const Event *event) {
    Event **link = &events;
    while (*link && *link != event) link = &(*link)->next;
    if (*link) return link;
    mistake(cudaErrorInvalidResourceHandle, "the event was destroyed, or never created");
    return NULL;
}

static cudaError_t create_event(cudaEvent_t *made, unsigned flags) {
    Event event = {.is_timed = !(flags & cudaEventDisableTiming), .next = events};
    if (!made || flags > (cudaEventBlockingSync | cudaEventDisableTiming))
        return cudaErrorInvalidValue;
    cudaError_t error = on_nvidia ? driver.create_event(&event.handle, flags) : cudaSuccess;
    if (!error) *made = events = memcpy(new_record(sizeof event), &event, sizeof event);
    return error;
}

cudaError_t cudaEventCreate(cudaEvent_t *made) { return CALL(create_event(made, 0)); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *made, unsigned flags) {
    return CALL(create_event(made, flags));
}

static cudaError_t destroy_event(Event **link) {
    if (!link) return cudaErrorInvalidResourceHandle;
    Event *event = *link;
    *link = event->next;
    if (on_nvidia && !is_ending()) driver.destroy_event(event->handle);
    free(event);
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) { return CALL(destroy_event(link_to(event))); }

void release_events(void) {
    while (events) destroy_event(&events);
}

static cudaError_t record_event(Event *event, Stream *stream) {
    if (!stream || !link_to(event)) return cudaErrorInvalidResourceHandle;
    event->is_recorded = true;
    event->seconds = event_clock();
    if (!on_nvidia) return cudaSuccess;
    stream->is_busy = true;
    return driver.record_event(event->handle, stream->handle);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return CALL(record_event(event, stream_of(stream)));
}

static cudaError_t hold_back(Stream *stream, const Event *event) {
    if (!stream || !link_to(event)) return cudaErrorInvalidResourceHandle;
    if (!on_nvidia) return cudaSuccess;
    stream->is_busy = true;
    return driver.await_event(stream->handle, event->handle, 0);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return CALL(flags ? cudaErrorInvalidValue : hold_back(stream_of(stream), event));
}

static cudaError_t look_at_event(const Event *event, bool waits) {
    if (!link_to(event)) return cudaErrorInvalidResourceHandle;
    cudaError_t error =
        !on_nvidia ? cudaSuccess : (waits ? driver.sync_event : driver.query_event)(event->handle);
    return error ? error : collect_finished_work();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return CALL(look_at_event(event, true)); }
cudaError_t cudaEventQuery(cudaEvent_t event) { return CALL(look_at_event(event, false)); }

static cudaError_t time_events(float *milliseconds, const Event *start, const Event *end) {
    if (!milliseconds) return cudaErrorInvalidValue;
    if (!link_to(start) || !link_to(end)) return cudaErrorInvalidResourceHandle;
    if (!start->is_recorded || !end->is_recorded)
        return mistake(cudaErrorInvalidResourceHandle, "the %s event was never recorded",
                       start->is_recorded ? "second" : "first");
    if (!start->is_timed || !end->is_timed)
        return mistake(cudaErrorInvalidResourceHandle, "an event has cudaEventDisableTiming");
    if (on_nvidia) return driver.time_events(milliseconds, start->handle, end->handle);
    *milliseconds = (float)((end->seconds - start->seconds) * 1e3);
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return CALL(time_events(milliseconds, start, end));
}
