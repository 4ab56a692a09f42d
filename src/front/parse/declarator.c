/* Declarators (C99 6.7.5): the pointers, arrays and parameters around a name. */
#include "parse.h"

static Type *new_type(Parser *p, TypeKind kind) {
    Type *type = NEW(p->arena, Type, 1);
    type->kind = kind;
    return type;
}

/* param: specifiers declarator ["=" value] */
static Var *parse_param(Parser *p) {
    const Token *start = p->at;
    Specifiers specifiers = parse_specifiers(p);
    if (specifiers.attributes.flags & LACKS_TYPE)
        needs_cxx(start, "a template (a parameter of type auto)");
    Declarator d = parse_plain_declarator(p, specifiers.type);
    parse_attributes(p, &specifiers.attributes);
    Expr *fallback = take_if(p, "=") ? parse_value(p) : NULL;
    Var *param = declare_param(p->s, start, d);
    if (fallback) param->fallback = convert(p->s, fallback, param->type);
    return param;
}

/* params: "(" ["void" | param {"," param} ["," "..."]] ")" ["noexcept"] ["->" type-name] */
static Type *parse_params(Parser *p) {
    Here *here = &p->s->here;
    Type *type = new_type(p, TYPE_FUNCTION);
    Exprs outer_lengths = here->lengths;
    here->lengths = (Exprs){0};
    type->scope = open_scope(p->s, SCOPE_PARAMS);
    expect(p, "(");
    type->lacks_prototype = looking_at(p, ")");
    if (looking_at(p, "void") && spelt(p->at + 1, ")")) take(p);
    while (!looking_at(p, ")")) {
        if (type->params.count && !take_if(p, ",")) expected(p, "',' or ')'");
        type->is_variadic = take_if(p, "...");
        if (type->is_variadic) break;
        Var *param = parse_param(p);
        PUSH(p->arena, type->params, param);
    }
    expect(p, ")");
    if (take_if(p, "noexcept") && looking_at(p, "(")) p->at = after_group(p->at);
    if (take_if(p, "->")) type->base = parse_type_name(p);
    close_scope(p->s);
    type->lengths = here->lengths;
    here->lengths = outer_lengths;
    return type;
}

/* dimension: "[" ["static"] qualifiers [length | "*"] "]" */
static Type *parse_dimension(Parser *p) {
    Type *type = new_type(p, TYPE_ARRAY);
    type->length = -1;
    expect(p, "[");
    do type->bracketed |= parse_qualifiers(p);
    while (take_if(p, "static"));
    const Token *at = p->at;
    if (looking_at(p, "*") && spelt(p->at + 1, "]"))
        type->length_var = new_var(p->s, take(p), "length", basic(LONG_TYPE));
    else if (!looking_at(p, "]"))
        set_length(p->s, type, at, parse_assignment(p));
    expect(p, "]");
    return type;
}

/* `int x(5)` initialises x. Parameters begin with a type, perhaps one that we do not know. */
static bool opens_params(Parser *p, const Token *open) {
    const Token *first = open + 1;
    if (first->name->keyword) return starts_type(p, first);
    if (!starts_path(first)) return spelt_as_any(first, ") ... [");
    Path path = peek_path(p, first, ANY_MEANING);
    return !path.found.meaning || type_named_by(&path) || path.name[1].kind == TOKEN_WORD;
}

/* suffixes: {params | dimension} */
static const Type *parse_suffixes(Parser *p, const Type *base) {
    const Token *at = p->at;
    bool is_function = looking_at(p, "(") && opens_params(p, at);
    if (!is_function && (!looking_at(p, "[") || spelt(at + 1, "["))) return base;
    descend(at);
    Type *type = is_function ? parse_params(p) : parse_dimension(p);
    if (!type->base) type->base = parse_suffixes(p, base);
    if (!is_function) type->qualifiers = type->base->qualifiers;
    ascend(at);
    check_derived(at, type);
    return type;
}

static bool opens_inner_declarator(Parser *p) {
    const Token *first = p->at + 1;
    if (!looking_at(p, "(") || spelt_as_any(first, ") ...")) return false;
    return spelt(first, "__attribute__") || !starts_type(p, first);
}

/* The rest of a qualified declaration is read in the scope of its qualifier. */
static Declarator parse_declared_name(Parser *p) {
    if (!starts_path(p->at)) return (Declarator){0};
    if (is_name(p->at) && !spelt(p->at + 1, "::")) return (Declarator){.name = take(p)};
    Path path = peek_path(p, p->at, ANY_MEANING);
    bool is_in_record = path.within && path.within->kind == SCOPE_RECORD;
    if (!path.within || !is_name(path.name) || is_local_scope(p->s->here.scope) ||
        (is_in_record && !find_here(path.within, path.name->name, MEANS_VARIABLE)))
        needs_cxx(p->at, "a class");
    take_path(p, &path);
    p->s->here.scope = path.within;
    return (Declarator){.name = path.name, .is_qualified = true};
}

/* What follows the parentheses applies first. */
static Declarator parse_inner_declarator(Parser *p, const Type *base) {
    const Token *open = p->at;
    descend(open);
    p->at = after_group(open);
    base = parse_suffixes(p, base);
    const Token *end = p->at;
    p->at = open + 1;
    Declarator d = parse_declarator(p, base);
    expect(p, ")");
    p->at = end;
    ascend(open);
    return d;
}

/* declarator: {"*" qualifiers} [path | "(" declarator ")"] suffixes */
Declarator parse_declarator(Parser *p, const Type *base) {
    Attributes ignored = {0};
    for (parse_attributes(p, &ignored); looking_at(p, "*"); parse_attributes(p, &ignored)) {
        base = pointer_to(p->arena, base);
        check_derived(take(p), base);
        base = qualified(p->arena, base, parse_qualifiers(p));
    }
    if (looking_at(p, "&") || looking_at(p, "&&")) needs_cxx(p->at, "a reference");
    if (looking_at(p, "operator") && !spelt_as_any(p->at + 1, ", ; )"))
        needs_cxx(p->at, "operator overloading");
    if (opens_inner_declarator(p)) return parse_inner_declarator(p, base);
    Declarator d = parse_declared_name(p);
    if (d.name && looking_at(p, "<")) needs_cxx(d.name, "a template");
    d.type = parse_suffixes(p, base);
    return d;
}

Declarator parse_plain_declarator(Parser *p, const Type *base) {
    Declarator d = parse_declarator(p, base);
    if (d.is_qualified) error_at(d.name, "this name cannot have a qualifier");
    return d;
}

/* type-name: specifiers declarator, without a name */
const Type *parse_type_name(Parser *p) {
    Declarator d = parse_declarator(p, parse_specifiers(p).type);
    if (d.name) error_at(d.name, "expected a type without a name");
    return d.type;
}
