/* Loads, stores and casts of bits. All but a plain aligned number goes through a list of words. */
#include "flatten.h"

static void add_to_word(Flattener *f, FormOp **word, FormOp *piece) {
    *word = *word ? add_binary(f, FORM_OR, *word, piece) : piece;
}

static FormOps empty_words(Flattener *f, IrType type) {
    size_t count = round_up(llvm.StoreSizeOfType(f->job->layout, type), 4) / 4;
    return (FormOps){(void *)NEW(f->job->arena, void *, count), count, count};
}

FormOps words_of_parts(Flattener *f, FormOps parts, IrType type) {
    Leaves leaves = leaves_of(f, type);
    FormOps words = empty_words(f, type);
    for (size_t i = 0; i < leaves.count; i++) {
        Leaf leaf = leaves.items[i];
        FormOp *bits = coerced(f, parts.items[i], leaf.bits > 32 ? FORM_U64 : FORM_U32);
        for (uint64_t at = leaf.offset; at < leaf.offset + leaf.bits; at += 32 - at % 32) {
            FormOp *piece = coerced(f, add_with(f, FORM_LSHR, bits, at - leaf.offset), FORM_U32);
            add_to_word(f, &words.items[at / 32], add_with(f, FORM_SHL, piece, at % 32));
        }
    }
    for (size_t i = 0; i < words.count; i++)
        if (!words.items[i]) words.items[i] = form_constant(f, FORM_U32, 0);
    return words;
}

FormOps parts_of_words(Flattener *f, FormOps words, IrType type) {
    Leaves leaves = leaves_of(f, type);
    FormOps parts = {0};
    for (size_t i = 0; i < leaves.count; i++) {
        Leaf leaf = leaves.items[i];
        FormOp *bits = NULL;
        for (uint64_t at = leaf.offset; at < leaf.offset + leaf.bits; at += 32 - at % 32) {
            FormOp *piece = add_with(f, FORM_LSHR, words.items[at / 32], at % 32);
            piece = coerced(f, piece, leaf.bits > 32 ? FORM_U64 : FORM_U32);
            add_to_word(f, &bits, add_with(f, FORM_SHL, piece, at - leaf.offset));
        }
        PUSH(f->job->arena, parts, coerced(f, fitted(f, bits, leaf.bits), leaf.type));
    }
    return parts;
}

FormOps lanes_of_vector(Flattener *f, FormOp *vector) {
    FormOps lanes = {0};
    for (uint64_t i = 0; i < bytes_of_form_type(vector->type) / 4; i++) {
        PUSH(f->job->arena, lanes, add_op(f, FORM_LANE, FORM_U32, &vector, 1));
        lanes.items[i]->number = i;
    }
    return lanes;
}

/* VOID unless one access to a number does it all. */
static FormType plain_access_type(Flattener *f, IrValue access, IrType type) {
    Leaves leaves = leaves_of(f, type);
    uint64_t bytes = llvm.StoreSizeOfType(f->job->layout, type);
    if (leaves.count != 1 || leaves.items->bits != 8 * bytes || bytes & (bytes - 1) ||
        llvm.GetAlignment(access) < bytes)
        return FORM_VOID;
    return bytes == 1 ? FORM_U8 : bytes == 2 ? FORM_U16 : leaves.items->type;
}

/* The widest that is aligned at this place, and fits. */
static FormType piece_type(const Flattener *f, IrValue access, uint64_t at, uint64_t bytes) {
    static const FormType types[] = {FORM_U8, FORM_U16, FORM_U32, FORM_PAIR, FORM_QUAD};
    unsigned power = (unsigned)__builtin_ctzll(llvm.GetAlignment(access) | at |
                                               (has_trait(f->job, LOOPS_OVER_THREADS) ? 4 : 16));
    while (1U << power > bytes - at) power--;
    return types[power];
}

/* Without a value, it loads that type. */
static FormOp *add_access(Flattener *f, IrValue access, uint64_t at, FormType type, FormOp *value) {
    FormOp *address =
        coerced(f, first_part(f, address_of(access)), type_of_pointer(f, address_of(access)));
    address = add_with(f, FORM_OFFSET, address, at);
    FormOp *op = value ? add_op(f, FORM_STORE, FORM_VOID, OPS(address, coerced(f, value, type)))
                       : add_op(f, FORM_LOAD, type, &address, 1);
    op->number = !is_plain_access(access);
    return op;
}

FormOps flatten_load(Flattener *f, IrValue load) {
    IrType type = llvm.TypeOf(load);
    FormType piece = plain_access_type(f, load, type);
    if (piece)
        return only_part(
            f, coerced(f, add_access(f, load, 0, piece, NULL), leaves_of(f, type).items->type));
    FormOps words = empty_words(f, type);
    for (uint64_t at = 0, bytes = llvm.StoreSizeOfType(f->job->layout, type); at < bytes;
         at += bytes_of_form_type(piece)) {
        piece = piece_type(f, load, at, bytes);
        FormOp *value = add_access(f, load, at, piece, NULL);
        FormOps lanes = piece >= FORM_PAIR ? lanes_of_vector(f, value)
                                           : only_part(f, coerced(f, value, FORM_U32));
        for (size_t i = 0; i < lanes.count; i++)
            add_to_word(f, &words.items[at / 4 + i],
                        add_with(f, FORM_SHL, lanes.items[i], 8 * (at % 4)));
    }
    return parts_of_words(f, words, type);
}

void flatten_store(Flattener *f, IrValue store) {
    IrType type = llvm.TypeOf(llvm.GetOperand(store, 0));
    FormOps parts = flat_parts_of(f, llvm.GetOperand(store, 0));
    FormType piece = plain_access_type(f, store, type);
    if (piece) {
        add_access(f, store, 0, piece, *parts.items);
        return;
    }
    FormOps words = words_of_parts(f, parts, type);
    for (uint64_t at = 0, bytes = llvm.StoreSizeOfType(f->job->layout, type); at < bytes;
         at += bytes_of_form_type(piece)) {
        piece = piece_type(f, store, at, bytes);
        FormOp **first = &words.items[at / 4];
        add_access(f, store, at, piece,
                   piece >= FORM_PAIR
                       ? add_op(f, piece == FORM_PAIR ? FORM_MAKE_PAIR : FORM_MAKE_QUAD, piece,
                                first, bytes_of_form_type(piece) / 4)
                       : add_with(f, FORM_LSHR, *first, 8 * (at % 4)));
    }
}
