/* printf for arguments that a kernel packed: each at its natural alignment, as CUDA's vprintf
 * takes them. The format is the user's, so the C library gets only conversions that we read. */
#include "program.h"

typedef struct Printing {
    FILE *out;
    const char *arguments;
    size_t bytes, used;
    int count;
} Printing;

/* Arguments that are not there read as zero. */
static uint64_t take_argument(Printing *p, size_t bytes) {
    uint64_t value = 0;
    p->used = round_up(p->used, bytes) + bytes;
    if (p->arguments && p->used <= p->bytes) memcpy(&value, p->arguments + p->used - bytes, bytes);
    p->count++;
    return value;
}

static const char *read_amount(Printing *p, const char *at, int *amount) {
    if (*at == '*') {
        *amount = (int32_t)take_argument(p, 4);
        return at + 1;
    }
    for (*amount = 0; is_digit(*at); at++)
        if (*amount < 100000) *amount = *amount * 10 + (*at - '0');
    return at;
}

typedef struct Conversion {
    char pattern[24]; /* takes a width, a precision and the value */
    int width, precision;
    char letter;
    int bits;
} Conversion;

/* conversion: flags [width] ["." precision] [length] letter */
static const char *read_conversion(Printing *p, const char *at, Conversion *c) {
    size_t flags = strspn(at, "-+ #0");
    const char *length = read_amount(p, at + flags, &c->width);
    c->precision = -1;
    if (*length == '.') length = read_amount(p, length + 1, &c->precision);
    const char *letter = length + strspn(length, "hlLzjt");
    c->letter = *letter;
    c->bits = letter == length ? 32 : *length != 'h' ? 64 : length[1] == 'h' ? 8 : 16;
    snprintf(c->pattern, sizeof c->pattern, "%%%.*s*.*%s%c", (int)min_size(flags, 8), at,
             strchr("diouxX", *letter) ? "ll" : "", *letter);
    return letter + (*letter != 0);
}

static void print_integer(Printing *p, const Conversion *c) {
    uint64_t top = take_argument(p, c->bits == 64 ? 8 : 4) << (64 - c->bits);
    if (c->letter == 'd' || c->letter == 'i')
        fprintf(p->out, c->pattern, c->width, c->precision, (long long)top >> (64 - c->bits));
    else
        fprintf(p->out, c->pattern, c->width, c->precision,
                (unsigned long long)top >> (64 - c->bits));
}

static bool print_conversion(Printing *p, const Conversion *c, const char **texts) {
    if (!c->letter || !strchr("diouxXceEfFgGaAsp%", c->letter)) return false;
    if (c->letter == '%') {
        fputc('%', p->out);
    } else if (strchr("diouxX", c->letter)) {
        print_integer(p, c);
    } else if (c->letter == 'c') {
        fprintf(p->out, c->pattern, c->width, c->precision, (int)take_argument(p, 4));
    } else {
        union {
            uint64_t bits;
            double real;
            const char *text;
        } value = {take_argument(p, 8)};
        if (c->letter == 's' && texts) {
            value.text = *texts;
            if (p->used <= p->bytes) *texts += strlen(*texts) + 1;
        }
        if (c->letter == 's' || c->letter == 'p')
            fprintf(p->out, c->pattern, c->width, c->precision, value.text);
        else
            fprintf(p->out, c->pattern, c->width, c->precision, value.real);
    }
    return true;
}

int print_packed(FILE *out, const char *pattern, const char *arguments, size_t bytes,
                 const char *texts) {
    Printing printing = {out, arguments, bytes, 0, 0};
    for (const char *at = pattern, *next; *at; at = next) {
        Conversion conversion = {0};
        next = *at == '%' ? read_conversion(&printing, at + 1, &conversion) : at + strcspn(at, "%");
        if (!print_conversion(&printing, &conversion, texts ? &texts : NULL))
            fwrite(at, 1, (size_t)(next - at), out);
    }
    return printing.count;
}
