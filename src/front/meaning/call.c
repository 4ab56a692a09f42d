/* Calls (C99 6.5.2.2). */
#include "meaning.h"

static Expr *promote_vararg(Semantics *s, Expr *arg) {
    arg = arg->type->layout ? value_of(s, arg) : promote(s, arg);
    if (arg->type->kind == TYPE_VOID) error_at(arg->at, "an argument cannot be void");
    return arg->type->kind == TYPE_FLOAT ? cast_to(s, arg, basic(DOUBLE_TYPE)) : arg;
}

static NORETURN void wrong_count(const Token *name, const Type *type, size_t given) {
    size_t least = required_count(type), most = type->params.count,
           wanted = given < least ? least : most;
    const char *bound = given < least ? "at least " : "at most ";
    if (least == most && !type->is_variadic) bound = "";
    error_at(name, "'%s' takes %s%zu argument%s, not %zu", name->name->text, bound, wanted,
             plural(wanted), given);
}

/* An object that is more than its bytes is made by the caller, who passes its address. */
static Expr *convert_argument(Semantics *s, Expr *arg, const Type *type) {
    const Layout *layout = type->layout;
    arg = convert(s, arg, type);
    if (!layout || !(layout->has_copier || layout->destructor)) return arg;
    if (arg->is_lvalue) arg = cast_to(s, arg, type);
    return address_expr(s, arg->at, materialized(s, arg));
}

static Exprs convert_arguments(Semantics *s, const Token *at, const Type *type, Exprs args,
                               Exprs converted) {
    for (size_t i = 0; i < type->params.count; i++) {
        const Var *param = type->params.items[i];
        require_complete(at, param->type);
        Expr *arg = convert_argument(
            s, i < args.count ? args.items[i] : read_deferred(s, param->fallback, NULL),
            param->type);
        PUSH(s->arena, converted, arg);
    }
    for (size_t i = type->params.count; i < args.count; i++) {
        Expr *arg = promote_vararg(s, args.items[i]);
        PUSH(s->arena, converted, arg);
    }
    return converted;
}

static bool has_constant_arguments(const Expr *call) {
    for (size_t i = 0; i < call->args.count; i++)
        if (call->args.items[i]->kind != EXPR_NUMBER) return false;
    return true;
}

static Expr *finish_call(Semantics *s, Expr call, const Type *type, Exprs args) {
    unsigned flags = call.func ? call.func->attributes.flags : 0;
    if (!takes_count(type, args.count) && (call.func || !type->lacks_prototype))
        wrong_count(call.at, type, args.count);
    if (type->base->kind != TYPE_VOID) require_complete(call.at, type->base);
    call.kind = EXPR_CALL;
    call.type = unqualified(s->arena, type->base);
    call.packs_from = type->is_variadic ? (unsigned)(call.args.count + type->params.count) + 1 : 0;
    call.args = convert_arguments(s, call.at, type, args, call.args);
    if (flags & IS_FORMATTING) call.bits = check_format(s, call.at, call.args);
    Expr *result = new_expr(s, call);
    bool may_fold = flags & IS_CONSTEXPR && !s->here.unevaluated && has_constant_arguments(result);
    return referred(s, may_fold ? constant_if_cheap(s, result) : result);
}

/* A variable is of just the class that it is declared with. */
static bool is_whole_object(const Expr *object) {
    return object->kind == EXPR_VARIABLE || object->kind == EXPR_LITERAL || !object->is_lvalue;
}

Expr *make_function_call(Semantics *s, const Token *at, Func *func, Expr *object, Exprs args,
                         bool is_direct) {
    Expr call = {.at = at, .func = func};
    if (func->attributes.flags & IS_DELETED) error_at(at, "'%s' is deleted", func->full_name);
    if (is_kernel(func)) error_at(at, "a kernel cannot call the kernel '%s'", func->name);
    deduce_result(s, at, func);
    if (!takes_self(func)) {
        Expr *result = finish_call(s, call, func->type, args);
        return object && may_have_effect(object) ? make_sequence(s, discarded(s, object), result)
                                                 : result;
    }
    if (!object) error_at(at, "the method '%s' needs an object", func->full_name);
    Expr *pointer = address_expr(s, at, subobject_of(s, materialized(s, object), func->owner));
    if (func->slot && !is_direct && !is_whole_object(object)) {
        call.func = NULL;
        call.left = find_in_table(s, func, &pointer);
    }
    PUSH(s->arena, call.args, pointer);
    return finish_call(s, call, func->type, args);
}

static Expr *call_object(Semantics *s, Expr *callee, Exprs args) {
    Exprs operands = {0};
    PUSH(s->arena, operands, callee);
    for (size_t i = 0; i < args.count; i++) PUSH(s->arena, operands, args.items[i]);
    return call_operator(s, callee->at, "()", operands);
}

Expr *make_call(Semantics *s, Expr *callee, Exprs args) {
    const Token *at = callee->at;
    if (callee->kind != EXPR_OVERLOADS) {
        Expr *called = callee->type->layout ? call_object(s, callee, args) : NULL;
        if (called) return called;
        Expr *pointer = value_of(s, plain_operand(s, callee, is_pointer_type));
        if (!pointer->type->base || pointer->type->base->kind != TYPE_FUNCTION)
            error_at(at, "'%s' is not a function", type_name(s->arena, callee->type));
        return finish_call(s, (Expr){.at = at, .left = pointer}, pointer->type->base, args);
    }
    const Meaning *first = callee->overloads->meaning;
    if (first && first->func->attributes.matrix_operation)
        return make_matrix_call(s, at, (MatrixAction)first->func->attributes.matrix_operation,
                                args);
    if (first && first->func->owner && !callee->left)
        callee->left = implicit_object(s, at, first->func->owner);
    Func *func = resolve_call(s, callee, args);
    return make_function_call(s, at, func, callee->left, args, callee->overloads->is_qualified);
}

Expr *call_builtin(Semantics *s, const Token *at, const char *name, Exprs args) {
    const Token *token = renamed_token(at, name);
    Found found = find_builtin(s, token->name);
    found.is_qualified = true;
    return make_call(s, name_expr(s, token, found), args);
}
