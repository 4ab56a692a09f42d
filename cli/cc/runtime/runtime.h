/* The runtime that `gpujit cc` links into a program: CUDA's calls, on gpujit.h.
 *
 * On NVIDIA's GPUs work is queued, with the driver's streams and events. On any other device each
 * call finishes its work before it returns, which is one of the orders that CUDA allows. One lock
 * is held during every call. Only the names that the headers in ../include declare are exported. */
#ifndef CC_RUNTIME_H
#define CC_RUNTIME_H

#define _GNU_SOURCE /* NOLINT */

#include "../include/cuda_runtime_api.h"
#include "../include/gj_stubs.h"
#include "gpujit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct Place {
    const char *file; /* NULL if it is not known */
    int line;
} Place;

/* calls.c */

extern gj_context *context;
extern bool on_cpu, on_nvidia;

/* The body of every call. The work runs under the lock, once the device is open. */
#define CALL(work) end_call(begin_call(__func__) ? (work) : cudaErrorNoDevice)
bool begin_call(const char *name);
cudaError_t end_call(cudaError_t result);
Place place_of_call(void);
bool is_ending(void); /* the process has begun to exit, so the driver may be gone */

/* These print, with the call's place and name, and make the program end with a failure. */
__attribute__((format(printf, 2, 3))) cudaError_t mistake(cudaError_t code, const char *pattern,
                                                          ...);
void report(const char *text);
cudaError_t
report_gpujit_s(cudaError_t usage); /* its last error; `usage` is the code for a misuse */
const char *text_of_place(Place place, char room[512]);
/* Memory for the runtime's own records, zeroed. Without it the process ends. */
void *new_record(size_t bytes);
void *grown(void *items, size_t count, size_t size); /* with room for one more */

/* driver.c: what gpujit.h does not offer on NVIDIA's GPUs. */

typedef struct DriverCopy {
    struct DriverSide {
        size_t x, y;
        unsigned type;
        const void *host, *device, *array;
        size_t pitch;
    } from, to;
    size_t width, height;
} DriverCopy;

/* Each is its name here, its name in the driver, and its parameters. */
#define DRIVER_CALLS(X) \
    X(retain_context, "cuDevicePrimaryCtxRetain", (void **, int)) \
    X(set_context, "cuCtxSetCurrent", (void *)) \
    X(get_attribute, "cuDeviceGetAttribute", (int *, int, int)) \
    X(get_version, "cuDriverGetVersion", (int *)) \
    X(get_limit, "cuCtxGetLimit", (size_t *, int)) \
    X(set_limit, "cuCtxSetLimit", (int, size_t)) \
    X(get_memory_info, "cuMemGetInfo_v2", (size_t *, size_t *)) \
    X(alloc_managed, "cuMemAllocManaged", (void **, size_t, unsigned)) \
    X(free_managed, "cuMemFree_v2", (void *)) \
    X(prefetch, "cuMemPrefetchAsync", (const void *, size_t, int, void *)) \
    X(advise, "cuMemAdvise", (const void *, size_t, int, int)) \
    X(pin, "cuMemHostRegister_v2", (void *, size_t, unsigned)) \
    X(unpin, "cuMemHostUnregister", (void *)) \
    X(copy_rows, "cuMemcpy2DAsync_v2", (const DriverCopy *, void *)) \
    X(fill_rows, "cuMemsetD2D8Async", (void *, size_t, unsigned char, size_t, size_t, void *)) \
    X(create_stream, "cuStreamCreateWithPriority", (void **, unsigned, int)) \
    X(get_priorities, "cuCtxGetStreamPriorityRange", (int *, int *)) \
    X(destroy_stream, "cuStreamDestroy_v2", (void *)) \
    X(await_event, "cuStreamWaitEvent", (void *, void *, unsigned)) \
    X(create_event, "cuEventCreate", (void **, unsigned)) \
    X(destroy_event, "cuEventDestroy_v2", (void *)) \
    X(record_event, "cuEventRecord", (void *, void *)) \
    X(sync_event, "cuEventSynchronize", (void *)) \
    X(query_event, "cuEventQuery", (void *)) \
    X(time_events, "cuEventElapsedTime", (float *, void *, void *))

/* Its results have the numbers of the runtime's. */
#define DRIVER_FIELD(name, symbol, params) cudaError_t(*name) params;
extern struct Driver { DRIVER_CALLS(DRIVER_FIELD) } driver;

bool open_driver(void);
void enter_driver(void); /* on this thread */
int driver_s_attribute(int number);

/* blocks.c: the memory that kernels can reach. */

typedef enum BlockKind {
    DEVICE_MEMORY,
    MANAGED_MEMORY,
    PINNED_MEMORY,
    REGISTERED_MEMORY,
    VARIABLE_MEMORY
} BlockKind;

typedef struct Block {
    char *start;
    size_t bytes;
    BlockKind kind;
    Place made, freed;
} Block;

void add_block(Block block);
void remove_block(const Block *block);
const Block *block_at(const void *pointer);     /* which may be at its end */
const Block *block_before(const void *pointer); /* the last that starts there or before */
const Block *block_after(const void *pointer);
const Block *freed_block_at(const void *pointer); /* among the latest */
size_t room_from(const Block *block, const void *pointer);
const char *text_of_block(const Block *block, char room[1024]);
/* Completes "it is ...", for a pointer in no block. */
const char *text_of_stranger(const void *pointer, char room[2048]);

/* guard.c: the CPU's device memory, which the host cannot touch between two calls. */

void *take_guarded(size_t bytes);
void give_guarded(const Block *block); /* after remove_block */
void lift_guard(void);
void restore_guard(void);

/* memory.c */

cudaError_t allocate(void **pointer, size_t bytes, BlockKind kind);
cudaError_t release(void *pointer, BlockKind kind);
void release_all_memory(void);

/* streams.c */

typedef struct CUstream_st {
    gj_stream *own;
    void *handle;   /* the driver's */
    Place launched; /* of all its launches since it was last idle, if they share one */
    bool is_busy, is_independent;
    struct CUstream_st *next;
} Stream;

Stream *stream_of(cudaStream_t stream); /* NULL, after a message, if it is none */
/* Follows whatever is given to a stream, with the status of that. */
cudaError_t note_work(Stream *stream, gj_status status, cudaError_t usage);
/* The waits return a kernel's failure, once. */
cudaError_t wait_for(Stream *stream);
cudaError_t wait_for_device(void);
cudaError_t collect_finished_work(void); /* the same, without waiting */
void finish_work(void);                  /* waits too, but leaves that to the next wait */
void release_streams(void);

/* events.c, device.c */

void release_events(void);
/* Where events go by this clock, they do not see the time that compiling takes. */
double event_clock(void);
void turn_back_event_clock(double to);
int attribute_of(enum cudaDeviceAttr attribute); /* -1 if there is no such */
size_t asked_stack_bytes(void);

/* copies.c */

typedef struct Side {
    const void *start;
    size_t pitch, slice_pitch;
} Side;

typedef struct Transfer {
    Side to, from;
    size_t width, height, depth; /* the first is in bytes */
    enum cudaMemcpyKind kind;
    cudaStream_t stream;
    bool waits;
} Transfer;

cudaError_t transfer(Transfer t);

/* variables.c */

gj_module *module_of(gj_cc_unit *unit);     /* NULL after a message */
const char *name_of_twin(const void *host); /* if that is in the host's twin of a variable */
void *on_device(const void *pointer);       /* the same, except in a __managed__ variable */
cudaError_t send_managed_variables(void);
void fetch_managed_variables(void);
void release_modules(void);

/* launch.c */

void forget_kernels(void);

/* arrays.c, textures.c */

typedef struct cudaArray {
    char *texels; /* in device memory, row after row */
    struct cudaChannelFormatDesc format;
    struct cudaExtent extent;
    unsigned flags;
    uint64_t version;
    struct cudaArray *next;
} Array;

size_t bytes_of_texel(struct cudaChannelFormatDesc format);
Array *array_of(cudaArray_const_t array); /* NULL, after a message, if it is none */
void release_arrays(void);
cudaError_t refresh_textures(void); /* before a launch */
cudaError_t collect_surfaces(void); /* after one */
void drop_textures_in(const Block *block);
void release_textures(void);

#endif
