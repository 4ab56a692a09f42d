/* What is particular to the CPU. These run on it even where there is a GPU. */
#include "../test.h"

#include <sys/mman.h>

#include <dirent.h>
#include <sched.h>

#define KERNEL(body) " define ptx_kernel void @k(ptr %p, i32 %n) {" body " ret void }"

static gj_module *on_cpu(const char *source) {
    return gj_compile(offline("cpu"), source, &(gj_compile_options){.unchecked = true});
}

TEST(what_the_cpu_cannot_run_is_named_with_its_line) {
    REFUSED(gj_compile_file(offline("cpu"), "tests/kernels/gpu_only.ll", NULL), GJ_ERROR_COMPILE,
            "gpu_only.cu:3:", "inline PTX cannot run on the CPU: mov.u32 $0, %smid;",
            "gpu_only.cu:4:", "llvm.nvvm.cp.async.wait.all cannot run on the CPU");
}

TEST(the_cpu_has_a_gpu_s_memory_limits) {
    REFUSED(on_cpu("@s = addrspace(3) global [49153 x i8] undef" KERNEL(
                "store ptr addrspace(3) @s, ptr %p")),
            GJ_ERROR_COMPILE, "49153 bytes of static shared", "49152");
    REFUSED(on_cpu("@c = addrspace(4) global [65537 x i8] zeroinitializer" KERNEL("")),
            GJ_ERROR_COMPILE, "65537 bytes of constant", "65536");
    REFUSED(on_cpu(KERNEL("%a = alloca [600000 x i8] store ptr %a, ptr %p")), GJ_ERROR_COMPILE,
            "600000 bytes of local");
}

TEST(device_memory_is_not_a_host_array) {
    FAILS(RUN(kernel_of(KERNEL("")), ONE_THREAD, gj_in(upload(NULL, 4), 4), gj_int(0)),
          GJ_ERROR_USAGE, "for device memory use gj_ptr");
}

TEST(an_unchecked_division_by_zero_raises_no_signal) {
    gj_kernel *kernel = gj_get_kernel(
        on_cpu(KERNEL("%x = load i32, ptr %p %y = sdiv i32 %x, %n store i32 %y, ptr %p")), "k");
    for (int divisor = -2; divisor <= 0; divisor++) {
        int x = INT32_MIN;
        OK(RUN(kernel, ONE_THREAD, INOUT(x), gj_int(divisor)));
        CHECK(divisor != -2 || x == 1 << 30);
    }
}

TEST(a_float_that_is_too_large_is_clamped) {
    float x[4] = {3e9F, -3e9F, NAN, -2.5F};
    OK(RUN(kernel_of(KERNEL("%x = load <4 x float>, ptr %p %y = fptosi <4 x float> %x to <4 x i32>"
                            "store <4 x i32> %y, ptr %p")),
           ONE_THREAD, INOUT(x), gj_int(0)));
    CHECK(memcmp((void *)x, (int[]){INT32_MAX, INT32_MIN, 0, -2}, sizeof x) == 0);
}

TEST(a_kernel_may_have_the_name_of_what_it_calls) {
    float x = 0.5F;
    OK(RUN(gj_get_kernel(
               on_cpu("declare float @__nv_erff(float) define ptx_kernel void @erff(ptr %p) {"
                      "%x = load float, ptr %p %y = call float @__nv_erff(float %x)"
                      "store float %y, ptr %p ret void }"),
               "erff"),
           ONE_THREAD, INOUT(x)));
    CHECK(x == erff(0.5F));
}

TEST(the_compiler_s_helper_routines_are_found) {
    uint64_t x[2] = {0, 3};
    OK(RUN(gj_get_kernel(on_cpu(KERNEL("%x = load i128, ptr %p %d = zext i32 %n to i128 "
                                       "%y = udiv i128 %x, %d store i128 %y, ptr %p")),
                         "k"),
           ONE_THREAD, INOUT(x), gj_int(6)));
    CHECK(x[0] == 1ULL << 63 && x[1] == 0);
}

TEST(loops_over_threads_become_vector_code) {
    gj_compile_options options = {.unchecked = true};
    const char *ir = gj_dump(gj_compile_file(offline("cpu"), "tests/kernels/classics.ll", &options),
                             GJ_STAGE_OPTIMIZED_IR);
    const char *const names[] = {
#ifdef __x86_64__ /* its guard needs masked accesses */
        "@run._Z5saxpy",
#endif
        "@run._Z6matmul"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *start = ir ? strstr(ir, names[i]) : NULL;
        const char *vector = start ? strstr(start, "@llvm.fma.v") : NULL;
        CHECK(vector && vector < strstr(start, "\n}"));
    }
}

static int count_threads(void) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; tasks && (task = readdir(tasks));) count += *task->d_name != '.';
    if (tasks) closedir(tasks);
    return count;
}

TEST_ALONE(there_is_a_worker_for_each_allowed_core) {
    if (under_qemu()) skip_test("qemu's threads outlive ours");
    cpu_set_t all, one;
    CHECK(sched_getaffinity(0, sizeof all, &all) == 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    const cpu_set_t *sets[] = {&one, &all};
    gj_context *contexts[2];
    for (int i = 0; i < 2; i++) {
        CHECK(sched_setaffinity(0, sizeof all, sets[i]) == 0);
        contexts[i] = gj_open(&(gj_options){.device = "cpu"});
        gj_kernel *kernel = gj_get_kernel(gj_compile(contexts[i], KERNEL(""), NULL), "k");
        int before = count_threads();
        OK(RUN(kernel, BLOCKS(5000, 32), gj_ptr(NULL), gj_int(0)));
        CHECK(count_threads() - before == CPU_COUNT(sets[i]));
    }
    OK(gj_close(contexts[0]));
    OK(gj_close(contexts[1]));
}

TEST(the_toolkit_s_stub_driver_counts_as_no_gpu) {
    const char *stub = "/usr/local/cuda/lib64/stubs/libcuda.so", *folder = scratch_path("stub");
    if (!shell(text("test -e %s -a -e build/examples/demo", stub))) skip_test("no stub or no demo");
    CHECK(shell(text("mkdir %s && ln -s %s %s/libcuda.so.1 && env -u GPUJIT_DEVICE "
                     "LD_LIBRARY_PATH=%s:$LD_LIBRARY_PATH build/examples/demo",
                     folder, stub, folder, folder)));
    CHECK(strstr(take_output(), "device: cpu"));
}

TEST(threads_may_part_and_never_join) {
    int x[8] = {0};
    gj_module *module = on_cpu(
        "__global__ void k(int *x, int which) { int t = threadIdx.x;"
        "if (which) { for (int i = t; ; i++) { x[t] = 2 * x[t] + 1; if (i * i > 20) return; } }"
        "else for (int i = t; ; i += x[t]) { x[t] += 2; if (i > 9) return; } }");
    OK(RUN(gj_get_kernel(module, "k"), BLOCKS(1, 8), INOUT(x), gj_int(0)));
    CHECK(x[0] == 8 && x[7] == 6);
    OK(RUN(gj_get_kernel(module, "k"), BLOCKS(1, 8), OUT(x), gj_int(1)));
    CHECK(x[0] == 63 && x[7] == 1);
}

/* Afterwards each new page lands 4 GB from the last, as can happen among a driver's reservations.
 */
static void scatter_free_pages(void) {
    enum { HOLES = 64, PAGE = 4096, ANY = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };
    size_t apart = (size_t)4 << 30;
    char *reserved = mmap(NULL, HOLES * apart, PROT_NONE, ANY, -1, 0), *page = NULL;
    if (reserved == MAP_FAILED) skip_test("too little address space");
    do page = mmap(NULL, PAGE, PROT_NONE, ANY, -1, 0);
    while (page != MAP_FAILED && page > reserved);
    for (size_t i = 1; i < HOLES; i++) munmap(reserved + i * apart, PAGE);
}

TEST_ALONE(a_cpu_module_s_code_may_land_far_from_its_data) {
    const char *source =
        "__device__ float g = 2; __global__ void k(float *x) { *x = sinf(*x) + g * 1.25f; }";
    float x = 0;
    if (under_qemu()) skip_test("qemu takes too long over so many pages");
    CHECK(gj_compile(offline("cpu"), source, NULL));
    scatter_free_pages();
    OK(RUN(gj_get_kernel(gj_compile(offline("cpu"), source, NULL), "k"), ONE_THREAD, INOUT(x)));
    CHECK(x == 2.5);
}

/* Without a bound, the launches would all be queued while the first kernel still runs. */
TEST_ALONE(the_cpu_s_queue_is_bounded) {
    gj_context *cpu = offline("cpu");
    volatile int *done = gj_alloc_host(cpu, sizeof *done);
    gj_module *module = gj_compile(
        cpu,
        "__global__ void k(int *done, long ns) { for (ns += clock64(); clock64() < ns;); ++*done; }",
        NULL);
    for (int i = 0; i < 5000; i++)
        OK(RUN(gj_get_kernel(module, "k"), ONE_THREAD, gj_ptr((int *)done),
               gj_int(i ? 0 : 100000000)));
    CHECK(*done >= 5000 - 1025);
    OK(gj_sync(cpu));
}
