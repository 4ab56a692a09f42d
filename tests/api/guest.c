/* The application's habits and settings neither reach gpujit nor are changed by it. */
#include "../test.h"

#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <unistd.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static const char *const store_seven = "__global__ void k(int *out) { *out = 7; }";

static void set_odd_float_state(void) {
    CHECK(fesetround(FE_UPWARD) == 0 && feclearexcept(FE_ALL_EXCEPT) == 0);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040); /* flush to zero, both ways */
#endif
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW | FE_INEXACT);
}

TEST_ALONE(the_host_s_floating_point_state_has_no_effect) {
    const uint32_t expected[] = {0x000116c2, 0x00200000, 0x00000200, 0x7f800000,
                                 0x7f800000, 0x3f333333, 0x3f333333, 0x3f800000};
    uint32_t out[COUNT_OF(expected)];
    fenv_t before, after;
    set_odd_float_state();
    fegetenv(&before);
    gj_context *gj = gj_open(&(gj_options){.cache_dir = ""});
    gj_module *module = gj_compile(
        gj,
        "__global__ void k(float *o, float least, float tiny, float inexact) {"
        "  o[0] = 1e-40f, o[1] = least / 4, o[2] = tiny, o[3] = INFINITY, o[4] = 1 / o[7];"
        "  o[5] = 0.7f, o[6] = inexact, o[7] = 1 + least; }",
        NULL);
    gj_status status = RUN(gj_get_kernel(module, "k"), ONE_THREAD, OUT(out), gj_float(0x1p-126),
                           gj_float(0x1p-140), gj_float(0.7));
    gj_close(gj);
    fegetenv(&after);
    int raised = fetestexcept(FE_ALL_EXCEPT), rounding = fegetround();
    fesetenv(FE_DFL_ENV);
    OK(status);
    CHECK(memcmp(out, expected, sizeof out) == 0 && !raised && rounding == FE_UPWARD);
#ifdef __x86_64__
    CHECK(after.__mxcsr == before.__mxcsr && after.__control_word == before.__control_word);
#endif
}

static void *sync_for_ever(void *unused) {
    for (;;) gj_sync(device());
    return unused;
}

static void *compile_for_ever(void *unused) {
    for (;;) gj_unload(gj_compile(device(), store_seven, NULL));
    return unused;
}

TEST_ALONE(a_cancelled_thread_leaves_the_context_whole) {
    void *(*const tasks[])(void *) = {sync_for_ever, compile_for_ever};
    gj_kernel *spin = kernel_of(
        "__global__ void k() { for (long end = clock64() + 100000000; clock64() < end;); }");
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        pthread_t thread;
        void *result = NULL;
        int out = 0;
        OK(gj_launch(spin, ONE_THREAD, NULL, 0));
        CHECK(pthread_create(&thread, NULL, tasks[i], NULL) == 0);
        usleep(20000);
        CHECK(!pthread_cancel(thread) && !pthread_join(thread, &result) &&
              result == PTHREAD_CANCELED);
        OK(RUN(kernel_of(store_seven), ONE_THREAD, OUT(out)));
        CHECK(out == 7);
    }
}

static void compile_at_exit(void) {
    gj_context *gj = gj_open(&(gj_options){"cpu", .cache_dir = ""});
    if (gj_compile(gj, store_seven, NULL) || gj_close(gj) ||
        !strstr(gj_last_error()->message, "exiting"))
        _exit(1);
}

/* Registered first, the handler runs after LLVM's. */
TEST_ALONE(compiling_in_a_late_exit_handler_is_refused) {
    CHECK(atexit(compile_at_exit) == 0 && compile(store_seven, NULL));
}

TEST_ALONE(another_version_of_clang_may_be_linked_in) {
    const char *const names[] = {"libclang-cpp.so.14", "libclang-cpp.so.15"};
    int out = 0, loaded = 0;
    for (size_t i = 0; i < COUNT_OF(names) && !loaded; i++)
        loaded = dlopen(names[i], RTLD_NOW | RTLD_GLOBAL) != NULL;
    if (!loaded) skip_test("no libclang-cpp");
    if (dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace"))
        skip_test("a sanitizer forbids deep binding");
    gj_context *cpu = gj_open(&(gj_options){"cpu", .cache_dir = ""});
    OK(RUN(gj_get_kernel(gj_compile(cpu, store_seven, NULL), "k"), ONE_THREAD, OUT(out)));
    CHECK(out == 7 && gj_close(cpu) == GJ_OK);
}

static void *use_plug_in(void *path) {
    void *library = dlopen(path, RTLD_NOW);
    int result = library ? ((int (*)(void))dlsym(library, "work"))() : 0;
    return library && !dlclose(library) && result == 7 ? path : NULL;
}

/* The thread ends, and then the process, after the code has gone. */
TEST_ALONE(a_plug_in_that_holds_gpujit_may_be_unloaded) {
    const char *source =
        "#include \"gpujit.h\"\nint work(void) { int out = 0; gj_context *gj = gj_open(&(gj_options){\"cpu\", \"\"});"
        "  gj_kernel *k = gj_get_kernel(gj_compile(gj, \"__global__ void k(int *p) { *p = 7; }\", 0), 0);"
        "  if (gj_launch(k, (gj_shape){.items = {1}, .block = {1}}, GJ_ARGS(gj_out(&out, 4)))) return 0;"
        "  return gj_close(gj) || gj_open(&(gj_options){\"nonsense\"}) ? 0 : out; }";
    char *path = text("%s.so", write_file("plug_in.c", source, strlen(source)));
    CHECK(shell(text("cc -shared -fPIC -I. %s %s -o %s", scratch_path("plug_in.c"),
                     built("gpujit.o"), path)));
    for (int round = 0; round < 2; round++) {
        pthread_t thread;
        void *result = NULL;
        CHECK(!pthread_create(&thread, NULL, use_plug_in, path) && !pthread_join(thread, &result));
        CHECK(result && !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    }
}
