/* gj_stop, and loops that wait for a thread that has failed. */
#include "../test.h"

#include <pthread.h>
#include <unistd.h>

#define KERNEL(body) \
    "__global__ void k(volatile int *begun, int *x, int n) { *begun = 1;\n" body "\n}"

/* With x[0] = 0 and n = -1, none of them ends. */
static const char *const endless[] = {
    KERNEL("while (1) {}"),
    KERNEL("for (;;) x[1]++;"),
    KERNEL("again: goto again;"),
    KERNEL("while (!x[0]) {}"),
    KERNEL("while (!*(volatile int *)x) {}"),
    KERNEL("while (atomicCAS(x, 1, 2) != 1) {}"),
    KERNEL("for (int i = 0; i != n; i += 2) x[1] = i;"),
    KERNEL("for (int i = 0; i < 9; i += n + 1) x[1] += i;"),
    KERNEL("for (unsigned i = 9; i >= 0; i--) x[1] = i;"),
    KERNEL("for (unsigned char c = 0; c < 300; c++) x[1] = c;"),
    KERNEL("for (unsigned i = 0; i <= (unsigned)n; i++) x[1] = i;"),
    KERNEL("for (int step = n; step; step >>= 1) x[1] += step;"),
    KERNEL("for (int step = n + 1; step < 8; step *= 2) x[1] += step;"),
    KERNEL("for (float f = 1e9f; f < 2e9f; f += 1) x[1]++;"),
    KERNEL("for (int i = 0; i < 9; i++) if (n < 0) i--;"),
    KERNEL("int at = 0; while (at >= 0) at = x[at]; x[1] = at;"),
    KERNEL("do { for (int i = 0; i < 99; i++) x[1] += i; } while (n);"),
    KERNEL("while (n) __syncthreads();"),
    KERNEL("while (__any_sync(~0U, n)) {}"),
    KERNEL("if (x[0]) goto b; a: x[1]++; b: x[2]++; if (n) goto a;"),
    "__device__ __noinline__ void spin(int n) {\nwhile (n) {} }" KERNEL("spin(n);"),
};

static void await(const int *flag) {
    while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) sched_yield();
}

TEST_BESIDE(stopping_ends_each_endless_loop_and_names_it) {
    gj_stream *stream = gj_stream_create(device());
    gj_shape shape = {.grid = {3}, .block = {64}, .stream = stream};
    int *begun = gj_alloc_host(device(), sizeof *begun);
    for (size_t i = 0; i < 2 * COUNT_OF(endless); i++) {
        note(endless[i / 2]);
        gj_module *module = compile(endless[i / 2], &(gj_compile_options){.unchecked = i % 2});
        *begun = 0;
        OK(RUN(gj_get_kernel(module, "k"), shape, gj_ptr(begun), gj_ptr(upload(NULL, 12)),
               gj_int(-1)));
        await(begun);
        OK(gj_stop(stream));
        FAILS(gj_stream_sync(stream), GJ_ERROR_EXCEPTION, "kernel.cu:2:", "stopped in this loop");
        CHECK(gj_last_error()->fault == GJ_FAULT_STOPPED && gj_last_error()->frames[0].line == 2);
        gj_unload(module);
    }
    OK(gj_stream_destroy(stream));
}

static const char *const spin_and_count =
    "__global__ void spin(volatile int *flags) { flags[0] = 1; while (!flags[1]) {} }"
    "__global__ void count(int *n) { atomicAdd(n, 1); }";

/* OpenCL does not promise it, and Intel's runtime for CPUs does not do it. */
static void need_kernels_side_by_side(gj_kernel *spin, gj_kernel *count, gj_shape here,
                                      gj_shape there) {
    int *flags = gj_alloc_host(device(), sizeof(int[3]));
    OK(RUN(count, here, gj_ptr(flags + 2)));
    OK(gj_stream_sync(here.stream));
    OK(RUN(spin, there, gj_ptr(flags)));
    await(flags);
    OK(RUN(count, here, gj_ptr(flags + 2)));
    for (int i = 0; i < 5000 && gj_stream_poll(here.stream) == GJ_BUSY; i++) usleep(1000);
    bool has_waited = gj_stream_poll(here.stream) == GJ_BUSY;
    __atomic_store_n(&flags[1], 1, __ATOMIC_RELEASE);
    OK(gj_free(device(), flags));
    if (has_waited) skip_test("OpenCL lacks kernels side by side");
}

TEST(stopping_drops_what_is_queued_and_spares_other_streams) {
    gj_module *module = compile(spin_and_count, NULL);
    gj_kernel *spin = gj_get_kernel(module, "spin"), *count = gj_get_kernel(module, "count");
    gj_stream *stream = gj_stream_create(device()), *other = gj_stream_create(device());
    gj_shape here = {.items = {1}, .stream = stream}, there = {.items = {1}, .stream = other};
    if (on_opencl()) need_kernels_side_by_side(spin, count, here, there);
    int *flags = gj_alloc_host(device(), sizeof(int[5])), *n = flags + 4;
    OK(gj_stop(stream)); /* with nothing to stop */
    OK(RUN(count, here, gj_ptr(n)));
    OK(gj_stream_sync(stream));
    OK(RUN(spin, here, gj_ptr(flags)));
    await(flags);
    OK(RUN(spin, there, gj_ptr(flags + 2)));
    for (int i = 0; i < 5; i++) OK(RUN(count, here, gj_ptr(n)));
    OK(gj_stop(stream));
    OK(RUN(count, here, gj_ptr(n)));
    FAILS(gj_stream_sync(stream), GJ_ERROR_EXCEPTION, "stopped in this loop", "in spin");
    await(flags + 2);
    CHECK(*n == 2 && gj_stream_poll(other) == GJ_BUSY);
    __atomic_store_n(&flags[3], 1, __ATOMIC_RELEASE);
    OK(gj_stream_destroy(other));
    OK(gj_stream_destroy(stream));
    OK(gj_free(device(), flags));
    CHECK(gj_stop(NULL));
}

typedef struct Stopper {
    gj_stream *stream;
    int *begun;
} Stopper;

static void *stop_once_begun(void *data) {
    const Stopper *stopper = data;
    await(stopper->begun);
    gj_stop(stopper->stream);
    return NULL;
}

static gj_status run_until_stopped(gj_context *gj, const char *source, gj_shape shape) {
    Stopper stopper = {gj_default_stream(gj), gj_alloc_host(gj, sizeof(int))};
    gj_kernel *kernel = gj_get_kernel(gj_compile(gj, source, NULL), "k");
    pthread_t thread;
    CHECK(kernel && !pthread_create(&thread, NULL, stop_once_begun, &stopper));
    gj_status status = RUN(kernel, shape, gj_ptr(stopper.begun), INOUT((int[3]){0}), gj_int(-1));
    __atomic_store_n(stopper.begun, 1, __ATOMIC_RELEASE); /* if the launch was refused */
    pthread_join(thread, NULL);
    return status;
}

TEST(stopping_works_on_streams_that_another_thread_waits_for) {
    FAILS(run_until_stopped(device(), endless[0], BLOCKS(100000, 128)), GJ_ERROR_EXCEPTION,
          "stopped in this loop");
}

TEST(stopping_on_the_cpu_ends_any_kernel_between_blocks) {
    gj_shape huge = {.grid = {INT32_MAX, 65535}, .block = {256}};
    FAILS(run_until_stopped(offline("cpu"), KERNEL(""), huge), GJ_ERROR_EXCEPTION,
          "k was stopped before all of its blocks had run");
    CHECK(gj_last_error()->fault == GJ_FAULT_STOPPED);
}

TEST(a_fault_under_a_lock_ends_those_that_wait_for_it) {
    const char *const waits[] = {
        "while (atomicCAS(lock, 0, 1)) {}", "while (atomicExch(lock, 1)) __nanosleep(20);",
        "int turn = atomicAdd(lock + 1, 1); while (*(volatile int *)(lock + 2) != turn) {}"};
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        note(waits[i]);
        gj_kernel *kernel = kernel_of(text(
            "__global__ void k(int *lock, int *x) { %s\n"
            "x[threadIdx.x] = 1; __threadfence(); atomicAdd(lock + 2, 1); atomicExch(lock, 0); }",
            waits[i]));
        gj_arg lock = gj_ptr(upload(NULL, 12));
        OK(RUN(kernel, BLOCKS(4, 40), lock, OUT((int[40]){0})));
        FAILS(RUN(kernel, BLOCKS(4, 40), lock, OUT((int[39]){0})), GJ_ERROR_EXCEPTION,
              "kernel.cu:2:1: out-of-bounds write of x[39]");
    }
}

TEST(a_loop_that_waits_for_nothing_goes_on_after_a_fault) {
    gj_kernel *kernel = kernel_of(
        "__global__ void k(int *x, long n) { if (threadIdx.x) x[9] = 1;"
        "  int steps = 0; for (int i = 0; i < 999; i++) for (long v = n + i % 2 * x[1]; v != 1; steps++) v = v % 2 ? 3 * v + 1 : v / 2; *x = steps; }");
    int *x = upload(NULL, 8), steps = 0;
    OK(RUN(kernel, BLOCKS(1, 2), gj_ptr(x), gj_int(27)));
    FAILS(gj_sync(device()), GJ_ERROR_EXCEPTION, "x[9]");
    OK(gj_copy(device(), &steps, x, sizeof steps));
    CHECK(steps == 999 * 111);
}
