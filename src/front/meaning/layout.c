/* Structs and unions (C99 6.7.2.1), laid out as the System V ABI does on the host. */
#include "meaning.h"

/* In C a struct is no scope for the tags and enumerators that are declared in it. */
Scope *home_of_tags(const Semantics *s) {
    return s->here.has_c_types ? outside_records(s->here.scope) : s->here.scope;
}

const Type *new_record(Semantics *s, const Name *tag, bool is_union) {
    Layout layout = {
        .scope = new_scope(s, SCOPE_RECORD, s->here.scope, tag), .tag = tag, .is_union = is_union};
    Type type = {.kind = TYPE_RECORD, .layout = COPY_OF(s->arena, Layout, &layout)};
    return COPY_OF(s->arena, Type, &type);
}

/* `struct half2` is taken too, though that name is a typedef. */
static const Meaning *visible_tag(Semantics *s, Name *name) {
    const Meaning *tag = find_name(s, name, MEANS_TAG).meaning;
    const Meaning *builtin = tag ? NULL : find_builtin(s, name).meaning;
    return builtin && builtin->type && builtin->type->layout ? builtin : tag;
}

/* A tag that is first met in passing belongs to the enclosing block or namespace. */
const Type *record_named(Semantics *s, const Token *tag, bool is_union, bool declares) {
    Scope *home = home_of_tags(s);
    while (!declares && (home->kind == SCOPE_RECORD || home->kind == SCOPE_PARAMS))
        home = home->parent;
    const Meaning *known =
        declares ? find_here(home, tag->name, MEANS_TAG) : visible_tag(s, tag->name);
    const Meaning *skipped =
        declares ? NULL : find_name(s, tag->name, MEANS_TAG | MEANS_SKIPPED).meaning;
    if (skipped && skipped->skipped && !skipped->skipped->is_function) known = NULL;
    if (known && !known->type->layout) error_at(tag, "'%s' is an enum", tag->name->text);
    if (known) return known->type;
    const Type *type = new_record(s, tag->name, is_union);
    type->layout->scope->parent = home;
    if (skipped && skipped->skipped) type->layout->complaint = skipped->skipped->complaint;
    return declare(s, home, tag->name, (Meaning){.kind = MEANS_TAG, .type = type})->type;
}

/* The members of an anonymous member count as the record's own. */
static void declare_member(Semantics *s, Scope *scope, const Token *at, Member member) {
    if (!member.name) {
        for (size_t i = 0; i < member.type->layout->members.count; i++) {
            Member inner = member.type->layout->members.items[i];
            inner.offset += member.offset;
            declare_member(s, scope, at, inner);
        }
        return;
    }
    Meaning *known = find_here(scope, member.name, MEANS_MEMBER);
    if (known && scope == s->here.scope)
        error_at(at, "there is already a member '%s'", member.name->text);
    if (!known) known = declare(s, scope, member.name, (Meaning){.kind = MEANS_MEMBER});
    known->member = COPY_OF(s->arena, Member, &member);
}

/* While its record is open. Its offset is filled in when that closes. */
void declare_field(Semantics *s, const Field *field) {
    const Type *type = field->member.type;
    if (type->kind != TYPE_ARRAY) require_complete(field->at, type);
    if (is_variable_length(type)) error_at(field->at, "a member's size must be a constant");
    if (field->member.name || !field->is_bit_field)
        declare_member(s, s->here.scope, field->at, field->member);
}

/* A bit-field may not straddle a unit of its type, unless it is packed. Returns the next bit. */
static uint64_t place_field(Field *field, uint64_t bit, unsigned align, bool packed) {
    Member *member = &field->member;
    uint64_t unit = type_size(member->type) * 8;
    if (!field->is_bit_field || field->attributes.align)
        bit = round_up(bit, align * 8);
    else if (!member->bits || (!packed && bit % unit + member->bits > unit))
        bit = round_up(bit, unit);
    member->offset = bit / 8;
    member->first_bit = (unsigned)(bit % 8);
    return bit + (field->is_bit_field ? member->bits : unit);
}

bool has_defaults(const Type *type) {
    while (type->kind == TYPE_ARRAY) type = type->base;
    return type->layout && type->layout->has_defaults;
}

void lay_out_record(Semantics *s, Layout *layout, Fields fields, Attributes own, unsigned packing) {
    uint64_t bit = 0, end = 0;
    layout->align = (unsigned)max_size(own.align, 1);
    layout->flags = own.flags;
    for (size_t i = 0; i < fields.count; i++) {
        Field *field = &fields.items[i];
        bool packed = (field->attributes.flags | own.flags) & IS_PACKED;
        size_t align =
            max_size(packed ? 1 : type_align(field->member.type), field->attributes.align);
        if (packing) align = min_size(align, packing);
        bit = place_field(field, layout->is_union ? 0 : bit, (unsigned)align, packed || packing);
        end = max_size(end, bit);
        if (end / 8 > MAX_OBJECT_BYTES)
            limit_at(field->at, "this has too many bytes", MAX_OBJECT_BYTES);
        if (field->is_bit_field && !field->member.name) continue;
        layout->align = (unsigned)max_size(layout->align, align);
        layout->has_defaults |=
            field->member.fallback || (!layout->is_union && has_defaults(field->member.type));
        PUSH(s->arena, layout->members, field->member);
        declare_member(s, layout->scope, field->at, field->member);
    }
    if (!layout->members.count && !s->here.has_c_types) end = max_size(end, 1);
    layout->size = round_up((end + 7) / 8, layout->align);
    layout->is_complete = true;
}
