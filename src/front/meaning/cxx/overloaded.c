/* Operators that a source declares. */
#include "../meaning.h"

/* In CUDA the 16-bit floats are classes too. */
static bool may_have_operators(const Type *type) {
    return is_enum(type) || is_narrow(type) || is_half_pair(type);
}

static bool is_true_class(const Type *type) { return type->layout && !is_half_pair(type); }

/* Without a class among the operands, only an operator for just their type can replace C's. */
static bool is_for_operands(const Func *func, Exprs operands) {
    bool takes_any = false;
    for (size_t i = 0; i < operands.count && i < func->type->params.count; i++) {
        const Type *type = operands.items[i]->type,
                   *param = referent(func->type->params.items[i]->type);
        if (is_true_class(type)) return true;
        if (is_true_class(param)) return false;
        takes_any |= may_have_operators(type) && same_type(param, type);
    }
    return takes_any;
}

static Func *find_operator(Semantics *s, Candidates *all, const Invocation *call, bool has_class) {
    Name *name = call->at->name;
    const Type *first = call->operands.items[0]->type;
    if (first->layout) {
        complete_if_instance(call->at, first);
        add_found(s, all, name, find_member(s, first->layout, name, ANY_CALLED));
    }
    if (!is_listed(name->text, "operator= operator() operator[] operator->")) {
        add_found(s, all, name, find_outside_classes(s, name));
        add_found(s, all, name, find_by_arguments(s, name, call->operands));
    }
    if (!has_class && all->skipped && !(all->skipped->on_device && all->skipped->may_take_enum))
        all->skipped = NULL;
    return best_candidate(s, all, call);
}

/* C++ would not see one that is declared later, but nothing else can be meant. */
static Func *find_later_operator(Semantics *s, Candidates *all, const Invocation *call) {
    for (size_t i = 0; i < call->operands.count; i++) {
        Expr *operand = call->operands.items[i];
        if (is_true_class(operand->type) &&
            find_member(s, operand->type->layout, name_for(s->lexer, CONVERSION_NAME), ANY_CALLED)
                .meaning)
            return NULL;
    }
    Found found = find_every_function(s, call->at->name);
    size_t known = all->funcs.count;
    for (size_t i = 0; i < found_count(&found); i++)
        if (found_at(&found, i)->func && !found_at(&found, i)->func->owner)
            add_found(s, all, call->at->name, (Found){.meaning = found_at(&found, i)});
    return all->funcs.count > known ? best_candidate(s, all, call) : NULL;
}

Expr *call_operator(Semantics *s, const Token *at, const char *sign, Exprs operands) {
    bool has_class = false, has_enum = false;
    for (size_t i = 0; i < operands.count; i++) {
        complete_if_instance(at, operands.items[i]->type);
        has_class |= is_true_class(operands.items[i]->type);
        has_enum |= may_have_operators(operands.items[i]->type);
    }
    if (!has_class && !(has_enum && s->has_operators)) return NULL;
    Candidates all = {0};
    Invocation call = {.at = renamed_token(at, format(s->arena, "operator%s", sign)),
                       .operands = operands,
                       .lead = IS_OPERATOR};
    bool is_optional = is_listed(sign, ", =") || (operands.count == 1 && *sign == '&');
    Func *func = find_operator(s, &all, &call, has_class);
    if (!func && has_class && !is_optional && !s->here.is_strict)
        func = find_later_operator(s, &all, &call);
    if (!func && all.skipped && (!is_optional || all.skipped->on_device))
        complain_again(all.skipped->complaint, at);
    if (!func && all.funcs.count && *sign == '(') no_overload(s, &all, &call);
    if (!func || (!has_class && !is_for_operands(func, operands))) return NULL;
    if (!func->owner) return make_function_call(s, at, func, NULL, operands, false);
    return make_function_call(s, at, func, operands.items[0],
                              (Exprs){.items = operands.items + 1, .count = operands.count - 1},
                              false);
}

Expr *follow_arrow(Semantics *s, const Token *at, Expr *pointer) {
    for (int steps = 0; pointer->type->layout; steps++) {
        Expr *call = steps < MAX_INSTANCE_DEPTH ? call_operator(s, at, "->", EXPRS(pointer)) : NULL;
        if (!call) error_at(at, "expected a pointer, not '%s'", type_name(s->arena, pointer->type));
        pointer = call;
    }
    return make_deref(s, at, pointer);
}
