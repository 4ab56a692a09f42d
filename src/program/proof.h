/* Proofs that a launch stays in bounds. The compiler turns each index into a formula over the
 * arguments and the shape; at launch, the host evaluates the formulas on intervals. Where all
 * hold, the kernel runs without those checks. */
#ifndef GJ_PROOF_H
#define GJ_PROOF_H

#include "../base/base.h"

/* The values that a signed integer may have. It is empty if low > high: no thread gets there. */
typedef struct Interval {
    int64_t low, high; /* the extremes stand for anything beyond them */
    int zeros;         /* low bits that are zero in every value */
} Interval;

/* a, b and c are earlier steps. A truth is 1 or 0. */
typedef enum StepKind {
    STEP_CONSTANT,
    STEP_ARGUMENT, /* of `bits` bits, at offset `low` */
    STEP_SHAPE,    /* word `low` of the block's and the grid's sizes */
    STEP_BELOW,    /* 0 to a - 1 */
    STEP_ADD,
    STEP_MULTIPLY,
    STEP_DIVIDE,
    STEP_REMAINDER,
    STEP_SHIFT_RIGHT,
    STEP_POWER, /* of two */
    STEP_AND,
    STEP_OR, /* or exclusive or */
    STEP_MIN,
    STEP_MAX,
    STEP_EITHER,
    STEP_FIT,      /* a if that lies within b, else b: how a value wraps */
    STEP_WITHIN,   /* whether a lies within b */
    STEP_AT_MOST,  /* a, and if c is true, no more than b */
    STEP_AT_LEAST, /* a, and if c is true, no less than b */
    STEP_STRIDED,  /* a, which is b plus a multiple of c */
    STEP_CHOOSE    /* b if a is true, else c */
} StepKind;

typedef struct Step {
    uint32_t kind, bits, a, b, c;
    uint32_t varies; /* from launch to launch */
    int64_t low, high;
} Step;

typedef enum GoalKind {
    GOAL_ARGUMENT, /* an access within the kernel's pointer number `object` */
    GOAL_ARRAY,    /* within `object` bytes */
    GOAL_SHARED,   /* within the dynamic shared memory */
    GOAL_DIVISOR
} GoalKind;

typedef struct Goal {
    uint32_t kind, check;   /* a check that may meet several objects has several goals */
    uint32_t offset, bytes; /* steps */
    uint64_t align, object;
} Goal;

typedef struct Proof {
    LIST(Step) steps;
    LIST(Goal) goals;
    uint32_t check_count; /* that its goals stand in for */
} Proof;

enum { MAX_STEPS = 1 << 18 };

/* Where a pointer lies in its allocation. A checked kernel gets one for each of its pointers. */
typedef struct Extent {
    uint64_t before, size;
} Extent;

typedef struct Evidence {
    const char *arguments;
    uint32_t shape[6]; /* the block, then the grid */
} Evidence;

INTERNAL Interval interval_of_width(unsigned bits);
INTERNAL Interval interval_holding(Interval a, Interval b);
INTERNAL Interval evaluate_step(const Step *step, const Interval *earlier,
                                const Evidence *evidence);
INTERNAL bool goal_holds(const Goal *goal, const Interval *values, Extent extent, uint64_t address);

#endif
