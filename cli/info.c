/* gpujit info */
#include "cli.h"

static void show_device(const gj_device_info *device) {
    if (*device->problem) {
        printf("%-10s unavailable: %s\n", device->id, device->problem);
        return;
    }
    printf("%-10s %s, sm_%d, %zu processors, %.1f GiB\n", device->id, device->name, device->sm,
           device->processors, (double)device->memory_bytes / (1 << 30));
    printf("%-10s a block has up to %zu threads and %zu bytes of shared memory\n", "",
           device->max_threads, device->max_shared_bytes);
}

static bool show_resource(gj_context *gj, const char *name, gj_resource resource) {
    const char *path = gj_locate(gj, resource);
    printf("%-10s %s%s\n", name, path ? "" : "missing: ",
           !path   ? gj_last_error()->message
           : *path ? path
                   : "off");
    return path != NULL;
}

void show_times(const gj_times *t) {
    const char *const names[] = {"front end", "lower", "optimise", "generate", "assemble", "load"};
    const double seconds[] = {t->front, t->lower, t->optimize, t->generate, t->assemble, t->load};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        fprintf(stderr, "%-10s %8.2f ms\n", names[i], seconds[i] * 1e3);
}

/* Returns whether the first can be used. */
static bool show_devices(size_t (*list)(gj_device_info *, size_t)) {
    size_t count = list(NULL, 0);
    gj_device_info *devices = allocate(count, sizeof *devices);
    list(devices, count);
    for (size_t i = 0; i < count; i++) show_device(&devices[i]);
    bool is_usable = !*devices[0].problem;
    free(devices);
    return is_usable;
}

/* It fails only if nothing could be compiled. */
int show_info(void) {
    printf("%-10s %s\n", "gpujit", gj_version());
    if (!show_devices(gj_list_devices))
        printf("%-10s a GPU needs NVIDIA's driver; nvidia-smi shows whether that works\n", "");
    if (show_devices(gj_list_opencl_devices))
        printf("%-10s to use one, give --device opencl:0, or set GPUJIT_DEVICE=opencl:0\n", "");

    gj_context *gj = gj_open(&(gj_options){.device = "cpu"});
    if (!gj) give_up();
    bool has_llvm = show_resource(gj, "LLVM", GJ_RESOURCE_LLVM);
    show_resource(gj, "libdevice", GJ_RESOURCE_LIBDEVICE);
    show_resource(gj, "cache", GJ_RESOURCE_CACHE);
    gj_close(gj);
    return has_llvm ? EXIT_SUCCESS : EXIT_FAILURE;
}
