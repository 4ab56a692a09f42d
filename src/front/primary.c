/* Primary expressions (C99 6.5.1), and the forms from C++ and CUDA that stand where they do. */
#include "syntax.h"

static Expr *literal_of(Front *f, const Token *at, Var *var) {
    var->is_literal = true;
    if (f->body.func) return new_expr(f, (Expr){EXPR_LITERAL, .type = var->type, at, .var = var});
    var->storage = IN_DEVICE;
    var->is_defined = true;
    check_static_initials(f, var);
    return variable_expr(f, at, var);
}

Expr *parse_braced(Front *f, const Type *type) {
    Var *var = new_var(f, f->at, "literal", type);
    parse_initializer(f, var);
    return literal_of(f, var->at, var);
}

/* construction: "(" [value] ")", and dim3 and the pairs of halves take more. */
Expr *parse_construction(Front *f, const Token *at, const Type *type) {
    Exprs args = parse_arguments(f);
    if (is_builtin_record(f, type, "dim3")) return call_builtin(f, at, "__gj_dim3", args);
    if (args.count == 2 && is_half_pair(f, type))
        return call_builtin(
            f, at, is_builtin_record(f, type, "__half2") ? "make_half2" : "make_bfloat162", args);
    if (args.count == 1 && (type->kind != TYPE_RECORD || same_type(type, args.items[0]->type)))
        return cast_to(f, args.items[0], type);
    if (args.count) needs_cxx(f, at, "a class (a call of a constructor)");
    if (type->kind != TYPE_RECORD) return cast_to(f, integer_expr(f, at, basic(INT_TYPE), 0), type);
    require_complete(f, at, type);
    Var *zeroed = new_var(f, at, "literal", type);
    PUSH(f->arena, zeroed->initials, (Initial){0, type, NULL, NULL});
    return literal_of(f, at, zeroed);
}

/* functional: type (construction | braced) */
static Expr *parse_functional_cast(Front *f) {
    const Token *at = f->at;
    const Type *type = parse_specifiers(f).type;
    if (looking_at(f, "{")) return parse_braced(f, type);
    if (!looking_at(f, "("))
        error_at(f, at, "expected an expression, but '%s' is a type", type_name(f, type));
    return parse_construction(f, at, type);
}

/* named: ("static_cast" | ...) "<" type-name ">" "(" expression ")" */
static Expr *parse_named_cast(Front *f) {
    take(f);
    expect(f, "<");
    const Type *type = parse_type_name(f);
    expect(f, ">");
    expect(f, "(");
    Expr *value = parse_expression(f);
    expect(f, ")");
    return cast_to(f, value, type);
}

/* generic: "_Generic" "(" assignment {"," (type-name | "default") ":" assignment} ")" */
static Expr *parse_generic(Front *f) {
    const Token *at = take(f);
    expect(f, "(");
    const Type *type = value_of(f, parse_assignment(f))->type;
    Expr *chosen = NULL, *fallback = NULL;
    while (take_if(f, ",")) {
        const Type *offered = take_if(f, "default") ? NULL : parse_type_name(f);
        expect(f, ":");
        Expr *value = parse_assignment(f);
        if (!offered) fallback = value;
        if (offered && !offered->qualifiers && same_type(offered, type)) chosen = value;
    }
    expect(f, ")");
    if (!chosen && !fallback) error_at(f, at, "no choice has the type '%s'", type_name(f, type));
    return chosen ? chosen : fallback;
}

static Expr *read_register(Front *f, const Token *at, const char *name, char axis) {
    const char *text = format(f->arena, "%s.%s", name, (const char[]){axis, 0});
    return new_expr(f, (Expr){EXPR_REGISTER, .type = basic(UNSIGNED_TYPE), at, .text = text});
}

/* The table gives threadIdx and its kin as strings that name their registers. */
static Expr *parse_coordinates(Front *f, const Token *at, const Var *builtin) {
    const char *name = builtin->initials.items[1].value->var->text;
    if (looking_at(f, ".") && is_listed(f->at[1].name->text, "x y z")) {
        take(f);
        return read_register(f, at, name, *take(f)->name->text);
    }
    Exprs axes = {0};
    for (const char *axis = "xyz"; *axis; axis++) {
        Expr *value = read_register(f, at, name, *axis);
        PUSH(f->arena, axes, value);
    }
    return call_builtin(f, at, *name == 'n' ? "__gj_dim3" : "make_uint3", axes);
}

static Expr *parse_name(Front *f) {
    const Token *end = NULL;
    const Meaning *meaning = find_qualified(f, f->at, &end);
    const Token *name = end - 1;
    f->at = name;
    if (name->kind != TOKEN_WORD) expected(f, "a name");
    if (!meaning) unknown_name(f, name, "name");
    f->at = end;
    if (meaning->constant) {
        Expr constant = *meaning->constant;
        constant.at = name;
        return new_expr(f, constant);
    }
    if (meaning->var && meaning->is_builtin && !meaning->depth)
        return parse_coordinates(f, name, meaning->var);
    if (meaning->var) return variable_expr(f, name, meaning->var);
    if (looking_at(f, "<") && starts_type(f, f->at + 1)) needs_cxx(f, name, "a template");
    return new_expr(
        f, (Expr){EXPR_FUNCTION, .type = meaning->func->type, name, .func = meaning->func});
}

static Expr *parse_word(Front *f) {
    const char *word = f->at->name->text;
    if (starts_type(f, f->at)) return parse_functional_cast(f);
    if (f->at->name->keyword) expected(f, "an expression");
    if (spelt(f->at + 1, "<") && is_listed(word, "static_cast reinterpret_cast const_cast"))
        return parse_named_cast(f);
    if (looking_at(f, "_Generic")) return parse_generic(f);
    if (looking_at(f, "__func__") && f->body.func) {
        Text name = {.arena = f->arena};
        text_add(&name, "%s", f->body.func->name);
        return string_expr(f, take(f), name);
    }
    return parse_name(f);
}

/* primary: number | character | string | name | "(" expression ")" | "(" block ")" */
Expr *parse_primary(Front *f) {
    const Token *at = f->at;
    if (at->kind == TOKEN_NUMBER) return parse_number(f);
    if (at->kind == TOKEN_CHARACTER) return parse_character(f);
    if (at->kind == TOKEN_STRING) return string_expr(f, at, parse_strings(f));
    if (at->kind == TOKEN_WORD || spelt(at, "::")) return parse_word(f);
    if (spelt(at, "[") &&
        (spelt(at + 1, "]") || strchr("&=", *at[1].name->text) || spelt(after_group(f, at), "(")))
        needs_cxx(f, at, "a lambda");
    if (!take_if(f, "(")) expected(f, "an expression");
    Expr *inner =
        looking_at(f, "{") && f->body.func ? parse_statement_expression(f) : parse_expression(f);
    expect(f, ")");
    return inner;
}
