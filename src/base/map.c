/* Hash tables with open addressing. */
#include "base.h"

typedef struct MapSlot {
    const void *key;
    size_t length; /* of a name, or BY_ADDRESS */
    uint64_t hash;
    void *value;
} MapSlot;

#define BY_ADDRESS SIZE_MAX

/* FNV-1a, with the high half folded in because tables use the low bits. */
uint64_t hash_bytes(const void *bytes, size_t length) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
    return hash ^ hash >> 32;
}

static MapSlot address_key(const void *key, void *value) {
    return (MapSlot){key, BY_ADDRESS, (uint64_t)(uintptr_t)key * 0x9e3779b97f4a7c15U >> 32, value};
}

static MapSlot name_key(const char *name, size_t length, void *value) {
    return (MapSlot){name, length, hash_bytes(name, length), value};
}

static bool same_key(const MapSlot *a, const MapSlot *b) {
    if (a->hash != b->hash || a->length != b->length) return false;
    return a->length == BY_ADDRESS ? a->key == b->key : memcmp(a->key, b->key, a->length) == 0;
}

static MapSlot *find_slot(const Map *map, const MapSlot *key) {
    for (size_t i = key->hash;; i++) {
        MapSlot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->key || same_key(slot, key)) return slot;
    }
}

static void grow_map(Map *map) {
    Map larger = *map;
    larger.capacity = max_size(16, map->capacity * 2);
    larger.slots = NEW(map->arena, MapSlot, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key) *find_slot(&larger, &map->slots[i]) = map->slots[i];
    *map = larger;
}

void map_reserve(Map *empty, size_t count) {
    empty->capacity = 2 * count;
    empty->slots = NEW(empty->arena, MapSlot, empty->capacity);
}

static void *get_value(const Map *map, MapSlot key) {
    return map->count ? find_slot(map, &key)->value : NULL;
}

static void put_value(Map *map, MapSlot entry) {
    if (map->count * 3 >= map->capacity * 2) grow_map(map);
    MapSlot *slot = find_slot(map, &entry);
    map->count += !slot->key;
    *slot = entry;
}

void *map_get(const Map *map, const void *key) { return get_value(map, address_key(key, NULL)); }

void map_put(Map *map, const void *key, void *value) { put_value(map, address_key(key, value)); }

bool map_add(Map *set, void *key) {
    if (map_get(set, key)) return false;
    map_put(set, key, key);
    return true;
}

void *map_get_name(const Map *map, const char *name, size_t length) {
    return get_value(map, name_key(name, length, NULL));
}

void map_put_name(Map *map, const char *name, size_t length, void *value) {
    put_value(map, name_key(name, length, value));
}
