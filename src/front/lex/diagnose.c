/* Errors and warnings, with the line, a caret, and how the text got there. */
#include "lex.h"

enum { MAX_WARNINGS = 100, MAX_MACRO_NOTES = 6, MAX_INCLUDE_NOTES = 10 };

static void add_marked_line(Text *text, const Token *at, const char *kind, const char *what) {
    const Source *source = at->source;
    gj_frame position = position_in(source, at->offset);
    size_t next_line = (size_t)(position.line - source->line_shift);
    const char *start = source->text + at->offset - (position.column - 1);
    size_t length = strcspn(start, "\n");
    if (next_line < source->line_starts.count)
        length =
            min_size(length, (size_t)(source->text + source->line_starts.items[next_line] - start));
    add_position(text, &position);
    text_add(text, "%s: %s", kind, what);
    add_excerpt(text, copy_bytes(text->arena, start, length), position.column);
}

void add_diagnostic(Text *text, const Token *at, const char *kind, const char *what) {
    at = in_users_text(at);
    add_marked_line(text, written_at(at), kind, what);
    int notes = 0;
    for (const Token *inner = at; inner->from && notes < MAX_MACRO_NOTES; inner = inner->from) {
        if (is_builtin_token(inner)) continue;
        text_add(text, "\n");
        add_marked_line(text, inner, "note",
                        format(text->arena, "in the macro %s", inner->from->name->text));
        notes++;
    }
    const Token *include = written_at(at)->source->included_at;
    for (notes = 0; include && !is_builtin_token(include) && notes < MAX_INCLUDE_NOTES; notes++) {
        gj_frame position = position_of(include);
        text_add(text, "\n  included from %s:%d", position.file, position.line);
        include = include->source->included_at;
    }
}

bool is_library_token(const Token *at) { return written_at(at)->source->is_library; }

const Token *blamed_token(const Complaint *complaint) {
    const Token *at = &complaint->at;
    for (const Instantiation *within = complaint->within; within && is_library_token(at);
         within = within->outer)
        at = within->at;
    return at;
}

static bool runs_to_its_end(Lexer *lx, void (*work)(void *), void *data) {
    jmp_buf handler;
    if (setjmp(handler)) return false;
    lx->handler = &handler;
    work(data);
    return true;
}

const Complaint *attempt(Lexer *lx, void (*work)(void *), void *data) {
    jmp_buf *outer = lx->handler;
    unsigned nesting = lx->nesting;
    const Instantiation *within = lx->within;
    bool is_done = runs_to_its_end(lx, work, data);
    lx->handler = outer;
    lx->nesting = nesting;
    lx->within = within;
    if (is_done) return NULL;
    if (outer && lx->complaint->kind == COMPLAINT_LIMIT) longjmp(*outer, 1);
    return lx->complaint;
}

void complain(Complaint complaint) {
    Lexer *lx = lexer_of(&complaint.at);
    if (!complaint.within) complaint.within = lx->within;
    lx->complaint = COPY_OF(lx->arena, Complaint, &complaint);
    longjmp(*lx->handler, 1);
}

void complain_again(const Complaint *earlier, const Token *needed_at) {
    Complaint complaint = *earlier;
    complaint.needed_at = needed_at;
    complain(complaint);
}

#define FORMAT_INTO(text, pattern) \
    do { \
        va_list args; \
        va_start(args, pattern); \
        text_add_list(text, pattern, args); \
        va_end(args); \
    } while (0)

void error_at(const Token *at, const char *pattern, ...) {
    Text text = {.arena = lexer_of(at)->arena};
    FORMAT_INTO(&text, pattern);
    complain((Complaint){.kind = COMPLAINT_ERROR, .at = *at, .text = text.data});
}

void lack_at(const Token *at, const char *pattern, ...) {
    Text text = {.arena = lexer_of(at)->arena};
    FORMAT_INTO(&text, pattern);
    complain((Complaint){.kind = COMPLAINT_LACK, .at = *at, .text = text.data});
}

void limit_at(const Token *at, const char *what, size_t limit) {
    const char *text = format(lexer_of(at)->arena, "%s; the limit is %zu", what, limit);
    complain((Complaint){.kind = COMPLAINT_LIMIT, .at = *at, .text = text});
}

void lacks_feature(const Token *at, const char *feature) {
    lack_at(
        at,
        "gpujit's front end does not read %s; compile this file with clang and pass the IR (see "
        "docs/ir.md)",
        feature);
}

void warn_at(const Token *at, const char *pattern, ...) {
    Lexer *lx = lexer_of(at);
    if (is_library_token(at) || lx->warned.count >= MAX_WARNINGS) return;
    Text text = {.arena = lx->arena}, warning = {.arena = lx->arena};
    FORMAT_INTO(&text, pattern);
    add_diagnostic(&warning, at, "warning", text.data);
    if (map_get_name(&lx->warned, warning.data, warning.length))
        return; /* text that is read twice */
    map_put_name(&lx->warned, warning.data, warning.length, lx);
    text_add(&lx->warnings, "%s\n", warning.data);
    if (lx->warned.count == MAX_WARNINGS) text_add(&lx->warnings, "(no more are shown)\n");
}

void descend(const Token *at) {
    if (++lexer_of(at)->nesting > MAX_NESTING)
        limit_at(at, "this is nested too deeply", MAX_NESTING);
}

void ascend(const Token *at) { lexer_of(at)->nesting--; }
