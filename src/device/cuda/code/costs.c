/* Undoes two choices of LLVM's that cost a GPU more than they do a CPU. */
#include "ptx.h"

/* An exact quotient or root has a slow path, for just the operands that its condition kept away. */
static bool has_slow_path(IrValue value) {
    return opcode_of(value) == IR_FDIV || calls_named(value, "llvm.sqrt.") ||
           calls_named(value, "llvm.nvvm.sqrt.rn.");
}

/* Lists what is computed in the block for this value alone, each after its operands. */
static bool collect_own(Job *job, IrValue value, IrBlock block, int depth, Values *own) {
    if (!depth || !llvm.IsAInstruction(value) || llvm.GetInstructionParent(value) != block ||
        llvm.GetNextUse(llvm.GetFirstUse(value)) || opcode_of(value) == IR_PHI ||
        opcode_of(value) == IR_LOAD || opcode_of(value) == IR_ALLOCA || has_effect(value))
        return false;
    bool is_slow = has_slow_path(value);
    for (int i = 0; i < llvm.GetNumOperands(value); i++)
        is_slow |= collect_own(job, llvm.GetOperand(value, (unsigned)i), block, depth - 1, own);
    PUSH(job->arena, *own, value);
    return is_slow;
}

static void branch_around(Job *job, IrValue select, unsigned side, Values own) {
    IrBlock before = split_before(job, select), after = llvm.GetInstructionParent(select);
    IrBlock slow = llvm.InsertBasicBlockInContext(job->context, after, "");
    build_at_end(job, before);
    llvm.BuildCondBr(job->builder, llvm.GetOperand(select, 0), side == 1 ? slow : after,
                     side == 1 ? after : slow);
    build_at_end(job, slow);
    IrValue end = llvm.BuildBr(job->builder, after);
    for (size_t i = 0; i < own.count; i++) move_before(job, own.items[i], end);
    build_before(job, select);
    IrValue phi = llvm.BuildPhi(job->builder, llvm.TypeOf(select), "");
    llvm.AddIncoming(phi,
                     (IrValue[]){llvm.GetOperand(select, side), llvm.GetOperand(select, 3 - side)},
                     (IrBlock[]){slow, before}, 2);
    replace_instruction(select, phi);
}

void guard_slow_paths(Job *job, IrValue function) {
    enum { DEPTH = 5 };
    FOR_INSTRUCTIONS (select, function) {
        if (opcode_of(select) != IR_SELECT || llvm.TypeOf(llvm.GetOperand(select, 0)) != job->i1)
            continue;
        for (unsigned side = 1; side <= 2; side++) {
            Values own = {0};
            if (!collect_own(job, llvm.GetOperand(select, side), llvm.GetInstructionParent(select),
                             DEPTH, &own))
                continue;
            branch_around(job, select, side, own);
            break;
        }
    }
}

/* Reads of a float4 whose last part is not used: one instruction is faster than two. */

static int word_after(Job *job, IrValue first, IrValue load) {
    int64_t start = 0, offset = 0;
    if (opcode_of(load) != IR_LOAD ||
        (llvm.TypeOf(load) != job->f32 && llvm.TypeOf(load) != job->i32) ||
        !is_plain_access(load) ||
        strip_constant_offsets(job, address_of(first), &start) !=
            strip_constant_offsets(job, address_of(load), &offset))
        return -1;
    uint64_t apart = (uint64_t)offset - (uint64_t)start;
    return apart < 16 && apart % 4 == 0 ? (int)apart / 4 : -1;
}

void join_reads(Job *job, IrValue function) {
    enum { MOST_APART = 24 };
    Values firsts = {0};
    FOR_INSTRUCTIONS (load, function)
        if (opcode_of(load) == IR_LOAD && llvm.GetAlignment(load) >= 16 &&
            !word_after(job, load, load))
            PUSH(job->arena, firsts, load);
    for (size_t f = 0; f < firsts.count; f++) {
        IrValue first = firsts.items[f], words[4] = {first}, at = first;
        for (int i = 0;
             i < MOST_APART && (at = llvm.GetNextInstruction(at)) != NULL && !has_effect(at); i++)
            if (word_after(job, first, at) > 0 && llvm.GetAlignment(at) < 16)
                words[word_after(job, first, at)] = at;
        if (!!words[1] + !!words[2] + !!words[3] != 2) continue;
        build_before(job, first);
        IrValue whole =
            llvm.BuildLoad2(job->builder, llvm.VectorType(job->f32, 4), address_of(first), "");
        llvm.SetAlignment(whole, 16);
        llvm.SetMetadata(whole, metadata_kind(job, "invariant.load"),
                         llvm.GetMetadata(first, metadata_kind(job, "invariant.load")));
        for (int i = 3; i >= 0; i--) {
            if (!words[i]) continue;
            IrValue word = llvm.BuildExtractElement(job->builder, whole, const_i32(job, i), "");
            replace_instruction(words[i],
                                llvm.BuildBitCast(job->builder, word, llvm.TypeOf(words[i]), ""));
        }
    }
}
