/* What C leaves undefined has a GPU's value on every device, and deletes no code. The expected
 * values are nvcc's, on an H100. */
#include "../test.h"

/* Each is computed with `z` as the constant 0, and as an argument. */
static const struct {
    const char *value;
    long long expected;
} undefined_values[] = {
    {"(1u << (32 + z)) - 1", 4294967295},
    {"0xffffffffu >> (32 + z)", 0},
    {"1 << (33 + z)", 0},
    {"1 << (z - 1)", 0},
    {"-8 >> (40 + z)", -1},
    {"1ull << (64 + z)", 0},
    {"-1ll >> (100 + z)", -1},
    {"(unsigned)(z - 1.f)", 0},
    {"(int)(3e9f + z)", INT32_MAX},
    {"(int)(-1e300 + z)", INT32_MIN},
    {"(unsigned)(1e20 + z)", UINT32_MAX},
    {"(long long)(1e30f + z)", INT64_MAX},
    {"(int)(z / 0.f)", 0},
    {"(int)(z / 0.)", INT32_MIN},
    {"(long long)(z / 0.f)", INT64_MIN},
    {"(unsigned long long)(z / 0.f)", INT64_MIN},
    {"__clz(z)", 32},
    {"__float_as_int(fmaxf(z * -1.f, z))", 0},
    {"__double_as_longlong(fmin(z * 1., z * -1.))", INT64_MIN},
    {"abs(INT_MIN + z)", INT32_MIN},
    {"(INT_MAX + z) + 1 < 0", 1},
    {"({ unsigned long long x = 3, s = 127 + z; x << (s & 63) | x >> (-s & 63); })", INT64_MIN + 1},
    {"({ int unset; if (z) unset = 1; unset == 5 || unset != 5; })", 1},
    {"({ int unset[4]; unset[z] = 1; int x = unset[2]; x == 5 || x != 5; })", 1},
    {"({ unsigned sum = 0; _Pragma(\"unroll\") for (int s = 0; s <= 32; s += 8)"
     "   sum += (0x01020304u + z) >> s & 255; sum; })",
     10},
    {"({ float a = 1.1f + z, b = 0.7f, p = a * b; __float_as_int(p - a * b); })", 0},
};

TEST(undefined_values_are_the_gpu_s_whether_constant_or_not) {
    enum { COUNT = COUNT_OF(undefined_values) };
    const char *body = "";
    for (int i = 0; i < COUNT; i++)
        body = text("%s { long long v = %s; if (v == %lluull) out[%d] = 1; else out[%d] = 2; }\n",
                    body, undefined_values[i].value, undefined_values[i].expected, i, i);
    const char *const forms[] = {"int z", "int unused", "int unused"};
    const char *const zeros[] = {"", "int z = 0;", "enum { z };"};
    for (size_t form = 0; form < 2 * COUNT_OF(forms); form++) {
        int out[COUNT];
        gj_module *module = compile(text("__global__ void k(int *out, %s) { %s\n%s }",
                                         forms[form / 2], zeros[form / 2], body),
                                    &(gj_compile_options){.unchecked = form % 2});
        OK(RUN(gj_get_kernel(module, "k"), ONE_THREAD, OUT(out), gj_int(0)));
        for (int i = 0; i < COUNT; i++) {
            note(text("%s %s", zeros[form / 2], undefined_values[i].value));
            CHECK(out[i] == 1);
        }
    }
}

TEST(a_function_without_a_return_deletes_nothing) {
    int out[2] = {0};
    OK(RUN(kernel_of("__device__ int f(int x) { if (x) return 1; }"
                     "__global__ void k(int *out, int x) { out[f(x) ? 0 : 0] = 3; out[1] = 4; }"),
           ONE_THREAD, OUT(out), gj_int(0)));
    CHECK(out[0] == 3 && out[1] == 4);
}

TEST(an_unchecked_division_by_zero_has_a_value) {
    int out[4] = {0};
    gj_module *module =
        compile("__global__ void k(int *out, int x, int z) { int none = 0;"
                "  out[0] = x / z, out[1] = x % z, out[2] = x / none, out[3] = x % none; }",
                &(gj_compile_options){.unchecked = true});
    OK(RUN(gj_get_kernel(module, "k"), ONE_THREAD, OUT(out), gj_int(7), gj_int(0)));
    CHECK(out[0] == -1 && out[1] == -1 && out[2] == -1 && out[3] == -1);
}

TEST(an_atomic_sum_of_floats_flushes_subnormals) {
    float x[2] = {0};
    OK(RUN(
        kernel_of("__global__ void k(float *x, float tiny) { atomicAdd(x, tiny); x[1] += tiny; }"),
        ONE_THREAD, INOUT(x), gj_float(1e-40)));
    CHECK((x[0] == 0 || on_opencl()) && x[1] == 1e-40F);
}

TEST(printf_prints_every_length_as_the_host_does) {
#define LINES \
    printf("%zu bytes in %s|%td|%jd|%d\n", (size_t)5000000000ULL, "x", (ptrdiff_t)-3, (intmax_t)4, \
           5); \
    printf("%*d|%.*f|%-*.*s|%.*f|%d\n", 5, 42, two, 3.14159, 6, two, "abc", -two, 0.5, 2); \
    printf("%hhd|%hhu|%hd|%Lf|%lc|%%|%zx\n", 300, -two, 70000, (long double)1.5, 'a', (size_t)-1); \
    printf(two > 1 ? "%zu %d\n" : "%zx %d\n", (size_t)1 << 40, two);
#define QUOTED(...) #__VA_ARGS__
#define EXPANDED(...) QUOTED(__VA_ARGS__)
    int two = 2;
    LINES /* NOLINT(clang-diagnostic-format): the narrowing is what is tested */
        const char *expected = text("%s", take_output());
    OK(RUN(kernel_of("__global__ void k(int two) {" EXPANDED(LINES) "}"), ONE_THREAD, gj_int(two)));
    OK(gj_sync(device()));
    const char *printed = take_output();
    note(printed);
    CHECK(strstr(expected, "5000000000") && strcmp(printed, expected) == 0);
}

TEST(math_constants_have_their_values) {
    float out[5] = {0};
    OK(RUN(
        kernel_of("#include <math_constants.h>\n__global__ void k(float *out) {"
                  "out[0] = CUDART_PIO4_F, out[1] = CUDART_THIRD_F, out[2] = CUDART_MIN_DENORM_F;"
                  "out[3] = CUDART_SQRT_2OPI, out[4] = __float_as_int(CUDART_NAN_F) == INT_MAX; }"),
        ONE_THREAD, OUT(out)));
    CHECK(out[0] == (float)M_PI_4 && out[1] == 1 / 3.F && out[2] == 0x1p-149F &&
          out[3] == (float)sqrt(M_2_PI) && out[4] == 1);
}

TEST(an_initial_address_may_be_packed) {
    int out = 0;
    OK(RUN(kernel_of("__device__ int g = 5; struct __attribute__((packed)) P { char tag; int *p; };"
                     "__device__ P both = {9, &g};"
                     "__global__ void k(int *out) { *out = both.tag + *both.p; }"),
           ONE_THREAD, OUT(out)));
    CHECK(out == 14);
}
