/* Primary expressions (C99 6.5.1), and the forms from C++ that stand where they do. */
#include "parse.h"

static Expr *scalar_from_list(Parser *p, const Type *type) {
    Expr *list = parse_list(p);
    return list->args.count > 1 ||
                   (list->args.count && list->args.items[0]->kind == EXPR_DESIGNATOR)
               ? make_literal(p->s, type, list)
               : make_construction(p->s, list->at, type, list->args);
}

/* functional: type (arguments | list) */
static Expr *parse_functional_cast(Parser *p) {
    const Token *at = p->at;
    const Type *type = parse_specifiers(p).type;
    if (awaits_arguments(type)) {
        Expr *list = parse_direct_value(p);
        type = deduce_class(p, at, type, list);
        return list->is_parenthesised ? make_construction(p->s, at, type, list->args)
                                      : make_literal(p->s, type, list);
    }
    if (looking_at(p, "{"))
        return referred(p->s, type->layout || type->kind == TYPE_ARRAY || is_reference(type)
                                  ? make_literal(p->s, type, parse_list(p))
                                  : scalar_from_list(p, type));
    if (!looking_at(p, "("))
        error_at(at, "expected an expression, but '%s' is a type", type_name(p->arena, type));
    Exprs args = parse_arguments(p);
    if (args.count == 1 && !type->layout)
        return make_explicit_cast(p->s, args.items[0], type, C_CAST);
    return make_construction(p->s, at, type, args);
}

/* named: ("static_cast" | ...) "<" type-name ">" "(" expression ")" */
static Expr *parse_named_cast(Parser *p) {
    const Token *keyword = take(p);
    expect(p, "<");
    const Type *type = parse_type_name(p);
    expect(p, ">");
    expect(p, "(");
    Expr *value = parse_expression(p);
    expect(p, ")");
    return make_explicit_cast(p->s, value, type,
                              spelt(keyword, "static_cast") ? STATIC_CAST : REINTERPRET_CAST);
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

/* facts: "__gj_facts" "(" type-name ")", from which the library makes its traits */
static Expr *parse_facts(Parser *p) {
    const Token *at = take(p);
    expect(p, "(");
    const Type *type = parse_type_name(p);
    expect(p, ")");
    return integer_expr(p->s, at, basic(UNSIGNED_TYPE), facts_of(at, type));
}

/* lack: "__gj_lacks" "(" string ")", with which the library refuses an instance */
static NORETURN void parse_lack(Parser *p) {
    const Token *at = p->at;
    p->at += 2;
    lack_at(at, "this needs %s, which gpujit does not have", parse_strings(p).data);
}

static Expr *parse_name(Parser *p) {
    Semantics *s = p->s;
    Path path = peek_path(p, p->at, ANY_MEANING);
    const Meaning *meaning = path.found.meaning;
    const Layout *owner = path.within ? path.within->layout : NULL;
    if (owner && s->here.self && (spelt_as_any(path.name, "~ operator=") || path.conversion))
        return parse_member_access(p, make_deref(s, p->at, this_expr(s, p->at)));
    if (type_named_by(&path) || (meaning && meaning->generic && spelt_as_any(path.end, "( {")))
        return parse_functional_cast(p);
    take_path(p, &path);
    if (!meaning && (path.is_qualified || !looking_at(p, "("))) unknown_name(s, path.name, "name");
    Expr *object = owner && meaning && (meaning->member || meaning->func)
                       ? implicit_object(s, path.name, owner)
                       : NULL;
    if (owner && meaning && meaning->member && !object)
        lacks_feature(path.name, "pointers to members");
    return object ? make_member(s, subobject_of(s, object, owner), path.name, path.found)
                  : name_expr(s, path.name, path.found);
}

static Expr *parse_word(Parser *p) {
    bool is_type = !starts_path(p->at) || is_cxx_word(p, p->at, "typename");
    if (is_type && !starts_type(p, p->at)) expected(p, "an expression");
    if (is_type) return parse_functional_cast(p);
    if (spelt(p->at + 1, "<") && spelt_as_any(p->at, "static_cast reinterpret_cast const_cast"))
        return parse_named_cast(p);
    if (looking_at(p, "_Generic")) return parse_generic(p);
    if (looking_at(p, "__func__") && p->s->here.func) return parse_function_name(p);
    if (looking_at(p, "__gj_facts")) return parse_facts(p);
    if (looking_at(p, "__gj_lacks") && spelt(p->at + 1, "(")) parse_lack(p);
    return is_cxx_word(p, p->at, "this") ? this_expr(p->s, take(p)) : parse_name(p);
}

/* A suffix that begins with _ names an operator. */
static Expr *parse_number(Parser *p) {
    Semantics *s = p->s;
    const Token *at = take(p);
    const char *text = at->name->text, *suffix = strchr(text, '_');
    if (!suffix) return number_expr(s, at);
    Token *digits = renamed_token(at, copy_bytes(p->arena, text, (size_t)(suffix - text)));
    Token *name = renamed_token(at, format(p->arena, "operator\"\"%s", suffix));
    Found found = find_name(s, name->name, ANY_CALLED);
    if (!found.meaning) error_at(at, "'%.60s' is not a number: no operator has its suffix", text);
    Expr *number = number_expr(s, digits);
    number = cast_to(s, number,
                     basic(is_integer(number->type) ? UNSIGNED_LONG_LONG_TYPE : LONG_DOUBLE_TYPE));
    return make_call(s, name_expr(s, name, found), EXPRS(number));
}

/* primary: number | character | string | path | "(" expression ")" | "(" block ")" */
Expr *parse_primary(Parser *p) {
    const Token *at = p->at;
    if (at->kind == TOKEN_NUMBER) return parse_number(p);
    if (at->kind == TOKEN_CHARACTER) return character_expr(p->s, take(p));
    if (at->kind == TOKEN_STRING) return string_expr(p->s, at, parse_strings(p));
    if (at->kind == TOKEN_WORD || spelt(at, "::")) return parse_word(p);
    if (spelt(at, "[") && !p->s->here.has_c_types) return parse_lambda(p);
    if (!take_if(p, "(")) expected(p, "an expression");
    Expr *inner =
        looking_at(p, "{") && p->s->here.func ? parse_statement_expression(p) : parse_expression(p);
    expect(p, ")");
    if (inner->is_lvalue) {
        inner = COPY_OF(p->arena, Expr, inner);
        inner->is_parenthesised = true;
    }
    return inner;
}
