/* NVIDIA's driver, which gpujit has loaded and started. */
#include "runtime.h"

#include <dlfcn.h>

struct Driver driver;
static void *primary;
static int ordinal;

bool open_driver(void) {
#define BINDING(name, symbol, params) {symbol, &driver.name},
    static const struct {
        const char *symbol;
        void *field;
    } bindings[] = {DRIVER_CALLS(BINDING)};
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    for (size_t i = 0; i < COUNT_OF(bindings); i++) {
        void *function = library ? dlsym(library, bindings[i].symbol) : NULL;
        if (!function)
            return !mistake(cudaErrorInsufficientDriver, "the driver lacks %s", bindings[i].symbol);
        memcpy(bindings[i].field, &function, sizeof function);
    }
    ordinal = (int)strtol(gj_describe_device(context)->id + strlen("cuda:"), NULL, 10);
    return driver.retain_context(&primary, ordinal) == cudaSuccess;
}

void enter_driver(void) {
    static __thread bool has_entered;
    if (!has_entered) has_entered = driver.set_context(primary) == cudaSuccess;
}

int driver_s_attribute(int number) {
    int value = 0;
    return driver.get_attribute(&value, number, ordinal) ? 0 : value;
}

static int driver_s_device(int device) { return device == cudaCpuDeviceId ? device : ordinal; }

/* Advice about managed memory, which only this driver can take. */

static cudaError_t check_advice(const void *start, size_t bytes, int device) {
    const Block *block = block_at(on_device(start));
    if (device != 0 && device != cudaCpuDeviceId) return cudaErrorInvalidDevice;
    return block && (block->kind == MANAGED_MEMORY || name_of_twin(start)) &&
                   bytes <= room_from(block, on_device(start))
               ? cudaSuccess
               : cudaErrorInvalidValue;
}

static cudaError_t prefetch(const void *start, size_t bytes, int device, const Stream *stream) {
    cudaError_t error =
        stream ? check_advice(start, bytes, device) : cudaErrorInvalidResourceHandle;
    if (error || !on_nvidia || name_of_twin(start)) return error;
    return driver.prefetch(start, bytes, driver_s_device(device), stream->handle);
}

cudaError_t cudaMemPrefetchAsync(const void *start, size_t bytes, int device, cudaStream_t stream) {
    return CALL(prefetch(start, bytes, device, stream_of(stream)));
}

static cudaError_t advise(const void *start, size_t bytes, enum cudaMemoryAdvise advice,
                          int device) {
    cudaError_t error = check_advice(start, bytes, device);
    if (error || !on_nvidia || name_of_twin(start)) return error;
    return driver.advise(start, bytes, (int)advice, driver_s_device(device));
}

cudaError_t cudaMemAdvise(const void *start, size_t bytes, enum cudaMemoryAdvise advice,
                          int device) {
    return CALL(advise(start, bytes, advice, device));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *start, size_t bytes,
                                     unsigned flags) {
    (void)flags;
    return CALL(stream_of(stream) ? check_advice(start, bytes, 0) : cudaErrorInvalidResourceHandle);
}
