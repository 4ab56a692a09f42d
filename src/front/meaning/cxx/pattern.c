/* What stands for a template's parameters while its head is read, and the keys and names of sets of
 * arguments. */
#include "../meaning.h"

enum { LONGEST_KEY = 1 << 16, LONGEST_NAME = 400 };

static const Type *pattern_type(Semantics *s, const char *name, Pattern pattern) {
    Type type = {
        .kind = TYPE_PATTERN, .name = name, .pattern = COPY_OF(s->arena, Pattern, &pattern)};
    return COPY_OF(s->arena, Type, &type);
}

const Type *auto_type(Semantics *s, PatternKind kind) {
    return pattern_type(s, "auto", (Pattern){.kind = kind, .key = "auto"});
}

bool has_auto(const Type *type) {
    while (type->base) type = type->base;
    return type->pattern && type->pattern->kind >= PATTERN_AUTO;
}

Expr *pattern_expr(Semantics *s, const Token *at, const Type *pattern) {
    return new_expr(s, (Expr){.kind = EXPR_OPERAND, .type = pattern, .at = at});
}

TemplateArg placeholder_for(Semantics *s, const TemplateParam *param, size_t index) {
    const char *key = format(s->arena, "$%zu", index);
    const Type *type = pattern_type(s, param->name ? param->name->text : key,
                                    (Pattern){.kind = PATTERN_PARAM, .key = key, .index = index});
    TemplateArg arg = {.is_expansion = param->is_pack};
    Template generic = {.s = s, .name = param->start, .placeholder = type};
    if (param->sort == TAKES_TYPE) arg.type = type;
    if (param->sort == TAKES_VALUE) arg.value = pattern_expr(s, param->start, type);
    if (param->sort == TAKES_TEMPLATE) arg.generic = COPY_OF(s->arena, Template, &generic);
    return arg;
}

const Type *pattern_in(const TemplateArg *arg) {
    const Type *type = arg->generic ? arg->generic->placeholder
                       : arg->value ? arg->value->type
                                    : arg->type;
    return type && type->pattern ? type : NULL;
}

bool are_dependent(TemplateArgs args) {
    for (const TemplateArg *arg = args.items; arg < END_OF(args); arg++)
        if (pattern_in(arg) || (arg->type && is_dependent(arg->type)) || are_dependent(arg->pack))
            return true;
    return false;
}

bool is_dependent_meaning(const Meaning *meaning) {
    TemplateArg arg = {.type = meaning->var ? meaning->var->type : meaning->type,
                       .value = meaning->value,
                       .generic = meaning->generic};
    return are_dependent((TemplateArgs){.items = &arg, .count = 1});
}

/* Its key is its tokens, whatever the parameters are called. */
const Type *opaque_type(Semantics *s, const Token *start, const Token *end) {
    Text key = {.arena = s->arena}, name = {.arena = s->arena};
    for (const Token *token = start; token < end; token++) {
        const Meaning *meaning =
            token->kind == TOKEN_WORD ? find_name(s, token->name, ANY_MEANING).meaning : NULL;
        const Type *type = meaning ? pattern_in(&(TemplateArg){.type = meaning->type,
                                                               .value = meaning->value,
                                                               .generic = meaning->generic})
                                   : NULL;
        text_add(&key, " %s", type ? type->pattern->key : token->name->text);
        if (name.length < LONGEST_NAME)
            text_add(&name, "%s%s", name.length && token->after_space ? " " : "",
                     token->name->text);
    }
    if (key.length > LONGEST_KEY) limit_at(start, "this type is too large", LONGEST_KEY);
    return pattern_type(s, text_string(&name),
                        (Pattern){.kind = PATTERN_OPAQUE, .key = text_string(&key)});
}

const Type *instance_pattern(Semantics *s, const Token *at, Template *generic, TemplateArgs args) {
    TemplateArg head = {.generic = generic};
    const char *key =
        format(s->arena, "%s<%s>", key_of(at, (TemplateArgs){.items = &head, .count = 1}),
               key_of(at, args));
    return pattern_type(
        s, name_with_arguments(s, generic->name->name->text, args),
        (Pattern){.kind = generic->kind == CLASS_TEMPLATE ? PATTERN_INSTANCE : PATTERN_OPAQUE,
                  .key = key,
                  .generic = generic,
                  .args = args});
}

/* Keys */

static void add_address_key(Text *key, const void *address) {
    text_add(key, "@%" PRIxPTR, (uintptr_t)address);
}

static void add_type_key(Text *key, const Token *at, const Type *type) {
    if (key->length > LONGEST_KEY) limit_at(at, "this type is too large", LONGEST_KEY);
    text_add(key, "%d.%u.%d.%u", (int)type->kind, type->qualifiers & ~(unsigned)QUALIFIER_RESTRICT,
             (int)type->reference, type->self_qualifiers);
    if (type->kind == TYPE_ARRAY)
        text_add(key, "[%" PRId64 "%s]", type->length,
                 type->open_length ? type->open_length->pattern->key : "");
    for (size_t i = 0; i < type->params.count; i++) {
        text_add(key, type->params.items[i]->is_pack ? "(..." : "(");
        add_type_key(key, at, unqualified(key->arena, type->params.items[i]->type));
        text_add(key, ")");
    }
    if (type->is_variadic) text_add(key, "...");
    text_add(key, " ");
    if (type->base)
        add_type_key(key, at, type->base);
    else if (type->layout || is_enum(type))
        add_address_key(key, type->layout ? (const void *)type->layout : type->enumeration);
    else
        text_add(key, "%s", type->pattern ? type->pattern->key : type->name);
}

/* A function or a variable, whose address is the argument. */
static const Expr *entity_in(const Expr *value) {
    while (value->kind == EXPR_CAST || value->kind == EXPR_ADDRESS) value = value->left;
    return value;
}

static void add_keys(Text *key, const Token *at, TemplateArgs args) {
    for (const TemplateArg *arg = args.items; arg < END_OF(args); arg++) {
        const Expr *value = arg->value ? entity_in(arg->value) : NULL;
        if (arg->type || value) add_type_key(key, at, value ? arg->value->type : arg->type);
        if (value && value->kind == EXPR_NUMBER)
            text_add(key, "=%" PRIu64 ":%" PRIu64, value->bits, value->high);
        if (value && (value->func || value->var))
            add_address_key(key, value->func ? (const void *)value->func : value->var);
        if (arg->generic && arg->generic->placeholder)
            text_add(key, "%s", arg->generic->placeholder->pattern->key);
        if (arg->generic && !arg->generic->placeholder) add_address_key(key, arg->generic);
        add_keys(key, at, arg->pack);
        text_add(key, arg->is_pack ? ";" : arg->is_expansion ? "...," : ",");
    }
}

const char *key_of(const Token *at, TemplateArgs args) {
    Text key = {.arena = lexer_of(at)->arena};
    add_keys(&key, at, args);
    return text_string(&key);
}

TemplateArgs flattened(Semantics *s, TemplateArgs args) {
    TemplateArgs flat = {0};
    for (const TemplateArg *arg = args.items; arg < END_OF(args); arg++)
        for (size_t i = 0; i < (arg->is_pack ? arg->pack.count : 1); i++)
            PUSH(s->arena, flat, arg->is_pack ? arg->pack.items[i] : *arg);
    return flat;
}

static const char *spell_argument(Semantics *s, const TemplateArg *arg) {
    if (arg->type || pattern_in(arg))
        return type_name(s->arena, arg->type ? arg->type : pattern_in(arg));
    if (arg->generic) return arg->generic->name->name->text;
    const Expr *value = entity_in(arg->value);
    const Type *type = value->type;
    if (value->kind != EXPR_NUMBER) return value->func ? value->func->name : value->at->name->text;
    if (type->kind == TYPE_BOOL) return value->bits ? "true" : "false";
    return format(s->arena, type->is_unsigned ? "%" PRIu64 : "%" PRId64, value->bits);
}

const char *name_with_arguments(Semantics *s, const char *name, TemplateArgs args) {
    Text text = {.arena = s->arena};
    args = flattened(s, args);
    for (size_t i = 0; i < args.count && text.length <= LONGEST_NAME; i++)
        text_add(&text, "%s%s", i ? ", " : "", spell_argument(s, &args.items[i]));
    return format(s->arena, "%s<%.*s%s>", name, LONGEST_NAME, text_string(&text),
                  text.length > LONGEST_NAME ? "..." : "");
}
