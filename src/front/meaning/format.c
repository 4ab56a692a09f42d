/* Checks the format of printf or gj_throw against its arguments. An argument of the wrong kind is
 * converted, so that those after it are still read from the right place. */
#include "meaning.h"

typedef struct FormatCheck {
    Semantics *s;
    const Token *at;
    Exprs args;
    size_t next;
    uint64_t strings;
} FormatCheck;

static bool is_text(const Type *type) {
    return type->kind == TYPE_POINTER && type->base->size == 1 && type->base->kind != TYPE_BOOL;
}

static void check_conversion(FormatCheck *c, const char *conversion, const Type *wanted) {
    Semantics *s = c->s;
    if (c->next == c->args.count) error_at(c->at, "the format's '%s' has no argument", conversion);
    Expr **arg = &c->args.items[c->next++];
    const Type *given = (*arg)->type;
    bool fits = wanted->kind == given->kind && type_size(wanted) == type_size(given);
    if (ends_with(conversion, "s")) {
        c->strings |= (uint64_t)1 << (c->next - 2);
        fits = is_text(given);
    }
    if (fits) return;
    const char *complaint =
        format(s->arena, "the format's '%s' expects '%s', but the argument is '%s'", conversion,
               type_name(s->arena, wanted), type_name(s->arena, given));
    if (ends_with(conversion, "s") || !can_cast(given, wanted))
        error_at((*arg)->at, "%s", complaint);
    warn_at((*arg)->at, "%s", complaint);
    *arg = cast_to(s, *arg, wanted);
}

static const Type *type_for(Semantics *s, const Conversion *conversion) {
    if (conversion->letter == 's') return pointer_to(s->arena, basic(CHAR_TYPE));
    if (conversion->letter == 'p') return pointer_to(s->arena, basic(VOID_TYPE));
    if (value_bytes(conversion) == 4) return basic(INT_TYPE);
    return basic(prints_integer(conversion) ? LONG_TYPE : DOUBLE_TYPE);
}

static void check_pattern(FormatCheck *c, const char *pattern) {
    for (Conversion found; find_conversion(pattern, &found); pattern = found.end) {
        if (found.letter == '%') continue;
        const char *text = copy_bytes(c->s->arena, found.start, (size_t)(found.end - found.start));
        if (!value_bytes(&found))
            error_at(c->args.items[0]->at, "the format has an unknown conversion '%.20s'", text);
        if (found.width == AMOUNT_IN_ARGUMENT) check_conversion(c, "*", basic(INT_TYPE));
        if (found.precision == AMOUNT_IN_ARGUMENT) check_conversion(c, "*", basic(INT_TYPE));
        check_conversion(c, text, type_for(c->s, &found));
    }
    if (c->next < c->args.count)
        warn_at(c->args.items[c->next]->at, "the format does not use this argument");
}

uint64_t check_format(Semantics *s, const Token *at, Exprs args) {
    FormatCheck check = {.s = s, .at = at, .args = args, .next = 1};
    if (args.count - 1 > MAX_FORMAT_ARGUMENTS)
        error_at(at, "%s takes at most %d arguments after its format, not %zu", at->name->text,
                 MAX_FORMAT_ARGUMENTS, args.count - 1);
    const Expr *pattern = args.items[0];
    while (pattern->kind == EXPR_CAST || pattern->kind == EXPR_ADDRESS) pattern = pattern->left;
    if (literal_text(pattern)) check_pattern(&check, literal_text(pattern));
    for (size_t i = 1; i < args.count; i++) {
        const Type *type = args.items[i]->type;
        if (!is_scalar(type))
            error_at(args.items[i]->at, "'%s' cannot be printed", type_name(s->arena, type));
        if (!literal_text(pattern) && is_text(type) && type->base->kind != TYPE_VOID)
            check.strings |= (uint64_t)1 << (i - 1);
    }
    return check.strings;
}
