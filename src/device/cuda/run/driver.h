/* The part of the CUDA Driver API that we use, declared here so that users need no CUDA headers.
 * tests/headers/cuda.c checks every line against the real one. */
#ifndef GJ_DRIVER_H
#define GJ_DRIVER_H

#include "../../../base/base.h"

typedef struct CUctx_st *CuContext;
typedef struct CUmod_st *CuModule;
typedef struct CUfunc_st *CuFunction;
typedef struct CUstream_st *CuStream;
typedef struct CUevent_st *CuEvent;
typedef struct CUlinkState_st *CuLink;
typedef struct CUgraph_st *CuGraph;
typedef struct CUgraphNode_st *CuNode;
typedef unsigned long long CuAddress;
typedef unsigned CuResult;

typedef struct CUarray_st *CuArray;

typedef struct CuAllocationNode {
    uint64_t pool_and_access[13];
    size_t bytes;
    CuAddress address;
} CuAllocationNode;

typedef struct CuLaunchAttribute {
    unsigned key, unused;
    uint64_t value[8];
} CuLaunchAttribute;

typedef struct CuLaunchConfig {
    unsigned grid[3], block[3], shared_bytes;
    CuStream stream;
    CuLaunchAttribute *attributes;
    unsigned attribute_count;
} CuLaunchConfig;

typedef struct CuArrayShape {
    size_t size[3];
    unsigned format, channels, flags;
} CuArrayShape;

typedef struct CuResource {
    unsigned kind;
    CuAddress array_or_memory;
    unsigned format, channels;
    size_t sizes[3]; /* the bytes; or width, height and pitch */
    unsigned unused[24];
} CuResource;

typedef struct CuSampling {
    unsigned edges[3], interpolates, flags, unused[21];
} CuSampling;

typedef struct CuCopySide {
    size_t place[4];
    unsigned kind;
    void *host;
    CuAddress address;
    CuArray array;
    void *unused;
    size_t pitch, height;
} CuCopySide;

typedef struct CuCopy {
    CuCopySide from, to;
    size_t size[3]; /* the first in bytes */
} CuCopy;

/* The driver's own structs have other tags, so the test of these tables chooses the second. */
#ifndef CU_STRUCT
#define CU_STRUCT(ours, theirs) ours
#endif

#define PER_THREAD_STREAM ((CuStream)2)

/* Our name, the driver's name and the value. */
#define DRIVER_CONSTANTS(X) \
    X(CUDA_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2) \
    X(CUDA_SHUT_DOWN, CUDA_ERROR_DEINITIALIZED, 4) \
    X(CUDA_STUB, CUDA_ERROR_STUB_LIBRARY, 34) \
    X(CUDA_NO_DEVICE, CUDA_ERROR_NO_DEVICE, 100) \
    X(CUDA_CONTAINED, CUDA_ERROR_CONTAINED, 226) \
    X(CUDA_NOT_READY, CUDA_ERROR_NOT_READY, 600) \
    X(CUDA_ILLEGAL_ADDRESS, CUDA_ERROR_ILLEGAL_ADDRESS, 700) \
    X(CUDA_TIMEOUT, CUDA_ERROR_LAUNCH_TIMEOUT, 702) \
    X(CUDA_DESTROYED, CUDA_ERROR_CONTEXT_IS_DESTROYED, 709) \
    X(CUDA_ASSERT, CUDA_ERROR_ASSERT, 710) \
    X(CUDA_FIRST_FAULT, CUDA_ERROR_HARDWARE_STACK_ERROR, 714) \
    X(CUDA_LAST_FAULT, CUDA_ERROR_LAUNCH_FAILED, 719) \
    X(CUDA_TOO_MANY_BLOCKS, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, 720) \
    X(CUDA_TENSOR_LEAK, CUDA_ERROR_TENSOR_MEMORY_LEAK, 721) \
    X(CUDA_CLIENT_TERMINATED, CUDA_ERROR_MPS_CLIENT_TERMINATED, 810) \
    X(CUDA_CAPTURE_IMPLICIT, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906) \
    X(CUDA_EXTERNAL_DEVICE, CUDA_ERROR_EXTERNAL_DEVICE, 911) \
    X(NODE_ALLOCATES, CU_GRAPH_NODE_TYPE_MEM_ALLOC, 10) \
    X(CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED, 2) \
    X(DEVICE_THREADS, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1) \
    X(DEVICE_BLOCK_X, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2) \
    X(DEVICE_GRID_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5) \
    X(DEVICE_PROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(DEVICE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(DEVICE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    X(DEVICE_SHARED_BYTES, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
    X(FUNCTION_THREADS, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
    X(FUNCTION_STATIC_SHARED, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) \
    X(FUNCTION_LOCAL_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3) \
    X(FUNCTION_REGISTERS, CU_FUNC_ATTRIBUTE_NUM_REGS, 4) \
    X(FUNCTION_DYNAMIC_SHARED, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
    X(POINTER_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2) \
    X(POINTER_ON_DEVICE, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3) \
    X(POINTER_RANGE_START, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11) \
    X(POINTER_RANGE_BYTES, CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12) \
    X(LIMIT_STACK, CU_LIMIT_STACK_SIZE, 0) \
    X(LINK_LOG, CU_JIT_ERROR_LOG_BUFFER, 5) \
    X(LINK_LOG_BYTES, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6) \
    X(LINK_LINES, CU_JIT_GENERATE_LINE_INFO, 13) \
    X(LINK_INPUT_PTX, CU_JIT_INPUT_PTX, 1) \
    X(LAUNCH_ARGUMENTS, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, 1) \
    X(LAUNCH_ARGUMENT_BYTES, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, 2) \
    X(LAUNCH_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 2) \
    X(ARRAY_LAYERED, CUDA_ARRAY3D_LAYERED, 1) \
    X(ARRAY_SURFACE, CUDA_ARRAY3D_SURFACE_LDST, 2) \
    X(TEXELS_UNSIGNED, CU_AD_FORMAT_UNSIGNED_INT8, 1) \
    X(TEXELS_SIGNED, CU_AD_FORMAT_SIGNED_INT8, 8) \
    X(TEXELS_HALF, CU_AD_FORMAT_HALF, 16) \
    X(TEXELS_FLOAT, CU_AD_FORMAT_FLOAT, 32) \
    X(RESOURCE_ARRAY, CU_RESOURCE_TYPE_ARRAY, 0) \
    X(RESOURCE_LINEAR, CU_RESOURCE_TYPE_LINEAR, 2) \
    X(RESOURCE_PITCHED, CU_RESOURCE_TYPE_PITCH2D, 3) \
    X(SAMPLE_WRAP, CU_TR_ADDRESS_MODE_WRAP, 0) \
    X(SAMPLE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP, 1) \
    X(SAMPLE_MIRROR, CU_TR_ADDRESS_MODE_MIRROR, 2) \
    X(SAMPLE_BORDER, CU_TR_ADDRESS_MODE_BORDER, 3) \
    X(SAMPLE_INTEGERS, CU_TRSF_READ_AS_INTEGER, 1) \
    X(SAMPLE_NORMALIZED, CU_TRSF_NORMALIZED_COORDINATES, 2) \
    X(SIDE_ARRAY, CU_MEMORYTYPE_ARRAY, 3) \
    X(SIDE_UNIFIED, CU_MEMORYTYPE_UNIFIED, 4) \
    X(HOST_PORTABLE, CU_MEMHOSTALLOC_PORTABLE, 1) \
    X(HOST_MAPPED, CU_MEMHOSTALLOC_DEVICEMAP, 2) \
    X(STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)

#define CONSTANT(ours, theirs, value) ours = (value),
enum { DRIVER_CONSTANTS(CONSTANT) };
#undef CONSTANT

/* The name, its version suffix and the parameters. All return a CuResult. */
/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
    X(Array3DCreate, _v2, (CuArray *, const CU_STRUCT(CuArrayShape, CUDA_ARRAY3D_DESCRIPTOR) *)) \
    X(ArrayDestroy, , (CuArray)) \
    X(CtxGetCurrent, , (CuContext *)) \
    X(CtxGetLimit, , (size_t *, unsigned)) \
    X(CtxPopCurrent, _v2, (CuContext *)) \
    X(CtxPushCurrent, _v2, (CuContext)) \
    X(CtxSetLimit, , (unsigned, size_t)) \
    X(CtxSynchronize, , (void)) \
    X(DeviceGet, , (int *, int)) \
    X(DeviceGetAttribute, , (int *, unsigned, int)) \
    X(DeviceGetCount, , (int *)) \
    X(DeviceGetName, , (char *, int, int)) \
    X(DevicePrimaryCtxRelease, _v2, (int)) \
    X(DevicePrimaryCtxRetain, , (CuContext *, int)) \
    X(DeviceTotalMem, _v2, (size_t *, int)) \
    X(DriverGetVersion, , (int *)) \
    X(EventCreate, , (CuEvent *, unsigned)) \
    X(EventDestroy, _v2, (CuEvent)) \
    X(EventElapsedTime, , (float *, CuEvent, CuEvent)) \
    X(EventRecord, , (CuEvent, CuStream)) \
    X(FuncGetAttribute, , (int *, unsigned, CuFunction)) \
    X(FuncSetAttribute, , (CuFunction, unsigned, int)) \
    X(GetErrorString, , (CuResult, const char **)) \
    X(Init, , (unsigned)) \
    X(LaunchKernel, , (CuFunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
                       unsigned, CuStream, void **, void **)) \
    X(LinkAddData, _v2, (CuLink, unsigned, void *, size_t, const char *, unsigned, unsigned *, \
                         void **)) \
    X(LinkComplete, , (CuLink, void **, size_t *)) \
    X(LinkCreate, _v2, (unsigned, unsigned *, void **, CuLink *)) \
    X(LinkDestroy, , (CuLink)) \
    X(MemAlloc, _v2, (CuAddress *, size_t)) \
    X(MemFree, _v2, (CuAddress)) \
    X(MemFreeHost, , (void *)) \
    X(MemGetAddressRange, _v2, (CuAddress *, size_t *, CuAddress)) \
    X(MemHostAlloc, , (void **, size_t, unsigned)) \
    X(Memcpy3DAsync, _v2, (const CU_STRUCT(CuCopy, CUDA_MEMCPY3D) *, CuStream)) \
    X(MemcpyAsync, , (CuAddress, CuAddress, size_t, CuStream)) \
    X(MemsetD8Async, , (CuAddress, unsigned char, size_t, CuStream)) \
    X(ModuleGetFunction, , (CuFunction *, CuModule, const char *)) \
    X(ModuleGetGlobal, _v2, (CuAddress *, size_t *, CuModule, const char *)) \
    X(ModuleLoadData, , (CuModule *, const void *)) \
    X(ModuleUnload, , (CuModule)) \
    X(OccupancyMaxActiveBlocksPerMultiprocessor, , (int *, CuFunction, int, size_t)) \
    X(OccupancyMaxPotentialBlockSize, , (int *, int *, CuFunction, size_t (*)(int), size_t, int)) \
    X(PointerGetAttributes, , (unsigned, unsigned *, void **, CuAddress)) \
    X(StreamCreate, , (CuStream *, unsigned)) \
    X(StreamDestroy, _v2, (CuStream)) \
    X(StreamGetCtx, , (CuStream, CuContext *)) \
    X(StreamIsCapturing, , (CuStream, unsigned *)) \
    X(StreamQuery, , (CuStream)) \
    X(StreamSynchronize, , (CuStream)) \
    X(StreamWaitEvent, , (CuStream, CuEvent, unsigned)) \
    X(SurfObjectCreate, , (CuAddress *, const CU_STRUCT(CuResource, CUDA_RESOURCE_DESC) *)) \
    X(SurfObjectDestroy, , (CuAddress)) \
    X(TexObjectCreate, , (CuAddress *, const CU_STRUCT(CuResource, CUDA_RESOURCE_DESC) *, \
                          const CU_STRUCT(CuSampling, CUDA_TEXTURE_DESC) *, \
                          const CU_STRUCT(void, CUDA_RESOURCE_VIEW_DESC) *)) \
    X(TexObjectDestroy, , (CuAddress)) \
    X(ThreadExchangeStreamCaptureMode, , (unsigned *))

/* These are NULL in a driver that is older than they are. */
#define DRIVER_OPTIONAL_FUNCTIONS(X) \
    X(CtxGetId, , (CuContext, unsigned long long *)) \
    X(GraphGetNodes, , (CuGraph, CuNode *, size_t *)) \
    X(GraphMemAllocNodeGetParams, , (CuNode, CU_STRUCT(CuAllocationNode, CUDA_MEM_ALLOC_NODE_PARAMS) *)) \
    X(GraphNodeGetType, , (CuNode, unsigned *)) \
    X(LaunchKernelEx, , (const CU_STRUCT(CuLaunchConfig, CUlaunchConfig) *, CuFunction, void **, void **)) \
    X(StreamGetCaptureInfo, _v2, (CuStream, unsigned *, uint64_t *, CuGraph *, const CuNode **, size_t *))
/* clang-format on */

/* driver.Init is cuInit. */
typedef struct Driver {
#define FIELD(name, suffix, params) CuResult(*name) params;
    DRIVER_FUNCTIONS(FIELD)
    DRIVER_OPTIONAL_FUNCTIONS(FIELD)
#undef FIELD
    uint64_t identity; /* of its file, since many releases report one version */
} Driver;

INTERNAL Driver driver;

/* Starts the driver and counts its GPUs. Having none is no failure: *why_none then says why. */
INTERNAL gj_status count_gpus(int *count, const char **why_none);
/* GJ_OK for success; otherwise sets the last error, which says what we were doing. */
INTERNAL gj_status check_driver(CuResult result, const char *doing);

static inline CuAddress to_address(const void *pointer) { return (uintptr_t)pointer; }
static inline void *to_pointer(CuAddress address) { return (void *)(uintptr_t)address; }

#endif
