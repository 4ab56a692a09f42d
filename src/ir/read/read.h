/* From anyone's IR to a module that is ours, and valid for the device. */
#ifndef GJ_READ_H
#define GJ_READ_H

#include "../lower/lower.h"

/* The passes. */
INTERNAL void read_module(Job *job);
INTERNAL void adopt_module(Job *job);
INTERNAL void refuse_kernels(Job *job);
INTERNAL void refuse_inlined_kernels(Job *job);
INTERNAL void validate_module(Job *job);
INTERNAL void describe_aliases(Job *job);

/* intrinsics.c */
#define DISGUISED_PREFIX "llvm_" /* in place of "llvm.", so that LLVM leaves a name alone */
INTERNAL void screen_intrinsics(Job *job, IrModule disguised);
INTERNAL bool is_retired_access(const char *name, size_t length);
INTERNAL void upgrade_accesses(Job *job);
INTERNAL const char *wrong_declaration(Job *job, const char *name, IrType declared, IrType real);

/* entry.c */
INTERNAL void add_entry(Job *job, IrValue body, Entry *entry, Kernel *kernel);

/* refuse.c, validate.c */
INTERNAL const char *lacking_on_target(Job *job, IrValue call); /* why it cannot run, or NULL */
INTERNAL void find_callers(Job *job, const Entry *entries, size_t count);

#endif
