/* The GPU back end: IR to PTX through LLVM, then PTX to machine code and launches through the
 * driver. */
#ifndef GJ_GPU_H
#define GJ_GPU_H

#include "../ir/device.h"
#include "driver.h"

typedef struct Gpu {
    Device device;
    int handle;
    CuContext context;
    unsigned long long context_id; /* changes when the application resets the device */
    bool is_gone;                  /* by that, or at exit; our addresses may be someone else's */
    bool needs_stack;
    struct SpareRecord *spares;
    Queue side;           /* for work that must not wait for kernels */
    pthread_mutex_t lock; /* guards the spares, and each function's shared memory allowance */
} Gpu;

static inline bool is_gone(const Device *device) {
    return __atomic_load_n(&((const Gpu *)device)->is_gone, __ATOMIC_RELAXED);
}

/* foreign.c */
INTERNAL Whereabouts gpu_find_foreign(Device *device, Queue *queue, const void *pointer,
                                      Range *range);

/* limit.c: the size of each thread's stack. */
INTERNAL gj_status raise_stack_limit(Gpu *gpu, size_t bytes);
INTERNAL void restore_stack_limit(Gpu *gpu);

/* gpu.c, offline.c */
INTERNAL gj_status describe_gpu(int ordinal, gj_device_info *info);
INTERNAL gj_status open_gpu(int ordinal, Device **device);
INTERNAL gj_status open_offline(int sm, Device **device);

/* queue.c: the entries of Backend that are about queues. */
INTERNAL gj_status gpu_open_queue(Device *device, Queue *queue);
INTERNAL void gpu_close_queue(Device *device, Queue *queue);
INTERNAL void free_spare_records(Gpu *gpu);
INTERNAL gj_status gpu_launch(Device *device, Queue *queue, const Launch *launch);
INTERNAL gj_status gpu_start_chore(Device *device, Queue *queue, const Chore *chore);
INTERNAL gj_status gpu_copy(Device *device, Queue *queue, void *to, const void *from, size_t bytes);
INTERNAL gj_status gpu_clear(Device *device, Queue *queue, void *memory, size_t bytes);
INTERNAL gj_status gpu_mark_time(Device *device, Queue *queue, TimeMark mark);
INTERNAL gj_status gpu_read_time(Device *device, Queue *queue, double *seconds);
INTERNAL gj_status gpu_ask_capturing(Device *device, Queue *queue, bool *is_capturing);
INTERNAL gj_status gpu_poll(Device *device, Queue *queue);
INTERNAL gj_status gpu_wait(Device *device, Queue *queue);
INTERNAL gj_status gpu_rearm(Device *device, Queue *queue);

/* assemble.c. The GPU's context must be current. */
INTERNAL void assemble_ptx(Arena *arena, const char *name, Program *program);

/* target.c. The driver's version is as it reports it, or 0 without one. */
INTERNAL Target ptx_target(int sm, int driver_version);
INTERNAL bool uses_exact_sm(const Job *job);
INTERNAL void use_exact_sm(Job *job);

/* libdevice.c */
INTERNAL const char *find_libdevice(Arena *arena); /* escapes if there is none */
INTERNAL IrType libdevice_type(Job *job, const char *name);
INTERNAL void link_libdevice(Job *job);

/* hints.c */
INTERNAL void bound_coordinates(Job *job);
INTERNAL void read_inputs_first(Job *job, IrValue entry);

/* instructions.c */
INTERNAL IrValue build_assembly(Job *job, const char *text, const char *constraints, IrType result,
                                const IrValue *operands, size_t count);
INTERNAL void keep_rounding_to_half(Job *job, IrValue function);
INTERNAL void choose_fast_tanh(Job *job);
INTERNAL void choose_shifts(Job *job, IrValue function);
INTERNAL void widen_copies(Job *job);

/* shelter.c */
INTERNAL void shelter_instructions(Job *job);
INTERNAL void fold_sheltered(Job *job);
INTERNAL void end_shelter(Job *job);

/* accesses.c */
INTERNAL unsigned known_space(Job *job, IrValue pointer); /* else SPACE_GENERIC */
INTERNAL const char *scope_of(Job *job, IrValue atomic);  /* "cta", "gpu" or "sys" */
INTERNAL void choose_cache_operators(Job *job, IrValue function);
INTERNAL void choose_atomics(Job *job, IrValue function);

/* formats.c, wide.c, data.c, directives.c */
INTERNAL void rewrite_formats(Job *job);
INTERNAL void lower_wide_integers(Job *job);
INTERNAL void lay_out_data(Job *job);
INTERNAL void add_directives(Job *job);

/* ptx.c, fences.c, matrices.c, stores.c */
INTERNAL void prepare_for_ptx(Job *job);
INTERNAL void lower_for_ptx(Job *job);
INTERNAL void mend_ptx(Job *job);
INTERNAL bool is_cuda_atomic(Job *job, IrValue access);
INTERNAL void lower_orderings(Job *job);
INTERNAL void keep_matrices_convergent(Job *job);
INTERNAL void place_matrices(Job *job);
INTERNAL void mask_narrow_stores(Job *job);

#endif
