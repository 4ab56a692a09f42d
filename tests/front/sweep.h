/* The table that sweep.c runs: every arithmetic built-in and operator, in groups of one type. */
#ifndef SWEEP_H
#define SWEEP_H

#include "../test.h"

/* How far the CPU may be from a GPU: CUDA's stated error and the host's together. */
typedef struct Tolerance {
    double ulps;
    double absolute; /* where CUDA bounds only that, as near a zero */
    double largest;  /* if not 0, CUDA promises nothing for finite arguments beyond this */
} Tolerance;

/* In `types` the result comes first; see sweep_types. `pattern` is an expression of a, b, c and d,
 * in which @ stands for each of the words in turn. With a real type R, the group is run for float,
 * where # stands for "f", and for double. With N it is run for half and bfloat16, and # is the
 * type's name. */
typedef struct SweepGroup {
    const char *types, *pattern, *words;
    Tolerance tolerance;
    bool differs_for_constants; /* under nvcc too, which folds them first */
} SweepGroup;

const SweepGroup *sweep_groups(size_t *count);

#endif
