/* The grammar of expressions (C99 6.5), from the comma down to postfix operators. */
#include "parse.h"

static Expr *parse_unary(Parser *p);

/* arguments: "(" [value {"," value}] ")" */
Exprs parse_arguments(Parser *p) {
    Exprs args = {0};
    expect(p, "(");
    while (!take_if(p, ")")) {
        if (args.count && !take_if(p, ",")) expect(p, ")");
        Expr *arg = parse_value(p);
        PUSH(p->arena, args, arg);
    }
    return args;
}

/* postfix: primary {"[" expression "]" | arguments | "." name | "->" name | "++" | "--"} */
static Expr *parse_postfix(Parser *p, const Token *start, Expr *expr) {
    Semantics *s = p->s;
    for (;;) {
        const Token *op = p->at;
        if (take_if(p, "[")) {
            Expr *index = parse_expression(p);
            expect(p, "]");
            expr = make_index(s, start, expr, index);
        } else if (looking_at(p, "(")) {
            expr = make_call(s, expr, parse_arguments(p));
        } else if (take_if(p, ".") || take_if(p, "->")) {
            if (spelt(op, "->")) expr = make_deref(s, start, expr);
            expr = make_member(s, expr, expect_name(p, "a member's name"));
        } else if (take_if(p, "++") || take_if(p, "--")) {
            expr = make_step(s, op, expr, true);
        } else if (spelt(op, "<<") && spelt(op + 1, "<")) {
            lack_at(op, "a kernel cannot launch another");
        } else {
            return expr;
        }
    }
}

/* `(float(x) / 2)` and `(dim3{1})` are expressions, but `(int (*)[2])` is a type. */
static bool opens_type(Parser *p) {
    const Token *first = p->at + 1;
    if (!looking_at(p, "(") || !starts_type(p, first) || spelt(first, "__extension__"))
        return false;
    if (first->name->keyword && !is_basic_word(first)) return true;
    const Token *end = (first->name->keyword ? first : peek_path(p, first, ANY_MEANING).name) + 1;
    if (!spelt(end, "(")) return !spelt(end, "{");
    const Token *inner = end + 1;
    if (spelt(inner, "__attribute__")) return true;
    while (spelt_as_any(inner, "* ( const")) inner++;
    return inner > end + 1 && inner[-1].name != end->name && spelt_as_any(inner, ") [");
}

static const Type *parse_measured_type(Parser *p, const Token *op) {
    if (opens_type(p) && !spelt(after_group(p->at), "{")) {
        take(p);
        const Type *type = parse_type_name(p);
        expect(p, ")");
        return type;
    }
    const Expr *operand = parse_unary(p);
    if (operand->kind == EXPR_MEMBER && operand->member->bits)
        error_at(op, "a bit-field has no size");
    return operand->type;
}

/* size: ("sizeof" | "alignof") (unary | "(" type-name ")") */
static Expr *parse_size(Parser *p) {
    const Token *op = take(p);
    if (looking_at(p, "...")) needs_cxx(op, "a template");
    p->s->here.unevaluated++;
    const Type *type = parse_measured_type(p, op);
    p->s->here.unevaluated--;
    if (spelt(op, "sizeof")) return make_size(p->s, op, type);
    if (type->layout) require_complete(op, type);
    return integer_expr(p->s, op, basic(SIZE_TYPE), type_align(type));
}

/* cast: "(" type-name ")" (unary | list postfix) */
static Expr *parse_cast(Parser *p) {
    const Token *start = take(p);
    const Type *type = parse_type_name(p);
    expect(p, ")");
    if (!looking_at(p, "{")) return cast_to(p->s, parse_unary(p), type);
    Expr *literal = make_literal(p->s, type, parse_list(p));
    literal->is_lvalue = true;
    return parse_postfix(p, start, literal);
}

/* Its sign, or NULL. A word such as `not` is an operator unless the source declares it. */
static const char *prefix_operator_at(Parser *p) {
    Name *name = p->at->name;
    if (p->at->kind != TOKEN_SIGN && !name->stands_for) return NULL;
    const char *sign = (name->stands_for ? name->stands_for : name)->text;
    if (sign[1] ? !is_listed(sign, "++ --") : !strchr("+-*&~!", *sign)) return NULL;
    return name->stands_for && find_name(p->s, name, ANY_MEANING).meaning ? NULL : sign;
}

static Expr *parse_prefixed(Parser *p, const char *sign) {
    const Token *op = take(p);
    Expr *operand = parse_unary(p);
    if (sign[1]) return make_step(p->s, op, operand, false);
    if (*sign == '*') return make_deref(p->s, op, operand);
    if (*sign == '&') return make_address(p->s, op, operand);
    return make_unary(p->s, op, *sign, operand);
}

/* unary: operator unary | size | cast | postfix */
static Expr *parse_unary(Parser *p) {
    const Token *start = p->at;
    const char *sign = prefix_operator_at(p);
    Exprs outer_lengths = p->s->here.lengths;
    Expr *expr = NULL;
    p->s->here.lengths = (Exprs){0};
    descend(start);
    if (sign)
        expr = parse_prefixed(p, sign);
    else if (spelt(start, "sizeof") || spelt(start, "_Alignof") || spelt(start, "__alignof__"))
        expr = parse_size(p);
    else if (opens_type(p))
        expr = parse_cast(p);
    else if (take_if(p, "__extension__"))
        expr = parse_unary(p);
    else
        expr = parse_postfix(p, start, parse_primary(p));
    ascend(start);
    expr = after_lengths(p->s, expr);
    p->s->here.lengths = outer_lengths;
    return expr;
}

/* binary: unary {operator unary}, by precedence */
static Expr *parse_binary(Parser *p, int least_precedence) {
    Expr *left = parse_unary(p);
    while (precedence_of((Operator)p->at->name->op) >= least_precedence) {
        const Token *at = take(p);
        Operator op = (Operator)at->name->op;
        left = make_binary(p->s, at, op, left, parse_binary(p, precedence_of(op) + 1));
    }
    return left;
}

static Expr *parse_nested(Parser *p, Expr *(*parse)(Parser *p)) {
    const Token *at = p->at;
    descend(at);
    Expr *expr = parse(p);
    ascend(at);
    return expr;
}

/* conditional: binary ["?" expression ":" assignment] */
Expr *parse_conditional(Parser *p) {
    Expr *test = parse_binary(p, 1);
    if (!take_if(p, "?")) return test;
    Expr *yes = parse_nested(p, parse_expression);
    expect(p, ":");
    return make_choice(p->s, test, yes, parse_nested(p, parse_assignment));
}

/* assignment: conditional [("=" | "+=" | ...) value] */
Expr *parse_assignment(Parser *p) {
    Expr *target = parse_conditional(p);
    Operator op = (Operator)p->at->name->assigning_op;
    if (!op && !looking_at(p, "=")) return target;
    const Token *at = take(p);
    Expr *value = parse_nested(p, parse_value);
    if (value->kind == EXPR_LIST) value = convert(p->s, value, target->type);
    return op ? make_update(p->s, at, op, target, value) : make_assign(p->s, at, target, value);
}

/* expression: assignment {"," assignment} */
Expr *parse_expression(Parser *p) {
    Expr *left = parse_assignment(p);
    while (take_if(p, ",")) left = make_comma(p->s, left, parse_assignment(p));
    return left;
}

int64_t parse_constant(Parser *p) {
    const Token *at = p->at;
    return integer_constant(p->s, at, parse_conditional(p));
}
