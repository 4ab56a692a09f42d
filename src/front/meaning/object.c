/* Memory at compile time. An object keeps only the bytes up to the last that was written. */
#include "meaning.h"

enum { ADDRESS_BYTES = 8 };

uint64_t spot_bytes(Spot spot) {
    const Member *field = spot.bit_field;
    return field ? (field->first_bit + field->bits + 7) / 8 : data_size(spot.type);
}

static void *moved_to(Arena *arena, const void *old, size_t bytes, size_t room) {
    void *larger = arena_alloc(arena, room, 1);
    return old ? memcpy(larger, old, bytes) : larger;
}

static size_t link_bytes(uint64_t capacity) {
    return (capacity / ADDRESS_BYTES + 1) * sizeof(Link);
}

static void extend_object(const Token *at, Object *object, uint64_t length, bool needs_links) {
    Arena *arena = lexer_of(at)->arena;
    uint64_t old = object->capacity;
    if (length > MAX_INITIAL_BYTES)
        limit_at(at, "this initial value has too many bytes", MAX_INITIAL_BYTES);
    if (length > old) {
        object->capacity = min_size(max_size(length, 2 * old), object->size);
        object->bytes = moved_to(arena, object->bytes, old, object->capacity);
    }
    if (object->links ? length > old : needs_links)
        object->links =
            moved_to(arena, object->links, link_bytes(old), link_bytes(object->capacity));
    object->length = max_size(object->length, length);
}

/* The next address, from the word `*word` on, of which some byte is in the spot. */
static Link *next_link_in(Spot spot, uint64_t *word) {
    const Object *object = spot.object;
    uint64_t end = min_size(spot.offset + spot_bytes(spot), object->length);
    *word =
        max_size(*word, (spot.offset - min_size(spot.offset, ADDRESS_BYTES - 1)) / ADDRESS_BYTES);
    while (object->links && *word * ADDRESS_BYTES < end) {
        Link *link = &object->links[(*word)++];
        if (link->target && link->offset < end && link->offset + ADDRESS_BYTES > spot.offset)
            return link;
    }
    return NULL;
}

static void unlink_spot(Spot spot) {
    uint64_t word = 0;
    for (Link *link; (link = next_link_in(spot, &word)) != NULL;) link->target = NULL;
}

static uint64_t bytes_held(Spot spot) {
    uint64_t length = spot.object->length;
    return spot.offset < length ? min_size(spot_bytes(spot), length - spot.offset) : 0;
}

void clear_spot(Spot spot) {
    unlink_spot(spot);
    if (bytes_held(spot)) memset(spot.object->bytes + spot.offset, 0, bytes_held(spot));
}

static uint64_t read_bits(const uint8_t *bytes, const Member *field) {
    uint64_t value = 0, sign = (uint64_t)1 << (field->bits - 1);
    for (unsigned i = 0, bit = field->first_bit; i < field->bits; i++, bit++)
        value |= (uint64_t)(bytes[bit / 8] >> bit % 8 & 1) << i;
    return has_signed_fields(field->type) ? (value ^ sign) - sign : value;
}

bool read_spot(Spot spot, Scalar *value) {
    const Type *type = spot.type;
    uint8_t bytes[16] = {0};
    uint64_t word = 0, bits = 0;
    float single = 0;
    const Link *link = next_link_in(spot, &word);
    if (link &&
        (link->offset != spot.offset || type->size != ADDRESS_BYTES || type->kind == TYPE_FLOAT))
        return false;
    if (bytes_held(spot)) memcpy(bytes, spot.object->bytes + spot.offset, bytes_held(spot));
    memcpy(&bits, bytes, sizeof bits);
    memcpy(&single, bytes, sizeof single);
    *value = (Scalar){.target = link ? link->target : NULL};
    if (is_int128(type)) memcpy(&value->high, bytes + sizeof bits, sizeof bits);
    if (type->kind != TYPE_FLOAT)
        value->bits =
            as_type(type,
                    (Scalar){.bits = spot.bit_field ? read_bits(bytes, spot.bit_field) : bits})
                .bits;
    else if (is_narrow(type))
        value->real = widen_float((uint16_t)bits, type->fraction_bits);
    else if (type->size == 4)
        value->real = single;
    else
        memcpy(&value->real, bytes, sizeof value->real);
    return true;
}

static void write_bits(uint8_t *bytes, const Member *field, uint64_t value) {
    for (unsigned bit = field->first_bit; bit < field->first_bit + field->bits; bit++, value >>= 1)
        bytes[bit / 8] = (uint8_t)((bytes[bit / 8] & ~(1U << bit % 8)) | (value & 1) << bit % 8);
}

void write_spot(const Token *at, Spot spot, Scalar value) {
    const Type *type = spot.type;
    extend_object(at, spot.object, spot.offset + spot_bytes(spot), value.target != NULL);
    unlink_spot(spot);
    uint8_t *bytes = spot.object->bytes + spot.offset;
    if (value.target)
        spot.object->links[spot.offset / ADDRESS_BYTES] =
            (Link){.target = value.target, .offset = spot.offset};
    if (spot.bit_field)
        write_bits(bytes, spot.bit_field, value.bits);
    else if (type->kind != TYPE_FLOAT)
        memcpy(bytes, (uint64_t[]){value.bits, value.high}, type->size);
    else if (is_narrow(type))
        memcpy(bytes, &(uint16_t){narrow_float(value.real, type->fraction_bits)}, type->size);
    else if (type->size == 4)
        memcpy(bytes, &(float){(float)value.real}, type->size);
    else
        memcpy(bytes, &value.real, sizeof value.real);
}

void copy_spot(const Token *at, Spot to, Spot from) {
    if (to.object == from.object && to.offset == from.offset) return;
    from.type = to.type;
    uint64_t bytes = bytes_held(from), word = 0;
    clear_spot(to);
    if (!bytes) return;
    extend_object(at, to.object, to.offset + bytes, from.object->links != NULL);
    memmove(to.object->bytes + to.offset, from.object->bytes + from.offset, bytes);
    for (const Link *link; (link = next_link_in(from, &word)) != NULL;) {
        if (link->offset < from.offset || link->offset + ADDRESS_BYTES > from.offset + bytes)
            continue;
        uint64_t offset = to.offset + link->offset - from.offset;
        to.object->links[offset / ADDRESS_BYTES] = (Link){.target = link->target, .offset = offset};
    }
}
