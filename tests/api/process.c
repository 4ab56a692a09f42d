/* gpujit among the other parts of a process: the environment, threads, forks and exit. */
#include "../test.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const store_seven =
    "define ptx_kernel void @k(ptr %out) { store i32 7, ptr %out ret void }";

TEST_ALONE(a_null_handle_keeps_the_first_error) {
    CHECK(gj_last_error()->status == GJ_OK && *gj_last_error()->message == 0);
    FAILS(gj_sync(NULL), GJ_ERROR_USAGE, "gj_sync: the context is NULL");
    gj_context *context = gj_open(&(gj_options){.device = "abacus"});
    gj_module *module = gj_compile(context, store_seven, NULL);
    CHECK(!gj_alloc(context, 1) && !gj_dump(module, GJ_STAGE_IR) &&
          !gj_get_global(module, "g", NULL));
    FAILS(gj_launch(gj_get_kernel(module, "k"), ONE_THREAD, NULL, 0), GJ_ERROR_UNAVAILABLE,
          "abacus");
    gj_unload(NULL);
    OK(gj_close(NULL));
}

TEST(a_device_that_is_not_there_is_unavailable) {
    const char *const names[] = {"cuda:99", "cuda:", "cuda:-1", "sm_", "sm_9", "sm_90x"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        REFUSED(gj_open(&(gj_options){.device = names[i]}), GJ_ERROR_UNAVAILABLE, "there is no");
}

TEST_ALONE(the_environment_names_the_device) {
    setenv("GPUJIT_DEVICE", "sm_61", 1);
    CHECK(strcmp(gj_device_name(device()), "sm_61") == 0);
    CHECK(strcmp(gj_device_name(offline("sm_70")), "sm_70") == 0);
}

TEST_ALONE(a_missing_llvm_is_explained) {
    setenv("GPUJIT_LLVM", "/no/libLLVM.so", 1);
    REFUSED(gj_compile(offline("sm_90"), store_seven, NULL), GJ_ERROR_UNAVAILABLE,
            "/no/libLLVM.so");
    setenv("GPUJIT_LLVM", "libm.so.6", 1);
    REFUSED(gj_compile(offline("sm_90"), store_seven, NULL), GJ_ERROR_UNAVAILABLE,
            "it has no LLVM");
    setenv("GPUJIT_LLVM", "./gpujit.h", 1);
    REFUSED(gj_compile(offline("sm_90"), store_seven, NULL), GJ_ERROR_UNAVAILABLE,
            "invalid ELF header");
}

TEST_ALONE(a_missing_libdevice_is_explained) {
    const char *source =
        "declare float @llvm.sin.f32(float) define ptx_kernel void @k(ptr %p, float %x) {"
        "%y = call float @llvm.sin.f32(float %x) store float %y, ptr %p ret void }";
    setenv("GPUJIT_LIBDEVICE", "/no/libdevice.bc", 1);
    REFUSED(gj_compile(offline("sm_90"), source, NULL), GJ_ERROR_UNAVAILABLE, "/no/libdevice.bc",
            "CUDA toolkit", "GPUJIT_LIBDEVICE");
    setenv("GPUJIT_LIBDEVICE", "gpujit.h", 1);
    REFUSED(gj_compile(offline("sm_90"), source, NULL), GJ_ERROR_UNAVAILABLE, "gpujit.h");
    CHECK(gj_compile(offline("sm_90"), store_seven, NULL));
}

static void *launch_seven(void *kernel) {
    int out = 0;
    return RUN(kernel, ONE_THREAD, OUT(out)) == GJ_OK && out == 7 ? kernel : NULL;
}

TEST(a_kernel_launches_from_another_thread) {
    pthread_t thread;
    void *result = NULL;
    CHECK(pthread_create(&thread, NULL, launch_seven, kernel_of(store_seven)) == 0);
    pthread_join(thread, &result);
    CHECK(result);
}

TEST_ALONE(a_forked_child_is_told_about_fork) {
    gj_kernel *kernel = gj_get_kernel(compile(store_seven, NULL), "k");
    int status = -1;
    pid_t child = fork();
    if (child == 0)
        _exit(launch_seven(kernel) || !strstr(gj_last_error()->message, "fork") ||
              gj_close(device()) != GJ_ERROR_USAGE);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

TEST_ALONE(a_forked_child_can_open_the_cpu_for_itself) {
    if (under_qemu()) skip_test("qemu cannot start a thread after a fork");
    int status = -1;
    CHECK(launch_seven(kernel_of(store_seven)));
    pid_t child = fork();
    if (child == 0) {
        bool refuses_gpu =
            !on_gpu() || (!gj_open(NULL) && strstr(gj_last_error()->message, "fork"));
        gj_context *cpu = gj_open(&(gj_options){.device = "cpu"});
        _exit(!refuses_gpu ||
              !launch_seven(gj_get_kernel(gj_compile(cpu, store_seven, NULL), "k")) ||
              gj_close(cpu));
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

TEST_ALONE(signals_are_left_alone) {
    struct sigaction before[32] = {0}, after = {0};
    const char *asked = getenv("GPUJIT_DEVICE");
    if (asked && strstr(asked, "opencl")) skip_test("no say in an OpenCL runtime's handlers");
    for (int i = 1; i < 32; i++) sigaction(i, NULL, &before[i]);
    CHECK(launch_seven(kernel_of(store_seven)) && !gj_compile(device(), "define nonsense", NULL));
    for (int i = 1; i < 32; i++)
        CHECK(!sigaction(i, NULL, &after) && after.sa_handler == before[i].sa_handler);
}

/* Loads it for the whole process, as another library might, and makes some IR with it. */
static void use_other_llvm(const char *name) {
    void *library = dlopen(name, RTLD_NOW | RTLD_GLOBAL);
    CHECK(library);
#define OTHER(function) ((void *(*)())dlsym(library, "LLVM" #function))
    void *module = OTHER(ModuleCreateWithName)("theirs");
    char *printed = OTHER(PrintModuleToString)(module);
    CHECK(strstr(printed, "theirs"));
    OTHER(DisposeMessage)(printed);
    OTHER(DisposeModule)(module);
}

/* The first two that are installed, of which gpujit gets the second. */
static const char *choose_two_llvms(void) {
    const char *first = NULL;
    for (int version = 15; version <= 22; version++) {
        const char *name = text(version < 18 ? "libLLVM-%d.so.1" : "libLLVM.so.%d.1", version);
        if (under_qemu() || !shell(text("/sbin/ldconfig -p | grep -q %s", name))) continue;
        if (first) return setenv("GPUJIT_LLVM", name, 0), first;
        first = name;
    }
    skip_test("no second LLVM");
}

TEST_ALONE(another_llvm_may_come_first) {
    use_other_llvm(choose_two_llvms());
    CHECK(launch_seven(kernel_of(store_seven)));
}

TEST_ALONE(another_llvm_may_come_later) {
    const char *other = choose_two_llvms();
    CHECK(launch_seven(kernel_of(store_seven)));
    use_other_llvm(other);
    CHECK(launch_seven(kernel_of("__global__ void k(int *out) { *out = 7; }")));
}

TEST_ALONE(a_process_may_exit_with_work_running_and_nothing_closed) {
    static gj_context *never_closed;
    never_closed = gj_open(NULL);
    gj_module *module = gj_compile(
        never_closed,
        "__global__ void k() { for (long end = clock64() + 300000000; clock64() < end;); }", NULL);
    OK(gj_launch(gj_get_kernel(module, "k"), BLOCKS(2, 1), NULL, 0));
}

static gj_context *closed_at_exit;

static void close_at_exit(void) {
    if (gj_close(closed_at_exit)) _exit(1);
}

/* Registered first, the handler runs after those of the driver and of LLVM. */
TEST_ALONE(a_context_closes_from_an_exit_handler) {
    CHECK(atexit(close_at_exit) == 0);
    closed_at_exit = gj_open(NULL);
    CHECK(gj_alloc(closed_at_exit, 100));
    CHECK(launch_seven(gj_get_kernel(gj_compile(closed_at_exit, store_seven, NULL), "k")));
}
