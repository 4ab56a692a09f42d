/* The form: a module in the few types and operations that both OpenCL C and SPIR-V have. It is made
 * from the finished IR, and each of the two writers only spells it.
 *
 * A value of IR becomes a list of parts: one for each number in it, and two for a wide one. An
 * integer lies in the low bits of a U32 or a U64, above which are zeros. A pointer is to bytes of
 * one space. Where it may be in several, or is in memory, it is flat: a U64 whose top bits tell the
 * space. */
#ifndef GJ_FORM_H
#define GJ_FORM_H

#include "../../../ir/ir.h"
#include "../package.h"

/* What the passes leave for it, besides instructions. */
#define BUILTIN_PREFIX "gj.builtin." /* then OpenCL's name, a dot and a type */
#define IMPORT_PREFIX "gj.import."   /* then its place */

/* SPIR-V has no inline PTX. */
static inline bool writes_spirv(const Job *job) {
    return job->request->product == PRODUCT_SPIRV ||
           (job->request->product == PRODUCT_CODE && job->target->traits & PREFERS_SPIRV);
}

static inline bool has_trait(const Job *job, unsigned any_of) {
    return job->target->traits & any_of & ~(writes_spirv(job) ? (unsigned)HAS_PTX : 0);
}

/* spaces.c */

/* A flat pointer has half of one of these, rounded down, from this bit on. */
enum { MAY_BE_GLOBAL = 1, MAY_BE_SHARED = 2, MAY_BE_PRIVATE = 4, SPACE_SHIFT = 61 };

typedef struct Spaces {
    Map sets;           /* by pointer */
    unsigned in_memory; /* where a pointer may be that was loaded, or made from a number */
} Spaces;

INTERNAL unsigned space_by_itself(IrValue pointer); /* 0 unless its type or its kind tells */
INTERNAL Spaces find_spaces(Job *job);
INTERNAL unsigned spaces_of(const Spaces *spaces, IrValue pointer);

/* form.c */

typedef enum FormType {
    FORM_VOID,
    FORM_BOOL,
    FORM_U8, /* these two only on their way to and from memory */
    FORM_U16,
    FORM_U32,
    FORM_U64,
    FORM_F32,
    FORM_F64,
    FORM_PAIR, /* these two are vectors of U32 */
    FORM_QUAD,
    FORM_GLOBAL,
    FORM_SHARED,
    FORM_PRIVATE,
    FORM_TYPES
} FormType;

/* Each has its opcode in SPIR-V, and its text in OpenCL C. There $0 is an operand and #0 the same
 * as a signed number, $T is its own type and #T the signed one, and $M is the typed pointer for an
 * access. Those without a text are each writer's own work. */
#define FORM_OPERATIONS(X) \
    X(ADD, 128, "$0 + $1") \
    X(SUB, 130, "$0 - $1") \
    X(MUL, 132, "$0 * $1") \
    X(UDIV, 134, "$0 / $1") \
    X(SDIV, 135, "#0 / #1") \
    X(UREM, 137, "$0 % $1") \
    X(SREM, 138, "#0 % #1") \
    X(SHL, 196, "$0 << $1") \
    X(LSHR, 194, "$0 >> $1") \
    X(ASHR, 195, "#0 >> $1") \
    X(AND, 199, "$0 & $1") \
    X(OR, 197, "$0 | $1") \
    X(XOR, 198, "$0 ^ $1") \
    X(FADD, 129, "$0 + $1") \
    X(FSUB, 131, "$0 - $1") \
    X(FMUL, 133, "$0 * $1") \
    X(FDIV, 136, "$0 / $1") \
    X(FNEG, 127, "-$0") \
    X(EQ, 170, "$0 == $1") /* from here to NOT, the result is a BOOL */ \
    X(NE, 171, "$0 != $1") \
    X(ULT, 176, "$0 < $1") \
    X(ULE, 178, "$0 <= $1") \
    X(SLT, 177, "#0 < #1") \
    X(SLE, 179, "#0 <= #1") \
    X(FEQ, 180, "$0 == $1") \
    X(FLT, 184, "$0 < $1") \
    X(FLE, 188, "$0 <= $1") \
    X(BOTH, 167, "$0 & $1") \
    X(EITHER, 166, "$0 | $1") \
    X(DIFFER, 165, "$0 ^ $1") \
    X(NOT, 168, "!$0") \
    X(SELECT, 169, "$0 ? $1 : $2") \
    X(RESIZE, 113, "($T)$0") \
    X(SIGN_EXTEND, 114, "(#T)#0") \
    X(TO_UNSIGNED, 109, "convert_$T_sat($0)") \
    X(TO_SIGNED, 110, "convert_#T_sat($0)") \
    X(FROM_UNSIGNED, 112, "($T)$0") \
    X(FROM_SIGNED, 111, "($T)#0") \
    X(ROUND, 115, "($T)$0") \
    X(SAME_BITS, 124, "as_$T($0)") \
    X(ADDRESS, 117, "(ulong)$0") \
    X(POINTER, 120, "($T)$0") \
    X(OFFSET, 67, "$0 + #1") \
    X(MAKE_PAIR, 80, "(uint2)($0, $1)") \
    X(MAKE_QUAD, 80, "(uint4)($0, $1, $2, $3)") \
    X(LANE, 81, "$0.s$N")    /* number: which */ \
    X(LOAD, 61, "*$M")       /* number: whether it is volatile */ \
    X(STORE, 62, "*$M = $1") /* the same */ \
    X(JUMP, 249, "goto $0") \
    X(BRANCH, 250, "if ($0) goto $1; else goto $2") \
    X(RETURN, 253, "return") \
    X(GIVE, 254, "return $0") \
    X(BARRIER, 224, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)") \
    X(FENCE, 225, "FENCE_$N") /* number: 0 for the block, 1 for the device */ \
    X(ATOMIC, 0, NULL)        /* number: its operation */ \
    X(COORDINATE, 0, NULL)    /* number: see coordinate_number */ \
    X(BUILTIN, 12, NULL)      /* text: OpenCL's name */ \
    X(ASSEMBLY, 0, NULL)      /* text: PTX; number: whether it has an effect */ \
    X(CALL, 57, NULL)         /* number: the function's id */ \
    X(PHI, 245, NULL)         /* values, each followed by a label */ \
    X(LABEL, 248, NULL) \
    X(CONSTANT, 43, NULL)  /* number: its bits */ \
    X(PARAMETER, 55, NULL) /* number: whether no other leads to its memory */ \
    X(VARIABLE, 59, NULL)  /* number: its bytes */

#define FORM_CODE(name, spirv, text) FORM_##name,
typedef enum FormCode { FORM_OPERATIONS(FORM_CODE) } FormCode;
#undef FORM_CODE

typedef struct FormOp FormOp;
typedef LIST(FormOp *) FormOps;

struct FormOp {
    FormCode code;
    FormType type;
    uint32_t id, alignment; /* the second is a variable's */
    uint64_t number;
    const char *text;
    FormOps args;
};

typedef struct FormFunction {
    uint32_t id;
    int kernel;        /* its number among those, or -1 */
    bool stays_scalar; /* a hint that it has its own vectors keeps a runtime from making them across
                          threads */
    FormType result;
    FormOps params, variables, ops; /* the last in blocks, each after all that dominate it */
} FormFunction;

typedef struct FormModule {
    Arena *arena;
    LIST(FormFunction *) functions;
    uint32_t last_id;
} FormModule;

typedef struct FormAtomic {
    const char *name; /* in OpenCL C */
    unsigned operation, spirv;
    bool is_signed;
} FormAtomic;

enum { ATOMIC_SWAP_IF_EQUAL = 100 }; /* beside LLVM's operations */

INTERNAL const FormAtomic *form_atomic(unsigned operation); /* or NULL */
INTERNAL unsigned bytes_of_form_type(FormType type);
/* Of a special register such as "tid.x": its axis, plus three times its place among tid, ntid,
 * ctaid and nctaid. Else -1. */
INTERNAL int coordinate_number(const char *name);

/* The writers, and package.c, which is the target's `write`. */
INTERNAL void write_opencl_c(const FormModule *form, Text *into);
INTERNAL void write_spirv(const FormModule *form, Text *into);
INTERNAL Bytes write_package(Job *job);

#endif
