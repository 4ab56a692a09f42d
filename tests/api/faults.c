/* One story that uses the whole API, told again with each allocation or driver call failing. */
#include "../doubles/driver.h"
#include "../test.h"

#include <dlfcn.h>

typedef struct Story {
    const char *device, *cache;
    long number; /* of the request that fails, or 0 */
    bool keeps_failing;
    DriverDouble *driver; /* if so, kernels compute nothing */
    gj_context *gj;
    gj_module *module;
    gj_stream *stream;
    gj_kernel *add, *fail, *sum;
    int *memory, *pinned;
} Story;

static const char *const story_source =
    "__device__ int bonus = 1;\n"
    "__global__ void fail() { gj_throw(\"thrown %d\", bonus); }\n"

    "__device__ int depth(int n) { return n ? depth(n - 1) + 1 : 0; }\n"
    "__global__ void add(int *x, int i) { if (i & 1) x[i] += depth(i); else x[0] += bonus; }\n"
    "__global__ void square(float *x) { *x *= *x; }";

/* Returns whether the step should be tried again, which must then succeed. */
static bool is_clean_failure(const Story *s) {
    const gj_error *error = gj_last_error();
    bool is_from_driver = error->status == GJ_ERROR_DEVICE || error->status == GJ_ERROR_LOST;
    CHECK(s->number && *error->message &&
          (error->status == GJ_ERROR_MEMORY || (s->driver && is_from_driver)));
    CHECK(error->status != GJ_ERROR_LOST || strstr(error->message, "context is lost"));
    return !s->keeps_failing;
}

#define STEP(succeeds) \
    do { \
        if (succeeds) break; \
        if (!is_clean_failure(s)) return false; \
        CHECK(succeeds); \
    } while (0)

static bool set_up(Story *s) {
    static char define[32];
    static int tellings;
    snprintf(define, sizeof define, "NEW%d", tellings++); /* a miss in the cache */
    gj_compile_options options = {.defines = (const char *[]){define, NULL}};
    STEP((s->gj = gj_open(&(gj_options){s->device, .cache_dir = s->cache})) != NULL);
    STEP((s->module = gj_compile(s->gj, story_source, &options)) != NULL);
    STEP((s->add = gj_get_kernel(s->module, "add")) != NULL);
    STEP((s->fail = gj_kernel_at(s->module, 0)) != NULL);
    STEP((s->sum = gj_reduction(s->gj, "int *x", "int", "x[i]", "a + b", "0", NULL)) != NULL);
    STEP((s->stream = gj_stream_create(s->gj)) != NULL);
    STEP((s->memory = gj_alloc(s->gj, 4 * sizeof(int))) != NULL);
    STEP((s->pinned = gj_alloc_host(s->gj, 4 * sizeof(int))) != NULL);
    STEP(gj_describe_kernel(s->add) && gj_dump(s->module, GJ_STAGE_IR));
    STEP(gj_gradient(gj_kernel_at(s->module, 2), "x"));
    gj_event *event = NULL;
    STEP((event = gj_event_record(s->stream)) != NULL);
    STEP(!gj_stream_wait(gj_default_stream(s->gj), event));
    STEP(!s->driver || gj_stream_wrap(s->gj, s));
    return true;
}

static bool compute(Story *s) {
    int x[2] = {5, 0}, total = 0, *bonus = NULL;
    double seconds = 0;
    gj_shape shape = {.items = {1}, .shared_bytes = 8, .stream = s->stream};
    STEP(!RUN(s->add, shape, INOUT(x), gj_int(2))); /* its proof fails */
    STEP(!gj_timer_start(s->stream));
    STEP(!gj_fill_async(s->stream, s->memory, 0, 4 * sizeof(int)));
    STEP(!gj_copy_async(s->stream, s->memory, x, sizeof x));
    STEP(!gj_copy_async(s->stream, s->pinned, s->memory, sizeof x));
    STEP(!gj_timer_stop(s->stream, &seconds));
    STEP(!gj_reduce(s->sum, 4, s->stream, &total, sizeof total, GJ_ARGS(gj_ptr(s->memory))));
    STEP((bonus = gj_get_global(s->module, "bonus", NULL)) != NULL);
    STEP(!gj_copy(s->gj, &x[1], bonus, sizeof(int)));
    STEP(!gj_prepare(s->add));
    STEP(!RUN(s->add, shape, gj_ptr(s->memory), gj_fixed(gj_int(2))));
    STEP(!gj_poll(s->gj));
    CHECK(s->driver || (total == 6 && s->pinned[0] == 6 && x[1] == 1));
    return true;
}

static bool use_texture(Story *s) {
    float texels[2] = {1, 2}, back[2] = {0};
    gj_texture *texture = NULL;
    STEP((texture = gj_texture_create(s->gj, &(gj_texture_options){.size = {2}})) != NULL);
    STEP(!gj_texture_write(texture, texels, sizeof texels));
    STEP(!gj_texture_read(texture, back, sizeof back));
    CHECK(s->driver || back[1] == 2);
    STEP(!gj_texture_destroy(texture));
    return true;
}

/* Its source never changes, so it comes from the cache. */
static bool look_up_and_watch(Story *s) {
    gj_compile_options options = {.sanitize = !s->driver, .profile = !s->driver};
    gj_module *module = NULL;
    gj_kernel *kernel = NULL;
    size_t lines = 0;
    STEP((module = gj_compile(s->gj, "__global__ void k(int **t) { free(malloc(t[0][1])); }",
                              &options)) != NULL);
    STEP((kernel = gj_get_kernel(module, "k")) != NULL);
    STEP(!gj_register(s->gj, s->memory + 1, sizeof(int)));
    STEP(!RUN(kernel, ONE_THREAD, IN(s->memory)));
    STEP(!gj_unregister(s->gj, s->memory + 1));
    STEP(s->driver || !gj_get_profile(module, NULL, 0, &lines));
    CHECK(s->driver || lines == 1);
    return true;
}

static gj_status throw_and_sync(const Story *s) {
    gj_status status = gj_launch(s->fail, ONE_THREAD, NULL, 0);
    return status ? status : gj_sync(s->gj);
}

static bool throw_and_tidy(Story *s) {
    for (int round = 0; round < 2; round++) STEP(throw_and_sync(s) == GJ_ERROR_EXCEPTION);
    STEP(!gj_sync(s->gj));
    STEP(!gj_free(s->gj, s->memory));
    STEP(!gj_stream_destroy(s->stream));
    gj_unload(s->module);
    return true;
}

static void tell(Story story) {
    if (set_up(&story) && compute(&story) && use_texture(&story) && look_up_and_watch(&story))
        throw_and_tidy(&story);
    if (gj_close(story.gj) && gj_last_error()->status != GJ_ERROR_EXCEPTION)
        is_clean_failure(&story);
}

/* Returns how many allocations were asked for. */
static long tell_without_leak(Story story, Ration wanted) {
    ration = wanted;
    ration.is_on = true;
    tell(story);
    ration.is_on = false;
    CHECK(!gj_open(&(gj_options){.device = "none"})); /* which replaces the last error */
    CHECK(ration.held == 0);
    return ration.requests;
}

static long tell_with_ration(Story story) {
    note(text("allocation %ld%s", story.number, story.keeps_failing ? " and all after it" : ""));
    return tell_without_leak(
        story, (Ration){.failing_request = story.number, .keeps_failing = story.keeps_failing});
}

/* A sanitizer has each piece of an arena allocated by itself, and then a sample must do. */
enum { MOST_TRIED = 500, SAMPLE = 40 };

TEST_BESIDE(faults_in_each_allocation_are_survived) {
    Story story = {.device = "cpu", .cache = scratch_path("cache")};
    tell_with_ration(story);
    unsetenv("GPUJIT_VERIFY"); /* the IR is the same each time */
    long count = tell_with_ration(story), step = count > MOST_TRIED ? count / SAMPLE : 1;
    CHECK(count > 50);
    for (story.number = 1; story.number <= count; story.number += step) {
        story.keeps_failing = false;
        tell_with_ration(story);
        story.keeps_failing = true;
        if (story.number % 3 == 0) tell_with_ration(story);
    }
}

/* The loader then takes it for any later libcuda.so.1. */
static DriverDouble *load_double(void) {
    const char *path = scratch_path("libcuda.so.1");
    CHECK(shell(
        text("cc -shared -fPIC -Wl,-soname,libcuda.so.1 tests/doubles/driver.c -o %s", path)));
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    return dlsym(library, "driver_double");
}

static long tell_with_double(Story story, unsigned failure) {
    DriverDouble *driver = story.driver;
    note(text("driver call %ld, error %u", story.number, failure));
    *driver = (DriverDouble){.failing_call = story.number,
                             .keeps_failing = story.keeps_failing,
                             .failure = failure,
                             .throws = 1};
    tell_without_leak(story, (Ration){0});
    CHECK(!driver->held && !driver->depth && !driver->misuses && !driver->capture_mode);
    return driver->calls;
}

TEST_BESIDE(faults_in_each_driver_call_are_survived) {
    enum { OUT_OF_MEMORY = 2, UNKNOWN = 999, ILLEGAL_ADDRESS = 700 };
    Story story = {.device = "cuda", .cache = scratch_path("cache"), .driver = load_double()};
    tell_with_double(story, 0);
    unsetenv("GPUJIT_VERIFY");
    long count = tell_with_double(story, 0),
         step = ration.requests > MOST_TRIED ? count / SAMPLE | 1 : 1;
    CHECK(count > 100);
    for (story.number = 1; story.number <= count; story.number += step) {
        story.keeps_failing = false;
        tell_with_double(story, story.number % 2 ? OUT_OF_MEMORY : UNKNOWN);
        story.keeps_failing = true;
        if (story.number % 7 == 0) tell_with_double(story, ILLEGAL_ADDRESS);
    }
}

TEST_ALONE(faults_that_end_the_context_are_told_from_others) {
    DriverDouble *driver = load_double();
    gj_context *gj = gj_open(&(gj_options){"cuda", .cache_dir = ""});
    const unsigned fatal[] = {226, 700, 721, 810, 911};
    for (size_t i = 0; i <= COUNT_OF(fatal); i++) {
        driver->failing_call = driver->calls + 1;
        driver->failure = i < COUNT_OF(fatal) ? fatal[i] : 1;
        CHECK(gj_sync(gj) == (i < COUNT_OF(fatal) ? GJ_ERROR_LOST : GJ_ERROR_DEVICE));
    }
    OK(gj_close(gj));
}

TEST_ALONE(another_gpu_s_memory_needs_peer_access) {
    static int theirs;
    DriverDouble *driver = load_double();
    driver->other_gpu_s = (uintptr_t)&theirs;
    gj_context *gj = gj_open(&(gj_options){"cuda", .cache_dir = ""});
    gj_kernel *kernel =
        gj_get_kernel(gj_compile(gj, "__global__ void k(int *p) { *p = 1; }", NULL), "k");
    FAILS(RUN(kernel, ONE_THREAD, gj_ptr(&theirs)), GJ_ERROR_USAGE, "peer access");
    driver->has_peer_access = 1;
    OK(RUN(kernel, ONE_THREAD, gj_ptr(&theirs)));
    OK(gj_close(gj));
}

static gj_device_info first_device_after(unsigned failure_to_start) {
    gj_device_info devices[2];
    *load_double() = (DriverDouble){.failing_call = 1, .failure = failure_to_start};
    unsetenv("GPUJIT_DEVICE");
    CHECK(gj_list_devices(devices, 2) == 2 && !strcmp(devices[1].id, "cpu"));
    return devices[0];
}

TEST_ALONE(the_toolkit_s_stub_is_no_gpu) {
    CHECK(strstr(first_device_after(34).problem, "stub") && !on_gpu());
}

TEST_ALONE(a_driver_that_fails_to_start_is_an_error_not_the_cpu) {
    CHECK(strstr(first_device_after(803).problem, "CUDA error 803"));
    REFUSED(gj_open(NULL), GJ_ERROR_DEVICE, "starting the CUDA driver");
}
