/* Structs and unions (C99 6.7.2.1), laid out as the System V ABI does on the host. */
#include "meaning.h"

/* In C a struct is no scope for the tags and enumerators that are declared in it. */
Scope *home_of_tags(const Semantics *s) {
    return s->here.has_c_types ? outside_records(s->here.scope) : declaring_scope(s);
}

const Type *new_record(Semantics *s, const Name *tag, bool is_union) {
    Layout *layout = NEW(s->arena, Layout, 1);
    Type type = {.kind = TYPE_RECORD, .layout = layout};
    *layout = (Layout){.type = COPY_OF(s->arena, Type, &type),
                       .scope = new_scope(s, SCOPE_RECORD, s->here.scope, tag),
                       .tag = tag,
                       .plain_tag = tag,
                       .is_union = is_union};
    layout->scope->layout = layout;
    return layout->type;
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
    while (!declares && home->kind > SCOPE_NAMESPACE && home->kind != SCOPE_BLOCK)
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

void inject_class_name(Semantics *s, const Layout *layout) {
    Meaning meaning = {.kind = MEANS_TAG,
                       .type = layout->type,
                       .earlier = map_get(&layout->scope->table, layout->plain_tag)};
    map_put(&layout->scope->table, layout->plain_tag, COPY_OF(s->arena, Meaning, &meaning));
}

/* The members of an anonymous member count as the record's own. */
static void declare_member(Semantics *s, Scope *scope, const Token *at, Member member) {
    if (member.is_base) return;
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
    if (!known)
        known =
            declare(s, scope, member.name, (Meaning){.kind = MEANS_MEMBER, .owner = scope->layout});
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
    const Layout *layout = element_of(type)->layout;
    return layout && layout->has_defaults;
}

/* Two empty objects of one class cannot share an address. */
static bool has_empty_at(const Type *type, uint64_t offset, const Layout *empty) {
    const Layout *layout = element_of(type)->layout;
    if (!layout || offset >= type_size(type)) return false;
    offset %= layout->size;
    if (layout == empty) return !offset;
    for (size_t i = 0; i < layout->members.count; i++) {
        const Member *member = &layout->members.items[i];
        if (member->offset <= offset && has_empty_at(member->type, offset - member->offset, empty))
            return true;
    }
    return false;
}

static bool collides(const Fields *placed, const Type *type, uint64_t offset) {
    const Layout *layout = element_of(type)->layout;
    for (size_t i = 0; layout && layout->is_empty && i < placed->count; i++) {
        const Member *other = &placed->items[i].member;
        if (other->offset <= offset && has_empty_at(other->type, offset - other->offset, layout))
            return true;
    }
    for (size_t i = 0; layout && placed->count && i < layout->members.count; i++)
        if (!layout->members.items[i].offset &&
            collides(placed, layout->members.items[i].type, offset))
            return true;
    return false;
}

/* As in the Itanium C++ ABI: an empty base takes no room, and any other may lend its padding. */
static uint64_t place_base(const Fields *placed, Field *field, uint64_t bit, unsigned align) {
    Member *base = &field->member;
    bool is_empty = base->type->layout->is_empty;
    base->offset = is_empty && !collides(placed, base->type, 0) ? 0 : round_up(bit / 8, align);
    while (collides(placed, base->type, base->offset)) base->offset += align;
    return is_empty ? bit : (base->offset + data_size(base->type)) * 8;
}

/* The first base with virtual functions, or else a pointer to their table; SIZE_MAX for neither. */
static size_t first_to_place(Semantics *s, const Token *at, Layout *layout, Fields *fields) {
    for (size_t i = 0; i < fields->count && fields->items[i].member.is_base; i++) {
        if (!fields->items[i].member.type->layout->is_dynamic) continue;
        layout->is_dynamic = true;
        return i;
    }
    if (!layout->is_dynamic) return SIZE_MAX;
    Field table = {.at = at,
                   .member = {.name = name_for(s->lexer, TABLE_NAME),
                              .type = pointer_to(s->arena, basic(VOID_TYPE))}};
    PUSH(s->arena, *fields, table);
    return fields->count - 1;
}

typedef struct Placing {
    Layout *layout;
    Fields bases; /* that are placed */
    unsigned flags, packing;
    uint64_t bit, end, size;
} Placing;

static void place_next(Semantics *s, Placing *p, Field *field) {
    Member *member = &field->member;
    bool packed = (field->attributes.flags | p->flags) & IS_PACKED && !member->is_base;
    size_t align = max_size(packed ? 1 : type_align(member->type),
                            field->attributes.align ? field->attributes.align : 1);
    if (p->packing) align = min_size(align, p->packing);
    if (member->is_base) {
        p->bit = place_base(&p->bases, field, p->bit, (unsigned)align);
        p->size = max_size(p->size, member->offset + type_size(member->type));
        PUSH(s->arena, p->bases, *field);
    } else {
        while (collides(&p->bases, member->type, round_up(p->bit, align * 8) / 8))
            p->bit += align * 8;
        p->bit = place_field(field, p->layout->is_union ? 0 : p->bit, (unsigned)align,
                             packed || p->packing);
    }
    p->end = max_size(p->end, p->bit);
    if (p->end / 8 > MAX_OBJECT_BYTES)
        limit_at(field->at, "this has too many bytes", MAX_OBJECT_BYTES);
    if (!field->is_bit_field || member->name)
        p->layout->align = (unsigned)max_size(p->layout->align, align);
}

void lay_out_record(Semantics *s, const Token *at, Layout *layout, Fields fields, Attributes own,
                    unsigned packing) {
    Placing placing = {.layout = layout, .flags = own.flags, .packing = packing};
    size_t first = first_to_place(s, at, layout, &fields);
    layout->align = (unsigned)max_size(own.align, 1);
    layout->flags = own.flags;
    if (first < fields.count) place_next(s, &placing, &fields.items[first]);
    layout->members.count = 0; /* the bases were there for look-up */
    for (size_t i = 0; i < fields.count; i++) {
        Field *field = &fields.items[i];
        if (i != first) place_next(s, &placing, field);
        if (field->is_bit_field && !field->member.name) continue;
        PUSH(s->arena, layout->members, field->member);
        declare_member(s, layout->scope, field->at, field->member);
    }
    uint64_t used = (placing.end + 7) / 8;
    layout->is_empty = !used && (!layout->members.count ||
                                 layout->members.items[layout->members.count - 1].is_base);
    layout->size =
        round_up(max_size(max_size(used, placing.size), layout->is_empty && !s->here.has_c_types),
                 layout->align);
    layout->is_complete = true;
    /* The methods of a record in a function are read when that has declared more. */
    if (is_local_scope(outside_records(layout->scope))) layout->scope->horizon = ++s->declared;
    complete_class(s, at, layout);
    layout->data_size = layout->lends_padding || layout->is_empty ? used : layout->size;
}
