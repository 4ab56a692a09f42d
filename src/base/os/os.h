/* All that gpujit asks of the operating system, and of the C library beyond ISO C. No file outside
 * this folder includes a system header. It uses no other part of gpujit. */
#ifndef GJ_OS_H
#define GJ_OS_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Shared between source files, yet private to gpujit.c. */
#ifdef GJ_AMALGAMATION
#define INTERNAL static
#define INTERNAL_DATA static
#else
#define INTERNAL extern
#define INTERNAL_DATA
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* threads.c */

typedef pthread_t HostThread;
typedef pthread_mutex_t Lock;
typedef pthread_cond_t Signal;
typedef pthread_once_t Once;

#define LOCK_IS_FREE PTHREAD_MUTEX_INITIALIZER
#define NOT_YET_RUN PTHREAD_ONCE_INIT

INTERNAL bool start_thread(HostThread *thread, void *(*body)(void *), void *data);
INTERNAL void *join_thread(HostThread thread);
INTERNAL HostThread this_thread(void);
INTERNAL bool is_this_thread(HostThread thread);
INTERNAL void run_once(Once *once, void (*body)(void));
/* Runs as the calling thread ends, unless gpujit is unloaded first. There is room for one. */
INTERNAL void run_at_thread_exit(void (*body)(void));

INTERNAL void create_lock(Lock *lock);
INTERNAL void create_recursive_lock(Lock *lock);
INTERNAL void destroy_lock(Lock *lock);
INTERNAL void take_lock(Lock *lock);
INTERNAL bool try_lock(Lock *lock);
INTERNAL void release_lock(Lock *lock);

INTERNAL void create_signal(Signal *signal);
INTERNAL void destroy_signal(Signal *signal);
INTERNAL void await_signal(Signal *signal, Lock *lock);
INTERNAL void wake_one(Signal *signal);
INTERNAL void wake_all(Signal *signal);

/* guest.c */

typedef struct FloatState {
    uint64_t words[2];
} FloatState;

typedef struct CallerState {
    FloatState floats;
    int cancel_state;
} CallerState;

/* Between these two the thread cannot be cancelled, and computes as IEEE 754 does by default. So
 * do the threads that it starts meanwhile. */
INTERNAL CallerState put_caller_aside(void);
INTERNAL void restore_caller(CallerState caller);
INTERNAL void end_if_cancelled(void);

typedef struct ExitHook {
    void (*run)(void);
} ExitHook;

INTERNAL void run_first_at_exit(ExitHook *hook); /* before all that is registered so far */
INTERNAL void withdraw_exit_hook(ExitHook *hook);

/* Runs at exit, and when a plug-in that holds gpujit is unloaded, after its own destructors. */
#define AT_UNLOAD __attribute__((destructor(101)))

INTERNAL unsigned fork_count(void); /* changes in a forked child */
/* Any of the three may be NULL. */
INTERNAL void run_around_forks(void (*before)(void), void (*in_parent)(void),
                               void (*in_child)(void));

/* machine.c */

INTERNAL const char *environment(const char *name); /* NULL when unset or empty */
INTERNAL uint64_t nanoseconds_now(void);
INTERNAL double lap(double *since); /* the seconds since then, which becomes now */
INTERNAL void pause_briefly(void);
INTERNAL size_t count_cores(void); /* that this process may use */
INTERNAL size_t host_memory_bytes(void);
INTERNAL uint64_t processor_identity(void); /* differs with its model and features */

/* pages.c */

INTERNAL void *map_pages(size_t bytes);        /* zeroed, or NULL */
INTERNAL void *map_sparse_pages(size_t bytes); /* the same, of which few will be touched */
INTERNAL void *reserve_pages(size_t bytes);    /* addresses, with no memory at them */
INTERNAL void unmap_pages(void *pages, size_t bytes);
INTERNAL void *allocate_aligned(size_t alignment, size_t bytes); /* for free; or NULL */
INTERNAL bool is_host_readable(const void *pointer);
INTERNAL bool is_host_writable(void *pointer);

/* Of the threads that we start. Address space only: a page costs memory once it is touched. */
enum { THREAD_STACK_BYTES = 32 << 20 };

/* files.c */

typedef struct FileFacts {
    bool is_regular; /* the rest is zero unless it exists */
    uint64_t device, number, bytes;
    uint64_t changed; /* in nanoseconds */
} FileFacts;

INTERNAL FileFacts facts_of_file(const char *path);
INTERNAL bool is_readable_file(const char *path); /* false with errno set */
INTERNAL FILE *open_to_read(const char *path);    /* NULL with errno set */
/* Leaves `path` as it is unless something matches. */
INTERNAL void find_last_match(const char *pattern, char *path, size_t room);
INTERNAL FILE *open_memory_to_write(char *memory, size_t bytes);
INTERNAL void lock_output(FILE *file);
INTERNAL void unlock_output(FILE *file);

/* private.c: a folder that only this user may write. One that others may is left alone. */

INTERNAL FILE *open_private_file(const char *folder, const char *name, size_t most_bytes);
/* Makes the folder if need be. A reader sees the whole file or none of it. */
INTERNAL bool write_private_file(char *folder, const char *name, const void *bytes, size_t length);
/* Removes the oldest of the files that `counts` accepts, until those fit. */
INTERNAL void trim_private_files(const char *folder, size_t most_bytes,
                                 bool (*counts)(const char *name, const void *data),
                                 const void *data);

/* libraries.c */

typedef struct Binding {
    const char *name;
    size_t offset;
} Binding;

typedef enum Binds {
    BINDS_LAZILY,
    BINDS_NOW,
    BINDS_DEEPLY /* now, and to its own symbols before those of the process */
} Binds;

INTERNAL void *open_library(const char *name, Binds how);
INTERNAL const char *library_error(void); /* why that gave NULL */
INTERNAL void close_library(void *library);
INTERNAL const char *library_path(void *library); /* or "" */
/* The path of the library in which the whole process finds this symbol, or NULL. */
INTERNAL const char *library_with(const char *symbol);
/* A NULL library is the whole process. */
INTERNAL bool bind_symbol(void *library, const char *name, void *function_pointer);
/* Fills a table of function pointers. Returns the name of one that is missing, or NULL. */
INTERNAL const char *bind_symbols(void *library, const Binding *bindings, size_t count,
                                  void *table);

/* numbers.c: strtod, or strtof, whatever the locale. False without memory. */
INTERNAL bool read_plain_real(const char *text, bool is_single, double *value, char **end);

#endif
