/* Making the form's operations. */
#include "flatten.h"

static const FormAtomic form_atomics[] = {
    {"xchg", IR_RMW_XCHG, 229, false}, {"add", IR_RMW_ADD, 234, false},
    {"sub", IR_RMW_SUB, 235, false},   {"min", IR_RMW_MIN, 236, true},
    {"min", IR_RMW_UMIN, 237, false},  {"max", IR_RMW_MAX, 238, true},
    {"max", IR_RMW_UMAX, 239, false},  {"and", IR_RMW_AND, 240, false},
    {"or", IR_RMW_OR, 241, false},     {"xor", IR_RMW_XOR, 242, false},
    {"add", IR_RMW_FADD, 6035, false}, {"cmpxchg", ATOMIC_SWAP_IF_EQUAL, 230, false}};

const FormAtomic *form_atomic(unsigned operation) {
    for (size_t i = 0; i < COUNT_OF(form_atomics); i++)
        if (form_atomics[i].operation == operation) return &form_atomics[i];
    return NULL;
}

unsigned bytes_of_form_type(FormType type) {
    static const unsigned bytes[FORM_TYPES] = {0, 1, 1, 2, 4, 8, 4, 8, 8, 16, 8, 8, 8};
    return bytes[type];
}

int coordinate_number(const char *name) {
    static const char *const names[] = {"tid.", "ntid.", "ctaid.", "nctaid."};
    for (int i = 0; i < (int)COUNT_OF(names); i++) {
        const char *axis = after_prefix(name, names[i]);
        if (axis && is_listed(axis, "x y z")) return 3 * i + *axis - 'x';
    }
    return -1;
}

FormOp *new_op(Flattener *f, FormCode code, FormType type) {
    FormOp op = {code, type, .id = ++f->form.last_id};
    return COPY_OF(f->job->arena, FormOp, &op);
}

FormOp *add_op(Flattener *f, FormCode code, FormType type, FormOp **args, size_t count) {
    FormOp *op = new_op(f, code, type);
    op->args = (FormOps){(void *)NEW(f->job->arena, void *, count), count, count};
    for (size_t i = 0; i < count; i++) op->args.items[i] = args[i];
    PUSH(f->job->arena, *f->into, op);
    return op;
}

FormOp *add_binary(Flattener *f, FormCode code, FormOp *a, FormOp *b) {
    return add_op(f, code, code >= FORM_EQ && code <= FORM_NOT ? FORM_BOOL : a->type, OPS(a, b));
}

FormOp *add_with(Flattener *f, FormCode code, FormOp *a, uint64_t b) {
    bool is_idle = code == FORM_OFFSET || code == FORM_ADD || code == FORM_SUB ||
                   (code >= FORM_SHL && code <= FORM_ASHR);
    return is_idle && !b
               ? a
               : add_binary(f, code, a,
                            form_constant(f, code == FORM_OFFSET ? FORM_U64 : a->type, b));
}

FormOp *add_choice(Flattener *f, FormOp *test, FormOp *yes, FormOp *no) {
    return add_op(f, FORM_SELECT, yes->type, OPS(test, yes, no));
}

FormOp *form_constant(Flattener *f, FormType type, uint64_t bits) {
    uint64_t key[] = {type, bytes_of_form_type(type) == 8 ? bits : (uint32_t)bits};
    FormOp *constant = map_get_name(&f->constants, (const char *)key, sizeof key);
    if (constant) return constant;
    constant = new_op(f, FORM_CONSTANT, type);
    constant->number = key[1];
    map_put_name(&f->constants, copy_bytes(f->job->arena, key, sizeof key), sizeof key, constant);
    return constant;
}

static uint64_t flat_start(FormType pointer) {
    return (uint64_t)(pointer - FORM_GLOBAL) << SPACE_SHIFT;
}

static FormType bits_type(FormType real) { return real == FORM_F32 ? FORM_U32 : FORM_U64; }

/* PoCL crashes on arithmetic with the constant address of a shared variable. This adds a zero that
 * it cannot see. */
static FormOp *hidden_address(Flattener *f, FormOp *pointer) {
    FormOp *thread = add_op(f, FORM_COORDINATE, FORM_U32, NULL, 0);
    return add_binary(f, FORM_OFFSET, pointer,
                      coerced(f, add_with(f, FORM_LSHR, thread, 16), FORM_U64));
}

FormOp *coerced(Flattener *f, FormOp *op, FormType type) {
    FormType from = op->type;
    if (from == type) return op;
    if (from == FORM_SHARED && has_trait(f->job, LOOPS_OVER_THREADS)) op = hidden_address(f, op);
    if (from >= FORM_GLOBAL)
        return coerced(
            f, add_with(f, FORM_ADD, add_op(f, FORM_ADDRESS, FORM_U64, &op, 1), flat_start(from)),
            type);
    if (type >= FORM_GLOBAL) {
        f->package.follows_pointers |= type == FORM_GLOBAL && op->code != FORM_CONSTANT;
        return add_op(f, FORM_POINTER, type,
                      OPS(add_with(f, FORM_SUB, coerced(f, op, FORM_U64), flat_start(type))));
    }
    if (from >= FORM_F32)
        return coerced(f, add_op(f, FORM_SAME_BITS, bits_type(from), &op, 1), type);
    if (type >= FORM_F32)
        return add_op(f, FORM_SAME_BITS, type, OPS(coerced(f, op, bits_type(type))));
    if (from == FORM_BOOL)
        return coerced(
            f, add_choice(f, op, form_constant(f, FORM_U32, 1), form_constant(f, FORM_U32, 0)),
            type);
    if (type == FORM_BOOL) return add_with(f, FORM_NE, op, 0);
    if (op->code == FORM_CONSTANT && type >= FORM_U32) return form_constant(f, type, op->number);
    return add_op(f, FORM_RESIZE, type, &op, 1);
}

FormOps only_part(Flattener *f, FormOp *op) {
    FormOps parts = {(void *)NEW(f->job->arena, void *, 1), 1, 1};
    parts.items[0] = op;
    return parts;
}
