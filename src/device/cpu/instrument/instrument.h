/* The passes that make a kernel tell ../watch what it does, for `sanitize` and `profile`. Each does
 * nothing unless it is asked for. */
#ifndef GJ_INSTRUMENT_H
#define GJ_INSTRUMENT_H

#include "../../../ir/lower/lower.h"
#include "../simt/simt.h"

/* The first runs before inlining, and the others in this order before the checks are added. */
INTERNAL void announce_events(Job *job, IrValue function);
INTERNAL void count_requests(Job *job, IrValue function);
INTERNAL void watch_accesses(Job *job);
INTERNAL void follow_unset_values(Job *job);

/* hooks.c */

/* Calls gj.host.watch_NAME with the worker, then the arguments. */
INTERNAL IrValue build_hook(Job *job, const char *name, IrType result, const IrValue *args,
                            size_t count);
INTERNAL bool is_hook(IrValue instruction);
INTERNAL IrValue build_trail(Job *job);
INTERNAL IrValue build_generic(Job *job, IrValue pointer);
INTERNAL uint32_t add_watched_site(Job *job, IrValue at, Site site);
INTERNAL Site *site_of_watch(Job *job, IrValue watch);
INTERNAL bool is_watch(IrValue instruction); /* a call of gj.watch */
INTERNAL unsigned kind_of_watch(IrValue watch);
/* The instruction that it announces; NULL if that was found to repeat an earlier one. */
INTERNAL IrValue access_of_watch(Job *job, IrValue watch);
INTERNAL bool is_private_or_constant(Job *job, IrValue address);

/* shadow.c: which bits of a value are unset, and if any are, where they came from. */

typedef struct Shadow {
    IrValue bits, source; /* the first is NULL if all are surely set */
} Shadow;

INTERNAL IrType shadow_type(Job *job, IrType type);
INTERNAL IrValue bits_or_zero(Job *job, Shadow shadow, IrType value_type);
INTERNAL IrValue build_any(Job *job, IrValue bits);
INTERNAL IrValue build_all_if(Job *job, IrValue truth, IrType value_type);
INTERNAL bool passes_shadow_on(IrValue instruction); /* from its operands to its result */
INTERNAL Shadow shadow_of(const Map *shadows, IrValue value);
INTERNAL Shadow build_shadow(Job *job, const Map *shadows,
                             IrValue instruction); /* of such a one, but a phi */

#endif
