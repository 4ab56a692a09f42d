/* The CPU back end against a threaded C loop and against PoCL. */
#include "bench.h"

#include <pthread.h>
#include <sched.h>

typedef struct Job {
    gj_context *context;
    gj_kernel *kernel;
    gj_shape shape;
    gj_arg args[4];
    OpenCl *cl;
} Job;

static void run_gpujit(void *data) {
    Job *job = data;
    require(!gj_launch(job->kernel, job->shape, job->args, 4) && !gj_sync(job->context),
            "a launch");
}

static void run_pocl(void *data) {
    Job *job = data;
    opencl_run(job->cl, job->shape.items, job->shape.block);
}

static float *random_array(gj_context *context, size_t count) {
    float *array = gj_alloc(context, count * sizeof *array);
    require(array, "memory");
    fill_random(array, count);
    return array;
}

typedef struct Slice {
    const float *x;
    float *y;
    size_t count;
} Slice;

static void *saxpy_slice(void *data) {
    const Slice *slice = data;
    for (size_t i = 0; i < slice->count; i++) slice->y[i] = fmaf(0.5F, slice->x[i], slice->y[i]);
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

static void print_row(const char *name, const char *peer, const Timed times[2]) {
    printf("%-14s %8.2f ms   %-10s %8.2f ms   ratio %.2f\n", name, times[0].seconds * 1e3, peer,
           times[1].seconds * 1e3, times[0].seconds / times[1].seconds);
}

/* Both use the device's memory, which on the CPU is the host's too. */
static void bench_saxpy(gj_context *context, gj_module *module) {
    enum { N = 1 << 26 };
    float *x = random_array(context, N), *y = random_array(context, N + 1),
          *z = random_array(context, N);
    memcpy(z, y, sizeof(float[N]));
    Job job = {context,
               gj_get_kernel(module, "saxpy"),
               {.items = {N}},
               .args = {gj_int(N), gj_float(0.5), gj_ptr(x), gj_ptr(y)}};
    Timed times[] = {{run_gpujit, &job, 0}, {run_threaded_saxpy, &(Slice){x, z, N}, 0}};
    time_together(times, 2, 21);
    require(!memcmp((void *)y, (void *)z, sizeof(float[N])), "saxpy's result");
    print_row("saxpy", "threaded C", times);
}

static const char *const opencl_matmul =
    "kernel void matmul(global const float *a, global const float *b, global float *c, int n) {"
    "    local float as[16][16], bs[16][16];"
    "    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);"
    "    float sum = 0;"
    "    for (int t = 0; t < n; t += 16) {"
    "        as[y][x] = row < n && t + x < n ? a[row * n + t + x] : 0;"
    "        bs[y][x] = column < n && t + y < n ? b[(t + y) * n + column] : 0;"
    "        barrier(CLK_LOCAL_MEM_FENCE);"
    "        for (int k = 0; k < 16; k++) sum += as[y][k] * bs[k][x];"
    "        barrier(CLK_LOCAL_MEM_FENCE);"
    "    }"
    "    if (row < n && column < n) c[row * n + column] = sum;"
    "}";

static void bench_matmul(gj_context *context, gj_module *module) {
    enum { N = 1024, BYTES = sizeof(float[N][N]) };
    float *a = random_array(context, N * N), *b = random_array(context, N * N),
          *c = random_array(context, N * N);
    Job job = {context,
               gj_get_kernel(module, "matmul"),
               {.items = {N, N, 1}, .block = {16, 16, 1}},
               {gj_ptr(a), gj_ptr(b), gj_ptr(c), gj_int(N)},
               opencl_build(opencl_matmul, "matmul")};
    if (!job.cl) {
        puts("tiled matmul   skipped: no PoCL");
        return;
    }
    opencl_buffer(job.cl, a, BYTES);
    opencl_buffer(job.cl, b, BYTES);
    void *product = opencl_buffer(job.cl, c, BYTES);
    opencl_value(job.cl, &(int){N}, sizeof(int));
    Timed times[] = {{run_gpujit, &job, 0}, {run_pocl, &job, 0}};
    time_together(times, 2, 7);
    opencl_read(job.cl, product, a, BYTES);
    for (int i = 0; i < N * N; i++) require(fabsf(a[i] - c[i]) < 1e-2, "the product");
    opencl_close(job.cl);
    print_row("tiled matmul", "PoCL", times);
}

void bench_cpu(void) {
    gj_context *context = gj_open(&(gj_options){.device = "cpu"});
    gj_module *module = gj_compile_file(context, "tests/kernels/classics.cu",
                                        &(gj_compile_options){.unchecked = true});
    require(module, "compiling");
    bench_saxpy(context, module);
    bench_matmul(context, module);
    gj_close(context);
}
