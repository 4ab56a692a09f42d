/* The objects behind the public handles. */
#ifndef GJ_API_H
#define GJ_API_H

#include "../parts.h"
#include "saved.h"

/* Locks are taken in this order: a context's streams, a stream, an image, a module, the context's
 * objects, the context. Only an image's is held while compiling. */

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
    uint32_t last_launch; /* these two are atomic; see HiddenArgs */
    uint32_t last_open;   /* since the last wait, that may not end */
    Range scratch;        /* for reductions, and copies that overlap */
    Range staging;        /* for host arrays */
};

struct gj_event {
    gj_context *context;
    void *handle;           /* NULL on a device that runs nothing */
    gj_event *next, **link; /* the second leads to this one */
};

typedef struct Allocation {
    Range range;             /* first, for count_starting_by */
    const gj_module *module; /* if it is one of its variables */
    bool is_pinned;          /* from gj_alloc_host */
    bool is_scratch, is_constant;
    bool is_registered;
    const gj_stream *user; /* of scratch, unless that is spare */
} Allocation;

/* Sorted by address. */
typedef LIST(Allocation) Allocations;

typedef struct RetiredTable {
    struct RetiredTable *next;
    Allocation memory;
} RetiredTable;

/* What kernels look pointers up in. There is none until one needs it. */
typedef struct Objects {
    Lock lock; /* guards all of it, and is held while the allocations change */
    Allocation directory, known, heap;
    uint64_t address;   /* of the directory, while it is up to date; atomic */
    bool has_heap;      /* atomic */
    KnownObject *slots; /* the host's copy of the known ones */
    unsigned bits;
    size_t used;
    uint64_t classes;
    RetiredTable *retired; /* a running kernel may still read these */
} Objects;

typedef struct Remembered {
    uint64_t hash;
    char *bytes;
    size_t length;
} Remembered;

struct gj_context {
    Device *device;
    unsigned forks;
    char *cache_dir; /* NULL turns the cache off */
    bool has_strict_pointers;
    bool is_saving; /* it is gj_save's own */
    Objects objects;
    gj_stream stream;
    Lock streams_lock; /* guards their list */
    Lock lock;         /* guards all that follows */
    Allocations allocations, registered;
    gj_module *modules;
    gj_texture *textures;
    gj_event *events;
    uint32_t kernels_numbered;
    gj_kernel *asked;          /* handed out since the last launch that loaded code */
    HostThread asker;          /* of the latest of those */
    Signal returned;           /* some module has one borrower fewer */
    Remembered remembered[64]; /* the latest cache entries */
    size_t remembered_count;
    Arena spare_scratch;
    char *libdevice; /* its path, once gj_locate was asked */
};

/* The code of one variant, from before it is made until its module is unloaded. */
typedef struct Image {
    gj_module *module;
    struct Image *next;
    Variant variant;
    size_t kept_count;
    uint32_t first_kernel; /* a record names a kernel by its place plus this */

    Lock lock; /* guards all that follows, until it is loaded */
    Arena arena;
    Code code;
    bool is_built, is_loaded;
    void *handle;
    Counts *counts;      /* for each site, if it is profiled */
    Function *functions; /* at home, for each kernel; else just one */
} Image;

typedef LIST(Image *) Images;

typedef enum Widening { WIDEN_AHEAD, WIDEN_TO_SPAN, WIDEN_NOT } Widening;

/* What verdict.c remembers of a kernel's last launch. */
typedef struct Verdict {
    bool has_values;
    Interval *values;           /* of its proof's steps */
    bool *changed;              /* for each step */
    uint64_t *last_words;       /* its shape and extents */
    unsigned pauses[WIDEN_NOT]; /* launches until each widening is tried again */
    uint32_t *inputs;           /* the steps that read an argument */
    size_t input_count;
    bool *failed; /* for each check */
    size_t failed_count;
} Verdict;

struct gj_kernel {
    gj_module *module;
    const Kernel *data;
    gj_kernel_info info; /* once it was asked for */
    Verdict verdict;
    Image *plain;  /* with no check that a proof can replace, and nothing fixed; it may be shared */
    Images images; /* all its others */
    Image *last_image;
    size_t fixed_sets; /* of values that it has images for */
    bool is_prepared, was_asked;
    gj_kernel *next_asked;
};

typedef struct Dump {
    Product product;
    const char *last_pass;
    Bytes text;
} Dump;

typedef enum FormulaKind { FORMULA_ELEMENTWISE, FORMULA_REDUCTION } FormulaKind;

typedef struct NamedInstance {
    const char *name; /* as it was asked for */
    gj_kernel *kernel;
} NamedInstance;

struct gj_module {
    gj_context *context;
    gj_module *next;
    gj_module *parent; /* if this is an instance of one of its templates */
    Lock lock;         /* guards the arena, the dumps, the times, the home and the kernels */
    Arena arena;
    Request request;
    bool is_asked_unchecked; /* even if sanitizing or profiling overrides that */
    Unit unit;               /* if the source is C */
    Program program;
    uint64_t identity[2]; /* of the program, in the cache */
    gj_times times;
    gj_kernel *kernels;
    Image *home;
    void **addresses;                          /* of the program's globals, once home is loaded */
    gj_kernel *formula_kernel, *second_kernel; /* if it was made from a formula */
    FormulaKind formula_kind;
    const SavedRecord *saved, *saved_child; /* the program, if it is taken from a saved module */
    LIST(Dump) dumps;
    LIST(NamedInstance) instances;
    LIST(gj_module *) gradients; /* of its kernels, and of those of its instances */

    /* The context's lock guards these. */
    Image *images;
    size_t borrowers; /* launches of other modules that are loading its code */
};

/* Those are a fixed set, so gj_fixed has no effect. */
static inline bool has_saved_images(const gj_module *module) {
    return module->saved || module->context->is_saving;
}

static inline uint32_t place_of_kernel(const gj_kernel *kernel) {
    return (uint32_t)(kernel - kernel->module->kernels);
}

static inline Function *function_in(const Image *image, const gj_kernel *kernel) {
    return &image->functions[image->variant.is_home ? place_of_kernel(kernel) : 0];
}

/* The function is NULL until the kernel has code. */
static inline size_t most_threads(const gj_kernel *kernel, const Function *function) {
    size_t bound = kernel->data->max_threads;
    size_t fitting =
        function ? function->max_threads : kernel->module->context->device->info.max_threads;
    return bound ? min_size(bound, fitting) : fitting;
}

static inline bool is_loaded(const Image *image) {
    return __atomic_load_n(&image->is_loaded, __ATOMIC_ACQUIRE);
}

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

INTERNAL bool is_asked_to_sanitize(void); /* by the environment */
INTERNAL gj_status open_device(const char *name, bool will_compile,
                               Device **device); /* NULL: the best one */

/* allocations.c: which of them a pointer belongs to. */

INTERNAL gj_status track(gj_context *context, Allocation allocation);
/* False unless gj_alloc returned this very pointer, or gj_register took it. */
INTERNAL bool untrack(gj_context *context, const void *pointer, bool is_registered,
                      Allocation *removed);
INTERNAL void untrack_variables(const gj_module *module);
INTERNAL bool covers_registered(const gj_context *context, Range range); /* under either lock */
INTERNAL bool find_allocation(gj_context *context, const void *pointer, Allocation *found);
INTERNAL bool is_out_of_reach(gj_context *context,
                              const void *pointer); /* ours, yet not for kernels */
/* The device memory that holds the pointer. A kernel's argument may be just past its end. */
INTERNAL Whereabouts find_range(gj_stream *stream, const void *pointer, Range *range);
INTERNAL Whereabouts find_argument(gj_stream *stream, const void *pointer, Range *range);

/* objects.c. The caller of the first two holds their lock. */

INTERNAL gj_status publish_object(gj_context *context,
                                  const Allocation *allocation); /* or its new rank */
INTERNAL void withdraw_object(gj_context *context, const Allocation *allocation);
INTERNAL gj_status find_directory(gj_context *context, bool with_heap, uint64_t *address);
INTERNAL gj_status wait_and_retire(gj_context *context); /* for every stream */
INTERNAL void free_objects(gj_context *context);

/* memory.c */

INTERNAL gj_status check_size(const char *function, size_t bytes);
INTERNAL gj_status allocate(gj_context *context, Allocation *allocation); /* fills in its start */
INTERNAL gj_status release(gj_context *context, Allocation allocation);
INTERNAL gj_status reserve_scratch(gj_stream *stream, Range *own, const char *function,
                                   size_t bytes);
INTERNAL void release_scratch(gj_stream *stream);
INTERNAL size_t bytes_from(Range range, const void *pointer);
INTERNAL bool is_host_range(const void *pointer, size_t bytes);

/* sniff.c. Otherwise it is IR; what is neither escapes with an error. */

INTERNAL bool is_cuda_source(Arena *arena, const char *name, const Text *source);

/* build.c */

INTERNAL gj_status build_module(gj_module *module);
INTERNAL void add_times(gj_module *module, gj_times more);
/* Each does nothing if the image is built. Only the first needs a deep stack. */
INTERNAL gj_status build_image(Image *image);
INTERNAL bool fetch_image(Image *image); /* from the cache; false unless it is built then */

/* image.c. The first two escape from the module's arena, whose lock the caller holds. */

INTERNAL const bool *all_checks(gj_kernel *kernel); /* for a Variant; NULL if it has none */
INTERNAL Image *add_image(gj_kernel *kernel, Variant variant); /* copies what that points to */
INTERNAL Image *plain_image(gj_kernel *kernel); /* without the checks that proofs can replace */
INTERNAL void find_home(void *module);          /* escapes too */
INTERNAL gj_status find_plain_image(gj_kernel *kernel, Image **image); /* takes the lock */
INTERNAL gj_status find_home_image(gj_module *module, Image **image);  /* the same */
INTERNAL gj_status load_image(Image *image); /* once it is built, and its home is loaded */
INTERNAL void free_images(gj_module *module);

/* batch.c. The first three need a visit that may wait. */

INTERNAL gj_status try_doubtful_kernels(gj_module *module);
INTERNAL gj_status make_ready(Image *image); /* builds and loads it, unless that is done */
INTERNAL gj_status make_ready_to_launch(Image *image);
INTERNAL bool is_ready_to_launch(const Image *image);
INTERNAL void note_asked(gj_kernel *kernel);
INTERNAL void forget_asked(gj_module *module);

/* save.c, restore.c */

INTERNAL void lay_out_saved_images(void *module); /* escapes from its arena */
INTERNAL const char *saved_variant(Arena *arena, const Variant *variant);

typedef struct Restored {
    Bytes source;
    SourceFiles files;
    const SavedRecord *program; /* NULL unless the device can use it */
} Restored;

/* Replaces the options with the saved ones, and escapes if the bytes are damaged. */
INTERNAL Restored restore_module(Arena *arena, const Device *device, Bytes bytes,
                                 gj_compile_options *options, const char *name);
INTERNAL gj_status restore_children(gj_module *module);
INTERNAL Bytes saved_code_of(Arena *arena, const Image *image); /* or none */
/* An instance or a kernel, or with names its gradient. */
INTERNAL gj_kernel *find_saved_child(gj_module *module, const char *instance, const char *symbol,
                                     const char *names);

/* cache.c, store.c */

INTERNAL Text module_key(Arena *arena, const gj_module *module);
INTERNAL Text image_key(Arena *arena, const Image *image);
/* What is found lies in the key's arena, and has passed the test. */
INTERNAL bool cache_find(gj_context *context, const Text *key, bool (*is_usable)(Arena *, Bytes),
                         Bytes *found);
INTERNAL void cache_add(gj_context *context, const Text *key, Bytes value);
INTERNAL bool is_current_program(Arena *arena, Bytes bytes);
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
INTERNAL gj_module *compile_instance(gj_module *parent, const char *name);
INTERNAL gj_module *compile_again(gj_context *context, const gj_module *original);
INTERNAL gj_module *compile_gradient(const gj_kernel *kernel, const char *names);
INTERNAL void free_module(gj_module *module);
/* With the lock of the outermost module held, and from its arena. It leaves out one that it has. */
INTERNAL void add_warnings(gj_module *module, const char *warnings);

/* instance.c */

INTERNAL bool names_overload(const char *name);                         /* as "k(float *, int)" */
INTERNAL bool names_instance(const Program *program, const char *name); /* or its template alone */
INTERNAL gj_status borrow_variables(gj_module *module, gj_module *made);
INTERNAL gj_kernel *get_instance(gj_module *module, const char *name);

/* lookup.c */

INTERNAL gj_kernel *hand_out(gj_kernel *kernel, const char *function);

/* verdict.c. The caller holds the module's lock. */

INTERNAL bool update_verdict(gj_kernel *kernel,
                             const Launch *launch); /* false if the last one stands */

/* choose.c */

INTERNAL gj_status choose_image(gj_kernel *kernel, const Launch *launch, const Fixed *fixed,
                                Image **image);

/* outcome.c. The caller holds the stream's lock, and has waited for it. */

INTERNAL gj_status empty_record(gj_stream *stream);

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

INTERNAL void remove_event(gj_event *event); /* event.c */

/* transfer.c */

/* That it is the host's or the device's, and long enough. `side` names it. */
INTERNAL gj_status check_memory(gj_stream *stream, const char *function, const char *side,
                                const void *pointer, size_t bytes);
/* Waits for the copy. */
INTERNAL gj_status copy_on_stream(gj_stream *stream, void *to, const void *from, size_t bytes);

/* texture.c */

INTERNAL bool is_under_texture(gj_context *context, Range range);
INTERNAL void remove_texture(gj_texture *texture);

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
    TAG_INOUT,
    TAG_BADLY_FIXED
};

enum { FIXED_MARK = 1 /* as the size of a number */, MAX_FIXED_ARGS = 64 };

static inline bool is_host_array(const gj_arg *arg) {
    return arg->tag >= TAG_IN && arg->tag <= TAG_INOUT;
}

INTERNAL gj_status check_arg_count(const char *name, size_t wanted, const gj_arg *args,
                                   size_t count);
/* Checks the arguments and writes all but the host arrays where the kernel expects them. */
INTERNAL gj_status pack_args(const gj_kernel *kernel, gj_stream *stream, const gj_arg *args,
                             size_t count, char *packed);
/* `fixed` has room for MAX_FIXED_ARGS values. Further ones stay ordinary arguments. */
INTERNAL void find_fixed(const Kernel *kernel, const gj_arg *args, const Launch *launch,
                         Fixed *fixed);
INTERNAL void pack_pointer(const Param *param, const void *pointer, char *packed);
/* Adds the extents that pack_args could not know: those of host arrays, spans and struct members.
 */
INTERNAL void pack_extents(const gj_kernel *kernel, gj_stream *stream, const gj_arg *args,
                           char *packed);

INTERNAL gj_status pack_objects(const gj_kernel *kernel, const gj_arg *args, char *packed);

static inline Extent *extents_in(const Kernel *kernel, void *packed) {
    return (void *)((char *)packed + kernel->hidden_offset + sizeof(HiddenArgs));
}

/* adjoints.c. It does nothing unless the kernel is a gradient. */

INTERNAL gj_status check_adjoints(const gj_kernel *kernel, gj_stream *stream, const gj_arg *args);

/* shape.c */

/* Every GPU generation can fill a multiprocessor with blocks of this size. */
enum { USUAL_BLOCK_THREADS = 256 };

INTERNAL gj_status check_resources(const gj_kernel *kernel, const Function *function,
                                   size_t threads, size_t shared_bytes);
/* An empty launch gets a grid of zero. */
INTERNAL gj_status fit_shape(const gj_kernel *kernel, const gj_shape *shape, Launch *launch);

#endif
