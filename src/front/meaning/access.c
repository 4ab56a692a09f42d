/* The operators that reach an object or change it: * & [] . = += ++ (C99 6.5.2 and 6.5.16). */
#include "meaning.h"

Expr *make_deref(Semantics *s, const Token *at, Expr *pointer) {
    Expr *call = pointer->type->layout ? call_operator(s, at, "*", EXPRS(pointer)) : NULL;
    if (call) return call;
    pointer = value_of(s, plain_operand(s, pointer, is_pointer_type));
    if (pointer->type->kind != TYPE_POINTER)
        error_at(at, "expected a pointer, not '%s'", type_name(s->arena, pointer->type));
    return new_expr(s, (Expr){.kind = EXPR_DEREF,
                              .type = pointer->type->base,
                              .at = at,
                              .left = pointer,
                              .is_lvalue = true});
}

Expr *make_index(Semantics *s, const Token *at, Expr *array, Expr *index) {
    Expr *call = array->type->layout ? call_operator(s, at, "[]", EXPRS(array, index)) : NULL;
    if (call) return call;
    array = value_of(s, plain_operand(s, array, is_pointer_type));
    index = value_of(s, plain_operand(s, index, is_integer));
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
    unsigned qualifiers =
        record->type->qualifiers & ~(member->is_mutable ? (unsigned)QUALIFIER_CONST : 0);
    if (is_built_in_place(record->type)) record = materialized(s, record);
    return new_expr(s, (Expr){.kind = EXPR_MEMBER,
                              .type = qualified(s->arena, member->type, qualifiers),
                              .at = record->at,
                              .left = record,
                              .member = member,
                              .is_lvalue = record->is_lvalue,
                              .is_xvalue = record->is_xvalue});
}

const Layout *layout_for_member(Semantics *s, const Expr *record, const Token *name) {
    const Type *type = record->type;
    if (type->kind != TYPE_RECORD)
        error_at(name, "'%s' has no members%s", type_name(s->arena, type),
                 type->kind == TYPE_POINTER ? "; for a pointer, write '->'" : "");
    complete_if_instance(name, type);
    if (!type->layout->is_open || !s->here.unevaluated) require_complete(name, type);
    return type->layout;
}

Expr *make_member(Semantics *s, Expr *record, const Token *name, Found found) {
    const Meaning *meaning = found.meaning;
    if (!meaning || meaning->type) no_such_member(s, record->type, name);
    if (meaning->member) {
        accept_found(s, &found, name);
        return referred(s,
                        member_expr(s, subobject_of(s, record, meaning->owner), meaning->member));
    }
    Expr *named = name_expr(s, name, found);
    if (named->kind == EXPR_OVERLOADS) named->left = record;
    return named->kind == EXPR_OVERLOADS || !may_have_effect(record)
               ? named
               : make_sequence(s, discarded(s, record), named);
}

Expr *member_named(Semantics *s, Expr *record, const Token *name) {
    const Layout *layout = layout_for_member(s, record, name);
    return make_member(s, record, name, find_member(s, layout, name->name, ANY_BUT_TAG));
}

Expr *address_expr(Semantics *s, const Token *at, Expr *object) {
    return fold(s, new_expr(s, (Expr){.kind = EXPR_ADDRESS,
                                      .type = pointer_to(s->arena, object->type),
                                      .at = at,
                                      .left = object}));
}

Expr *make_address(Semantics *s, const Token *at, Expr *object) {
    if (object->kind == EXPR_OVERLOADS) {
        object->is_parenthesised = true; /* so it is a pointer, but its use may yet choose which */
        return object;
    }
    if (object->type->kind == TYPE_FUNCTION) return value_of(s, object);
    Expr *call = object->type->layout ? call_operator(s, at, "&", EXPRS(object)) : NULL;
    if (call) return call;
    if ((!object->is_lvalue && object->kind != EXPR_LITERAL) ||
        (object->kind == EXPR_MEMBER && object->member->bits))
        error_at(at, "this has no address");
    return address_expr(s, at, object);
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

Expr *plain_assignment(Semantics *s, Expr *target, Expr *value) {
    Expr assignment = changing(s, EXPR_ASSIGN, target);
    assignment.right = value;
    return new_expr(s, assignment);
}

/* A class that declares other assignments still copies its own kind as C does. */
static bool copies_bytes(const Expr *target, const Expr *value) {
    return !target->type->layout->has_assigner && base_distance(value->type, target->type) >= 0;
}

Expr *make_assign(Semantics *s, const Token *at, Expr *target, Expr *value) {
    const Type *type = target->type;
    if (!type->layout) {
        require_writable(at, target);
        return plain_assignment(s, target, convert(s, value, type));
    }
    require_complete(at, type);
    Expr *call =
        copies_bytes(target, value) ? NULL : call_operator(s, at, "=", EXPRS(target, value));
    if (call) return call;
    if (type->layout->has_assigner)
        error_at(at, "'%s' cannot be assigned to '%s'", type_name(s->arena, value->type),
                 type_name(s->arena, type));
    if (is_built_in_place(type)) target = materialized(s, target);
    require_writable(at, target);
    if (base_distance(value->type, type) < 0) value = convert(s, value, type);
    if (is_built_in_place(value->type)) value = materialized(s, value);
    return plain_assignment(s, target, subobject_of(s, value, type->layout));
}

static Expr *update_expr(Semantics *s, const Token *at, Operator op, Expr *target, Expr *value) {
    target = plain_operand(s, target, is_scalar);
    value = plain_operand(s, value, is_scalar);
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
    const Name *sign = at->name->stands_for ? at->name->stands_for : at->name;
    Expr *call = call_operator(s, at, sign->text, EXPRS(target, value));
    if (call) return call;
    return update_expr(s, at, op, target,
                       value->kind == EXPR_LIST ? convert(s, value, target->type) : value);
}

Expr *make_step(Semantics *s, const Token *sign, Expr *target, bool is_postfix) {
    Exprs operands = EXPRS(target, integer_expr(s, sign, basic(INT_TYPE), 0));
    operands.count = 1 + is_postfix;
    Expr *call = call_operator(s, sign, sign->name->text, operands);
    if (call) return call;
    Expr *step = update_expr(s, sign, spelt(sign, "++") ? OP_ADD : OP_SUB, target,
                             integer_expr(s, sign, basic(INT_TYPE), 1));
    step->yields_old = is_postfix;
    step->is_lvalue &= !is_postfix;
    return step;
}
