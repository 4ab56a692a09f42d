/* memcpy, memmove and memset, as loads and stores of the widest words that are aligned. For a
 * GPU, LLVM would move a float4 in halves, and anything large byte by byte. */
#include "lower.h"

enum { MOST_UNROLLED_WORDS = 32, MOST_UNROLLED_BYTES = 128 };

static IrValue as_volatile_as(IrValue call, IrValue access) {
    llvm.SetVolatile(access, !llvm.IsNull(llvm.GetOperand(call, 3)));
    return access;
}

static IrValue build_word_load(Job *job, IrValue call, IrType type, IrValue offset) {
    IrBuilder b = job->builder;
    IrValue from = llvm.GetOperand(call, 1);
    if (calls_named(call, "llvm.memset."))
        return build_formula(job, "x * (-1 / 255)", NULL,
                             VALUES(llvm.BuildZExtOrBitCast(b, from, type, "")));
    return as_volatile_as(call, llvm.BuildLoad2(b, type, build_offset(job, from, offset), ""));
}

static void copy_unrolled(Job *job, IrValue call, IrType type, uint64_t bytes) {
    IrValue words[MOST_UNROLLED_WORDS];
    uint64_t step = size_of(job, type), align = promised_alignment(call, 0);
    for (uint64_t at = 0; at < bytes; at += step) {
        IrValue word = words[at / step] =
            build_word_load(job, call, type, const_i64(job, (int64_t)at));
        uint64_t known = promised_alignment(call, 1) | at;
        if (!calls_named(call, "llvm.memset.")) llvm.SetAlignment(word, (unsigned)(known & -known));
    }
    for (uint64_t at = 0; at < bytes; at += step)
        llvm.SetAlignment(
            as_volatile_as(call, llvm.BuildStore(job->builder, words[at / step],
                                                 build_field(job, llvm.GetOperand(call, 0), at))),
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
    as_volatile_as(call, llvm.BuildStore(b, build_word_load(job, call, type, offset),
                                         build_offset(job, to, offset)));
    llvm.AddIncoming(done, (IrValue[]){const_i64(job, 0), next}, (IrBlock[]){before, loop}, 2);
    replace_instruction(branch, llvm.BuildCondBr(b, llvm.BuildICmp(b, IR_ULT, next, bytes, ""),
                                                 loop, llvm.GetInstructionParent(call)));
}

static IrType word_of_copy(Job *job, IrValue call, uint64_t bytes, uint64_t widest) {
    uint64_t bits = widest | bytes | promised_alignment(call, 0) |
                    (calls_named(call, "llvm.memset.") ? 8 : promised_alignment(call, 1));
    unsigned size = (unsigned)(bits & -bits);
    return size > 8 ? llvm.VectorType(job->i32, size / 4)
                    : llvm.IntTypeInContext(job->context, 8 * size);
}

void expand_copies(Job *job, IrValue function, uint64_t widest) {
    Values calls = {0};
    FOR_INSTRUCTIONS (call, function)
        if (calls_named(call, "llvm.mem")) PUSH(job->arena, calls, call);
    for (size_t i = 0; i < calls.count; i++) {
        IrValue call = calls.items[i], length = llvm.GetOperand(call, 2);
        uint64_t bytes = is_small_constant(length) ? llvm.ConstIntGetZExtValue(length) : 1;
        IrType type = word_of_copy(job, call, bytes, widest);
        build_before(job, call);
        if (is_small_constant(length) &&
            bytes <= min_size(MOST_UNROLLED_BYTES, MOST_UNROLLED_WORDS * size_of(job, type)))
            copy_unrolled(job, call, type, bytes);
        else
            copy_in_loop(job, call, type);
        llvm.InstructionEraseFromParent(call);
    }
}
