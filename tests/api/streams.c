/* Streams, pinned memory and timers. */
#include "../test.h"

#define ON(its_stream) ((gj_shape){.items = {1}, .stream = (its_stream)})

static const char *const store_at = "__global__ void k(int *x, int i) { x[i] = 7; }";

TEST(streams_have_their_own_exceptions) {
    gj_stream *first = gj_stream_create(device()), *second = gj_stream_create(device());
    gj_kernel *kernel = kernel_of(store_at);
    gj_arg x = gj_ptr(upload(NULL, 4));
    for (int round = 0; round < 2; round++) {
        OK(RUN(kernel, ON(first), x, gj_int(1)));
        OK(RUN(kernel, ON(second), x, gj_int(2)));
        OK(RUN(kernel, ONE_THREAD, x, gj_int(0)));
        OK(gj_sync(device()));
        FAILS(gj_stream_sync(second), GJ_ERROR_EXCEPTION, "x[2]");
        gj_status status;
        while ((status = gj_stream_poll(first)) == GJ_BUSY) continue;
        FAILS(status, GJ_ERROR_EXCEPTION, "x[1]");
        OK(gj_stream_sync(first));
    }
    OK(RUN(kernel, ON(first), x, gj_int(3)));
    gj_unload(gj_get_module(kernel));
    FAILS(gj_stream_destroy(first), GJ_ERROR_EXCEPTION, "kernel.cu:1:36", "x[3]");
    OK(gj_stream_destroy(second));
    OK(gj_stream_destroy(NULL));
    FAILS(gj_stream_destroy(gj_default_stream(device())), GJ_ERROR_USAGE, "default stream");
}

TEST(streams_end_with_their_context_and_stay_in_it) {
    gj_context *other = gj_open(NULL);
    gj_stream *stream = gj_stream_create(other);
    FAILS(RUN(kernel_of(store_at), ON(stream), gj_ptr(NULL), gj_int(0)), GJ_ERROR_USAGE,
          "another context");
    OK(RUN(gj_get_kernel(gj_compile(other, store_at, NULL), "k"), ON(stream), gj_ptr(NULL),
           gj_int(0)));
    FAILS(gj_close(other), GJ_ERROR_EXCEPTION, "x[0]");
    REFUSED(gj_stream_wrap(offline("cpu"), NULL), GJ_ERROR_USAGE, "no CUDA streams");
    FAILS(gj_timer_start(gj_default_stream(offline("sm_80"))), GJ_ERROR_UNAVAILABLE,
          "only compiles");
}

/* The kernel waits for the host, so nothing behind it can have happened yet. */
TEST(streams_copy_and_fill_in_order_without_waiting) {
    gj_stream *stream = gj_stream_create(device());
    gj_kernel *gate =
        kernel_of("__global__ void k(volatile int *open, char *x) { while (!*open); x[0] = 'a'; }");
    char *pinned = gj_alloc_host(device(), 8), *memory = upload("1234567", 8), plain[8];
    int *open = gj_alloc_host(device(), sizeof *open);
    double seconds = 0;
    CHECK(pinned && open && !*open);
    OK(gj_timer_start(stream));
    OK(RUN(gate, ON(stream), gj_ptr(open), gj_ptr(memory)));
    bool queued =
        !gj_fill_async(stream, memory + 2, 'z', 3) && !gj_copy_async(stream, pinned, memory, 8);
    /* The poll comes last: ThreadSanitizer cannot see the kernel read `open`, so only the poll's
     * lock shows it that `pinned` is read before the copy. */
    bool is_waiting = !gj_sync(device()) && !pinned[0] && gj_stream_poll(stream) == GJ_BUSY;
    __atomic_store_n(open, 1, __ATOMIC_RELEASE);
    OK(gj_timer_stop(stream, &seconds));
    CHECK(queued && is_waiting && seconds > 0 && !strcmp(pinned, "a2zzz67"));

    OK(gj_fill_async(stream, memory, 'y', 1));
    OK(gj_copy_async(stream, plain, memory, 8));
    CHECK(!strcmp(plain, "y2zzz67"));
    OK(gj_free(device(), pinned));
    OK(gj_free(device(), open));
    OK(gj_stream_destroy(stream));
}

TEST(streams_refuse_bad_copies) {
    gj_stream *stream = gj_stream_create(device());
    char *memory = upload(NULL, 8), *pinned = gj_alloc_host(device(), 4), plain[8];
    double seconds = 0;
    FAILS(gj_copy_async(stream, pinned, memory, 5), GJ_ERROR_USAGE, "gj_copy_async",
          "destination, which has 4");
    FAILS(gj_fill_async(stream, memory + 1, 0, 8), GJ_ERROR_USAGE, "overrun");
    FAILS(gj_fill_async(stream, plain, 0, 8), GJ_ERROR_USAGE, "memset");
    FAILS(gj_fill_async(stream, memory, 0, (size_t)-1), GJ_ERROR_USAGE, "negative");
    FAILS(gj_timer_stop(stream, &seconds), GJ_ERROR_USAGE, "not started");
    OK(gj_fill_async(stream, NULL, 0, 0));
    gj_kernel *kernel = kernel_of(store_at);
    OK(RUN(kernel, ON(stream), gj_out(pinned, 4), gj_int(0)));
    CHECK(pinned[0] == 7);
    FAILS(RUN(kernel, ON(stream), gj_out(pinned, 8), gj_int(0)), GJ_ERROR_USAGE,
          "not 8 bytes of host memory");
    OK(RUN(kernel, ON(stream), gj_ptr(pinned), gj_int(1)));
    OK(gj_free(device(), pinned)); /* which waits for every stream */
    CHECK(gj_stream_poll(stream) == GJ_ERROR_EXCEPTION);
    OK(gj_stream_destroy(stream));
}

TEST(streams_take_formulas) {
    gj_stream *stream = gj_stream_create(device());
    gj_arg x = gj_ptr(upload(NULL, 8 << 20));
    long total = 0;
    OK(gj_map(gj_elementwise(device(), "long *x", "x[i] = i", NULL), 1 << 20, stream, GJ_ARGS(x)));
    OK(gj_reduce(gj_reduction(device(), "long *x", "long", "x[i]", "a + b", "0", NULL), 1 << 20,
                 stream, &total, sizeof total, GJ_ARGS(x)));
    CHECK(total == (1L << 39) - (1L << 19));
    OK(gj_stream_destroy(stream));
}

TEST(streams_wait_for_each_other_s_events) {
    gj_kernel *kernel = kernel_of(
        "__global__ void k(unsigned *x, unsigned digit, int delay) { unsigned old = *x; volatile int spin = 0;"
        "  for (int i = 0; i < delay; i++) spin = spin + 1; *x = old * 10 + digit; assert(digit != 3); }");
    gj_stream *streams[] = {gj_stream_create(device()), gj_stream_create(device()),
                            gj_default_stream(device())};
    unsigned *x = upload(NULL, sizeof *x), digits = 0;
    OK(gj_prepare(kernel));
    for (int i = 0; i < 8; i++) {
        gj_shape shape = {.items = {1}, .stream = streams[i % 3]};
        OK(RUN(kernel, shape, gj_ptr(x), gj_int(i + 2), gj_int((8 - i) * 100000)));
        gj_event *event = gj_event_record(shape.stream);
        OK(gj_stream_wait(streams[(i + 1) % 3], event));
        OK(gj_event_destroy(event));
    }
    OK(gj_copy(device(), &digits, x, sizeof digits));
    CHECK(digits == 23456789);
    FAILS(gj_stream_destroy(streams[1]), GJ_ERROR_EXCEPTION, "digit != 3");
    gj_context *other = gj_open(NULL);
    FAILS(gj_stream_wait(streams[0], gj_event_record(gj_default_stream(other))), GJ_ERROR_USAGE,
          "another context");
    OK(gj_close(other));
    OK(gj_stream_destroy(streams[0]));
    CHECK(gj_stream_wait(streams[2], NULL) && !gj_event_record(NULL) && !gj_event_destroy(NULL));
}
