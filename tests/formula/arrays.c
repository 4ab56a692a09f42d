/* Elementwise kernels and reductions. */
#include "../test.h"

#define MAP(kernel, count, ...) gj_map(kernel, count, NULL, GJ_ARGS(__VA_ARGS__))
#define REDUCE(kernel, count, result, ...) \
    gj_reduce(kernel, count, NULL, &(result), sizeof(result), GJ_ARGS(__VA_ARGS__))

static const size_t lengths[] = {0, 1, 2, 255, 257, 4095, 4096, 4097, 1 << 20, (1 << 20) + 777};

static gj_kernel *elementwise(const char *params, const char *statement) {
    gj_kernel *kernel = gj_elementwise(device(), params, statement, NULL);
    CHECK(kernel && !*gj_warnings(gj_get_module(kernel)));
    return kernel;
}

static gj_kernel *sum_of(const char *params, const char *type, const char *map) {
    gj_kernel *kernel = gj_reduction(device(), params, type, map, "a + b", "0", NULL);
    CHECK(kernel && !*gj_warnings(gj_get_module(kernel)));
    return kernel;
}

TEST(arrays_of_any_length_are_mapped) {
    gj_kernel *power = elementwise("const float *x, int n, float *y", "y[i] = pow(x[i], n)");
    for (size_t l = 0; l < COUNT_OF(lengths); l++) {
        size_t n = lengths[l], bytes = (n + 1) * sizeof(float);
        float *x = random_floats(n + 1), *y = scratch(bytes), *on_device = upload(NULL, bytes);
        OK(MAP(power, n, gj_ptr(upload(x, bytes)), gj_int(3), gj_ptr(on_device)));
        OK(gj_copy(device(), y, on_device, bytes));
        for (size_t i = 0; i < n; i++) CHECK(near(y[i], (double)x[i] * x[i] * x[i], 1e-6));
        CHECK(y[n] == 0);
        OK(MAP(power, n, gj_in(x, bytes), gj_int(2), gj_out(y, bytes)));
        for (size_t i = 0; i < n; i++) CHECK(near(y[i], (double)x[i] * x[i], 1e-6));
    }
}

TEST(arrays_may_overlap_and_a_statement_may_leave_early) {
    enum { N = 1 << 20 };
    gj_kernel *kernel = elementwise("const int *x, int *y, int *z",
                                    "if (i % 3 == 0) return; if (i % 3 == 1) continue;\n"
                                    "int old = x[i]; y[i] = old + 7; z[i] = x[i]; // no semicolon");
    int *z = scratch(N * sizeof *z);
    for (int same = 0; same < 2; same++) {
        void *x = upload(NULL, N * sizeof *z), *out = upload(NULL, N * sizeof *z);
        void *y = same ? x : upload(NULL, N * sizeof *z);
        OK(MAP(kernel, N, gj_ptr(x), gj_ptr(y), gj_ptr(out)));
        OK(gj_copy(device(), z, same ? out : y, N * sizeof *z));
        for (int i = 0; i < N; i++) CHECK(z[i] == (i % 3 == 2 ? 7 : 0));
    }
}

/* Each names y's elements in a second way, which no comparison of the arguments can see. */
TEST(arrays_may_be_reached_through_other_pointers) {
    enum { N = 1 << 20 };
    static const char *const ways[][2] = {{"int **p", "(*p)"},
                                          {"int *const *p", "(*p)"},
                                          {"const Box *p", "p->inner[0]"},
                                          {"int *(*p)[1]", "(**p)"},
                                          {"const char *p", "kept"}};
    gj_compile_options options = {.prelude = "typedef struct { int *inner[1]; } Box;"};
    int *y = upload(NULL, N * sizeof *y), *result = scratch(N * sizeof *y);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        bool is_variable = i + 1 == COUNT_OF(ways);
        if (is_variable) options.prelude = "__device__ int *kept;";
        note(ways[i][0]);
        gj_kernel *kernel =
            gj_elementwise(device(), text("%s, int *y", ways[i][0]),
                           text("y[i] = 1, %s[i] = 2, y[i] += 1", ways[i][1]), &options);
        if (is_variable)
            OK(gj_copy(device(), gj_get_global(gj_get_module(kernel), "kept", NULL), &y, sizeof y));
        OK(MAP(kernel, N, gj_ptr(upload(&y, sizeof y)), gj_ptr(y)));
        OK(gj_copy(device(), result, y, N * sizeof *y));
        for (int k = 0; k < N; k++) CHECK(result[k] == 3);
        CHECK(!strstr(gj_dump(gj_get_module(kernel), GJ_STAGE_IR), "noalias"));
    }
    CHECK(strstr(gj_dump(gj_get_module(elementwise("const float2 *x, float *y", "y[i] = x[i].y")),
                         GJ_STAGE_IR),
                 "noalias"));
}

TEST(arrays_of_any_length_are_reduced) {
    gj_kernel *dot = sum_of("const float *x, const float *y", "double", "(double)x[i] * y[i]");
    gj_kernel *most =
        gj_reduction(device(), "const float *x", "float", "x[i]", "max(a, b)", "-INFINITY", NULL);
    for (size_t l = 0; l < COUNT_OF(lengths); l++) {
        size_t n = lengths[l], bytes = n * sizeof(float);
        float *x = random_floats(n), *y = random_floats(n), largest = -INFINITY, found = 0;
        double expected = 0, total = 1;
        for (size_t i = 0; i < n; i++)
            expected += (double)x[i] * y[i], largest = fmaxf(largest, x[i]);
        OK(REDUCE(dot, n, total, gj_ptr(upload(x, bytes)), gj_in(y, bytes)));
        OK(REDUCE(most, n, found, gj_in(x, bytes)));
        CHECK(near(total, expected, 1e-9) && found == largest);
    }
}

/* Composing functions is associative, but not commutative. */
TEST(arrays_are_reduced_in_order) {
    gj_compile_options options = {.prelude =
                                      "struct Line { unsigned slope, offset; long pad[PAD]; };"};
    for (int pad = 1; pad <= 15; pad += 14) {
        options.defines = (const char *[]){text("PAD=%d", pad), "n=1", "k=2", "total=3", NULL};
        gj_kernel *compose =
            gj_reduction(device(), "", "Line", "{2 * i + 1, i}",
                         "{a.slope * b.slope, a.offset * b.slope + b.offset}", "{1, 0}", &options);
        unsigned found[32], slope = 1, offset = 0, n = 300001;
        for (unsigned i = 0; i < n; i++) slope *= 2 * i + 1, offset = offset * (2 * i + 1) + i;
        OK(gj_reduce(compose, n, NULL, found, 8 + 8 * (size_t)pad, NULL, 0));
        CHECK(found[0] == slope && found[1] == offset);
    }
}

TEST(arrays_sum_to_the_same_bits_on_every_run_and_device) {
    enum { N = 3000017 };
    const float *x = random_floats(N);
    gj_context *cpu = gj_open(&(gj_options){.device = "cpu"});
    gj_kernel *sum = sum_of("const float *x", "float", "x[i]");
    gj_kernel *on_cpu = gj_reduction(cpu, "const float *x", "float", "x[i]", "a + b", "0", NULL);
    float first = 0, again = 0;
    double exact = 0;
    for (size_t i = 0; i < N; i++) exact += x[i];
    OK(REDUCE(on_cpu, N, first, gj_in(x, N * sizeof *x)));
    OK(gj_close(cpu));
    CHECK(fabs(first - exact) < 1e-2);
    void *on_device = upload(x, N * sizeof *x);
    for (int run = 0; run < 10; run++) {
        OK(REDUCE(sum, N, again, gj_ptr(on_device)));
        CHECK(again == first);
    }
}

TEST(arrays_may_have_more_than_four_billion_elements) {
    need_gpu();
    size_t n = ((size_t)1 << 32) + 12345;
    void *bytes = gj_alloc(device(), n);
    if (!bytes) skip_test("too little memory");
    uint64_t total = 0;
    OK(MAP(elementwise("char *x", "x[i] = i >> 32 ? 100 : 1"), n, gj_ptr(bytes)));
    gj_kernel *sum = sum_of("const char *x", "uint64_t", "x[i]");
    OK(REDUCE(sum, n, total, gj_ptr(bytes)));
    CHECK(total == n + 99 * (size_t)12345);
    FAILS(REDUCE(sum, n + 1, total, gj_ptr(bytes)), GJ_ERROR_EXCEPTION, text("x[%zu]", n));
    OK(gj_free(device(), bytes));
}

TEST(arrays_are_checked_in_the_user_s_own_text) {
    gj_kernel *shift = elementwise("const float *x, float *y", "y[i] = x[i + 1]");
    for (size_t n = 10; n < 3000000; n = n == 10 ? 1 << 20 : 3000000) {
        OK(MAP(shift, n, gj_ptr(upload(NULL, 4 * n)), gj_ptr(upload(NULL, 4 * n))));
        FAILS(gj_sync(device()), GJ_ERROR_EXCEPTION,
              text("<statement>:1:8: out-of-bounds read of x[%zu]", n),
              "\ny[i] = x[i + 1]\n       ^\n  in elementwise");
    }
    int x[3] = {1, 0, 1}, result = 42;
    gj_kernel *sum = sum_of("const int *x", "int", "6 / x[i]");
    FAILS(REDUCE(sum, 3, result, IN(x)), GJ_ERROR_EXCEPTION, "<map>:1:3: integer division by zero");
    CHECK(result == 42 && gj_last_error()->frame_count == 1);
    OK(REDUCE(sum, 1, result, IN(x)));
    CHECK(result == 6);
}

TEST(arrays_report_mistakes_in_the_user_s_own_text) {
    const char *const rows[][3] = {
        {"flaot *x", "x[i] = 1",
         "<params>:1:1: error: unknown type 'flaot'; did you mean 'float'?"},
        {"float *x", "x[i] = 1;\nx[i] = z", "<statement>:2:8: error: unknown name 'z'"},
        {"float *x", "x[i] = ", "<statement>:1:6: error: expected an expression"},
        {"float *x", "if (i) { x[i] = 1;", "<statement>:1:8: error: this '{' is never closed"},
        {"float *x", "x[i] = 1; }", "<statement>:1:11: error: this '}' closes nothing"},
        {"float *x,", "x[i] = 1", "<params>:1:9: error:"},
        {"float *x, int i", "x[i] = 1", "<params>:1:15: error: 'i' is already declared"},
        {"float *x", "i = 1", "<statement>:1:3: error: this is const"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        REFUSED(gj_elementwise(device(), rows[i][0], rows[i][1], NULL), GJ_ERROR_COMPILE,
                rows[i][2]);
        CHECK(!strstr(gj_last_error()->message, "built-in") &&
              gj_last_error()->frames[0].file[0] == '<');
    }
    REFUSED(gj_reduction(device(), "int *x", "int", "x[i]", "a + c", "0",
                         &(gj_compile_options){.name = "sum"}),
            GJ_ERROR_COMPILE, "sum<combine>:1:5: error: unknown name 'c'");
    REFUSED(gj_reduction(device(), "int *x", "itn", "x[i]", "a + b", "0", NULL), GJ_ERROR_COMPILE,
            "<type>:1:1");
    REFUSED(gj_reduction(device(), "", "struct { char x[129]; }", "{}", "a", "{}", NULL),
            GJ_ERROR_COMPILE, "<type>", "at most 128 bytes");
    REFUSED(gj_reduction(device(), "float r, float i", "float", "r * i", "a + b", "0", NULL),
            GJ_ERROR_COMPILE, "<params>:1:16: error: 'i' is already declared");
    REFUSED(gj_elementwise(device(), "int *x", NULL, NULL), GJ_ERROR_USAGE, "<statement> is NULL");
    gj_kernel *warned = gj_elementwise(device(), "int *x", "float *p = x", NULL);
    const char *warning = strstr(gj_warnings(gj_get_module(warned)), "<statement>:1:12: warning");
    CHECK(warning && !strstr(warning + 30, "warning"));
}

TEST(arrays_refuse_wrong_arguments) {
    float x[4] = {0};
    double wide = 0;
    gj_kernel *fill = elementwise("float *x, float a", "x[i] = a"),
              *sum = sum_of("float *x", "float", "x[i]");
    FAILS(MAP(fill, 4, OUT(x)), GJ_ERROR_USAGE, "elementwise takes 2 arguments, not 1");
    FAILS(MAP(fill, 0, OUT(x), gj_int(1)), GJ_ERROR_USAGE, "argument 2 (float a) needs gj_float");
    FAILS(MAP(fill, (size_t)-1, OUT(x), gj_float(1)), GJ_ERROR_USAGE, "negative");
    FAILS(MAP(sum, 4, OUT(x)), GJ_ERROR_USAGE, "did not come from gj_elementwise");
    FAILS(REDUCE(fill, 4, wide, IN(x)), GJ_ERROR_USAGE, "did not come from gj_reduction");
    FAILS(REDUCE(sum, 4, wide, IN(x)), GJ_ERROR_USAGE, "has 8 bytes", "has 4");
    FAILS(gj_reduce(sum, 4, NULL, NULL, 4, GJ_ARGS(IN(x))), GJ_ERROR_USAGE, "host memory");
}

TEST(arrays_are_cached_by_their_texts) {
    const char *folder = scratch_path("formulas");
    for (int round = 0; round < 4; round++) {
        gj_context *context = gj_open(&(gj_options){.cache_dir = folder});
        gj_compile_options options = {.prelude =
                                          round == 3 ? "enum { K = 5 };" : "enum { K = 3 };"};
        gj_kernel *kernel =
            gj_elementwise(context, "int *x", round == 2 ? "x[i] = -K" : "x[i] = K", &options);
        int x = 0;
        OK(MAP(kernel, 1, OUT(x)));
        CHECK(x == (round == 3 ? 5 : round == 2 ? -3 : 3));
        CHECK(gj_compile_times(gj_get_module(kernel))->cached == (round == 1));
        OK(gj_close(context));
    }
}
