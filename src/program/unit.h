/* What goes into a front end, and what comes out. */
#ifndef GJ_UNIT_H
#define GJ_UNIT_H

#include "program.h"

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

#endif
