/* printf's formats, for the compiler and for the host alike. */
#ifndef GJ_FORMAT_H
#define GJ_FORMAT_H

#include "base.h"

enum { MAX_FORMAT_ARGUMENTS = 32, AMOUNT_ABSENT = -1, AMOUNT_IN_ARGUMENT = -2 };

/* conversion: "%" flags [width] ["." precision] [length] letter */
typedef struct Conversion {
    const char *start, *dot, *length, *end; /* without a precision, `dot` is `length` */
    int width, precision;                   /* or one of the two above */
    int bits;                               /* of an integer */
    char letter;
} Conversion;

/* Reads the first one at or after `at`. False if there is none. */
INTERNAL bool find_conversion(const char *at, Conversion *found);
INTERNAL bool prints_integer(const Conversion *conversion);
INTERNAL size_t value_bytes(const Conversion *conversion); /* 0 if it takes no value */

/* Arguments are packed each at its natural alignment of 4 or 8, as CUDA's vprintf takes them.
 * Returns where the next one is, and moves past it. */
static inline size_t next_packed(size_t *used, size_t bytes) {
    *used = round_up(*used, bytes == 8 ? 8 : 4) + bytes;
    return *used - bytes;
}

/* Returns the number of arguments used. With `texts`, each %s takes the next of those strings in
 * place of what its pointer leads to; there must be one for every eight bytes. */
INTERNAL int print_packed(FILE *out, const char *pattern, const char *arguments, size_t bytes,
                          const char *texts);

#endif
