/* The prover decides which checks a kernel can do without.
 *
 * Most indices depend only on the arguments, the launch's shape and loop counters. For each, the
 * prover writes a formula that gives an interval holding every value that the index can have. It
 * takes the index apart into a sum (facts.c), narrows that with the comparisons on the way to the
 * access (ranges.c), also those about its quotient and remainder (division.c), and finds a loop
 * counter's interval by a guess that one round must confirm (loops.c). A formula of constants is
 * settled here. Any other becomes a goal of the kernel, which the host evaluates at each launch
 * (program/proof.c). Whatever is not understood gets the widest interval, so a proof may fail for a
 * safe kernel, but never holds for an unsafe one. */
#ifndef GJ_PROVE_H
#define GJ_PROVE_H

#include "../../llvm/graph.h"
#include "../lower/lower.h"

typedef struct Prover Prover;

/* That `bytes` at `offset` meet each of the goals. For a divisor, there are no bytes. */
typedef struct Claim {
    IrValue offset, bytes;
    LIST(Goal) goals;
} Claim;

/* With a kernel, goals may be left for its launches. */
INTERNAL Prover *start_proofs(Job *job, IrValue function, Kernel *kernel);
INTERNAL bool is_never_reached(const Prover *p, IrValue at);
INTERNAL bool can_prove_anything(const Prover *p);
INTERNAL bool prove(Prover *p, IrValue at, const Claim *claim);
INTERNAL bool prove_ending(Prover *p, IrValue at_latch, uint32_t check); /* of its loop */
INTERNAL size_t count_goals(const Prover *p);
INTERNAL void finish_proofs(Prover *p);

#endif
