/* Chooses the instructions that LLVM would get wrong, or make slowly. */
#include "gpu.h"

static IrValue build_assembly(Job *job, const char *text, const char *constraints, IrType result,
                              const IrValue *operands, size_t count) {
    IrType *types = NEW(job->arena, IrType, count);
    for (size_t i = 0; i < count; i++) types[i] = llvm.TypeOf(operands[i]);
    IrType type = llvm.FunctionType(result, types, (unsigned)count, false);
    IrValue assembly =
        llvm.ConstInlineAsm(type, text, constraints, ends_with(constraints, "~{memory}"), false);
    return llvm.BuildCall2(job->builder, type, assembly, (IrValue *)operands, (unsigned)count, "");
}

/* Some LLVMs simplify these conversions to ones that round to nearest. */
void keep_rounding_to_zero(Job *job) {
    static const char *const conversions[][3] = {
        {"i2f", "f32.s32", "=f,r"},   {"ui2f", "f32.u32", "=f,r"}, {"ll2f", "f32.s64", "=f,l"},
        {"ull2f", "f32.u64", "=f,l"}, {"ll2d", "f64.s64", "=d,l"}, {"ull2d", "f64.u64", "=d,l"}};
    for (size_t i = 0; i < COUNT_OF(conversions); i++) {
        IrValue function =
            find_function(job, format(job->arena, "llvm.nvvm.%s.rz", conversions[i][0]));
        Values calls = calls_to(job, function);
        for (size_t c = 0; c < calls.count; c++) {
            IrValue call = calls.items[c];
            const char *text = format(job->arena, "cvt.rz.%s $0, $1;", conversions[i][1]);
            build_before(job, call);
            replace_instruction(call,
                                build_assembly(job, text, conversions[i][2], llvm.TypeOf(call),
                                               VALUES(llvm.GetOperand(call, 0))));
        }
    }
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

/* LLVM 15 cannot do this, and up to 18 it makes a loop. */
void add_halves_atomically(Job *job, IrValue function) {
    IrBuilder b = job->builder;
    FOR_INSTRUCTIONS (old, function) {
        if (opcode_of(old) != IR_ATOMIC_RMW || kind_of(llvm.TypeOf(old)) != IR_HALF ||
            llvm.GetAtomicRMWBinOp(old) != IR_RMW_FADD)
            continue;
        if (job->sm < 70)
            stop(job, "atomicAdd on a half needs sm_70, but the target is sm_%d", job->sm);
        build_before(job, old);
        IrValue was =
            build_assembly(job, "atom.add.noftz.f16 $0, [$1], $2;", "=h,l,h,~{memory}", job->i16,
                           VALUES(llvm.BuildPointerCast(b, address_of(old), job->ptr, ""),
                                  llvm.BuildBitCast(b, llvm.GetOperand(old, 1), job->i16, "")));
        replace_instruction(old, llvm.BuildBitCast(b, was, llvm.TypeOf(old), ""));
    }
}

/* LLVM would copy a float4 in two halves, though one instruction moves it whole. */
static void widen_copy(Job *job, IrValue copy) {
    enum { WIDEST = 16, MOST_BYTES = 128 };
    const IrValue *x = arguments_of(job, copy).items;
    uint64_t bytes = is_small_constant(x[2]) ? llvm.ConstIntGetZExtValue(x[2]) : 1;
    if (bytes % WIDEST || bytes > MOST_BYTES || !llvm.IsNull(x[3]) ||
        promised_alignment(copy, 0) < WIDEST || promised_alignment(copy, 1) < WIDEST)
        return;
    IrValue parts[MOST_BYTES / WIDEST] = {0};
    build_before(job, copy);
    for (uint64_t at = 0; at < bytes; at += WIDEST)
        parts[at / WIDEST] =
            llvm.BuildLoad2(job->builder, llvm.VectorType(job->i32, 4),
                            build_offset(job, x[1], const_i64(job, (int64_t)at)), "");
    for (uint64_t at = 0; at < bytes; at += WIDEST)
        llvm.BuildStore(job->builder, parts[at / WIDEST],
                        build_offset(job, x[0], const_i64(job, (int64_t)at)));
    llvm.InstructionEraseFromParent(copy);
}

void widen_copies(Job *job) {
    FOR_FUNCTIONS (function, job->module) {
        Values copies =
            calls_to(job, after_prefix(name_of(function), "llvm.memcpy.") ? function : NULL);
        for (size_t i = 0; i < copies.count; i++) widen_copy(job, copies.items[i]);
    }
}
