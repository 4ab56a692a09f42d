/* What each operator accepts, and the type that it gives (C99 6.5). */
#include "syntax.h"

static NORETURN void bad_operands(Front *f, const Token *at, const Expr *left, const Expr *right) {
    const Type *other = right ? right->type : left->type;
    if ((left->type->kind == TYPE_RECORD || other->kind == TYPE_RECORD) && f->has_operators)
        needs_cxx(f, at, "operator overloading");
    if (!right) error_at(f, at, "'%s' cannot take '%s'", at->name->text, type_name(f, left->type));
    error_at(f, at, "'%s' cannot take '%s' and '%s'", at->name->text, type_name(f, left->type),
             type_name(f, other));
}

static Expr *as_operand(Front *f, Expr *value, const Type *type) {
    return value->type == type ? value_of(f, value) : cast_to(f, value, type);
}

static Expr *binary_expr(Front *f, const Token *at, Operator op, const Type *type, Expr *left,
                         Expr *right) {
    const Type *result = op >= OP_LT ? basic(BOOL_TYPE) : unqualified(f, type);
    return fold(f, new_expr(f, (Expr){EXPR_BINARY, op, result, at, as_operand(f, left, type),
                                      .right = as_operand(f, right, type)}));
}

Expr *make_size(Front *f, const Token *at, const Type *type) {
    if (type->kind != TYPE_VOID && type->kind != TYPE_FUNCTION) require_complete(f, at, type);
    if (!is_variable_length(type)) return integer_expr(f, at, basic(SIZE_TYPE), type_size(type));
    Expr *length = type->length_var ? variable_expr(f, at, type->length_var)
                                    : integer_expr(f, at, basic(LONG_TYPE), (uint64_t)type->length);
    return binary_expr(f, at, OP_MUL, basic(SIZE_TYPE), length, make_size(f, at, type->base));
}

/* The offset counts the innermost elements whose size is a constant. */
static Expr *make_offset(Front *f, const Token *at, Expr *pointer, Expr *index) {
    const Type *element = pointer->type->base, *wide = basic(LONG_TYPE);
    if (element->kind != TYPE_VOID) require_complete(f, at, element);
    index = cast_to(f, index, wide);
    for (; is_variable_length(element); element = element->base)
        index =
            binary_expr(f, at, OP_MUL, wide, index,
                        element->length_var ? variable_expr(f, at, element->length_var)
                                            : integer_expr(f, at, wide, (uint64_t)element->length));
    return fold(f, new_expr(f, (Expr){EXPR_OFFSET, .type = unqualified(f, pointer->type), at,
                                      pointer, index}));
}

static Expr *make_pointer_binary(Front *f, const Token *at, Operator op, Expr *left, Expr *right) {
    const Type *wide = basic(LONG_TYPE);
    bool both = left->type->kind == right->type->kind;
    Expr *pointer = left->type->kind == TYPE_POINTER ? left : right,
         *other = pointer == left ? right : left;
    if (op >= OP_LT && (both || is_null_pointer(other)))
        return binary_expr(f, at, op, pointer->type, left, right);
    if (op == OP_ADD && is_integer(other->type)) return make_offset(f, at, pointer, other);
    if (op == OP_SUB && is_integer(right->type))
        return make_offset(f, at, left,
                           binary_expr(f, at, OP_SUB, wide, integer_expr(f, at, wide, 0), right));
    if (op != OP_SUB || !both || !same_type(left->type->base, right->type->base))
        bad_operands(f, at, left, right);
    return binary_expr(f, at, OP_DIV, wide,
                       binary_expr(f, at, OP_SUB, basic(SIZE_TYPE), left, right),
                       make_size(f, at, left->type->base));
}

static Expr *make_operation(Front *f, const Token *at, Operator op, Expr *left, Expr *right) {
    if (op >= OP_LOGICAL_AND)
        return fold(
            f, new_expr(f, (Expr){op == OP_LOGICAL_AND ? EXPR_AND : EXPR_OR, op, basic(BOOL_TYPE),
                                  at, condition_of(f, left), .right = condition_of(f, right)}));
    left = promote(f, left);
    right = promote(f, right);
    if (left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER)
        return make_pointer_binary(f, at, op, left, right);
    Expr *paired = make_pair_binary(f, at, op, left, right);
    if (paired) return paired;
    bool (*fits)(const Type *) =
        op == OP_REM || (op >= OP_SHL && op <= OP_OR) ? is_integer : is_arithmetic;
    if (!fits(left->type) || !fits(right->type)) bad_operands(f, at, left, right);
    bool shifts = op == OP_SHL || op == OP_SHR;
    return binary_expr(f, at, op, shifts ? left->type : common_type(left->type, right->type), left,
                       right);
}

/* As in C, a truth is an int. Where it is only tested, folding drops the conversion again. */
Expr *make_binary(Front *f, const Token *at, Operator op, Expr *left, Expr *right) {
    return promote(f, make_operation(f, at, op, left, right));
}

Expr *make_deref(Front *f, const Token *at, Expr *pointer) {
    pointer = value_of(f, pointer);
    if (pointer->type->kind != TYPE_POINTER)
        error_at(f, at, "expected a pointer, not '%s'", type_name(f, pointer->type));
    return new_expr(f, (Expr){EXPR_DEREF, .type = pointer->type->base, at, pointer});
}

Expr *make_index(Front *f, const Token *at, Expr *array, Expr *index) {
    array = value_of(f, array);
    index = value_of(f, index);
    if (index->type->kind == TYPE_POINTER && is_integer(array->type))
        return make_index(f, at, index, array);
    if (array->type->kind != TYPE_POINTER)
        error_at(f, at, "expected an array or a pointer, not '%s'", type_name(f, array->type));
    if (!is_integer(index->type))
        error_at(f, index->at, "an index must be an integer, not '%s'", type_name(f, index->type));
    return make_deref(f, at, make_offset(f, at, array, index));
}

void no_such_member(Front *f, const Type *record, const Token *name) {
    const char *text =
        format(f->arena, "'%s' has no member '%s'", type_name(f, record), name->name->text);
    complain(f, (Complaint){.at = *name, .text = text, .misspelt = name->name, .lacking = record});
}

Expr *make_member(Front *f, Expr *record, const Token *name) {
    const Type *type = record->type;
    if (type->kind != TYPE_RECORD)
        error_at(f, name, "'%s' has no members%s", type_name(f, type),
                 type->kind == TYPE_POINTER ? "; for a pointer, write '->'" : "");
    require_complete(f, name, type);
    const Member *member = map_get(&type->layout->by_name, name->name);
    if (!member) no_such_member(f, type, name);
    return new_expr(f, (Expr){EXPR_MEMBER, .type = qualified(f, member->type, type->qualifiers),
                              record->at, record, .member = member});
}

Expr *make_address(Front *f, const Token *at, Expr *object) {
    if (object->type->kind == TYPE_FUNCTION) return value_of(f, object);
    if (!is_lvalue(object) || (object->kind == EXPR_MEMBER && object->member->bits))
        error_at(f, at, "this has no address");
    return fold(f,
                new_expr(f, (Expr){EXPR_ADDRESS, .type = pointer_to(f, object->type), at, object}));
}

Expr *make_unary(Front *f, const Token *op, Expr *operand) {
    const char *sign = op->name->text;
    if (sign[1])
        return make_update(f, op, *sign == '+' ? OP_ADD : OP_SUB, operand,
                           integer_expr(f, op, basic(INT_TYPE), 1));
    if (*sign == '*') return make_deref(f, op, operand);
    if (*sign == '&') return make_address(f, op, operand);
    if (*sign == '!')
        return promote(f, binary_expr(f, op, OP_EQ, basic(BOOL_TYPE), condition_of(f, operand),
                                      integer_expr(f, op, basic(BOOL_TYPE), 0)));
    Expr *value = promote(f, operand);
    const Type *type = value->type;
    if (*sign == '-' && is_half_pair(f, type)) return call_builtin(f, op, "__hneg2", EXPRS(value));
    if (!(*sign == '~' ? is_integer : is_arithmetic)(type)) bad_operands(f, op, value, NULL);
    if (*sign == '+') return cast_to(f, value, type);
    if (*sign == '~')
        return binary_expr(f, op, OP_XOR, type, value, integer_expr(f, op, type, UINT64_MAX));
    if (is_integer(type))
        return binary_expr(f, op, OP_SUB, type, integer_expr(f, op, type, 0), value);
    return fold(f, new_expr(f, (Expr){EXPR_NEGATE, .type = type, op, value}));
}

static const Type *choice_type(Front *f, const Expr *yes, const Expr *no) {
    const Type *a = yes->type, *b = no->type;
    if (is_arithmetic(a) && is_arithmetic(b)) return common_type(a, b);
    if (a->kind == TYPE_VOID || b->kind == TYPE_VOID) return basic(VOID_TYPE);
    if (a->kind == TYPE_POINTER && is_null_pointer(no)) return a;
    if (b->kind == TYPE_POINTER && is_null_pointer(yes)) return b;
    if (a->kind == TYPE_POINTER && b->kind == TYPE_POINTER)
        return pointer_to(f, qualified(f, b->base->kind == TYPE_VOID ? b->base : a->base,
                                       a->base->qualifiers | b->base->qualifiers));
    if (same_type(a, b)) return a;
    error_at(f, yes->at, "the choices '%s' and '%s' have no common type", type_name(f, a),
             type_name(f, b));
}

Expr *make_choice(Front *f, Expr *test, Expr *yes, Expr *no) {
    yes = promote(f, yes);
    no = promote(f, no);
    const Type *type = unqualified(f, choice_type(f, yes, no));
    return fold(f, new_expr(f, (Expr){EXPR_CHOICE, .type = type, test->at, condition_of(f, test),
                                      cast_to(f, yes, type), cast_to(f, no, type)}));
}

static const Var *root_variable(const Expr *expr) {
    for (bool is_address = false;; expr = expr->left) {
        if (expr->kind == EXPR_VARIABLE) return is_address ? NULL : expr->var;
        if (expr->kind == EXPR_DEREF || expr->kind == EXPR_ADDRESS)
            is_address = expr->kind == EXPR_DEREF;
        else if (expr->kind != EXPR_OFFSET && (expr->kind != EXPR_MEMBER || is_address))
            return NULL;
    }
}

void require_writable(Front *f, const Token *at, const Expr *target) {
    const Var *root = root_variable(target);
    if (!is_lvalue(target) || target->type->kind == TYPE_FUNCTION)
        error_at(f, at, "this cannot be assigned to");
    if (target->type->kind == TYPE_ARRAY) error_at(f, at, "an array cannot be assigned to");
    if (target->type->qualifiers & QUALIFIER_CONST)
        error_at(f, at, "this is const, so it cannot be assigned to");
    if (root && root->storage == IN_CONSTANT)
        error_at(f, at, "a kernel cannot write to '%s', which is __constant__", root->name);
    if (root && root->text) error_at(f, at, "a string literal cannot be changed");
    require_complete(f, at, target->type);
}

Expr *make_assign(Front *f, const Token *at, Expr *target, Expr *value) {
    require_writable(f, at, target);
    return new_expr(f, (Expr){EXPR_ASSIGN, .type = unqualified(f, target->type), target->at, target,
                              convert(f, value, target->type)});
}

Expr *make_update(Front *f, const Token *at, Operator op, Expr *target, Expr *value) {
    require_writable(f, at, target);
    const Type *type = unqualified(f, target->type);
    Expr *paired = make_pair_update(f, at, op, target, value);
    if (paired) return paired;
    if (is_narrow(type)) value = convert(f, value, type); /* as CUDA's operators do */
    Expr update = {EXPR_UPDATE, .type = type, target->at, target, promote(f, value)};
    Expr *old = new_expr(f, (Expr){EXPR_HELD, .type = type, target->at});
    Expr *operand = update.right->kind == EXPR_NUMBER
                        ? update.right
                        : new_expr(f, (Expr){EXPR_HELD, .type = update.right->type, value->at});
    PUSH(f->arena, update.args, old);
    PUSH(f->arena, update.args, operand);
    if (is_scalar(type)) old = cast_to(f, old, promote(f, target)->type);
    update.third = convert(f, make_binary(f, at, op, old, operand), type);
    return new_expr(f, update);
}
