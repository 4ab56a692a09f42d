/* The grammar of expressions (C99 6.5), from the comma down to postfix operators. */
#include "syntax.h"

static const struct OperatorSign {
    const char *plain, *assigning;
    int precedence;
} operator_signs[] = {
    [OP_MUL] = {"*", "*=", 10},         [OP_DIV] = {"/", "/=", 10},
    [OP_REM] = {"%", "%=", 10},         [OP_ADD] = {"+", "+=", 9},
    [OP_SUB] = {"-", "-=", 9},          [OP_SHL] = {"<<", "<<=", 8},
    [OP_SHR] = {">>", ">>=", 8},        [OP_AND] = {"&", "&=", 5},
    [OP_XOR] = {"^", "^=", 4},          [OP_OR] = {"|", "|=", 3},
    [OP_LT] = {"<", NULL, 7},           [OP_GT] = {">", NULL, 7},
    [OP_LE] = {"<=", NULL, 7},          [OP_GE] = {">=", NULL, 7},
    [OP_EQ] = {"==", NULL, 6},          [OP_NE] = {"!=", NULL, 6},
    [OP_LOGICAL_AND] = {"&&", NULL, 2}, [OP_LOGICAL_OR] = {"||", NULL, 1},
};

void add_operators(Front *f) {
    for (int op = 0; op < (int)COUNT_OF(operator_signs); op++) {
        name_for(f, operator_signs[op].plain)->sign = op + 1;
        if (operator_signs[op].assigning) name_for(f, operator_signs[op].assigning)->sign = -op - 1;
    }
}

/* Negative if there is none. */
static int operator_at(const Front *f, bool assigning) {
    return (assigning ? -f->at->name->sign : f->at->name->sign) - 1;
}

/* arguments: "(" [assignment {"," assignment}] ")" */
Exprs parse_arguments(Front *f) {
    Exprs args = {0};
    expect(f, "(");
    while (!take_if(f, ")")) {
        if (args.count && !take_if(f, ",")) expect(f, ")");
        Expr *arg = parse_assignment(f);
        PUSH(f->arena, args, arg);
    }
    return args;
}

/* postfix: primary {"[" expression "]" | arguments | "." name | "->" name | "++" | "--"} */
static Expr *parse_postfix(Front *f, const Token *start, Expr *expr) {
    for (;;) {
        const Token *op = f->at;
        if (take_if(f, "[")) {
            Expr *index = parse_expression(f);
            expect(f, "]");
            expr = make_index(f, start, expr, index);
        } else if (looking_at(f, "(")) {
            expr = make_call(f, expr, parse_arguments(f));
        } else if (take_if(f, ".") || take_if(f, "->")) {
            if (spelt(op, "->")) expr = make_deref(f, start, expr);
            expr = make_member(f, expr, expect_name(f, "a member's name"));
        } else if (take_if(f, "++") || take_if(f, "--")) {
            expr = make_unary(f, op, expr);
            expr->yields_old = true;
        } else if (spelt(op, "<<") && spelt(op + 1, "<")) {
            error_at(f, op, "a kernel cannot launch another");
        } else {
            return expr;
        }
    }
}

/* `(float(x) / 2)` and `(dim3{1})` are expressions, but `(int (*)[2])` is a type. */
static bool opens_type(Front *f) {
    const Token *first = f->at + 1, *end = NULL;
    if (!looking_at(f, "(") || !starts_type(f, first) || spelt(first, "__extension__"))
        return false;
    if (first->name->keyword && !is_basic_word(first)) return true;
    find_qualified(f, first, &end);
    if (!spelt(end, "(")) return !spelt(end, "{");
    const Token *inner = end + 1;
    if (spelt(inner, "__attribute__")) return true;
    while (spelt(inner, "*") || spelt(inner, "(") || spelt(inner, "const")) inner++;
    return inner > end + 1 && inner[-1].name != end->name &&
           (spelt(inner, ")") || spelt(inner, "["));
}

static Expr *parse_unary(Front *f);

/* size: ("sizeof" | "alignof") (unary | "(" type-name ")") */
static Expr *parse_size(Front *f) {
    const Token *op = take(f);
    const Type *type = NULL;
    if (opens_type(f) && !spelt(after_group(f, f->at), "{")) {
        take(f);
        type = parse_type_name(f);
        expect(f, ")");
    } else {
        const Expr *operand = parse_unary(f);
        if (operand->kind == EXPR_MEMBER && operand->member->bits)
            error_at(f, op, "a bit-field has no size");
        type = operand->type;
    }
    if (spelt(op, "sizeof")) return make_size(f, op, type);
    return integer_expr(f, op, basic(SIZE_TYPE), type_align(type));
}

/* cast: "(" type-name ")" (unary | braced postfix) */
static Expr *parse_cast(Front *f) {
    const Token *start = take(f);
    const Type *type = parse_type_name(f);
    expect(f, ")");
    if (looking_at(f, "{")) return parse_postfix(f, start, parse_braced(f, type));
    return cast_to(f, parse_unary(f), type);
}

static bool is_prefix_operator(const Token *token) {
    const char *text = token->name->text;
    return token->kind == TOKEN_SIGN &&
           (text[1] ? is_listed(text, "++ --") : strchr("+-*&~!", *text) != NULL);
}

static Expr *parse_prefixed(Front *f) {
    const Token *op = take(f);
    return make_unary(f, op, parse_unary(f));
}

/* unary: operator unary | size | cast | postfix */
static Expr *parse_unary(Front *f) {
    const Token *start = f->at;
    Exprs outer_lengths = f->lengths;
    Expr *expr = NULL;
    f->lengths = (Exprs){0};
    descend(f, start);
    if (is_prefix_operator(start))
        expr = parse_prefixed(f);
    else if (spelt(start, "sizeof") || spelt(start, "_Alignof") || spelt(start, "__alignof__"))
        expr = parse_size(f);
    else if (opens_type(f))
        expr = parse_cast(f);
    else
        expr = take_if(f, "__extension__") ? parse_unary(f)
                                           : parse_postfix(f, start, parse_primary(f));
    ascend(f);
    expr = after_lengths(f, expr);
    f->lengths = outer_lengths;
    return expr;
}

static bool is_known_to_be(Front *f, Expr *test, bool truth) {
    test = condition_of(f, test);
    return test->kind == EXPR_NUMBER && (test->bits != 0) == truth;
}

/* binary: unary {operator unary}, by precedence */
static Expr *parse_binary(Front *f, int least_precedence) {
    Expr *left = parse_unary(f);
    for (int op;
         (op = operator_at(f, false)) >= 0 && operator_signs[op].precedence >= least_precedence;) {
        const Token *at = take(f);
        bool is_decided = op >= OP_LOGICAL_AND && is_known_to_be(f, left, op == OP_LOGICAL_OR);
        f->unevaluated += is_decided;
        Expr *right = parse_binary(f, operator_signs[op].precedence + 1);
        f->unevaluated -= is_decided;
        left = make_binary(f, at, (Operator)op, left, right);
    }
    return left;
}

static Expr *parse_alternative(Front *f, bool is_ruled_out, Expr *(*parse)(Front *f)) {
    descend(f, f->at);
    f->unevaluated += is_ruled_out;
    Expr *expr = parse(f);
    f->unevaluated -= is_ruled_out;
    ascend(f);
    return expr;
}

/* conditional: binary ["?" expression ":" assignment] */
Expr *parse_conditional(Front *f) {
    Expr *test = parse_binary(f, 1);
    if (!take_if(f, "?")) return test;
    Expr *yes = parse_alternative(f, is_known_to_be(f, test, false), parse_expression);
    expect(f, ":");
    return make_choice(f, test, yes,
                       parse_alternative(f, is_known_to_be(f, test, true), parse_assignment));
}

/* assignment: conditional [("=" | "+=" | ...) assignment | "=" braced] */
Expr *parse_assignment(Front *f) {
    Expr *target = parse_conditional(f);
    int op = operator_at(f, true);
    if (op < 0 && !looking_at(f, "=")) return target;
    const Token *at = take(f);
    Expr *value = looking_at(f, "{") ? parse_braced(f, target->type)
                                     : parse_alternative(f, false, parse_assignment);
    return op < 0 ? make_assign(f, at, target, value)
                  : make_update(f, at, (Operator)op, target, value);
}

/* expression: assignment {"," assignment} */
Expr *parse_expression(Front *f) {
    Expr *left = parse_assignment(f);
    while (take_if(f, ",")) {
        Expr *right = value_of(f, parse_assignment(f));
        left = new_expr(
            f, (Expr){EXPR_COMMA, .type = right->type, left->at, value_of(f, left), right});
    }
    return left;
}

int64_t parse_constant(Front *f) {
    const Token *at = f->at;
    const Expr *value = value_of(f, parse_conditional(f));
    if (value->kind != EXPR_NUMBER || !is_integer(value->type))
        error_at(f, at, "expected an integer constant");
    return (int64_t)value->bits;
}
