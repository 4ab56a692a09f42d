/* Declaring functions (C99 6.9.1), and having their bodies read when they are needed. */
#include "meaning.h"

/* In C, `int f();` says nothing of the parameters. */
static Func *earlier_function(const Meaning *latest, const Layout *owner, const Type *type,
                              bool has_body) {
    Func *unprototyped = NULL;
    for (const Meaning *known = latest; known; known = known->earlier) {
        Func *func = known->func;
        if (!func || func->generic || func->owner != owner) continue;
        if (same_params(func->type, type) &&
            (func->role != CONVERSION || same_type(func->type->base, type->base)))
            return func;
        if (!owner &&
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

static void note_body(Semantics *s, Func *func, const Signature *signature) {
    if (!signature->body) return;
    func->body = signature->body;
    func->horizon = func->is_library ? SIZE_MAX : min_size(s->declared + 1, s->here.horizon);
}

void merge_function(Semantics *s, Func *func, const Signature *signature) {
    Declarator d = signature->d;
    bool has_body = signature->body != NULL;
    if (!same_type(func->type->base, d.type->base) && !has_auto(d.type->base))
        already_declared(d.name, "declared with another result");
    if (func->body && has_body && !(signature->attributes.flags & IS_SPECIALIZING))
        already_declared(d.name, "defined");
    for (size_t i = 0; i < func->type->params.count && i < d.type->params.count; i++) {
        Var *old = func->type->params.items[i], *now = d.type->params.items[i];
        old->fallback = now->fallback = now->fallback ? now->fallback : old->fallback;
    }
    if (has_body || (!func->body && !d.type->lacks_prototype)) {
        func->type = d.type;
        func->at = d.name;
    }
    merge_attributes(&func->attributes, &signature->attributes);
    note_body(s, func, signature);
}

static const char *shown_name(Semantics *s, const Signature *signature, const Layout *owner) {
    const char *tag = owner && owner->plain_tag ? owner->plain_tag->text : "";
    switch (signature->role) {
    case CONSTRUCTOR: return tag;
    case DESTRUCTOR: return format(s->arena, "~%s", tag);
    case CONVERSION:
        return format(s->arena, "operator %s", type_name(s->arena, signature->d.type->base));
    default: return signature->d.name->name->text;
    }
}

Func *new_function(Semantics *s, const Signature *signature, Scope *home) {
    const Token *name = signature->d.name;
    Func func = {.at = name,
                 .name = shown_name(s, signature, home->layout),
                 .type = signature->d.type,
                 .attributes = signature->attributes,
                 .role = signature->role,
                 .owner = home->layout,
                 .within = s->lexer->within,
                 .is_library = is_library_token(name)};
    func.full_name = full_name_in(s->arena, home, func.name);
    if (func.attributes.flags & IS_LIBDEVICE)
        func.attributes.symbol = format(s->arena, "__nv_%s", func.name + strlen("__"));
    if (func.owner && !(func.attributes.flags & IS_STATIC)) {
        const Type *object = qualified(s->arena, func.owner->type, func.type->self_qualifiers);
        func.self = new_var(s, name, "this", pointer_to(s->arena, object));
    }
    note_body(s, &func, signature);
    return COPY_OF(s->arena, Func, &func);
}

/* A declaration in a block brings in the functions of that name from outside, if there are any. */
static bool redeclares_outer(Semantics *s, const Token *name) {
    Found outer = find_linked(s, name->name, MEANS_FUNCTION);
    for (size_t i = 0; outer.meaning && i <= outer.others.count; i++)
        declare(s, s->here.scope, name->name, *(i ? outer.others.items[i - 1] : outer.meaning));
    return outer.meaning != NULL;
}

/* A friend that is defined in its class is found only through its arguments. */
Scope *home_of_function(Semantics *s, const Signature *signature) {
    Scope *scope = declaring_scope(s);
    Layout *layout = scope->layout;
    if (!(signature->attributes.flags & IS_FRIEND) || !layout) return scope;
    if (!signature->body) return outside_records(scope);
    if (!layout->friends)
        layout->friends = new_scope(s, SCOPE_TEMPLATE, outside_records(scope), NULL);
    return layout->friends;
}

void add_function(Semantics *s, Scope *scope, const Name *name, Func *func) {
    declare(s, scope, name, (Meaning){.kind = MEANS_FUNCTION, .func = func});
    s->has_operators |= after_prefix(func->name, "operator") != NULL;
    if (!func->owner) return;
    PUSH(s->arena, func->owner->methods, func);
    func->owner->is_dynamic |= (func->attributes.flags & IS_VIRTUAL) != 0;
}

Func *declare_function(Semantics *s, const Signature *signature) {
    Scope *scope = home_of_function(s, signature);
    Declarator d = signature->d;
    const Token *body = signature->body;
    if (is_local_scope(scope) && body)
        error_at(d.name, "a function cannot be defined inside another");
    if (body && !d.type->scope)
        error_at(d.name, "a function's definition must list its parameters");
    if (is_local_scope(scope) && redeclares_outer(s, d.name)) return NULL;
    if (find_here(scope, d.name->name, ANY_BUT_TAG & ~ANY_CALLED))
        already_declared(d.name, "declared as something else");
    Func *func = earlier_function(find_here(scope, d.name->name, MEANS_FUNCTION), scope->layout,
                                  d.type, body != NULL);
    if (func && !func->is_library) {
        merge_function(s, func, signature);
    } else {
        if (d.is_qualified && scope->layout)
            error_at(d.name, "'%s' declares no such function",
                     type_name(s->arena, scope->layout->type));
        func = new_function(s, signature, scope);
        add_function(s, scope, d.name->name, func);
    }
    if (body && !func->is_library) func->horizon = min_size(func->horizon, s->declared);
    if (body && is_kernel(func)) PUSH(s->arena, s->kernels, func);
    return func;
}

static void set_result(Semantics *s, Func *func, const Type *result) {
    Type *type = COPY_OF(s->arena, Type, func->type);
    type->base = result;
    func->type = type;
}

static void parse_current_body(void *data) {
    Semantics *s = data;
    Func *func = s->here.func;
    const Type *result = func->type->base;
    s->lexer->within = func->within;
    if (result->kind != TYPE_VOID && !has_auto(result)) require_complete(func->at, result);
    for (size_t i = 0; i < func->type->params.count; i++) {
        Var *param = func->type->params.items[i];
        require_complete(param->at, param->type);
        param->owner = func;
    }
    if (func->self) s->here.self = variable_expr(s, func->at, func->self);
    if (func->attributes.flags & IS_DEFAULTED)
        write_defaulted_body(s, func);
    else
        s->parse(s, &(Reading){.wanted = WANT_BODY, .tokens = func->body});
    if (has_auto(func->type->base)) set_result(s, func, basic(VOID_TYPE));
}

void read_body(Semantics *s, Func *func) {
    if (func->state != BODY_UNREAD) return;
    Here outer = s->here;
    s->here = here_in(s, func->type->scope, func->horizon);
    s->here.func = func;
    func->state = BODY_OPEN;
    const Complaint *complaint = attempt(s->lexer, parse_current_body, s);
    if (complaint) PUSH(s->arena, func->complaints, complaint);
    func->state = BODY_READ;
    s->here = outer;
}

void deduce_result(Semantics *s, const Token *at, Func *func) {
    if (!has_auto(func->type->base)) return;
    find_definition(s, func);
    if (func->body) read_body(s, func);
    if (func->complaints.count)
        complain_again(func->complaints.items[func->complaints.count - 1], at);
    if (has_auto(func->type->base))
        error_at(at, "'%s' is used before its result has a type", func->name);
}

Expr *read_deferred(Semantics *s, const Deferred *deferred, Expr *self) {
    Here outer = s->here;
    Reading reading = {.wanted = WANT_VALUE, .tokens = deferred->tokens};
    s->here.scope = deferred->scope;
    s->here.horizon = deferred->horizon;
    s->here.self = self;
    descend(deferred->tokens);
    s->parse(s, &reading);
    ascend(deferred->tokens);
    if (!spelt_as_any(reading.end, ", ; )"))
        error_at(reading.end, "expected the end of the default value");
    outer.temporaries = s->here.temporaries;
    s->here = outer;
    return reading.value;
}

/* A function's own variable is about to end, so it may be moved from. */
static bool is_own_object(const Func *func, const Expr *value) {
    return value->kind == EXPR_VARIABLE && value->var->owner == func &&
           value->var->storage == IN_FRAME && value->type->layout &&
           value->type->layout->has_copier;
}

Expr *returned_value(Semantics *s, const Token *at, Expr *value) {
    Func *func = s->here.func;
    if (has_auto(func->type->base))
        set_result(s, func, value ? deduced_type(s, func->type->base, value) : basic(VOID_TYPE));
    const Type *type = func->role == CONSTRUCTOR ? basic(VOID_TYPE) : func->type->base;
    if (value && type->layout && is_own_object(func, value)) value = moved(s, value);
    if (!value && type->kind != TYPE_VOID) error_at(at, "'%s' must return a value", func->name);
    if (value && type->kind == TYPE_VOID &&
        (value->kind == EXPR_LIST || value->type->kind != TYPE_VOID))
        error_at(at, "'%s' returns void, so it cannot return a value", func->name);
    return value ? convert(s, value, type) : NULL;
}
