/* The preprocessor's directives (C99 6.10). */
#include "lex.h"

static Cursor *current_file(Lexer *lx) { return &lx->files.items[lx->files.count - 1]; }

static Name *name_after(const Token *directive, Tokens line) {
    if (!line.count || line.items[0].kind != TOKEN_WORD)
        error_at(directive, "expected a macro's name after #%s", directive->name->text);
    return line.items[0].name;
}

static bool holds(Lexer *lx, const Token *directive, Tokens line) {
    if (spelt(directive, "else")) return true;
    if (!ends_with(directive->name->text, "def")) return condition_holds(directive, line);
    return !macro_named(lx, name_after(directive, line)) ==
           ends_with(directive->name->text, "ndef");
}

static bool opens_condition(const Token *word) { return spelt_as_any(word, "if ifdef ifndef"); }

static bool continues_condition(const Token *word) {
    return spelt_as_any(word, "elif elifdef elifndef else endif");
}

/* Stops before the directive that ends the group. */
static void skip_group(Lexer *lx) {
    Cursor *file = current_file(lx);
    for (size_t depth = 0;;) {
        Cursor before = *file;
        Token token = lex(file);
        if (token.kind == TOKEN_END) return;
        if (!token.starts_line || !spelt(&token, "#")) continue;
        Tokens line = lex_rest_of_line(file);
        if (!line.count) continue;
        if (!depth && continues_condition(line.items)) {
            *file = before;
            return;
        }
        depth += opens_condition(line.items);
        depth -= spelt(line.items, "endif");
    }
}

static void run_condition(Lexer *lx, const Token *word, Tokens line) {
    if (opens_condition(word)) PUSH(lx->arena, lx->conditions, (Condition){.start = *word});
    if (lx->conditions.count == current_file(lx)->open_conditions)
        error_at(word, "this #%s has no #if", word->name->text);
    Condition *condition = &lx->conditions.items[lx->conditions.count - 1];
    if (spelt(word, "endif")) {
        lx->conditions.count--;
        return;
    }
    if (condition->after_else) error_at(word, "this #%s follows an #else", word->name->text);
    condition->after_else = spelt(word, "else");
    if (!condition->taken && holds(lx, word, line))
        condition->taken = true;
    else
        skip_group(lx);
}

static void run_line(Lexer *lx, const Token *word, Tokens line) {
    line = expand_tokens(line, word);
    if (!line.count || line.items[0].kind != TOKEN_NUMBER || line.items[0].name->length > 9)
        error_at(word, "expected a line number");
    Cursor *file = current_file(lx);
    Source *source = COPY_OF(lx->arena, Source, file->source);
    int next_line = position_in(source, (uint32_t)(file->at - source->text)).line + 1;
    source->line_shift += (int)strtol(line.items[0].name->text, NULL, 10) - next_line;
    if (line.count > 1 && line.items[1].kind == TOKEN_STRING)
        source->path =
            copy_bytes(lx->arena, line.items[1].name->text + 1, line.items[1].name->length - 2);
    file->source = source;
    for (size_t i = 0; i < lx->files_seen.count; i++)
        lx->files_seen.items[i].is_renumbered |= equal(lx->files_seen.items[i].path, source->path);
}

/* pack "(" [push | pop] [","] [number] ")" */
static void run_pack(Lexer *lx, Tokens line) {
    if (line.count <= 3) lx->packing = 0;
    for (size_t i = 1; i < line.count; i++) {
        const Token *token = &line.items[i];
        long bytes = strtol(token->name->text, NULL, 10);
        if (spelt(token, "push")) PUSH(lx->arena, lx->packings, lx->packing);
        if (spelt(token, "pop"))
            lx->packing = lx->packings.count ? lx->packings.items[--lx->packings.count] : 0;
        if (token->kind != TOKEN_NUMBER) continue;
        if (bytes < 1 || bytes > 16 || bytes & (bytes - 1))
            error_at(token, "expected 1, 2, 4, 8 or 16");
        lx->packing = (uint8_t)bytes;
    }
}

static void push_or_pop_macro(Lexer *lx, const Token *quoted, bool pushes) {
    Name *name = intern(lx, quoted->name->text + 1, quoted->name->length - 2);
    Macro *saved = name->pushed_macros;
    if (pushes) {
        saved = NEW(lx->arena, Macro, 1);
        const Macro *macro = macro_named(lx, name);
        *saved = macro ? *macro : (Macro){.active = true}; /* marks it undefined */
        saved->earlier = name->pushed_macros;
        name->pushed_macros = saved;
    } else if (saved) {
        name->pushed_macros = saved->earlier;
        set_macro(name, saved->active ? NULL : saved);
    }
}

/* The parser meets it as `__gj_unroll ( count )`. */
static void pass_on_unroll(Lexer *lx, Tokens line) {
    bool is_off = spelt(line.items, "nounroll");
    Tokens out = lex_text(lx, BUILTIN_PATH, is_off ? "__gj_unroll(1)" : "__gj_unroll()");
    for (size_t i = 0; i < out.count; i++) out.items[i].from = line.items;
    Token close = out.items[--out.count];
    for (size_t i = 1; i < line.count && !is_off; i++) PUSH(lx->arena, out, line.items[i]);
    PUSH(lx->arena, out, close);
    push_tokens(lx, out);
}

void run_pragma(const Token *at, Tokens line) {
    Lexer *lx = lexer_of(at);
    const char *word = line.count ? line.items[0].name->text : "";
    if (equal(word, "once")) include_only_once(written_at(at)->source);
    if (equal(word, "pack")) run_pack(lx, line);
    if (is_listed(word, "unroll nounroll")) pass_on_unroll(lx, line);
    if (is_listed(word, "push_macro pop_macro") && line.count > 2 &&
        line.items[2].kind == TOKEN_STRING)
        push_or_pop_macro(lx, &line.items[2], word[1] == 'u');
}

static const char *rest_of_directive(Lexer *lx, const Token *word) {
    const char *start = word->source->text + word->offset;
    return copy_bytes(lx->arena, start, (size_t)(current_file(lx)->at - start));
}

static void run_directive(Lexer *lx) {
    Tokens whole = lex_rest_of_line(current_file(lx));
    if (!whole.count) return;
    const Token *word = whole.items;
    Tokens line = {.items = whole.items + 1, .count = whole.count - 1};
    if (spelt(word, "define"))
        define_macro(word, line);
    else if (opens_condition(word) || continues_condition(word))
        run_condition(lx, word, line);
    else if (spelt(word, "include"))
        include_header(word, line);
    else if (spelt(word, "undef"))
        set_macro(name_after(word, line), NULL);
    else if (spelt(word, "pragma"))
        run_pragma(word, line);
    else if (spelt(word, "line"))
        run_line(lx, word, line);
    else if (word->kind == TOKEN_NUMBER)
        run_line(lx, word, whole);
    else if (spelt(word, "error"))
        error_at(word, "#%s", rest_of_directive(lx, word));
    else if (spelt(word, "warning"))
        warn_at(word, "#%s", rest_of_directive(lx, word));
    else if (!spelt_as_any(word, "ident include_next"))
        error_at(word, "there is no directive #%s", word->name->text);
}

bool next_from_file(Lexer *lx, Token *token) {
    *token = lex(current_file(lx));
    if (token->starts_line && spelt(token, "#")) {
        run_directive(lx);
        return false;
    }
    if (token->kind != TOKEN_END) return true;
    if (lx->conditions.count > current_file(lx)->open_conditions)
        error_at(&lx->conditions.items[lx->conditions.count - 1].start,
                 "this condition has no #endif");
    if (lx->files.count == 1) return true;
    lx->files.count--;
    return false;
}

const Token *preprocess(Lexer *lx) {
    const Unit *unit = lx->unit;
    define_option(lx, BUILTIN_PATH, format(lx->arena, "__CUDA_ARCH__=%d0", unit->sm));
    if (unit->fast_math) define_option(lx, BUILTIN_PATH, "__USE_FAST_MATH__");
    for (size_t i = 0; i < unit->defines.count; i++)
        define_option(lx, "<defines>", unit->defines.items[i]);
    PUSH(lx->arena, lx->files_seen,
         (SourceFile){
             .path = unit->name, .text = unit->source, .length = unit->length, .kind = FILE_GIVEN});
    enter_file(new_source(lx, unit->name, unit->source, unit->length));
    add_given_parts(lx);
    return expand_source(lx);
}
