/* How unset bits pass through arithmetic. Casts, masks and shifts keep them apart, since bit-fields
 * and small structs are made so. Of anything else, one unset bit spoils the whole result. */
#include "instrument.h"

IrType shadow_type(Job *job, IrType type) {
    if (kind_of(type) == IR_VECTOR)
        return llvm.VectorType(shadow_type(job, llvm.GetElementType(type)),
                               llvm.GetVectorSize(type));
    if (kind_of(type) == IR_STRUCT || kind_of(type) == IR_ARRAY) return job->i1;
    return llvm.IntTypeInContext(job->context, (unsigned)llvm.SizeOfTypeInBits(job->layout, type));
}

IrValue bits_or_zero(Job *job, Shadow shadow, IrType value_type) {
    return shadow.bits ? shadow.bits : llvm.ConstNull(shadow_type(job, value_type));
}

IrValue build_any(Job *job, IrValue bits) {
    IrType whole = llvm.IntTypeInContext(
        job->context, (unsigned)llvm.SizeOfTypeInBits(job->layout, llvm.TypeOf(bits)));
    return llvm.BuildIsNotNull(job->builder, llvm.BuildBitCast(job->builder, bits, whole, ""), "");
}

IrValue build_all_if(Job *job, IrValue truth, IrType value_type) {
    IrType type = shadow_type(job, value_type);
    return llvm.BuildSelect(job->builder, truth, llvm.ConstAllOnes(type), llvm.ConstNull(type), "");
}

bool passes_shadow_on(IrValue instruction) {
    if (!llvm.GetFirstUse(instruction)) return false;
    if (opcode_of(instruction) != IR_CALL)
        return !is_memory_access(instruction) && opcode_of(instruction) != IR_ALLOCA;
    if (calls_named(instruction, "llvm.nvvm.atomic.") || calls_named(instruction, "llvm.nvvm.ld"))
        return false;
    return calls_named(instruction, "llvm.") || calls_named(instruction, "__nv_") ||
           (callee_of(instruction) && is_pure(callee_of(instruction)));
}

Shadow shadow_of(const Map *shadows, IrValue value) {
    const Shadow *known = map_get(shadows, value);
    return known ? *known : (Shadow){0};
}

/* A bit that is set decides an `and` if it is zero, and an `or` if it is one. */
static IrValue build_masked(Job *job, IrValue instruction, const IrValue *bits) {
    IrBuilder b = job->builder;
    IrValue lets_through[2];
    for (unsigned i = 0; i < 2; i++) {
        IrValue x = llvm.GetOperand(instruction, i);
        lets_through[i] = llvm.BuildOr(
            b, bits[i], opcode_of(instruction) == IR_OR ? llvm.BuildNot(b, x, "") : x, "");
    }
    return llvm.BuildOr(b, llvm.BuildAnd(b, bits[0], lets_through[1], ""),
                        llvm.BuildAnd(b, bits[1], lets_through[0], ""), "");
}

/* Gives NULL where there is no exact rule. Sets a bit in *exact for each operand that it covers. */
static IrValue build_exact(Job *job, IrValue instruction, const IrValue *bits, unsigned *exact) {
    IrBuilder b = job->builder;
    IrType type = shadow_type(job, llvm.TypeOf(instruction));
    unsigned opcode = opcode_of(instruction);
    *exact = opcode == IR_SELECT ? 6
             : opcode == IR_AND || opcode == IR_OR || opcode == IR_XOR || opcode == IR_INSERTELEMENT
                 ? 3
                 : 1;
    switch (opcode) {
    case IR_AND:
    case IR_OR: return build_masked(job, instruction, bits);
    case IR_XOR: return llvm.BuildOr(b, bits[0], bits[1], "");
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return llvm.BuildFreeze(
            b, llvm.BuildBinOp(b, opcode, bits[0], llvm.GetOperand(instruction, 1), ""), "");
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT: return llvm.BuildCast(b, opcode, bits[0], type, "");
    case IR_BITCAST:
    case IR_FREEZE: return llvm.BuildBitCast(b, bits[0], type, "");
    case IR_SELECT:
        return llvm.BuildSelect(b, llvm.GetOperand(instruction, 0), bits[1], bits[2], "");
    case IR_INSERTELEMENT:
        return llvm.BuildInsertElement(b, bits[0], bits[1], llvm.GetOperand(instruction, 2), "");
    case IR_EXTRACTELEMENT:
        return llvm.BuildExtractElement(b, bits[0], llvm.GetOperand(instruction, 1), "");
    default: *exact = 0; return NULL;
    }
}

Shadow build_shadow(Job *job, const Map *shadows, IrValue instruction) {
    IrBuilder b = job->builder;
    IrType type = llvm.TypeOf(instruction);
    unsigned count = opcode_of(instruction) == IR_CALL ? llvm.GetNumArgOperands(instruction)
                                                       : (unsigned)llvm.GetNumOperands(instruction),
             exact = 0;
    IrValue bits[3] = {0};
    for (unsigned i = 0; i < count && i < COUNT_OF(bits) && opcode_of(instruction) != IR_CALL; i++)
        bits[i] = bits_or_zero(job, shadow_of(shadows, llvm.GetOperand(instruction, i)),
                               llvm.TypeOf(llvm.GetOperand(instruction, i)));
    Shadow result = {build_exact(job, instruction, bits, &exact), NULL};
    for (unsigned i = count; i--;) {
        Shadow operand = shadow_of(shadows, llvm.GetOperand(instruction, i));
        if (!operand.bits) continue;
        IrValue any = build_any(job, operand.bits);
        result.source = result.source ? llvm.BuildSelect(b, any, operand.source, result.source, "")
                                      : operand.source;
        if (i < COUNT_OF(bits) && exact >> i & 1) continue;
        IrValue all = build_all_if(job, any, type);
        result.bits = result.bits ? llvm.BuildOr(b, result.bits, all, "") : all;
    }
    return result.source ? result : (Shadow){0};
}
