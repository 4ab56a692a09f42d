/* The suite is linked so that these stand between our own code and the C library. */
#include "test.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

Ration ration;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *held[1 << 15];

static bool is_refused(void) {
    if (!ration.is_on) return false;
    long number = __atomic_add_fetch(&ration.requests, 1, __ATOMIC_RELAXED);
    long failing = __atomic_load_n(&ration.failing_request, __ATOMIC_RELAXED);
    if (!failing || (ration.keeps_failing ? number < failing : number != failing)) return false;
    errno = ENOMEM;
    return true;
}

static void *hold(void *memory) {
    if (!ration.is_on || !memory) return memory;
    pthread_mutex_lock(&lock);
    if (ration.held == COUNT_OF(held)) abort();
    held[ration.held++] = memory;
    pthread_mutex_unlock(&lock);
    return memory;
}

static void let_go(const void *memory) {
    if (!ration.is_on && !ration.held) return;
    pthread_mutex_lock(&lock);
    size_t i = ration.held;
    while (i && held[i - 1] != memory) i--;
    if (i) held[i - 1] = held[--ration.held];
    pthread_mutex_unlock(&lock);
}

#define WRAP(result, name, params) \
    result __real_##name params; \
    result __wrap_##name params

WRAP(void *, malloc, (size_t bytes)) { return is_refused() ? NULL : hold(__real_malloc(bytes)); }
WRAP(void *, calloc, (size_t count, size_t size)) {
    return is_refused() ? NULL : hold(__real_calloc(count, size));
}

WRAP(void *, realloc, (void *old, size_t bytes)) {
    if (is_refused()) return NULL;
    let_go(old);
    return hold(__real_realloc(old, bytes));
}

WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t bytes)) {
    int error = is_refused() ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
    if (!error) hold(*memory);
    return error;
}

WRAP(void, free, (void *memory)) {
    let_go(memory);
    __real_free(memory);
}

WRAP(void *, mmap, (void *at, size_t bytes, int rights, int flags, int file, off_t offset)) {
    void *memory = is_refused() ? MAP_FAILED : __real_mmap(at, bytes, rights, flags, file, offset);
    return memory == MAP_FAILED ? memory : hold(memory);
}

WRAP(int, munmap, (void *memory, size_t bytes)) {
    let_go(memory);
    return __real_munmap(memory, bytes);
}

WRAP(FILE *, fmemopen, (void *buffer, size_t bytes, const char *mode)) {
    return is_refused() ? NULL : __real_fmemopen(buffer, bytes, mode);
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*body)(void *), void *data)) {
    return is_refused() ? EAGAIN : __real_pthread_create(thread, attributes, body, data);
}
