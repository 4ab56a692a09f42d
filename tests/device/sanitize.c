/* What `sanitize` finds, and what it leaves alone. */
#include "../test.h"

static const gj_compile_options sanitized = {.sanitize = true};

#define KERNEL(body) \
    "__global__ void k(int *x, int *y) { int t = threadIdx.x, b = blockIdx.x, i = b * 64 + t;\n" body \
    "\n}"
#define SHARED "__shared__ int s[64]; "
#define GROUPS "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups; "
#define LOCK(inside, fence) "while (atomicCAS(y, 0, 1)) {} " inside "; " fence "; atomicExch(y, 0);"
#define ALL_BUT_SECOND "if (i == 0 || i == 2) __syncwarp(5);"
#define LAST_BLOCK(fence) \
    "__shared__ bool last; x[i] = i; " fence \
    "; if (!t) last = atomicAdd(y, 1) == 2; __syncthreads();" \
    "if (last) y[1 + t] = x[t] + x[64 + t] + x[128 + t]; if (last && !t) *y = 0;"

/* Each runs in three blocks of 64, with 192 zeros in x and in y. */
typedef struct Case {
    const char *source;
    gj_fault fault;
    const char *parts[3];
} Case;

static const Case races[] = {
    {KERNEL(SHARED "s[t] = t;\nx[i] = s[t ? t - 1 : 0];"),
     GJ_FAULT_RACE,
     {"kernel.cu:3:8: race on s[0]: nothing orders this read and another thread's write",
      "in k, block (0, 0, 0), thread (1, 0, 0)\nkernel.cu:2:23: note: the write of block (0, 0, 0), thread (0, 0, 0)",
      "between these lines, put __syncthreads(), or __syncwarp()"}},
    {KERNEL(SHARED "s[t] = t; __syncwarp();\nx[i] = s[t & 31];"),
     GJ_FAULT_RACE,
     {"thread (32, 0, 0)", "put __syncthreads()"}},
    {KERNEL(SHARED "s[t] = t; __syncthreads(); x[i] = s[63 - t];\ns[t] = 0;"),
     GJ_FAULT_RACE,
     {"race on s[31]"}},
    {KERNEL("__shared__ int m[8][8]; m[t / 8][t % 8] = 0; x[i] = m[0][t / 8];"),
     GJ_FAULT_RACE,
     {"race on m[0][0]"}},
    {KERNEL("*x += 1;"), GJ_FAULT_RACE, {"race on x[0]", "make this update an atomic"}},
    {KERNEL("*(volatile int *)x += 1;"), GJ_FAULT_RACE, {"race on x[0]"}},
    {"__device__ int count;" KERNEL("if (!t) count++;"),
     GJ_FAULT_RACE,
     {"race on count:", "block (1, 0, 0)", "atomicAdd"}},
    {KERNEL("x[t] = b;"), GJ_FAULT_RACE, {"race on x[0]", "they write different values"}},
    {KERNEL("y[i] = x[(i + 64) % 192]; __syncthreads();\nx[i] = 1;"),
     GJ_FAULT_RACE,
     {"race on x[64]", "no barrier holds between blocks"}},
    {KERNEL("if (!i) *y = 0; __syncthreads();\natomicAdd(y, 1);"),
     GJ_FAULT_RACE,
     {"this atomic and another thread's write"}},
    {KERNEL("atomicAdd(y, 1); __syncthreads();\nx[i] = *y;"),
     GJ_FAULT_RACE,
     {"this atomic and another thread's read"}},
    {KERNEL("atomicAdd_block(y, 1);"), GJ_FAULT_RACE, {"does not hold between blocks"}},
    {KERNEL("((char *)x)[i] = 1;\ny[i] = x[i / 4];"), GJ_FAULT_RACE, {"race on x[1]"}},
    {KERNEL("if (i < 2) memset(x + 3 * i, i + 1, 16);"), GJ_FAULT_RACE, {"race on x[3]"}},
    {KERNEL("if (!i) *y = *x;\n*x = 5;"), GJ_FAULT_RACE, {"this write and another thread's read"}},
    {KERNEL(SHARED "s[t] = t; int v = __shfl_xor_sync(~0U, t, 1);\nx[i] = s[v];"),
     GJ_FAULT_RACE,
     {"race on s[1]"}},
    {KERNEL(SHARED "s[t] = t; __syncwarp(0xFFFF << (t & 16));\nx[i] = s[t ^ 16];"),
     GJ_FAULT_RACE,
     {"__syncwarp()"}},
    {KERNEL(
         "volatile __shared__ int s[64]; s[t] = t; __syncthreads(); if (t < 16) s[t] += s[t + 16]; if (t < 8) s[t] += s[t + 8];"),
     GJ_FAULT_RACE,
     {"__syncwarp()"}},
    {KERNEL("if (i == 191) *y = 1;\nwhile (!*y) {}"),
     GJ_FAULT_RACE,
     {"race on y[0]", "block (2, 0, 0), thread (63, 0, 0)"}},
    {KERNEL(LOCK("*x += 1", "")), GJ_FAULT_RACE, {"race on x[0]"}},
    {KERNEL("if (!t) {" LOCK("*x += 1", "__threadfence_block()") "}"),
     GJ_FAULT_RACE,
     {"block (1, 0, 0)"}},
    {KERNEL(LAST_BLOCK("__syncthreads()")), GJ_FAULT_RACE, {"__threadfence()"}},
    {KERNEL(LAST_BLOCK("__threadfence()")), GJ_FAULT_RACE, {"race on x["}},
    {KERNEL("if (i < 2) *x = 0;\nif (i == 1) atomicAdd(x, 1);"),
     GJ_FAULT_RACE,
     {"this atomic and another thread's write"}},
    {KERNEL("if (i < 3) *x = 7;" ALL_BUT_SECOND "if (!i) *x = 8;"),
     GJ_FAULT_RACE,
     {"different values", "thread (1, 0, 0)"}},
    {KERNEL("if (i < 3) atomicAdd(x, 1);" ALL_BUT_SECOND "if (!i) *y = *x;"),
     GJ_FAULT_RACE,
     {"thread (1, 0, 0)"}},
    {KERNEL("if (i < 3) y[i] = *x;" ALL_BUT_SECOND "if (!i) ((char *)x)[3] = 1;"),
     GJ_FAULT_RACE,
     {"thread (1, 0, 0)"}},
    {"__device__ __noinline__ void put(int *p, int v) {\n*p = v; }" KERNEL("put(x + t / 2, t);"),
     GJ_FAULT_RACE,
     {"race on x[0]", "called from k at kernel.cu:3:1"}},
    {"__device__ int *volatile block;" KERNEL(
         "if (!i) block = new int[4](); __syncthreads(); if (!b) block[2] = t;"),
     GJ_FAULT_RACE,
     {"race on pointer[2] in its heap block"}},
    {GROUPS KERNEL("cg::this_grid().sync(); x[i] = 1; y[i] = x[191 - i]; cg::this_grid().sync();"),
     GJ_FAULT_RACE,
     {"race on x["}},
    {"#include <mma.h>\nusing namespace nvcuda::wmma;" KERNEL(
         "__shared__ float c[256]; fragment<accumulator, 16, 16, 16, float> f; fill_fragment(f, t / 32);"
         "store_matrix_sync(c, f, 16, mem_row_major); x[i] = c[t];"),
     GJ_FAULT_RACE,
     {"race on c["}},

    {KERNEL(SHARED "s[t] = t; __syncthreads(); x[i] = s[63 - t]; __syncthreads(); s[t] = 0;"),
     .fault = 0},
    {KERNEL(SHARED "s[t] = t; x[i] = __syncthreads_count(t) + s[63 - t];"), .fault = 0},
    {KERNEL(SHARED "s[t] = t; if (t >= 32) return; __syncthreads(); x[i] = s[63 - t];"),
     .fault = 0},
    {KERNEL(SHARED "s[t] = t; __syncwarp(); x[i] = s[t ^ 31];"), .fault = 0},
    {KERNEL(SHARED
            "s[t] = t; __syncwarp(3U << (t & 30)); __syncwarp(5U << (t & 29)); x[i] = s[t ^ 3];"),
     .fault = 0},
    {KERNEL("int v = __shfl_xor_sync(~0U, x[i ^ 1], 1); x[i] = v;"), .fault = 0},
    {GROUPS KERNEL(
         SHARED
         "auto tile = cg::tiled_partition<8>(cg::this_thread_block()); s[t] = t; tile.sync(); x[i] = s[t ^ 7];"),
     .fault = 0},
    {GROUPS KERNEL(
         "for (int r = 0; r < 3; r++) { x[i] = y[191 - i]; cg::this_grid().sync(); y[i] = x[191 - i] + 1; cg::this_grid().sync(); }"),
     .fault = 0},
    {KERNEL(
         "atomicAdd(y, 1), atomicMax(y, i), atomicInc((unsigned *)y, 9), atomicAdd((float *)x, 1), atomicAdd_block(x + 1 + b, 1);"),
     .fault = 0},
    {KERNEL(
         "int old = *y, seen; while ((seen = atomicCAS(y, old, old * 3 + 1)) != old) old = seen;"),
     .fault = 0},
    {KERNEL("__shared__ int n; n = 7; x[i] = n; *y = 1;"), .fault = 0},
    {KERNEL("if (i < 4) *x = 7; if (i == 1 || i == 9) __syncwarp(0x202); if (i == 9) *y = *x;"),
     .fault = 0},
    {KERNEL("((char *)x)[i] = t; ((short *)y)[i] = t;"), .fault = 0},
    {KERNEL(LOCK("*x += 1", "__threadfence()")), .fault = 0},
    {KERNEL("if (!b) {" LOCK("*x += 1", "__threadfence_block()") "}"), .fault = 0},
    {KERNEL(
         "if (!t) while (atomicCAS(y, 0, 1)) {} __syncthreads(); x[t] += i; __syncthreads(); if (!t) __threadfence(), atomicExch(y, 0);"),
     .fault = 0},
    {KERNEL(LAST_BLOCK("__threadfence(); __syncthreads()")), .fault = 0},
    {KERNEL(LAST_BLOCK("__syncthreads(); if (!t) __threadfence()")), .fault = 0},
    {KERNEL(
         "volatile int *flag = y; if (!t) { while (b < 2 && !flag[b + 1]) {} x[b] = x[b + 1] + x[2]; __threadfence(); flag[b] = 1; }"),
     .fault = 0},
    {KERNEL("int *own = new int[5]; own[4] = t; x[i] = own[4]; delete[] own;"), .fault = 0},
    {"#include <mma.h>\nusing namespace nvcuda::wmma;" KERNEL(
         "__shared__ float c[16][32]; fragment<accumulator, 16, 16, 16, float> f; fill_fragment(f, t / 32);"
         "store_matrix_sync(*c + t / 32 * 16, f, 32, mem_row_major); __syncthreads(); x[i] = c[t / 4][t % 32];"),
     .fault = 0},
};

#define PADDED "struct P { char c; int n; }; "

static const Case unset[] = {
    {KERNEL("int sum; for (int j = 0; j < t; j++) sum += j;\nx[i] = sum;"),
     GJ_FAULT_UNSET,
     {"kernel.cu:3:1: this stores a value from sum, which was never set"}},
    {KERNEL("int best; if (t < 63) best = 1;\nif (best > 0) x[i] = 1;"),
     GJ_FAULT_UNSET,
     {"kernel.cu:3:", "this uses a value from best", "thread (63, 0, 0)"}},
    {KERNEL("int at; x[at] = 1;"), GJ_FAULT_UNSET, {"from at,"}},
    {KERNEL("int by; x[i] = 7 / by;"), GJ_FAULT_UNSET, {"from by,"}},
    {KERNEL("float f; x[i] = sinf(f * 0);"), GJ_FAULT_UNSET, {"from f,"}},
    {KERNEL("int a[9]; for (int j = 0; j < 8; j++) a[j] = j; x[i] = a[t % 9];"),
     GJ_FAULT_UNSET,
     {"from a[8],"}},
    {KERNEL(
         "__shared__ int m[8][9]; m[t / 8][t % 8] = 1; __syncthreads(); int v = m[2][t % 9];\nx[i] = v;"),
     GJ_FAULT_UNSET,
     {"from m[2][8],", "kernel.cu:2:71: note: it was read here"}},
    {KERNEL(SHARED "if (!b) s[t] = 1; __syncthreads(); x[i] = s[t];"),
     GJ_FAULT_UNSET,
     {"from s[0],", "block (1, 0, 0)"}},
    {KERNEL("extern __shared__ int d[]; atomicAdd(d + t % 4, 1);"),
     GJ_FAULT_UNSET,
     {"uses a value from d[0]"}},
    {KERNEL("__shared__ float sum; atomicAdd(&sum, 1);"), GJ_FAULT_UNSET, {"from sum,"}},
    {KERNEL(SHARED "int v; s[t] = v + 1; __syncthreads(); x[i] = s[63 - t];"),
     GJ_FAULT_UNSET,
     {"from v,"}},
    {KERNEL("int v; if (t % 32 < 16) v = 1; v += __shfl_down_sync(~0U, v, 16); if (!t) x[b] = v;"),
     GJ_FAULT_UNSET,
     {"from v,"}},
    {KERNEL("int *p = (int *)malloc(8); *p = 1; x[i] = p[t / 63]; free(p);"),
     GJ_FAULT_UNSET,
     {"thread (63, 0, 0)"}},
    {KERNEL("int v; if (i == 191) printf(\"%.0d\", v);"), GJ_FAULT_UNSET, {"from v,"}},
    {KERNEL("int2 v; v.x = 1; if (!b) ((int2 *)x)[t] = v;"),
     GJ_FAULT_UNSET,
     {"stores a value from v"}},
    {PADDED KERNEL("P p; p.c = 1; if (!b) ((P *)x)[t] = p;"),
     GJ_FAULT_UNSET,
     {"stores a value from p"}},
    {KERNEL("int a[4]; memcpy(x, a, !i * 16);"), GJ_FAULT_UNSET, {"from a[0]"}},
    {KERNEL("struct { unsigned a : 3, c : 4; } f; f.a = 1; x[i] = f.c;"),
     GJ_FAULT_UNSET,
     {"from f,"}},
    {"__device__ __noinline__ int get(const int *p) { return *p; }" KERNEL(
         "int v; x[i] = get(&v);"),
     GJ_FAULT_UNSET,
     {"called from k"}},

    {KERNEL("int v; if (t < 9) v = 1; v *= 2; if (t < 9) x[i] = v;"), .fault = 0},
    {KERNEL(SHARED "if (t < 9) s[t] = 1; __syncthreads(); int v = s[t] + 1; x[i] = t < 9 ? v : 0;"),
     .fault = 0},
    {KERNEL("int v; if (t % 32 == 0) v = 1; x[i] = __shfl_sync(~0U, v, 0);"), .fault = 0},
    {PADDED KERNEL(
         "P p; p.c = 1, p.n = 2; __shared__ P all[64]; all[t] = p; if (!b) ((P *)x)[t] = all[t], memcpy(y + 2 * t, &p, sizeof p);"),
     .fault = 0},
    {PADDED KERNEL(
         "P *p = new P; p->c = 1, p->n = 2; P q = *p; delete p; if (!b) ((P *)x)[t] = q;"),
     .fault = 0},
    {KERNEL("union U { int n; double d; } u; u.n = 1; if (!b) ((U *)x)[t] = u;"), .fault = 0},
    {KERNEL("struct F { unsigned a : 3, c : 4; } f; f.a = t; x[i] = f.a; ((F *)y)[i] = f;"),
     .fault = 0},
    {KERNEL("float s, c; int e; sincosf(t, &s, &c); x[i] = s + c + frexpf(t, &e), y[i] = e;"),
     .fault = 0},
    {KERNEL("__shared__ int flag; atomicExch(&flag, 1); __syncthreads(); x[i] = flag;"),
     .fault = 0},
    {"__device__ __noinline__ void fill(int *p, int n) { int own[4]; if (n) fill(own, n - 1); for (int j = 0; j < 4; j++) p[j] = n ? own[j] : j; }" KERNEL(
         "int a[4]; fill(a, 3); x[i] = a[t % 4];"),
     .fault = 0},
};

static const Case barriers[] = {
    {KERNEL("if (t < 40) __syncthreads();\nelse __syncthreads();"),
     GJ_FAULT_BARRIER,
     {"kernel.cu:3:6: the threads of a block wait at different barriers", "thread (40, 0, 0)",
      "kernel.cu:2:13: note: the barrier of block (0, 0, 0), thread (0, 0, 0)"}},
    {KERNEL("for (int j = t; j < 100; j += 64) __syncthreads();\n__syncthreads();"),
     GJ_FAULT_BARRIER,
     {"thread (36, 0, 0)"}},
    {"__device__ __noinline__ void wait() { __syncthreads(); }" KERNEL(
         "if (t) wait();\nelse wait();"),
     GJ_FAULT_BARRIER,
     {"called from k"}},
    {KERNEL("if (t < 40) __syncthreads();"), .fault = 0},
    {KERNEL(
         "for (int j = 0; j <= b; j++) __syncthreads(); if (t & 1) return; x[i] = __syncthreads_or(t);"),
     .fault = 0},
};

static gj_status run_source(const char *source) {
    gj_module *module = gj_compile(offline("cpu"), source, &sanitized);
    gj_status status = RUN(gj_get_kernel(module, "k"),
                           ((gj_shape){.grid = {3}, .block = {64}, .shared_bytes = 16}),
                           OUT((int[192]){0}), OUT((int[192]){0}));
    gj_unload(module);
    return status;
}

static void check_cases(const Case *cases, size_t count) {
    for (const Case *c = cases; c < cases + count; c++) {
        note(c->source);
        CHECK(run_source(c->source) == (c->fault ? GJ_ERROR_EXCEPTION : GJ_OK));
        if (!c->fault) continue;
        CHECK_ERROR(GJ_ERROR_EXCEPTION, c->parts[0], c->parts[1], c->parts[2]);
        CHECK(gj_last_error()->fault == c->fault);
    }
}

TEST_BESIDE(sanitizing_finds_races) { check_cases(races, COUNT_OF(races)); }

TEST_BESIDE(sanitizing_finds_values_that_were_never_set) { check_cases(unset, COUNT_OF(unset)); }

TEST(sanitizing_finds_threads_at_different_barriers) { check_cases(barriers, COUNT_OF(barriers)); }

TEST(sanitizing_reports_the_same_each_time_and_sees_arguments_that_overlap) {
    gj_context *cpu = offline("cpu");
    gj_kernel *shift = gj_get_kernel(
        gj_compile(
            cpu,
            "__global__ void k(int *to, const int *from) { int i = blockIdx.x * 8 + threadIdx.x; to[i] = from[i + (i > 700)]; }",
            &sanitized),
        "k");
    gj_stream *stream = gj_stream_create(cpu);
    gj_shape shape = {.grid = {100}, .block = {8}, .stream = stream};
    int *a = gj_alloc(cpu, sizeof(int[801]));
    OK(RUN(shift, shape, gj_ptr(a), IN((int[801]){0})));
    for (int round = 0; round < 20; round++) {
        OK(RUN(shift, shape, gj_ptr(a), gj_ptr(a)));
        FAILS(gj_stream_sync(stream), GJ_ERROR_EXCEPTION, "race on to[702]",
              "block (87, 0, 0), thread (6, 0, 0)");
    }
    FAILS(RUN(shift, shape, gj_ptr(a), IN((int[800]){0})), GJ_ERROR_EXCEPTION,
          "out-of-bounds read of from[800]");
    OK(gj_stream_destroy(stream));
}

TEST(sanitizing_warns_of_overflow_and_of_an_untouched_end) {
    gj_module *module = gj_compile(
        offline("cpu"),
        "__global__ void k(int *x, const int *in, int n) { int i = blockIdx.x * 8 + threadIdx.x;\n"
        "x[i] = in[0] + i * 4000000000U;\nx[i] = i * n; }",
        &sanitized);
    gj_kernel *kernel = gj_get_kernel(module, "k");
    int x[20] = {0};
    OK(RUN(kernel, BLOCKS(2, 8), gj_out(x, sizeof(int[16])), IN(x), gj_int(1 << 20)));
    CHECK(!*gj_warnings(module));
    OK(RUN(kernel, BLOCKS(2, 8), OUT(x), IN(x), gj_int(1 << 30)));
    const char *warnings = text("%s", gj_warnings(module));
    CHECK(strstr(warnings, "kernel.cu:3:10: warning: signed overflow") && x[5] == 1 << 30);
    CHECK(strstr(
        warnings,
        "kernel.cu:2:1: warning: no thread touched the end of x, from element 16 of 20 on; is the grid too small?"));
    OK(RUN(kernel, BLOCKS(1, 8), OUT(x), IN(x), gj_int(1 << 30)));
    CHECK(!strcmp(warnings, gj_warnings(module)) && !strstr(warnings, "end of in"));
    gj_unload(module);
}

TEST(sanitizing_says_when_too_many_threads_share_a_place) {
    gj_module *module =
        gj_compile(offline("cpu"),
                   "__global__ void k(int *x) { atomicAdd(x, 1); __syncthreads(); __threadfence();"
                   "  if (!threadIdx.x && atomicAdd(x + 1, 1) == gridDim.x - 1)\n"
                   "    for (int i = 0; i < 999; i++) atomicAdd(x + 2, x[x[3]] + 1); }",
                   &sanitized);
    gj_kernel *kernel = gj_get_kernel(module, "k");
    OK(RUN(kernel, BLOCKS(4, 256), OUT((int[4]){0})));
    CHECK(!*gj_warnings(module));
    OK(RUN(kernel, BLOCKS(64, 256), OUT((int[4]){0})));
    CHECK(strstr(gj_warnings(module), "kernel.cu:2:") &&
          strstr(gj_warnings(module), "warning: too many threads share memory"));
    gj_unload(module);
}

TEST(sanitizing_takes_ir_formulas_and_instances) {
    gj_context *cpu = offline("cpu");
    const char *ir = through_clang(
        "__attribute__((global)) void k(int *x, int *y) { struct { char c; int n; } p, *q = (decltype(q))y; p.c = p.n = 1; *q = p;\n"
        "int v; if (x[1]) *x += v; else *x += 1; }");
    FAILS(run_source(ir), GJ_ERROR_EXCEPTION, "cxx.cu:2:", "race on x[0]");
    gj_kernel *kernel = gj_get_kernel(gj_compile(cpu, ir, &sanitized), "k");
    FAILS(RUN(kernel, ONE_THREAD, INOUT(((int[]){0, 1})), OUT((long){0})), GJ_ERROR_EXCEPTION,
          "from v, which was never set");
    long total = 0;
    OK(gj_reduce(gj_reduction(cpu, "", "long", "i", "a + b", "0", &sanitized), 100001, NULL, &total,
                 sizeof total, NULL, 0));
    CHECK(total == 5000050000);
    FAILS(gj_map(gj_elementwise(cpu, "int *x", "x[i / 2] += 1", &sanitized), 4, NULL,
                 GJ_ARGS(OUT(total))),
          GJ_ERROR_EXCEPTION, "race on x[0]");
    gj_module *module = gj_compile(cpu, "template <class T> __global__ void k(T *x) { ++*x; }",
                                   &(gj_compile_options){.sanitize = true, .unchecked = true});
    FAILS(RUN(gj_get_kernel(module, "k<long>"), BLOCKS(1, 2), OUT(total)), GJ_ERROR_EXCEPTION,
          "race on x[0]");
}

TEST_ALONE(sanitizing_is_for_the_cpu_and_can_come_from_the_environment) {
    const char *source = "__global__ void k(int *x) { ++*x; }";
    REFUSED(gj_compile(offline("sm_90"), source, &sanitized), GJ_ERROR_USAGE,
            "sanitizing runs only on the CPU");
    REFUSED(gj_compile(offline("sm_90"), source, &(gj_compile_options){.profile = true}),
            GJ_ERROR_USAGE, "profiling runs only on the CPU");
    unsetenv("GPUJIT_DEVICE");
    for (int round = 0; round < 4; round++) {
        setenv("GPUJIT_SANITIZE", round % 2 ? "1" : "0", 1);
        gj_context *gj = gj_open(&(gj_options){.cache_dir = scratch_path("cache")});
        gj_module *module = gj_compile(gj, source, NULL);
        CHECK(RUN(gj_get_kernel(module, "k"), BLOCKS(1, 2), OUT((int){0})) ==
              (round % 2 ? GJ_ERROR_EXCEPTION : GJ_OK));
        CHECK(gj_compile_times(module)->cached == (round > 1));
        OK(gj_close(gj));
    }
    REFUSED(gj_compile(offline("sm_90"), source, NULL), GJ_ERROR_USAGE, "$GPUJIT_SANITIZE is set");
}
