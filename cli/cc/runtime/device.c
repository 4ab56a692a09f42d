/* The one device that a program sees, which $GPUJIT_DEVICE chooses. */
#include "runtime.h"

static int described_attribute(enum cudaDeviceAttr attribute) {
    const gj_device_info *info = gj_describe_device(context);
    switch (attribute) {
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
    case cudaDevAttrMaxBlockDimZ: return (int)info->max_block[attribute - cudaDevAttrMaxBlockDimX];
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ: return (int)info->max_grid[attribute - cudaDevAttrMaxGridDimX];
    case cudaDevAttrMaxSharedMemoryPerBlock:
        return info->max_shared_bytes < 48 << 10 ? (int)info->max_shared_bytes : 48 << 10;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return (int)info->max_shared_bytes;
    case cudaDevAttrMultiProcessorCount: return (int)info->processors;
    case cudaDevAttrComputeCapabilityMajor: return info->sm / 10;
    case cudaDevAttrComputeCapabilityMinor: return info->sm % 10;
    default: return (int)info->max_threads;
    }
}

#define FIELD(name) offsetof(struct cudaDeviceProp, name), sizeof((struct cudaDeviceProp *)0)->name
#define ATTRIBUTE_ROW(name, number, field, value) {FIELD(field), cudaDevAttr##name, value},
static const struct AttributeRow {
    size_t offset, bytes;
    enum cudaDeviceAttr attribute;
    int value;
} attributes[] = {GJ_CUDA_ATTRIBUTES(ATTRIBUTE_ROW)};

/* Even where the GPU could use any host memory, gpujit reports that. */
int attribute_of(enum cudaDeviceAttr attribute) {
    for (const struct AttributeRow *row = attributes; row < attributes + COUNT_OF(attributes);
         row++) {
        if (row->attribute != attribute) continue;
        if (on_nvidia && attribute != cudaDevAttrPageableMemoryAccess)
            return driver_s_attribute((int)attribute);
        return row->value < 0 ? described_attribute(attribute) : row->value;
    }
    return -1;
}

static cudaError_t answer(int *to, int value, int device) {
    if (device) return cudaErrorInvalidDevice;
    if (!to || value < 0) return cudaErrorInvalidValue;
    *to = value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *to, enum cudaDeviceAttr attribute, int device) {
    return CALL(answer(to, attribute_of(attribute), device));
}

static cudaError_t get_properties(struct cudaDeviceProp *to, int device) {
    if (device || !to) return device ? cudaErrorInvalidDevice : cudaErrorInvalidValue;
    *to = (struct cudaDeviceProp){.totalGlobalMem = gj_describe_device(context)->memory_bytes};
    snprintf(to->name, sizeof to->name, "%s", gj_device_name(context));
    for (const struct AttributeRow *row = attributes; row < attributes + COUNT_OF(attributes);
         row++)
        memcpy((char *)to + row->offset, &(int64_t){attribute_of(row->attribute)}, row->bytes);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *to, int device) {
    return CALL(get_properties(to, device));
}

cudaError_t cudaGetDeviceCount(int *count) {
    if (count) *count = 0;
    return CALL(answer(count, 1, 0));
}

cudaError_t cudaGetDevice(int *device) { return CALL(answer(device, 0, 0)); }
cudaError_t cudaSetDevice(int device) { return CALL(answer(&(int){0}, 0, device)); }
cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) {
    return CALL(answer(wanted ? device : NULL, 0, 0));
}
cudaError_t cudaRuntimeGetVersion(int *version) { return CALL(answer(version, CUDART_VERSION, 0)); }

cudaError_t cudaDriverGetVersion(int *version) {
    return CALL(on_nvidia ? driver.get_version(version) : answer(version, CUDART_VERSION, 0));
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    return CALL(answer(can, 0, device | peer));
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    (void)peer;
    return CALL(flags ? cudaErrorInvalidValue : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    return CALL(peer ? cudaErrorInvalidDevice : cudaErrorPeerAccessNotEnabled);
}

static cudaError_t reset_device(void) {
    if (is_ending()) return cudaSuccess;
    wait_for_device();
    release_textures();
    release_arrays();
    release_all_memory();
    release_events();
    release_streams();
    forget_kernels();
    release_modules();
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void) { return CALL(reset_device()); }
cudaError_t cudaThreadExit(void) { return cudaDeviceReset(); }

/* Limits */

static size_t limits[] = {[cudaLimitStackSize] = 1024,
                          [cudaLimitPrintfFifoSize] = 1 << 20,
                          [cudaLimitMallocHeapSize] = 8 << 20,
                          [cudaLimitPersistingL2CacheSize] = 0};

/* Frames with checks are larger than nvcc's. 0 leaves gpujit's usual size. */
size_t asked_stack_bytes(void) {
    enum { USUAL = 16 << 10, MOST = 256 << 10 };
    size_t asked = limits[cudaLimitStackSize];
    return asked <= USUAL / 2 ? 0 : asked < MOST / 2 ? 2 * asked : MOST;
}

static cudaError_t set_limit(enum cudaLimit limit, size_t value) {
    if ((unsigned)limit >= COUNT_OF(limits)) return cudaErrorUnsupportedLimit;
    limits[limit] = value;
    return on_nvidia && limit != cudaLimitStackSize ? driver.set_limit((int)limit, value)
                                                    : cudaSuccess;
}

static cudaError_t get_limit(size_t *value, enum cudaLimit limit) {
    if ((unsigned)limit >= COUNT_OF(limits)) return cudaErrorUnsupportedLimit;
    if (!value) return cudaErrorInvalidValue;
    *value = limits[limit];
    return on_nvidia && limit != cudaLimitStackSize ? driver.get_limit(value, (int)limit)
                                                    : cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    return CALL(set_limit(limit, value));
}
cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    return CALL(get_limit(value, limit));
}

/* Advice that changes nothing here */

static cudaError_t accept_if(bool is_valid) {
    return is_valid ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return CALL(accept_if(flags < 2 * cudaDeviceLmemResizeToMax));
}
cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache choice) {
    return CALL(accept_if((unsigned)choice <= cudaFuncCachePreferEqual));
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig choice) {
    return CALL(accept_if((unsigned)choice <= cudaSharedMemBankSizeEightByte));
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *choice) {
    if (choice) *choice = cudaSharedMemBankSizeFourByte;
    return CALL(accept_if(choice));
}

static char only_pool;

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    if (pool) *pool = (void *)&only_pool;
    return CALL(device ? cudaErrorInvalidDevice : accept_if(pool));
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    void *value) {
    return CALL(accept_if(pool == (void *)&only_pool &&
                          attribute == cudaMemPoolAttrReleaseThreshold && value));
}

cudaError_t cudaCtxResetPersistingL2Cache(void) { return CALL(cudaSuccess); }
cudaError_t cudaProfilerStart(void) { return CALL(cudaSuccess); }
cudaError_t cudaProfilerStop(void) { return CALL(cudaSuccess); }
