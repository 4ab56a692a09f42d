/* The object that a lambda makes. What it captures becomes a member of the same name, so its body
 * finds those as any method does. */
#include "../meaning.h"

Closure begin_closure(Semantics *s, const Token *at) {
    Layout *layout = new_record(s, name_for(s->lexer, "lambda"), false)->layout;
    layout->is_closure = layout->is_open = true;
    return (Closure){.at = at, .layout = layout};
}

static Meaning *add_capture(Semantics *s, Closure *closure, const Token *name, const Type *type,
                            Expr *value) {
    Scope *outer = s->here.scope;
    Field field = {.at = name, .member = {.name = name->name, .type = type}};
    s->here.scope = closure->layout->scope;
    declare_field(s, &field);
    s->here.scope = outer;
    PUSH(s->arena, closure->fields, field);
    PUSH(s->arena, closure->values, value);
    return find_here(closure->layout->scope, name->name, MEANS_MEMBER);
}

void capture_value(Semantics *s, Closure *closure, const Token *name, const Type *type,
                   Expr *value) {
    add_capture(s, closure, name, type, value);
}

static Meaning *capture_object(Semantics *s, Closure *closure, const Token *name, Expr *object,
                               bool by_reference) {
    bool refers = by_reference || object->type->kind == TYPE_FUNCTION;
    return add_capture(
        s, closure, name,
        refers ? reference_to(s->arena, object->type, LVALUE_REFERENCE) : object->type, object);
}

static bool is_capturable(const Semantics *s, const Meaning *meaning) {
    if (meaning->kind == MEANS_PACK)
        return !meaning->pack->count || is_capturable(s, meaning->pack->items[0]);
    if (meaning->member)
        return meaning->owner->is_closure && s->here.self &&
               s->here.self->type->base->layout == meaning->owner;
    return meaning->var && meaning->var->storage == IN_FRAME &&
           meaning->var->owner == s->here.func && !meaning->var->constant;
}

static void capture_pack(Semantics *s, Closure *closure, const Token *name, const Meanings *pack,
                         bool by_reference) {
    Meanings members = {0};
    for (size_t i = 0; i < pack->count; i++) {
        const Token *own = renamed_token(name, format(s->arena, "%s#%zu", name->name->text, i));
        Meaning *member = capture_object(
            s, closure, own, name_expr(s, name, (Found){.meaning = pack->items[i]}), by_reference);
        PUSH(s->arena, members, member);
    }
    declare_pack(s, closure->layout->scope, name->name, members);
}

bool capture_name(Semantics *s, Closure *closure, const Token *name, bool by_reference) {
    if (find_here(closure->layout->scope, name->name, MEANS_MEMBER | MEANS_PACK)) return true;
    Found found = find_name(s, name->name, ANY_MEANING);
    if (!found.meaning || !is_capturable(s, found.meaning)) return false;
    if (found.meaning->kind == MEANS_PACK)
        capture_pack(s, closure, name, found.meaning->pack, by_reference);
    else
        capture_object(s, closure, name, name_expr(s, name, found), by_reference);
    return true;
}

void capture_this(Semantics *s, Closure *closure, const Token *at, bool by_reference) {
    const Token *name = renamed_token(at, CAPTURED_THIS);
    if (!find_here(closure->layout->scope, name->name, MEANS_MEMBER))
        capture_object(s, closure, name, make_deref(s, at, this_expr(s, at)), by_reference);
}

Expr *finish_closure(Semantics *s, Closure *closure) {
    Layout *layout = closure->layout;
    lay_out_record(s, closure->at, layout, closure->fields, (Attributes){0}, 0);
    Var *var = new_var(s, closure->at, "lambda", layout->type);
    for (size_t i = 0; i < closure->values.count; i++)
        add_copy(s, var, part_of((Initial){.type = var->type}, i), closure->values.items[i]);
    return literal_expr(s, closure->at, var);
}

/* Its operator is static then. */
Expr *function_of_closure(Semantics *s, const Expr *closure) {
    const Layout *layout = closure->type->layout;
    if (!layout || !layout->is_closure || layout->members.count) return NULL;
    const Token *name = renamed_token(closure->at, "operator()");
    Found found = find_member(s, layout, name->name, MEANS_FUNCTION);
    if (!found.meaning) return NULL;
    if (!found.meaning->func->generic) deduce_result(s, name, found.meaning->func);
    return name_expr(s, name, found);
}
