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
    ONE_BOOL = 1 << 2,
    ONE_CHAR = 1 << 4,
    ONE_SHORT = 1 << 6,
    ONE_INT = 1 << 8,
    ONE_LONG = 1 << 10,
    ONE_INT128 = 1 << 12,
    ONE_FLOAT = 1 << 14,
    ONE_DOUBLE = 1 << 16,
    ONE_SIGNED = 1 << 18,
    ONE_UNSIGNED = 1 << 20
};

static const struct Keyword {
    const char *words;
    Role role;
    unsigned value;
} keywords[] = {
    {"", ROLE_RESERVED, 0},
    {"if else while do for switch case default break continue return goto sizeof", ROLE_RESERVED,
     0},
    {"inline __inline __inline__", ROLE_FLAG, IS_INLINE},
    {"register __host__ __extension__ __grid_constant__ __inline_hint__", ROLE_IGNORED, 0},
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
    {"__int128", ROLE_BASIC, ONE_INT128},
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

static bool starts_class(Parser *p, const Token *token) {
    return is_cxx_word(p, token, "class") &&
           (token[1].kind == TOKEN_WORD || spelt_as_any(token + 1, "{ [ ::"));
}

static bool is_typename(Parser *p, const Token *token) {
    return is_cxx_word(p, token, "typename") && starts_path(token + 1);
}

bool starts_type(Parser *p, const Token *token) {
    if (!starts_path(token)) return keyword_of(token)->role != ROLE_RESERVED;
    if (starts_class(p, token) || is_typename(p, token)) return true;
    Path path = peek_path(p, token, ANY_MEANING);
    return type_named_by(&path) != NULL;
}

const Token *after_simple_type(Parser *p, const Token *token) {
    if (is_typename(p, token)) token++;
    if (starts_path(token))
        return starts_class(p, token) ? NULL : peek_path(p, token, ANY_MEANING).end;
    if (spelt(token, "decltype") && spelt(token + 1, "(")) return after_group(token + 1);
    return is_basic_word(token) ? token + 1 : NULL;
}

const Type *no_result(void) {
    static const Type none = {.kind = TYPE_VOID, .name = "void"};
    return &none;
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
        {ONE_INT128, INT128_TYPE, INT128_TYPE, UNSIGNED_INT128_TYPE},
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

const Type *parse_typeof(Parser *p) {
    Semantics *s = p->s;
    const Token *keyword = take(p), *open = expect(p, "(");
    const Type *type = NULL;
    s->here.unevaluated++;
    if (take_if(p, "auto")) {
        type = auto_type(s, PATTERN_DECLTYPE);
    } else if (s->here.in_pattern) {
        p->at = after_group(open) - 1;
        type = opaque_type(s, keyword, p->at + 1);
    } else if (spelt(keyword, "decltype")) {
        type = declared_type_of(s, parse_expression(p));
    } else {
        type = starts_type(p, p->at) ? parse_type_name(p) : parse_expression(p)->type;
    }
    s->here.unevaluated--;
    expect(p, ")");
    return type;
}

/* That of a constructor, a destructor or a conversion, which have no type in front. */
static bool starts_special_name(Parser *p) {
    const Scope *scope = declaring_scope(p->s);
    if (scope->layout && looking_at(p, "~")) return true;
    if (is_local_scope(scope) || !starts_path(p->at) || p->s->here.has_c_types) return false;
    if (!spelt_as_any(p->at + 1, ":: <") &&
        !(scope->layout && (spelt(p->at + 1, "(") || looking_at(p, "operator"))))
        return false;
    Path path = peek_path(p, p->at, ANY_MEANING | AS_DECLARED);
    const Layout *owner = !path.is_qualified ? scope->layout
                          : path.within      ? path.within->layout
                                             : NULL;
    bool is_class = owner ? path.name->name == owner->plain_tag
                          : path.outer && path.name->name == path.qualifier->name;
    return path.conversion || (path.is_qualified && spelt(path.name, "~")) ||
           (is_class && spelt(path.end, "(") && !spelt_as_any(path.end + 1, "* &"));
}

/* NULL if the next name is not a type's. */
static const Type *parse_named_type(Parser *p, const Specifiers *so_far) {
    if (starts_class(p, p->at)) return parse_record(p);
    bool has_keyword = is_typename(p, p->at) && take(p);
    const Token *start = p->at;
    if (!has_keyword && starts_special_name(p)) return no_result();
    if (!starts_path(start) || (so_far->attributes.flags & IS_AUTO && !spelt(start + 1, "*") &&
                                start[1].kind != TOKEN_WORD))
        return NULL;
    Path path = peek_path(p, start, ANY_MEANING);
    if (!type_named_by(&path) && !path.outer) return NULL;
    if (so_far->attributes.flags & IS_AUTO && !p->s->here.has_c_types && !starts_path(path.end) &&
        !spelt(path.end, "*"))
        return NULL;
    p->at = path.end;
    if (path.outer) return opaque_type(p->s, start, path.end);
    take_path(p, &path);
    accept_found(p->s, &path.found, path.name);
    return type_named_by(&path);
}

static bool parse_member_specifier(Parser *p, Attributes *attributes) {
    static const struct {
        const char *word;
        unsigned flag;
    } words[] = {{"virtual", IS_VIRTUAL},
                 {"explicit", IS_EXPLICIT},
                 {"friend", IS_FRIEND},
                 {"mutable", IS_MUTABLE}};
    if (!declaring_scope(p->s)->layout ||
        (p->at[1].kind != TOKEN_WORD && !spelt_as_any(p->at + 1, "~ ::")))
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (!is_cxx_word(p, p->at, words[i].word)) continue;
        attributes->flags |= words[i].flag;
        return take(p) != NULL;
    }
    return false;
}

static const Type *parse_bare_template(Parser *p) {
    if (!starts_path(p->at)) expected(p, "a type");
    Path path = peek_path(p, p->at, ANY_MEANING);
    take_path(p, &path);
    Template *generic = path.found.meaning ? path.found.meaning->generic : NULL;
    if (generic && (generic->kind != CLASS_TEMPLATE || generic->placeholder ||
                    p->s->here.in_pattern || !spelt_as_any(p->at + is_name(p->at), "( { =")))
        lack_at(path.name, "write the arguments of '%s' here", path.name->name->text);
    if (generic) {
        const Type *type = auto_type(p->s, PATTERN_AUTO);
        ((Pattern *)type->pattern)->generic = generic;
        return type;
    }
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
    if (role == ROLE_TYPEOF && starts_path(p->at)) role = ROLE_RESERVED;
    bool has_type = so_far->type || (*counts && role != ROLE_BASIC);
    if (role >= ROLE_BASIC && role <= ROLE_TYPEOF && has_type) expected(p, "';'");
    switch (role) {
    case ROLE_RESERVED:
        if (parse_member_specifier(p, &so_far->attributes)) break;
        return !has_type && (so_far->type = parse_named_type(p, so_far)) != NULL;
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
    if (looking_at(p, "_Complex")) unknown_name(p->s, p->at, "type");
    if (counts) specifiers.type = counted_type(p->at, counts);
    if (specifiers.type == basic(LONG_DOUBLE_TYPE) && p->s->here.func)
        warn_at(p->at - 1, "long double is only as precise as double on a device");
    if (!specifiers.type && !(specifiers.attributes.flags & IS_AUTO))
        specifiers.type = parse_bare_template(p);
    if (!specifiers.type) specifiers.type = auto_type(p->s, PATTERN_AUTO);
    specifiers.type = qualified(p->arena, specifiers.type, qualifiers);
    return specifiers;
}
