/* The grammar of expressions (C99 6.5), from the comma down to postfix operators. */
#include "parse.h"

/* arguments: "(" [value {"," value}] ")" */
Exprs parse_arguments(Parser *p) {
    Exprs args = {0};
    bool was_in_angles = p->in_angles;
    expect(p, "(");
    p->in_angles = false;
    for (bool is_first = true; !take_if(p, ")"); is_first = false) {
        if (!is_first && !take_if(p, ",")) expect(p, ")");
        for (Elements x = begin_elements(p, false); take_element(p, &x);) {
            Expr *arg = parse_value(p);
            PUSH(p->arena, args, arg);
        }
    }
    p->in_angles = was_in_angles;
    return args;
}

/* postfix: primary {"[" expression "]" | arguments | "." name | "->" name | "++" | "--"} */
static Expr *parse_postfix(Parser *p, const Token *start, Expr *expr) {
    Semantics *s = p->s;
    for (;;) {
        const Token *op = p->at;
        if (take_if(p, "[")) {
            Expr *index = looking_at(p, "{") ? parse_list(p) : parse_expression(p);
            expect(p, "]");
            expr = make_index(s, start, expr, index);
        } else if (looking_at(p, "(")) {
            expr = make_call(s, expr, parse_arguments(p));
        } else if (take_if(p, ".") || take_if(p, "->")) {
            expr = parse_member_access(p, spelt(op, "->") ? follow_arrow(s, start, expr) : expr);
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
bool opens_type(Parser *p) {
    const Token *first = p->at + 1;
    if (!looking_at(p, "(") || !starts_type(p, first) || spelt(first, "__extension__"))
        return false;
    const Token *end = after_simple_type(p, first);
    if (!end) return true;
    if (!spelt(end, "(")) return !spelt(end, "{");
    const Token *inner = end + 1;
    if (spelt(inner, "__attribute__")) return true;
    while (spelt_as_any(inner, "* & && ( const")) inner++;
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
    if (looking_at(p, "...")) return parse_pack_size(p, op);
    p->s->here.unevaluated++;
    const Type *type = referent(parse_measured_type(p, op));
    p->s->here.unevaluated--;
    if (p->s->here.is_strict) require_complete(op, type);
    if (spelt(op, "sizeof")) return make_size(p->s, op, type);
    if (type->layout) require_complete(op, type);
    return integer_expr(p->s, op, basic(SIZE_TYPE), type_align(type));
}

/* cast: "(" type-name ")" (unary | list postfix) */
static Expr *parse_cast(Parser *p) {
    const Token *start = take(p);
    const Type *type = parse_type_name(p);
    expect(p, ")");
    if (!looking_at(p, "{")) return make_explicit_cast(p->s, parse_unary(p), type, C_CAST);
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
Expr *parse_unary(Parser *p) {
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
    else if (looking_at(p, "(") && p->s->here.scope->has_packs && dots_of_fold(start))
        expr = parse_postfix(p, start, parse_fold(p, dots_of_fold(start)));
    else if (opens_type(p))
        expr = parse_cast(p);
    else if (starts_new_or_delete(p))
        expr = parse_new_or_delete(p);
    else if (take_if(p, "__extension__"))
        expr = parse_unary(p);
    else
        expr = parse_postfix(p, start, parse_primary(p));
    ascend(start);
    expr = after_lengths(p->s, expr);
    p->s->here.lengths = outer_lengths;
    return expr;
}

static Operator operator_at(const Parser *p) {
    if (p->in_angles && looking_at(p, ">")) return OP_NONE;
    return p->at->starts_shift ? OP_SHR : (Operator)p->at->name->op;
}

/* binary: unary {operator unary}, by precedence */
static Expr *parse_binary(Parser *p, int least_precedence) {
    Expr *left = parse_unary(p);
    for (Operator op; precedence_of(op = operator_at(p)) >= least_precedence;) {
        const Token *at = take(p);
        if (at->starts_shift && take(p)) at = renamed_token(at, ">>");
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
    return op ? make_update(p->s, at, op, target, value) : make_assign(p->s, at, target, value);
}

/* expression: assignment {"," assignment} */
Expr *parse_expression(Parser *p) {
    bool was_in_angles = p->in_angles;
    p->in_angles = false;
    Expr *left = parse_assignment(p);
    while (take_if(p, ",")) left = make_comma(p->s, left, parse_assignment(p));
    p->in_angles = was_in_angles;
    return left;
}

int64_t parse_constant(Parser *p) {
    const Token *at = p->at;
    Expr *value = p->s->here.in_pattern ? parse_bound(p) : parse_conditional(p);
    return value->type->pattern ? 1 : integer_constant(p->s, at, value);
}
