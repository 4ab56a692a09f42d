/* Chooses the instructions that LLVM would get wrong, or make slowly. */
#include "ptx.h"

IrValue build_assembly(Job *job, const char *text, const char *constraints, IrType result,
                       const IrValue *operands, size_t count) {
    IrType *types = NEW(job->arena, IrType, count);
    for (size_t i = 0; i < count; i++) types[i] = llvm.TypeOf(operands[i]);
    IrType type = llvm.FunctionType(result, types, (unsigned)count, false);
    IrValue assembly =
        llvm.ConstInlineAsm(type, text, constraints, ends_with(constraints, "~{memory}"), false);
    return llvm.BuildCall2(job->builder, type, assembly, (IrValue *)operands, (unsigned)count, "");
}

/* LLVM would drop a conversion to float and back, though that makes every NaN the same one. */
void keep_rounding_to_half(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (cast, function) {
        if (opcode_of(cast) != IR_FPTRUNC || kind_of(llvm.TypeOf(cast)) != IR_HALF) continue;
        IrValue value = llvm.GetOperand(cast, 0);
        if (llvm.TypeOf(value) != job->f32) continue;
        build_before(job, cast);
        value = build_assembly(job, "cvt.rn.f16.f32 $0, $1;", "=h,f", job->i16, VALUES(value));
        replace_instruction(cast, llvm.BuildBitCast(job->builder, value, llvm.TypeOf(cast), ""));
    }
}

void choose_fast_tanh(Job *job) {
    Values calls = calls_to(job, find_function(job, "__nv_fast_tanhf"));
    for (size_t i = 0; i < calls.count; i++) {
        IrValue x = llvm.GetOperand(calls.items[i], 0);
        build_before(job, calls.items[i]);
        replace_instruction(calls.items[i], job->notes->sm >= 75 && job->notes->ptx >= 70
                                                ? build_assembly(job, "tanh.approx.f32 $0, $1;",
                                                                 "=f,f", job->f32, &x, 1)
                                                : build_call(job, "__nv_tanhf", job->f32, &x, 1));
    }
}

/* PTX's own shift stops at the width, so it needs no guard. */
static IrValue build_shift(Job *job, unsigned opcode, IrValue x, IrValue count) {
    bool is_long = llvm.TypeOf(x) == job->i64;
    const char *name = opcode == IR_SHL ? "shl.b" : opcode == IR_LSHR ? "shr.u" : "shr.s";
    return build_assembly(job, format(job->arena, "%s%d $0, $1, $2;", name, is_long ? 64 : 32),
                          is_long ? "=l,l,r" : "=r,r,r", llvm.TypeOf(x),
                          VALUES(x, llvm.BuildIntCast2(job->builder, count, job->i32, false, "")));
}

static IrValue build_funnel(Job *job, IrValue call) {
    IrBuilder b = job->builder;
    const IrValue *x = arguments_of(job, call).items;
    IrValue count = llvm.BuildAnd(b, x[2], const_i64(job, 63), "");
    IrValue rest = llvm.BuildSub(b, const_i64(job, 64), count, "");
    bool goes_left = calls_named(call, "llvm.fshl.");
    return llvm.BuildOr(b, build_shift(job, IR_SHL, x[0], goes_left ? count : rest),
                        build_shift(job, IR_LSHR, x[1], goes_left ? rest : count), "");
}

/* LLVM 22 makes a signed widening product of this, though its factor is not a positive number. */
static bool scales_by_top_bit(IrValue value) {
    unsigned opcode = opcode_of(value);
    if ((opcode != IR_SHL && opcode != IR_MUL) || !is_small_constant(llvm.GetOperand(value, 1)))
        return false;
    uint64_t top = llvm.GetIntTypeWidth(llvm.TypeOf(value)) - 1;
    return llvm.ConstIntGetZExtValue(llvm.GetOperand(value, 1)) ==
           (opcode == IR_SHL ? top : (uint64_t)1 << top);
}

/* Before LLVM 21 the back end takes this for a field without a sign. It makes a mask of two shifts,
 * too. */
static bool shifts_masked_sign(IrValue value) {
    if (llvm.version >= 21 || opcode_of(value) != IR_ASHR ||
        !is_small_constant(llvm.GetOperand(value, 1)))
        return false;
    unsigned source = opcode_of(llvm.GetOperand(value, 0));
    return source == IR_AND || source == IR_SHL;
}

/* Before LLVM 20 a rotation of 64 bits loses the mask of its count, and the back end would find one
 * in any two shifts. */
void choose_shifts(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (old, function) {
        IrType type = llvm.TypeOf(old);
        bool is_word = type == job->i32 || type == job->i64;
        IrValue shift = !is_word ? NULL : shifts_masked_sign(old) ? old : guarded_shift(old);
        bool may_rotate = llvm.version < 20 && type == job->i64;
        bool funnels = calls_named(old, "llvm.fshl.") || calls_named(old, "llvm.fshr.");
        build_before(job, old);
        if (shift)
            replace_instruction(old, build_shift(job, opcode_of(shift), llvm.GetOperand(shift, 0),
                                                 llvm.GetOperand(shift, 1)));
        else if (may_rotate && funnels && !llvm.IsAConstantInt(llvm.GetOperand(old, 2)))
            replace_instruction(old, build_funnel(job, old));
        else if (scales_by_top_bit(old))
            replace_instruction(old, llvm.BuildBinOp(job->builder, opcode_of(old),
                                                     llvm.GetOperand(old, 0),
                                                     llvm.GetOperand(old, 1), ""));
    }
    FOR_INSTRUCTIONS (old, function) {
        if (llvm.version >= 20 || llvm.TypeOf(old) != job->i64 || opcode_of(old) != IR_LSHR ||
            llvm.IsAConstantInt(llvm.GetOperand(old, 1)))
            continue;
        build_before(job, old);
        replace_instruction(
            old, build_shift(job, IR_LSHR, llvm.GetOperand(old, 0), llvm.GetOperand(old, 1)));
    }
}
