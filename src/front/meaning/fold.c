/* Folds an operation on constants as it is built (C99 6.6), to the value that a GPU would give. */
#include "meaning.h"

Scalar as_type(const Type *type, Scalar value) {
    unsigned spare = type->size < 8 ? 64 - type->size * 8 : 0;
    if (!is_int128(type)) value.high = 0;
    if (is_narrow(type))
        value.real =
            widen_float(narrow_float(value.real, type->fraction_bits), type->fraction_bits);
    else if (type->kind == TYPE_FLOAT && type->size == 4)
        value.real = (float)value.real;
    else if (type->kind == TYPE_BOOL)
        value.bits = (uint8_t)value.bits != 0;
    else if (type->is_unsigned)
        value.bits = value.bits << spare >> spare;
    else
        value.bits = (uint64_t)((int64_t)(value.bits << spare) >> spare);
    return value;
}

Expr *scalar_expr(Semantics *s, const Token *at, const Type *type, Scalar value) {
    value = as_type(type, value);
    return new_expr(s, (Expr){.kind = EXPR_NUMBER,
                              .type = type,
                              .at = at,
                              .bits = value.bits,
                              .high = value.high,
                              .real = value.real});
}

static double real_from_integer(uint64_t bits, const Type *from, const Type *to) {
    if (to->size == 4) return from->is_unsigned ? (float)bits : (float)(int64_t)bits;
    return from->is_unsigned ? (double)bits : (double)(int64_t)bits;
}

Scalar cast_scalar(Scalar value, const Type *from, const Type *to) {
    bool is_real = from->kind == TYPE_FLOAT;
    if (to->kind == TYPE_BOOL)
        return (Scalar){.bits = value.bits || value.high || value.real != 0 || value.target};
    if (is_int128(from) || is_int128(to)) return cast_int128(value, from, to);
    if (to->kind == TYPE_FLOAT)
        return as_type(
            to, (Scalar){.real = is_real ? value.real : real_from_integer(value.bits, from, to)});
    if (is_real)
        value = (Scalar){.bits = real_to_integer(value.real, from->size >= 8,
                                                 to->size == 8 ? 64 : 32, !to->is_unsigned)};
    return as_type(to, value);
}

/* False for a division that is left to fail at run time. */
bool compute_binary(const Expr *binary, Scalar x, Scalar y, Scalar *result) {
    const Type *type = binary->left->type;
    Operator op = binary->op;
    *result = (Scalar){0};
    if (is_int128(type)) return compute_int128(op, x, y, type->is_unsigned, result);
    if (op >= OP_LT) {
        result->bits = type->kind == TYPE_FLOAT
                           ? compare_reals(op, x.real, y.real)
                           : compare_integers(op, x.bits, y.bits, type->is_unsigned);
    } else if (type->kind == TYPE_FLOAT) {
        result->real = compute_reals(op, x.real, y.real);
        if (result->real != result->real) result->real = __builtin_nan("");
    } else {
        bool overflows = (op == OP_DIV || op == OP_REM) && type->size == 4 &&
                         (int64_t)x.bits == INT32_MIN && y.bits == UINT64_MAX;
        if (overflows || !compute_integers(op, x.bits, y.bits, type->is_unsigned, &result->bits))
            return false;
    }
    *result = as_type(binary->type, *result);
    return true;
}

static bool is_number(const Expr *expr) { return expr && expr->kind == EXPR_NUMBER; }

/* The usual offsetof is an address within a struct at zero. */
static Expr *fold_fixed_address(Semantics *s, Expr *expr) {
    const Expr *base = expr->left;
    uint64_t offset = 0;
    if (expr->kind == EXPR_OFFSET && !is_number(expr->right)) return expr;
    if (expr->kind == EXPR_OFFSET) {
        offset = expr->right->bits * type_size(expr->type->base);
    } else {
        for (; base->kind == EXPR_MEMBER; base = base->left) offset += base->member->offset;
        if (base->kind != EXPR_DEREF) return expr;
        base = base->left;
    }
    return is_number(base) ? integer_expr(s, expr->at, expr->type, base->bits + offset) : expr;
}

static Expr *fold_cast(Semantics *s, Expr *cast) {
    Expr *from = cast->left;
    const Type *to = cast->type;
    if (to->kind == TYPE_BOOL && from->kind == EXPR_CAST && from->left->type->kind == TYPE_BOOL &&
        !from->left->is_lvalue)
        return from->left;
    bool saturates = is_narrow(from->type) && to->kind == TYPE_INTEGER && to->size != 4;
    if (!is_number(from) || to->kind == TYPE_VOID || saturates) return expand_narrow(s, cast);
    return scalar_expr(s, cast->at, to, cast_scalar(scalar_of(from), from->type, to));
}

Expr *fold(Semantics *s, Expr *expr) {
    Expr *left = expr->left, *right = expr->right;
    Scalar result;
    if (expr->kind == EXPR_ADDRESS || expr->kind == EXPR_OFFSET) return fold_fixed_address(s, expr);
    if (expr->kind == EXPR_CAST) return fold_cast(s, expr);
    if (!is_number(left)) return expand_narrow(s, expr);
    switch (expr->kind) {
    case EXPR_NEGATE: return real_expr(s, expr->at, expr->type, -left->real);
    case EXPR_AND: return left->bits ? cast_to(s, right, expr->type) : left;
    case EXPR_OR: return left->bits ? left : cast_to(s, right, expr->type);
    case EXPR_CHOICE: return left->bits ? right : expr->third;
    default:
        if (!is_number(right) || !compute_binary(expr, scalar_of(left), scalar_of(right), &result))
            return expand_narrow(s, expr);
        return scalar_expr(s, expr->at, expr->type, result);
    }
}
