/* What the passes and the back ends share. pipeline.c lists the passes in order. */
#ifndef GJ_IR_H
#define GJ_IR_H

#include "../llvm/tools.h"
#include "compiler.h"

/* NVPTX's address spaces. */
enum { SPACE_GENERIC = 0, SPACE_GLOBAL = 1, SPACE_SHARED = 3, SPACE_CONSTANT = 4, SPACE_LOCAL = 5 };

/* A kernel as the device sees it: a wrapper with legal parameters around the user's function. */
typedef struct Entry {
    IrValue function;
    size_t kernel; /* its place in the program's list, which its aliases follow */
} Entry;

/* What one pass leaves for later ones, besides the IR. */
typedef struct Notes {
    LIST(Entry) entries;
    size_t max_argument_bytes;
    int sm, ptx; /* as far as this LLVM knows them */
    void *own;   /* for the back end */

    struct Gradient *gradient;
    Text problems, warnings;
    size_t problem_count, slot_rounds;
    Frames first_trace;
    Map callers;          /* function -> a call on a shortest path from a kernel */
    Map source_names;     /* a variable's private name -> the name that the user gave it */
    Map source_lines;     /* a file's path -> its lines */
    const Map *handovers; /* see Checker */
    Map objects;          /* function -> what stands for its objects; see scopes.c */
    bool has_lookups;
    uint64_t stack_limit; /* for recursion, and for the frames that lead to it */
    Map warned;           /* the warnings so far, without their columns */
    Map misdeclared;      /* intrinsic's name -> what is wrong with its declaration */
} Notes;

/* Every other function with a body is internal. */
static inline bool is_entry(IrValue function) {
    return !llvm.IsDeclaration(function) && !is_local(function);
}

static inline Entry *entry_of(const Job *job, IrValue function) {
    Entry *entry = job->notes->entries.items;
    while (entry->function != function) entry++;
    return entry;
}

static inline Kernel *kernel_of_entry(const Job *job, const Entry *entry) {
    return &job->program->kernels.items[entry->kernel];
}

/* The hidden parameters follow the kernel's own, and are eight bytes each. */
static inline uint64_t argument_offset(const Kernel *kernel, size_t index) {
    size_t count = kernel->params.count;
    if (index < count) return kernel->params.items[index].offset;
    return kernel->hidden_offset + (index - count) * 8;
}

/* The other kernels at home are as they would be in a variant that asks for nothing. */
static inline bool is_variant_s_own(const Job *job, const Entry *entry) {
    uint32_t own = job->request->variant->kernel;
    return own < ALL_KERNELS && equal(job->program->kernels.items[own].symbol.inside,
                                      kernel_of_entry(job, entry)->symbol.inside);
}

/* For a target's `watching` passes, each access that is checked is announced by a call of gj.watch.
 * Its kind is a SiteKind, its offset counts from the pointer that it was derived from, and `before`
 * and `size` are that one's Extent. */
enum {
    WATCH_ADDRESS,
    WATCH_BYTES,
    WATCH_KIND,
    WATCH_SITE,
    WATCH_OFFSET,
    WATCH_BEFORE,
    WATCH_SIZE,
    WATCH_TAG
};

/* What a GPU has room for. */
enum {
    MAX_STATIC_SHARED_BYTES = 48 << 10,
    MAX_CONSTANT_BYTES = 64 << 10,
    MAX_LOCAL_BYTES = 512 << 10
};

/* survey.c */

typedef struct Usage {
    uint64_t shared_bytes, local_bytes;
} Usage;

INTERNAL uint64_t variable_bytes(Job *job, IrValue variable);
INTERNAL size_t variable_alignment(Job *job, IrValue variable);
INTERNAL Usage usage_of(Job *job, Values globals);
INTERNAL void check_limit(Job *job, const char *who, const char *what, uint64_t bytes, int limit);
INTERNAL uint64_t limit_memory(Job *job, const Entry *entry); /* gives its static shared bytes */
INTERNAL bool is_borrowed(const Job *job, IrValue variable);
INTERNAL bool is_home_variable(IrValue global);
INTERNAL void survey_kernels(Job *job);

/* variants.c: the border between the two halves. */
INTERNAL void read_lowered(Job *job);
INTERNAL void import_variables(Job *job);
INTERNAL void fix_values(Job *job);

/* constants.c. Afterwards the function uses each wanted variable through one freeze. */
INTERNAL void expand_constants(Job *job, IrValue function, bool (*is_wanted)(IrValue variable));

/* problems.c. A problem is an error at an instruction, or at NULL, after which the pass goes on. */
INTERNAL void problem(Job *job, IrValue at, const char *pattern, ...) PRINTF_LIKE(3);
INTERNAL void warn_once(Job *job, IrValue at, const char *text); /* for each line */
INTERNAL NORETURN void raise_problems(Job *job);
INTERNAL Refusal refusal_at(Job *job, IrValue at, const char *why);
INTERNAL NORETURN void stop(Job *job, const char *pattern, ...) PRINTF_LIKE(2);
INTERNAL void check_argument_bytes(Job *job, const Kernel *kernel);

/* location.c */
INTERNAL const char *plain_name(Job *job, const char *mangled);
INTERNAL const char *source_name(Job *job, IrValue variable);
INTERNAL const char *name_in_source(Job *job, IrValue origin); /* without its scope */
INTERNAL void name_frames(Job *job);
INTERNAL Frames frames_of(Job *job, IrValue instruction);
INTERNAL const char *users_line(Job *job, Frames frames); /* the innermost one's text, or "" */
INTERNAL void keep_sources(Job *job);
INTERNAL IrValue add_site(Job *job, IrValue at, Site site); /* gives its number */
INTERNAL void depend_on(Job *job, const char *library);

/* lines.c. Both heed `line_info`. The second is the last step before code is written. */
INTERNAL void strip_unless_wanted(Job *job);
INTERNAL void write_line_table(Job *job, bool is_for_ptx);

/* origins.c: where pointers come from. */
INTERNAL IrValue derived_from(IrValue pointer); /* by arithmetic or a cast; else NULL */
INTERNAL IrValue strip_constant_offsets(Job *job, IrValue pointer, int64_t *offset);
INTERNAL bool object_size(Job *job, IrValue pointer, uint64_t *size); /* of a whole variable */
INTERNAL bool is_dynamic_shared(IrValue pointer);
INTERNAL int param_index(IrValue value); /* -1 unless it is a parameter */
INTERNAL Values origins_of(Job *job, IrValue pointer);
INTERNAL bool is_never_written(Job *job, IrValue pointer); /* while its function runs */
INTERNAL unsigned flags_of_origin(IrValue origin);         /* for its tag */
/* Where among the kernel's packed arguments the value is, or -1. The kernel may be NULL. */
INTERNAL int64_t argument_offset_of(Job *job, const Kernel *kernel, IrValue value);
/* Calls `add` for each index of a getelementptr, with its stride; NULL stands for an index of 1. */
INTERNAL void for_each_index(Job *job, IrValue address,
                             void (*add)(void *data, IrValue index, uint64_t stride), void *data);

/* strings.c */
INTERNAL const char *constant_string(Job *job, IrValue pointer); /* NULL if it is not one */
INTERNAL Values literal_formats(Job *job,
                                IrValue format); /* none unless it is always one of them */

/* runtime.c: gives bodies to the functions that the module declares and a text defines. */
INTERNAL bool link_pieces(Job *job, const char *const *lines); /* false if there was none */
INTERNAL void link_runtime(Job *job);
INTERNAL void inline_runtime(Job *job); /* what was called since it was linked */

/* hidden.c */
typedef IrValue (*Forward)(Job *job, IrValue call, IrValue own);
INTERNAL Values pass_hidden(Job *job, const char *placeholder_name, Forward forward);
INTERNAL IrValue add_params(Job *job, IrValue function, IrType type, unsigned count);
/* What keeps its type keeps its uses and attributes. */
INTERNAL IrValue retype_function(Job *job, IrValue old, IrType type);
INTERNAL IrValue build_retyped_call(Job *job, IrValue old, IrType type, Values args);
INTERNAL bool calls_users_function(IrValue instruction);  /* not the runtime's */
INTERNAL bool calls_module_function(IrValue instruction); /* directly or through a pointer */

#endif
