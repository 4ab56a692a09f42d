/* libdevice's __nv_ functions, from OpenCL's built-ins. */
#include "steps.h"

/* In both tables, one with a double has a float form too, whose name ends with f. */
static const Family in_opencl[] = {
    {"dd", "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log "
           "log2 log10 log1p logb cbrt erf erfc tgamma lgamma sinpi cospi rsqrt fabs floor ceil "
           "trunc rint"},
    {"ddd", "atan2 pow hypot fmod remainder nextafter fdim"},
    {"ddi", "ldexp"},
};

/* A sum that overflows must not hide a NaN, as an infinite term does. */
#define LENGTH_WITH(w) \
    "m = fmax(fmax(fabs(x), fabs(y)), fmax(fabs(z), fabs(" w ")));" \
    "n = if(and(olt(m, INF), or(uno(x, y), uno(z, " w "))), NAN, hypot(hypot(x, y), hypot(z, " w \
    ")));"

static const char *const by_formula[][3] = {
    {"scalbn", "ddi", "ldexp(x, y)"},
    {"powi", "ddi", "pown(x, y)"},
    {"rcbrt", "dd", "1 / cbrt(x)"},
    {"rhypot", "ddd", "1 / hypot(x, y)"},
    {"norm3d", "dddd", LENGTH_WITH("0") "n"},
    {"rnorm3d", "dddd", LENGTH_WITH("0") "1 / n"},
    {"norm4d", "ddddd", LENGTH_WITH("w") "n"},
    {"rnorm4d", "ddddd", LENGTH_WITH("w") "1 / n"},
    /* In the tail, the error of the scaled argument is put back. */
    {"normcdf", "dd",
     "c = -0.70710678118654752; t = x * c; e = fma(x, c, -t) + x * fma(-c, c, 0.5) * c;"
     "r = erfc(t) / 2; if(and(olt(1, t), olt(0, r)), r - r * e * (2 * t + 1 / t), r)"},
    {"sincos", "vdpp", "s = store(y, sin(x)); store(z, cos(x))"},
    {"sincospi", "vdpp", "s = store(y, sinpi(x)); store(z, cospi(x))"},
    {"modf", "ddp", "t = trunc(x); s = store(y, t); copysign(if(oeq(x, t), 0, x - t), x)"},
    {"frexp", "ddp",
     "e = if(and(one(x, 0), one(fabs(x), INF)), ilogb(x) + 1, 0); s = store(y, e); ldexp(x, -e)"},
    {"ilogb", "id", "if(one(x, 0), ilogb(x), -2147483648)"},
    {"llround", "ld", "round(x)"},
    {"nan", "dp", "NAN"},
    {"signbit", "id", "slt(bits(x), 0)"},
    {"finite", "id", "one(fabs(x), INF)"},
    {"isinf", "id", "oeq(fabs(x), INF)"},
    {"isnan", "id", "uno(x, x)"},
    {"double2loint", "id", "bits(x)"},
    {"double2hiint", "id", "lshr(bits(x), 32)"},
    {"hiloint2double", "dii", "real(or(shl(i64(x), 32), i64(y)))"},
    {"saturatef", "ff", "if(olt(0, x), if(olt(x, 1), x, 1), 0)"},
    {"frsqrt_rn", "ff", "f32(1 / sqrt(f64(x)))"},
    {"fast_sinf", "ff", "native_sin(x)"},
    {"fast_cosf", "ff", "native_cos(x)"},
    {"fast_tanf", "ff", "native_tan(x)"},
    {"fast_tanhf", "ff", "tanh(x)"},
    {"fast_sincosf", "vfpp", "s = store(y, native_sin(x)); store(z, native_cos(x))"},
    {"fast_expf", "ff", "native_exp(x)"},
    {"fast_exp10f", "ff", "native_exp10(x)"},
    {"fast_logf", "ff", "native_log(x)"},
    {"fast_log2f", "ff", "native_log2(x)"},
    {"fast_log10f", "ff", "native_log10(x)"},
    {"fast_powf", "fff", "native_exp2(y * native_log2(x))"},
    {"fast_fdividef", "fff", "native_divide(x, if(olt(0x1p126, fabs(y)), copysign(INF, y), y))"},
    {"mul24", "iii", "ashr(shl(x, 8), 8) * ashr(shl(y, 8), 8)"},
    {"umul24", "iii", "and(x, 0xFFFFFF) * and(y, 0xFFFFFF)"},
    {"mulhi", "iii", "lshr(sext(x) * sext(y), W)"},
    {"umulhi", "iii", "lshr(zext(x) * zext(y), W)"},
    {"mul64hi", "lll", "lshr(sext(x) * sext(y), W)"},
    {"umul64hi", "lll", "lshr(zext(x) * zext(y), W)"},
    {"hadd", "iii", "ashr(sext(x) + sext(y), 1)"},
    {"rhadd", "iii", "ashr(sext(x) + sext(y) + 1, 1)"},
    {"uhadd", "iii", "lshr(zext(x) + zext(y), 1)"},
    {"urhadd", "iii", "lshr(zext(x) + zext(y) + 1, 1)"},
    {"sad", "iiii", "if(slt(x, y), y - x, x - y) + z"},
    {"usad", "iiii", "if(ult(x, y), y - x, x - y) + z"},
    {"ffs", "ii", "W - clz(and(x, -x))"},
    {"ffsll", "il", "W - clz(and(x, -x))"},
    {"byte_perm", "iiii", "gj.permute(x, y, and(z, 0x7777))"},
    {"prmt", "iiii", "gj.permute(x, y, z)"},
};

IrValue build_builtin(Job *job, const char *name, const IrValue *args, size_t count) {
    IrType type = llvm.TypeOf(*args);
    if (after_prefix(name, "gj.")) return build_call(job, name, type, args, count);
    /* OpenCL promises nothing of these, and Intel's have half the bits that CUDA's do. */
    if (after_prefix(name, "native_") && !has_trait(job, HAS_PTX)) name += strlen("native_");
    if (equal(name, "divide")) return llvm.BuildBinOp(job->builder, IR_FDIV, args[0], args[1], "");
    IrValue call =
        build_call(job, format(job->arena, BUILTIN_PREFIX "%s.%s", name, show_type(job, type)),
                   equal(name, "ilogb") ? job->i32 : type, args, count);
    mark_pure(job, callee_of(call));
    add_flag(job, callee_of(call), "speculatable");
    return call;
}

static IrValue build_from_builtin(Job *job, const Maths *maths, IrType result, Values args) {
    (void)result;
    return build_builtin(job, maths->name, args.items, args.count);
}

static IrValue build_from_formula(Job *job, const Maths *maths, IrType result, Values args) {
    IrBuilder b = job->builder;
    if (maths->signature[1] == 'p') *args.items = llvm.ConstNull(result); /* for its type */
    IrValue value = build_formula(job, maths->name, build_builtin, args.items, args.count);
    if (kind_of(result) != IR_INTEGER) return value;
    return kind_of(llvm.TypeOf(value)) == IR_INTEGER
               ? llvm.BuildIntCast2(b, value, result, false, "")
               : llvm.BuildCast(b, IR_FPTOSI, value, result, "");
}

static Maths find_in_tables(const char *name) {
    for (size_t i = 0; i < COUNT_OF(by_formula); i++)
        if (equal(name, by_formula[i][0]))
            return (Maths){build_from_formula, by_formula[i][1], .name = by_formula[i][2]};
    return (Maths){build_from_builtin, SIGNATURE_IN(in_opencl, name), .name = name};
}

static Maths find_opencl_maths(Job *job, const char *name) {
    Maths maths = find_exact_maths(job, name);
    if (maths.signature) return maths.build ? maths : (Maths){0};
    maths = find_in_tables(name);
    if (maths.signature || !ends_with(name, "f")) return maths;
    maths = find_in_tables(copy_bytes(job->arena, name, strlen(name) - 1));
    if (!maths.signature || !strchr(maths.signature, 'd')) return (Maths){0};
    maths.signature = float_form(job, maths.signature);
    return maths;
}

IrType opencl_maths_type(Job *job, const char *name) {
    return maths_type_by(job, name, find_opencl_maths);
}

void lower_opencl_maths(Job *job) {
    lower_maths_by(job, find_opencl_maths);
    link_opencl_runtime(job);
}

/* Rounding a double's quotient or root again gives the right float. */
void choose_divisions(Job *job, IrValue function) {
    bool is_fast = job->request->fast_math && has_trait(job, HAS_PTX);
    if (!is_fast && (has_trait(job, HAS_EXACT_DIVISION) || !has_trait(job, HAS_DOUBLES))) return;
    FOR_INSTRUCTIONS (old, function) {
        bool divides = opcode_of(old) == IR_FDIV;
        if (llvm.TypeOf(old) != job->f32 || !(divides || calls_named(old, "llvm.sqrt."))) continue;
        static const char *const formulas[2][2] = {{"f32(sqrt(f64(x)))", "f32(f64(x) / f64(y))"},
                                                   {"native_sqrt(x)", "native_divide(x, y)"}};
        build_before(job, old);
        replace_instruction(
            old, build_formula(job, formulas[is_fast][divides], build_builtin,
                               VALUES(llvm.GetOperand(old, 0), llvm.GetOperand(old, 1))));
    }
}
