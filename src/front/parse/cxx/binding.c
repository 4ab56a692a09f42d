/* Declarations that stand for several: structured bindings, and the loop over a range. */
#include "../parse.h"

static Expr *add_local(Parser *p, const Token *name, const Type *type, Expr *value) {
    Var *var = parse_variable(p, &(Specifiers){0}, (Declarator){.name = name, .type = type}, value);
    return referred(p->s, variable_expr(p->s, name, var));
}

static const Token *hidden_name(Parser *p, const Token *at, const char *what) {
    return renamed_token(at, format(p->arena, "(%s %zu)", what, p->s->declared));
}

bool starts_bindings(const Token *token, const Specifiers *specifiers) {
    token += spelt_as_any(token, "& &&");
    return specifiers->type->pattern && spelt(token, "[") && !spelt(token + 1, "[");
}

/* A class whose one member is an array, as std::array is, stands for that. */
static Exprs parts_of(Parser *p, Expr *whole, size_t wanted) {
    Exprs parts = {0};
    const Layout *layout = whole->type->layout;
    for (size_t i = 0; layout && i < layout->members.count; i++) {
        const Member *member = &layout->members.items[i];
        if (member->is_base && member->type->layout->is_empty) continue;
        Expr *part = referred(p->s, member_expr(p->s, whole, member));
        PUSH(p->arena, parts, part);
    }
    bool is_wrapper = parts.count == 1 &&
                      (wanted != 1 || layout->members.items[layout->members.count - 1].is_base);
    if (is_wrapper) return parts_of(p, parts.items[0], wanted);
    for (int64_t i = 0;
         whole->type->kind == TYPE_ARRAY && i < whole->type->length && (size_t)i <= wanted; i++) {
        Expr *part = make_index(p->s, whole->at, whole,
                                integer_expr(p->s, whole->at, basic(LONG_TYPE), (uint64_t)i));
        PUSH(p->arena, parts, part);
    }
    return parts;
}

static Expr *add_bound_object(Parser *p, const Token *at, const Type *type, Expr *value) {
    if (value->kind == EXPR_LIST && value->args.count == 1) value = value->args.items[0];
    if (value->type->kind != TYPE_ARRAY || is_reference(type))
        return add_local(p, hidden_name(p, at, "whole"), type, value);
    Var *copy = new_var(p->s, at, "copy", without_qualifiers(p->arena, value->type, UINT32_MAX));
    add_copy(p->s, copy, (Initial){.type = copy->type}, value);
    return add_local(p, hidden_name(p, at, "whole"), reference_to(p->arena, type, RVALUE_REFERENCE),
                     literal_expr(p->s, at, copy));
}

/* bindings: ["&" | "&&"] "[" name {"," name} "]" initializer. Each name is a reference. */
void parse_bindings(Parser *p, const Specifiers *specifiers, Expr *value) {
    const Type *type = parse_pointers(p, specifiers->type);
    const Token *open = expect(p, "[");
    size_t count = 0;
    do {
        expect_name(p, "a name");
        count++;
    } while (take_if(p, ","));
    expect(p, "]");
    if (!p->s->here.func) lacks_feature(open, "a structured binding outside a function");
    if (!value) value = take_if(p, "=") ? parse_value(p) : parse_direct_value(p);
    Exprs parts = parts_of(p, add_bound_object(p, open, type, value), count);
    if (parts.count != count) error_at(open, "this does not have %zu part%s", count, plural(count));
    for (size_t i = 0; i < count; i++) {
        Expr *part = parts.items[i];
        bool is_bit_field = part->kind == EXPR_MEMBER && part->member->bits;
        if (is_bit_field)
            declare(p->s, p->s->here.scope, open[1 + 2 * i].name,
                    (Meaning){.kind = MEANS_VALUE, .value = part});
        else
            add_local(p, open + 1 + 2 * i, reference_to(p->arena, part->type, LVALUE_REFERENCE),
                      part);
    }
}

const Token *colon_of_range(const Token *token) {
    for (; token->kind != TOKEN_END && !spelt_as_any(token, "; ? ) =");
         token = spelt_as_any(token, "( [ {") ? after_group(token) : token + 1)
        if (spelt(token, ":")) return token;
    return NULL;
}

static Expr *parse_range(Parser *p) {
    Semantics *s = p->s;
    const Type *any = auto_type(s, PATTERN_AUTO);
    Expr *range = looking_at(p, "{") ? parse_list(p) : parse_expression(p);
    if (range->kind == EXPR_LIST && range->args.count) {
        const Type *element =
            qualified(p->arena, deduced_type(s, any, range->args.items[0]), QUALIFIER_CONST);
        range = make_literal(s, array_of(p->arena, element, -1), range);
    }
    return add_local(p, hidden_name(p, range->at, "range"),
                     reference_to(p->arena, any, RVALUE_REFERENCE), range);
}

static bool is_whole_array(const Expr *range) {
    return range->type->kind == TYPE_ARRAY && range->type->length >= 0;
}

/* An array gets indices in place of pointers, since the prover follows those. */
static Expr *add_end_of_range(Parser *p, Expr *range, const char *which) {
    Semantics *s = p->s;
    const Token *name = renamed_token(range->at, which);
    const Layout *layout = range->type->layout;
    Expr *end = NULL;
    if (is_whole_array(range))
        end = integer_expr(s, name, basic(LONG_TYPE),
                           *which == 'e' ? (uint64_t)range->type->length : 0);
    else if (layout &&
             find_member(s, layout_for_member(s, range, name), name->name, ANY_CALLED).meaning)
        end = make_call(s, member_named(s, range, name), (Exprs){0});
    else if (find_by_arguments(s, name->name, EXPRS(range)).meaning)
        end = make_call(s, name_expr(s, name, (Found){0}), EXPRS(range));
    else
        error_at(range->at, "'%s' is no range: it has no %s()", type_name(p->arena, range->type),
                 which);
    return add_local(p, hidden_name(p, name, which), auto_type(s, PATTERN_AUTO), end);
}

/* range: specifiers (declarator | bindings) ":" (expression | list) ")". Returns the iterator. */
Expr *parse_range_head(Parser *p, Stmt *loop, const Token *colon) {
    Semantics *s = p->s;
    p->at = colon + 1;
    Expr *range = parse_range(p);
    expect(p, ")");
    Expr *at = add_end_of_range(p, range, "begin"), *end = add_end_of_range(p, range, "end");
    loop->value = finish_expression(s, condition_of(s, make_binary(s, colon, OP_NE, at, end)));
    loop->step =
        finish_expression(s, discarded(s, make_step(s, renamed_token(colon, "++"), at, false)));
    return is_whole_array(range) ? make_offset(s, colon, value_of(s, range), value_of(s, at)) : at;
}

void parse_range_variable(Parser *p, const Token *start, Expr *iterator) {
    const Token *body = p->at;
    Expr *value = make_deref(p->s, iterator->at, iterator);
    p->at = start;
    Specifiers specifiers = parse_specifiers(p);
    if (starts_bindings(p->at, &specifiers)) {
        parse_bindings(p, &specifiers, value);
    } else {
        Declarator d = parse_plain_declarator(p, specifiers.type);
        if (!d.name) expected(p, "a name");
        parse_variable(p, &specifiers, d, value);
    }
    expect(p, ":");
    p->at = body;
}
