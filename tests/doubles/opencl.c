/* Stands between gpujit and a real OpenCL runtime. It can hide what the device has, spoil a
 * program's text, and fail a call. */
#define _GNU_SOURCE
#include "opencl.h"

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

enum {
    OUT_OF_RESOURCES = -5,
    SVM_CAPABILITIES = 0x1053,
    DOUBLE_CONFIG = 0x1032,
    IL_VERSION = 0x105B,
    DEVICE_TYPE = 0x1000
};

OpenClDouble opencl_double;

/* Every argument is a pointer or an integer. */
typedef intptr_t Word;
#define WORDS Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i
#define REAL(name) ((Word(*)(WORDS))dlsym(RTLD_NEXT, #name))(a, b, c, d, e, f, g, h, i)

static int fails_now(void) {
    return __atomic_add_fetch(&opencl_double.calls, 1, __ATOMIC_RELAXED) ==
           opencl_double.failing_call;
}

#define FAILING(name) \
    Word name(WORDS) { return fails_now() ? OUT_OF_RESOURCES : REAL(name); }
#define MAKING(name, result) \
    Word name(WORDS) { \
        if (fails_now()) return *(int *)(result) = OUT_OF_RESOURCES, 0; \
        Word made = REAL(name); \
        __atomic_add_fetch(&opencl_double.objects, made != 0, __ATOMIC_RELAXED); \
        return made; \
    }
#define RELEASING(name) \
    Word name(WORDS) { \
        __atomic_sub_fetch(&opencl_double.objects, 1, __ATOMIC_RELAXED); \
        return REAL(name); \
    }

/* clang-format off */
FAILING(clBuildProgram) FAILING(clEnqueueCopyBuffer) FAILING(clEnqueueFillBuffer) FAILING(clEnqueueMarkerWithWaitList)
FAILING(clEnqueueNDRangeKernel) FAILING(clEnqueueReadBuffer) FAILING(clEnqueueWriteBuffer) FAILING(clEnqueueSVMMemFill)
FAILING(clEnqueueSVMMemcpy) FAILING(clGetEventProfilingInfo) FAILING(clGetProgramInfo) FAILING(clSetKernelExecInfo)
MAKING(clCreateBuffer, e) MAKING(clCreateCommandQueue, d) MAKING(clCreateContext, f) MAKING(clCreateKernel, c)
MAKING(clCreateProgramWithBinary, g) MAKING(clSVMAlloc, &(int){0})
RELEASING(clReleaseMemObject) RELEASING(clReleaseCommandQueue) RELEASING(clReleaseContext) RELEASING(clReleaseKernel)
RELEASING(clReleaseProgram) RELEASING(clSVMFree)
    /* clang-format on */

    Word clGetPlatformIDs(WORDS) {
    return REAL(clGetPlatformIDs);
}

Word clCreateProgramWithSource(WORDS) {
    const char *spoiled = "kernel void k0() { spoiled; }";
    if (opencl_double.spoils_programs) c = (Word)&spoiled, d = 0;
    __atomic_add_fetch(&opencl_double.objects, 1, __ATOMIC_RELAXED);
    __atomic_add_fetch(&opencl_double.texts, 1, __ATOMIC_RELAXED);
    return REAL(clCreateProgramWithSource);
}

Word clGetDeviceInfo(WORDS) {
    Word result = REAL(clGetDeviceInfo);
    unsigned question = (unsigned)b;
    if (question == IL_VERSION) *(char *)d = 0;
    if (question == SVM_CAPABILITIES) *(uint64_t *)d &= opencl_double.kinds_of_svm;
    if (question == DOUBLE_CONFIG && opencl_double.lacks_doubles) *(uint64_t *)d = 0;
    if (question == DEVICE_TYPE && opencl_double.poses_as_gpu) *(uint64_t *)d = 4;
    return result;
}
