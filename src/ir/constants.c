/* Turns constants that are built on a variable's address into instructions, so that later steps
 * meet the variable only as a plain operand. */
#include "ir.h"

typedef struct Expansion {
    Job *job;
    bool (*is_wanted)(IrValue variable);
    Map done; /* constant -> what stands for it in this function */
} Expansion;

static IrValue build_aggregate(Job *job, IrType type, Values parts) {
    IrValue whole = llvm.GetUndef(type);
    for (unsigned i = 0; i < parts.count; i++)
        whole = kind_of(type) == IR_VECTOR
                    ? llvm.BuildInsertElement(job->builder, whole, parts.items[i],
                                              const_i32(job, i), "")
                    : llvm.BuildInsertValue(job->builder, whole, parts.items[i], i, "");
    return whole;
}

static IrValue build_like(Job *job, IrValue constant, Values parts) {
    IrValue *x = parts.items;
    unsigned opcode = opcode_of(constant);
    if (!opcode) return build_aggregate(job, llvm.TypeOf(constant), parts);
    if (opcode == IR_GETELEMENTPTR)
        return llvm.BuildGEP2(job->builder, llvm.GetGEPSourceElementType(constant), x[0], x + 1,
                              (unsigned)parts.count - 1, "");
    if (opcode == IR_SELECT) return llvm.BuildSelect(job->builder, x[0], x[1], x[2], "");
    if (opcode == IR_ICMP)
        return llvm.BuildICmp(job->builder, llvm.GetICmpPredicate(constant), x[0], x[1], "");
    if (parts.count == 1)
        return llvm.BuildCast(job->builder, opcode, x[0], llvm.TypeOf(constant), "");
    if (opcode < IR_ADD || opcode > IR_XOR)
        stop(job, "this use of an address is not supported: %s", show_value(job, constant));
    return llvm.BuildBinOp(job->builder, opcode, x[0], x[1], "");
}

static IrValue expand_constant(Expansion *e, IrValue constant) {
    IrValue result = map_get(&e->done, constant);
    if (result) return result;
    if (llvm.IsAGlobalVariable(constant) && e->is_wanted(constant)) {
        /* The builder would fold anything made of constants alone. */
        result = llvm.BuildFreeze(e->job->builder, constant, "");
    } else if (llvm.IsAGlobalValue(constant) || !llvm.GetNumOperands(constant)) {
        return constant;
    } else {
        Values parts = {0};
        bool changed = false;
        for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(constant); i++) {
            IrValue part = expand_constant(e, llvm.GetOperand(constant, i));
            changed |= part != llvm.GetOperand(constant, i);
            PUSH(e->job->arena, parts, part);
        }
        result = changed ? build_like(e->job, constant, parts) : constant;
    }
    map_put(&e->done, constant, result);
    return result;
}

void expand_constants(Job *job, IrValue function, bool (*is_wanted)(IrValue variable)) {
    Expansion expansion = {job, is_wanted, {.arena = job->arena}};
    build_before(job, first_instruction(function));
    FOR_INSTRUCTIONS (instruction, function) {
        for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(instruction); i++) {
            IrValue operand = llvm.GetOperand(instruction, i);
            if (llvm.IsAConstant(operand))
                llvm.SetOperand(instruction, i, expand_constant(&expansion, operand));
        }
    }
}
