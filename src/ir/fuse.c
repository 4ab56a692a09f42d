/* Forms fused multiply-adds, as nvcc does by default. Doing it here, and letting no back end add
 * its own, makes a kernel round the same way on every device. */
#include "ir.h"

static bool is_sum(IrValue value) {
    return opcode_of(value) == IR_FADD || opcode_of(value) == IR_FSUB;
}

/* A product that is also wanted for itself stays rounded everywhere. */
static bool can_fuse(IrValue product) {
    if (llvm.GetInstructionOpcode(product) != IR_FMUL) return false;
    FOR_USERS (user, product)
        if (!is_sum(user) || llvm.GetOperand(user, 0) == llvm.GetOperand(user, 1)) return false;
    return true;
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
    IrValue x = llvm.GetOperand(product, 0), y = llvm.GetOperand(product, 1);
    if (opcode_of(sum) == IR_FSUB) {
        IrValue *subtracted = side ? &x : &addend;
        *subtracted = llvm.BuildFNeg(job->builder, *subtracted, "");
    }
    replace_instruction(sum, build_intrinsic(job, "llvm.fma", VALUES(x, y, addend)));
}

/* A pair of halves passes from one operation to the next as an integer. */
static void skip_round_trip(IrValue cast) {
    IrValue inner = llvm.GetOperand(cast, 0);
    if (llvm.GetInstructionOpcode(inner) != IR_BITCAST) return;
    IrValue source = llvm.GetOperand(inner, 0);
    if (llvm.TypeOf(source) != llvm.TypeOf(cast) || kind_of(llvm.TypeOf(cast)) != IR_VECTOR) return;
    replace_instruction(cast, source);
    if (!llvm.GetFirstUse(inner)) llvm.SetOperand(inner, 0, llvm.GetUndef(llvm.TypeOf(source)));
}

void fuse_multiply_adds(Job *job) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (instruction, function) {
            IrType type = scalar_type(llvm.TypeOf(instruction));
            if (type != job->f32 && type != job->f64 && kind_of(type) != IR_HALF) continue;
            if (is_sum(instruction))
                fuse_sum(job, instruction);
            else if (opcode_of(instruction) == IR_BITCAST)
                skip_round_trip(instruction);
        }
    }
}
