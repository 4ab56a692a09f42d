/* The CPU back end against a threaded C loop and against PoCL. */
#include "bench.h"

#include <pthread.h>
#include <sched.h>

typedef struct Slice {
    const float *x;
    float *y;
    size_t count;
} Slice;

static void *saxpy_slice(void *data) {
    const Slice *slice = data;
    for (size_t i = 0; i < slice->count; i++) slice->y[i] = fmaf(2, slice->x[i], slice->y[i]);
    return NULL;
}

static void run_threaded_saxpy(void *data) {
    const Slice *whole = data;
    static Slice slices[CPU_SETSIZE];
    static pthread_t threads[CPU_SETSIZE];
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    size_t count = (size_t)CPU_COUNT(&allowed);
    for (size_t i = 0; i < count; i++) {
        size_t start = whole->count * i / count, end = whole->count * (i + 1) / count;
        slices[i] = (Slice){whole->x + start, whole->y + start, end - start};
        pthread_create(&threads[i], NULL, saxpy_slice, &slices[i]);
    }
    for (size_t i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

/* Both use the device's memory, which on the CPU is the host's too. */
static void bench_saxpy(gj_context *context) {
    enum { N = 1 << 26 };
    const Case of = case_named("saxpy", "large");
    Instance ours = open_instance(context, &of), theirs = open_instance(context, &of);
    Timed times[] = {
        {launch_and_sync, &(Launcher){&ours, compile_case(context, &of, (gj_compile_options){0})},
         0},
        {run_threaded_saxpy, &(Slice){theirs.values[1].pointer, theirs.values[0].pointer, N}, 0}};
    time_together(times, 2, 21);
    require_alike(&of, ours.values[0].pointer, theirs.values[0].pointer);
    report("cpu and C", "saxpy", times[0].seconds, "threaded C", times[1].seconds);
    close_instance(&ours);
    close_instance(&theirs);
}

static void bench_against_pocl(gj_context *context, const Case *of) {
    Instance instance = open_instance(context, of);
    OpenCl *cl = opencl_open(&instance);
    Launcher ours[] = {
        {&instance, compile_case(context, of, (gj_compile_options){.unchecked = true})},
        {&instance, compile_case(context, of, (gj_compile_options){0})}};
    opencl_run(cl);
    void *expected = opencl_result(cl);
    for (int i = 0; i < 2; i++)
        require_alike(of, result_of(&instance, launch_and_sync, &ours[i], false), expected);
    free(expected);
    Timed times[] = {
        {launch_and_sync, &ours[0], 0}, {launch_and_sync, &ours[1], 0}, {opencl_run, cl, 0}};
    time_together(times, 3, 7);
    report("cpu unchecked", of->name, times[0].seconds, "PoCL", times[2].seconds);
    report("cpu checked", of->name, times[1].seconds, "PoCL", times[2].seconds);
    opencl_close(cl);
    close_instance(&instance);
}

void bench_cpu(void) {
    gj_context *context = gj_open(&(gj_options){.device = "cpu"});
    Cases cases = read_cases("small");
    bool has_pocl = opencl_start("libOpenCL.so.1", "Portable");
    bench_saxpy(context);
    for (size_t i = 0; i < cases.count && has_pocl; i++)
        if (cases.items[i].suits_opencl) bench_against_pocl(context, &cases.items[i]);
    if (!has_pocl) skip_table("cpu", "PoCL");
    free(cases.items);
    report_mean("cpu unchecked");
    report_mean("cpu checked");
    gj_close(context);
}
