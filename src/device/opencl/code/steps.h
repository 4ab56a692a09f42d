/* The OpenCL back end's passes, which leave only what write/ can say. target.c lists them. */
#ifndef GJ_STEPS_H
#define GJ_STEPS_H

#include "../../cuda/code/ptx.h"
#include "../../portable/portable.h"
#include "../write/form.h"

/* admit.c */
INTERNAL const char *refuse_call_on_opencl(Job *job, IrValue call);
INTERNAL const char *refuse_on_opencl(Job *job, IrValue instruction);

/* target.c */
INTERNAL void link_opencl_runtime(Job *job);

/* maths.c */
INTERNAL IrValue build_builtin(Job *job, const char *name, const IrValue *args, size_t count);
INTERNAL IrType opencl_maths_type(Job *job, const char *name);
INTERNAL void lower_opencl_maths(Job *job);
INTERNAL void choose_divisions(Job *job, IrValue function);

/* intrinsics.c */
INTERNAL bool has_plain_form(const char *stem);
INTERNAL void expand_intrinsics(Job *job, IrValue function);

/* narrow.c */
INTERNAL void keep_one_nan(Job *job, IrValue function);
INTERNAL void lower_narrow_floats(Job *job, IrValue function);

/* warps.c */
INTERNAL bool has_opencl_instruction(Job *job, IrValue call);
INTERNAL void announce_meetings(Job *job);
INTERNAL void lower_gpu_instructions(Job *job);

/* leaving.c, rounds.c, pinning.c */
INTERNAL void return_at_exits(Job *job);
INTERNAL void keep_barriers_whole(Job *job);
INTERNAL void pin_loads(Job *job, IrValue function);

/* printf.c, atomics.c, dispatch.c */
INTERNAL void lower_printing(Job *job);
INTERNAL void expand_atomics(Job *job, IrValue function);
INTERNAL void dispatch_accesses(Job *job);

#endif
