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
