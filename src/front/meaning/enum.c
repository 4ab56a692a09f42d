/* Enums. Each is an integer type of its own, except in C. */
#include "meaning.h"

static const Type *type_holding(int64_t least, int64_t most) {
    if (least >= INT32_MIN && most <= INT32_MAX) return basic(INT_TYPE);
    return basic(least >= 0 && most <= UINT32_MAX ? UNSIGNED_TYPE : LONG_TYPE);
}

static void set_underlying(Type *type, const Type *underlying) {
    Enumeration *enumeration = type->enumeration;
    *type = *underlying;
    type->qualifiers = 0;
    type->enumeration = enumeration;
    enumeration->underlying = underlying;
}

/* One that was declared here before, without its enumerators, is the same type. */
Type *declare_enum(Semantics *s, const Token *tag, const Type *fixed, bool is_scoped) {
    Scope *home = home_of_tags(s);
    const Meaning *known = tag ? find_here(home, tag->name, MEANS_TAG) : NULL;
    if (known && known->type->enumeration && !known->type->enumeration->is_complete)
        return (Type *)known->type;
    Enumeration enumeration = {.tag = tag ? tag->name : NULL,
                               .is_distinct = !s->here.has_c_types,
                               .is_scoped = is_scoped,
                               .is_fixed = fixed || is_scoped};
    enumeration.scope = new_scope(s, SCOPE_ENUM, home, enumeration.tag);
    Type *type = NEW(s->arena, Type, 1);
    type->enumeration = COPY_OF(s->arena, Enumeration, &enumeration);
    set_underlying(type, fixed ? fixed : basic(INT_TYPE));
    if (known) warn_at(tag, "'%s' is already declared", tag->name->text);
    if (tag) declare(s, home, tag->name, (Meaning){.kind = MEANS_TAG, .type = type});
    return type;
}

/* Until the closing brace it has an ordinary integer type. */
Expr *declare_enumerator(Semantics *s, const Type *type, const Token *name, uint64_t value) {
    const Enumeration *enumeration = type->enumeration;
    const Type *holder = enumeration->is_fixed ? enumeration->underlying
                                               : type_holding((int64_t)value, (int64_t)value);
    Meaning meaning = {.kind = MEANS_VALUE, .value = integer_expr(s, name, holder, value)};
    Scope *home = enumeration->is_scoped ? enumeration->scope : enumeration->scope->parent;
    if (find_here(home, name->name, ANY_BUT_TAG & ~(MEANS_SKIPPED | MEANS_MEMBER)))
        already_declared(name, "declared");
    if (!enumeration->is_scoped) declare(s, home, name->name, meaning);
    return declare(s, enumeration->scope, name->name, meaning)->value;
}

void complete_enum(Type *type, Exprs values) {
    Enumeration *enumeration = type->enumeration;
    int64_t least = 0, most = 0;
    for (size_t i = 0; i < values.count; i++) {
        int64_t value = (int64_t)values.items[i]->bits;
        if (value < least) least = value;
        if (value > most) most = value;
        if (enumeration->is_distinct) values.items[i]->type = type;
    }
    if (!enumeration->is_fixed) set_underlying(type, type_holding(least, most));
    enumeration->is_natural = !enumeration->is_fixed && least >= 0;
    enumeration->is_complete = true;
}
