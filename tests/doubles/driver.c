/* A double of libcuda.so.1 that fails when told to, and counts what is held. It runs no kernels,
 * and is only for testing failures. */
#include "driver.h"
#include "../../src/device/cuda/run/driver.h"
#include "../../src/program/program.h"

DriverDouble driver_double;

static struct {
    void *handle;
    bool is_counted;
} handles[4096];
static int primary_context;

static CuResult outcome(void) {
    DriverDouble *d = &driver_double;
    d->calls++;
    bool fails = d->failing_call &&
                 (d->keeps_failing ? d->calls >= d->failing_call : d->calls == d->failing_call);
    return fails ? d->failure : 0;
}

static size_t place_of(const void *handle) {
    size_t i = 0;
    while (i < COUNT_OF(handles) && handles[i].handle != handle) i++;
    return i;
}

static void hold(void *result, size_t bytes) {
    size_t i = place_of(NULL);
    if (i == COUNT_OF(handles)) abort();
    handles[i].handle = calloc(1, bytes);
    handles[i].is_counted = true;
    driver_double.held++;
    memcpy(result, &handles[i].handle, sizeof(void *));
}

static CuResult let_go(void *handle) {
    CuResult result = outcome();
    size_t i = place_of(handle);
    if (!handle || i == COUNT_OF(handles)) return driver_double.misuses++, result;
    driver_double.held -= handles[i].is_counted;
    handles[i].is_counted = false;
    if (!result) free(handle), handles[i].handle = NULL;
    return result;
}

static void describe(unsigned count, const unsigned *keys, void **values, CuAddress address) {
    for (unsigned i = 0; address == driver_double.other_gpu_s && i < count; i++) {
        if (keys[i] == POINTER_MEMORY_TYPE) *(unsigned *)values[i] = 2;
        if (keys[i] == POINTER_RANGE_START) *(CuAddress *)values[i] = address;
        if (keys[i] == POINTER_RANGE_BYTES) *(size_t *)values[i] = sizeof(int);
        if (keys[i] == POINTER_ON_DEVICE)
            *(CuAddress *)values[i] = driver_double.has_peer_access ? address : 0;
    }
}

static void throw_in(void **packed) {
    const HiddenArgs *hidden = packed[1];
    if (!driver_double.throws || *(size_t *)packed[3] != sizeof *hidden || hidden->channel->claimed)
        return;
    hidden->channel->claimed = 1;
    *hidden->channel->record = (Record){.ready = 1, .kernel = hidden->kernel};
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
#define CALL(name, params, effect) \
    CuResult cu##name params { \
        CuResult result = outcome(); \
        if (!result) (void)(effect); \
        return result; \
    }
#define RELEASE(name, type) \
    CuResult cu##name(type handle) { return let_go((void *)(uintptr_t)handle); }

/* clang-format off */
CALL(Init, (unsigned flags), 0)
CALL(DriverGetVersion, (int *version), *version = 12000)
CALL(DeviceGetCount, (int *count), *count = 1)
CALL(DeviceGet, (int *device, int ordinal), *device = ordinal)
CALL(DeviceGetName, (char *name, int room, int device), snprintf(name, (size_t)room, "double"))
CALL(DeviceTotalMem_v2, (size_t *bytes, int device), *bytes = 1 << 30)
CALL(DeviceGetAttribute, (int *value, unsigned key, int device), *value = key == DEVICE_MAJOR ? 8 : key == DEVICE_MINOR ? 0 : 65535)
CALL(DevicePrimaryCtxRetain, (void **context, int device), (*context = &primary_context, driver_double.held++))
CALL(CtxGetCurrent, (void **context), *context = driver_double.depth ? &primary_context : NULL)
CALL(CtxPushCurrent_v2, (void *context), driver_double.depth++)
CALL(CtxGetLimit, (size_t *limit, unsigned key), *limit = 0)
CALL(CtxSetLimit, (unsigned key, size_t limit), 0)
CALL(CtxSynchronize, (void), 0)
CALL(MemGetAddressRange_v2, (CuAddress *start, size_t *bytes, CuAddress address), 0)
CALL(EventCreate, (void **event, unsigned flags), hold(event, 1))
CALL(EventRecord, (void *event, void *stream), 0)
CALL(EventElapsedTime, (float *time, void *start, void *end), *time = 1)
CALL(FuncGetAttribute, (int *value, unsigned key, void *function), *value = key == FUNCTION_THREADS ? 1024 : 0)
CALL(FuncSetAttribute, (void *function, unsigned key, int value), 0)
CALL(OccupancyMaxPotentialBlockSize, (int *blocks, int *threads, void *function, void *need, size_t bytes, int most), *threads = most)
CALL(LaunchKernel, (void *function, unsigned x, unsigned y, unsigned z, unsigned u, unsigned v, unsigned w,
                    unsigned bytes, void *stream, void **args, void **packed), throw_in(packed))
CALL(LinkCreate_v2, (unsigned count, unsigned *keys, void **values, void **link), hold(link, 1))
CALL(LinkAddData_v2, (void *link, unsigned kind, void *data, size_t bytes, const char *name, unsigned count,
                      unsigned *keys, void **values), 0)
CALL(LinkComplete, (void *link, void **code, size_t *bytes), (*code = link, *bytes = 1))
CALL(MemAlloc_v2, (CuAddress *address, size_t bytes), hold(address, bytes))
CALL(MemHostAlloc, (void **memory, size_t bytes, unsigned flags), hold(memory, bytes))
CALL(MemcpyAsync, (CuAddress to, CuAddress from, size_t bytes, void *stream), memmove(to_pointer(to), to_pointer(from), bytes))
CALL(MemsetD8Async, (CuAddress to, unsigned char byte, size_t bytes, void *stream), memset(to_pointer(to), byte, bytes))
CALL(ModuleLoadData, (void **module, const void *code), hold(module, 256))
CALL(ModuleGetFunction, (void **function, void *module, const char *name), *function = module)
CALL(ModuleGetGlobal_v2, (CuAddress *address, size_t *bytes, void *module, const char *name), *address = to_address(module))
CALL(PointerGetAttributes, (unsigned count, unsigned *keys, void **values, CuAddress address), describe(count, keys, values, address))
CALL(StreamCreate, (void **stream, unsigned flags), hold(stream, 1))
CALL(StreamGetCtx, (void *stream, void **context), *context = &primary_context)
CALL(StreamIsCapturing, (void *stream, unsigned *state), *state = 0)
CALL(StreamQuery, (void *stream), 0)
CALL(StreamSynchronize, (void *stream), 0)
CALL(StreamWaitEvent, (void *stream, void *event, unsigned flags), 0)
CALL(OccupancyMaxActiveBlocksPerMultiprocessor, (int *blocks, void *function, int threads, size_t bytes), *blocks = 1)
CALL(Array3DCreate_v2, (void **array, void *shape), hold(array, 1))
CALL(Memcpy3DAsync_v2, (void *copy, void *stream), 0)
CALL(SurfObjectCreate, (CuAddress *object, void *resource), hold(object, 1))
CALL(TexObjectCreate, (CuAddress *object, void *resource, void *sampling, void *view), hold(object, 1))
RELEASE(ArrayDestroy, void *)
RELEASE(SurfObjectDestroy, CuAddress)
RELEASE(TexObjectDestroy, CuAddress)
RELEASE(EventDestroy_v2, void *)
RELEASE(LinkDestroy, void *)
RELEASE(MemFree_v2, CuAddress)
RELEASE(MemFreeHost, void *)
RELEASE(ModuleUnload, void *)
RELEASE(StreamDestroy_v2, void *)
/* clang-format on */

/* These undo something, which nobody could do in their place. */
CuResult cuDevicePrimaryCtxRelease_v2(int device) { return driver_double.held--, outcome(); }
CuResult cuCtxPopCurrent_v2(void **context) { return driver_double.depth--, outcome(); }

CuResult cuThreadExchangeStreamCaptureMode(unsigned *mode) {
    CuResult result = outcome();
    unsigned old = driver_double.capture_mode;
    if (!result || *mode != CAPTURE_RELAXED) driver_double.capture_mode = *mode, *mode = old;
    return result;
}

CuResult cuGetErrorString(CuResult error, const char **text) {
    return *text = "as told", outcome();
}
// NOLINTEND(misc-unused-parameters)
