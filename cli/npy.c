/* NumPy's .npy files. */
#include "cli.h"

#include <math.h>

#define NPY_MAGIC "\x93NUMPY"

typedef struct Npy {
    const char *path;
    char kind;    /* b, i, u or f; a complex number is two of the last */
    size_t bytes; /* of one number */
    bool is_big_endian, is_by_column;
    size_t axes; /* of the file's own shape, without that of a complex number */
} Npy;

bool is_npy(const char *contents) { return after(contents, NPY_MAGIC) != NULL; }

static const char *header_value(const Npy *npy, const char *header, const char *key) {
    const char *at = strstr(header, key);
    if (!at) misuse("%s is damaged: its header lacks %s", npy->path, key);
    at += strlen(key);
    return at + strspn(at, "'\": ");
}

static void read_header(Npy *npy, const char *header, Shape *shape) {
    const char *type = header_value(npy, header, "descr"), *at = header_value(npy, header, "shape");
    bool is_complex = *type && type[1] == 'c';
    if (!*type || !strchr("<>|=", *type) || !type[1] || !strchr("biufc", type[1]))
        misuse("%s holds %.*s, not plain numbers", npy->path,
               (int)strcspn(type + (*type != 0), "'") + 1, type);
    npy->kind = (char)(is_complex ? 'f' : type[1]);
    npy->bytes = strtoul(type + 2, NULL, 10) / (is_complex ? 2 : 1);
    npy->is_big_endian = *type == '>';
    npy->is_by_column = *header_value(npy, header, "fortran_order") == 'T';
    if (!npy->bytes || npy->bytes & (npy->bytes - 1) ||
        npy->bytes > (npy->kind == 'f' ? sizeof(long double) : 8) ||
        (npy->kind == 'f' && npy->bytes == 1))
        misuse("%s has numbers of %zu bytes", npy->path, npy->bytes);
    for (char *end = NULL; *(at += strspn(at, "(, L")) != ')'; at = end) {
        size_t length = strtoull(at, &end, 10);
        if (end == at || shape->rank == MOST_AXES - 1)
            misuse("%s has a damaged shape, or more than %d axes", npy->path, MOST_AXES - 1);
        shape->lengths[shape->rank++] = length;
    }
    npy->axes = shape->rank;
    if (is_complex) shape->lengths[shape->rank++] = 2;
}

static double value_of_half(unsigned bits) {
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? (1024 + fraction) * (double)(1U << exponent) * 0x1p-25
                                 : fraction * 0x1p-24;
    return bits >> 15 ? -size : size;
}

static Number number_at(const Npy *npy, const char *at, bool is_real, size_t index) {
    union {
        char bytes[sizeof(long double)];
        uint64_t bits;
        float single;
        double twice;
        long double longest;
    } own = {{0}};
    for (size_t i = 0; i < npy->bytes; i++)
        own.bytes[i] = at[npy->is_big_endian ? npy->bytes - 1 - i : i];
    uint64_t sign = npy->kind == 'i' ? (uint64_t)1 << (8 * npy->bytes - 1) : 0;
    int64_t integer = (int64_t)((own.bits ^ sign) - sign);
    if (npy->kind != 'f')
        return is_real ? (Number){.real = sign ? (double)integer : (double)own.bits}
                       : (Number){.integer = integer};
    Number number = {npy->bytes == 2   ? value_of_half((unsigned)own.bits)
                     : npy->bytes == 4 ? own.single
                     : npy->bytes == 8 ? own.twice
                                       : (double)own.longest};
    if (!is_real && !make_integer(&number))
        misuse("%s: element %zu is %g, which is not an integer", npy->path, index, number.real);
    return number;
}

/* Where Fortran's order has the element that is at this place in C's. */
static size_t place_by_column(const Npy *npy, const Shape *shape, size_t index) {
    size_t parts = shape->rank > npy->axes ? 2 : 1, rest = index / parts, place = 0;
    for (size_t axis = npy->axes; axis--; rest /= shape->lengths[axis])
        place = place * shape->lengths[axis] + rest % shape->lengths[axis];
    return place * parts + index % parts;
}

static void take_type(Array *array, const Npy *npy) {
    static const char *const integers[] = {"int8_t", "int16_t", "int32_t", "int64_t"},
                             *const reals[] = {"", "half", "float", "double", "double"};
    char name[16];
    int size = __builtin_ctzll(npy->bytes);
    snprintf(name, sizeof name, "%s%s", npy->kind == 'u' ? "u" : "",
             npy->kind == 'f'   ? reals[size]
             : npy->kind == 'b' ? "bool"
                                : integers[size & 3]);
    set_type(array, name, strlen(name));
}

void read_npy(Array *array, const char *path, char *contents, size_t length) {
    Npy npy = {.path = path};
    uint32_t header_bytes = 0;
    size_t start = length > 6 && contents[6] == 1 ? 10 : 12;
    if (length > start) memcpy(&header_bytes, contents + 8, start - 8);
    if (!header_bytes || header_bytes > length - start) misuse("%s is cut short", path);
    contents[start + header_bytes - 1] = 0;
    read_header(&npy, contents + start, &array->shape);
    start += header_bytes;
    array->count = count_of_shape(&array->shape);
    if (array->count > (length - start) / npy.bytes) misuse("%s is cut short", path);
    if (!*array->type) take_type(array, &npy);
    array->numbers = allocate(array->count, sizeof(Number));
    for (size_t i = 0; i < array->count; i++)
        array->numbers[i] = number_at(
            &npy,
            contents + start +
                npy.bytes * (npy.is_by_column ? place_by_column(&npy, &array->shape, i) : i),
            array->is_real, i);
}

/* NumPy has no bfloat16, so that becomes a float. */
void write_npy(FILE *file, const Array *array) {
    char header[512];
    bool widens = !strcmp(array->type, "__nv_bfloat16");
    Shape shape = array->shape.rank ? array->shape : (Shape){{array->count}, 1};
    int length =
        snprintf(header, sizeof header, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (",
                 array->is_real                 ? 'f'
                 : !strcmp(array->type, "bool") ? 'b'
                 : array->is_unsigned           ? 'u'
                                                : 'i',
                 widens ? 4 : array->element_bytes);
    for (size_t axis = 0; axis < shape.rank; axis++)
        length +=
            snprintf(header + length, sizeof header - (size_t)length, "%zu,", shape.lengths[axis]);
    int padded = (length + 13 + 63) / 64 * 64 - 10;
    fprintf(file, NPY_MAGIC "%c%c%c%c%s%-*s\n", 1, 0, padded & 255, padded >> 8, header,
            padded - length - 1, ")}");
    if (!widens) fwrite(array->elements, array->element_bytes, array->count, file);
    for (size_t i = 0; widens && i < array->count; i++)
        fwrite(&(float){(float)array->numbers[i].real}, sizeof(float), 1, file);
}
