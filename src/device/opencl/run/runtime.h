/* The part of OpenCL's API that we use, declared here so that users need no OpenCL headers.
 * tests/headers/opencl.c checks every line against the real ones. */
#ifndef GJ_RUNTIME_H
#define GJ_RUNTIME_H

#include "../../../base/base.h"

typedef struct _cl_platform_id *ClPlatform; /* NOLINT: these names are Khronos's */
typedef struct _cl_device_id *ClDevice;     /* NOLINT */
typedef struct _cl_context *ClContext;      /* NOLINT */
typedef struct _cl_command_queue *ClQueue;  /* NOLINT */
typedef struct _cl_mem *ClBuffer;           /* NOLINT */
typedef struct _cl_program *ClProgram;      /* NOLINT */
typedef struct _cl_kernel *ClKernel;        /* NOLINT */
typedef struct _cl_event *ClEvent;          /* NOLINT */

/* OPENCL_ stands for CL_. */
/* clang-format off */
#define OPENCL_CONSTANTS(X) \
    X(COMPLETE, 0) \
    X(MEM_OBJECT_ALLOCATION_FAILURE, -4) \
    X(OUT_OF_HOST_MEMORY, -6) \
    X(BUILD_PROGRAM_FAILURE, -11) \
    X(INVALID_BUFFER_SIZE, -61) \
    X(DEVICE_ADDRESS_BITS, 0x100D) \
    X(DEVICE_AVAILABLE, 0x1027) \
    X(DEVICE_COMPILER_AVAILABLE, 0x1028) \
    X(DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0x4000) \
    X(DEVICE_DOUBLE_FP_CONFIG, 0x1032) \
    X(DEVICE_ENDIAN_LITTLE, 0x1026) \
    X(DEVICE_GLOBAL_MEM_SIZE, 0x101F) \
    X(DEVICE_HOST_UNIFIED_MEMORY, 0x1035) \
    X(DEVICE_IL_VERSION, 0x105B) \
    X(DEVICE_LOCAL_MEM_SIZE, 0x1023) \
    X(DEVICE_MAX_COMPUTE_UNITS, 0x1002) \
    X(DEVICE_MAX_PARAMETER_SIZE, 0x1017) \
    X(DEVICE_MAX_WORK_GROUP_SIZE, 0x1004) \
    X(DEVICE_MAX_WORK_ITEM_SIZES, 0x1005) \
    X(DEVICE_NAME, 0x102B) \
    X(DEVICE_SINGLE_FP_CONFIG, 0x101B) \
    X(DEVICE_SVM_CAPABILITIES, 0x1053) \
    X(DEVICE_SVM_COARSE_GRAIN_BUFFER, 1) \
    X(DEVICE_SVM_FINE_GRAIN_BUFFER, 2) \
    X(DEVICE_TYPE, 0x1000) \
    X(DEVICE_TYPE_CPU, 2) \
    X(DEVICE_VERSION, 0x102F) \
    X(DRIVER_VERSION, 0x102D) \
    X(EVENT_COMMAND_EXECUTION_STATUS, 0x11D3) \
    X(FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128) \
    X(KERNEL_EXEC_INFO_SVM_PTRS, 0x11B6) \
    X(KERNEL_WORK_GROUP_SIZE, 0x11B0) \
    X(MEM_READ_WRITE, 1) \
    X(MEM_SVM_FINE_GRAIN_BUFFER, 1024) \
    X(PROFILING_COMMAND_END, 0x1283) \
    X(PROGRAM_BINARIES, 0x1166) \
    X(PROGRAM_BINARY_SIZES, 0x1165) \
    X(PROGRAM_BUILD_LOG, 0x1183) \
    X(QUEUE_PROFILING_ENABLE, 2)
/* clang-format on */

#define CONSTANT(name, value) OPENCL_##name = (value),
enum { OPENCL_CONSTANTS(CONSTANT) };
#undef CONSTANT

/* Of cl_ext_float_atomics, which not all headers have. */
enum {
    OPENCL_FLOAT_ATOMICS = 0x4231,
    OPENCL_DOUBLE_ATOMICS = 0x4232,
    OPENCL_ADDS_ANYWHERE = 1 << 1 | 1 << 17
};

/* clang-format off */
#define EVENTS unsigned, const ClEvent *, ClEvent * /* to wait for, and its own */
#define ANSWER size_t, void *, size_t *

#define OPENCL_FUNCTIONS(X) \
    X(int, BuildProgram, (ClProgram, unsigned, const ClDevice *, const char *, void (*)(ClProgram, void *), void *)) \
    X(ClBuffer, CreateBuffer, (ClContext, uint64_t, size_t, void *, int *)) \
    X(ClQueue, CreateCommandQueue, (ClContext, ClDevice, uint64_t, int *)) \
    X(ClContext, CreateContext, (const intptr_t *, unsigned, const ClDevice *, void (*)(const char *, const void *, size_t, void *), void *, int *)) \
    X(ClKernel, CreateKernel, (ClProgram, const char *, int *)) \
    X(ClProgram, CreateProgramWithBinary, (ClContext, unsigned, const ClDevice *, const size_t *, const unsigned char **, int *, int *)) \
    X(ClProgram, CreateProgramWithSource, (ClContext, unsigned, const char **, const size_t *, int *)) \
    X(int, EnqueueCopyBuffer, (ClQueue, ClBuffer, ClBuffer, size_t, size_t, size_t, EVENTS)) \
    X(int, EnqueueFillBuffer, (ClQueue, ClBuffer, const void *, size_t, size_t, size_t, EVENTS)) \
    X(int, EnqueueMarkerWithWaitList, (ClQueue, EVENTS)) \
    X(int, EnqueueNDRangeKernel, (ClQueue, ClKernel, unsigned, const size_t *, const size_t *, const size_t *, EVENTS)) \
    X(int, EnqueueReadBuffer, (ClQueue, ClBuffer, unsigned, size_t, size_t, void *, EVENTS)) \
    X(int, EnqueueWriteBuffer, (ClQueue, ClBuffer, unsigned, size_t, size_t, const void *, EVENTS)) \
    X(int, Finish, (ClQueue)) \
    X(int, Flush, (ClQueue)) \
    X(int, GetDeviceIDs, (ClPlatform, uint64_t, unsigned, ClDevice *, unsigned *)) \
    X(int, GetDeviceInfo, (ClDevice, unsigned, ANSWER)) \
    X(int, GetEventInfo, (ClEvent, unsigned, ANSWER)) \
    X(int, GetEventProfilingInfo, (ClEvent, unsigned, ANSWER)) \
    X(int, GetKernelWorkGroupInfo, (ClKernel, ClDevice, unsigned, ANSWER)) \
    X(int, GetPlatformIDs, (unsigned, ClPlatform *, unsigned *)) \
    X(int, GetProgramBuildInfo, (ClProgram, ClDevice, unsigned, ANSWER)) \
    X(int, GetProgramInfo, (ClProgram, unsigned, ANSWER)) \
    X(int, ReleaseCommandQueue, (ClQueue)) \
    X(int, ReleaseContext, (ClContext)) \
    X(int, ReleaseEvent, (ClEvent)) \
    X(int, ReleaseKernel, (ClKernel)) \
    X(int, ReleaseMemObject, (ClBuffer)) \
    X(int, ReleaseProgram, (ClProgram)) \
    X(int, SetKernelArg, (ClKernel, unsigned, size_t, const void *))

/* These are NULL in a loader that is older than they are. */
#define OPENCL_OPTIONAL_FUNCTIONS(X) \
    X(ClProgram, CreateProgramWithIL, (ClContext, const void *, size_t, int *)) \
    X(int, EnqueueSVMMemFill, (ClQueue, void *, const void *, size_t, size_t, EVENTS)) \
    X(int, EnqueueSVMMemcpy, (ClQueue, unsigned, void *, const void *, size_t, EVENTS)) \
    X(void *, SVMAlloc, (ClContext, uint64_t, size_t, unsigned)) \
    X(void, SVMFree, (ClContext, void *)) \
    X(int, SetKernelArgSVMPointer, (ClKernel, unsigned, const void *)) \
    X(int, SetKernelExecInfo, (ClKernel, unsigned, size_t, const void *))
/* clang-format on */

/* opencl.Finish is clFinish. */
typedef struct OpenClApi {
#define FIELD(result, name, params) result(*name) params;
    OPENCL_FUNCTIONS(FIELD)
    OPENCL_OPTIONAL_FUNCTIONS(FIELD)
#undef FIELD
} OpenClApi;

INTERNAL OpenClApi opencl;

/* Loads it, and gives the devices of all platforms. With none, *why_none says why. */
INTERNAL size_t find_opencl_devices(const ClDevice **devices, const char **why_none);
/* GJ_OK for success; otherwise sets the last error, which says what we were doing. */
INTERNAL gj_status check_opencl(int result, const char *doing);

#endif
