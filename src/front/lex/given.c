/* Texts that the caller gave apart from the source: a prelude, and the parts of a formula. */
#include "lex.h"

/* A bracket that one part leaves open would be blamed on what comes after it. */
static void check_brackets(Lexer *lx, const Source *source) {
    Tokens open = {0};
    Cursor cursor = {.source = source, .at = source->text};
    for (Token token; (token = lex(&cursor)).kind != TOKEN_END;) {
        const char *sign = token.kind == TOKEN_SIGN ? strchr("()[]{}", *token.name->text) : NULL;
        if (sign && strchr("([{", *sign))
            PUSH(lx->arena, open, token);
        else if (sign && (!open.count || *open.items[--open.count].name->text != sign[-1]))
            error_at(&token, "this '%c' closes nothing", *sign);
    }
    if (open.count)
        error_at(&open.items[open.count - 1], "this '%s' is never closed",
                 open.items[open.count - 1].name->text);
}

static bool has_params(const Source *source) {
    Cursor cursor = {.source = source, .at = source->text};
    return lex(&cursor).kind != TOKEN_END;
}

void add_given_parts(Lexer *lx) {
    for (size_t i = 0; i < lx->unit->parts.count; i++) {
        SourceFile part = lx->unit->parts.items[i];
        const Source *source = new_source(lx, part.path, part.text, part.length);
        const char *name = strrchr(part.path, '<');
        PUSH(lx->arena, lx->files_seen, part);
        map_put_name(&lx->sources, name, strlen(name), (void *)source);
        if (equal(name, "<prelude>"))
            enter_file(source);
        else
            check_brackets(lx, source);
        if (equal(name, "<params>"))
            define_option(lx, BUILTIN_PATH, has_params(source) ? "GJ_COMMA=," : "GJ_COMMA=");
    }
}

static bool is_users(const Token *token) { return !is_builtin_token(written_at(token)); }

const Token *in_users_text(const Token *at) {
    const Lexer *lx = lexer_of(at);
    const Token *blamed = NULL;
    for (size_t i = 0; i < lx->tokens.count && !is_users(at); i++) {
        const Token *token = &lx->tokens.items[i];
        if (token->kind != TOKEN_END && is_users(token)) blamed = token;
        if (blamed && token->source == at->source && token->offset == at->offset) return blamed;
    }
    return at;
}
