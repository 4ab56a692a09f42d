/* Gives all shuffles one form, gj.shuffle.TYPE(value, source, reader). The source is the lane that
 * this one reads. The reader is a guess at the lane that reads this one. */
#include "gradient.h"

/* x is the lane, y the operand, and z the last lane that may be read; w marks the segment. */
static const char *const shuffle_lanes[][3] = {
    {"llvm.nvvm.shfl.sync.up.", "if(slt(x - y, z), x, x - y)", "x + y"},
    {"llvm.nvvm.shfl.sync.down.", "if(slt(z, x + y), x, x + y)", "x - y"},
    {"llvm.nvvm.shfl.sync.bfly.", "if(slt(z, xor(x, y)), x, xor(x, y))", "xor(x, y)"},
    {"llvm.nvvm.shfl.sync.idx.", "s = or(and(x, w), and(y, xor(w, -1))); if(slt(z, s), x, s)", "x"},
};

static void unify_shuffle(Gradient *g, IrValue call, const char *const *lanes) {
    Job *job = g->job;
    const IrValue *x = arguments_of(job, call).items;
    build_before(job, call);
    IrValue lane = build_call(job, "llvm.nvvm.read.ptx.sreg.laneid", job->i32, NULL, 0),
            operand = FORMULA(g, "and(x, 31)", x[2]),
            segment = FORMULA(g, "and(lshr(x, 8), 31)", x[3]),
            last = FORMULA(g, "or(and(x, y), and(and(z, 31), xor(y, -1)))", lane, segment, x[3]);
    IrValue source = FORMULA(g, lanes[1], lane, operand, last, segment),
            reader = FORMULA(g, lanes[2], lane, operand);
    replace_instruction(call, call_typed(job, "shuffle", VALUES(x[1], source, reader)));
}

void unify_shuffles(Gradient *g) {
    FOR_INSTRUCTIONS (call, g->function)
        for (size_t i = 0; i < COUNT_OF(shuffle_lanes); i++)
            if (calls_named(call, shuffle_lanes[i][0]) && kind_of(llvm.TypeOf(call)) != IR_STRUCT) {
                unify_shuffle(g, call, shuffle_lanes[i]);
                break;
            }
}

/* A double is shuffled as two words, and two floats may be moved as one integer. */

enum { WHOLE_WORD = 2 };

typedef struct HalfOf {
    IrValue value; /* NULL for zero */
    unsigned half; /* 0, 1, or WHOLE_WORD if the value has 32 bits */
} HalfOf;

static HalfOf half_of(Job *job, IrValue value, unsigned half);

static HalfOf as_half(Job *job, IrValue word) {
    bool is_cut = opcode_of(word) == IR_TRUNC && llvm.TypeOf(llvm.GetOperand(word, 0)) == job->i64;
    return is_cut ? half_of(job, llvm.GetOperand(word, 0), 0) : (HalfOf){word, WHOLE_WORD};
}

static HalfOf half_of(Job *job, IrValue value, unsigned half) {
    HalfOf own = {value, half}, zero = {0};
    unsigned opcode = llvm.IsAInstruction(value) ? opcode_of(value) : 0;
    IrValue x = opcode && llvm.GetNumOperands(value) ? llvm.GetOperand(value, 0) : NULL;
    IrValue y = x && llvm.GetNumOperands(value) > 1 ? llvm.GetOperand(value, 1) : NULL;
    if (opcode == IR_BITCAST && kind_of(llvm.TypeOf(x)) != IR_VECTOR) return half_of(job, x, half);
    if (opcode == IR_ZEXT && llvm.TypeOf(x) == job->i32) return half ? zero : as_half(job, x);
    if ((opcode == IR_SHL || opcode == IR_LSHR) && y == const_i64(job, 32))
        return half == (opcode == IR_SHL) ? half_of(job, x, !half) : zero;
    if (opcode == IR_AND && is_small_constant(y)) {
        uint32_t mask = (uint32_t)(llvm.ConstIntGetZExtValue(y) >> 32 * half);
        return !mask ? zero : mask == UINT32_MAX ? half_of(job, x, half) : own;
    }
    /* SROA masks one side and widens the other, so this does not branch out. */
    if (opcode != IR_OR || opcode_of(x) == IR_OR || opcode_of(y) == IR_OR) return own;
    HalfOf a = half_of(job, x, half), b = half_of(job, y, half);
    return !a.value ? b : !b.value ? a : own;
}

static IrValue build_joined(Job *job, HalfOf low, HalfOf high) {
    if (!low.value || !high.value) return NULL;
    if (low.value == high.value && low.half == 0 && high.half == 1)
        return llvm.BuildBitCast(job->builder, low.value, job->f64, "");
    if (!calls_named(low.value, "gj.shuffle.") || !calls_named(high.value, "gj.shuffle.") ||
        llvm.GetOperand(low.value, 1) != llvm.GetOperand(high.value, 1) ||
        llvm.GetInstructionParent(low.value) != llvm.GetInsertBlock(job->builder))
        return NULL;
    const IrValue *x = arguments_of(job, low.value).items;
    IrValue whole =
        build_joined(job, as_half(job, x[0]), as_half(job, llvm.GetOperand(high.value, 0)));
    return whole ? call_typed(job, "shuffle", VALUES(whole, x[1], x[2])) : NULL;
}

void join_words(Gradient *g) {
    Job *job = g->job;
    FOR_INSTRUCTIONS (cast, g->function) {
        IrValue plain = NULL;
        build_before(job, cast);
        if (opcode_of(cast) == IR_BITCAST && llvm.TypeOf(cast) == job->f64)
            plain = build_joined(job, half_of(job, cast, 0), half_of(job, cast, 1));
        if (opcode_of(cast) == IR_TRUNC && llvm.TypeOf(cast) == job->i32 &&
            as_half(job, cast).half == WHOLE_WORD)
            plain = as_half(job, cast).value;
        if (plain && plain != cast) replace_instruction(cast, plain);
    }
}
