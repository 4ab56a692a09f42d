/* All that the rest of the library knows of the compiler for GPUs. */
#ifndef GJ_TARGET_H
#define GJ_TARGET_H

#include "../../../ir/compiler.h"

/* The driver's version is as it reports it, or 0 without one. */
INTERNAL Target ptx_target(int sm, int driver_version);
INTERNAL const char *find_libdevice(Arena *arena); /* escapes if there is none */

#endif
