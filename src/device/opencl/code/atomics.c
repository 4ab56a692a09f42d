/* The atomics that a device lacks become loops that compare and swap a word of 32 or 64 bits. */
#include "steps.h"

#define WRAPPING_INCREMENT "if(ult(x, y), x + 1, 0)"
#define WRAPPING_DECREMENT "if(or(eq(x, 0), ult(y, x)), y, x - 1)"

/* The new value from the old and the operand, in the order of LLVM's operations. */
static const char *const updates[] = {"y",
                                      "x + y",
                                      "x - y",
                                      "and(x, y)",
                                      "xor(and(x, y), -1)",
                                      "or(x, y)",
                                      "xor(x, y)",
                                      "if(slt(x, y), y, x)",
                                      "if(slt(x, y), x, y)",
                                      "if(ult(x, y), y, x)",
                                      "if(ult(x, y), x, y)",
                                      "x + y",
                                      "x - y",
                                      "if(or(olt(x, y), uno(x, x)), y, x)",
                                      "if(or(olt(y, x), uno(x, x)), y, x)",
                                      WRAPPING_INCREMENT,
                                      WRAPPING_DECREMENT,
                                      "if(ult(x, y), x, x - y)",
                                      "if(ult(x, y), 0, x - y)",
                                      "if(or(olt(x, y), uno(y, y)), y, x)",
                                      "if(or(olt(y, x), uno(y, y)), y, x)"};

/* NULL if it needs no loop. */
static const char *update_of(Job *job, IrValue atomic) {
    if (calls_named(atomic, "gj.atomic_"))
        return calls_named(atomic, "gj.atomic_inc") ? WRAPPING_INCREMENT : WRAPPING_DECREMENT;
    if (opcode_of(atomic) != IR_ATOMIC_RMW && opcode_of(atomic) != IR_CMPXCHG) return NULL;
    IrType type = llvm.TypeOf(llvm.GetOperand(atomic, 1));
    bool is_word = size_of(job, type) >= 4;
    if (opcode_of(atomic) == IR_CMPXCHG) return is_word ? NULL : "if(eq(x, y), z, x)";
    unsigned operation = llvm.GetAtomicRMWBinOp(atomic);
    bool is_native =
        operation == IR_RMW_FADD
            ? has_trait(job, HAS_PTX | (type == job->f32 ? HAS_FLOAT_ATOMICS : HAS_DOUBLE_ATOMICS))
            : kind_of(type) == IR_INTEGER && form_atomic(operation);
    return (is_word && is_native && kind_of(type) != IR_VECTOR) || kind_of(type) == IR_POINTER
               ? NULL
               : updates[operation];
}

/* Of halves, each lane by itself. */
static IrValue build_update(Job *job, const char *update, IrValue old, IrValue atomic) {
    IrBuilder b = job->builder;
    IrValue y = llvm.GetOperand(atomic, 1),
            z = opcode_of(atomic) == IR_CMPXCHG ? llvm.GetOperand(atomic, 2) : y;
    if (kind_of(llvm.TypeOf(old)) != IR_VECTOR)
        return build_formula(job, update, NULL, VALUES(old, y, z));
    for (unsigned lane = 0; lane < llvm.GetVectorSize(llvm.TypeOf(old)); lane++) {
        IrValue index = const_i32(job, lane), own = llvm.BuildExtractElement(b, old, index, "");
        own = build_formula(job, update, NULL,
                            VALUES(own, llvm.BuildExtractElement(b, y, index, "")));
        old = llvm.BuildInsertElement(b, old, own, index, "");
    }
    return old;
}

static void loop_over_swaps(Job *job, IrValue atomic, const char *update) {
    IrBuilder b = job->builder;
    IrValue address = llvm.GetOperand(atomic, 0), operand = llvm.GetOperand(atomic, 1);
    uint64_t bytes = size_of(job, llvm.TypeOf(operand));
    IrType word = bytes == 8 ? job->i64 : job->i32,
           own = llvm.IntTypeInContext(job->context, 8 * (unsigned)bytes);
    IrValue shift = llvm.ConstNull(word);
    build_before(job, atomic);
    if (bytes < 4) {
        IrValue skew =
            llvm.BuildAnd(b, llvm.BuildPtrToInt(b, address, job->i32, ""), const_i32(job, 3), "");
        address = build_offset(job, address, llvm.BuildNeg(b, skew, ""));
        shift = llvm.BuildShl(b, skew, const_i32(job, 3), "");
    }
    IrValue first = llvm.BuildLoad2(b, word, address, "");
    llvm.SetOrdering(first, IR_RELAXED);
    gather_locals(job, function_of(atomic));
    IrBlock before = split_before(job, atomic), loop = add_block(job, function_of(atomic), "swap");
    build_at_end(job, before);
    llvm.BuildBr(b, loop);
    build_at_end(job, loop);
    IrValue seen = llvm.BuildPhi(b, word, "");
    IrValue bits = llvm.BuildTruncOrBitCast(b, llvm.BuildLShr(b, seen, shift, ""), own, "");
    IrValue old = llvm.BuildBitCast(b, bits, llvm.TypeOf(operand), "");
    IrValue change = build_formula(job, "xor(x, bits(y))", NULL,
                                   VALUES(bits, build_update(job, update, old, atomic)));
    IrValue next = build_formula(job, "xor(x, shl(y, z))", NULL,
                                 VALUES(seen, llvm.BuildZExtOrBitCast(b, change, word, ""), shift));
    IrValue swap = llvm.BuildAtomicCmpXchg(b, address, seen, next, IR_RELAXED, IR_RELAXED, false);
    llvm.AddIncoming(seen, (IrValue[]){first, llvm.BuildExtractValue(b, swap, 0, "")},
                     (IrBlock[]){before, loop}, 2);
    llvm.BuildCondBr(b, llvm.BuildExtractValue(b, swap, 1, ""), llvm.GetInstructionParent(atomic),
                     loop);
    build_before(job, atomic);
    if (opcode_of(atomic) == IR_CMPXCHG)
        old = llvm.BuildInsertValue(
            b, llvm.BuildInsertValue(b, llvm.GetUndef(llvm.TypeOf(atomic)), old, 0, ""),
            llvm.BuildICmp(b, IR_EQ, old, operand, ""), 1, "");
    replace_instruction(atomic, old);
}

void expand_atomics(Job *job, IrValue function) {
    Values atomics = {0};
    FOR_INSTRUCTIONS (atomic, function)
        if (update_of(job, atomic)) PUSH(job->arena, atomics, atomic);
    for (size_t i = 0; i < atomics.count; i++)
        loop_over_swaps(job, atomics.items[i], update_of(job, atomics.items[i]));
}
