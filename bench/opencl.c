/* Just enough of OpenCL to run one kernel on PoCL. */
#include "bench.h"

enum { PLATFORM_NAME = 0x902, DEVICE_CPU = 2, COPY_HOST = 1 << 5, BUILD_LOG = 0x1183 };

struct OpenCl {
    void *program, *kernel, *buffers[8];
    unsigned argument_count, buffer_count;
};

static void *library, *processor, *context, *queue;

#define CALL(result, name) CALL_IN(library, result, "cl" #name)

static bool start_pocl(void) {
    void *platforms[8];
    unsigned count = 0;
    if (queue) return true;
    library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library || CALL(int, GetPlatformIDs)(8, platforms, &count)) return false;
    for (unsigned i = 0; i < count && i < 8 && !processor; i++) {
        char name[256] = "";
        CALL(int, GetPlatformInfo)(platforms[i], PLATFORM_NAME, sizeof name, name, NULL);
        if (strstr(name, "Portable"))
            CALL(int, GetDeviceIDs)(platforms[i], (uint64_t)DEVICE_CPU, 1, &processor, NULL);
    }
    if (!processor) return false;
    context = CALL(void *, CreateContext)(NULL, 1, &processor, NULL, NULL, NULL);
    queue = CALL(void *, CreateCommandQueue)(context, processor, (uint64_t)0, NULL);
    return queue != NULL;
}

OpenCl *opencl_build(const char *source, const char *kernel) {
    if (!start_pocl()) return NULL;
    OpenCl *cl = calloc(1, sizeof *cl);
    char log[4096] = "";
    cl->program = CALL(void *, CreateProgramWithSource)(context, 1, &source, NULL, NULL);
    bool built = !CALL(int, BuildProgram)(cl->program, 0, NULL, "", NULL, NULL);
    CALL(int, GetProgramBuildInfo)(cl->program, processor, BUILD_LOG, sizeof log, log, NULL);
    require(built, log);
    cl->kernel = CALL(void *, CreateKernel)(cl->program, kernel, NULL);
    return cl;
}

void opencl_value(OpenCl *cl, const void *value, size_t bytes) {
    require(!CALL(int, SetKernelArg)(cl->kernel, cl->argument_count++, bytes, value),
            "an OpenCL argument");
}

void *opencl_buffer(OpenCl *cl, const void *host, size_t bytes) {
    void *buffer = CALL(void *, CreateBuffer)(context, (uint64_t)COPY_HOST, bytes, host, NULL);
    opencl_value(cl, &buffer, sizeof buffer);
    return cl->buffers[cl->buffer_count++] = buffer;
}

void opencl_run(OpenCl *cl, const size_t items[3], const size_t block[3]) {
    require(
        !CALL(int, EnqueueNDRangeKernel)(queue, cl->kernel, 3, NULL, items, block, 0, NULL, NULL) &&
            !CALL(int, Finish)(queue),
        "an OpenCL launch");
}

void opencl_read(OpenCl *cl, void *buffer, void *host, size_t bytes) {
    (void)cl;
    require(!CALL(int, EnqueueReadBuffer)(queue, buffer, 1, (size_t)0, bytes, host, 0, NULL, NULL),
            "an OpenCL read");
}

void opencl_close(OpenCl *cl) {
    while (cl->buffer_count) CALL(int, ReleaseMemObject)(cl->buffers[--cl->buffer_count]);
    CALL(int, ReleaseKernel)(cl->kernel);
    CALL(int, ReleaseProgram)(cl->program);
    free(cl);
}
