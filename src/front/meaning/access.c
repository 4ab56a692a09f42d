/* The operators that reach an object or change it: * & [] . = += ++ (C99 6.5.2 and 6.5.16). */
#include "meaning.h"

Expr *make_deref(Semantics *s, const Token *at, Expr *pointer) {
    pointer = value_of(s, pointer);
    if (pointer->type->kind != TYPE_POINTER)
        error_at(at, "expected a pointer, not '%s'", type_name(s->arena, pointer->type));
    return new_expr(s, (Expr){.kind = EXPR_DEREF,
                              .type = pointer->type->base,
                              .at = at,
                              .left = pointer,
                              .is_lvalue = true});
}

Expr *make_index(Semantics *s, const Token *at, Expr *array, Expr *index) {
    array = value_of(s, array);
    index = value_of(s, index);
    if (index->type->kind == TYPE_POINTER && is_integer(array->type))
        return make_index(s, at, index, array);
    if (array->type->kind != TYPE_POINTER)
        error_at(at, "expected an array or a pointer, not '%s'", type_name(s->arena, array->type));
    if (!is_integer(index->type))
        error_at(index->at, "an index must be an integer, not '%s'",
                 type_name(s->arena, index->type));
    return make_deref(s, at, make_offset(s, at, array, index));
}

void no_such_member(Semantics *s, const Type *record, const Token *name) {
    const char *text =
        format(s->arena, "'%s' has no member '%s'", type_name(s->arena, record), name->name->text);
    complain((Complaint){
        .at = *name, .text = text, .sought_in = record->layout->scope, .is_member = true});
}

Expr *member_expr(Semantics *s, Expr *record, const Member *member) {
    const Type *type = qualified(s->arena, member->type, record->type->qualifiers);
    return new_expr(s, (Expr){.kind = EXPR_MEMBER,
                              .type = type,
                              .at = record->at,
                              .left = record,
                              .member = member,
                              .is_lvalue = record->is_lvalue});
}

Expr *make_member(Semantics *s, Expr *record, const Token *name) {
    const Type *type = record->type;
    if (type->kind != TYPE_RECORD)
        error_at(name, "'%s' has no members%s", type_name(s->arena, type),
                 type->kind == TYPE_POINTER ? "; for a pointer, write '->'" : "");
    require_complete(name, type);
    const Scope *scope = type->layout->scope;
    Meaning *meaning = find_here(scope, name->name, MEANS_MEMBER);
    if (meaning) return member_expr(s, record, meaning->member);
    meaning = find_here(scope, name->name, MEANS_VARIABLE | MEANS_VALUE);
    if (!meaning) no_such_member(s, type, name);
    Expr *shared = name_expr(s, name, (Found){.meaning = meaning});
    return record->kind == EXPR_VARIABLE
               ? shared
               : make_comma(s, cast_to(s, record, basic(VOID_TYPE)), shared);
}

Expr *make_address(Semantics *s, const Token *at, Expr *object) {
    if (object->kind == EXPR_OVERLOADS) return object; /* its use may yet choose among them */
    if (object->type->kind == TYPE_FUNCTION) return value_of(s, object);
    if ((!object->is_lvalue && object->kind != EXPR_LITERAL) ||
        (object->kind == EXPR_MEMBER && object->member->bits))
        error_at(at, "this has no address");
    return fold(s, new_expr(s, (Expr){.kind = EXPR_ADDRESS,
                                      .type = pointer_to(s->arena, object->type),
                                      .at = at,
                                      .left = object}));
}

/* The variable that the place is a part of, if no pointer is followed to reach it. */
static const Var *variable_holding(const Expr *place) {
    if (place->kind == EXPR_VARIABLE) return place->var;
    if (place->kind == EXPR_MEMBER) return variable_holding(place->left);
    if (place->kind != EXPR_DEREF) return NULL;
    const Expr *pointer = place->left;
    while (pointer->kind == EXPR_OFFSET) pointer = pointer->left;
    return pointer->kind == EXPR_ADDRESS ? variable_holding(pointer->left) : NULL;
}

void require_writable(const Token *at, const Expr *target) {
    const Var *holder = variable_holding(target);
    if (!target->is_lvalue || target->type->kind == TYPE_FUNCTION || (holder && holder->registers))
        error_at(at, "this cannot be assigned to");
    if (target->type->kind == TYPE_ARRAY) error_at(at, "an array cannot be assigned to");
    if (holder && holder->text) error_at(at, "a string literal cannot be changed");
    if (target->type->qualifiers & QUALIFIER_CONST)
        error_at(at, "this is const, so it cannot be assigned to");
    if (holder && holder->storage == IN_CONSTANT)
        error_at(at, "a kernel cannot write to '%s', which is __constant__", holder->name);
    require_complete(at, target->type);
}

static Expr changing(Semantics *s, ExprKind kind, Expr *target) {
    bool is_lvalue = !s->here.has_c_types && !(target->kind == EXPR_MEMBER && target->member->bits);
    return (Expr){.kind = kind,
                  .type = unqualified(s->arena, target->type),
                  .at = target->at,
                  .left = target,
                  .is_lvalue = is_lvalue};
}

Expr *make_assign(Semantics *s, const Token *at, Expr *target, Expr *value) {
    require_writable(at, target);
    Expr assignment = changing(s, EXPR_ASSIGN, target);
    assignment.right = convert(s, value, target->type);
    return new_expr(s, assignment);
}

static Expr *update_expr(Semantics *s, const Token *at, Operator op, Expr *target, Expr *value) {
    require_writable(at, target);
    Expr *paired = make_pair_update(s, at, op, target, value);
    if (paired) return paired;
    Expr update = changing(s, EXPR_UPDATE, target);
    if (is_narrow(update.type)) value = convert(s, value, update.type); /* as CUDA's operators do */
    Expr *operand = update.right = promote(s, value);
    if (operand->kind != EXPR_NUMBER)
        operand = new_expr(s, (Expr){.kind = EXPR_OPERAND, .type = operand->type, .at = value->at});
    Expr *old = new_expr(s, (Expr){.kind = EXPR_OLD_VALUE, .type = update.type, .at = target->at});
    if (is_scalar(update.type)) old = cast_to(s, old, promoted_type_of(target));
    update.third = convert(s, make_operation(s, at, op, old, operand), update.type);
    return new_expr(s, update);
}

Expr *make_update(Semantics *s, const Token *at, Operator op, Expr *target, Expr *value) {
    refuse_skipped_operator(s, at, at->name->text, EXPRS(target, value));
    return update_expr(s, at, op, target, value);
}

Expr *make_step(Semantics *s, const Token *sign, Expr *target, bool is_postfix) {
    refuse_skipped_operator(s, sign, sign->name->text, EXPRS(target));
    Expr *step = update_expr(s, sign, spelt(sign, "++") ? OP_ADD : OP_SUB, target,
                             integer_expr(s, sign, basic(INT_TYPE), 1));
    step->yields_old = is_postfix;
    step->is_lvalue &= !is_postfix;
    return step;
}
