/* A device such as "sm_90" or "spirv", which is not there. It compiles, and runs nothing. */
#include "gpu.h"

static gj_status cannot_run(const Device *device) {
    return fail(GJ_ERROR_UNAVAILABLE,
                "the device %s only compiles; it has no memory and runs nothing",
                device->info.name);
}

static void offline_close(Device *device) { free(device); }

static gj_status offline_find_kernel(Device *device, void *image, const Kernel *kernel,
                                     Function *function) {
    (void)image, (void)kernel;
    function->max_threads = device->info.max_threads;
    return GJ_OK;
}

static gj_status offline_alloc(Device *device, size_t bytes, bool is_pinned, void **memory) {
    (void)bytes, (void)is_pinned, (void)memory;
    return cannot_run(device);
}

static gj_status offline_copy(Device *device, Queue *queue, void *to, const void *from,
                              size_t bytes) {
    (void)queue, (void)to, (void)from, (void)bytes;
    return cannot_run(device);
}

static gj_status offline_open_texture(Device *device, Texture *texture) {
    (void)texture;
    return cannot_run(device);
}

static gj_status offline_launch(Device *device, Queue *queue, const Launch *launch) {
    (void)queue, (void)launch;
    return cannot_run(device);
}

static gj_status offline_mark_time(Device *device, Queue *queue, TimeMark mark) {
    (void)queue, (void)mark;
    return cannot_run(device);
}

static gj_status offline_wait(Device *device, Queue *queue) {
    (void)device, (void)queue;
    return GJ_OK;
}

static const Backend offline_backend = {
    .close = offline_close,
    .find_kernel = offline_find_kernel,
    .alloc = offline_alloc,
    .copy = offline_copy,
    .open_texture = offline_open_texture,
    .launch = offline_launch,
    .mark_time = offline_mark_time,
    .poll = offline_wait,
    .wait = offline_wait,
};

gj_status open_offline(const char *name, Target target, Device **device) {
    *device = malloc(sizeof **device);
    if (!*device) return fail_out_of_memory();
    **device =
        (Device){&offline_backend, target, usual_device(name, target.sm), .identity = "offline"};
    return GJ_OK;
}
