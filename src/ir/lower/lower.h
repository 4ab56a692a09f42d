/* The passes that give IR one form and one meaning, for every device. */
#ifndef GJ_LOWER_H
#define GJ_LOWER_H

#include "../ir.h"

INTERNAL void define_operations(Job *job);
INTERNAL void lower_builtins(Job *job);
INTERNAL void lower_maths(Job *job);
INTERNAL void inline_calls(Job *job);
INTERNAL void promote_pointers(Job *job);
INTERNAL void unfold_recursion(Job *job);
INTERNAL void define_unset_values(Job *job);
INTERNAL void merge_equal_values(Job *job);
INTERNAL void fuse_multiply_adds(Job *job);
INTERNAL void lower_exceptions(Job *job);
INTERNAL void freeze_local_reads(Job *job);
INTERNAL void keep_lookups_pure(Job *job);
INTERNAL void settle_lookups(Job *job); /* each back end runs it, after optimising */

/* copies.c */
INTERNAL void expand_copies(Job *job, IrValue function, uint64_t widest); /* in bytes, up to 16 */

/* exceptions.c */
INTERNAL IrValue build_local_address(Job *job, IrValue variable); /* an i32 */

/* unroll.c. Loops must be rotated. Returns whether any is to be unrolled whole; then more may be
 * afterwards. */
INTERNAL bool hint_unrolling(Job *job, bool in_parts);

/* defined.c */
INTERNAL void define_division(Job *job, IrValue division);
INTERNAL void reveal_divisions(Job *job, bool by_constants_only); /* see Target.divides_by_zero */
INTERNAL IrValue guarded_shift(IrValue select); /* what define_operations made it of, or NULL */
INTERNAL void allow_wrapping(Job *job, IrValue function, bool in_indices);

/* builtins.c, maths.c */
INTERNAL const char *builtin_signature(const char *name);
INTERNAL const char *native_maths_signature(Job *job, const char *name);
INTERNAL bool is_trap(Job *job, IrValue call);
INTERNAL void fold_reflection(Job *job);

#endif
