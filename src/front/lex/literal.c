/* Numbers, characters and strings (C99 6.4.4 and 6.4.5). */
#include "lex.h"

#include <limits.h>

static unsigned digit_value(int c) {
    if (is_digit(c)) return (unsigned)c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (unsigned)(c | 32) - 'a' + 10 : 16;
}

static NORETURN void not_a_number(const Token *token) {
    error_at(token, "'%.60s' is not a number", token->name->text);
}

static Numeral read_real(const Token *token, const char *text, bool is_hex) {
    Numeral number = {.is_real = true, .is_single = ends_with(text, "f") || ends_with(text, "F")};
    char *suffix = NULL;
    if (!read_plain_real(text, number.is_single, &number.real, &suffix))
        arena_escape(lexer_of(token)->arena, fail_out_of_memory());
    if ((*suffix && !is_listed(suffix, "f F l L")) || (is_hex && !strpbrk(text, "pP")))
        not_a_number(token);
    number.longs = is_listed(suffix, "l L");
    return number;
}

static Numeral read_integer(const Token *token, const char *digits, unsigned base) {
    static const char suffixes[] =
        "u U l L ll LL ul uL Ul UL lu lU Lu LU ull uLL Ull ULL llu llU LLu LLU";
    Numeral number = {.is_decimal = base == 10};
    const char *suffix = digits;
    for (unsigned digit; (digit = digit_value(*suffix)) < base; suffix++) {
        if (number.bits > (UINT64_MAX - digit) / base) error_at(token, "this number is too large");
        number.bits = number.bits * base + digit;
    }
    if (suffix == digits || (*suffix && !is_listed(suffix, suffixes))) not_a_number(token);
    number.is_unsigned = strpbrk(suffix, "uU") != NULL;
    number.longs = (unsigned)strlen(suffix) - number.is_unsigned;
    return number;
}

static unsigned base_part(const char *text) {
    if (*text != '0') return 10;
    if ((text[1] | 32) == 'x') return 16;
    return (text[1] | 32) == 'b' ? 2 : 8;
}

Numeral read_numeral(const Token *token) {
    char *text = NEW(lexer_of(token)->arena, char, token->name->length + 2), *end = text;
    for (const char *at = token->name->text; *at; at++)
        if (*at != '\'') *end++ = *at;
    unsigned base = base_part(text);
    if (strpbrk(text, base == 16 ? ".pP" : ".eE")) return read_real(token, text, base == 16);
    return read_integer(token, base == 16 || base == 2 ? text + 2 : text, base);
}

static void add_utf8(Text *text, uint32_t code) {
    int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text_bytes(text, &(uint8_t){(uint8_t)((more ? 0xFF80U >> more : 0) | code >> 6 * more)}, 1);
    while (more--) text_bytes(text, &(uint8_t){(uint8_t)(0x80 | (code >> 6 * more & 0x3F))}, 1);
}

/* `at` is past the backslash. Returns where the escape ends. */
static const char *read_escape(const char *at, Text *text) {
    static const char letters[] = "abfnrtve", meanings[] = "\a\b\f\n\r\t\v\033";
    bool is_octal = digit_value(*at) < 8, is_unicode = *at == 'u' || *at == 'U';
    if (!is_octal && !is_unicode && *at != 'x') {
        const char *letter = strchr(letters, *at);
        text_bytes(text, letter ? &meanings[letter - letters] : at, 1);
        return at + 1;
    }
    unsigned base = is_octal ? 8 : 16, value = 0;
    int left = is_octal ? 3 : *at == 'u' ? 4 : 8;
    for (at += !is_octal; left-- && digit_value(*at) < base; at++)
        value = value * base + digit_value(*at);
    if (is_unicode)
        add_utf8(text, value & 0x1FFFFF);
    else
        text_bytes(text, &(uint8_t){(uint8_t)value}, 1);
    return at;
}

static void add_contents(const Token *token, Text *text) {
    const char *spelling = token->name->text, *quote = strpbrk(spelling, "\"'");
    const char *at = quote + 1, *end = spelling + token->name->length - 1;
    bool is_raw = quote > spelling && quote[-1] == 'R';
    size_t mark = is_raw ? strcspn(at, "(") + 1 : 0;
    at += mark;
    end -= mark;
    text_bytes(text, "", 0);
    while (at < end) {
        if (*at == '\\' && !is_raw)
            at = read_escape(at + 1, text);
        else
            text_bytes(text, at++, 1);
    }
}

int64_t read_character(const Token *token, bool *is_char) {
    Text text = {.arena = lexer_of(token)->arena};
    add_contents(token, &text);
    bool is_wide = *token->name->text != '\'';
    if (!text.length || text.length > (is_wide ? 1 : 4))
        error_at(token, "expected one character between the quotes");
    uint32_t value = 0;
    for (size_t i = 0; i < text.length; i++) value = value << 8 | (uint8_t)text.data[i];
    *is_char = text.length == 1 && !is_wide;
    return *is_char && value > CHAR_MAX ? (int64_t)value - 256 : (int32_t)value;
}

void add_string_contents(const Token *token, Text *text) {
    const char *spelling = token->name->text;
    if (strchr("LuU", *spelling) && spelling[1] != '8')
        lack_at(token, "wide strings are not supported");
    add_contents(token, text);
}
