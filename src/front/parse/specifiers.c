/* What a declaration begins with (C99 6.7.1 to 6.7.4): the type, storage and attributes. */
#include "parse.h"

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
    {"inline __inline __inline__ register __host__ __extension__ __grid_constant__ __inline_hint__",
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
    {"_Noreturn", ROLE_FLAG, IS_NORETURN},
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
     "__maxnreg__ __cluster_dims__ __declspec",
     ROLE_ATTRIBUTE, 0},
};

void add_keywords(Lexer *lexer) {
    for (size_t i = 1; i < COUNT_OF(keywords); i++)
        for (const char *word = keywords[i].words; *word; word += *word == ' ') {
            size_t length = strcspn(word, " ");
            intern(lexer, word, length)->keyword = (int)i;
            word += length;
        }
}

static const struct Keyword *keyword_of(const Token *token) {
    return &keywords[token->name->keyword];
}

bool starts_attribute(const Token *token) {
    return keyword_of(token)->role == ROLE_ATTRIBUTE ||
           (spelt(token, "[") && spelt(token + 1, "["));
}

bool is_basic_word(const Token *token) { return keyword_of(token)->role == ROLE_BASIC; }

bool starts_type(Parser *p, const Token *token) {
    if (token->name->keyword) return keyword_of(token)->role != ROLE_RESERVED;
    if (!starts_path(token)) return false;
    Path path = peek_path(p, token, ANY_MEANING);
    return type_named_by(&path) != NULL;
}

unsigned parse_qualifiers(Parser *p) {
    unsigned qualifiers = 0;
    while (keyword_of(p->at)->role == ROLE_QUALIFIER) qualifiers |= keyword_of(take(p))->value;
    return qualifiers;
}

static const Type *counted_type(const Token *at, unsigned counts) {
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
    error_at(at, "these words do not make a type");
}

static const Type *parse_typeof(Parser *p) {
    take(p);
    expect(p, "(");
    if (looking_at(p, "auto")) needs_cxx(p->at, "decltype(auto)");
    p->s->here.unevaluated++;
    const Type *type = starts_type(p, p->at) ? parse_type_name(p) : parse_expression(p)->type;
    p->s->here.unevaluated--;
    expect(p, ")");
    return type;
}

/* NULL if the next name is not a type's. */
static const Type *parse_named_type(Parser *p, const Specifiers *so_far) {
    if (!starts_path(p->at)) return NULL;
    Path path = peek_path(p, p->at, ANY_MEANING);
    if (!type_named_by(&path) || (so_far->attributes.flags & IS_AUTO && spelt(path.name + 1, "=")))
        return NULL;
    take_path(p, &path);
    accept_found(&path.found, path.name);
    return type_named_by(&path);
}

static NORETURN void lacks_type(Parser *p) {
    if (!starts_path(p->at)) expected(p, "a type");
    Path path = peek_path(p, p->at, ANY_MEANING);
    take_path(p, &path);
    if (path.found.meaning) error_at(path.name, "'%s' is not a type", path.name->name->text);
    unknown_name(p->s, path.name, "type");
}

static const Type *parse_type_of_role(Parser *p, Role role) {
    switch (role) {
    case ROLE_NARROW: return basic((Basic)keyword_of(take(p))->value);
    case ROLE_FRAGMENT: return parse_fragment(p);
    case ROLE_RECORD: return parse_record(p);
    case ROLE_ENUM: return parse_enum(p);
    default: return parse_typeof(p);
    }
}

/* Returns false at the first token that is not a specifier. */
static bool parse_specifier(Parser *p, Specifiers *so_far, unsigned *counts, unsigned *qualifiers) {
    const struct Keyword *keyword = keyword_of(p->at);
    Role role = starts_attribute(p->at) ? ROLE_ATTRIBUTE : keyword->role;
    bool has_type = so_far->type || (*counts && role != ROLE_BASIC);
    if (role >= ROLE_BASIC && role <= ROLE_TYPEOF && has_type) expected(p, "';'");
    switch (role) {
    case ROLE_RESERVED: return !has_type && (so_far->type = parse_named_type(p, so_far)) != NULL;
    case ROLE_IGNORED: take(p); break;
    case ROLE_QUALIFIER: *qualifiers |= parse_qualifiers(p); break;
    case ROLE_ATTRIBUTE: parse_attributes(p, &so_far->attributes); break;
    case ROLE_BASIC:
        *counts += keyword->value;
        counted_type(take(p), *counts);
        break;
    case ROLE_FLAG:
        so_far->attributes.flags |= keyword->value;
        if (spelt(take(p), "extern") && p->at->kind == TOKEN_STRING) take(p);
        break;
    default: so_far->type = parse_type_of_role(p, role);
    }
    return true;
}

Specifiers parse_specifiers(Parser *p) {
    const Token *start = p->at;
    Specifiers specifiers = {0};
    unsigned counts = 0, qualifiers = 0;
    descend(start);
    while (parse_specifier(p, &specifiers, &counts, &qualifiers)) continue;
    ascend(start);
    if (spelt_as_any(p->at, "_Complex __int128")) unknown_name(p->s, p->at, "type");
    if (counts) specifiers.type = counted_type(p->at, counts);
    if (specifiers.type == basic(LONG_DOUBLE_TYPE) && p->s->here.func)
        warn_at(p->at - 1, "long double is only as precise as double on a device");
    if (!specifiers.type && !(specifiers.attributes.flags & IS_AUTO)) lacks_type(p);
    if (!specifiers.type) {
        specifiers.attributes.flags |= LACKS_TYPE;
        specifiers.type = COPY_OF(p->arena, Type, basic(INT_TYPE)); /* which no other is */
    }
    specifiers.type = qualified(p->arena, specifiers.type, qualifiers);
    return specifiers;
}
