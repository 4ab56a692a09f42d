/* Operators and casts on half, bfloat16 and their pairs become calls of built-ins. Only a half's
 * arithmetic is left to LLVM: the older ones have no bfloat for a GPU, so that is an i16. */
#include "meaning.h"

static Expr *saturated(Semantics *s, Expr *value, const Type *to) {
    const Token *at = value->at;
    if (to->size == 4 || is_int128(to)) return value;
    if (to->size == 8)
        return call_builtin(s, at, to->is_unsigned ? "__gj_to_ulong" : "__gj_to_long",
                            EXPRS(value));
    uint64_t most = ((uint64_t)1 << (to->size * 8 - !to->is_unsigned)) - 1;
    return call_builtin(s, at, "__gj_saturate",
                        EXPRS(value,
                              integer_expr(s, at, basic(INT_TYPE), to->is_unsigned ? 0 : ~most),
                              integer_expr(s, at, basic(INT_TYPE), most)));
}

/* An integer that a float cannot hold is far too large for a half. */
static Expr *narrowed(Semantics *s, Expr *value, const Type *to) {
    if (is_int128(value->type)) value = cast_to(s, value, basic(DOUBLE_TYPE));
    const Type *from = value->type;
    if (is_integer(from) ? from->size >= 4 && is_bfloat(to) : from->size > 4) {
        value = call_builtin(s, value->at, "__gj_to_double", EXPRS(value));
        value = call_builtin(s, value->at, "__gj_to_float", EXPRS(value));
    }
    return call_builtin(s, value->at, is_bfloat(to) ? "__gj_to_bfloat" : "__gj_to_half",
                        EXPRS(value));
}

static Expr *expand_cast(Semantics *s, Expr *cast) {
    Expr *value = cast->left;
    const Type *to = cast->type;
    if (same_type(value->type, to) || to->kind == TYPE_VOID) return cast;
    if (!is_narrow(value->type)) return narrowed(s, value, to);
    value = call_builtin(s, value->at, "__gj_widen", EXPRS(value));
    return cast_to(s, to->kind == TYPE_INTEGER ? saturated(s, value, to) : value, to);
}

/* A float has so many more bits that rounding through it changes nothing. */
static Expr *computed_as_float(Semantics *s, Expr operation) {
    const Type *result = operation.type, *wide = basic(FLOAT_TYPE);
    operation.left = cast_to(s, operation.left, wide);
    if (operation.right) operation.right = cast_to(s, operation.right, wide);
    if (is_narrow(result)) operation.type = wide;
    return cast_to(s, new_expr(s, operation), result);
}

Expr *expand_narrow(Semantics *s, Expr *expr) {
    if (expr->kind == EXPR_CAST && (is_narrow(expr->type) || is_narrow(expr->left->type)))
        return expand_cast(s, expr);
    bool computes = expr->kind == EXPR_BINARY || expr->kind == EXPR_NEGATE;
    return computes && is_bfloat(expr->left->type) ? computed_as_float(s, *expr) : expr;
}

bool is_half_pair(const Type *type) { return type->layout && type->layout->flags & IS_PAIR; }

Expr *make_pair_binary(Semantics *s, const Token *at, Operator op, Expr *left, Expr *right) {
    static const char *const names[OP_LOGICAL_OR + 1] = {
        [OP_MUL] = "__hmul2", [OP_DIV] = "__h2div", [OP_ADD] = "__hadd2", [OP_SUB] = "__hsub2",
        [OP_LT] = "__hblt2",  [OP_GT] = "__hbgt2",  [OP_LE] = "__hble2",  [OP_GE] = "__hbge2",
        [OP_EQ] = "__hbeq2",  [OP_NE] = "__hbneu2"};
    bool fits = is_half_pair(left->type) && same_type(left->type, right->type) && names[op];
    return fits ? call_builtin(s, at, names[op], EXPRS(left, right)) : NULL;
}

Expr *make_pair_update(Semantics *s, const Token *at, Operator op, Expr *target, Expr *value) {
    static const char *const names[OP_LOGICAL_OR + 1] = {[OP_MUL] = "__gj_pair_mul",
                                                         [OP_DIV] = "__gj_pair_div",
                                                         [OP_ADD] = "__gj_pair_add",
                                                         [OP_SUB] = "__gj_pair_sub"};
    bool fits = is_half_pair(target->type) && same_type(target->type, value->type) && names[op];
    return fits ? call_builtin(s, target->at, names[op], EXPRS(make_address(s, at, target), value))
                : NULL;
}
