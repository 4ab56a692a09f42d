/* Chooses among the functions of one name, the source's and the library's. As in C++, the winner
 * fits no argument worse than any rival does, and some argument better. If there is no such
 * function, the one that needs the least conversion in all is taken, with a warning. */
#include "meaning.h"

typedef struct Candidates {
    Funcs funcs;
    const Skipped *skipped; /* a declaration of the name that could not be read */
} Candidates;

static void add_candidate(Semantics *s, Candidates *all, Func *func) {
    for (size_t i = 0; i < all->funcs.count; i++)
        if (all->funcs.items[i] == func) return;
    PUSH(s->arena, all->funcs, func);
}

/* A declaration without a body, such as one of printf, stands for the library's function. */
static void add_found(Semantics *s, Candidates *all, Name *name, Found found) {
    for (size_t i = found.others.count + 1; found.meaning && i--;) {
        const Meaning *meaning = i ? found.others.items[i - 1] : found.meaning;
        Func *func = meaning->func;
        Found builtin =
            func && !func->body && !func->is_library ? find_builtin(s, name) : (Found){0};
        if (builtin.meaning && builtin.meaning->func)
            add_found(s, all, name, builtin);
        else if (func)
            add_candidate(s, all, func);
        else if (!all->skipped || !all->skipped->on_device)
            all->skipped = meaning->skipped;
    }
}

Func *choose_function(Semantics *s, const Expr *name, const Type *wanted) {
    Candidates all = {0};
    accept_found(name->overloads, name->at);
    add_found(s, &all, name->at->name, *name->overloads);
    Func *chosen = NULL;
    for (size_t i = 0; i < all.funcs.count; i++) {
        Func *func = all.funcs.items[i];
        bool fits = wanted && same_type(func->type, wanted),
             fitted = chosen && wanted && same_type(chosen->type, wanted);
        if (!chosen || fits > fitted || (fits == fitted && chosen->is_library > func->is_library))
            chosen = func;
    }
    if (!all.skipped || !chosen) return chosen;
    if (chosen->is_library && !wanted) complain_again(all.skipped->complaint, name->at);
    chosen->missing = all.skipped->complaint;
    return chosen;
}

size_t required_count(const Type *function) {
    size_t count = function->params.count;
    while (count && function->params.items[count - 1]->fallback) count--;
    return count;
}

bool takes_count(const Type *function, size_t count) {
    return count >= required_count(function) &&
           (count <= function->params.count || function->is_variadic);
}

/* How one function fits the arguments. */
typedef struct Fit {
    Func *func;
    int *ranks, worst_rank, cost;
    bool is_generic; /* it stands for a template of <cmath> */
} Fit;

typedef LIST(Fit) Fits;

static bool is_promoting_call(const Func *func, Exprs args) {
    bool all_float = true;
    for (size_t i = 0; i < args.count; i++) {
        const Type *type = args.items[i]->type;
        if (!is_arithmetic(type) || is_narrow(type)) return false;
        all_float &= same_type(type, basic(FLOAT_TYPE));
    }
    return func->attributes.flags & IS_PROMOTING && !all_float;
}

static Fit fit_of(Semantics *s, Func *func, Exprs args) {
    Fit fit = {.func = func, .ranks = NEW(s->arena, int, args.count)};
    Vars params = func->type->params;
    if (!takes_count(func->type, args.count)) fit.worst_rank = fit.cost = NO_CONVERSION;
    bool promotes = is_promoting_call(func, args);
    for (size_t i = 0; i < args.count && fit.cost < NO_CONVERSION; i++) {
        const Type *type = i < params.count ? params.items[i]->type : NULL;
        const Expr *arg = args.items[i];
        if (arg->kind == EXPR_OVERLOADS && type && type->base &&
            same_type(choose_function(s, arg, type->base)->type, type->base))
            continue;
        int rank = type ? conversion_rank(arg, type) : rank_of_ellipsis();
        fit.is_generic |= promotes && rank;
        fit.ranks[i] = promotes ? 0 : rank;
        if (fit.ranks[i] > fit.worst_rank) fit.worst_rank = fit.ranks[i];
        if (type) fit.cost += conversion_cost(arg, type);
    }
    return fit;
}

static Fits fits_of(Semantics *s, Funcs funcs, Exprs args) {
    Fits fits = {.items = NEW(s->arena, Fit, funcs.count), .count = funcs.count};
    for (size_t i = 0; i < funcs.count; i++) fits.items[i] = fit_of(s, funcs.items[i], args);
    return fits;
}

static bool is_extra(const Func *func) { return (func->attributes.flags & IS_EXTRA) != 0; }

static bool is_better(const Fit *a, const Fit *b, size_t count) {
    bool is_ever_better = false;
    if (is_extra(a->func) != is_extra(b->func)) return is_extra(b->func);
    for (size_t i = 0; i < count; i++) {
        if (a->ranks[i] > b->ranks[i]) return false;
        is_ever_better |= a->ranks[i] < b->ranks[i];
    }
    if (is_ever_better) return true;
    return a->is_generic != b->is_generic ? b->is_generic
                                          : a->func->is_library < b->func->is_library;
}

static bool is_viable(const Fit *fit) {
    return fit->worst_rank < NO_CONVERSION && fit->cost < NO_CONVERSION;
}

/* NULL if none is viable, or none is better than all the others. */
static const Fit *best_fit(Fits fits, size_t count) {
    const Fit *best = NULL;
    for (const Fit *fit = fits.items; fit < fits.items + fits.count; fit++)
        if (is_viable(fit) && (!best || is_better(fit, best, count))) best = fit;
    for (const Fit *fit = fits.items; best && fit < fits.items + fits.count; fit++)
        if (fit != best && is_viable(fit) && !is_better(best, fit, count)) return NULL;
    return best;
}

/* Of equals, the source's comes before the library's, and the first before the rest. */
static const Fit *cheapest_fit(Fits fits, bool only_viable) {
    const Fit *best = NULL;
    for (const Fit *fit = fits.items; fit < fits.items + fits.count; fit++) {
        if (only_viable ? !is_viable(fit) : fit->cost >= NO_CONVERSION) continue;
        if (!best || fit->cost < best->cost ||
            (fit->cost == best->cost && best->func->is_library > fit->func->is_library))
            best = fit;
    }
    return best;
}

static const char *argument_types(Semantics *s, Exprs args) {
    Text text = {.arena = s->arena};
    for (size_t i = 0; i < args.count; i++)
        text_add(&text, "%s%s", i ? ", " : "", type_name(s->arena, args.items[i]->type));
    return text_string(&text);
}

static NORETURN void no_overload(Semantics *s, const Token *name, Funcs funcs, Exprs args) {
    Text text = {.arena = s->arena};
    for (size_t i = 0; i < funcs.count; i++) {
        Vars params = funcs.items[i]->type->params;
        for (size_t p = 0; p < params.count; p++)
            if (params.items[p]->type->layout) require_complete(name, params.items[p]->type);
        text_add(&text, "%s %s", i ? "," : "", type_name(s->arena, funcs.items[i]->type));
    }
    error_at(name, "no function '%s' takes (%s); there are%s", name->name->text,
             argument_types(s, args), text.data);
}

/* The library leaves ties where CUDA has more overloads, and the cheapest then does as those do. */
static const Fit *break_tie(Semantics *s, const Token *name, Fits fits, Exprs args) {
    const Fit *best = cheapest_fit(fits, true);
    if (best && !best->func->is_library && !is_conversion_of_class(best->worst_rank))
        warn_at(name, "this call of '%s' with (%s) is ambiguous; '%s' is taken", name->name->text,
                argument_types(s, args), type_name(s->arena, best->func->type));
    return best;
}

/* With the conversions that only C has, and among functions that C++ would not see from here. */
static const Fit *fit_loosely(Semantics *s, const Expr *name, Candidates *all, Exprs args) {
    size_t seen = all->funcs.count;
    Found found = *name->overloads;
    add_found(s, all, name->at->name, found);
    add_found(s, all, name->at->name, find_every_function(s, name->at->name));
    Fits fits = fits_of(s, all->funcs, args);
    const Fit *best = fits.count == 1 ? fits.items : cheapest_fit(fits, false);
    if (!best || (size_t)(best - fits.items) < seen) return best;
    if (found.doubt)
        accept_found(&found, name->at);
    else
        warn_at(name->at, "the function '%s' that fits is hidden here, or is declared later",
                name->at->name->text);
    return best;
}

Func *resolve_call(Semantics *s, const Expr *name, Exprs written) {
    const Found *found = name->overloads;
    Candidates all = {0};
    Exprs args = {.items = NEW(s->arena, Expr *, written.count), .count = written.count};
    for (size_t i = 0; i < args.count; i++) {
        Expr *arg = written.items[i];
        args.items[i] =
            arg->kind == EXPR_LIST || arg->kind == EXPR_OVERLOADS ? arg : value_of(s, arg);
    }
    if (!found->doubt) add_found(s, &all, name->at->name, *found);
    if (!found->is_qualified)
        add_found(s, &all, name->at->name, find_by_arguments(s, name->at->name, args));
    Fits fits = fits_of(s, all.funcs, args);
    const Fit *best = best_fit(fits, args.count);
    if (!best) best = break_tie(s, name->at, fits, args);
    if (!best) best = fit_loosely(s, name, &all, args);
    /* A function that was skipped may have been the one meant. */
    bool is_certain = best && !best->worst_rank && !best->is_generic && !is_extra(best->func);
    if (all.skipped &&
        (!best || best->cost >= NO_CONVERSION || (all.skipped->on_device && !is_certain)))
        complain_again(all.skipped->complaint, name->at);
    if (!best) no_overload(s, name->at, all.funcs, args);
    if (all.skipped) best->func->missing = all.skipped->complaint;
    return best->func;
}
