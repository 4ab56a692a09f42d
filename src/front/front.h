/* The front end: CUDA C text in, LLVM IR text out. It does not call LLVM. */
#ifndef GJ_FRONT_H
#define GJ_FRONT_H

#include "../program/unit.h"

/* Escapes from the arena on an error. The parser recurses, so this needs a deep stack. */
INTERNAL Translation translate(Arena *arena, const Unit *unit);

#endif
