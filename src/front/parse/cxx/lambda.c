/* Lambdas. Each is rewritten as the operator () of a class, in tokens, and read like any method. */
#include "../parse.h"

static void capture_or_complain(Parser *p, Closure *closure, const Token *name, bool by_reference) {
    if (!capture_name(p->s, closure, name, by_reference) &&
        !find_name(p->s, name->name, ANY_MEANING).meaning)
        unknown_name(p->s, name, "name");
}

/* capture: "this" | "*" "this" | ["&"] name ["..." | initializer] */
static void parse_capture(Parser *p, Closure *closure) {
    Semantics *s = p->s;
    if (looking_at(p, "this") || looking_at(p, "*")) {
        bool by_reference = !take_if(p, "*");
        capture_this(s, closure, expect(p, "this"), by_reference);
        return;
    }
    bool by_reference = take_if(p, "&");
    const Token *name = expect_name(p, "a name to capture");
    if (!spelt_as_any(p->at, "= ( {")) {
        capture_or_complain(p, closure, name, by_reference);
        take_if(p, "...");
        return;
    }
    Expr *value = take_if(p, "=") ? parse_value(p) : parse_direct_value(p);
    const Type *type = auto_type(s, PATTERN_AUTO);
    if (value->kind == EXPR_LIST && value->args.count == 1) value = value->args.items[0];
    capture_value(s, closure, name,
                  deduced_type(s,
                               by_reference ? reference_to(p->arena, type, LVALUE_REFERENCE) : type,
                               value),
                  value);
}

static bool names_parameter(const Token *name, const Token *open) {
    for (const Token *token = open; open && token < after_group(open) - 1; token++)
        if (token->name == name->name && spelt_as_any(token + 1, ", )")) return true;
    return false;
}

static bool needs_object(Semantics *s, const Token *name) {
    const Meaning *meaning = find_name(s, name->name, ANY_MEANING).meaning;
    const Layout *owner = !meaning ? NULL : meaning->func ? meaning->func->owner : meaning->owner;
    return owner ? !owner->is_closure && implicit_object(s, name, owner)
                 : !meaning && spelt(name, "this");
}

/* All that the body names, though some may turn out to be its own variables. */
static void capture_mentioned(Parser *p, Closure *closure, const Token *params, const Token *body,
                              bool by_reference) {
    Map seen = {.arena = p->arena};
    for (const Token *token = body, *end = after_group(body); token < end; token++) {
        if (!is_name(token) || spelt_as_any(token - 1, ". ->") || !map_add(&seen, token->name) ||
            names_parameter(token, params))
            continue;
        if (!capture_name(p->s, closure, token, by_reference) && p->s->here.self &&
            needs_object(p->s, token))
            capture_this(p->s, closure, token, true);
    }
}

typedef struct OperatorText {
    const Token *at;
    Tokens head, rest;
} OperatorText;

static void add_words(Parser *p, Tokens *tokens, const Token *at, const char *words) {
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        PUSH(p->arena, *tokens, *renamed_token(at, copy_bytes(p->arena, words, length)));
    }
}

/* Each auto becomes a parameter of a template. */
static void copy_params(Parser *p, OperatorText *r, const Token *open) {
    for (const Token *token = open, *end = after_group(open); token < end; token++) {
        PUSH(p->arena, r->rest, *token);
        if (!spelt(token, "auto")) continue;
        const char *name = format(p->arena, "auto:%zu", r->rest.count);
        r->rest.items[r->rest.count - 1] = *renamed_token(token, name);
        add_words(p, &r->head, token, r->head.count > 1 ? ", class" : "template < class");
        add_words(p, &r->head, token,
                  format(p->arena, "%s%s", spelt(end_of_element(token, false), "...") ? "... " : "",
                         name));
    }
}

static const Token *operator_tokens(Parser *p, const Closure *closure, const Token *params,
                                    const Token *body) {
    OperatorText r = {.at = closure->at};
    const Token *tail = params ? after_group(params) : p->at, *end = after_group(body);
    bool is_static = !closure->fields.count, is_mutable = false;
    PUSH(p->arena, r.head, p->s->lexer->end);
    add_words(p, &r.rest, r.at,
              is_static ? "static constexpr auto operator ( )" : "constexpr auto operator ( )");
    if (params) copy_params(p, &r, params);
    if (!params) add_words(p, &r.rest, r.at, "( )");
    for (; tail < body && !spelt(tail, "->"); tail++) is_mutable |= spelt(tail, "mutable");
    if (!is_static && !is_mutable) add_words(p, &r.rest, r.at, "const");
    for (; tail < end; tail++) PUSH(p->arena, r.rest, *tail);
    if (r.head.count > 1) add_words(p, &r.head, r.at, ">");
    for (size_t i = 0; i < r.rest.count + 4; i++)
        PUSH(p->arena, r.head, i < r.rest.count ? r.rest.items[i] : p->s->lexer->end);
    return r.head.items + 1;
}

/* lambda: "[" [("&" | "=" | capture) {"," capture}] "]" [params] specifiers ["->" type-name] block
 */
Expr *parse_lambda(Parser *p) {
    Semantics *s = p->s;
    Closure closure = begin_closure(s, expect(p, "["));
    const Token *all =
        spelt_as_any(p->at, "& =") && spelt_as_any(p->at + 1, ", ]") ? take(p) : NULL;
    for (bool more = all ? take_if(p, ",") : !looking_at(p, "]"); more; more = take_if(p, ","))
        parse_capture(p, &closure);
    expect(p, "]");
    if (looking_at(p, "<")) lacks_feature(p->at, "C++20");
    while (spelt_as_any(p->at, "__device__ __host__")) take(p);
    const Token *params = looking_at(p, "(") ? p->at : NULL, *body = p->at;
    while (!spelt(body, "{") && !spelt_as_any(body, "; ) }") && body->kind != TOKEN_END)
        body = spelt(body, "(") ? after_group(body) : body + 1;
    if (!spelt(body, "{")) error_at(body, "expected the body of the lambda");
    if (all) capture_mentioned(p, &closure, params, body, spelt(all, "&"));
    Here here = here_in(s, closure.layout->scope, s->here.horizon);
    read_at(s, here,
            &(Reading){.wanted = WANT_DECLARATION,
                       .tokens = operator_tokens(p, &closure, params, body)});
    p->at = after_group(body);
    return finish_closure(s, &closure);
}
