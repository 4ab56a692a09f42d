/* Lists in braces (C99 6.7.8). What they initialise is settled in meaning/. */
#include "parse.h"

/* item: {"." name | "[" constant "]"} ["="] value */
static Expr *parse_list_item(Parser *p, bool follows_designator) {
    Expr designator = {.kind = EXPR_DESIGNATOR, .type = basic(VOID_TYPE), .at = p->at + 1};
    if (take_if(p, ".")) {
        expect_name(p, "a member's name");
    } else if (looking_at(p, "[") && spelt_as_any(after_group(p->at), "= . [")) {
        take(p);
        designator.right =
            integer_expr(p->s, designator.at, basic(SIZE_TYPE), (uint64_t)parse_constant(p));
        expect(p, "]");
    } else {
        if (follows_designator && !looking_at(p, "{")) expect(p, "=");
        return parse_value(p);
    }
    descend(designator.at);
    designator.left = parse_list_item(p, true);
    ascend(designator.at);
    return new_expr(p->s, designator);
}

/* list: "{" [item {"," item} [","]] "}" */
Expr *parse_list(Parser *p) {
    const Token *open = expect(p, "{");
    Exprs items = {0};
    descend(open);
    while (!take_if(p, "}")) {
        Expr *item = parse_list_item(p, false);
        PUSH(p->arena, items, item);
        if (!take_if(p, ",") && !looking_at(p, "}")) expected(p, "',' or '}'");
    }
    ascend(open);
    return list_expr(p->s, open, items);
}

Expr *parse_value(Parser *p) { return looking_at(p, "{") ? parse_list(p) : parse_assignment(p); }
