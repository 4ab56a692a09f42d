/* What the CPU's generated code shares with the threads that run it. runtime_cpu.ll and
 * runtime_worker.ll repeat these layouts. */
#ifndef GJ_WORKER_H
#define GJ_WORKER_H

#include "../../ir/matrix.h"
#include "../portable/kinds.h"

enum { WARP_LANES = 32, MAX_BLOCK_THREADS = 1024 };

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
    THREAD_IN_MEETING,
    THREAD_AT_PLACE /* while profiling, so that the lanes of a warp keep together */
} ThreadState;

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

/* One word of a texture or surface is read or written at a time. The low bits say which. */
enum {
    TEXEL_WORD = 3,
    TEXEL_GATHERS = 1 << 2, /* the word is then a corner */
    TEXEL_WRITES = 1 << 3,
    TEXEL_CLAMPS = 1 << 4,
    TEXEL_DETAIL_SHIFT = 5 /* the gathered channel, or the bytes of a surface's access */
};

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
    struct Watch *watch;
    uintptr_t usable_pages[16]; /* of the host's memory, in this launch; see host_memory.c */
} Worker;

/* The constant "plan.NAME" that goes with each function "run.NAME". */
typedef struct KernelPlan {
    uint64_t resumable;            /* a call runs one thread until it waits, not a whole block */
    uint64_t local_bytes;          /* for each thread if resumable, else for the block */
    uint64_t static_shared_bytes;  /* what this kernel reaches */
    uint64_t dynamic_shared_start; /* after the shared variables of the whole module */
    uint64_t sanitizes, profiles;
} KernelPlan;

/* What the passes in instrument/ tell the functions in watch/. */

/* Two accesses race according to their manners. A glance is a read that expects others to change
 * the value: a volatile one, or the first guess of a compare-and-swap. */
typedef enum Manner {
    MANNER_READ,
    MANNER_GLANCE,
    MANNER_WRITE,
    MANNER_ATOMIC,
    MANNER_BLOCK_ATOMIC,
    MANNERS
} Manner;

/* An access is described by its site, its manner and these. */
enum {
    MAX_WATCHED_SITES = (1 << 16) - 1,
    HOW_MANNER_SHIFT = 16,
    HOW_IS_VOLATILE = 1 << 19,
    HOW_RESULT_IS_USED = 1 << 20,
    HOW_MAY_BE_ARGUMENT = 1 << 21,
    HOW_IS_MADE_LATER = 1 << 22, /* by the whole warp */
    HOW_JOINS_CROWD =
        1 << 23 /* the kernel can order some threads of a warp or block, and not others */
};

/* Where an unset value came from: a site plus one, and above it an element, or the largest number.
 */
enum { SOURCE_ELEMENT_SHIFT = 16, NO_ELEMENT = (1 << 15) - 1 };

/* Host functions that generated code calls as "gj.host.NAME", or as
 * "__NAME" if LLVM's code generator makes the call. */

typedef struct Helper {
    const char *name, *signature;
    void (*function)(void);
} Helper;

#define HELPER(name, signature, function) \
    { name, signature, (void (*)(void))(function) }

enum { MAX_HELPERS = 128 };

INTERNAL const Helper *helper_at(size_t index); /* NULL after the last */

#endif
