/* Each kind of bad access is caught and named, and good ones are left alone. */
#include "../test.h"

#define KERNEL(body) "__global__ void k(float *x, float *y, int i) {\n" body "\n}"

/* x has 8 elements and y has 4; the kernel runs with a good index, then with a bad one. */
static const struct Case {
    const char *source;
    int good, bad;
    gj_fault fault;
    const char *message;
} cases[] = {
    {KERNEL("  y[0] = x[i];"), 7, 8, GJ_FAULT_BOUNDS,
     "kernel.cu:2:10: out-of-bounds read of x[8]: x has 8 elements of 4 bytes\n  y[0] = x[i];\n         ^\n"},
    {KERNEL("y[i] = 1;"), 0, -1, GJ_FAULT_BOUNDS, "write of y[-1]: y has 4 elements"},
    {KERNEL("x[i * 65536] = 1;"), 0, 32768, GJ_FAULT_BOUNDS, "x[-2147483648]"},
    {KERNEL("atomicAdd(y + i, 1);"), 3, 4, GJ_FAULT_BOUNDS, "write of y[4]"},
    {KERNEL("atomicInc((unsigned *)y + i, 1);"), 3, 4, GJ_FAULT_BOUNDS,
     ":2:1: out-of-bounds write of y[4]"},
    {KERNEL("memcpy(y, x, i);"), 16, 17, GJ_FAULT_BOUNDS, "write of y[16] (17 bytes from y[0])"},
    {KERNEL("memset(x + 9, 0, i);"), 0, 1, GJ_FAULT_BOUNDS, "write of x[9]"},
    {KERNEL("sincosf(1, x, x + i);"), 7, 8, GJ_FAULT_BOUNDS, ":2:1: out-of-bounds write of x[8]"},
    {KERNEL("float *p = i ? NULL : x; p[2] = 1;"), 0, 1, GJ_FAULT_BOUNDS, "through a NULL pointer"},
    {KERNEL("__shared__ float tile[4][4]; tile[i][1] = 1; *y = tile[0][1];"), 0, 4, GJ_FAULT_BOUNDS,
     "tile[4][1]: tile has 16 elements"},
    {KERNEL("extern __shared__ double d[]; d[i] = 1; *y = d[0];"), 0, 8, GJ_FAULT_BOUNDS,
     "d[8]: d has 8 elements of 8"},
    {KERNEL("float a[4] = {0}; a[i] = 1; *y = a[0];"), 3, 4, GJ_FAULT_BOUNDS,
     "a[4]: a has 4 elements"},
    {KERNEL("float a[4] = {0}; if (i) *y = a[4];"), 0, 1, GJ_FAULT_BOUNDS,
     "a[4]: a has 4 elements"},
    {KERNEL("float a[4] = {0}; for (int j = 0; j <= 4; j++) if (i || j < 4) *y += a[j];"), 0, 1,
     GJ_FAULT_BOUNDS, "a[4]"},
    {"__device__ int g[3];" KERNEL("g[i]++;"), 2, 3, GJ_FAULT_BOUNDS, "g[3]: g has 3"},
    {"__constant__ short c[3];" KERNEL("*y = c[i];"), 2, 3, GJ_FAULT_BOUNDS,
     "c[3]: c has 3 elements of 2"},
    {KERNEL("int *m = (int *)malloc(12); m[i] = 1; free(m);"), 2, 3, GJ_FAULT_BOUNDS,
     "malloc()[3]"},
    {KERNEL("*y = (x + 100 - 200 * i)[-100 + 207 * i - 6];"), 1, 0, GJ_FAULT_BOUNDS, "x[-6]"},
    {KERNEL("(i & 1 ? y : x)[i] = 1;"), 6, 5, GJ_FAULT_BOUNDS, "y[5]"},
    {KERNEL("for (int j = 0; j < i; j++) { float *t = x; x = y; y = t; } x[5] = 1;"), 2, 3,
     GJ_FAULT_BOUNDS, "y[5]"},
    {KERNEL("for (float *p = x; p < x + i; p++) *p = 1;"), 8, 9, GJ_FAULT_BOUNDS, "x[8]"},
    {"struct V { int n; float *data; }; __device__ float at(const V *v, int i) { return v->data[i]; }" KERNEL(
         "V v = {4, y}; *x = at(&v, i);"),
     3, 4, GJ_FAULT_BOUNDS, "read of y[4]"},
    {"struct P { float a, b, c; };" KERNEL("((P *)x)[i].c = 1;"), 1, 2, GJ_FAULT_BOUNDS,
     "x[2]: x has 2 elements of 12"},
    {"__device__ __noinline__ float *next(float *p) { p[1] = 0; return p + 2; }" KERNEL(
         "next(next(y - 2 + i))[-1] = 1;"),
     2, 3, GJ_FAULT_BOUNDS, "called from k at kernel.cu:2:1"},
    {"__device__ float a(float *p) { return p[3]; } __device__ float b(float *p) { return p[4]; }" KERNEL(
         "*x = (i ? b : a)(y);"),
     0, 1, GJ_FAULT_BOUNDS, "read of y[4]"},
    {KERNEL(
         "int *at = (int *)y; at[2] = i; float s = 0; for (int j = 0; j < 4; j++) s += x[at[j]]; *x = s;"),
     7, 9, GJ_FAULT_BOUNDS, ":2:78: out-of-bounds read of x[9]: x has 8 elements of 4"},
    {KERNEL("float s = 0; for (int j = 0; j < i; j++) s += x[(int)y[j]]; *x = s;"), 4, 99,
     GJ_FAULT_BOUNDS, "read of y[4]"},
    {KERNEL("*(float4 *)y = *(float4 *)(x + i);"), 4, 1, GJ_FAULT_MISALIGNED,
     "misaligned read of 16 bytes at byte 4 of x"},
    {KERNEL("*(int *)((char *)x + i) = 1;"), 4, 2, GJ_FAULT_MISALIGNED, "multiple of 4"},
    {KERNEL("*(long *)(x + i) = 1;"), 2, 1, GJ_FAULT_MISALIGNED, "multiple of 8"},
    {KERNEL("*(double *)(x + i) = 1;"), 2, 1, GJ_FAULT_MISALIGNED, "multiple of 8"},
    {KERNEL("*(short *)((char *)x + i) = 1;"), 2, 1, GJ_FAULT_MISALIGNED, "multiple of 2"},
    {"__device__ int up(int v) { return v + 1; }" KERNEL("int (*f)(int) = i ? up : 0;\n*y = f(3);"),
     1, 0, GJ_FAULT_TRAP, "kernel.cu:3:6: call through a NULL pointer"},
    {"__device__ void f() {} __device__ void (*table[2])() = {f};" KERNEL("table[i]();"), 0, 1,
     GJ_FAULT_TRAP, "call through a NULL pointer"},
    {KERNEL("printf(\"%s\", (char *)y + i);"), 15, 1000000000, GJ_FAULT_BOUNDS,
     ":2:1: out-of-bounds read of y["},
    {KERNEL("y[3] = i ? 1.1f : 0; printf(\"%.0d%s\", 0, (char *)(y + 3));"), 0, 1, GJ_FAULT_BOUNDS,
     "read of y[4]"},
    {KERNEL("if (i) gj_throw(\"%s\", (char *)y - i);"), 0, 1, GJ_FAULT_BOUNDS, "read of y[-1]"},
    {KERNEL("printf(\"%.*s\", i, (char *)(y + 4));"), 0, 1, GJ_FAULT_BOUNDS, "read of y[4]"},
    {"struct V { float *p; int w[4]; };" KERNEL("V v = {y}; v.w[i & 3] = i; v.p[v.w[i & 3]] = 1;"),
     3, 4, GJ_FAULT_BOUNDS, "write of y[4]"},
    {"__constant__ float c[2];" KERNEL("(i ? c : y)[1] = 5;"), 0, 1, GJ_FAULT_BOUNDS,
     "cannot write to c, which is constant"},
    {KERNEL("float own = 0; atomicAdd(i ? &own : y, 1); *x = own;"), 0, 1, GJ_FAULT_BOUNDS,
     "own is a local variable"},
    {KERNEL("*y = 10 / i;"), -1, 0, GJ_FAULT_DIVIDE, ":2:9: integer division by zero"},
    {KERNEL("if (i) *y = 10u % 0;"), 0, 1, GJ_FAULT_DIVIDE, "by zero"},
    {KERNEL("*y = (INT_MIN + i) / -1;"), 1, 0, GJ_FAULT_DIVIDE, "overflow"},
    {"__device__ int down(int n) { return n ? down(n - 1) ^ n : 0; }" KERNEL("*y = down(i);"), 100,
     -1, GJ_FAULT_STACK, "stack overflow"},
    {"__device__ void down(int n) { volatile char big[900]; big[n & 7] = 1; if (n) down(n - 1); big[0]; }" KERNEL(
         "down(i);"),
     10, -1, GJ_FAULT_STACK, "in down at"},
    {"__device__ int down(int n) { return n ? down(n - 1) ^ n : 0; }"
     "__device__ __noinline__ int once(int n) { volatile char big[20000]; big[n & 7] = 1; return down(n) + big[n & 7]; }" KERNEL(
         "*y = once(i);"),
     100, -1, GJ_FAULT_STACK, "more than a thread's 16384"},
};

TEST_BESIDE(each_bad_access_is_caught_and_named) {
    for (const struct Case *c = cases; c < cases + COUNT_OF(cases); c++) {
        float x[8] = {0}, y[4] = {0};
        gj_shape shape = {.grid = {1}, .block = {1}, .shared_bytes = 64};
        note(c->source);
        if (is_lacking(c->source)) continue;
        gj_module *module = compile(c->source, NULL);
        gj_kernel *kernel = gj_get_kernel(module, "k");
        OK(RUN(kernel, shape, INOUT(x), INOUT(y), gj_int(c->good)));
        FAILS(RUN(kernel, shape, INOUT(x), INOUT(y), gj_int(c->bad)), GJ_ERROR_EXCEPTION,
              c->message);
        CHECK(gj_last_error()->fault == c->fault && !*gj_warnings(module));
        OK(RUN(kernel, shape, INOUT(x), INOUT(y), gj_int(c->good)));
        gj_unload(module);
    }
}

static gj_status poke(gj_kernel *kernel, gj_arg pointer, int index) {
    gj_status status = RUN(kernel, ONE_THREAD, pointer, gj_int(index));
    return status ? status : gj_sync(device());
}

TEST(a_pointer_is_bounded_by_its_allocation_or_its_span) {
    gj_kernel *kernel = kernel_of("__global__ void k(int *p, int i) { p[i] = 1; }");
    int *memory = upload(NULL, sizeof(int[10])), *freed = gj_alloc(device(), 1 << 22);
    OK(poke(kernel, gj_ptr(memory + 4), -4));
    OK(poke(kernel, gj_ptr(memory + 10), -1));
    FAILS(poke(kernel, gj_ptr(memory + 4), -5), GJ_ERROR_EXCEPTION,
          "p[-5]: p has 6 elements of 4 bytes, and 4 before it");
    FAILS(poke(kernel, gj_span(memory + 4, 8), -1), GJ_ERROR_EXCEPTION, "p[-1]: p has 2 elements");
    FAILS(poke(kernel, gj_ptr((char *)memory + 1), 0), GJ_ERROR_EXCEPTION, "misaligned");
    FAILS(poke(kernel, gj_ptr(NULL), 0), GJ_ERROR_EXCEPTION, "p[0]", "NULL");
    OK(gj_free(device(), freed));
    FAILS(poke(kernel, gj_ptr(freed), 0), GJ_ERROR_USAGE, on_opencl() ? "argument 1" : "freed");
}

TEST(a_pointer_in_a_struct_argument_is_bounded) {
    gj_kernel *kernel = kernel_of("struct M { int sizes[3]; float *unused, *data; };"
                                  "__device__ void set(M m, int i) { m.data[m.sizes[i]] = 1; }"
                                  "__global__ void k(M m, int i) { set(m, i); }");
    struct {
        int sizes[3];
        void *unused, *data;
    } m = {{4, 5, 0}, &m, upload(NULL, sizeof(float[5]))};
    OK(poke(kernel, gj_struct(&m, sizeof m), 0));
    FAILS(poke(kernel, gj_struct(&m, sizeof m), 1), GJ_ERROR_EXCEPTION,
          "m.data[5]: m.data has 5 elements");
    FAILS(poke(kernel, gj_struct(&m, sizeof m), 12), GJ_ERROR_EXCEPTION, "out-of-bounds read");
}

TEST(a_struct_argument_keeps_its_bounds_when_a_field_is_assigned) {
    gj_module *module =
        compile("struct View { int *p, n, w[4]; }; __global__ void k(View v, int i) {"
                "  v.n += 1; v.w[v.n & 3] = 7; v.p[i] = v.w[i & 3]; }",
                NULL);
    struct {
        int *p, n, w[4];
    } view = {upload(NULL, sizeof(int[4])), 2, {0}};
    int last = 0;
    OK(poke(gj_get_kernel(module, "k"), gj_struct(&view, sizeof view), 3));
    OK(gj_copy(device(), &last, view.p + 3, sizeof last));
    CHECK(last == 7 && !*gj_warnings(module));
    FAILS(poke(gj_get_kernel(module, "k"), gj_struct(&view, sizeof view), 4), GJ_ERROR_EXCEPTION,
          "write of v.p[4]: v.p has 4 elements");
}

TEST(a_write_that_no_gpu_can_make_is_an_error_with_its_line) {
    const char *const cases[][2] = {
        {"float *p = c; p[i]++;", "cannot write to c, which is constant"},
        {"atomicAdd(&c[i], 1);", "cannot write to c, which is constant"},
        {"memset(c, 0, i);", "cannot write to c, which is constant"},
        {"int own = 0; atomicAdd(&own, i); *x = own;", "own is a local variable"},
        {"unsigned own[2] = {0}; atomicInc(own + i, 9);", "own is a local variable"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *head = "__constant__ float c[2]; __global__ void k(float *x, int i) {\n";
        const char *always = text("%s%s }", head, cases[i][0]);
        note(always);
        REFUSED(gj_compile(device(), always, NULL), GJ_ERROR_COMPILE, "kernel.cu:2:", cases[i][1]);
        REFUSED(gj_compile(offline("sm_90"), always, NULL), GJ_ERROR_COMPILE, cases[i][1]);
        gj_module *sometimes = compile(text("%sif (i) { %s } }", head, cases[i][0]), NULL);
        CHECK(strstr(gj_warnings(sometimes), cases[i][1]));
        OK(poke(gj_get_kernel(sometimes, "k"), OUT((float){0}), 0));
        FAILS(poke(gj_get_kernel(sometimes, "k"), OUT((float){0}), 1), GJ_ERROR_EXCEPTION,
              "kernel.cu:2:", cases[i][1]);
    }
}

/* The prover gives up at some length, which may be in the middle of any kernel. */
TEST_BESIDE(a_long_kernel_keeps_its_last_check) {
    for (int reads = 250; reads <= 750; reads += 250) {
        const char *body = "";
        for (int j = 0; j < reads; j++)
            body = text("%s if (*p == -1) s += p[t + i * %d + %d];", body, j + 2, j);
        gj_module *module = gj_compile(
            device(),
            text(
                "__global__ void k(int *p, int i) { int t = threadIdx.x, s = 0; %s p[i + t] = s; }",
                body),
            NULL);
        int p[4] = {0};
        OK(poke(gj_get_kernel(module, "k"), INOUT(p), 3));
        FAILS(poke(gj_get_kernel(module, "k"), INOUT(p), 4), GJ_ERROR_EXCEPTION, "write of p[4]");
        gj_unload(module);
    }
}

TEST(variants_share_the_module_s_variables) {
    gj_module *module = compile(
        "__device__ int total; __constant__ int step;"
        "__global__ void k(int *p, int i) { static int calls; total += step + 100 * ++calls;"
        "  if (*p) p[i] = 1; if (*p) p[-i] = 1; }",
        NULL);
    int zero = 0, total = 0;
    OK(gj_copy(device(), gj_get_global(module, "step", NULL), &(int){7}, sizeof(int)));
    void *pair = upload(NULL, sizeof(int[2]));
    OK(poke(gj_get_kernel(module, "k"), IN(zero), 0));
    OK(poke(gj_get_kernel(module, "k"), gj_ptr(pair), 1));
    OK(poke(gj_get_kernel(module, "k"), gj_ptr(pair), 5));
    OK(gj_copy(device(), &total, gj_get_global(module, "total", NULL), sizeof total));
    CHECK(total == 621);
    gj_unload(module);
}

static const char *const benchmarked[] = {
    "saxpy",     "stencil", "naive_matmul", "tiled_matmul", "blocked_matmul", "transpose",
    "reduction", "scan",    "histogram",    "nbody",        "softmax",        "convolution"};

TEST(regular_indices_need_no_check_in_the_first_code) {
    for (size_t i = 0; i < COUNT_OF(benchmarked); i++) {
        note(benchmarked[i]);
        if (!strcmp(benchmarked[i], "softmax")) need_libdevice();
        CHECK(
            !strstr(ptx_of(slurp(text("bench/kernels/%s.cu", benchmarked[i]), NULL), "sm_80", NULL),
                    "exit;"));
    }
    CHECK(strstr(ptx_of(slurp("bench/kernels/spmv.cu", NULL), "sm_80", NULL), "exit;"));
}

static bool has_width(const char *instruction, const char *bits) {
    return !strncmp(instruction + strcspn(instruction, "123456789"), bits, strlen(bits));
}

/* Else another thread could see half of a store. */
TEST(a_gpu_loads_and_stores_each_number_whole) {
    static const char *const rows[][2] = {{"short", "16"},
                                          {"half", "16"},
                                          {"int", "32"},
                                          {"float", "32"},
                                          {"long", "64"},
                                          {"size_t", "64"},
                                          {"volatile long long", "64"},
                                          {"double", "64"},
                                          {"char *", "64"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *ptx =
            ptx_of(text("typedef %s T; struct S { char c; T v; };"
                        "__global__ void k(T *x, S *s) { x[threadIdx.x] = s[threadIdx.x].v; }",
                        rows[i][0]),
                   "sm_80", &(gj_compile_options){.unchecked = true});
        note(ptx);
        const char *store = strstr(ptx, "\tst."), *load = store;
        CHECK(store && !strstr(store + 1, "\tst.") && has_width(store, rows[i][1]));
        while (load > ptx && strncmp(load, "\tld.", 4) != 0) load--;
        CHECK(has_width(load, rows[i][1]));
    }
}

TEST(checks_change_no_bit_of_a_result) {
    const char *source =
        "__device__ void keep(float *to, float x) { *to = x; }"
        "__global__ void k(float *x, const int *at) { float t[2]; int i = threadIdx.x;"
        "  keep(t, x[i] * x[i]); float b = x[at[i] + 64] * 3.3f; x[i] = t[0] + b + x[at[i] + 65] * 0.7f; }";
    float *x[2] = {random_floats(128), scratch(sizeof(float[128]))};
    int at[64] = {5, 9, 2};
    memcpy(x[1], x[0], sizeof(float[128]));
    for (int i = 0; i < 2; i++)
        OK(RUN(gj_get_kernel(compile(source, &(gj_compile_options){.unchecked = i}), "k"),
               BLOCKS(1, 64), gj_inout(x[i], sizeof(float[128])), IN(at)));
    CHECK(memcmp((void *)x[0], (void *)x[1], sizeof(float[128])) == 0);
}

TEST(ir_from_clang_is_checked_too) {
    const char *source =
        "template <class T> __attribute__((device)) T get(const T *p, int i) { return p[i]; }\n"
        "__attribute__((global)) void k(int *values, int i) { int a[4] = {}; *values = i < 9 ? get(values, i) : a[4]; }";
    gj_kernel *kernel = kernel_of(through_clang(source));
    int values[3] = {0};
    OK(poke(kernel, INOUT(values), 2));
    FAILS(poke(kernel, INOUT(values), 3), GJ_ERROR_EXCEPTION,
          "cxx.cu:1:", "read of values[3]: values has 3 elements of 4", "return p[i]; }\n",
          "called from k");
    FAILS(poke(kernel, INOUT(values), 9), GJ_ERROR_EXCEPTION, "read of a[4]");
}

TEST(a_cached_load_from_clang_has_its_line) {
    gj_kernel *kernel = kernel_of(through_clang(
        "__attribute__((global)) void k(int *values, int i) {\n*values = __nvvm_ldg_i(values + i); }"));
    int values[3] = {0, 0, 9};
    OK(poke(kernel, INOUT(values), 2));
    CHECK(values[0] == 9);
    FAILS(poke(kernel, INOUT(values), 3), GJ_ERROR_EXCEPTION, "cxx.cu:2:", "read of values[3]");
}

TEST(a_guard_that_overflows_wraps) {
    gj_kernel *kernel = kernel_of("__global__ void k(int *p, int i) { int t = threadIdx.x;"
                                  "if (max(t, i) * (10 + t) >= 0) p[max(t, i) * (10 + t)] = 1; }");
    OK(poke(kernel, gj_out(&(int){0}, 4), INT32_MAX));
}
