/* The compiler proper, as the rest of the library sees it: LLVM IR in, a program out. */
#ifndef GJ_COMPILER_H
#define GJ_COMPILER_H

#include "../llvm/llvm.h"
#include "../program/program.h"

struct Job;
typedef struct Target Target;

/* It has one of the two functions. The second is called for each function with a body. */
typedef struct Pass {
    const char *name;
    void (*run)(struct Job *job);
    void (*run_on_function)(struct Job *job, IrValue function);
} Pass;

/* The half of a back end that makes code. */
struct Target {
    /* If not NULL, the generation that this LLVM makes code for, which may be older than `sm`. */
    int (*compiled_sm)(const Target *target);
    /* Creates job->machine and sets job->notes->max_argument_bytes. */
    void (*configure)(struct Job *job);
    /* The type of a __nv_ function, or NULL if there is none of that name. */
    IrType (*maths_type)(struct Job *job, const char *name);
    /* Why this call of an intrinsic or of inline assembly cannot run, or NULL if it can. */
    const char *(*refuse)(struct Job *job, IrValue call);
    /* Before the runtime is linked and calls are inlined; then after the checks are added; then
     * after all optimising. Each table ends with a pass that has no name. */
    const Pass *preparing, *optimizing, *finishing;
    /* If not NULL, changes the code that LLVM emitted. */
    void (*mend)(struct Job *job);
    bool shares_faults;  /* one block reports all of a function's failed checks */
    bool defers_reads;   /* a branch in a loop costs more than a few selects */
    bool measures_stack; /* the addresses of local variables tell how much is in use */
    unsigned code_kind;  /* IR_ASSEMBLY_FILE or IR_OBJECT_FILE */
    int sm;              /* the GPU generation that kernels see, as in sm_90 */
    int ptx;             /* the newest PTX that the driver reads, as 87 for 8.7; 0 for any */
};

typedef enum Product { PRODUCT_CODE, PRODUCT_ASSEMBLY, PRODUCT_IR } Product;

typedef struct Request {
    const Target *target;
    const char *name;
    const char *source; /* IR text or bitcode, followed by a NUL */
    size_t length;
    bool is_ours; /* the source is our front end's */
    bool unchecked, fast_math;
    /* Unless this is the module's first compilation: what that gave, and the checks to leave out.
     */
    const Program *first;
    const bool *omitted;
    /* For a variant: the addresses of the first image's globals, and for each kernel the largest
     * block that must still fit. */
    void *const *addresses;
    const uint32_t *block_limits;
    Product product;       /* that the program gets as its code */
    const char *last_pass; /* for PRODUCT_IR, or NULL for all */
    gj_times *times;       /* to add to */
} Request;

/* pipeline.c. The program comes with the files that the source was made from. */
INTERNAL void compile_ir(Arena *arena, const Request *request, Program *program);
INTERNAL int sm_for_kernels(Arena *arena, const Target *target); /* as __CUDA_ARCH__ says it */

/* read/read.c */
INTERNAL bool is_bitcode(const char *source, size_t length);

#endif
