/* Calls (C99 6.5.2.2). */
#include "meaning.h"

static Expr *promote_vararg(Semantics *s, Expr *arg) {
    arg = promote(s, arg);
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

static Exprs convert_arguments(Semantics *s, const Token *at, const Type *type, Exprs args) {
    Exprs converted = {0};
    for (size_t i = 0; i < type->params.count; i++) {
        const Var *param = type->params.items[i];
        require_complete(at, param->type);
        Expr *arg = i < args.count ? convert(s, args.items[i], param->type) : param->fallback;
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
    call.args = convert_arguments(s, call.at, type, args);
    call.packs_from = type->is_variadic ? (unsigned)type->params.count + 1 : 0;
    if (flags & IS_FORMATTING) call.bits = check_format(s, call.at, call.args);
    Expr *result = new_expr(s, call);
    return flags & IS_CONSTEXPR && has_constant_arguments(result) ? constant_if_cheap(s, result)
                                                                  : result;
}

Expr *make_call(Semantics *s, Expr *callee, Exprs args) {
    const Token *at = callee->at;
    if (callee->kind != EXPR_OVERLOADS) {
        Expr *pointer = value_of(s, callee);
        if (!pointer->type->base || pointer->type->base->kind != TYPE_FUNCTION)
            error_at(at, "'%s' is not a function", type_name(s->arena, callee->type));
        return finish_call(s, (Expr){.at = at, .left = pointer}, pointer->type->base, args);
    }
    const Meaning *first = callee->overloads->meaning;
    if (first->func->attributes.matrix_operation)
        return make_matrix_call(s, at, (MatrixAction)first->func->attributes.matrix_operation,
                                args);
    Func *func = resolve_call(s, callee, args);
    if (is_kernel(func)) error_at(at, "a kernel cannot call the kernel '%s'", func->name);
    return finish_call(s, (Expr){.at = at, .func = func}, func->type, args);
}

Expr *call_builtin(Semantics *s, const Token *at, const char *name, Exprs args) {
    Token *token = COPY_OF(s->arena, Token, at);
    token->name = name_for(s->lexer, name);
    Found found = find_builtin(s, token->name);
    found.is_qualified = true;
    return make_call(s, name_expr(s, token, found), args);
}
