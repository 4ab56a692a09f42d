/* Calls of functions that have a symbol or instructions in place of a body. library/common.cuh has
 * the notation. */
#include "emit.h"

static const char *symbol_of_intrinsic(Emitter *e, const Func *func) {
    const char *symbol = func->attributes.symbol;
    if (!ends_with(symbol, "*")) return format(e->arena, "@%s", ir_string(e, symbol));
    const Type *type = func->type->params.items[0]->type;
    return format(e->arena, "@%.*s%c%u", (int)strlen(symbol) - 1, symbol,
                  type->kind == TYPE_FLOAT ? 'f' : 'i', type->size * 8);
}

static const char *call_by_symbol(Emitter *e, const Token *at, const Func *func, Strings operands) {
    const Type *result = func->type->base;
    const char *symbol = symbol_of_intrinsic(e, func);
    Strings types = ir_param_types(e, func->type);
    Text list = {.arena = e->arena};
    if (result->kind == TYPE_RECORD) text_add(&list, "ptr");
    for (size_t i = 0; i < types.count; i++)
        text_add(&list, "%s%s", list.length ? ", " : "", types.items[i]);
    declare_external(
        e, format(e->arena, "%s %s(%s)", ir_result_type(result), symbol, text_string(&list)));
    return emit_plain_call(e, at, symbol, result, types, operands, NULL);
}

static void add_numbers(Text *text, const Func *func, const Strings *operands) {
    for (size_t i = 0, count = 0; i < func->type->params.count; i++) {
        const Type *type = func->type->params.items[i]->type;
        if (is_arithmetic(type))
            text_add(text, "%s%s %s", count++ ? ", " : "", ir_type(type),
                     operands ? operands->items[i] : "");
    }
}

static const char *filled_in(Emitter *e, const char *pattern, const Func *func, Strings operands,
                             unsigned number) {
    Text text = {.arena = e->arena};
    for (const char *at = pattern; *at;) {
        size_t plain = strcspn(at, "$#%");
        if (plain)
            text_bytes(&text, at, plain);
        else if (*at == '%')
            text_add(&text, is_letter(at[1]) ? "%%.%u" : "%%", number);
        else if (at[1] == '*')
            add_numbers(&text, func, *at == '$' ? &operands : NULL);
        else if (!is_digit(at[1]))
            text_bytes(&text, at + 1, 1);
        else
            text_add(&text, "%s",
                     *at == '$' ? operands.items[at[1] - '0']
                                : ir_type(func->type->params.items[at[1] - '0']->type));
        at += plain ? plain : 1 + (*at != '%');
    }
    return text.data;
}

const char *emit_intrinsic(Emitter *e, const Token *at, const Func *func, Strings operands) {
    Strings instructions = func->attributes.instructions;
    e->has_barrier |= (func->attributes.flags & IS_BARRIER) != 0;
    if (func->attributes.symbol) return call_by_symbol(e, at, func, operands);
    unsigned number = ++e->body->numbered;
    for (size_t i = 0; i < instructions.count; i++) {
        const char *text = filled_in(e, instructions.items[i], func, operands, number);
        if (after_prefix(text, "declare "))
            declare_external(e, after_prefix(text, "declare "));
        else if (i + 1 == instructions.count && func->type->base->kind != TYPE_VOID)
            return emit_value(e, at, "%s", text);
        else
            emit(e, at, "%s", text);
    }
    return NULL;
}
