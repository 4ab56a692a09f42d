/* The peers on a GPU. */
#include "bench.h"

static void *cuda, *nvrtc;

#define CUDA(name, ...) require(!CALL_IN(cuda, int, "cu" #name)(__VA_ARGS__), "cu" #name)
#define NVRTC(name, ...) require(!CALL_IN(nvrtc, int, "nvrtc" #name)(__VA_ARGS__), "nvrtc" #name)

void *open_toolkit_library(const char *name) {
    static const char *const forms[][2] = {
        {"", ""}, {"", ".13"}, {"", ".12"}, {"/usr/local/cuda/lib64/", ""}};
    void *library = NULL;
    for (size_t i = 0; i < COUNT_OF(forms) && !library; i++) {
        char path[128];
        snprintf(path, sizeof path, "%slib%s.so%s", forms[i][0], name, forms[i][1]);
        library = dlopen(path, RTLD_LAZY);
    }
    return library;
}

bool has_nvrtc(void) { return nvrtc || (nvrtc = open_toolkit_library("nvrtc")) != NULL; }

bool has_nvcc(void) { return system("command -v nvcc >/dev/null") == 0; }

void enter_gpu(void) {
    void *context = NULL;
    cuda = dlopen("libcuda.so.1", RTLD_LAZY);
    CUDA(DevicePrimaryCtxRetain, &context, 0);
    CUDA(CtxSetCurrent, context);
}

static const char *architecture(void) {
    enum { MAJOR = 75, MINOR = 76 };
    static char option[32];
    int major = 0, minor = 0;
    CUDA(DeviceGetAttribute, &major, MAJOR, 0);
    CUDA(DeviceGetAttribute, &minor, MINOR, 0);
    snprintf(option, sizeof option, "-arch=sm_%d%d", major, minor);
    return option;
}

void nvrtc_kernels(const char *source, const char *const *names, void **functions, size_t count) {
    void *program = NULL, *module = NULL;
    const char *options[] = {architecture(), "-I/usr/local/cuda/include",
                             "-I/usr/local/cuda/include/cccl"},
               *mangled = NULL;
    size_t bytes = 0;
    NVRTC(CreateProgram, &program, source, "kernel.cu", 0, NULL, NULL);
    for (size_t i = 0; i < count; i++) NVRTC(AddNameExpression, program, names[i]);
    NVRTC(CompileProgram, program, (int)COUNT_OF(options), options);
    NVRTC(GetCUBINSize, program, &bytes);
    char *cubin = malloc(bytes);
    NVRTC(GetCUBIN, program, cubin);
    CUDA(ModuleLoadData, &module, cubin);
    for (size_t i = 0; i < count; i++) {
        NVRTC(GetLoweredName, program, names[i], &mangled);
        CUDA(ModuleGetFunction, &functions[i], module, mangled);
    }
    NVRTC(DestroyProgram, &program);
    free(cubin);
}

void *nvrtc_kernel(const char *source, const char *name) {
    void *function = NULL;
    nvrtc_kernels(source, &name, &function, 1);
    return function;
}

void *nvcc_kernel(const char *folder, const char *name) {
    char command[512];
    void *module = NULL, *function = NULL;
    snprintf(
        command, sizeof command,
        "sed 's/^__global__/extern \"C\" &/' %s/%s.cu | nvcc -O3 -include bench/wmma_names.h %s -cubin -x cu -o build/peer.cubin -",
        folder, name, architecture());
    require(system(command) == 0, command);
    CUDA(ModuleLoad, &module, "build/peer.cubin");
    CUDA(ModuleGetFunction, &function, module, name);
    return function;
}

void bare_launch(void *function, const gj_shape *shape, Instance *instance) {
    static int (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                         unsigned, void *, void **, void **);
    void *args[MAX_ARGS];
    const size_t *grid = shape->grid, *block = shape->block;
    if (!launch) *(void **)&launch = dlsym(cuda, "cuLaunchKernel");
    for (size_t i = 0; i < MAX_ARGS; i++) args[i] = &instance->values[i];
    require(!launch(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                    shape->shared_bytes, NULL, args, NULL),
            "cuLaunchKernel");
}

void bare_copy(void *to, const void *from, size_t bytes) {
    CUDA(MemcpyDtoDAsync_v2, to, from, bytes, NULL);
}

void bare_sync(void) {
    static int (*sync)(void *);
    if (!sync) *(void **)&sync = dlsym(cuda, "cuStreamSynchronize");
    require(!sync(NULL), "cuStreamSynchronize");
}

size_t free_gpu_bytes(void) {
    size_t left = 0, total = 0;
    CUDA(MemGetInfo_v2, &left, &total);
    return left;
}
