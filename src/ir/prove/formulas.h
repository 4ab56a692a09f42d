/* Builds the formulas that program/proof.h describes. A formula is the number of its last step. */
#ifndef GJ_FORMULAS_H
#define GJ_FORMULAS_H

#include "prove.h"

typedef uint32_t Formula;

enum { MAX_TERMS = 8, MAX_EFFORT = 3000 /* for one check; beyond it, nothing more is known */ };

/* constant + the sum of factor * atom, where an atom is any value that is not such a sum. It equals
 * the value that it was made from, unless that has wrapped. */
typedef struct Linear {
    int64_t constant;
    size_t count;
    struct Term {
        IrValue atom;
        int64_t factor;
    } terms[MAX_TERMS];
} Linear;

/* What the branches on the way to some place have shown: `sum <= 0`, and all of `earlier`. */
typedef struct Facts {
    Linear sum;
    struct Facts *earlier;
    struct Facts *at_branch; /* those known where the comparison was made */
    IrValue small, large;    /* its operands */
    bool is_unsigned, is_strict;
    bool is_edge; /* only `!=` was shown, so it holds if `sum <= 1` was known before */
    struct World *world;
    Map ranges;           /* of atoms, here */
    const Formula *sound; /* whether neither operand has wrapped, once that is asked */
} Facts;

/* A loop's variable gets its range by a guess that is then confirmed. Each guess is a world. */
typedef struct World {
    struct World *outer;
    IrValue phi;
    Formula guess;
    Map facts; /* by block */
    Map loops; /* by phi */
    Facts *none;
} World;

struct Prover {
    Job *job;
    Kernel *kernel; /* NULL if only what holds for every launch counts */
    Graph graph;
    Proof proof;
    LIST(Interval) samples; /* of each step, for a made-up launch */
    Map known_steps;
    World *world;
    Map dividing; /* the dividends that are being taken apart */
    size_t effort, depth;
};

/* A variable of a loop. */
typedef struct Counter {
    IrValue first, next;
    const Node *header, *entry, *latch;
    Linear step; /* next - phi */
    bool is_known;
    bool is_steady; /* the step is the same in every round */
    Formula start, range, is_confirmed;
} Counter;

/* prove.c. Steps on constants are folded, and equal steps are shared. */
INTERNAL Formula add_step(Prover *p, Step step);
INTERNAL Formula step_on(Prover *p, StepKind kind, Formula a, Formula b, Formula c);
INTERNAL Formula between(Prover *p, int64_t low, int64_t high);
INTERNAL Formula any_of_type(Prover *p, IrValue value);
INTERNAL bool add_goal(Prover *p, Goal goal); /* false if it needs a check */

/* facts.c */
INTERNAL Linear linear_of(IrValue value);
/* False if the sum grows too large. */
INTERNAL bool add_multiple(Linear *sum, const Linear *more, int64_t factor);
INTERNAL int64_t factor_of(const Linear *sum, IrValue atom);
INTERNAL World *new_world(Prover *p, World *outer, IrValue phi, Formula guess);
INTERNAL Facts *facts_at(Prover *p, World *world, const Node *node);
INTERNAL Facts *facts_on_edge(Prover *p, World *world, const Node *from, IrBlock to);
/* Adds what was shown on the way from the dominator of `to`, through `from`. */
INTERNAL Facts *facts_on_way(Prover *p, Facts *facts, const Node *from, const Node *to);
INTERNAL Facts *facts_given(Prover *p, Facts *facts, IrValue condition, bool truth);

/* ranges.c, division.c, loops.c */
INTERNAL bool describe_counter(Prover *p, IrValue phi,
                               Counter *counter); /* false if its loop is unusual */
INTERNAL bool is_invariant(Prover *p, IrValue value, const Node *header, int depth);
INTERNAL Formula range_of(Prover *p, Facts *facts, IrValue value);
INTERNAL Formula range_of_sum(Prover *p, Facts *facts, const Linear *sum);
INTERNAL Formula is_natural(Prover *p, Formula x);
INTERNAL Formula refine_by_division(Prover *p, Facts *facts, const Linear *sum, Formula range);
INTERNAL Formula is_unwrapped(Prover *p, Facts *facts, IrValue value);
INTERNAL Formula range_of_counter(Prover *p, World *world, IrValue phi);
INTERNAL Formula refine_counter(Prover *p, Facts *facts, IrValue phi, Formula range);

#endif
