/* The leaves of expressions: numbers, strings and names (C99 6.5.1). */
#include "meaning.h"

static size_t depth_of(const Expr *expr) { return expr ? expr->depth : 0; }

Expr *new_expr(Semantics *s, Expr model) {
    size_t depth = max_size(max_size(model.depth, depth_of(model.left)),
                            max_size(depth_of(model.right), depth_of(model.third)));
    for (size_t i = 0; i < model.args.count; i++)
        depth = max_size(depth, model.args.items[i]->depth);
    if (depth >= MAX_EXPRESSION_DEPTH)
        limit_at(model.at, "this expression is too deep", MAX_EXPRESSION_DEPTH);
    model.depth = (unsigned)depth + 1;
    return COPY_OF(s->arena, Expr, &model);
}

Expr *integer_expr(Semantics *s, const Token *at, const Type *type, uint64_t bits) {
    return scalar_expr(s, at, type,
                       (Scalar){.bits = bits, .high = (int64_t)bits < 0 ? UINT64_MAX : 0});
}

Expr *real_expr(Semantics *s, const Token *at, const Type *type, double real) {
    return scalar_expr(s, at, type, (Scalar){.real = real});
}

Expr *referred(Semantics *s, Expr *expr) {
    if (!is_reference(expr->type)) return expr;
    bool is_named = expr->kind == EXPR_VARIABLE || expr->kind == EXPR_MEMBER;
    return new_expr(s, (Expr){.kind = EXPR_DEREF,
                              .type = expr->type->base,
                              .at = expr->at,
                              .left = expr,
                              .is_lvalue = true,
                              .is_xvalue = !is_named && expr->type->reference == RVALUE_REFERENCE});
}

Expr *stand_in(Semantics *s, const Token *at, const Type *type) {
    return referred(s, new_expr(s, (Expr){.kind = EXPR_OPERAND, .type = type, .at = at}));
}

Expr *variable_expr(Semantics *s, const Token *at, Var *var) {
    return new_expr(
        s,
        (Expr){.kind = EXPR_VARIABLE, .type = var->type, .at = at, .var = var, .is_lvalue = true});
}

/* The first type that holds it. A decimal is unsigned only if it says so, or must be. */
static const Type *type_of_integer(Numeral number) {
    for (Basic which = (Basic)(INT_TYPE + 2 * number.longs); which < UNSIGNED_LONG_LONG_TYPE;
         which++) {
        const Type *type = basic(which);
        bool allowed =
            type->is_unsigned ? number.is_unsigned || !number.is_decimal : !number.is_unsigned;
        if (allowed && number.bits <= UINT64_MAX >> (64 - type->size * 8 + !type->is_unsigned))
            return type;
    }
    return basic(UNSIGNED_LONG_LONG_TYPE);
}

Expr *number_expr(Semantics *s, const Token *token) {
    Numeral number = read_numeral(token);
    if (!number.is_real) return integer_expr(s, token, type_of_integer(number), number.bits);
    return real_expr(s, token,
                     basic(number.is_single ? FLOAT_TYPE : (Basic)(DOUBLE_TYPE + number.longs)),
                     number.real);
}

Expr *character_expr(Semantics *s, const Token *token) {
    bool is_char = false;
    int64_t value = read_character(token, &is_char);
    return integer_expr(s, token, basic(is_char && !s->here.has_c_types ? CHAR_TYPE : INT_TYPE),
                        (uint64_t)value);
}

Expr *string_expr(Semantics *s, const Token *at, Text bytes) {
    const Type *element =
        qualified(s->arena, basic(CHAR_TYPE), s->here.has_c_types ? 0 : QUALIFIER_CONST);
    Var *var = new_var(s, at, "string", array_of(s->arena, element, (int64_t)bytes.length + 1));
    var->storage = IN_DEVICE;
    var->is_defined = true;
    var->text = text_string(&bytes);
    return variable_expr(s, at, var);
}

const char *literal_text(const Expr *expr) {
    return expr->kind == EXPR_VARIABLE ? expr->var->text : NULL;
}

Expr *list_expr(Semantics *s, const Token *at, Exprs items) {
    return new_expr(s,
                    (Expr){.kind = EXPR_LIST, .type = basic(VOID_TYPE), .at = at, .args = items});
}

static Expr *own_member(Semantics *s, const Token *name, Found found) {
    Expr *object = implicit_object(s, name, found.meaning->owner);
    if (!object) error_at(name, "the member '%s' needs an object", name->name->text);
    return make_member(s, object, name, found);
}

static Expr *named_variable(Semantics *s, const Token *name, Var *var) {
    Expr *variable = variable_expr(s, name, var);
    if (var->constant && is_listed(var->name, "true false")) return value_of(s, variable);
    if (var->storage != IN_FRAME || !var->owner || var->owner == s->here.func ||
        s->here.unevaluated)
        return referred(s, variable);
    if (!var->constant)
        error_at(name, "'%s' belongs to the function around this one, and is not captured",
                 var->name);
    return value_of(s, variable);
}

Expr *name_expr(Semantics *s, const Token *name, Found found) {
    const Meaning *meaning = found.meaning;
    if (!meaning || meaning->func) /* its arguments may yet find it */
        return new_expr(s, (Expr){.kind = EXPR_OVERLOADS,
                                  .type = meaning ? meaning->func->type : basic(VOID_TYPE),
                                  .at = name,
                                  .overloads = COPY_OF(s->arena, Found, &found)});
    accept_found(s, &found, name);
    if (meaning->var) return named_variable(s, name, meaning->var);
    if (meaning->member) return own_member(s, name, found);
    if (meaning->kind == MEANS_PACK)
        error_at(name, "'%s' is a pack, and needs a '...'", name->name->text);
    if (meaning->generic) error_at(name, "the template '%s' needs its arguments", name->name->text);
    if (!meaning->value)
        error_at(name, "expected an expression, but '%s' is a %s", name->name->text,
                 meaning->type ? "type" : "namespace");
    Expr value = *meaning->value;
    value.at = name;
    value.is_parenthesised = false;
    return referred(s, new_expr(s, value));
}
