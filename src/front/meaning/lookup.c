/* Finds what a name stands for, by the rules of C++. Where those find nothing, a wider search
 * follows, and its result carries a Doubt. */
#include "meaning.h"

typedef LIST(Scope *) Scopes;

typedef struct Query {
    Semantics *s;
    Name *name;
    unsigned kinds;
    size_t horizon, number;
    Found found;
} Query;

static Query new_query(Semantics *s, Name *name, unsigned kinds, size_t horizon) {
    return (Query){
        .s = s, .name = name, .kinds = kinds, .horizon = horizon, .number = ++s->searches};
}

static void read_from_library(Semantics *s, Name *name) {
    const Token *tokens = library_declarations(s->lexer, name);
    if (!tokens) return;
    Here outer = s->here;
    s->here = (Here){.scope = s->library, .horizon = SIZE_MAX};
    s->parse(s, tokens);
    s->here = outer;
}

/* In one scope, any other name hides a tag, and a guess about skipped text is weaker than both. */
static int strength_of(const Meaning *meaning) {
    return (meaning->kind != MEANS_SKIPPED) + !(meaning->kind & (MEANS_SKIPPED | MEANS_TAG));
}

static bool means_the_same(const Meaning *a, const Meaning *b) {
    if (a->type && b->type) return same_type(a->type, b->type);
    return a->kind == b->kind && a->scope == b->scope && a->var == b->var && a->value == b->value;
}

static void offer_meaning(Query *q, Meaning *meaning) {
    Found *found = &q->found;
    Meaning *best = found->meaning;
    if (!best) {
        found->meaning = meaning;
    } else if (meaning->kind & ANY_CALLED && best->kind & ANY_CALLED) {
        bool leads = strength_of(meaning) > strength_of(best);
        PUSH(q->s->arena, found->others, leads ? best : meaning);
        if (leads) found->meaning = meaning;
    } else if (strength_of(meaning) > strength_of(best)) {
        *found = (Found){.meaning = meaning};
    } else if (strength_of(meaning) == strength_of(best) && !means_the_same(meaning, best)) {
        found->doubt = DOUBT_AMBIGUOUS;
    }
}

static void search_table(Query *q, const Scope *scope) {
    if (scope->kind == SCOPE_LIBRARY) read_from_library(q->s, q->name);
    for (Meaning *meaning = map_get(&scope->table, q->name); meaning; meaning = meaning->earlier)
        if (meaning->kind & q->kinds &&
            (meaning->order <= q->horizon || scope->kind != SCOPE_NAMESPACE))
            offer_meaning(q, meaning);
}

/* Adds the namespaces that the scope uses, and those that they use. */
static void gather_used(Query *q, const Scope *scope, bool only_inline, Scopes *used) {
    for (size_t next = used->count;; scope = used->items[next++]) {
        for (size_t i = 0; i < scope->directives.count; i++) {
            Directive directive = scope->directives.items[i];
            if (directive.order > q->horizon && scope->kind == SCOPE_NAMESPACE) continue;
            if (directive.used->last_search == q->number || (only_inline && !directive.is_inline))
                continue;
            directive.used->last_search = q->number;
            PUSH(q->s->arena, *used, directive.used);
        }
        if (next == used->count) return;
    }
}

static bool encloses(const Scope *outer, const Scope *inner) {
    while (inner && inner != outer) inner = inner->parent;
    return inner != NULL;
}

/* The library's functions overload the file's. Any other name of the file hides the library's. */
static bool goes_on_to(Query *q, const Scope *scope) {
    const Meaning *found = q->found.meaning;
    if (!found) return true;
    if (scope->kind != SCOPE_LIBRARY ||
        !(found->func || (found->skipped && found->skipped->is_function)))
        return false;
    q->kinds &= ANY_CALLED;
    return true;
}

/* A used namespace's names appear in the innermost scope that holds both it and the directive. */
static void search_outward(Query *q, const Scope *scope, bool to_the_end) {
    Scopes used = {0};
    for (; scope && (to_the_end || goes_on_to(q, scope)); scope = scope->parent) {
        gather_used(q, scope, false, &used);
        search_table(q, scope);
        for (size_t i = used.count; scope->kind <= SCOPE_NAMESPACE && i--;) {
            if (!used.items[i] || !encloses(scope, used.items[i])) continue;
            if (used.items[i] != scope) search_table(q, used.items[i]);
            used.items[i] = NULL;
        }
    }
}

static void search_inside(Query *q, const Scope *scope) {
    Scopes used = {0};
    search_table(q, scope);
    gather_used(q, scope, q->found.meaning != NULL, &used);
    for (size_t i = used.count; i--;)
        if (used.items[i] != scope) search_table(q, used.items[i]);
    if (scope == q->s->file && goes_on_to(q, scope->parent)) search_table(q, scope->parent);
}

static void search_strays(Query *q, const Scope *scope, bool to_the_end) {
    for (; scope && (to_the_end || !q->found.meaning); scope = scope->parent) {
        const Scope *home = map_get(&scope->strays, q->name);
        if (!home) continue;
        search_table(q, home);
        if (q->found.meaning && home->kind != SCOPE_RECORD) q->found.doubt = DOUBT_STRAY;
    }
}

static Found found_outward(Semantics *s, const Scope *scope, Name *name, unsigned kinds,
                           size_t horizon) {
    Query q = new_query(s, name, kinds, horizon);
    search_outward(&q, scope, false);
    return q.found;
}

static Found found_inside(Semantics *s, const Scope *scope, Name *name, unsigned kinds,
                          size_t horizon) {
    Query q = new_query(s, name, kinds, horizon);
    search_inside(&q, scope);
    return q.found;
}

static Found doubted(Found found, Doubt doubt) {
    if (found.meaning) found.doubt = doubt;
    return found;
}

static Found found_astray(Semantics *s, Name *name, unsigned kinds) {
    Query q = new_query(s, name, kinds & ~(unsigned)MEANS_MEMBER, SIZE_MAX);
    search_strays(&q, s->here.scope, false);
    return q.found;
}

/* In C a member hides nothing, so it counts only where C++ alone could mean it. */
Found find_name(Semantics *s, Name *name, unsigned kinds) {
    const Here *here = &s->here;
    Found found = {0};
    if (here->has_c_types || !(here->unevaluated || here->in_default_value))
        kinds &= ~(unsigned)MEANS_MEMBER;
    if (here->has_c_types)
        found = found_outward(s, here->scope, name, kinds & ANY_BUT_TAG, here->horizon);
    if (!found.meaning) found = found_outward(s, here->scope, name, kinds, here->horizon);
    if (!found.meaning && here->horizon != SIZE_MAX)
        found = doubted(found_outward(s, here->scope, name, kinds, SIZE_MAX), DOUBT_LATER);
    return found.meaning ? found : found_astray(s, name, kinds);
}

Found find_linked(Semantics *s, Name *name, unsigned kinds) {
    const Scope *scope = s->here.scope;
    while (scope->kind > SCOPE_NAMESPACE) scope = scope->parent;
    return found_outward(s, scope, name, kinds, SIZE_MAX);
}

/* A NULL scope stands for a qualifier that is not known. */
Found find_within(Semantics *s, Scope *scope, Name *name, unsigned kinds) {
    Found found = {0};
    if (scope) found = found_inside(s, scope, name, kinds, s->here.horizon);
    if (scope && !found.meaning)
        found = doubted(found_inside(s, scope, name, kinds, SIZE_MAX), DOUBT_LATER);
    if (!found.meaning && !(scope && is_in_library(s, scope))) {
        found = found_inside(s, s->file, name, kinds, SIZE_MAX);
        found = doubted(found.meaning ? found : found_astray(s, name, kinds), DOUBT_QUALIFIER);
    }
    found.is_qualified = true;
    return found;
}

Found find_builtin(Semantics *s, Name *name) {
    return found_inside(s, s->library, name, ANY_MEANING, SIZE_MAX);
}

/* Argument-dependent look-up: in the namespaces of the structs and enums that the arguments have.
 */
Found find_by_arguments(Semantics *s, Name *name, Exprs args) {
    Query q = new_query(s, name, ANY_CALLED, s->here.horizon);
    for (size_t i = 0; i < args.count; i++) {
        const Type *type = args.items[i]->type;
        while (type->base) type = type->base;
        Scope *scope = scope_named_by(&(Meaning){.type = type});
        while (scope && scope->kind > SCOPE_NAMESPACE) scope = scope->parent;
        if (scope == s->library && !is_in_library(s, s->here.scope)) scope = s->file;
        if (!scope || scope->last_search == q.number) continue;
        scope->last_search = q.number;
        search_table(&q, scope);
    }
    return q.found;
}

Found find_every_function(Semantics *s, Name *name) {
    Query q = new_query(s, name, ANY_CALLED, SIZE_MAX);
    search_outward(&q, s->here.scope, true);
    search_strays(&q, s->here.scope, true);
    return q.found;
}

void accept_found(const Found *found, const Token *name) {
    static const char *const doubts[] = {
        [DOUBT_LATER] = "is used before it is declared",
        [DOUBT_STRAY] = "is declared in a namespace that is not in use here",
        [DOUBT_QUALIFIER] = "is not declared where its qualifier says, so the qualifier is ignored",
        [DOUBT_AMBIGUOUS] = "is ambiguous: two namespaces that are in use declare it"};
    if (found->meaning->kind == MEANS_SKIPPED)
        complain_again(found->meaning->skipped->complaint, name);
    if (found->doubt) warn_at(name, "'%s' %s", name->name->text, doubts[found->doubt]);
}
