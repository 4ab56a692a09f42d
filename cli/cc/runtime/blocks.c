/* Which memory a pointer belongs to, and how a message describes that. */
#include "runtime.h"

enum { REMEMBERED_FREES = 1024 };

static Block *blocks, freed[REMEMBERED_FREES]; /* the first are sorted */
static size_t block_count, free_count;

static size_t count_starting_by(const void *pointer) {
    size_t low = 0;
    for (size_t high = block_count; low < high;) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)blocks[middle].start <= (uintptr_t)pointer)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Block *block_before(const void *pointer) {
    size_t count = count_starting_by(pointer);
    return count ? &blocks[count - 1] : NULL;
}

const Block *block_after(const void *pointer) {
    size_t count = count_starting_by(pointer);
    return count < block_count ? &blocks[count] : NULL;
}

static bool holds(const Block *block, const void *pointer) {
    return block && (uintptr_t)pointer - (uintptr_t)block->start <= block->bytes;
}

/* What follows registered memory is the host's. */
const Block *block_at(const void *pointer) {
    const Block *block = block_before(pointer);
    return holds(block, pointer) && (block->kind != REGISTERED_MEMORY || room_from(block, pointer))
               ? block
               : NULL;
}

size_t room_from(const Block *block, const void *pointer) {
    return block->bytes - ((uintptr_t)pointer - (uintptr_t)block->start);
}

void add_block(Block block) {
    size_t place = count_starting_by(block.start);
    blocks = grown(blocks, block_count, sizeof block);
    memmove(blocks + place + 1, blocks + place, (block_count++ - place) * sizeof block);
    blocks[place] = block;
}

void remove_block(const Block *block) {
    size_t place = (size_t)(block - blocks);
    if (block->kind != REGISTERED_MEMORY) {
        Block *record = &freed[free_count++ % REMEMBERED_FREES];
        *record = *block;
        record->freed = place_of_call();
    }
    memmove(blocks + place, blocks + place + 1, (--block_count - place) * sizeof *block);
}

const Block *freed_block_at(const void *pointer) {
    for (size_t age = 1; age <= free_count && age <= REMEMBERED_FREES; age++)
        if (holds(&freed[(free_count - age) % REMEMBERED_FREES], pointer))
            return &freed[(free_count - age) % REMEMBERED_FREES];
    return NULL;
}

const char *text_of_block(const Block *block, char room[1024]) {
    static const char *const kinds[] = {"device memory", "managed memory", "pinned host memory",
                                        "registered host memory", "a device variable"};
    char place[512];
    snprintf(room, 1024, "%zu bytes of %s%s%s", block->bytes, kinds[block->kind],
             block->made.file ? " from " : "",
             block->made.file ? text_of_place(block->made, place) : "");
    return room;
}

const char *text_of_stranger(const void *pointer, char room[2048]) {
    enum { NEARBY_BYTES = 1 << 20 };
    const Block *gone = freed_block_at(pointer), *before = block_before(pointer);
    char block[1024], place[512];
    if (!pointer) return "NULL";
    if (name_of_twin(pointer))
        snprintf(room, 2048,
                 "the host's address of %s; use cudaMemcpyToSymbol or cudaGetSymbolAddress",
                 name_of_twin(pointer));
    else if (gone)
        snprintf(room, 2048, "in the %s, which were freed at %s", text_of_block(gone, block),
                 text_of_place(gone->freed, place));
    else if (before && before->kind == DEVICE_MEMORY && -room_from(before, pointer) < NEARBY_BYTES)
        snprintf(room, 2048, "%zu bytes past the end of the %s", -room_from(before, pointer),
                 text_of_block(before, block));
    else
        return "a host pointer, or one that was never set";
    return room;
}
