/* Declarators (C99 6.7.5): the pointers, arrays and parameters around a name. */
#include "syntax.h"

Var *new_var(Front *f, const Token *at, const char *name, const Type *type) {
    Var *var = NEW(f->arena, Var, 1);
    *var = (Var){at, name, type, .storage = IN_FRAME};
    return var;
}

/* param: specifiers declarator ["=" default] */
static Var *parse_param(Front *f) {
    const Token *start = f->at;
    Specifiers s = parse_specifiers(f);
    if (s.flags & LACKS_TYPE) needs_cxx(f, start, "a template (a parameter of type auto)");
    Declarator d = parse_declarator(f, s.type);
    parse_attributes(f, &s);
    const Type *type = d.type;
    if (type->kind == TYPE_VOID) error_at(f, start, "a parameter cannot be void");
    if (type->kind == TYPE_FUNCTION) type = pointer_to(f, type);
    if (type->kind == TYPE_ARRAY) type = qualified(f, pointer_to(f, type->base), type->bracketed);
    Var *param = new_var(f, d.name ? d.name : start, d.name ? d.name->name->text : "", type);
    if (d.name && find_here(f, d.name->name, false))
        error_at(f, d.name, "there is already a parameter '%s'", param->name);
    if (take_if(f, "=")) param->fallback = convert(f, parse_assignment(f), type);
    if (d.name) declare(f, d.name->name, (Meaning){.var = param});
    return param;
}

/* params: "(" ["void" | param {"," param} ["," "..."]] ")" */
static Type *parse_params(Front *f) {
    Type *type = copy_type(f, &(Type){.kind = TYPE_FUNCTION});
    Exprs outer_lengths = f->lengths;
    f->lengths = (Exprs){0};
    size_t scope = open_scope(f);
    expect(f, "(");
    type->lacks_prototype = looking_at(f, ")");
    if (looking_at(f, "void") && spelt(f->at + 1, ")")) take(f);
    while (!looking_at(f, ")")) {
        if (type->params.count && !take_if(f, ",")) expected(f, "',' or ')'");
        type->is_variadic = take_if(f, "...");
        if (type->is_variadic) break;
        Var *param = parse_param(f);
        PUSH(f->arena, type->params, param);
    }
    expect(f, ")");
    close_scope(f, scope);
    type->lengths = f->lengths;
    f->lengths = outer_lengths;
    return type;
}

/* A length that is not a constant goes into a hidden variable, where the declaration runs. */
static Var *add_length_var(Front *f, Expr *length) {
    Var *var = new_var(f, length->at, "length", basic(LONG_TYPE));
    Expr *assignment = make_assign(f, length->at, variable_expr(f, length->at, var), length);
    PUSH(f->arena, f->lengths, assignment);
    return var;
}

/* dimension: "[" ["static"] qualifiers [length | "*"] "]" */
static Type *parse_dimension(Front *f) {
    Type *type = copy_type(f, &(Type){TYPE_ARRAY, .length = -1});
    expect(f, "[");
    do type->bracketed |= parse_qualifiers(f);
    while (take_if(f, "static"));
    const Token *at = f->at;
    Expr *length = NULL;
    if (looking_at(f, "*") && spelt(f->at + 1, "]"))
        type->length_var = new_var(f, take(f), "length", basic(LONG_TYPE));
    else if (!looking_at(f, "]"))
        length = value_of(f, parse_assignment(f));
    expect(f, "]");
    if (!length) return type;
    if (!is_integer(length->type)) error_at(f, at, "an array's length must be an integer");
    if (length->kind != EXPR_NUMBER)
        type->length_var = add_length_var(f, length);
    else if ((type->length = (int64_t)length->bits) < 0)
        error_at(f, at, "an array's length cannot be negative");
    return type;
}

static void check_derived(Front *f, const Token *at, const Type *type) {
    const Type *base = type->base;
    if (type->kind == TYPE_FUNCTION && (base->kind == TYPE_FUNCTION || base->kind == TYPE_ARRAY))
        error_at(f, at, "a function cannot return '%s'", type_name(f, base));
    if (type->kind == TYPE_ARRAY) require_complete(f, at, base);
    if (type->length > 0 &&
        (uint64_t)type->length > MAX_OBJECT_BYTES / max_size(type_size(base), 1))
        limit_at(f, at, "this array has too many bytes", MAX_OBJECT_BYTES);
    size_t depth = 0;
    for (; base; base = base->base) depth++;
    if (depth > MAX_TYPE_DEPTH) limit_at(f, at, "this type has too many levels", MAX_TYPE_DEPTH);
}

/* `int x(5)` initialises x. Parameters begin with a type, perhaps one that we do not know. */
static bool opens_params(Front *f, const Token *open) {
    const Token *first = open + 1, *end = NULL;
    if (first->kind != TOKEN_WORD)
        return spelt(first, ")") || spelt(first, "...") || spelt(first, "[");
    return starts_type(f, first) || (!first->name->keyword && !find_qualified(f, first, &end));
}

/* suffixes: {params | dimension} */
static const Type *parse_suffixes(Front *f, const Type *base) {
    const Token *at = f->at;
    bool is_function = looking_at(f, "(") && opens_params(f, at);
    if (!is_function && (!looking_at(f, "[") || spelt(at + 1, "["))) return base;
    descend(f, at);
    Type *type = is_function ? parse_params(f) : parse_dimension(f);
    if (is_function) take_if(f, "noexcept");
    type->base = is_function && take_if(f, "->") ? parse_type_name(f) : parse_suffixes(f, base);
    if (!is_function) type->qualifiers = type->base->qualifiers;
    ascend(f);
    check_derived(f, at, type);
    return type;
}

static bool opens_inner_declarator(Front *f) {
    const Token *first = f->at + 1;
    if (!looking_at(f, "(") || spelt(first, ")") || spelt(first, "...")) return false;
    return spelt(first, "__attribute__") || !starts_type(f, first);
}

/* declarator: {"*" qualifiers} [name | "(" declarator ")"] suffixes */
Declarator parse_declarator(Front *f, const Type *base) {
    Specifiers ignored = {0};
    for (parse_attributes(f, &ignored); looking_at(f, "*"); parse_attributes(f, &ignored)) {
        base = pointer_to(f, base);
        check_derived(f, take(f), base);
        base = qualified(f, base, parse_qualifiers(f));
    }
    if (looking_at(f, "&") || looking_at(f, "&&")) needs_cxx(f, f->at, "a reference");
    if (looking_at(f, "operator") && !strchr(",;)", *f->at[1].name->text))
        needs_cxx(f, f->at, "operator overloading");
    if (!opens_inner_declarator(f)) {
        const Token *name = f->at->kind == TOKEN_WORD && !f->at->name->keyword ? take(f) : NULL;
        if (name && looking_at(f, "::")) needs_cxx(f, name, "a class");
        return (Declarator){name, parse_suffixes(f, base)};
    }
    /* What follows the parentheses applies first. */
    const Token *inner = f->at + 1;
    descend(f, f->at);
    f->at = after_group(f, f->at);
    base = parse_suffixes(f, base);
    const Token *end = f->at;
    f->at = inner;
    Declarator result = parse_declarator(f, base);
    expect(f, ")");
    f->at = end;
    ascend(f);
    return result;
}

/* type-name: specifiers declarator, without a name */
const Type *parse_type_name(Front *f) {
    Declarator d = parse_declarator(f, parse_specifiers(f).type);
    if (d.name) error_at(f, d.name, "expected a type without a name");
    return d.type;
}

Expr *after_lengths(Front *f, Expr *value) {
    while (f->lengths.count) {
        Expr *length = f->lengths.items[--f->lengths.count];
        value = new_expr(f, (Expr){EXPR_COMMA, .type = value->type, value->at, length, value});
    }
    return value;
}
