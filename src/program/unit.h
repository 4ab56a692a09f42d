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
    bool places_all;     /* every instruction gets a position, not only those that can fail */
    bool copies_members; /* a struct is copied without its padding, by memcpys with !gj.members */
    bool shows_reals; /* for a gradient: floats are copied as such, and parameters have layouts */
    /* Their paths end with a name such as <statement>, by which the source can include them. One
     * named <prelude> is read first. */
    SourceFiles parts;
    SourceFiles headers;  /* that the caller gave, which are sought before any folder */
    const char *instance; /* if not NULL, the one kernel to make, as "k<float>" */
    SourceFiles known;    /* what was found of files before, which is taken in place of the disk */
} Unit;

typedef struct Translation {
    Text ir, warnings;
    Refusals refusals;
    Strings templates;
    SourceFiles files; /* the source, its parts, then each path that was read or tried in vain */
} Translation;

#endif
