/* The built-ins, as text. common.cuh says how the files here are divided into entries. */
#ifndef GJ_LIBRARY_H
#define GJ_LIBRARY_H

#include "../../base/base.h"

typedef enum EntryKind {
    ENTRY_DECLARATION,
    ENTRY_OWN_MACRO, /* for the library alone */
    ENTRY_MACRO,
    ENTRY_COMPILER_MACRO /* says which compiler this is */
} EntryKind;

typedef struct LibraryEntry {
    const char *name;
    const char *space;       /* its namespace, or NULL */
    const char *start;       /* within its first line */
    const char *const *line; /* that one; NULL if it is a family's, which ends with its bracket */
    uint8_t name_length, kind;
    uint16_t next; /* in its bucket of the index, counting from 1 */
} LibraryEntry;

/* The entries for a name, in order. `previous` is NULL at first. */
INTERNAL const LibraryEntry *next_library_entry(const char *name, size_t length,
                                                const LibraryEntry *previous);
INTERNAL void add_entry_text(Text *text, const LibraryEntry *entry);
INTERNAL Strings library_names(Arena *arena); /* that a kernel may use */

#endif
