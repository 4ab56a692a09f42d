/* Constant expressions (C99 6.6). What has no defined value is left for run time. */
#include "syntax.h"

static bool is_number(const Expr *expr) { return expr && expr->kind == EXPR_NUMBER; }

static Expr *truth_expr(Front *f, const Expr *expr, Operator op, bool less, bool same,
                        bool greater) {
    const bool results[] = {less, greater, less || same, greater || same, same, !same};
    return integer_expr(f, expr->at, expr->type, results[op - OP_LT]);
}

static Expr *fold_reals(Front *f, Expr *expr, double x, double y) {
    if (expr->op >= OP_LT) return truth_expr(f, expr, expr->op, (x < y), x == y, (x > y));
    double result = expr->op == OP_ADD   ? x + y
                    : expr->op == OP_SUB ? x - y
                    : expr->op == OP_MUL ? x * y
                                         : x / y;
    return real_expr(f, expr->at, expr->type, result != result ? __builtin_nan("") : result);
}

static Expr *fold_division(Front *f, Expr *expr, uint64_t x, uint64_t y) {
    const Type *type = expr->type;
    if (!y || (!type->is_unsigned && y == UINT64_MAX && x == UINT64_MAX << (type->size * 8 - 1)))
        return expr;
    uint64_t quotient = type->is_unsigned ? x / y : (uint64_t)((int64_t)x / (int64_t)y);
    return integer_expr(f, expr->at, type, expr->op == OP_DIV ? quotient : x - quotient * y);
}

static Expr *fold_integers(Front *f, Expr *expr, uint64_t x, uint64_t y) {
    const Type *type = expr->left->type;
    uint64_t flip = type->is_unsigned ? 0 : (uint64_t)1 << 63, result = 0;
    if (expr->op == OP_SHL || expr->op == OP_SHR) y = (uint32_t)y; /* as on a GPU */
    switch (expr->op) {
    case OP_DIV:
    case OP_REM: return fold_division(f, expr, x, y);
    case OP_MUL: result = x * y; break;
    case OP_ADD: result = x + y; break;
    case OP_SUB: result = x - y; break;
    case OP_AND: result = x & y; break;
    case OP_XOR: result = x ^ y; break;
    case OP_OR: result = x | y; break;
    case OP_SHL: result = y < 64 ? x << y : 0; break;
    case OP_SHR:
        result =
            type->is_unsigned ? (y < 64 ? x >> y : 0) : (uint64_t)((int64_t)x >> min_size(y, 63));
        break;
    default:
        return truth_expr(f, expr, expr->op, (x ^ flip) < (y ^ flip), x == y,
                          (x ^ flip) > (y ^ flip));
    }
    return integer_expr(f, expr->at, expr->type, result);
}

static Expr *fold_cast(Front *f, Expr *expr, const Expr *from) {
    const Type *to = expr->type;
    uint64_t bits = from->bits;
    double real = from->real;
    if (to->kind == TYPE_VOID) return expr;
    if (is_narrow(from->type) && to->kind == TYPE_INTEGER && to->size != 4)
        return expand_narrow(f, expr);
    if (to->kind == TYPE_FLOAT && from->type->kind != TYPE_FLOAT) {
        if (to->size == 4)
            real = from->type->is_unsigned ? (float)bits : (float)(int64_t)bits;
        else
            real = from->type->is_unsigned ? (double)bits : (double)(int64_t)bits;
    }
    if (to->kind == TYPE_FLOAT) return real_expr(f, expr->at, to, real);
    if (to->kind == TYPE_BOOL) return integer_expr(f, expr->at, to, bits != 0 || real != 0);
    if (from->type->kind == TYPE_FLOAT)
        bits =
            real_to_integer(real, from->type->size >= 8, to->size == 8 ? 64 : 32, !to->is_unsigned);
    return integer_expr(f, expr->at, to, bits);
}

static bool fold_place(const Expr *place, const Expr **root, uint64_t *offset) {
    if (place->kind == EXPR_DEREF) return fold_address(place->left, root, offset);
    if (place->kind == EXPR_MEMBER) {
        *offset += place->member->offset;
        return fold_place(place->left, root, offset);
    }
    *root = place;
    return place->kind == EXPR_FUNCTION ||
           (place->kind == EXPR_VARIABLE && place->var->storage != IN_FRAME);
}

bool fold_address(const Expr *pointer, const Expr **root, uint64_t *offset) {
    switch (pointer->kind) {
    case EXPR_NUMBER: *offset += pointer->bits; return true;
    case EXPR_ADDRESS: return fold_place(pointer->left, root, offset);
    case EXPR_CAST:
        return pointer->type->kind == TYPE_POINTER && pointer->left->type->kind == TYPE_POINTER &&
               fold_address(pointer->left, root, offset);
    case EXPR_OFFSET:
        *offset += pointer->right->bits * type_size(pointer->type->base);
        return is_number(pointer->right) && fold_address(pointer->left, root, offset);
    default: return false;
    }
}

/* The usual offsetof is an address within a struct at zero. */
static Expr *fold_fixed_address(Front *f, Expr *expr) {
    const Expr *root = NULL;
    uint64_t offset = 0;
    bool is_fixed = expr->depth < 100 && fold_address(expr, &root, &offset) && !root;
    return is_fixed ? integer_expr(f, expr->at, expr->type, offset) : expr;
}

Expr *fold(Front *f, Expr *expr) {
    Expr *left = expr->left, *right = expr->right;
    if (expr->kind == EXPR_ADDRESS || expr->kind == EXPR_OFFSET) return fold_fixed_address(f, expr);
    if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_BOOL && left->kind == EXPR_CAST &&
        left->left->type->kind == TYPE_BOOL)
        return left->left;
    if (!is_number(left)) return expand_narrow(f, expr);
    switch (expr->kind) {
    case EXPR_CAST: return fold_cast(f, expr, left);
    case EXPR_NEGATE: return real_expr(f, expr->at, expr->type, -left->real);
    case EXPR_AND: return left->bits ? cast_to(f, right, expr->type) : left;
    case EXPR_OR: return left->bits ? left : cast_to(f, right, expr->type);
    case EXPR_CHOICE: return left->bits ? right : expr->third;
    default:
        if (!is_number(right)) return expand_narrow(f, expr);
        return left->type->kind == TYPE_FLOAT ? fold_reals(f, expr, left->real, right->real)
                                              : fold_integers(f, expr, left->bits, right->bits);
    }
}

/* A constexpr function of one `return` is read again, with its parameters as constants. */
Expr *fold_call(Front *f, Expr *call) {
    enum { MAX_FOLDED_CALLS = 100000, MAX_FOLDED_NESTING = MAX_NESTING / 2 };
    const Func *func = call->func;
    if (func && func->is_builtin && equal(func->name, "__gj_full_nan"))
        return real_expr(f, call->at, call->type, __builtin_nanf("0x3FFFFF"));
    if (!func || !func->is_constexpr || !func->body || !spelt(func->body + 1, "return") ||
        f->unevaluated || f->nesting > MAX_FOLDED_NESTING || !is_arithmetic(call->type))
        return call;
    for (size_t i = 0; i < call->args.count; i++)
        if (!is_number(call->args.items[i]) || func->type->is_variadic) return call;
    if (++f->folded_calls > MAX_FOLDED_CALLS) return call;
    Context outer = enter_context(f, func->body + 2, func->space, false);
    for (size_t i = 0; i < call->args.count; i++)
        declare(f, name_for(f, func->type->params.items[i]->name),
                (Meaning){.constant = call->args.items[i]});
    Expr *result = convert(f, parse_expression(f), call->type);
    leave_context(f, outer);
    return is_number(result) ? result : call;
}
