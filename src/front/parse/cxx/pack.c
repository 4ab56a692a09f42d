/* Packs. What stands before a ... is read once for each element, with the packs' names bound to it.
 */
#include "../parse.h"

static bool may_open_angles(const Token *open) {
    const Token *name = open - 1;
    if (!spelt(open, "<") || name->kind != TOKEN_WORD) return false;
    return name->name->names_template || spelt(name - 1, "template") ||
           spelt_as_any(name, "template static_cast reinterpret_cast const_cast");
}

static const Token *after_token(const Token *token) {
    if (token->kind == TOKEN_SIGN && spelt_as_any(token, "( [ {")) return after_group(token);
    return token + 1 + (spelt(token, "sizeof") && spelt(token + 1, "..."));
}

/* If they never close, that was a comparison. */
const Token *after_angles(const Token *open) {
    size_t depth = 0;
    for (const Token *token = open; token->kind != TOKEN_END && !spelt_as_any(token, ") ] } ;");
         token = after_token(token)) {
        depth += token == open || may_open_angles(token);
        if (spelt(token, ">") && !--depth) return token + 1;
    }
    return open + 1;
}

const Token *end_of_element(const Token *token, bool in_angles) {
    while (token->kind != TOKEN_END && !spelt_as_any(token, ", ) ] } ; ...") &&
           !(in_angles && spelt(token, ">")))
        token = may_open_angles(token) ? after_angles(token) : after_token(token);
    return token;
}

static const Meanings *pack_named_at(Parser *p, const Token *token) {
    if (!is_name(token) || spelt_as_any(token - 1, ". -> :: ...")) return NULL;
    const Meaning *meaning = find_name(p->s, token->name, ANY_MEANING).meaning;
    return meaning ? meaning->pack : NULL;
}

/* Those that a ... further in expands do not count. */
static void find_packs(Parser *p, Elements *x, const Token *token, const Token *end) {
    descend(token);
    while (token < end) {
        const Token *next = may_open_angles(token) ? after_angles(token) : after_token(token);
        const Meanings *pack = pack_named_at(p, token);
        if (pack) PUSH(p->arena, x->names, token);
        if (spelt(token, "sizeof") && spelt(token + 1, "...") && spelt(next, "("))
            next = after_group(next);
        bool is_group = token->kind == TOKEN_SIGN && next > token + 1 &&
                        !(spelt(token, "(") && dots_of_fold(token));
        for (const Token *inner = token + 1; is_group && inner < next - 1;) {
            const Token *stop = end_of_element(inner, spelt(token, "<"));
            if (!spelt(stop, "...")) find_packs(p, x, inner, stop);
            inner = stop + 1;
        }
        token = next;
    }
    ascend(end);
}

static Elements expansion_of(Parser *p, const Token *start, const Token *end) {
    Elements x = {.start = start, .count = 1, .outer = p->s->here.scope};
    find_packs(p, &x, start, end);
    for (size_t i = 0; i < x.names.count; i++) {
        size_t count = pack_named_at(p, x.names.items[i])->count;
        if (i && count != x.count) error_at(end, "these packs have different lengths");
        x.count = count;
        x.dots = end;
    }
    return x;
}

Elements begin_elements(Parser *p, bool in_angles) {
    const Token *end = p->s->here.scope->has_packs ? end_of_element(p->at, in_angles) : NULL;
    return end && spelt(end, "...") ? expansion_of(p, p->at, end) : (Elements){.count = 1};
}

bool take_element(Parser *p, Elements *x) {
    Semantics *s = p->s;
    if (!x->dots) return x->index++ < x->count;
    p->paths = (Map){.arena = p->arena};
    s->here.scope = x->outer;
    if (x->index == x->count) {
        p->at = x->dots + 1;
        return false;
    }
    Scope *scope = new_scope(s, SCOPE_TEMPLATE, x->outer, NULL);
    for (size_t i = 0; i < x->names.count; i++) {
        const Meanings *pack = pack_named_at(p, x->names.items[i]);
        Meaning element = *pack->items[x->index];
        element.pack = pack;
        x->is_open = element.is_expansion;
        declare(s, scope, x->names.items[i]->name, element);
    }
    s->here.scope = scope;
    p->at = x->start;
    x->index++;
    return true;
}

/* count: "sizeof" "..." "(" name ")" */
Expr *parse_pack_size(Parser *p, const Token *at) {
    expect(p, "...");
    expect(p, "(");
    const Meanings *pack = pack_named_at(p, p->at);
    if (!pack) expected(p, "the name of a pack");
    take(p);
    expect(p, ")");
    return integer_expr(p->s, at, basic(SIZE_TYPE), pack->count);
}

/* Folds */

static bool is_fold_sign(const Token *token) {
    return token->name->op || token->name->assigning_op || spelt_as_any(token, ", =");
}

const Token *dots_of_fold(const Token *open) {
    for (const Token *token = open + 1, *end = after_group(open) - 1; token < end;
         token = after_token(token))
        if (spelt(token, "...") &&
            (token == open + 1 ||
             (is_fold_sign(token - 1) && !spelt_as_any(token - 1, "> & && *")) ||
             (is_fold_sign(token - 1) && (token + 1 == end || token[1].name == token[-1].name))) &&
            (token + 1 == end || is_fold_sign(token + 1)) &&
            !(spelt(token - 1, ">") && spelt(token + 1, ">") && !token[-2].starts_shift))
            return token;
    return NULL;
}

static void add_fold_operands(Parser *p, Exprs *operands, const Token *start, const Token *end) {
    Elements x = expansion_of(p, start, end);
    p->at = start;
    while (take_element(p, &x)) {
        Expr *operand = parse_unary(p);
        if (p->at != end) expected(p, "the operator of this fold");
        PUSH(p->arena, *operands, operand);
    }
}

static Expr *fold_pair(Semantics *s, const Token *sign, Expr *left, Expr *right) {
    if (spelt(sign, ",")) return make_comma(s, left, right);
    if (spelt(sign, "=")) return make_assign(s, sign, left, right);
    if (sign->name->assigning_op)
        return make_update(s, sign, (Operator)sign->name->assigning_op, left, right);
    return make_binary(s, sign, sign->starts_shift ? OP_SHR : (Operator)sign->name->op, left,
                       right);
}

/* fold: "(" [unary sign] "..." [sign unary] ")" */
Expr *parse_fold(Parser *p, const Token *dots) {
    Semantics *s = p->s;
    const Token *first = p->at + 1, *close = after_group(p->at) - 1;
    const Token *sign = dots == first ? dots + 1 : dots - 1 - dots[-2].starts_shift;
    Exprs operands = {0};
    bool goes_right = dots != first && expansion_of(p, first, sign).dots;
    if (dots != first) add_fold_operands(p, &operands, first, sign);
    if (dots + 1 != close) add_fold_operands(p, &operands, dots + 2 + sign->starts_shift, close);
    p->at = close + 1;
    if (!operands.count && !spelt_as_any(sign, "&& || , and or"))
        error_at(dots, "a fold of an empty pack with this operator has no value");
    if (!operands.count)
        return cast_to(s, integer_expr(s, dots, basic(BOOL_TYPE), sign->name->op == OP_LOGICAL_AND),
                       basic(spelt(sign, ",") ? VOID_TYPE : BOOL_TYPE));
    Expr *result = operands.items[goes_right ? operands.count - 1 : 0];
    for (size_t i = 1; i < operands.count; i++)
        result = goes_right ? fold_pair(s, sign, operands.items[operands.count - 1 - i], result)
                            : fold_pair(s, sign, result, operands.items[i]);
    return result;
}
