/* The arguments of templates. */
#include "../parse.h"

/* In a pattern, a value that depends on a parameter is not worked out. */
static Expr *parse_open_value(Parser *p) {
    const Token *start = p->at, *end = end_of_element(start, p->in_angles);
    for (const Token *token = start; token < end; token++) {
        const Meaning *meaning =
            is_name(token) ? find_name(p->s, token->name, ANY_MEANING).meaning : NULL;
        if (!meaning || !is_dependent_meaning(meaning) || spelt_as_any(token - 1, ". -> ::"))
            continue;
        p->at = end;
        return end == start + 1 && meaning->value
                   ? meaning->value
                   : pattern_expr(p->s, start, opaque_type(p->s, start, end));
    }
    return NULL;
}

Expr *parse_bound(Parser *p) {
    Expr *open = p->s->here.in_pattern ? parse_open_value(p) : NULL;
    return open ? open : parse_assignment(p);
}

/* `T(1)` and `T{}` are values, but `T()` and `T(int)` are types. */
static bool is_type_argument(Parser *p) {
    if (!starts_type(p, p->at)) return false;
    const Token *end = after_simple_type(p, p->at);
    if (!end || !spelt_as_any(end, "( {")) return true;
    return spelt(end, "(") &&
           (spelt_as_any(end + 1, "* &") ||
            (opens_params(p, end) && spelt_as_any(after_group(end), ", > ... const")));
}

TemplateArg parse_template_argument(Parser *p) {
    bool was_in_angles = p->in_angles;
    Path path = starts_path(p->at) ? peek_path(p, p->at, ANY_MEANING) : (Path){0};
    TemplateArg arg = {0};
    p->in_angles = true;
    if (path.found.meaning && path.found.meaning->generic) {
        take_path(p, &path);
        arg.generic = path.found.meaning->generic;
    } else if (is_type_argument(p)) {
        arg.type = parse_type_name(p);
    } else {
        arg.value = parse_bound(p);
        if (is_integer(arg.value->type))
            arg.value = constant_if_any(p->s, value_of(p->s, arg.value));
    }
    p->in_angles = was_in_angles;
    return arg;
}

/* arguments: "<" [argument ["..."] {"," argument ["..."]}] ">" */
TemplateArgs parse_template_arguments(Parser *p) {
    const Token *open = expect(p, "<");
    TemplateArgs args = {0};
    unsigned unevaluated = p->s->here.unevaluated;
    descend(open);
    p->s->here.unevaluated = 0;
    for (bool more = !looking_at(p, ">"); more; more = take_if(p, ",")) {
        for (Elements x = begin_elements(p, true); take_element(p, &x);) {
            TemplateArg arg = parse_template_argument(p);
            arg.is_expansion = x.dots ? x.is_open : p->s->here.in_pattern && take_if(p, "...");
            PUSH(p->arena, args, arg);
        }
    }
    p->s->here.unevaluated = unevaluated;
    ascend(open);
    expect(p, ">");
    return args;
}
