/* A failing kernel is reported once, whole, and the device goes on. */
#include "../test.h"

static void check_frame(size_t index, const char *function, int line) {
    const gj_error *error = gj_last_error();
    CHECK(index < error->frame_count);
    CHECK(strcmp(error->frames[index].function, function) == 0);
    CHECK(strstr(error->frames[index].file, "failing.cu") && error->frames[index].line == line);
}

TEST(an_exception_names_kernel_thread_and_frames) {
    int in[3][2][32] = {0}, out[3][2][32];
    in[2][1][17] = 6;
    gj_shape shape = {.grid = {2, 3}, .block = {32}};
    FAILS(RUN(kernel_in("failing", "quarters"), shape, IN(in), OUT(out)), GJ_ERROR_EXCEPTION,
          "failing.cu:6:", "assertion failed: value % 2 == 0",
          "in quarters, block (1, 2, 0), thread (17, 0, 0)");
    const gj_error *error = gj_last_error();
    CHECK(error->fault == GJ_FAULT_ASSERT && strcmp(error->kernel, "quarters") == 0);
    CHECK(error->block[0] == 1 && error->block[1] == 2 && error->thread[0] == 17);
    CHECK(error->frame_count == 3);
    check_frame(0, "checked_half", 6);
    check_frame(1, "quarter", 10);
    check_frame(2, "quarters", 14);
}

TEST(a_trace_goes_through_calls_that_are_not_inlined) {
    int out = 0;
    FAILS(RUN(kernel_in("failing", "recursive"), ONE_THREAD, OUT(out), gj_int(5), gj_int(3)),
          GJ_ERROR_EXCEPTION, "depth != bad");
    CHECK(gj_last_error()->frame_count == 4);
    check_frame(0, "descend", 18);
    check_frame(1, "descend", 19);
    check_frame(2, "descend", 19);
    check_frame(3, "recursive", 22);
}

static void square_unless(void *out, int value, int bad, size_t threads) {
    OK(RUN(kernel_in("failing", "square_unless"), ITEMS(threads), gj_ptr(out), gj_int(value),
           gj_int(bad)));
}

TEST(a_thousand_failures_each_followed_by_a_good_launch) {
    kernel_in("failing", "square_unless");
    void *out = upload(NULL, sizeof(int));
    for (int i = 1; i <= 1000; i++) {
        int result = 0;
        square_unless(out, i, i, 64);
        FAILS(gj_sync(device()), GJ_ERROR_EXCEPTION, "failing.cu:25:", "trap");
        square_unless(out, i, 0, 64);
        OK(gj_copy(device(), &result, out, sizeof result));
        CHECK(result == i * i);
    }
}

TEST(a_grid_in_which_every_thread_throws_leaves_one_record) {
    square_unless(NULL, 1, 1, 1 << 22);
    FAILS(gj_sync(device()), GJ_ERROR_EXCEPTION, "square_unless");
    CHECK(gj_last_error()->fault == GJ_FAULT_TRAP);
    CHECK(gj_last_error()->thread[0] < 256 && gj_last_error()->block[0] < 1 << 14);
    OK(gj_sync(device()));
}

TEST(sync_poll_and_copy_each_report_once) {
    int result = -1;
    square_unless(NULL, 1, 1, 1);
    gj_status status = GJ_BUSY;
    while (status == GJ_BUSY) status = gj_poll(device());
    CHECK(status == GJ_ERROR_EXCEPTION);
    OK(gj_poll(device()));

    void *memory = upload(NULL, sizeof result);
    square_unless(NULL, 1, 1, 1);
    FAILS(gj_copy(device(), &result, memory, sizeof result), GJ_ERROR_EXCEPTION, "trap");
    CHECK(result == -1);
    OK(gj_copy(device(), &result, memory, sizeof result));
    CHECK(result == 0);
}

TEST(the_first_failing_kernel_is_named_among_good_ones) {
    gj_kernel *recursive = kernel_in("failing", "recursive");
    void *out = upload(NULL, sizeof(int));
    square_unless(out, 2, 0, 1);
    OK(RUN(recursive, ONE_THREAD, gj_ptr(out), gj_int(1), gj_int(0)));
    square_unless(out, 2, 2, 1);
    square_unless(out, 2, 0, 1);
    FAILS(gj_sync(device()), GJ_ERROR_EXCEPTION, "in recursive,");
    OK(gj_sync(device()));
}

TEST(half_a_block_throws_while_half_waits_at_a_barrier) {
    gj_kernel *kernel = kernel_in("failing", "half_at_barrier");
    int out[128];
    void *memory = upload(NULL, sizeof out);
    OK(RUN(kernel, BLOCKS(1, 128), gj_ptr(memory)));
    FAILS(gj_sync(device()), GJ_ERROR_EXCEPTION, "half_at_barrier");
    OK(gj_copy(device(), out, memory, sizeof out));
    for (int i = 0; i < 128; i++) CHECK(out[i] == (i % 2 == 0));
}

TEST(an_empty_heap_throws) {
    gj_kernel *allocate = kernel_in("failing", "allocate");
    long out = 0;
    FAILS(RUN(allocate, ONE_THREAD, OUT(out), gj_uint(1ULL << 36)), GJ_ERROR_EXCEPTION,
          "68719476736 bytes", "failing.cu:36:");
    CHECK(gj_last_error()->fault == GJ_FAULT_OUT_OF_MEMORY);
    OK(RUN(allocate, ONE_THREAD, OUT(out), gj_uint(64)));
    CHECK(out == 7);
}

TEST(nothing_is_copied_back_after_an_exception) {
    int out = 9;
    FAILS(RUN(kernel_in("failing", "square_unless"), ONE_THREAD, OUT(out), gj_int(1), gj_int(1)),
          GJ_ERROR_EXCEPTION, "trap");
    CHECK(out == 9);
}

static const char *const thrower =
    "@text = constant [10 x i8] c\"100%s bad\\00\""
    "declare void @gpu_report_exception(ptr) declare void @gpu_signal_exception()"
    "define ptx_kernel void @thrower() {"
    "  call void @gpu_report_exception(ptr @text) call void @gpu_signal_exception() unreachable }";

TEST(an_exception_outlives_its_module_and_its_context) {
    gj_context *context = gj_open(NULL);
    gj_module *module = gj_compile(context, thrower, NULL);
    OK(gj_launch(gj_get_kernel(module, NULL), ONE_THREAD, NULL, 0));
    gj_unload(module);
    CHECK(gj_compile(context, "define ptx_kernel void @other() { ret void }", NULL));
    FAILS(gj_close(context), GJ_ERROR_EXCEPTION, "100%s bad", "in thrower,");
    CHECK(gj_last_error()->fault == GJ_FAULT_THROW);
    CHECK(strcmp(gj_last_error()->frames[0].function, "thrower") == 0);
}

TEST(ptx_never_traps) {
    const char *ptx = ptx_of(slurp("tests/kernels/failing.ll", NULL), "sm_90", NULL);
    CHECK(strstr(ptx, "exit;") && !strstr(ptx, "trap;") && !strstr(ptx, "__assertfail"));
}

TEST_ALONE(a_fault_that_ends_the_context_is_said_to) {
    need_gpu();
    gj_kernel *wild = kernel_of("define ptx_kernel void @wild(i64 %address) {"
                                "%p = inttoptr i64 %address to ptr store i32 1, ptr %p ret void }");
    OK(RUN(wild, ONE_THREAD, gj_uint(1 << 20)));
    FAILS(gj_sync(device()), GJ_ERROR_LOST, "new process");
    REFUSED(gj_alloc(device(), 1), GJ_ERROR_LOST, "new process");
    FAILS(RUN(wild, ONE_THREAD, gj_uint(0)), GJ_ERROR_LOST, "new process");
}
