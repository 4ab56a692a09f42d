/* CUDA C compiles and means what it should. */
#include "../test.h"

#include <locale.h>
#include <sys/stat.h>

static int result_with(const char *source, const gj_compile_options *options) {
    int out = -1;
    gj_module *module = compile(source, options);
    OK(RUN(gj_get_kernel(module, NULL), ONE_THREAD, OUT(out)));
    gj_unload(module);
    return out;
}

TEST(every_case_of_the_language_holds) {
    const char *source = slurp("tests/front/sources/language.cu", NULL);
    gj_module *module = compile_file("tests/front/sources/language.cu");
    int cases = 0;
    for (const char *at = source; (at = strstr(at + 1, "\nCASE(")); cases++) {
        note(text("%.*s", (int)strcspn(at + 6, ")"), at + 6));
        gj_kernel *kernel = gj_get_kernel(module, text("%.*s", (int)strcspn(at + 6, ")"), at + 6));
        if (lacking_capability(kernel)) continue;
        OK(RUN(kernel, ONE_THREAD, gj_int(1)));
        OK(gj_sync(device()));
    }
    CHECK(cases > 10);
    gj_unload(module);
}

TEST(host_code_is_skipped) {
    gj_compile_options options = {.defines = (const char *[]){"SCALE=3", NULL}};
    gj_module *module =
        gj_compile_file(device(), "tests/front/sources/with_host_code.cu", &options);
    int x = 1;
    OK(RUN(gj_get_kernel(module, "add"), ONE_THREAD, INOUT(x), gj_int(5)));
    CHECK(x == 16 && gj_get_kernel(module, "app::add"));
    CHECK(strstr(gj_warnings(module), "iostream was not found"));
    OK(RUN(gj_get_kernel(module, "generic<int>"), ONE_THREAD, INOUT(x)));
    CHECK(x == 0);
    CHECK(compile("", NULL) && compile("int main() { std::cout << 1; }", NULL));
}

TEST(a_struct_has_the_host_s_layout) {
#define FIELDS \
    { \
        char c; \
        long double unused; \
        short bits : 5, more : 9; \
        double d; \
        int flexible[1]; \
    }
#define QUOTED(...) #__VA_ARGS__
#define EXPANDED(...) QUOTED(__VA_ARGS__)
    struct S FIELDS s = {1, 0, -3, 200, 2.5, {7}};
    double out = 0;
    OK(RUN(kernel_of("struct S " EXPANDED(
               FIELDS) "; __global__ void k(S s, double *out) {"
                       "*out = s.c + 10 * s.bits + 100 * s.more + s.d + 1e6 * *s.flexible; }"),
           ONE_THREAD, gj_struct(&s, sizeof s), OUT(out)));
    CHECK(out == 7019973.5);
}

TEST(parameters_are_named_in_c) {
    gj_kernel *kernel = kernel_of("__global__ void k(const float *x, unsigned n, bool) {}");
    FAILS(RUN(kernel, ONE_THREAD, gj_int(1), gj_int(1), gj_int(1)), GJ_ERROR_USAGE,
          "(const float *x)");
    FAILS(RUN(kernel, ONE_THREAD, gj_ptr(NULL), gj_int(-1), gj_int(1)), GJ_ERROR_USAGE,
          "(unsigned n) cannot hold -1");
    FAILS(RUN(kernel, ONE_THREAD, gj_ptr(NULL), gj_int(1), gj_int(2)), GJ_ERROR_USAGE,
          "(bool) cannot hold 2");
}

TEST(includes_are_sought_in_order) {
    const char *folders[] = {scratch_path("caf\xC3\xA9 \"one\""), scratch_path("two"), NULL};
    CHECK(mkdir(folders[0], 0700) == 0 && mkdir(folders[1], 0700) == 0);
    const char *const files[][2] = {{"caf\xC3\xA9 \"one\"/a.h", "#include \"b.h\"\n#define A 1"},
                                    {"caf\xC3\xA9 \"one\"/b.h", "#define B 20"},
                                    {"two/a.h", "#error the first folder wins"},
                                    {"two/math.h", "#error the built-in wins"},
                                    {"two/c.h", "__device__ int c() { return 300; }"}};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        write_file(files[i][0], files[i][1], strlen(files[i][1]));
    gj_compile_options options = {.include_dirs = folders,
                                  .defines = (const char *[]){"D(x)=x*1000", "E", NULL}};
    CHECK(result_with("#include <a.h>\n#include \"math.h\"\n#define NAME \"c.h\"\n#include NAME\n"
                      "__global__ void k(int *out) { *out = A + B + c() + D(4) * E; }",
                      &options) == 4321);
}

TEST(source_as_editors_save_it) {
    const char *const sources[] = {
        "\xEF\xBB\xBF#define N \\\r\n 7\r\n__global__ void k(int *out) {\r\n\t*out = N; // end\r\n}",
        "// caf\xE9 \r__global__ void k(int *out) { *out = sizeof \"\xE9t\xE9 ok\"; }\x1A",
        "__global__\xC2\xA0void k(int *out) { int \xCF\x80 = 7; *out = \xCF\x80; /* \xE2\x80\x9C */ }\f\n// no newline"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) CHECK(result_with(sources[i], NULL) == 7);
    REFUSED(gj_compile(device(), "\xFF\xFE_\0_\0", &(gj_compile_options){.length = 6}),
            GJ_ERROR_COMPILE, "UTF-16");
    REFUSED(gj_compile(device(), "_\0_\0g\0", &(gj_compile_options){.length = 6}), GJ_ERROR_COMPILE,
            "UTF-16");
    REFUSED(gj_compile(device(), "\r\n\r\n__global__ void k() {\r\n\tx;\r\n}", NULL),
            GJ_ERROR_COMPILE, "kernel.cu:4:2:", "\n\tx;\n\t^");
}

TEST_ALONE(a_decimal_comma_changes_nothing) {
    const char *folder = scratch_path("");
    if (!shell(text("localedef -i de_DE -f ISO-8859-1 %s/de >/dev/null 2>&1", folder)))
        skip_test("no locales");
    setenv("LOCPATH", folder, 1);
    CHECK(setlocale(LC_ALL, "de") && *localeconv()->decimal_point == ',');
    CHECK(result_with("__global__ void k(int *out) { *out = 2.5f * 4 + 0.25 * 8; }", NULL) == 12);
}

TEST(gj_throw_formats_its_text) {
    gj_kernel *kernel = kernel_of(
        "__global__ void k(int n, const char *name) {\n"
        "  char local[] = \"here\";\n"
        "  if (threadIdx.x == 3) gj_throw(\"%s%s: %d%% of %.2f %s %lu\\n\", name, \"\", n, 1.5f, local, 1ul << 40);\n}");
    FAILS(RUN(kernel, BLOCKS(1, 8), gj_int(-4), gj_in("%n", 3)), GJ_ERROR_EXCEPTION,
          "kernel.cu:3:25: %n: -4% of 1.50 here 1099511627776\n", "thread (3, 0, 0)");
    CHECK(gj_last_error()->fault == GJ_FAULT_THROW);
}

TEST(ndebug_turns_assertions_off) {
    const char *source = "__global__ void k(int *out) { assert(*out = 0); *out += 1; }";
    CHECK(result_with(source, &(gj_compile_options){.defines = (const char *[]){"NDEBUG", NULL}}) ==
          1);
    FAILS(RUN(kernel_of(source), ONE_THREAD, gj_out(&(int){0}, 4)), GJ_ERROR_EXCEPTION,
          "assertion failed: *out = 0");
}

TEST(a_printf_argument_of_the_wrong_kind_is_converted) {
    gj_module *module =
        compile("__global__ void k() { printf(\"%d %f %d\\n\", sizeof(int), 2, 3, 4); }", NULL);
    CHECK(strstr(gj_warnings(module), "kernel.cu:1:44: warning: the format's '%d' expects 'int'"));
    CHECK(strstr(gj_warnings(module), "does not use this argument"));
    OK(gj_launch(gj_get_kernel(module, NULL), ONE_THREAD, NULL, 0));
    OK(gj_sync(device()));
    CHECK(strcmp(take_output(), "4 2.000000 3\n") == 0);
}

TEST(inline_ptx_takes_inputs_and_outputs) {
    const char *source =
        "__global__ void k(int *out) { int sum = 5, lane; float f;"
        "asm(\"{ .reg .s32 t; add.s32 t, %3, %4; add.s32 %0, %0, t; } mov.u32 %1, %%laneid; mov.f32 %2, 0f40000000;\""
        ": \"+r\"(sum), \"=r\"(lane), \"=f\"(f) : \"r\"(*out) \"n\"(30));"
        "asm volatile(\"st.s32 [%0], %1;\" :: \"l\"(out), \"r\"(sum + lane + (int)f) : \"memory\"); }";
    CHECK(strstr(ptx_of(source, "sm_80", NULL), "%laneid"));
    if (on_gpu()) CHECK(result_with(source, NULL) == 37);
}

TEST(cxx_means_the_same_through_clang) {
    const char *source =
        "template <class T> __attribute__((device)) T twice(const T &x) { return [&] { return x + x; }(); }\n"
        "__attribute__((global)) void k(int *x) { *x = twice(21); }";
    CHECK(result_with(source, NULL) == 42);
    CHECK(result_with(through_clang(source), NULL) == 42);
}

TEST(ptx_and_cubins_are_refused_as_what_they_are) {
    REFUSED(gj_compile(device(), ptx_of("__global__ void k() {}", "sm_80", NULL), NULL),
            GJ_ERROR_COMPILE, "PTX");
    gj_compile_options binary = {.length = 64};
    char cubin[64] = "\177ELF\2\1\1";
    cubin[18] = (char)190; /* EM_CUDA */
    REFUSED(gj_compile(device(), cubin, &binary), GJ_ERROR_COMPILE, "cubin");
}
