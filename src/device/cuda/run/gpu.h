/* The GPU back end at run time: PTX to machine code, memory and launches, through the driver. */
#ifndef GJ_GPU_H
#define GJ_GPU_H

#include "../../device.h"
#include "../code/target.h"
#include "driver.h"

/* Sorted by address. */
typedef LIST(Range) Ranges;

enum { MOST_WAITING_BLOCKS = 64 };

/* pool.c's. One lock guards them all. */
typedef struct MemoryPool {
    Ranges slabs, lent, holes;
    Range waiting[MOST_WAITING_BLOCKS]; /* freed, but perhaps still in use */
    size_t waiting_count, waiting_bytes, slab_bytes;
    uint64_t clears_started, clears_seen;
    struct Gpu *next;
} MemoryPool;

typedef struct Gpu {
    Device device;
    int handle;
    CuContext context;
    unsigned long long context_id; /* changes when the application resets the device */
    bool is_gone;                  /* by that, or at exit; our addresses may be someone else's */
    bool needs_stack;
    struct SpareRecord *spares;
    MemoryPool pool;
    Queue side; /* for work that must not wait for kernels */
    Lock lock;  /* guards the spares, and each function's shared memory allowance */
} Gpu;

static inline bool is_gone(const Device *device) {
    return __atomic_load_n(&((const Gpu *)device)->is_gone, __ATOMIC_RELAXED);
}

/* foreign.c */
INTERNAL Whereabouts gpu_find_foreign(Device *device, Queue *queue, const void *pointer,
                                      Range *range);

/* pool.c */
INTERNAL void open_memory_pool(Gpu *gpu);
INTERNAL void close_memory_pool(Gpu *gpu);
INTERNAL gj_status take_from_pool(Gpu *gpu, size_t bytes, void **memory);
INTERNAL void give_to_pool(Gpu *gpu, Range range);
/* For a pointer in any context's pool, this narrows the range to its block; false if that is free.
 */
INTERNAL bool narrow_to_block(const Gpu *gpu, const void *pointer, Range *range);

/* texture.c */
INTERNAL gj_status gpu_open_texture(Device *device, Texture *texture);
INTERNAL void gpu_close_texture(Device *device, Texture *texture);
INTERNAL gj_status gpu_copy_texels(Device *device, Queue *queue, Texture *texture, void *memory,
                                   bool is_write);

/* limit.c: the size of each thread's stack. */
INTERNAL gj_status raise_stack_limit(Gpu *gpu, size_t bytes);
INTERNAL void restore_stack_limit(Gpu *gpu);

/* gpu.c, offline.c */
INTERNAL gj_status describe_gpu(int ordinal, gj_device_info *info);
INTERNAL gj_status open_gpu(int ordinal, bool will_compile, Device **device);
INTERNAL gj_status open_offline(const char *name, Target target, Device **device);

/* queue.c: the entries of Backend that are about queues. */
INTERNAL gj_status gpu_open_queue(Device *device, Queue *queue);
INTERNAL void gpu_close_queue(Device *device, Queue *queue);
INTERNAL void free_spare_records(Gpu *gpu);
INTERNAL gj_status gpu_launch(Device *device, Queue *queue, const Launch *launch);
INTERNAL gj_status gpu_start_copy_or_fill(Device *device, Queue *queue, const CopyOrFill *work);
INTERNAL gj_status gpu_copy(Device *device, Queue *queue, void *to, const void *from, size_t bytes);
INTERNAL gj_status gpu_mark_time(Device *device, Queue *queue, TimeMark mark);
INTERNAL gj_status gpu_record_event(Device *device, Queue *queue, void **event);
INTERNAL gj_status gpu_await_event(Device *device, Queue *queue, void *event);
INTERNAL void gpu_close_event(Device *device, void *event);
INTERNAL gj_status gpu_read_time(Device *device, Queue *queue, double *seconds);
INTERNAL gj_status gpu_ask_capturing(Device *device, Queue *queue, bool *is_capturing);
INTERNAL gj_status gpu_poll(Device *device, Queue *queue);
INTERNAL gj_status gpu_wait(Device *device, Queue *queue);
INTERNAL gj_status gpu_rearm(Device *device, Queue *queue);

/* assemble.c. The GPU's context must be current. */
INTERNAL void assemble_ptx(Device *device, Arena *arena, const char *name, Code *code);
INTERNAL void warm_up_assembler(int sm); /* this needs no context */

#endif
