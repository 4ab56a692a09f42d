/* Strings. */
#include "base.h"

void text_reserve(Text *text, size_t extra) {
    if (text->length + extra < text->capacity) return;
    size_t capacity = round_up(max_size(text->length + extra + 1, text->capacity * 2), 16);
    char *data = NEW(text->arena, char, capacity);
    if (text->length) memcpy(data, text->data, text->length);
    text->data = data;
    text->capacity = capacity;
}

void text_bytes(Text *text, const void *bytes, size_t length) {
    text_reserve(text, length);
    if (length) memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = 0;
}

void text_add_list(Text *text, const char *pattern, va_list args) {
    text_reserve(text, 31);
    for (;;) {
        size_t room = text->capacity - text->length;
        va_list copy;
        va_copy(copy, args);
        int length = vsnprintf(text->data + text->length, room, pattern, copy);
        va_end(copy);
        if (length < 0) arena_escape(text->arena, fail_out_of_memory());
        if ((size_t)length < room) {
            text->length += (size_t)length;
            return;
        }
        text_reserve(text, (size_t)length);
    }
}

void text_add(Text *text, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    text_add_list(text, pattern, args);
    va_end(args);
}

const char *text_string(const Text *text) { return text->data ? text->data : ""; }

char *format(Arena *arena, const char *pattern, ...) {
    Text text = {.arena = arena};
    va_list args;
    va_start(args, pattern);
    text_add_list(&text, pattern, args);
    va_end(args);
    return text.data;
}

char *copy_bytes(Arena *arena, const void *bytes, size_t length) {
    char *copy = NEW(arena, char, length + 1);
    if (length) memcpy(copy, bytes, length);
    return copy;
}

char *join_strings(const char *a, const char *b) {
    size_t bytes = strlen(a) + strlen(b) + 1;
    char *joined = malloc(bytes);
    if (joined) snprintf(joined, bytes, "%s%s", a, b);
    return joined;
}

const char *after_byte_order_mark(const char *text) {
    const char *rest = after_prefix(text, "\xEF\xBB\xBF");
    return rest ? rest : text;
}

bool equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && equal(text + length - suffix_length, suffix);
}

const char *after_prefix(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool is_listed(const char *word, const char *space_separated) {
    size_t length = strlen(word);
    for (const char *at = space_separated; *at; at += *at == ' ') {
        size_t listed = strcspn(at, " ");
        if (listed == length && memcmp(at, word, length) == 0) return true;
        at += listed;
    }
    return false;
}
