/* Files, shared libraries and threads. */
#include "base.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Address space only: a page costs memory once it is touched. */
enum { THREAD_STACK_BYTES = 32 << 20 };

const char *environment(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

typedef struct FileRead {
    int descriptor, error;
    Text *into;
} FileRead;

static void read_to_end(void *data) {
    FileRead *file = data;
    char buffer[16384];
    for (;;) {
        ssize_t count = read(file->descriptor, buffer, sizeof buffer);
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) file->error = errno;
        if (count <= 0) return;
        text_bytes(file->into, buffer, (size_t)count);
    }
}

bool read_file(const char *path, Text *into) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return descriptor >= 0 && read_and_close(descriptor, into);
}

const char *file_stamp(Arena *arena, const char *path) {
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode)) return "";
    return format(arena, "%lu %ld %ld.%ld", (unsigned long)status.st_ino, (long)status.st_size,
                  (long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

bool read_and_close(int descriptor, Text *into) {
    FileRead file = {descriptor, 0, into};
    gj_status status = arena_run(into->arena, read_to_end, &file);
    close(file.descriptor);
    if (status) arena_escape(into->arena, status);
    errno = file.error;
    return !file.error;
}

/* ISO C has no cast from an object pointer to a function pointer. */
bool bind_symbol(void *library, const char *name, void *function_pointer) {
    void *address = dlsym(library, name);
    memcpy(function_pointer, &address, sizeof address);
    return address != NULL;
}

const char *bind_symbols(void *library, const Binding *bindings, size_t count, void *table) {
    const char *missing = NULL;
    for (size_t i = 0; i < count; i++)
        if (!bind_symbol(library, bindings[i].name, (char *)table + bindings[i].offset))
            missing = bindings[i].name;
    return missing;
}

double lap(double *since) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    double before = *since;
    *since = (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
    return *since - before;
}

/* The kernel reads the signal set before it finds the request invalid, so nothing changes. */
bool is_host_readable(const void *pointer) {
    uintptr_t word = (uintptr_t)pointer & ~(uintptr_t)7;
    return word && !(syscall(SYS_rt_sigprocmask, -1, word, NULL, (size_t)8) && errno == EFAULT);
}

static unsigned forks;
static void count_fork(void) { forks++; }
static void watch_forks(void) { pthread_atfork(NULL, NULL, count_fork); }

unsigned fork_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return forks;
}

/* The application's signals belong on the application's threads. */
static void block_outside_signals(sigset_t *before) {
    static const int raised_by_code[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(raised_by_code); i++) sigdelset(&blocked, raised_by_code[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

bool start_thread(pthread_t *thread, void *(*body)(void *), void *data) {
    pthread_attr_t attributes;
    sigset_t before;
    if (pthread_attr_init(&attributes)) return false;
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    block_outside_signals(&before);
    bool started = pthread_create(thread, &attributes, body, data) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

typedef struct DeepCall {
    Arena *arena;
    void (*body)(void *);
    void *data;
} DeepCall;

static void *make_deep_call(void *data) {
    DeepCall *call = data;
    return arena_run(call->arena, call->body, call->data) ? error_take() : NULL;
}

gj_status run_on_deep_stack(Arena *arena, void (*body)(void *), void *data) {
    DeepCall call = {arena, body, data};
    pthread_t thread;
    void *error = NULL;
    if (!start_thread(&thread, make_deep_call, &call))
        return fail(GJ_ERROR_MEMORY, "cannot start a thread to compile on");
    pthread_join(thread, &error);
    return error ? error_give(error) : GJ_OK;
}
