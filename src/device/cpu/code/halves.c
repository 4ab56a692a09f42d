/* Gives halves the rounding and the NaN that they have on a GPU. */
#include "host.h"

static bool holds_halves(IrValue value) {
    return kind_of(scalar_type(llvm.TypeOf(value))) == IR_HALF;
}

static IrType shaped_like(IrValue value, IrType scalar) {
    IrType type = llvm.TypeOf(value);
    return kind_of(type) == IR_VECTOR ? llvm.VectorType(scalar, llvm.GetVectorSize(type)) : scalar;
}

/* The host would go through float, and so round twice. */
static IrValue round_to_halves(Job *job, IrValue doubles, IrType type) {
    IrBuilder b = job->builder;
    if (kind_of(type) != IR_VECTOR) {
        IrValue bits = build_call(job, "gj.host.to_half", job->i32, &doubles, 1);
        bits = llvm.BuildTrunc(b, bits, job->i16, "");
        return llvm.BuildBitCast(b, bits, type, "");
    }
    IrValue halves = llvm.GetUndef(type);
    for (unsigned i = 0; i < llvm.GetVectorSize(type); i++) {
        IrValue lane = llvm.BuildExtractElement(b, doubles, const_i32(job, i), "");
        halves = llvm.BuildInsertElement(b, halves, round_to_halves(job, lane, scalar_type(type)),
                                         const_i32(job, i), "");
    }
    return halves;
}

static IrValue build_half_fma(Job *job, IrValue call) {
    Values args = arguments_of(job, call);
    for (size_t i = 0; i < args.count; i++)
        args.items[i] =
            llvm.BuildFPExt(job->builder, args.items[i], shaped_like(call, job->f64), "");
    return round_to_halves(job, build_intrinsic(job, "llvm.fma", args.items, args.count),
                           llvm.TypeOf(call));
}

/* Where halves are involved a GPU has one NaN, with every bit set but the sign. */
static IrValue with_one_nan(Job *job, IrValue value) {
    IrBuilder b = job->builder;
    IrType type = llvm.TypeOf(value);
    unsigned bits = (unsigned)llvm.SizeOfTypeInBits(job->layout, scalar_type(type));
    IrValue nan = splat(job, shaped_like(value, llvm.IntTypeInContext(job->context, bits)),
                        UINT64_MAX >> (65 - bits));
    IrValue is_nan = llvm.BuildFCmp(b, IR_REAL_UNO, value, value, "");
    return llvm.BuildBitCast(
        b, llvm.BuildSelect(b, is_nan, nan, llvm.BuildBitCast(b, value, llvm.TypeOf(nan), ""), ""),
        type, "");
}

/* This comes before inlining, which drops a conversion to float and back. */
void tame_half_casts(Job *job) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (cast, function) {
            unsigned opcode = opcode_of(cast);
            if (opcode != IR_FPTRUNC && opcode != IR_FPEXT) continue;
            IrValue x = llvm.GetOperand(cast, 0);
            IrType type = llvm.TypeOf(cast);
            if (!holds_halves(cast) && !holds_halves(x)) continue;
            build_before(job, cast);
            replace_instruction(
                cast, scalar_type(llvm.TypeOf(x)) == job->f64
                          ? round_to_halves(job, x, type)
                          : with_one_nan(job, llvm.BuildFPCast(job->builder, x, type, "")));
        }
    }
}

/* This comes after products are fused. */
void tame_half_arithmetic(Job *job) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (old, function) {
            unsigned opcode = opcode_of(old);
            if (!holds_halves(old)) continue;
            build_before(job, old);
            if (calls_named(old, "llvm.fma."))
                replace_instruction(old, build_half_fma(job, old));
            else if (opcode == IR_FADD || opcode == IR_FSUB || opcode == IR_FMUL ||
                     opcode == IR_FDIV)
                replace_instruction(
                    old,
                    with_one_nan(job, llvm.BuildBinOp(job->builder, opcode, llvm.GetOperand(old, 0),
                                                      llvm.GetOperand(old, 1), "")));
        }
    }
}
