/* gpujit beside an application that calls CUDA itself. */
#include "test.h"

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
