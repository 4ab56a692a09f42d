/* Finds a name's entries in the library, through an index that is made once for the process. */
#include "library.h"

/* Each file is a line to a string, and ends with NULL. */
static const char *const compiler_macro_lines[] = {
#include "compiler_macros.inc"
    NULL};

static const char *const macro_lines[] = {
#include "c_macros.inc"
#include "cuda_macros.inc"
    NULL};

static const char *const declaration_lines[] = {
#include "atomics.inc"
#include "common.inc"
#include "complex.inc"
#include "groups.inc"
#include "half_math.inc"
#include "half_types.inc"
#include "intrinsics.inc"
#include "lanes.inc"
#include "libc.inc"
#include "math.inc"
#include "objects.inc"
#include "random.inc"
#include "textures.inc"
#include "traits.inc"
#include "types.inc"
#include "utility.inc"
#include "warps.inc"
    NULL};

#ifdef __aarch64__
#define MACROS_OF_OTHER_HOSTS "__x86_64__ __x86_64 __amd64__ __amd64"
#else
#define MACROS_OF_OTHER_HOSTS "__aarch64__"
#endif

enum { MOST_ENTRIES = 4096, BUCKETS = 2048 };

static LibraryEntry library_entries[MOST_ENTRIES];
static size_t library_entry_count;
static const char *indexed_space;
static uint16_t first_in_bucket[BUCKETS], last_in_bucket[BUCKETS];

static size_t word_length(const char *text) {
    size_t length = 0;
    while (is_letter(text[length]) || is_digit(text[length])) length++;
    return length;
}

static void add_library_entry(EntryKind kind, const char *name, const char *start,
                              const char *const *line) {
    size_t length = word_length(name), bucket = hash_bytes(name, length) % BUCKETS;
    if (library_entry_count == MOST_ENTRIES) return; /* the tests use the last ones */
    library_entries[library_entry_count++] = (LibraryEntry){.name = name,
                                                            .space = indexed_space,
                                                            .start = start,
                                                            .line = line,
                                                            .name_length = (uint8_t)length,
                                                            .kind = (uint8_t)kind};
    uint16_t *link = last_in_bucket[bucket] ? &library_entries[last_in_bucket[bucket] - 1].next
                                            : &first_in_bucket[bucket];
    *link = last_in_bucket[bucket] = (uint16_t)library_entry_count;
}

static bool starts_family(const char *text) {
    return *text >= 'A' && *text <= 'Z' && text[word_length(text)] == '(';
}

static const char *after_family(const char *text) {
    text = strchr(text, '(');
    for (int depth = 0; (depth += (*text == '(') - (*text == ')')) != 0;) text++;
    return text + 1;
}

static const char *after_angle(const char *text) {
    for (int depth = 0; (depth += (*text == '<') - (*text == '>')) != 0;) text++;
    return text + 1;
}

/* A class's name; or else the first word outside angles that a bracket, an = or the end follows. */
static const char *declared_name(const char *line) {
    for (const char *at = line;;
         at = *at == '<' ? after_angle(at) : at + max_size(word_length(at), 1)) {
        const char *after = at + word_length(at), *tag = after_prefix(at, "struct ");
        if (tag && tag[word_length(tag)] != '(') return tag;
        if (after > at && strchr("({=;", after[*after == ' '])) return at;
    }
}

static bool continues_entry(const char *line) { return *line == ' ' || *line == '}'; }

static void index_lines(const char *const *lines, EntryKind macro_kind) {
    for (; *lines; lines++) {
        const char *at = *lines, *macro = after_prefix(at, "#define ");
        if (after_prefix(at, "#in")) indexed_space = after_prefix(at, "#in ");
        if (!*at || *at == '/' || continues_entry(at) || (*at == '#' && !macro)) continue;
        if (macro)
            add_library_entry(macro_kind, macro, macro, lines);
        else if (!starts_family(at))
            add_library_entry(ENTRY_DECLARATION, declared_name(at), at, lines);
        for (; starts_family(at); at = after_family(at), at += *at == ' ')
            add_library_entry(ENTRY_DECLARATION, strchr(at, '(') + 1, at, NULL);
    }
}

static void index_library(void) {
    index_lines(compiler_macro_lines, ENTRY_COMPILER_MACRO);
    index_lines(macro_lines, ENTRY_MACRO);
    index_lines(declaration_lines, ENTRY_OWN_MACRO);
}

const LibraryEntry *next_library_entry(const char *name, size_t length,
                                       const LibraryEntry *previous) {
    static Once once = NOT_YET_RUN;
    run_once(&once, index_library);
    size_t number = previous ? previous->next : first_in_bucket[hash_bytes(name, length) % BUCKETS];
    for (; number; number = library_entries[number - 1].next) {
        const LibraryEntry *entry = &library_entries[number - 1];
        if (entry->name_length != length || memcmp(entry->name, name, length) != 0) continue;
        return entry->kind == ENTRY_COMPILER_MACRO && is_listed(name, MACROS_OF_OTHER_HOSTS)
                   ? NULL
                   : entry;
    }
    return NULL;
}

void add_entry_text(Text *text, const LibraryEntry *entry) {
    const char *end =
        entry->line ? entry->start + strlen(entry->start) : after_family(entry->start);
    bool is_wrapped = entry->space && entry->kind == ENTRY_DECLARATION;
    if (is_wrapped) text_add(text, "namespace %s { ", entry->space);
    text_bytes(text, entry->start, (size_t)(end - entry->start));
    for (size_t i = 1; entry->line && entry->line[i] && continues_entry(entry->line[i]); i++)
        text_add(text, "\n%s", entry->line[i]);
    text_add(text, is_wrapped ? "\n}\n" : "\n");
}

Strings library_names(Arena *arena) {
    Strings names = {0};
    for (size_t i = 0; i < library_entry_count; i++) {
        const LibraryEntry *entry = &library_entries[i];
        if (entry->kind != ENTRY_OWN_MACRO && !entry->space && !after_prefix(entry->name, "__gj"))
            PUSH(arena, names, copy_bytes(arena, entry->name, entry->name_length));
    }
    return names;
}
