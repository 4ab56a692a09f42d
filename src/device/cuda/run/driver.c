/* Loads the CUDA driver, once for the process, and explains its errors. */
#include "driver.h"

INTERNAL_DATA Driver driver;

static const char *driver_absence;
static CuResult driver_start_result;
static unsigned driver_forks;

static uint64_t library_identity(void *library) {
    FileFacts facts = facts_of_file(library_path(library));
    return facts.changed ^ facts.bytes;
}

/* Plain libcuda.so is often the toolkit's stub, so only the versioned name is tried. */
static void start_driver(void) {
#define BINDING(name, suffix, params) {"cu" #name #suffix, offsetof(Driver, name)},
    static const Binding bindings[] = {DRIVER_FUNCTIONS(BINDING)};
    static const Binding optional[] = {DRIVER_OPTIONAL_FUNCTIONS(BINDING)};
#undef BINDING
    void *library = open_library("libcuda.so.1", BINDS_LAZILY);
    if (!library) {
        driver_absence = "the NVIDIA driver, libcuda.so.1, is not installed";
    } else if (bind_symbols(library, bindings, COUNT_OF(bindings), &driver)) {
        driver_absence = "the NVIDIA driver is older than CUDA 11";
    } else {
        bind_symbols(library, optional, COUNT_OF(optional), &driver);
        driver.identity = library_identity(library);
        driver_forks = fork_count();
        driver_start_result = driver.Init(0);
        if (driver_start_result == CUDA_STUB)
            driver_absence = "libcuda.so.1 is the CUDA toolkit's stub, not a driver";
        if (driver_start_result == CUDA_NO_DEVICE) driver_absence = "the driver sees no GPU";
    }
}

gj_status count_gpus(int *count, const char **why_none) {
    static Once once = NOT_YET_RUN;
    run_once(&once, start_driver);
    *count = 0;
    *why_none = driver_absence ? driver_absence : "the driver sees no GPU";
    if (driver_absence) return GJ_OK;
    if (driver_forks != fork_count())
        return fail(GJ_ERROR_UNAVAILABLE,
                    "CUDA cannot be used after a fork from a process that had started it");
    CuResult result = driver_start_result ? driver_start_result : driver.DeviceGetCount(count);
    return check_driver(result, "starting the CUDA driver");
}

static bool ends_context(CuResult result) {
    static const CuResult fatal[] = {CUDA_CONTAINED,         CUDA_ILLEGAL_ADDRESS, CUDA_TIMEOUT,
                                     CUDA_DESTROYED,         CUDA_ASSERT,          CUDA_TENSOR_LEAK,
                                     CUDA_CLIENT_TERMINATED, CUDA_EXTERNAL_DEVICE};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (result == fatal[i]) return true;
    return result >= CUDA_FIRST_FAULT && result <= CUDA_LAST_FAULT;
}

gj_status check_driver(CuResult result, const char *doing) {
    if (!result) return GJ_OK;
    const char *reason = NULL;
    if (driver.GetErrorString(result, &reason) || !reason) reason = "unknown error";
    if (ends_context(result))
        return fail(GJ_ERROR_LOST,
                    "the GPU context is lost: %s (CUDA error %u). Only a new process gets another. "
                    "To find the cause, compile without `unchecked`, look at the accesses that "
                    "gj_warnings lists, or run under compute-sanitizer",
                    reason, result);
    return fail(result == CUDA_OUT_OF_MEMORY ? GJ_ERROR_MEMORY : GJ_ERROR_DEVICE,
                "%s: %s (CUDA error %u)", doing, reason, result);
}
