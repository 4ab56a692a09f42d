/* Many host threads at once. CI also runs these under ThreadSanitizer. */
#include "../test.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8, ROUNDS = 3, COUNT = 3000 };

typedef struct Worker {
    pthread_t thread;
    int number;
    const char *cache;
    gj_context *shared; /* or NULL for one of its own */
    gj_kernel *common;  /* if shared */
    char failure[512];
} Worker;

static const char *const fill_from = "__global__ void k(int *x, int from, int n) {\n"
                                     "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                     "    if (i < n) x[from + i] = VALUE; }";

/* Threads must not use CHECK, which jumps to the main one. */
#define EXPECT(condition) \
    if (!(condition)) \
    return snprintf(w->failure, sizeof w->failure, "%s: %s", #condition, \
                    gj_last_error()->message), \
           false

static bool has_overrun_at(int index) {
    char place[32];
    snprintf(place, sizeof place, "x[%d]", index);
    return gj_last_error()->status == GJ_ERROR_EXCEPTION && strstr(gj_last_error()->message, place);
}

static bool work_once(Worker *w, gj_context *gj, int value) {
    char define[32];
    snprintf(define, sizeof define, "VALUE=%d", value);
    gj_module *module =
        gj_compile(gj, fill_from, &(gj_compile_options){.defines = (const char *[]){define, NULL}});
    gj_kernel *own = gj_get_kernel(module, "k"), *common = w->common ? w->common : own;
    gj_kernel *sum = gj_reduction(gj, "const int *x", "int", "x[i]", "a + b", "0", NULL);
    gj_stream *stream = gj_stream_create(gj);
    int *x = gj_alloc(gj, COUNT * sizeof *x), total = 0, small[2], wild = COUNT + w->number;
    gj_shape shape = {.items = {COUNT}, .stream = stream};
    EXPECT(own && sum && stream && x && gj_describe_kernel(common));
    EXPECT(!RUN(own, shape, gj_ptr(x), gj_int(0), gj_int(COUNT)));
    EXPECT(!gj_reduce(sum, COUNT, stream, &total, sizeof total, GJ_ARGS(gj_ptr(x))) &&
           total == COUNT * value);
    EXPECT(!RUN(common, shape, gj_ptr(x), gj_int(wild), gj_int(1)));
    EXPECT(gj_stream_sync(stream) && has_overrun_at(wild));
    for (int i = 0; i < 10; i++) { /* on the default stream, each gets its own outcome */
        EXPECT(RUN(common, ONE_THREAD, OUT(small), gj_int(wild), gj_int(1)) &&
               has_overrun_at(wild));
        EXPECT(!RUN(own, ONE_THREAD, OUT(small), gj_int(1), gj_int(1)) && small[1] == value);
        EXPECT(!gj_sync(gj) && gj_poll(gj) <= GJ_BUSY);
    }
    EXPECT(gj_dump(gj_get_module(common), GJ_STAGE_IR) && !gj_free(gj, x) &&
           !gj_stream_destroy(stream));
    gj_unload(module);
    return true;
}

static void *work(void *data) {
    Worker *w = data;
    gj_context *gj = w->shared ? w->shared : gj_open(&(gj_options){.cache_dir = w->cache});
    for (int round = 0; round < ROUNDS && work_once(w, gj, round + w->number % 4); round++)
        continue;
    if (!w->shared) gj_close(gj);
    return NULL;
}

static void run_workers(Worker model) {
    Worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = model;
        workers[i].number = i;
        CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++)
        note(text("%s", workers[i].failure)), CHECK(!*workers[i].failure);
}

TEST_ALONE(concurrency_on_separate_contexts) {
    run_workers((Worker){.cache = scratch_path("cache")});
}

TEST_ALONE(concurrency_on_one_context) {
    gj_context *gj = gj_open(&(gj_options){.cache_dir = scratch_path("cache")});
    gj_module *module = gj_compile(
        gj, fill_from, &(gj_compile_options){.defines = (const char *[]){"VALUE", NULL}});
    run_workers((Worker){.shared = gj, .common = gj_get_kernel(module, "k")});
    OK(gj_close(gj));
}

static void *compile_sine(void *context) {
    return gj_compile(context, "__global__ void k(float *x) { *x = sinf(*x); }", NULL);
}

/* Leaves a thread in the middle of a compilation, reading libdevice from a pipe, until the
 * descriptor is closed. */
static int stall_compilation(gj_context *context, pthread_t *thread) {
    const char *pipe = scratch_path("libdevice");
    CHECK(mkfifo(pipe, 0600) == 0 && setenv("GPUJIT_LIBDEVICE", pipe, 1) == 0);
    CHECK(pthread_create(thread, NULL, compile_sine, context) == 0);
    alarm(120);
    return open(pipe, O_WRONLY);
}

TEST_ALONE(concurrency_lets_one_compilation_overtake_another) {
    pthread_t thread;
    int pipe = stall_compilation(offline("sm_80"), &thread);
    CHECK(gj_get_kernel(gj_compile(offline("sm_80"), "__global__ void k() {}", NULL), "k"));
    close(pipe);
    pthread_join(thread, NULL);
}

TEST_ALONE(a_child_forked_during_a_compilation_is_told_about_fork) {
    if (under_qemu()) skip_test("qemu cannot start a thread after a fork");
    pthread_t thread;
    int pipe = stall_compilation(offline("sm_80"), &thread), status = -1;
    pid_t child = fork();
    if (child == 0)
        _exit(gj_compile(gj_open(&(gj_options){.device = "cpu"}), "__global__ void k() {}", NULL) ||
              !strstr(gj_last_error()->message, "fork"));
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    close(pipe);
    pthread_join(thread, NULL);
}
