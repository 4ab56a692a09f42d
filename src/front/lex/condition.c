/* The expression of an #if (C99 6.10.1), in which every integer is 64 bits wide. */
#include "lex.h"

typedef struct Evaluation {
    const Token *at, *end;
    const Token *last;  /* of the line, for what is missing at its end */
    unsigned ruled_out; /* inside the side of && or ?: that does not count */
} Evaluation;

static Numeral truth_of(bool truth) { return (Numeral){.bits = truth}; }

static bool is_nonzero(Numeral x) { return x.is_real ? x.real != 0 : x.bits != 0; }

static double real_of(Numeral x) { return x.is_real ? x.real : (double)(int64_t)x.bits; }

static bool takes_sign(Evaluation *e, const char *sign) {
    if (e->at == e->end) return false;
    const Name *name = e->at->name->stands_for ? e->at->name->stands_for : e->at->name;
    if (!equal(name->text, sign)) return false;
    e->at++;
    return true;
}

static NORETURN void lacks_in_condition(const Evaluation *e, const char *what) {
    if (e->at == e->end) error_at(e->last, "expected %s, but the text ends", what);
    error_at(e->at, "expected %s before '%.60s'", what, e->at->name->text);
}

static Numeral evaluate_choice(Evaluation *e);

/* Any name that is left after expansion is zero. */
static Numeral evaluate_token(Evaluation *e) {
    TokenKind kind = e->at == e->end ? TOKEN_END : (TokenKind)e->at->kind;
    bool is_char = false;
    if (kind == TOKEN_WORD) return truth_of(spelt(e->at++, "true"));
    if (kind == TOKEN_CHARACTER)
        return (Numeral){.bits = (uint64_t)read_character(e->at++, &is_char)};
    if (kind != TOKEN_NUMBER) lacks_in_condition(e, "an expression");
    Numeral x = read_numeral(e->at++);
    x.is_unsigned |= x.bits > INT64_MAX;
    return x;
}

/* operand: ("+" | "-" | "~" | "!") operand | "(" choice ")" | token */
static Numeral evaluate_operand(Evaluation *e) {
    Numeral x;
    descend(e->last);
    if (takes_sign(e, "+")) {
        x = evaluate_operand(e);
    } else if (takes_sign(e, "-")) {
        x = evaluate_operand(e);
        x.bits = -x.bits;
        x.real = -x.real;
    } else if (takes_sign(e, "~")) {
        x = evaluate_operand(e);
        x.bits = ~x.bits;
    } else if (takes_sign(e, "!")) {
        x = truth_of(!is_nonzero(evaluate_operand(e)));
    } else if (takes_sign(e, "(")) {
        x = evaluate_choice(e);
        if (!takes_sign(e, ")")) lacks_in_condition(e, "')'");
    } else {
        x = evaluate_token(e);
    }
    ascend(e->last);
    return x;
}

static Numeral apply_operator(const Evaluation *e, const Token *sign, Numeral x, Numeral y) {
    Operator op = (Operator)sign->name->op;
    if (op == OP_LOGICAL_AND) return truth_of(is_nonzero(x) && is_nonzero(y));
    if (op == OP_LOGICAL_OR) return truth_of(is_nonzero(x) || is_nonzero(y));
    Numeral result = {.is_real = x.is_real || y.is_real, .is_unsigned = x.is_unsigned};
    if (op != OP_SHL && op != OP_SHR) result.is_unsigned |= y.is_unsigned;
    if (op >= OP_LT && result.is_real) return truth_of(compare_reals(op, real_of(x), real_of(y)));
    if (op >= OP_LT) return truth_of(compare_integers(op, x.bits, y.bits, result.is_unsigned));
    if (result.is_real && !takes_only_integers(op))
        result.real = compute_reals(op, real_of(x), real_of(y));
    else if (result.is_real)
        error_at(sign, "'%s' needs integers", sign->name->text);
    else if (!compute_integers(op, x.bits, y.bits, result.is_unsigned, &result.bits) &&
             !e->ruled_out)
        error_at(sign, "expected an integer constant, but this division has no value");
    return result;
}

/* binary: operand {operator operand}, by precedence */
static Numeral evaluate_binary(Evaluation *e, int least_precedence) {
    Numeral x = evaluate_operand(e);
    while (e->at != e->end && precedence_of((Operator)e->at->name->op) >= least_precedence) {
        const Token *sign = e->at++;
        Operator op = (Operator)sign->name->op;
        bool is_decided = op >= OP_LOGICAL_AND && is_nonzero(x) == (op == OP_LOGICAL_OR);
        e->ruled_out += is_decided;
        Numeral y = evaluate_binary(e, precedence_of(op) + 1);
        e->ruled_out -= is_decided;
        x = apply_operator(e, sign, x, y);
    }
    return x;
}

static Numeral evaluate_side(Evaluation *e, bool is_chosen) {
    descend(e->last);
    e->ruled_out += !is_chosen;
    Numeral x = evaluate_choice(e);
    e->ruled_out -= !is_chosen;
    ascend(e->last);
    return x;
}

/* choice: binary ["?" choice ":" choice] */
static Numeral evaluate_choice(Evaluation *e) {
    Numeral test = evaluate_binary(e, 1);
    if (!takes_sign(e, "?")) return test;
    Numeral yes = evaluate_side(e, is_nonzero(test));
    if (!takes_sign(e, ":")) lacks_in_condition(e, "':'");
    Numeral no = evaluate_side(e, !is_nonzero(test));
    yes.is_unsigned = no.is_unsigned |= yes.is_unsigned;
    return is_nonzero(test) ? yes : no;
}

bool condition_holds(const Token *directive, Tokens line) {
    Lexer *lx = lexer_of(directive);
    lx->in_condition = true;
    Tokens tokens = expand_tokens(line, directive);
    lx->in_condition = false;
    if (!tokens.count) error_at(directive, "expected a condition");
    Evaluation e = {.at = tokens.items, .end = END_OF(tokens), .last = &line.items[line.count - 1]};
    Numeral value = evaluate_choice(&e);
    if (e.at != e.end) lacks_in_condition(&e, "the end of the line");
    return is_nonzero(value);
}
