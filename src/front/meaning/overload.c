/* Chooses among the functions of one name, the source's and the library's. As in C++, the winner
 * fits no argument worse than any rival does, and some argument better. If there is no such
 * function, the one that needs the least conversion in all is taken, with a warning. */
#include "meaning.h"

static void add_candidate(Semantics *s, Candidates *all, Func *func) {
    for (size_t i = 0; i < all->funcs.count; i++)
        if (all->funcs.items[i] == func) return;
    PUSH(s->arena, all->funcs, func);
}

/* A declaration without a body, such as one of printf, stands for the library's function. */
void add_found(Semantics *s, Candidates *all, Name *name, Found found) {
    for (size_t i = found.others.count + 1; found.meaning && i--;) {
        const Meaning *meaning = i ? found.others.items[i - 1] : found.meaning;
        Func *func = meaning->func;
        Found builtin = func && !func->body && !func->is_library && !func->owner &&
                                !func->generic && !(func->attributes.flags & IS_DELETED)
                            ? find_builtin(s, name)
                            : (Found){0};
        if (builtin.meaning && builtin.meaning->func)
            add_found(s, all, name, builtin);
        else if (func)
            add_candidate(s, all, func);
        else if (!all->skipped || !all->skipped->on_device)
            all->skipped = meaning->skipped;
    }
}

/* Between two that fit equally well. */
static bool is_preferred(Semantics *s, const Func *a, const Func *b, size_t count) {
    if (!a->instance != !b->instance) return b->instance;
    if (a->instance && is_more_specialized(s, a, b, count)) return true;
    if (a->instance && is_more_specialized(s, b, a, count)) return false;
    const Func *from_a = a->instance ? a->instance->generic->pattern : a;
    return from_a->is_written_guide || a->is_library < b->is_library;
}

Func *choose_function(Semantics *s, const Expr *name, const Type *wanted) {
    Candidates all = {0};
    const TemplateArgs *given = name->overloads->given;
    if (!name->overloads->meaning) unknown_name(s, name->at, "name");
    accept_found(s, name->overloads, name->at);
    add_found(s, &all, name->at->name, *name->overloads);
    Func *chosen = NULL;
    for (size_t i = 0; i < all.funcs.count; i++) {
        Func *func = all.funcs.items[i];
        if (func->generic) func = instance_of_type(s, name->at, func, given, wanted);
        if (!func || (given && !func->instance)) continue;
        bool fits = wanted && same_type(func->type, wanted),
             fitted = chosen && wanted && same_type(chosen->type, wanted);
        if (!chosen || fits > fitted || (fits == fitted && is_preferred(s, func, chosen, SIZE_MAX)))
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
    Rank *ranks; /* of the operands */
    int worst_rank, cost;
    size_t arg_count;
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

static Exprs arguments_for(const Func *func, const Invocation *call) {
    Exprs args = call->operands;
    if (call->lead == HAS_OBJECT || (call->lead == IS_OPERATOR && func->owner)) {
        args.items++;
        args.count--;
    }
    return args;
}

static void add_rank(Fit *fit, size_t index, Rank rank) {
    fit->ranks[index] = rank;
    if (rank.rank > fit->worst_rank) fit->worst_rank = rank.rank;
    fit->cost = rank.cost == NO_CONVERSION
                    ? NO_CONVERSION
                    : (int)min_size((size_t)fit->cost + (size_t)rank.cost, NO_CONVERSION - 1);
}

static Fit fit_of(Semantics *s, Func *func, const Invocation *call) {
    Exprs args = arguments_for(func, call);
    size_t first = call->operands.count - args.count;
    Fit fit = {
        .func = func, .ranks = NEW(s->arena, Rank, call->operands.count), .arg_count = args.count};
    Vars params = func->type->params;
    if (!takes_count(func->type, args.count) ||
        (call->bars_explicit && func->attributes.flags & IS_EXPLICIT))
        fit.worst_rank = fit.cost = NO_CONVERSION;
    else if (first)
        add_rank(&fit, 0, rank_of_object(call->operands.items[0], func));
    bool promotes = is_promoting_call(func, args);
    for (size_t i = 0; i < args.count && fit.cost < NO_CONVERSION; i++) {
        Rank rank = i < params.count
                        ? rank_of(s, args.items[i], params.items[i]->type, !call->bars_conversions)
                        : (Rank){.rank = rank_of_ellipsis()};
        fit.is_generic |= promotes && rank.rank;
        if (promotes) rank.rank = 0;
        add_rank(&fit, first + i, rank);
    }
    return fit;
}

/* A template takes part with its instance for these arguments, if it has one. */
static Fits fits_of(Semantics *s, Candidates *all, const Invocation *call) {
    Fits fits = {.items = NEW(s->arena, Fit, all->funcs.count)};
    descend(call->at);
    for (size_t i = 0; i < all->funcs.count; i++) {
        Func *func = all->funcs.items[i];
        if (func->generic)
            func = instance_for_call(s, func, call, arguments_for(func, call), &all->failure);
        if (func && (func->instance || !call->given))
            fits.items[fits.count++] = fit_of(s, func, call);
    }
    ascend(call->at);
    return fits;
}

static bool is_extra(const Func *func) { return (func->attributes.flags & IS_EXTRA) != 0; }

static bool is_better(Semantics *s, const Fit *a, const Fit *b, size_t count) {
    bool is_ever_better = false;
    if (is_extra(a->func) != is_extra(b->func)) return is_extra(b->func);
    for (size_t i = 0; i < count; i++) {
        int order = compare_ranks(a->ranks[i], b->ranks[i]);
        if (order > 0) return false;
        is_ever_better |= order < 0;
    }
    if (is_ever_better) return true;
    if (a->is_generic != b->is_generic) return b->is_generic;
    return is_preferred(s, a->func, b->func, min_size(a->arg_count, b->arg_count));
}

static bool is_viable(const Fit *fit) {
    return fit->worst_rank < NO_CONVERSION && fit->cost < NO_CONVERSION;
}

/* NULL if none is viable, or none is better than all the others. */
static const Fit *best_fit(Semantics *s, Fits fits, size_t count) {
    const Fit *best = NULL;
    for (const Fit *fit = fits.items; fit < END_OF(fits); fit++)
        if (is_viable(fit) && (!best || is_better(s, fit, best, count))) best = fit;
    for (const Fit *fit = fits.items; best && fit < END_OF(fits); fit++)
        if (fit != best && is_viable(fit) && !is_better(s, best, fit, count)) return NULL;
    return best;
}

/* Of equals, the source's comes before the library's, and the first before the rest. */
static const Fit *cheapest_fit(Fits fits, bool only_viable) {
    const Fit *best = NULL;
    for (const Fit *fit = fits.items; fit < END_OF(fits); fit++) {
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

void no_overload(Semantics *s, const Candidates *all, const Invocation *call) {
    enum { MOST_SHOWN = 12 };
    const Token *name = call->at;
    Text text = {.arena = s->arena};
    if (all->skipped) complain_again(all->skipped->complaint, name);
    if (!all->funcs.count) unknown_name(s, name, "name");
    if (all->funcs.count == 1 && all->failure) complain_again(all->failure, name);
    for (size_t i = 0; i < min_size(all->funcs.count, MOST_SHOWN); i++) {
        Vars params = all->funcs.items[i]->type->params;
        for (size_t p = 0; p < params.count; p++)
            if (params.items[p]->type->layout && !params.items[p]->type->layout->instance)
                require_complete(name, params.items[p]->type);
        text_add(&text, "%s %s", i ? "," : "", type_name(s->arena, all->funcs.items[i]->type));
    }
    const Func *first = all->funcs.items[0];
    error_at(name, "no %s '%s' takes (%s); there %s%s",
             first->role == CONSTRUCTOR ? "constructor of" : "function", first->name,
             argument_types(s, arguments_for(first, call)), all->funcs.count == 1 ? "is" : "are",
             text.data);
}

/* The library leaves ties where CUDA has more overloads, and the cheapest then does as those do. */
static const Fit *break_tie(Semantics *s, Fits fits, const Invocation *call) {
    const Fit *best = cheapest_fit(fits, true);
    if (best && !best->func->is_library && !is_conversion_of_class(best->worst_rank))
        tolerate(s, call->at,
                 format(s->arena, "this call of '%s' with (%s) is ambiguous; '%s' is taken",
                        best->func->name, argument_types(s, call->operands),
                        type_name(s->arena, best->func->type)));
    return best;
}

/* A function that was skipped may have been the one meant. */
static Func *unless_skipped(const Candidates *all, const Fit *best, const Token *at) {
    bool is_certain =
        !best->worst_rank && !best->is_generic && !is_extra(best->func) && !best->func->instance;
    if (all->skipped && (best->cost >= NO_CONVERSION || (all->skipped->on_device && !is_certain)))
        complain_again(all->skipped->complaint, at);
    if (all->skipped) best->func->missing = all->skipped->complaint;
    return best->func;
}

Func *best_candidate(Semantics *s, Candidates *all, const Invocation *call) {
    Fits fits = fits_of(s, all, call);
    const Fit *best = best_fit(s, fits, call->operands.count);
    if (!best) best = break_tie(s, fits, call);
    return best ? unless_skipped(all, best, call->at) : NULL;
}

/* With the conversions that only C has, and among functions that C++ would not see from here. */
static Func *fit_loosely(Semantics *s, const Expr *name, Candidates *all, const Invocation *call) {
    Funcs seen = all->funcs;
    Found found = *name->overloads;
    add_found(s, all, name->at->name, found);
    if (!found.meaning || !found.meaning->func->owner)
        add_found(s, all, name->at->name, find_every_function(s, name->at->name));
    Fits fits = fits_of(s, all, call);
    bool is_alone = all->funcs.count == 1 && fits.count && !fits.items->func->owner;
    const Fit *best = is_alone ? fits.items : cheapest_fit(fits, false);
    if (!best) return NULL;
    const Func *declared =
        best->func->instance ? best->func->instance->generic->pattern : best->func;
    bool was_seen = false;
    for (size_t i = 0; i < seen.count; i++) was_seen |= seen.items[i] == declared;
    if (!was_seen && found.doubt)
        accept_found(s, &found, name->at);
    else if (!was_seen)
        warn_at(name->at, "the function '%s' that fits is hidden here, or is declared later",
                name->at->name->text);
    return unless_skipped(all, best, name->at);
}

Func *resolve_call(Semantics *s, const Expr *name, Exprs args) {
    const Found *found = name->overloads;
    Candidates all = {0};
    Invocation call = {
        .at = name->at, .lead = name->left ? HAS_OBJECT : NO_OBJECT, .given = found->given};
    if (name->left) PUSH(s->arena, call.operands, name->left);
    for (size_t i = 0; i < args.count; i++) PUSH(s->arena, call.operands, args.items[i]);
    if (!found->doubt || name->left) add_found(s, &all, name->at->name, *found);
    if (!found->is_qualified && !(found->meaning && found->meaning->func->owner))
        add_found(s, &all, name->at->name, find_by_arguments(s, name->at->name, args));
    Func *best = best_candidate(s, &all, &call);
    if (!best && !s->here.is_strict) best = fit_loosely(s, name, &all, &call);
    if (!best) no_overload(s, &all, &call);
    return best;
}
