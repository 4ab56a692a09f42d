/* Each kernel gets its own code when it needs it, and all of them share the module's variables. */
#include "../test.h"

/* It grows whenever code is made. */
static double seconds_generating(const gj_module *module) {
    return gj_compile_times(module)->generate;
}

static int result_of_kernel(gj_module *module, const char *name, gj_arg number) {
    int x[4] = {0};
    OK(RUN(gj_get_kernel(module, name), ONE_THREAD, INOUT(x), number));
    return x[0];
}

TEST(code_is_made_at_a_kernel_s_first_launch) {
    gj_module *module = compile("__global__ void a(int *x, int i) { *x = i; }"
                                "__global__ void b(int *x, int i) { *x = -i; }",
                                NULL);
    CHECK(seconds_generating(module) == 0 && gj_compile_times(module)->lower > 0);
    CHECK(result_of_kernel(module, "a", gj_int(3)) == 3);
    double after_a = seconds_generating(module);
    CHECK(after_a > 0 && result_of_kernel(module, "a", gj_int(4)) == 4 &&
          seconds_generating(module) == after_a);
    CHECK(result_of_kernel(module, "b", gj_int(3)) == -3 && seconds_generating(module) > after_a);
}

static const char *const sharing =
    "__device__ int total = 5, *where = &total; __constant__ int table[3] = {10, 20, 30};\n"
    "__device__ const int squares[3] = {0, 1, 4}; __device__ int (*chosen)(int);\n"
    "__device__ int twice(int i) { return 2 * i; }\n"
    "__device__ __noinline__ int next() { static int count; return ++count + total; }\n"
    "__global__ void add(int *x, int i) { if (i < 0) x[i] = 1; *x = total += i; }\n"
    "__global__ void look(int *x, int i) { if (*x) x[i * 99] = 1; *x = table[i] + squares[i] + *where; }\n"
    "__global__ void counts(int *x, int i) { *x = next(); }\n"
    "__global__ void counts_too(int *x, int i) { *x = next() + i; }\n"
    "__global__ void choose(int *x, int i) { chosen = twice; }\n"
    "__global__ void call(int *x, int i) { *x = chosen(i); }\n";

/* Whichever kernel comes first gives the variables their home. */
TEST(all_images_of_a_module_share_its_variables) {
    static const char *const firsts[] = {"add", "look", "choose", NULL};
    for (size_t i = 0; i < 2 * COUNT_OF(firsts); i++) {
        gj_module *module = gj_compile(device(), sharing, NULL);
        const char *first = firsts[i / 2];
        int total = 0, entry = 7;
        if (i / 2 == 2 && on_opencl()) first = NULL;
        note(first ? first : "gj_get_global");
        if (first) result_of_kernel(module, first, i % 2 ? gj_fixed(gj_int(0)) : gj_int(0));
        OK(gj_copy(device(), (int *)gj_get_global(module, "table", NULL) + 1, &entry,
                   sizeof entry));
        CHECK(result_of_kernel(module, "add", gj_int(2)) == 7);
        CHECK(result_of_kernel(module, "add", gj_fixed(gj_int(3))) == 10);
        CHECK(result_of_kernel(module, "look", gj_int(0)) == 10 + 0 + 10);
        CHECK(result_of_kernel(module, "look", gj_int(1)) == 7 + 1 + 10);
        CHECK(result_of_kernel(module, "look", gj_fixed(gj_int(2))) == 30 + 4 + 10);
        CHECK(result_of_kernel(module, "counts", gj_int(0)) == 11);
        CHECK(result_of_kernel(module, "counts_too", gj_int(100)) == 112);
        if (!on_opencl()) { /* which has no function pointers */
            result_of_kernel(module, "choose", gj_int(0));
            CHECK(result_of_kernel(module, "call", gj_fixed(gj_int(21))) == 42);
        }
        OK(gj_copy(device(), &total, gj_get_global(module, "total", NULL), sizeof total));
        CHECK(total == 10);
        gj_unload(module);
    }
}

TEST(images_that_use_variables_come_from_the_cache_too) {
    for (int round = 0; round < 2; round++) {
        gj_context *context = gj_open(&(gj_options){.cache_dir = scratch_path("sharing")});
        gj_module *module = gj_compile(context, sharing, NULL);
        CHECK(result_of_kernel(module, "look", gj_int(1)) == 26);
        CHECK(result_of_kernel(module, "add", gj_fixed(gj_int(2))) == 7);
        CHECK(result_of_kernel(module, "counts", gj_int(0)) == 8);
        CHECK((seconds_generating(module) == 0) == round);
        OK(gj_close(context));
    }
}

TEST(no_launch_of_a_prepared_kernel_compiles) {
    gj_kernel *kernel = kernel_of(
        "__global__ void k(int *x, int i, int j) { if (*x) x[i] = 1; if (!*x) x[j] = 1; }");
    int x[2] = {0};
    OK(RUN(kernel, ONE_THREAD, INOUT(x), gj_fixed(gj_int(0)), gj_int(1)));
    OK(gj_prepare(kernel));
    double seconds = seconds_generating(gj_get_module(kernel));
    OK(RUN(kernel, BLOCKS(1, 1024), INOUT(x), gj_int(9), gj_int(1)));
    FAILS(RUN(kernel, ONE_THREAD, INOUT(x), gj_int(0), gj_int(9)), GJ_ERROR_EXCEPTION, "x[9]");
    FAILS(RUN(kernel, ONE_THREAD, INOUT(x), gj_fixed(gj_int(0)), gj_int(2)), GJ_ERROR_EXCEPTION,
          "x[2]");
    OK(RUN(kernel, ONE_THREAD, INOUT(x), gj_int(1), gj_int(1)));
    CHECK(seconds_generating(gj_get_module(kernel)) == seconds);
    CHECK(gj_prepare(NULL) != GJ_OK);
}

TEST(fixed_numbers_of_every_type_keep_their_values) {
    gj_kernel *kernel = kernel_of(
        "__global__ void k(double *x, signed char a, unsigned short b, int c, long d, float e, double f, half g, bool h) {"
        "  double all[] = {a, b, c, d, e, f, g, h, blockDim.x, blockDim.y}; for (int i = 0; i < 10; i++) x[i] = all[i]; }");
    for (int round = 0; round < 4; round++) {
        int sign = round & 1 ? -1 : 1, width = round & 2 ? 3 : 5;
        double x[10],
            expected[] = {7 * sign, 65535, -9, sign * 0x1p40, 1.5, 0.1, 0.25, 1, width, 2};
        gj_shape shape = {.grid = {1}, .block = {width, 2}};
        OK(RUN(kernel, shape, OUT(x), gj_fixed(gj_int(7 * sign)), gj_fixed(gj_uint(65535)),
               gj_fixed(gj_int(-9)), gj_fixed(gj_int(sign * (1LL << 40))), gj_fixed(gj_float(1.5)),
               gj_fixed(gj_float(0.1)), gj_fixed(gj_float(0.25)), gj_fixed(gj_int(1))));
        for (int i = 0; i < 10; i++) CHECK(x[i] == expected[i]);
    }
}

TEST(a_fixed_number_is_checked_as_any_other) {
    gj_kernel *kernel = kernel_of("__global__ void k(int *x, char i) { x[i] = 8 / i; }");
    int x[3] = {0};
    OK(RUN(kernel, ONE_THREAD, INOUT(x), gj_fixed(gj_int(2))));
    CHECK(x[2] == 4);
    FAILS(RUN(kernel, ONE_THREAD, INOUT(x), gj_fixed(gj_int(3))), GJ_ERROR_EXCEPTION, "x[3]");
    FAILS(RUN(kernel, ONE_THREAD, INOUT(x), gj_fixed(gj_int(0))), GJ_ERROR_EXCEPTION,
          "division by zero");
    FAILS(RUN(kernel, ONE_THREAD, INOUT(x), gj_fixed(gj_int(300))), GJ_ERROR_USAGE,
          "cannot hold 300");
    FAILS(RUN(kernel, ONE_THREAD, gj_fixed(INOUT(x)), gj_int(1)), GJ_ERROR_USAGE,
          "(int *x) cannot be fixed");
}

TEST(a_kernel_has_a_bounded_number_of_fixed_images) {
    gj_module *module = compile("__global__ void k(int *x, int i) { *x = 3 * i; }", NULL);
    for (int i = 0; i <= 64; i++)
        CHECK(result_of_kernel(module, "k", gj_fixed(gj_int(i))) == 3 * i);
    double seconds = seconds_generating(module);
    for (int i = 0; i < 200; i++)
        CHECK(result_of_kernel(module, "k", gj_fixed(gj_int(i))) == 3 * i);
    CHECK(seconds_generating(module) == seconds);
}

TEST(what_a_device_lacks_costs_only_the_kernels_that_use_it) {
    gj_context *cpu = gj_open(&(gj_options){.device = "cpu"});
    gj_module *module = gj_compile(
        cpu,
        "__device__ int odd() { int x; asm(\"mov.u32 %0, %%pm0;\" : \"=r\"(x)); return x; }\n"
        "__global__ void special(int *x, int i) { *x = odd(); }\n"
        "__global__ void plain(int *x, int i) { x[i] = 5; }\n",
        NULL);
    CHECK(module && gj_kernel_count(module) == 1 &&
          strstr(gj_warnings(module), "'special' is skipped"));
    REFUSED(gj_get_kernel(module, "special"), GJ_ERROR_COMPILE, "kernel.cu:1:", "inline PTX",
            "kernel.cu:2");
    CHECK(result_of_kernel(module, "plain", gj_int(0)) == 5);
    OK(gj_close(cpu));
}

/* Loading the second kernel's code would wait for the first. */
TEST(a_running_kernel_may_wait_for_one_that_was_never_launched) {
    need_gpu();
    gj_kernel *wait = kernel_of(
        "__global__ void k(volatile int *flag) { for (long t = clock64(); !*flag && clock64() - t < 1L << 33;); flag[1] = *flag; }");
    gj_kernel *set = kernel_of("__global__ void k(int *flag) { *flag = 1; }");
    gj_stream *streams[] = {gj_stream_create(device()), gj_stream_create(device())};
    int flags[2] = {0}, *flag = upload(flags, sizeof flags);
    OK(RUN(wait, ((gj_shape){.items = {1}, .stream = streams[0]}), gj_ptr(flag)));
    OK(RUN(set, ((gj_shape){.items = {1}, .stream = streams[1]}), gj_ptr(flag)));
    OK(gj_stream_destroy(streams[0]));
    OK(gj_stream_destroy(streams[1]));
    OK(gj_copy(device(), flags, flag, sizeof flags));
    CHECK(flags[1] == 1);
}

TEST(stack_bytes_sets_how_deep_recursion_may_go) {
    const char *source =
        "__device__ int depth(int n, int *x) { int here = n; return n ? depth(n - 1, &here) + *x - here : 0; }"
        "__global__ void k(int *x, int n) { *x = n + 1; *x = depth(n, x); }";
    gj_module *small = compile(source, &(gj_compile_options){.stack_bytes = 1024});
    int x = 0;
    CHECK(result_of_kernel(small, "k", gj_int(3)) == 3);
    FAILS(RUN(gj_get_kernel(small, "k"), ONE_THREAD, INOUT(x), gj_int(100)), GJ_ERROR_EXCEPTION,
          "thread's 1024 bytes");
    gj_module *large = compile(source, &(gj_compile_options){.stack_bytes = 64 << 10});
    CHECK(result_of_kernel(large, "k", gj_int(250)) == 250);
    REFUSED(gj_compile(device(), source, &(gj_compile_options){.stack_bytes = -1}), GJ_ERROR_USAGE,
            "stack_bytes");
}
