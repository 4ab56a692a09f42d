/* Texts that the caller gave apart from the source: a prelude, and the parts of a formula. */
#include "syntax.h"

/* A bracket that one part leaves open would be blamed on what comes after it. */
static void check_brackets(Front *f, const Source *source) {
    Tokens open = {0};
    Cursor cursor = {source, source->text, true, 0};
    for (Token token; (token = lex(f, &cursor)).kind != TOKEN_END;) {
        const char *sign = token.kind == TOKEN_SIGN ? strchr("()[]{}", *token.name->text) : NULL;
        if (sign && strchr("([{", *sign))
            PUSH(f->arena, open, token);
        else if (sign && (!open.count || *open.items[--open.count].name->text != sign[-1]))
            error_at(f, &token, "this '%c' closes nothing", *sign);
    }
    if (open.count)
        error_at(f, &open.items[open.count - 1], "this '%s' is never closed",
                 open.items[open.count - 1].name->text);
}

static bool has_params(Front *f, const Source *source) {
    Cursor cursor = {source, source->text, true, 0};
    return lex(f, &cursor).kind != TOKEN_END;
}

void add_parts(Front *f) {
    for (size_t i = 0; i < f->unit->parts.count; i++) {
        SourceFile part = f->unit->parts.items[i];
        const Source *source = new_source(f, part.path, part.text, part.length);
        const char *name = strrchr(part.path, '<');
        PUSH(f->arena, f->result.files, part);
        map_put_name(&f->pre.sources, name, strlen(name), (void *)source);
        if (equal(name, "<prelude>"))
            enter_file(f, source);
        else
            check_brackets(f, source);
        if (equal(name, "<params>"))
            define_option(f, BUILTIN_PATH, has_params(f, source) ? "GJ_COMMA=," : "GJ_COMMA=");
    }
}

static bool is_users(const Token *token) { return !is_builtin_token(written_at(token)); }

const Token *in_users_text(Front *f, const Token *at) {
    const Token *blamed = NULL;
    for (size_t i = 0; i < f->tokens.count && !is_users(at); i++) {
        const Token *token = &f->tokens.items[i];
        if (token->kind != TOKEN_END && is_users(token)) blamed = token;
        if (blamed && token->source == at->source && token->offset == at->offset) return blamed;
    }
    return at;
}
