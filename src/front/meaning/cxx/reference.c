/* References, which are pointers that every use follows; and the casts that are written out. */
#include "../meaning.h"

static bool is_bit_field(const Expr *value) {
    return value->kind == EXPR_MEMBER && value->member->bits;
}

static Expr *reference_expr(Semantics *s, Expr *object, const Type *type) {
    Expr *address = address_expr(s, object->at, object);
    return new_expr(s, (Expr){.kind = EXPR_CAST, .type = type, .at = object->at, .left = address});
}

static bool is_related(const Expr *value, const Type *to) {
    return value->kind != EXPR_LIST &&
           (same_type(value->type, to) || base_distance(value->type, to) > 0);
}

static NORETURN void cannot_bind(Semantics *s, const Expr *value, const Type *type) {
    const char *what = value->is_lvalue && !value->is_xvalue ? "" : "a temporary ";
    error_at(value->at, "'%s' cannot refer to %s'%s'", type_name(s->arena, type), what,
             type_name(s->arena, value->type));
}

Expr *bind_reference(Semantics *s, Expr *value, const Type *type) {
    const Type *to = type->base;
    bool takes_temporary = type->reference == RVALUE_REFERENCE || is_unchanging(to);
    if (value->kind == EXPR_LIST && value->args.count == 1 && is_related(value->args.items[0], to))
        value = value->args.items[0];
    if (is_related(value, to) && (rank_of(s, value, type, false).rank == NO_CONVERSION ||
                                  (is_bit_field(value) && !takes_temporary)))
        cannot_bind(s, value, type);
    if (!is_related(value, to) && value->type->layout) {
        Func *conversion = find_converter(s, value, takes_temporary ? to : type, false).func;
        if (conversion && conversion->role == CONVERSION)
            value = make_function_call(s, value->at, conversion, value, (Exprs){0}, false);
    }
    if (!is_related(value, to) || is_bit_field(value)) {
        if (!takes_temporary) cannot_bind(s, value, type);
        value = convert(s, value, unqualified(s->arena, to));
        if (value->is_lvalue && is_scalar(to)) value = make_cast(s, value, to);
    }
    if (to->kind != TYPE_FUNCTION) value = materialized(s, value);
    return reference_expr(s, to->layout ? subobject_of(s, value, to->layout) : value, type);
}

Expr *moved(Semantics *s, Expr *object) {
    return referred(
        s, reference_expr(s, object, reference_to(s->arena, object->type, RVALUE_REFERENCE)));
}

static Expr *cast_to_reference(Semantics *s, Expr *value, const Type *type, CastKind kind) {
    const Type *to = type->base;
    bool is_kin = is_related(value, to) || base_distance(to, value->type) > 0;
    if (value->kind == EXPR_OVERLOADS ||
        (kind != REINTERPRET_CAST &&
         (is_bit_field(value) ||
          (!is_kin &&
           (kind == STATIC_CAST || rank_of(s, value, type, true).rank < NO_CONVERSION)))))
        return referred(s, convert(s, value, type));
    if (value->kind == EXPR_LIST || is_bit_field(value) ||
        (!value->is_lvalue && !is_kin && !value->type->layout))
        cannot_bind(s, value, type);
    Expr *address = address_expr(
        s, value->at, value->type->kind == TYPE_FUNCTION ? value : materialized(s, value));
    Expr *shifted =
        kind == REINTERPRET_CAST ? NULL : cast_among_classes(s, address, pointer_to(s->arena, to));
    return referred(s, new_expr(s, (Expr){.kind = EXPR_CAST,
                                          .type = type,
                                          .at = value->at,
                                          .left = shifted ? shifted : address}));
}

static bool is_static_cast(const Expr *value, const Type *to) {
    const Type *from = value->type;
    if (to->kind == TYPE_BOOL || !is_scalar(from) || !is_scalar(to) || is_null_pointer(value))
        return true;
    if (!is_pointer_type(from) || !is_pointer_type(to))
        return is_pointer_type(from) == is_pointer_type(to);
    return from->base->kind == TYPE_VOID || base_distance(to->base, from->base) >= 0 ||
           conversion_rank(value, to) < NO_CONVERSION;
}

Expr *make_explicit_cast(Semantics *s, Expr *value, const Type *type, CastKind kind) {
    if (is_reference(type)) return cast_to_reference(s, value, type, kind);
    if (kind == STATIC_CAST && s->here.is_strict && !is_static_cast(value, type))
        error_at(value->at, "a static_cast cannot make '%s' of this", type_name(s->arena, type));
    if (kind != REINTERPRET_CAST || value->kind == EXPR_OVERLOADS || value->type->layout)
        return cast_to(s, value, type);
    value = value_of(s, value);
    return can_cast(value->type, type) ? make_cast(s, value, type) : cast_to(s, value, type);
}

const Type *declared_type_of(Semantics *s, Expr *expr) {
    if (expr->kind == EXPR_OVERLOADS) return value_of(s, expr)->type->base;
    const Expr *named =
        expr->kind == EXPR_DEREF && is_reference(expr->left->type) ? expr->left : expr;
    if (!expr->is_parenthesised && named->kind == EXPR_VARIABLE && !named->var->text)
        return named->var->type;
    if (!expr->is_parenthesised && named->kind == EXPR_MEMBER) return named->member->type;
    if (!expr->is_lvalue) return expr->type;
    return reference_to(s->arena, expr->type,
                        expr->is_xvalue ? RVALUE_REFERENCE : LVALUE_REFERENCE);
}
