/* gj_save, and what gj_compile makes of its bytes. */
#include "../test.h"

#include <unistd.h>

static const char *const saved_source =
    "#include \"on_disk.h\"\n#include <given.h>\n"
    "__constant__ int offset = 1; __device__ int launches;\n"
    "__global__ void shift(int *x, int n) { if (threadIdx.x < n) x[threadIdx.x] = DISK + GIVEN + DEFINED + first() + offset; }\n"
    "template <class T> __global__ void cube(T *x) { *x = *x * *x * *x + sinf(0 * *x); launches++; }\n"
    "__global__ void follow(int **rows) { rows[0][threadIdx.x] = launches; }\n";

static const void *saved_on(gj_context *gj, size_t *bytes) {
    const char *header = write_file("on_disk.h", "#define DISK 10", strlen("#define DISK 10"));
    gj_compile_options options = {
        .name = scratch_path("saved.cu"),
        .defines = (const char *[]){"DEFINED=100", NULL},
        .prelude = "__device__ int first() { return 1000; }",
        .headers = (const gj_header[]){{"given.h", "#define GIVEN 10000"}, {NULL, NULL}}};
    gj_module *module = gj_compile(gj, saved_source, &options);
    CHECK(gj_gradient(gj_get_kernel(module, "cube<float>"), "x") && !unlink(header));
    const void *own = gj_save(module, bytes);
    CHECK(own);
    return memcpy(scratch(*bytes), own, *bytes);
}

static void use_saved(gj_context *gj, gj_module *module) {
    int x[1024] = {0}, *row = gj_alloc(gj, sizeof(int[512]));
    float value = 2, adjoint = 1;
    gj_kernel *shift = gj_get_kernel(module, "shift"),
              *cube = gj_get_kernel(module, "cube< float >");
    OK(RUN(shift, BLOCKS(1, 4), OUT(x), gj_fixed(gj_int(2))));
    CHECK(x[1] == 11111 && !x[2]);
    for (size_t threads = 8; threads <= 1024; threads *= 128)
        FAILS(RUN(shift, BLOCKS(1, threads), gj_out(x, 28), gj_int(8)), GJ_ERROR_EXCEPTION,
              "saved.cu:4:", "x[7]", "DISK + GIVEN");
    OK(gj_copy(gj, gj_get_global(module, "offset", NULL), &(int){5}, sizeof(int)));
    OK(RUN(shift, BLOCKS(1, 1024), OUT(x), gj_int(1024)));
    OK(RUN(gj_gradient(cube, " x,"), ONE_THREAD, IN(value), INOUT(adjoint)));
    OK(RUN(cube, ONE_THREAD, INOUT(value)));
    CHECK(x[1023] == 11115 && value == 8 && adjoint == 12);
    OK(RUN(gj_get_kernel(module, "follow"), BLOCKS(1, 512), IN(row)));
    OK(gj_copy(gj, x, row, sizeof(int[512])));
    CHECK(x[511] == 1 && !gj_free(gj, row));
}

TEST(a_saved_module_holds_its_source_headers_and_options) {
    size_t bytes = 0, again = 0;
    need_libdevice();
    const char *saved = saved_on(device(), &bytes);
    gj_module *module = gj_compile(device(), saved, NULL);
    use_saved(device(), module);
    use_saved(device(), gj_compile(device(), gj_save(module, &again), NULL));
    CHECK(!gj_save(module, NULL) &&
          !gj_save(gj_get_module(gj_elementwise(device(), "int *x", "x[i] = 1", NULL)), &again));
    CHECK_ERROR(GJ_ERROR_USAGE, "formula");
}

TEST(sanitizing_does_not_change_what_is_saved) {
    const char *source = "__global__ void k(int *x, int i) { x[i] = 1; }";
    size_t bytes = 0, again = 0;
    gj_context *cpu = gj_open(&(gj_options){.device = "cpu"});
    gj_compile_options options = {.unchecked = true};
    const char *plain = gj_save(gj_compile(cpu, source, &options), &bytes);
    options.sanitize = true;
    const char *sanitized = gj_save(gj_compile(cpu, source, &options), &again);
    CHECK(plain && sanitized && bytes == again && !memcmp(plain, sanitized, bytes));
    gj_close(cpu);
}

TEST(a_saved_module_runs_on_a_gpu_without_compiling) {
    size_t bytes = 0;
    need_libdevice();
    const char *saved = saved_on(offline("sm_75,sm_80"), &bytes);
    const char *path = write_file("k.gjm", saved, bytes);
    CHECK(memmem(saved, bytes, ".target sm_75", 13) && memmem(saved, bytes, ".target sm_80", 13));
    gj_module *module = gj_compile_file(device(), path, NULL);
    use_saved(device(), module);
    const gj_times *times = gj_compile_times(module);
    CHECK(!on_gpu() || times->front + times->lower + times->optimize + times->generate == 0);
    bool builds = shell(text("GPUJIT_LLVM=absent.so GPUJIT_LIBDEVICE=absent %s compile %s 2>&1",
                             built("gpujit"), path));
    CHECK(builds == on_gpu() && strstr(take_output(), on_gpu() ? "registers" : "LLVM"));
    saved = gj_save(
        gj_compile(offline("sm_80"), "__global__ void k(half *x) { x[threadIdx.x] *= 2; }", NULL),
        &bytes);
    bool runs = shell(text("GPUJIT_LLVM=absent.so %s run %s 1,2.5 2>&1", built("gpujit"),
                           write_file("k.gjm", saved, bytes)));
    CHECK(runs == on_gpu() && strstr(take_output(), on_gpu() ? "x = 2 5" : "LLVM"));
}

TEST(a_saved_module_that_is_damaged_cut_or_newer_is_refused) {
    size_t bytes = 0;
    const char *saved =
        gj_save(gj_compile(offline("sm_80"), "__global__ void k() {}", NULL), &bytes);
    char *copy = scratch(bytes + 1);
    CHECK(saved);
    for (size_t at = 4; at < bytes; at += 1 + at / 40) {
        memcpy(copy, saved, bytes);
        REFUSED(gj_compile(device(), copy, &(gj_compile_options){.length = at}), GJ_ERROR_COMPILE,
                "cut short");
        copy[at] ^= 2;
        REFUSED(gj_compile(device(), copy, &(gj_compile_options){.length = bytes}),
                GJ_ERROR_COMPILE, at / 8 == 1 ? "newer gpujit" : "this saved module is");
    }
    REFUSED(gj_open(&(gj_options){.device = "sm_80,cpu"}), GJ_ERROR_UNAVAILABLE, "sm_80,cpu");
}

/* The file is never made again: it stands for what users have. */
TEST(a_saved_module_of_version_1_still_opens) {
    int x[2] = {0};
    gj_kernel *kernel =
        gj_get_kernel(gj_compile_file(device(), "tests/api/version1.gjm", NULL), "fill<int>");
    OK(RUN(kernel, BLOCKS(1, 2), OUT(x)));
    CHECK(x[0] == 42 && x[1] == 43);
}
