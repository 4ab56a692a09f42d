/* The front end: CUDA C text in, LLVM IR text out. It does not call LLVM. */
#ifndef GJ_FRONT_H
#define GJ_FRONT_H

#include "../program/program.h"

typedef struct Unit {
    const char *name; /* also the path beside which includes are sought */
    const char *source;
    size_t length;
    Strings defines, include_dirs;
    int sm;
    bool fast_math;
    /* Their paths end with a name such as <statement>, by which the source can include them. One
     * named <prelude> is read first. */
    SourceFiles parts;
} Unit;

typedef struct Translation {
    Text ir, warnings;
    Refusals refusals;
    SourceFiles files; /* the source, its parts, then each path that was read or tried in vain */
} Translation;

/* Escapes from the arena on an error. The parser recurses, so this needs a deep stack. */
INTERNAL Translation translate(Arena *arena, const Unit *unit);

#endif
