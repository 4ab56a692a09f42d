/* What a declaration begins with (C99 6.7.1 to 6.7.4): the type, storage and attributes. */
#include "syntax.h"

typedef enum Role {
    ROLE_RESERVED,
    ROLE_IGNORED,
    ROLE_FLAG,
    ROLE_QUALIFIER,
    ROLE_BASIC,
    ROLE_NARROW,
    ROLE_FRAGMENT,
    ROLE_RECORD,
    ROLE_ENUM,
    ROLE_TYPEOF,
    ROLE_ATTRIBUTE
} Role;

/* The words of a basic type are counted, each in its own bits. */
enum {
    ONE_VOID = 1 << 0,
    ONE_BOOL = 1 << 3,
    ONE_CHAR = 1 << 6,
    ONE_SHORT = 1 << 9,
    ONE_INT = 1 << 12,
    ONE_LONG = 1 << 15,
    ONE_FLOAT = 1 << 18,
    ONE_DOUBLE = 1 << 21,
    ONE_SIGNED = 1 << 24,
    ONE_UNSIGNED = 1 << 27
};

static const struct Keyword {
    const char *words;
    Role role;
    unsigned value;
} keywords[] = {
    {"", ROLE_RESERVED, 0},
    {"if else while do for switch case default break continue return goto sizeof", ROLE_RESERVED,
     0},
    {"inline __inline __inline__ register __host__ __extension__ _Noreturn __grid_constant__",
     ROLE_IGNORED, 0},
    {"typedef", ROLE_FLAG, IS_TYPEDEF},
    {"static", ROLE_FLAG, IS_STATIC},
    {"extern", ROLE_FLAG, IS_EXTERN},
    {"auto __auto_type", ROLE_FLAG, IS_AUTO},
    {"constexpr", ROLE_FLAG, IS_CONSTEXPR},
    {"__global__", ROLE_FLAG, IS_KERNEL},
    {"__device__ __managed__", ROLE_FLAG, IS_DEVICE},
    {"__shared__", ROLE_FLAG, IS_SHARED},
    {"__constant__", ROLE_FLAG, IS_CONSTANT},
    {"__noinline__", ROLE_FLAG, IS_NOINLINE},
    {"__forceinline__", ROLE_FLAG, IS_FORCEINLINE},
    {"const __const", ROLE_QUALIFIER, QUALIFIER_CONST},
    {"volatile __volatile__", ROLE_QUALIFIER, QUALIFIER_VOLATILE},
    {"restrict __restrict __restrict__", ROLE_QUALIFIER, QUALIFIER_RESTRICT},
    {"void", ROLE_BASIC, ONE_VOID},
    {"_Bool", ROLE_BASIC, ONE_BOOL},
    {"char", ROLE_BASIC, ONE_CHAR},
    {"short", ROLE_BASIC, ONE_SHORT},
    {"int", ROLE_BASIC, ONE_INT},
    {"long", ROLE_BASIC, ONE_LONG},
    {"float", ROLE_BASIC, ONE_FLOAT},
    {"double", ROLE_BASIC, ONE_DOUBLE},
    {"signed __signed__", ROLE_BASIC, ONE_SIGNED},
    {"unsigned", ROLE_BASIC, ONE_UNSIGNED},
    {"_Float16", ROLE_NARROW, HALF_TYPE},
    {"__bf16", ROLE_NARROW, BFLOAT_TYPE},
    {"wmma_fragment", ROLE_FRAGMENT, 0},
    {"struct union", ROLE_RECORD, 0},
    {"enum", ROLE_ENUM, 0},
    {"typeof __typeof __typeof__ decltype", ROLE_TYPEOF, 0},
    {"__attribute__ __attribute __align__ __builtin_align__ alignas _Alignas __launch_bounds__ "
     "__declspec",
     ROLE_ATTRIBUTE, 0},
};

void add_keywords(Front *f) {
    for (size_t i = 1; i < COUNT_OF(keywords); i++)
        for (const char *word = keywords[i].words; *word; word += *word == ' ') {
            size_t length = strcspn(word, " ");
            intern(f, word, length)->keyword = (int)i;
            word += length;
        }
}

static const struct Keyword *keyword_of(const Token *token) {
    return &keywords[token->name->keyword];
}

static bool opens_attribute_list(const Token *token) {
    return spelt(token, "[") && spelt(token + 1, "[");
}

bool is_basic_word(const Token *token) { return keyword_of(token)->role == ROLE_BASIC; }

bool starts_type(Front *f, const Token *token) {
    const Token *end = NULL;
    if (token->name->keyword) return keyword_of(token)->role != ROLE_RESERVED;
    const Meaning *meaning = find_qualified(f, token, &end);
    return meaning && meaning->type;
}

static void parse_alignment(Front *f, Specifiers *into) {
    const Token *at = f->at;
    int64_t align = 16;
    if (take_if(f, "(")) {
        align = starts_type(f, f->at) ? type_align(parse_type_name(f)) : parse_constant(f);
        expect(f, ")");
    }
    if (align < 0 || align > 1024 || align & (align - 1))
        error_at(f, at, "an alignment must be a power of two up to 1024");
    into->align = (unsigned)max_size(into->align, (size_t)align);
}

static void parse_launch_bounds(Front *f, Specifiers *into) {
    expect(f, "(");
    for (size_t i = 0; !i || take_if(f, ","); i++) {
        const Token *at = f->at;
        int64_t bound = parse_constant(f);
        if (bound < 0 || bound > 1024) error_at(f, at, "a launch bound must be from 0 to 1024");
        if (i < COUNT_OF(into->launch_bounds)) into->launch_bounds[i] = (uint64_t)bound;
    }
    expect(f, ")");
}

/* Those that we do not know are hints, except the two that make a different type. */
static void parse_attribute(Front *f, Specifiers *into) {
    static const struct {
        const char *names;
        unsigned flag;
    } flags[] = {{"packed __packed__", IS_PACKED},
                 {"noinline __noinline__", IS_NOINLINE},
                 {"always_inline", IS_FORCEINLINE},
                 {"gj_disjoint", IS_DISJOINT},
                 {"global", IS_KERNEL},
                 {"device", IS_DEVICE},
                 {"shared", IS_SHARED},
                 {"constant", IS_CONSTANT}};
    if (f->at->kind != TOKEN_WORD) return;
    const Token *name = take(f);
    const char *word = name->name->text;
    if (is_listed(word, "vector_size __vector_size__ ext_vector_type mode __mode__"))
        error_at(f, name, "the attribute %s is not supported", word);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (is_listed(word, flags[i].names)) into->flags |= flags[i].flag;
    if (is_listed(word, "aligned __aligned__ __align__ __builtin_align__ alignas _Alignas"))
        parse_alignment(f, into);
    else if (is_listed(word, "launch_bounds __launch_bounds__"))
        parse_launch_bounds(f, into);
    else if (looking_at(f, "("))
        f->at = after_group(f, f->at);
}

/* attributes: {"__attribute__" "((" list "))" | "[[" ... "]]" | one of CUDA's, such as
 * __align__(8)} */
void parse_attributes(Front *f, Specifiers *into) {
    for (;;) {
        if (opens_attribute_list(f->at)) {
            f->at = after_group(f, f->at);
        } else if (keyword_of(f->at)->role != ROLE_ATTRIBUTE) {
            return;
        } else if (take_if(f, "__attribute__") || take_if(f, "__attribute")) {
            expect(f, "(");
            expect(f, "(");
            do parse_attribute(f, into);
            while (take_if(f, ","));
            expect(f, ")");
            expect(f, ")");
        } else {
            parse_attribute(f, into);
        }
    }
}

unsigned parse_qualifiers(Front *f) {
    unsigned qualifiers = 0;
    while (keyword_of(f->at)->role == ROLE_QUALIFIER) qualifiers |= keyword_of(take(f))->value;
    return qualifiers;
}

static const Type *counted_type(Front *f, const Token *at, unsigned counts) {
    static const struct {
        unsigned counts;
        Basic plain, with_signed, with_unsigned;
    } types[] = {
        {ONE_VOID, VOID_TYPE, 0, 0},
        {ONE_BOOL, BOOL_TYPE, 0, 0},
        {ONE_CHAR, CHAR_TYPE, SIGNED_CHAR_TYPE, UNSIGNED_CHAR_TYPE},
        {ONE_SHORT, SHORT_TYPE, SHORT_TYPE, UNSIGNED_SHORT_TYPE},
        {0, INT_TYPE, INT_TYPE, UNSIGNED_TYPE},
        {ONE_LONG, LONG_TYPE, LONG_TYPE, SIZE_TYPE},
        {2 * ONE_LONG, LONG_LONG_TYPE, LONG_LONG_TYPE, UNSIGNED_LONG_LONG_TYPE},
        {ONE_FLOAT, FLOAT_TYPE, 0, 0},
        {ONE_DOUBLE, DOUBLE_TYPE, 0, 0},
        {ONE_LONG + ONE_DOUBLE, LONG_DOUBLE_TYPE, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        unsigned rest = counts - types[i].counts;
        if (types[i].plain >= SHORT_TYPE && types[i].with_signed) rest &= ~(unsigned)ONE_INT;
        if (!rest) return basic(types[i].plain);
        if (rest == ONE_SIGNED && types[i].with_signed) return basic(types[i].with_signed);
        if (rest == ONE_UNSIGNED && types[i].with_signed) return basic(types[i].with_unsigned);
    }
    error_at(f, at, "these words do not make a type");
}

static const Type *parse_typeof(Front *f) {
    take(f);
    expect(f, "(");
    const Type *type = starts_type(f, f->at) ? parse_type_name(f) : parse_expression(f)->type;
    expect(f, ")");
    return type;
}

/* NULL if the next name is not a type's. */
static const Type *parse_named_type(Front *f, const Specifiers *so_far) {
    const Token *end = NULL;
    const Meaning *meaning = f->at->name->keyword ? NULL : find_qualified(f, f->at, &end);
    if (!meaning || !meaning->type || (so_far->flags & IS_AUTO && spelt(end, "="))) return NULL;
    f->at = end;
    return meaning->type;
}

static NORETURN void lacks_type(Front *f) {
    const Token *end = NULL;
    if (f->at->kind != TOKEN_WORD || f->at->name->keyword) expected(f, "a type");
    if (find_qualified(f, f->at, &end))
        error_at(f, f->at, "'%s' is not a type", end[-1].name->text);
    unknown_name(f, end - 1, "type");
}

/* Returns false at the first token that is not a specifier. */
static bool parse_specifier(Front *f, Specifiers *s, unsigned *counts, unsigned *qualifiers) {
    const struct Keyword *keyword = keyword_of(f->at);
    Role role = opens_attribute_list(f->at) ? ROLE_ATTRIBUTE : keyword->role;
    if (role >= ROLE_BASIC && role <= ROLE_TYPEOF && (s->type || (*counts && role != ROLE_BASIC)))
        expected(f, "';'");
    switch (role) {
    case ROLE_IGNORED: take(f); return true;
    case ROLE_QUALIFIER: *qualifiers |= parse_qualifiers(f); return true;
    case ROLE_ATTRIBUTE: parse_attributes(f, s); return true;
    case ROLE_NARROW: return (s->type = basic((Basic)keyword_of(take(f))->value)) != NULL;
    case ROLE_FRAGMENT: return (s->type = parse_fragment(f)) != NULL;
    case ROLE_RECORD: return (s->type = parse_record(f)) != NULL;
    case ROLE_ENUM: return (s->type = parse_enum(f)) != NULL;
    case ROLE_TYPEOF: return (s->type = parse_typeof(f)) != NULL;
    case ROLE_BASIC:
        *counts += keyword->value;
        counted_type(f, take(f), *counts);
        return true;
    case ROLE_FLAG:
        s->flags |= keyword->value;
        if (spelt(take(f), "extern") && f->at->kind == TOKEN_STRING) take(f);
        return true;
    default: return !s->type && !*counts && (s->type = parse_named_type(f, s)) != NULL;
    }
}

Specifiers parse_specifiers(Front *f) {
    Specifiers s = {0};
    unsigned counts = 0, qualifiers = 0;
    descend(f, f->at);
    while (parse_specifier(f, &s, &counts, &qualifiers)) continue;
    ascend(f);
    if (counts) s.type = counted_type(f, f->at, counts);
    if (s.type == basic(LONG_DOUBLE_TYPE) && f->body.func)
        warn_at(f, f->at - 1, "long double is only as precise as double on a device");
    if (!s.type && !(s.flags & IS_AUTO)) lacks_type(f);
    if (!s.type) {
        s.flags |= LACKS_TYPE;
        s.type = basic(INT_TYPE);
    }
    s.type = qualified(f, s.type, qualifiers);
    return s;
}
