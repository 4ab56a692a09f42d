/* Allocating and freeing. */
#include "runtime.h"

enum { PITCH_ALIGNMENT = 512, PIN_AND_MAP = cudaHostRegisterPortable | cudaHostRegisterMapped };

static size_t device_bytes;

static bool is_guarded_kind(BlockKind kind) { return kind == DEVICE_MEMORY && on_cpu; }
static bool is_driver_s_kind(BlockKind kind) { return kind == MANAGED_MEMORY && on_nvidia; }

/* The spare byte keeps the end of one from being the start of the next. */
static void *take_memory(size_t bytes, BlockKind kind) {
    void *start = NULL;
    if (is_guarded_kind(kind)) {
        if (bytes <= gj_describe_device(context)->memory_bytes - device_bytes)
            start = take_guarded(bytes);
    } else if (is_driver_s_kind(kind)) {
        if (driver.alloc_managed(&start, bytes + 1, cudaMemAttachGlobal)) return NULL;
    } else {
        return kind == DEVICE_MEMORY ? gj_alloc(context, bytes) : gj_alloc_host(context, bytes);
    }
    if (!start || !gj_register(context, start, bytes)) return start;
    if (is_driver_s_kind(kind)) driver.free_managed(start);
    return NULL;
}

/* A lack of memory is no mistake, so it has only its code. */
cudaError_t allocate(void **pointer, size_t bytes, BlockKind kind) {
    if (!pointer)
        return mistake(cudaErrorInvalidValue,
                       "the place for the pointer is NULL; pass its address");
    if (block_at(pointer) && block_at(pointer)->kind == DEVICE_MEMORY)
        return mistake(
            cudaErrorInvalidValue,
            "the place for the pointer is in device memory, which the host cannot write");
    *pointer = NULL;
    if (bytes > PTRDIFF_MAX) return cudaErrorMemoryAllocation;
    if (!bytes) return cudaSuccess;
    void *start = take_memory(bytes, kind);
    if (!start) return cudaErrorMemoryAllocation;
    add_block((Block){start, bytes, kind, .made = place_of_call()});
    if (kind == DEVICE_MEMORY) device_bytes += bytes;
    *pointer = start;
    return cudaSuccess;
}

static void release_block(const Block *listed) {
    Block block = *listed;
    finish_work();
    drop_textures_in(&block);
    remove_block(block_at(block.start));
    if (block.kind == DEVICE_MEMORY) device_bytes -= block.bytes;
    if (block.kind == VARIABLE_MEMORY) return;
    if (is_guarded_kind(block.kind) || is_driver_s_kind(block.kind) ||
        block.kind == REGISTERED_MEMORY)
        gj_unregister(context, block.start);
    else
        gj_free(context, block.start);
    if (is_guarded_kind(block.kind)) give_guarded(&block);
    if (is_driver_s_kind(block.kind)) driver.free_managed(block.start);
    if (block.kind == REGISTERED_MEMORY && on_nvidia) driver.unpin(block.start);
}

cudaError_t release(void *pointer, BlockKind kind) {
    static const char *const releasers[] = {"cudaFree", "cudaFree", "cudaFreeHost",
                                            "cudaHostUnregister", "nothing"};
    const Block *block = block_at(pointer), *gone = block ? NULL : freed_block_at(pointer);
    cudaError_t code =
        kind == REGISTERED_MEMORY ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue;
    char text[2048], place[512];
    if (!pointer || is_ending()) return cudaSuccess;
    if (gone)
        return mistake(code, "the %s were already freed, at %s", text_of_block(gone, text),
                       text_of_place(gone->freed, place));
    if (!block) return mistake(code, "the pointer is %s", text_of_stranger(pointer, text));
    if (strcmp(releasers[block->kind], releasers[kind]) != 0)
        return mistake(code, "these are the %s, which %s frees", text_of_block(block, text),
                       releasers[block->kind]);
    if (pointer != block->start)
        return mistake(code, "the pointer is %td bytes into the %s", (char *)pointer - block->start,
                       text_of_block(block, text));
    release_block(block);
    return wait_for_device();
}

void release_all_memory(void) {
    for (const Block *last; (last = block_before((void *)UINTPTR_MAX)) != NULL;)
        release_block(last); /* NOLINT */
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) {
    return CALL(allocate(pointer, bytes, DEVICE_MEMORY));
}
cudaError_t cudaMallocHost(void **pointer, size_t bytes) {
    return CALL(allocate(pointer, bytes, PINNED_MEMORY));
}
cudaError_t cudaFree(void *pointer) { return CALL(release(pointer, DEVICE_MEMORY)); }
cudaError_t cudaFreeHost(void *pointer) { return CALL(release(pointer, PINNED_MEMORY)); }
cudaError_t cudaHostUnregister(void *pointer) { return CALL(release(pointer, REGISTERED_MEMORY)); }

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags) {
    return CALL(flags > 7 ? cudaErrorInvalidValue : allocate(pointer, bytes, PINNED_MEMORY));
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags) {
    bool is_known = flags == cudaMemAttachGlobal || flags == cudaMemAttachHost;
    return CALL(is_known ? allocate(pointer, bytes, MANAGED_MEMORY) : cudaErrorInvalidValue);
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream) {
    return CALL(stream_of(stream) ? allocate(pointer, bytes, DEVICE_MEMORY)
                                  : cudaErrorInvalidResourceHandle);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    return CALL(stream_of(stream) ? release(pointer, DEVICE_MEMORY)
                                  : cudaErrorInvalidResourceHandle);
}

static cudaError_t allocate_rows(void **pointer, size_t *pitch, struct cudaExtent extent) {
    size_t bytes = 0;
    if (!pitch || extent.width > PTRDIFF_MAX) return cudaErrorInvalidValue;
    *pitch = (extent.width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    if (__builtin_mul_overflow(*pitch, extent.height, &bytes) ||
        __builtin_mul_overflow(bytes, extent.depth, &bytes))
        return cudaErrorMemoryAllocation;
    return allocate(pointer, bytes, DEVICE_MEMORY);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    return CALL(allocate_rows(pointer, pitch, make_cudaExtent(width, height, 1)));
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *rows, struct cudaExtent extent) {
    if (rows) *rows = make_cudaPitchedPtr(NULL, 0, extent.width, extent.height);
    return CALL(rows ? allocate_rows(&rows->ptr, &rows->pitch, extent) : cudaErrorInvalidValue);
}

/* On OpenCL it serves only for copies, and a launch says so. */
static cudaError_t register_memory(char *start, size_t bytes) {
    const Block *last = start && bytes ? block_before(start + bytes - 1) : NULL;
    if (!start || !bytes) return cudaErrorInvalidValue;
    if (last && last->start + last->bytes > start)
        return last->kind == REGISTERED_MEMORY ? cudaErrorHostMemoryAlreadyRegistered
                                               : cudaErrorInvalidValue;
    cudaError_t error = on_nvidia ? driver.pin(start, bytes, PIN_AND_MAP) : cudaSuccess;
    if (error) return error;
    if ((on_cpu || on_nvidia) && gj_register(context, start, bytes))
        return report_gpujit_s(cudaErrorInvalidValue);
    add_block((Block){start, bytes, REGISTERED_MEMORY, .made = place_of_call()});
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *start, size_t bytes, unsigned flags) {
    (void)flags;
    return CALL(register_memory(start, bytes));
}

static enum cudaMemoryType type_of_memory(const void *pointer) {
    static const enum cudaMemoryType types[] = {cudaMemoryTypeDevice, cudaMemoryTypeManaged,
                                                cudaMemoryTypeHost, cudaMemoryTypeHost,
                                                cudaMemoryTypeDevice};
    return block_at(pointer) ? types[block_at(pointer)->kind] : cudaMemoryTypeUnregistered;
}

static cudaError_t map_pointer(void **device, void *host) {
    if (!device) return cudaErrorInvalidValue;
    if (type_of_memory(host) != cudaMemoryTypeHost && type_of_memory(host) != cudaMemoryTypeManaged)
        return mistake(cudaErrorInvalidValue,
                       "the memory is not from cudaHostAlloc or cudaHostRegister");
    *device = host;
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
    return CALL(flags ? cudaErrorInvalidValue : map_pointer(device, host));
}

static cudaError_t describe_pointer(struct cudaPointerAttributes *to, void *pointer) {
    enum cudaMemoryType type = type_of_memory(pointer);
    if (!to) return cudaErrorInvalidValue;
    *to =
        (struct cudaPointerAttributes){type, type ? 0 : cudaInvalidDeviceId, type ? pointer : NULL,
                                       type == cudaMemoryTypeDevice ? NULL : pointer};
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *to, const void *pointer) {
    return CALL(describe_pointer(to, (void *)pointer));
}

static cudaError_t measure_memory(size_t *free_bytes, size_t *all_bytes) {
    if (on_nvidia) return driver.get_memory_info(free_bytes, all_bytes);
    size_t all = gj_describe_device(context)->memory_bytes;
    if (free_bytes) *free_bytes = all - device_bytes;
    if (all_bytes) *all_bytes = all;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *all_bytes) {
    return CALL(measure_memory(free_bytes, all_bytes));
}
