/* Forms fused multiply-adds, as nvcc does by default. Doing it here, and letting no back end add
 * its own, makes a kernel round the same way on every device. */
#include "lower.h"

static bool is_sum(IrValue value) {
    return opcode_of(value) == IR_FADD || opcode_of(value) == IR_FSUB;
}

static bool is_only_summed(IrValue value) {
    FOR_USERS (user, value) {
        bool fits = opcode_of(user) == IR_FNEG
                        ? is_only_summed(user)
                        : is_sum(user) && llvm.GetOperand(user, 0) != llvm.GetOperand(user, 1);
        if (!fits) return false;
    }
    return true;
}

static bool is_negation(IrValue value) { return llvm.GetInstructionOpcode(value) == IR_FNEG; }

/* A product that is also wanted for itself stays rounded everywhere. */
static bool can_fuse(IrValue term) {
    IrValue product = is_negation(term) ? llvm.GetOperand(term, 0) : term;
    return llvm.GetInstructionOpcode(product) == IR_FMUL && is_only_summed(product);
}

/* A new sum has none of the flags that would let a back end fuse it. */
static void keep_unfused(Job *job, IrValue sum) {
    IrValue x = llvm.GetOperand(sum, 0), y = llvm.GetOperand(sum, 1);
    if (opcode_of(x) != IR_FMUL && opcode_of(y) != IR_FMUL) return;
    replace_instruction(sum, llvm.BuildBinOp(job->builder, opcode_of(sum), x, y, ""));
}

static void fuse_sum(Job *job, IrValue sum) {
    unsigned side = can_fuse(llvm.GetOperand(sum, 0)) ? 0 : 1;
    IrValue product = llvm.GetOperand(sum, side), addend = llvm.GetOperand(sum, 1 - side);
    build_before(job, sum);
    if (!can_fuse(product)) {
        keep_unfused(job, sum);
        return;
    }
    bool is_negated = is_negation(product);
    if (is_negated) product = llvm.GetOperand(product, 0);
    IrValue x = llvm.GetOperand(product, 0), y = llvm.GetOperand(product, 1);
    if (is_negated) x = llvm.BuildFNeg(job->builder, x, "");
    if (opcode_of(sum) == IR_FSUB) {
        IrValue *subtracted = side ? &x : &addend;
        *subtracted = llvm.BuildFNeg(job->builder, *subtracted, "");
    }
    replace_instruction(sum, build_intrinsic(job, "llvm.fma", VALUES(x, y, addend)));
}

void fuse_multiply_adds(Job *job) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (instruction, function) {
            IrType type = scalar_type(llvm.TypeOf(instruction));
            bool can_be_fused = type == job->f32 || type == job->f64 || kind_of(type) == IR_HALF;
            if (can_be_fused && is_sum(instruction)) fuse_sum(job, instruction);
        }
    }
}
