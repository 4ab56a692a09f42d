/* The objects behind the public handles. */
#ifndef GJ_API_H
#define GJ_API_H

#include "../device/device.h"
#include "../front/front.h"

/* Locks are taken in this order: a context's streams, a stream, a module, the context. */

struct gj_stream {
    gj_context *context;
    gj_stream *next; /* in a list that begins with the default stream */
    Queue queue;
    /* Guards the record and all that follows. A call that waits for its own outcome holds it
     * throughout, so that no other thread takes that. It is recursive. */
    Lock lock;
    gj_error *pending; /* an exception that has left the record but is not yet reported */
    bool is_disarmed;  /* the record could not be freed for the next exception */
    bool is_timing;
    Range scratch; /* for reductions, and copies that overlap */
};

typedef struct Allocation {
    Range range;
    const gj_module *module; /* if it is one of its variables */
    bool is_pinned;          /* from gj_alloc_host */
    bool is_scratch;
    const gj_stream *user; /* of scratch, unless that is spare */
} Allocation;

typedef struct Remembered {
    uint64_t hash;
    char *bytes;
    size_t length;
} Remembered;

struct gj_context {
    Device *device;
    unsigned forks;
    char *cache_dir; /* NULL turns the cache off */
    gj_stream stream;
    Lock streams_lock;       /* guards their list */
    Lock lock;               /* guards all that follows */
    Allocation *allocations; /* sorted by address */
    size_t allocation_count, allocation_capacity;
    gj_module *modules;
    uint32_t kernels_numbered;
    Remembered remembered[32]; /* the latest cache entries */
    size_t remembered_count;
    Arena spare_scratch;
    char *libdevice; /* its path, once gj_locate was asked */
};

/* Of the checks that proofs can replace, how many a module's code has. */
typedef enum Variant { NO_CHECKS, FAILED_CHECKS, ALL_CHECKS } Variant;

struct gj_kernel {
    gj_module *module;
    const Kernel *data;
    Function function;
    bool found;          /* `function` is filled in */
    gj_kernel_info info; /* once it was asked for */

    /* What variant.c remembers of the last launch. */
    bool has_values;
    Interval *values;     /* of its proof's steps */
    bool *changed;        /* for each step */
    uint64_t *last_words; /* its shape and extents */
    unsigned widening_pause;
    Variant last_variant;
    uint32_t *inputs; /* the steps that read an argument */
    size_t input_count;
};

typedef struct Dump {
    Product product;
    const char *last_pass, *text;
} Dump;

typedef enum FormulaKind { FORMULA_ELEMENTWISE, FORMULA_REDUCTION } FormulaKind;

struct gj_module {
    gj_context *context;
    gj_module *next;
    Lock lock; /* guards the arena, the dumps, the variants and the kernels */
    Arena arena;
    Request request;
    Unit unit; /* if the source is C */
    Program program;
    gj_times times;
    void *image;
    gj_kernel *kernels;
    void **addresses;                          /* of the program's globals */
    uint32_t first_kernel;                     /* the number by which a record names kernels[0] */
    gj_kernel *formula_kernel, *second_kernel; /* if it was made from a formula */
    FormulaKind formula_kind;
    gj_module *variants[ALL_CHECKS + 1]; /* but for NO_CHECKS, which is itself */
    bool *kept;                          /* the checks of FAILED_CHECKS */
    LIST(Dump) dumps;
};

/* context.c. A public function does its work between a beginning and an end. */

INTERNAL gj_status begin_visit(gj_context *context, const char *function, Visit *visit);
/* Cheaper, for a call that neither waits nor allocates. */
INTERNAL gj_status begin_brief_visit(gj_context *context, const char *function, Visit *visit);
INTERNAL gj_status end_visit(Visit *visit, gj_status status); /* returns the status */

/* What a function that returns a pointer does with a NULL handle. */
static inline void *null_for_null(const char *function, const char *handle) {
    fail_null_handle(function, handle);
    return NULL;
}

/* devices.c */

INTERNAL gj_status open_device(const char *name, Device **device); /* NULL: the best one */

/* memory.c */

INTERNAL gj_status check_size(const char *function, size_t bytes);
INTERNAL gj_status allocate(gj_context *context, Allocation *allocation); /* fills in its start */
INTERNAL gj_status release(gj_context *context, Allocation allocation);
INTERNAL gj_status track(gj_context *context, Allocation allocation);
INTERNAL void untrack_variables(const gj_module *module);
/* The device memory that holds the pointer. A kernel's argument may be just past its end. */
INTERNAL Whereabouts find_range(gj_stream *stream, const void *pointer, Range *range);
INTERNAL Whereabouts find_argument(gj_stream *stream, const void *pointer, Range *range);
INTERNAL bool find_allocation(gj_context *context, const void *pointer, Allocation *found);
INTERNAL gj_status reserve_scratch(gj_stream *stream, const char *function, size_t bytes);
INTERNAL void release_scratch(gj_stream *stream);
INTERNAL size_t bytes_from(Range range, const void *pointer);
INTERNAL bool is_host_range(const void *pointer, size_t bytes);

/* sniff.c. Otherwise it is IR; what is neither escapes with an error. */

INTERNAL bool is_cuda_source(Arena *arena, const char *name, const Text *source);

/* build.c */

INTERNAL gj_status build_module(gj_module *module);
/* To compile the module again, from what it keeps and from nothing else. */
INTERNAL Request request_again(const gj_module *module);
INTERNAL const char *dump_module_as(gj_module *module, Product product, const char *last_pass);

/* cache.c, store.c */

INTERNAL Text cache_key(Arena *arena, const gj_module *module);
INTERNAL bool cache_find(gj_context *context, const Text *key, Text *program);
INTERNAL void cache_add(gj_context *context, const Text *key, const Text *program, bool on_disk);
INTERNAL char *choose_cache_dir(const char *asked); /* to be freed */
INTERNAL bool store_read(const char *path, uint64_t hash, Text *entry);
INTERNAL void store_write(const char *path, uint64_t hash, const Text *entry);

/* formula.c. These are macros so that they can also be written into the kernels. */

#define FORMULA_THREADS 256
#define ELEMENTS_PER_THREAD 4
#define VALUES_PER_THREAD(bytes) ((bytes) > 64 ? 1 : (bytes) > 4 ? 64 / (bytes) : 16)
#define MAX_RESULT_BYTES 128

enum { FORMULA_ARGS = 2 }; /* that its kernels take after the user's */

typedef struct RecipePart {
    const char *name, *text;
} RecipePart;

typedef struct Recipe {
    FormulaKind kind;
    const char *const *lines; /* of the source, up to a NULL */
    const char *kernel, *second_kernel;
    RecipePart parts[6]; /* up to one without a name */
} Recipe;

/* module.c */

INTERNAL gj_module *compile_recipe(gj_context *context, const char *function, const Recipe *recipe,
                                   const gj_compile_options *options);
INTERNAL void free_module(gj_module *module);
INTERNAL gj_module *compile_variant(gj_module *first, bool with_all_checks);

/* lookup.c */

INTERNAL size_t most_threads(const gj_kernel *kernel);
INTERNAL gj_status find_function_of(gj_kernel *kernel); /* the caller holds the module's lock */
INTERNAL gj_status prepare_kernel(gj_kernel *kernel);   /* the same, for one that does not */

/* variant.c */

INTERNAL gj_status choose_variant(gj_kernel **kernel, const Launch *launch);

/* stream.c */

INTERNAL gj_status open_stream(gj_context *context, gj_stream *stream, Queue queue);
INTERNAL void close_stream(gj_stream *stream);  /* due even if opening failed */
INTERNAL void remove_stream(gj_stream *stream); /* closes and frees any but the default */
INTERNAL gj_status begin_stream_visit(gj_stream *stream, const char *function, Visit *visit);
/* Replaces NULL with the default stream. */
INTERNAL gj_status choose_stream(gj_context *context, const char *function, gj_stream **stream);
INTERNAL gj_status refuse_capture(gj_stream *stream, const char *what);
INTERNAL gj_status drain_stream(gj_stream *stream); /* waits; an exception stays pending */
INTERNAL gj_status sync_stream(gj_stream *stream);
/* With one of the two above. Returns the first failure. */
INTERNAL gj_status wait_for_streams(gj_context *context, gj_status (*wait)(gj_stream *));

/* transfer.c */

/* Waits for the copy. */
INTERNAL gj_status copy_on_stream(gj_stream *stream, void *to, const void *from, size_t bytes);

/* args.c */

enum {
    TAG_INT = 0x6a1d5e01,
    TAG_UINT,
    TAG_FLOAT,
    TAG_PTR,
    TAG_SPAN,
    TAG_STRUCT,
    TAG_IN,
    TAG_OUT,
    TAG_INOUT
};

static inline bool is_host_array(const gj_arg *arg) {
    return arg->tag >= TAG_IN && arg->tag <= TAG_INOUT;
}

INTERNAL gj_status check_arg_count(const char *name, size_t wanted, const gj_arg *args,
                                   size_t count);
/* Checks the arguments and writes all but the host arrays where the kernel expects them. */
INTERNAL gj_status pack_args(const gj_kernel *kernel, gj_stream *stream, const gj_arg *args,
                             size_t count, char *packed);
INTERNAL void pack_pointer(const Param *param, const void *pointer, char *packed);
/* Adds the extents that pack_args could not know: those of host arrays, spans and struct members.
 */
INTERNAL void pack_extents(const gj_kernel *kernel, gj_stream *stream, const gj_arg *args,
                           char *packed);

static inline Extent *extents_in(const Kernel *kernel, void *packed) {
    return (void *)((char *)packed + kernel->hidden_offset + sizeof(HiddenArgs));
}

/* shape.c */

/* Every GPU generation can fill a multiprocessor with blocks of this size. */
enum { USUAL_BLOCK_THREADS = 256 };

/* An empty launch gets a grid of zero. */
INTERNAL gj_status fit_shape(const gj_kernel *kernel, const gj_shape *shape, Launch *launch);

#endif
