/* libdevice's __nv_ functions on the host: instructions where that can be, else libm, else our own
 * helpers. */
#include "host.h"

typedef struct HostMaths HostMaths;

struct HostMaths {
    IrValue (*build)(Job *job, const HostMaths *maths, IrType result, Values args);
    const char *signature;
    const char *name; /* of what `build` calls, if anything */
    Rounded operation;
    int mode;
    bool is_signed, widens;
};

static IrValue build_libm_call(Job *job, const HostMaths *maths, IrType result, Values args) {
    IrValue call = build_call(job, maths->name, result, args.items, args.count);
    if (!strchr(maths->signature, 'p')) mark_pure(job, callee_of(call));
    return call;
}

/* The float form of a helper is computed in double. */
static IrValue build_helper_call(Job *job, const HostMaths *maths, IrType result, Values args) {
    IrType wide = maths->widens ? job->f64 : job->f32;
    for (size_t i = 0; i < args.count; i++)
        if (llvm.TypeOf(args.items[i]) == job->f32)
            args.items[i] = llvm.BuildFPCast(job->builder, args.items[i], wide, "");
    IrValue value = build_libm_call(job, maths, result == job->f32 ? wide : result, args);
    return result == job->f32 ? llvm.BuildFPCast(job->builder, value, result, "") : value;
}

static IrValue build_native(Job *job, const HostMaths *maths, IrType result, Values args) {
    if (is_listed(maths->name, "llvm.ctlz llvm.abs"))
        PUSH(job->arena, args, llvm.ConstNull(job->i1));
    IrValue value = build_intrinsic(job, maths->name, args.items, args.count);
    return kind_of(result) == IR_INTEGER
               ? llvm.BuildIntCast2(job->builder, value, result, false, "")
               : value;
}

static IrValue build_same_bits(Job *job, const HostMaths *maths, IrType result, Values args) {
    (void)maths;
    return llvm.BuildBitCast(job->builder, args.items[0], result, "");
}

static IrValue build_to_integer(Job *job, const HostMaths *maths, IrType result, Values args) {
    static const char *const rounders[] = {"llvm.rint", "llvm.trunc", "llvm.floor", "llvm.ceil"};
    IrValue whole = build_intrinsic(job, rounders[maths->mode], args.items, 1);
    return llvm.BuildCast(job->builder, maths->is_signed ? IR_FPTOSI : IR_FPTOUI, whole, result,
                          "");
}

static IrValue build_from_integer(Job *job, const HostMaths *maths, IrType result, Values args) {
    IrValue x = args.items[0];
    if (!maths->mode)
        return llvm.BuildCast(job->builder, maths->is_signed ? IR_SITOFP : IR_UITOFP, x, result,
                              "");
    x = llvm.BuildIntCast2(job->builder, x, job->i64, maths->is_signed, "");
    IrValue value =
        build_call(job, "gj.host.round_integer", job->f64,
                   VALUES(const_i32(job, maths->mode), const_i32(job, result == job->f32),
                          const_i32(job, maths->is_signed), x));
    return llvm.BuildFPCast(job->builder, value, result, "");
}

static IrValue build_nearest(Job *job, Rounded operation, IrType result, Values args) {
    static const unsigned opcodes[] = {IR_FADD, IR_FSUB, IR_FMUL, IR_FDIV};
    IrValue *x = args.items;
    switch (operation) {
    case ROUNDED_RCP:
        return llvm.BuildBinOp(job->builder, IR_FDIV, llvm.ConstReal(result, 1), *x, "");
    case ROUNDED_SQRT: return build_intrinsic(job, "llvm.sqrt", x, 1);
    case ROUNDED_FMA: return build_intrinsic(job, "llvm.fma", x, 3);
    case ROUNDED_COPY: return llvm.BuildFPCast(job->builder, *x, result, "");
    default: return llvm.BuildBinOp(job->builder, opcodes[operation], x[0], x[1], "");
    }
}

static IrValue build_rounded(Job *job, const HostMaths *maths, IrType result, Values args) {
    if (!maths->mode) return build_nearest(job, maths->operation, result, args);
    IrValue all[6] = {const_i32(job, maths->mode), const_i32(job, result == job->f32),
                      const_i32(job, maths->operation)};
    for (size_t i = 0; i < 3; i++)
        all[3 + i] = llvm.BuildFPCast(job->builder, args.items[i % args.count], job->f64, "");
    IrValue value = build_call(job, "gj.host.round_float", job->f64, all, COUNT_OF(all));
    return llvm.BuildFPCast(job->builder, value, result, "");
}

/* Reading the names */

typedef struct Family {
    const char *signature, *names;
} Family;

/* Each has a float form, whose name ends with f. */
static const Family in_libm[] = {
    {"dd",
     "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log "
     "log2 log10 log1p logb cbrt erf erfc tgamma lgamma j0 j1 y0 y1 fabs floor ceil trunc rint"},
    {"ddd", "atan2 pow hypot fmod remainder nextafter fdim"},
    {"ddi", "ldexp scalbn"},
    {"ddp", "frexp modf"},
    {"dddp", "remquo"},
    {"vdpp", "sincos"},
    {"id", "ilogb"},
    {"dp", "nan"},
};

static const Family in_runtime[] = {{"ff", "rsqrtf saturatef"},
                                    {"fff", "fast_fdividef"},
                                    {"iii", "mul24 umul24"},
                                    {"sf", "float2half_rn"},
                                    {"fs", "half2float"}};

static const Family same_bits[] = {{"fi", "int_as_float uint_as_float"},
                                   {"if", "float_as_int float_as_uint"},
                                   {"dl", "longlong_as_double"},
                                   {"ld", "double_as_longlong"}};

static const char *const as_intrinsic[][3] = {
    {"min", "iii", "smin"},         {"umin", "iii", "umin"},   {"llmin", "lll", "smin"},
    {"ullmin", "lll", "umin"},      {"max", "iii", "smax"},    {"umax", "iii", "umax"},
    {"llmax", "lll", "smax"},       {"ullmax", "lll", "umax"}, {"abs", "ii", "abs"},
    {"llabs", "ll", "abs"},         {"clz", "ii", "ctlz"},     {"clzll", "il", "ctlz"},
    {"popc", "ii", "ctpop"},        {"popcll", "il", "ctpop"}, {"brev", "ii", "bitreverse"},
    {"brevll", "ll", "bitreverse"}, {"fmin", "ddd", "minnum"}, {"fminf", "fff", "minnum"},
    {"fmax", "ddd", "maxnum"},      {"fmaxf", "fff", "maxnum"}};

static const char *const other_names[][2] = {
    {"llrint", "double2ll_rn"},      {"llrintf", "float2ll_rn"}, {"fast_powf", "pow_by_logf"},
    {"frsqrt_rn", "rounded_rsqrtf"}, {"isnand", "isnan"},        {"isinfd", "isinf"},
    {"isfinited", "finite"},         {"signbitd", "signbit"}};

static const char *family_signature(const Family *families, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (is_listed(name, families[i].names)) return families[i].signature;
    return NULL;
}

#define SIGNATURE_IN(families, name) family_signature(families, COUNT_OF(families), name)

static const char *float_form(Job *job, const char *signature) {
    char *copy = format(job->arena, "%s", signature);
    for (char *at = copy; (at = strchr(at, 'd')) != NULL;) *at = 'f';
    return copy;
}

static HostMaths find_called(Job *job, const char *name, bool as_float) {
    HostMaths maths = {build_libm_call, SIGNATURE_IN(in_libm, name),
                       format(job->arena, "%s%s", name, as_float ? "f" : ""), .widens = as_float};
    for (size_t i = 0; !maths.signature && helper_at(i); i++) {
        if (!equal(helper_at(i)->name, name)) continue;
        maths.build = build_helper_call;
        maths.signature = helper_at(i)->signature;
        maths.name = format(job->arena, "gj.host.%s", name);
    }
    if (as_float && maths.signature)
        maths.signature = strchr(maths.signature, 'd') ? float_form(job, maths.signature) : NULL;
    return maths;
}

static char type_letter(const char *name) {
    if (is_listed(name, "int uint")) return 'i';
    if (is_listed(name, "ll ull")) return 'l';
    return (char)(is_listed(name, "float double") ? *name : 0);
}

/* Such as float2uint. */
static HostMaths find_cast(Job *job, const char *from, const char *to) {
    char source = type_letter(from), result = type_letter(to);
    bool from_float = source == 'f' || source == 'd', to_float = result == 'f' || result == 'd';
    if (!source || !result || !(from_float || to_float)) return (HostMaths){0};
    return (HostMaths){!to_float    ? build_to_integer
                       : from_float ? build_rounded
                                    : build_from_integer,
                       format(job->arena, "%c%c", result, source), .operation = ROUNDED_COPY,
                       .is_signed = *from != 'u' && *to != 'u'};
}

/* Such as fadd, dsqrt or fmaf. */
static HostMaths find_operation(Job *job, const char *name) {
    static const char *const names[] = {"add", "sub", "mul", "div", "rcp", "sqrt"};
    if (is_listed(name, "fma fmaf fmaf_ieee"))
        return (HostMaths){build_rounded, name[3] ? "ffff" : "dddd", .operation = ROUNDED_FMA};
    for (Rounded i = 0; i < COUNT_OF(names) && (*name == 'f' || *name == 'd'); i++) {
        const char *signature = i < ROUNDED_RCP ? "ddd" : "dd";
        if (equal(name + 1, names[i]))
            return (HostMaths){build_rounded, *name == 'f' ? float_form(job, signature) : signature,
                               .operation = i};
    }
    return (HostMaths){0};
}

static HostMaths find_with_rounding(Job *job, const char *name) {
    size_t length = strlen(name);
    const char *mode = length > 3 ? strchr(ROUNDING_LETTERS, name[length - 1]) : NULL;
    if (!mode || !after_prefix(name + length - 3, "_r")) return (HostMaths){0};
    char *stem = copy_bytes(job->arena, name, length - 3), *two = strchr(stem, '2');
    if (two) *two = 0;
    HostMaths maths = two ? find_cast(job, stem, two + 1) : find_operation(job, stem);
    maths.mode = (int)(strlen(ROUNDING_LETTERS) - strlen(mode));
    return maths;
}

/* The signature is NULL for an unknown name, and `build` for one that the runtime defines. */
static HostMaths find_host_maths(Job *job, const char *function) {
    const char *name = after_prefix(function, "__nv_");
    if (!name) return (HostMaths){0};
    for (size_t i = 0; i < COUNT_OF(other_names); i++)
        if (equal(name, other_names[i][0])) name = other_names[i][1];
    if (after_prefix(name, "fast_") && !SIGNATURE_IN(in_runtime, name)) name += strlen("fast_");
    for (size_t i = 0; i < COUNT_OF(as_intrinsic); i++)
        if (equal(name, as_intrinsic[i][0]))
            return (HostMaths){build_native, as_intrinsic[i][1],
                               .name = format(job->arena, "llvm.%s", as_intrinsic[i][2])};
    HostMaths maths = {.signature = SIGNATURE_IN(in_runtime, name)};
    if (!maths.signature)
        maths = (HostMaths){build_same_bits, .signature = SIGNATURE_IN(same_bits, name)};
    if (!maths.signature) maths = find_with_rounding(job, name);
    if (!maths.signature) maths = find_called(job, name, false);
    if (!maths.signature && ends_with(name, "f"))
        maths = find_called(job, copy_bytes(job->arena, name, strlen(name) - 1), true);
    return maths;
}

IrType host_maths_type(Job *job, const char *name) {
    const char *signature = find_host_maths(job, name).signature;
    return signature ? signature_type(job, signature) : NULL;
}

void lower_host_maths(Job *job) {
    FOR_FUNCTIONS (function, job->module) {
        HostMaths maths = find_host_maths(job, name_of(function));
        if (!maths.signature || !maths.build) continue;
        Values calls = calls_to(job, function);
        for (size_t i = 0; i < calls.count; i++) {
            IrValue call = calls.items[i];
            build_before(job, call);
            replace_instruction(
                call, maths.build(job, &maths, llvm.TypeOf(call), arguments_of(job, call)));
        }
    }
}
