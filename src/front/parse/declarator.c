/* Declarators (C99 6.7.5): the pointers, arrays and parameters around a name. */
#include "parse.h"

static Type *new_type(Parser *p, TypeKind kind) {
    Type *type = NEW(p->arena, Type, 1);
    type->kind = kind;
    return type;
}

const Deferred *pass_over_value(Parser *p) {
    Deferred value = {p->at, p->s->here.scope, min_size(p->s->declared + 1, p->s->here.horizon)};
    p->at = end_of_element(p->at, false);
    while (looking_at(p, "...")) p->at = end_of_element(p->at + 1, false);
    if (p->at == value.tokens) expected(p, "an expression");
    return COPY_OF(p->arena, Deferred, &value);
}

/* param: specifiers declarator ["=" value] */
static Var *parse_param(Parser *p, bool is_of_pack) {
    const Token *start = p->at;
    Specifiers specifiers = parse_specifiers(p);
    if (has_auto(specifiers.type)) lacks_feature(start, "C++20, which has parameters of type auto");
    p->takes_dots = is_of_pack || is_dependent(specifiers.type);
    Declarator d = parse_plain_declarator(p, specifiers.type);
    p->takes_dots = false;
    d.is_pack &= !is_of_pack;
    parse_attributes(p, &specifiers.attributes);
    Var *param = declare_param(p->s, start, d);
    if (take_if(p, "=")) param->fallback = pass_over_value(p);
    return param;
}

static void parse_param_or_pack(Parser *p, Type *function) {
    Elements x = begin_elements(p, false);
    Meanings pack = {0};
    while (take_element(p, &x)) {
        Var *param = parse_param(p, x.dots != NULL);
        PUSH(p->arena, function->params, param);
        if (!x.dots) return;
        param->name = format(p->arena, "%s#%zu", param->name, function->params.count);
        PUSH(p->arena, pack,
             COPY_OF(p->arena, Meaning, (&(Meaning){.kind = MEANS_VARIABLE, .var = param})));
    }
    if (is_name(p->at)) declare_pack(p->s, p->s->here.scope, take(p)->name, pack);
}

/* tail: qualifiers ["&" | "&&"] ["noexcept" [group] | "throw" group] ["->" type-name] */
static void parse_tail(Parser *p, Type *type) {
    type->self_qualifiers = parse_qualifiers(p) & ~(unsigned)QUALIFIER_RESTRICT;
    if (spelt_as_any(p->at, "& &&"))
        type->reference = spelt(take(p), "&") ? LVALUE_REFERENCE : RVALUE_REFERENCE;
    if ((take_if(p, "noexcept") || take_if(p, "throw")) && looking_at(p, "("))
        p->at = after_group(p->at);
    if (take_if(p, "->")) type->base = parse_type_name(p);
}

/* params: "(" ["void" | param {"," param} ["," "..."]] ")" tail */
static Type *parse_params(Parser *p) {
    Here *here = &p->s->here;
    Type *type = new_type(p, TYPE_FUNCTION);
    Exprs outer_lengths = here->lengths;
    here->lengths = (Exprs){0};
    type->scope = open_scope(p->s, SCOPE_PARAMS);
    expect(p, "(");
    type->lacks_prototype = looking_at(p, ")") && !here->in_pattern && !p->s->lexer->within;
    if (looking_at(p, "void") && spelt(p->at + 1, ")")) take(p);
    for (bool is_first = true; !looking_at(p, ")"); is_first = false) {
        if (!is_first && !take_if(p, ",") && !looking_at(p, "...")) expected(p, "',' or ')'");
        type->is_variadic = take_if(p, "...");
        if (type->is_variadic) break;
        parse_param_or_pack(p, type);
    }
    expect(p, ")");
    parse_tail(p, type);
    close_scope(p->s);
    type->lengths = here->lengths;
    here->lengths = outer_lengths;
    return type;
}

static Expr *parse_length(Parser *p) {
    bool was_in_angles = p->in_angles;
    p->in_angles = false;
    Expr *length = parse_bound(p);
    p->in_angles = was_in_angles;
    return length;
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
        set_length(p->s, type, at, parse_length(p));
    expect(p, "]");
    return type;
}

/* `int x(5)` initialises x. Parameters begin with a type, perhaps one that we do not know. */
bool opens_params(Parser *p, const Token *open) {
    const Token *first = open + 1;
    if (starts_type(p, first)) {
        const Token *end = after_simple_type(p, first);
        if (!end || !spelt_as_any(end, "( {")) return true;
        if (spelt(end, "{")) return false;
        return !is_local_scope(declaring_scope(p->s))
                   ? !spelt_as_any(after_group(end), "+ - * / . <<") &&
                         end[1].kind != TOKEN_NUMBER && !spelt(end + 1, "-")
                   : spelt_as_any(end + 1, "* &") && spelt_as_any(after_group(end), "( [");
    }
    if (first->name->keyword || !starts_path(first))
        return spelt_as_any(first, ") ...") || (spelt(first, "[") && spelt(first + 1, "["));
    if (is_cxx_word(p, first, "this") || is_cxx_word(p, first, "new") ||
        spelt_as_any(first, "static_cast reinterpret_cast const_cast"))
        return false;
    Path path = peek_path(p, first, ANY_MEANING);
    const Meaning *meaning = path.found.meaning;
    if (meaning && meaning->kind == MEANS_PACK)
        return !meaning->pack->count || meaning->pack->items[0]->type;
    return (!meaning && !spelt(path.end, "(")) || path.end->kind == TOKEN_WORD;
}

/* suffixes: {params | dimension} */
static const Type *parse_suffixes(Parser *p, const Type *base) {
    const Token *at = p->at;
    bool is_function =
        looking_at(p, "(") && (base == no_result() || declaring_scope(p->s)->layout ||
                               p->s->here.in_pattern || opens_params(p, at));
    if (!is_function && (!looking_at(p, "[") || spelt(at + 1, "["))) return base;
    descend(at);
    Type *type = is_function ? parse_params(p) : parse_dimension(p);
    if (!type->base) type->base = parse_suffixes(p, base);
    if (!is_function) type->qualifiers = type->base->qualifiers;
    ascend(at);
    check_derived(at, type);
    return type;
}

const Type *parse_dimensions(Parser *p, const Type *base) {
    const Token *at = p->at;
    if (!looking_at(p, "[")) return base;
    descend(at);
    Type *type = parse_dimension(p);
    type->base = parse_dimensions(p, base);
    ascend(at);
    check_derived(at, type);
    return type;
}

static bool names_pack(Parser *p, const Token *token) {
    const Meaning *meaning = p->s->here.scope->has_packs && is_name(token)
                                 ? find_name(p->s, token->name, ANY_MEANING).meaning
                                 : NULL;
    return meaning && meaning->kind == MEANS_PACK;
}

static bool opens_inner_declarator(Parser *p) {
    const Token *first = p->at + 1;
    if (!looking_at(p, "(") || spelt_as_any(first, ") ...")) return false;
    return spelt(first, "__attribute__") || !(starts_type(p, first) || names_pack(p, first));
}

/* A template's parameters stay in sight, in front of the qualifier's names. */
Scope *moved_into(Parser *p, const Scope *scope, Scope *within) {
    if (scope->kind != SCOPE_TEMPLATE) return within;
    Scope *copy = COPY_OF(p->arena, Scope, scope);
    copy->parent = moved_into(p, scope->parent, within);
    copy->has_packs |= within->has_packs;
    return copy;
}

void enter_scope_of(Parser *p, const Path *path) {
    if (!path->within || (path->within->complaint && !path->within->layout)) take_path(p, path);
    if (!path->within) unknown_name(p->s, path->qualifier, "class");
    if (path->within->layout) require_complete(path->name, path->within->layout->type);
    if (is_local_scope(declaring_scope(p->s)))
        error_at(path->name, "this name cannot have a qualifier");
    p->s->here.scope = moved_into(p, p->s->here.scope, path->within);
}

static const Token *parse_destructor_name(Parser *p) {
    const Token *name = renamed_token(take(p), DESTRUCTOR_NAME);
    expect_name(p, "the name of a class");
    if (looking_at(p, "<")) p->at = after_angles(p->at);
    return name;
}

/* The rest of a qualified declaration is read in the scope of its qualifier. */
static Declarator parse_declared_name(Parser *p) {
    if (looking_at(p, "~") && declaring_scope(p->s)->layout)
        return (Declarator){.name = parse_destructor_name(p)};
    if (!starts_path(p->at)) return (Declarator){0};
    if (is_name(p->at) && !spelt_as_any(p->at + 1, ":: <") && !starts_operator_name(p, p->at))
        return (Declarator){.name = take(p)};
    Path path = peek_path(p, p->at, ANY_MEANING | AS_DECLARED);
    if (path.is_qualified && spelt(path.name, "*")) take_path(p, &path);
    if (path.outer) return (Declarator){.name = path.name, .outer = path.outer};
    if (path.is_qualified) enter_scope_of(p, &path);
    p->at = path.end;
    if (looking_at(p, "<")) take_path(p, &path);
    if (path.name == path.end && !looking_at(p, "~")) expected(p, "a name");
    return (Declarator){.name = path.name == path.end ? parse_destructor_name(p) : path.name,
                        .is_qualified = path.is_qualified,
                        .angle = path.angle,
                        .given = path.given,
                        .generic = path.generic,
                        .conversion = path.conversion};
}

/* What follows the parentheses applies first. */
static Declarator parse_inner_declarator(Parser *p, const Type *base) {
    const Token *open = p->at;
    bool takes_dots = p->takes_dots;
    descend(open);
    p->at = after_group(open);
    base = parse_suffixes(p, base);
    p->takes_dots = takes_dots;
    const Token *end = p->at;
    p->at = open + 1;
    Declarator d = parse_declarator(p, base);
    expect(p, ")");
    p->at = end;
    ascend(open);
    return d;
}

/* pointers: {("*" | "&" | "&&") qualifiers} */
const Type *parse_pointers(Parser *p, const Type *base) {
    Attributes ignored = {0};
    for (parse_attributes(p, &ignored); spelt_as_any(p->at, "* & &&");
         parse_attributes(p, &ignored)) {
        base = looking_at(p, "*")
                   ? pointer_to(p->arena, base)
                   : reference_to(p->arena, base,
                                  looking_at(p, "&") ? LVALUE_REFERENCE : RVALUE_REFERENCE);
        check_derived(take(p), base);
        base = qualified(p->arena, base, parse_qualifiers(p));
        while (spelt_as_any(p->at, "__host__ __device__ __forceinline__")) take(p);
    }
    return base;
}

/* declarator: pointers ["..."] [path | "(" declarator ")"] suffixes */
Declarator parse_declarator(Parser *p, const Type *base) {
    base = parse_pointers(p, base);
    if (opens_inner_declarator(p)) return parse_inner_declarator(p, base);
    bool is_pack = p->takes_dots && take_if(p, "...");
    p->takes_dots = false;
    Declarator d = parse_declared_name(p);
    d.is_pack = is_pack;
    d.type = d.outer ? base : parse_suffixes(p, base);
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
    if (d.name && spelt_as_any(d.name, "override final"))
        p->at = d.name;
    else if (d.name)
        error_at(d.name, "expected a type without a name");
    return d.type;
}
