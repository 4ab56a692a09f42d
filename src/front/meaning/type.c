/* Types (C99 6.2.5), with the host's sizes and alignments. */
#include "tree.h"

#include <limits.h>

#define SCALAR_TYPE(its_kind, its_name, bytes, its_rank) \
    .kind = (its_kind), .name = (its_name), .size = (bytes), .align = (bytes), .rank = (its_rank)

const Type *basic(Basic which) {
    static const Type types[] = {
        {SCALAR_TYPE(TYPE_VOID, "void", 1, 0)},
        {SCALAR_TYPE(TYPE_BOOL, "bool", 1, 0), .is_unsigned = true},
        {SCALAR_TYPE(TYPE_INTEGER, "char", 1, 1), .is_unsigned = CHAR_MIN == 0},
        {SCALAR_TYPE(TYPE_INTEGER, "signed char", 1, 1)},
        {SCALAR_TYPE(TYPE_INTEGER, "unsigned char", 1, 1), .is_unsigned = true},
        {SCALAR_TYPE(TYPE_INTEGER, "short", 2, 2)},
        {SCALAR_TYPE(TYPE_INTEGER, "unsigned short", 2, 2), .is_unsigned = true},
        {SCALAR_TYPE(TYPE_INTEGER, "int", 4, 3)},
        {SCALAR_TYPE(TYPE_INTEGER, "unsigned", 4, 3), .is_unsigned = true},
        {SCALAR_TYPE(TYPE_INTEGER, "long", 8, 4)},
        {SCALAR_TYPE(TYPE_INTEGER, "unsigned long", 8, 4), .is_unsigned = true},
        {SCALAR_TYPE(TYPE_INTEGER, "long long", 8, 5)},
        {SCALAR_TYPE(TYPE_INTEGER, "unsigned long long", 8, 5), .is_unsigned = true},
        {SCALAR_TYPE(TYPE_INTEGER, "__int128", 16, 6)},
        {SCALAR_TYPE(TYPE_INTEGER, "unsigned __int128", 16, 6), .is_unsigned = true},
        {SCALAR_TYPE(TYPE_FLOAT, "__half", 2, 7), .fraction_bits = HALF_FRACTION_BITS},
        {SCALAR_TYPE(TYPE_FLOAT, "__nv_bfloat16", 2, 7), .fraction_bits = BFLOAT_FRACTION_BITS},
        {SCALAR_TYPE(TYPE_FLOAT, "float", 4, 8)},
        {SCALAR_TYPE(TYPE_FLOAT, "double", 8, 9)},
        /* It takes the host's room, but holds a double. */
        {SCALAR_TYPE(TYPE_FLOAT, "long double", sizeof(long double), 10)},
    };
    return &types[which];
}

const Type *pointer_to(Arena *arena, const Type *base) {
    Type type = {SCALAR_TYPE(TYPE_POINTER, NULL, 8, 0), .is_unsigned = true, .base = base};
    return COPY_OF(arena, Type, &type);
}

const Type *array_of(Arena *arena, const Type *base, int64_t length) {
    Type type = {
        .kind = TYPE_ARRAY, .qualifiers = base->qualifiers, .base = base, .length = length};
    return COPY_OF(arena, Type, &type);
}

/* An array's qualifiers are its elements'. */
const Type *qualified(Arena *arena, const Type *type, unsigned qualifiers) {
    if ((type->qualifiers | qualifiers) == type->qualifiers || is_reference(type) ||
        type->kind == TYPE_FUNCTION)
        return type;
    Type *copy = COPY_OF(arena, Type, type);
    copy->qualifiers |= qualifiers;
    if (type->kind == TYPE_ARRAY) copy->base = qualified(arena, type->base, qualifiers);
    return copy;
}

const Type *unqualified(Arena *arena, const Type *type) {
    if (!type->qualifiers) return type;
    Type *copy = COPY_OF(arena, Type, type);
    copy->qualifiers = 0;
    return copy;
}

const Type *without_qualifiers(Arena *arena, const Type *type, unsigned qualifiers) {
    if (!(type->qualifiers & qualifiers)) return type;
    Type *copy = COPY_OF(arena, Type, type);
    copy->qualifiers &= ~qualifiers;
    if (type->kind == TYPE_ARRAY) copy->base = without_qualifiers(arena, type->base, qualifiers);
    return copy;
}

/* A reference to a reference collapses. */
const Type *reference_to(Arena *arena, const Type *base, Reference kind) {
    if (is_reference(base) && base->reference == LVALUE_REFERENCE) return base;
    Type type = {SCALAR_TYPE(TYPE_POINTER, NULL, 8, 0), .is_unsigned = true, .base = referent(base),
                 .reference = kind};
    return COPY_OF(arena, Type, &type);
}

bool is_dependent(const Type *type) {
    for (; type; type = type->base) {
        if (type->pattern || type->open_length) return true;
        for (size_t i = 0; i < type->params.count; i++)
            if (is_dependent(type->params.items[i]->type)) return true;
    }
    return false;
}

bool is_integer(const Type *type) { return type->kind == TYPE_BOOL || type->kind == TYPE_INTEGER; }
bool is_arithmetic(const Type *type) { return is_integer(type) || type->kind == TYPE_FLOAT; }
bool is_scalar(const Type *type) { return is_arithmetic(type) || type->kind == TYPE_POINTER; }

bool is_unchanging(const Type *type) {
    return (type->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE)) == QUALIFIER_CONST;
}

bool is_variable_length(const Type *type) {
    return type->kind == TYPE_ARRAY && (type->length_var || is_variable_length(type->base));
}

bool is_complete(const Type *type) {
    if (type->kind == TYPE_ARRAY) return type->length >= 0 || type->length_var;
    return type->kind == TYPE_RECORD ? type->layout->is_complete : is_scalar(type);
}

bool same_params(const Type *a, const Type *b) {
    if (a->params.count != b->params.count || a->is_variadic != b->is_variadic) return false;
    for (size_t i = 0; i < a->params.count; i++)
        if (!same_type(a->params.items[i]->type, b->params.items[i]->type)) return false;
    return a->self_qualifiers == b->self_qualifiers && a->reference == b->reference;
}

bool same_type(const Type *a, const Type *b) {
    if (a == b) return true;
    if (a->kind != b->kind) return false;
    switch (a->kind) {
    case TYPE_POINTER:
        return a->reference == b->reference && a->base->qualifiers == b->base->qualifiers &&
               same_type(a->base, b->base);
    case TYPE_ARRAY:
        return (a->length == b->length || a->length < 0 || b->length < 0) &&
               same_type(a->base, b->base);
    case TYPE_FUNCTION:
        return same_type(a->base, b->base) &&
               (a->lacks_prototype || b->lacks_prototype || same_params(a, b));
    case TYPE_RECORD: return a->layout == b->layout;
    case TYPE_PATTERN: return equal(a->pattern->key, b->pattern->key);
    default:
        return is_enum(a) || is_enum(b) ? a->enumeration == b->enumeration : a->name == b->name;
    }
}

uint64_t type_size(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return type->length < 0 ? 0 : (uint64_t)type->length * type_size(type->base);
    return type->kind == TYPE_RECORD ? type->layout->size : max_size(type->size, 1);
}

uint64_t data_size(const Type *type) {
    return type->kind == TYPE_RECORD ? type->layout->data_size : type_size(type);
}

unsigned type_align(const Type *type) {
    unsigned natural = 1;
    if (type->kind == TYPE_ARRAY) natural = type_align(type->base);
    if (type->kind == TYPE_RECORD) natural = type->layout->align;
    return (unsigned)max_size(max_size(natural, type->align), 1);
}

const Type *promoted(const Type *type) {
    if (type->enumeration) type = type->enumeration->underlying;
    return is_integer(type) && type->rank < basic(INT_TYPE)->rank ? basic(INT_TYPE) : type;
}

/* The usual arithmetic conversions (6.3.1.8). */
const Type *common_type(const Type *a, const Type *b) {
    a = promoted(a);
    b = promoted(b);
    if (is_narrow(a) && is_narrow(b) && !same_type(a, b)) return basic(FLOAT_TYPE);
    const Type *high = a->rank > b->rank || (a->rank == b->rank && a->is_unsigned) ? a : b;
    const Type *low = high == a ? b : a;
    bool loses = high->kind == TYPE_INTEGER && low->is_unsigned && low->size == high->size;
    return loses && !high->is_unsigned ? basic(UNSIGNED_LONG_LONG_TYPE) : high;
}

static const char *innermost_name(const Type *type) {
    if (type->enumeration && type->enumeration->tag) return type->enumeration->tag->text;
    if (type->name) return type->name;
    if (type->layout->tag) return type->layout->tag->text;
    return type->layout->is_union ? "union" : "struct";
}

/* The declarator grows from the inside out. */
static const char *spell_type(Arena *arena, const Type *type, const char *inner) {
    enum { LONGEST = 200 };
    static const char *const signs[] = {"*", "&", "&&"};
    const char *constant = type->qualifiers & QUALIFIER_CONST ? "const " : "";
    if (strlen(inner) > LONGEST) return inner;
    if (!type->base)
        return format(arena, "%s%s%s%s", constant, innermost_name(type), *inner ? " " : "", inner);
    if (type->kind == TYPE_POINTER)
        return spell_type(arena, type->base,
                          format(arena, "%s%s%s", signs[type->reference], constant, inner));
    Text text = {.arena = arena};
    text_add(&text, *inner == '*' || *inner == '&' ? "(%s)" : "%s", inner);
    if (type->kind == TYPE_ARRAY)
        text_add(&text, type->length < 0 ? "[]" : "[%" PRId64 "]", type->length);
    for (size_t i = 0; i < type->params.count && text.length < LONGEST; i++) {
        const Type *param = type->params.items[i]->type;
        bool is_callback = param->base && param->base->kind == TYPE_FUNCTION;
        text_add(&text, "%s%s", i ? ", " : "(", is_callback ? "function" : type_name(arena, param));
    }
    if (type->kind == TYPE_FUNCTION) text_add(&text, type->params.count ? ")" : "()");
    return spell_type(arena, type->base, text.data);
}

const char *type_name(Arena *arena, const Type *type) { return spell_type(arena, type, ""); }
