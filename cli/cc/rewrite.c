/* Finds what CUDA's keywords mark, and leaves what the host needs of each: a stub for a kernel, an
 * empty body for a device function, and a twin for a device variable. It parses only as far as
 * that takes. Mistakes are for gj_compile and the host's compiler to find. */
#include "cc.h"

#define MARKS "__global__ __device__ __host__ __constant__ __managed__ __shared__"
#define NOT_CALLED "__attribute__ decltype __typeof__ alignas noexcept throw sizeof __asm__ asm"

/* Nothing would register the twin of each instance. */
#define NO_TWIN \
    "__attribute__((unavailable(\"under gpujit the host cannot use a template of a device variable; declare one for each type\")))"

/* What lies around a mark. */
typedef struct Declaration {
    Token *first, *mark;
    Token *params; /* of a function */
    Token *end;    /* its semicolon, or a function's body */
} Declaration;

typedef struct Rewriting {
    Words scopes; /* for each open brace: the prefix of the names in it; NULL unless it is a
                     namespace */
    Declaration *kernels;
    size_t kernel_count, variable_count;
} Rewriting;

static bool has(const Declaration *d, const char *words) {
    for (const Token *at = d->first; at < (d->params ? d->params : d->end); at++)
        if (is(at, words)) return true;
    return false;
}

/* Unlike those of (*pointer) and of variable(1). */
static bool opens_params(const Token *bracket) {
    bool is_value = strchr("0123456789\"'-.", *bracket[1].start) && !is(bracket + 1, "...");
    return (is_name(bracket - 1) || is(bracket - 1, ">")) && !is(bracket - 1, NOT_CALLED) &&
           !is(bracket + 1, "* &") && !is_value;
}

static Token *end_of_statement(Token *at) {
    for (; at->length && !is(at, "; ) ] }"); at++)
        if (is(at, "( [ {") && !(at = partner_of(at))->length) break;
    return at;
}

static Declaration declaration_around(Token *mark) {
    Declaration d = {mark, mark, NULL, NULL};
    bool is_past_params = false, has_members = false;
    while (d.first[-1].length && !is(d.first - 1, "; { } ]")) d.first--;
    Token *at = mark;
    for (; at->length && !is(at, "; = ) ] }"); at++) {
        if (is(at, "operator")) {
            for (at += is(at + 1, "(") ? 3 : 1; at->length && !is(at, "(");) at++;
            d.params = at;
        } else if (is(at, "(") && !is_past_params && (opens_params(at) || is(d.first - 1, "]"))) {
            d.params = at;
        }
        has_members |= d.params && is(at, ":");
        is_past_params |= d.params && is(at, ": ->");
        bool is_lambda = is(d.first - 1, "]") && !is(d.first - 2, "]");
        bool sets_member = has_members && (is_name(at - 1) || is(at - 1, ">"));
        if (is(at, "{") && (d.params || is_lambda) && !sets_member) break;
        if (is(at, "( [ {") && !(at = partner_of(at))->length) break;
    }
    d.end = is(at, "=") ? end_of_statement(at) : at;
    return d;
}

/* Variables */

static void add_variable(Rewriting *r, const Declaration *d, const Token *name) {
    const char *scope = r->scopes.items[r->scopes.count - 1],
               *spelt = formatted("%.*s", (int)name->length, name->start);
    for (; is(name - 1, "::") && is_name(name - 2); name -= 2)
        spelt = formatted("%.*s::%s", (int)name[-2].length, name[-2].start, spelt);
    add_after(
        d->end,
        formatted(
            " __attribute__((unused)) static const int gj_cc_variable_%zu = "
            "::gj_cc_add_variable(&gj_cc_this_unit, __builtin_addressof(%s), sizeof(%s), \"%s%s\", %d);",
            r->variable_count++, spelt, spelt, scope, spelt, has(d, "__managed__")));
}

/* Each declarator's name is its last word outside brackets, or the one in (*name). */
static void add_variables(Rewriting *r, const Declaration *d) {
    const Token *name = NULL;
    bool is_value = false, has_value = false;
    int angles = 0;
    for (Token *at = d->mark; at <= d->end && at->length; at++) {
        if (at == d->end || (!angles && is(at, ","))) {
            if (name && (has_value || !has(d, "extern"))) add_variable(r, d, name);
            name = NULL;
            is_value = has_value = false;
        } else if (is(at, "( [ {") && (is_value || !is(at, "(") || !is(at + 1, "*"))) {
            at = partner_of(at);
        } else if (is(at, "=")) {
            is_value = has_value = true;
        } else if (!is_value) {
            angles += is(at, "<") - is(at, ">");
            if (!angles && is_name(at) && !is(at, MARKS " const " NOT_CALLED)) name = at;
        }
    }
}

static void rewrite_declaration(Rewriting *r, Token *mark) {
    Declaration d = declaration_around(mark);
    bool has_body = is(d.end, "{"), is_kernel = has(&d, "__global__"),
         is_for_device = !has(&d, "__host__");
    Token *head_end = d.params ? d.params : d.end;
    if (!d.params && !has_body && is(d.end, ";") && r->scopes.items[r->scopes.count - 1] &&
        !has(&d, "__shared__ template typedef using"))
        add_variables(r, &d);
    if (!d.params && !has_body && is(d.first, "template") && is(d.first + 1, "<") &&
        !is(d.first + 2, ">") && !has(&d, "__shared__ const constexpr using"))
        add_before(mark, NO_TWIN);
    for (Token *at = mark; at < head_end; at++)
        if (is(at, MARKS)) at->is_dropped = true;
    if (!has_body || !is_for_device || (!is_kernel && has(&d, "constexpr"))) return;
    Token *close = partner_of(d.end);
    drop_tokens(d.end + 1, close - 1);
    if (!is(d.first - 1, "]")) add_before(mark, "__attribute__((unused))");
    if (is_kernel && d.params) {
        r->kernels = with_room(r->kernels, r->kernel_count, sizeof d);
        r->kernels[r->kernel_count++] = d;
    } else {
        add_after(
            d.end,
            "::gj_cc_only_on_device(__builtin_FILE(), __builtin_LINE(), __builtin_FUNCTION());");
    }
}

/* The prefix within a brace. */
static const char *scope_at(const Token *brace, const char *outer) {
    const Token *at = brace - 1;
    const char *name = "";
    if (is(at, ")") && is((at = partner_of((Token *)at)) - 1, "__attribute__")) at -= 2;
    if (*at->start == '"' && is(at - 1, "extern")) return outer;
    for (; is(at, "::") || (is_name(at) && !is(at, "namespace")); at--)
        name = formatted("%.*s%s", (int)at->length, at->start, name);
    return outer && is(at, "namespace") ? formatted("%s%s%s", outer, name, *name ? "::" : "")
                                        : NULL;
}

static const Token *name_of(const Declaration *kernel) {
    const Token *at = kernel->params - 1;
    for (int angles = 0; at > kernel->first && (angles || is(at, ">")); at--)
        angles += is(at, ">") - is(at, "<");
    return at;
}

static bool shares_name(const Rewriting *r, const Declaration *kernel) {
    const Token *name = name_of(kernel);
    for (const Declaration *other = r->kernels; other < r->kernels + r->kernel_count; other++)
        if (other != kernel && name_of(other)->length == name->length &&
            !memcmp(name_of(other)->start, name->start, name->length))
            return true;
    return false;
}

bool rewrite_source(Source source) {
    Rewriting r = {0};
    add_word(&r.scopes, "");
    for (Token *at = source.tokens + EMPTY_TOKENS; at->length; at++) {
        if (at->is_dropped) continue;
        if (is(at, "{"))
            add_word(&r.scopes, scope_at(at, r.scopes.items[r.scopes.count - 1]));
        else if (is(at, "}"))
            r.scopes.count -= r.scopes.count > 1;
        else if (*at->start == '_' && is(at, MARKS))
            rewrite_declaration(&r, at);
        else if (is(at, "__noinline__") && !is(at - 1, "( , ::"))
            at->is_dropped = true;
        else if (begins_launch(at))
            rewrite_launch(at);
        else
            at->is_dropped = after(at->start, "#pragma unroll") || after(at->start, "#pragma nv_");
    }
    for (size_t i = 0; i < r.kernel_count; i++)
        write_stub(r.kernels[i].params, r.kernels[i].end, shares_name(&r, &r.kernels[i]));
    return r.kernel_count || r.variable_count;
}
