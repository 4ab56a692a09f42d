/* Scopes (C99 6.2.1). Each name has a stack of meanings, so looking one up takes no search.
 *
 * What a namespace declares gets the name "space::name", and the plain one too if that is free. */
#include "syntax.h"

size_t open_scope(Front *f) {
    f->scope_depth++;
    return f->meanings.count;
}

static Meaning **stack_of(Name *name, const Meaning *meaning) {
    return meaning->is_tag ? &name->tag : &name->meaning;
}

void forget_since(Front *f, size_t mark) {
    while (f->meanings.count > mark) {
        const Meaning *meaning = f->meanings.items[--f->meanings.count];
        *stack_of(meaning->name, meaning) = meaning->hidden;
    }
}

void close_scope(Front *f, size_t mark) {
    forget_since(f, mark);
    f->scope_depth--;
}

Context enter_context(Front *f, const Token *at, const char *space, bool is_builtin) {
    Context outer = {f->at,      f->space,     f->in_builtin,   f->scope_depth, f->meanings.count,
                     f->lengths, f->body.func, f->first_visible};
    f->at = at;
    f->space = space;
    f->in_builtin = is_builtin;
    f->scope_depth = !is_builtin;
    f->lengths = (Exprs){0};
    f->first_visible = f->meanings.count;
    if (is_builtin) f->body.func = NULL;
    return outer;
}

void leave_context(Front *f, Context outer) {
    forget_since(f, outer.scope_mark);
    f->at = outer.at;
    f->space = outer.space;
    f->in_builtin = outer.in_builtin;
    f->scope_depth = outer.scope_depth;
    f->lengths = outer.lengths;
    f->body.func = outer.func;
    f->first_visible = outer.first_visible;
}

static Meaning *push_meaning(Front *f, Name *name, Meaning model) {
    Meaning *meaning = NEW(f->arena, Meaning, 1);
    *meaning = model;
    meaning->name = name;
    meaning->number = f->meanings.count;
    meaning->depth = f->scope_depth;
    meaning->is_builtin = f->in_builtin;
    if (f->in_builtin && !f->scope_depth) return name->builtin = meaning;
    meaning->hidden = *stack_of(name, meaning);
    PUSH(f->arena, f->meanings, meaning);
    return *stack_of(name, meaning) = meaning;
}

static Name *name_within(Front *f, const char *space, const Name *name) {
    return name_for(f, format(f->arena, "%s::%s", space, name->text));
}

Meaning *declare_within(Front *f, const char *space, Name *name, Meaning meaning) {
    return push_meaning(f, name_within(f, space, name), meaning);
}

static const char *last_part(const char *space) {
    return strrchr(space, ':') ? strrchr(space, ':') + 1 : space;
}

Meaning *declare(Front *f, Name *name, Meaning meaning) {
    if (!f->space || f->scope_depth) return push_meaning(f, name, meaning);
    meaning.space = f->space;
    if (!*stack_of(name, &meaning)) push_meaning(f, name, meaning);
    if (last_part(f->space) != f->space) declare_within(f, last_part(f->space), name, meaning);
    return declare_within(f, f->space, name, meaning);
}

/* Its names win over those that another namespace took first. */
void use_namespace(Front *f, const char *space) {
    for (size_t i = 0, count = f->meanings.count; i < count; i++) {
        const Meaning *inner = f->meanings.items[i];
        const char *rest = after_prefix(inner->name->text, space);
        if (!inner->space || !rest || !after_prefix(rest, "::")) continue;
        Name *name = name_for(f, rest + 2);
        const Meaning *plain = *stack_of(name, inner);
        if (plain && plain->space && plain->space != inner->space) push_meaning(f, name, *inner);
    }
}

/* The built-ins' own code does not see the user's names. */
static Meaning *visible(const Front *f, Meaning *meaning) {
    while (meaning && meaning->depth && meaning->number < f->first_visible)
        meaning = meaning->hidden;
    return meaning && f->in_builtin && !meaning->is_builtin ? NULL : meaning;
}

static Meaning *find_declared(Front *f, Name *name, bool is_tag) {
    Meaning *plain = visible(f, is_tag ? name->tag : name->meaning);
    if (!f->space || (plain && plain->depth)) return plain;
    for (char *space = format(f->arena, "%s", f->space);; strrchr(space, ':')[-1] = 0) {
        const Name *inner = name_within(f, space, name);
        if (is_tag ? inner->tag : inner->meaning) return is_tag ? inner->tag : inner->meaning;
        if (!strchr(space, ':')) return plain;
    }
}

Meaning *find_meaning(Front *f, Name *name) {
    Meaning *meaning = find_declared(f, name, false);
    if (!meaning) meaning = find_declared(f, name, true); /* a struct's name needs no `struct` */
    return meaning ? meaning : find_builtin(f, name);
}

Meaning *find_tag(Front *f, Name *name) {
    Meaning *tag = find_declared(f, name, true), *builtin = tag ? NULL : find_builtin(f, name);
    return builtin && builtin->type && builtin->type->layout ? builtin : tag;
}

Meaning *find_here(Front *f, Name *name, bool is_tag) {
    if (f->in_builtin && !f->scope_depth) return name->builtin;
    if (f->space && !f->scope_depth) name = name_within(f, f->space, name);
    Meaning *meaning = visible(f, is_tag ? name->tag : name->meaning);
    if (!meaning || meaning->depth != f->scope_depth) return NULL;
    return f->space || !meaning->space ? meaning : NULL;
}

/* qualified: ["::"] {name "::"} name */
Meaning *find_qualified(Front *f, const Token *start, const Token **end) {
    const Token *last = start + spelt(start, "::");
    while (last->kind == TOKEN_WORD && spelt(last + 1, "::")) last += 2;
    *end = last + 1;
    if (last->kind != TOKEN_WORD) return NULL;
    if (last == start) return find_meaning(f, last->name);
    if (last - start >= 2) {
        Meaning *inner = find_meaning(f, name_within(f, last[-2].name->text, last->name));
        if (inner) return inner;
        if (spelt(last - 2, "std")) return find_builtin(f, last->name);
    }
    Meaning *outer = last->name->meaning ? last->name->meaning : last->name->tag;
    while (outer && outer->depth && last - start < 2) outer = outer->hidden;
    return outer ? outer : find_builtin(f, last->name);
}

static const char *cxx_feature(const Token *name) {
    if (is_listed(name->name->text, "template typename")) return "a template";
    if (is_listed(name->name->text, "class this virtual public private protected friend"))
        return "a class";
    if (is_listed(name->name->text, "new delete")) return "memory from new and delete";
    if (is_listed(name->name->text, "try throw")) return "exception handling";
    if (spelt(name, "operator")) return "operator overloading";
    bool is_qualified = spelt(name - 1, "::");
    return is_qualified && (spelt(name + 1, "<") || spelt(name - 2, ">")) ? "a template" : NULL;
}

void unknown_name(Front *f, const Token *name, const char *what) {
    if (spelt(name - 1, "::") && spelt(name - 2, "wmma"))
        error_at(f, name, "nvcuda::wmma is C++; in C this is wmma_%s (see docs/language.md)",
                 name->name->text);
    if (cxx_feature(name)) needs_cxx(f, name, cxx_feature(name));
    complain_if_broken(f, name->name, name);
    complain(f, (Complaint){.at = *name,
                            .text = format(f->arena, "unknown %s '%s'", what, name->name->text),
                            .misspelt = name->name});
}
