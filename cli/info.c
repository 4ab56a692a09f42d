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

/* It fails only if nothing could be compiled. */
void show_times(const gj_times *t) {
    const char *const names[] = {"front end", "lower", "optimise", "generate", "assemble", "load"};
    const double seconds[] = {t->front, t->lower, t->optimize, t->generate, t->assemble, t->load};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        fprintf(stderr, "%-10s %8.2f ms\n", names[i], seconds[i] * 1e3);
}

int show_info(void) {
    size_t count = gj_list_devices(NULL, 0);
    gj_device_info *devices = allocate(count, sizeof *devices);
    gj_list_devices(devices, count);
    printf("%-10s %s\n", "gpujit", gj_version());
    for (size_t i = 0; i < count; i++) show_device(&devices[i]);
    if (*devices[0].problem)
        printf("%-10s a GPU needs NVIDIA's driver; nvidia-smi shows whether that works\n", "");
    free(devices);

    gj_context *gj = gj_open(&(gj_options){.device = "cpu"});
    if (!gj) give_up();
    bool has_llvm = show_resource(gj, "LLVM", GJ_RESOURCE_LLVM);
    show_resource(gj, "libdevice", GJ_RESOURCE_LIBDEVICE);
    show_resource(gj, "cache", GJ_RESOURCE_CACHE);
    gj_close(gj);
    return has_llvm ? EXIT_SUCCESS : EXIT_FAILURE;
}
