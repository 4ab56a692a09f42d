/* Threads that work together: shared memory, barriers, warps and atomics. */
#include "../test.h"

static gj_kernel *kernel(const char *name) { return kernel_in("threads", name); }

TEST(three_dimensions_and_dynamic_shared_memory) {
    enum { THREADS = 5 * 3 * 7, BLOCK_COUNT = 2 * 3 * 4 };
    int out[BLOCK_COUNT][THREADS];
    gj_shape shape = {.grid = {2, 3, 4}, .block = {5, 3, 7}, .shared_bytes = sizeof out[0]};
    OK(RUN(kernel("reverse_blocks"), shape, OUT(out)));
    for (int block = 0; block < BLOCK_COUNT; block++)
        for (int i = 0; i < THREADS; i++) CHECK(out[block][i] == (block + 1) * THREADS - 1 - i);
}

TEST(threads_that_return_early_release_a_barrier_in_a_loop) {
    for (int n = 0; n <= 256; n += 37) {
        int x[256], sum = 0;
        for (int i = 0; i < 256; i++) x[i] = i * i;
        OK(RUN(kernel("scan"), BLOCKS(1, 256), INOUT(x), gj_int(n)));
        for (int i = 0; i < 256; i++) CHECK(x[i] == (i < n ? sum += i * i : i * i));
    }
}

TEST(threads_leave_one_by_one_from_a_loop_with_barriers) {
    enum { THREADS = 40 };
    unsigned out[THREADS], expected[THREADS] = {0}, a[THREADS], b[THREADS], last[THREADS];
    int rounds = 1000;
    OK(RUN(kernel("dwindle"), BLOCKS(1, THREADS), OUT(out), IN(rounds)));
    for (unsigned t = 0; t < THREADS; t++) a[t] = t, b[t] = 100;
    for (unsigned left = THREADS - 1; left; left--) {
        memcpy(last, a, sizeof last);
        for (unsigned t = 0; t < left; t++) {
            unsigned sum = a[t] + last[t / 2];
            for (unsigned i = 0; i < t % 3; i++) sum = sum * 3 + 1;
            a[t] = b[t], b[t] = sum;
            expected[t] = a[t] ^ b[t];
        }
    }
    CHECK(memcmp(out, expected, sizeof out) == 0);
}

TEST(barriers_work_in_calls_recursion_and_through_pointers) {
    for (int which = 0; which < 2; which++) {
        int out[128], tree = 63 * 32;
        OK(RUN(kernel("barriers_in_calls"), BLOCKS(1, 64), OUT(out), gj_int(1), gj_int(which)));
        for (int count = 2; count <= 64; count *= 2) tree = tree * 2 + count;
        for (int t = 0; t < 64; t++)
            CHECK(out[t] == 2 * (2 + 3 + t + (t + 1) % 64) && out[64 + t] == (which ? tree : 64));
    }
}

TEST(counting_barriers) {
    int out[100][5];
    OK(RUN(kernel("counting"), BLOCKS(1, 100), OUT(out)));
    for (int t = 0; t < 100; t++) CHECK(memcmp(out[t], (int[]){34, 0, 1, 1, 0}, sizeof *out) == 0);
}

TEST(shuffles_of_every_width) {
    for (int width = 2; width <= 32; width *= 2) {
        for (int lane = 0; lane < 32; lane += 3) {
            int out[64][4];
            gj_shape shape = {.grid = {1}, .block = {4, 8, 2}};
            OK(RUN(kernel("shuffles"), shape, OUT(out), gj_int(lane), gj_int(width)));
            for (int t = 0; t < 64; t++) {
                int own = t % width, first = t - own;
                CHECK(out[t][0] == 10 * (first + lane % width));
                CHECK(out[t][1] == 10 * (own >= lane ? t - lane : t));
                CHECK(out[t][2] == 10 * (own + lane < width ? t + lane : t));
                CHECK(out[t][3] == 10 * ((t ^ lane) < first + width ? t ^ lane : t));
            }
        }
    }
}

static void check_votes(const unsigned *own, const int *x, unsigned mask, int lane) {
    unsigned large = 0, positive = 0, three = 0, same = 0, sum = 0, most = 0, parity = 0;
    int least = INT32_MAX;
    for (int i = 0; i < 32; i++) {
        if (!(mask >> i & 1)) continue;
        large |= (unsigned)(x[i] > 2) << i;
        positive |= (unsigned)(x[i] > 0) << i;
        same |= (unsigned)(x[i] == x[lane]) << i;
        three |= x[i] == 3;
        sum += (unsigned)x[i], parity ^= (unsigned)x[i];
        if (x[i] < least) least = x[i];
        if ((unsigned)x[i] > most) most = (unsigned)x[i];
    }
    unsigned answers = 1 + 2 * three + 4 * (!positive || positive == mask);
    unsigned expected[] = {large, answers, same, mask + 1, sum, (unsigned)least, most, parity};
    CHECK(memcmp(own, expected, sizeof expected) == 0);
}

TEST(votes_matches_and_reductions_in_divergent_branches) {
    for (int round = 0; round < 20; round++) {
        unsigned out[32][8], mask = round ? random_bits() : UINT32_MAX;
        int x[32];
        for (int i = 0; i < 32; i++) x[i] = (int)(random_bits() % 9) - round % 5;
        OK(RUN(kernel("votes"), BLOCKS(1, 32), OUT(out), IN(x), gj_uint(mask)));
        for (int i = 0; i < 32; i++) x[i] += !(mask >> i & 1);
        for (int i = 0; i < 32; i++) check_votes(out[i], x, mask >> i & 1 ? mask : ~mask, i);
    }
}

TEST(a_warp_does_not_wait_for_lanes_that_ended_or_never_were) {
    unsigned out[40];
    OK(RUN(kernel("active"), BLOCKS(1, 40), OUT(out)));
    for (int t = 0; t < 40; t++) CHECK(out[t] == (t % 4 == 1 ? 0 : t < 32 ? 0xDDDDDDDD : 0xDD));
}

TEST(a_warp_operation_that_cannot_complete_is_an_exception_on_the_cpu) {
    gj_kernel *stuck =
        gj_get_kernel(gj_compile_file(offline("cpu"), "tests/kernels/threads.ll", NULL), "stuck");
    int out[33];
    FAILS(RUN(stuck, BLOCKS(1, 32), OUT(out), gj_uint(UINT32_MAX)), GJ_ERROR_EXCEPTION,
          "threads.cu:123:", "never complete", "lanes 0xffff0000", "thread (0, 0, 0)");
    FAILS(RUN(stuck, BLOCKS(1, 32), OUT(out), gj_uint(0xFFF7)), GJ_ERROR_EXCEPTION,
          "mask 0x0000fff7 leaves out", "thread (3, 0, 0)");
    OK(RUN(stuck, BLOCKS(1, 32), OUT(out), gj_uint(0xFFFF)));
}

TEST(a_warp_s_volatile_accesses_happen_in_step) {
    int x[64];
    for (int i = 0; i < 64; i++) x[i] = i;
    OK(RUN(kernel("old_style_reduction"), BLOCKS(1, 64), INOUT(x)));
    CHECK(x[0] == 63 * 32);
    for (int i = 0; i < 64; i++) x[i] = i;
    OK(RUN(
        kernel_of(
            "__global__ void in_global(volatile int *x) { for (int by = 32; by; by /= 2) x[threadIdx.x] += x[threadIdx.x + by]; }"),
        BLOCKS(1, 32), INOUT(x)));
    CHECK(x[0] == 63 * 32);
}

TEST(every_kind_of_atomic) {
    enum { N = 50 * 96 };
    int x[10] = {[2] = -1, [9] = 1}, parity = 0;
    unsigned wrapping[2] = {0};
    OK(RUN(kernel("atomics"), BLOCKS(50, 96), INOUT(x), INOUT(wrapping)));
    for (int i = 0; i < N; i++) parity ^= i * i;
    CHECK(x[0] == 6 - N && x[1] == N - 1 && x[2] == ~0xFFFFF && x[3] == 0xFFFFF && x[4] == parity);
    CHECK(x[5] + x[6] == N * (N - 1) / 2 && x[7] == 3 * N && x[8] == 2 * N);
    CHECK(wrapping[0] == N % 7 && wrapping[1] == 7 - N % 7);
}

TEST(a_thread_may_spin_until_a_later_one_acts) {
    int turn = 0, order[70];
    OK(RUN(kernel("relay"), BLOCKS(1, 70), INOUT(turn), OUT(order)));
    for (int t = 0; t < 70; t++) CHECK(order[t] == 69 - t);
}

TEST(large_local_arrays_in_a_large_block) {
    const char *const names[] = {"large_locals", "large_locals_at_barrier"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int out[1024];
        if (on_opencl() && gj_describe_kernel(kernel(names[i]))->max_threads < 1024)
            skip_test("no room for a block's local arrays");
        OK(RUN(kernel(names[i]), BLOCKS(1, 1024), OUT(out), gj_int(64)));
        for (int t = 0; t < 1024; t++) CHECK(out[t] == 128 * 127 * 64 + 128 * t);
    }
}

TEST(a_thread_that_throws_in_a_call_releases_the_others) {
    int out[2][8];
    void *memory = upload(NULL, sizeof out);
    OK(RUN(kernel("throw_in_call"), ((gj_shape){.grid = {1}, .block = {8, 2}}), gj_ptr(memory)));
    FAILS(gj_sync(device()), GJ_ERROR_EXCEPTION, "in checked at", "thread (5, ");
    OK(gj_copy(device(), out, memory, sizeof out));
    for (int t = 0; t < 16; t++) CHECK(out[t / 8][t % 8] == (t % 8 == 5 ? 0 : t % 8 + t / 8 + 1));
}

TEST(freed_heap_memory_is_used_again) {
    for (int round = 0; round < 100; round++) {
        int out[256];
        for (int t = 0; t < 256; t++) out[t] = t % 100;
        OK(RUN(kernel("lists"), BLOCKS(1, 256), INOUT(out)));
        for (int t = 0; t < 256; t++) CHECK(out[t] == t % 100 * t);
    }
}

TEST(printf_has_flags_widths_and_lengths) {
    OK(RUN(kernel("formats"), ONE_THREAD, gj_int(-5), gj_float(0.5), gj_in("sesame", 7)));
    CHECK(!strcmp(take_output(),
                  "[   -5|ff  |+5.00e-01|q|    ses|%|18446744073709551615|-5|000.5]\n"));
}
