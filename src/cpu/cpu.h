/* The CPU back end at run time: loading code, and running blocks on a pool of threads. The
 * compiler's half is in simt.h. */
#ifndef GJ_CPU_H
#define GJ_CPU_H

#include "../ir/device.h"
#include "../ir/matrix.h"

enum { WARP_LANES = 32, MAX_BLOCK_THREADS = 1024 };

/* What generated code shares with the scheduler. runtime_cpu.ll repeats these layouts. */

/* The special registers. Those of three axes take three words. */
typedef enum Word {
    WORD_TID = 0,
    WORD_THREAD = 3, /* the thread's number in its block */
    WORD_NTID = 4,
    WORD_CTAID = 7,
    WORD_NCTAID = 10,
    WORD_DYNAMIC_SHARED = 13,
    WORD_COUNT
} Word;

typedef enum ThreadState {
    THREAD_RUNNING,
    THREAD_ENDED,
    THREAD_PAUSED, /* it may be waiting in a loop for another thread, so the others get a turn */
    THREAD_AT_BARRIER,
    THREAD_IN_MEETING
} ThreadState;

/* An operation that several threads do together. */
typedef enum MeetingKind {
    MEET_BLOCK_COUNT,
    MEET_BLOCK_ALL,
    MEET_BLOCK_ANY,
    MEET_ACTIVE, /* this and the rest are a warp's */
    MEET_SYNC,
    MEET_MATRIX, /* its value is the address of a MatrixWork */
    MEET_SHUFFLE,
    MEET_SHUFFLE_UP,
    MEET_SHUFFLE_DOWN,
    MEET_SHUFFLE_XOR,
    MEET_ALL,
    MEET_ANY,
    MEET_UNIFORM,
    MEET_BALLOT,
    MEET_MATCH_ANY,
    MEET_MATCH_ALL,
    MEET_ADD,
    MEET_MIN,
    MEET_MAX,
    MEET_UNSIGNED_MIN,
    MEET_UNSIGNED_MAX,
    MEET_AND,
    MEET_OR,
    MEET_XOR
} MeetingKind;

typedef struct Meeting {
    uint64_t value, result; /* a second, boolean result is bit 32 */
    uint32_t kind, mask, lane, clamp, site;
    uint32_t failed; /* it can never complete */
} Meeting;

/* A lane's part in an operation of the tensor cores. */
typedef struct MatrixWork {
    MatrixOperation operation;
    char *memory;
    uint32_t stride;
    char registers[96]; /* those of its operands, in order; afterwards those of its result */
} MatrixWork;

typedef struct Thread {
    Meeting meeting;
    uint32_t state, tid[3];
} Thread;

typedef struct Worker {
    uint32_t words[WORD_COUNT];
    uint32_t state; /* why the running thread returned */
    char *shared;
    char *frame; /* where the function that is called next keeps its place and its values */
    Meeting *meeting;
    struct Heap *heap;
} Worker;

/* The constant "plan.NAME" that goes with each function "run.NAME". */
typedef struct KernelPlan {
    uint64_t resumable;            /* a call runs one thread until it waits, not a whole block */
    uint64_t local_bytes;          /* for each thread if resumable, else for the block */
    uint64_t static_shared_bytes;  /* what this kernel reaches */
    uint64_t dynamic_shared_start; /* after the shared variables of the whole module */
} KernelPlan;

typedef struct CpuKernel {
    void (*run)(const void *arguments, Worker *worker, char *locals);
    KernelPlan plan;
    struct CpuKernel *next;
} CpuKernel;

/* cpu.c, target.c */
INTERNAL gj_device_info describe_cpu(void);
INTERNAL gj_status open_cpu(Device **device);
INTERNAL Target cpu_target(void);

/* jit.c */
INTERNAL gj_status jit_load(Device *device, const Program *program, void **image);
INTERNAL void jit_unload(Device *device, void *image);
INTERNAL gj_status jit_find_kernel(Device *device, void *image, const Kernel *kernel,
                                   Function *function);
INTERNAL gj_status jit_find_global(Device *device, void *image, const Global *global,
                                   void **address);

/* pool.c */

typedef struct Pool Pool;

typedef struct Line { /* of launches, which run one after another */
    struct Task *first, *last;
    struct Line *next; /* among those that have work */
    size_t queued;
    bool starved; /* a worker had no memory to run a launch in */
} Line;

INTERNAL size_t count_cores(void);
INTERNAL Pool *pool_open(struct Heap *heap);
INTERNAL void pool_close(Pool *pool);
INTERNAL gj_status pool_launch(Pool *pool, Line *line, const Launch *launch);
/* In its turn, one worker calls the function on a copy of the data. */
INTERNAL gj_status pool_call(Pool *pool, Line *line, void (*function)(const void *),
                             const void *data, size_t bytes);
INTERNAL gj_status pool_finish(Pool *pool, Line *line, bool wait); /* else GJ_BUSY */

/* schedule.c, warp.c, tensor.c */
INTERNAL void run_resumable_block(const CpuKernel *kernel, const void *arguments, Worker *worker,
                                  char *frames, Thread *threads);
INTERNAL void complete_meeting(Thread *warp, uint32_t lanes);
INTERNAL void do_matrix_work(const Thread *warp);

/* libc.c: what kernels get in place of the C library. */

typedef struct Heap {
    pthread_mutex_t lock;
    struct HeapBlock *blocks;
    size_t used;
} Heap;

INTERNAL void *heap_alloc(Heap *heap, size_t bytes);
INTERNAL void heap_free(Heap *heap, void *memory);
INTERNAL void heap_clear(Heap *heap);
INTERNAL int device_printf(const char *pattern, const char *arguments);

/* helpers.c, special.c: host functions that generated code calls as "gj.host.NAME", or as
 * "__NAME" if LLVM's code generator makes the call. */

typedef struct Helper {
    const char *name, *signature;
    void (*function)(void);
} Helper;

#define HELPER(name, signature, function) \
    { name, signature, (void (*)(void))(function) }

enum { MAX_HELPERS = 96 };

typedef enum Rounded {
    ROUNDED_ADD,
    ROUNDED_SUB,
    ROUNDED_MUL,
    ROUNDED_DIV,
    ROUNDED_RCP,
    ROUNDED_SQRT,
    ROUNDED_FMA,
    ROUNDED_COPY
} Rounded;

#define ROUNDING_LETTERS "nzdu" /* as in __fadd_rn; a mode is a place in this string */
#define MATHS_LIBRARY "libm.so.6"

/* A program need not be linked with libm, so we load it. */
typedef struct Libm {
    double (*exp)(double), (*log)(double), (*sin)(double), (*cos)(double), (*sqrt)(double);
    double (*cbrt)(double), (*erf)(double), (*erfc)(double);
    double (*fmod)(double, double), (*fma)(double, double, double);
    double (*pow)(double, double), (*round)(double), (*jn)(int, double), (*yn)(int, double);
    long double (*sqrtl)(long double);
    int (*fesetround)(int);
} Libm;

INTERNAL Libm libm;
INTERNAL gj_status load_libm(void);
INTERNAL const Helper *helper_at(size_t index); /* NULL after the last */
INTERNAL const Helper *special_functions(size_t *count);

#endif
