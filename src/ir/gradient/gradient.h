/* Reverse-mode differentiation of one kernel; docs/gradients.md has the method. The kernel's own
 * instructions are only read: a forward sweep and a reverse one are built beside them, with each
 * value in a variable of its own, and then take their place. */
#ifndef GJ_GRADIENT_H
#define GJ_GRADIENT_H

#include "../../llvm/graph.h"
#include "../check/check.h"

typedef struct Primal Primal;
typedef struct KernelStorage KernelStorage;
typedef struct Section Section;
typedef LIST(Section *) Sections;

/* The bytes of a storage that an instruction may reach: from `offset` plus any multiple of
 * `stride`. */
typedef struct MemoryTouch {
    Primal *by;
    KernelStorage *storage;
    uint64_t offset, stride, bytes, width; /* the last is that of one number */
    bool reads, writes;
    bool is_opaque; /* it may reach any of them, in a way that we cannot follow */
} MemoryTouch;

typedef LIST(MemoryTouch *) Touches;

typedef enum Home { HOME_LOCAL, HOME_SHARED, HOME_GLOBAL, HOME_UNKNOWN } Home;

/* An array, a variable, or all that loaded pointers lead to. */
struct KernelStorage {
    IrValue base;
    Home home;
    IrValue shadow; /* its adjoint, which has the same layout */
    bool is_named, has_layout;
    Touches touches;
    Touches reals; /* where it is known to hold floats and doubles */
    bool is_written, is_logged;
    bool is_kept; /* in checkpoints, whole */
    Map shadows;  /* of the pointers into it */
};

typedef enum SyncKind {
    NO_SYNC,
    SYNC_BLOCK,
    SYNC_COUNTING, /* a barrier with a result */
    SYNC_WARP,
    SYNC_SHUFFLE,
    SYNC_VOTE,
    SYNC_OTHER
} SyncKind;

/* A level says which sweeps need something: 0 none, 1 the first, and n + 1 also the replays of the
 * n loops around it. */
typedef unsigned Level;

/* An instruction or a parameter of the kernel. */
struct Primal {
    IrValue value;
    Section *section; /* NULL for a parameter */
    size_t place;     /* in the order of the sweep, if it touches memory */
    Touches touches;
    SyncKind sync;
    bool is_varied, writes_varied; /* it depends on a name */
    bool is_active;                /* and a name depends on it, so it has an adjoint */
    bool is_reversed;              /* what it writes has one */
    bool is_logged;
    bool differs; /* between the lanes of a warp, probably */
    Level level;
    IrValue variable, adjoint;
    IrValue arriving, arriving_adjoint; /* of a phi */
    IrValue shadow;                     /* of its address */
    IrValue rebuilt;
};

/* What a loop's replay needs from before it. */
typedef struct Saved {
    IrValue variable, table;
    bool is_carried; /* it changes from trip to trip */
} Saved;

enum { HOLDS_BARRIER = 1, HOLDS_WARP_SYNC = 2, HOLDS_REVERSE = 4, HOLDS_LOGGING = 8 };
enum { HOLDS_SYNC = HOLDS_BARRIER | HOLDS_WARP_SYNC };

/* A block, in a tree like that of dominators. A loop's header also stands for the loop. */
struct Section {
    const Node *node;
    Section *parent, *loop, *latch;
    Sections inner, after; /* its children; the second are a loop's, and lie outside it */
    size_t place, loop_end;
    unsigned depth;
    bool is_after;
    bool is_sure;                         /* to be reached whenever its parent is */
    unsigned holds, body_holds;           /* with and without what comes after */
    Level entry_level, level, edge_level; /* of reaching it, running it, and leaving it */
    Primal *sync;                         /* which is alone in its block */
    bool has_rival;                       /* another branch has one like it */
    IrValue reached;

    Sections joins; /* of a loop: those of its blocks that are not sure */
    LIST(Saved) saved;
    bool has_checkpoints;
    IrValue trips, own_trips, goes_on;
};

/* An adjoint that a thread sums for itself, and adds to memory at its end. */
typedef struct Subtotal {
    IrValue variable, shadow;
    int64_t offset;
    IrMetadata position;
} Subtotal;

/* An adjoint that is still to be added at an address which other lanes may have too. */
typedef struct AlikeSum {
    Primal *load;
    IrValue element, address, adjoint;
} AlikeSum;

typedef struct LogKind {
    KernelStorage *storage;
    IrType type;
    bool is_sum;
} LogKind;

typedef struct Named {
    unsigned param;
    const char *layout; /* from the front end, or NULL */
} Named;

typedef struct Gradient {
    Job *job;
    LIST(Named) named;
    Kernel *kernel;
    IrValue function;
    IrBlock prologue; /* has the local variables, and stays */

    Map primals, storage_by_base, section_by_block;
    LIST(Primal *) touching;
    LIST(KernelStorage *) storages;
    Graph graph;
    Sections sections; /* in the order of the sweep */

    bool reverses_barriers, needs_barriers;
    bool is_flat; /* threads may part around a sync, so each takes part in all of them */
    Level sweep;  /* that is being built */
    bool is_reversing;
    Values variables;
    size_t messages;
    LIST(Subtotal) subtotals;
    LIST(AlikeSum) alike; /* of one element */

    LIST(LogKind) log_kinds;
    IrValue log, log_top;
    bool logs_syncs;
} Gradient;

static inline bool is_real_type(const Job *job, IrType type) {
    return type == job->f32 || type == job->f64;
}
static inline bool is_header(const Section *section) { return section->loop == section; }
static inline bool is_flat(const Gradient *g, unsigned holds) {
    return g->is_flat && holds & HOLDS_SYNC;
}
static inline Section *section_of(const Gradient *g, IrBlock block) {
    return map_get(&g->section_by_block, block);
}

/* gradient.c */
INTERNAL const Differentiator *differentiator(void);
INTERNAL void inline_gradient_runtime(Job *job);
INTERNAL IrValue call_typed(Job *job, const char *stem, const IrValue *args, size_t count);
INTERNAL NORETURN void refuse_gradient(Gradient *g, IrValue at, const char *why);

/* names.c */
INTERNAL IrValue add_adjoint_params(Job *job, IrValue body);
INTERNAL void describe_adjoint_params(Gradient *g);
INTERNAL IrValue adjoint_param(const Gradient *g, size_t named);

/* simplify.c, copying.c, pointers.c, shuffles.c: each leaves fewer kinds of instructions. */
INTERNAL void simplify_kernel(Gradient *g);
INTERNAL void split_copies(Gradient *g);
INTERNAL void separate_storages(Gradient *g);
/* The same arithmetic on another base. The map remembers what was made for that base. */
INTERNAL IrValue rebase_pointer(Job *job, Map *made, IrValue pointer, IrValue base);
INTERNAL void unify_shuffles(Gradient *g);
INTERNAL void join_words(Gradient *g);

/* sections.c */
INTERNAL SyncKind sync_kind(IrValue instruction);
INTERNAL void find_sections(Gradient *g);
INTERNAL Primal *primal_of(Gradient *g, IrValue value); /* NULL for what is always at hand */
INTERNAL void mark_holding(Section *section, unsigned what);
INTERNAL unsigned common_depth(const Section *a, const Section *b);
INTERNAL bool lies_in_loop(const Section *section, const Section *loop);
INTERNAL IrValue counter_step(Gradient *g, IrValue phi); /* NULL unless it is a loop's counter */
INTERNAL IrValue incoming_from(IrValue phi, const Section *from);
INTERNAL void arrange_syncs(Gradient *g);

/* storage.c */
INTERNAL KernelStorage *storage_behind(Gradient *g, IrValue pointer);
INTERNAL void find_reals(Gradient *g);
INTERNAL void find_touches(Gradient *g);
INTERNAL IrType accessed_type(IrValue access);
INTERNAL bool touches_overlap(const MemoryTouch *a, const MemoryTouch *b);
INTERNAL bool touches_real(const MemoryTouch *touch);
INTERNAL bool may_meet(Gradient *g, const MemoryTouch *first,
                       const MemoryTouch *second); /* in that order */
INTERNAL bool is_throw(IrValue instruction);

/* activity.c, needs.c, refusals.c */
INTERNAL void find_activity(Gradient *g);
INTERNAL bool is_active(Gradient *g, IrValue value);
INTERNAL IrValue written_value(IrValue access);
INTERNAL void find_needs(Gradient *g);
INTERNAL void refuse_unknown_derivatives(Gradient *g);
INTERNAL void refuse_unrepeatable(Gradient *g);

/* derivatives.c. A slope is a formula of the operands x, y and z, and of the result w. */
INTERNAL const char *maths_stem(Job *job, IrValue call); /* NULL for any other call */
INTERNAL bool has_no_slope(Job *job, IrValue call);
INTERNAL const char *slope_of(Job *job, IrValue instruction, unsigned operand); /* or NULL */
INTERNAL void slope_operands(Job *job, IrValue instruction, unsigned operand, IrValue used[4]);
INTERNAL IrValue build_maths(Job *job, const char *name, const IrValue *args, size_t count);

/* variables.c */
INTERNAL IrValue variable_for(Gradient *g, IrValue *variable, IrType type); /* starts as zero */
INTERNAL IrValue read_variable(Gradient *g, IrValue variable);
INTERNAL void write_variable(Gradient *g, IrValue variable, IrValue value);
INTERNAL void clear_variable(Gradient *g, IrValue variable);
INTERNAL IrValue primal_value(Gradient *g, IrValue primal);
INTERNAL IrValue copy_primal(Gradient *g, IrValue instruction);
INTERNAL IrValue takes_edge(Gradient *g, const Section *from, IrBlock to);
INTERNAL IrValue enters_section(Gradient *g, Section *section, IrValue runs);
INTERNAL IrBlock begin_block(Gradient *g);                 /* that the current one goes on to */
INTERNAL IrBlock begin_if(Gradient *g, IrValue condition); /* NULL is true; gives the end */
INTERNAL void end_if(Gradient *g, IrBlock end);
INTERNAL void repeat_if(Gradient *g, IrValue condition, IrBlock start);
INTERNAL void throw_if(Gradient *g, IrValue condition, const char *message);
INTERNAL void take_position(Gradient *g, IrValue instruction);
#define FORMULA(g, text, ...) build_formula((g)->job, text, build_maths, VALUES(__VA_ARGS__))

/* forward.c, reverse.c, trips.c. `runs` is whether this thread takes part; NULL if it does. */
INTERNAL void build_forward(Gradient *g, Section *section, IrValue runs);
INTERNAL void build_forward_block(Gradient *g, Section *section, IrValue runs);
INTERNAL void build_reverse(Gradient *g, Section *section, IrValue runs);
INTERNAL void build_reverse_block(Gradient *g, Section *section, IrValue runs);
INTERNAL void plan_loops(Gradient *g);
INTERNAL void build_forward_loop(Gradient *g, Section *loop, IrValue runs);
INTERNAL void build_reverse_loop(Gradient *g, Section *loop, IrValue runs);

/* shadows.c */
INTERNAL void add_shadows(Gradient *g);
INTERNAL void clear_shadows(Gradient *g);
INTERNAL void add_to_shadow(Gradient *g, Primal *load, IrValue adjoint);
INTERNAL void add_alike(Gradient *g); /* what that has left waiting */
INTERNAL IrValue take_from_shadow(Gradient *g, Primal *write, IrType type);
INTERNAL void add_subtotals(Gradient *g);

/* log.c */
INTERNAL void plan_log(Gradient *g);
INTERNAL void log_access(Gradient *g, Primal *access);
INTERNAL void build_sync(Gradient *g, bool is_of_block, bool is_forward);
INTERNAL void rewind_log(Gradient *g, IrValue top, bool crosses_syncs);

#endif
