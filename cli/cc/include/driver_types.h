/* The types and constants of CUDA's runtime. The numbers are NVIDIA's. */
#ifndef __DRIVER_TYPES_H__
#define __DRIVER_TYPES_H__

#include "vector_types.h"

#include <limits.h>
#include <stddef.h>

/* Each is a name, its number and its text. */
#define GJ_CUDA_ERRORS(X) \
    X(cudaSuccess, 0, "no error") \
    X(cudaErrorInvalidValue, 1, "invalid argument") \
    X(cudaErrorMemoryAllocation, 2, "out of memory") \
    X(cudaErrorInitializationError, 3, "initialization error") \
    X(cudaErrorCudartUnloading, 4, "driver shutting down") \
    X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument") \
    X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument") \
    X(cudaErrorInvalidSymbol, 13, "invalid device symbol") \
    X(cudaErrorInvalidHostPointer, 16, "invalid host pointer") \
    X(cudaErrorInvalidDevicePointer, 17, "invalid device pointer") \
    X(cudaErrorInvalidTexture, 18, "invalid texture reference") \
    X(cudaErrorInvalidChannelDescriptor, 20, "invalid channel descriptor") \
    X(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy") \
    X(cudaErrorInsufficientDriver, 35, "the driver is too old") \
    X(cudaErrorDevicesUnavailable, 46, "the device is busy") \
    X(cudaErrorMissingConfiguration, 52, "the launch has no configuration") \
    X(cudaErrorInvalidDeviceFunction, 98, "invalid device function") \
    X(cudaErrorNoDevice, 100, "no device was found") \
    X(cudaErrorInvalidDevice, 101, "invalid device ordinal") \
    X(cudaErrorNoKernelImageForDevice, 209, "the kernel cannot run on this device") \
    X(cudaErrorUnsupportedLimit, 215, "unsupported limit") \
    X(cudaErrorPeerAccessUnsupported, 217, "peer access is not supported") \
    X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle") \
    X(cudaErrorNotReady, 600, "device not ready") \
    X(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered") \
    X(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch") \
    X(cudaErrorLaunchTimeout, 702, "the launch timed out") \
    X(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled") \
    X(cudaErrorPeerAccessNotEnabled, 705, "peer access is not enabled") \
    X(cudaErrorSetOnActiveProcess, 708, "the device is already in use") \
    X(cudaErrorAssert, 710, "device-side assert triggered") \
    X(cudaErrorHostMemoryAlreadyRegistered, 712, "the memory is already registered") \
    X(cudaErrorHostMemoryNotRegistered, 713, "the memory is not registered") \
    X(cudaErrorMisalignedAddress, 716, "misaligned address") \
    X(cudaErrorLaunchFailure, 719, "unspecified launch failure") \
    X(cudaErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch") \
    X(cudaErrorNotSupported, 801, "operation not supported") \
    X(cudaErrorUnknown, 999, "unknown error")

/* Each is an attribute, its number, its field in cudaDeviceProp, and its value on a device that is
 * not NVIDIA's. Where that is -1, the value comes from gpujit's description of the device. */
#define GJ_CUDA_ATTRIBUTES(X) \
    X(MaxThreadsPerBlock, 1, maxThreadsPerBlock, -1) \
    X(MaxBlockDimX, 2, maxThreadsDim[0], -1) \
    X(MaxBlockDimY, 3, maxThreadsDim[1], -1) \
    X(MaxBlockDimZ, 4, maxThreadsDim[2], -1) \
    X(MaxGridDimX, 5, maxGridSize[0], -1) \
    X(MaxGridDimY, 6, maxGridSize[1], -1) \
    X(MaxGridDimZ, 7, maxGridSize[2], -1) \
    X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock, -1) \
    X(TotalConstantMemory, 9, totalConstMem, 65536) \
    X(WarpSize, 10, warpSize, 32) \
    X(MaxPitch, 11, memPitch, INT_MAX) \
    X(MaxRegistersPerBlock, 12, regsPerBlock, 65536) \
    X(ClockRate, 13, clockRate, 1000000) \
    X(TextureAlignment, 14, textureAlignment, 512) \
    X(GpuOverlap, 15, deviceOverlap, 0) \
    X(MultiProcessorCount, 16, multiProcessorCount, -1) \
    X(KernelExecTimeout, 17, kernelExecTimeoutEnabled, 0) \
    X(Integrated, 18, integrated, 0) \
    X(CanMapHostMemory, 19, canMapHostMemory, 1) \
    X(ComputeMode, 20, computeMode, 0) \
    X(MaxTexture1DWidth, 21, maxTexture1D, 32768) \
    X(MaxTexture2DWidth, 22, maxTexture2D[0], 32768) \
    X(MaxTexture2DHeight, 23, maxTexture2D[1], 32768) \
    X(MaxTexture3DWidth, 24, maxTexture3D[0], 16384) \
    X(MaxTexture3DHeight, 25, maxTexture3D[1], 16384) \
    X(MaxTexture3DDepth, 26, maxTexture3D[2], 16384) \
    X(MaxTexture2DLayeredWidth, 27, maxTexture2DLayered[0], 32768) \
    X(MaxTexture2DLayeredHeight, 28, maxTexture2DLayered[1], 32768) \
    X(MaxTexture2DLayeredLayers, 29, maxTexture2DLayered[2], 2048) \
    X(SurfaceAlignment, 30, surfaceAlignment, 512) \
    X(ConcurrentKernels, 31, concurrentKernels, 0) \
    X(EccEnabled, 32, ECCEnabled, 0) \
    X(PciBusId, 33, pciBusID, 0) \
    X(PciDeviceId, 34, pciDeviceID, 0) \
    X(TccDriver, 35, tccDriver, 0) \
    X(MemoryClockRate, 36, memoryClockRate, 1000000) \
    X(GlobalMemoryBusWidth, 37, memoryBusWidth, 64) \
    X(L2CacheSize, 38, l2CacheSize, 1 << 20) \
    X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor, -1) \
    X(AsyncEngineCount, 40, asyncEngineCount, 0) \
    X(UnifiedAddressing, 41, unifiedAddressing, 1) \
    X(MaxTexture1DLayeredWidth, 42, maxTexture1DLayered[0], 32768) \
    X(MaxTexture1DLayeredLayers, 43, maxTexture1DLayered[1], 2048) \
    X(PciDomainId, 50, pciDomainID, 0) \
    X(TexturePitchAlignment, 51, texturePitchAlignment, 32) \
    X(ComputeCapabilityMajor, 75, major, -1) \
    X(ComputeCapabilityMinor, 76, minor, -1) \
    X(StreamPrioritiesSupported, 78, streamPrioritiesSupported, 1) \
    X(GlobalL1CacheSupported, 79, globalL1CacheSupported, 1) \
    X(LocalL1CacheSupported, 80, localL1CacheSupported, 1) \
    X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor, -1) \
    X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor, 65536) \
    X(ManagedMemory, 83, managedMemory, 1) \
    X(IsMultiGpuBoard, 84, isMultiGpuBoard, 0) \
    X(HostNativeAtomicSupported, 86, hostNativeAtomicSupported, 0) \
    X(PageableMemoryAccess, 88, pageableMemoryAccess, 0) \
    X(ConcurrentManagedAccess, 89, concurrentManagedAccess, 1) \
    X(ComputePreemptionSupported, 90, computePreemptionSupported, 0) \
    X(CooperativeLaunch, 95, cooperativeLaunch, 1) \
    X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin, -1) \
    X(HostRegisterSupported, 99, hostRegisterSupported, 1) \
    X(PageableMemoryAccessUsesHostPageTables, 100, pageableMemoryAccessUsesHostPageTables, 0) \
    X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor, 32) \
    X(MaxPersistingL2CacheSize, 108, persistingL2CacheMaxSize, 0) \
    X(MaxAccessPolicyWindowSize, 109, accessPolicyMaxWindowSize, 0) \
    X(ReservedSharedMemoryPerBlock, 111, reservedSharedMemPerBlock, 0) \
    X(MemoryPoolsSupported, 115, memoryPoolsSupported, 1)

/* clang-format off */
#define GJ_ERROR_NUMBER(name, number, text) name = number,
#define GJ_ATTRIBUTE_NUMBER(name, number, field, value) cudaDevAttr##name = number,
typedef enum cudaError { GJ_CUDA_ERRORS(GJ_ERROR_NUMBER) cudaErrorApiFailureBase = 10000 } cudaError_t;
enum cudaDeviceAttr { GJ_CUDA_ATTRIBUTES(GJ_ATTRIBUTE_NUMBER) cudaDevAttrMax };

struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock, totalConstMem, memPitch, textureAlignment, surfaceAlignment,
        texturePitchAlignment, sharedMemPerMultiprocessor, sharedMemPerBlockOptin, reservedSharedMemPerBlock;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], warpSize, regsPerBlock, clockRate, deviceOverlap,
        multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory, computeMode, maxTexture1D,
        maxTexture2D[2], maxTexture3D[3], maxTexture1DLayered[2], maxTexture2DLayered[3], concurrentKernels,
        ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver, memoryClockRate, memoryBusWidth, l2CacheSize,
        maxThreadsPerMultiProcessor, asyncEngineCount, unifiedAddressing, major, minor, streamPrioritiesSupported,
        globalL1CacheSupported, localL1CacheSupported, regsPerMultiprocessor, managedMemory, isMultiGpuBoard,
        hostNativeAtomicSupported, pageableMemoryAccess, concurrentManagedAccess, computePreemptionSupported,
        cooperativeLaunch, hostRegisterSupported, pageableMemoryAccessUsesHostPageTables,
        maxBlocksPerMultiProcessor, persistingL2CacheMaxSize, accessPolicyMaxWindowSize, memoryPoolsSupported;
};

enum cudaComputeMode { cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited, cudaComputeModeExclusiveProcess };
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize, cudaLimitDevRuntimeSyncDepth,
    cudaLimitDevRuntimePendingLaunchCount, cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize };
enum cudaFuncCache { cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual };
enum cudaSharedMemConfig { cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte };

#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceMapHost 8
#define cudaDeviceLmemResizeToMax 16
#define cudaCpuDeviceId (-1)
#define cudaInvalidDeviceId (-2)

/* Memory */

enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaMemoryAdvise { cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly, cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseUnsetPreferredLocation, cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy };
enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice, cudaMemLocationTypeHost };
enum cudaMemPoolAttr { cudaMemPoolAttrReleaseThreshold = 4 };
struct cudaMemLocation { enum cudaMemLocationType type; int id; };
struct cudaPointerAttributes { enum cudaMemoryType type; int device; void *devicePointer, *hostPointer; };
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
typedef struct CUmemPoolHandle_st *cudaMemPool_t;

#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4

/* Streams, events and kernels */

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
#define CUDART_CB
#define CUDARTAPI
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void *data);
typedef void (*cudaHostFn_t)(void *data);

#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaEventWaitDefault 0

enum cudaAccessProperty { cudaAccessPropertyNormal, cudaAccessPropertyStreaming, cudaAccessPropertyPersisting };
struct cudaAccessPolicyWindow { void *base_ptr; size_t num_bytes; float hitRatio; enum cudaAccessProperty hitProp, missProp; };
typedef enum cudaStreamAttrID { cudaStreamAttributeAccessPolicyWindow = 1 } cudaStreamAttrID;
typedef union cudaStreamAttrValue { struct cudaAccessPolicyWindow accessPolicyWindow; } cudaStreamAttrValue;

enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout };
enum cudaSharedCarveout { cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1, cudaSharedmemCarveoutMaxShared = 100 };
struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};

/* Arrays and textures */

typedef struct cudaArray *cudaArray_t;
typedef const struct cudaArray *cudaArray_const_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

#define cudaArrayDefault 0
#define cudaArrayLayered 1
#define cudaArraySurfaceLoadStore 2

enum cudaChannelFormatKind { cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat, cudaChannelFormatKindNone };
enum cudaResourceType { cudaResourceTypeArray, cudaResourceTypeLinear = 2, cudaResourceTypePitch2D };
enum cudaTextureAddressMode { cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder };
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
struct cudaChannelFormatDesc { int x, y, z, w; enum cudaChannelFormatKind f; };
struct cudaResourceViewDesc;

struct cudaResourceDesc {
    enum cudaResourceType resType;
    union {
        struct { cudaArray_t array; } array;
        struct { void *devPtr; struct cudaChannelFormatDesc desc; size_t sizeInBytes; } linear;
        struct { void *devPtr; struct cudaChannelFormatDesc desc; size_t width, height, pitchInBytes; } pitch2D;
    } res;
};

struct cudaTextureDesc {
    enum cudaTextureAddressMode addressMode[3];
    enum cudaTextureFilterMode filterMode;
    enum cudaTextureReadMode readMode;
    int normalizedCoords;
};

struct cudaMemcpy3DParms {
    cudaArray_t srcArray; struct cudaPos srcPos; struct cudaPitchedPtr srcPtr;
    cudaArray_t dstArray; struct cudaPos dstPos; struct cudaPitchedPtr dstPtr;
    struct cudaExtent extent;
    enum cudaMemcpyKind kind;
};
/* clang-format on */

#endif
