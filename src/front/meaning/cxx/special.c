/* What a class does beyond what its source says: the members that it gets without declaring them,
 * and the work of constructors and destructors on its parts. Where copying bytes will do, it gets
 * none. */
#include "../meaning.h"

typedef struct ClassSurvey {
    bool has_constructor, has_copy, has_move, has_copy_assignment, has_move_assignment;
    bool has_destructor, parts_need_destruction;
} ClassSurvey;

static Reference way_of_taking_own(const Func *func, bool *takes_own) {
    Vars params = func->type->params;
    *takes_own = !func->generic && params.count && required_count(func->type) <= 1 &&
                 referent(params.items[0]->type)->layout == func->owner;
    return *takes_own ? params.items[0]->type->reference : NO_REFERENCE;
}

static void survey_method(Layout *layout, ClassSurvey *survey, Func *func) {
    unsigned flags = func->attributes.flags;
    bool takes_own = false, is_written = !(flags & IS_DEFAULTED);
    bool moves = way_of_taking_own(func, &takes_own) == RVALUE_REFERENCE;
    layout->has_device_methods |= (flags & IS_DEVICE) != 0;
    if (func->role == CONSTRUCTOR) {
        survey->has_constructor = true;
        survey->has_copy |= takes_own && !moves;
        survey->has_move |= moves;
        layout->has_copier |= takes_own && is_written;
        layout->has_constructors |= (is_written && !(flags & IS_DELETED)) || flags & IS_EXPLICIT;
    } else if (func->role == DESTRUCTOR) {
        survey->has_destructor = true;
        if (is_written || flags & IS_VIRTUAL || survey->parts_need_destruction)
            layout->destructor = func;
    } else if (takes_own && equal(func->name, "operator=")) {
        survey->has_copy_assignment |= !moves;
        survey->has_move_assignment |= moves;
        layout->has_assigner |= is_written;
    }
}

static void survey_parts(Layout *layout, ClassSurvey *survey) {
    for (size_t i = 0; i < layout->members.count; i++) {
        const Member *member = &layout->members.items[i];
        const Layout *part = element_of(member->type)->layout;
        layout->has_defaults |= member->fallback != NULL;
        layout->lends_padding |= member->is_base || member->fallback || is_reference(member->type);
        if (!part) continue;
        layout->lends_padding |= part->lends_padding;
        layout->is_built_in_place |= part->is_built_in_place;
        if (layout->is_union) continue;
        layout->has_defaults |= part->has_defaults;
        layout->has_copier |= part->has_copier;
        layout->has_assigner |= part->has_assigner;
        survey->parts_need_destruction |= part->destructor != NULL;
    }
}

static Func *add_defaulted(Semantics *s, const Token *at, Layout *layout, FuncRole role,
                           Reference other) {
    static const char *const names[] = {[PLAIN_FUNCTION] = "operator=",
                                        [CONSTRUCTOR] = CONSTRUCTOR_NAME,
                                        [DESTRUCTOR] = DESTRUCTOR_NAME};
    const Type *results[] = {[PLAIN_FUNCTION] =
                                 reference_to(s->arena, layout->type, LVALUE_REFERENCE),
                             [CONSTRUCTOR] = layout->type,
                             [DESTRUCTOR] = basic(VOID_TYPE)};
    Type type = {.kind = TYPE_FUNCTION,
                 .base = results[role],
                 .scope = new_scope(s, SCOPE_PARAMS, layout->scope, NULL)};
    const Type *taken =
        qualified(s->arena, layout->type, other == LVALUE_REFERENCE ? QUALIFIER_CONST : 0);
    if (other)
        PUSH(s->arena, type.params, new_var(s, at, "other", reference_to(s->arena, taken, other)));
    Signature signature = {
        .attributes = {.flags = IS_DEFAULTED},
        .role = role,
        .body = at,
        .d = {.name = renamed_token(at, names[role]), .type = COPY_OF(s->arena, Type, &type)}};
    Func *func = new_function(s, &signature, layout->scope);
    return declare(s, layout->scope, signature.d.name->name,
                   (Meaning){.kind = MEANS_FUNCTION, .func = func})
        ->func;
}

static void add_implicit_members(Semantics *s, const Token *at, Layout *layout,
                                 ClassSurvey *survey) {
    bool may_copy = !survey->has_move && !survey->has_move_assignment;
    bool may_move =
        may_copy && !survey->has_copy && !survey->has_copy_assignment && !survey->has_destructor;
    if (layout->has_constructors && !survey->has_constructor)
        add_defaulted(s, at, layout, CONSTRUCTOR, NO_REFERENCE);
    if (layout->has_copier && may_copy && !survey->has_copy)
        add_defaulted(s, at, layout, CONSTRUCTOR, LVALUE_REFERENCE);
    if (layout->has_copier && may_move) add_defaulted(s, at, layout, CONSTRUCTOR, RVALUE_REFERENCE);
    if (layout->has_assigner && may_copy && !survey->has_copy_assignment)
        add_defaulted(s, at, layout, PLAIN_FUNCTION, LVALUE_REFERENCE);
    if (layout->has_assigner && may_move)
        add_defaulted(s, at, layout, PLAIN_FUNCTION, RVALUE_REFERENCE);
    if (!survey->parts_need_destruction || survey->has_destructor) return;
    layout->destructor = add_defaulted(s, at, layout, DESTRUCTOR, NO_REFERENCE);
    PUSH(s->arena, layout->methods, layout->destructor);
}

void complete_class(Semantics *s, const Token *at, Layout *layout) {
    ClassSurvey survey = {0};
    survey_parts(layout, &survey);
    for (size_t i = 0; i < layout->methods.count; i++)
        survey_method(layout, &survey, layout->methods.items[i]);
    if (layout->is_dynamic) layout->has_copier = layout->has_assigner = true;
    bool lost_constructor =
        find_here(layout->scope, name_for(s->lexer, CONSTRUCTOR_NAME), MEANS_SKIPPED);
    survey.has_constructor |= lost_constructor;
    layout->has_constructors |=
        layout->is_dynamic || layout->inherits_constructors || lost_constructor;
    add_implicit_members(s, at, layout, &survey);
    layout->has_defaults |= layout->has_constructors;
    layout->is_built_in_place |=
        layout->has_constructors || layout->has_copier || layout->destructor;
    layout->lends_padding |= layout->is_built_in_place || layout->has_assigner;
    if (layout->is_dynamic) assign_slots(s, layout);
}

/* Constructors */

static MemberValue *value_for(MemberValues given, const Member *member) {
    for (MemberValue *value = given.items; value < END_OF(given); value++) {
        if (member->is_base ? value->base != member->type->layout
                            : value->base || value->at->name != member->name)
            continue;
        value->is_used = true;
        return value;
    }
    return NULL;
}

static bool is_table(const Member *member) {
    return member->name && equal(member->name->text, TABLE_NAME);
}

static bool names_part_of(MemberValues given, const Layout *layout) {
    for (size_t i = 0; i < given.count; i++)
        if (!given.items[i].base && find_here(layout->scope, given.items[i].at->name, MEANS_MEMBER))
            return true;
    return false;
}

static Expr *initialize_fields(Semantics *s, Expr *object, Expr *self, MemberValues given,
                               bool are_bases);

static Expr *initialize_member(Semantics *s, Expr *place, Expr *self, MemberValues given,
                               bool takes_default) {
    const Member *member = place->member;
    MemberValue *value = value_for(given, member);
    Expr *work = NULL;
    if (value) {
        for (size_t i = 0; i < value->temporaries.count; i++)
            PUSH(s->arena, s->here.temporaries, value->temporaries.items[i]);
        work = initialize_at(s, place, value->value);
    } else if (!member->name && !member->is_base) {
        return takes_default || names_part_of(given, member->type->layout)
                   ? initialize_fields(s, place, self, given, false)
                   : NULL;
    } else if (takes_default && member->fallback) {
        work = initialize_at(s, place, read_deferred(s, member->fallback, self));
    } else if (!place->left->type->layout->is_union) {
        work = initialize_at(s, place, NULL);
    }
    return work && s->here.func && s->here.func->role == CONSTRUCTOR ? finish_expression(s, work)
                                                                     : work;
}

static Expr *initialize_fields(Semantics *s, Expr *object, Expr *self, MemberValues given,
                               bool are_bases) {
    const Layout *layout = object->type->layout;
    bool takes_defaults = !layout->is_union || !names_part_of(given, layout);
    Expr *work = NULL;
    for (size_t i = 0; i < layout->members.count; i++) {
        const Member *member = &layout->members.items[i];
        if (member->is_base == are_bases && !is_table(member))
            work = make_sequence(
                s, work,
                initialize_member(s, member_expr(s, object, member), self, given, takes_defaults));
    }
    return work;
}

Expr *initialize_members(Semantics *s, const Token *at, Layout *layout, Expr *self,
                         MemberValues given) {
    Expr *object = make_deref(s, at, self);
    if (given.count == 1 && given.items->base == layout) {
        s->here.temporaries = given.items->temporaries;
        return initialize_at(s, object, given.items->value);
    }
    Expr *work = initialize_fields(s, object, self, given, true);
    work = make_sequence(s, work, set_tables(s, at, layout, self));
    work = make_sequence(s, work, initialize_fields(s, object, self, given, false));
    for (const MemberValue *value = given.items; value < END_OF(given); value++)
        if (!value->is_used)
            error_at(value->at, "'%s' is no member and no direct base of this class",
                     value->at->name->text);
    return work;
}

Expr *begin_destructor(Semantics *s, const Func *func) {
    Layout *layout = func->owner;
    Expr *object = make_deref(s, func->at, s->here.self);
    for (size_t i = 0; !layout->is_union && i < layout->members.count; i++)
        add_cleanup(s, func->at, member_expr(s, object, &layout->members.items[i]));
    return set_tables(s, func->at, layout, s->here.self);
}

/* Bodies that we write */

static Expr *copy_part(Semantics *s, Expr *place, Expr *source) {
    Var *holder = new_var(s, place->at, "object", place->type);
    if (is_reference(place->type))
        add_initial(s, holder, (Initial){.type = place->type}, source);
    else
        add_copy(s, holder, (Initial){.type = place->type}, source);
    return initialization_expr(s, place, holder);
}

static Expr *assign_part(Semantics *s, Expr *place, Expr *source) {
    const Type *type = place->type;
    const Layout *layout = element_of(type)->layout;
    if (type->kind != TYPE_ARRAY) return discarded(s, make_assign(s, place->at, place, source));
    if (layout && layout->has_assigner)
        return call_builtin(s, place->at, source->is_xvalue ? "__gj_move_all" : "__gj_assign_all",
                            EXPRS(place, source));
    Var *holder = new_var(s, place->at, "object", type);
    add_initial(s, holder, (Initial){.type = type}, source);
    return initialization_expr(s, place, holder);
}

static Expr *for_each_part(Semantics *s, const Func *func,
                           Expr *(*work_on)(Semantics *, Expr *, Expr *)) {
    Var *param = func->type->params.items[0];
    Expr *object = make_deref(s, func->at, s->here.self), *work = NULL;
    Expr *other = referred(s, variable_expr(s, func->at, param));
    if (param->type->reference == RVALUE_REFERENCE) other = moved(s, other);
    if (func->owner->is_union) return plain_assignment(s, object, other);
    for (size_t i = 0; i < func->owner->members.count; i++) {
        const Member *member = &func->owner->members.items[i];
        if (is_table(member)) continue;
        work = make_sequence(s, work,
                             finish_expression(s, work_on(s, member_expr(s, object, member),
                                                          member_expr(s, other, member))));
    }
    return work;
}

Func *constructor_in(Semantics *s, Layout *layout, Func *constructor) {
    if (constructor->owner == layout || constructor->attributes.flags & IS_DELETED)
        return constructor;
    const Token *at = constructor->at;
    if (constructor->type->is_variadic)
        lacks_feature(at, "inherited constructors with variable arguments");
    Type type = {.kind = TYPE_FUNCTION,
                 .base = layout->type,
                 .scope = new_scope(s, SCOPE_PARAMS, layout->scope, NULL)};
    for (size_t i = 0; i < constructor->type->params.count; i++) {
        const Var *given = constructor->type->params.items[i];
        Var *param = new_var(s, at, "", given->type);
        param->fallback = given->fallback;
        PUSH(s->arena, type.params, param);
    }
    Signature signature = {
        .attributes = {.flags = IS_DEFAULTED},
        .role = CONSTRUCTOR,
        .body = at,
        .d = {.name = renamed_token(at, CONSTRUCTOR_NAME), .type = COPY_OF(s->arena, Type, &type)}};
    Func *func = new_function(s, &signature, layout->scope);
    const Member *base = layout->members.items;
    while (!base->is_base || base_distance(base->type, constructor->owner->type) < 0) base++;
    func->inherited = constructor_in(s, base->type->layout, constructor);
    return func;
}

/* The base gets the very same arguments, not copies, and the rest is made by default. */
static Expr *pass_to_base(Semantics *s, const Func *func) {
    Expr call = {.kind = EXPR_CALL,
                 .at = func->at,
                 .func = func->inherited,
                 .type = func->inherited->owner->type};
    for (size_t i = 0; i < func->type->params.count; i++) {
        Expr *arg = variable_expr(s, func->at, func->type->params.items[i]);
        const Layout *layout = arg->type->layout;
        arg = layout && (layout->has_copier || layout->destructor) ? address_expr(s, func->at, arg)
                                                                   : value_of(s, arg);
        PUSH(s->arena, call.args, arg);
    }
    MemberValue base = {.at = func->at, .base = func->inherited->owner, .value = new_expr(s, call)};
    return initialize_members(s, func->at, func->owner, s->here.self,
                              (MemberValues){.items = &base, .count = 1});
}

void write_defaulted_body(Semantics *s, Func *func) {
    const Token *at = func->at;
    Stmt work = {.kind = STMT_EXPRESSION, .at = at}, end = {.kind = STMT_RETURN, .at = at};
    if (func->role == DESTRUCTOR) {
        work.value = begin_destructor(s, func);
        end.body = cleanups_between(s, at, s->here.cleanups, NULL);
    } else if (func->inherited) {
        work.value = pass_to_base(s, func);
    } else if (func->role == CONSTRUCTOR && !func->type->params.count) {
        work.value = initialize_members(s, at, func->owner, s->here.self, (MemberValues){0});
    } else if (func->role == CONSTRUCTOR) {
        work.value = for_each_part(s, func, copy_part);
        work.value = make_sequence(s, work.value, set_tables(s, at, func->owner, s->here.self));
    } else if (func->self && equal(func->name, "operator=") && func->type->params.count == 1) {
        work.value = for_each_part(s, func, assign_part);
        end.value = returned_value(s, at, make_deref(s, at, s->here.self));
    } else {
        error_at(at, "'%s' has no default", func->name);
    }
    work.next = COPY_OF(s->arena, Stmt, &end);
    func->statements = work.value ? COPY_OF(s->arena, Stmt, &work) : work.next;
}
