/* Threads, locks and signals. */
#include "os.h"

#include <signal.h>

/* The application's signals belong on the application's threads. */
static void block_outside_signals(sigset_t *before) {
    static const int raised_by_code[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(raised_by_code); i++) sigdelset(&blocked, raised_by_code[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

bool start_thread(HostThread *thread, void *(*body)(void *), void *data) {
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

void *join_thread(HostThread thread) {
    void *result = NULL;
    pthread_join(thread, &result);
    return result;
}

HostThread this_thread(void) { return pthread_self(); }
bool is_this_thread(HostThread thread) { return pthread_equal(thread, pthread_self()); }
void run_once(Once *once, void (*body)(void)) { pthread_once(once, body); }

static pthread_key_t thread_exit_key;
static bool has_thread_exit_key;
static __thread void (*at_thread_exit)(void);

static void end_thread(void *unused) {
    (void)unused;
    if (at_thread_exit) at_thread_exit();
}

static void create_thread_exit_key(void) {
    has_thread_exit_key = pthread_key_create(&thread_exit_key, end_thread) == 0;
}

static AT_UNLOAD void delete_thread_exit_key(void) {
    if (__atomic_exchange_n(&has_thread_exit_key, false, __ATOMIC_RELAXED))
        pthread_key_delete(thread_exit_key);
    end_thread(NULL);
}

void run_at_thread_exit(void (*body)(void)) {
    static Once once = NOT_YET_RUN;
    run_once(&once, create_thread_exit_key);
    at_thread_exit = body;
    if (__atomic_load_n(&has_thread_exit_key, __ATOMIC_RELAXED))
        pthread_setspecific(thread_exit_key, &thread_exit_key);
}

void create_lock(Lock *lock) { pthread_mutex_init(lock, NULL); }

void create_recursive_lock(Lock *lock) {
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
}

void destroy_lock(Lock *lock) { pthread_mutex_destroy(lock); }
void take_lock(Lock *lock) { pthread_mutex_lock(lock); }
bool try_lock(Lock *lock) { return pthread_mutex_trylock(lock) == 0; }
void release_lock(Lock *lock) { pthread_mutex_unlock(lock); }

void create_signal(Signal *signal) { pthread_cond_init(signal, NULL); }
void destroy_signal(Signal *signal) { pthread_cond_destroy(signal); }
void await_signal(Signal *signal, Lock *lock) { pthread_cond_wait(signal, lock); }
void wake_one(Signal *signal) { pthread_cond_signal(signal); }
void wake_all(Signal *signal) { pthread_cond_broadcast(signal); }
