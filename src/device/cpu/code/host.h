/* The CPU back end's compiler: a GPU's instructions, maths and variables in the host's terms.
 * target.c lists the steps. The job's own notes are a KernelPlan for each entry. */
#ifndef GJ_HOST_H
#define GJ_HOST_H

#include "../../../ir/lower/lower.h"
#include "../simt/simt.h"

INTERNAL Target cpu_target(void);

INTERNAL void tame_half_casts(Job *job);
INTERNAL void wrap_entries(Job *job);
INTERNAL void lower_nvvm(Job *job);
INTERNAL void lower_textures(Job *job, IrValue function);
INTERNAL void lower_host_maths(Job *job);
INTERNAL void tame_instructions(Job *job);
INTERNAL void tame_half_arithmetic(Job *job);
INTERNAL void place_variables(Job *job);
INTERNAL void publish_plans(Job *job);
INTERNAL void skip_full_masks(Job *job, IrValue function);

/* What the CPU can run. */
INTERNAL bool has_nvvm(Job *job, IrValue call);
INTERNAL bool is_texel_access(IrValue call);
INTERNAL IrType host_maths_type(Job *job, const char *name);

#endif
