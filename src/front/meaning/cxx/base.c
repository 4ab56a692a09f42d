/* Bases: where they lie in an object, and which object a member's name alone refers to. */
#include "../meaning.h"

static int generations_between(const Layout *derived, const Layout *base) {
    int least = derived == base ? 0 : -1;
    for (size_t i = 0; least && derived->base_count && i < derived->members.count; i++) {
        const Member *member = &derived->members.items[i];
        int more = member->is_base ? generations_between(member->type->layout, base) : -1;
        if (more >= 0 && (least < 0 || more + 1 < least)) least = more + 1;
    }
    return least;
}

int base_distance(const Type *derived, const Type *base) {
    if (!derived->layout || !base->layout) return -1;
    if (derived->layout != base->layout && derived->layout->instance)
        complete_if_instance(derived->layout->instance->name, derived);
    return generations_between(derived->layout, base->layout);
}

static const Member *step_to_base(const Token *at, const Layout *derived, const Layout *base) {
    const Member *step = NULL;
    for (size_t i = 0; i < derived->members.count; i++) {
        const Member *member = &derived->members.items[i];
        if (!member->is_base || generations_between(member->type->layout, base) < 0) continue;
        if (step)
            error_at(at, "'%s' is a base more than once",
                     type_name(lexer_of(at)->arena, base->type));
        step = member;
    }
    if (!step) error_at(at, "this object is no '%s'", type_name(lexer_of(at)->arena, base->type));
    return step;
}

Expr *subobject_of(Semantics *s, Expr *object, const Layout *base) {
    while (object->type->layout != base)
        object = member_expr(s, object, step_to_base(object->at, object->type->layout, base));
    return object;
}

static uint64_t offset_of_base(const Token *at, const Layout *derived, const Layout *base) {
    uint64_t offset = 0;
    while (derived != base) {
        const Member *step = step_to_base(at, derived, base);
        offset += step->offset;
        derived = step->type->layout;
    }
    return offset;
}

/* A null pointer stays one. */
Expr *cast_among_classes(Semantics *s, Expr *pointer, const Type *type) {
    if (!is_pointer_type(pointer->type) || !is_pointer_type(type)) return NULL;
    const Token *at = pointer->at;
    const Type *from = pointer->type->base, *to = type->base;
    bool goes_up = base_distance(from, to) > 0;
    if (!goes_up && base_distance(to, from) <= 0) return NULL;
    uint64_t offset = goes_up ? offset_of_base(at, from->layout, to->layout)
                              : -offset_of_base(at, to->layout, from->layout);
    if (!offset) return make_cast(s, pointer, type);
    Expr *again = pointer, *test = pointer->kind == EXPR_ADDRESS ? NULL : held(s, pointer, &again);
    Expr *bytes = make_cast(s, again, pointer_to(s->arena, basic(CHAR_TYPE)));
    Expr *shifted = make_cast(
        s, make_offset(s, at, bytes, integer_expr(s, at, basic(LONG_TYPE), offset)), type);
    return test ? make_choice(s, test, shifted, integer_expr(s, at, type, 0)) : shifted;
}

/* What a lambda has of the object around it, or NULL. */
static Expr *captured_self(Semantics *s, const Token *at, Expr *self) {
    const Meaning *captured =
        find_here(self->type->base->layout->scope, name_for(s->lexer, CAPTURED_THIS), MEANS_MEMBER);
    if (!captured) return NULL;
    return address_expr(s, at,
                        referred(s, member_expr(s, make_deref(s, at, self), captured->member)));
}

static Expr *self_at(Semantics *s, const Token *at) {
    Expr *self = s->here.self ? new_expr(s, *s->here.self) : NULL;
    if (self) self->at = at;
    return self;
}

Expr *this_expr(Semantics *s, const Token *at) {
    Expr *self = self_at(s, at);
    if (self && self->type->base->layout->is_closure) self = captured_self(s, at, self);
    for (const Scope *scope = s->here.scope; !self && s->here.unevaluated && scope;
         scope = scope->parent)
        if (scope->layout && !scope->layout->is_closure)
            self = stand_in(s, at, pointer_to(s->arena, scope->layout->type));
    if (!self) error_at(at, "there is no 'this' here");
    return make_cast(s, self, self->type);
}

/* Where nothing is evaluated, any object of the type will do. */
Expr *implicit_object(Semantics *s, const Token *at, const Layout *owner) {
    for (Expr *self = self_at(s, at); self; self = captured_self(s, at, self))
        if (generations_between(self->type->base->layout, owner) >= 0)
            return make_deref(s, at, self);
    return s->here.unevaluated
               ? stand_in(s, at, reference_to(s->arena, owner->type, LVALUE_REFERENCE))
               : NULL;
}
