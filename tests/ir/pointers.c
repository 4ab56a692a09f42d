/* Pointers that the compiler cannot follow get their objects at run time. */
#include "../test.h"

#include <sys/mman.h>

static gj_status finish(gj_context *gj, gj_status launched) {
    return launched ? launched : gj_sync(gj);
}

#define TRY(gj, kernel, ...) finish(gj, RUN(kernel, ONE_THREAD, __VA_ARGS__))
#define KERNEL(body) "__global__ void k(int **t, int *y, int i) {\n" body "\n}"
#define HIDE "__device__ int *volatile hidden; "

/* t[0] has 8 elements, t[1] is its end, t[2] is one before it and t[3] is NULL. y has 4. */
static const struct Case {
    const char *source;
    int good, bad;
    gj_fault fault;
    const char *message;
} cases[] = {
    {KERNEL("t[0][i] = 1;"), 7, 8, GJ_FAULT_BOUNDS,
     "kernel.cu:2:1: out-of-bounds write of pointer[8]: its allocation has 8 elements of 4 bytes"},
    {KERNEL("*y = t[0][i];"), 0, -1, GJ_FAULT_BOUNDS, "read of pointer[-1]"},
    {KERNEL("*y = t[0][i * 1000000L];"), 0, 1000000, GJ_FAULT_BOUNDS, "its allocation has 8"},
    {KERNEL("t[1][i] = 1;"), -8, 0, GJ_FAULT_BOUNDS, "its allocation has"},
    {KERNEL("t[2][i] = 1;"), 8, 0, GJ_FAULT_BOUNDS, "out-of-bounds write"},
    {KERNEL("t[i][2] = 1;"), 0, 3, GJ_FAULT_BOUNDS, "through a NULL pointer"},
    {KERNEL("atomicAdd(t[0] + i, 1);"), 7, 8, GJ_FAULT_BOUNDS, "pointer[8]"},
    {KERNEL("memcpy(y, t[0] + 6, i);"), 8, 9, GJ_FAULT_BOUNDS, "out-of-bounds read"},
    {KERNEL("printf(\"%.*s\", i, (char *)t[1]);"), 0, 1, GJ_FAULT_BOUNDS, "out-of-bounds read"},
    {KERNEL("*(int2 *)(t[0] + i) = make_int2(1, 2);"), 2, 1, GJ_FAULT_MISALIGNED, "multiple of 8"},
    {KERNEL("for (int j = 0; j < i; j++) *y += t[0][j];"), 8, 9, GJ_FAULT_BOUNDS, "pointer[8]"},
    {KERNEL("int s = 0; for (int j = 0; j < i; j++) s += t[j / 8 * 2][j % 8 + j / 8]; *y = s;"), 16,
     17, GJ_FAULT_BOUNDS, "out-of-bounds read"},
    {KERNEL("int s = 0, *r = *t; for (int j = 0; j < i; j++) s += r[7 - 2 * j]; *y = s;"), 4, 5,
     GJ_FAULT_BOUNDS, "pointer[-1]"},
    {KERNEL("int s = 0, *r = *t; for (int j = 1; j < 9; j += i) s += r[j]; *y = s;"), 2, 7,
     GJ_FAULT_BOUNDS, "pointer[8]"},
    {KERNEL("int s = 0, *r = *t; for (int j = 0; j <= y[1] + 4; j++) s += r[j * i]; *y = s;"), 1,
     1 << 30, GJ_FAULT_BOUNDS, "pointer[1073741824]"},
    {KERNEL("int *r = *t; for (size_t j = 0; j != i; j++) r[j] = j;"), 8, 9, GJ_FAULT_BOUNDS,
     "write of pointer[8]"},
    {KERNEL("int *both[2] = {t[0], y}; both[i & 1][i] = 1;"), 6, 5, GJ_FAULT_BOUNDS,
     "y[5]: y has 4 elements"},
    {KERNEL("((int *)(((size_t)y + 7) & ~7))[i] = 1;"), 3, 4, GJ_FAULT_BOUNDS, "y has 4 elements"},
    {KERNEL("*(int *)(i ? 0xDEAD0000BEEF0000 : (size_t)y) = 1;"), 0, 1, GJ_FAULT_BOUNDS,
     "invalid pointer, at address 0xdead0000beef0000"},
    {"struct V { long n[5]; int *p; }; __device__ __noinline__ void set(V v, int i) { v.p[i] = v.n[i & 3]; }" KERNEL(
         "set({{1}, y}, i);"),
     3, 4, GJ_FAULT_BOUNDS, "called from k"},
    {HIDE "__device__ int g[3];" KERNEL("hidden = g; hidden[i] = 1;"), 2, 3, GJ_FAULT_BOUNDS,
     "has 3 elements"},
    {"__device__ int g[3], *to = g + 1;" KERNEL("to[i] = 1;"), -1, 2, GJ_FAULT_BOUNDS,
     "has 2 elements of 4 bytes, and 1 before it"},
    {HIDE "__constant__ int c[3];" KERNEL("hidden = c; *y = *hidden; if (i) *hidden = 1;"), 0, 1,
     GJ_FAULT_BOUNDS, "which is constant"},
    {"__device__ const char *words[] = {\"one\", \"three\"};" KERNEL("*y = words[i & 1][i];"), 5, 4,
     GJ_FAULT_BOUNDS, "has 4 elements of 1 byte"},
    {HIDE KERNEL("__shared__ int tile[5]; hidden = tile; hidden[i] = 1;"), 4, 5, GJ_FAULT_BOUNDS,
     "tile[5]: tile has 5"},
    {HIDE KERNEL("extern __shared__ int rest[]; hidden = rest; hidden[i] = 1;"), 15, 16,
     GJ_FAULT_BOUNDS, "rest[16]"},
    {HIDE KERNEL("int own[5]; hidden = own; hidden[i] = 1;"), 4, 5, GJ_FAULT_BOUNDS,
     "own[5]: own has 5"},
    {HIDE KERNEL("int own = 0; hidden = i ? &own : y; atomicAdd(hidden, 1);"), 0, 1,
     GJ_FAULT_BOUNDS, "own is a local variable"},
    {"struct Up { Up *up; int depth[2]; }; __device__ int climb(Up *up, int n, int i) { Up here = {up, {n, n}};"
     "if (n) return climb(&here, n - 1, i) + here.depth[0]; int s = 0; for (; up; up = up->up) s += up->depth[i]; return s; }" KERNEL(
         "*y = climb(0, 9, i);"),
     1, 2, GJ_FAULT_BOUNDS, "read of here["},
    {HIDE KERNEL("hidden = (int *)malloc(12); hidden[i] = 1; free(hidden);"), 2, 3, GJ_FAULT_BOUNDS,
     "its heap block has 3 elements"},
    {HIDE KERNEL(
         "hidden = new int[3]; int *old = hidden; if (i) delete[] old; *y = *hidden; delete[] old;"),
     0, 1, GJ_FAULT_BOUNDS, "heap memory that was freed"},
    {HIDE KERNEL("hidden = new int; int *p = hidden; *p = 1; if (i) delete p; *y = *p;"), 0, 1,
     GJ_FAULT_BOUNDS, "heap memory that was freed"},
    {KERNEL("int *p = (int *)malloc(64); *t = p; free(p);\nif (i) free(p);"), 0, 1, GJ_FAULT_BOUNDS,
     "kernel.cu:3:8: free of 0x"},
    {KERNEL("int *p = (int *)malloc(64); free(p + i);"), 0, 4, GJ_FAULT_BOUNDS,
     "did not come from malloc"},
    {KERNEL("free(i ? y : NULL);"), 0, 1, GJ_FAULT_BOUNDS, "did not come from malloc"},
    {"__device__ int up(int v) { return v + 1; }" KERNEL("*y = (i ? (int (*)(int))t[0] : up)(3);"),
     0, 1, GJ_FAULT_TRAP, "no function of this type"},
    {"__device__ int up(int v) { return v + 1; } __device__ double half_of(double a, double b) { return a / b; }"
     "__device__ void *all[] = {(void *)up, (void *)half_of};" KERNEL(
         "*y = ((int (*)(int))all[i])(3);"),
     0, 1, GJ_FAULT_TRAP, "no function of this type"},
    {"struct B { __device__ virtual int f() { return 1; } };" KERNEL(
         "B b, *all[] = {&b, (B *)y}; *(long *)y = 0x7770; y[2] = all[i]->f();"),
     0, 1, GJ_FAULT_BOUNDS, "pointer, at address 0x7770"},
};

TEST_BESIDE(pointers_from_memory_are_checked_and_named) {
    gj_context *gj = gj_open(&(gj_options){.strict_pointers = true});
    int *row = gj_alloc(gj, sizeof(int[8]));
    gj_shape shape = {.grid = {1}, .block = {1}, .shared_bytes = 64};
    for (const struct Case *c = cases; c < cases + COUNT_OF(cases); c++) {
        int *t[4] = {row, row + 8, (int *)((char *)row - 4)}, y[4] = {0};
        note(c->source);
        gj_module *module = gj_compile(gj, c->source, NULL);
        gj_kernel *kernel = gj_get_kernel(module, "k");
        if (lacking_capability(kernel)) continue;
        if (!on_gpu()) ptx_of(c->source, "sm_90", NULL);
        OK(RUN(kernel, shape, IN(t), INOUT(y), gj_int(c->good)));
        FAILS(RUN(kernel, shape, IN(t), INOUT(y), gj_int(c->bad)), GJ_ERROR_EXCEPTION, c->message);
        CHECK(gj_last_error()->fault == c->fault && !*gj_warnings(module));
        OK(RUN(kernel, shape, IN(t), INOUT(y), gj_int(c->good)));
        gj_unload(module);
    }
    OK(gj_close(gj));
}

static const char *const through_table = "__global__ void k(int **t, long i) {\n  t[0][i] += 1;\n}";

TEST(pointers_in_constant_memory_and_in_arguments_arrays_have_objects) {
    gj_module *module = compile("struct P { int *a[3]; }; __constant__ P params;"
                                "__global__ void constant(int d, int i) { params.a[d][i] = 1; }"
                                "__global__ void by_value(P p, int d, int i) { p.a[d][i] = 1; }",
                                NULL);
    int *a[3] = {upload(NULL, 4), upload(NULL, 8), upload(NULL, 12)};
    OK(gj_copy(device(), gj_get_global(module, "params", NULL), a, sizeof a));
    for (int d = 0; d < 3; d++) {
        gj_kernel *constant = gj_get_kernel(module, "constant"),
                  *by_value = gj_get_kernel(module, "by_value");
        OK(TRY(device(), constant, gj_int(d), gj_int(d)));
        OK(TRY(device(), by_value, gj_struct(a, sizeof a), gj_int(d), gj_int(d)));
        FAILS(TRY(device(), constant, gj_int(d), gj_int(d + 1)), GJ_ERROR_EXCEPTION,
              text("has %d element", d + 1));
        FAILS(TRY(device(), by_value, gj_struct(a, sizeof a), gj_int(d), gj_int(d + 1)),
              GJ_ERROR_EXCEPTION, text("has %d element", d + 1));
    }
}

TEST(pointers_to_a_span_have_its_bounds) {
    gj_kernel *kernel =
        kernel_of(HIDE "__global__ void k(int *part, int i) { hidden = part; hidden[i] = 1; }");
    int *whole = upload(NULL, sizeof(int[100]));
    OK(TRY(device(), kernel, gj_span(whole + 40, 8), gj_int(1)));
    FAILS(TRY(device(), kernel, gj_span(whole + 40, 8), gj_int(2)), GJ_ERROR_EXCEPTION,
          "part[2]: part has 2 elements");
    OK(TRY(device(), kernel, gj_ptr(whole + 40), gj_int(2)));
}

TEST(pointers_that_are_strict_reach_no_unknown_memory) {
    gj_context *gj = gj_open(&(gj_options){.strict_pointers = true});
    gj_kernel *kernel = gj_get_kernel(gj_compile(gj, through_table, NULL), "k");
    int own = 0, *pointer = gj_alloc(gj, 64);
    int **table = gj_alloc_host(gj, sizeof pointer);
    *table = pointer;
    OK(TRY(gj, kernel, gj_ptr(table), gj_int(0)));
    OK(gj_free(gj, pointer));
    FAILS(TRY(gj, kernel, gj_ptr(table), gj_int(0)), GJ_ERROR_EXCEPTION,
          "kernel.cu:2:3:", "in no known object");
    *table = &own;
    FAILS(TRY(gj, kernel, gj_ptr(table), gj_int(0)), GJ_ERROR_EXCEPTION,
          "cannot use the host's memory");
    CHECK(gj_last_error()->fault == GJ_FAULT_BOUNDS && own == 0);
    OK(gj_close(gj));
}

TEST(pointers_to_the_host_pass_on_the_cpu_with_a_warning) {
    gj_context *cpu = offline("cpu");
    gj_module *module = gj_compile(cpu, through_table, NULL);
    gj_kernel *kernel = gj_get_kernel(module, "k");
    int *page = mmap(NULL, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED && !mprotect(page + (1 << 14), 1 << 16, PROT_READ));
    OK(gj_register(cpu, page, 8));
    OK(RUN(kernel, ONE_THREAD, IN(page), gj_int(1)));
    FAILS(RUN(kernel, ONE_THREAD, IN(page), gj_int(2)), GJ_ERROR_EXCEPTION,
          "its registered memory has 2 elements");
    OK(gj_unregister(cpu, page));
    CHECK(!*gj_warnings(module));
    for (int round = 0; round < 2; round++) OK(RUN(kernel, ONE_THREAD, IN(page), gj_int(2)));
    const char *warning =
        strstr(gj_warnings(module), "kernel.cu:2:3: warning: this writes the host's memory");
    CHECK(page[2] == 2 && warning && !strstr(strchr(warning, '\n'), "this writes"));
    FAILS(RUN(kernel, ONE_THREAD, IN(page), gj_int(1 << 14)), GJ_ERROR_EXCEPTION,
          "out-of-bounds write");
    CHECK(!munmap(page, 1 << 17));
    page = (int *)0x20000; /* the place that it had may be mapped again at any moment */
    FAILS(RUN(kernel, ONE_THREAD, IN(page), gj_int(0)), GJ_ERROR_EXCEPTION, "in no known object");
    gj_unload(module);
}

TEST(pointers_into_a_pool_get_the_bounds_that_are_registered) {
    gj_kernel *loaded = kernel_of(through_table),
              *given = kernel_of("__global__ void k(int *x, int i) { x[i] = 1; }");
    int *pool = upload(NULL, sizeof(int[256])), *first = pool + 32, *second = pool + 64;
    OK(RUN(loaded, ONE_THREAD, IN(first), gj_int(32)));
    OK(gj_register(device(), first, sizeof(int[32])));
    OK(gj_register(device(), second, sizeof(int[4])));
    FAILS(gj_register(device(), first + 31, 8), GJ_ERROR_USAGE, "overlaps");
    FAILS(gj_register(device(), pool + 200, 1000), GJ_ERROR_USAGE, "gj_register");
    FAILS(gj_register(device(), NULL, 8), GJ_ERROR_USAGE, "cannot reach");
    FAILS(gj_unregister(device(), first + 1), GJ_ERROR_USAGE, "gj_unregister");
    FAILS(gj_free(device(), first), GJ_ERROR_USAGE, "gj_alloc");
    OK(RUN(loaded, ONE_THREAD, IN(first), gj_int(31)));
    FAILS(RUN(loaded, ONE_THREAD, IN(first), gj_int(32)), GJ_ERROR_EXCEPTION, "has 32 elements");
    FAILS(TRY(device(), given, gj_ptr(second), gj_int(4)), GJ_ERROR_EXCEPTION, "x has 4 elements");
    OK(gj_unregister(device(), first));
    OK(gj_unregister(device(), second));
    OK(RUN(loaded, ONE_THREAD, IN(first), gj_int(32)));
}

/* The table grows several times while the kernel, which looks its pointer up in each round, runs.
 */
TEST(pointers_stay_known_while_streams_run_and_memory_is_allocated) {
    enum { MANY = 3000 };
    gj_context *gj = gj_open(&(gj_options){.strict_pointers = true});
    gj_stream *stream = gj_stream_create(gj);
    gj_kernel *kernel = gj_get_kernel(gj_compile(gj,
                                                 "__global__ void k(int *volatile *t) {"
                                                 "  for (int *p; (p = *t) != 0;) p[2] = 1; }",
                                                 NULL),
                                      "k");
    int *volatile *table = gj_alloc_host(gj, sizeof *table), **all = scratch(MANY * sizeof *all);
    for (int i = 0; i < MANY; i++) OK(gj_free(gj, gj_alloc(gj, 12)));
    *table = gj_alloc(gj, 12);
    OK(RUN(kernel, ((gj_shape){.items = {1}, .stream = stream}), gj_ptr((int **)table)));
    for (int i = 0; i < MANY; i++) *table = all[i] = gj_alloc(gj, 12 + (size_t)i % 700);
    bool was_running = gj_stream_poll(stream) == GJ_BUSY;
    *table = gj_alloc(gj, 8);
    FAILS(gj_stream_sync(stream), GJ_ERROR_EXCEPTION, "pointer[2]: its allocation has 2 elements");
    CHECK(was_running);
    OK(gj_close(gj));
}

TEST(pointers_to_the_heap_last_between_kernels_and_modules) {
    const char *source =
        "struct Node { Node *next; int value; };"
        "__global__ void build(Node **head) { Node *n = new Node{0, (int)threadIdx.x};"
        "  n->next = (Node *)atomicExch((unsigned long long *)head, (size_t)n); }"
        "__global__ void sum(Node **head, int *total) { for (Node *n = *head; n; n = n->next) *total += n->value; }"
        "__global__ void drop(Node **head) { for (Node *n = *head, *next; n; n = next) next = n->next, delete n; }";
    gj_context *gj = gj_open(&(gj_options){.strict_pointers = true});
    gj_module *checked = gj_compile(gj, source, NULL),
              *unchecked = gj_compile(gj, source, &(gj_compile_options){.unchecked = true});
    gj_arg head = gj_ptr(gj_alloc(gj, 8));
    int total = 0;
    OK(RUN(gj_get_kernel(unchecked, "build"), BLOCKS(8, 100), head));
    OK(TRY(gj, gj_get_kernel(checked, "sum"), head, INOUT(total)));
    CHECK(total == 8 * 4950);
    OK(TRY(gj, gj_get_kernel(checked, "drop"), head));
    FAILS(TRY(gj, gj_get_kernel(checked, "sum"), head, INOUT(total)), GJ_ERROR_EXCEPTION,
          "read of heap memory that was freed");
    OK(gj_close(gj));
}

TEST(pointers_in_ir_from_clang_have_objects) {
    gj_kernel *kernel = kernel_of(
        through_clang("__attribute__((global)) void k(int **t, int i) {\nt[0][i] = 1; }"));
    int *row = upload(NULL, 8);
    OK(RUN(kernel, ONE_THREAD, IN(row), gj_int(1)));
    FAILS(RUN(kernel, ONE_THREAD, IN(row), gj_int(2)), GJ_ERROR_EXCEPTION,
          "cxx.cu:2:", "has 2 elements");
}

TEST(pointers_and_loops_that_are_plain_cost_nothing) {
    const char *const plain[] = {"saxpy", "naive_matmul", "tiled_matmul", "reduction", "scan",
                                 "spmv",  "bitonic",      "histogram",    "bfs"};
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        note(plain[i]);
        const char *ptx = ptx_of(slurp(text("bench/kernels/%s.cu", plain[i]), NULL), "sm_90", NULL);
        CHECK(!strstr(ptx, "globaltimer") && !strstr(ptx, "find"));
    }
    const char *ptx = ptx_of("__global__ void k(int ***t) { while (***t) {} }", "sm_90", NULL);
    CHECK(strstr(ptx, "globaltimer") && strstr(ptx, "find"));
}

TEST(pointers_in_a_regular_loop_are_tested_before_it) {
    const char *ptx = ptx_of(slurp("bench/pointers/batched_product.cu", NULL), "sm_90", NULL);
    size_t longest = 0; /* run of products without a branch between them */
    for (size_t run = 0; (ptx = strchr(ptx + 1, '\t')) != NULL;
         longest = run > longest ? run : longest)
        run = !strncmp(ptx, "\t@", 2) ? 0 : run + !strncmp(ptx, "\tfma", 4);
    CHECK(longest == 16);
}
