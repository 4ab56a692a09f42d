/* What OpenCL's compiler half and its running half share: what a device can do, and the layout of
 * its Code. */
#ifndef GJ_PACKAGE_H
#define GJ_PACKAGE_H

#include "../device.h"

/* A Target's traits. */
enum {
    HAS_DOUBLES = 1,
    HAS_ADDRESSES = 2, /* the host knows those of device memory, by SVM; else there are buffers */
    HAS_EXACT_DIVISION = 4, /* and square roots, of floats */
    HAS_FLOAT_ATOMICS = 8,  /* cl_ext_float_atomics, for sums in global and shared memory */
    HAS_DOUBLE_ATOMICS = 16,
    HAS_PTX =
        32, /* it is NVIDIA's: it takes inline PTX, and no barrier waits for an ended thread */
    LOOPS_OVER_THREADS = 64, /* it is a CPU */
    PREFERS_SPIRV = 128,
    REPEATS_LOADS = 256 /* across barriers; see pinning.c */
};

INTERNAL Target opencl_target(unsigned traits, size_t max_argument_bytes);

/* Code is a Package, its items, the bytes that those refer to, and then the program. */
typedef struct Package {
    uint64_t item_count, stored_bytes;
    uint64_t data_bytes, data_alignment; /* of the one block that holds all its variables */
    uint32_t language;
    uint32_t most_threads; /* see Variant */
    uint32_t is_fast_math;
    uint32_t follows_pointers; /* that are not its arguments */
} Package;

typedef enum ProgramLanguage { IN_OPENCL_C, IN_SPIRV, IN_BINARY } ProgramLanguage;

typedef enum ItemKind {
    /* Its name in the program is "k" and its number among these. Its arguments follow it. */
    ITEM_KERNEL,       /* stored: its name; offset: its private bytes; bytes: its shared ones */
    ITEM_NUMBER,       /* offset and bytes: among the packed arguments */
    ITEM_POINTER,      /* offset: the same. With buffers, each pointer is two arguments */
    ITEM_DATA,         /* a pointer to the block of variables */
    ITEM_IMPORT,       /* a pointer; offset: its place among the imports */
    ITEM_SHARED,       /* dynamic shared memory */
    ITEM_SHARED_BYTES, /* the size of that */
    ITEM_SLOTS,        /* shared memory, with SLOT_BYTES for each thread */
    ITEM_VARIABLE,     /* stored: its name; offset: in the block */
    ITEM_VALUE,        /* stored and bytes: what is at this offset of the block at first */
    ITEM_ADDRESS /* stored: an offset in such a value, to which the block's address is added */
} ItemKind;

typedef struct PackageItem {
    uint64_t kind, offset, bytes, stored;
} PackageItem;

enum { SLOT_BYTES = 16 };

/* A stream's device memory. runtime_opencl.ll repeats the offsets. */
enum {
    PRINTED_BYTES_OFFSET = 128, /* after the Channel */
    RECORD_OFFSET = 256,
    PRINTED_OFFSET = 8192,
    PRINTED_ROOM = 1 << 20
};

/* What printf leaves: this, the packed arguments, then the format and its strings. */
typedef struct PrintedHead {
    uint32_t bytes, argument_bytes;
} PrintedHead;

#endif
