/* The OpenCL back end's half that runs code. */
#ifndef GJ_OPENCL_H
#define GJ_OPENCL_H

#include "../package.h"
#include "runtime.h"

/* One allocation. With buffers its range is only reserved, so that it has addresses of its own. */
typedef struct ClBlock {
    Range range;  /* first, for count_starting_by */
    void *shared; /* what SVM gave, which may begin earlier */
    ClBuffer buffer;
} ClBlock;

typedef struct OpenCl {
    Device device;
    ClDevice id;
    ClContext context;
    ClQueue side;     /* for what must not wait for kernels */
    bool is_coherent; /* the host can use all of its memory directly */
    bool has_fine_grain;
    const char *standard; /* the option for its newest OpenCL C */

    Lock lock;            /* guards all that follows, and the arguments of kernels */
    LIST(ClBlock) blocks; /* sorted */
    uint64_t changes;     /* of those */
} OpenCl;

static inline OpenCl *as_opencl(Device *device) { return (OpenCl *)device; }
static inline bool has_addresses(const OpenCl *cl) {
    return cl->device.target.traits & HAS_ADDRESSES;
}

typedef struct ClImage {
    Arena arena;
    ClProgram program;
    Package package;
    const PackageItem *items;
    char *stored;
    void *block;
    char *data;     /* the variables, aligned in that */
    void **imports; /* on the host */
    bool may_not_end;
    struct ClFunction *functions;
} ClImage;

typedef struct ClFunction {
    ClKernel kernel;
    const ClImage *image;
    const PackageItem *item, *end; /* its arguments are between these */
    uint64_t told_changes;         /* when it was last told of all blocks */
} ClFunction;

/* device.c */
INTERNAL gj_status open_opencl(int ordinal, Device **device);
INTERNAL size_t list_opencl(gj_device_info *infos, size_t capacity);
INTERNAL Target spirv_target(void);

/* memory.c */
INTERNAL const ClBlock *block_at(const OpenCl *cl,
                                 const void *pointer); /* under the lock; or NULL */
INTERNAL gj_status opencl_alloc(Device *device, size_t bytes, bool is_pinned, void **memory);
INTERNAL gj_status opencl_free(Device *device, Range range, bool is_pinned);
/* Without a place for its event, it finishes before it returns. */
INTERNAL gj_status enqueue_work(OpenCl *cl, ClQueue queue, const CopyOrFill *work, ClEvent *event);
INTERNAL gj_status do_work_now(OpenCl *cl, const CopyOrFill *work);
INTERNAL gj_status opencl_write_now(Device *device, void *to, const void *from, size_t bytes);

/* program.c */
INTERNAL int renew_kernel(ClFunction *function); /* without arguments; gives OpenCL's result */
INTERNAL void build_opencl(Device *device, Arena *arena, const char *name, Code *code);
INTERNAL gj_status opencl_load(Device *device, const Code *code, void **image);
INTERNAL void opencl_unload(Device *device, void *image);
INTERNAL gj_status opencl_find_kernel(Device *device, void *image, const Kernel *kernel,
                                      Function *function);
INTERNAL gj_status opencl_find_global(Device *device, void *image, const char *name,
                                      void **address);

/* launch.c */
INTERNAL gj_status enqueue_kernel(OpenCl *cl, ClQueue queue, const Launch *launch, ClEvent *event);

/* queue.c: the entries of Backend that are about queues. */
INTERNAL gj_status opencl_open_queue(Device *device, Queue *queue);
INTERNAL void opencl_close_queue(Device *device, Queue *queue);
INTERNAL gj_status opencl_launch(Device *device, Queue *queue, const Launch *launch);
INTERNAL gj_status opencl_start_copy_or_fill(Device *device, Queue *queue, const CopyOrFill *work);
INTERNAL gj_status opencl_copy(Device *device, Queue *queue, void *to, const void *from,
                               size_t bytes);
INTERNAL gj_status opencl_record_event(Device *device, Queue *queue, void **event);
INTERNAL gj_status opencl_await_event(Device *device, Queue *queue, void *event);
INTERNAL void opencl_close_event(Device *device, void *event);
INTERNAL gj_status opencl_mark_time(Device *device, Queue *queue, TimeMark mark);
INTERNAL gj_status opencl_read_time(Device *device, Queue *queue, double *seconds);
INTERNAL gj_status opencl_poll(Device *device, Queue *queue);
INTERNAL gj_status opencl_wait(Device *device, Queue *queue);
INTERNAL gj_status opencl_rearm(Device *device, Queue *queue);

#endif
