/* What the code that `gpujit cc` writes has in common with the runtime. */
#ifndef GJ_STUBS_H
#define GJ_STUBS_H

#include "driver_types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* One .cu file, as gj_save gave it. Each `gj_own` here is the runtime's. */
typedef struct gj_cc_unit {
    const char *gj_saved;
    size_t gj_bytes;
    void *gj_own;
} gj_cc_unit;

/* A kernel's stub declares one of these two types. The name that typeid gives it holds the kernel's
 * own, with its template arguments and its parameters. The second is for a name that several share.
 */
#define GJ_KERNEL_TAG gj_cc_kernel_tag
#define GJ_OVERLOAD_TAG gj_cc_overload_tag

typedef struct gj_cc_kernel {
    gj_cc_unit *gj_unit;
    const char *gj_tag;
    void *gj_own;
} gj_cc_kernel;

typedef enum gj_cc_kind {
    GJ_CC_SIGNED,
    GJ_CC_UNSIGNED,
    GJ_CC_REAL,
    GJ_CC_HALF,
    GJ_CC_BFLOAT,
    GJ_CC_POINTER,
    GJ_CC_FUNCTION,
    GJ_CC_REFERENCE,
    GJ_CC_STRUCT
} gj_cc_kind;

typedef struct gj_cc_param {
    gj_cc_kind gj_kind;
    size_t gj_bytes;
} gj_cc_param;

/* What stands between <<< and >>>. It lasts while the arguments are evaluated, which may launch
 * too. */
typedef struct gj_cc_shape {
    dim3 gj_grid, gj_block;
    size_t gj_shared;
    cudaStream_t gj_stream;
    const char *gj_file;
    int gj_line;
    struct gj_cc_shape *gj_outer;
} gj_cc_shape;

void gj_cc_begin_launch(gj_cc_shape *);
void gj_cc_end_launch(gj_cc_shape *);
/* The parameters end with one of no bytes. */
void gj_cc_launch(gj_cc_kernel *, const gj_cc_param *, void *const *);

/* Gives the host's twin of a __device__, __constant__ or __managed__ variable its name. */
int gj_cc_add_variable(gj_cc_unit *, const volatile void *, size_t, const char *, int);

/* The host's body of a __device__ function. */
__attribute__((noreturn)) void gj_cc_only_on_device(const char *, int, const char *);

/* To and from the bits of a half (10) or a bfloat16 (7), by the length of the fraction. */
unsigned short gj_cc_narrow(double, int);
float gj_cc_widen(unsigned short, int);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
