/* Reads formats, and prints what a kernel packed. The format is the user's, so the C library gets
 * only conversions that we have read. */
#include "format.h"

#define FORMAT_FLAGS "-+ #0"

static const char *read_amount(const char *at, int *amount) {
    *amount = *at == '*' ? AMOUNT_IN_ARGUMENT : 0;
    if (*at == '*') return at + 1;
    for (; is_digit(*at); at++)
        if (*amount < 100000) *amount = *amount * 10 + (*at - '0');
    return at;
}

bool find_conversion(const char *at, Conversion *found) {
    Conversion c = {strchr(at, '%'), .precision = AMOUNT_ABSENT, .bits = 32};
    if (!c.start) return false;
    c.dot = read_amount(c.start + 1 + strspn(c.start + 1, FORMAT_FLAGS), &c.width);
    c.length = *c.dot == '.' ? read_amount(c.dot + 1, &c.precision) : c.dot;
    const char *letter = c.length + strspn(c.length, "hlLzjt");
    if (letter > c.length) c.bits = *c.length != 'h' ? 64 : c.length[1] == 'h' ? 8 : 16;
    c.letter = *letter;
    c.end = letter + (*letter != 0);
    *found = c;
    return true;
}

bool prints_integer(const Conversion *conversion) {
    return conversion->letter && strchr("diouxX", conversion->letter);
}

size_t value_bytes(const Conversion *conversion) {
    if (prints_integer(conversion)) return conversion->bits == 64 ? 8 : 4;
    if (conversion->letter == 'c') return 4;
    return conversion->letter && strchr("eEfFgGaAsp", conversion->letter) ? 8 : 0;
}

typedef struct Printing {
    FILE *out;
    const char *arguments, *texts;
    size_t bytes, used;
    int count;
} Printing;

typedef union Printed {
    uint64_t bits;
    double real;
    const char *text;
} Printed;

/* Arguments that are not there read as zero. */
static Printed take_argument(Printing *p, size_t bytes) {
    Printed value = {0};
    size_t offset = next_packed(&p->used, bytes);
    if (p->arguments && p->used <= p->bytes) memcpy(&value, p->arguments + offset, bytes);
    p->count++;
    return value;
}

static int take_amount(Printing *p, int amount) {
    return amount == AMOUNT_IN_ARGUMENT ? (int32_t)take_argument(p, 4).bits : amount;
}

static void print_value(Printing *p, const Conversion *c) {
    char pattern[24];
    int width = take_amount(p, c->width), precision = take_amount(p, c->precision);
    Printed value = take_argument(p, value_bytes(c));
    snprintf(pattern, sizeof pattern, "%%%.*s*.*%s%c",
             (int)min_size(strspn(c->start + 1, FORMAT_FLAGS), 8), c->start + 1,
             prints_integer(c) ? "ll" : "", c->letter);
    if (c->letter == 's' && p->texts) {
        value.text = p->texts;
        if (p->used <= p->bytes) p->texts += strlen(p->texts) + 1;
    }
    uint64_t top = value.bits << (64 - c->bits);
    if (c->letter == 'd' || c->letter == 'i')
        fprintf(p->out, pattern, width, precision, (long long)top >> (64 - c->bits));
    else if (prints_integer(c))
        fprintf(p->out, pattern, width, precision, (unsigned long long)top >> (64 - c->bits));
    else if (c->letter == 'c')
        fprintf(p->out, pattern, width, precision, (int)value.bits);
    else if (c->letter == 's' || c->letter == 'p')
        fprintf(p->out, pattern, width, precision, value.text);
    else
        fprintf(p->out, pattern, width, precision, value.real);
}

int print_packed(FILE *out, const char *pattern, const char *arguments, size_t bytes,
                 const char *texts) {
    Printing printing = {out, arguments, texts, bytes, 0, 0};
    for (Conversion c; find_conversion(pattern, &c); pattern = c.end) {
        bool takes_value = value_bytes(&c) != 0;
        const char *plain_end = takes_value ? c.start : c.letter == '%' ? c.start + 1 : c.end;
        fwrite(pattern, 1, (size_t)(plain_end - pattern), out);
        if (takes_value) print_value(&printing, &c);
    }
    fputs(pattern, out);
    return printing.count;
}
