/* Halves, which few devices can compute with, are computed as floats. As on a GPU, every NaN
 * becomes the one with all bits set but the sign. */
#include "steps.h"

static bool is_half_value(IrValue value) { return kind_of(llvm.TypeOf(value)) == IR_HALF; }

static IrValue build_ptx_cast(Job *job, const char *text, const char *constraints, IrType type,
                              IrValue x) {
    IrValue call = build_assembly(job, text, constraints, type, &x, 1);
    mark_pure(job, call);
    return call;
}

static IrValue build_widened(Job *job, IrValue half) {
    if (!is_half_value(half)) return half;
    IrValue bits = build_formula(job, "i32(bits(x))", NULL, &half, 1);
    if (has_trait(job, HAS_PTX))
        return build_ptx_cast(job, "{ .reg .b16 h; cvt.u16.u32 h, $1; cvt.f32.f16 $0, h; }", "=f,r",
                              job->f32, bits);
    return build_formula(
        job,
        "m = and(x, 0x7FFF); s = shl(and(x, 0x8000), 16);"
        "f = if(ult(m, 0x400), bits(f32(m) * 0x1p-24), shl(m, 13) + 0x38000000);"
        "real(if(ult(0x7C00, m), 0x7FFFFFFF, or(s, if(eq(m, 0x7C00), 0x7F800000, f))))",
        NULL, &bits, 1);
}

/* Adding 0.5 leaves a subnormal half in the last bits of a float. */
static IrValue build_narrowed(Job *job, IrValue real) {
    IrValue bits =
        has_trait(job, HAS_PTX)
            ? build_ptx_cast(job, "{ .reg .b16 h; cvt.rn.f16.f32 h, $1; cvt.u32.u16 $0, h; }",
                             "=r,f", job->i32, real)
            : build_formula(
                  job,
                  "m = and(bits(x), 0x7FFFFFFF); s = and(lshr(bits(x), 16), 0x8000);"
                  "n = lshr(m - 0x37FFF001 + and(lshr(m, 13), 1), 13);"
                  "f = if(ult(m, 0x38800000), bits(real(m) + 0.5) - 0x3F000000, n);"
                  "if(ult(0x7F800000, m), 0x7FFF, or(s, if(ult(m, 0x47800000), f, 0x7C00)))",
                  NULL, &real, 1);
    return llvm.BuildBitCast(job->builder, llvm.BuildTrunc(job->builder, bits, job->i16, ""),
                             llvm.HalfTypeInContext(job->context), "");
}

/* Rounding twice is harmless if the first time, whatever is inexact becomes odd. The float is s,
 * and what it lacks is e. */
#define MADE_ODD \
    "b = bits(s); o = if(eq(olt(e, 0), slt(b, 0)), or(b, 1), or(b - 1, 1)); real(if(one(e, 0), o, b))"

static IrValue build_half_call(Job *job, IrValue call, Values args) {
    const char *stem = intrinsic_stem(job, callee_of(call));
    IrType types[] = {llvm.TypeOf(call), job->f32};
    if (equal(stem, "fma"))
        return build_formula(
            job, "p = x * y; s = p + z; t = s - p; e = (p - (s - t)) + (z - t);" MADE_ODD, NULL,
            args.items, args.count);
    if (!ends_with(stem, ".sat"))
        return build_intrinsic(job, format(job->arena, "llvm.%s", stem), args.items, args.count);
    IrValue function = llvm.GetIntrinsicDeclaration(
        job->module, llvm.GetIntrinsicID(callee_of(call)), types, COUNT_OF(types));
    return llvm.BuildCall2(job->builder, llvm.GlobalGetValueType(function), function, args.items, 1,
                           "");
}

static IrValue build_on_floats(Job *job, IrValue old) {
    IrBuilder b = job->builder;
    unsigned opcode = opcode_of(old);
    Values args = operands_of(job, old);
    IrValue *x = args.items;
    for (size_t i = 0; i < args.count; i++) x[i] = build_widened(job, x[i]);
    switch (opcode) {
    case IR_CALL: return build_half_call(job, old, args);
    case IR_FCMP: return llvm.BuildFCmp(b, llvm.GetFCmpPredicate(old), x[0], x[1], "");
    case IR_FNEG: return llvm.BuildFNeg(b, *x, "");
    case IR_FPEXT: return llvm.BuildFPCast(b, *x, llvm.TypeOf(old), "");
    case IR_FPTRUNC:
        return llvm.TypeOf(*x) == job->f32
                   ? *x
                   : build_formula(job, "s = f32(x); e = x - f64(s);" MADE_ODD, NULL, x, 1);
    default:
        return args.count == 2
                   ? llvm.BuildBinOp(b, opcode, x[0], x[1], "")
                   : llvm.BuildCast(b, opcode, *x, is_half_value(old) ? job->f32 : llvm.TypeOf(old),
                                    "");
    }
}

static bool computes_with_halves(IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    bool computes =
        opcode == IR_FNEG || opcode == IR_FCMP || (opcode >= IR_FADD && opcode <= IR_FREM) ||
        (opcode >= IR_FPTOUI && opcode <= IR_FPEXT) || calls_named(instruction, "llvm.");
    return computes &&
           (is_half_value(instruction) || is_half_value(llvm.GetOperand(instruction, 0)));
}

/* For printf, on a device without doubles. A subnormal float is scaled up first. */
static IrValue build_double_bits(Job *job, IrValue cast, IrValue x) {
    (void)cast;
    return build_formula(
        job,
        "t = olt(fabs(x), 0x1p-126); b = i64(bits(if(t, x * 0x1p32, x)));"
        "m = shl(and(b, 0x7FFFFFFF), 29); n = m + shl(896 - 32 * i64(t), 52);"
        "f = if(oeq(x, 0), 0, if(olt(fabs(x), INF), n, or(m, shl(i64(t) + 2047, 52))));"
        "real(or(shl(lshr(b, 31), 63), f))",
        build_builtin, &x, 1);
}

/* This comes before inlining, which drops a conversion to float and back. */
void keep_one_nan(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (cast, function) {
        if (opcode_of(cast) != IR_FPTRUNC || !is_half_value(cast)) continue;
        IrValue x = llvm.GetOperand(cast, 0);
        IrType half = llvm.TypeOf(cast);
        build_before(job, cast);
        IrValue bits = build_formula(job, "if(uno(x, x), 0x7FFF, bits(y))", NULL,
                                     VALUES(x, llvm.BuildFPCast(job->builder, x, half, "")));
        replace_instruction(cast, llvm.BuildBitCast(job->builder, bits, half, ""));
    }
}

void lower_narrow_floats(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (old, function) {
        if (!computes_with_halves(old)) continue;
        build_before(job, old);
        IrValue value = build_on_floats(job, old);
        replace_instruction(old, is_half_value(old) ? build_narrowed(job, value) : value);
    }
    FOR_INSTRUCTIONS (cast, function)
        if (opcode_of(cast) == IR_FPEXT && !has_trait(job, HAS_DOUBLES))
            replace_by_lane(job, cast, build_double_bits);
}
