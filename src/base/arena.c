/* Arenas, and the boundary at which a failure deep inside a compilation is caught. */
#include "base.h"

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t bytes;
} ArenaChunk;

enum { ARENA_ALIGNMENT = 16, FIRST_CHUNK_BYTES = 4096, LARGEST_CHUNK_BYTES = 1 << 16 };

gj_status arena_run(Arena *arena, void (*body)(void *), void *data) {
    jmp_buf escape;
    jmp_buf *const outer = arena->escape;
    arena->escape = &escape;
    if (setjmp(escape)) {
        arena->escape = outer;
        return gj_last_error()->status;
    }
    body(data);
    arena->escape = outer;
    return GJ_OK;
}

/* The status comes from fail(), which has already stored the message. */
void arena_escape(Arena *arena, gj_status status) { longjmp(*arena->escape, (int)status); }

#ifdef __has_feature
#define HAS_FEATURE(name) __has_feature(name)
#else
#define HAS_FEATURE(name) 0
#endif

static size_t next_chunk_bytes(const Arena *arena) {
#if defined(__SANITIZE_ADDRESS__) || HAS_FEATURE(address_sanitizer)
    (void)arena;
    return 0; /* A chunk for each allocation lets the sanitizer see overruns. */
#else
    if (!arena->chunks) return FIRST_CHUNK_BYTES;
    return min_size(arena->chunks->bytes * 2, LARGEST_CHUNK_BYTES);
#endif
}

static void add_chunk(Arena *arena, size_t at_least) {
    size_t bytes = max_size(at_least, next_chunk_bytes(arena));
    ArenaChunk *chunk = arena->spares;
    if (chunk && bytes <= chunk->bytes) {
        arena->spares = chunk->previous;
        bytes = chunk->bytes;
        memset(chunk + 1, 0, bytes);
    } else {
        chunk = calloc(1, sizeof *chunk + bytes);
    }
    if (!chunk) arena_escape(arena, fail_out_of_memory());
    *chunk = (ArenaChunk){arena->chunks, bytes};
    arena->chunks = chunk;
    arena->next = (char *)(chunk + 1);
    arena->left = bytes;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        arena_escape(arena, fail_out_of_memory());
    bytes = round_up(max_size(bytes, 1), ARENA_ALIGNMENT);
    if (bytes > arena->left) add_chunk(arena, bytes);
    void *memory = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return memory;
}

void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity) return items;
    size_t larger = max_size(4, count * 2);
    void *moved = arena_alloc(arena, larger, size);
    if (count) memcpy(moved, items, count * size);
    *capacity = larger;
    return moved;
}

static void free_chunks(ArenaChunk *chunk) {
    for (ArenaChunk *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
}

void arena_empty(Arena *arena) {
    enum { MOST_SPARES = 16 };
    ArenaChunk *spares = arena->spares;
    size_t count = 0;
    for (const ArenaChunk *spare = spares; spare; spare = spare->previous) count++;
    for (ArenaChunk *chunk = arena->chunks, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        bool is_kept = chunk->bytes == LARGEST_CHUNK_BYTES && count++ < MOST_SPARES;
        chunk->previous = spares;
        if (is_kept)
            spares = chunk;
        else
            free(chunk);
    }
    *arena = (Arena){.spares = spares};
}

void arena_free(Arena *arena) {
    free_chunks(arena->chunks);
    free_chunks(arena->spares);
    *arena = (Arena){0};
}

typedef struct DeepCall {
    Arena *arena;
    void (*body)(void *);
    void *data;
} DeepCall;

static void *make_deep_call(void *data) {
    DeepCall *call = data;
    return arena_run(call->arena, call->body, call->data) ? error_take() : NULL;
}

gj_status run_on_deep_stack(Arena *arena, void (*body)(void *), void *data) {
    DeepCall call = {arena, body, data};
    HostThread thread;
    if (!start_thread(&thread, make_deep_call, &call))
        return fail(GJ_ERROR_MEMORY, "cannot start a thread to compile on");
    gj_error *error = join_thread(thread);
    return error ? error_give(error) : GJ_OK;
}
