/* The format of a saved module; docs/shipping.md describes it. */
#ifndef GJ_SAVED_H
#define GJ_SAVED_H

#include "../base/base.h"

#ifndef GJ_BUILD_ID
#define GJ_BUILD_ID __DATE__ __TIME__
#endif

/* Programs and code have the layout of one build, so no other uses them. */
#define SAVED_BUILD GJ_VERSION " " GJ_BUILD_ID

typedef struct SavedRecord {
    const char *tag; /* NULL after the last */
    Bytes value;     /* followed by a NUL */
} SavedRecord;

static inline bool has_tag(const SavedRecord *record, const char *tag) {
    return record->tag && equal(record->tag, tag);
}

INTERNAL bool is_saved_module(const char *start);
INTERNAL size_t saved_length(const char *start); /* as its header says */
/* Escapes unless it is whole, and of a version that we know. The records point into the bytes. */
INTERNAL const SavedRecord *read_records(Arena *arena, const char *name, Bytes bytes);

INTERNAL void begin_records(Text *text);
INTERNAL void add_record(Text *text, const char *tag, Bytes value);
INTERNAL void add_text_record(Text *text, const char *tag, const char *value); /* unless NULL */
INTERNAL void end_records(Text *text);

#endif
