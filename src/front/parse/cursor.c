/* Reading tokens, for every rule of the grammar. */
#include "parse.h"

const Token *take(Parser *p) { return p->at->kind == TOKEN_END ? p->at : p->at++; }

bool take_if(Parser *p, const char *text) { return looking_at(p, text) && take(p); }

static NORETURN void expected_at(Parser *p, const Token *at, const char *what) {
    const Token *found = p->at;
    if (found->kind == TOKEN_END) error_at(at, "expected %s, but the text ends", what);
    if (found->kind == TOKEN_STRAY && strchr("\"'", *found->name->text))
        error_at(found, "this quote is never closed");
    if (found->kind == TOKEN_STRAY) error_at(found, "stray character '%s'", found->name->text);
    error_at(at, "expected %s before '%.60s'", what, found->name->text);
}

void expected(Parser *p, const char *what) { expected_at(p, p->at, what); }

/* What is missing at the end of a line is shown there, not at the start of the next. */
const Token *expect(Parser *p, const char *text) {
    if (looking_at(p, text)) return take(p);
    Token place = *p->at;
    if (strchr(";)]", *text) && (written_at(p->at)->starts_line || p->at->kind == TOKEN_END)) {
        place = *written_at(p->at - 1);
        place.offset += (uint32_t)strcspn(place.source->text + place.offset, " \t\n");
    }
    expected_at(p, &place, format(p->arena, "'%s'", text));
}

const Token *expect_name(Parser *p, const char *what) {
    if (!is_name(p->at)) expected(p, what);
    return take(p);
}

/* Only brackets of its own kind count, so a missing ) in a body does not hide its end. */
const Token *after_group(const Token *open) {
    const char *opening = open->name->text, *closing = strchr("(){}[]", *opening) + 1;
    size_t depth = 0;
    for (const Token *token = open; token->kind != TOKEN_END; token++) {
        if (token->kind != TOKEN_SIGN) continue;
        depth += *token->name->text == *opening;
        if (*token->name->text == *closing && !--depth) return token + 1;
    }
    error_at(open, "expected a '%c' to close this '%s'", *closing, opening);
}

Text parse_strings(Parser *p) {
    Text text = {.arena = p->arena};
    if (p->at->kind != TOKEN_STRING) expected(p, "a string");
    while (p->at->kind == TOKEN_STRING) add_string_contents(take(p), &text);
    return text;
}
