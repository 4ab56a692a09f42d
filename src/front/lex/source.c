/* Source text as editors save it, and positions in it. */
#include "lex.h"

static size_t line_break_length(const char *at, const char *end) {
    if (at < end && *at == '\r') return at + 1 < end && at[1] == '\n' ? 2 : 1;
    return at < end && *at == '\n';
}

/* Like other compilers, this forgives spaces between the backslash and the end of the line. */
static size_t splice_length(const char *at, const char *end) {
    if (*at != '\\') return 0;
    const char *next = at + 1;
    while (next < end && (*next == ' ' || *next == '\t')) next++;
    size_t ending = line_break_length(next, end);
    return ending ? (size_t)(next - at) + ending : 0;
}

static NORETURN void refuse_source(Lexer *lx, const char *path, const char *why) {
    arena_escape(lx->arena, fail(GJ_ERROR_COMPILE, "%s: error: %s", path, why));
}

static void check_encoding(Lexer *lx, const char *path, const char *bytes, size_t length) {
    if (length > MAX_SOURCE_BYTES)
        refuse_source(lx, path,
                      format(lx->arena, "the source has %zu bytes, but the limit is %d", length,
                             MAX_SOURCE_BYTES));
    bool marked = after_prefix(bytes, "\xFF\xFE") || after_prefix(bytes, "\xFE\xFF");
    if (marked || (length >= 4 && (!bytes[0] != !bytes[1]) && !bytes[0] == !bytes[2]))
        refuse_source(lx, path, "this file is UTF-16; save it as UTF-8");
    if (memchr(bytes, 0, length)) refuse_source(lx, path, "this is not text: it has a NUL byte");
}

Source *new_source(Lexer *lx, const char *path, const char *bytes, size_t length) {
    while (length && (bytes[length - 1] == 0 || bytes[length - 1] == 0x1A) && *bytes != '\xFF' &&
           (length < 3 || bytes[1]))
        length--; /* a length that counted the NUL, or DOS's end of file */
    check_encoding(lx, path, bytes, length);
    const char *end = bytes + length;
    bytes = after_byte_order_mark(bytes);
    char *text = NEW(lx->arena, char, length + 4);
    Source *source = NEW(lx->arena, Source, 1);
    *source = (Source){.lexer = lx, .path = path, .text = text};
    PUSH(lx->arena, source->line_starts, 0);
    for (uint32_t used = 0; bytes < end;) {
        size_t ending = line_break_length(bytes, end), splice = splice_length(bytes, end);
        if (!splice) text[used++] = (char)(ending ? '\n' : *bytes);
        if (ending || splice) PUSH(lx->arena, source->line_starts, used);
        bytes += max_size(1, ending + splice);
    }
    return source;
}

gj_frame position_in(const Source *source, uint32_t offset) {
    size_t low = 0, high = source->line_starts.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (source->line_starts.items[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return (gj_frame){.function = "",
                      .file = source->path,
                      .line = (int)low + 1 + source->line_shift,
                      .column = (int)(offset - source->line_starts.items[low]) + 1};
}

const Token *written_at(const Token *token) {
    while (token->from) token = token->from;
    return token;
}

gj_frame position_of(const Token *token) {
    token = written_at(token);
    return position_in(token->source, token->offset);
}
