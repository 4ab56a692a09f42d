/* Declarations (C99 6.7 and 6.9) of types, variables and functions, at any level. */
#include "parse.h"

/* What is declared must not count unless it is whole: an unknown word here might change it. */
static void require_end_of_declarator(Parser *p) {
    if (!spelt_as_any(p->at, ", ; )")) expect(p, ";");
}

/* initializer: "=" value | list | arguments. NULL if there is none. */
static Expr *parse_initializer(Parser *p, Declarator d, bool is_deduced) {
    if (looking_at(p, "{") || take_if(p, "=")) return parse_value(p);
    if (!looking_at(p, "(")) return NULL;
    Exprs args = parse_arguments(p);
    return is_deduced ? list_expr(p->s, d.name, args)
                      : make_construction(p->s, d.name, d.type, args);
}

/* A variable can be named in its own initializer, unless its type comes from that. */
Var *parse_variable(Parser *p, const Specifiers *specifiers, Declarator d) {
    Semantics *s = p->s;
    const Attributes *attributes = &specifiers->attributes;
    Var *var = attributes->flags & LACKS_TYPE ? NULL : declare_variable(s, attributes, d);
    Expr *initializer = parse_initializer(p, d, !var);
    if (!var && !initializer) expected(p, "'=' and a value, for the type of auto");
    if (!var) {
        d.type = deduced_type(s, d.type, initializer);
        var = declare_variable(s, attributes, d);
    }
    require_end_of_declarator(p);
    bool is_static_member = s->here.scope->kind == SCOPE_RECORD && !d.is_qualified;
    if (!initializer && (attributes->flags & IS_EXTERN || is_static_member)) return var;
    define_variable(s, d.name, var, initializer);
    if (var->storage == IN_FRAME)
        add_statement(p, (Stmt){.kind = STMT_VARIABLE, .at = var->at, .var = var});
    return var;
}

/* Returns whether it had a body, which is only passed over for now. */
static bool parse_function(Parser *p, const Specifiers *specifiers, Declarator d) {
    const Token *body = looking_at(p, "{") ? p->at : NULL;
    if (specifiers->attributes.flags & LACKS_TYPE && d.type->base == specifiers->type)
        needs_cxx(d.name, "a result of type auto");
    if (p->s->here.scope->kind == SCOPE_RECORD)
        needs_cxx(d.name, "a class (a struct with functions)");
    if (looking_at(p, "=")) needs_cxx(p->at, "a deleted function");
    if (!body) require_end_of_declarator(p);
    const Token *end = body ? after_group(body) : p->at;
    declare_function(p->s, &specifiers->attributes, d, body);
    p->at = end;
    return body != NULL;
}

/* assertion: "static_assert" "(" constant ["," string] ")" */
static void parse_static_assertion(Parser *p) {
    const Token *at = take(p);
    expect(p, "(");
    bool holds_true = parse_constant(p) != 0;
    const char *message = take_if(p, ",") ? parse_strings(p).data : "";
    expect(p, ")");
    if (holds_true) return;
    Complaint complaint = {
        .at = *at,
        .text = format(p->arena, "static assertion failed%s%s", *message ? ": " : "", message)};
    if (p->s->here.func) complain(complaint);
    report_error(p->s,
                 COPY_OF(p->arena, Complaint, &complaint)); /* it guards everything after it */
}

/* NULL for one that is not known. */
static Scope *parse_namespace(Parser *p, const char **lacking) {
    Path path = peek_path(p, p->at, MEANS_NAMESPACE | MEANS_SKIPPED);
    if (!is_name(path.name)) expected(p, "a namespace");
    const Meaning *meaning = path.found.meaning;
    *lacking = lacking_namespace((path.lacking ? path.lacking : path.name)->name);
    if (meaning && meaning->skipped) *lacking = "a namespace that was skipped";
    p->at = path.name + 1;
    if (!meaning || meaning->skipped) return NULL;
    accept_found(&path.found, path.name);
    return meaning->scope;
}

/* alias: "namespace" name "=" path */
static void parse_namespace_alias(Parser *p) {
    const Token *name = p->at + 1;
    const char *lacking = NULL;
    p->at += 3;
    Scope *scope = parse_namespace(p, &lacking);
    if (!scope && lacking)
        lack_at(name, "'%s' needs %s, which gpujit does not have", name->name->text, lacking);
    if (scope)
        declare(p->s, p->s->here.scope, name->name,
                (Meaning){.kind = MEANS_NAMESPACE, .scope = scope});
}

static void parse_using_directive(Parser *p) {
    const char *lacking = NULL;
    Scope *used = parse_namespace(p, &lacking);
    if (used) use_namespace(p->s, used, false);
    if (!used && lacking) p->s->lacking_namespace = lacking;
}

/* One of a name that is not known is left for the uses of that name to complain of. */
static void parse_using_declaration(Parser *p) {
    Path path = peek_path(p, p->at, ANY_MEANING);
    Found found = path.found;
    take_path(p, &path);
    for (size_t i = found.others.count + 1; found.meaning && i--;)
        declare(p->s, p->s->here.scope, path.name->name,
                *(i ? found.others.items[i - 1] : found.meaning));
}

/* using: "using" (name "=" type-name | "namespace" path | path) */
static void parse_using(Parser *p) {
    const Token *name = take(p) + 1;
    if (spelt(name + 1, "=")) {
        p->at += 2;
        const Type *type = parse_type_name(p);
        require_end_of_declarator(p);
        declare_typedef(p->s, name, type, 0);
    } else if (take_if(p, "namespace")) {
        parse_using_directive(p);
    } else {
        parse_using_declaration(p);
    }
}

/* C may use the first two as names. */
bool starts_alias_or_assertion(const Token *token) {
    if (spelt(token, "using")) return token[1].kind == TOKEN_WORD || spelt(token + 1, "::");
    if (spelt(token, "namespace")) return is_name(token + 1) && spelt(token + 2, "=");
    return spelt(token, "static_assert") || spelt(token, "_Static_assert");
}

/* Returns whether it was a function with a body. */
static bool parse_one_declared(Parser *p, Specifiers specifiers) {
    Semantics *s = p->s;
    Declarator d = parse_declarator(p, specifiers.type);
    if (!d.name) expected(p, "a name");
    parse_attributes(p, &specifiers.attributes);
    if (s->here.lengths.count && s->here.func)
        add_expression(p, after_lengths(s, integer_expr(s, d.name, basic(INT_TYPE), 0)));
    if (specifiers.attributes.flags & IS_TYPEDEF) {
        require_end_of_declarator(p);
        declare_typedef(s, d.name, d.type, specifiers.attributes.align);
        return false;
    }
    if (d.type->kind == TYPE_FUNCTION) return parse_function(p, &specifiers, d);
    parse_variable(p, &specifiers, d);
    return false;
}

/* declarators: declarator [initializer] {"," ...} ";" | declarator body */
void parse_declarators(Parser *p, Specifiers common) {
    Scope *scope = p->s->here.scope;
    do {
        bool had_body = parse_one_declared(p, common);
        p->s->here.scope = scope;
        if (had_body) return;
    } while (take_if(p, ","));
    expect(p, ";");
}

static void parse_lone_type(Parser *p, const Specifiers *specifiers) {
    const Layout *layout = specifiers->type->layout;
    const Token *at = take(p);
    if (!layout || !layout->is_union || layout->tag || specifiers->type->name ||
        specifiers->attributes.flags & IS_TYPEDEF)
        return;
    Var *var = declare_anonymous_union(p->s, at, specifiers);
    if (var->storage == IN_FRAME)
        add_statement(p, (Stmt){.kind = STMT_VARIABLE, .at = at, .var = var});
}

/* declaration: specifiers (";" | declarators) | (using | alias | assertion) ";" */
void parse_declaration(Parser *p) {
    if (!starts_alias_or_assertion(p->at)) {
        Specifiers specifiers = parse_specifiers(p);
        if (looking_at(p, ";"))
            parse_lone_type(p, &specifiers);
        else
            parse_declarators(p, specifiers);
        return;
    }
    if (looking_at(p, "using"))
        parse_using(p);
    else if (looking_at(p, "namespace"))
        parse_namespace_alias(p);
    else
        parse_static_assertion(p);
    expect(p, ";");
}
