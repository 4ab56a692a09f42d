/* The preprocessor's directives (C99 6.10). */
#include "syntax.h"

static Cursor *current_file(Front *f) { return &f->pre.files.items[f->pre.files.count - 1]; }

/* The parser evaluates it, as a constant in which every number is 64 bits wide. */
static int64_t evaluate_line(Front *f, const Token *directive, Tokens line) {
    f->pre.in_condition = true;
    Tokens tokens = expand_tokens(f, line, directive);
    if (!tokens.count) error_at(f, directive, "expected a condition");
    for (Token *token = tokens.items; token < tokens.items + tokens.count; token++) {
        if (token->kind != TOKEN_WORD) continue;
        token->name = name_for(f, spelt(token, "true") ? "1" : "0");
        token->kind = TOKEN_NUMBER;
    }
    Token end = line.count ? line.items[line.count - 1] : *directive;
    end.kind = TOKEN_END;
    end.name = name_for(f, "");
    for (int i = 0; i < 4; i++) PUSH(f->arena, tokens, end);
    f->at = tokens.items;
    int64_t value = parse_constant(f);
    if (f->at->kind != TOKEN_END) expected(f, "the end of the line");
    f->pre.in_condition = false;
    return value;
}

static Name *macro_named(Front *f, const Token *directive, Tokens line) {
    if (!line.count || line.items[0].kind != TOKEN_WORD)
        error_at(f, directive, "expected a macro's name after #%s", directive->name->text);
    return line.items[0].name;
}

static bool holds(Front *f, const Token *directive, Tokens line) {
    if (spelt(directive, "else")) return true;
    if (!ends_with(directive->name->text, "def")) return evaluate_line(f, directive, line) != 0;
    return !macro_named(f, directive, line)->macro == ends_with(directive->name->text, "ndef");
}

static bool opens_condition(const Token *word) {
    return is_listed(word->name->text, "if ifdef ifndef");
}

static bool continues_condition(const Token *word) {
    return is_listed(word->name->text, "elif elifdef elifndef else endif");
}

/* Stops before the directive that ends the group. */
static void skip_group(Front *f) {
    Cursor *file = current_file(f);
    for (size_t depth = 0;;) {
        Cursor before = *file;
        Token token = lex(f, file);
        if (token.kind == TOKEN_END) return;
        if (!token.starts_line || !spelt(&token, "#")) continue;
        Tokens line = lex_rest_of_line(f, file);
        if (!line.count) continue;
        if (!depth && continues_condition(line.items)) {
            *file = before;
            return;
        }
        depth += opens_condition(line.items);
        depth -= spelt(line.items, "endif");
    }
}

static void run_condition(Front *f, const Token *word, Tokens line) {
    if (opens_condition(word)) PUSH(f->arena, f->pre.conditions, (Condition){.start = *word});
    if (f->pre.conditions.count == current_file(f)->open_conditions)
        error_at(f, word, "this #%s has no #if", word->name->text);
    Condition *condition = &f->pre.conditions.items[f->pre.conditions.count - 1];
    if (spelt(word, "endif")) {
        f->pre.conditions.count--;
        return;
    }
    if (condition->after_else) error_at(f, word, "this #%s follows an #else", word->name->text);
    condition->after_else = spelt(word, "else");
    if (!condition->taken && holds(f, word, line))
        condition->taken = true;
    else
        skip_group(f);
}

static void run_line(Front *f, const Token *word, Tokens line) {
    line = expand_tokens(f, line, word);
    if (!line.count || line.items[0].kind != TOKEN_NUMBER || line.items[0].name->length > 9)
        error_at(f, word, "expected a line number");
    Cursor *file = current_file(f);
    Source *source = COPY_OF(f->arena, Source, file->source);
    int next_line = position_in(source, (uint32_t)(file->at - source->text)).line + 1;
    source->line_shift += (int)strtol(line.items[0].name->text, NULL, 10) - next_line;
    if (line.count > 1 && line.items[1].kind == TOKEN_STRING)
        source->path =
            copy_bytes(f->arena, line.items[1].name->text + 1, line.items[1].name->length - 2);
    file->source = source;
    for (size_t i = 0; i < f->result.files.count; i++)
        f->result.files.items[i].is_renumbered |=
            equal(f->result.files.items[i].path, source->path);
}

/* pack "(" [push | pop] [","] [number] ")" */
static void run_pack(Front *f, Tokens line) {
    Preprocessor *pre = &f->pre;
    if (line.count <= 3) pre->packing = 0;
    for (size_t i = 1; i < line.count; i++) {
        const Token *token = &line.items[i];
        long bytes = strtol(token->name->text, NULL, 10);
        if (spelt(token, "push")) PUSH(f->arena, pre->packings, pre->packing);
        if (spelt(token, "pop"))
            pre->packing = pre->packings.count ? pre->packings.items[--pre->packings.count] : 0;
        if (token->kind != TOKEN_NUMBER) continue;
        if (bytes < 1 || bytes > 16 || bytes & (bytes - 1))
            error_at(f, token, "expected 1, 2, 4, 8 or 16");
        pre->packing = (uint8_t)bytes;
    }
}

static void push_or_pop_macro(Front *f, const Token *quoted, bool pushes) {
    Name *name = intern(f, quoted->name->text + 1, quoted->name->length - 2);
    Macro *saved = name->pushed_macros;
    if (pushes) {
        saved = NEW(f->arena, Macro, 1);
        *saved = name->macro ? *name->macro : (Macro){.active = true}; /* marks it undefined */
        saved->earlier = name->pushed_macros;
        name->pushed_macros = saved;
    } else if (saved) {
        name->pushed_macros = saved->earlier;
        name->macro = saved->active ? NULL : saved;
    }
}

/* The parser meets it as `__gj_unroll ( count )`. */
static void pass_on_unroll(Front *f, Tokens line) {
    bool is_off = spelt(line.items, "nounroll");
    Tokens out = lex_text(f, BUILTIN_PATH, is_off ? "__gj_unroll(1)" : "__gj_unroll()");
    for (size_t i = 0; i < out.count; i++) out.items[i].from = line.items;
    Token close = out.items[out.count - 2];
    out.count -= 2;
    for (size_t i = 1; i < line.count && !is_off; i++) PUSH(f->arena, out, line.items[i]);
    PUSH(f->arena, out, close);
    push_tokens(f, out);
}

void run_pragma(Front *f, const Token *at, Tokens line) {
    const char *word = line.count ? line.items[0].name->text : "";
    if (equal(word, "once")) include_only_once(f, written_at(at)->source);
    if (equal(word, "pack")) run_pack(f, line);
    if (is_listed(word, "unroll nounroll")) pass_on_unroll(f, line);
    if (is_listed(word, "push_macro pop_macro") && line.count > 2 &&
        line.items[2].kind == TOKEN_STRING)
        push_or_pop_macro(f, &line.items[2], word[1] == 'u');
}

static const char *rest_of_directive(Front *f, const Token *word) {
    const char *start = word->source->text + word->offset;
    return copy_bytes(f->arena, start, (size_t)(current_file(f)->at - start));
}

static void run_directive(Front *f) {
    Tokens whole = lex_rest_of_line(f, current_file(f));
    if (!whole.count) return;
    const Token *word = whole.items;
    Tokens line = {whole.items + 1, whole.count - 1, 0};
    if (spelt(word, "define"))
        define_macro(f, word, line);
    else if (opens_condition(word) || continues_condition(word))
        run_condition(f, word, line);
    else if (spelt(word, "include"))
        include_header(f, word, line);
    else if (spelt(word, "undef"))
        macro_named(f, word, line)->macro = NULL;
    else if (spelt(word, "pragma"))
        run_pragma(f, word, line);
    else if (spelt(word, "line"))
        run_line(f, word, line);
    else if (word->kind == TOKEN_NUMBER)
        run_line(f, word, whole);
    else if (spelt(word, "error"))
        error_at(f, word, "#%s", rest_of_directive(f, word));
    else if (spelt(word, "warning"))
        warn_at(f, word, "#%s", rest_of_directive(f, word));
    else if (!is_listed(word->name->text, "ident include_next"))
        error_at(f, word, "there is no directive #%s", word->name->text);
}

bool next_from_file(Front *f, Token *token) {
    *token = lex(f, current_file(f));
    if (token->starts_line && spelt(token, "#")) {
        run_directive(f);
        return false;
    }
    if (token->kind != TOKEN_END) return true;
    if (f->pre.conditions.count > current_file(f)->open_conditions)
        error_at(f, &f->pre.conditions.items[f->pre.conditions.count - 1].start,
                 "this condition has no #endif");
    if (f->pre.files.count == 1) return true;
    f->pre.files.count--;
    return false;
}

/* A value is one line of tokens, whatever it holds: it cannot add a directive. */
void define_option(Front *f, const char *path, const char *option) {
    size_t length = strcspn(option, "=");
    const char *value = option[length] ? option + length + 1 : "1";
    Tokens line = lex_text(f, path, format(f->arena, "%.*s %s", (int)length, option, value));
    line.count--;
    if (!length) error_at(f, line.items, "expected a macro's name before '='");
    define_macro(f, line.items, line);
}

Tokens preprocess(Front *f) {
    const Unit *unit = f->unit;
    f->pre.sources.arena = f->pre.included_once.arena = f->pre.missing_headers.arena = f->arena;
    define_option(f, BUILTIN_PATH, format(f->arena, "__CUDA_ARCH__=%d0", unit->sm));
    if (unit->fast_math) define_option(f, BUILTIN_PATH, "__USE_FAST_MATH__");
    for (size_t i = 0; i < unit->defines.count; i++)
        define_option(f, "<defines>", unit->defines.items[i]);
    PUSH(f->arena, f->result.files,
         (SourceFile){unit->name, unit->source, unit->length, FILE_GIVEN, false});
    enter_file(f, new_source(f, unit->name, unit->source, unit->length));
    add_parts(f);
    return expand_source(f);
}
