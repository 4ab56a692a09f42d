/* Opening and closing a device. */
#include "../cpu/cpu.h"
#include "../cuda/gpu.h"
#include "api.h"

const char *gj_version(void) { return GJ_VERSION; }

/* The number after the prefix, or -1 if the name is anything else. */
static int number_after(const char *name, const char *prefix) {
    const char *digits = after_prefix(name, prefix);
    size_t length = digits ? strspn(digits, "0123456789") : 0;
    return length && length < 5 && !digits[length] ? (int)strtol(digits, NULL, 10) : -1;
}

static gj_status open_best_device(Device **device) {
    int count = 0;
    const char *why_none = NULL;
    gj_status status = count_gpus(&count, &why_none);
    return status ? status : count ? open_gpu(0, device) : open_cpu(device);
}

static gj_status open_device(const char *name, Device **device) {
    if (!name) return open_best_device(device);
    if (equal(name, "cpu")) return open_cpu(device);
    if (equal(name, "cuda")) return open_gpu(0, device);
    int ordinal = number_after(name, "cuda:"), sm = number_after(name, "sm_");
    if (ordinal >= 0) return open_gpu(ordinal, device);
    if (sm >= 20) return open_offline(sm, device);
    return fail(GJ_ERROR_UNAVAILABLE,
                "there is no device \"%s\"; try \"cpu\", \"cuda\", \"cuda:1\" or \"sm_90\"", name);
}

gj_status begin_visit(gj_context *context, const char *function, Visit *visit) {
    *visit = (Visit){0};
    if (!context) return fail_null_handle(function, "context");
    if (context->forks != fork_count())
        return fail(GJ_ERROR_USAGE, "%s: a context does not survive fork; open one in the child",
                    function);
    visit->device = context->device;
    const Backend *backend = visit->device->backend;
    return backend->enter ? backend->enter(visit->device, &visit->entered) : GJ_OK;
}

gj_status end_visit(const Visit *visit, gj_status status) {
    if (visit->entered) visit->device->backend->leave(visit->device);
    return status;
}

/* Nothing here can be reported, and it must not hide the error that the caller is returning. */
static void free_context(gj_context *context) {
    gj_error *earlier = error_take();
    Visit visit;
    (void)begin_visit(context, "gj_close", &visit);
    while (context->modules) {
        gj_module *module = context->modules;
        while (module->request.kept_checks)
            module = module->next; /* a variant goes with its first */
        free_module(module);
    }
    for (size_t i = 0; i < context->allocation_count; i++)
        release(context, context->allocations[i].range.start, context->allocations[i].range.bytes);
    close_stream(&context->stream);
    end_visit(&visit, GJ_OK);
    context->device->backend->close(context->device);
    pthread_mutex_destroy(&context->lock);
    for (size_t i = 0; i < COUNT_OF(context->remembered); i++) free(context->remembered[i].bytes);
    arena_free(&context->spare_scratch);
    free(context->cache_dir);
    free(context->allocations);
    free(context);
    error_give(earlier);
}

gj_context *gj_open(const gj_options *options) {
    const char *name = options ? options->device : NULL;
    Device *device = NULL;
    if (open_device(name && *name ? name : environment("GPUJIT_DEVICE"), &device) || !device)
        return NULL;
    gj_context *context = calloc(1, sizeof *context);
    if (!context) {
        device->backend->close(device);
        fail_out_of_memory();
        return NULL;
    }
    context->device = device;
    context->forks = fork_count();
    context->cache_dir = choose_cache_dir(options ? options->cache_dir : NULL);
    pthread_mutex_init(&context->lock, NULL);
    if (open_stream(context, &context->stream) == GJ_OK) return context;
    free_context(context);
    return NULL;
}

const char *gj_device_name(const gj_context *context) {
    if (context) return context->device->name;
    fail_null_handle("gj_device_name", "context");
    return NULL;
}

gj_status gj_close(gj_context *context) {
    if (!context) return GJ_OK;
    Visit visit;
    gj_status status = begin_visit(context, "gj_close", &visit);
    if (context->forks != fork_count()) return status; /* its threads and locks are the parent's */
    /* An exit handler may run after the driver's own, when there is nothing left to wait for. */
    status = status == GJ_ERROR_LOST ? GJ_OK : status ? status : sync_stream(&context->stream);
    end_visit(&visit, status);
    free_context(context);
    return status;
}
