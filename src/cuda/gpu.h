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
    Queue side;           /* for work that must not wait for kernels */
    pthread_mutex_t lock; /* guards each function's shared memory allowance */
} Gpu;

/* gpu.c, offline.c */
INTERNAL gj_status describe_gpu(int ordinal, gj_device_info *info);
INTERNAL gj_status open_gpu(int ordinal, Device **device);
INTERNAL gj_status open_offline(int sm, Device **device);

/* queue.c: the entries of Backend that are about queues. */
INTERNAL gj_status gpu_open_queue(Device *device, Queue *queue);
INTERNAL void gpu_close_queue(Device *device, Queue *queue);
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
INTERNAL void use_exact_sm(Job *job);

/* libdevice.c */
INTERNAL const char *find_libdevice(Arena *arena); /* escapes if there is none */
INTERNAL IrType libdevice_type(Job *job, const char *name);
INTERNAL void link_libdevice(Job *job);

/* hints.c */
INTERNAL void bound_coordinates(Job *job);
INTERNAL void read_inputs_first(Job *job, IrValue entry);

/* instructions.c */
INTERNAL void keep_rounding_to_zero(Job *job);
INTERNAL void keep_rounding_to_half(Job *job, IrValue function);
INTERNAL void add_halves_atomically(Job *job, IrValue function);
INTERNAL void widen_copies(Job *job);

/* ptx.c, fences.c, matrices.c, stores.c */
INTERNAL void prepare_for_ptx(Job *job);
INTERNAL void lower_for_ptx(Job *job);
INTERNAL void lower_orderings(Job *job);
INTERNAL void keep_matrices_convergent(Job *job);
INTERNAL void place_matrices(Job *job);
INTERNAL void mask_narrow_stores(Job *job);

#endif
