/* Scopes, and declaring names in them. A scope outlives its closing brace, because a function's
 * body is only read once a kernel needs it. */
#include "meaning.h"

Scope *new_scope(Semantics *s, ScopeKind kind, Scope *parent, const Name *name) {
    Scope *scope = NEW(s->arena, Scope, 1);
    scope->kind = kind;
    scope->parent = parent;
    scope->name = name;
    scope->has_packs = parent && parent->has_packs;
    scope->table.arena = scope->strays.arena = s->arena;
    return scope;
}

Semantics *new_semantics(Lexer *lexer, ParseHook parse) {
    Semantics *s = NEW(lexer->arena, Semantics, 1);
    s->arena = s->fragment_types.arena = lexer->arena;
    s->lexer = lexer;
    s->parse = parse;
    s->library = new_scope(s, SCOPE_LIBRARY, NULL, NULL);
    s->file = new_scope(s, SCOPE_NAMESPACE, s->library, NULL);
    s->here.scope = s->library;
    declare(s, s->library, name_for(lexer, "__gj_library"),
            (Meaning){.kind = MEANS_NAMESPACE, .scope = s->library});
    s->here =
        (Here){.scope = s->file, .horizon = SIZE_MAX, .has_c_types = lexer->dialect.has_c_types};
    return s;
}

Scope *open_scope(Semantics *s, ScopeKind kind) {
    return s->here.scope = new_scope(s, kind, s->here.scope, NULL);
}

void close_scope(Semantics *s) { s->here.scope = s->here.scope->parent; }

Scope *outside_records(Scope *scope) {
    while (scope->kind > SCOPE_NAMESPACE && !is_local_scope(scope)) scope = scope->parent;
    return scope;
}

Scope *declaring_scope(const Semantics *s) {
    Scope *scope = s->here.scope;
    while (scope->kind == SCOPE_TEMPLATE) scope = scope->parent;
    return scope;
}

Here here_in(const Semantics *s, Scope *scope, size_t horizon) {
    return (Here){.scope = scope,
                  .horizon = horizon,
                  .has_c_types = s->lexer->dialect.has_c_types && !is_in_library(s, scope)};
}

void read_at(Semantics *s, Here here, Reading *reading) {
    Here outer = s->here;
    s->here = here;
    descend(reading->tokens);
    s->parse(s, reading);
    ascend(reading->tokens);
    s->here = outer;
}

const Complaint *try_here(Semantics *s, void (*work)(void *), void *data) {
    Here here = s->here;
    const Complaint *complaint = attempt(s->lexer, work, data);
    if (complaint) s->here = here;
    return complaint;
}

bool is_local_scope(const Scope *scope) { return scope->kind >= SCOPE_PARAMS; }

Scope *scope_named_by(const Meaning *meaning) {
    if (!meaning->type) return meaning->scope;
    if (meaning->type->layout) return meaning->type->layout->scope;
    return meaning->type->enumeration ? meaning->type->enumeration->scope : NULL;
}

static void add_qualifiers(Text *text, const Scope *scope) {
    if (!scope || is_local_scope(scope)) return;
    add_qualifiers(text, scope->parent);
    if (scope->name) text_add(text, "%s::", scope->name->text);
}

const char *full_name_in(Arena *arena, const Scope *scope, const char *name) {
    Text text = {.arena = arena};
    add_qualifiers(&text, scope);
    return text.length ? format(arena, "%s%s", text.data, name) : name;
}

bool is_in_library(const Semantics *s, const Scope *scope) {
    while (scope && scope != s->file) scope = scope->parent;
    return !scope;
}

/* The library is read late, but counts as coming first. */
static size_t next_order(Semantics *s) {
    return is_in_library(s, s->here.scope) ? 0 : ++s->declared;
}

/* C lets a struct's tags and enumerators be used outside it, and a namespace's names are taken
 * outside it with a warning. */
static void note_stray(Semantics *s, Scope *home, const Name *name, MeaningKind kind) {
    Scope *outer = outside_records(home);
    if (home->kind == SCOPE_ENUM || home->kind == SCOPE_TEMPLATE ||
        (home->parent && home->parent->kind == SCOPE_TEMPLATE) ||
        (home->kind == SCOPE_RECORD && !(kind & (MEANS_TAG | MEANS_VALUE))))
        return;
    if (outer->kind == SCOPE_NAMESPACE && is_in_library(s, outer)) return;
    if (outer->kind == SCOPE_NAMESPACE) outer = s->file;
    if (outer != home && !map_get(&outer->strays, name)) map_put(&outer->strays, name, home);
}

Meaning *declare(Semantics *s, Scope *scope, const Name *name, Meaning model) {
    Meaning *meaning = COPY_OF(s->arena, Meaning, &model);
    meaning->order = next_order(s);
    if (model.generic || (model.func && model.func->generic)) ((Name *)name)->names_template = true;
    meaning->earlier = map_get(&scope->table, name);
    map_put(&scope->table, name, meaning);
    note_stray(s, scope, name, model.kind);
    if (scope->kind == SCOPE_NAMESPACE && meaning->order) PUSH(s->arena, s->journal, meaning);
    return meaning;
}

Meaning *find_here(const Scope *scope, const Name *name, unsigned kinds) {
    Meaning *meaning = map_get(&scope->table, name);
    while (meaning && !(meaning->kind & kinds)) meaning = meaning->earlier;
    if (!meaning && scope->kind == SCOPE_BLOCK && scope->parent->kind == SCOPE_PARAMS)
        return find_here(scope->parent, name,
                         kinds); /* a function's body shares its parameters' scope */
    return meaning;
}

void already_declared(const Token *name, const char *how) {
    const char *text = format(lexer_of(name)->arena, "'%s' is already %s", name->name->text, how);
    complain((Complaint){.kind = COMPLAINT_REDEFINED, .at = *name, .text = text});
}

/* Namespaces */

void use_namespace(Semantics *s, Scope *used, bool is_inline) {
    Scope *scope = s->here.scope;
    if (map_get(&scope->strays, used)) return; /* no name has a scope's address */
    map_put(&scope->strays, used, used);
    PUSH(s->arena, scope->directives,
         (Directive){.used = used, .order = next_order(s), .is_inline = is_inline});
}

void open_namespace(Semantics *s, const Token *token, bool is_inline) {
    Scope *outer = s->here.scope;
    Name *name = token ? token->name : s->lexer->end.name;
    if (outer == s->library) find_builtin(s, name); /* whose own entry comes first */
    const Meaning *known = find_here(outer, name, MEANS_NAMESPACE);
    const Meaning *builtin = known || outer != s->file ? NULL : find_builtin(s, name).meaning;
    if (!known) {
        Scope *scope = new_scope(s, SCOPE_NAMESPACE, outer, token ? name : NULL);
        known = declare(s, outer, name, (Meaning){.kind = MEANS_NAMESPACE, .scope = scope});
    }
    /* A source may add to std. */
    if (builtin && builtin->scope)
        PUSH(s->arena, known->scope->directives,
             (Directive){.used = builtin->scope, .is_inline = true});
    if (is_inline || !token) use_namespace(s, known->scope, true);
    s->here.scope = known->scope;
}

/* What is skipped */

void declare_skipped(Semantics *s, const Name *name, Skipped skipped) {
    Scope *scope = declaring_scope(s);
    for (Meaning *known = map_get(&scope->table, name); known; known = known->earlier) {
        if (known->kind == MEANS_SKIPPED && (known->skipped->on_device || !skipped.on_device) &&
            (known->skipped->may_take_enum || !skipped.may_take_enum))
            return;
        if (known->kind == MEANS_VARIABLE) known->var->missing = skipped.complaint;
        if (known->kind == MEANS_TAG && known->type->layout && !known->type->layout->is_complete)
            known->type->layout->complaint = scope_named_by(known)->complaint = skipped.complaint;
    }
    declare(s, scope, name,
            (Meaning){.kind = MEANS_SKIPPED, .skipped = COPY_OF(s->arena, Skipped, &skipped)});
}

static bool is_finished(const Meaning *meaning) {
    if (meaning->kind == MEANS_VARIABLE) return meaning->var->is_defined;
    if (meaning->kind == MEANS_TAG && meaning->type->enumeration)
        return meaning->type->enumeration->is_complete;
    return meaning->kind != MEANS_VALUE;
}

/* A struct's tag stays, so that pointers to it can be passed around. */
void retract_journal(Semantics *s, Skipped skipped) {
    for (size_t i = 0; i < s->journal.count; i++) {
        Meaning *meaning = s->journal.items[i];
        if (is_finished(meaning)) continue;
        *meaning = (Meaning){.kind = MEANS_SKIPPED,
                             .order = meaning->order,
                             .earlier = meaning->earlier,
                             .skipped = COPY_OF(s->arena, Skipped, &skipped)};
    }
}
