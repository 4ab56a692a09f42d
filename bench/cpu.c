/* The CPU back end against a threaded C loop and against PoCL. */
#include "bench.h"

#include <pthread.h>
#include <sched.h>

typedef struct Job {
    Instance *instance;
    gj_kernel *kernel;
    OpenCl *cl;
} Job;

static void run_gpujit(void *data) {
    const Job *job = data;
    Instance *instance = job->instance;
    require(!gj_launch(job->kernel, instance->of->shape, instance->args, instance->count) &&
                !gj_sync(instance->context),
            "a launch");
}

static void run_pocl(void *data) {
    const Job *job = data;
    const gj_shape *shape = &job->instance->of->shape;
    opencl_run(job->cl,
               (size_t[]){shape->grid[0] * shape->block[0], shape->grid[1] * shape->block[1], 1},
               shape->block);
}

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
        {run_gpujit, &(Job){&ours, compile_case(context, &of, (gj_compile_options){0}), NULL}, 0},
        {run_threaded_saxpy, &(Slice){theirs.values[1].pointer, theirs.values[0].pointer, N}, 0}};
    time_together(times, 2, 21);
    require_alike(&of, ours.values[0].pointer, theirs.values[0].pointer);
    report("cpu and C", "saxpy", times[0].seconds, "threaded C", times[1].seconds);
    close_instance(&ours);
    close_instance(&theirs);
}

/* The same text, with OpenCL's spellings. */
static OpenCl *build_for_pocl(const Case *of) {
    static char text[1 << 16];
    char *end = stpcpy(
        text,
        "#define AXES(f) ((uint3)(f(0), f(1), f(2)))\n#define threadIdx AXES(get_local_id)\n#define blockIdx AXES(get_group_id)\n"
        "#define blockDim AXES(get_local_size)\n#define gridDim AXES(get_num_groups)\n#define __global__ kernel\n#define __shared__ local\n"
        "#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)\n#define atomicAdd atomic_add\n#define expf exp\n#define fmaxf fmax\n"
        "#define rsqrtf rsqrt\n#define make_float4 (float4)\n");
    for (const char *at = of->source; *at; *end++ = *at++)
        if (*at == '*' && at[-1] == ' ' && at[1] >= 'a') end = stpcpy(end, "global ");
    *end = 0;
    return opencl_build(text, of->name);
}

static bool bench_against_pocl(gj_context *context, const Case *of) {
    OpenCl *cl = build_for_pocl(of);
    if (!cl) return false;
    Instance instance = open_instance(context, of);
    Job jobs[] = {
        {&instance, compile_case(context, of, (gj_compile_options){.unchecked = true}), cl},
        {&instance, compile_case(context, of, (gj_compile_options){0}), cl}};
    size_t bytes = of->operands[0].count * 4;
    void *output = opencl_buffer(cl, instance.values[0].pointer, bytes);
    for (size_t i = 1; i < instance.count; i++) {
        if (is_array(of->operands[i]))
            opencl_buffer(cl, instance.values[i].pointer, of->operands[i].count * 4);
        else
            opencl_value(cl, &instance.values[i], 4);
    }
    float *expected = malloc(bytes);
    run_pocl(jobs);
    opencl_read(cl, output, expected, bytes);
    for (int i = 0; i < 2; i++)
        require_alike(of, result_of(&instance, run_gpujit, &jobs[i], false), expected);
    free(expected);
    Timed times[] = {{run_gpujit, &jobs[0], 0}, {run_gpujit, &jobs[1], 0}, {run_pocl, jobs, 0}};
    time_together(times, 3, 7);
    report("cpu unchecked", of->name, times[0].seconds, "PoCL", times[2].seconds);
    report("cpu checked", of->name, times[1].seconds, "PoCL", times[2].seconds);
    opencl_close(cl);
    close_instance(&instance);
    return true;
}

void bench_cpu(void) {
    gj_context *context = gj_open(&(gj_options){.device = "cpu"});
    Cases cases = read_cases("small");
    bool has_pocl = true;
    bench_saxpy(context);
    for (size_t i = 0; i < cases.count && has_pocl; i++)
        if (cases.items[i].suits_opencl) has_pocl = bench_against_pocl(context, &cases.items[i]);
    if (!has_pocl) skip_table("cpu", "PoCL");
    free(cases.items);
    report_mean("cpu unchecked");
    report_mean("cpu checked");
    gj_close(context);
}
