/* Reads numbers in the C locale. The application may have chosen one with a decimal comma. */
#include "os.h"

#include <locale.h>
#include <stdlib.h>

bool read_plain_real(const char *text, bool is_single, double *value, char **end) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return false;
    *value = is_single ? strtof_l(text, end, plain) : strtod_l(text, end, plain);
    freelocale(plain);
    return true;
}
