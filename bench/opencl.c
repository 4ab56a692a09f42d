/* Just enough of OpenCL to run one kernel on PoCL or Oclgrind. */
#include "bench.h"

enum { PLATFORM_NAME = 0x902, DEVICE_CPU = 2, COPY_HOST = 1 << 5, BUILD_LOG = 0x1183 };

struct OpenCl {
    const Case *of;
    void *program, *kernel, *buffers[8];
    unsigned argument_count, buffer_count;
};

static void *library, *processor, *context, *queue;

#define CALL(result, name) CALL_IN(library, result, "cl" #name)

bool opencl_start(const char *library_name, const char *platform) {
    void *platforms[8];
    unsigned count = 0;
    processor = NULL;
    library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
    if (!library || CALL(int, GetPlatformIDs)(8, platforms, &count)) return false;
    for (unsigned i = 0; i < count && i < 8 && !processor; i++) {
        char name[256] = "";
        CALL(int, GetPlatformInfo)(platforms[i], PLATFORM_NAME, sizeof name, name, NULL);
        if (strstr(name, platform))
            CALL(int, GetDeviceIDs)(platforms[i], (uint64_t)DEVICE_CPU, 1, &processor, NULL);
    }
    if (!processor) return false;
    context = CALL(void *, CreateContext)(NULL, 1, &processor, NULL, NULL, NULL);
    queue = CALL(void *, CreateCommandQueue)(context, processor, (uint64_t)0, NULL);
    return queue != NULL;
}

static OpenCl *opencl_build(const char *source, const char *kernel) {
    OpenCl *cl = calloc(1, sizeof *cl);
    char log[4096] = "";
    cl->program = CALL(void *, CreateProgramWithSource)(context, 1, &source, NULL, NULL);
    bool built = !CALL(int, BuildProgram)(cl->program, 0, NULL, "", NULL, NULL);
    CALL(int, GetProgramBuildInfo)(cl->program, processor, BUILD_LOG, sizeof log, log, NULL);
    require(built, log);
    cl->kernel = CALL(void *, CreateKernel)(cl->program, kernel, NULL);
    return cl;
}

static void opencl_value(OpenCl *cl, const void *value, size_t bytes) {
    require(!CALL(int, SetKernelArg)(cl->kernel, cl->argument_count++, bytes, value),
            "an OpenCL argument");
}

static void opencl_buffer(OpenCl *cl, const void *host, size_t bytes) {
    void *buffer = CALL(void *, CreateBuffer)(context, (uint64_t)COPY_HOST, bytes, host, NULL);
    opencl_value(cl, &buffer, sizeof buffer);
    cl->buffers[cl->buffer_count++] = buffer;
}

/* The same text, with OpenCL's spellings. */
static OpenCl *build_translated(const Case *of) {
    static char text[1 << 16];
    char *end = stpcpy(
        text,
        "#define AXES(f) ((uint3)(f(0), f(1), f(2)))\n#define threadIdx AXES(get_local_id)\n#define blockIdx AXES(get_group_id)\n"
        "#define blockDim AXES(get_local_size)\n#define gridDim AXES(get_num_groups)\n#define __global__ kernel\n#define __shared__ local\n"
        "#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)\n#define atomicAdd atomic_add\n#define expf exp\n#define fmaxf fmax\n"
        "#define rsqrtf rsqrt\n#define make_float4 (float4)\n");
    for (const char *at = of->source; *at; *end++ = *at++)
        if (*at == '*' && at[-1] == ' ' && at[1] >= 'a') end = stpcpy(end, "global ");
    *end = 0;
    return opencl_build(text, of->name);
}

OpenCl *opencl_open(const Instance *instance) {
    OpenCl *cl = build_translated(instance->of);
    cl->of = instance->of;
    for (size_t i = 0; i < instance->count; i++) {
        if (is_array(cl->of->operands[i]))
            opencl_buffer(cl, instance->values[i].pointer, cl->of->operands[i].count * 4);
        else
            opencl_value(cl, &instance->values[i], 4);
    }
    return cl;
}

void opencl_run(void *data) {
    const OpenCl *cl = data;
    const gj_shape *shape = &cl->of->shape;
    size_t items[3] = {shape->grid[0] * shape->block[0], shape->grid[1] * shape->block[1], 1};
    require(!CALL(int, EnqueueNDRangeKernel)(queue, cl->kernel, 3, NULL, items, shape->block, 0,
                                             NULL, NULL) &&
                !CALL(int, Finish)(queue),
            "an OpenCL launch");
}

void *opencl_result(const OpenCl *cl) {
    size_t bytes = cl->of->operands[0].count * 4;
    void *host = malloc(bytes);
    require(!CALL(int, EnqueueReadBuffer)(queue, cl->buffers[0], 1, (size_t)0, bytes, host, 0, NULL,
                                          NULL),
            "an OpenCL read");
    return host;
}

void opencl_close(OpenCl *cl) {
    while (cl->buffer_count) CALL(int, ReleaseMemObject)(cl->buffers[--cl->buffer_count]);
    CALL(int, ReleaseKernel)(cl->kernel);
    CALL(int, ReleaseProgram)(cl->program);
    free(cl);
}
