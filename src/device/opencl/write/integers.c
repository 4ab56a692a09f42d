/* Integers of any width up to 128, from those of 32 and 64 bits. */
#include "flatten.h"

static unsigned bits_of_part(const FormOp *op) { return 8 * bytes_of_form_type(op->type); }

static FormOp *as_number(Flattener *f, FormOp *op) {
    return op->type == FORM_BOOL ? coerced(f, op, FORM_U32) : op;
}

static FormOp *masked(Flattener *f, FormOp *op, unsigned bits) {
    return bits < 64 && bits < bits_of_part(op)
               ? add_with(f, FORM_AND, op, ((uint64_t)1 << bits) - 1)
               : op;
}

FormOp *fitted(Flattener *f, FormOp *op, unsigned bits) {
    op = masked(f, coerced(f, op, bits > 32 ? FORM_U64 : FORM_U32), bits);
    return bits == 1 ? coerced(f, op, FORM_BOOL) : op;
}

static FormOp *sign_filled(Flattener *f, FormOp *op, unsigned bits) {
    unsigned spare = bits_of_part(op) - bits;
    return add_with(f, FORM_ASHR, add_with(f, FORM_SHL, op, spare), spare);
}

/* An integer that fills its parts. The high one is NULL for up to 64 bits. */
typedef struct Limbs {
    FormOp *low, *high;
} Limbs;

static Limbs limbs_of(Flattener *f, FormOps parts, unsigned bits, bool is_signed) {
    Limbs x = {as_number(f, parts.items[0]), parts.count > 1 ? parts.items[1] : NULL};
    FormOp **top = x.high ? &x.high : &x.low;
    if (is_signed) *top = sign_filled(f, *top, x.high ? bits - 64 : bits);
    return x;
}

static FormOps parts_of_limbs(Flattener *f, Limbs x, unsigned bits) {
    FormOps parts = only_part(f, fitted(f, x.low, (unsigned)min_size(bits, 64)));
    if (bits > 64 && x.high) PUSH(f->job->arena, parts, masked(f, x.high, bits - 64));
    return parts;
}

FormOps resized(Flattener *f, FormOps parts, unsigned from, unsigned to, bool is_signed) {
    is_signed &= to > from;
    Limbs x = limbs_of(f, parts, from, is_signed);
    if (to > 32 && from <= 32)
        x.low = is_signed ? add_op(f, FORM_SIGN_EXTEND, FORM_U64, &x.low, 1)
                          : coerced(f, x.low, FORM_U64);
    if (to > 64 && !x.high)
        x.high = is_signed ? add_with(f, FORM_ASHR, x.low, 63) : form_constant(f, FORM_U64, 0);
    return parts_of_limbs(f, x, to);
}

static FormOp *add_named(Flattener *f, const char *builtin, FormOp **args, size_t count) {
    FormOp *op = add_op(f, FORM_BUILTIN, (*args)->type, args, count);
    op->text = builtin;
    return op;
}

/* Bits move from one part to the other in two steps, so that no shift is by 64. */
static Limbs shifted_limbs(Flattener *f, FormCode code, Limbs x, FormOp *count) {
    bool is_left = code == FORM_SHL;
    FormCode onward = is_left ? FORM_SHL : FORM_LSHR, back = is_left ? FORM_LSHR : FORM_SHL;
    FormOp *giver = is_left ? x.low : x.high, *taker = is_left ? x.high : x.low;
    FormOp *small = add_with(f, FORM_AND, count, 63),
           *is_far = add_with(f, FORM_NE, add_with(f, FORM_AND, count, 64), 0);
    FormOp *moved =
        add_binary(f, back, add_with(f, back, giver, 1), add_with(f, FORM_XOR, small, 63));
    FormOp *kept = add_binary(f, code, giver, small);
    FormOp *fill = code == FORM_ASHR ? add_with(f, code, giver, 63) : form_constant(f, FORM_U64, 0);
    taker = add_choice(f, is_far, kept,
                       add_binary(f, FORM_OR, add_binary(f, onward, taker, small), moved));
    giver = add_choice(f, is_far, fill, kept);
    return is_left ? (Limbs){giver, taker} : (Limbs){taker, giver};
}

static Limbs combined_limbs(Flattener *f, FormCode code, Limbs x, Limbs y) {
    if (code >= FORM_SHL && code <= FORM_ASHR) return shifted_limbs(f, code, x, y.low);
    FormOp *low = add_binary(f, code, x.low, y.low);
    if (code == FORM_MUL) {
        FormOp *one = add_binary(f, code, x.low, y.high),
               *across = add_binary(f, FORM_ADD, one, add_binary(f, code, x.high, y.low));
        return (Limbs){low,
                       add_binary(f, FORM_ADD, across, add_named(f, "mul_hi", OPS(x.low, y.low)))};
    }
    FormOp *high = add_binary(f, code, x.high, y.high);
    if (code != FORM_ADD && code != FORM_SUB) return (Limbs){low, high};
    FormOp *carries = add_binary(f, FORM_ULT, code == FORM_ADD ? low : x.low, y.low);
    return (Limbs){low, add_binary(f, code, high, coerced(f, carries, FORM_U64))};
}

FormOps flatten_arithmetic(Flattener *f, IrValue instruction) {
    static const FormCode codes[] = {
        [IR_ADD] = FORM_ADD,   [IR_SUB] = FORM_SUB,   [IR_MUL] = FORM_MUL,   [IR_UDIV] = FORM_UDIV,
        [IR_SDIV] = FORM_SDIV, [IR_UREM] = FORM_UREM, [IR_SREM] = FORM_SREM, [IR_SHL] = FORM_SHL,
        [IR_LSHR] = FORM_LSHR, [IR_ASHR] = FORM_ASHR, [IR_AND] = FORM_AND,   [IR_OR] = FORM_OR,
        [IR_XOR] = FORM_XOR};
    FormCode code = codes[opcode_of(instruction)];
    unsigned bits = llvm.GetIntTypeWidth(llvm.TypeOf(instruction));
    FormOps a = value_parts(f, llvm.GetOperand(instruction, 0)),
            b = value_parts(f, llvm.GetOperand(instruction, 1));
    if (bits == 1 && code >= FORM_AND)
        return only_part(f, add_binary(f, FORM_BOTH + (code - FORM_AND), *a.items, *b.items));
    if (bits > 64 && is_division(instruction)) cannot_flatten(f, instruction);
    bool divides_signed = code == FORM_SDIV || code == FORM_SREM;
    Limbs x = limbs_of(f, a, bits, divides_signed || code == FORM_ASHR),
          y = limbs_of(f, b, bits, divides_signed);
    return parts_of_limbs(f,
                          x.high ? combined_limbs(f, code, x, y)
                                 : (Limbs){add_binary(f, code, x.low, y.low), NULL},
                          bits);
}

FormOp *flatten_comparison(Flattener *f, IrValue instruction) {
    static const FormCode codes[] = {FORM_EQ,  FORM_NE,  FORM_ULT, FORM_ULE, FORM_ULT,
                                     FORM_ULE, FORM_SLT, FORM_SLE, FORM_SLT, FORM_SLE};
    unsigned predicate = llvm.GetICmpPredicate(instruction);
    unsigned is_turned =
        predicate == IR_UGT || predicate == IR_UGE || predicate == IR_SGT || predicate == IR_SGE;
    IrValue a = llvm.GetOperand(instruction, is_turned),
            b = llvm.GetOperand(instruction, !is_turned);
    FormCode code = codes[predicate - IR_EQ];
    unsigned bits = (unsigned)llvm.SizeOfTypeInBits(f->job->layout, llvm.TypeOf(a));
    Limbs x = limbs_of(f, flat_parts_of(f, a), bits, code >= FORM_SLT),
          y = limbs_of(f, flat_parts_of(f, b), bits, code >= FORM_SLT);
    if (!x.high) return add_binary(f, code, x.low, y.low);
    FormOp *by_low =
        add_binary(f, code >= FORM_SLT ? code - (FORM_SLT - FORM_ULT) : code, x.low, y.low);
    FormOp *is_tied = add_binary(f, FORM_EQ, x.high, y.high);
    return add_choice(f, is_tied, by_low, add_binary(f, code, x.high, y.high));
}

/* Of "clz" or "popcount". */
FormOps flatten_bit_count(Flattener *f, const char *builtin, IrValue value) {
    unsigned bits = llvm.GetIntTypeWidth(llvm.TypeOf(value));
    bool leads = equal(builtin, "clz");
    Limbs x = limbs_of(f, value_parts(f, value), bits, false);
    FormOp *count = add_named(f, builtin, &x.low, 1);
    if (x.high) {
        FormOp *high = add_named(f, builtin, &x.high, 1),
               *sum = add_binary(f, FORM_ADD, count, high);
        count = leads ? add_choice(f, add_with(f, FORM_EQ, x.high, 0), sum, high) : sum;
    }
    if (leads) count = add_with(f, FORM_SUB, count, (x.high ? 128 : bits_of_part(x.low)) - bits);
    return parts_of_limbs(f, (Limbs){count, form_constant(f, FORM_U64, 0)}, bits);
}
