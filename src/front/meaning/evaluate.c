/* Evaluates expressions at compile time. */
#include "evaluate.h"

static Spot evaluate_place(Evaluator *e, const Expr *expr);

void not_a_constant(Evaluator *e, const Token *at, const char *culprit, const char *failure) {
    e->failed_at = at;
    e->culprit = culprit;
    e->failure = failure;
    longjmp(e->escape, 1);
}

void spend_steps(Evaluator *e, const Token *at, uint64_t steps) {
    if (steps > e->steps_left) not_a_constant(e, at, NULL, "it takes too many steps");
    e->steps_left -= steps;
    e->s->steps += steps;
}

static void go_deeper(Evaluator *e, const Expr *expr) {
    if (++e->depth > 2 * MAX_EXPRESSION_DEPTH)
        not_a_constant(e, expr->at, NULL, "it is nested too deeply");
}

Spot new_spot(Evaluator *e, Var *var, const Type *type) {
    Object object = {.var = var, .size = type_size(type), .is_known = true, .is_writable = true};
    return (Spot){.object = COPY_OF(e->s->arena, Object, &object), .type = type};
}

/* Its address is a constant even where its bytes are not known. */
static Object *object_at_file_level(Evaluator *e, Var *var) {
    if (!var->contents) var->contents = COPY_OF(e->s->arena, Object, &(Object){.var = var});
    if (var->text) {
        uint64_t size = type_size(var->type);
        *var->contents = (Object){.var = var,
                                  .bytes = (uint8_t *)var->text,
                                  .size = size,
                                  .length = size,
                                  .capacity = size,
                                  .is_known = true};
    }
    return var->contents;
}

void place_variable(Evaluator *e, Activation *frame, const Var *var, Spot spot) {
    map_put(&frame->spots, var, COPY_OF(e->s->arena, Spot, &spot));
}

/* A const of the function that is being read has one value, if its initials are constants. Any
 * other variable of it has only an address. */
static Spot spot_of(Evaluator *e, Var *var) {
    Spot spot = {.type = var->type};
    const Spot *known = var->storage == IN_FRAME ? map_get(&e->frame->spots, var) : NULL;
    if (known) return (Spot){.object = known->object, .offset = known->offset, .type = var->type};
    spot.object = var->storage == IN_FRAME ? var->contents : object_at_file_level(e, var);
    if (spot.object) return spot;
    spot = new_spot(e, var, var->type);
    place_variable(e, e->frame, var, spot);
    spot.object->is_known = spot.object->is_writable =
        var->has_initializer && !var->varies && is_unchanging(var->type) &&
        (var->is_constexpr || !is_built_in_place(var->type));
    if (!spot.object->is_known) return spot;
    var->varies = true; /* unless this returns */
    evaluate_initials(e, var, spot);
    var->varies = spot.object->is_writable = false;
    var->contents = spot.object;
    return spot;
}

static void check_bounds(Evaluator *e, const Token *at, Spot spot) {
    if (spot.offset > spot.object->size || spot_bytes(spot) > spot.object->size - spot.offset)
        not_a_constant(e, at, NULL, "it goes outside an array");
    spend_steps(e, at, spot_bytes(spot) / 1024);
}

static Spot readable(Evaluator *e, const Token *at, Spot spot) {
    const Var *var = spot.object->var;
    bool may_change =
        var && !var->text && var->storage != IN_FRAME &&
        (!is_unchanging(var->type) || (var->storage == IN_CONSTANT && !e->is_required));
    if (!spot.object->is_known || may_change)
        not_a_constant(e, at, var ? var->name : NULL, "is not a constant");
    check_bounds(e, at, spot);
    return spot;
}

static Spot writable(Evaluator *e, const Token *at, Spot spot) {
    if (!spot.object->is_writable) not_a_constant(e, at, NULL, "it changes a variable");
    check_bounds(e, at, spot);
    return spot;
}

static Scalar load_spot(Evaluator *e, const Token *at, Spot spot) {
    Scalar value;
    if (!read_spot(readable(e, at, spot), &value))
        not_a_constant(e, at, NULL, "it takes an address apart");
    return value;
}

static bool builds_in(Evaluator *e, Spot spot, const Expr *value) {
    go_deeper(e, value);
    if (value->kind == EXPR_CALL) {
        execute_call(e, value, spot);
    } else if (value->kind == EXPR_LITERAL) {
        place_variable(e, e->frame, value->var, spot);
        evaluate_initials(e, value->var, spot);
    }
    e->depth--;
    return value->kind == EXPR_CALL || value->kind == EXPR_LITERAL;
}

void evaluate_into(Evaluator *e, Spot spot, const Expr *value) {
    if (is_scalar(spot.type)) {
        write_spot(value->at, spot, evaluate(e, value));
        return;
    }
    if (is_built_in_place(spot.type) && !value->is_lvalue && builds_in(e, spot, value)) return;
    Spot from = evaluate_place(e, value);
    if (!data_size(spot.type)) return;
    from.type = spot.type; /* a string may lose its NUL */
    copy_spot(value->at, spot, readable(e, value->at, from));
}

void evaluate_initials(Evaluator *e, const Var *var, Spot whole) {
    for (size_t i = 0; i < var->initials.count; i++) {
        const Initial *initial = &var->initials.items[i];
        Spot first = {.object = whole.object,
                      .offset = whole.offset + initial->offset,
                      .type = initial->type,
                      .bit_field = initial->bit_field};
        if (initial->value)
            evaluate_into(e, first, initial->value);
        else if (!initial->bit_field)
            clear_spot(first);
        Spot next = first;
        for (uint64_t left = initial->repeats; left--;) {
            next.offset += type_size(first.type);
            if (initial->value &&
                (whole.object->links || (e->calls && is_built_in_place(first.type))))
                evaluate_into(e, next, initial->value);
            else
                copy_spot(var->at, next, first);
        }
        if (e->calls) spend_steps(e, var->at, (initial->repeats + whole.object->length / 64) / 16);
    }
}

Spot begin_variable(Evaluator *e, Var *var) {
    const Spot *known = map_get(&e->frame->spots, var);
    Spot spot = known && !var->is_literal ? *known : new_spot(e, var, var->type);
    place_variable(e, e->frame, var, spot);
    evaluate_initials(e, var, spot);
    return spot;
}

static Spot evaluate_assignment(Evaluator *e, const Expr *expr) {
    Scalar value = {0};
    Spot from = {0};
    if (is_scalar(expr->type))
        value = evaluate(e, expr->right);
    else
        from = readable(e, expr->at, evaluate_place(e, expr->right));
    Spot spot = writable(e, expr->at, evaluate_place(e, expr->left));
    if (from.object) {
        copy_spot(expr->at, spot, from);
        return spot;
    }
    if (expr->kind == EXPR_UPDATE) {
        e->operand = value;
        e->old_value = load_spot(e, expr->at, spot);
        value = evaluate(e, expr->third);
    }
    write_spot(expr->at, spot, value);
    return spot;
}

static void execute_within(Evaluator *e, const Expr *expr) {
    execute(e, expr->statements);
    if (e->frame->sought || e->frame->has_returned)
        not_a_constant(e, expr->at, NULL, "it jumps out of an expression");
}

static Spot place_of_node(Evaluator *e, const Expr *expr) {
    Spot spot = {.type = expr->type};
    switch (expr->kind) {
    case EXPR_VARIABLE: return spot_of(e, expr->var);
    case EXPR_INITIALIZE:
        spot = writable(e, expr->at, evaluate_place(e, expr->left));
        place_variable(e, e->frame, expr->var, spot);
        evaluate_initials(e, expr->var, spot);
        return spot;
    case EXPR_LITERAL: return begin_variable(e, expr->var);
    case EXPR_FUNCTION:
        if (!expr->func->address)
            expr->func->address = COPY_OF(e->s->arena, Object, &(Object){.func = expr->func});
        spot.object = expr->func->address;
        return spot;
    case EXPR_DEREF: {
        Scalar pointer = evaluate(e, expr->left);
        if (!pointer.target) not_a_constant(e, expr->at, NULL, "it follows a pointer to nothing");
        return (Spot){.object = pointer.target, .offset = pointer.bits, .type = expr->type};
    }
    case EXPR_MEMBER:
        spot = evaluate_place(e, expr->left);
        return (Spot){.object = spot.object,
                      .offset = spot.offset + expr->member->offset,
                      .type = expr->type,
                      .bit_field = expr->member->bits ? expr->member : NULL};
    case EXPR_CHOICE:
        return evaluate_place(e, evaluate(e, expr->left).bits ? expr->right : expr->third);
    case EXPR_COMMA: evaluate(e, expr->left); return evaluate_place(e, expr->right);
    case EXPR_STATEMENTS: execute_within(e, expr); return evaluate_place(e, expr->left);
    case EXPR_ASSIGN:
    case EXPR_UPDATE: return evaluate_assignment(e, expr);
    case EXPR_CALL: return execute_call(e, expr, (Spot){0});
    default: not_a_constant(e, expr->at, NULL, "it needs the device");
    }
}

static Spot evaluate_place(Evaluator *e, const Expr *expr) {
    go_deeper(e, expr);
    Spot spot = place_of_node(e, expr);
    e->depth--;
    return spot;
}

/* Addresses can be compared and subtracted, and no more. */
static Scalar evaluate_binary_node(Evaluator *e, const Expr *expr) {
    Scalar x = evaluate(e, expr->left), y = evaluate(e, expr->right), result;
    bool tests_equality = expr->op == OP_EQ || expr->op == OP_NE;
    if (x.target != y.target && tests_equality) return (Scalar){.bits = expr->op == OP_NE};
    if (x.target != y.target || (x.target && expr->op != OP_SUB && expr->op < OP_LT))
        not_a_constant(e, expr->at, NULL, "it computes with an address");
    if (!compute_binary(expr, x, y, &result))
        not_a_constant(e, expr->at, NULL, "this division has no value");
    return result;
}

static Scalar evaluate_cast(Evaluator *e, const Expr *cast) {
    if (cast->type->kind == TYPE_VOID) {
        evaluate(e, cast->left);
        return (Scalar){0};
    }
    Scalar value = evaluate(e, cast->left);
    if (value.target && cast->type->kind != TYPE_BOOL &&
        (cast->type->size != 8 || cast->type->kind == TYPE_FLOAT))
        not_a_constant(e, cast->at, NULL, "it computes with an address");
    return cast_scalar(value, cast->left->type, cast->type);
}

static Scalar value_of_node(Evaluator *e, const Expr *expr) {
    Scalar value = scalar_of(expr);
    Spot spot;
    switch (expr->kind) {
    case EXPR_NUMBER: return value;
    case EXPR_OLD_VALUE: return e->old_value;
    case EXPR_OPERAND: return e->operand;
    case EXPR_ADDRESS:
        spot = evaluate_place(e, expr->left);
        return (Scalar){.bits = spot.offset, .target = spot.object};
    case EXPR_CAST: return evaluate_cast(e, expr);
    case EXPR_NEGATE: return (Scalar){.real = -evaluate(e, expr->left).real};
    case EXPR_BINARY: return evaluate_binary_node(e, expr);
    case EXPR_OFFSET:
        value = evaluate(e, expr->left);
        value.bits += evaluate(e, expr->right).bits * type_size(expr->type->base);
        return value;
    case EXPR_AND:
        return (Scalar){.bits = evaluate(e, expr->left).bits && evaluate(e, expr->right).bits};
    case EXPR_OR:
        return (Scalar){.bits = evaluate(e, expr->left).bits || evaluate(e, expr->right).bits};
    case EXPR_CHOICE: return evaluate(e, evaluate(e, expr->left).bits ? expr->right : expr->third);
    case EXPR_COMMA: evaluate(e, expr->left); return evaluate(e, expr->right);
    case EXPR_STATEMENTS:
        execute_within(e, expr);
        return expr->left ? evaluate(e, expr->left) : value;
    default:
        spot = evaluate_place(e, expr);
        if (expr->yields_old) return e->old_value;
        return expr->type->kind == TYPE_VOID ? value : load_spot(e, expr->at, spot);
    }
}

Scalar evaluate(Evaluator *e, const Expr *expr) {
    if (expr->type->kind == TYPE_RECORD || expr->type->kind == TYPE_ARRAY) {
        evaluate_place(e, expr);
        return (Scalar){0};
    }
    go_deeper(e, expr);
    Scalar value = value_of_node(e, expr);
    e->depth--;
    return value;
}
