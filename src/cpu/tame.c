/* Gives instructions the meaning that they have on a GPU, where the host's would be harsher, and
 * drops the hints that would be wrong once threads take turns. */
#include "simt.h"

IrValue splat(Job *job, IrType type, uint64_t value) {
    IrValue scalar = llvm.ConstInt(scalar_type(type), value, true);
    if (kind_of(type) != IR_VECTOR) return scalar;
    unsigned count = llvm.GetVectorSize(type);
    IrValue *lanes = NEW(job->arena, IrValue, count);
    for (unsigned i = 0; i < count; i++) lanes[i] = scalar;
    return llvm.ConstVector(lanes, count);
}

/* A GPU divides by zero without complaint. The host would raise a signal. */
static void tame_division(Job *job, IrValue division) {
    IrValue x = llvm.GetOperand(division, 0), y = llvm.GetOperand(division, 1);
    IrType type = llvm.TypeOf(y);
    IrValue one = splat(job, type, 1), minus_one = splat(job, type, UINT64_MAX);
    if (llvm.IsAConstantInt(y) && !llvm.IsNull(y) && y != minus_one) return;
    IrBuilder b = job->builder;
    y = llvm.BuildFreeze(b, y, "");
    IrValue traps = llvm.BuildICmp(b, IR_EQ, y, llvm.ConstNull(type), "");
    if (opcode_of(division) == IR_SDIV || opcode_of(division) == IR_SREM) {
        IrValue top = splat(job, type, llvm.GetIntTypeWidth(scalar_type(type)) - 1);
        IrValue lowest = llvm.BuildICmp(b, IR_EQ, x, llvm.BuildShl(b, one, top, ""), "");
        IrValue negates = llvm.BuildICmp(b, IR_EQ, y, minus_one, "");
        traps = llvm.BuildOr(b, traps, llvm.BuildAnd(b, lowest, negates, ""), "");
    }
    llvm.SetOperand(division, 1, llvm.BuildSelect(b, traps, one, y, ""));
}

/* A GPU clamps to the integer's range, or to that of 32 bits for a narrower one. */
static void tame_conversion(Job *job, IrValue cast) {
    IrValue x = llvm.GetOperand(cast, 0);
    IrType type = llvm.TypeOf(cast), types[] = {type, llvm.TypeOf(x)};
    if (kind_of(type) == IR_INTEGER && llvm.GetIntTypeWidth(type) < 32) types[0] = job->i32;
    const char *name = opcode_of(cast) == IR_FPTOSI ? "llvm.fptosi.sat" : "llvm.fptoui.sat";
    IrValue function = llvm.GetIntrinsicDeclaration(
        job->module, llvm.LookupIntrinsicID(name, strlen(name)), types, COUNT_OF(types));
    IrValue clamped =
        llvm.BuildCall2(job->builder, llvm.GlobalGetValueType(function), function, &x, 1, "");
    replace_instruction(cast, llvm.BuildIntCast2(job->builder, clamped, type, false, ""));
}

static void drop_metadata(Job *job, IrValue instruction, const char *name) {
    llvm.SetMetadata(instruction, metadata_kind(job, name), NULL);
}

static void tame_instruction(Job *job, IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    build_before(job, instruction);
    if (is_division(instruction)) {
        tame_division(job, instruction);
    } else if (opcode == IR_FPTOSI || opcode == IR_FPTOUI) {
        tame_conversion(job, instruction);
    } else if (calls_named(instruction, "llvm.lifetime.") ||
               calls_named(instruction, "llvm.assume") ||
               calls_named(instruction, "llvm.experimental.noalias.")) {
        llvm.InstructionEraseFromParent(instruction);
    } else if (is_memory_access(instruction) || opcode == IR_CALL) {
        /* __restrict__ is one thread's promise; another may write the same memory. */
        drop_metadata(job, instruction, "alias.scope");
        drop_metadata(job, instruction, "noalias");
    }
}

void tame_instructions(Job *job) {
    FOR_BODIES (function, job->module) {
        for (unsigned i = 1; !is_entry(function) && i <= llvm.CountParams(function); i++)
            remove_attribute(function, i, "noalias");
        FOR_INSTRUCTIONS (instruction, function) tame_instruction(job, instruction);
    }
}
