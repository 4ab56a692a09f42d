/* Primary expressions (C99 6.5.1), and the forms from C++ that stand where they do. */
#include "parse.h"

/* functional: type (arguments | list) */
static Expr *parse_functional_cast(Parser *p) {
    const Token *at = p->at;
    const Type *type = parse_specifiers(p).type;
    if (looking_at(p, "{")) return make_literal(p->s, type, parse_list(p));
    if (!looking_at(p, "("))
        error_at(at, "expected an expression, but '%s' is a type", type_name(p->arena, type));
    return make_construction(p->s, at, type, parse_arguments(p));
}

/* named: ("static_cast" | ...) "<" type-name ">" "(" expression ")" */
static Expr *parse_named_cast(Parser *p) {
    take(p);
    expect(p, "<");
    const Type *type = parse_type_name(p);
    expect(p, ">");
    expect(p, "(");
    Expr *value = parse_expression(p);
    expect(p, ")");
    return cast_to(p->s, value, type);
}

static const Type *as_c_has_it(const Type *type) {
    return type->enumeration ? type->enumeration->underlying : type;
}

/* Only C has _Generic, so its operand has C's type. */
static const Type *parse_controlling_type(Parser *p) {
    bool had_c_types = p->s->here.has_c_types;
    p->s->here.has_c_types = true;
    const Type *type = value_of(p->s, parse_assignment(p))->type;
    p->s->here.has_c_types = had_c_types;
    return as_c_has_it(type);
}

/* generic: "_Generic" "(" assignment {"," (type-name | "default") ":" assignment} ")" */
static Expr *parse_generic(Parser *p) {
    const Token *at = take(p);
    expect(p, "(");
    const Type *type = parse_controlling_type(p);
    Expr *chosen = NULL, *fallback = NULL;
    while (take_if(p, ",")) {
        const Type *offered = take_if(p, "default") ? NULL : parse_type_name(p);
        expect(p, ":");
        Expr *value = parse_assignment(p);
        if (!offered) fallback = value;
        if (offered && !offered->qualifiers && same_type(as_c_has_it(offered), type))
            chosen = value;
    }
    expect(p, ")");
    if (!chosen && !fallback)
        error_at(at, "no choice has the type '%s'", type_name(p->arena, type));
    return chosen ? chosen : fallback;
}

static Expr *parse_function_name(Parser *p) {
    Text name = {.arena = p->arena};
    text_add(&name, "%s", p->s->here.func->name);
    return string_expr(p->s, take(p), name);
}

static Expr *parse_word(Parser *p) {
    if (p->at->name->keyword && !starts_type(p, p->at)) expected(p, "an expression");
    if (p->at->name->keyword) return parse_functional_cast(p);
    if (spelt(p->at + 1, "<") && spelt_as_any(p->at, "static_cast reinterpret_cast const_cast"))
        return parse_named_cast(p);
    if (looking_at(p, "_Generic")) return parse_generic(p);
    if (looking_at(p, "__func__") && p->s->here.func) return parse_function_name(p);
    Path path = peek_path(p, p->at, ANY_MEANING);
    if (type_named_by(&path)) return parse_functional_cast(p);
    take_path(p, &path);
    const Meaning *meaning = path.found.meaning;
    if (!meaning) unknown_name(p->s, path.name, "name");
    if (meaning && meaning->func && looking_at(p, "<")) needs_cxx(path.name, "a template");
    return name_expr(p->s, path.name, path.found);
}

static bool opens_lambda(const Token *open) {
    return spelt(open, "[") &&
           (spelt_as_any(open + 1, "] & =") || spelt_as_any(after_group(open), "( { __device__"));
}

/* primary: number | character | string | path | "(" expression ")" | "(" block ")" */
Expr *parse_primary(Parser *p) {
    const Token *at = p->at;
    if (at->kind == TOKEN_NUMBER) return number_expr(p->s, take(p));
    if (at->kind == TOKEN_CHARACTER) return character_expr(p->s, take(p));
    if (at->kind == TOKEN_STRING) return string_expr(p->s, at, parse_strings(p));
    if (at->kind == TOKEN_WORD || spelt(at, "::")) return parse_word(p);
    if (opens_lambda(at)) needs_cxx(at, "a lambda");
    if (!take_if(p, "(")) expected(p, "an expression");
    Expr *inner =
        looking_at(p, "{") && p->s->here.func ? parse_statement_expression(p) : parse_expression(p);
    expect(p, ")");
    return inner;
}
