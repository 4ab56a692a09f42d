/* Statements (C99 6.8). Each is added to the list that is being read. */
#include "parse.h"

static Label *label_named(Parser *p, const Token *name) {
    Label *label = map_get(&p->labels, name->name);
    if (label) return label;
    label = NEW(p->arena, Label, 1);
    label->first_use = name;
    map_put(&p->labels, name->name, label);
    return label;
}

static Label *parse_case(Parser *p) {
    const Token *at = take(p);
    Stmt *in = p->jumps.in_switch;
    if (!in) error_at(at, "'%s' is not inside a switch", at->name->text);
    Label *label = NEW(p->arena, Label, 1);
    if (spelt(at, "default")) {
        if (in->fallback) error_at(at, "this switch already has a default");
        return in->fallback = label;
    }
    Expr *value = integer_expr(p->s, at, in->value->type, (uint64_t)parse_constant(p));
    if (looking_at(p, "...")) lack_at(p->at, "a range of cases is not supported");
    const char *key = (const char *)&value->bits;
    if (map_get_name(p->jumps.seen_cases, key, sizeof value->bits))
        error_at(at, "this switch already has a case %" PRId64, (int64_t)value->bits);
    map_put_name(p->jumps.seen_cases, key, sizeof value->bits, in);
    PUSH(p->arena, in->cases, (Case){.value = value, .label = label});
    return label;
}

/* label: (name | "case" constant | "default") ":" */
static bool parse_label(Parser *p) {
    const Token *at = p->at;
    Label *label = NULL;
    if (looking_at(p, "case") || looking_at(p, "default")) {
        label = parse_case(p);
    } else if (at->kind == TOKEN_WORD && spelt(at + 1, ":")) {
        label = label_named(p, take(p));
        if (label->is_defined) error_at(at, "there is already a label '%s'", at->name->text);
        label->is_defined = true;
    } else {
        return false;
    }
    label->cleanups = p->s->here.cleanups;
    add_statement(p, (Stmt){.kind = STMT_LABEL, .at = at, .label = label});
    return expect(p, ":") != NULL;
}

/* `T(x).f()` and `T(1, 2)` are expressions, but `T (x)` and `T (*p)[2]` declare. */
static bool constructs_at(const Token *open) {
    if (!spelt(open, "(")) return spelt(open, "{");
    const Token *inner = open + 1;
    while (spelt_as_any(inner, "* & && ( const") || (inner->name->keyword && spelt(inner - 1, "*")))
        inner++;
    if (spelt(inner, "__attribute__")) return false;
    return !is_name(inner) || !spelt_as_any(inner + 1, ") [ (") ||
           !spelt_as_any(after_group(open), "( [ = ; , {") ||
           (inner == open + 1 && spelt(inner + 1, "("));
}

bool starts_declaration(Parser *p) {
    if (starts_alias_or_assertion(p->at)) return true;
    if (starts_type(p, p->at)) {
        const Token *end = after_simple_type(p, p->at);
        return !looking_at(p, "__extension__") && !(end && constructs_at(end));
    }
    if (!starts_path(p->at) || starts_new_or_delete(p) || is_cxx_word(p, p->at, "throw"))
        return false;
    Path path = peek_path(p, p->at, ANY_MEANING);
    const Meaning *meaning = path.found.meaning;
    return (!meaning || meaning->generic) && is_name(path.name) && path.end->kind == TOKEN_WORD &&
           !is_assembly(p->at) && !p->at->name->stands_for && !path.end->name->stands_for;
}

/* `if (float(x) > 1)` declares nothing. */
static bool starts_declared_condition(Parser *p) {
    if (!starts_declaration(p)) return false;
    const Token *end = after_simple_type(p, p->at);
    return !end || !spelt_as_any(end, "( {");
}

/* NULL if a semicolon follows, so that it was not yet the condition. */
static Expr *parse_condition_part(Parser *p, const char *end) {
    if (!starts_declared_condition(p)) {
        const Token *start = p->at;
        Expr *value = parse_expression(p);
        if (value->kind == EXPR_ASSIGN && value->right->kind == EXPR_NUMBER && !spelt(start, "(") &&
            looking_at(p, end))
            warn_at(value->at, "this assigns a constant; for a comparison, write '=='");
        if (looking_at(p, end) || !take_if(p, ";")) return value;
        add_expression(p, discarded(p->s, value));
        return NULL;
    }
    Specifiers specifiers = parse_specifiers(p);
    Var *var = NULL;
    if (starts_bindings(p->at, &specifiers)) {
        parse_bindings(p, &specifiers, NULL);
        expect(p, ";");
        return NULL;
    }
    do {
        Declarator d = parse_plain_declarator(p, specifiers.type);
        if (!d.name) expected(p, "a name");
        var = parse_variable(p, &specifiers, d, NULL);
    } while (take_if(p, ","));
    if (!looking_at(p, end) && take_if(p, ";")) return NULL;
    if (!var->has_initializer) expected(p, "'='");
    return referred(p->s, variable_expr(p->s, var->at, var));
}

/* condition: [(declaration | expression) ";"] (expression | declaration). What it declares goes
 * into a scope that the caller closes. */
static Expr *parse_condition(Parser *p, const char *end,
                             Expr *(*convert_value)(Semantics *s, Expr *value)) {
    Expr condition = {.kind = EXPR_STATEMENTS, .at = p->at};
    Stmt **outer = p->tail;
    p->tail = &condition.statements;
    bool opens_scope = false;
    while (!condition.left) {
        if (!opens_scope && starts_declared_condition(p))
            opens_scope = open_scope(p->s, SCOPE_BLOCK) != NULL;
        condition.left = parse_condition_part(p, end);
    }
    p->tail = outer;
    expect(p, end);
    condition.left = finish_expression(p->s, convert_value(p->s, condition.left));
    condition.type = condition.left->type;
    return condition.statements ? new_expr(p->s, condition) : condition.left;
}

/* test: "(" condition ")" */
static Expr *parse_test(Parser *p) {
    expect(p, "(");
    return parse_condition(p, ")", condition_of);
}

/* In a loop over a range, it begins with the declaration at `variable`. */
static Stmt *parse_inner(Parser *p, const Token *variable, Expr *iterator) {
    Stmt *first = NULL, **outer = p->tail;
    Scope *scope = p->s->here.scope;
    const Cleanup *cleanups = p->s->here.cleanups;
    if (!looking_at(p, "{") || variable) open_scope(p->s, SCOPE_BLOCK);
    p->tail = &first;
    if (variable) parse_range_variable(p, variable, iterator);
    parse_statement(p);
    add_cleanups(p, cleanups);
    p->tail = outer;
    p->s->here.scope = scope;
    return first;
}

static Stmt *parse_substatement(Parser *p) { return parse_inner(p, NULL, NULL); }

static const Token *after_statement(const Token *token) {
    descend(token);
    while (spelt(token, "[") ||
           (spelt_as_any(token, "for while switch __gj_unroll") && spelt(token + 1, "(")))
        token = after_group(token + !spelt(token, "["));
    if (spelt(token, "if")) {
        token += 1 + spelt(token + 1, "constexpr");
        token = after_statement(spelt(token, "(") ? after_group(token) : token);
        if (spelt(token, "else")) token = after_statement(token + 1);
    } else if (spelt(token, "{")) {
        token = after_group(token);
    } else {
        if (spelt(token, "do")) token = after_statement(token + 1);
        while (token->kind != TOKEN_END && !spelt_as_any(token, "; }"))
            token = spelt_as_any(token, "( {") ? after_group(token) : token + 1;
        token += spelt(token, ";");
    }
    ascend(token);
    return token;
}

/* After `if constexpr`, the branch that is not taken is not read. */
static Stmt *parse_branch(Parser *p, const Expr *constant, bool truth) {
    if (!constant || (constant->bits != 0) == truth) return parse_substatement(p);
    p->at = after_statement(p->at);
    return NULL;
}

static const Expr *settle_test(Parser *p, Expr **test) {
    Expr **value = (*test)->kind == EXPR_STATEMENTS ? &(*test)->left : test;
    *value = constant_if_any(p->s, *value);
    return (*value)->kind == EXPR_NUMBER ? *value : NULL;
}

/* What such a test declares may need a scope of its own to be destroyed in. */
static bool may_declare_object(Parser *p, const Token *first) {
    return !is_basic_word(first) && starts_type(p, first);
}

/* if: "if" ["constexpr"] test statement ["else" statement]. A chain of them does not nest. */
static void parse_if(Parser *p) {
    for (Stmt *stmt = add_statement(p, (Stmt){0});; stmt = stmt->otherwise) {
        stmt->kind = STMT_IF;
        stmt->at = take(p);
        bool is_constexpr = take_if(p, "constexpr");
        stmt->value = parse_test(p);
        const Expr *constant = is_constexpr ? settle_test(p, &stmt->value) : NULL;
        stmt->body = parse_branch(p, constant, true);
        if (!take_if(p, "else")) return;
        if (!looking_at(p, "if") || constant ||
            (spelt(p->at + 1, "(") && may_declare_object(p, p->at + 2))) {
            stmt->otherwise = parse_branch(p, constant, false);
            return;
        }
        stmt->otherwise = NEW(p->arena, Stmt, 1);
    }
}

static Label *new_target(Parser *p) {
    return COPY_OF(p->arena, Label, &(Label){.cleanups = p->s->here.cleanups});
}

/* switch: "switch" "(" condition ")" statement */
static void parse_switch(Parser *p) {
    Stmt *stmt = add_statement(p, (Stmt){.kind = STMT_SWITCH, .at = take(p)});
    expect(p, "(");
    stmt->value = parse_condition(p, ")", promote);
    if (!is_integer(stmt->value->type)) error_at(stmt->value->at, "a switch needs an integer");
    Jumps outer = p->jumps;
    stmt->label = new_target(p);
    p->jumps = (Jumps){.on_break = stmt->label,
                       .on_continue = outer.on_continue,
                       .in_switch = stmt,
                       .seen_cases = &(Map){.arena = p->arena}};
    stmt->body = parse_substatement(p);
    p->jumps = outer;
}

static void parse_loop_body(Parser *p, Stmt *loop, const Token *variable, Expr *iterator) {
    Jumps outer = p->jumps;
    p->jumps.on_break = loop->label = new_target(p);
    p->jumps.on_continue = loop->again = new_target(p);
    loop->body = parse_inner(p, variable, iterator);
    p->jumps = outer;
}

static Expr *parse_loop_test(Parser *p, const char *end) {
    const Cleanup *cleanups = p->s->here.cleanups;
    Expr *test = parse_condition(p, end, condition_of);
    if (cleanups != p->s->here.cleanups)
        lacks_feature(test->at, "a destructor in the test of a loop");
    return test;
}

/* for: "for" "(" (range | (declaration | [expression] ";") [condition] ";" [expression] ")")
 * statement */
static void parse_for(Parser *p, Stmt *loop) {
    const Token *first = expect(p, "(") + 1, *colon = colon_of_range(first);
    open_scope(p->s, SCOPE_BLOCK);
    if (colon) {
        parse_loop_body(p, loop, first, parse_range_head(p, loop, colon));
        return;
    }
    if (p->at->name->keyword && !starts_type(p, p->at))
        expected(p, "a declaration or an expression");
    parse_statement(p);
    if (!take_if(p, ";")) loop->value = parse_loop_test(p, ";");
    if (!looking_at(p, ")"))
        loop->step = finish_expression(p->s, discarded(p->s, parse_expression(p)));
    expect(p, ")");
    parse_loop_body(p, loop, NULL, NULL);
}

/* loop: for | "while" test statement | "do" statement "while" test ";" */
static void parse_loop(Parser *p, int unroll) {
    Stmt loop = {.kind = STMT_LOOP, .at = take(p), .unroll = unroll};
    if (spelt(loop.at, "for")) {
        parse_for(p, &loop);
    } else if (spelt(loop.at, "while")) {
        expect(p, "(");
        loop.value = parse_loop_test(p, ")");
        parse_loop_body(p, &loop, NULL, NULL);
    } else {
        loop.tests_last = true;
        parse_loop_body(p, &loop, NULL, NULL);
        expect(p, "while");
        loop.value = parse_test(p);
        expect(p, ";");
    }
    add_statement(p, loop);
}

static bool starts_loop(const Parser *p) {
    return looking_at(p, "for") || looking_at(p, "while") || looking_at(p, "do");
}

/* unroll: "__gj_unroll" "(" [constant] ")" loop, which is how #pragma unroll arrives */
static void parse_unroll(Parser *p) {
    const Token *at = take(p);
    expect(p, "(");
    int64_t count = looking_at(p, ")") ? 0 : parse_constant(p);
    expect(p, ")");
    if (starts_loop(p))
        parse_loop(p, count < 1 || count > 1 << 16 ? UNROLL_FULLY : (int)count);
    else
        warn_at(at, "#pragma unroll is not followed by a loop");
}

/* return: "return" [expression | list] */
static void parse_return(Parser *p, const Token *at) {
    Expr *value = NULL;
    if (!looking_at(p, ";")) value = looking_at(p, "{") ? parse_list(p) : parse_expression(p);
    value = returned_value(p->s, at, value);
    add_statement(p, (Stmt){.kind = STMT_RETURN,
                            .at = at,
                            .value = value ? finish_expression(p->s, value) : NULL,
                            .body = cleanups_between(p->s, at, p->s->here.cleanups, NULL)});
}

/* simple: ("goto" name | "break" | "continue" | return | [expression]) ";" */
static void parse_simple(Parser *p) {
    const Token *at = p->at;
    Stmt jump = {.kind = STMT_JUMP, .at = at};
    if (take_if(p, "goto")) {
        jump.label = label_named(p, expect_name(p, "a label"));
        Goto pending = {add_statement(p, jump), p->s->here.cleanups};
        PUSH(p->arena, p->gotos, pending);
    } else if (take_if(p, "break") || take_if(p, "continue")) {
        jump.label = spelt(at, "break") ? p->jumps.on_break : p->jumps.on_continue;
        if (!jump.label) error_at(at, "'%s' is not inside a loop", at->name->text);
        jump.body = cleanups_between(p->s, at, p->s->here.cleanups, jump.label->cleanups);
        add_statement(p, jump);
    } else if (take_if(p, "return")) {
        parse_return(p, at);
    } else if (!looking_at(p, ";")) {
        add_expression(p, discarded(p->s, parse_expression(p)));
    }
    expect(p, ";");
}

/* Returns false at any other statement. These may open scopes, which end with them. */
static bool parse_compound(Parser *p) {
    Scope *scope = p->s->here.scope;
    const Cleanup *cleanups = p->s->here.cleanups;
    if (looking_at(p, "{"))
        parse_block(p);
    else if (looking_at(p, "if"))
        parse_if(p);
    else if (looking_at(p, "switch"))
        parse_switch(p);
    else if (starts_loop(p))
        parse_loop(p, 0);
    else if (looking_at(p, "__gj_unroll"))
        parse_unroll(p);
    else
        return false;
    add_cleanups(p, cleanups);
    p->s->here.scope = scope;
    return true;
}

/* A #pragma unroll without a loop is no statement, so the one after it still counts as this one. */
void parse_statement(Parser *p) {
    const Token *start = p->at;
    bool may_be_empty = false;
    while (parse_label(p)) may_be_empty = true;
    while (looking_at(p, "[") && spelt(p->at + 1, "[")) p->at = after_group(p->at);
    if (looking_at(p, "__attribute__") && spelt(p->at + 1, "(") &&
        spelt(after_group(p->at + 1), ";"))
        p->at = after_group(p->at + 1);
    if (may_be_empty && looking_at(p, "}")) return;
    descend(start);
    Stmt **tail = p->tail;
    bool is_pragma = looking_at(p, "__gj_unroll");
    if (parse_compound(p)) {
        if (is_pragma && tail == p->tail && !looking_at(p, "}")) parse_statement(p);
    } else if (is_assembly(p->at)) {
        parse_assembly(p);
    } else if (starts_declaration(p)) {
        parse_declaration(p);
    } else {
        parse_simple(p);
    }
    ascend(start);
}
