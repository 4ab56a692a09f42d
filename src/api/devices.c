/* What this machine has: its devices, and the libraries that gpujit needs. */
#include "../device/cuda/run/gpu.h"
#include "api.h"

/* The number after the prefix, or -1 if the name is anything else. */
static int number_after(const char *name, const char *prefix) {
    const char *digits = after_prefix(name, prefix);
    size_t length = digits ? strspn(digits, "0123456789") : 0;
    return length && length < 5 && !digits[length] ? (int)strtol(digits, NULL, 10) : -1;
}

/* The first of a list such as "sm_80,sm_90", or -1. */
static int first_generation(const char *name) {
    char part[16];
    size_t length = strcspn(name, ",");
    snprintf(part, sizeof part, "%.*s", (int)min_size(length, sizeof part), name);
    int sm = number_after(part, "sm_");
    return !name[length] ||
                   (sm >= 20 && strlen(name) < 128 && first_generation(name + length + 1) >= 20)
               ? sm
               : -1;
}

#define LACKS_CPU "gpujit was built with GJ_WITHOUT_CPU"

static gj_status open_host(Device **device) {
    Parts parts = optional_parts();
    return parts.open_cpu ? parts.open_cpu(device)
                          : fail(GJ_ERROR_UNAVAILABLE, "the CPU cannot be used: " LACKS_CPU);
}

static gj_device_info listed_cpu(void) {
    Parts parts = optional_parts();
    return parts.describe_cpu ? parts.describe_cpu()
                              : (gj_device_info){"cpu", .problem = LACKS_CPU};
}

#define LACKS_OPENCL "gpujit was built with GJ_WITHOUT_OPENCL"

/* An ordinal of -1 only compiles. */
static gj_status open_through_opencl(int ordinal, Device **device) {
    Parts parts = optional_parts();
    if (!parts.open_opencl)
        return fail(GJ_ERROR_UNAVAILABLE, "OpenCL cannot be used: " LACKS_OPENCL);
    return ordinal < 0 ? open_offline("spirv", parts.spirv_target(), device)
                       : parts.open_opencl(ordinal, device);
}

static gj_status open_best_device(bool will_compile, Device **device) {
    int count = 0;
    const char *why_none = NULL;
    gj_status status = count_gpus(&count, &why_none);
    return status                                ? status
           : count || !optional_parts().open_cpu ? open_gpu(0, will_compile, device)
                                                 : open_host(device);
}

bool is_asked_to_sanitize(void) {
    const char *value = environment("GPUJIT_SANITIZE");
    return value && !equal(value, "0");
}

gj_status open_device(const char *name, bool will_compile, Device **device) {
    if (!name)
        return is_asked_to_sanitize() ? open_host(device) : open_best_device(will_compile, device);
    if (equal(name, "cpu")) return open_host(device);
    if (equal(name, "cuda")) return open_gpu(0, will_compile, device);
    int ordinal = number_after(name, "cuda:"), sm = first_generation(name);
    if (ordinal >= 0) return open_gpu(ordinal, will_compile, device);
    if (sm >= 20) return open_offline(name, ptx_target(sm, 0), device);
    ordinal = equal(name, "opencl") ? 0 : number_after(name, "opencl:");
    if (ordinal >= 0 || equal(name, "spirv")) return open_through_opencl(ordinal, device);
    return fail(
        GJ_ERROR_UNAVAILABLE,
        "there is no device \"%s\"; try \"cpu\", \"cuda\", \"cuda:1\", \"opencl\" or \"sm_90\"",
        name);
}

static gj_device_info listed_gpu(int ordinal, const char *why_none) {
    gj_device_info info = {.id = "cuda"};
    const char *problem = why_none                       ? why_none
                          : describe_gpu(ordinal, &info) ? gj_last_error()->message
                                                         : "";
    snprintf(info.problem, sizeof info.problem, "%s", problem);
    return info;
}

size_t gj_list_devices(gj_device_info *infos, size_t capacity) {
    CallerState caller = put_caller_aside();
    gj_error *earlier = error_take();
    int gpus = 0;
    const char *why_none = NULL;
    if (count_gpus(&gpus, &why_none)) {
        gpus = 0;
        why_none = gj_last_error()->message;
    }
    size_t count = max_size((size_t)gpus, 1) + 1;
    for (size_t i = 0; infos && i < min_size(count, capacity); i++)
        infos[i] = i + 1 == count ? listed_cpu() : listed_gpu((int)i, gpus ? NULL : why_none);
    error_give(earlier);
    restore_caller(caller);
    return count;
}

size_t gj_list_opencl_devices(gj_device_info *infos, size_t capacity) {
    Parts parts = optional_parts();
    CallerState caller = put_caller_aside();
    size_t count = parts.list_opencl ? parts.list_opencl(infos, infos ? capacity : 0) : 1;
    if (!parts.list_opencl && infos && capacity)
        *infos = (gj_device_info){"opencl", .problem = LACKS_OPENCL};
    restore_caller(caller);
    return count;
}

const gj_device_info *gj_describe_device(const gj_context *context) {
    return context ? &context->device->info : null_for_null("gj_describe_device", "context");
}

const char *gj_device_name(const gj_context *context) {
    return context ? context->device->info.name : null_for_null("gj_device_name", "context");
}

typedef struct Locating {
    Arena arena;
    gj_context *context;
} Locating;

static void locate_libdevice(void *data) {
    Locating *locating = data;
    gj_context *context = locating->context;
    const char *path = find_libdevice(&locating->arena);
    take_lock(&context->lock);
    if (!context->libdevice) context->libdevice = join_strings(path, "");
    bool is_kept = context->libdevice != NULL;
    release_lock(&context->lock);
    if (!is_kept) arena_escape(&locating->arena, fail_out_of_memory());
}

static const char *libdevice_path(gj_context *context) {
    Locating locating = {.context = context};
    gj_status status = arena_run(&locating.arena, locate_libdevice, &locating);
    arena_free(&locating.arena);
    return status ? NULL : context->libdevice;
}

static const char *llvm_path(void) {
    if (begin_using_llvm()) return NULL;
    end_using_llvm();
    return llvm.path;
}

static const char *locate(gj_context *context, gj_resource resource) {
    if (resource == GJ_RESOURCE_LLVM) return llvm_path();
    if (resource == GJ_RESOURCE_LIBDEVICE) return libdevice_path(context);
    if (resource == GJ_RESOURCE_CACHE) return context->cache_dir ? context->cache_dir : "";
    fail(GJ_ERROR_USAGE, "gj_locate: there is no resource %d", (int)resource);
    return NULL;
}

const char *gj_locate(gj_context *context, gj_resource resource) {
    Visit visit;
    const char *path = begin_visit(context, "gj_locate", &visit) ? NULL : locate(context, resource);
    end_visit(&visit, GJ_OK);
    return path;
}
