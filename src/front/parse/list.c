/* Lists in braces (C99 6.7.8). What they initialise is settled in meaning/. */
#include "parse.h"

/* item: {"." name | "[" constant "]"} ["="] value */
static Expr *parse_list_item(Parser *p, bool follows_designator) {
    Expr designator = {.kind = EXPR_DESIGNATOR, .type = basic(VOID_TYPE), .at = p->at + 1};
    if (take_if(p, ".")) {
        expect_name(p, "a member's name");
    } else if (looking_at(p, "[") && spelt_as_any(after_group(p->at), "= . [") &&
               !spelt_as_any(p->at + 1, "] & =")) {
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
    bool was_in_angles = p->in_angles;
    descend(open);
    p->in_angles = false;
    while (!take_if(p, "}")) {
        for (Elements x = begin_elements(p, false); take_element(p, &x);) {
            Expr *item = parse_list_item(p, false);
            PUSH(p->arena, items, item);
        }
        if (!take_if(p, ",") && !looking_at(p, "}")) expected(p, "',' or '}'");
    }
    p->in_angles = was_in_angles;
    ascend(open);
    return list_expr(p->s, open, items);
}

Expr *parse_value(Parser *p) { return looking_at(p, "{") ? parse_list(p) : parse_assignment(p); }

Expr *parse_direct_value(Parser *p) {
    const Token *at = p->at;
    if (looking_at(p, "{")) return parse_list(p);
    Expr *list = list_expr(p->s, at, parse_arguments(p));
    list->is_parenthesised = true;
    return list;
}
