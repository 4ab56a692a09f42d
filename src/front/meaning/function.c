/* Declaring functions (C99 6.9.1), and having their bodies read when they are needed. */
#include "meaning.h"

/* In C, `int f();` says nothing of the parameters. */
static Func *earlier_function(const Meaning *latest, const Type *type, bool has_body) {
    Func *unprototyped = NULL;
    for (const Meaning *known = latest; known; known = known->earlier) {
        Func *func = known->func;
        if (func && same_params(func->type, type)) return func;
        if (func &&
            ((func->type->lacks_prototype && !func->body) || (type->lacks_prototype && !has_body)))
            unprototyped = func;
    }
    return unprototyped;
}

static void merge_attributes(Attributes *into, const Attributes *more) {
    into->flags |= more->flags;
    if (more->launch_bounds[0])
        memcpy(into->launch_bounds, more->launch_bounds, sizeof into->launch_bounds);
    if (more->cluster[0]) memcpy(into->cluster, more->cluster, sizeof into->cluster);
    if (more->max_registers) into->max_registers = more->max_registers;
}

static void merge_function(Func *func, const Attributes *attributes, Declarator d, bool has_body) {
    if (!same_type(func->type->base, d.type->base))
        already_declared(d.name, "declared with another result");
    if (func->body && has_body) already_declared(d.name, "defined");
    for (size_t i = 0; i < func->type->params.count && i < d.type->params.count; i++) {
        Var *old = func->type->params.items[i], *now = d.type->params.items[i];
        old->fallback = now->fallback = now->fallback ? now->fallback : old->fallback;
    }
    if (has_body || (!func->body && !d.type->lacks_prototype)) {
        func->type = d.type;
        func->at = d.name;
    }
    merge_attributes(&func->attributes, attributes);
}

static Func *new_function(Semantics *s, const Attributes *attributes, Declarator d) {
    Func func = {
        .at = d.name, .name = d.name->name->text, .type = d.type, .attributes = *attributes};
    func.full_name = full_name_in(s->arena, s->here.scope, func.name);
    func.is_library = written_at(d.name)->source->is_library;
    if (attributes->flags & IS_LIBDEVICE)
        func.attributes.symbol = format(s->arena, "__nv_%s", func.name + strlen("__"));
    Meaning meaning = {.kind = MEANS_FUNCTION, .func = COPY_OF(s->arena, Func, &func)};
    return declare(s, s->here.scope, d.name->name, meaning)->func;
}

/* A declaration in a block brings in the functions of that name from outside, if there are any. */
static bool redeclares_outer(Semantics *s, const Token *name) {
    Found outer = find_linked(s, name->name, MEANS_FUNCTION);
    for (size_t i = 0; outer.meaning && i <= outer.others.count; i++)
        declare(s, s->here.scope, name->name, *(i ? outer.others.items[i - 1] : outer.meaning));
    return outer.meaning != NULL;
}

void declare_function(Semantics *s, const Attributes *attributes, Declarator d, const Token *body) {
    const Scope *scope = s->here.scope;
    if (is_local_scope(scope) && body)
        error_at(d.name, "a function cannot be defined inside another");
    if (body && !d.type->scope)
        error_at(d.name, "a function's definition must list its parameters");
    if (is_local_scope(scope) && redeclares_outer(s, d.name)) return;
    if (find_here(scope, d.name->name, ANY_BUT_TAG & ~ANY_CALLED))
        already_declared(d.name, "declared as something else");
    Func *func =
        earlier_function(find_here(scope, d.name->name, MEANS_FUNCTION), d.type, body != NULL);
    if (func && !func->is_library)
        merge_function(func, attributes, d, body != NULL);
    else
        func = new_function(s, attributes, d);
    if (!body) return;
    func->body = body;
    func->horizon = func->is_library ? SIZE_MAX : s->declared;
    if (is_kernel(func)) PUSH(s->arena, s->kernels, func);
}

static void parse_current_body(void *data) {
    Semantics *s = data;
    const Func *func = s->here.func;
    if (func->type->base->kind != TYPE_VOID) require_complete(func->at, func->type->base);
    for (size_t i = 0; i < func->type->params.count; i++)
        require_complete(func->type->params.items[i]->at, func->type->params.items[i]->type);
    s->parse(s, func->body);
}

void read_body(Semantics *s, Func *func) {
    if (func->state != BODY_UNREAD) return;
    Here outer = s->here;
    s->here = (Here){.scope = func->type->scope,
                     .func = func,
                     .horizon = func->horizon,
                     .has_c_types = s->lexer->dialect.has_c_types && !func->is_library};
    func->state = BODY_OPEN;
    const Complaint *complaint = attempt(s->lexer, parse_current_body, s);
    if (complaint) PUSH(s->arena, func->complaints, complaint);
    func->state = BODY_READ;
    s->here = outer;
}

Expr *returned_value(Semantics *s, const Token *at, Expr *value) {
    const Func *func = s->here.func;
    const Type *type = func->type->base;
    if (!value && type->kind != TYPE_VOID) error_at(at, "'%s' must return a value", func->name);
    if (value && type->kind == TYPE_VOID &&
        (value->kind == EXPR_LIST || value->type->kind != TYPE_VOID))
        error_at(at, "'%s' returns void, so it cannot return a value", func->name);
    return value ? convert(s, value, type) : NULL;
}
