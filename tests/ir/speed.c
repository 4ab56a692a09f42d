/* What makes kernels fast must be seen in their code, and must change no result. */
#include "../test.h"

#define FLAT "int i = blockIdx.x * blockDim.x + threadIdx.x; "

/* Each stays within w * h elements, and reaches the last. */
TEST(ordinary_kernels_need_no_check) {
    static const char *const bodies[] = {
        FLAT "if (i < w * h) { int r = i / w, c = i % w; y[c * h + r] = x[r * w + c]; }",
        FLAT "if (i < w * h) y[i] = x[i / w == h - 1 ? i : i + w];",
        FLAT "if (i < w * h) y[i] = x[i % w == 0 ? i : i - 1] + x[i];",
        FLAT "if (i < w * h) { int r = i / w, c = i - r * w; y[i] = x[c > 0 ? i - 1 : i] + x[i]; }",
        FLAT
        "if (i < w * h) { int r = i / w, c = i - r * w; y[i] = x[c == 0 ? i : i - 1] + x[i]; }",
        FLAT
        "bool inside = i < w * h; float v = inside ? x[i] : 0; __syncthreads(); if (inside) y[i] = v;",
        FLAT "if (i < w * h) y[i] = x[min(max(i - 2, 0), w * h - 1)] + x[min(i + 2, w * h - 1)];",
        FLAT "if (i < w * h) y[i] = x[(i + 7) % (w * h)];",
        FLAT "for (int j = i; j < w * h; j += blockDim.x * gridDim.x) y[j] = x[j];"};
    float x[12 * 9] = {0}, y[12 * 9];
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        note(bodies[i]);
        gj_module *module = compile(
            text("__global__ void k(float *y, const float *x, int w, int h) { %s }", bodies[i]),
            NULL);
        gj_kernel *kernel = gj_get_kernel(module, "k");
        CHECK(gj_describe_kernel(kernel)); /* which makes the code without checks */
        double generating = gj_compile_times(module)->generate;
        OK(RUN(kernel, BLOCKS(4, 32), OUT(y), IN(x), gj_int(12), gj_int(9)));
        CHECK(generating > 0 && gj_compile_times(module)->generate == generating);
        FAILS(RUN(kernel, BLOCKS(4, 32), OUT(y), gj_in(x, sizeof x - sizeof *x), gj_int(12),
                  gj_int(9)),
              GJ_ERROR_EXCEPTION, "x[107]");
    }
}

TEST(a_size_that_keeps_growing_is_caught_where_it_goes_too_far) {
    gj_kernel *kernel = kernel_of("__global__ void k(int *x, int n) { x[n] = 1; }");
    int *x = upload(NULL, 3000 * sizeof(int));
    for (int n = 0; n <= 3000; n++) {
        OK(RUN(kernel, ONE_THREAD, gj_ptr(x), gj_int(n)));
        if (n == 2999) OK(gj_sync(device()));
    }
    FAILS(gj_sync(device()), GJ_ERROR_EXCEPTION, "x[3000]");
}

TEST(a_register_tile_needs_no_pragma) {
    const char *ptx = ptx_of(slurp("bench/kernels/register_tile.cu", NULL), "sm_80", NULL);
    CHECK(strstr(ptx, "fma.rn.f32") && !strstr(ptx, "__local_depot"));
}

TEST(the_logarithm_of_a_power_s_base_is_taken_before_the_loop) {
    need_libdevice();
    const char *ptx = ptx_of("__global__ void k(float *x, float base, int n) {\n"
                             "    for (int i = 0; i < n; i++) x[i] = powf(base, x[i]); }",
                             "sm_80", &(gj_compile_options){.unchecked = true});
    CHECK(strstr(ptx, "rcp.approx") &&
          !strstr(strstr(strstr(ptx, "ret;"), "ld.global"), "rcp.approx"));
}

/* Rows of 13 leave vectors whole, partly used and empty. */
TEST(threads_that_return_early_store_nothing_and_disturb_no_other) {
    gj_kernel *kernel = kernel_of("__global__ void k(int *x, int n, int rounds) { " FLAT
                                  "    if (i >= n || i % 13 == 12) return;\n"
                                  "    int sum = i;\n"
                                  "    for (int r = 0; r < rounds; r++) sum = sum * 3 + x[i];\n"
                                  "    x[i] = sum; }");
    int x[128];
    for (int i = 0; i < 128; i++) x[i] = 1;
    OK(RUN(kernel, BLOCKS(2, 64), INOUT(x), gj_int(99), gj_int(2)));
    for (int i = 0; i < 128; i++) CHECK(x[i] == (i >= 99 || i % 13 == 12 ? 1 : 9 * i + 4));
}

TEST(a_root_under_a_condition_is_taken_only_there) {
    const char *source = "__global__ void k(float *x) { float d = *x; *x = d > 0 ? sqrtf(d) : 1; }";
    const char *ptx = ptx_of(source, "sm_80", &(gj_compile_options){.unchecked = true});
    CHECK(strstr(ptx, "bra") && strstr(ptx, "bra") < strstr(ptx, "sqrt.rn.f32"));
    float x[] = {9, -4};
    for (int i = 0; i < 2; i++) OK(RUN(kernel_of(source), ONE_THREAD, INOUT(x[i])));
    CHECK(x[0] == 3 && x[1] == 1);
}

TEST(three_parts_of_a_float4_are_one_read) {
    const char *source =
        "__global__ void k(float *y, const float4 *x) { float4 v = *x; *y = v.x - v.y * v.z; }";
    CHECK(strstr(ptx_of(source, "sm_80", NULL), ".v4."));
    float y = 0, x[] = {20, 3, 5, 7};
    OK(RUN(kernel_of(source), ONE_THREAD, OUT(y), IN(x)));
    CHECK(y == 5);
}

TEST(recursion_keeps_small_variables_in_registers) {
    const char *source =
        "struct V { int a, b, c; };\n"
        "__device__ V walk(V v, unsigned *seed, int depth) {\n"
        "    *seed = *seed * 3 + 1; v.a += *seed % 5; if (!depth) return v;\n"
        "    V l = walk(v, seed, depth - 1), r = walk(V{v.c, v.a, v.b}, seed, depth - 1);\n"
        "    return V{l.a + r.b, l.b - r.c, v.a}; }\n"
        "__global__ void k(int *x, int depth) { unsigned seed = 1; V v = walk(V{1, 2, 3}, &seed, depth);\n"
        "    x[0] = v.a, x[1] = v.b, x[2] = v.c, x[3] = seed; }";
    int x[4];
    CHECK(!strstr(ptx_of(source, "sm_80", &(gj_compile_options){.unchecked = true}),
                  "__local_depot"));
    OK(RUN(kernel_of(source), ONE_THREAD, OUT(x), gj_int(1)));
    CHECK(x[0] == 13 && x[1] == 0 && x[2] == 5 && x[3] == 40);
}

TEST(two_pointers_to_one_variable_stay_pointers) {
    int x[2];
    OK(RUN(
        kernel_of(
            "__device__ __noinline__ int f(int *a, int *b) { *a = 1; *b = 2; return *a; }\n"
            "__global__ void k(int *x) { int u = 0, v = 0; x[0] = f(&u, &u); x[1] = f(&u, &v) * 10 + v; }"),
        ONE_THREAD, OUT(x)));
    CHECK(x[0] == 2 && x[1] == 12);
}

TEST(an_unfolded_recursion_keeps_its_values_and_its_lines) {
    gj_kernel *kernel =
        kernel_of("__device__ int sum(const int *x, int from, int to) {\n"
                  "    if (to - from == 1) return x[from];\n"
                  "    return sum(x, from, (from + to) / 2) + sum(x, (from + to) / 2, to); }\n"
                  "__global__ void k(int *x, int n) { *x = sum(x, 0, n); }");
    for (int n = 1; n <= 8; n++) {
        int x[] = {1, 2, 3, 4, 5, 6, 7, 8};
        OK(RUN(kernel, ONE_THREAD, INOUT(x), gj_int(n)));
        CHECK(*x == n * (n + 1) / 2);
        FAILS(RUN(kernel, ONE_THREAD, gj_inout(x, sizeof *x * (size_t)n), gj_int(n + 1)),
              GJ_ERROR_EXCEPTION, ":2:", text("x[%d]", n));
    }
}

/* The threads of a warp come back from different depths, into a loop whose counter they share. */
TEST(a_loop_around_a_recursion_gives_the_same_with_and_without_checks) {
    enum { SIDE = 256, BYTES = SIDE * SIDE * sizeof(float) };
    const char *source = slurp("bench/kernels/recursive_tracer.cu", NULL);
    void *images[] = {scratch(BYTES), scratch(BYTES)};
    for (int unchecked = 0; unchecked < 2; unchecked++)
        OK(RUN(gj_get_kernel(compile(source, &(gj_compile_options){.unchecked = unchecked}), NULL),
               ((gj_shape){.grid = {SIDE / 16, SIDE / 16}, .block = {16, 16}}),
               gj_out(images[unchecked], BYTES), gj_int(SIDE), gj_int(8)));
    CHECK(*(float *)images[0] > 1 && memcmp(images[0], images[1], BYTES) == 0);
}

static const char *repeated(const char *start, const char *line, int count, const char *end) {
    char *all = scratch(strlen(start) + (strlen(line) + 16) * (size_t)count + strlen(end) + 1),
         *at = stpcpy(all, start);
    for (int i = 0; i < count; i++) at += sprintf(at, line, i);
    stpcpy(at, end);
    return all;
}

TEST(a_kernel_of_many_barriers_runs) {
    gj_kernel *kernel = kernel_of(repeated(
        "__global__ void k(int *x, int n) { __shared__ int s[8]; int t = threadIdx.x, v = t;\n",
        "s[t] = v + %d; __syncthreads(); v = s[(t + 1) %% 8]; __syncthreads();\n", 41,
        "x[t * n] = v; }"));
    int x[8];
    OK(RUN(kernel, BLOCKS(1, 8), OUT(x), gj_int(1)));
    for (int t = 0; t < 8; t++) CHECK(x[t] == (t + 41) % 8 + 40 * 41 / 2);
}

TEST(a_kernel_of_many_accesses_runs_and_is_checked) {
    enum { LINES = 600 };
    gj_kernel *kernel = kernel_of(repeated(
        "__global__ void k(int *y, const int *x, int n) { __shared__ int s[2]; int own[2] = {5, 6}, t = threadIdx.x;\n",
        "y[t + %1$d * n] = x[t + %1$d * n] + 1;\n", LINES,
        "s[t] = own[x[t] % 2]; __syncthreads(); atomicAdd(y, s[1 - t]); }"));
    int x[2 * LINES], y[2 * LINES];
    for (int i = 0; i < 2 * LINES; i++) x[i] = i;
    OK(RUN(kernel, BLOCKS(1, 2), OUT(y), IN(x), gj_int(2)));
    for (int i = 0; i < 2 * LINES; i++) CHECK(y[i] == (i ? i + 1 : 12));
    FAILS(RUN(kernel, BLOCKS(1, 2), OUT(y), gj_in(x, sizeof x - 4), gj_int(2)), GJ_ERROR_EXCEPTION,
          ":601:", "x[1199]");
}

TEST_BESIDE(a_kernel_of_too_many_accesses_is_refused_with_a_line) {
    const char *source = repeated("__global__ void k(int *x) {\n", "x[%d] = 1;\n", 16385, "}");
    REFUSED(gj_compile(device(), source, NULL), GJ_ERROR_COMPILE,
            ":16386:", "more than 16384 accesses");
}

#define BIG \
    "struct Big { int head; TYPE m[COUNT]; }; __device__ TYPE get(Big b, int i) { return b.m[i]; }"

TEST(a_struct_argument_that_is_only_read_is_not_copied) {
    static const struct {
        const char *body;
        bool is_copied;
        int result;
    } rows[] = {{"*x = p.m[*x];", false, 70},
                {"*x = get(p, *x);", false, 70},
                {"int s = 0; for (int i = 0; i < *x; i++) s += p.m[i]; *x = s;", false, 210},
                {"p.m[p.head] = 1; *x = p.m[*x];", true, 1},
                {"Big q = p; q.m[p.head] = 1; *x = p.m[*x] + q.m[*x];", true, 71},
                {"Big q = p; p.m[q.head] = 1; *x = p.m[*x] + q.m[*x];", true, 71}};
    struct {
        int head, m[99];
    } big = {7, {0}};
    for (int i = 0; i < 99; i++) big.m[i] = 10 * i;
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        const char *source = text(BIG "__global__ void k(Big p, int *x) { %s }", rows[i / 2].body);
        gj_compile_options options = {.unchecked = i % 2,
                                      .defines = (const char *[]){"TYPE=int", "COUNT=99", NULL}};
        int x[1] = {7};
        note(source);
        CHECK((strstr(ptx_of(source, "sm_80", &options), "st.local") != NULL) ==
              rows[i / 2].is_copied);
        OK(RUN(gj_get_kernel(compile(source, &options), "k"), BLOCKS(1, 1),
               gj_struct(&big, sizeof big), INOUT(x)));
        CHECK(*x == rows[i / 2].result);
    }
}

TEST(structs_and_arrays_are_copied_and_cleared_in_words) {
    static const char source[] = BIG
        "__global__ void k(Big *x, int i) { TYPE zeros[COUNT] = {}; zeros[i] = 5; x[1] = x[0]; x[2].m[0] = zeros[i - 1] + zeros[i]; }";
    static const struct {
        const char *type;
        size_t bytes, count;
    } rows[] = {{"int", 4, 2},   {"int", 4, 31},  {"int", 4, 32},      {"int", 4, 301},
                {"long", 8, 14}, {"long", 8, 99}, {"__int128", 16, 7}, {"__int128", 16, 40}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        gj_compile_options options = {.defines =
                                          (const char *[]){text("TYPE=%s", rows[i].type),
                                                           text("COUNT=%zu", rows[i].count), NULL}};
        size_t bytes = rows[i].bytes * (rows[i].count + 1);
        char *x = memset(scratch(3 * bytes), 0, 3 * bytes);
        for (size_t at = 0; at < bytes; at++) x[at] = (char)(at * 7 + 1);
        const char *ptx = ptx_of(source, "sm_80", &options);
        note(ptx);
        CHECK(!strstr(ptx, ".local.b8") && !strstr(ptx, ".global.b8") && !strstr(ptx, ".u8 \t"));
        OK(RUN(gj_get_kernel(compile(source, &options), "k"), BLOCKS(1, 1), gj_inout(x, 3 * bytes),
               gj_int((int64_t)rows[i].count - 1)));
        CHECK(!memcmp(x + rows[i].bytes, x + bytes + rows[i].bytes, bytes - rows[i].bytes) &&
              !x[2 * bytes] && x[2 * bytes + rows[i].bytes] == 5);
    }
}
