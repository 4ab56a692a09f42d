/* The GPU back end's compiler: from checked IR to PTX, through LLVM. ptx.c lists the steps. */
#ifndef GJ_PTX_H
#define GJ_PTX_H

#include "../../../ir/lower/lower.h"
#include "../../../llvm/graph.h"
#include "target.h"

/* target.c */
INTERNAL bool uses_exact_sm(const Job *job);
INTERNAL void choose_effort(Job *job);

/* libdevice.c */
INTERNAL IrType libdevice_type(Job *job, const char *name);
INTERNAL void require_libdevice(Job *job);
INTERNAL void link_libdevice(Job *job);

/* hints.c */
INTERNAL void bound_coordinates(Job *job);
INTERNAL void warn_of_parted_warps(Job *job, IrValue function);
INTERNAL void set_rare_calls_apart(Job *job);
INTERNAL void read_inputs_first(Job *job, IrValue entry);

/* costs.c */
INTERNAL void guard_slow_paths(Job *job, IrValue function);
INTERNAL void join_reads(Job *job, IrValue function);

/* instructions.c */
INTERNAL IrValue build_assembly(Job *job, const char *text, const char *constraints, IrType result,
                                const IrValue *operands, size_t count);
INTERNAL void keep_rounding_to_half(Job *job, IrValue function);
INTERNAL void choose_fast_tanh(Job *job);
INTERNAL void choose_shifts(Job *job, IrValue function);

/* copies.c */
INTERNAL void read_arguments_in_place(Job *job, IrValue entry);
INTERNAL void widen_copies(Job *job, IrValue function);

/* shelter.c */
INTERNAL void shelter_instructions(Job *job);
INTERNAL void fold_sheltered(Job *job);
INTERNAL void end_shelter(Job *job);

/* accesses.c */
INTERNAL unsigned known_space(Job *job, IrValue pointer); /* else SPACE_GENERIC */
INTERNAL const char *scope_of(Job *job, IrValue atomic);  /* "cta", "gpu" or "sys" */
INTERNAL void choose_cache_operators(Job *job, IrValue function);
INTERNAL void choose_atomics(Job *job, IrValue function);

/* admit.c, formats.c, wide.c, data.c, directives.c */
INTERNAL void admit_to_ptx(Job *job);
INTERNAL IrValue build_literal(Job *job, const char *text);
INTERNAL void rewrite_formats(Job *job);
INTERNAL void lower_wide_integers(Job *job);
INTERNAL void lay_out_data(Job *job);
INTERNAL void add_directives(Job *job);

/* ptx.c. OpenCL's code is optimised in the same way. */
INTERNAL void simplify_ptx(Job *job);
INTERNAL void unroll_whole_loops(Job *job);
INTERNAL void optimize_ptx(Job *job);
INTERNAL void drop_stopped_launches(Job *job);
INTERNAL void set_ptx_passes(Target *target);

/* fences.c, matrices.c, mend.c */
INTERNAL bool is_cuda_atomic(Job *job, IrValue access);
INTERNAL void lower_orderings(Job *job);
INTERNAL void keep_matrices_convergent(Job *job);
INTERNAL void place_matrices(Job *job);
INTERNAL void avoid_assembler_faults(Job *job);

#endif
