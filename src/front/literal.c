/* Numbers, characters and strings (C99 6.4.4 and 6.4.5). */
#include "syntax.h"

static unsigned digit_value(int c) {
    if (is_digit(c)) return (unsigned)c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (unsigned)(c | 32) - 'a' + 10 : 16;
}

static Expr *read_real(Front *f, const Token *token, const char *text, bool is_hex) {
    char *suffix = NULL;
    double value = 0;
    if (!read_plain_real(text, ends_with(text, "f") || ends_with(text, "F"), &value, &suffix))
        arena_escape(f->arena, fail_out_of_memory());
    bool is_single = is_listed(suffix, "f F"), is_long = is_listed(suffix, "l L");
    if ((*suffix && !is_single && !is_long) || (is_hex && !strpbrk(text, "pP")))
        error_at(f, token, "'%.60s' is not a number", text);
    return real_expr(f, token,
                     basic(is_single ? FLOAT_TYPE
                           : is_long ? LONG_DOUBLE_TYPE
                                     : DOUBLE_TYPE),
                     value);
}

/* The first type that holds it. A decimal is unsigned only if it says so, or must be. */
static const Type *integer_type(uint64_t value, Basic least, bool is_unsigned, bool is_decimal) {
    for (Basic which = least; which < UNSIGNED_LONG_LONG_TYPE; which++) {
        const Type *type = basic(which);
        bool allowed = type->is_unsigned ? is_unsigned || !is_decimal : !is_unsigned;
        if (allowed && value <= UINT64_MAX >> (64 - type->size * 8 + !type->is_unsigned))
            return type;
    }
    return basic(UNSIGNED_LONG_LONG_TYPE);
}

static Expr *read_integer(Front *f, const Token *token, const char *digits, unsigned base) {
    uint64_t value = 0;
    const char *suffix = digits;
    for (unsigned digit; (digit = digit_value(*suffix)) < base; suffix++) {
        if (value > (UINT64_MAX - digit) / base) error_at(f, token, "this number is too large");
        value = value * base + digit;
    }
    if (suffix == digits ||
        (*suffix &&
         !is_listed(suffix,
                    "u U l L ll LL ul uL Ul UL lu lU Lu LU ull uLL Ull ULL llu llU LLu LLU")))
        error_at(f, token, "'%.60s' is not a number", token->name->text);
    bool is_unsigned = strpbrk(suffix, "uU") != NULL;
    size_t longs = max_size(strlen(suffix) - is_unsigned, f->pre.in_condition);
    return integer_expr(f, token,
                        integer_type(value, (Basic)(INT_TYPE + 2 * longs), is_unsigned, base == 10),
                        value);
}

Expr *parse_number(Front *f) {
    const Token *token = take(f);
    char *text = NEW(f->arena, char, token->name->length + 2), *end = text;
    for (const char *at = token->name->text; *at; at++)
        if (*at != '\'') *end++ = *at;
    unsigned base = *text != '0' ? 10 : (text[1] | 32) == 'x' ? 16 : (text[1] | 32) == 'b' ? 2 : 8;
    if (strpbrk(text, base == 16 ? ".pP" : ".eE")) return read_real(f, token, text, base == 16);
    return read_integer(f, token, base == 16 || base == 2 ? text + 2 : text, base);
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

Expr *parse_character(Front *f) {
    const Token *token = take(f);
    Text text = {.arena = f->arena};
    add_contents(token, &text);
    bool is_wide = *token->name->text != '\'';
    if (!text.length || text.length > (is_wide ? 1 : 4))
        error_at(f, token, "expected one character between the quotes");
    uint64_t value = 0;
    for (size_t i = 0; i < text.length; i++) value = value << 8 | (uint8_t)text.data[i];
    if (text.length == 1 && !is_wide) value = integer_expr(f, token, basic(CHAR_TYPE), value)->bits;
    return integer_expr(f, token, basic(INT_TYPE), value);
}

Text parse_strings(Front *f) {
    Text text = {.arena = f->arena};
    if (f->at->kind != TOKEN_STRING) expected(f, "a string");
    while (f->at->kind == TOKEN_STRING) {
        const char *spelling = f->at->name->text;
        if (strchr("LuU", *spelling) && spelling[1] != '8')
            error_at(f, f->at, "wide strings are not supported");
        add_contents(take(f), &text);
    }
    return text;
}

Expr *string_expr(Front *f, const Token *at, Text bytes) {
    Var *var = new_var(f, at, "string", array_of(f, basic(CHAR_TYPE), (int64_t)bytes.length + 1));
    var->storage = IN_DEVICE;
    var->is_defined = true;
    var->text = text_string(&bytes);
    return variable_expr(f, at, var);
}

const char *literal_text(const Expr *expr) {
    return expr->kind == EXPR_VARIABLE ? expr->var->text : NULL;
}
