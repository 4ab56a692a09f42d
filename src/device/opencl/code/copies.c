/* memcpy, memmove and memset, as loads and stores of the widest words that are aligned. */
#include "steps.h"

enum { MOST_UNROLLED_WORDS = 32 };

static IrValue build_word_load(Job *job, IrValue call, IrType type, IrValue offset) {
    IrBuilder b = job->builder;
    IrValue from = llvm.GetOperand(call, 1);
    if (calls_named(call, "llvm.memset."))
        return build_formula(job, "x * (-1 / 255)", NULL,
                             VALUES(llvm.BuildZExtOrBitCast(b, from, type, "")));
    return llvm.BuildLoad2(b, type, build_offset(job, from, offset), "");
}

static void copy_unrolled(Job *job, IrValue call, IrType type, uint64_t bytes) {
    IrValue words[MOST_UNROLLED_WORDS];
    uint64_t step = size_of(job, type), align = promised_alignment(call, 0);
    for (uint64_t at = 0; at < bytes; at += step) {
        IrValue word = words[at / step] =
            build_word_load(job, call, type, const_i64(job, (int64_t)at));
        uint64_t known = promised_alignment(call, 1) | at;
        if (opcode_of(word) == IR_LOAD) llvm.SetAlignment(word, (unsigned)(known & -known));
    }
    for (uint64_t at = 0; at < bytes; at += step)
        llvm.SetAlignment(llvm.BuildStore(job->builder, words[at / step],
                                          build_field(job, llvm.GetOperand(call, 0), at)),
                          (unsigned)((align | at) & -(align | at)));
}

/* A move to a higher address goes from the end. */
static void copy_in_loop(Job *job, IrValue call, IrType type) {
    IrBuilder b = job->builder;
    IrValue to = llvm.GetOperand(call, 0), step = const_i64(job, (int64_t)size_of(job, type));
    IrValue bytes = llvm.BuildZExtOrBitCast(b, llvm.GetOperand(call, 2), job->i64, "");
    IrBlock before = build_aside(job, call, llvm.BuildIsNull(b, bytes, "")),
            loop = llvm.GetInsertBlock(b);
    IrValue branch = llvm.GetBasicBlockTerminator(loop), done = llvm.BuildPhi(b, job->i64, "");
    IrValue next = llvm.BuildAdd(b, done, step, ""), offset = done;
    if (calls_named(call, "llvm.memmove."))
        offset = build_formula(
            job, "if(z, x - y, w)", NULL,
            VALUES(bytes, next,
                   llvm.BuildICmp(b, IR_UGT, llvm.BuildPointerCast(b, to, job->ptr, ""),
                                  llvm.BuildPointerCast(b, llvm.GetOperand(call, 1), job->ptr, ""),
                                  ""),
                   done));
    llvm.BuildStore(b, build_word_load(job, call, type, offset), build_offset(job, to, offset));
    llvm.AddIncoming(done, (IrValue[]){const_i64(job, 0), next}, (IrBlock[]){before, loop}, 2);
    replace_instruction(branch, llvm.BuildCondBr(b, llvm.BuildICmp(b, IR_ULT, next, bytes, ""),
                                                 loop, llvm.GetInstructionParent(call)));
}

void expand_copies(Job *job, IrValue function) {
    Values calls = {0};
    FOR_INSTRUCTIONS (call, function)
        if (calls_named(call, "llvm.mem")) PUSH(job->arena, calls, call);
    for (size_t i = 0; i < calls.count; i++) {
        IrValue call = calls.items[i], length = llvm.GetOperand(call, 2);
        uint64_t bytes = is_small_constant(length) ? llvm.ConstIntGetZExtValue(length) : 1;
        uint64_t bits = 4 | bytes | promised_alignment(call, 0) |
                        (calls_named(call, "llvm.memset.") ? 0 : promised_alignment(call, 1));
        IrType type = llvm.IntTypeInContext(job->context, 8 * (unsigned)(bits & -bits));
        build_before(job, call);
        if (is_small_constant(length) && bytes <= MOST_UNROLLED_WORDS * size_of(job, type))
            copy_unrolled(job, call, type, bytes);
        else
            copy_in_loop(job, call, type);
        llvm.InstructionEraseFromParent(call);
    }
}
