/* Constants that folding alone does not find: through const arrays and structs, and calls of
 * constexpr functions. The values of variables outside functions are found in the same way. */
#include "evaluate.h"

typedef struct Computation {
    Evaluator evaluator;
    Activation frame;
    const Expr *value; /* or else the initials of `var` */
    Var *var;
    Scalar result;
    Object *object;
} Computation;

/* A constructor or a default value may read the object, or keep its address. */
static Object *own_contents(Semantics *s, Var *var, const Object *fresh) {
    if (!var->contents) var->contents = NEW(s->arena, Object, 1);
    *var->contents = *fresh;
    return var->contents;
}

static bool run_computation(Semantics *s, Computation *work, bool is_required, size_t steps) {
    Evaluator *e = &work->evaluator;
    e->s = s;
    e->frame = &work->frame;
    e->is_required = is_required;
    e->steps_left = min_size(steps, MAX_STEPS_IN_SOURCE - s->steps);
    work->frame.spots.arena = s->arena;
    if (setjmp(e->escape)) return false;
    if (work->value) {
        work->result = evaluate(e, work->value);
    } else {
        Spot spot = new_spot(e, NULL, work->var->type);
        if (has_defaults(spot.type)) spot.object = own_contents(s, work->var, spot.object);
        evaluate_initials(e, work->var, spot);
        work->object = spot.object;
    }
    return true;
}

static NORETURN void explain_failure(const Computation *work, const Token *at, const char *what) {
    const Evaluator *e = &work->evaluator;
    if (e->complaint) complain_again(e->complaint, at);
    if (!e->failure) error_at(at, "%s", what);
    if (e->culprit) error_at(at, "%s, but '%s' %s", what, e->culprit, e->failure);
    error_at(at, "%s, but %s", what, e->failure);
}

static Expr *constant_within(Semantics *s, Expr *value, Computation *work, bool is_required,
                             size_t steps) {
    if (value->kind == EXPR_NUMBER || !is_arithmetic(value->type)) return value;
    *work = (Computation){.value = value};
    if (!run_computation(s, work, is_required, steps) || work->result.target) return value;
    return scalar_expr(s, value->at, unqualified(s->arena, value->type), work->result);
}

/* These must leave enough steps for the constants that are required. */
Expr *constant_if_cheap(Semantics *s, Expr *value) {
    Computation work;
    return s->steps > MAX_CONSTANT_STEPS
               ? value
               : constant_within(s, value, &work, false, MAX_CONSTANT_STEPS / 4);
}

Expr *constant_if_any(Semantics *s, Expr *value) {
    Computation work;
    work.evaluator.complaint = NULL;
    value = constant_within(s, value, &work, true, MAX_CONSTANT_STEPS);
    if (work.evaluator.complaint) complain_again(work.evaluator.complaint, value->at);
    return value;
}

int64_t integer_constant(Semantics *s, const Token *at, Expr *value) {
    Computation work = {0};
    value = value_of(s, plain_operand(s, value, is_integer));
    if (is_integer(value->type)) value = constant_within(s, value, &work, true, MAX_CONSTANT_STEPS);
    if (value->kind != EXPR_NUMBER || !is_integer(value->type))
        explain_failure(&work, at, "expected an integer constant");
    if (is_int128(value->type) && value->high != ((int64_t)value->bits < 0 ? UINT64_MAX : 0))
        lacks_feature(at, "a constant of more than 64 bits here");
    return (int64_t)value->bits;
}

/* A compound literal whose address is kept becomes a variable itself. */
static bool has_lasting_targets(Object *object) {
    for (uint64_t word = 0; object->links && word * 8 < object->length; word++) {
        Object *target = object->links[word].target;
        if (!target || target->func) continue;
        Var *var = target->var;
        if (var && var->is_literal && var->storage == IN_FRAME) {
            var = target->var = COPY_OF(lexer_of(var->at)->arena, Var, var);
            var->storage = IN_DEVICE;
            var->is_defined = true;
            var->contents = target;
            target->is_writable = false;
            if (!has_lasting_targets(target)) return false;
        }
        if (!var || var->storage == IN_FRAME || var->storage == IN_SHARED || var->registers)
            return false;
    }
    return true;
}

/* Its address may be in other variables already, so its Object must stay the same one. */
void evaluate_contents(Semantics *s, Var *var) {
    Computation work = {.var = var};
    bool has_run = run_computation(s, &work, true, MAX_CONSTANT_STEPS);
    if (var->contents)
        *var->contents = has_run && var->contents == work.object ? *work.object : (Object){0};
    if (var->contents) var->contents->var = var;
    if (!has_run || !has_lasting_targets(work.object)) {
        const Token *at =
            work.evaluator.failed_at && !work.evaluator.calls ? work.evaluator.failed_at : var->at;
        explain_failure(&work, at,
                        "a variable outside a function needs a constant as its initial value");
    }
    if (!var->contents) var->contents = work.object;
    *var->contents = *work.object;
    var->contents->var = var;
    var->contents->is_writable = false;
}
