/* Preprocessed C++ as tokens that can be dropped and added to, while every line keeps its number.
 */
#include "cc.h"

#include <ctype.h>

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

static const char *end_of_quoted(const char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n') at += 1 + (*at == '\\' && at[1]);
    return at + (*at == quote);
}

static const char *end_of_raw_string(const char *quote) {
    const char *closer = formatted(")%.*s\"", (int)strcspn(quote + 1, "(\n"), quote + 1),
               *end = strstr(quote, closer);
    return end ? end + strlen(closer) : quote + 1;
}

/* Angled brackets stay apart, since templates and launches end with several. */
static const char *end_of_token(const char *at) {
    const char *start = at;
    bool is_number = isdigit((unsigned char)*at);
    if (*at == '#') return at + strcspn(at, "\n");
    if (*at == '"' || *at == '\'') return end_of_quoted(at);
    if (!is_in_name(*at))
        return at + (after(at, "...")                                      ? 3
                     : at[1] && is_among(at, 2, ":: -> == != <= >= && ||") ? 2
                                                                           : 1);
    while (is_in_name(*at) || (is_number && (*at == '.' || (*at == '\'' && is_in_name(at[1])))))
        at++;
    return *at == '"' && is_among(start, (size_t)(at - start), "R LR uR UR u8R")
               ? end_of_raw_string(at)
               : at;
}

/* As in: # 1 "a.h" 1. The last number says that the file begins here. */
static void note_file(const char *marker, Words *files) {
    const char *start = marker + strcspn(marker, "\"\n"),
               *end = *start == '"' ? end_of_quoted(start) : start;
    if (!after(end, " 1") || start[1] == '<') return;
    char *path = allocate((size_t)(end - start), 1), *to = path;
    for (const char *at = start + 1; at < end - 1; at++) *to++ = *(at += *at == '\\');
    add_word(files, path);
}

static void add_token(Source *source, const char *start, const char *end) {
    source->tokens = with_room(source->tokens, source->count, sizeof(Token));
    source->tokens[source->count++] = (Token){start, .length = (size_t)(end - start)};
}

Source split_source(const char *at, Words *files) {
    Source source = {0};
    for (int i = 0; i < EMPTY_TOKENS; i++) add_token(&source, at, at);
    for (const char *end = NULL; *(at += strspn(at, " \t\r\n\f\v")); at = end) {
        end = end_of_token(at);
        if (*at == '#' && at[1] == ' ')
            note_file(at, files);
        else
            add_token(&source, at, end);
    }
    for (int i = 0; i < EMPTY_TOKENS; i++) add_token(&source, at, at);
    return source;
}

bool is(const Token *token, const char *list) {
    return is_among(token->start, token->length, list);
}
bool is_name(const Token *token) {
    return token->length && is_in_name(*token->start) && !isdigit((unsigned char)*token->start);
}

Token *partner_of(Token *at) {
    int step = is(at, "( [ {") ? 1 : -1;
    for (int depth = 0; at->length; at += step) {
        depth += is(at, "( [ {") - is(at, ") ] }");
        if (!depth) break;
    }
    return at;
}

void drop_tokens(Token *first, const Token *last) {
    for (; first <= last; first++) first->is_dropped = true;
}

void add_before(Token *token, const char *text) {
    token->before = formatted("%s%s", token->before ? token->before : "", text);
}
void add_after(Token *token, const char *text) {
    token->after = formatted("%s%s", token->after ? token->after : "", text);
}

void write_source(FILE *file, Source source) {
    const char *written = source.tokens->start;
    for (const Token *token = source.tokens; token < source.tokens + source.count; token++) {
        if (token->length && !token->is_dropped && !token->before && !token->after) continue;
        fwrite(written, 1, (size_t)(token->start - written), file);
        if (token->before) fputs(token->before, file);
        for (written = token->start; written < token->start + token->length; written++)
            fputc(token->is_dropped && *written != '\n' ? ' ' : *written, file);
        if (token->after) fputs(token->after, file);
    }
}
