/* Declarations (C99 6.7 and 6.9) of types, variables and functions, at any level. */
#include "syntax.h"

static NORETURN void already_declared(Front *f, const Token *name, const char *how) {
    error_at(f, name, "'%s' is already %s", name->name->text, how);
}

static void declare_typedef(Front *f, const Token *name, const Type *type, unsigned align) {
    const Meaning *known = find_here(f, name->name, false);
    if (known && !(known->type && same_type(known->type, type)))
        already_declared(f, name, "declared");
    if (align || (type->kind == TYPE_RECORD && !type->name)) {
        Type *named = copy_type(f, type);
        named->align = (unsigned)max_size(type->align, align);
        if (type->kind == TYPE_RECORD) named->name = name->name->text;
        type = named;
    }
    declare(f, name->name, (Meaning){.type = type});
}

/* Functions */

/* In C, `int f();` says nothing of the parameters. */
static Func *find_overload(Func *first, const Type *type, bool has_body) {
    for (Func *func = first; func; func = func->overload)
        if (same_params(func->type, type)) return func;
    for (Func *func = first; func; func = func->overload)
        if ((func->type->lacks_prototype && !func->body) || (type->lacks_prototype && !has_body))
            return func;
    return NULL;
}

static Func *add_function(Front *f, const Token *name, const Type *type, bool has_body) {
    Meaning *known = find_here(f, name->name, false);
    if (known && !known->func) already_declared(f, name, "declared as something else");
    Func *func = known ? find_overload(known->func, type, has_body) : NULL;
    if (func) return func;
    func = NEW(f->arena, Func, 1);
    *func = (Func){name, .name = name->name->text, type, f->space, .is_builtin = f->in_builtin};
    if (!known) return declare(f, name->name, (Meaning){.func = func})->func;
    Func *last = known->func;
    while (last->overload) last = last->overload;
    return last->overload = func;
}

static void merge_function(Front *f, Func *func, const Specifiers *s, Declarator d, bool has_body) {
    if (!same_type(func->type->base, d.type->base))
        already_declared(f, d.name, "declared with another result");
    if (func->body && has_body) already_declared(f, d.name, "defined");
    for (size_t i = 0; i < func->type->params.count && i < d.type->params.count; i++) {
        Var *old = func->type->params.items[i], *now = d.type->params.items[i];
        old->fallback = now->fallback = now->fallback ? now->fallback : old->fallback;
    }
    if (has_body || (!func->body && !d.type->lacks_prototype)) {
        func->type = d.type;
        func->at = d.name;
    }
    func->is_kernel |= (s->flags & IS_KERNEL) != 0;
    func->is_constexpr |= (s->flags & IS_CONSTEXPR) != 0;
    func->is_disjoint |= (s->flags & IS_DISJOINT) != 0;
    func->never_inline |= (s->flags & IS_NOINLINE) != 0;
    func->always_inline |= (s->flags & IS_FORCEINLINE) != 0;
    if (s->launch_bounds[0]) memcpy(func->launch_bounds, s->launch_bounds, sizeof s->launch_bounds);
}

/* Returns whether it had a body, which is only skipped for now. */
static bool declare_function(Front *f, const Specifiers *s, Declarator d) {
    bool has_body = looking_at(f, "{");
    if (has_body && f->scope_depth)
        error_at(f, d.name, "a function cannot be defined inside another");
    if (s->flags & LACKS_TYPE && !spelt(f->at - 2, "->") && d.type->base == s->type)
        needs_cxx(f, d.name, "a result of type auto");
    if (f->scope_depth) {
        Meaning *outer = d.name->name->meaning;
        while (outer && !outer->func) outer = outer->hidden;
        if (outer) {
            declare(f, d.name->name, (Meaning){.func = outer->func});
            return false;
        }
    }
    Func *func = add_function(f, d.name, d.type, has_body);
    merge_function(f, func, s, d, has_body);
    if (f->in_builtin && take_if(f, "=")) func->pattern = parse_strings(f).data;
    if (!has_body) return false;
    const Token *body = f->at;
    f->at = after_group(f, body);
    func->body = body;
    if (func->is_kernel) PUSH(f->arena, f->kernels, func);
    return true;
}

/* Variables */

static Storage storage_of(const Front *f, unsigned flags) {
    if (flags & IS_SHARED) return IN_SHARED;
    if (flags & IS_CONSTANT) return IN_CONSTANT;
    if (flags & IS_DEVICE || (f->scope_depth && flags & IS_STATIC)) return IN_DEVICE;
    return f->scope_depth && !(flags & IS_EXTERN) ? IN_FRAME : IN_UNMARKED;
}

/* The variable that an earlier declaration of this name made, if this one is the same. */
static Var *earlier_variable(Front *f, const Specifiers *s, Declarator d) {
    Meaning *known = find_here(f, d.name->name, false);
    bool refers_outward = f->scope_depth && s->flags & IS_EXTERN;
    if (known && (!known->var || (f->scope_depth && !refers_outward)))
        already_declared(f, d.name, "declared");
    if (refers_outward && !(s->flags & IS_SHARED))
        for (known = d.name->name->meaning; known && known->depth;) known = known->hidden;
    if (!known || !known->var) return NULL;
    if (!same_type(known->var->type, d.type))
        already_declared(f, d.name, "declared with another type");
    if (!is_complete(known->var->type)) known->var->type = d.type;
    return known->var;
}

/* auto stood for an int, to which the declarator may have added a pointer. */
static void deduce_type(Front *f, Var *var) {
    if (!take_if(f, "=")) expected(f, "'=' and a value, for the type of auto");
    Expr *value = value_of(f, parse_assignment(f));
    var->type = qualified(f, unqualified(f, value->type), var->type->qualifiers);
    PUSH(f->arena, var->initials, (Initial){0, var->type, NULL, value});
}

static void note_constant(Var *var) {
    Expr *value = var->initials.count == 1 ? var->initials.items[0].value : NULL;
    if (is_unchanging(var->type) && is_arithmetic(var->type) && value && value->kind == EXPR_NUMBER)
        var->constant = value;
}

static void check_definition(Front *f, Var *var) {
    if (is_variable_length(var->type))
        error_at(f, var->at, "the length of '%s' must be a constant%s", var->name,
                 var->storage == IN_SHARED ? "; for a size given at launch, use extern __shared__"
                                           : "");
    require_complete(f, var->at, var->type);
    if (var->storage == IN_SHARED && var->initials.count)
        error_at(f, var->at, "a __shared__ variable cannot have an initial value");
    if (var->storage != IN_FRAME) check_static_initials(f, var);
    note_constant(var);
}

static void declare_variable(Front *f, const Specifiers *s, Declarator d) {
    if (s->flags & IS_KERNEL) error_at(f, d.name, "only a function can be __global__");
    if (s->flags & IS_CONSTEXPR) d.type = qualified(f, d.type, QUALIFIER_CONST);
    Var *var = earlier_variable(f, s, d);
    if (!var) var = new_var(f, d.name, d.name->name->text, d.type);
    if (var->storage <= IN_UNMARKED) var->storage = storage_of(f, s->flags);
    var->align = (unsigned)max_size(var->align, s->align);
    var->is_exported |= !f->scope_depth && var->storage != IN_SHARED;
    if (s->flags & LACKS_TYPE) deduce_type(f, var);
    if (!find_here(f, d.name->name, false)) declare(f, d.name->name, (Meaning){.var = var});
    if (looking_at(f, "=") || looking_at(f, "{") || looking_at(f, "(")) {
        if (var->initials.count) already_declared(f, d.name, "defined");
        parse_initializer(f, var);
    } else if (s->flags & IS_EXTERN) {
        return;
    } else if (var->storage != IN_SHARED) {
        initialize_by_default(f, var);
    }
    check_definition(f, var);
    if (!f->scope_depth && !var->is_defined &&
        (var->storage == IN_DEVICE || var->storage == IN_CONSTANT))
        PUSH(f->arena, f->device_variables, var);
    var->is_defined = true;
    if (var->storage == IN_FRAME)
        add_statement(f, (Stmt){.kind = STMT_VARIABLE, .at = var->at, .var = var});
}

/* assertion: "static_assert" "(" constant ["," string] ")" ";" */
static void parse_static_assertion(Front *f) {
    const Token *at = take(f);
    expect(f, "(");
    bool holds_true = parse_constant(f) != 0;
    const char *message = take_if(f, ",") ? parse_strings(f).data : "";
    expect(f, ")");
    expect(f, ";");
    if (holds_true) return;
    f->recover = NULL; /* it guards everything after it */
    error_at(f, at, "static assertion failed%s%s", *message ? ": " : "", message);
}

/* using: "using" (name "=" type-name | ["namespace"] qualified) ";" */
static void parse_using(Front *f) {
    take(f);
    const Token *name = f->at, *end = NULL;
    if (spelt(name + 1, "=")) {
        f->at += 2;
        declare_typedef(f, name, parse_type_name(f), 0);
    } else if (take_if(f, "namespace")) {
        const char *space = "";
        do space = expect_name(f, "a namespace")->name->text;
        while (take_if(f, "::"));
        use_namespace(f, space);
    } else {
        const Meaning *meaning = find_qualified(f, f->at, &end);
        if (end[-1].kind != TOKEN_WORD) expected(f, "a name");
        if (meaning && !meaning->is_builtin) declare(f, end[-1].name, *meaning);
        f->at = end;
    }
    expect(f, ";");
}

bool parse_alias_or_assertion(Front *f) {
    bool asserts = looking_at(f, "static_assert") || looking_at(f, "_Static_assert");
    if (asserts)
        parse_static_assertion(f);
    else if (looking_at(f, "using") && f->at[1].kind == TOKEN_WORD)
        parse_using(f);
    else
        return false;
    return true;
}

/* declaration: specifiers [declarator [initializer] {"," ...}] ";" | specifiers declarator body */
void parse_declaration(Front *f) {
    if (parse_alias_or_assertion(f)) return;
    Specifiers common = parse_specifiers(f);
    if (take_if(f, ";")) return;
    do {
        Specifiers s = common;
        Declarator d = parse_declarator(f, s.type);
        if (!d.name) expected(f, "a name");
        parse_attributes(f, &s);
        if (f->lengths.count && f->body.func)
            add_statement(
                f, (Stmt){.kind = STMT_EXPRESSION,
                          .at = d.name,
                          .value = after_lengths(f, integer_expr(f, d.name, basic(INT_TYPE), 0))});
        if (s.flags & IS_TYPEDEF)
            declare_typedef(f, d.name, d.type, s.align);
        else if (d.type->kind != TYPE_FUNCTION)
            declare_variable(f, &s, d);
        else if (declare_function(f, &s, d))
            return;
    } while (take_if(f, ","));
    expect(f, ";");
}
