/* Finds what a name stands for, by the rules of C++. Where those find nothing, a wider search
 * follows, and its result carries a Doubt. */
#include "meaning.h"

typedef LIST(Scope *) Scopes;

typedef struct Query {
    Semantics *s;
    Name *name;
    unsigned kinds;
    size_t horizon, number;
    size_t local_horizon; /* or 0 */
    bool is_plain;        /* the name has no qualifier and no object */
    bool skips_dependent; /* bases */
    bool skips_classes;
    Found found;
} Query;

static Query new_query(Semantics *s, Name *name, unsigned kinds, size_t horizon) {
    return (Query){
        .s = s, .name = name, .kinds = kinds, .horizon = horizon, .number = ++s->searches};
}

static void read_from_library(Semantics *s, Name *name, const Scope *scope) {
    const Token *tokens = library_declarations(s->lexer, name, scope != s->library);
    if (!tokens) return;
    const Instantiation *within = s->lexer->within;
    s->lexer->within = NULL;
    read_at(s, here_in(s, s->library, SIZE_MAX),
            &(Reading){.wanted = WANT_DECLARATIONS, .tokens = tokens});
    s->lexer->within = within;
}

/* In one scope, any other name hides a tag, and a guess about skipped text is weaker than both. */
static int strength_of(const Meaning *meaning) {
    return (meaning->kind != MEANS_SKIPPED) + !(meaning->kind & (MEANS_SKIPPED | MEANS_TAG));
}

static bool means_the_same(const Meaning *a, const Meaning *b) {
    if (a->type && b->type) return same_type(a->type, b->type);
    return a->kind == b->kind && a->scope == b->scope && a->var == b->var && a->value == b->value &&
           a->member == b->member && a->generic == b->generic;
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

static size_t horizon_in(const Query *q, const Scope *scope) {
    if (scope->kind == SCOPE_NAMESPACE) return q->horizon;
    return is_local_scope(scope) && q->local_horizon ? q->local_horizon : SIZE_MAX;
}

/* In C a member hides nothing, so it counts only where C++ alone could mean it. */
static unsigned kinds_in(const Query *q, const Layout *layout) {
    const Here *here = &q->s->here;
    bool sees_members = !layout || !q->is_plain ||
                        (!here->has_c_types && (layout->is_complete || here->unevaluated));
    return sees_members ? q->kinds : q->kinds & ~(unsigned)MEANS_MEMBER;
}

static bool search_table(Query *q, const Scope *scope) {
    const Layout *layout = scope->layout;
    bool has_any = false;
    if (layout && q->skips_classes) return false;
    if (q->name->entry && scope->kind <= SCOPE_NAMESPACE && is_in_library(q->s, scope))
        read_from_library(q->s, q->name, scope);
    for (Meaning *meaning = map_get(&scope->table, q->name); meaning; meaning = meaning->earlier) {
        if (!(meaning->kind & kinds_in(q, layout)) || meaning->order > horizon_in(q, scope))
            continue;
        offer_meaning(q, meaning);
        has_any = true;
    }
    if (has_any) return true;
    for (size_t i = 0; layout && layout->base_count && i < layout->members.count; i++) {
        const Member *base = &layout->members.items[i];
        if (base->is_base && !(base->is_dependent && q->skips_dependent)) {
            bool skips = q->skips_dependent;
            q->skips_dependent = false;
            has_any |= search_table(q, base->type->layout->scope);
            q->skips_dependent = skips;
        }
    }
    return has_any;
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
        if (scope->horizon) q->local_horizon = scope->horizon;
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
    q.is_plain = q.skips_dependent = true;
    search_outward(&q, scope, false);
    q.skips_dependent = false; /* some compilers look there too, and nvcc follows them */
    if (!q.found.meaning && s->lexer->within) search_outward(&q, scope, false);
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

Found find_name(Semantics *s, Name *name, unsigned kinds) {
    const Here *here = &s->here;
    Found found = {0};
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
    bool is_exact =
        s->here.is_strict ||
        (scope && (is_in_library(s, scope) || (scope->layout && scope->layout->instance)));
    if (!found.meaning && !is_exact) {
        found = found_inside(s, s->file, name, kinds, SIZE_MAX);
        found = doubted(found.meaning ? found : found_astray(s, name, kinds), DOUBT_QUALIFIER);
    }
    found.is_qualified = true;
    return found;
}

Found find_member(Semantics *s, const Layout *layout, Name *name, unsigned kinds) {
    Query q = new_query(s, name, kinds, SIZE_MAX);
    search_table(&q, layout->scope);
    return q.found;
}

Found find_outside_classes(Semantics *s, Name *name) {
    Query q = new_query(s, name, ANY_CALLED, s->here.horizon);
    q.skips_classes = true;
    search_outward(&q, s->here.scope, false);
    return q.found;
}

Found find_builtin(Semantics *s, Name *name) {
    return found_inside(s, s->library, name, ANY_MEANING, SIZE_MAX);
}

static bool is_new_to(const Query *q, Scope *scope) {
    bool is_new = scope && scope->last_search != q->number;
    if (is_new) scope->last_search = q->number;
    return is_new;
}

/* The namespaces and friends of a type's classes and enums, with their bases and arguments. */
static void search_associated(Query *q, const Token *at, const Type *type) {
    Semantics *s = q->s;
    while (type->base) type = type->base;
    complete_if_instance(at, type);
    const Layout *layout = type->layout;
    Scope *scope = scope_named_by(&(Meaning){.type = type});
    if (!is_new_to(q, scope)) return;
    for (; scope->kind > SCOPE_NAMESPACE; scope = scope->parent)
        if (scope->layout && is_new_to(q, scope->layout->friends))
            search_table(q, scope->layout->friends);
    if (scope == s->library && (s->lexer->within || !is_in_library(s, s->here.scope)))
        scope = s->file;
    if (is_new_to(q, scope)) search_table(q, scope);
    for (size_t i = 0; i < scope->directives.count; i++)
        if (scope->directives.items[i].is_inline && is_new_to(q, scope->directives.items[i].used))
            search_table(q, scope->directives.items[i].used);
    for (size_t i = 0; layout && layout->base_count && i < layout->members.count; i++)
        if (layout->members.items[i].is_base)
            search_associated(q, at, layout->members.items[i].type);
    TemplateArgs args =
        layout && layout->instance ? flattened(s, layout->instance->args) : (TemplateArgs){0};
    for (size_t i = 0; i < args.count; i++)
        if (args.items[i].type) search_associated(q, at, args.items[i].type);
}

/* Argument-dependent look-up. From a template's instance it sees the whole source. */
Found find_by_arguments(Semantics *s, Name *name, Exprs args) {
    bool is_late = s->lexer->within != NULL;
    Query q = new_query(s, name, ANY_CALLED, is_late ? SIZE_MAX : s->here.horizon);
    for (size_t i = 0; i < args.count; i++)
        search_associated(&q, args.items[i]->at, args.items[i]->type);
    return q.found;
}

Found find_every_function(Semantics *s, Name *name) {
    Query q = new_query(s, name, ANY_CALLED, SIZE_MAX);
    search_outward(&q, s->here.scope, true);
    search_strays(&q, s->here.scope, true);
    return q.found;
}

void tolerate(Semantics *s, const Token *at, const char *text) {
    if (s->here.is_strict) error_at(at, "%s", text);
    warn_at(at, "%s", text);
}

void accept_found(Semantics *s, const Found *found, const Token *name) {
    static const char *const doubts[] = {
        [DOUBT_LATER] = "is used before it is declared",
        [DOUBT_STRAY] = "is declared in a namespace that is not in use here",
        [DOUBT_QUALIFIER] = "is not declared where its qualifier says, so the qualifier is ignored",
        [DOUBT_AMBIGUOUS] = "is ambiguous: two namespaces that are in use declare it"};
    if (found->meaning->kind == MEANS_SKIPPED)
        complain_again(found->meaning->skipped->complaint, name);
    if (found->doubt)
        tolerate(s, name, format(s->arena, "'%s' %s", name->name->text, doubts[found->doubt]));
}
