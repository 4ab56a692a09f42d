/* What only a class has: bases, the values that a constructor gives its members, and calls of
 * destructors. */
#include "../parse.h"

static bool mentions_parameter(Parser *p, const Token *token, const Token *end) {
    for (; token < end; token++) {
        const Meaning *meaning =
            is_name(token) ? find_name(p->s, token->name, ANY_MEANING).meaning : NULL;
        if (meaning && meaning->is_parameter) return true;
    }
    return false;
}

static Field parse_base(Parser *p, Layout *layout) {
    const Token *at = p->at;
    const Type *type = unqualified(p->arena, parse_specifiers(p).type);
    if (!type->layout || type->layout->is_union)
        error_at(at, "'%s' cannot be a base", type_name(p->arena, type));
    require_complete(at, type);
    layout->base_count += type->layout->base_count + 1;
    if (layout->base_count > MAX_BASES) limit_at(at, "this class has too many bases", MAX_BASES);
    return (Field){
        .at = at,
        .member = {.type = type,
                   .is_base = true,
                   .is_dependent = layout->instance && mentions_parameter(p, at, p->at)}};
}

/* bases: ":" base {"," base}; base: [access] type ["..."] */
Fields parse_bases(Parser *p, Layout *layout) {
    Fields bases = {0};
    for (bool more = take_if(p, ":"); more; more = take_if(p, ",")) {
        while (spelt_as_any(p->at, "public protected private virtual"))
            if (spelt(take(p), "virtual")) lacks_feature(p->at - 1, "virtual bases");
        for (Elements x = begin_elements(p, false); take_element(p, &x);) {
            Field base = parse_base(p, layout);
            PUSH(p->arena, bases, base);
        }
    }
    for (size_t i = 0; i < bases.count; i++) PUSH(p->arena, layout->members, bases.items[i].member);
    return bases;
}

static MemberValue parse_member_value(Parser *p, const Layout *layout) {
    MemberValue given = {.at = p->at};
    if (is_name(p->at) && spelt_as_any(p->at + 1, "( {") &&
        find_here(layout->scope, p->at->name, MEANS_MEMBER)) {
        take(p);
    } else {
        given.base = parse_specifiers(p).type->layout;
        if (!given.base) error_at(given.at, "expected a member or a base");
    }
    given.value = parse_direct_value(p);
    given.temporaries = p->s->here.temporaries;
    p->s->here.temporaries = (Temporaries){0};
    return given;
}

/* values: ":" value {"," value}; value: (name | type) (arguments | list) ["..."] */
MemberValues parse_member_values(Parser *p, const Layout *layout) {
    MemberValues all = {0};
    for (bool more = take_if(p, ":"); more; more = take_if(p, ","))
        for (Elements x = begin_elements(p, false); take_element(p, &x);) {
            MemberValue given = parse_member_value(p, layout);
            PUSH(p->arena, all, given);
        }
    return all;
}

/* It may name any type, in a template. */
static Expr *parse_destructor_call(Parser *p, Expr *object, bool is_direct) {
    const Token *at = expect(p, "~");
    expect_name(p, "the name of a class");
    if (looking_at(p, "<")) p->at = after_angles(p->at);
    expect(p, "(");
    expect(p, ")");
    if (object->type->layout) require_complete(at, object->type);
    if (!needs_destruction(object->type))
        return cast_to(p->s, address_expr(p->s, at, materialized(p->s, object)), basic(VOID_TYPE));
    if (!object->type->layout || is_direct || !object->type->layout->destructor->slot)
        return make_destruction(p->s, at, object);
    return make_function_call(p->s, at, object->type->layout->destructor, object, (Exprs){0},
                              false);
}

/* member: path | "~" name "(" ")" */
Expr *parse_member_access(Parser *p, Expr *object) {
    if (looking_at(p, "~")) return parse_destructor_call(p, object, false);
    if (looking_at(p, "*")) lacks_feature(p->at, "pointers to members");
    if (!starts_path(p->at)) expected(p, "a member's name");
    const Layout *layout = layout_for_member(p->s, object, p->at);
    Path path = peek_path_in(p, p->at, ANY_BUT_TAG, layout);
    if (spelt(path.name, "~")) {
        p->at = path.name;
        return parse_destructor_call(p,
                                     path.within && path.within->layout
                                         ? subobject_of(p->s, object, path.within->layout)
                                         : object,
                                     true);
    }
    take_path(p, &path);
    if (path.conversion && spelt(p->at, "(") && spelt(p->at + 1, ")")) {
        p->at += 2;
        return make_explicit_cast(p->s, object, path.conversion, STATIC_CAST);
    }
    bool is_assignment = spelt(path.name, "operator=");
    const Layout *named = path.within && path.within->layout ? path.within->layout : layout;
    if (is_assignment && !path.angle && take_if(p, "(")) {
        Expr *value = parse_value(p);
        expect(p, ")");
        return make_assign(p->s, path.name, subobject_of(p->s, object, named), value);
    }
    if (path.is_qualified && base_distance(object->type, named->type) > 0)
        object = subobject_of(p->s, object, named);
    return make_member(p->s, object, path.name, path.found);
}
