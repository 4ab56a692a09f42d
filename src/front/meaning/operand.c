/* The operands of inline PTX, whose constraints are in GCC's notation. */
#include "meaning.h"

static const Type *register_type(const Token *at, const char *constraint) {
    static const char letters[] = "chrlfdn";
    static const Basic types[] = {UNSIGNED_CHAR_TYPE, UNSIGNED_SHORT_TYPE, UNSIGNED_TYPE, SIZE_TYPE,
                                  FLOAT_TYPE,         DOUBLE_TYPE,         INT_TYPE};
    if (is_listed(constraint, "q C")) lack_at(at, "the constraint %s is not supported", constraint);
    const char *letter = strlen(constraint) == 1 ? strchr(letters, *constraint) : NULL;
    if (!letter) error_at(at, "expected one of the constraints h, r, l, f, d and n");
    return basic(types[letter - letters]);
}

static bool fits_register(const Type *type, const Type *wanted) {
    return is_scalar(type) && type->size == wanted->size &&
           (type->kind == TYPE_FLOAT) == (wanted->kind == TYPE_FLOAT);
}

Operand make_operand(Semantics *s, const Token *at, const char *constraint, Expr *written,
                     bool is_output) {
    if (is_output != (*constraint == '=' || *constraint == '+'))
        error_at(at, "only an output's constraint begins with = or +");
    Operand operand = {.constraint = constraint + strspn(constraint, "=+&")};
    operand.type = register_type(at, operand.constraint);
    if (is_output) require_writable(at, written);
    Expr *value = value_of(s, written);
    bool is_immediate = *operand.constraint == 'n';
    if (is_immediate) value = constant_if_any(s, value);
    if (is_immediate ? is_output || value->kind != EXPR_NUMBER
                     : !fits_register(value->type, operand.type))
        error_at(at, "this '%s' does not fit the constraint %s", type_name(s->arena, value->type),
                 operand.constraint);
    if (is_output) {
        Expr *result = new_expr(s, (Expr){.kind = EXPR_OPERAND, .type = operand.type, .at = at});
        operand.store = make_assign(s, at, written, cast_to(s, result, written->type));
    }
    operand.value = *constraint == '=' ? NULL : cast_to(s, value, operand.type);
    return operand;
}
