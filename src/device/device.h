/* What a back end offers. The public functions use a device only through this table. */
#ifndef GJ_DEVICE_H
#define GJ_DEVICE_H

#include "../ir/compiler.h"

typedef struct Device Device;

/* What must be undone at the end of a public call. */
typedef struct Visit {
    bool has_begun;
    CallerState caller;
    Device *device;
    bool may_wait; /* or allocate; a plain launch does neither */
    bool has_pushed, has_relaxed;
    unsigned capture_mode;
} Visit;

typedef enum TimeMark { TIME_STARTED, TIME_STOPPED } TimeMark;

/* An ordered queue of work, with the record that its first failure fills. */
typedef struct Queue {
    Channel *channel;
    Record *record;
    void *native;     /* a CUstream */
    bool is_borrowed; /* `native` is the application's, or the legacy stream */
    void *events[2];  /* by TimeMark */
    void *own;        /* for the back end */
    /* CUDA's per-thread stream is another one on each thread. */
    HostThread opener;
    bool has_other_users;
} Queue;

typedef struct CopyOrFill {
    void *to;
    const void *from;
    size_t bytes;
    bool fills;
    uint8_t byte;
} CopyOrFill;

static inline void copy_or_fill_on_host(const CopyOrFill *work) {
    if (work->fills)
        memset(work->to, work->byte, work->bytes);
    else
        memmove(work->to, work->from, work->bytes);
}

/* A kernel that is ready to launch. */
typedef struct Function {
    void *handle;
    size_t max_threads;
    size_t static_shared_bytes, allowed_shared_bytes;
} Function;

typedef struct Launch {
    Function *function;
    unsigned grid[3], block[3], shared_bytes, hidden_offset;
    void *arguments; /* packed, and needed only until the launch call returns */
    size_t argument_bytes;
    Counts *counts;      /* for each site, if it is profiled */
    size_t stack_bytes;  /* see Code */
    bool is_cooperative; /* all its blocks must run at once */
} Launch;

static inline uint32_t threads_in_block(const Launch *launch) {
    return launch->block[0] * launch->block[1] * launch->block[2];
}

static inline uint64_t blocks_in_grid(const Launch *launch) {
    return (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
}

static inline gj_status fail_as_too_many_blocks(const Launch *launch, uint64_t most) {
    return fail(GJ_ERROR_USAGE,
                "the kernel synchronises its grid, so its %" PRIu64
                " blocks must all run at once, but the device has room for %" PRIu64
                " of that size",
                blocks_in_grid(launch), most);
}

typedef struct Range {
    char *start;
    size_t bytes;
} Range;

/* How many items start at or before the pointer. Each begins with a Range, and they are sorted. */
static inline size_t count_starting_by(const void *items, size_t count, size_t item_bytes,
                                       const void *pointer) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const Range *range = (const void *)((const char *)items + middle * item_bytes);
        if ((uintptr_t)range->start <= (uintptr_t)pointer)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct Texture {
    gj_texture_options options;
    size_t size[3]; /* none is zero, and layers are the last */
    size_t channel_bytes, texel_bytes, bytes;
    void *storage; /* unless it reads other memory */
    uint64_t object, surface;
} Texture;

static inline bool has_integer_texels(const Texture *texture) {
    return texture->options.texel >= GJ_TEXEL_INT8;
}
static inline bool has_unsigned_texels(const Texture *texture) {
    return texture->options.texel >= GJ_TEXEL_UINT8;
}

/* Whose memory a pointer is in. A copy can use another GPU's, and a kernel cannot. */
typedef enum Whereabouts { NOT_ON_DEVICE, ON_DEVICE, OUT_OF_REACH } Whereabouts;

/* A back end leaves out what it has no need of. */
typedef struct Backend {
    void (*close)(Device *device);
    /* These two go around all the calls below. Leave is due even if enter failed. */
    gj_status (*enter)(Visit *visit);
    void (*leave)(Visit *visit);

    /* Turns what LLVM emitted into what `load` takes. Escapes from the arena on failure. */
    void (*assemble)(Device *device, Arena *arena, const char *name, Code *code);
    bool assembles_only_for_cache; /* as `load` can also do without */
    gj_status (*load)(Device *device, const Code *code, void **image);
    void (*unload)(Device *device, void *image);
    gj_status (*find_kernel)(Device *device, void *image, const Kernel *kernel, Function *function);
    gj_status (*measure_kernel)(Device *device, const Function *function, gj_kernel_info *info);
    gj_status (*find_global)(Device *device, void *image, const char *name, void **address);
    /* Writes device memory at once, whatever is running. */
    gj_status (*write_now)(Device *device, void *to, const void *from, size_t bytes);
    bool loading_waits; /* for the kernels that are running, on every stream */

    /* These three finish before they return. New memory is zeroed. */
    gj_status (*alloc)(Device *device, size_t bytes, bool is_pinned, void **memory);
    gj_status (*free)(Device *device, Range range, bool is_pinned);
    gj_status (*copy)(Device *device, Queue *queue, void *to, const void *from, size_t bytes);
    /* Memory that the application got elsewhere, perhaps while it captures the queue. */
    Whereabouts (*find_foreign)(Device *device, Queue *queue, const void *pointer, Range *range);
    bool copies_overlap; /* as memmove does */
    bool reaches_host;   /* its kernels can use any of the host's memory */

    /* Closing is due even if opening failed. The copy finishes before it returns. */
    gj_status (*open_texture)(Device *device, Texture *texture);
    void (*close_texture)(Device *device, Texture *texture);
    gj_status (*copy_texels)(Device *device, Queue *queue, Texture *texture, void *memory,
                             bool is_write);

    gj_status (*open_queue)(Device *device, Queue *queue);
    void (*close_queue)(Device *device, Queue *queue);
    gj_status (*launch)(Device *device, Queue *queue, const Launch *launch);
    gj_status (*start_copy_or_fill)(Device *device, Queue *queue, const CopyOrFill *work);
    gj_status (*mark_time)(Device *device, Queue *queue, TimeMark mark);
    gj_status (*read_time)(Device *device, Queue *queue, double *seconds); /* after a wait */
    /* Closing is due for any event that recording has stored, and a wait for it may still be
     * queued. */
    gj_status (*record_event)(Device *device, Queue *queue, void **event);
    gj_status (*await_event)(Device *device, Queue *queue, void *event);
    void (*close_event)(Device *device, void *event);
    gj_status (*ask_capturing)(Device *device, Queue *queue, bool *is_capturing);
    gj_status (*poll)(Device *device, Queue *queue); /* GJ_BUSY while it has work */
    gj_status (*wait)(Device *device, Queue *queue);
    /* Frees the record for the next failure, after all work queued so far. */
    gj_status (*rearm)(Device *device, Queue *queue);
} Backend;

/* The first member of each back end's own struct. */
struct Device {
    const Backend *backend;
    Target target;
    gj_device_info info;
    char identity[64]; /* what else its code depends on: the driver, or the instruction set */
    bool lacks_pinned_memory; /* so its kernels cannot reach what gj_alloc_host gives */
};

/* It has the limits of the largest current GPUs. */
static inline gj_device_info usual_device(const char *name, int sm) {
    gj_device_info info = {.sm = sm,
                           .max_threads = 1024,
                           .max_block = {1024, 1024, 64},
                           .max_grid = {INT32_MAX, 65535, 65535},
                           .max_shared_bytes = 232448};
    snprintf(info.id, sizeof info.id, "%s", name);
    snprintf(info.name, sizeof info.name, "%s", name);
    return info;
}

#endif
