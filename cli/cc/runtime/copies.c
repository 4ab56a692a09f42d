/* Copies and fills. Each is a box of rows, and is checked against the memory on both sides. */
#include "runtime.h"

enum { UNIFIED_MEMORY = 4 };

static size_t span_of(const Transfer *t, Side side) {
    size_t of_slices = 0, of_rows = 0;
    if (__builtin_mul_overflow(t->depth - 1, side.slice_pitch, &of_slices) ||
        __builtin_mul_overflow(t->height - 1, side.pitch, &of_rows) ||
        (of_slices | of_rows | t->width) >> 60)
        return SIZE_MAX;
    return of_slices + of_rows + t->width;
}

static bool is_only_on_device(const void *pointer) {
    const Block *block = block_at(pointer);
    return block && (block->kind == DEVICE_MEMORY || block->kind == VARIABLE_MEMORY);
}

static cudaError_t check_direction(const Transfer *t) {
    static const char *const names[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                        "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
    const void *sides[] = {t->to.start, t->from.start};
    char what[2048];
    if ((unsigned)t->kind > cudaMemcpyDefault)
        return mistake(cudaErrorInvalidMemcpyDirection, "%d is no direction", (int)t->kind);
    for (unsigned side = 0; side < 2; side++) {
        const char *name = side ? "source" : "destination";
        const void *pointer = sides[side];
        const Block *gone = block_at(pointer) ? NULL : freed_block_at(pointer);
        bool is_said_on_device = t->kind >> side & 1;
        if (!pointer || (gone && gone->kind == DEVICE_MEMORY && (is_said_on_device || on_cpu)))
            return mistake(cudaErrorInvalidValue, "the %s of %zu bytes is %s", name,
                           t->width * t->height * t->depth, text_of_stranger(pointer, what));
        if (t->kind == cudaMemcpyDefault ||
            (is_said_on_device ? block_at(on_device(pointer)) != NULL
                               : !is_only_on_device(pointer)))
            continue;
        bool is_reversed = is_only_on_device(sides[0]) != is_only_on_device(sides[1]) &&
                           (t->kind == cudaMemcpyHostToDevice || t->kind == cudaMemcpyDeviceToHost);
        return mistake(cudaErrorInvalidValue,
                       "a copy of %zu bytes has the direction %s, but its %s is %s%s%s",
                       t->width * t->height * t->depth, names[t->kind], name,
                       is_said_on_device ? "" : "in the ",
                       is_said_on_device ? text_of_stranger(pointer, what)
                                         : text_of_block(block_at(pointer), what),
                       is_reversed ? "; swap the pointers, or the direction" : "");
    }
    return cudaSuccess;
}

static cudaError_t check_length(const Transfer *t, Side side, const char *name) {
    const Block *block = block_at(side.start);
    size_t span = span_of(t, side);
    char what[1024];
    if (t->height > 1 && side.pitch < t->width)
        return mistake(cudaErrorInvalidPitchValue,
                       "rows of %zu bytes do not fit the %s's pitch of %zu", t->width, name,
                       side.pitch);
    if (span == SIZE_MAX)
        return mistake(cudaErrorInvalidValue, "a size is negative, or far too large");
    if (!block || span <= room_from(block, side.start)) return cudaSuccess;
    return mistake(cudaErrorInvalidValue, "%zu bytes overrun the %s, which has %zu; it is %s %s",
                   span, name, room_from(block, side.start),
                   side.start == block->start ? "the" : "within the", text_of_block(block, what));
}

static char *row_of(Side side, size_t slice, size_t row) {
    return (char *)side.start + slice * side.slice_pitch + row * side.pitch;
}

static cudaError_t copy_slice(const Transfer *t, Stream *stream, size_t slice) {
    gj_status status = GJ_OK;
    if (on_nvidia && t->height > 1) {
        DriverCopy copy = {
            {.type = UNIFIED_MEMORY, .device = row_of(t->from, slice, 0), .pitch = t->from.pitch},
            {.type = UNIFIED_MEMORY, .device = row_of(t->to, slice, 0), .pitch = t->to.pitch},
            t->width,
            t->height};
        cudaError_t error = driver.copy_rows(&copy, stream->handle);
        if (error)
            return mistake(error, "the driver refused %zu rows of %zu bytes", t->height, t->width);
    } else {
        for (size_t row = 0; !status && row < t->height; row++)
            status = gj_copy_async(stream->own, row_of(t->to, slice, row),
                                   row_of(t->from, slice, row), t->width);
    }
    return note_work(stream, status, cudaErrorInvalidValue);
}

/* Rows without gaps are one. */
static void join_rows(Transfer *t) {
    if (t->to.pitch != t->width || t->from.pitch != t->width) return;
    t->width *= t->height;
    t->height = 1;
}

cudaError_t transfer(Transfer t) {
    Stream *stream = stream_of(t.stream);
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (!t.width || !t.height || !t.depth) return cudaSuccess;
    cudaError_t error = check_direction(&t);
    if (!error) error = check_length(&t, t.to, "destination");
    if (!error) error = check_length(&t, t.from, "source");
    if (error) return error;
    /* Between two places on the device, even cudaMemcpy does not wait. */
    t.waits &= !is_only_on_device(t.to.start) || !is_only_on_device(t.from.start);
    if (name_of_twin(t.to.start) || name_of_twin(t.from.start)) finish_work();
    if (t.waits && (error = wait_for(stream)) != cudaSuccess) return error;
    lift_guard();
    join_rows(&t);
    for (size_t slice = 0; !error && slice < t.depth; slice++)
        error = copy_slice(&t, stream, slice);
    return error || !t.waits ? error : wait_for(stream);
}

static Transfer rows_of(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                        size_t width, size_t height, enum cudaMemcpyKind kind, cudaStream_t stream,
                        bool waits) {
    return (Transfer){
        {to, to_pitch, 0}, {from, from_pitch, 0}, width, height, 1, kind, stream, waits};
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    return CALL(transfer(rows_of(to, 0, from, 0, bytes, 1, kind, NULL, true)));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return CALL(transfer(rows_of(to, 0, from, 0, bytes, 1, kind, stream, false)));
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t bytes, cudaStream_t stream) {
    return CALL(
        to_device || from_device
            ? cudaErrorInvalidDevice
            : transfer(rows_of(to, 0, from, 0, bytes, 1, cudaMemcpyDeviceToDevice, stream, false)));
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                           size_t bytes) {
    return cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, NULL);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind) {
    return CALL(transfer(rows_of(to, to_pitch, from, from_pitch, width, height, kind, NULL, true)));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
    return CALL(
        transfer(rows_of(to, to_pitch, from, from_pitch, width, height, kind, stream, false)));
}

/* Fills */

static cudaError_t fill_slice(const Transfer *t, Stream *stream, size_t slice, int byte) {
    gj_status status = GJ_OK;
    if (on_nvidia && t->height > 1) {
        cudaError_t error =
            driver.fill_rows(row_of(t->to, slice, 0), t->to.pitch, (unsigned char)byte, t->width,
                             t->height, stream->handle);
        return error ? error : note_work(stream, GJ_OK, error);
    }
    for (size_t row = 0; !status && row < t->height; row++)
        if (on_cpu)
            memset(row_of(t->to, slice, row), byte, t->width);
        else
            status = gj_fill_async(stream->own, row_of(t->to, slice, row), byte, t->width);
    return note_work(stream, status, cudaErrorInvalidValue);
}

static cudaError_t fill(Side to, int byte, struct cudaExtent extent, cudaStream_t queue,
                        bool waits) {
    Transfer t = {to, to, extent.width, extent.height, .depth = extent.depth};
    Stream *stream = stream_of(queue);
    char what[2048];
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (!t.width || !t.height || !t.depth) return cudaSuccess;
    t.to.start = on_device(to.start);
    if (!block_at(t.to.start))
        return mistake(cudaErrorInvalidValue, "the destination of %zu bytes is %s", span_of(&t, to),
                       text_of_stranger(to.start, what));
    cudaError_t error = check_length(&t, t.to, "destination");
    if (!error) error = send_managed_variables();
    lift_guard();
    join_rows(&t);
    for (size_t slice = 0; !error && slice < t.depth; slice++)
        error = fill_slice(&t, stream, slice, byte);
    return error || !waits || is_only_on_device(to.start) ? error : wait_for(stream);
}

cudaError_t cudaMemset(void *to, int byte, size_t bytes) {
    return CALL(fill((Side){.start = to}, byte, make_cudaExtent(bytes, 1, 1), NULL, true));
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream) {
    return CALL(fill((Side){.start = to}, byte, make_cudaExtent(bytes, 1, 1), stream, false));
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height) {
    return CALL(fill((Side){to, pitch, 0}, byte, make_cudaExtent(width, height, 1), NULL, true));
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream) {
    return CALL(fill((Side){to, pitch, 0}, byte, make_cudaExtent(width, height, 1), stream, false));
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int byte, struct cudaExtent extent) {
    return CALL(fill((Side){to.ptr, to.pitch, to.pitch * to.ysize}, byte, extent, NULL, true));
}
