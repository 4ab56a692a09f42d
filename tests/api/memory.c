/* Allocations, copies and module variables. */
#include "../test.h"

TEST(new_memory_is_aligned_and_zeroed) {
    char ones[1000], back[1000];
    memset(ones, 1, sizeof ones);
    for (int round = 0; round < 3; round++) {
        void *memory = gj_alloc(device(), sizeof back);
        CHECK(memory && (uintptr_t)memory % 256 == 0);
        OK(gj_copy(device(), back, memory, sizeof back));
        CHECK(memcmp(back, scratch(sizeof back), sizeof back) == 0);
        OK(gj_copy(device(), memory, ones, sizeof ones));
        OK(gj_free(device(), memory));
    }
}

TEST(a_copy_finds_its_direction_and_stays_inside) {
    char *first = upload("abcdefg", 8), *second = upload(NULL, 8), back[16] = "";
    OK(gj_copy(device(), second + 2, first + 1, 6));
    OK(gj_copy(device(), back, second + 2, 6));
    CHECK(strcmp(back, "bcdefg") == 0);
    FAILS(gj_copy(device(), second + 2, back, 7), GJ_ERROR_USAGE, "destination", "has 6");
    FAILS(gj_copy(device(), back, first, 9), GJ_ERROR_USAGE, "source", "has 8");
    FAILS(gj_copy(device(), NULL, first, 1), GJ_ERROR_USAGE, "NULL");
    FAILS(gj_copy(device(), back, first, (size_t)-1), GJ_ERROR_USAGE, "negative");
    OK(gj_copy(device(), NULL, NULL, 0));
}

TEST(only_what_was_allocated_can_be_freed) {
    char *memory = gj_alloc(device(), 16), *empty = gj_alloc(device(), 0), host[4];
    CHECK(memory && empty && memory != empty);
    FAILS(gj_free(device(), memory + 1), GJ_ERROR_USAGE, "did not come from gj_alloc");
    FAILS(gj_free(device(), host), GJ_ERROR_USAGE, "did not come from gj_alloc");
    OK(gj_free(device(), memory));
    FAILS(gj_free(device(), memory), GJ_ERROR_USAGE, "already freed");
    if (!on_opencl()) /* whose runtime may give it back to the host's heap */
        FAILS(gj_copy(device(), host, memory, 4), GJ_ERROR_USAGE, "freed");
    OK(gj_free(device(), empty));
    OK(gj_free(device(), NULL));
}

TEST(an_impossible_allocation_is_an_error) {
    REFUSED(gj_alloc(device(), (size_t)-8), GJ_ERROR_USAGE, "negative (-8)");
    REFUSED(gj_alloc(device(), (size_t)1 << 50), GJ_ERROR_MEMORY, "1125899906842624 bytes");
    CHECK(upload(NULL, 1));
}

TEST(module_variables_are_read_and_written) {
    gj_module *module = compile_file("tests/kernels/launching.ll");
    REFUSED(gj_get_global(module, "count", NULL), GJ_ERROR_USAGE, "no variable named count",
            "counter");
    size_t bytes = 0;
    float weights[5] = {1, 2, 3, 4}, out = 0;
    int counter = 0;
    void *address = gj_get_global(module, "weights", &bytes);
    CHECK(bytes == 16);
    FAILS(gj_copy(device(), address, weights, 20), GJ_ERROR_USAGE, "overrun");
    FAILS(gj_free(device(), address), GJ_ERROR_USAGE, "did not come from gj_alloc");
    OK(gj_copy(device(), address, weights, 16));
    OK(RUN(gj_get_kernel(module, "weigh"), ONE_THREAD, OUT(out)));
    OK(gj_copy(device(), &counter, gj_get_global(module, "counter", NULL), sizeof counter));
    CHECK(out == 10 && counter == 6);
    gj_unload(module);
}

TEST(a_copy_may_overlap_itself) {
    enum { COUNT = 5 << 20, BYTES = COUNT * sizeof(int) };
    int *expected = scratch(BYTES), *got = scratch(BYTES);
    for (int i = 0; i < COUNT; i++) expected[i] = i;
    int *memory = upload(expected, BYTES);
    OK(gj_copy(device(), memory + 1, memory, BYTES - sizeof(int)));
    memmove(expected + 1, expected, BYTES - sizeof(int));
    OK(gj_copy_async(gj_default_stream(device()), memory, memory + 9, BYTES - sizeof(int[9])));
    memmove(expected, expected + 9, BYTES - sizeof(int[9]));
    OK(gj_copy(device(), got, memory, BYTES));
    CHECK(memcmp(got, expected, BYTES) == 0);
}

/* Enough blocks are freed that many come back. */
TEST(blocks_that_come_back_are_zero_and_apart) {
    enum { SLOTS = 24, ROUNDS = 600 };
    gj_kernel *kernel = kernel_of(
        "__global__ void k(int *x, int n, int was, int is) {"
        "for (int i = threadIdx.x; i < n; i += blockDim.x) { assert(x[i] == was); x[i] = is; } }");
    struct {
        int *memory, count, mark;
    } slots[SLOTS] = {0};
    for (int round = 1; round <= ROUNDS + SLOTS; round++) {
        size_t i = round > ROUNDS ? (size_t)(round - ROUNDS - 1) : random_bits() % SLOTS;
        OK(RUN(kernel, BLOCKS(1, 64), gj_ptr(slots[i].memory), gj_int(slots[i].count),
               gj_int(slots[i].mark), gj_int(-1)));
        OK(gj_free(device(), slots[i].memory));
        if (round > ROUNDS) continue;
        slots[i].count = (int)(random_bits() % (round % 50 ? 2000 : 900000)), slots[i].mark = round;
        slots[i].memory = gj_alloc(device(), sizeof(int) * (size_t)slots[i].count);
        OK(RUN(kernel, BLOCKS(1, 64), gj_ptr(slots[i].memory), gj_int(slots[i].count), gj_int(0),
               gj_int(round)));
    }
    OK(gj_sync(device()));
}

TEST(a_block_among_others_has_its_own_end_and_is_refused_once_freed) {
    gj_kernel *kernel = kernel_of("__global__ void k(char *x, int i) { x[i] = 1; }");
    char *blocks[3];
    for (size_t bytes = 512; bytes <= 2 << 20; bytes *= 8) {
        for (int i = 0; i < 3; i++) blocks[i] = gj_alloc(device(), bytes);
        OK(RUN(kernel, ONE_THREAD, gj_ptr(blocks[1] + bytes), gj_int(-1)));
        OK(gj_sync(device()));
        OK(RUN(kernel, ONE_THREAD, gj_ptr(blocks[1] + bytes), gj_int(0)));
        FAILS(gj_sync(device()), GJ_ERROR_EXCEPTION, "out-of-bounds");
        OK(gj_free(device(), blocks[1]));
        FAILS(RUN(kernel, ONE_THREAD, gj_ptr(blocks[1]), gj_int(0)), GJ_ERROR_USAGE, "argument 1");
        OK(gj_free(device(), blocks[0]));
        OK(gj_free(device(), blocks[2]));
    }
}

TEST(a_host_array_sees_nothing_of_the_launch_before) {
    gj_kernel *kernel =
        kernel_of("__global__ void k(int *y, const int *x, int i) { y[i] = x[i]; }");
    int x[4] = {1, 2, 3, 4}, y[4];
    for (int i = 0; i < 4; i++) {
        OK(RUN(kernel, ONE_THREAD, OUT(y), IN(x), gj_int(i)));
        for (int j = 0; j < 4; j++) CHECK(y[j] == (j == i ? x[i] : 0));
    }
}
