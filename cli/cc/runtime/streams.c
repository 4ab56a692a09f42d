/* Streams, and waiting for them. A kernel's failure is printed as soon as it is known, and the next
 * wait returns its code. */
#include "runtime.h"

static Stream first; /* the default one */
static cudaError_t unreturned;

Stream *stream_of(cudaStream_t stream) {
    first.own = gj_default_stream(context);
    if (!stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread)
        return &first; /* NOLINT */
    for (Stream *known = first.next; known; known = known->next)
        if (known == stream) return known;
    mistake(cudaErrorInvalidResourceHandle, "the stream was destroyed, or never created");
    return NULL;
}

static cudaError_t code_of_fault(gj_fault fault) {
    switch (fault) {
    case GJ_FAULT_BOUNDS:
    case GJ_FAULT_STACK: return cudaErrorIllegalAddress;
    case GJ_FAULT_MISALIGNED: return cudaErrorMisalignedAddress;
    case GJ_FAULT_ASSERT: return cudaErrorAssert;
    default: return cudaErrorLaunchFailure;
    }
}

static void note_outcome(Stream *stream, gj_status status) {
    const gj_error *error = gj_last_error();
    char *text = NULL, place[512];
    if (status == GJ_BUSY) return;
    if (status &&
        asprintf(&text, "%s%s%s", error->message, stream->launched.file ? "\n  launched at " : "",
                 stream->launched.file ? text_of_place(stream->launched, place) : "") >= 0) {
        report(text);
        free(text);
    }
    if (status && !unreturned) unreturned = code_of_fault(error->fault);
    stream->is_busy = false;
    stream->launched = (Place){0};
}

static void finish_stream(Stream *stream) {
    if (stream->is_busy) note_outcome(stream, gj_stream_sync(stream->own));
}

cudaError_t note_work(Stream *stream, gj_status status, cudaError_t usage) {
    if (status) return report_gpujit_s(usage);
    stream->is_busy = true;
    if (!on_nvidia) finish_stream(stream);
    return cudaSuccess;
}

static cudaError_t take_failure(void) {
    cudaError_t error = unreturned;
    unreturned = cudaSuccess;
    fetch_managed_variables();
    return error;
}

void finish_work(void) {
    for (Stream *stream = &first; stream; stream = stream->next) finish_stream(stream);
    fetch_managed_variables();
}

cudaError_t wait_for_device(void) {
    finish_work();
    return take_failure();
}

cudaError_t collect_finished_work(void) {
    for (Stream *stream = &first; stream; stream = stream->next)
        if (stream->is_busy) note_outcome(stream, gj_stream_poll(stream->own));
    return take_failure();
}

/* The default stream comes after all that are not independent. */
cudaError_t wait_for(Stream *stream) {
    if (!stream) return cudaErrorInvalidResourceHandle;
    for (Stream *other = first.next; other && stream == &first; other = other->next)
        if (!other->is_independent) finish_stream(other);
    finish_stream(stream);
    return stream->is_independent ? take_failure() : collect_finished_work();
}

cudaError_t cudaDeviceSynchronize(void) { return CALL(wait_for_device()); }
cudaError_t cudaThreadSynchronize(void) { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return CALL(wait_for(stream_of(stream))); }

static cudaError_t query_stream(const Stream *stream) {
    if (!stream) return cudaErrorInvalidResourceHandle;
    cudaError_t error = collect_finished_work();
    return error || !stream->is_busy ? error : cudaErrorNotReady;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return CALL(query_stream(stream_of(stream))); }

static cudaError_t create_stream(cudaStream_t *made, unsigned flags, int priority) {
    Stream stream = {gj_default_stream(context), .is_independent = flags, .next = first.next};
    if (!made || flags > cudaStreamNonBlocking) return cudaErrorInvalidValue;
    cudaError_t error =
        on_nvidia ? driver.create_stream(&stream.handle, flags, priority) : cudaSuccess;
    if (error) return error;
    if (on_nvidia && !(stream.own = gj_stream_wrap(context, stream.handle))) {
        driver.destroy_stream(stream.handle);
        return report_gpujit_s(cudaErrorInvalidValue);
    }
    *made = first.next = memcpy(new_record(sizeof stream), &stream, sizeof stream);
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *made) { return CALL(create_stream(made, 0, 0)); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *made, unsigned flags) {
    return CALL(create_stream(made, flags, 0));
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *made, unsigned flags, int priority) {
    return CALL(create_stream(made, flags, priority));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least) *least = 0;
    if (greatest) *greatest = 0;
    return CALL(on_nvidia ? driver.get_priorities(least, greatest) : cudaSuccess);
}

static cudaError_t destroy_stream(Stream *stream) {
    if (!stream || stream == &first) return cudaErrorInvalidResourceHandle;
    Stream *before = &first;
    while (before->next != stream) before = before->next;
    finish_stream(stream);
    before->next = stream->next;
    if (on_nvidia && !is_ending() && !gj_stream_destroy(stream->own))
        driver.destroy_stream(stream->handle);
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return CALL(destroy_stream(stream_of(stream)));
}

void release_streams(void) {
    while (first.next) destroy_stream(first.next);
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value) {
    bool is_advice = attribute == cudaStreamAttributeAccessPolicyWindow && value;
    return CALL(!stream_of(stream) ? cudaErrorInvalidResourceHandle
                : is_advice        ? cudaSuccess
                                   : cudaErrorInvalidValue);
}

/* The caller's thread waits for the stream, and calls these itself. */

static cudaError_t reach_callback(Stream *stream, cudaError_t *outcome) {
    if (!stream) return cudaErrorInvalidResourceHandle;
    *outcome = unreturned = wait_for(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags) {
    cudaError_t outcome = cudaSuccess,
                error = CALL(flags || !callback ? cudaErrorInvalidValue
                                                : reach_callback(stream_of(stream), &outcome));
    if (!error && callback) callback(stream, outcome, data);
    return error;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    cudaError_t outcome = cudaSuccess,
                error = CALL(function ? reach_callback(stream_of(stream), &outcome)
                                      : cudaErrorInvalidValue);
    if (!error && !outcome && function) function(data);
    return error;
}
