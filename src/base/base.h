/* What every other part uses: memory, text, maps and errors. */
#ifndef GJ_BASE_H
#define GJ_BASE_H

#include "os/os.h"

#include "../../gpujit.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define NORETURN __attribute__((noreturn))
#define PRINTF_LIKE(index) __attribute__((format(printf, (index), (index) + 1)))

static inline size_t min_size(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t max_size(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t round_up(size_t n, size_t step) { return (n + step - 1) / step * step; }
static inline bool is_digit(int c) { return c >= '0' && c <= '9'; }
static inline bool is_letter(int c) { return ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_'; }
static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

/* error.c */

/* Sets the calling thread's last error and returns its status. */
INTERNAL gj_status fail(gj_status status, const char *pattern, ...) PRINTF_LIKE(2);
INTERNAL gj_status fail_with(const gj_error *error);
INTERNAL gj_status fail_out_of_memory(void);
INTERNAL gj_status fail_null_handle(const char *function, const char *handle);

/* A copy in one block, to be kept for later or handed to another thread. Never NULL. */
INTERNAL gj_error *error_copy(const gj_error *error);
INTERNAL void error_free(gj_error *error);
/* Moves the last error out of the calling thread, and back in. Either may be NULL. */
INTERNAL gj_error *error_take(void);
INTERNAL gj_status error_give(gj_error *error);

/* arena.c: memory that is freed all at once. Allocation cannot fail: it leaves through the
 * enclosing arena_run instead. */

typedef struct Arena {
    struct ArenaChunk *chunks, *spares;
    char *next;
    size_t left;
    jmp_buf *escape;
} Arena;

INTERNAL gj_status arena_run(Arena *arena, void (*body)(void *), void *data);
/* The same, on a stack deep enough for LLVM however small the caller's is. */
INTERNAL gj_status run_on_deep_stack(Arena *arena, void (*body)(void *), void *data);
INTERNAL NORETURN void arena_escape(Arena *arena, gj_status status);
INTERNAL void *arena_alloc(Arena *arena, size_t count, size_t size); /* zeroed */
INTERNAL void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size);
INTERNAL void arena_empty(Arena *arena); /* keeps some of its memory for the next use */
INTERNAL void arena_free(Arena *arena);

#define NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
#define COPY_OF(arena, type, model) ((type *)memcpy(NEW(arena, type, 1), model, sizeof(type)))

/* A growing array. The pushed value must not itself push to the same list. */
#define LIST(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }
#define END_OF(list) \
    ((list).count ? (list).items + (list).count : (list).items) /* which may be NULL */
#define PUSH(arena, list, ...) \
    do { \
        (list).items = \
            arena_grow(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items); \
        (list).items[(list).count] = (__VA_ARGS__); \
        (list).count++; \
    } while (0)

/* text.c */

/* A growing string. Start one as {.arena = arena}. */
typedef struct Text {
    Arena *arena;
    char *data;
    size_t length, capacity;
} Text;

typedef LIST(const char *) Strings;

typedef struct Bytes {
    const char *start;
    size_t length;
} Bytes;

INTERNAL void text_reserve(Text *text, size_t extra);
INTERNAL void text_bytes(Text *text, const void *bytes, size_t length);
INTERNAL void text_add(Text *text, const char *pattern, ...) PRINTF_LIKE(2);
INTERNAL void text_add_list(Text *text, const char *pattern, va_list args);
INTERNAL const char *text_string(const Text *text);
static inline Bytes bytes_of(const Text *text) { return (Bytes){text_string(text), text->length}; }
INTERNAL char *format(Arena *arena, const char *pattern, ...) PRINTF_LIKE(2);
INTERNAL char *copy_bytes(Arena *arena, const void *bytes, size_t length); /* adds a NUL */
INTERNAL char *join_strings(const char *a, const char *b);    /* from malloc; NULL without memory */
INTERNAL const char *after_byte_order_mark(const char *text); /* or all of it */
INTERNAL bool equal(const char *a, const char *b);
INTERNAL bool ends_with(const char *text, const char *suffix);
INTERNAL const char *after_prefix(const char *text, const char *prefix); /* NULL without it */
INTERNAL bool is_listed(const char *word, const char *space_separated);

/* map.c: hash tables keyed by pointers or by names; one table uses one kind. Names are not
 * copied. Start one as {.arena = arena}. */

typedef struct Map {
    Arena *arena;
    struct MapSlot *slots;
    size_t count, capacity;
} Map;

INTERNAL uint64_t hash_bytes(const void *bytes, size_t length);
INTERNAL void map_reserve(Map *empty, size_t count); /* a power of two */
INTERNAL void *map_get(const Map *map, const void *key);
INTERNAL void map_put(Map *map, const void *key, void *value);
INTERNAL bool map_add(Map *set, void *key); /* false if it was there */
INTERNAL void *map_get_name(const Map *map, const char *name, size_t length);
INTERNAL void map_put_name(Map *map, const char *name, size_t length, void *value);

/* narrow.c: 16-bit floats, which are told apart by the bits of their fraction. */

enum { HALF_FRACTION_BITS = 10, BFLOAT_FRACTION_BITS = 7 };

INTERNAL uint16_t narrow_float(double value, int fraction_bits); /* the nearest */
INTERNAL double widen_float(uint16_t bits, int fraction_bits);

/* What a GPU makes of a float or a double, for an integer of 32 or 64 bits. */
INTERNAL uint64_t real_to_integer(double real, bool is_double, unsigned bits, bool is_signed);
/* It makes zero of a float's NaN for 32 bits, and otherwise a one in the top bit alone. */
static inline bool nan_gives_top_bit(bool is_double, unsigned bits) {
    return bits == 64 || (bits == 32 && is_double);
}

/* file.c */

INTERNAL bool read_file(const char *path, Text *into); /* false with errno set */
INTERNAL bool read_and_close(FILE *file, Text *into);
/* Changes when the file does; "" unless it is a regular file. */
INTERNAL const char *file_stamp(Arena *arena, const char *path);

#endif
