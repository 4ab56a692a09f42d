/* Which parts of a kernel are the same for all threads of a block. */
#ifndef GJ_DIVERGENCE_H
#define GJ_DIVERGENCE_H

#include "../llvm/graph.h"

typedef struct Stretch {
    bool parts;  /* each thread takes the block's branch for itself */
    bool joins;  /* each thread arrives for itself */
    bool inside; /* not every thread runs the block exactly once */
} Stretch;

typedef struct Divergence {
    Graph graph;
    IrBlock exit;       /* only returns; a thread that goes there does not part from the others */
    Stretch *stretches; /* by place in the graph */
    Map varying;        /* the instructions that each thread runs for itself */
} Divergence;

/* `is_own` says which instructions differ between threads even if their operands do not. The exit
 * may be NULL. */
INTERNAL Divergence find_divergence(Job *job, IrValue function, IrBlock exit,
                                    bool (*is_own)(Job *, IrValue instruction));

INTERNAL bool is_plain_barrier(const char *name); /* of an intrinsic, after "llvm.nvvm." */

#endif
