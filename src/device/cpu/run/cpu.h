/* The CPU back end at run time: loading code, and running blocks on a pool of threads. */
#ifndef GJ_CPU_H
#define GJ_CPU_H

#include "../../device.h"
#include "../worker.h"

typedef struct CpuKernel {
    void (*run)(const void *arguments, Worker *worker, char *locals);
    KernelPlan plan;
    struct CpuKernel *next;
} CpuKernel;

/* cpu.c */
INTERNAL gj_device_info describe_cpu(void);
INTERNAL gj_status open_cpu(Device **device);

/* jit.c */
INTERNAL gj_status jit_load(const Code *code, const Helper *more,
                            void **image); /* up to one without a name */
INTERNAL void jit_unload(Device *device, void *image);
INTERNAL gj_status jit_find_kernel(Device *device, void *image, const Kernel *kernel,
                                   Function *function);
INTERNAL gj_status jit_find_global(Device *device, void *image, const char *name, void **address);

/* pool.c */

typedef struct Pool Pool;

typedef struct TaskList { /* of launches, which run one after another */
    struct Task *first, *last;
    struct TaskList *next; /* among those that have work */
    size_t queued;
    bool starved; /* a worker had no memory to run a launch in */
} TaskList;

INTERNAL Pool *pool_open(struct Heap *heap);
INTERNAL void pool_close(Pool *pool);
/* If there is a function, one worker calls it to run all blocks. It returns false without memory.
 */
typedef bool (*WholeRun)(Worker *worker, const Launch *launch);
INTERNAL gj_status pool_launch(Pool *pool, TaskList *list, const Launch *launch,
                               WholeRun run_whole);
/* In its turn, one worker calls the function on a copy of the data. */
INTERNAL gj_status pool_call(Pool *pool, TaskList *list, void (*function)(const void *),
                             const void *data, size_t bytes);
/* A gate opens when its list comes to it, and holds up the lists that await it until then. */
typedef struct Gate Gate;
INTERNAL gj_status pool_add_gate(Pool *pool, TaskList *list, void **gate);
INTERNAL gj_status pool_await_gate(TaskList *list, Gate *gate);
INTERNAL void release_gate(Gate *gate);
INTERNAL gj_status pool_finish(Pool *pool, TaskList *list, bool wait); /* else GJ_BUSY */

enum { MOST_RESIDENT_THREADS = 1 << 18 }; /* about what the largest GPUs hold */

static inline const HiddenArgs *hidden_args_of(const Launch *launch) {
    return (const void *)((const char *)launch->arguments + launch->hidden_offset);
}

/* blocks.c. The memory is the worker's own, and grows; false if it cannot. */
INTERNAL bool prepare_worker(Worker *worker, Range *memory, const Launch *launch);
INTERNAL void describe_launch(Worker *worker, const Launch *launch);
INTERNAL void enter_block(Worker *worker, const Launch *launch, uint64_t number);
INTERNAL bool drops_block(const Launch *launch); /* after gj_stop */
INTERNAL void run_blocks(Worker *worker, char *memory, const Launch *launch, uint64_t first,
                         uint64_t count);

/* schedule.c, warp.c, tensor.c */

#define FOR_LANES(lane, lanes) \
    for (uint32_t lane = 0; (lane) < WARP_LANES; (lane)++) \
        if ((lanes) >> (lane)&1)

/* One block of a resumable kernel. */
typedef struct Schedule {
    const CpuKernel *kernel;
    const void *arguments;
    Worker *worker;
    char *frames;
    Thread *threads;
    uint32_t count;
    void (*on_meeting)(const struct Schedule *s, const Thread *warp,
                       uint32_t lanes); /* may be NULL */
} Schedule;

INTERNAL void start_threads(Schedule *s);
INTERNAL bool take_turn(const Schedule *s); /* false once all its threads have ended */
/* The parts of a turn. The last three return whether they let any thread go on. */
INTERNAL void resume_thread(const Schedule *s, uint32_t index);
INTERNAL bool hold_meetings(const Schedule *s, Thread *warp);
INTERNAL bool fail_stuck_meeting(const Schedule *s);
INTERNAL bool release_barrier(const Schedule *s);
INTERNAL void complete_meeting(Thread *warp, uint32_t lanes);
INTERNAL void do_matrix_work(const Thread *warp);

/* texture.c. Generated code calls the last four. */
INTERNAL gj_status cpu_open_texture(Device *device, Texture *texture);
INTERNAL void cpu_close_texture(Device *device, Texture *texture);
INTERNAL const Texture *find_texture(uint64_t handle); /* or NULL */
INTERNAL uint32_t sample_texture(const Texture *texture, uint32_t how, float x, float y, float z,
                                 uint32_t layer);
INTERNAL uint32_t fetch_texel(const Texture *texture, uint32_t channel, int32_t x);
INTERNAL uint32_t use_surface(const Texture *texture, uint32_t how, int32_t x, int32_t y, int32_t z,
                              uint32_t value);

/* host_memory.c. A notice becomes a warning when the stream is next waited for. */
INTERNAL void add_notice(const Channel *channel, uint32_t kernel, uint32_t site,
                         const uint64_t values[3]);
INTERNAL int use_host_memory(Worker *worker, const Channel *channel, uint32_t kernel, uint32_t site,
                             uint64_t address, uint64_t bytes, int writes);

/* libc.c: what kernels get in place of the C library. */

enum {
    HEAP_BYTES = 8 << 20, /* CUDA's default */
    HEAP_CLASSES = 20,
    HEAP_REGION_BYTES = 4 * HEAP_BYTES,
    HEAP_SPAN_BYTES = HEAP_CLASSES * HEAP_REGION_BYTES
};

typedef struct Heap {
    Lock lock;
    char *memory; /* a region for each class of sizes */
    char *shadow; /* twice as long, once a sanitized kernel has allocated; see watch/unset.c */
    size_t used;
    struct HeapClass {
        size_t fresh, freed_count;
        struct HeapBlock *oldest, *newest; /* of those that were freed */
    } classes[HEAP_CLASSES];
} Heap;

INTERNAL void *heap_alloc(Heap *heap, size_t bytes);
INTERNAL void heap_free(Heap *heap, void *memory);
INTERNAL void heap_clear(Heap *heap);
INTERNAL int device_printf(const char *pattern, const char *arguments);

/* helpers.c, special.c */

#define MATHS_LIBRARY "libm.so.6"

/* A program need not be linked with libm, so we load it. */
typedef struct Libm {
    double (*exp)(double), (*log)(double), (*sin)(double), (*cos)(double), (*sqrt)(double);
    double (*cbrt)(double), (*erf)(double), (*erfc)(double);
    double (*fmod)(double, double), (*fma)(double, double, double);
    double (*pow)(double, double), (*round)(double), (*jn)(int, double), (*yn)(int, double);
    long double (*sqrtl)(long double);
    int (*fesetround)(int), (*ilogb)(double);
} Libm;

INTERNAL Libm libm;
INTERNAL gj_status load_libm(void);
INTERNAL const Helper *special_functions(size_t *count);

#endif
