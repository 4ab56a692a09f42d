/* Reads, writes and copies what is in memory. */
#include "emit.h"

Place natural_place(const char *address, const Type *type) {
    return (Place){.address = address, .type = type, .align = type_align(type)};
}

Place place_within(Emitter *e, Place whole, uint64_t offset, const Type *type) {
    Place part = {.address = whole.address, .type = type, .align = whole.align};
    if (!offset) return part;
    part.align = (unsigned)min_size(whole.align, offset & -offset);
    part.address = emit_value(e, NULL, "getelementptr inbounds i8, ptr %s, i64 %" PRIu64,
                              whole.address, offset);
    return part;
}

static const char *volatile_word(Place place) {
    return place.type->qualifiers & QUALIFIER_VOLATILE ? "volatile " : "";
}

/* LLVM assumes a scalar's natural alignment, and less text is quicker to write and to read. */
static const char *align_words(Emitter *e, Place place) {
    bool is_natural = !place.bit_field && place.align == place.type->size && place.align <= 8;
    return is_natural ? "" : format(e->arena, ", align %u", place.align);
}

static const char *load_as(Emitter *e, const Token *at, Place place, const char *type) {
    return emit_value(e, at, "load %s%s, ptr %s%s", volatile_word(place), type, place.address,
                      align_words(e, place));
}

static void store_as(Emitter *e, const Token *at, Place place, const char *type,
                     const char *value) {
    emit(e, at, "store %s%s %s, ptr %s%s", volatile_word(place), type, value, place.address,
         align_words(e, place));
}

static const char *resize(Emitter *e, const char *value, unsigned from, unsigned to,
                          bool is_signed) {
    if (from == to) return value;
    const char *widening = is_signed ? "sext" : "zext";
    return emit_value(e, NULL, "%s i%u %s to i%u", to < from ? "trunc" : widening, from, value, to);
}

/* A bit-field is reached through just the bytes that hold it. */
static unsigned span_bits(const Member *field) {
    return (unsigned)round_up(field->first_bit + field->bits, 8);
}

static const char *field_value(Emitter *e, Place place, const char *bits) {
    const Type *type = place.type;
    return resize(e, bits, place.bit_field->bits, type->kind == TYPE_BOOL ? 1 : type->size * 8,
                  has_signed_fields(type));
}

static const char *load_bit_field(Emitter *e, const Token *at, Place place) {
    const Member *field = place.bit_field;
    unsigned span = span_bits(field);
    const char *bytes = load_as(e, at, place, format(e->arena, "i%u", span));
    const char *low = emit_value(e, NULL, "lshr i%u %s, %u", span, bytes, field->first_bit);
    return field_value(e, place, resize(e, low, span, field->bits, false));
}

static const char *store_bit_field(Emitter *e, const Token *at, Place place, const char *value) {
    const Member *field = place.bit_field;
    unsigned span = span_bits(field);
    const char *type = format(e->arena, "i%u", span);
    const char *bits = resize(e, value, place.type->kind == TYPE_BOOL ? 1 : place.type->size * 8,
                              field->bits, false);
    const char *mask = emit_value(e, NULL, "shl %s %s, %u", type,
                                  resize(e, "-1", field->bits, span, false), field->first_bit);
    const char *fresh = emit_value(e, NULL, "shl %s %s, %u", type,
                                   resize(e, bits, field->bits, span, false), field->first_bit);
    const char *others = emit_value(e, NULL, "xor %s %s, -1", type, mask);
    const char *kept =
        emit_value(e, NULL, "and %s %s, %s", type, load_as(e, at, place, type), others);
    store_as(e, at, place, type, emit_value(e, NULL, "or %s %s, %s", type, kept, fresh));
    return field_value(e, place, bits);
}

const char *emit_load(Emitter *e, const Token *at, Place place) {
    if (place.bit_field) return load_bit_field(e, at, place);
    if (!is_scalar(place.type)) return place.address;
    if (place.type->kind != TYPE_BOOL) return load_as(e, at, place, ir_type(place.type));
    return emit_value(e, NULL, "icmp ne i8 %s, 0", load_as(e, at, place, "i8"));
}

static void emit_memcpy(Emitter *e, const Token *at, Place to, Place from, uint64_t bytes,
                        const char *metadata) {
    if (!bytes) return;
    declare_external(e, "void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)");
    emit(e, at,
         "call void @llvm.memcpy.p0.p0.i64(ptr align %u %s, ptr align %u %s, i64 %" PRIu64
         ", i1 %s)%s",
         to.align, to.address, from.align, from.address, bytes,
         *volatile_word(to) || *volatile_word(from) ? "true" : "false", metadata);
}

/* Whether each of its bytes belongs to a value. */
static bool is_dense(const Type *type) {
    if (type->kind == TYPE_ARRAY) return is_dense(type->base);
    if (type->kind != TYPE_RECORD) return true;
    uint64_t bytes = 0;
    for (size_t i = 0; i < type->layout->members.count; i++) {
        const Member *member = &type->layout->members.items[i];
        if (member->bits || !is_dense(member->type)) return false;
        bytes += type_size(member->type);
    }
    return bytes == type_size(type) && !type->layout->is_union;
}

static bool has_separate_members(const Type *type) {
    bool are_separate = type->kind == TYPE_RECORD && !type->layout->is_union;
    for (size_t i = 0; are_separate && i < type->layout->members.count; i++)
        are_separate = !type->layout->members.items[i].bits;
    return are_separate;
}

static bool has_few_records(const Type *type) {
    return type->kind == TYPE_ARRAY && !is_arithmetic(type->base) && type_size(type) <= 1024;
}

void emit_copy(Emitter *e, const Token *at, Place to, Place from) {
    bool shows_reals = e->unit->shows_reals;
    if (shows_reals && to.type->kind == TYPE_FLOAT) {
        emit_store(e, at, to, emit_load(e, at, from));
        return;
    }
    if (shows_reals && has_few_records(to.type)) {
        const Type *element = to.type->base;
        for (uint64_t offset = 0; offset < type_size(to.type); offset += type_size(element))
            emit_copy(e, at, place_within(e, to, offset, element),
                      place_within(e, from, offset, element));
        return;
    }
    bool is_tagged = e->unit->copies_members && is_dense(to.type) &&
                     !(shows_reals && has_separate_members(to.type));
    if (is_tagged || !(e->unit->copies_members || shows_reals) || !has_separate_members(to.type)) {
        emit_memcpy(e, at, to, from, data_size(to.type), is_tagged ? ", !gj.members !{}" : "");
        return;
    }
    for (size_t i = 0; i < to.type->layout->members.count; i++) {
        const Member *member = &to.type->layout->members.items[i];
        emit_copy(e, at, place_within(e, to, member->offset, member->type),
                  place_within(e, from, member->offset, member->type));
    }
}

/* Returns the value that the place then has. */
const char *emit_store(Emitter *e, const Token *at, Place place, const char *value) {
    if (place.bit_field) return store_bit_field(e, at, place, value);
    if (place.type->kind == TYPE_BOOL)
        store_as(e, at, place, "i8", resize(e, value, 1, 8, false));
    else
        store_as(e, at, place, ir_type(place.type), value);
    return value;
}

void emit_clear(Emitter *e, const Token *at, Place place) {
    if (!data_size(place.type)) return;
    declare_external(e, "void @llvm.memset.p0.i64(ptr, i8, i64, i1)");
    emit(e, at, "call void @llvm.memset.p0.i64(ptr align %u %s, i8 0, i64 %" PRIu64 ", i1 false)",
         place.align, place.address, data_size(place.type));
}
