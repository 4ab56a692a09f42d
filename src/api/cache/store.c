/* The cache's folder. It holds code that we run, so it must be the user's alone. Whatever goes
 * wrong here only means compiling without it. */
#include "../api.h"

/* The first digit of a name is its shelf. Each is trimmed by itself, so that a write looks at few
 * files. */
enum {
    STORE_BYTES = 256 << 20,
    SHELVES = 16,
    SHELF_BYTES = STORE_BYTES / SHELVES,
    NAME_DIGITS = 16
};

char *choose_cache_dir(const char *asked) {
    const char *base = asked ? asked : getenv("GPUJIT_CACHE_DIR"), *rest = "";
    if (!base && (base = environment("XDG_CACHE_HOME")) != NULL) rest = "/gpujit";
    if (!base && (base = environment("HOME")) != NULL) rest = "/.cache/gpujit";
    if (base && !*base) return NULL;
    return join_strings(base ? base : "/dev/null", rest);
}

static const char *stored_name(Arena *arena, uint64_t hash) {
    return format(arena, "%016" PRIx64 ".gj", hash);
}

bool store_read(const char *path, uint64_t hash, Text *entry) {
    FILE *file = open_private_file(path, stored_name(entry->arena, hash), SHELF_BYTES);
    return file && read_and_close(file, entry);
}

/* This includes the drafts that a killed writer left. */
static bool is_on_same_shelf(const char *name, const void *other) {
    return *name == *(const char *)other && strspn(name, "0123456789abcdef") == NAME_DIGITS &&
           after_prefix(name + NAME_DIGITS, ".gj");
}

void store_write(const char *path, uint64_t hash, const Text *entry) {
    const char *name = stored_name(entry->arena, hash);
    if (entry->length < SHELF_BYTES &&
        write_private_file(format(entry->arena, "%s", path), name, entry->data, entry->length))
        trim_private_files(path, SHELF_BYTES, is_on_same_shelf, name);
}
