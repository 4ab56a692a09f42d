/* Puts all maths in one form. What is a single instruction becomes an LLVM intrinsic; the rest
 * becomes scalar calls of libdevice's __nv_ functions, which each back end provides. */
#include "lower.h"

typedef enum MathsForm {
    MATHS_SAME,         /* the same arguments as the __nv_ function */
    MATHS_WITH_INTEGER, /* the second argument is an integer of any width */
    MATHS_TO_INTEGER,   /* the result is an integer of any width */
    MATHS_SPLIT,        /* a second result, through a pointer */
    MATHS_SINE_COSINE,  /* two results, through pointers */
    MATHS_ORDERED,      /* minimum or maximum, where NaN wins */
    MATHS_RENAMED,      /* another intrinsic does the same on a GPU */
    MATHS_NONE
} MathsForm;

static const char *const maths_by_form[] = {
    [MATHS_SAME] =
        "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow",
    [MATHS_WITH_INTEGER] = "powi ldexp",
    [MATHS_TO_INTEGER] = "lround llround lrint llrint",
    [MATHS_SPLIT] = "frexp modf",
    [MATHS_SINE_COSINE] = "sincos sincospi",
    [MATHS_ORDERED] = "minimum maximum",
    [MATHS_RENAMED] = "roundeven minimumnum maximumnum canonicalize",
};

static const struct NativeMaths {
    const char *name, *intrinsic;
    int arity;
} native_maths[] = {
    {"sqrt", "llvm.sqrt", 1},   {"fabs", "llvm.fabs", 1},         {"floor", "llvm.floor", 1},
    {"ceil", "llvm.ceil", 1},   {"trunc", "llvm.trunc", 1},       {"round", "llvm.round", 1},
    {"rint", "llvm.rint", 1},   {"nearbyint", "llvm.rint", 1},    {"fmin", "llvm.minnum", 2},
    {"fmax", "llvm.maxnum", 2}, {"copysign", "llvm.copysign", 2}, {"fma", "llvm.fma", 3},
};

static const struct NativeMaths *find_native(const char *function) {
    const char *name = after_prefix(function, "__nv_");
    for (size_t i = 0; name && i < COUNT_OF(native_maths); i++) {
        const char *suffix = after_prefix(name, native_maths[i].name);
        if (suffix && (!*suffix || equal(suffix, "f"))) return &native_maths[i];
    }
    return NULL;
}

/* These need no libdevice, which saves finding and linking it. */
const char *native_maths_signature(Job *job, const char *name) {
    const struct NativeMaths *native = find_native(name);
    if (equal(name, "__nv_fast_tanhf")) return "ff"; /* which not every libdevice has */
    if (!native) return NULL;
    return format(job->arena, "%.*s", native->arity + 1, ends_with(name, "f") ? "ffff" : "dddd");
}

static const char *fast_variant(Job *job, const char *function) {
    const char *name = after_prefix(function, "__nv_");
    if (!job->request->fast_math || !name ||
        !is_listed(name, "sinf cosf tanf tanhf sincosf expf exp10f logf log2f log10f powf"))
        return function;
    return format(job->arena, "__nv_fast_%s", name);
}

/* The first argument's type chooses between sinf and sin. */
static IrValue call_maths(Job *job, const char *stem, IrType result, const IrValue *args,
                          size_t count) {
    const char *name =
        format(job->arena, "__nv_%s%s", stem, llvm.TypeOf(args[0]) == job->f32 ? "f" : "");
    return build_call(job, fast_variant(job, name), result, args, count);
}

static void build_pair(Job *job, MathsForm form, const char *stem, IrValue x, IrValue results[2]) {
    IrType type = llvm.TypeOf(x), second_type = equal(stem, "frexp") ? job->i32 : type;
    IrValue second = build_local(job, second_type);
    if (form == MATHS_SPLIT) {
        results[0] = call_maths(job, stem, type, VALUES(x, second));
    } else {
        IrValue first = build_local(job, type);
        call_maths(job, stem, job->void_type, VALUES(x, first, second));
        results[0] = llvm.BuildLoad2(job->builder, type, first, "");
    }
    results[1] = llvm.BuildLoad2(job->builder, second_type, second, "");
}

static IrValue build_ordered(Job *job, const char *stem, IrValue x, IrValue y) {
    IrValue wide_x = llvm.BuildFPCast(job->builder, x, job->f64, "");
    IrValue wide_y = llvm.BuildFPCast(job->builder, y, job->f64, "");
    return build_call(job, format(job->arena, "gj.%s", stem), job->f64, VALUES(wide_x, wide_y));
}

static IrValue build_renamed(Job *job, const char *stem, const IrValue *args) {
    if (equal(stem, "canonicalize")) return args[0];
    if (equal(stem, "roundeven")) return build_intrinsic(job, "llvm.rint", args, 1);
    return build_intrinsic(job, equal(stem, "minimumnum") ? "llvm.minnum" : "llvm.maxnum", args, 2);
}

static void build_scalar(Job *job, MathsForm form, const char *stem, Values args,
                         IrValue results[2]) {
    IrValue *x = args.items;
    IrType type = llvm.TypeOf(x[0]);
    if (form == MATHS_WITH_INTEGER)
        x[1] = llvm.BuildIntCast2(job->builder, x[1], job->i32, true, "");
    switch (form) {
    case MATHS_TO_INTEGER:
        results[0] =
            call_maths(job, ends_with(stem, "round") ? "llround" : "llrint", job->i64, x, 1);
        break;
    case MATHS_SPLIT:
    case MATHS_SINE_COSINE: build_pair(job, form, stem, x[0], results); break;
    case MATHS_ORDERED: results[0] = build_ordered(job, stem, x[0], x[1]); break;
    case MATHS_RENAMED: results[0] = build_renamed(job, stem, x); break;
    default: results[0] = call_maths(job, stem, type, x, args.count);
    }
}

/* One lane of an operand. The 16-bit floats are computed as float. */
static IrValue get_lane(Job *job, IrValue value, unsigned lane) {
    if (kind_of(llvm.TypeOf(value)) == IR_VECTOR)
        value = llvm.BuildExtractElement(job->builder, value, const_i32(job, lane), "");
    unsigned kind = kind_of(llvm.TypeOf(value));
    if (kind != IR_HALF && kind != IR_BFLOAT) return value;
    return llvm.BuildFPExt(job->builder, value, job->f32, "");
}

static IrValue set_lane(Job *job, IrValue whole, unsigned lane, IrValue value) {
    IrType type = scalar_type(llvm.TypeOf(whole));
    value = kind_of(type) == IR_INTEGER ? llvm.BuildIntCast2(job->builder, value, type, true, "")
                                        : llvm.BuildFPCast(job->builder, value, type, "");
    if (type == llvm.TypeOf(whole)) return value;
    return llvm.BuildInsertElement(job->builder, whole, value, const_i32(job, lane), "");
}

static void lower_by_lane(Job *job, IrValue instruction, MathsForm form, const char *stem) {
    IrType type = llvm.TypeOf(instruction), first = llvm.TypeOf(llvm.GetOperand(instruction, 0));
    bool is_pair = kind_of(type) == IR_STRUCT;
    unsigned lanes = kind_of(first) == IR_VECTOR ? llvm.GetVectorSize(first) : 1;
    unsigned arity = llvm.IsACallInst(instruction) ? llvm.GetNumArgOperands(instruction) : 2;
    IrValue whole = llvm.GetUndef(type), parts[2] = {whole, NULL};
    build_before(job, instruction);
    for (unsigned i = 0; is_pair && i < 2; i++)
        parts[i] = llvm.GetUndef(llvm.StructGetTypeAtIndex(type, i));
    for (unsigned lane = 0; lane < lanes; lane++) {
        Values args = {NEW(job->arena, IrValue, 2), arity, 2};
        IrValue results[2] = {NULL, NULL};
        for (unsigned i = 0; i < arity; i++)
            args.items[i] = get_lane(job, llvm.GetOperand(instruction, i), lane);
        build_scalar(job, form, stem, args, results);
        for (unsigned i = 0; i < 2 && parts[i]; i++)
            parts[i] = set_lane(job, parts[i], lane, results[i]);
    }
    for (unsigned i = 0; is_pair && i < 2; i++)
        whole = llvm.BuildInsertValue(job->builder, whole, parts[i], i, "");
    replace_instruction(instruction, is_pair ? whole : parts[0]);
}

static MathsForm maths_form(const char *stem) {
    for (MathsForm form = MATHS_SAME; stem && form < MATHS_NONE; form++)
        if (is_listed(stem, maths_by_form[form])) return form;
    return MATHS_NONE;
}

static void lower_maths_calls(Job *job, IrValue function) {
    const char *name = name_of(function), *stem = intrinsic_stem(job, function);
    const char *intrinsic = stem && equal(stem, "fmuladd") ? "llvm.fma" : NULL;
    const char *fast = fast_variant(job, name);
    MathsForm form = maths_form(stem);
    if (find_native(name)) intrinsic = find_native(name)->intrinsic;
    if (form == MATHS_NONE && !intrinsic && fast == name) return;
    Values calls = calls_to(job, function);
    for (size_t i = 0; i < calls.count; i++) {
        IrValue call = calls.items[i];
        Values args = arguments_of(job, call);
        build_before(job, call);
        if (form != MATHS_NONE)
            lower_by_lane(job, call, form, stem);
        else if (intrinsic)
            replace_instruction(call, build_intrinsic(job, intrinsic, args.items, args.count));
        else
            replace_instruction(call,
                                build_call(job, fast, llvm.TypeOf(call), args.items, args.count));
    }
}

void lower_maths(Job *job) {
    FOR_FUNCTIONS (function, job->module)
        if (llvm.IsDeclaration(function)) lower_maths_calls(job, function);
    /* The NVPTX back end's own remainder is inexact. */
    FOR_BODIES (function, job->module)
        FOR_INSTRUCTIONS (instruction, function)
            if (opcode_of(instruction) == IR_FREM)
                lower_by_lane(job, instruction, MATHS_SAME, "fmod");
}
