/* Structs, unions and enums (C99 6.7.2). */
#include "parse.h"

static void refuse_class_member(const Token *first, const Name *tag) {
    bool is_label = spelt(first + 1, ":") && spelt_as_any(first, "public private protected");
    const Token *name = first;
    while (name->name->keyword && !spelt(name + 1, "(")) name++;
    if (is_label || spelt(name, "~") ||
        (name->name == tag && spelt(name + 1, "(") && !spelt(name + 2, "*")))
        needs_cxx(name, "a class (a struct with constructors or access labels)");
}

static unsigned parse_width(Parser *p, const Field *field) {
    const Type *type = field->member.type;
    int64_t bits = parse_constant(p);
    if (!is_integer(type) || bits < (field->member.name != NULL) ||
        (uint64_t)bits > type_size(type) * 8)
        error_at(field->at, "a bit-field of type '%s' cannot have %" PRId64 " bits",
                 type_name(p->arena, type), bits);
    return (unsigned)bits;
}

static Expr *parse_default_value(Parser *p, const Type *type) {
    Here *here = &p->s->here;
    bool was_in_default = here->in_default_value;
    here->in_default_value = true;
    Expr *value = parse_value(p);
    here->in_default_value = was_in_default;
    return type->kind == TYPE_ARRAY ? make_literal(p->s, type, value) : convert(p->s, value, type);
}

/* field: declarator [":" width] ["=" value | list] */
static Field parse_field(Parser *p, Specifiers specifiers) {
    Declarator d = parse_plain_declarator(p, specifiers.type);
    Field field = {.at = d.name ? d.name : p->at,
                   .member = {.name = d.name ? d.name->name : NULL, .type = d.type},
                   .attributes = specifiers.attributes};
    if (d.type->kind == TYPE_FUNCTION) needs_cxx(field.at, "a class (a struct with functions)");
    field.is_bit_field = take_if(p, ":");
    if (field.is_bit_field)
        field.member.bits = parse_width(p, &field);
    else if (!d.name && d.type->kind != TYPE_RECORD)
        expected(p, "a member's name");
    parse_attributes(p, &field.attributes);
    declare_field(p->s, &field);
    if (looking_at(p, "{") || take_if(p, "="))
        field.member.fallback = parse_default_value(p, d.type);
    return field;
}

/* member: specifiers [field {"," field}] ";" | a declaration of a type or a static */
static void parse_member(Parser *p, const Name *tag, Fields *fields) {
    if (starts_alias_or_assertion(p->at)) {
        parse_declaration(p);
        return;
    }
    refuse_class_member(p->at, tag);
    Specifiers specifiers = parse_specifiers(p);
    bool is_anonymous = specifiers.type->layout && !specifiers.type->layout->tag;
    if (!is_anonymous && take_if(p, ";")) return;
    if (specifiers.attributes.flags & (IS_TYPEDEF | IS_STATIC)) {
        parse_declarators(p, specifiers);
        return;
    }
    do {
        Field field = parse_field(p, specifiers);
        PUSH(p->arena, *fields, field);
    } while (take_if(p, ","));
    expect(p, ";");
}

static Fields parse_members(Parser *p, const Layout *layout) {
    Scope *outer = p->s->here.scope;
    Fields fields = {0};
    p->s->here.scope = layout->scope;
    expect(p, "{");
    while (!take_if(p, "}"))
        if (!take_if(p, ";")) parse_member(p, layout->tag, &fields);
    p->s->here.scope = outer;
    return fields;
}

static void refuse_class_head(Parser *p) {
    bool has_base = looking_at(p, ":") && p->at[1].kind == TOKEN_WORD &&
                    (!p->s->here.func || spelt(p->at + 2, "{") || p->at[2].kind == TOKEN_WORD);
    if (has_base || (looking_at(p, "final") && spelt_as_any(p->at + 1, ": {")))
        needs_cxx(p->at, "a class (a struct with a base)");
    if (looking_at(p, "<")) needs_cxx(p->at, "a template");
}

/* As in `struct a::b`, and for an enum. */
static const Type *parse_known_tag(Parser *p) {
    Path path = peek_path(p, p->at, MEANS_TAG | MEANS_SKIPPED);
    take_path(p, &path);
    if (!path.found.meaning) unknown_name(p->s, path.name, "type");
    return path.found.meaning->type;
}

static bool is_qualified_at(const Token *token) {
    return spelt(token, "::") || (is_name(token) && spelt(token + 1, "::"));
}

static const Type *parse_tag(Parser *p, const Token *keyword) {
    bool is_union = spelt(keyword, "union");
    if (looking_at(p, "{")) return new_record(p->s, NULL, is_union);
    if (is_qualified_at(p->at)) return parse_known_tag(p);
    const Token *tag = expect_name(p, "a name or '{'");
    bool declares = looking_at(p, "{") || (looking_at(p, ";") && !spelt(keyword - 1, "typedef"));
    refuse_class_head(p);
    return record_named(p->s, tag, is_union, declares);
}

/* record: ("struct" | "union") attributes [tag] ["{" {member} "}" attributes] */
const Type *parse_record(Parser *p) {
    const Token *keyword = take(p);
    Attributes own = {0};
    parse_attributes(p, &own);
    const Type *type = parse_tag(p, keyword);
    if (!looking_at(p, "{")) return type;
    Layout *layout = type->layout;
    if (!layout || layout->is_complete || layout->is_open)
        complain((Complaint){
            .kind = COMPLAINT_REDEFINED, .at = p->at[-1], .text = "this struct is defined twice"});
    layout->is_open = true;
    Fields fields = parse_members(p, layout);
    parse_attributes(p, &own);
    lay_out_record(p->s, layout, fields, own, keyword->packing);
    return type;
}

/* enumerators: "{" name ["=" constant] {"," ...} [","] "}" attributes */
static void parse_enumerators(Parser *p, Type *type, Attributes own) {
    Scope *outer = p->s->here.scope;
    Exprs values = {0};
    if (type->enumeration->is_scoped) p->s->here.scope = type->enumeration->scope;
    expect(p, "{");
    for (uint64_t next = 0; !take_if(p, "}"); next++) {
        const Token *name = expect_name(p, "an enumerator's name");
        parse_attributes(p, &(Attributes){0});
        if (take_if(p, "=")) next = (uint64_t)parse_constant(p);
        Expr *value = declare_enumerator(p->s, type, name, next);
        PUSH(p->arena, values, value);
        if (!looking_at(p, "}")) expect(p, ",");
    }
    p->s->here.scope = outer;
    parse_attributes(p, &own);
    if (own.flags & IS_PACKED) lack_at(p->at - 1, "for a small enum, write `enum name : char`");
    complete_enum(type, values);
}

/* enum: "enum" ["class"] [tag] [":" type] [enumerators] */
const Type *parse_enum(Parser *p) {
    take(p);
    bool is_scoped = p->at[1].kind == TOKEN_WORD && (take_if(p, "class") || take_if(p, "struct"));
    Attributes own = {0};
    parse_attributes(p, &own);
    if (is_qualified_at(p->at)) return parse_known_tag(p);
    const Token *tag =
        looking_at(p, "{") || looking_at(p, ":") ? NULL : expect_name(p, "a name or '{'");
    const Type *fixed = NULL;
    if (looking_at(p, ":") && starts_type(p, p->at + 1) && take(p))
        fixed = parse_specifiers(p).type;
    if (fixed && !is_integer(fixed)) error_at(p->at - 1, "an enum's type must be an integer");
    if (tag && !fixed && !is_scoped && !looking_at(p, "{") &&
        find_name(p->s, tag->name, MEANS_TAG | MEANS_SKIPPED).meaning) {
        p->at = tag;
        return parse_known_tag(p);
    }
    const Meaning *known =
        tag && !looking_at(p, "{") ? find_here(home_of_tags(p->s), tag->name, MEANS_TAG) : NULL;
    if (known) return known->type;
    Type *type = declare_enum(p->s, tag, fixed, is_scoped);
    if (looking_at(p, "{")) parse_enumerators(p, type, own);
    return type;
}
