/* How positions and stack traces are written, in compile errors and exceptions alike. */
#include "program.h"

static void add_place(Text *text, const gj_frame *frame) {
    text_add(text, "%s", frame->file);
    if (frame->line) text_add(text, ":%d", frame->line);
    if (frame->line && frame->column) text_add(text, ":%d", frame->column);
}

void add_position(Text *text, const gj_frame *frame) {
    add_place(text, frame);
    text_add(text, ": ");
}

const char *line_of(Arena *arena, const char *source, int line) {
    for (int i = 1; i < line && source; i++) {
        source = strchr(source, '\n');
        if (source) source++;
    }
    return source && line > 0 ? copy_bytes(arena, source, strcspn(source, "\r\n")) : "";
}

static bool continues_character(char byte) { return ((unsigned char)byte & 0xC0) == 0x80; }

void add_excerpt(Text *text, const char *line, int column) {
    enum { CONTEXT_BYTES = 100 }; /* on each side of the caret; generated lines can be huge */
    size_t length = strlen(line), caret = min_size(column > 0 ? (size_t)column - 1 : 0, length);
    size_t start = caret - min_size(caret, CONTEXT_BYTES);
    size_t end = min_size(length, caret + CONTEXT_BYTES);
    if (!length) return;
    text_add(text, "\n%.*s", (int)(end - start), line + start);
    if (column <= 0) return;
    text_add(text, "\n");
    for (size_t i = start; i < caret; i++)
        if (!continues_character(line[i])) text_bytes(text, line[i] == '\t' ? "\t" : " ", 1);
    text_add(text, "^");
}

void add_trace(Text *text, const Frames *frames) {
    for (size_t i = 0; i < frames->count; i++) {
        text_add(text, "\n  %s %s at ", i ? "called from" : "in", frames->items[i].function);
        add_place(text, &frames->items[i]);
    }
}

bool is_runtime_frame(const gj_frame *frame) {
    return strstr(frame->file, "__clang_cuda_") || equal(frame->file, BUILTIN_PATH);
}

const gj_frame *users_frame(Frames frames) {
    for (size_t i = 0; i < frames.count; i++)
        if (!is_runtime_frame(&frames.items[i])) return &frames.items[i];
    return NULL;
}

void add_forbidden(Text *text, const char *name, uint64_t tag) {
    if (tag & TAG_CONSTANT)
        text_add(text, "a kernel cannot write to %s, which is constant", name);
    else
        text_add(text, "an atomic needs global or shared memory, but %s is a local variable", name);
}

gj_status fail_as_refused(const Refusal *refusal) {
    return fail_with(&(gj_error){.status = GJ_ERROR_COMPILE,
                                 .message = refusal->message,
                                 .frames = &refusal->frame,
                                 .frame_count = 1});
}
