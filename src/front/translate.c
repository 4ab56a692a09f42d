/* The front end from end to end: preprocess, parse, reach, emit.
 *
 * A source is read as nvcc reads it. If that fails where the source may have been written for a C
 * compiler, it is read again without the macros that name nvcc and C++, and then with C's types. */
#include "emit/emit.h"
#include "parse/parse.h"

static void read_whole_source(void *data) {
    Semantics *s = data;
    parse_unit(s, preprocess(s->lexer));
    if (s->lexer->unit->instance) {
        const Token *name = expand_text(s->lexer, "<name>", s->lexer->unit->instance);
        s->lexer->warnings = (Text){.arena = s->arena}; /* which its parent has given */
        keep_only_instance(s, name);
    }
    reach_from_kernels(s);
}

static Semantics *read_as(Arena *arena, const Unit *unit, Dialect dialect) {
    Lexer *lexer = new_lexer(arena, unit, dialect);
    add_keywords(lexer);
    Semantics *s = new_semantics(lexer, parse_on_demand);
    const Complaint *complaint = attempt(lexer, read_whole_source, s);
    if (!complaint) return s;
    Complaint *last = COPY_OF(arena, Complaint, complaint);
    if (s->here.func) last->function = s->here.func->name;
    report_error(s, last);
    return s;
}

static size_t usable_kernels(const Semantics *s) {
    return s->errors.count ? 0 : s->kernels.count + s->kernel_templates.count;
}

static const Complaint *first_complaint(const Semantics *s) {
    if (s->errors.count) return s->errors.items[0];
    return s->refused.count ? s->refused.items[0].complaint : NULL;
}

static bool is_better_reading(const Semantics *again, const Semantics *first) {
    bool had_kernels =
        first->kernels.count || first->kernel_templates.count || first->refused.count;
    return usable_kernels(again) > usable_kernels(first) ||
           (!had_kernels && !first_complaint(again));
}

/* What decided between two readings is part of what the result was made from. */
static void add_files_of(Lexer *lexer, const Lexer *other) {
    for (size_t i = 0; i < other->files_seen.count; i++) {
        SourceFile file = other->files_seen.items[i];
        if (file.kind != FILE_GIVEN && !map_get_name(&lexer->sources, file.path, strlen(file.path)))
            PUSH(lexer->arena, lexer->files_seen, file);
    }
}

static Semantics *better_reading(Semantics *first, Dialect dialect, const char *how) {
    Semantics *again = read_as(first->arena, first->lexer->unit, dialect);
    if (!is_better_reading(again, first)) {
        add_files_of(first->lexer, again->lexer);
        return first;
    }
    const Complaint *reason = first_complaint(first);
    Text *warnings = &again->lexer->warnings;
    add_diagnostic(warnings, &reason->at, "warning",
                   format(first->arena, "%s; so this source is read %s", reason->text, how));
    text_add(warnings, "\n");
    add_files_of(again->lexer, first->lexer);
    return again;
}

static Semantics *best_reading(Arena *arena, const Unit *unit) {
    bool is_c = ends_with(unit->name, ".c");
    Semantics *s = read_as(arena, unit, (Dialect){.has_c_types = is_c});
    if (!first_complaint(s) ||
        (s->errors.count && s->errors.items[s->errors.count - 1]->kind == COMPLAINT_LIMIT))
        return s;
    if (s->lexer->asked_for_compiler)
        s = better_reading(s, (Dialect){.has_c_types = is_c, .hides_compiler = true},
                           "without __cplusplus, __GNUC__ and their kin");
    if (s->errors.count && !is_c)
        s = better_reading(s, (Dialect){.has_c_types = true, .hides_compiler = true}, "as C");
    return s;
}

/* Of a long chain, the first few links and the last. */
static void add_instantiations(Text *message, const Instantiation *within) {
    enum { MOST_SHOWN = 8 };
    for (int shown = 0; within; within = within->outer) {
        if (is_library_token(within->at) || (shown++ >= MOST_SHOWN && within->outer)) continue;
        text_add(message, "\n");
        add_diagnostic(message, within->at, "note",
                       format(message->arena, "in %s, which is needed here", within->name));
    }
}

static void add_complaint(Semantics *s, Text *message, const Complaint *complaint) {
    if (message->length) text_add(message, "\n");
    add_diagnostic(message, blamed_token(complaint), "error", text_with_suggestion(s, complaint));
    add_instantiations(message, complaint->within);
    if (!complaint->needed_at ||
        (complaint->within && complaint->within->at == complaint->needed_at))
        return;
    text_add(message, "\n");
    add_diagnostic(message, complaint->needed_at, "note", "it is needed here");
}

/* Its frame is that of the first. */
static Refusal explain_complaints(Semantics *s, Complaints complaints) {
    Text message = {.arena = s->arena};
    for (size_t i = 0; i < min_size(complaints.count, MAX_ERRORS); i++)
        add_complaint(s, &message, complaints.items[i]);
    if (complaints.count >= MAX_ERRORS) text_add(&message, "\n(no more are shown)");
    if (s->lexer->missing_headers.length)
        text_add(&message, "\nnote: these headers were not found:%s",
                 s->lexer->missing_headers.data);
    const Complaint *first = complaints.items[0];
    Refusal refusal = {.message = message.data,
                       .frame = position_of(in_users_text(blamed_token(first)))};
    if (first->function) refusal.frame.function = first->function;
    return refusal;
}

static bool comes_before(const Complaint *a, const Complaint *b) {
    const Token *x = written_at(&a->at), *y = written_at(&b->at);
    return x->source == y->source && x->offset < y->offset;
}

static NORETURN void raise_errors(Semantics *s) {
    Complaints errors = s->errors;
    for (size_t sorted = 1; sorted < errors.count; sorted++)
        for (const Complaint **at = errors.items + sorted;
             at > errors.items && comes_before(at[0], at[-1]); at--) {
            const Complaint *moved = at[0];
            at[0] = at[-1];
            at[-1] = moved;
        }
    Refusal all = explain_complaints(s, errors);
    arena_escape(s->arena, fail_as_refused(&all));
}

static void add_refusal(Semantics *s, Refused refused, Translation *result) {
    const Complaint *complaint = refused.complaint;
    Refusal refusal = explain_complaints(s, (Complaints){.items = &complaint, .count = 1});
    refusal.symbol = (Symbol){.name = refused.name, .plain = refused.name, .inside = refused.name};
    refusal.is_template = refused.is_template;
    PUSH(s->arena, result->refusals, refusal);
    if (*refused.name)
        warn_at(blamed_token(complaint), "the kernel '%s' is skipped: %s", refused.name,
                complaint->text);
    else
        warn_at(blamed_token(complaint), "a kernel is skipped: %s", complaint->text);
}

Translation translate(Arena *arena, const Unit *unit) {
    Semantics *s = best_reading(arena, unit);
    Translation result = {.files = s->lexer->files_seen};
    for (size_t i = 0; !s->kernels.count && !s->kernel_templates.count && i < s->refused.count; i++)
        report_error(s, s->refused.items[i].complaint);
    if (s->errors.count) raise_errors(s);
    for (size_t i = 0; i < s->refused.count; i++) add_refusal(s, s->refused.items[i], &result);
    for (size_t i = 0; i < s->kernel_templates.count; i++)
        PUSH(arena, result.templates, s->kernel_templates.items[i]->full_name);
    result.ir = emit_module(arena, unit, s->kernels, s->device_variables);
    result.warnings = s->lexer->warnings;
    return result;
}
