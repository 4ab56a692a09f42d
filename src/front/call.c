/* Calls (C99 6.5.2.2). A name may have several functions, the user's and built-in ones; the call
 * goes to the one whose parameters need the least conversion. */
#include "syntax.h"

typedef LIST(Func *) Funcs;

/* A declaration without a body, such as one of printf, stands for the built-in. */
static Funcs candidates_for(Front *f, const Expr *name) {
    Funcs found = {0};
    const Meaning *builtin = find_builtin(f, name_for(f, name->func->name));
    for (Func *func = name->func; func && !func->is_builtin; func = func->overload)
        if (func->body || !builtin || !builtin->func) PUSH(f->arena, found, func);
    for (Func *func = builtin ? builtin->func : NULL; func; func = func->overload)
        PUSH(f->arena, found, func);
    return found;
}

Func *choose_function(Front *f, const Expr *name, const Type *wanted) {
    if (name->is_chosen) return name->func;
    Funcs candidates = candidates_for(f, name);
    for (size_t i = 0; wanted && i < candidates.count; i++)
        if (same_type(candidates.items[i]->type, wanted)) return candidates.items[i];
    return candidates.count ? candidates.items[0] : name->func;
}

static size_t required_count(const Type *type) {
    size_t count = type->params.count;
    while (count && type->params.items[count - 1]->fallback) count--;
    return count;
}

static bool takes_count(const Type *type, size_t count) {
    return count >= required_count(type) && (count <= type->params.count || type->is_variadic);
}

static int call_cost(const Type *type, Exprs args) {
    int total = takes_count(type, args.count) ? 0 : -1;
    for (size_t i = 0; total >= 0 && i < min_size(args.count, type->params.count); i++) {
        int cost = conversion_cost(args.items[i], type->params.items[i]->type);
        total = cost < 0 ? -1 : total + cost;
    }
    return total;
}

static NORETURN void no_overload(Front *f, const Expr *name, Funcs candidates, Exprs args) {
    Text text = {.arena = f->arena};
    for (size_t i = 0; i < args.count; i++)
        text_add(&text, "%s%s", i ? ", " : "", type_name(f, args.items[i]->type));
    text_add(&text, "); there are");
    for (size_t i = 0; i < candidates.count; i++)
        text_add(&text, "%s %s", i ? "," : "", type_name(f, candidates.items[i]->type));
    error_at(f, name->at, "no function '%s' takes (%s", name->func->name, text.data);
}

static Func *resolve_overload(Front *f, const Expr *name, Exprs written) {
    Funcs candidates = candidates_for(f, name);
    const Complaint *broken = f->in_builtin ? NULL : name->at->name->broken;
    if (candidates.count == 1 && !broken) return candidates.items[0];
    Exprs args = {NEW(f->arena, Expr *, written.count), written.count, 0};
    for (size_t i = 0; i < args.count; i++) args.items[i] = value_of(f, written.items[i]);
    Func *best = NULL;
    int least = INT32_MAX;
    for (size_t i = 0; i < candidates.count; i++) {
        int cost = call_cost(candidates.items[i]->type, args);
        if (cost < 0 || cost >= least) continue;
        best = candidates.items[i];
        least = cost;
    }
    /* A function that was skipped may have been the one meant. */
    if (broken && (!best || (least && broken->on_device) || (!best->body && !best->is_builtin)))
        unknown_name(f, name->at, "name");
    if (!best) no_overload(f, name, candidates, args);
    return best;
}

static Expr *promote_vararg(Front *f, Expr *arg) {
    arg = promote(f, arg);
    if (arg->type->kind == TYPE_VOID) error_at(f, arg->at, "an argument cannot be void");
    return arg->type->kind == TYPE_FLOAT ? cast_to(f, arg, basic(DOUBLE_TYPE)) : arg;
}

static Exprs convert_arguments(Front *f, const Expr *callee, const Type *type, Exprs args) {
    size_t count = type->params.count, least = required_count(type);
    if (!takes_count(type, args.count) && !(type->lacks_prototype && callee->kind != EXPR_FUNCTION))
        error_at(f, callee->at, "'%s' takes %s%zu argument%s, not %zu", callee->at->name->text,
                 args.count < least ? (type->is_variadic || least < count ? "at least " : "")
                 : least < count    ? "at most "
                                    : "",
                 args.count < least ? least : count, plural(args.count < least ? least : count),
                 args.count);
    Exprs converted = {0};
    for (size_t i = 0; i < max_size(count, args.count); i++) {
        const Var *param = i < count ? type->params.items[i] : NULL;
        if (param) require_complete(f, callee->at, param->type);
        Expr *arg = !param           ? promote_vararg(f, args.items[i])
                    : i < args.count ? convert(f, args.items[i], param->type)
                                     : param->fallback;
        PUSH(f->arena, converted, arg);
    }
    return converted;
}

Expr *make_call(Front *f, Expr *callee, Exprs args) {
    Expr call = {EXPR_CALL, .at = callee->at};
    const Type *type = NULL;
    if (callee->kind == EXPR_FUNCTION) {
        call.func = resolve_overload(f, callee, args);
        if (call.func->is_builtin && after_prefix(call.func->name, "wmma_"))
            return make_fragment_call(f, call.at, call.func->name, args);
        if (call.func->is_kernel)
            error_at(f, call.at, "a kernel cannot call the kernel '%s'", call.func->name);
        type = call.func->type;
    } else {
        call.left = value_of(f, callee);
        type = call.left->type->base;
        if (!type || type->kind != TYPE_FUNCTION)
            error_at(f, call.at, "'%s' is not a function", type_name(f, callee->type));
    }
    if (type->base->kind != TYPE_VOID) require_complete(f, call.at, type->base);
    call.type = unqualified(f, type->base);
    call.args = convert_arguments(f, callee, type, args);
    call.packs_from = type->is_variadic ? (unsigned)type->params.count + 1 : 0;
    if (call.func && call.func->is_builtin && type->is_variadic)
        call.bits = check_format(f, call.at, call.args);
    return fold_call(f, new_expr(f, call));
}
