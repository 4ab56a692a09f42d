/* What every call does first and last; errors, and their messages; the end of the process. */
#include "runtime.h"

#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

gj_context *context;
bool on_cpu, on_nvidia;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned report_count;
static bool has_tried_device, has_begun_to_end;
static const char *call_name;
static __thread Place call_place;
static __thread cudaError_t last_error;
static __thread bool is_in_call;

void report(const char *text) {
    enum { MOST_REPORTS = 20 };
    unsigned count = __atomic_add_fetch(&report_count, 1, __ATOMIC_RELAXED);
    fflush(stdout);
    if (count <= MOST_REPORTS) fprintf(stderr, "%s\n", text);
    if (count == MOST_REPORTS + 1) fputs("gpujit: further mistakes are not shown\n", stderr);
}

const char *text_of_place(Place place, char room[512]) {
    if (!place.file) return "an unknown line";
    snprintf(room, 512, "%s:%d", place.file, place.line);
    return room;
}

cudaError_t mistake(cudaError_t code, const char *pattern, ...) {
    char what[8192], whole[sizeof what + 1024], place[512];
    va_list args;
    va_start(args, pattern);
    vsnprintf(what, sizeof what, pattern, args);
    va_end(args);
    snprintf(whole, sizeof whole, "%s: %s: %s",
             call_place.file ? text_of_place(call_place, place) : "gpujit",
             strcmp(call_name, "gj_cc_launch") ? call_name : "launch", what);
    report(whole);
    return code;
}

cudaError_t report_gpujit_s(cudaError_t usage) {
    const gj_error *error = gj_last_error();
    switch (error->status) {
    case GJ_ERROR_USAGE: return mistake(usage, "%s", error->message);
    case GJ_ERROR_MEMORY: return mistake(cudaErrorMemoryAllocation, "%s", error->message);
    case GJ_ERROR_UNAVAILABLE:
    case GJ_ERROR_COMPILE: return mistake(cudaErrorNoKernelImageForDevice, "%s", error->message);
    default: return mistake(cudaErrorLaunchFailure, "%s", error->message);
    }
}

static void *or_end(void *memory) {
    if (memory) return memory;
    report("gpujit: the host is out of memory");
    _exit(EXIT_FAILURE);
}

void *new_record(size_t bytes) { return or_end(calloc(1, bytes)); }

void *grown(void *items, size_t count, size_t size) {
    return count & (count - 1) ? items : or_end(realloc(items, (2 * count + 1) * size));
}

/* The end */

static pid_t owner;

/* A kernel that nobody waited for may still fail. This runs before the driver shuts down. */
static void finish_at_exit(void) {
    if (getpid() != owner || is_in_call) return;
    if (on_nvidia) cudaDeviceSynchronize();
    has_begun_to_end = true;
}

bool is_ending(void) { return has_begun_to_end; }

static void fail_after_mistakes(int status, void *unused) {
    (void)unused;
    if (status || !report_count) return;
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

/* Handlers run in reverse, so this one comes after the program's own. */
__attribute__((constructor(101))) static void watch_exit(void) {
    on_exit(fail_after_mistakes, NULL);
}

/* Calls */

static void open_device(void) {
    has_tried_device = true;
    context = gj_open(&(gj_options){.strict_pointers = true});
    if (!context) {
        report_gpujit_s(cudaErrorNoDevice);
        return;
    }
    const char *id = gj_describe_device(context)->id;
    on_cpu = !strcmp(id, "cpu");
    on_nvidia = !strncmp(id, "cuda", strlen("cuda"));
    if (on_nvidia && !open_driver()) context = NULL;
    owner = getpid();
    atexit(finish_at_exit);
}

bool begin_call(const char *name) {
    pthread_mutex_lock(&lock);
    is_in_call = true;
    call_name = name;
    if (!has_tried_device) open_device();
    if (context && on_nvidia) enter_driver();
    return context != NULL;
}

cudaError_t end_call(cudaError_t result) {
    restore_guard();
    is_in_call = false;
    pthread_mutex_unlock(&lock);
    if (result && result != cudaErrorNotReady) last_error = result;
    return gj_cc_result(result);
}

void gj_cc_at(const char *file, int line) { call_place = (Place){file, line}; }

cudaError_t gj_cc_result(cudaError_t result) {
    call_place = (Place){0};
    return result;
}

Place place_of_call(void) { return call_place; }

void gj_cc_only_on_device(const char *file, int line, const char *function) {
    char text[2048];
    snprintf(text, sizeof text,
             "%s:%d: %s is a __device__ function, but the host called it; add __host__", file, line,
             function);
    report(text);
    exit(EXIT_FAILURE);
}

cudaError_t cudaPeekAtLastError(void) { return last_error; }

cudaError_t cudaGetLastError(void) {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

#define ERROR_ROW(name, number, text) {name, #name, text},
static const struct ErrorRow {
    cudaError_t code;
    const char *name, *text;
} errors[] = {GJ_CUDA_ERRORS(ERROR_ROW){0, "unrecognized error code", "unrecognized error code"}};

static const struct ErrorRow *row_of(cudaError_t code) {
    const struct ErrorRow *row = errors;
    while (row < errors + COUNT_OF(errors) - 1 && row->code != code) row++;
    return row;
}

const char *cudaGetErrorName(cudaError_t code) { return row_of(code)->name; }
const char *cudaGetErrorString(cudaError_t code) { return row_of(code)->text; }
