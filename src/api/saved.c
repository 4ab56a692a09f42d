/* The bytes of a saved module: a header, and then records. */
#include "saved.h"

#define SAVED_MAGIC "\211GJM\r\n\032\n"

enum { SAVED_VERSION = 1 };

typedef struct SavedHeader {
    char magic[8];
    uint64_t version, bytes, checksum;
} SavedHeader;

/* FNV-1a. It is part of the format, which hash_bytes is not. */
static uint64_t saved_checksum(Bytes whole) {
    uint64_t sum = 0xCBF29CE484222325;
    for (size_t i = sizeof(SavedHeader); i < whole.length; i++)
        sum = (sum ^ (unsigned char)whole.start[i]) * 0x100000001B3;
    return sum;
}

bool is_saved_module(const char *start) { return after_prefix(start, "\211GJM") != NULL; }

size_t saved_length(const char *start) {
    SavedHeader header;
    if (!after_prefix(start, SAVED_MAGIC)) return strlen(start);
    memcpy(&header, start, sizeof header);
    return header.bytes > UINT32_MAX ? sizeof header : max_size(header.bytes, sizeof header);
}

static NORETURN void refuse_saved(Arena *arena, const char *name, const char *why) {
    arena_escape(arena, fail(GJ_ERROR_COMPILE, "%s: error: this saved module %s", name, why));
}

static void check_saved_header(Arena *arena, const char *name, Bytes bytes) {
    SavedHeader header;
    if (bytes.length < sizeof header) refuse_saved(arena, name, "is cut short");
    memcpy(&header, bytes.start, sizeof header);
    if (memcmp(header.magic, SAVED_MAGIC, sizeof header.magic) != 0)
        refuse_saved(arena, name, "is damaged; was it copied as text?");
    if (header.version > SAVED_VERSION)
        refuse_saved(arena, name,
                     format(arena,
                            "has version %" PRIu64
                            " of the format, so it needs a newer gpujit than " GJ_VERSION,
                            header.version));
    if (header.bytes > bytes.length)
        refuse_saved(arena, name,
                     format(arena, "is cut short: it has %zu of %" PRIu64 " bytes", bytes.length,
                            header.bytes));
    if (!header.version || header.bytes < bytes.length || header.checksum != saved_checksum(bytes))
        refuse_saved(arena, name, "is damaged: its checksum is wrong");
}

/* NULL if the rest does not begin with one. */
static Bytes take_field(Bytes *rest) {
    uint64_t length = 0;
    if (rest->length <= sizeof length) return (Bytes){0};
    memcpy(&length, rest->start, sizeof length);
    Bytes field = {rest->start + sizeof length, length};
    if (length >= rest->length - sizeof length || field.start[length]) return (Bytes){0};
    *rest = (Bytes){field.start + length + 1, rest->length - sizeof length - length - 1};
    return field;
}

const SavedRecord *read_records(Arena *arena, const char *name, Bytes bytes) {
    LIST(SavedRecord) records = {0};
    check_saved_header(arena, name, bytes);
    for (Bytes rest = {bytes.start + sizeof(SavedHeader), bytes.length - sizeof(SavedHeader)};
         rest.length;) {
        SavedRecord record = {.tag = take_field(&rest).start};
        record.value = take_field(&rest);
        if (!record.tag || !record.value.start) refuse_saved(arena, name, "is damaged");
        PUSH(arena, records, record);
    }
    PUSH(arena, records, (SavedRecord){0});
    return records.items;
}

static void put_field(Text *text, Bytes field) {
    text_bytes(text, &(uint64_t){field.length}, sizeof(uint64_t));
    text_bytes(text, field.start, field.length);
    text_bytes(text, "", 1);
}

void begin_records(Text *text) {
    text_bytes(text, &(SavedHeader){.version = 0}, sizeof(SavedHeader));
}

void add_record(Text *text, const char *tag, Bytes value) {
    put_field(text, (Bytes){tag, strlen(tag)});
    put_field(text, value);
}

void add_text_record(Text *text, const char *tag, const char *value) {
    if (value) add_record(text, tag, (Bytes){value, strlen(value)});
}

void end_records(Text *text) {
    SavedHeader header = {{0}, SAVED_VERSION, text->length, saved_checksum(bytes_of(text))};
    memcpy(header.magic, SAVED_MAGIC, sizeof header.magic);
    memcpy(text->data, &header, sizeof header);
}
