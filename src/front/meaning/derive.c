/* Types that are made from others: pointers, arrays, functions and typedefs (C99 6.7.5, 6.7.7). */
#include "meaning.h"

void require_complete(const Token *at, const Type *type) {
    complete_if_instance(at, type);
    if (is_complete(type)) return;
    if (type->layout && type->layout->complaint) complain_again(type->layout->complaint, at);
    error_at(at, "the size of '%s' is not known", type_name(lexer_of(at)->arena, type));
}

void check_derived(const Token *at, const Type *type) {
    const Type *base = type->base;
    if (type->kind == TYPE_FUNCTION && (base->kind == TYPE_FUNCTION || base->kind == TYPE_ARRAY))
        error_at(at, "a function cannot return '%s'", type_name(lexer_of(at)->arena, base));
    if (type->kind != TYPE_FUNCTION &&
        (is_reference(base) || (type->reference && base->kind == TYPE_VOID)))
        error_at(at, "there is no type '%s'", type_name(lexer_of(at)->arena, type));
    if (type->kind == TYPE_ARRAY && !is_dependent(base)) require_complete(at, base);
    if (type->length > 0 &&
        (uint64_t)type->length > MAX_OBJECT_BYTES / max_size(type_size(base), 1))
        limit_at(at, "this array has too many bytes", MAX_OBJECT_BYTES);
    size_t depth = 0;
    for (; base; base = base->base) depth++;
    if (depth > MAX_TYPE_DEPTH) limit_at(at, "this type has too many levels", MAX_TYPE_DEPTH);
}

/* A length that is not a constant goes into a hidden variable, where the declaration runs. */
void set_length(Semantics *s, Type *array, const Token *at, Expr *length) {
    if (length->type->pattern) {
        array->open_length = length->type;
        return;
    }
    length = value_of(s, plain_operand(s, length, is_integer));
    if (!is_integer(length->type)) error_at(at, "an array's length must be an integer");
    length = constant_if_any(s, length);
    if (length->kind == EXPR_NUMBER) {
        array->length = (int64_t)length->bits;
        if (array->length < 0) error_at(at, "an array's length cannot be negative");
        if (!array->length && s->here.is_strict) error_at(at, "an array cannot be empty");
        return;
    }
    array->length_var = new_var(s, at, "length", basic(LONG_TYPE));
    Expr *assignment = make_assign(s, at, variable_expr(s, at, array->length_var), length);
    PUSH(s->arena, s->here.lengths, assignment);
}

Expr *after_lengths(Semantics *s, Expr *value) {
    while (s->here.lengths.count) {
        Expr *length = s->here.lengths.items[--s->here.lengths.count];
        value = new_expr(s, (Expr){.kind = EXPR_COMMA,
                                   .type = value->type,
                                   .at = value->at,
                                   .left = length,
                                   .right = value});
    }
    return value;
}

void declare_typedef(Semantics *s, const Token *name, const Type *type, unsigned align) {
    const Meaning *known = find_here(s->here.scope, name->name, ANY_BUT_TAG & ~MEANS_SKIPPED);
    if (known && !(known->type && same_type(known->type, type))) already_declared(name, "declared");
    if (is_variable_length(type) && !s->here.func)
        error_at(name, "the length of '%s' must be a constant", name->name->text);
    if (type->enumeration && !type->enumeration->tag) type->enumeration->tag = name->name;
    if (align || (type->kind == TYPE_RECORD && !type->name && !s->lexer->within &&
                  !type->layout->instance)) {
        Type *named = COPY_OF(s->arena, Type, type);
        named->align = (unsigned)max_size(type->align, align);
        if (type->kind == TYPE_RECORD) named->name = name->name->text;
        type = named;
    }
    declare(s, s->here.scope, name->name, (Meaning){.kind = MEANS_TYPE, .type = type});
}
