/* The types of an array's elements. The host holds each element as a Number too. */
#include "cli.h"

#include "cc/include/gj_stubs.h"

#include <limits.h>
#include <math.h>

bool set_type(Array *array, const char *type, size_t length) {
    static const struct {
        size_t bytes;
        bool is_real;
        const char *names;
    } kinds[] = {
        {2, true, "|half|__half|__nv_bfloat16|"},
        {4, true, "|float|"},
        {8, true, "|double|"},
        {1, false, "|bool|char|signed char|unsigned char|int8_t|uint8_t|"},
        {2, false, "|short|unsigned short|int16_t|uint16_t|"},
        {4, false, "|int|unsigned|int32_t|uint32_t|"},
        {8, false, "|long|unsigned long|long long|unsigned long long|size_t|int64_t|uint64_t|"}};
    char sought[sizeof array->type];
    if (length > sizeof sought - 3 || memchr(type, '|', length)) return false;
    snprintf(sought, sizeof sought, "|%.*s|", (int)length, type);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (!strstr(kinds[i].names, sought)) continue;
        snprintf(array->type, sizeof array->type, "%.*s", (int)length, type);
        array->element_bytes = kinds[i].bytes;
        array->is_real = kinds[i].is_real;
        array->is_unsigned = *type == 'u' || after(type, "size_t") ||
                             (!strcmp(array->type, "char") && CHAR_MIN == 0);
        return true;
    }
    return false;
}

static int fraction_bits(const Array *array) { return strstr(array->type, "half") ? 10 : 7; }

static Number element_at(const Array *array, size_t index) {
    size_t bytes = array->element_bytes, spare_bits = 64 - 8 * bytes;
    union {
        Number number;
        uint64_t bits;
        float single;
    } x = {.bits = 0};
    memcpy(&x, (const char *)array->elements + index * bytes, bytes);
    if (bytes == 8 || array->is_unsigned) return x.number;
    if (!array->is_real) return (Number){.integer = (int64_t)(x.bits << spare_bits) >> spare_bits};
    return (Number){.real = bytes == 4 ? x.single
                                       : gj_cc_widen((unsigned short)x.bits, fraction_bits(array))};
}

void make_elements(Array *array) {
    size_t bytes = array->element_bytes;
    bool is_bool = !strcmp(array->type, "bool");
    array->elements = allocate(array->count, bytes);
    for (size_t i = 0; i < array->count; i++) {
        Number number = array->numbers[i], stored = number;
        if (array->is_real && bytes == 4) memcpy(&stored, &(float){(float)number.real}, bytes);
        if (array->is_real && bytes == 2)
            stored.integer = gj_cc_narrow(number.real, fraction_bits(array));
        if (is_bool) stored.integer = number.integer != 0;
        memcpy((char *)array->elements + i * bytes, &stored, bytes);
        stored = element_at(array, i);
        if (array->is_real ? isinf(stored.real) && !isinf(number.real)
                           : stored.integer != number.integer)
            misuse("an array has a number that does not fit '%s'", array->type);
    }
}

void read_elements(Array *array) {
    for (size_t i = 0; i < array->count; i++) array->numbers[i] = element_at(array, i);
}
