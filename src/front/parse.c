/* Reading tokens, for every rule of the grammar. */
#include "syntax.h"

const Token *take(Front *f) { return f->at->kind == TOKEN_END ? f->at : f->at++; }

bool take_if(Front *f, const char *text) { return looking_at(f, text) && take(f); }

static NORETURN void expected_at(Front *f, const Token *at, const char *what) {
    const Token *found = f->at;
    if (found->kind == TOKEN_END) error_at(f, at, "expected %s, but the text ends", what);
    if (found->kind == TOKEN_STRAY && strchr("\"'", *found->name->text))
        error_at(f, found, "this quote is never closed");
    if (found->kind == TOKEN_STRAY) error_at(f, found, "stray character '%s'", found->name->text);
    error_at(f, at, "expected %s before '%.60s'", what, found->name->text);
}

void expected(Front *f, const char *what) { expected_at(f, f->at, what); }

/* What is missing at the end of a line is shown there, not at the start of the next. */
const Token *expect(Front *f, const char *text) {
    if (looking_at(f, text)) return take(f);
    Token place = *f->at;
    if (strchr(";)]", *text) && (written_at(f->at)->starts_line || f->at->kind == TOKEN_END)) {
        place = *written_at(f->at - 1);
        place.offset += (uint32_t)strcspn(place.source->text + place.offset, " \t\n");
    }
    expected_at(f, &place, format(f->arena, "'%s'", text));
}

const Token *expect_name(Front *f, const char *what) {
    if (f->at->kind != TOKEN_WORD || f->at->name->keyword) expected(f, what);
    return take(f);
}

/* Only brackets of its own kind count, so a missing ) in a body does not hide its end. */
const Token *after_group(Front *f, const Token *open) {
    const char *opening = open->name->text, *closing = strchr("(){}[]", *opening) + 1;
    size_t depth = 0;
    for (const Token *token = open; token->kind != TOKEN_END; token++) {
        if (token->kind != TOKEN_SIGN) continue;
        depth += *token->name->text == *opening;
        if (*token->name->text == *closing && !--depth) return token + 1;
    }
    error_at(f, open, "expected a '%c' to close this '%s'", *closing, opening);
}
