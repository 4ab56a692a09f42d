/* Our OpenCL back end, checked: on NVIDIA's against our CUDA back end, and on PoCL against the same
 * kernel in plain OpenCL. */
#include "bench.h"

/* Of the first device whose name has the word; else NULL. */
static gj_context *open_opencl(const char *word, const char *other_word) {
    gj_device_info devices[16];
    size_t count = gj_list_opencl_devices(devices, COUNT_OF(devices));
    for (size_t i = 0; i < count && i < COUNT_OF(devices); i++)
        if (strstr(devices[i].name, word) || strstr(devices[i].name, other_word))
            return gj_open(&(gj_options){.device = devices[i].id});
    return NULL;
}

/* A wait costs more on OpenCL, which this spreads thin. */
static void launch_twenty(void *launcher) {
    const Launcher *l = launcher;
    const Instance *instance = l->instance;
    for (int i = 1; i < 20; i++)
        require(!gj_launch(l->kernel, instance->of->shape, instance->args, instance->count),
                instance->of->name);
    launch_and_sync(launcher);
}

static void compare_with_cuda(gj_context *opencl, gj_context *cuda, const Case *of) {
    Instance ours = open_instance(opencl, of), theirs = open_instance(cuda, of);
    Launcher launchers[] = {{&ours, compile_case(opencl, of, (gj_compile_options){0})},
                            {&theirs, compile_case(cuda, of, (gj_compile_options){0})}};
    const void *expected = result_of(&theirs, launch_and_sync, &launchers[1], true);
    if (!are_alike(of, result_of(&ours, launch_and_sync, &launchers[0], false), expected))
        report_wrong("opencl gpu", of->name);
    Timed times[] = {{launch_and_sync, &launchers[0], 0}, {launch_and_sync, &launchers[1], 0}};
    for (int i = 0; i < 2; i++)
        time_together(&times[i], 1, 15); /* a turn would switch the GPU's context */
    report("opencl gpu", of->name, times[0].seconds, "our CUDA", times[1].seconds);
    for (int i = 0; i < 2; i++) {
        times[i].run = launch_twenty;
        time_together(&times[i], 1, 3);
    }
    report("opencl gpu, 20", of->name, times[0].seconds, "our CUDA", times[1].seconds);
    close_instance(&ours);
    close_instance(&theirs);
}

static void compare_with_plain(gj_context *opencl, const Case *of) {
    Instance instance = open_instance(opencl, of);
    OpenCl *plain = opencl_open(&instance);
    Launcher ours = {&instance, compile_case(opencl, of, (gj_compile_options){0})};
    opencl_run(plain);
    void *expected = opencl_result(plain);
    require_alike(of, result_of(&instance, launch_and_sync, &ours, false), expected);
    free(expected);
    Timed times[] = {{launch_and_sync, &ours, 0}, {opencl_run, plain, 0}};
    time_together(times, 2, 7);
    report("opencl cpu", of->name, times[0].seconds, "plain", times[1].seconds);
    opencl_close(plain);
    close_instance(&instance);
}

void bench_opencl(gj_context *cuda) {
    gj_context *nvidia = cuda ? open_opencl("NVIDIA", "Tesla") : NULL,
               *pocl = open_opencl("pthread-", "cpu-");
    Cases large = read_cases("large"), small = read_cases("small");
    if (pocl && !opencl_start("libOpenCL.so.1", "Portable")) give_up("starting PoCL");
    for (size_t i = 0; nvidia && i < large.count; i++)
        if (!large.items[i].is_recursive) compare_with_cuda(nvidia, cuda, &large.items[i]);
    for (size_t i = 0; pocl && i < small.count; i++)
        if (small.items[i].suits_opencl) compare_with_plain(pocl, &small.items[i]);
    if (!nvidia) skip_table("opencl gpu", "OpenCL from NVIDIA");
    if (!pocl) skip_table("opencl cpu", "PoCL");
    report_mean("opencl gpu");
    report_mean("opencl gpu, 20");
    report_mean("opencl cpu");
    free(large.items);
    free(small.items);
    gj_close(nvidia);
    gj_close(pocl);
}
