/* Numbers and arrays, from words and back. */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

double real_of(const Array *array, Number number) {
    return array->is_real       ? number.real
           : array->is_unsigned ? (double)(uint64_t)number.integer
                                : (double)number.integer;
}

/* Beyond 2^53 a real may have been rounded. */
bool make_integer(Number *number) {
    double real = number->real;
    if (!(real >= -0x1p53 && real <= 0x1p53) || real != (double)(int64_t)real) return false;
    number->integer = (int64_t)real;
    return true;
}

bool parse_number(const char *text, bool is_real, Number *number) {
    char *end = NULL;
    int base = after(text + (*text == '-'), "0x") ? 16 : 10;
    errno = 0;
    number->integer =
        *text == '-' ? strtoll(text, &end, base) : (int64_t)strtoull(text, &end, base);
    if (!is_real && end != text && !*end) return !errno;
    errno = 0;
    number->real = strtod(text, &end);
    bool is_too_large = errno && (number->real > 1 || number->real < -1);
    return end != text && !*end && !is_too_large && (is_real || make_integer(number));
}

gj_arg read_scalar(const gj_param *param, const char *word) {
    Number number;
    bool is_real = param->kind == GJ_PARAM_FLOAT;
    if (strpbrk(word, ", "))
        misuse("the parameter %s takes one number, not '%s'", param->name, word);
    if (!parse_number(word, is_real, &number))
        misuse("'%s' is not %s", word, is_real ? "a number" : "an integer of up to 64 bits");
    if (is_real) return gj_float(number.real);
    return *word == '-' ? gj_int(number.integer) : gj_uint((uint64_t)number.integer);
}

static const char *take_type_prefix(Array *array, const char *word) {
    size_t length = strcspn(word, ":");
    return word[length] && set_type(array, word, length) ? word + length + 1 : word;
}

Array array_for(const gj_param *param) {
    Array array = {0};
    const char *type = after(param->type, "const ") ? after(param->type, "const ") : param->type;
    const char *star = strchr(type, '*');
    if (star && !star[1]) set_type(&array, type, (size_t)(star - type) - 1);
    if (param->kind == GJ_PARAM_STRUCT && strpbrk(type, "1234"))
        set_type(&array, type, strlen(type) - 1);
    return array;
}

char *read_whole_file(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    size_t room = *length = 0;
    char *text = NULL;
    while (file && *length == room) {
        char *larger = allocate(room = 2 * room + 4096, 1);
        if (text) memcpy(larger, text, *length);
        free(text);
        text = larger;
        *length += fread(text + *length, 1, room - *length, file);
    }
    if (!file || ferror(file)) misuse("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return text;
}

size_t count_of_shape(const Shape *shape) {
    size_t count = 1;
    for (size_t axis = 0; axis < shape->rank; axis++)
        if (__builtin_mul_overflow(count, shape->lengths[axis], &count)) count = SIZE_MAX;
    return count;
}

/* As 8, 1e6 or 512x512. */
static Shape read_shape(const char *text) {
    Shape shape = {.rank = 0};
    for (const char *at = text;; at++) {
        char part[32];
        Number length;
        size_t used = !shape.rank && after(at, "0x") ? strlen(at) : strcspn(at, "x");
        snprintf(part, sizeof part, "%.*s", (int)used, at);
        if (shape.rank == MOST_AXES || !isdigit((unsigned char)*at) ||
            !parse_number(part, false, &length))
            misuse("'%s' is not a count, or a shape such as 512x512", text);
        shape.lengths[shape.rank++] = (size_t)length.integer;
        if (!*(at += used)) return shape;
    }
}

/* SplitMix64, so that a seed gives the same numbers everywhere. */
static uint64_t mixed(uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
}

/* A real has the bits of its own type, so that it stays below 1. */
static Number random_number(const Array *array, uint64_t seed, size_t index) {
    uint64_t bits = mixed(mixed(seed) + (index + 1) * 0x9E3779B97F4A7C15);
    int kept = !strcmp(array->type, "double") ? 53 : !strcmp(array->type, "float") ? 24 : 8;
    if (!array->is_real)
        return (Number){.integer = (int64_t)(bits % (strcmp(array->type, "bool") ? 100 : 2))};
    return (Number){.real = (double)(bits >> (64 - kept)) / (double)((uint64_t)1 << kept)};
}

static bool read_sequence(Array *array, const char *word, uint64_t seed) {
    bool is_range = after(word, "range:"), is_random = after(word, "random:"),
         is_ones = after(word, "ones:");
    if (!is_range && !is_random && !is_ones && !after(word, "zeros:")) return false;
    array->shape = read_shape(strchr(word, ':') + 1);
    array->count = count_of_shape(&array->shape);
    array->numbers = allocate(array->count, sizeof(Number));
    for (size_t i = 0; i < array->count; i++) {
        int64_t value = is_range ? (int64_t)i : is_ones;
        array->numbers[i] = is_random        ? random_number(array, seed, i)
                            : array->is_real ? (Number){.real = (double)value}
                                             : (Number){.integer = value};
    }
    return true;
}

Array read_array(Array array, const gj_param *param, const char *word, uint64_t seed) {
    word = take_type_prefix(&array, word);
    size_t length = strlen(word);
    char *text = *word == '@' ? read_whole_file(word + 1, &length)
                              : memcpy(allocate(length, 1), word, length);
    if (*word == '@' && is_npy(text))
        read_npy(&array, word + 1, text, length);
    else if (!*array.type)
        misuse("the parameter %s is a '%s', so give the numbers a type, as in float:%s",
               param->name, param->type, word);
    else if (!read_sequence(&array, word, seed))
        read_table(&array, *word == '@' ? word + 1 : NULL, text, length);
    free(text);
    return array;
}

/* A real has the fewest digits, from six, that give the same value back. */
void print_number(FILE *file, const Array *array, Number number) {
    char text[32];
    snprintf(text, sizeof text, array->is_unsigned ? "%" PRIu64 : "%" PRId64, number.integer);
    for (int digits = 6; array->is_real && digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number.real);
        if ((strcmp(array->type, "double") ? strtof(text, NULL) : strtod(text, NULL)) ==
            number.real)
            break;
    }
    fputs(text, file);
}

void print_array(const char *name, const Array *array, bool abridges) {
    enum { MOST_SHOWN = 1000, SHOWN_AT_ENDS = 8 };
    abridges &= array->count > MOST_SHOWN;
    printf("%s =", name);
    for (size_t i = 0; i < array->count; i++) {
        if (abridges && i == SHOWN_AT_ENDS) {
            i = array->count - SHOWN_AT_ENDS;
            printf(" ... %zu more ...", i - SHOWN_AT_ENDS);
        }
        putchar(' ');
        print_number(stdout, array, array->numbers[i]);
    }
    putchar('\n');
}
