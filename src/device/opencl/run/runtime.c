/* Loads OpenCL, once for the process, and explains its errors. */
#include "runtime.h"

INTERNAL_DATA OpenClApi opencl;

enum { MOST_PLATFORMS = 16, MOST_OPENCL_DEVICES = 64 };

static const char *opencl_absence =
    "no OpenCL runtime has a device; install your GPU's, or PoCL for the CPU";
static ClDevice opencl_devices[MOST_OPENCL_DEVICES];
static unsigned opencl_device_count, opencl_forks;

/* GPUs come first, since "opencl" means the first device. */
static void add_opencl_devices(uint64_t types) {
    ClPlatform platforms[MOST_PLATFORMS];
    unsigned count = 0;
    if (opencl.GetPlatformIDs(MOST_PLATFORMS, platforms, &count)) return;
    for (size_t i = 0; i < min_size(count, MOST_PLATFORMS); i++) {
        ClDevice found[MOST_OPENCL_DEVICES];
        unsigned own = 0;
        if (opencl.GetDeviceIDs(platforms[i], UINT32_MAX, MOST_OPENCL_DEVICES, found, &own))
            continue;
        for (size_t d = 0; d < min_size(own, MOST_OPENCL_DEVICES); d++) {
            uint64_t type = 0;
            opencl.GetDeviceInfo(found[d], OPENCL_DEVICE_TYPE, sizeof type, &type, NULL);
            if ((type & OPENCL_DEVICE_TYPE_CPU) == types &&
                opencl_device_count < MOST_OPENCL_DEVICES)
                opencl_devices[opencl_device_count++] = found[d];
        }
    }
}

static void start_opencl(void) {
#define BINDING(result, name, params) {"cl" #name, offsetof(OpenClApi, name)},
    static const Binding bindings[] = {OPENCL_FUNCTIONS(BINDING)};
    static const Binding optional[] = {OPENCL_OPTIONAL_FUNCTIONS(BINDING)};
#undef BINDING
    const char *present = library_with("clGetPlatformIDs"); /* as under a tool such as Oclgrind */
    void *library = open_library(present ? present : "libOpenCL.so.1", BINDS_LAZILY);
    opencl_forks = fork_count();
    if (!library) {
        opencl_absence = "OpenCL's loader, libOpenCL.so.1, is not installed";
    } else if (bind_symbols(library, bindings, COUNT_OF(bindings), &opencl)) {
        opencl_absence = "libOpenCL.so.1 is older than OpenCL 1.2";
    } else {
        bind_symbols(library, optional, COUNT_OF(optional), &opencl);
        add_opencl_devices(0);
        add_opencl_devices(OPENCL_DEVICE_TYPE_CPU);
    }
}

size_t find_opencl_devices(const ClDevice **devices, const char **why_none) {
    static Once once = NOT_YET_RUN;
    run_once(&once, start_opencl);
    bool is_stranded = opencl_device_count && opencl_forks != fork_count();
    *devices = opencl_devices;
    *why_none = is_stranded
                    ? "OpenCL cannot be used after a fork from a process that had started it"
                    : opencl_absence;
    return is_stranded ? 0 : opencl_device_count;
}

gj_status check_opencl(int result, const char *doing) {
    bool lacks_memory = result == OPENCL_MEM_OBJECT_ALLOCATION_FAILURE ||
                        result == OPENCL_OUT_OF_HOST_MEMORY || result == OPENCL_INVALID_BUFFER_SIZE;
    if (!result) return GJ_OK;
    return fail(lacks_memory ? GJ_ERROR_MEMORY : GJ_ERROR_DEVICE, "%s: %s (OpenCL error %d)", doing,
                lacks_memory ? "out of memory" : "the runtime failed", result);
}
