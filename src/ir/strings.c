/* Finds the literal strings behind pointers. */
#include "ir.h"

static bool has_only_zero_indices(IrValue address) {
    for (int i = 1; i < llvm.GetNumOperands(address); i++)
        if (!llvm.IsNull(llvm.GetOperand(address, (unsigned)i))) return false;
    return true;
}

const char *constant_string(Job *job, IrValue pointer) {
    while (opcode_of(pointer) == IR_ADDRSPACECAST || opcode_of(pointer) == IR_BITCAST ||
           (opcode_of(pointer) == IR_GETELEMENTPTR && has_only_zero_indices(pointer)) ||
           calls_named(pointer, "llvm.nvvm.ptr."))
        pointer = llvm.GetOperand(pointer, 0);
    IrValue value = llvm.IsAGlobalVariable(pointer) ? llvm.GetInitializer(pointer) : NULL;
    if (value && kind_of(llvm.TypeOf(value)) == IR_STRUCT && llvm.GetNumOperands(value) == 1)
        value = llvm.GetOperand(value, 0);
    if (value && llvm.IsGlobalConstant(pointer) && llvm.IsNull(value)) return "";
    if (!value || !llvm.IsGlobalConstant(pointer) || !llvm.IsAConstantDataSequential(value) ||
        !llvm.IsConstantString(value))
        return NULL;
    size_t length = 0;
    const char *bytes = llvm.GetAsString(value, &length);
    return copy_bytes(job->arena, bytes, length);
}

/* The C API has no getter for this before LLVM 18. */
static bool add_literals(Job *job, Map *seen, Values *literals, IrValue format) {
    unsigned opcode = llvm.GetInstructionOpcode(format);
    if (!map_add(seen, format)) return true;
    if (opcode != IR_PHI && opcode != IR_SELECT) {
        PUSH(job->arena, *literals, format);
        return llvm.IsAConstant(format) && constant_string(job, format);
    }
    for (unsigned i = opcode == IR_SELECT; i < (unsigned)llvm.GetNumOperands(format); i++)
        if (!add_literals(job, seen, literals, llvm.GetOperand(format, i))) return false;
    return true;
}

Values literal_formats(Job *job, IrValue format) {
    Values literals = {0};
    if (constant_string(job, format))
        PUSH(job->arena, literals, format);
    else if (!add_literals(job, &(Map){.arena = job->arena}, &literals, format))
        literals.count = 0;
    return literals;
}
