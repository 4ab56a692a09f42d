/* gpujit: a GPU JIT for C programs. Copy gpujit.h and gpujit.c into your project and build with
 * `cc app.c gpujit.c` (add `-ldl -lpthread` before glibc 2.34). LLVM, the CUDA driver and OpenCL
 * are found at run time.
 *
 *     gj_context *gj = gj_open(NULL);
 *     gj_kernel *scale = gj_get_kernel(gj_compile_file(gj, "scale.cu", NULL), "scale");
 *     if (gj_launch(scale, (gj_shape){.items = {1000}},
 *                   GJ_ARGS(gj_inout(x, sizeof x), gj_float(2), gj_int(1000))))
 *         puts(gj_last_error()->message);
 *     gj_close(gj);
 *
 * Failure: a call returns NULL or a status other than GJ_OK, and gj_last_error says why. The
 * library never exits, aborts or prints.
 *
 * Threads: any call may be made on any thread, and at the same time as any other, except that a
 * handle must not be in use while it is closed, destroyed, unloaded or freed. Threads that share
 * a stream share its exceptions.
 *
 * Trust: kernel source is trusted like the program's own code. It can include files, and loop
 * until gj_stop.
 *
 * Compatibility is promised for source: enums and structs only grow at the end, gj_arg and
 * gj_frame never grow, and zero always means the default.
 *
 * Environment: GPUJIT_DEVICE and GPUJIT_CACHE_DIR (see gj_options), GPUJIT_LLVM (the path of
 * libLLVM 15 to 22) and GPUJIT_LIBDEVICE (the path of libdevice.10.bc). */
#ifndef GPUJIT_H
#define GPUJIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <initializer_list>
extern "C" {
#endif

#if defined(__GNUC__)
#define GJ_MUST_CHECK __attribute__((warn_unused_result))
#else
#define GJ_MUST_CHECK
#endif

#define GJ_VERSION "0.2.0"
#define GJ_VERSION_MAJOR 0
#define GJ_VERSION_MINOR 2
#define GJ_VERSION_PATCH 0

/* GJ_VERSION as it was when gpujit.c was compiled. */
const char *gj_version(void);

typedef struct gj_context gj_context; /* one device, its memory and its default stream */
typedef struct gj_module gj_module;   /* one compiled source */
typedef struct gj_kernel gj_kernel;   /* one entry point; lives as long as its module */
typedef struct gj_stream gj_stream;   /* an ordered queue with its own exception record */

/* Errors */

typedef enum gj_status {
    GJ_OK = 0,
    GJ_BUSY = 1,              /* polling only: work is still running */
    GJ_ERROR_USAGE = 2,       /* a wrong argument, name or launch shape */
    GJ_ERROR_UNAVAILABLE = 3, /* no such device, driver, LLVM or libdevice */
    GJ_ERROR_COMPILE = 4,
    GJ_ERROR_EXCEPTION = 5, /* a kernel failed; the context still works */
    GJ_ERROR_MEMORY = 6,
    GJ_ERROR_DEVICE = 7, /* a driver call failed; the context still works */
    GJ_ERROR_LOST = 8    /* the GPU context is gone for this process */
} gj_status;

/* Why a kernel failed. */
typedef enum gj_fault {
    GJ_FAULT_NONE = 0,
    GJ_FAULT_BOUNDS = 1,
    GJ_FAULT_MISALIGNED = 2,
    GJ_FAULT_DIVIDE = 3,
    GJ_FAULT_ASSERT = 4,
    GJ_FAULT_THROW = 5,
    GJ_FAULT_OUT_OF_MEMORY = 6,
    GJ_FAULT_STACK = 7,
    GJ_FAULT_TRAP = 8,
    GJ_FAULT_STOPPED = 9, /* by gj_stop */
    GJ_FAULT_RACE = 10,   /* these three only with `sanitize` */
    GJ_FAULT_UNSET = 11,
    GJ_FAULT_BARRIER = 12
} gj_fault;

/* One level of a stack trace. The strings are never NULL; an unknown line or column is 0. */
typedef struct gj_frame {
    const char *function, *file;
    int line, column;
} gj_frame;

typedef struct gj_error {
    gj_status status;
    const char *message;    /* complete and ready to print */
    const gj_frame *frames; /* innermost first, for compile errors and exceptions */
    size_t frame_count;
    gj_fault fault; /* this and the rest: exceptions only */
    const char *kernel;
    unsigned block[3], thread[3];
} gj_error;

/* The calling thread's last failure, valid until its next one, also after gj_close. Never NULL.
 * A call given the NULL handle that a failed call returned fails too and keeps that first error;
 * with no earlier error it is GJ_ERROR_USAGE. Closing, unloading or freeing NULL does nothing. */
const gj_error *gj_last_error(void);

/* Contexts */

typedef struct gj_options {
    /* "cuda", "cuda:1", "cpu", "opencl", "opencl:1", or to compile without running "sm_90" or
     * "spirv". NULL: $GPUJIT_DEVICE, else the first CUDA GPU, else the CPU. A GPU that is present
     * but fails to start is an error, not the CPU. */
    const char *device;
    /* For compiled kernels. NULL: $GPUJIT_CACHE_DIR, else $XDG_CACHE_HOME/gpujit or
     * ~/.cache/gpujit. "": no cache. */
    const char *cache_dir;
    /* An access in no known object is a fault. Otherwise it passes on a GPU, and on the CPU if the
     * host has memory there, with a warning; see docs/checks.md. */
    bool strict_pointers;
} gj_options;

/* Options may be NULL. On a GPU, gpujit uses the primary context, as the CUDA runtime does, and
 * leaves the calling thread's current context as it found it. */
gj_context *gj_open(const gj_options *options);

/* Such as "NVIDIA H100 80GB HBM3", "cpu" or "sm_90". Owned by the context. */
const char *gj_device_name(const gj_context *context);

/* Waits, frees the context with all its memory, modules and streams, and returns any unreported
 * exception. */
gj_status gj_close(gj_context *context);

/* The machine */

typedef struct gj_device_info {
    char id[16]; /* for gj_options: "cuda:0", "cpu" or "opencl:0" */
    char name[128];
    char problem[256]; /* why it cannot be used; "" if it can */
    size_t memory_bytes;
    size_t processors; /* a GPU's multiprocessors, or the CPU's cores */
    int sm;            /* the generation that kernels see, as 90 for sm_90 */
    size_t max_threads, max_block[3], max_grid[3], max_shared_bytes;
} gj_device_info;

/* Fills in up to `capacity` and returns how many there are: each GPU, then the CPU. Without a GPU,
 * the first has the id "cuda" and a problem that says why. It starts the driver, but opens no
 * context. */
size_t gj_list_devices(gj_device_info *infos, size_t capacity);

/* The same for the devices of every OpenCL runtime, those that are CPUs last. Without any, there is
 * one with the id "opencl" and a problem. See docs/opencl.md. */
size_t gj_list_opencl_devices(gj_device_info *infos, size_t capacity);

const gj_device_info *gj_describe_device(const gj_context *context); /* owned by the context */

typedef enum gj_resource { GJ_RESOURCE_LLVM, GJ_RESOURCE_LIBDEVICE, GJ_RESOURCE_CACHE } gj_resource;

/* Its path, owned by the context; "" for a cache that is off. For a missing library it is NULL, and
 * the error says how to get it. */
const char *gj_locate(gj_context *context, gj_resource resource);

/* Compiling. Nothing passed in needs to outlive the call. */

typedef struct gj_header {
    const char *name, *text;
} gj_header;

typedef struct gj_compile_options {
    const char *name;                /* the file name in messages */
    size_t length;                   /* 0: the source ends with NUL. Bitcode needs a length. */
    const char *const *defines;      /* "NAME" or "NAME=value", ending with NULL */
    const char *const *include_dirs; /* ending with NULL */
    bool unchecked;                  /* no automatic checks; assert and gj_throw still report */
    bool fast_math;                  /* as nvcc's --use_fast_math */
    const char *prelude; /* CUDA C that is read first, such as functions for a formula */
    size_t stack_bytes;  /* for recursion, in each thread; 0: 16 KB. At most 256 KB. */
    /* These two need the CPU, and keep the checks on; see docs/teaching.md. $GPUJIT_SANITIZE=1 sets
     * the first, and makes the CPU the default device. */
    bool sanitize; /* find races, values that were never set, and threads at different barriers */
    bool profile;  /* count what a GPU would do; see gj_get_profile */
    const gj_header *headers; /* sought before any folder; ends with a NULL name */
    bool line_info;           /* for Nsight on a GPU and gdb on the CPU; see docs/embedding.md */
} gj_compile_options;

/* The source is CUDA C, LLVM IR text or LLVM bitcode, told apart by its content. Options may be
 * NULL. The module lives until gj_unload or gj_close, and never reads its files again. Errors in
 * the source are found here; a kernel's machine code is made when it is first needed. */
gj_module *gj_compile(gj_context *context, const char *source, const gj_compile_options *options);
gj_module *gj_compile_file(gj_context *context, const char *path,
                           const gj_compile_options *options);

/* A C++ kernel is found by its mangled name, or by its plain name ("scale" or "blas::scale") when
 * only one kernel has it. A NULL name means the only kernel. An instance of a template, as
 * "reduce<float, 256>", is compiled when it is first asked for, and shares the module's variables.
 * So is one of several kernels that share a name, given as "scale(float *, int)". The list below
 * has only those that the source instantiates itself. */
gj_kernel *gj_get_kernel(gj_module *module, const char *name);

/* The reverse-mode derivative, as another kernel of the same module; see docs/gradients.md. `names`
 * lists parameters, as "energy, positions, k". The result takes the kernel's own arguments, then a
 * pointer to the adjoint of each name, in that order, and is launched with the same shape. An
 * output's adjoint is consumed, an input's is added to, and the kernel's own arrays are left as
 * they were. What cannot be differentiated is GJ_ERROR_COMPILE, with its line. */
gj_kernel *gj_gradient(gj_kernel *kernel, const char *names);

/* Builds all that a launch could need, so that none compiles, new gj_fixed values apart. */
gj_status gj_prepare(gj_kernel *kernel);

size_t gj_kernel_count(const gj_module *module);
gj_kernel *gj_kernel_at(gj_module *module, size_t index);
gj_module *gj_get_module(const gj_kernel *kernel);

typedef enum gj_param_kind {
    GJ_PARAM_INTEGER,
    GJ_PARAM_FLOAT,
    GJ_PARAM_POINTER,
    GJ_PARAM_STRUCT
} gj_param_kind;

typedef struct gj_param {
    const char *name; /* may be "" */
    const char *type; /* as "const float *", or for IR "ptr" */
    gj_param_kind kind;
    size_t bytes;
    bool is_seed; /* in a gradient: the adjoint of an array that the kernel writes */
} gj_param;

typedef struct gj_kernel_info {
    const char *name;
    const gj_param *params;
    size_t param_count;
    size_t registers, local_bytes; /* for each thread; 0 except on a GPU */
    size_t shared_bytes;           /* static; 0 on a device that only compiles */
    size_t max_threads;            /* in a block */
    size_t best_threads;           /* on a GPU, the largest block that fills it best */
    size_t
        best_blocks; /* that many of those fill the device; a grid sync allows no more on a GPU */
} gj_kernel_info;

const gj_kernel_info *gj_describe_kernel(gj_kernel *kernel); /* owned by the module */

/* The device address of a __device__ or __constant__ variable, for gj_copy and gj_ptr. Its size
 * is stored in *bytes unless that is NULL. */
void *gj_get_global(gj_module *module, const char *name, size_t *bytes);

/* The compiler's warnings, then those from launches that were waited for; "" when none. Owned by
 * the module. */
const char *gj_warnings(const gj_module *module);

/* The seconds that each stage has taken for the module. They grow whenever a call makes code for
 * one of its kernels. */
typedef struct gj_times {
    double front; /* CUDA C to IR */
    double lower; /* reading IR, adding checks and the runtime */
    double optimize;
    double generate; /* IR to PTX, or to the host's code */
    double assemble; /* PTX to the GPU's code */
    double load;
    bool cached; /* gj_compile found the module in the cache */
} gj_times;

const gj_times *gj_compile_times(const gj_module *module); /* owned by the module */

/* What a GPU would do for one line of the source. A request is one instruction of one warp. */
typedef struct gj_line_profile {
    const char *file, *text; /* owned by the module; the text may be "" */
    int line;
    uint64_t warps, lanes; /* that ran some of it; at best 32 lanes for each warp */
    uint64_t global_requests, sectors,
        fewest_sectors; /* of 32 bytes; the fewest that hold as many bytes */
    uint64_t shared_requests, passes, bank_conflicts; /* a conflict is a pass that could be saved */
} gj_line_profile;

/* For a module with `profile`: the sums over its finished launches, by file and line. Fills in up
 * to `capacity`, and stores in *count how many lines there are. */
gj_status gj_get_profile(gj_module *module, gj_line_profile *lines, size_t capacity, size_t *count);

/* The module as bytes, owned by it, with the instances and gradients that were asked for so far.
 * Their number is stored in *bytes. gj_compile and gj_compile_file recognise them by their content.
 * They hold code for the context's GPU, or for each of a device such as "sm_80,sm_90", which runs
 * without LLVM; any other device compiles the source that they also hold. See docs/shipping.md. */
const void *gj_save(gj_module *module, size_t *bytes);

/* Waits for the module's launches; their exceptions stay pending. */
void gj_unload(gj_module *module);

typedef enum gj_stage { GJ_STAGE_IR, GJ_STAGE_OPTIMIZED_IR, GJ_STAGE_ASSEMBLY } gj_stage;

/* The module's text at one stage of compilation; assembly is PTX for CUDA, and OpenCL C for OpenCL.
 * The first call for a stage compiles again. Owned by the module. */
const char *gj_dump(gj_module *module, gj_stage stage);

/* The same, for the IR after one of the compiler's passes, such as "inline". The error for any
 * other name lists them. They are for studying the compiler, and may change in any release. */
const char *gj_dump_after(gj_module *module, const char *pass);

/* One of those two, by whether there is a pass, for the text that holds the kernel. That is not its
 * module's for an instance that gj_get_kernel made. */
const char *gj_dump_kernel(gj_kernel *kernel, gj_stage stage, const char *pass);

/* The SPIR-V of a module of an OpenCL device, whether that takes it or not, or of the device
 * "spirv". With a kernel's name, it is that of the text which holds it. Its size is stored in
 * *bytes. Owned by the module. */
const void *gj_dump_spirv(gj_module *module, const char *kernel, size_t *bytes);

/* Memory. Zero bytes is valid everywhere; a size above PTRDIFF_MAX is refused as negative. */

/* Device memory, aligned to 512 bytes and zeroed before the call returns. */
void *gj_alloc(gj_context *context, size_t bytes);

/* Pinned host memory, zeroed. The host reads and writes it directly, copies to and from it are fast
 * and asynchronous, and a kernel can reach it through gj_ptr, except on some OpenCL devices. */
void *gj_alloc_host(gj_context *context, size_t bytes);

/* Waits for every stream. Refuses a pointer that gj_alloc or gj_alloc_host did not return for this
 * context. */
gj_status gj_free(gj_context *context, void *pointer);

/* Memory that came from elsewhere becomes an object with these bounds: CUDA's, the host's on the
 * CPU, or a part of one allocation. Registered ranges must not overlap. Unregistering takes the
 * same pointer, and waits for every stream. */
gj_status gj_register(gj_context *context, const void *device, size_t bytes);
gj_status gj_unregister(gj_context *context, const void *device);

/* Finds the direction itself and refuses to overrun an allocation or global. The two sides may
 * overlap. It first acts as gj_sync; if that reports an exception, nothing is copied. */
gj_status gj_copy(gj_context *context, void *to, const void *from, size_t bytes);

/* Launching */

/* Private. The tags are improbable numbers, so a value that was not wrapped is recognised. */
typedef struct gj_arg {
    uint32_t tag;
    size_t bytes;
    union {
        int64_t i;
        uint64_t u;
        double f;
        void *p;
    } value;
} gj_arg;

gj_arg gj_int(int64_t value); /* any integer parameter that it fits */
gj_arg gj_uint(uint64_t value);
gj_arg gj_float(double value);                     /* any floating parameter */
gj_arg gj_ptr(const void *device);                 /* bounded by its allocation; may be NULL */
gj_arg gj_span(const void *device, size_t bytes);  /* bounded by the caller */
gj_arg gj_struct(const void *value, size_t bytes); /* a struct or vector, by value */

/* The number, from gj_int, gj_uint or gj_float, is compiled into the kernel, once for each value.
 * So is the block's shape. After 64 such sets of values, a kernel's general code takes any new one.
 */
gj_arg gj_fixed(gj_arg number);

/* Host arrays, copied for one launch. gj_launch then waits for its stream and returns the
 * kernel's outcome. gj_out starts as zeros. After an exception nothing is copied back. */
gj_arg gj_in(const void *host, size_t bytes);
gj_arg gj_out(void *host, size_t bytes);
gj_arg gj_inout(void *host, size_t bytes);

/* The last two arguments of gj_launch. For a kernel without parameters pass NULL, 0. */
#ifdef __cplusplus
#define GJ_ARGS(...) \
    std::initializer_list<gj_arg>{__VA_ARGS__}.begin(), sizeof(decltype(gj_count_(__VA_ARGS__)))
extern "C++" template <class... T> char (&gj_count_(T...))[sizeof...(T)];
#else
#define GJ_ARGS(...) \
    (const gj_arg[]){__VA_ARGS__}, sizeof((const gj_arg[]){__VA_ARGS__}) / sizeof(gj_arg)
#endif

/* Give grid and block, or items. A zero x runs nothing; a zero y or z counts as 1. */
typedef struct gj_shape {
    size_t grid[3];      /* in blocks */
    size_t items[3];     /* at least this many threads */
    size_t block[3];     /* with items, zero is chosen for occupancy */
    size_t shared_bytes; /* dynamic shared memory; more than 48 KB needs no further step */
    gj_stream *stream;   /* NULL: the default stream, which on a GPU is CUDA's legacy stream */
} gj_shape;

/* C++ warns of an int in the braces of a shape. These take any integers. */
#ifdef __cplusplus
extern "C++" {
template <class X, class Y = int, class Z = int> gj_shape gj_items(X x, Y y = 0, Z z = 0) {
    gj_shape shape = gj_shape();
    shape.items[0] = static_cast<size_t>(x);
    shape.items[1] = static_cast<size_t>(y);
    shape.items[2] = static_cast<size_t>(z);
    return shape;
}

/* Each is a number, or gj_items(x, y, z) for more axes. */
inline gj_shape gj_items(gj_shape extents) { return extents; }
template <class Grid, class Block> gj_shape gj_blocks(Grid grid, Block block) {
    gj_shape shape = gj_shape();
    for (int axis = 0; axis < 3; axis++) {
        shape.grid[axis] = gj_items(grid).items[axis];
        shape.block[axis] = gj_items(block).items[axis];
    }
    return shape;
}
}
#endif

/* Checks the arguments and the shape, queues the kernel and returns without waiting, unless an
 * argument is a host array. It first makes the code that it needs, unless an earlier launch or
 * gj_prepare has; see docs/checks.md. */
GJ_MUST_CHECK gj_status gj_launch(gj_kernel *kernel, gj_shape shape, const gj_arg *args,
                                  size_t arg_count);

/* Waits for the default stream and reports its first exception, once. */
gj_status gj_sync(gj_context *context);

/* The same without waiting, or GJ_BUSY. */
gj_status gj_poll(gj_context *context);

/* Streams; see docs/embedding.md. Each reports only its own exceptions, and waits for another only
 * by an event: gj_sync and gj_copy are about the default stream alone. */

gj_stream *gj_stream_create(gj_context *context);
gj_stream *gj_default_stream(gj_context *context);

/* The application's CUstream or cudaStream_t, which must outlive the result. */
gj_stream *gj_stream_wrap(gj_context *context, void *cuda_stream);

/* Its CUstream; NULL for the default stream, and on a device that is not CUDA's. */
void *gj_stream_handle(const gj_stream *stream);

/* As gj_sync and gj_poll. */
gj_status gj_stream_sync(gj_stream *stream);
gj_status gj_stream_poll(gj_stream *stream);

/* From any thread or a signal handler, without waiting: ends the stream's running kernel and drops
 * those queued behind it. The wait for them reports GJ_FAULT_STOPPED, with the line of a loop that
 * was running. A GPU lets a kernel finish whose loops all end; see docs/checks.md. */
gj_status gj_stop(gj_stream *stream);

/* Waits, frees it, and returns any unreported exception. If it cannot wait, it stays until
 * gj_close. */
gj_status gj_stream_destroy(gj_stream *stream);

/* These take their turn in the stream, even after an exception, and are checked as gj_copy is. A
 * copy to or from host memory that is not pinned is done before the call returns. */
gj_status gj_copy_async(gj_stream *stream, void *to, const void *from, size_t bytes);
gj_status gj_fill_async(gj_stream *stream, void *to, int byte, size_t bytes);

/* An event is the point after all that a stream has been given so far. gj_stream_wait holds back
 * what another stream is given from now on until then, also if there was an exception; the host
 * does not wait. An event may be destroyed as soon as that call returns, and ends with its context.
 */
typedef struct gj_event gj_event;
gj_event *gj_event_record(gj_stream *stream);
gj_status gj_stream_wait(gj_stream *stream, const gj_event *event);
gj_status gj_event_destroy(gj_event *event);

/* Stopping acts as gj_stream_sync, then stores the seconds that the stream took since the start. */
gj_status gj_timer_start(gj_stream *stream);
gj_status gj_timer_stop(gj_stream *stream, double *seconds);

/* Textures and surfaces; see docs/textures.md. */

typedef struct gj_texture gj_texture;

typedef enum gj_texel {
    GJ_TEXEL_FLOAT,
    GJ_TEXEL_HALF,
    GJ_TEXEL_INT8,
    GJ_TEXEL_INT16,
    GJ_TEXEL_INT32,
    GJ_TEXEL_UINT8,
    GJ_TEXEL_UINT16,
    GJ_TEXEL_UINT32
} gj_texel;

/* What lies beyond a texture. The last two need normalized coordinates. */
typedef enum gj_edge { GJ_EDGE_CLAMP, GJ_EDGE_ZERO, GJ_EDGE_WRAP, GJ_EDGE_MIRROR } gj_edge;

typedef struct gj_texture_options {
    size_t size[3]; /* in texels; zeros at the end leave out dimensions */
    size_t layers;  /* of one or two dimensions; 0: not layered */
    gj_texel texel;
    int channels; /* 1, 2 or 4; 0 counts as 1 */
    gj_edge edges[3];
    bool interpolates;
    bool normalized_coordinates; /* they run from 0 to 1 */
    bool normalized_values;      /* integers of 8 or 16 bits are read as floats of up to 1 */
    const void *memory; /* device memory that is read in place; NULL: the texture has its own */
} gj_texture_options;

/* Its own memory starts as zeros. It lives until gj_texture_destroy or gj_close. */
gj_texture *gj_texture_create(gj_context *context, const gj_texture_options *options);

/* Arguments for a cudaTextureObject_t and a cudaSurfaceObject_t, through gj_uint; or 0 on failure.
 */
uint64_t gj_texture_object(const gj_texture *texture);
uint64_t gj_surface_object(const gj_texture *texture);

/* These copy all texels, row after row, from or to host or device memory, as gj_copy does. */
gj_status gj_texture_write(gj_texture *texture, const void *from, size_t bytes);
gj_status gj_texture_read(gj_texture *texture, void *to, size_t bytes);

/* Waits for every stream. */
gj_status gj_texture_destroy(gj_texture *texture);

/* Kernels from a formula; see docs/arrays.md. In each, `params` is a list of parameters in CUDA C,
 * and the other texts may use them and the index `i`, a long. Options may be NULL. The kernel lives
 * until gj_close, or gj_unload of its gj_get_module. */

/* Such as "const float *x, int n, float *y" and "y[i] = pow(x[i], n)". */
gj_kernel *gj_elementwise(gj_context *context, const char *params, const char *statement,
                          const gj_compile_options *options);

/* Runs the statement for each i below `count`, in any order. It returns as gj_launch does. A NULL
 * stream is the default one. */
GJ_MUST_CHECK gj_status gj_map(gj_kernel *kernel, size_t count, gj_stream *stream,
                               const gj_arg *args, size_t arg_count);

/* A dot product is "const float *x, const float *y", "float", "x[i] * y[i]", "a + b" and "0". The
 * combine sees only `a` and `b`, of which `a` comes earlier in the array; it must be associative.
 */
gj_kernel *gj_reduction(gj_context *context, const char *params, const char *type, const char *map,
                        const char *combine, const char *identity,
                        const gj_compile_options *options);

/* Combines the map's values for each i below `count`, waits for the stream, and stores the result
 * in host memory unless there was an exception. Equal values give the same bits on every run. */
GJ_MUST_CHECK gj_status gj_reduce(gj_kernel *kernel, size_t count, gj_stream *stream, void *result,
                                  size_t result_bytes, const gj_arg *args, size_t arg_count);

#ifdef __cplusplus
}
#endif
#endif
