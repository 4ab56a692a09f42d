/* Types (C99 6.2.5), with the host's sizes and alignments. */
#include "syntax.h"

#include <limits.h>

#define INTEGER(c_name, bits, its_rank, lacks_sign) \
    { \
        TYPE_INTEGER, c_name, "i" #bits, (bits) / 8, (bits) / 8, its_rank, \
            .is_unsigned = (lacks_sign) \
    }

const Type *basic(Basic which) {
    static const Type types[] = {
        {TYPE_VOID, "void", "void", 1, 1, .rank = 0},
        {TYPE_BOOL, "bool", "i1", 1, 1, 0, .is_unsigned = true},
        INTEGER("char", 8, 1, CHAR_MIN == 0),
        INTEGER("signed char", 8, 1, false),
        INTEGER("unsigned char", 8, 1, true),
        INTEGER("short", 16, 2, false),
        INTEGER("unsigned short", 16, 2, true),
        INTEGER("int", 32, 3, false),
        INTEGER("unsigned", 32, 3, true),
        INTEGER("long", 64, 4, false),
        INTEGER("unsigned long", 64, 4, true),
        INTEGER("long long", 64, 5, false),
        INTEGER("unsigned long long", 64, 5, true),
        {TYPE_FLOAT, "__half", "half", 2, 2, .rank = 7, .fraction_bits = HALF_FRACTION_BITS},
        {TYPE_FLOAT, "__nv_bfloat16", "i16", 2, 2, .rank = 7,
         .fraction_bits = BFLOAT_FRACTION_BITS},
        {TYPE_FLOAT, "float", "float", 4, 4, .rank = 8},
        {TYPE_FLOAT, "double", "double", 8, 8, .rank = 9},
        /* It takes the host's room, but holds a double. */
        {TYPE_FLOAT, "long double", "double", sizeof(long double), __alignof__(long double),
         .rank = 10},
    };
    return &types[which];
}

Type *copy_type(Front *f, const Type *type) { return COPY_OF(f->arena, Type, type); }

const Type *pointer_to(Front *f, const Type *base) {
    return copy_type(f,
                     &(Type){TYPE_POINTER, NULL, "ptr", 8, 8, .is_unsigned = true, .base = base});
}

const Type *array_of(Front *f, const Type *base, int64_t length) {
    return copy_type(f, &(Type){TYPE_ARRAY, .base = base, .length = length});
}

/* An array's qualifiers are its elements'. */
const Type *qualified(Front *f, const Type *type, unsigned qualifiers) {
    if ((type->qualifiers | qualifiers) == type->qualifiers) return type;
    Type *copy = copy_type(f, type);
    copy->qualifiers |= qualifiers;
    if (type->kind == TYPE_ARRAY) copy->base = qualified(f, type->base, qualifiers);
    return copy;
}

const Type *unqualified(Front *f, const Type *type) {
    if (!type->qualifiers) return type;
    Type *copy = copy_type(f, type);
    copy->qualifiers = 0;
    return copy;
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

void require_complete(Front *f, const Token *at, const Type *type) {
    if (is_complete(type)) return;
    const Name *tag = type->kind == TYPE_RECORD ? type->layout->tag : NULL;
    if (tag) complain_if_broken(f, tag, at);
    error_at(f, at, "the size of '%s' is not known", type_name(f, type));
}

bool same_params(const Type *a, const Type *b) {
    if (a->params.count != b->params.count || a->is_variadic != b->is_variadic) return false;
    for (size_t i = 0; i < a->params.count; i++)
        if (!same_type(a->params.items[i]->type, b->params.items[i]->type)) return false;
    return true;
}

bool same_type(const Type *a, const Type *b) {
    if (a == b) return true;
    if (a->kind != b->kind) return false;
    switch (a->kind) {
    case TYPE_POINTER:
        return a->base->qualifiers == b->base->qualifiers && same_type(a->base, b->base);
    case TYPE_ARRAY:
        return (a->length == b->length || a->length < 0 || b->length < 0) &&
               same_type(a->base, b->base);
    case TYPE_FUNCTION:
        return same_type(a->base, b->base) &&
               (a->lacks_prototype || b->lacks_prototype || same_params(a, b));
    case TYPE_RECORD: return a->layout == b->layout;
    default: return a->name == b->name;
    }
}

uint64_t type_size(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return type->length < 0 ? 0 : (uint64_t)type->length * type_size(type->base);
    return type->kind == TYPE_RECORD ? type->layout->size : max_size(type->size, 1);
}

unsigned type_align(const Type *type) {
    unsigned natural = type->kind == TYPE_ARRAY    ? type_align(type->base)
                       : type->kind == TYPE_RECORD ? type->layout->align
                                                   : 1;
    return (unsigned)max_size(max_size(natural, type->align), 1);
}

const Type *promoted(const Type *type) {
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

/* The declarator grows from the inside out. */
static const char *spell_type(Front *f, const Type *type, const char *inner) {
    const char *constant = type->qualifiers & QUALIFIER_CONST ? "const " : "";
    if (strlen(inner) > 200) return inner;
    if (type->kind == TYPE_POINTER && type->base)
        return spell_type(f, type->base, format(f->arena, "*%s%s", constant, inner));
    if (type->base) {
        Text text = {.arena = f->arena};
        text_add(&text, *inner == '*' ? "(%s)" : "%s", inner);
        if (type->kind == TYPE_ARRAY)
            text_add(&text, type->length < 0 ? "[]" : "[%" PRId64 "]", type->length);
        for (size_t i = 0; i < type->params.count && text.length < 200; i++) {
            const Type *param = type->params.items[i]->type;
            bool is_callback = param->base && param->base->kind == TYPE_FUNCTION;
            text_add(&text, "%s%s", i ? ", " : "(", is_callback ? "function" : type_name(f, param));
        }
        if (type->kind == TYPE_FUNCTION) text_add(&text, type->params.count ? ")" : "()");
        return spell_type(f, type->base, text.data);
    }
    const char *name = type->name;
    if (!name && type->layout->tag) name = type->layout->tag->text;
    if (!name) name = type->layout->is_union ? "union" : "struct";
    return format(f->arena, "%s%s%s%s", constant, name, *inner ? " " : "", inner);
}

const char *type_name(Front *f, const Type *type) { return spell_type(f, type, ""); }
