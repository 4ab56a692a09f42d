/* Cuts text into preprocessing tokens (C99 6.4). It knows enough of C++'s to skip host code. */
#include "lex.h"

#define NO_BREAK_SPACE "\xC2\xA0" /* comes with code that is pasted from the web */

static bool is_word_byte(const char *at) {
    if ((unsigned char)*at < 0x80) return is_letter(*at) || is_digit(*at) || *at == '$';
    return !after_prefix(at, NO_BREAK_SPACE) && !after_prefix(at, "\xE2\x80");
}

static Token token_here(const Cursor *cursor) {
    return (Token){.source = cursor->source,
                   .offset = (uint32_t)(cursor->at - cursor->source->text)};
}

/* Stops at the end of the line. Returns whether there was any. */
static bool skip_space(Cursor *cursor) {
    for (const char *start = cursor->at;;) {
        const char *at = cursor->at;
        if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v') {
            cursor->at++;
        } else if (*at == '/' && at[1] == '/') {
            cursor->at += strcspn(at, "\n");
        } else if (*at == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            Token open = token_here(cursor);
            if (!end) error_at(&open, "this comment never ends");
            cursor->at = end + 2;
        } else if (*at == *NO_BREAK_SPACE && at[1] == NO_BREAK_SPACE[1]) {
            cursor->at += 2;
        } else {
            return at != start;
        }
    }
}

static size_t number_length(const char *text) {
    size_t n = 1;
    while (is_letter(text[n]) || is_digit(text[n]) || text[n] == '.' ||
           (text[n] == '\'' && (is_digit(text[n + 1]) || is_letter(text[n + 1]))) ||
           ((text[n] == '+' || text[n] == '-') && strchr("eEpP", text[n - 1])))
        n++;
    return n;
}

/* 0 if it does not end on its line. */
static size_t quoted_length(const char *text) {
    size_t n = 1;
    for (; text[n] != *text; n += text[n] == '\\' && text[n + 1] ? 2 : 1)
        if (!text[n] || text[n] == '\n') return 0;
    return n + 1;
}

/* "mark( ... )mark", after an R. One that never ends takes the rest of the text. */
static size_t raw_string_length(const char *text) {
    char ending[20];
    size_t mark = 0;
    while (mark <= 16 && text[mark + 1] && text[mark + 1] != '(') mark++;
    if (text[mark + 1] != '(') return 0;
    snprintf(ending, sizeof ending, ")%.*s\"", (int)mark, text + 1);
    const char *end = strstr(text, ending);
    return end ? (size_t)(end - text) + strlen(ending) : strlen(text);
}

static size_t sign_length(const char *text) {
    if (!strchr("(),;[]{}.+-*/%&|^~!<>=?:#", *text)) return 0;
    if (text[1] == '=') return strchr("+-*/%&|^!<>=", *text) ? 2 : 1;
    if (text[1] != *text) return *text == '-' && text[1] == '>' ? 2 : 1;
    if (*text == '.') return text[2] == '.' ? 3 : 1;
    if (*text == '<' || *text == '>') return text[2] == '=' ? 3 : 2;
    return strchr("+-&|#:", *text) ? 2 : 1;
}

typedef struct Measure {
    TokenKind kind;
    size_t length;
} Measure;

/* A lone quote takes its line with it, or a line of them would be measured again and again. */
static size_t stray_length(const char *text) {
    if (*text == '"' || *text == '\'') return strcspn(text, "\n");
    return after_prefix(text, "\xE2\x80") && text[2] ? 3 : 1;
}

static Measure measure_token(const char *text) {
    size_t word = 0, quoted = 0;
    if (!*text) return (Measure){TOKEN_END, 0};
    if (is_digit(*text) || (*text == '.' && is_digit(text[1])))
        return (Measure){TOKEN_NUMBER, number_length(text)};
    while (is_word_byte(text + word)) word++;
    if ((text[word] == '"' || text[word] == '\'') && strspn(text, "LuU8R") == word && word <= 3)
        quoted = word && text[word - 1] == 'R' ? raw_string_length(text + word)
                                               : quoted_length(text + word);
    if (quoted) return (Measure){text[word] == '"' ? TOKEN_STRING : TOKEN_CHARACTER, word + quoted};
    if (word) return (Measure){TOKEN_WORD, word};
    size_t sign = sign_length(text);
    return sign ? (Measure){TOKEN_SIGN, sign} : (Measure){TOKEN_STRAY, stray_length(text)};
}

Token lex(Cursor *cursor) {
    bool spaced = skip_space(cursor);
    while (*cursor->at == '\n') {
        cursor->at++;
        cursor->at_line_start = spaced = true;
        skip_space(cursor);
    }
    Token token = token_here(cursor);
    Measure measure = measure_token(cursor->at);
    token.name = intern(cursor->source->lexer, cursor->at, measure.length);
    token.kind = (uint8_t)measure.kind;
    token.starts_line = cursor->at_line_start;
    token.after_space = spaced;
    cursor->at += measure.length;
    cursor->at_line_start = false;
    return token;
}

Tokens lex_rest_of_line(Cursor *cursor) {
    Tokens line = {0};
    for (;;) {
        bool spaced = skip_space(cursor);
        if (!*cursor->at || *cursor->at == '\n') return line;
        Token token = lex(cursor);
        token.after_space = spaced;
        PUSH(lexer_of(&token)->arena, line, token);
    }
}

Tokens lex_source(const Source *source) {
    Cursor cursor = {.source = source, .at = source->text};
    Tokens tokens = {0};
    for (Token token; (token = lex(&cursor)).kind != TOKEN_END;)
        PUSH(source->lexer->arena, tokens, token);
    return tokens;
}

Tokens lex_text(Lexer *lx, const char *path, const char *text) {
    return lex_source(new_source(lx, path, text, strlen(text)));
}
