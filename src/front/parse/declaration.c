/* Declarations (C99 6.7 and 6.9) of types, variables and functions, at any level. */
#include "parse.h"

/* What is declared must not count unless it is whole: an unknown word here might change it. */
static void require_end_of_declarator(Parser *p) {
    if (!spelt_as_any(p->at, ", ; )")) expect(p, ";");
}

/* initializer: "=" value | list | arguments. NULL if there is none. */
static Expr *parse_initializer(Parser *p) {
    if (take_if(p, "=")) return parse_value(p);
    return looking_at(p, "(") || looking_at(p, "{") ? parse_direct_value(p) : NULL;
}

static void start_variable(Parser *p, Var *var) {
    Semantics *s = p->s;
    begin_life(s, var);
    if (s->here.temporaries.count)
        add_expression(p, initialization_expr(s, variable_expr(s, var->at, var), var));
    else
        add_statement(p, (Stmt){.kind = STMT_VARIABLE, .at = var->at, .var = var});
}

/* A variable can be named in its own initializer, unless its type comes from that. */
Var *parse_variable(Parser *p, const Specifiers *specifiers, Declarator d, Expr *value) {
    Semantics *s = p->s;
    const Attributes *attributes = &specifiers->attributes;
    Var *var = has_auto(d.type) ? NULL : declare_variable(s, attributes, d);
    Expr *initializer = value ? value : parse_initializer(p);
    if (!var && awaits_arguments(d.type)) {
        d.type = deduce_class(p, d.name, d.type,
                              initializer ? initializer : list_expr(s, d.name, (Exprs){0}));
        var = declare_variable(s, attributes, d);
    }
    if (!var && !initializer) expected(p, "'=' and a value, for the type of auto");
    if (!var) {
        d.type = deduced_type(s, d.type, initializer);
        if (initializer->kind == EXPR_LIST) initializer = initializer->args.items[0];
        var = declare_variable(s, attributes, d);
    }
    if (!value) require_end_of_declarator(p);
    bool is_declaration = declaring_scope(s)->kind == SCOPE_RECORD && !d.is_qualified &&
                          !(attributes->flags & (IS_CONSTEXPR | IS_INLINE));
    if (!initializer && (attributes->flags & IS_EXTERN || is_declaration)) return var;
    define_variable(s, d.name, var, initializer);
    if (var->storage == IN_FRAME) start_variable(p, var);
    return var;
}

/* The values for members may be in braces too. */
static const Token *after_body(const Token *start) {
    const Token *token = start;
    while (!spelt(token, "{") || (token != start && !spelt_as_any(token - 1, ") } ..."))) {
        if (token->kind == TOKEN_END || spelt_as_any(token, "; }"))
            error_at(token, "expected the body of the constructor");
        token = spelt_as_any(token, "( {") ? after_group(token) : token + 1;
    }
    return after_group(token);
}

static FuncRole role_of(Parser *p, Declarator *d) {
    if (d->type->base != no_result()) return PLAIN_FUNCTION;
    const Layout *owner = declaring_scope(p->s)->layout;
    if (!owner) error_at(d->name, "expected a type");
    Type *type = COPY_OF(p->arena, Type, d->type);
    FuncRole role = d->conversion                     ? CONVERSION
                    : spelt(d->name, DESTRUCTOR_NAME) ? DESTRUCTOR
                                                      : CONSTRUCTOR;
    type->base = role == CONSTRUCTOR  ? owner->type
                 : role == CONVERSION ? d->conversion
                                      : basic(VOID_TYPE);
    d->type = type;
    if (role == CONSTRUCTOR) d->name = renamed_token(d->name, CONSTRUCTOR_NAME);
    return role;
}

/* rest: {"override" | "final"} (body | ["=" ("0" | "default" | "delete")]). A body is passed over.
 */
Signature parse_rest_of_function(Parser *p, Attributes attributes, Declarator d) {
    FuncRole role = role_of(p, &d);
    Signature signature = {.attributes = attributes, .d = d, .role = role};
    do parse_attributes(p, &signature.attributes);
    while (take_if(p, "override") || take_if(p, "final"));
    if (after_prefix(d.name->name->text, "operator ")) signature.attributes.flags |= IS_STATIC;
    if (looking_at(p, "try")) lacks_feature(p->at, "exceptions");
    if (looking_at(p, "{") || (looking_at(p, ":") && role == CONSTRUCTOR)) {
        signature.body = p->at;
        p->at = after_body(p->at);
        return signature;
    }
    if (take_if(p, "=")) {
        if (!spelt_as_any(p->at, "0 default delete")) expected(p, "0, default or delete");
        if (looking_at(p, "default")) signature.body = p->at;
        signature.attributes.flags |= signature.body       ? IS_DEFAULTED
                                      : looking_at(p, "0") ? IS_PURE
                                                           : IS_DELETED;
        take(p);
    }
    require_end_of_declarator(p);
    return signature;
}

Signature parse_signature(Parser *p) {
    Specifiers specifiers = parse_specifiers(p);
    Declarator d = parse_declarator(p, specifiers.type);
    if (!d.name) expected(p, "a name");
    return d.type->kind == TYPE_FUNCTION ? parse_rest_of_function(p, specifiers.attributes, d)
                                         : (Signature){.d = d};
}

/* assertion: "static_assert" "(" constant ["," string] ")" */
static void parse_static_assertion(Parser *p) {
    const Token *at = take(p);
    expect(p, "(");
    const Token *test = p->at;
    bool holds_true = integer_constant(p->s, test, condition_of(p->s, parse_conditional(p))) != 0;
    const char *message = take_if(p, ",") ? parse_strings(p).data : "";
    expect(p, ")");
    if (holds_true) return;
    Complaint complaint = {
        .at = *at,
        .text = format(p->arena, "static assertion failed%s%s", *message ? ": " : "", message)};
    if (p->s->here.func || p->s->lexer->within) complain(complaint);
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
    p->at = path.end;
    if (!meaning || meaning->skipped) return NULL;
    accept_found(p->s, &path.found, path.name);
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
    if (lacking && !(used && equal(used->name ? used->name->text : "", "std")))
        p->s->lacking_namespace = lacking;
}

/* One of a name that is not known is left for the uses of that name to complain of. */
static bool names_constructors(const Path *path) {
    const Layout *base = path->within ? path->within->layout : NULL;
    return base && path->qualifier &&
           (path->name->name == path->qualifier->name || path->name->name == base->plain_tag);
}

static void parse_used_name(Parser *p) {
    Scope *scope = declaring_scope(p->s);
    take_if(p, "typename");
    Path path = peek_path(p, p->at, ANY_MEANING);
    if (scope->layout && names_constructors(&path)) {
        scope->layout->inherits_constructors = true;
        p->at = path.end;
        return;
    }
    take_path(p, &path);
    for (size_t i = found_count(&path.found); i--;)
        declare(p->s, scope, path.name->name, *found_at(&path.found, i));
}

static void parse_using_declaration(Parser *p) {
    do
        for (Elements x = begin_elements(p, false); take_element(p, &x);) parse_used_name(p);
    while (take_if(p, ","));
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

bool parse_declared(Parser *p, Specifiers specifiers, Declarator d) {
    Semantics *s = p->s;
    if (!d.name) expected(p, "a name");
    if (d.angle && d.type->base != no_result())
        error_at(d.angle, "a specialisation must begin with 'template <>'");
    parse_attributes(p, &specifiers.attributes);
    if (s->here.lengths.count && s->here.func)
        add_expression(p, after_lengths(s, integer_expr(s, d.name, basic(INT_TYPE), 0)));
    if (specifiers.attributes.flags & IS_TYPEDEF) {
        require_end_of_declarator(p);
        declare_typedef(s, d.name, d.type, specifiers.attributes.align);
        return false;
    }
    if (d.type->kind != TYPE_FUNCTION) {
        parse_variable(p, &specifiers, d, NULL);
        return false;
    }
    Signature signature = parse_rest_of_function(p, specifiers.attributes, d);
    declare_function(s, &signature);
    return signature.body && !(signature.attributes.flags & IS_DEFAULTED);
}

/* declarators: declarator [initializer] {"," ...} ";" | declarator body */
static void parse_declarators(Parser *p, Specifiers common) {
    Scope *scope = p->s->here.scope;
    do {
        bool had_body = parse_declared(p, common, parse_declarator(p, common.type));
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

/* declaration: template | specifiers (";" | declarators | bindings ";") | (using | alias |
 * assertion) ";" */
void parse_declaration(Parser *p) {
    if (parse_guide(p)) return;
    if (starts_template(p, p->at)) {
        parse_template(p);
        return;
    }
    if (!starts_alias_or_assertion(p->at)) {
        Specifiers specifiers = parse_specifiers(p);
        if (looking_at(p, ";")) {
            parse_lone_type(p, &specifiers);
        } else if (starts_bindings(p->at, &specifiers)) {
            parse_bindings(p, &specifiers, NULL);
            expect(p, ";");
        } else {
            parse_declarators(p, specifiers);
        }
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
