/* The instructions and constant expressions that compute a value. */
#include "flatten.h"

void cannot_flatten(Flattener *f, IrValue value) {
    stop(f->job, "this instruction cannot run on OpenCL: %.200s", show_value(f->job, value));
}

static unsigned bits_of_value(const Flattener *f, IrValue value) {
    return (unsigned)llvm.SizeOfTypeInBits(f->job->layout, llvm.TypeOf(value));
}

static FormOp *real_part(Flattener *f, IrValue user, unsigned index) {
    FormOp *part = first_part(f, llvm.GetOperand(user, index));
    if (part->type != FORM_F32 && part->type != FORM_F64) cannot_flatten(f, user);
    return part;
}

/* A predicate has a bit each for equal, greater, less and unordered. */
static FormOp *flatten_real_test(Flattener *f, unsigned predicate, FormOp *x, FormOp *y) {
    enum { IF_EQUAL = 1, IF_GREATER = 2, IF_LESS = 4, IF_UNORDERED = 8 };
    if (predicate & IF_UNORDERED)
        return add_op(f, FORM_NOT, FORM_BOOL, OPS(flatten_real_test(f, predicate ^ 15, x, y)));
    if (predicate <= IF_EQUAL)
        return predicate ? add_binary(f, FORM_FEQ, x, y) : form_constant(f, FORM_BOOL, 0);
    FormCode code = predicate & IF_EQUAL ? FORM_FLE : FORM_FLT;
    FormOp *less = predicate & IF_LESS ? add_binary(f, code, x, y) : NULL;
    FormOp *greater = predicate & IF_GREATER ? add_binary(f, code, y, x) : NULL;
    return less && greater ? add_binary(f, FORM_EITHER, less, greater) : less ? less : greater;
}

FormOp *flatten_to_integer(Flattener *f, IrValue cast, bool is_signed) {
    unsigned bits = bits_of_value(f, cast);
    if (bits > 64) cannot_flatten(f, cast);
    FormOp *x = real_part(f, cast, 0);
    if (!is_signed && !has_trait(f->job, HAS_PTX)) { /* Intel's runtime makes NaN the largest */
        x = add_op(f, FORM_BUILTIN, x->type, OPS(x, form_constant(f, x->type, 0)));
        x->text = "fmax";
    }
    return fitted(f,
                  add_op(f, is_signed ? FORM_TO_SIGNED : FORM_TO_UNSIGNED,
                         bits > 32 ? FORM_U64 : FORM_U32, &x, 1),
                  bits);
}

static FormOp *flatten_to_real(Flattener *f, IrValue cast) {
    IrValue x = llvm.GetOperand(cast, 0);
    FormType type = leaves_of(f, llvm.TypeOf(cast)).items->type;
    unsigned bits = bits_of_value(f, x), opcode = opcode_of(cast);
    if (bits > 64 || type < FORM_F32) cannot_flatten(f, cast);
    if (opcode == IR_FPEXT || opcode == IR_FPTRUNC)
        return add_op(f, FORM_ROUND, type, OPS(real_part(f, cast, 0)));
    FormOps whole = resized(f, value_parts(f, x), bits, bits > 32 ? 64 : 32, opcode == IR_SITOFP);
    return add_op(f, opcode == IR_SITOFP ? FORM_FROM_SIGNED : FORM_FROM_UNSIGNED, type, whole.items,
                  1);
}

static FormOp *flatten_real_arithmetic(Flattener *f, IrValue value, FormCode code) {
    FormOp *x = real_part(f, value, 0);
    return code == FORM_FNEG ? add_op(f, code, x->type, &x, 1)
                             : add_binary(f, code, x, real_part(f, value, 1));
}

typedef struct Stepping {
    Flattener *f;
    FormOp *address;
    uint64_t fixed;
} Stepping;

static void step_by_bytes(Stepping *s, FormOp *bytes) {
    s->address =
        add_binary(s->f, s->address->type == FORM_U64 ? FORM_ADD : FORM_OFFSET, s->address, bytes);
}

static void step_by_index(void *data, IrValue index, uint64_t stride) {
    Stepping *s = data;
    if (!index || is_small_constant(index)) {
        s->fixed += index ? (uint64_t)llvm.ConstIntGetSExtValue(index) * stride : stride;
        return;
    }
    FormOp *count =
        *resized(s->f, value_parts(s->f, index), bits_of_value(s->f, index), 64, true).items;
    step_by_bytes(s, stride == 1 ? count : add_with(s->f, FORM_MUL, count, stride));
}

static FormOp *flatten_address(Flattener *f, IrValue address) {
    Stepping s = {f, first_part(f, llvm.GetOperand(address, 0)), 0};
    for_each_index(f->job, address, step_by_index, &s);
    if (s.fixed) step_by_bytes(&s, form_constant(f, FORM_U64, s.fixed));
    return s.address;
}

static FormOps flatten_select(Flattener *f, IrValue select) {
    FormOp *test = first_part(f, llvm.GetOperand(select, 0));
    FormOps yes = parts_like(f, value_parts(f, llvm.GetOperand(select, 1)), select),
            no = parts_like(f, value_parts(f, llvm.GetOperand(select, 2)), select), parts = {0};
    for (size_t i = 0; i < yes.count; i++)
        PUSH(f->job->arena, parts, add_choice(f, test, yes.items[i], no.items[i]));
    return parts;
}

/* Of the element that the instruction takes or replaces, among the parts of the whole. */
static size_t first_part_of_element(Flattener *f, IrValue instruction, bool is_of_vector) {
    IrType type = llvm.TypeOf(llvm.GetOperand(instruction, 0));
    if (is_of_vector) {
        IrValue index =
            llvm.GetOperand(instruction, (unsigned)llvm.GetNumOperands(instruction) - 1);
        if (!is_small_constant(index)) cannot_flatten(f, instruction);
        return llvm.ConstIntGetZExtValue(index) % llvm.GetVectorSize(type) *
               leaves_of(f, scalar_type(type)).count;
    }
    size_t first = 0;
    for (unsigned level = 0; level < llvm.GetNumIndices(instruction); level++) {
        unsigned index = llvm.GetIndices(instruction)[level];
        for (unsigned i = 0; i < index; i++) first += leaves_of(f, type_of_element(type, i)).count;
        type = type_of_element(type, index);
    }
    return first;
}

static FormOps flatten_element(Flattener *f, IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    FormOps whole = value_parts(f, llvm.GetOperand(instruction, 0)), parts = {0};
    size_t first = first_part_of_element(f, instruction,
                                         opcode == IR_EXTRACTELEMENT || opcode == IR_INSERTELEMENT);
    if (opcode == IR_EXTRACTELEMENT || opcode == IR_EXTRACTVALUE)
        return (FormOps){whole.items + first, leaves_of(f, llvm.TypeOf(instruction)).count, 0};
    FormOps own = flat_parts_of(f, llvm.GetOperand(instruction, 1));
    for (size_t i = 0; i < whole.count; i++)
        PUSH(f->job->arena, parts, i - first < own.count ? own.items[i - first] : whole.items[i]);
    return parts;
}

static FormOps flatten_same_bits(Flattener *f, IrValue cast) {
    IrValue x = llvm.GetOperand(cast, 0);
    FormOps parts = value_parts(f, x);
    Leaves leaves = leaves_of(f, llvm.TypeOf(cast));
    if (kind_of(llvm.TypeOf(x)) == IR_POINTER) return parts;
    if (parts.count == 1 && leaves.count == 1)
        return only_part(f, coerced(f, *parts.items, leaves.items->type));
    return parts_of_words(f, words_of_parts(f, parts, llvm.TypeOf(x)), llvm.TypeOf(cast));
}

static FormOps flatten_by_opcode(Flattener *f, IrValue value) {
    IrValue x = llvm.GetOperand(value, 0);
    unsigned opcode = opcode_of(value);
    switch (opcode) {
    case IR_FADD: return only_part(f, flatten_real_arithmetic(f, value, FORM_FADD));
    case IR_FSUB: return only_part(f, flatten_real_arithmetic(f, value, FORM_FSUB));
    case IR_FMUL: return only_part(f, flatten_real_arithmetic(f, value, FORM_FMUL));
    case IR_FDIV: return only_part(f, flatten_real_arithmetic(f, value, FORM_FDIV));
    case IR_FNEG: return only_part(f, flatten_real_arithmetic(f, value, FORM_FNEG));
    case IR_FCMP:
        return only_part(f, flatten_real_test(f, llvm.GetFCmpPredicate(value),
                                              real_part(f, value, 0), real_part(f, value, 1)));
    case IR_ICMP: return only_part(f, flatten_comparison(f, value));
    case IR_FPTOSI:
    case IR_FPTOUI: return only_part(f, flatten_to_integer(f, value, opcode == IR_FPTOSI));
    case IR_SITOFP:
    case IR_UITOFP:
    case IR_FPEXT:
    case IR_FPTRUNC: return only_part(f, flatten_to_real(f, value));
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_PTRTOINT:
    case IR_INTTOPTR:
        return resized(f, flat_parts_of(f, x), bits_of_value(f, x), bits_of_value(f, value),
                       opcode == IR_SEXT);
    case IR_BITCAST: return flatten_same_bits(f, value);
    case IR_ADDRSPACECAST:
    case IR_FREEZE: return value_parts(f, x);
    case IR_GETELEMENTPTR: return only_part(f, flatten_address(f, value));
    case IR_SELECT: return flatten_select(f, value);
    case IR_EXTRACTELEMENT:
    case IR_INSERTELEMENT:
    case IR_EXTRACTVALUE:
    case IR_INSERTVALUE: return flatten_element(f, value);
    case IR_ALLOCA: return only_part(f, flatten_variable(f, value));
    case IR_LOAD: return flatten_load(f, value);
    case IR_ATOMIC_RMW:
    case IR_CMPXCHG: return flatten_atomic(f, value);
    case IR_CALL: return flatten_call(f, value);
    default:
        if (opcode < IR_ADD || opcode > IR_XOR || kind_of(llvm.TypeOf(value)) != IR_INTEGER)
            cannot_flatten(f, value);
        return flatten_arithmetic(f, value);
    }
}

FormOps flatten_operation(Flattener *f, IrValue value) {
    return parts_like(f, flatten_by_opcode(f, value), value);
}
