/* How a kernel finds the object of a pointer that the compiler could not follow. The host and
 * src/ir/runtime_objects.ll share these layouts.
 *
 * What belongs to one launch or one thread is in a Scope: arguments, shared and local variables.
 * All else is in two hash tables. The host fills one with allocations and variables, and kernels
 * fill the other with the blocks of their heap. Nothing in a table ever moves, so a kernel can read
 * it while it changes. */
#ifndef GJ_OBJECTS_H
#define GJ_OBJECTS_H

#include "../base/base.h"

/* An object's tag has the low bits of its address, then these flags, then its name's number. */
enum {
    TAG_ADDRESS_BITS = 4,
    TAG_CONSTANT = 1 << 4,
    TAG_LOCAL = 1 << 5,
    TAG_GUESSED = 1 << 6, /* it was looked up, so an access outside it gets a second look */
    TAG_NAME_SHIFT = 7
};

/* The last numbers that a tag has room for. They stand for objects without a name. */
enum {
    NAME_OF_ALLOCATION = (1 << 17) - 5,
    NAME_OF_VARIABLE,
    NAME_OF_REGISTERED,
    NAME_OF_BLOCK,
    NO_NAME
};

/* Of several objects at an address, the highest counts. */
typedef enum ObjectRank {
    OBJECT_NONE,
    OBJECT_NEAR, /* the address is at its end, or up to NEAR_BYTES before its start */
    OBJECT_FREED,
    OBJECT_COVERED, /* smaller objects may lie in it */
    OBJECT_LIVE
} ObjectRank;

enum {
    NEAR_BYTES = 16,
    FACT_RANK = 7,
    FACT_GUARDED = 8, /* no memory of the application's begins at its end */
    FACT_SIZE_SHIFT = 24
};

#define MAX_KNOWN_BYTES (((uint64_t)1 << (64 - FACT_SIZE_SHIFT)) - 1)

/* Its facts are a tag with the rank in place of the address, and above that its size. A slot of a
 * table is empty until it has a start, and withdrawn once it has no facts. */
typedef struct KnownObject {
    uint64_t start, facts;
} KnownObject;

/* An object's class is the first whose granule could hold it, with what is near. It has a slot for
 * each granule that it touches, so at most two. */
static inline unsigned granule_bits(unsigned size_class) { return 6 + 2 * size_class; }

static inline uint32_t first_slot(uint64_t address, unsigned size_class, unsigned table_bits) {
    return ((uint32_t)(address >> granule_bits(size_class)) + (size_class << 27)) * 0x9E3779B1U >>
           (32 - table_bits);
}

typedef struct ObjectTable {
    uint64_t slots;   /* their address, plus the logarithm of their number */
    uint64_t classes; /* a bit for each that is in use; the top one says that it has overflowed */
} ObjectTable;

typedef struct Directory {
    ObjectTable known, heap;
} Directory;

/* A kernel's "objects" are the address of its innermost Scope or of the Directory, plus these. */
enum {
    OBJECTS_IN_SCOPE = 1,
    OBJECTS_STRICT = 2,   /* memory that is in no object is a fault */
    OBJECTS_TRUSTING = 4, /* or it passes; with neither, the back end decides */
    OBJECTS_BORROWED = 8, /* some argument is not the whole of one of our allocations */
    OBJECTS_WITH_SPANS = 16,
    OBJECTS_ALIGNMENT = 32
};

typedef struct ObjectScope {
    uint64_t outer, count;
    KnownObject objects[];
} ObjectScope;

#endif
