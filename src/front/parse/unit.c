/* A whole file, and the stretches of tokens that meaning/ asks for later. */
#include "parse.h"

static void parse_external_declarations(Parser *p);

static void parse_declaration_of(void *parser) { parse_declaration(parser); }

static void parse_or_skip(Parser *p) {
    Semantics *s = p->s;
    const Token *start = p->at;
    if (is_library_token(start)) {
        parse_declaration(p);
        return;
    }
    Here here = s->here;
    s->journal.count = 0;
    const Complaint *complaint = attempt(s->lexer, parse_declaration_of, p);
    s->here = here;
    if (complaint) set_aside(p, start, complaint);
}

/* The brace after `extern "C"` or a namespace's name; NULL if this is neither. */
static const Token *brace_of_group(const Token *token) {
    token += spelt(token, "inline");
    if (spelt(token, "extern") && token[1].kind == TOKEN_STRING)
        return spelt(token + 2, "{") ? token + 2 : NULL;
    if (!spelt(token, "namespace")) return NULL;
    for (token++; is_name(token);) token += 1 + spelt(token + 1, "::");
    if (spelt(token, "__attribute__") && spelt(token + 1, "(")) token = after_group(token + 1);
    return spelt(token, "{") ? token : NULL;
}

/* namespace: ["inline"] "namespace" [name {"::" name}] */
static void open_namespaces(Parser *p) {
    bool is_inline = take_if(p, "inline");
    if (!take_if(p, "namespace")) return;
    do {
        descend(p->at);
        open_namespace(p->s, is_name(p->at) ? take(p) : NULL, is_inline);
    } while (take_if(p, "::"));
}

/* group: ("extern" string | namespace) "{" declarations "}" */
static void parse_group(Parser *p, const Token *brace) {
    Scope *outer = p->s->here.scope;
    unsigned nesting = p->s->lexer->nesting;
    descend(brace);
    open_namespaces(p);
    p->at = brace + 1;
    parse_external_declarations(p);
    expect(p, "}");
    p->s->here.scope = outer;
    p->s->lexer->nesting = nesting;
}

static void parse_external_declarations(Parser *p) {
    while (p->at->kind != TOKEN_END && !looking_at(p, "}")) {
        const Token *brace = brace_of_group(p->at);
        if (brace)
            parse_group(p, brace);
        else if (!take_if(p, ";"))
            parse_or_skip(p);
    }
}

static Parser new_parser(Semantics *s, const Token *tokens) {
    return (Parser){.s = s,
                    .arena = s->arena,
                    .at = tokens,
                    .labels = {.arena = s->arena},
                    .paths = {.arena = s->arena}};
}

void parse_unit(Semantics *s, const Token *tokens) {
    Parser p = new_parser(s, tokens);
    parse_external_declarations(&p);
    if (p.at->kind != TOKEN_END) error_at(p.at, "this '}' closes nothing");
    /* With no kernel to show for it, the user should know why. */
    if (!s->kernels.count && !s->kernel_templates.count && !s->refused.count && !s->errors.count &&
        p.first_unended && !s->lexer->missing_headers.length)
        report_error(s, p.first_unended);
}

void parse_on_demand(Semantics *s, Reading *reading) {
    Parser p = new_parser(s, reading->tokens);
    switch (reading->wanted) {
    case WANT_BODY: parse_body(&p, s->here.func); break;
    case WANT_DECLARATIONS: parse_external_declarations(&p); break;
    case WANT_DECLARATION: parse_declaration(&p); break;
    case WANT_VALUE: reading->value = parse_value(&p); break;
    case WANT_TYPE: reading->type = parse_type_name(&p); break;
    case WANT_PARAM_TYPE: reading->type = parse_value_param(&p).type; break;
    case WANT_ARGUMENT: {
        TemplateArg arg = parse_template_argument(&p);
        PUSH(s->arena, reading->args, arg);
        break;
    }
    case WANT_ARGUMENTS: reading->args = parse_template_arguments(&p); break;
    case WANT_SIGNATURE: reading->signature = parse_signature(&p); break;
    case WANT_CLASS: parse_class_instance(&p, reading->instance); break;
    case WANT_VARIABLE: parse_variable_instance(&p, reading->instance); break;
    }
    reading->end = p.at;
}
