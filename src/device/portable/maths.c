/* Those of libdevice's __nv_ functions that are an instruction or two of plain IR. */
#include "portable.h"

static IrValue build_native(Job *job, const Maths *maths, IrType result, Values args) {
    if (is_listed(maths->name, "llvm.ctlz llvm.abs"))
        PUSH(job->arena, args, llvm.ConstNull(job->i1));
    IrValue value = build_intrinsic(job, maths->name, args.items, args.count);
    return kind_of(result) == IR_INTEGER
               ? llvm.BuildIntCast2(job->builder, value, result, false, "")
               : value;
}

static IrValue build_same_bits(Job *job, const Maths *maths, IrType result, Values args) {
    (void)maths;
    return llvm.BuildBitCast(job->builder, args.items[0], result, "");
}

static IrValue build_to_integer(Job *job, const Maths *maths, IrType result, Values args) {
    static const char *const rounders[] = {"llvm.rint", "llvm.trunc", "llvm.floor", "llvm.ceil"};
    IrValue whole = build_intrinsic(job, rounders[maths->mode], args.items, 1);
    return llvm.BuildCast(job->builder, maths->is_signed ? IR_FPTOSI : IR_FPTOUI, whole, result,
                          "");
}

static IrValue build_nearest(Job *job, const Maths *maths, IrType result, Values args) {
    static const unsigned opcodes[] = {IR_FADD, IR_FSUB, IR_FMUL, IR_FDIV};
    IrValue *x = args.items;
    switch (maths->operation) {
    case ROUNDED_RCP:
        return llvm.BuildBinOp(job->builder, IR_FDIV, llvm.ConstReal(result, 1), *x, "");
    case ROUNDED_SQRT: return build_intrinsic(job, "llvm.sqrt", x, 1);
    case ROUNDED_FMA: return build_intrinsic(job, "llvm.fma", x, 3);
    case ROUNDED_COPY: return llvm.BuildFPCast(job->builder, *x, result, "");
    case ROUNDED_INTEGER:
        return llvm.BuildCast(job->builder, maths->is_signed ? IR_SITOFP : IR_UITOFP, *x, result,
                              "");
    default: return llvm.BuildBinOp(job->builder, opcodes[maths->operation], x[0], x[1], "");
    }
}

/* Reading the names */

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

static const char *const other_names[][2] = {{"llrint", "double2ll_rn"}, {"llrintf", "float2ll_rn"},
                                             {"isnand", "isnan"},        {"isinfd", "isinf"},
                                             {"isfinited", "finite"},    {"signbitd", "signbit"}};

const char *family_signature(const Family *families, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (is_listed(name, families[i].names)) return families[i].signature;
    return NULL;
}

const char *float_form(Job *job, const char *signature) {
    char *copy = format(job->arena, "%s", signature);
    for (char *at = copy; (at = strchr(at, 'd')) != NULL;) *at = 'f';
    return copy;
}

static char type_letter(const char *name) {
    if (is_listed(name, "int uint")) return 'i';
    if (is_listed(name, "ll ull")) return 'l';
    return (char)(is_listed(name, "float double") ? *name : 0);
}

/* Such as float2uint. */
static Maths find_cast(Job *job, const char *from, const char *to) {
    char source = type_letter(from), result = type_letter(to);
    bool from_float = source == 'f' || source == 'd', to_float = result == 'f' || result == 'd';
    if (!source || !result || !(from_float || to_float)) return (Maths){0};
    return (Maths){to_float ? build_nearest : build_to_integer,
                   format(job->arena, "%c%c", result, source),
                   .operation = from_float ? ROUNDED_COPY : ROUNDED_INTEGER,
                   .is_signed = *from != 'u' && *to != 'u'};
}

/* Such as fadd, dsqrt or fmaf. */
static Maths find_operation(Job *job, const char *name) {
    static const char *const names[] = {"add", "sub", "mul", "div", "rcp", "sqrt"};
    if (is_listed(name, "fma fmaf fmaf_ieee"))
        return (Maths){build_nearest, name[3] ? "ffff" : "dddd", .operation = ROUNDED_FMA};
    for (Rounded i = 0; i < COUNT_OF(names) && (*name == 'f' || *name == 'd'); i++) {
        const char *signature = i < ROUNDED_RCP ? "ddd" : "dd";
        if (equal(name + 1, names[i]))
            return (Maths){build_nearest, *name == 'f' ? float_form(job, signature) : signature,
                           .operation = i};
    }
    return (Maths){0};
}

static Maths find_with_rounding(Job *job, const char *name) {
    size_t length = strlen(name);
    const char *mode = length > 3 ? strchr(ROUNDING_LETTERS, name[length - 1]) : NULL;
    if (!mode || !after_prefix(name + length - 3, "_r")) return (Maths){0};
    char *stem = copy_bytes(job->arena, name, length - 3), *two = strchr(stem, '2');
    if (two) *two = 0;
    Maths maths = two ? find_cast(job, stem, two + 1) : find_operation(job, stem);
    maths.mode = (int)(strlen(ROUNDING_LETTERS) - strlen(mode));
    if (maths.mode && maths.build == build_nearest) maths.build = NULL;
    return maths;
}

Maths find_exact_maths(Job *job, const char *name) {
    for (size_t i = 0; i < COUNT_OF(as_intrinsic); i++)
        if (equal(name, as_intrinsic[i][0]))
            return (Maths){build_native, as_intrinsic[i][1],
                           .name = format(job->arena, "llvm.%s", as_intrinsic[i][2])};
    const char *signature = SIGNATURE_IN(same_bits, name);
    return signature ? (Maths){build_same_bits, .signature = signature}
                     : find_with_rounding(job, name);
}

static Maths maths_of_function(Job *job, const char *function, FindMaths find) {
    const char *name = after_prefix(function, "__nv_");
    for (size_t i = 0; name && i < COUNT_OF(other_names); i++)
        if (equal(name, other_names[i][0])) name = other_names[i][1];
    return name ? find(job, name) : (Maths){0};
}

IrType maths_type_by(Job *job, const char *function, FindMaths find) {
    const char *signature = maths_of_function(job, function, find).signature;
    return signature ? signature_type(job, signature) : NULL;
}

void lower_maths_by(Job *job, FindMaths find) {
    FOR_FUNCTIONS (function, job->module) {
        Maths maths = maths_of_function(job, name_of(function), find);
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
