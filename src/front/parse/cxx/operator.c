/* The names of operators and conversions, and the expressions with new and delete. */
#include "../parse.h"

/* C may have a variable called operator. */
bool starts_operator_name(Parser *p, const Token *token) {
    if (!is_cxx_word(p, token, "operator")) return false;
    const Token *sign = token + 1;
    if (sign->kind != TOKEN_SIGN || spelt(sign, "::")) return true;
    if (spelt_as_any(sign, "( ["))
        return spelt_as_any(sign + 1, ") ]") && spelt_as_any(sign + 2, "( < ; , ... )");
    return !spelt_as_any(sign, "; )") &&
           spelt_as_any(sign + 1 + sign->starts_shift, "( < ; , ... )");
}

void peek_operator_name(Parser *p, Path *path) {
    const Token *at = p->at, *keyword = path->name;
    const Token *sign = p->at = keyword + 1;
    const char *text = CONVERSION_NAME;
    if (take_if(p, "\"\"")) {
        text = format(p->arena, "operator\"\"%s", expect_name(p, "a suffix")->name->text);
    } else if (spelt_as_any(sign, "new delete")) {
        bool is_array = spelt(take(p) + 1, "[");
        p->at += 2 * is_array;
        text = format(p->arena, "operator %s%s", sign->name->text, is_array ? "[]" : "");
    } else if (sign->name->stands_for) {
        text = format(p->arena, "operator%s", take(p)->name->stands_for->text);
    } else if (sign->kind == TOKEN_SIGN && !spelt(sign, "::")) {
        bool is_pair = take(p)->starts_shift || spelt_as_any(sign, "( [");
        text =
            format(p->arena, "operator%s%s", sign->name->text, is_pair ? take(p)->name->text : "");
    } else {
        path->conversion = parse_pointers(p, parse_specifiers(p).type);
    }
    path->name = renamed_token(keyword, text);
    path->end = p->at;
    p->at = at;
}

bool starts_new_or_delete(Parser *p) {
    const Token *word = p->at + looking_at(p, "::");
    return is_cxx_word(p, word, "new") || is_cxx_word(p, word, "delete");
}

/* new-type: specifiers pointers ["[" expression "]" {dimension}] | "(" type-name ")" */
static void parse_new_type(Parser *p, NewObject *asked) {
    if (take_if(p, "(")) {
        asked->type = parse_type_name(p);
        expect(p, ")");
    } else {
        asked->type = parse_pointers(p, parse_specifiers(p).type);
    }
    if (take_if(p, "[")) {
        asked->count = parse_expression(p);
        expect(p, "]");
        if (looking_at(p, "[")) asked->type = parse_dimensions(p, asked->type);
    } else if (asked->type->kind == TYPE_ARRAY) {
        asked->count =
            integer_expr(p->s, asked->at, basic(SIZE_TYPE), (uint64_t)asked->type->length);
        asked->type = asked->type->base;
    }
}

/* new: ["::"] "new" [arguments] new-type [arguments | list]; delete: ["::"] "delete" ["[" "]"]
 * unary */
Expr *parse_new_or_delete(Parser *p) {
    NewObject asked = {.is_global = take_if(p, "::")};
    asked.at = take(p);
    if (spelt(asked.at, "delete")) {
        bool is_array = looking_at(p, "[") && spelt(p->at + 1, "]");
        p->at += 2 * is_array;
        return make_delete(p->s, asked.at, parse_unary(p), is_array);
    }
    if (looking_at(p, "(") && !opens_type(p)) asked.placement = parse_arguments(p);
    parse_new_type(p, &asked);
    if (looking_at(p, "(") || looking_at(p, "{")) asked.initializer = parse_direct_value(p);
    if (has_auto(asked.type) && asked.initializer)
        asked.type = deduced_type(p->s, asked.type, asked.initializer);
    return make_new(p->s, &asked);
}
