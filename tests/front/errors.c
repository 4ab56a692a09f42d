/* Bad C gets a message that says where and why, quickly, and on a small stack. */
#include "../test.h"

#include <pthread.h>

#define KERNEL(body) "__global__ void k(float *x, int n) {\n" body "\n}"

static const char *const bad_sources[][3] = {
    {KERNEL("  x[0] = 1\n  x[1] = 2;"), "kernel.cu:2:11: error: expected ';'",
     "  x[0] = 1\n          ^"},
    {KERNEL("  x[threadidx.x] = 0;"), ":2:5: error: unknown name 'threadidx'",
     "did you mean 'threadIdx'?"},
    {KERNEL("int count; x[cuont] = sqrtt(2);"), "'cuont'", "did you mean 'count'?"},
    {KERNEL("wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;"), ":2:1:", "'nvcuda::wmma'?"},
    {KERNEL("flaot y;"), "unknown type 'flaot'", "did you mean 'float'?"},
    {"struct P { int left; };" KERNEL("P p; p.lfet = 1;"), "'P' has no member 'lfet'", "'left'?"},
    {"__gloabl__ void k() {}", "'__gloabl__'", "did you mean '__global__'?"},
    {"#define AT(i) x[i + oops]\n" KERNEL("AT(0) = 1;"), ":3:1: error",
     "kernel.cu:1:21: note: in the macro AT"},
    {"#include \"lost.h\"\n" KERNEL("helper(x);"), "unknown name 'helper'", "not found: lost.h"},
    {"__device__ int f(int);" KERNEL("f(1);"), ":2:1: error", "undefined function 'f'"},
    {KERNEL("sqrtf(1, 2);"), "'sqrtf' takes 1 argument, not 2", ":2:1:"},
    {KERNEL("atomicAdd(n, 1);"), "no function 'atomicAdd' takes (int, int)",
     "float (float *, float)"},
    {KERNEL("x = n;"), "cannot convert 'int' to 'float *'", "cast"},
    {KERNEL("x[1.5] = 0;"), "an index must be an integer", "double"},
    {KERNEL("n % *x;"), "'%' cannot take 'int' and 'float'", ":2:3:"},
    {KERNEL("const int c = 1; c++;"), "const", ":2:19:"},
    {"__constant__ int c[2];" KERNEL("c[n] = 1;"), "cannot write to 'c'", "__constant__"},
    {KERNEL("__shared__ float s[n];"), "must be a constant", "extern __shared__"},
    {KERNEL("goto away;"), "no label 'away'", ":2:6:"},
    {KERNEL("switch (n) { case 1: case 2 - 1: ; }"), "already has a case 1", ":2:22:"},
    {KERNEL("break;"), "not inside a loop", ":2:1:"},
    {KERNEL("int a[2] = {1, 2, 3};"), "too many values", "int [2]"},
    {KERNEL("printf(\"%d %s\", n);"), "'%s' has no argument", ":2:1:"},
    {KERNEL("printf(\"%s\", n);"), "'%s' expects 'char *'", "'int'"},
    {KERNEL("printf(\"%n\", &n);"), "unknown conversion '%n'", ":2:8:"},
    {KERNEL("puts(\"open);"), "never closed", ":2:6:"},
    {KERNEL("n = \xE2\x80\x9C"), "stray character", ":2:5:"},
    {KERNEL("n = 08;"), "'08' is not a number", ":2:5:"},
    {KERNEL("if (n) {"), "expected a '}'", ":1:36:"},
    {KERNEL("") "}", "closes nothing", ":3:2:"},
    {KERNEL("/* open"), "comment never ends", ":2:1:"},
    {"__global__ int k() { return 1; }", "must return void", ":1:16:"},
    {"struct S { int a; }\n" KERNEL(""), "expected ';'", ":2:"},
    {"#if 1\n", "no #endif", ":1:2:"},
    {"#error stop \"here\"", "#error stop \"here\"", ":1:2:"},
    {"#define F(a, b) a\nF(1)", "takes 2 arguments, not 1", ":2:1:"},
    {"static_assert(sizeof(int) == 2, \"wide\");", "static assertion failed: wide", ":1:1:"},
    {"this is not a program", "error", ":1:1:"},
    {"template <class T> __device__ T f(T x) { return x.y; }\n" KERNEL("f(n);"),
     "kernel.cu:1:", "f<int>"},
    {"__device__ void f(int &x) {}" KERNEL("f(n + 1);"), "kernel.cu:2:", "'int &'"},
    {KERNEL("auto f = [](int i) { return i + n; }; f(1);"), "kernel.cu:2:", "capture"},
    {"struct V { int n; __device__ void set() { n = 1; } };" KERNEL("const V v = {}; v.set();"),
     "kernel.cu:2:", "const"},
};

TEST(bad_c_is_refused_with_its_place_and_cause) {
    for (size_t i = 0; i < COUNT_OF(bad_sources); i++) {
        note(bad_sources[i][0]);
        REFUSED(gj_compile(device(), bad_sources[i][0], NULL), GJ_ERROR_COMPILE, bad_sources[i][1],
                bad_sources[i][2]);
        CHECK(gj_last_error()->frame_count == 1 && gj_last_error()->frames[0].line > 0);
    }
}

TEST(an_error_in_a_header_says_how_it_was_included) {
    const char *header = "\n__device__ int f() { return nope; }";
    const char *path = write_file("inner.h", header, strlen(header));
    REFUSED(gj_compile(device(), text("\n\n#include \"%s\"\n" KERNEL("f();"), path), NULL),
            GJ_ERROR_COMPILE, "inner.h:2:29: error", "included from kernel.cu:3");
}

static char *repeated(const char *piece, size_t count) {
    char *all = scratch(strlen(piece) * count);
    for (size_t i = 0; i < count; i++) memcpy(all + i * strlen(piece), piece, strlen(piece) + 1);
    return all;
}

static void *compile_for_status(void *source) {
    gj_module *module = gj_compile(offline("sm_80"), source, NULL);
    gj_unload(module);
    return module ? "compiled" : strstr(gj_last_error()->message, "limit is") ? "limit" : "other";
}

static const char *outcome_on_a_small_stack(const char *source) {
    pthread_attr_t small;
    pthread_t thread;
    void *outcome = NULL;
    note(source);
    CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 512 << 10));
    CHECK(!pthread_create(&thread, &small, compile_for_status, (void *)source) &&
          !pthread_join(thread, &outcome));
    pthread_attr_destroy(&small);
    return outcome;
}

TEST(nesting_has_a_limit_far_above_real_use) {
    const char *const forms[][4] = {
        {"n = ", "(", "1", ")"},    {"", "{", "", "}"},
        {"n = ", "- ", "n", ""},    {"n = ", "n ? 1 : ", "2", ""},
        {"", "n = ", "1", ""},      {"n = n", "", "", " + n"},
        {"", "if (n) ", "n++", ""}, {"int a = ", "{", "1", "}"},
        {"int ", "(", "p", ")"},    {"n = ", "F(", "1", ")"},
        {"n = ", "abs(", "n", ")"}, {"", "struct { ", "int i", "; } s"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        for (size_t depth = 250; depth <= 50000; depth *= 200) {
            const char *source =
                text("#define F(x) x\n" KERNEL("%s%s%s%s;"), forms[i][0],
                     repeated(forms[i][1], depth), forms[i][2], repeated(forms[i][3], depth));
            CHECK(strcmp(outcome_on_a_small_stack(source), depth == 250 ? "compiled" : "limit") ==
                  0);
        }
    }
}

TEST(what_grows_without_end_meets_a_limit) {
    const char *doubling = "#define A0 x x\n", *self = "#include \"self.h\"\n#include \"self.h\"\n";
    for (int i = 1; i < 40; i++)
        doubling = text("%s#define A%d A%d A%d\n", doubling, i, i - 1, i - 1);
    const char *const sources[] = {
        text("%sA39", doubling), text("#include \"%s\"", write_file("self.h", self, strlen(self))),
        text("#define P(x) x##x\n#define D(x) P(x)\n%sa%s", repeated("D(", 60), repeated(")", 60)),
        KERNEL("char a[1L << 40];"), repeated("        ", 5 << 20)};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        CHECK(strcmp(outcome_on_a_small_stack(sources[i]), "limit") == 0);
}

TEST(every_truncation_of_a_c_source_is_handled) {
    size_t length = 0, refused = 0;
    const char *source = slurp("tests/front/sources/with_host_code.cu", &length);
    for (size_t cut = 1; cut < length; cut += 13) {
        gj_module *module =
            gj_compile(offline("sm_80"), source, &(gj_compile_options){.length = cut});
        CHECK(module || gj_last_error()->status == GJ_ERROR_COMPILE);
        refused += !module;
        gj_unload(module);
    }
    CHECK(refused > 20);
}
