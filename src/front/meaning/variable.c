/* Declaring and defining variables (C99 6.7 and 6.9.2), at any level. */
#include "meaning.h"

enum { ANY_DECLARED = ANY_BUT_TAG & ~MEANS_SKIPPED };

Var *new_var(Semantics *s, const Token *at, const char *name, const Type *type) {
    Var var = {.at = at, .name = name, .full_name = name, .type = type, .storage = IN_FRAME};
    return COPY_OF(s->arena, Var, &var);
}

Var *declare_param(Semantics *s, const Token *start, Declarator d) {
    const Type *type = d.type;
    if (type->kind == TYPE_VOID) error_at(start, "a parameter cannot be void");
    if (type->kind == TYPE_FUNCTION) type = pointer_to(s->arena, type);
    if (type->kind == TYPE_ARRAY)
        type = qualified(s->arena, pointer_to(s->arena, type->base), type->bracketed);
    Var *param = new_var(s, d.name ? d.name : start, d.name ? d.name->name->text : "", type);
    param->is_pack = d.is_pack;
    if (!d.name || s->here.scope->kind == SCOPE_TEMPLATE) return param; /* one of a pack */
    if (find_here(s->here.scope, d.name->name, ANY_DECLARED))
        error_at(d.name, "there is already a parameter '%s'", param->name);
    return declare(s, s->here.scope, d.name->name, (Meaning){.kind = MEANS_VARIABLE, .var = param})
        ->var;
}

static Storage storage_of(const Semantics *s, unsigned flags) {
    bool is_local = is_local_scope(declaring_scope(s));
    if (flags & IS_SHARED) return IN_SHARED;
    if (flags & IS_CONSTANT) return IN_CONSTANT;
    if (flags & IS_DEVICE || (is_local && flags & IS_STATIC)) return IN_DEVICE;
    return is_local && !(flags & IS_EXTERN) ? IN_FRAME : IN_UNMARKED;
}

/* The variable that an earlier declaration of this name made, if this one is the same. */
static Var *earlier_variable(Semantics *s, unsigned flags, Declarator d) {
    const Meaning *known = find_here(declaring_scope(s), d.name->name, ANY_DECLARED);
    bool is_local = is_local_scope(declaring_scope(s)),
         refers_outward = is_local && flags & IS_EXTERN;
    if (known && (!known->var || (is_local && !refers_outward)))
        already_declared(d.name, "declared");
    if (refers_outward && !(flags & IS_SHARED))
        known = find_linked(s, d.name->name, MEANS_VARIABLE).meaning;
    if (!known) return NULL;
    if (!same_type(known->var->type, d.type))
        already_declared(d.name, "declared with another type");
    if (!is_complete(known->var->type)) known->var->type = d.type;
    return known->var;
}

Var *declare_variable(Semantics *s, const Attributes *attributes, Declarator d) {
    Scope *scope = declaring_scope(s);
    unsigned flags = attributes->flags;
    if (flags & IS_KERNEL) error_at(d.name, "only a function can be __global__");
    if (flags & IS_CONSTEXPR) d.type = qualified(s->arena, d.type, QUALIFIER_CONST);
    Var *var = earlier_variable(s, flags, d);
    if (!var) {
        var = new_var(s, d.name, d.name->name->text, d.type);
        var->full_name = full_name_in(s->arena, scope, var->name);
        var->registers = attributes->registers;
        var->owner = s->here.func;
        var->member_of = scope->layout;
    }
    if (var->storage <= IN_UNMARKED) var->storage = storage_of(s, flags);
    var->is_constexpr |= (flags & IS_CONSTEXPR) != 0;
    var->align = (unsigned)max_size(var->align, attributes->align);
    var->is_exported |= scope->kind == SCOPE_NAMESPACE && var->storage != IN_SHARED &&
                        scope->parent->kind != SCOPE_TEMPLATE;
    if (!find_here(scope, d.name->name, MEANS_VARIABLE))
        declare(s, scope, d.name->name, (Meaning){.kind = MEANS_VARIABLE, .var = var});
    return var;
}

static void note_constant(Semantics *s, Var *var) {
    if (!is_unchanging(var->type) || !is_arithmetic(var->type) || var->initials.count != 1) return;
    Expr **value = &var->initials.items[0].value;
    *value = constant_if_cheap(s, *value);
    if ((*value)->kind == EXPR_NUMBER) var->constant = *value;
}

static void check_definition(const Var *var) {
    if (is_variable_length(var->type))
        error_at(var->at, "the length of '%s' must be a constant%s", var->name,
                 var->storage == IN_SHARED ? "; for a size given at launch, use extern __shared__"
                                           : "");
    require_complete(var->at, var->type);
    if (var->storage == IN_SHARED && var->initials.count)
        error_at(var->at, "a __shared__ variable cannot have an initial value");
}

/* C lets a variable at file level be defined several times, if only one gives it a value. */
void define_variable(Semantics *s, const Token *name, Var *var, Expr *initializer) {
    if (initializer && var->has_initializer) already_declared(name, "defined");
    if (!initializer && var->is_defined) return;
    var->initials.count = 0;
    if (!initializer && is_reference(var->type))
        error_at(name, "a reference needs an initial value");
    if (initializer)
        initialize(s, var, initializer);
    else if (var->storage != IN_SHARED)
        initialize_by_default(s, var);
    check_definition(var);
    note_constant(s, var);
    if (var->storage != IN_FRAME && var->storage != IN_SHARED) evaluate_contents(s, var);
    if (var->is_exported && !var->is_defined && var->storage != IN_UNMARKED)
        PUSH(s->arena, s->device_variables, var);
    var->is_defined = true;
    var->has_initializer = initializer != NULL;
}

static void declare_members_of(Semantics *s, const Token *at, Expr *record) {
    const Layout *layout = record->type->layout;
    for (size_t i = 0; i < layout->members.count; i++) {
        const Member *member = &layout->members.items[i];
        Expr *value = member_expr(s, record, member);
        if (!member->name)
            declare_members_of(s, at, value);
        else if (find_here(s->here.scope, member->name, ANY_DECLARED))
            error_at(at, "'%s' is already declared", member->name->text);
        else
            declare(s, s->here.scope, member->name, (Meaning){.kind = MEANS_VALUE, .value = value});
    }
}

Var *declare_anonymous_union(Semantics *s, const Token *at, const Specifiers *specifiers) {
    Var *var = new_var(s, at, "union", specifiers->type);
    var->storage = storage_of(s, specifiers->attributes.flags);
    var->align = specifiers->attributes.align;
    define_variable(s, at, var, NULL);
    declare_members_of(s, at, variable_expr(s, at, var));
    return var;
}
