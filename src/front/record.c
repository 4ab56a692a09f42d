/* Structs, unions and enums (C99 6.7.2), laid out as the System V ABI does on the host. */
#include "syntax.h"

typedef struct Field {
    const Token *at;
    Member member;
    bool is_bit_field, is_packed;
    unsigned align; /* asked for, or 0 */
} Field;

typedef LIST(Field) Fields;

static void refuse_class_member(Front *f, const Name *tag) {
    bool is_label =
        spelt(f->at + 1, ":") && is_listed(f->at->name->text, "public private protected");
    const Token *name = f->at;
    while (name->name->keyword && !spelt(name + 1, "(")) name++;
    if (is_label || spelt(name, "~") ||
        (name->name == tag && spelt(name + 1, "(") && !spelt(name + 2, "*")))
        needs_cxx(f, name, "a class (a struct with constructors or access labels)");
}

/* field: declarator [":" width] */
static Field parse_field(Front *f, Specifiers s) {
    Declarator d = parse_declarator(f, s.type);
    Field field = {d.name ? d.name : f->at,
                   .member = {d.name ? d.name->name : NULL, d.type, 0, 0, 0}};
    if (d.type->kind == TYPE_FUNCTION || s.flags & IS_STATIC || looking_at(f, "=") ||
        looking_at(f, "{"))
        needs_cxx(f, field.at,
                  "a class (a struct with functions, static members or initial values)");
    if (d.type->kind != TYPE_ARRAY) require_complete(f, field.at, d.type);
    if (is_variable_length(d.type)) error_at(f, field.at, "a member's size must be a constant");
    field.is_bit_field = take_if(f, ":");
    if (field.is_bit_field) {
        int64_t bits = parse_constant(f);
        if (!is_integer(d.type) || bits < (d.name != NULL) ||
            (uint64_t)bits > type_size(d.type) * 8)
            error_at(f, field.at, "a bit-field of type '%s' cannot have %" PRId64 " bits",
                     type_name(f, d.type), bits);
        field.member.bits = (unsigned)bits;
    } else if (!d.name && d.type->kind != TYPE_RECORD) {
        expected(f, "a member's name");
    }
    parse_attributes(f, &s);
    field.is_packed = (s.flags & IS_PACKED) != 0;
    field.align = s.align;
    return field;
}

/* fields: "{" {specifiers [field {"," field}] ";"} "}" */
static Fields parse_fields(Front *f, const Name *tag) {
    Fields fields = {0};
    expect(f, "{");
    while (!take_if(f, "}")) {
        if (take_if(f, ";") || parse_alias_or_assertion(f)) continue;
        refuse_class_member(f, tag);
        Specifiers s = parse_specifiers(f);
        bool is_anonymous = s.type->kind == TYPE_RECORD && !s.type->layout->tag;
        if (s.flags & IS_TYPEDEF) needs_cxx(f, f->at, "a class (a struct with a typedef)");
        if (!is_anonymous && take_if(f, ";")) continue;
        do {
            Field field = parse_field(f, s);
            PUSH(f->arena, fields, field);
        } while (take_if(f, ","));
        expect(f, ";");
    }
    return fields;
}

/* A bit-field may not straddle a unit of its type, unless it is packed. Returns the next bit. */
static uint64_t place_field(Field *field, uint64_t bit, unsigned align, bool packed) {
    Member *member = &field->member;
    uint64_t unit = type_size(member->type) * 8;
    if (!field->is_bit_field || field->align)
        bit = round_up(bit, align * 8);
    else if (!member->bits || (!packed && bit % unit + member->bits > unit))
        bit = round_up(bit, unit);
    member->offset = bit / 8;
    member->first_bit = (unsigned)(bit % 8);
    return bit + (field->is_bit_field ? member->bits : unit);
}

static void index_member(Front *f, Layout *layout, const Token *at, Member member) {
    if (member.name && map_get(&layout->by_name, member.name))
        error_at(f, at, "there is already a member '%s'", member.name->text);
    if (member.name) {
        map_put(&layout->by_name, member.name, COPY_OF(f->arena, Member, &member));
        return;
    }
    for (size_t i = 0; i < member.type->layout->members.count; i++) {
        Member inner = member.type->layout->members.items[i];
        inner.offset += member.offset;
        index_member(f, layout, at, inner);
    }
}

static void lay_out_record(Front *f, Layout *layout, Fields fields, Specifiers own,
                           unsigned packing) {
    uint64_t bit = 0, end = 0;
    layout->align = (unsigned)max_size(own.align, 1);
    layout->by_name = (Map){.arena = f->arena};
    layout->members.count = 0;
    for (Field *field = fields.items; field && field < fields.items + fields.count; field++) {
        bool packed = field->is_packed || own.flags & IS_PACKED;
        size_t align = max_size(packed ? 1 : type_align(field->member.type), field->align);
        if (packing) align = min_size(align, packing);
        bit = place_field(field, layout->is_union ? 0 : bit, (unsigned)align, packed || packing);
        end = max_size(end, bit);
        if (end / 8 > MAX_OBJECT_BYTES)
            limit_at(f, field->at, "this has too many bytes", MAX_OBJECT_BYTES);
        if (field->is_bit_field && !field->member.name) continue;
        layout->align = (unsigned)max_size(layout->align, align);
        PUSH(f->arena, layout->members, field->member);
        index_member(f, layout, field->at, field->member);
    }
    layout->size = round_up((end + 7) / 8, layout->align);
    layout->is_complete = true;
}

static const Type *record_named(Front *f, const Token *keyword, const Token *tag) {
    bool declares = looking_at(f, "{") || (looking_at(f, ";") && !spelt(keyword - 1, "typedef"));
    const Meaning *known = !tag       ? NULL
                           : declares ? find_here(f, tag->name, true)
                                      : find_tag(f, tag->name);
    if (known && !known->type->layout) error_at(f, tag, "'%s' is an enum", tag->name->text);
    if (known) return known->type;
    Layout *layout = NEW(f->arena, Layout, 1);
    *layout = (Layout){.tag = tag ? tag->name : NULL, .is_union = spelt(keyword, "union")};
    const Type *type = copy_type(f, &(Type){TYPE_RECORD, .layout = layout});
    if (tag) declare(f, tag->name, (Meaning){.type = type, .is_tag = true});
    return type;
}

/* record: ("struct" | "union") attributes [tag] [fields attributes] */
const Type *parse_record(Front *f) {
    const Token *keyword = take(f);
    Specifiers own = {0};
    parse_attributes(f, &own);
    const Token *tag = looking_at(f, "{") ? NULL : expect_name(f, "a name or '{'");
    if (looking_at(f, ":") && f->at[1].kind == TOKEN_WORD && !f->body.func)
        needs_cxx(f, f->at, "a class (a struct with a base)");
    const Type *type = record_named(f, keyword, tag);
    if (!looking_at(f, "{")) return type;
    Fields fields = parse_fields(f, type->layout->tag);
    if (type->layout->is_complete) error_at(f, tag ? tag : keyword, "this struct is defined twice");
    parse_attributes(f, &own);
    lay_out_record(f, type->layout, fields, own, keyword->packing);
    return type;
}

static const Type *type_holding(int64_t least, int64_t most) {
    if (least >= INT32_MIN && most <= INT32_MAX) return basic(INT_TYPE);
    return basic(least >= 0 && most <= UINT32_MAX ? UNSIGNED_TYPE : LONG_TYPE);
}

/* enumerators: "{" name ["=" constant] {"," ...} [","] "}". Returns the type that holds them. */
static const Type *parse_enumerators(Front *f, const Token *tag, const Type *fixed,
                                     bool is_scoped) {
    int64_t least = 0, most = 0;
    size_t mark = f->meanings.count;
    Tokens names = {0};
    Exprs values = {0};
    expect(f, "{");
    for (uint64_t next = 0; !take_if(f, "}"); next++) {
        const Token *name = expect_name(f, "an enumerator's name");
        parse_attributes(f, &(Specifiers){0});
        if (take_if(f, "=")) next = (uint64_t)parse_constant(f);
        if ((int64_t)next < least) least = (int64_t)next;
        if ((int64_t)next > most) most = (int64_t)next;
        Expr *value =
            integer_expr(f, name, fixed ? fixed : type_holding((int64_t)next, (int64_t)next), next);
        if (!is_scoped && find_here(f, name->name, false))
            error_at(f, name, "'%s' is already declared", name->name->text);
        declare(f, name->name, (Meaning){.constant = value});
        PUSH(f->arena, names, *name);
        PUSH(f->arena, values, value);
        if (!looking_at(f, "}")) expect(f, ",");
    }
    if (is_scoped) forget_since(f, mark);
    for (size_t i = 0; tag && i < names.count; i++)
        declare_within(f, tag->name->text, names.items[i].name,
                       (Meaning){.constant = values.items[i]});
    if (fixed) return fixed;
    Type *type = copy_type(f, type_holding(least, most));
    type->is_natural_enum = least >= 0;
    return type;
}

/* enum: "enum" ["class"] [tag] [":" type] [enumerators] */
const Type *parse_enum(Front *f) {
    take(f);
    bool is_scoped = f->at[1].kind == TOKEN_WORD && (take_if(f, "class") || take_if(f, "struct"));
    Specifiers own = {0};
    parse_attributes(f, &own);
    const Token *tag =
        looking_at(f, "{") || looking_at(f, ":") ? NULL : expect_name(f, "a name or '{'");
    const Type *type = NULL;
    if (looking_at(f, ":") && starts_type(f, f->at + 1)) {
        take(f);
        type = parse_specifiers(f).type;
    }
    if (type && !is_integer(type)) error_at(f, f->at - 1, "an enum's type must be an integer");
    if (looking_at(f, "{")) {
        type = parse_enumerators(f, tag, type, is_scoped);
        parse_attributes(f, &own);
        if (own.flags & IS_PACKED)
            error_at(f, f->at - 1, "for a small enum, write `enum name : char`");
    } else if (tag && find_tag(f, tag->name)) {
        return find_tag(f, tag->name)->type;
    }
    if (!type) type = basic(INT_TYPE);
    if (tag) declare(f, tag->name, (Meaning){.type = type, .is_tag = true});
    return type;
}
