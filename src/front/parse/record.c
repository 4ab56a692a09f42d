/* Structs, unions and enums (C99 6.7.2). */
#include "parse.h"

static unsigned parse_width(Parser *p, const Field *field) {
    const Type *type = field->member.type;
    int64_t bits = parse_constant(p);
    if (is_int128(type)) lacks_feature(field->at, "bit-fields of __int128");
    if (!is_integer(type) || bits < (field->member.name != NULL) ||
        (uint64_t)bits > type_size(type) * 8)
        error_at(field->at, "a bit-field of type '%s' cannot have %" PRId64 " bits",
                 type_name(p->arena, type), bits);
    return (unsigned)bits;
}

/* field: declarator [":" width] ["=" value | list] */
static Field parse_field(Parser *p, Specifiers specifiers, Declarator d) {
    Field field = {.at = d.name ? d.name : p->at,
                   .member = {.name = d.name ? d.name->name : NULL,
                              .type = d.type,
                              .is_mutable = specifiers.attributes.flags & IS_MUTABLE},
                   .attributes = specifiers.attributes};
    if (d.is_qualified) error_at(d.name, "this name cannot have a qualifier");
    field.is_bit_field = take_if(p, ":");
    if (field.is_bit_field)
        field.member.bits = parse_width(p, &field);
    else if (!d.name && d.type->kind != TYPE_RECORD)
        expected(p, "a member's name");
    parse_attributes(p, &field.attributes);
    declare_field(p->s, &field);
    if (looking_at(p, "{") || take_if(p, "=")) field.member.fallback = pass_over_value(p);
    return field;
}

typedef struct Members {
    Parser *p;
    Layout *layout;
    Fields fields;
    bool are_hidden; /* private or protected, which changes only the layout */
} Members;

static void add_field(Members *m, Field field) {
    PUSH(m->p->arena, m->fields, field);
    m->layout->lends_padding |= m->are_hidden;
}

/* Nothing is private here, so a friend matters only as a function. */
static bool is_idle_friend(Parser *p, const Layout *layout) {
    const Token *token = p->at;
    while (token->kind != TOKEN_END && !spelt_as_any(token, "friend ( ; { }")) token++;
    if (!is_cxx_word(p, token, "friend") ||
        (token[1].kind != TOKEN_WORD && !spelt(token + 1, "::")))
        return false;
    const Token *end = end_of_declaration(p->at);
    return spelt(end - 1, ";") && (!spelt(end - 2, ")") || looking_at(p, "template") ||
                                   layout->instance || p->s->lexer->within);
}

/* member: specifiers [field {"," field}] ";" | a declaration of a function, a type or a static */
static void parse_member(void *data) {
    Members *m = data;
    Parser *p = m->p;
    if (is_idle_friend(p, m->layout)) {
        p->at = end_of_declaration(p->at);
        return;
    }
    if (starts_alias_or_assertion(p->at) || starts_template(p, p->at)) {
        parse_declaration(p);
        return;
    }
    Specifiers specifiers = parse_specifiers(p);
    bool is_anonymous = specifiers.type->layout && !specifiers.type->layout->tag;
    if (!is_anonymous && take_if(p, ";")) return;
    do {
        Declarator d = parse_declarator(p, specifiers.type);
        if (d.type->kind != TYPE_FUNCTION &&
            !(specifiers.attributes.flags & (IS_TYPEDEF | IS_STATIC)))
            add_field(m, parse_field(p, specifiers, d));
        else if (parse_declared(p, specifiers, d))
            return;
    } while (take_if(p, ","));
    expect(p, ";");
}

/* A pointer to a type of the host's still has its size. */
static bool add_unknown_pointer(Members *m, const Token *start, const Complaint *complaint) {
    Parser *p = m->p;
    const Token *end = end_of_declaration(start), *name = end - 2;
    if (end - start < 4 || !spelt(end - 1, ";") || !is_name(name) || !spelt(name - 1, "*") ||
        end_of_element(start, false) != end - 1 ||
        spelt_as_any(start, "static typedef using template"))
        return false;
    const Type *unknown = new_record(p->s, complaint->at.name, false);
    Field field = {.at = name,
                   .member = {.name = name->name, .type = pointer_to(p->arena, unknown)}};
    unknown->layout->complaint = complaint;
    declare_field(p->s, &field);
    add_field(m, field);
    p->at = end;
    return true;
}

/* What is only for the host costs nothing but itself, as long as the layout is known. */
static void parse_or_skip_member(Members *m) {
    Parser *p = m->p;
    const Token *start = p->at;
    size_t known = m->fields.count;
    const Complaint *complaint = try_here(p->s, parse_member, m);
    p->s->here.scope = m->layout->scope;
    if (!complaint) return;
    bool may_skip = !p->s->here.func && known == m->fields.count &&
                    !spelt_as_any(start, "static_assert _Static_assert");
    if (!may_skip ||
        !(add_unknown_pointer(m, start, complaint) || set_member_aside(p, start, complaint)))
        complain(*complaint);
}

/* definition: ["final"] [bases] "{" {member | access ":"} "}" attributes */
static void parse_definition(Parser *p, const Token *keyword, Layout *layout, Attributes own) {
    Semantics *s = p->s;
    Here here = s->here;
    bool was_in_angles = p->in_angles;
    if (layout->is_complete || layout->is_open)
        complain((Complaint){
            .kind = COMPLAINT_REDEFINED, .at = p->at[-1], .text = "this struct is defined twice"});
    layout->is_open = true;
    layout->is_union = spelt(keyword, "union");
    take_if(p, "final");
    p->in_angles = false;
    s->here.scope = layout->scope;
    s->here.unevaluated = 0;
    Members m = {p, layout, parse_bases(p, layout), spelt(keyword, "class")};
    if (layout->plain_tag && !here.has_c_types) inject_class_name(s, layout);
    for (expect(p, "{"); !take_if(p, "}");) {
        if (spelt(p->at + 1, ":") && spelt_as_any(p->at, "public protected private") &&
            !starts_type(p, p->at)) {
            m.are_hidden = !spelt(take(p), "public");
            take(p);
        } else if (!take_if(p, ";")) {
            parse_or_skip_member(&m);
        }
    }
    s->here = here;
    p->in_angles = was_in_angles;
    parse_attributes(p, &own);
    lay_out_record(s, keyword, layout, m.fields, own, keyword->packing);
}

/* A colon may also be that of a bit-field, of a choice or of a loop over a range. */
static bool starts_definition(Parser *p) {
    if (looking_at(p, "final")) return spelt_as_any(p->at + 1, ": {");
    const Token *token = p->at;
    if (looking_at(p, ":") && (p->at[1].kind == TOKEN_WORD || spelt(p->at + 1, "::")))
        while (token->kind != TOKEN_END && !spelt_as_any(token, "{ ; ) }"))
            token = spelt(token, "(") ? after_group(token) : token + 1;
    return spelt(token, "{");
}

/* As in `struct a::b`, and for an enum. */
static const Type *parse_known_tag(Parser *p) {
    Path path = peek_path(p, p->at, MEANS_TAG | MEANS_SKIPPED | MEANS_TEMPLATE);
    take_path(p, &path);
    if (!type_named_by(&path)) unknown_name(p->s, path.name, "type");
    return type_named_by(&path);
}

static bool is_qualified_at(const Token *token) {
    return spelt(token, "::") || (is_name(token) && spelt_as_any(token + 1, ":: <"));
}

static const Type *parse_tag(Parser *p, const Token *keyword) {
    bool is_union = spelt(keyword, "union");
    if (!is_name(p->at) && starts_definition(p)) return new_record(p->s, NULL, is_union);
    if (is_qualified_at(p->at)) return parse_known_tag(p);
    const Token *tag = expect_name(p, "a name or '{'");
    bool declares = starts_definition(p) ||
                    (looking_at(p, ";") && !spelt_as_any(keyword - 1, "typedef friend"));
    return record_named(p->s, tag, is_union, declares);
}

/* record: ("struct" | "class" | "union") attributes [tag] [definition] */
const Type *parse_record(Parser *p) {
    const Token *keyword = take(p);
    Attributes own = {0};
    parse_attributes(p, &own);
    const Type *type = parse_tag(p, keyword);
    if (!starts_definition(p)) return type;
    if (!type->layout) error_at(keyword, "'%s' is no struct", type_name(p->arena, type));
    if (p->s->here.scope->kind == SCOPE_TEMPLATE)
        type->layout->scope->parent = moved_into(p, p->s->here.scope, type->layout->scope->parent);
    parse_definition(p, keyword, type->layout, own);
    return type;
}

void parse_class_instance(Parser *p, const Instance *instance) {
    const Token *keyword = take(p);
    Layout *layout = instance->meaning.type->layout;
    Attributes own = {0};
    parse_attributes(p, &own);
    layout->scope->parent = p->s->here.scope;
    layout->scope->has_packs = p->s->here.scope->has_packs;
    p->at = instance->form->body;
    parse_definition(p, keyword, layout, own);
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
