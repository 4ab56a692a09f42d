/* Arguments and shapes arrive whole, or are refused by name. */
#include "../test.h"

TEST(a_char_then_an_aligned_struct) {
    struct __attribute__((aligned(16))) {
        float x;
        double y;
    } s = {1.5F, -2.25};
    double out[6];
    OK(RUN(kernel_in("launching", "mixed"), ONE_THREAD, gj_int((char)-7), gj_struct(&s, sizeof s),
           gj_int(-32768), gj_int(1), gj_uint(255), OUT(out)));
    const double expected[] = {(char)-7, 1.5, -2.25, -32768, 1, 255};
    for (int i = 0; i < 6; i++) CHECK(out[i] == expected[i]);
}

TEST(each_wrong_argument_is_named) {
    gj_kernel *kernel = gj_get_kernel(
        compile(
            "define ptx_kernel void @k(i8 signext %small, i16 zeroext %count, i32 %either, float "
            "%scale, ptr byval([4 x i32]) %box, ptr %data) { ret void }",
            NULL),
        "k");
    int box[4] = {0};
    const struct {
        int index;
        gj_arg arg;
        const char *name, *why;
    } cases[] = {
        {0, gj_int(128), "small", "cannot hold 128"},
        {0, gj_int(-129), "small", "cannot hold -129"},
        {0, gj_float(1), "small", "needs gj_int or gj_uint, not gj_float"},
        {1, gj_int(-1), "count", "cannot hold -1"},
        {1, gj_uint(65536), "count", "cannot hold 65536"},
        {2, gj_uint(1ULL << 32), "either", "cannot hold 4294967296"},
        {2, gj_int(INT32_MIN - 1LL), "either", "cannot hold -2147483649"},
        {2, {5, 0, {0}}, "either", "must be wrapped"},
        {3, gj_int(1), "scale", "needs gj_float"},
        {3, gj_float(1e39), "scale", "cannot hold 1e+39"},
        {4, gj_struct(box, 12), "box", "takes 16 bytes, not 12"},
        {4, gj_struct(NULL, 16), "box", "is NULL"},
        {4, gj_ptr(NULL), "box", "needs gj_struct"},
        {5, gj_ptr(box), "data", "host pointer"},
        {5, gj_ptr((void *)4096), "data", "not device memory"},
        {5, gj_int(0), "data", "needs gj_ptr"},
        {5, gj_in(NULL, 4), "data", "is NULL"},
        {5, gj_in(box, (size_t)-4), "data", "negative"},
        {5, gj_span(NULL, 4), "data", "spans 4 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gj_arg args[] = {gj_int(-128), gj_int(65535),      gj_uint(UINT32_MAX),
                         gj_float(1),  gj_struct(box, 16), gj_ptr(NULL)};
        args[cases[i].index] = cases[i].arg;
        FAILS(gj_launch(kernel, ONE_THREAD, args, 6), GJ_ERROR_USAGE,
              text("k: argument %d (", cases[i].index + 1), cases[i].name, cases[i].why);
    }
    FAILS(RUN(kernel, ONE_THREAD, gj_int(1)), GJ_ERROR_USAGE, "k takes 6 arguments, not 1");
    FAILS(gj_launch(kernel, ONE_THREAD, NULL, 6), GJ_ERROR_USAGE, "NULL");
}

TEST(each_wrong_shape_names_its_limit) {
    gj_kernel *kernel =
        gj_get_kernel(compile("define ptx_kernel void @k() { ret void }", NULL), "k");
    const struct {
        gj_shape shape;
        const char *why;
    } cases[] = {
        {{.grid = {1}, .block = {1025}}, "block x is 1025, but the device's limit is 1024"},
        {{.grid = {1}, .block = {1, 1, 65}}, "block z is 65, but the device's limit is 64"},
        {{.grid = {1}, .block = {64, 32}}, "2048 threads, but the device's limit is 1024"},
        {{.grid = {1, 65536}, .block = {1}}, "grid y is 65536, but the device's limit is 65535"},
        {{.grid = {1ULL << 32}, .block = {1}}, "grid x is 4294967296"},
        {{.items = {1ULL << 50}}, "limit is 2147483647"},
        {{.items = {(size_t)-5}}, "items x is negative (-5)"},
        {{.items = {1}, .grid = {1}}, "both a grid and items"},
        {{.items = {1}, .shared_bytes = 1 << 20}, "0 static and 1048576 dynamic bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        FAILS(gj_launch(kernel, cases[i].shape, NULL, 0), GJ_ERROR_USAGE, cases[i].why);
}

TEST(items_are_covered_by_the_chosen_shape) {
    gj_kernel *kernel = kernel_in("launching", "shape");
    const size_t cases[][3] = {{1, 1, 1}, {1000, 1, 1}, {100, 70, 1}, {3, 500, 2}, {1, 1, 300}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        unsigned out[6], threads = 0;
        OK(RUN(kernel, ITEMS(cases[i][0], cases[i][1], cases[i][2]), OUT(out), OUT(threads)));
        for (int axis = 0; axis < 3; axis++) {
            size_t grid = out[axis], block = out[axis + 3];
            CHECK(grid * block >= cases[i][axis] && (grid - 1) * block < cases[i][axis]);
        }
        CHECK(threads == out[0] * out[1] * out[2] * out[3] * out[4] * out[5]);
    }
}

TEST(tall_items_get_a_block_that_fits) {
    gj_kernel *kernel = kernel_of(
        "__global__ void k(int *count, int ny, int nz) { int x = blockIdx.x * blockDim.x + threadIdx.x,"
        "  y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;"
        "  if (x == 0 && y < ny && z < nz) atomicAdd(count, 1); }");
    int count = 0;
    OK(RUN(kernel, ITEMS(32, 600000), OUT(count), gj_int(600000), gj_int(1)));
    CHECK(count == 600000);
    OK(RUN(kernel, ITEMS(32, 1, 600000), OUT(count), gj_int(1), gj_int(600000)));
    CHECK(count == 600000);
}

TEST(zero_items_run_nothing) {
    unsigned out[6], threads = 9;
    OK(RUN(kernel_in("launching", "shape"), ITEMS(0), OUT(out), INOUT(threads)));
    OK(RUN(kernel_in("launching", "shape"), BLOCKS(0, 32), gj_out(out, 0), INOUT(threads)));
    CHECK(threads == 9);
}

TEST(launch_bounds_limit_the_block) {
    unsigned threads = 0;
    OK(RUN(kernel_in("launching", "bounded"), ITEMS(1000), OUT(threads)));
    CHECK(threads == 64);
    FAILS(RUN(kernel_in("launching", "bounded"), BLOCKS(1, 65), OUT(threads)), GJ_ERROR_USAGE,
          "65 threads", "launch bounds is 64");
}

TEST(a_required_block_is_chosen_and_enforced) {
    gj_kernel *kernel = kernel_of("define void @k() { ret void } !nvvm.annotations = !{!0}"
                                  "!0 = !{ptr @k, !\"kernel\", i32 1, !\"reqntidx\", i32 8,"
                                  "       !\"reqntidy\", i32 2}");
    OK(gj_launch(kernel, ITEMS(100), NULL, 0));
    FAILS(gj_launch(kernel, BLOCKS(1, 16), NULL, 0), GJ_ERROR_USAGE,
          "requires a block of (8, 2, 1)");
}

TEST(large_shared_memory_needs_no_further_step) {
    if (gj_describe_device(device())->max_shared_bytes < 65536) skip_test("little shared memory");
    gj_kernel *share = kernel_in("launching", "share");
    for (int bytes = 49152; bytes <= 65000; bytes += 15000) {
        int out = 0;
        gj_shape shape = {.grid = {1}, .block = {2}, .shared_bytes = (size_t)bytes};
        OK(RUN(share, shape, OUT(out), gj_int(bytes - 1)));
        CHECK(out == 345);
    }
    gj_shape shape = {.items = {2}, .shared_bytes = 300000};
    FAILS(RUN(share, shape, gj_ptr(NULL), gj_int(0)), GJ_ERROR_USAGE, "static and 300000 dynamic",
          "limit is");
}

TEST(printf_is_flushed_by_sync_and_by_poll) {
    gj_kernel *print = kernel_in("launching", "print");
    OK(RUN(print, ONE_THREAD, gj_float(1.5), gj_float(2.25), gj_int(1LL << 40)));
    OK(gj_sync(device()));
    CHECK(strcmp(take_output(), "1.5 2.25 1099511627776 text\n") == 0);
    OK(RUN(print, ONE_THREAD, gj_float(0), gj_float(1), gj_int(2)));
    while (gj_poll(device()) == GJ_BUSY) continue;
    CHECK(strcmp(take_output(), "0.0 1.00 2 text\n") == 0);
}

/* The work doubles until a launch outlasts the call that queued it, so no timing is assumed. */
TEST(a_launch_returns_before_its_kernel_ends) {
    gj_kernel *wait_for = kernel_in("launching", "wait_for");
    void *flag = upload(NULL, sizeof(int));
    gj_status status = GJ_OK;
    for (long rounds = 1 << 14; status == GJ_OK && rounds < 1L << 30; rounds *= 2) {
        OK(RUN(wait_for, ONE_THREAD, gj_ptr(flag), gj_int(rounds)));
        status = gj_poll(device());
    }
    CHECK(status == GJ_BUSY);
    OK(gj_sync(device()));
}

TEST(odd_parameter_types_arrive) {
    gj_kernel *kernel = kernel_of(
        "define ptx_kernel void @k(i1 %a, i4 %b, [1 x i128] %c, half %d, <2 x float> %e, i128 %f,"
        "                          bfloat %g, ptr addrspace(1) %out) {"
        "  %a64 = zext i1 %a to i64 %b64 = sext i4 %b to i64"
        "  %c0 = extractvalue [1 x i128] %c, 0 %c1 = lshr i128 %c0, 64 %c64 = trunc i128 %c1 to i64"
        "  %d16 = bitcast half %d to i16 %d64 = zext i16 %d16 to i64"
        "  %e1 = extractelement <2 x float> %e, i32 1 %e64 = fptosi float %e1 to i64"
        "  %f1 = ashr i128 %f, 64 %f64 = trunc i128 %f1 to i64"
        "  %g16 = bitcast bfloat %g to i16 %g64 = zext i16 %g16 to i64"
        "  %v0 = insertvalue [7 x i64] undef, i64 %a64, 0 %v1 = insertvalue [7 x i64] %v0, i64 %b64, 1"
        "  %v2 = insertvalue [7 x i64] %v1, i64 %c64, 2 %v3 = insertvalue [7 x i64] %v2, i64 %d64, 3"
        "  %v4 = insertvalue [7 x i64] %v3, i64 %e64, 4 %v5 = insertvalue [7 x i64] %v4, i64 %f64, 5"
        "  %v6 = insertvalue [7 x i64] %v5, i64 %g64, 6"
        "  store [7 x i64] %v6, ptr addrspace(1) %out ret void }");
    int64_t wide[2] = {1, 77}, out[7];
    float pair[2] = {1, 9};
    OK(RUN(kernel, ONE_THREAD, gj_int(1), gj_int(-3), gj_struct(wide, 16), gj_float(-1.5),
           gj_struct(pair, 8), gj_int(-2), gj_float(1.5), OUT(out)));
    CHECK(memcmp(out, (int64_t[]){1, -3, 77, 0xBE00, 9, -1, 0x3FC0}, sizeof out) == 0);
}

TEST(a_half_argument_is_rounded_to_nearest_even) {
    gj_kernel *kernel = kernel_of("define ptx_kernel void @k(half %x, ptr %out) {"
                                  "store half %x, ptr %out ret void }");
    const struct {
        double value;
        uint16_t bits;
    } cases[] = {{1 + 0x1p-11, 0x3C00}, {1 + 0x1p-11 + 0x1p-40, 0x3C01},
                 {1 + 0x3p-11, 0x3C02}, {0x1p-24, 1},
                 {0x1p-25, 0},          {0x1.01p-25, 1},
                 {0x7FFp-25, 0x400},    {65519, 0x7BFF},
                 {-0.0, 0x8000},        {INFINITY, 0x7C00}};
    uint16_t out = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OK(RUN(kernel, ONE_THREAD, gj_float(cases[i].value), OUT(out)));
        CHECK(out == cases[i].bits);
    }
    FAILS(RUN(kernel, ONE_THREAD, gj_float(65520), OUT(out)), GJ_ERROR_USAGE, "cannot hold 65520");
}

TEST(parameters_above_the_limit_are_refused_with_sizes) {
    const char *pattern = "define ptx_kernel void @k(ptr byval([%d x i8]) %%big) { ret void }";
    REFUSED(gj_compile(offline("sm_60"), text(pattern, 4090), NULL), GJ_ERROR_COMPILE, "4090 bytes",
            "hidden", "limit is 4096");
    REFUSED(gj_compile(device(), text(pattern, 32760), NULL), GJ_ERROR_COMPILE, "32760 bytes");
    int most = on_opencl() ? 400 : 4000;
    OK(RUN(kernel_of(text(pattern, most)), ONE_THREAD, gj_struct(scratch(4000), (size_t)most)));
}

TEST(threads_may_return_from_a_loop_with_barriers) {
    gj_kernel *kernel = kernel_of(
        "__global__ void k(int *x) { __shared__ int s[8]; int t = threadIdx.x; s[t] = 1;"
        "for (int j = 0; t < 7 - j; j++) { __syncthreads(); int v = s[t + 1]; __syncthreads(); x[t] = s[t] += v; } }");
    int x[8];
    OK(RUN(kernel, BLOCKS(1, 8), OUT(x)));
    for (int t = 0; t < 7; t++) CHECK(x[t] == 128 >> t);
}
