/* Constructors, and the conversions that a class declares. */
#include "../meaning.h"

static void add_constructors(Semantics *s, Candidates *all, const Layout *layout,
                             bool is_inherited) {
    Name *name = name_for(s->lexer, CONSTRUCTOR_NAME);
    Candidates own = {.skipped = all->skipped};
    if (find_here(layout->scope, name, ANY_CALLED))
        add_found(s, &own, name, find_member(s, layout, name, ANY_CALLED));
    all->skipped = own.skipped;
    for (size_t i = 0; i < own.funcs.count; i++) {
        Func *func = own.funcs.items[i];
        Vars params = func->type->params;
        bool is_left_out =
            is_inherited && params.count == 1 && referent(params.items[0]->type)->layout == layout;
        for (size_t k = 0; is_inherited && k < all->funcs.count; k++)
            is_left_out |= same_params(all->funcs.items[k]->type, func->type);
        if (!is_left_out) PUSH(s->arena, all->funcs, func);
    }
    for (size_t i = 0; layout->inherits_constructors && i < layout->members.count; i++)
        if (layout->members.items[i].is_base)
            add_constructors(s, all, layout->members.items[i].type->layout, true);
}

Func *find_constructor(Semantics *s, const Type *type, const Invocation *call) {
    Candidates all = {0};
    add_constructors(s, &all, type->layout, false);
    return best_candidate(s, &all, call);
}

static Expr *call_constructor(Semantics *s, const Token *at, const Type *type, Func *constructor,
                              Exprs args) {
    return make_function_call(s, at, constructor_in(s, type->layout, constructor), NULL, args,
                              true);
}

static Expr *run_constructor(Semantics *s, const Type *type, const Invocation *call) {
    Candidates all = {0};
    add_constructors(s, &all, type->layout, false);
    Func *constructor = best_candidate(s, &all, call);
    if (!constructor && !all.funcs.count && !all.skipped)
        error_at(call->at, "'%s' has no constructor for this", type_name(s->arena, type));
    if (!constructor) no_overload(s, &all, call);
    return call_constructor(s, call->at, type, constructor, call->operands);
}

/* Conversions */

static void add_conversions(Semantics *s, Funcs *funcs, const Layout *layout) {
    for (const Meaning *meaning =
             map_get(&layout->scope->table, name_for(s->lexer, CONVERSION_NAME));
         meaning; meaning = meaning->earlier)
        if (meaning->func) PUSH(s->arena, *funcs, meaning->func);
    for (size_t i = 0; layout->base_count && i < layout->members.count; i++)
        if (layout->members.items[i].is_base)
            add_conversions(s, funcs, layout->members.items[i].type->layout);
}

static Funcs conversions_of(Semantics *s, const Expr *value) {
    Funcs funcs = {0};
    if (!value->type->layout) return funcs;
    complete_if_instance(value->at, value->type);
    add_conversions(s, &funcs, value->type->layout);
    return funcs;
}

static Func *conversion_to(Semantics *s, const Token *at, Func *func, const Type *to) {
    if (!func->generic) return func;
    Type wanted = *func->type;
    wanted.base = is_reference(func->type->base)
                      ? reference_to(s->arena, referent(to), func->type->base->reference)
                      : unqualified(s->arena, referent(to));
    return instance_of_type(s, at, func, NULL, &wanted);
}

/* How the object fits counts first, and then how the result does. */
static Converter best_conversion(Semantics *s, Expr *value, const Type *to, bool is_direct) {
    Funcs funcs = conversions_of(s, value);
    Converter best = {0};
    Rank best_object = {0};
    for (size_t i = 0; i < funcs.count; i++) {
        Func *func = conversion_to(s, value->at, funcs.items[i], to);
        if (!func) continue;
        deduce_result(s, value->at, func);
        Rank object = rank_of_object(value, func);
        int rank = rank_of(s, stand_in(s, value->at, func->type->base), to, false).rank;
        bool is_barred = func->attributes.flags & IS_EXPLICIT && (!is_direct || rank);
        if (object.rank == NO_CONVERSION || rank == NO_CONVERSION || is_barred) continue;
        int order = best.func ? compare_ranks(object, best_object) : -1;
        if (!order)
            order = rank == best.rank ? !best.func->instance - !func->instance : rank - best.rank;
        if (order >= 0) continue;
        best = (Converter){func, rank};
        best_object = object;
    }
    return best;
}

Converter find_converter(Semantics *s, Expr *value, const Type *to, bool is_direct) {
    Converter conversion = best_conversion(s, value, to, is_direct);
    if (!to->layout || (conversion.func && !conversion.func->instance)) return conversion;
    complete_if_instance(value->at, to);
    if (!to->layout->has_constructors) return conversion;
    Invocation call = {
        .at = value->at, .operands = EXPRS(value), .bars_conversions = true, .bars_explicit = true};
    Func *constructor = find_constructor(s, to, &call);
    return constructor ? (Converter){constructor, 0} : conversion;
}

Expr *plain_operand(Semantics *s, Expr *value, bool (*fits)(const Type *)) {
    Funcs funcs = conversions_of(s, value);
    Expr *function = fits == is_scalar ? function_of_closure(s, value) : NULL;
    if (function) return function;
    Func *best = NULL;
    bool is_tied = false;
    for (size_t i = 0; i < funcs.count; i++) {
        Func *func = funcs.items[i];
        Rank rank = rank_of_object(value, func);
        if (func->generic || func->attributes.flags & IS_EXPLICIT || rank.rank == NO_CONVERSION ||
            !fits(referent(func->type->base)))
            continue;
        int order = best ? compare_ranks(rank, rank_of_object(value, best)) : -1;
        is_tied =
            order >= 0 && (is_tied || (!order && !same_type(func->type->base, best->type->base)));
        if (order < 0) best = func;
    }
    if (is_tied)
        lack_at(value->at, "'%s' has several conversions that might be meant; write a cast",
                type_name(s->arena, value->type));
    return best ? make_function_call(s, value->at, best, value, (Exprs){0}, false) : value;
}

/* Copies */

static Expr *copy_of(Semantics *s, Expr *value, const Type *type, bool is_direct) {
    Invocation call = {.at = value->at, .operands = EXPRS(value), .bars_conversions = !is_direct};
    bool is_same = value->type->layout == type->layout;
    if (is_same && !value->is_lvalue) return value;
    if (type->layout->has_copier) return run_constructor(s, type, &call);
    Func *constructor =
        is_same || !type->layout->has_constructors ? NULL : find_constructor(s, type, &call);
    if (constructor && constructor->type->params.count &&
        base_distance(referent(constructor->type->params.items[0]->type), type) > 0)
        return call_constructor(s, value->at, type, constructor, call.operands);
    value = subobject_of(s, value, type->layout);
    if (!is_direct) return value;
    Var *copy = new_var(s, value->at, "copy", unqualified(s->arena, type));
    add_initial(s, copy, (Initial){.type = copy->type}, value);
    return literal_expr(s, value->at, copy);
}

Expr *convert_object(Semantics *s, Expr *value, const Type *to, bool is_direct) {
    if (!value->type->layout && !to->layout) return NULL;
    if (to->layout) require_complete(value->at, to);
    Expr *function = is_pointer_type(to) ? function_of_closure(s, value) : NULL;
    if (function) return convert(s, function, to);
    if (base_distance(value->type, to) >= 0) return copy_of(s, value, to, is_direct);
    Invocation call = {.at = value->at, .operands = EXPRS(value)};
    Func *func = is_direct && to->layout && to->layout->has_constructors
                     ? find_constructor(s, to, &call)
                     : NULL;
    if (!func) func = find_converter(s, value, to, is_direct).func;
    if (!func) return NULL;
    if (func->role == CONSTRUCTOR) return call_constructor(s, value->at, to, func, call.operands);
    value = make_function_call(s, value->at, func, value, (Exprs){0}, false);
    return is_direct ? cast_to(s, value, to) : convert(s, value, to);
}

Expr *construct_by_default(Semantics *s, const Token *at, const Type *type) {
    return run_constructor(s, type, &(Invocation){.at = at});
}

/* Without a constructor of the source's, what has no default value is zero. */
static Expr *construct_without_arguments(Semantics *s, const Token *at, const Type *type) {
    Expr *call = construct_by_default(s, at, type);
    if (call->kind != EXPR_CALL || !(call->func->attributes.flags & IS_DEFAULTED) ||
        call->func->inherited)
        return call;
    Var *var = new_var(s, at, "object", type);
    add_initial(s, var, (Initial){.type = type}, NULL);
    add_initial(s, var, (Initial){.type = type}, call);
    return literal_expr(s, at, var);
}

/* T(...). The library's triples and pairs have constructors that take their members. */
Expr *make_construction(Semantics *s, const Token *at, const Type *type, Exprs args) {
    const Layout *layout = type->layout;
    if (layout) require_complete(at, type);
    if (args.count == 1 && is_reference(type)) return convert(s, args.items[0], type);
    bool has_constructors = layout && layout->has_constructors;
    if (args.count == 1 && has_constructors) {
        Expr *value = args.items[0];
        Expr *object = value->kind == EXPR_OVERLOADS ? NULL : convert_object(s, value, type, true);
        if (object) return object;
        if (value->kind == EXPR_LIST &&
            !find_constructor(s, type, &(Invocation){.at = at, .operands = args}))
            return make_literal(s, type, value);
    }
    if (has_constructors)
        return args.count ? run_constructor(s, type, &(Invocation){.at = at, .operands = args})
                          : construct_without_arguments(s, at, type);
    bool takes_members = layout && layout->flags & (IS_TRIPLE | IS_PAIR);
    if (args.count == 1 && (!takes_members || args.items[0]->type->layout))
        return cast_to(s, args.items[0], type);
    if (args.count && !takes_members)
        error_at(at, "'%s' has no constructor; for its members, write braces",
                 type_name(s->arena, type));
    if (!layout && type->kind != TYPE_ARRAY)
        return cast_to(s, integer_expr(s, at, basic(INT_TYPE), 0), type);
    return make_literal(s, type, list_expr(s, at, args));
}
