/* What the devices that are not NVIDIA's share: a GPU's own operations, read and put in plain IR.
 */
#ifndef GJ_PORTABLE_H
#define GJ_PORTABLE_H

#include "../../ir/divergence.h"
#include "../../ir/ir.h"
#include "../../llvm/graph.h"
#include "kinds.h"

/* arithmetic.c */
INTERNAL void tame_arithmetic(Job *job);

/* waiting.c */
INTERNAL bool shares_by_volatile(Job *job, IrValue function); /* it so writes what is not its own */
INTERNAL bool needs_pause(Job *job, const Graph *graph, IrValue access, bool may_be_shared);

/* meetings.c. A name is an intrinsic's, after "llvm.nvvm.". */
INTERNAL const char *nvvm_name(Job *job, IrValue call); /* or NULL */
INTERNAL bool is_block_barrier(Job *job, IrValue call); /* also one that counts */
INTERNAL int meeting_kind(const char *name);            /* or -1 */
INTERNAL IrValue build_meeting(Job *job, IrValue call);

/* nvvm.c. Inline PTX that only reads a special register counts as that intrinsic. */

/* Returns what replaces the call, or the call if that stays. */
typedef IrValue (*NvvmLowering)(Job *job, IrValue call, const char *name);
typedef NvvmLowering (*FindLowering)(Job *job, IrValue call, const char *name); /* or NULL */

INTERNAL bool is_wrapping_atomic(const char *name); /* which each device must find itself */
INTERNAL NvvmLowering portable_lowering(Job *job, IrValue call, const char *name);
INTERNAL bool can_lower_nvvm(Job *job, IrValue call, FindLowering find);
INTERNAL void lower_nvvm_by(Job *job, FindLowering find);

/* maths.c */

typedef struct Maths Maths;

struct Maths {
    IrValue (*build)(Job *job, const Maths *maths, IrType result, Values args);
    const char *signature; /* NULL for an unknown name */
    const char *name;      /* of what `build` calls, if anything */
    Rounded operation;
    int mode;
    bool is_signed, widens;
};

typedef Maths (*FindMaths)(Job *job, const char *name); /* after "__nv_" */

typedef struct Family {
    const char *signature, *names;
} Family;

#define SIGNATURE_IN(families, name) family_signature(families, COUNT_OF(families), name)
INTERNAL const char *family_signature(const Family *families, size_t count, const char *name);
INTERNAL const char *float_form(Job *job, const char *signature);
/* One that rounds a float in another way than to the nearest has no `build`. */
INTERNAL Maths find_exact_maths(Job *job, const char *name);
INTERNAL IrType maths_type_by(Job *job, const char *function, FindMaths find);
INTERNAL void lower_maths_by(Job *job, FindMaths find);

#endif
