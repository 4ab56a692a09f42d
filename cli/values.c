/* Numbers and arrays, from words and back. */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

static const char separators[] = ", \t\r\n";

const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

/* It must be followed by a separator or the end. */
static Number read_number(const char *text, bool is_real, const char **rest) {
    Number number;
    char *end = NULL;
    int base = after(text + (*text == '-'), "0x") ? 16 : 10;
    errno = 0;
    if (is_real)
        number.real = strtod(text, &end);
    else
        number.integer =
            *text == '-' ? strtoll(text, &end, base) : (int64_t)strtoull(text, &end, base);
    bool is_too_large = errno && (!is_real || number.real > 1 || number.real < -1);
    if (end == text || is_too_large || !strchr(separators, *end))
        misuse("'%.*s' is not %s", (int)strcspn(text, separators), text,
               is_real ? "a number" : "an integer of up to 64 bits");
    *rest = end;
    return number;
}

gj_arg read_scalar(const gj_param *param, const char *word) {
    const char *rest = NULL;
    if (param->kind == GJ_PARAM_STRUCT)
        misuse("the parameter %s is a struct, which only a program can pass", param->name);
    Number number = read_number(word, param->kind == GJ_PARAM_FLOAT, &rest);
    if (*rest) misuse("the parameter %s takes one number, not '%s'", param->name, word);
    if (param->kind == GJ_PARAM_FLOAT) return gj_float(number.real);
    return *word == '-' ? gj_int(number.integer) : gj_uint((uint64_t)number.integer);
}

static bool set_type(Array *array, const char *type, size_t length) {
    static const char reals[] = "|float|double|half|__half|__nv_bfloat16|";
    static const char integers[] =
        "|bool|char|signed char|unsigned char|short|unsigned short|int|unsigned|long|unsigned long|long long|"
        "unsigned long long|size_t|int8_t|int16_t|int32_t|int64_t|uint8_t|uint16_t|uint32_t|uint64_t|";
    char sought[sizeof array->type];
    if (length > sizeof sought - 3 || memchr(type, '|', length)) return false;
    snprintf(sought, sizeof sought, "|%.*s|", (int)length, type);
    snprintf(array->type, sizeof array->type, "%.*s", (int)length, type);
    array->is_real = strstr(reals, sought) != NULL;
    array->is_unsigned = *type == 'u' || after(type, "size_t");
    return array->is_real || strstr(integers, sought);
}

/* Returns the word without the type in front of it. */
static const char *choose_type(Array *array, const gj_param *param, const char *word) {
    size_t length = strcspn(word, ":");
    if (word[length] && set_type(array, word, length)) return word + length + 1;
    const char *type = after(param->type, "const ") ? after(param->type, "const ") : param->type;
    const char *star = strchr(type, '*');
    if (!star || star[1] || !set_type(array, type, (size_t)(star - type) - 1))
        misuse("the parameter %s is a '%s', so give the numbers a type, as in float:%s",
               param->name, param->type, word);
    return word;
}

static char *read_whole_file(const char *path) {
    FILE *file = fopen(path, "r");
    size_t length = 0, room = 0;
    char *text = NULL;
    while (file && length == room) {
        char *larger = allocate(room = 2 * room + 4096, 1);
        if (text) memcpy(larger, text, length);
        free(text);
        text = larger;
        length += fread(text + length, 1, room - length, file);
    }
    if (!file || ferror(file)) misuse("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (strlen(text) != length) misuse("%s is not text", path);
    return text;
}

static void read_list(Array *array, const char *text) {
    array->numbers = allocate(strlen(text) / 2 + 1, sizeof(Number));
    if (after(text, "\xEF\xBB\xBF")) text += 3;
    while (*(text += strspn(text, separators)))
        array->numbers[array->count++] = read_number(text, array->is_real, &text);
}

static bool read_sequence(Array *array, const char *word, const char *name, int first, int step) {
    const char *count = after(word, name), *rest = NULL;
    if (!count) return false;
    array->count = (size_t)read_number(count, false, &rest).integer;
    if (*rest || !isdigit((unsigned char)*count)) misuse("'%s' is not a count", count);
    array->numbers = allocate(array->count, sizeof(Number));
    for (size_t i = 0; i < array->count; i++) {
        int64_t value = first + step * (int64_t)i;
        array->numbers[i] =
            array->is_real ? (Number){.real = (double)value} : (Number){.integer = value};
    }
    return true;
}

Array read_array(const gj_param *param, const char *word) {
    Array array = {0};
    word = choose_type(&array, param, word);
    if (*word == '@') {
        char *text = read_whole_file(word + 1);
        read_list(&array, text);
        free(text);
    } else if (!read_sequence(&array, word, "zeros:", 0, 0) &&
               !read_sequence(&array, word, "ones:", 1, 0) &&
               !read_sequence(&array, word, "range:", 0, 1)) {
        read_list(&array, word);
    }
    return array;
}

/* With the fewest digits, from six, that give the same value back. */
static void print_real(double value, bool is_double) {
    char text[32];
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((is_double ? strtod(text, NULL) : strtof(text, NULL)) == value) break;
    }
    printf(" %s", text);
}

void print_array(const char *name, const Array *array) {
    printf("%s =", name);
    for (const Number *number = array->numbers; number < array->numbers + array->count; number++) {
        if (array->is_real)
            print_real(number->real, !strcmp(array->type, "double"));
        else
            printf(array->is_unsigned ? " %" PRIu64 : " %" PRId64, number->integer);
    }
    putchar('\n');
}
