/* Automatic checks. Each access and division is first marked with a call that nothing optimises
 * away:
 *
 *   gj.access(ptr, i64 bytes, i32 alignment, i32 kind)   the kind is SITE_READ, WRITE or ATOMIC
 *   gj.divide.iN(iN dividend, iN divisor, i1 is_signed)
 *   gj.callee(ptr)
 *   gj.loop(i32 period, i1 waits)                        at the end of a round; see ending.c
 *
 * After inlining, each mark that is not settled for all launches is opened: it gets ".open" on its
 * name, an access gets its Bounds, and last comes the number of its check in the kernel's proof, or
 * -1. The compiler's second half turns the open marks that its variant keeps into branches. */
#ifndef GJ_CHECK_H
#define GJ_CHECK_H

#include "../prove/prove.h"

enum { MARK_ADDRESS, MARK_BYTES, MARK_ALIGNMENT, MARK_KIND, MARK_UNIT, MARK_OBJECTS, MARK_BOUNDS };
enum { MARK_DIVIDEND, MARK_DIVISOR, MARK_IS_SIGNED };
enum { MARK_PERIOD, MARK_WAITS };

/* The operands of gj.require, which stands for a check until its branch is made. Those of
 * gj.recheck begin in the same way. */
enum { REQUIRE_OK, REQUIRE_SITE, REQUIRE_VALUES, REQUIRE_OPERANDS = REQUIRE_VALUES + 5 };

#define DEFERRED_BIT (1U << 31) /* in the site of one whose reads are harmless if it fails */

/* What travels beside a pointer. Each is an i64. */
typedef enum BoundsPart {
    BOUNDS_OFFSET, /* from the pointer or array that it was derived from */
    BOUNDS_BEFORE, /* that one's Extent */
    BOUNDS_SIZE,
    BOUNDS_TAG, /* that one's; see program.h */
    BOUNDS_PARTS
} BoundsPart;

typedef struct Bounds {
    IrValue parts[BOUNDS_PARTS];
    uint64_t unit; /* a power of two that divides the offset */
} Bounds;

/* One function, while its marks are proved, or its checks are added. */
typedef struct Checker {
    Job *job;
    IrValue function;
    Kernel *kernel; /* if it is an entry */
    Map bounds;     /* by pointer */
    Map deferred;   /* by mark: the Values that are its loads, if its branch can wait */
    Map *handovers; /* by call: the array through which bounds pass to its callee and back */
    Prover *prover;
    IrValue objects; /* see objects.h; NULL if it has no need of them */
} Checker;

/* The passes. */
INTERNAL void mark_accesses(Job *job);
INTERNAL void mark_printed_texts(Job *job);
INTERNAL void drop_safe_marks(Job *job);
INTERNAL void forbid_writes(Job *job);
INTERNAL void loosen_marks(Job *job);
INTERNAL void mark_unwritten_params(Job *job, IrValue function);
INTERNAL void publish_constants(Job *job);
INTERNAL void add_scopes(Job *job);
INTERNAL void prove_marks(Job *job);
INTERNAL void expose_accesses(Job *job, IrValue function);
INTERNAL void add_checks(Job *job);
INTERNAL void test_loops_first(Job *job); /* these three after optimising */
INTERNAL void count_rounds_late(Job *job);
INTERNAL void branch_on_requirements(Job *job);

/* mark.c */
INTERNAL void mark_instructions(Job *job, IrValue function);
INTERNAL bool is_mark_function(IrValue function);
INTERNAL bool is_access_mark(IrValue instruction);
INTERNAL bool is_loop_mark(IrValue instruction);
INTERNAL Values marks_in(Job *job, IrValue function);
INTERNAL unsigned mark_kind(IrValue mark);
INTERNAL bool is_plainly_safe(Job *job, IrValue address, IrValue bytes, uint64_t align);
/* The kind of its access through its first pointer, and that pointer; else NULL. */
INTERNAL IrValue written_address(IrValue instruction, unsigned *kind);

/* slots.c. gj.same(pointer, other) is the pointer, with the other's bounds if the two are equal. */
INTERNAL bool follow_stored_pointers(Job *job); /* whether anything changed */
INTERNAL void forget_stored_pointers(Job *job);

/* texts.c */
INTERNAL IrValue printed_format(IrValue instruction, IrValue *packed); /* NULL unless it prints */

/* bounds.c */
INTERNAL Bounds bounds_of(Checker *c, IrValue pointer);
INTERNAL IrValue variable_tag(Job *job, IrValue origin);
INTERNAL uint32_t pointer_number(Checker *c, int64_t argument_offset);
INTERNAL bool has_known_bounds(const Checker *c, IrValue origin);
INTERNAL bool is_looked_up(const Checker *c, IrValue origin);
INTERNAL IrValue build_address(Job *job, IrValue pointer);
INTERNAL void hand_over_bounds(Checker *c);
INTERNAL void finish_handovers(Job *job, Map *handovers);

/* escapes.c. Whether a pointer to the object may be found by a lookup later. */
INTERNAL bool may_escape(Job *job, IrValue object);

/* heap.c */
INTERNAL bool is_heap_call(IrValue instruction);
INTERNAL void watch_heap(Checker *c);

/* ending.c */
INTERNAL void mark_loops(Job *job, IrValue function);

/* polls.c */
INTERNAL void add_poll(Checker *c, IrValue mark);
INTERNAL void count_rounds_in(Job *job, IrValue function);
INTERNAL void keep_polls(Job *job);

/* callees.c */
INTERNAL bool is_right_callee(IrValue mark); /* plainly */
INTERNAL void check_callee(Checker *c, IrValue mark);

/* checks.c: unless `ok`, the thread fails before the instruction, with up to five values. */
INTERNAL void add_check(Checker *c, IrValue at, IrValue ok, Site site, const IrValue *values,
                        size_t count);

/* defer.c */
INTERNAL void choose_deferred_reads(Checker *c); /* while every mark is still there */
INTERNAL void defer_check(Checker *c, IrValue mark, IrValue requirement);
INTERNAL bool is_deferred(IrValue requirement);

/* early.c */
INTERNAL void load_pointers_early(Job *job, IrValue function, Values kept_marks);

/* test.c, branches.c */
INTERNAL IrValue build_access_test(Job *job, IrValue mark);
INTERNAL bool is_requirement(IrValue instruction);
INTERNAL void keep_requirements(Job *job);

/* stack.c */
INTERNAL bool may_recurse(Job *job);
INTERNAL void reserve_stack(Job *job);
INTERNAL void check_stack(Checker *c);
INTERNAL void finish_stack_checks(Job *job);

/* claims.c */
INTERNAL bool is_open(IrValue mark);
INTERNAL Bounds bounds_in_mark(IrValue mark);
INTERNAL int64_t check_number(IrValue mark);

#endif
