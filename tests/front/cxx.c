/* C++ against its oracles, g++ and NVIDIA's libraries, and instances that are made on demand. */
#include "../test.h"

TEST_BESIDE(the_cxx_cases_hold_under_another_compiler) {
    need_program("g++");
    const char *program = scratch_path("cxx_case");
    CHECK(shell(
        text("for f in tests/front/cases/cxx_*.cu; do "
             "g++ -std=c++17 -w -x c++ -include tests/front/sources/shim.hpp $f -o '%s' && "
             "'%s' >'%s.out' && sed -n 's,.*// prints: ,,p' $f | cmp - '%s.out' || exit 1; done",
             program, program, program, program)));
}

TEST_BESIDE(the_libraries_give_nvidia_s_values) {
    need_libdevice();
    const char *path = "tests/front/sources/libraries.cu", *source = slurp(path, NULL);
    gj_module *module = compile_file(path);
    double sums[256] = {0};
    CHECK(gj_kernel_count(module) == 7 || on_opencl());
    for (size_t i = 0; i < gj_kernel_count(module); i++)
        OK(RUN(gj_kernel_at(module, i), ((gj_shape){.grid = {1}, .block = {48, 2}}), INOUT(sums)));
    int number = 1, compared = 0;
    for (const char *at = source; *at; at += strcspn(at, "\n") + 1, number++) {
        if (on_opencl() && at == strstr(source, "__global__ void tensor")) break; /* the last */
        if (strncmp(at, "    GIVES(", 10) != 0) continue;
        double expected = strtod(at + 10, NULL);
        note(text("%s:%d gives %.12g", path, number, sums[number]));
        CHECK(expected == floor(expected) ? sums[number] == expected
                                          : near(sums[number], expected, 1e-4));
        compared++;
    }
    CHECK(compared > 50);
    gj_unload(module);
}

static const char *const templates =
    "__device__ int total = 100;\n"
    "template <class T> struct Twice { __device__ T operator()(T x) const { return x + x; } };\n"
    "template <class T, int N> __device__ T &item(T *all) { return all[N]; }\n"
    "namespace app {\n"
    "template <class T, int N = 0, class F = Twice<T>> __global__ void apply(T *x) {\n"
    "    item<T, N>(x) = F()(x[0]); total += 1;\n"
    "} }\n"
    "template __global__ void app::apply<short>(short *);\n"
    "__global__ void count(int *x) { *x = total; }\n";

TEST(an_instance_is_made_on_demand_and_shares_the_module_s_variables) {
    for (int round = 0; round < 2; round++) { /* the second comes from the cache */
        gj_module *module = compile(templates, NULL);
        CHECK(gj_kernel_count(module) == 2);
        gj_kernel *kernel = gj_get_kernel(module, "app::apply<float, 1>");
        float x[2] = {1.5f, 0};
        short small = 4;
        int total = 0;
        OK(RUN(kernel, ONE_THREAD, INOUT(x)));
        OK(RUN(gj_get_kernel(module, "app::apply<short>"), ONE_THREAD, INOUT(small)));
        OK(RUN(gj_get_kernel(module, "count"), ONE_THREAD, OUT(total)));
        CHECK(x[1] == 3 && small == 8 && total == 102);
        CHECK(strstr(gj_dump_kernel(kernel, GJ_STAGE_IR, NULL), "fadd"));
        CHECK(gj_get_kernel(module, "app::apply<float,2-1,Twice<float> >") == kernel);
        gj_unload(module);
    }
}

TEST(bounds_follow_a_reference_in_an_instance) {
    gj_module *module = compile(templates, NULL);
    float x[2] = {0};
    FAILS(RUN(gj_get_kernel(module, "app::apply<float, 2>"), ONE_THREAD, INOUT(x)),
          GJ_ERROR_EXCEPTION, "kernel.cu:6", "app::apply<float, 2, Twice<float>");
    gj_unload(module);
}

TEST(a_bad_instance_shows_its_chain_and_costs_nothing) {
    gj_module *module = compile(templates, NULL);
    REFUSED(gj_get_kernel(module, "app::apply<float2>"), GJ_ERROR_COMPILE,
            "kernel.cu:2:", "Twice<float2>", "app::apply<float2");
    REFUSED(gj_get_kernel(module, "app::apply<flaot>"), GJ_ERROR_COMPILE, "flaot");
    REFUSED(gj_get_kernel(module, "app::apply<3>"), GJ_ERROR_COMPILE, "apply");
    REFUSED(gj_get_kernel(module, "app::apply<int>; int x"), GJ_ERROR_COMPILE, "error");
    CHECK(gj_get_kernel(module, "app::apply<int>"));
    gj_unload(module);
}

TEST(kernels_that_share_a_name_are_told_apart_by_their_parameters) {
    gj_module *module =
        compile("__device__ int calls;\n"
                "__global__ void k(int *x) { *x = 10 + ++calls; }\n"
                "__global__ void k(unsigned *x) { *x = 20 + ++calls; }\n"
                "template <class T> __global__ void t(T *x) { *x = 30; }\n"
                "template <class T> __global__ void t(const T *, T *x) { *x = 40; }",
                NULL);
    int x = 0;
    OK(RUN(gj_get_kernel(module, "k(unsigned int*)"), ONE_THREAD, OUT(x)));
    CHECK(x == 21);
    OK(RUN(gj_get_kernel(module, "k(int *)"), ONE_THREAD, OUT(x)));
    CHECK(x == 12);
    OK(RUN(gj_get_kernel(module, "t<int>(int const*, int*)"), ONE_THREAD, gj_ptr(NULL), OUT(x)));
    CHECK(x == 40);
    OK(RUN(gj_get_kernel(module, "t<int>(int *)"), ONE_THREAD, OUT(x)));
    CHECK(x == 30);
    REFUSED(gj_get_kernel(module, "t<int>"), GJ_ERROR_COMPILE, "several templates");
    REFUSED(gj_get_kernel(module, "k(char *)"), GJ_ERROR_COMPILE, "no kernel 'k'");
    REFUSED(gj_get_kernel(module, "k(*)"), GJ_ERROR_COMPILE, "error");
    REFUSED(gj_get_kernel(module, ")"), GJ_ERROR_COMPILE, "error");
    REFUSED(gj_get_kernel(module, "()"), GJ_ERROR_COMPILE, "error");
    gj_unload(module);
}

TEST(an_instance_needs_no_file_again) {
    const char *header = "#define VALUE 7\n", *path = write_file("value.h", header, strlen(header));
    gj_module *module = compile(
        text("#include \"%s\"\ntemplate <class T> __global__ void k(T *x) { *x = VALUE; }", path),
        NULL);
    CHECK(remove(path) == 0);
    int x = 0;
    OK(RUN(gj_get_kernel(module, "k<int>"), ONE_THREAD, OUT(x)));
    CHECK(x == 7);
    gj_unload(module);
}

TEST(endless_instantiation_is_refused) {
    REFUSED(gj_compile(device(),
                       "template <int N> struct Up { enum { n = Up<N + 1>::n }; };\n"
                       "__global__ void k(int *x) { *x = Up<0>::n; }",
                       NULL),
            GJ_ERROR_COMPILE, "kernel.cu:1:", "256");
    REFUSED(gj_compile(device(),
                       "template <int N> __device__ int up() { return up<N + 1>(); }\n"
                       "__global__ void k(int *x) { *x = up<0>(); }",
                       NULL),
            GJ_ERROR_COMPILE, "kernel.cu:1:", "256");
}
