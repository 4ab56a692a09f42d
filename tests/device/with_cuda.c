/* gpujit beside an application that calls CUDA itself. */
#include "../test.h"

#include <dlfcn.h>

static void *cuda_function(const char *name) {
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
    CHECK(function);
    return function;
}

/* Every argument is a pointer or an integer, so a call needs no prototype. */
#define CUDA(name, ...) CHECK(((int (*)())cuda_function("cu" #name))(__VA_ARGS__) == 0)

static const char *const add_at =
    "__global__ void k(int *x, const int *at, int i) { x[*at + i] += 1, x[i] += 10; }";

static void *current_context(void) {
    void *context = NULL;
    CUDA(CtxGetCurrent, &context);
    return context;
}

static void enter_primary_context(void) {
    void *primary = NULL;
    need_gpu();
    CUDA(DevicePrimaryCtxRetain, &primary, 0);
    CUDA(CtxSetCurrent, primary);
}

TEST_ALONE(cuda_s_current_context_is_left_alone) {
    void *own = NULL, *own_stream = NULL;
    need_gpu();
    for (int has_own = 0; has_own < 2; has_own++) {
        if (has_own) CUDA(CtxCreate_v2, &own, 0, 0);
        if (has_own) CUDA(StreamCreate, &own_stream, 0);
        gj_context *gj = gj_open(NULL);
        int x = 0;
        CHECK(current_context() == own);
        gj_kernel *kernel = gj_get_kernel(gj_compile(gj, add_at, NULL), "k");
        OK(RUN(kernel, ONE_THREAD, INOUT(x), IN(x), gj_int(0)));
        FAILS(RUN(kernel, ONE_THREAD, INOUT(x), IN(x), gj_int(1)), GJ_ERROR_EXCEPTION, "x[12]");
        if (has_own) REFUSED(gj_stream_wrap(gj, own_stream), GJ_ERROR_USAGE, "primary context");
        CHECK(gj_stream_create(gj) && current_context() == own);
        OK(gj_close(gj));
        CHECK(current_context() == own);
    }
}

TEST_ALONE(cuda_s_own_memory_is_an_argument_with_bounds) {
    int *kinds[3] = {0}, zero = 0, last = 0;
    enter_primary_context();
    CUDA(MemAlloc_v2, &kinds[0], (size_t)400);
    CUDA(MemAllocHost_v2, &kinds[1], (size_t)400);
    CUDA(MemAllocManaged, &kinds[2], (size_t)400, 1);
    gj_kernel *kernel = kernel_of(add_at);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        OK(gj_fill_async(gj_default_stream(device()), kinds[i], 0, 400));
        OK(RUN(kernel, ONE_THREAD, gj_ptr(kinds[i] + 1), IN(zero), gj_int(98)));
        FAILS(RUN(kernel, ONE_THREAD, gj_ptr(kinds[i]), IN(zero), gj_int(100)), GJ_ERROR_EXCEPTION,
              "x has 100 elements");
        OK(gj_copy(device(), &last, kinds[i] + 99, sizeof last));
        CHECK(last == 11);
        FAILS(gj_free(device(), kinds[i]), GJ_ERROR_USAGE, "did not come from gj_alloc");
    }
}

static gj_status write_at(const int *x, long i) {
    gj_kernel *kernel = kernel_of("__global__ void k(int *x, long i) { x[i] = 7; }");
    gj_status status = RUN(kernel, ONE_THREAD, gj_ptr(x), gj_int(i));
    return status ? status : gj_sync(device());
}

TEST_ALONE(cuda_s_virtual_memory_ends_where_its_mapping_does) {
    enum { CHUNK = 2 << 20, INTS = CHUNK / sizeof(int) };
    const int pinned_on_gpu_0[8] = {1, 0, 1, 0}, read_and_write[3] = {1, 0, 3};
    int *reserved = NULL;
    enter_primary_context();
    CUDA(MemAddressReserve, &reserved, (size_t)32 * CHUNK, (size_t)0, NULL, 0ULL);
    for (size_t i = 1; i <= 2; i++) {
        unsigned long long handle = 0;
        CUDA(MemCreate, &handle, (size_t)CHUNK, pinned_on_gpu_0, 0ULL);
        CUDA(MemMap, reserved + i * INTS, (size_t)CHUNK, (size_t)0, handle, 0ULL);
        CUDA(MemSetAccess, reserved + i * INTS, (size_t)CHUNK, read_and_write, (size_t)1);
    }
    OK(write_at(reserved + INTS, 2 * INTS - 1));
    OK(write_at(reserved + 2 * INTS, -(long)INTS));
    FAILS(write_at(reserved + INTS, 2 * INTS), GJ_ERROR_EXCEPTION, "out-of-bounds");
    FAILS(write_at(reserved + INTS, -1), GJ_ERROR_EXCEPTION, "out-of-bounds");
}

TEST_ALONE(cuda_s_memory_may_be_given_by_its_end) {
    int *theirs = NULL;
    enter_primary_context();
    CUDA(MemAlloc_v2, &theirs, (size_t)400);
    OK(write_at(theirs + 100, -1));
    FAILS(write_at(theirs + 100, 0), GJ_ERROR_EXCEPTION, "out-of-bounds");
}

TEST_ALONE(cuda_s_memory_may_be_allocated_in_a_capture) {
    void *graph = NULL, *replay = NULL;
    int *brief = NULL;
    enter_primary_context();
    gj_stream *stream = gj_stream_create(device());
    gj_shape shape = {.items = {1}, .stream = stream};
    gj_kernel *kernel = kernel_of(add_at);
    int *at = gj_alloc_host(device(), 8);
    CUDA(StreamBeginCapture_v2, gj_stream_handle(stream), 0);
    CUDA(MemAllocAsync, &brief, (size_t)400, gj_stream_handle(stream));
    OK(gj_fill_async(stream, brief, 0, 400));
    OK(RUN(kernel, shape, gj_ptr(brief), gj_ptr(at), gj_int(0)));
    OK(gj_copy_async(stream, at + 1, brief, sizeof(int)));
    CUDA(MemFreeAsync, brief, gj_stream_handle(stream));
    CUDA(StreamEndCapture, gj_stream_handle(stream), &graph);
    CUDA(GraphInstantiateWithFlags, &replay, graph, 0ULL);
    CUDA(GraphLaunch, replay, gj_stream_handle(stream));
    OK(gj_stream_sync(stream));
    CHECK(at[1] == 11);
    at[0] = 100;
    CUDA(GraphLaunch, replay, gj_stream_handle(stream));
    FAILS(gj_stream_sync(stream), GJ_ERROR_EXCEPTION, "x has 100 elements");
}

TEST_ALONE(cuda_s_stack_limit_is_restored) {
    size_t during = 0, after = 0;
    enter_primary_context();
    CUDA(CtxSetLimit, 0, (size_t)2048);
    gj_context *gj = gj_open(NULL);
    gj_module *module = gj_compile(gj,
                                   "__device__ int f(int n) { return n ? f(n - 1) ^ n * f(0) : 1; }"
                                   "__global__ void k(int *x) { *x = f(*x); }",
                                   NULL);
    OK(RUN(gj_get_kernel(module, "k"), ONE_THREAD, INOUT((int){100})));
    CUDA(CtxGetLimit, &during, 0);
    OK(gj_close(gj));
    CUDA(CtxGetLimit, &after, 0);
    CHECK(during > 2048 && after == 2048);
}

/* The kernel on the busy stream ends only when the host says so. */
TEST_ALONE(cuda_s_other_streams_are_not_waited_for) {
    need_gpu();
    gj_stream *busy = gj_stream_create(device()), *own = gj_stream_create(device());
    gj_kernel *count = gj_reduction(device(), "", "int", "1", "a + b", "0", NULL);
    gj_kernel *wait =
        kernel_of("__global__ void k(volatile int *go) { long end = clock64() + 9000000000;"
                  "  while (!*go && clock64() < end) {} }");
    volatile int *go = gj_alloc_host(device(), sizeof *go);
    int total = 0;
    OK(gj_reduce(count, 1 << 20, own, &total, sizeof total, NULL, 0));
    OK(RUN(wait, ((gj_shape){.items = {1}, .stream = busy}), gj_ptr((int *)go)));
    OK(gj_reduce(count, 1 << 30, own, &total, sizeof total, NULL, 0));
    OK(gj_stream_destroy(own));
    CHECK(total == 1 << 30 && gj_stream_poll(busy) == GJ_BUSY);
    *go = 1;
    OK(gj_stream_sync(busy));
}

/* The second launch must compile more checks, in the middle of the capture. */
static void *capture_launches(gj_stream *stream, gj_kernel *kernel, int *x, int *at) {
    void *native = gj_stream_handle(stream), *graph = NULL, *replay = NULL;
    gj_kernel *guarded = kernel_of("__global__ void k(int *x, int i) { if (*x < 0) x[i] = 0; }");
    gj_shape shape = {.items = {1}, .stream = stream};
    int plain = 0;
    CUDA(StreamBeginCapture_v2, native, 0);
    OK(RUN(kernel, shape, gj_ptr(x), gj_ptr(at), gj_int(0)));
    OK(RUN(guarded, shape, gj_ptr(x), gj_int(99)));
    OK(gj_copy_async(stream, at + 1, x, sizeof *x));
    FAILS(RUN(kernel, shape, INOUT(plain), gj_ptr(at), gj_int(0)), GJ_ERROR_USAGE, "gj_inout",
          "capture");
    FAILS(gj_copy_async(stream, &plain, x, sizeof *x), GJ_ERROR_USAGE, "not pinned");
    FAILS(gj_stream_sync(stream), GJ_ERROR_USAGE, "capture");
    OK(gj_free(device(), gj_alloc(device(), 100)));
    CUDA(StreamEndCapture, native, &graph);
    CUDA(GraphInstantiateWithFlags, &replay, graph, 0ULL);
    return replay;
}

TEST_ALONE(cuda_graphs_replay_launches_and_their_exceptions) {
    void *theirs = NULL;
    enter_primary_context();
    CUDA(StreamCreate, &theirs, 0);
    gj_stream *streams[] = {gj_stream_wrap(device(), theirs), gj_stream_create(device())};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        int *x = upload(NULL, 8), *at = gj_alloc_host(device(), 8);
        void *replay = capture_launches(streams[i], kernel_of(add_at), x, at);
        for (int round = 1; round <= 3; round++) {
            at[0] = 0;
            CUDA(GraphLaunch, replay, gj_stream_handle(streams[i]));
            OK(gj_stream_sync(streams[i]));
            CHECK(at[1] == 11 * round);
            at[0] = 1 + round;
            CUDA(GraphLaunch, replay, gj_stream_handle(streams[i]));
            FAILS(gj_stream_sync(streams[i]), GJ_ERROR_EXCEPTION, text("x[%d]", 1 + round));
        }
        OK(gj_stream_destroy(streams[i]));
    }
    CUDA(StreamSynchronize, theirs);
}

static size_t free_bytes(void) {
    size_t free = 0, total = 0;
    CUDA(MemGetInfo_v2, &free, &total);
    return free;
}

/* Other processes may allocate too, so the best of a few tries counts. */
TEST_ALONE(cuda_loses_little_more_memory_than_was_asked_for) {
    enter_primary_context();
    for (size_t bytes = 1 << 20; bytes <= 2 << 20; bytes *= 2) {
        bool is_close = false;
        for (int try = 0; try < 10 && !is_close; try++) {
            gj_context *gj = gj_open(NULL);
            size_t before = free_bytes();
            for (int i = 0; i < 256; i++) CHECK(gj_alloc(gj, bytes));
            is_close = before - free_bytes() < 300 * bytes;
            OK(gj_close(gj));
        }
        CHECK(is_close);
    }
}

TEST(cuda_s_contexts_of_gpujit_bound_each_other_s_blocks) {
    need_gpu();
    gj_context *other = gj_open(NULL);
    int *first = gj_alloc(other, 16), *second = gj_alloc(other, 16);
    gj_kernel *kernel = kernel_of("__global__ void k(int *x, int i) { x[i] = 1; }");
    OK(RUN(kernel, ONE_THREAD, gj_ptr(first), gj_int(4)));
    FAILS(gj_sync(device()), GJ_ERROR_EXCEPTION, "x[4]", "4 elements");
    OK(gj_free(other, second));
    FAILS(RUN(kernel, ONE_THREAD, gj_ptr(second), gj_int(0)), GJ_ERROR_USAGE, "freed");
    OK(gj_close(other));
}

static const char *const through_table = "__global__ void k(int **t, int i) { t[0][i] += 1; }";

TEST_ALONE(cuda_s_own_memory_passes_through_a_table_unless_pointers_are_strict) {
    int *theirs = NULL;
    enter_primary_context();
    CUDA(MemAlloc_v2, &theirs, (size_t)400);
    OK(RUN(kernel_of(through_table), ONE_THREAD, IN(theirs), gj_int(99)));
    gj_context *strict = gj_open(&(gj_options){.strict_pointers = true});
    gj_kernel *kernel = gj_get_kernel(gj_compile(strict, through_table, NULL), "k");
    FAILS(RUN(kernel, ONE_THREAD, IN(theirs), gj_int(0)), GJ_ERROR_EXCEPTION, "in no known object");
    OK(gj_register(strict, theirs, 40));
    OK(RUN(kernel, ONE_THREAD, IN(theirs), gj_int(9)));
    FAILS(RUN(kernel, ONE_THREAD, IN(theirs), gj_int(10)), GJ_ERROR_EXCEPTION, "has 10 elements");
    FAILS(gj_register(strict, &theirs, 8), GJ_ERROR_USAGE, "gj_register");
    OK(gj_close(strict));
}

static void *graph_of_launch(gj_stream *stream, gj_kernel *kernel, gj_arg pointer, int number) {
    void *graph = NULL, *replay = NULL;
    CUDA(StreamBeginCapture_v2, gj_stream_handle(stream), 0);
    OK(RUN(kernel, ((gj_shape){.items = {1}, .stream = stream}), pointer, gj_int(number)));
    CUDA(StreamEndCapture, gj_stream_handle(stream), &graph);
    CUDA(GraphInstantiateWithFlags, &replay, graph, 0ULL);
    return replay;
}

TEST_ALONE(cuda_s_graphs_know_later_allocations) {
    enter_primary_context();
    gj_context *gj = gj_open(&(gj_options){.strict_pointers = true});
    gj_stream *stream = gj_stream_create(gj);
    int **table = gj_alloc_host(gj, sizeof *table);
    void *replay = graph_of_launch(stream, gj_get_kernel(gj_compile(gj, through_table, NULL), "k"),
                                   gj_ptr(table), 3);
    for (int i = 0; i < 2000; i++) {
        *table = gj_alloc(gj, i % 2 ? 16 : 12);
        if (i % 3 == 0) OK(gj_free(gj, *table));
        CUDA(GraphLaunch, replay, gj_stream_handle(stream));
        CHECK(gj_stream_sync(stream) == (i % 2 && i % 3 ? GJ_OK : GJ_ERROR_EXCEPTION));
    }
    OK(gj_close(gj));
}

TEST_ALONE(cuda_s_graphs_can_be_stopped_and_replayed) {
    enter_primary_context();
    gj_stream *stream = gj_stream_create(device());
    volatile int *flags = gj_alloc_host(device(), 8);
    void *replay = graph_of_launch(
        stream, kernel_of("__global__ void k(volatile int *f, int n) { while (!f[1]) f[0] += n; }"),
        gj_ptr((int *)flags), 1);
    for (int round = 0; round < 3; round++) {
        flags[0] = 0;
        CUDA(GraphLaunch, replay, gj_stream_handle(stream));
        while (flags[0] < 5000) CHECK(gj_stream_poll(stream) == GJ_BUSY);
        OK(gj_stop(stream));
        FAILS(gj_stream_sync(stream), GJ_ERROR_EXCEPTION, "stopped in this loop");
    }
}
