/* Converting expressions from one type to another (C99 6.3). */
#include "meaning.h"

bool is_null_pointer(const Expr *expr) {
    return expr->kind == EXPR_NUMBER && !expr->bits && !expr->high &&
           (is_integer(expr->type) || (expr->type->base && expr->type->base->kind == TYPE_VOID));
}

bool is_string_literal(const Expr *value) {
    return value->kind == EXPR_ADDRESS && literal_text(value->left);
}

static Expr *function_expr(Semantics *s, const Expr *name, const Type *wanted) {
    Func *func = choose_function(s, name, wanted);
    if (!func)
        error_at(name->at, "it is not clear which instance of '%s' is meant", name->at->name->text);
    if (func->self) lacks_feature(name->at, "pointers to members");
    deduce_result(s, name->at, func);
    return new_expr(
        s, (Expr){.kind = EXPR_FUNCTION, .type = func->type, .at = name->at, .func = func});
}

Expr *value_of(Semantics *s, Expr *expr) {
    if (expr->kind == EXPR_LIST) error_at(expr->at, "a list in braces has no type here");
    if (expr->kind == EXPR_OVERLOADS) expr = function_expr(s, expr, NULL);
    const Type *type = expr->type;
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION) {
        const Type *pointer = pointer_to(s->arena, type->kind == TYPE_ARRAY ? type->base : type);
        return fold(
            s, new_expr(
                   s, (Expr){.kind = EXPR_ADDRESS, .type = pointer, .at = expr->at, .left = expr}));
    }
    if (type->kind == TYPE_RECORD) require_complete(expr->at, type);
    /* The host may change a variable in constant memory, even a const one. */
    if (expr->kind != EXPR_VARIABLE || !expr->var->constant || expr->var->storage == IN_CONSTANT)
        return expr;
    Expr constant = *expr->var->constant;
    constant.at = expr->at;
    return new_expr(s, constant);
}

Expr *make_cast(Semantics *s, Expr *value, const Type *type) {
    return fold(s, new_expr(s, (Expr){.kind = EXPR_CAST,
                                      .type = unqualified(s->arena, type),
                                      .at = value->at,
                                      .left = value}));
}

/* An assignment or a comma passes on a bit-field's narrow type. */
static bool is_narrow_field(const Expr *expr) {
    if (expr->kind == EXPR_COMMA) return is_narrow_field(expr->right);
    if (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_UPDATE) return is_narrow_field(expr->left);
    return expr->kind == EXPR_MEMBER && expr->member->bits && expr->member->bits < 32;
}

const Type *promoted_type_of(const Expr *value) {
    return is_narrow_field(value) ? basic(INT_TYPE) : promoted(value->type);
}

Expr *promote(Semantics *s, Expr *expr) {
    expr = value_of(s, plain_operand(s, expr, is_scalar));
    const Type *type = promoted_type_of(expr);
    return type == expr->type ? expr : make_cast(s, expr, type);
}

static NORETURN void cannot_convert(Semantics *s, const Expr *value, const Type *type,
                                    const char *hint) {
    if (type->layout) require_complete(value->at, type);
    error_at(value->at, "cannot convert '%s' to '%s'%s", type_name(s->arena, value->type),
             type_name(s->arena, type), hint);
}

bool can_cast(const Type *from, const Type *to) {
    if (!is_scalar(from) || !is_scalar(to)) return to->kind == TYPE_VOID;
    return !(from->kind == TYPE_FLOAT && to->kind == TYPE_POINTER) &&
           !(from->kind == TYPE_POINTER && to->kind == TYPE_FLOAT);
}

static bool is_triple(const Type *type) { return type->layout && type->layout->flags & IS_TRIPLE; }

/* uint3 and dim3 convert to each other, and a number converts to dim3. */
bool converts_to_triple(const Type *from, const Type *to) {
    return is_triple(to) && (is_triple(from) || (is_arithmetic(from) && has_defaults(to)));
}

static Expr *make_triple(Semantics *s, Expr *value, const Type *type) {
    if (is_triple(value->type))
        return call_builtin(s, value->at, has_defaults(type) ? "__gj_to_dim3" : "__gj_to_uint3",
                            EXPRS(value));
    return make_literal(s, type, list_expr(s, value->at, EXPRS(value)));
}

static const Type *function_wanted(const Type *type) {
    return type->base && type->base->kind == TYPE_FUNCTION ? type->base : NULL;
}

Expr *cast_to(Semantics *s, Expr *expr, const Type *type) {
    if (expr->kind == EXPR_LIST) return make_literal(s, type, expr);
    if (expr->kind == EXPR_OVERLOADS) expr = function_expr(s, expr, function_wanted(type));
    if (type->kind == TYPE_VOID) return make_cast(s, discarded(s, expr), type);
    Expr *object = convert_object(s, expr, type, true);
    if (object) return object;
    Expr *value = value_of(s, expr);
    if (converts_to_triple(value->type, type)) return make_triple(s, value, type);
    if (!can_cast(value->type, type)) cannot_convert(s, value, type, "");
    Expr *related = cast_among_classes(s, value, type);
    return related ? related : make_cast(s, value, type);
}

/* Unlike pointers get only a warning, since C compilers have long allowed them. */
static void check_pointer_conversion(Semantics *s, const Expr *value, const Type *type) {
    const Type *from = value->type->base, *to = type->base;
    bool are_alike = from->kind == TYPE_VOID || to->kind == TYPE_VOID || same_type(from, to);
    if (s->here.is_strict && conversion_rank(value, type) == NO_CONVERSION)
        cannot_convert(s, value, type, "");
    if (!are_alike && conversion_rank(value, type) == NO_CONVERSION)
        warn_at(value->at, "'%s' is converted to '%s' without a cast",
                type_name(s->arena, value->type), type_name(s->arena, type));
    else if (from->qualifiers & ~to->qualifiers & QUALIFIER_CONST && !is_string_literal(value))
        warn_at(value->at, "converting to '%s' loses a const", type_name(s->arena, type));
}

Expr *convert(Semantics *s, Expr *expr, const Type *type) {
    if (expr->kind == EXPR_OVERLOADS)
        expr = function_expr(s, expr,
                             function_wanted(referent(type)) ? referent(type)->base
                                                             : function_wanted(type));
    if (is_reference(type)) return bind_reference(s, expr, type);
    if (expr->kind == EXPR_LIST) return make_literal(s, type, expr);
    Expr *object = convert_object(s, expr, type, false);
    if (object) return object;
    Expr *value = value_of(s, expr);
    const Type *from = value->type;
    if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY && same_type(from, type))
        return value;
    if (converts_to_triple(from, type)) return make_triple(s, value, type);
    if (from->kind == TYPE_POINTER && type->kind == TYPE_POINTER) {
        check_pointer_conversion(s, value, type);
        if (base_distance(from->base, type->base) > 0) return cast_among_classes(s, value, type);
    } else if ((s->here.is_strict ? conversion_rank : conversion_cost)(value, type) ==
               NO_CONVERSION) {
        cannot_convert(s, value, type,
                       can_cast(from, type) && is_scalar(type) ? " without a cast" : "");
    } else if (is_enum(from) && from->enumeration->is_scoped) {
        warn_at(value->at, "'%s' is an enum class, and is converted without a cast",
                type_name(s->arena, from));
    }
    return make_cast(s, value, type);
}

Expr *condition_of(Semantics *s, Expr *expr) {
    Expr *object = convert_object(s, expr, basic(BOOL_TYPE), true);
    Expr *value = value_of(s, object ? object : expr);
    if (!is_scalar(value->type))
        error_at(value->at, "a value of type '%s' is neither true nor false",
                 type_name(s->arena, value->type));
    return convert(s, value, basic(BOOL_TYPE));
}
