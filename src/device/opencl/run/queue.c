/* Queues. Each has a block of device memory for its channel, its record and what kernels print.
 * Unless the device is coherent, the host has a copy of the record, which each wait brings up to
 * date. */
#include "opencl.h"

typedef struct ClStream {
    ClQueue queue;
    char *memory;
    Record copy;
    uint32_t relayed_stop;
    Lock lock;        /* guards all that follows, and is held to add work */
    ClEvent last;     /* of the latest work */
    bool may_not_end; /* something since the last wait */
} ClStream;

/* The start of its memory. */
typedef struct ClStreamHead {
    union {
        Channel channel;
        char room[PRINTED_BYTES_OFFSET];
    } start;
    uint32_t printed_bytes;
} ClStreamHead;

gj_status opencl_open_queue(Device *device, Queue *queue) {
    OpenCl *cl = as_opencl(device);
    ClStream *own = calloc(1, sizeof *own);
    int result = 0;
    void *memory = NULL;
    *queue = (Queue){.own = own};
    if (!own) return fail_out_of_memory();
    create_lock(&own->lock);
    own->queue =
        opencl.CreateCommandQueue(cl->context, cl->id, OPENCL_QUEUE_PROFILING_ENABLE, &result);
    gj_status status = check_opencl(result, "creating a stream");
    if (!status) status = opencl_alloc(device, PRINTED_OFFSET + PRINTED_ROOM, false, &memory);
    if (status) return status;
    queue->channel = (void *)(own->memory = memory);
    queue->record = cl->is_coherent ? (void *)(own->memory + RECORD_OFFSET) : &own->copy;
    return GJ_OK;
}

void opencl_close_queue(Device *device, Queue *queue) {
    ClStream *own = queue->own;
    if (!own) return;
    for (size_t i = 0; i < COUNT_OF(queue->events); i++)
        if (queue->events[i]) opencl.ReleaseEvent(queue->events[i]);
    if (own->last) opencl.ReleaseEvent(own->last);
    if (own->queue) opencl.ReleaseCommandQueue(own->queue);
    if (own->memory) opencl_free(device, (Range){own->memory, 0}, false);
    destroy_lock(&own->lock);
    free(own);
}

/* Adding work. Each of these takes the lock, and this releases it. */

static gj_status finish_adding(ClStream *own, ClEvent event, gj_status status) {
    if (event && own->last) opencl.ReleaseEvent(own->last);
    if (event) own->last = event;
    release_lock(&own->lock);
    return status ? status : check_opencl(opencl.Flush(own->queue), "starting work");
}

gj_status opencl_launch(Device *device, Queue *queue, const Launch *launch) {
    ClStream *own = queue->own;
    ClEvent event = NULL;
    take_lock(&own->lock);
    own->may_not_end |= ((const ClFunction *)launch->function->handle)->image->may_not_end;
    gj_status status = enqueue_kernel(as_opencl(device), own->queue, launch, &event);
    return finish_adding(own, event, status);
}

gj_status opencl_start_copy_or_fill(Device *device, Queue *queue, const CopyOrFill *work) {
    ClStream *own = queue->own;
    ClEvent event = NULL;
    take_lock(&own->lock);
    gj_status status = enqueue_work(as_opencl(device), own->queue, work, &event);
    return finish_adding(own, event, status);
}

gj_status opencl_mark_time(Device *device, Queue *queue, TimeMark mark) {
    (void)device;
    if (queue->events[mark]) opencl.ReleaseEvent(queue->events[mark]);
    ClEvent event = NULL;
    int result = opencl.EnqueueMarkerWithWaitList(((ClStream *)queue->own)->queue, 0, NULL, &event);
    queue->events[mark] = event;
    return check_opencl(result, "timing");
}

gj_status opencl_record_event(Device *device, Queue *queue, void **event) {
    (void)device;
    const ClStream *own = queue->own;
    ClEvent marker = NULL;
    int result = opencl.EnqueueMarkerWithWaitList(own->queue, 0, NULL, &marker);
    *event = marker;
    return check_opencl(result ? result : opencl.Flush(own->queue), "recording an event");
}

gj_status opencl_await_event(Device *device, Queue *queue, void *event) {
    (void)device;
    ClStream *own = queue->own;
    ClEvent marker = NULL;
    take_lock(&own->lock);
    int result = opencl.EnqueueMarkerWithWaitList(own->queue, 1, &(ClEvent){event}, &marker);
    return finish_adding(own, marker, check_opencl(result, "waiting for an event"));
}

void opencl_close_event(Device *device, void *event) {
    (void)device;
    opencl.ReleaseEvent(event);
}

gj_status opencl_read_time(Device *device, Queue *queue, double *seconds) {
    (void)device;
    uint64_t times[2] = {0};
    int result = 0;
    for (size_t i = 0; !result && i < COUNT_OF(times); i++)
        result = opencl.GetEventProfilingInfo(queue->events[i], OPENCL_PROFILING_COMMAND_END,
                                              sizeof *times, &times[i], NULL);
    *seconds = (double)(times[TIME_STOPPED] - times[TIME_STARTED]) * 1e-9;
    return check_opencl(result, "timing");
}

/* Waiting */

static gj_status relay_stop(OpenCl *cl, ClStream *own) {
    uint32_t stopped = __atomic_load_n(&own->copy.last_stopped, __ATOMIC_RELAXED);
    if (!stopped || __atomic_exchange_n(&own->relayed_stop, stopped, __ATOMIC_RELAXED) == stopped)
        return GJ_OK;
    return opencl_write_now(&cl->device,
                            own->memory + RECORD_OFFSET + offsetof(Record, last_stopped), &stopped,
                            sizeof stopped);
}

static gj_status look_at_work(OpenCl *cl, ClStream *own) {
    int state = OPENCL_COMPLETE;
    take_lock(&own->lock);
    int result = own->last ? opencl.GetEventInfo(own->last, OPENCL_EVENT_COMMAND_EXECUTION_STATUS,
                                                 sizeof state, &state, NULL)
                           : 0;
    if (state <= OPENCL_COMPLETE) own->may_not_end = false;
    release_lock(&own->lock);
    if (result || state <= OPENCL_COMPLETE)
        return check_opencl(result ? result : state, "running a kernel");
    gj_status status = relay_stop(cl, own);
    return status ? status : GJ_BUSY;
}

/* Only a thread that keeps looking can pass a stop on. It sleeps once the wait is long. */
static gj_status await_endless_work(OpenCl *cl, ClStream *own) {
    enum { PATIENCE = 20000000 /* nanoseconds */ };
    take_lock(&own->lock);
    gj_status status = own->may_not_end && !cl->is_coherent ? GJ_BUSY : GJ_OK;
    release_lock(&own->lock);
    for (uint64_t start = nanoseconds_now(); status == GJ_BUSY; status = look_at_work(cl, own))
        if (nanoseconds_now() - start > PATIENCE) pause_briefly();
    return status;
}

static void print_entries(const char *entries, size_t bytes) {
    PrintedHead head;
    lock_output(stdout);
    for (size_t at = 0; at + sizeof head <= bytes; at += head.bytes) {
        memcpy(&head, entries + at, sizeof head);
        if (!head.bytes) break; /* it did not fit */
        const char *arguments = entries + at + sizeof head,
                   *pattern = arguments + head.argument_bytes;
        print_packed(stdout, pattern, arguments, head.argument_bytes,
                     pattern + strlen(pattern) + 1);
    }
    unlock_output(stdout);
}

/* The lock keeps kernels from starting meanwhile. */
static gj_status take_printed(OpenCl *cl, ClStream *own) {
    uint32_t count = 0;
    char *counter = own->memory + PRINTED_BYTES_OFFSET, *start = own->memory + PRINTED_OFFSET;
    take_lock(&own->lock);
    gj_status status =
        enqueue_work(cl, own->queue, &(CopyOrFill){&count, counter, .bytes = sizeof count}, NULL);
    size_t bytes = max_size(min_size(count, PRINTED_ROOM), 1);
    char *entries = calloc(bytes + 2, 1);
    if (!status)
        status = entries ? do_work_now(cl, &(CopyOrFill){entries, start, .bytes = bytes})
                         : fail_out_of_memory();
    if (!status) status = do_work_now(cl, &(CopyOrFill){start, .bytes = bytes, .fills = true});
    if (!status)
        status = do_work_now(cl, &(CopyOrFill){counter, .bytes = sizeof count, .fills = true});
    release_lock(&own->lock);
    if (!status && entries) print_entries(entries, bytes);
    free(entries);
    return status;
}

/* Reading through the stream's own queue is also the wait for it. */
static gj_status take_outcome(OpenCl *cl, ClStream *own, ClQueue through) {
    ClStreamHead head;
    gj_status status =
        enqueue_work(cl, through, &(CopyOrFill){&head, own->memory, .bytes = sizeof head}, NULL);
    if (!status && head.start.channel.claimed && !cl->is_coherent)
        status = enqueue_work(cl, through,
                              &(CopyOrFill){&own->copy, own->memory + RECORD_OFFSET,
                                            .bytes = offsetof(Record, last_stopped)},
                              NULL);
    return !status && head.printed_bytes ? take_printed(cl, own) : status;
}

gj_status opencl_poll(Device *device, Queue *queue) {
    gj_status status = look_at_work(as_opencl(device), queue->own);
    return status ? status : take_outcome(as_opencl(device), queue->own, as_opencl(device)->side);
}

gj_status opencl_wait(Device *device, Queue *queue) {
    ClStream *own = queue->own;
    gj_status status = await_endless_work(as_opencl(device), own);
    return status ? status : take_outcome(as_opencl(device), own, own->queue);
}

gj_status opencl_copy(Device *device, Queue *queue, void *to, const void *from, size_t bytes) {
    ClStream *own = queue->own;
    gj_status status = await_endless_work(as_opencl(device), own);
    return status ? status
                  : enqueue_work(as_opencl(device), own->queue,
                                 &(CopyOrFill){to, from, .bytes = bytes}, NULL);
}

gj_status opencl_rearm(Device *device, Queue *queue) {
    ClStream *own = queue->own;
    CopyOrFill ready = {own->memory + RECORD_OFFSET, .bytes = sizeof own->copy.ready,
                        .fills = true};
    gj_status status = await_endless_work(as_opencl(device), own);
    if (!status) status = enqueue_work(as_opencl(device), own->queue, &ready, NULL);
    CopyOrFill claim = {own->memory, .bytes = offsetof(Channel, record), .fills = true};
    return status ? status : enqueue_work(as_opencl(device), own->queue, &claim, NULL);
}
