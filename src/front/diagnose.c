/* Errors and warnings, with the line, a caret, and how the text got there. */
#include "syntax.h"

enum { MAX_WARNINGS = 100, MAX_MACRO_NOTES = 6, MAX_COMPARED_LENGTH = 63 };

static void add_marked_line(Front *f, Text *text, const Token *at, const char *kind,
                            const char *what) {
    gj_frame position = position_in(at->source, at->offset);
    size_t next_line = (size_t)(position.line - at->source->line_shift);
    const char *start = at->source->text + at->offset - (position.column - 1);
    size_t length = strcspn(start, "\n");
    if (next_line < at->source->line_starts.count)
        length = min_size(
            length, (size_t)(at->source->text + at->source->line_starts.items[next_line] - start));
    add_position(text, &position);
    text_add(text, "%s: %s", kind, what);
    add_excerpt(text, copy_bytes(f->arena, start, length), position.column);
}

static void add_diagnostic(Front *f, Text *text, const Token *at, const char *kind,
                           const char *what) {
    at = in_users_text(f, at);
    add_marked_line(f, text, written_at(at), kind, what);
    int notes = 0;
    for (const Token *inner = at; inner->from && notes < MAX_MACRO_NOTES; inner = inner->from) {
        if (is_builtin_token(inner)) continue;
        text_add(text, "\n");
        add_marked_line(f, text, inner, "note",
                        format(f->arena, "in the macro %s", inner->from->name->text));
        notes++;
    }
    notes = 0;
    for (const Token *include = written_at(at)->source->included_at;
         include && !is_builtin_token(include) && notes++ < 10;
         include = include->source->included_at) {
        gj_frame position = position_of(include);
        text_add(text, "\n  included from %s:%d", position.file, position.line);
    }
}

/* Inserting, deleting, changing or swapping a letter costs 2; changing its case costs 1. */
size_t edit_distance(const char *a, const char *b) {
    size_t rows[3][MAX_COMPARED_LENGTH + 1] = {{0}}, length = strlen(b), i = 0;
    for (size_t j = 0; j <= length; j++) rows[0][j] = 2 * j;
    for (; a[i]; i++) {
        size_t *row = rows[(i + 1) % 3], *above = rows[i % 3], *two_above = rows[(i + 2) % 3];
        row[0] = 2 * (i + 1);
        for (size_t j = 0; j < length; j++) {
            size_t change = a[i] == b[j] ? 0 : (a[i] ^ b[j]) == 32 ? 1 : 2;
            row[j + 1] = min_size(above[j] + change, min_size(above[j + 1], row[j]) + 2);
            if (i && j && a[i] == b[j - 1] && a[i - 1] == b[j])
                row[j + 1] = min_size(row[j + 1], two_above[j - 1] + 2);
        }
    }
    return rows[i % 3][length];
}

static Strings known_names(Front *f, const Complaint *complaint) {
    Strings names = {0};
    const Layout *layout = complaint->lacking ? complaint->lacking->layout : NULL;
    for (size_t i = 0; i < f->words.count; i++) {
        const Name *name = f->words.items[i];
        if (layout ? map_get(&layout->by_name, name) != NULL
                   : name->meaning || name->tag || name->macro || name->keyword)
            PUSH(f->arena, names, name->text);
    }
    Strings builtins = layout ? (Strings){0} : builtin_names(f);
    for (size_t i = 0; i < builtins.count; i++) PUSH(f->arena, names, builtins.items[i]);
    return names;
}

static const char *with_suggestion(Front *f, const Complaint *complaint) {
    const Name *wrong = complaint->misspelt;
    if (!wrong || wrong->length > MAX_COMPARED_LENGTH) return complaint->text;
    Strings names = known_names(f, complaint);
    const char *best = NULL;
    size_t least = 2 * ((wrong->length + 1) / 3) + 2;
    for (size_t i = 0; i < names.count; i++) {
        size_t distance = edit_distance(names.items[i], wrong->text);
        if (!distance || distance >= least) continue;
        least = distance;
        best = names.items[i];
    }
    return best ? format(f->arena, "%s; did you mean '%s'?", complaint->text, best)
                : complaint->text;
}

static NORETURN void raise_complaint(Front *f, const Complaint *complaint) {
    Text message = {.arena = f->arena};
    gj_frame frame = position_of(in_users_text(f, &complaint->at));
    if (f->body.func) frame.function = f->body.func->name;
    add_diagnostic(f, &message, &complaint->at, "error", with_suggestion(f, complaint));
    if (complaint->needed_at) {
        text_add(&message, "\n");
        add_diagnostic(f, &message, complaint->needed_at, "note", "it is needed here");
    }
    if (f->pre.missing_headers.length)
        text_add(&message, "\nnote: these headers were not found:%s", f->pre.missing_headers.data);
    gj_error error = {
        .status = GJ_ERROR_COMPILE, .message = message.data, .frames = &frame, .frame_count = 1};
    arena_escape(f->arena, fail_with(&error));
}

void complain(Front *f, Complaint complaint) {
    if (!f->recover) raise_complaint(f, &complaint);
    f->complaint = complaint;
    longjmp(*f->recover, 1);
}

void complain_if_broken(Front *f, const Name *name, const Token *needed_at) {
    if (!name->broken) return;
    Complaint earlier = *name->broken;
    earlier.needed_at = needed_at;
    complain(f, earlier);
}

void error_at(Front *f, const Token *at, const char *pattern, ...) {
    Text text = {.arena = f->arena};
    va_list args;
    va_start(args, pattern);
    text_add_list(&text, pattern, args);
    va_end(args);
    complain(f, (Complaint){.at = *at, .text = text.data});
}

void limit_at(Front *f, const Token *at, const char *what, size_t limit) {
    f->recover = NULL;
    error_at(f, at, "%s; the limit is %zu", what, limit);
}

void needs_cxx(Front *f, const Token *at, const char *feature) {
    error_at(f, at,
             "%s is C++, which gpujit's front end does not read; compile this file with clang and "
             "pass the IR (see docs/ir.md)",
             feature);
}

void warn_at(Front *f, const Token *at, const char *pattern, ...) {
    if (f->in_builtin || f->warning_count >= MAX_WARNINGS) return;
    Text text = {.arena = f->arena};
    va_list args;
    va_start(args, pattern);
    text_add_list(&text, pattern, args);
    va_end(args);
    Text warning = {.arena = f->arena};
    add_diagnostic(f, &warning, at, "warning", text.data);
    if (strstr(text_string(&f->result.warnings), warning.data))
        return; /* text that is read twice */
    text_add(&f->result.warnings, "%s\n", warning.data);
    if (++f->warning_count == MAX_WARNINGS) text_add(&f->result.warnings, "(no more are shown)\n");
}

void descend(Front *f, const Token *at) {
    if (++f->nesting > MAX_NESTING) limit_at(f, at, "this is nested too deeply", MAX_NESTING);
}

void ascend(Front *f) { f->nesting--; }
