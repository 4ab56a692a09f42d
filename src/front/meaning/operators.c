/* What each operator that computes accepts, and the type that it gives (C99 6.5). */
#include "meaning.h"

static NORETURN void bad_operands(Semantics *s, const Token *at, const Expr *left,
                                  const Expr *right) {
    const char *first = type_name(s->arena, left->type);
    if (!right) error_at(at, "'%s' cannot take '%s'", at->name->text, first);
    error_at(at, "'%s' cannot take '%s' and '%s'", at->name->text, first,
             type_name(s->arena, right->type));
}

static Expr *as_operand(Semantics *s, Expr *value, const Type *type) {
    return value->type == type ? value_of(s, value) : cast_to(s, value, type);
}

static Expr *binary_expr(Semantics *s, const Token *at, Operator op, const Type *type, Expr *left,
                         Expr *right) {
    Expr binary = {.kind = EXPR_BINARY, .op = op, .at = at};
    binary.type = op >= OP_LT ? basic(BOOL_TYPE) : unqualified(s->arena, type);
    binary.left = as_operand(s, left, type);
    binary.right = as_operand(s, right, type);
    return fold(s, new_expr(s, binary));
}

/* In C a truth is an int. Where it is only tested, folding drops the conversion again. */
static Expr *as_truth(Semantics *s, Expr *value) {
    return s->here.has_c_types ? promote(s, value) : value;
}

static Expr *length_expr(Semantics *s, const Token *at, const Type *array) {
    if (array->length_var) return variable_expr(s, at, array->length_var);
    return integer_expr(s, at, basic(LONG_TYPE), (uint64_t)array->length);
}

Expr *make_size(Semantics *s, const Token *at, const Type *type) {
    if (type->kind != TYPE_VOID && type->kind != TYPE_FUNCTION) require_complete(at, type);
    if (!is_variable_length(type)) return integer_expr(s, at, basic(SIZE_TYPE), type_size(type));
    return binary_expr(s, at, OP_MUL, basic(SIZE_TYPE), length_expr(s, at, type),
                       make_size(s, at, type->base));
}

/* The offset counts the innermost elements whose size is a constant. */
Expr *make_offset(Semantics *s, const Token *at, Expr *pointer, Expr *index) {
    const Type *element = pointer->type->base, *wide = basic(LONG_TYPE);
    if (element->kind != TYPE_VOID) require_complete(at, element);
    index = cast_to(s, index, wide);
    for (; is_variable_length(element); element = element->base)
        index = binary_expr(s, at, OP_MUL, wide, index, length_expr(s, at, element));
    const Type *type = unqualified(s->arena, pointer->type);
    return fold(
        s,
        new_expr(
            s,
            (Expr){.kind = EXPR_OFFSET, .type = type, .at = at, .left = pointer, .right = index}));
}

static Expr *make_pointer_binary(Semantics *s, const Token *at, Operator op, Expr *left,
                                 Expr *right) {
    const Type *wide = basic(LONG_TYPE);
    bool both = left->type->kind == right->type->kind;
    Expr *pointer = left->type->kind == TYPE_POINTER ? left : right;
    Expr *other = pointer == left ? right : left;
    if (op >= OP_LT && (both || is_null_pointer(other)))
        return binary_expr(s, at, op, pointer->type, left, right);
    if (op == OP_ADD && is_integer(other->type)) return make_offset(s, at, pointer, other);
    if (op == OP_SUB && is_integer(right->type))
        return make_offset(s, at, left,
                           binary_expr(s, at, OP_SUB, wide, integer_expr(s, at, wide, 0), right));
    if (op != OP_SUB || !both || !same_type(left->type->base, right->type->base))
        bad_operands(s, at, left, right);
    Expr *bytes = binary_expr(s, at, OP_SUB, basic(SIZE_TYPE), left, right);
    return binary_expr(s, at, OP_DIV, wide, bytes, make_size(s, at, left->type->base));
}

static Expr *make_logical(Semantics *s, const Token *at, Operator op, Expr *left, Expr *right) {
    Expr logical = {.kind = op == OP_LOGICAL_AND ? EXPR_AND : EXPR_OR,
                    .op = op,
                    .type = basic(BOOL_TYPE),
                    .at = at};
    logical.left = condition_of(s, left);
    logical.right = condition_of(s, right);
    return fold(s, new_expr(s, logical));
}

/* The usual cause is a loop that counts down to `i >= 0`. */
static void warn_if_pointless(const Token *at, Operator op, const Expr *left, const Expr *right) {
    bool is_zero_left = op == OP_GT || op == OP_LE;
    const Expr *zero = is_zero_left ? left : right, *other = is_zero_left ? right : left;
    if (op < OP_LT || op > OP_GE || !is_integer(zero->type) || !is_null_pointer(zero)) return;
    if (other->kind != EXPR_NUMBER && other->type->kind == TYPE_INTEGER &&
        other->type->is_unsigned && !other->type->enumeration && !lexer_of(at)->within)
        warn_at(at, "an unsigned value is never below zero, so this is always %s",
                op == OP_LT || op == OP_GT ? "false" : "true");
}

Expr *make_operation(Semantics *s, const Token *at, Operator op, Expr *left, Expr *right) {
    if (op >= OP_LOGICAL_AND) return make_logical(s, at, op, left, right);
    left = value_of(s, plain_operand(s, left, is_scalar));
    right = value_of(s, plain_operand(s, right, is_scalar));
    warn_if_pointless(at, op, left, right);
    left = promote(s, left);
    right = promote(s, right);
    if (left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER)
        return make_pointer_binary(s, at, op, left, right);
    Expr *paired = make_pair_binary(s, at, op, left, right);
    if (paired) return paired;
    bool (*fits)(const Type *) = takes_only_integers(op) ? is_integer : is_arithmetic;
    if (!fits(left->type) || !fits(right->type)) bad_operands(s, at, left, right);
    bool shifts = op == OP_SHL || op == OP_SHR;
    return binary_expr(s, at, op, shifts ? left->type : common_type(left->type, right->type), left,
                       right);
}

Expr *make_binary(Semantics *s, const Token *at, Operator op, Expr *left, Expr *right) {
    Expr *call = call_operator(s, at, sign_of(op), EXPRS(left, right));
    return call ? call : as_truth(s, make_operation(s, at, op, left, right));
}

/* The sign is one of + - ~ ! */
Expr *make_unary(Semantics *s, const Token *at, char sign, Expr *operand) {
    const Type *truth = basic(BOOL_TYPE);
    Expr *call = call_operator(s, at, (const char[]){sign, 0}, EXPRS(operand));
    if (call) return call;
    if (sign == '!')
        return as_truth(s, binary_expr(s, at, OP_EQ, truth, condition_of(s, operand),
                                       integer_expr(s, at, truth, 0)));
    Expr *value = promote(s, operand);
    const Type *type = value->type;
    if (sign == '-' && is_half_pair(type)) return call_builtin(s, at, "__hneg2", EXPRS(value));
    if (sign == '+' && is_scalar(type)) return cast_to(s, value, type);
    if (!(sign == '~' ? is_integer : is_arithmetic)(type)) bad_operands(s, at, value, NULL);
    if (sign == '~')
        return binary_expr(s, at, OP_XOR, type, value, integer_expr(s, at, type, UINT64_MAX));
    if (is_integer(type))
        return binary_expr(s, at, OP_SUB, type, integer_expr(s, at, type, 0), value);
    return fold(s, new_expr(s, (Expr){.kind = EXPR_NEGATE,
                                      .type = unqualified(s->arena, type),
                                      .at = at,
                                      .left = value}));
}

static const Type *choice_type(Semantics *s, const Expr *yes, const Expr *no) {
    const Type *a = yes->type, *b = no->type;
    if (same_type(a, b) && !s->here.has_c_types) return a;
    if (is_arithmetic(a) && is_arithmetic(b))
        return common_type(promoted_type_of(yes), promoted_type_of(no));
    if (a->kind == TYPE_VOID || b->kind == TYPE_VOID) return basic(VOID_TYPE);
    if (a->kind == TYPE_POINTER && is_null_pointer(no)) return a;
    if (b->kind == TYPE_POINTER && is_null_pointer(yes)) return b;
    if (a->kind == TYPE_POINTER && b->kind == TYPE_POINTER) {
        const Type *base =
            b->base->kind == TYPE_VOID || base_distance(a->base, b->base) > 0 ? b->base : a->base;
        return pointer_to(s->arena,
                          qualified(s->arena, base, a->base->qualifiers | b->base->qualifiers));
    }
    if (same_type(a, b)) return a;
    error_at(yes->at, "the choices '%s' and '%s' have no common type", type_name(s->arena, a),
             type_name(s->arena, b));
}

/* C++ lets a choice or a comma stand for an object, where C has only its value. */
static bool passes_on_object(const Semantics *s, const Expr *value) {
    return !s->here.has_c_types && value->is_lvalue &&
           !(value->kind == EXPR_MEMBER && value->member->bits);
}

/* Where one choice is an object, it may become what the other is. */
static Expr *converted_choice(Semantics *s, Expr *value, const Expr *other) {
    const Type *from = value->type, *to = unqualified(s->arena, other->type);
    if ((!from->layout && !to->layout) || same_type(from, to) || to->kind == TYPE_VOID)
        return value;
    if (base_distance(from, to) > 0) return subobject_of(s, materialized(s, value), to->layout);
    if (base_distance(to, from) > 0) return value;
    return rank_of(s, value, to, true).rank < NO_CONVERSION ? convert(s, value, to) : value;
}

Expr *make_choice(Semantics *s, Expr *test, Expr *yes, Expr *no) {
    Expr choice = {.kind = EXPR_CHOICE, .at = test->at, .left = condition_of(s, test)};
    choice.right = converted_choice(s, value_of(s, yes), value_of(s, no));
    choice.third = converted_choice(s, value_of(s, no), choice.right);
    choice.is_xvalue = choice.right->is_xvalue && choice.third->is_xvalue;
    choice.is_lvalue = passes_on_object(s, choice.right) && passes_on_object(s, choice.third) &&
                       same_type(choice.right->type, choice.third->type) &&
                       choice.right->is_xvalue == choice.third->is_xvalue;
    choice.type = unqualified(s->arena, choice_type(s, choice.right, choice.third));
    if (choice.is_lvalue) {
        choice.type =
            qualified(s->arena, choice.type, yes->type->qualifiers | no->type->qualifiers);
    } else {
        choice.right = cast_to(s, choice.right, choice.type);
        choice.third = cast_to(s, choice.third, choice.type);
    }
    return fold(s, new_expr(s, choice));
}

Expr *make_sequence(Semantics *s, Expr *first, Expr *second) {
    if (!first || !second) return first ? first : second;
    return new_expr(s, (Expr){.kind = EXPR_COMMA,
                              .type = second->type,
                              .at = first->at,
                              .left = first,
                              .right = second,
                              .is_lvalue = second->is_lvalue,
                              .is_xvalue = second->is_xvalue});
}

bool may_have_effect(const Expr *expr) {
    while (expr->kind == EXPR_MEMBER || expr->kind == EXPR_DEREF || expr->kind == EXPR_ADDRESS)
        expr = expr->left;
    return expr->kind != EXPR_VARIABLE && expr->kind != EXPR_NUMBER;
}

Expr *make_comma(Semantics *s, Expr *left, Expr *right) {
    Expr *call = call_operator(s, left->at, ",", EXPRS(left, right));
    if (call) return call;
    bool is_lvalue = passes_on_object(s, right);
    Expr *comma = make_sequence(s, discarded(s, left), is_lvalue ? right : value_of(s, right));
    comma->is_lvalue = is_lvalue;
    return comma;
}
