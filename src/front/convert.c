/* Making expressions, and converting them from one type to another (C99 6.3). */
#include "syntax.h"

static unsigned depth_of(const Expr *expr) { return expr ? expr->depth : 0; }

Expr *new_expr(Front *f, Expr model) {
    size_t depth =
        max_size(depth_of(model.left), max_size(depth_of(model.right), depth_of(model.third)));
    for (size_t i = 0; i < model.args.count; i++)
        depth = max_size(depth, model.args.items[i]->depth);
    if (depth >= MAX_EXPRESSION_DEPTH)
        limit_at(f, model.at, "this expression is too deep", MAX_EXPRESSION_DEPTH);
    model.depth = (unsigned)depth + 1;
    return COPY_OF(f->arena, Expr, &model);
}

Expr *integer_expr(Front *f, const Token *at, const Type *type, uint64_t bits) {
    unsigned spare = 64 - type->size * 8;
    bits =
        type->is_unsigned ? bits << spare >> spare : (uint64_t)((int64_t)(bits << spare) >> spare);
    if (type->kind == TYPE_BOOL) bits = bits != 0;
    return new_expr(f, (Expr){EXPR_NUMBER, .type = type, at, .bits = bits});
}

Expr *real_expr(Front *f, const Token *at, const Type *type, double real) {
    if (is_narrow(type))
        real = widen_float(narrow_float(real, type->fraction_bits), type->fraction_bits);
    if (type->size == 4) real = (float)real;
    return new_expr(f, (Expr){EXPR_NUMBER, .type = type, at, .real = real});
}

Expr *variable_expr(Front *f, const Token *at, Var *var) {
    return new_expr(f, (Expr){EXPR_VARIABLE, .type = var->type, at, .var = var});
}

bool is_lvalue(const Expr *expr) {
    if (expr->kind == EXPR_MEMBER) return is_lvalue(expr->left);
    return expr->kind == EXPR_VARIABLE || expr->kind == EXPR_DEREF || expr->kind == EXPR_LITERAL;
}

bool is_null_pointer(const Expr *expr) {
    return expr->kind == EXPR_NUMBER && !expr->bits &&
           (is_integer(expr->type) || (expr->type->base && expr->type->base->kind == TYPE_VOID));
}

Expr *value_of(Front *f, Expr *expr) {
    const Type *type = expr->type;
    if (expr->kind == EXPR_FUNCTION) {
        Func *func = choose_function(f, expr, NULL);
        type = func->type;
        expr = new_expr(f, (Expr){EXPR_FUNCTION, .type = type, expr->at, .func = func});
    }
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION) {
        const Type *pointer = pointer_to(f, type->kind == TYPE_ARRAY ? type->base : type);
        return fold(f, new_expr(f, (Expr){EXPR_ADDRESS, .type = pointer, expr->at, expr}));
    }
    if (type->kind == TYPE_RECORD) require_complete(f, expr->at, type);
    /* The host may change a variable in device or constant memory, even a const one. */
    if (expr->kind != EXPR_VARIABLE || !expr->var->constant || expr->var->storage == IN_CONSTANT)
        return expr;
    Expr constant = *expr->var->constant;
    constant.at = expr->at;
    return new_expr(f, constant);
}

static Expr *make_cast(Front *f, Expr *value, const Type *type) {
    return fold(f, new_expr(f, (Expr){EXPR_CAST, .type = unqualified(f, type), value->at, value}));
}

/* An assignment or a comma passes on a bit-field's narrow type. */
static bool is_narrow_field(const Expr *expr) {
    if (expr->kind == EXPR_COMMA) return is_narrow_field(expr->right);
    if (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_UPDATE) return is_narrow_field(expr->left);
    return expr->kind == EXPR_MEMBER && expr->member->bits && expr->member->bits < 32;
}

Expr *promote(Front *f, Expr *expr) {
    expr = value_of(f, expr);
    const Type *type = is_narrow_field(expr) ? basic(INT_TYPE) : promoted(expr->type);
    return type == expr->type ? expr : make_cast(f, expr, type);
}

static NORETURN void cannot_convert(Front *f, const Expr *value, const Type *type,
                                    const char *hint) {
    error_at(f, value->at, "cannot convert '%s' to '%s'%s", type_name(f, value->type),
             type_name(f, type), hint);
}

bool can_cast(const Type *from, const Type *to) {
    if (!is_scalar(from) || !is_scalar(to)) return to->kind == TYPE_VOID;
    return !(from->kind == TYPE_FLOAT && to->kind == TYPE_POINTER) &&
           !(from->kind == TYPE_POINTER && to->kind == TYPE_FLOAT);
}

Expr *cast_to(Front *f, Expr *expr, const Type *type) {
    if (expr->kind == EXPR_FUNCTION) {
        expr->func = choose_function(f, expr, type->base);
        expr->is_chosen = true;
    }
    Expr *value = value_of(f, expr);
    if (type->kind == TYPE_RECORD && same_type(value->type, type)) return value;
    if (!can_cast(value->type, type)) cannot_convert(f, value, type, "");
    return make_cast(f, value, type);
}

static bool points_alike(const Type *from, const Type *to) {
    if (!from->base || !to->base) return false;
    return from->base->kind == TYPE_VOID || to->base->kind == TYPE_VOID ||
           same_type(from->base, to->base);
}

/* As in C, except that unlike pointers get only a warning where compilers have long allowed it. */
Expr *convert(Front *f, Expr *expr, const Type *type) {
    if (expr->kind == EXPR_FUNCTION && type->base && type->base->kind == TYPE_FUNCTION)
        return cast_to(f, expr, type);
    Expr *value = value_of(f, expr);
    const Type *from = value->type;
    if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY && same_type(from, type))
        return value;
    bool are_pointers = from->kind == TYPE_POINTER && type->kind == TYPE_POINTER;
    if (are_pointers && !points_alike(from, type))
        warn_at(f, value->at, "'%s' is converted to '%s' without a cast", type_name(f, from),
                type_name(f, type));
    else if (are_pointers && from->base->qualifiers & ~type->base->qualifiers & QUALIFIER_CONST)
        warn_at(f, value->at, "converting to '%s' loses a const", type_name(f, type));
    else if (conversion_cost(value, type) < 0 && !are_pointers)
        cannot_convert(f, value, type,
                       can_cast(from, type) && is_scalar(type) ? " without a cast" : "");
    return make_cast(f, value, type);
}

Expr *condition_of(Front *f, Expr *expr) {
    Expr *value = value_of(f, expr);
    if (!is_scalar(value->type))
        error_at(f, value->at, "a value of type '%s' is neither true nor false",
                 type_name(f, value->type));
    return convert(f, value, basic(BOOL_TYPE));
}

/* C++ would call many of these ties ambiguous. The order gives what CUDA's own overloads give:
 * min(int, unsigned) is unsigned, and sqrt(int) is double. */
static int arithmetic_cost(const Type *from, const Type *to) {
    if (is_narrow(to)) return is_integer(from) ? 7 : 11;
    if (is_narrow(from) && same_type(to, basic(FLOAT_TYPE))) return 1;
    if (from->kind == TYPE_FLOAT)
        return to->kind != TYPE_FLOAT ? 12 : to->size >= from->size ? 2 : 9;
    if (to->kind == TYPE_FLOAT) return to->size >= 8 ? 5 : 6;
    if (same_type(promoted(from), to)) return 1;
    if (to->size < from->size || to->kind == TYPE_BOOL) return 10;
    return to->size == from->size && to->is_unsigned == from->is_unsigned ? 1
           : from->is_unsigned && !to->is_unsigned                        ? 4
                                                                          : 3;
}

int conversion_cost(const Expr *value, const Type *to) {
    const Type *from = value->type;
    if (same_type(from, to)) return 0;
    if (is_arithmetic(from) && is_arithmetic(to)) return arithmetic_cost(from, to);
    if (from->kind == TYPE_POINTER && to->kind == TYPE_BOOL) return 12;
    if (to->kind != TYPE_POINTER) return -1;
    if (is_null_pointer(value)) return 11;
    if (from->kind != TYPE_POINTER) return -1;
    if (same_type(from->base, to->base))
        return from->base->qualifiers & ~to->base->qualifiers & QUALIFIER_CONST ? 101 : 1;
    if (is_integer(from->base) && is_integer(to->base) && from->base->size == to->base->size)
        return from->base->is_unsigned == to->base->is_unsigned ? 50 : 100;
    return points_alike(from, to) ? 50 : -1;
}
