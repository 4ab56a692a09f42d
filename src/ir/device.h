/* What a back end offers. The public functions use a device only through this table. */
#ifndef GJ_DEVICE_H
#define GJ_DEVICE_H

#include "ir.h"

typedef struct Device Device;

typedef struct Limits {
    size_t threads, block[3], grid[3], shared_bytes;
} Limits;

/* An ordered queue of launches, with the record that its first failure fills. */
typedef struct Queue {
    Channel *channel;
    Record *record;
    void *handle;
} Queue;

/* A kernel that is ready to launch. */
typedef struct Function {
    void *handle;
    size_t max_threads;
    size_t static_shared_bytes, allowed_shared_bytes;
} Function;

typedef struct Launch {
    Function *function;
    unsigned grid[3], block[3], shared_bytes;
    void *arguments; /* packed, and needed only until the launch call returns */
    size_t argument_bytes;
} Launch;

typedef struct Range {
    char *start;
    size_t bytes;
} Range;

/* A back end leaves out what it has no need of. */
typedef struct Backend {
    void (*close)(Device *device);
    /* These two go around all the calls below; leave is due only if enter set the flag. */
    gj_status (*enter)(Device *device, bool *entered);
    void (*leave)(Device *device);

    /* Turns what LLVM emitted into what `load` takes. Escapes from the arena on failure. */
    void (*assemble)(Arena *arena, const char *name, Program *program);
    gj_status (*load)(Device *device, const Program *program, void **image);
    void (*unload)(Device *device, void *image);
    gj_status (*find_kernel)(Device *device, void *image, const Kernel *kernel, Function *function);
    gj_status (*find_global)(Device *device, void *image, const Global *global, void **address);

    /* These three finish before they return. New memory is zeroed. */
    gj_status (*alloc)(Device *device, size_t bytes, void **memory);
    gj_status (*free)(Device *device, void *memory, size_t bytes);
    gj_status (*copy)(Device *device, Queue *queue, void *to, const void *from, size_t bytes);
    /* Memory that the application got elsewhere and kernels can use. */
    bool (*find_foreign)(Device *device, const void *pointer, Range *range);

    gj_status (*open_queue)(Device *device, Queue *queue);
    void (*close_queue)(Device *device, Queue *queue);
    gj_status (*launch)(Device *device, Queue *queue, const Launch *launch);
    gj_status (*poll)(Device *device, Queue *queue); /* GJ_BUSY while it has work */
    gj_status (*wait)(Device *device, Queue *queue);
    /* Frees the record for the next failure, after all work queued so far. */
    gj_status (*rearm)(Device *device, Queue *queue);
} Backend;

/* The first member of each back end's own struct. */
struct Device {
    const Backend *backend;
    Target target;
    Limits limits;
    char name[128];
    char identity[64]; /* what else its code depends on: the driver, or the instruction set */
};

/* Those of the largest current GPUs. */
static inline Limits usual_limits(void) {
    return (Limits){1024, {1024, 1024, 64}, {INT32_MAX, 65535, 65535}, 232448};
}

enum { MAX_ARGUMENT_BYTES = 32764 };

#endif
