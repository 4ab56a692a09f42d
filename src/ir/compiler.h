/* The compiler proper, as the rest of the library sees it. It works in two halves. The first runs
 * once for a module: it finds every error, and turns LLVM IR into a Program. The second makes the
 * Code of one Variant of that, when a launch needs it. */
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
    /* Why this call of assembly, or of a function without a body, cannot run; or NULL if it can. */
    const char *(*refuse)(struct Job *job, IrValue call);
    /* The same for any instruction. A target that has this gets all calls inlined first. */
    const char *(*refuse_inlined)(struct Job *job, IrValue instruction);
    /* In the first half, before the runtime is linked and calls are inlined; in the second, after
     * the checks are added; and after all optimising. Each table ends with a pass without a name.
     */
    const Pass *preparing, *optimizing, *finishing;
    const Pass *watching; /* before the checks are added; NULL if it cannot sanitize or profile */
    Bytes (*write)(struct Job *job); /* the code, or the product that was asked for instead */
    bool branches_late;   /* checks get their branches after optimising, as few as can be */
    bool divides_by_zero; /* as docs/language.md says, so it hides divisions while it optimises */
    bool measures_stack;  /* the addresses of local variables tell how much is in use */
    bool has_fast_warps;  /* a sum over a warp costs less than an atomic in each lane */
    bool writes_spirv;    /* when that is asked for */
    unsigned traits;      /* for the back end */
    size_t max_argument_bytes; /* where that depends on the device alone */
    int sm;                    /* the GPU generation that kernels see, as in sm_90 */
    int ptx;                   /* the newest PTX that the driver reads, as 87 for 8.7; 0 for any */
};

typedef enum Product { PRODUCT_CODE, PRODUCT_ASSEMBLY, PRODUCT_IR, PRODUCT_SPIRV } Product;

#define NAME_SEPARATORS ", \t\r\n" /* in the list that gj_gradient takes */

/* The optional pass in gradient/. The first gives a kernel's function a parameter for each adjoint.
 */
typedef struct Differentiator {
    IrValue (*add_adjoints)(struct Job *job, IrValue function);
    void (*run)(struct Job *job);
} Differentiator;

typedef struct Request {
    const Target *target;
    const char *name;
    const char *source; /* IR text or bitcode, followed by a NUL */
    size_t length;
    bool is_ours; /* the source is our front end's */
    bool unchecked, fast_math, sanitize, profile, line_info;
    size_t stack_bytes; /* that recursion may use */
    const Program
        *first; /* what the first half gave, once it has run; no file is read after that */
    const Program *parent;                 /* of an instance */
    const Differentiator *differentiator;  /* if it is to be the gradient of one kernel */
    const char *differentiated, *adjoints; /* that one's symbol, and the list of names */
    const Variant *variant;                /* for the second half */
    Product product;
    const char *last_pass; /* for PRODUCT_IR, or NULL for all */
    gj_times *times;       /* to add to */
} Request;

static inline bool is_watched(const Request *request) {
    return request->sanitize || request->profile;
}

/* pipeline.c. The program comes with the files that the source was made from. With a last pass, the
 * IR after it takes the place of the bitcode, or of the code. */
INTERNAL void lower_module(Arena *arena, const Request *request, Program *program);
INTERNAL void generate_code(Arena *arena, const Request *request, Code *code);
INTERNAL bool is_in_first_half(const Target *target, const char *pass);
INTERNAL int sm_for_kernels(Arena *arena, const Target *target); /* as __CUDA_ARCH__ says it */

/* read/read.c */
INTERNAL bool is_bitcode(const char *source, size_t length);

#endif
