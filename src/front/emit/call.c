/* Writes calls. A struct is passed as the address of a copy, and returned through an address that
 * comes first. Variable arguments are packed as for printf, and their address comes last. */
#include "emit.h"

static const char *emit_argument(Emitter *e, const Expr *arg) {
    if (arg->type->kind != TYPE_RECORD) return emit_expression(e, arg);
    Place copy = natural_place(emit_local(e, "", arg->type, 0), arg->type);
    emit_construction(e, arg->at, copy, arg);
    return copy.address;
}

/* Adds their address, their size, and which of their words are strings to print. */
static void pack_varargs(Emitter *e, const Expr *call, Strings *operands) {
    size_t first = call->packs_from - 1;
    uint64_t *offsets = NEW(e->arena, uint64_t, call->args.count), bytes = 0, string_words = 0;
    for (size_t i = first; i < call->args.count; i++) {
        const Type *type = call->args.items[i]->type;
        offsets[i] = round_up(bytes, type_align(type));
        bytes = offsets[i] + type_size(type);
        if (call->bits && call->bits >> (i - first) & 1)
            string_words |= (uint64_t)1 << offsets[i] / 8;
    }
    const Type *words = array_of(e->arena, basic(LONG_TYPE), (int64_t)(bytes + 7) / 8);
    Place packed = {.address = bytes ? emit_local(e, "arguments", words, 16) : "null",
                    .type = words,
                    .align = 16};
    for (size_t i = first; i < call->args.count; i++) {
        const Expr *arg = call->args.items[i];
        emit_assignment(e, NULL,
                        place_within(e, packed, offsets[i], unqualified(e->arena, arg->type)), arg);
    }
    PUSH(e->arena, *operands, packed.address);
    PUSH(e->arena, *operands, format(e->arena, "%" PRIu64, bytes));
    PUSH(e->arena, *operands, format(e->arena, "%" PRIu64, string_words));
}

Strings ir_param_types(Emitter *e, const Type *function) {
    Strings types = {0};
    for (size_t i = 0; i < function->params.count; i++)
        PUSH(e->arena, types, ir_type(function->params.items[i]->type));
    if (function->is_variadic) PUSH(e->arena, types, "ptr");
    return types;
}

const char *emit_plain_call(Emitter *e, const Token *at, const char *callee, const Type *result,
                            Strings types, Strings operands, const char *address) {
    if (!address && result->kind == TYPE_RECORD) address = emit_local(e, "", result, 0);
    Text list = {.arena = e->arena};
    if (address) text_add(&list, "ptr %s", address);
    for (size_t i = 0; i < types.count; i++)
        text_add(&list, "%s%s %s", list.length ? ", " : "", types.items[i], operands.items[i]);
    if (is_scalar(result))
        return emit_value(e, at, "call %s %s(%s)", ir_type(result), callee, text_string(&list));
    emit(e, at, "call void %s(%s)", callee, text_string(&list));
    return address;
}

const char *emit_call(Emitter *e, const Expr *call, const char *address) {
    const char *callee = call->left ? emit_expression(e, call->left) : NULL;
    size_t fixed = call->packs_from ? call->packs_from - 1 : call->args.count;
    Strings types = {0}, operands = {0};
    for (size_t i = 0; i < fixed; i++) {
        const char *operand = emit_argument(e, call->args.items[i]);
        PUSH(e->arena, operands, operand);
        PUSH(e->arena, types, ir_type(call->args.items[i]->type));
    }
    if (call->packs_from) {
        pack_varargs(e, call, &operands);
        PUSH(e->arena, types, "ptr");
    }
    if (call->func && is_intrinsic(call->func))
        return emit_intrinsic(e, call->at, call->func, operands);
    return emit_plain_call(e, call->at, callee ? callee : symbol_of_function(e, call->func),
                           call->type, types, operands, address);
}
