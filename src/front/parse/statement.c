/* Statements (C99 6.8). Each is added to the list that is being read. */
#include "parse.h"

static Label *label_named(Parser *p, const Token *name) {
    Label *label = map_get(&p->labels, name->name);
    if (label) return label;
    label = NEW(p->arena, Label, 1);
    label->first_use = name;
    map_put(&p->labels, name->name, label);
    PUSH(p->arena, p->gotos, label);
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
    add_statement(p, (Stmt){.kind = STMT_LABEL, .at = at, .label = label});
    return expect(p, ":") != NULL;
}

bool starts_declaration(Parser *p) {
    if (p->at->name->keyword) return starts_type(p, p->at) && !looking_at(p, "__extension__");
    if (!starts_path(p->at)) return false;
    if (starts_alias_or_assertion(p->at)) return true;
    Path path = peek_path(p, p->at, ANY_MEANING);
    if (path.found.meaning) return type_named_by(&path) && !spelt(path.name + 1, "{");
    return is_name(path.name) && path.name[1].kind == TOKEN_WORD && !is_assembly(p->at) &&
           !p->at->name->stands_for;
}

/* `if (float(x) > 1)` declares nothing. */
static bool starts_declared_condition(Parser *p) {
    if (!starts_declaration(p)) return false;
    const Token *end = starts_path(p->at) ? peek_path(p, p->at, ANY_MEANING).name : p->at;
    return !spelt_as_any(end + 1, "( {") || (p->at->name->keyword && !is_basic_word(p->at));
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
        add_expression(p, value_of(p->s, value));
        return NULL;
    }
    Specifiers specifiers = parse_specifiers(p);
    Var *var = NULL;
    do {
        Declarator d = parse_plain_declarator(p, specifiers.type);
        if (!d.name) expected(p, "a name");
        var = parse_variable(p, &specifiers, d);
    } while (take_if(p, ","));
    if (!looking_at(p, end) && take_if(p, ";")) return NULL;
    if (!var->has_initializer) expected(p, "'='");
    return variable_expr(p->s, var->at, var);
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
    condition.left = convert_value(p->s, condition.left);
    condition.type = condition.left->type;
    return condition.statements ? new_expr(p->s, condition) : condition.left;
}

/* test: "(" condition ")" */
static Expr *parse_test(Parser *p) {
    expect(p, "(");
    return parse_condition(p, ")", condition_of);
}

static Stmt *parse_substatement(Parser *p) {
    Stmt *first = NULL, **outer = p->tail;
    Scope *scope = p->s->here.scope;
    if (!looking_at(p, "{")) open_scope(p->s, SCOPE_BLOCK);
    p->tail = &first;
    parse_statement(p);
    p->tail = outer;
    p->s->here.scope = scope;
    return first;
}

/* if: "if" test statement ["else" statement]. A chain of them does not nest. */
static void parse_if(Parser *p) {
    for (Stmt *stmt = add_statement(p, (Stmt){0});; stmt = stmt->otherwise) {
        stmt->kind = STMT_IF;
        stmt->at = take(p);
        take_if(p, "constexpr");
        stmt->value = parse_test(p);
        stmt->body = parse_substatement(p);
        if (!take_if(p, "else")) return;
        if (!looking_at(p, "if")) {
            stmt->otherwise = parse_substatement(p);
            return;
        }
        stmt->otherwise = NEW(p->arena, Stmt, 1);
    }
}

/* switch: "switch" "(" condition ")" statement */
static void parse_switch(Parser *p) {
    Stmt *stmt = add_statement(p, (Stmt){.kind = STMT_SWITCH, .at = take(p)});
    expect(p, "(");
    stmt->value = parse_condition(p, ")", promote);
    if (!is_integer(stmt->value->type)) error_at(stmt->value->at, "a switch needs an integer");
    Jumps outer = p->jumps;
    stmt->label = NEW(p->arena, Label, 1);
    p->jumps = (Jumps){.on_break = stmt->label,
                       .on_continue = outer.on_continue,
                       .in_switch = stmt,
                       .seen_cases = &(Map){.arena = p->arena}};
    stmt->body = parse_substatement(p);
    p->jumps = outer;
}

static void parse_loop_body(Parser *p, Stmt *loop) {
    Jumps outer = p->jumps;
    p->jumps.on_break = loop->label = NEW(p->arena, Label, 1);
    p->jumps.on_continue = loop->again = NEW(p->arena, Label, 1);
    loop->body = parse_substatement(p);
    p->jumps = outer;
}

static void refuse_range_loop(const Token *first) {
    for (const Token *token = first;
         token < first + 12 && token->kind != TOKEN_END && !spelt_as_any(token, "; = ?"); token++)
        if (spelt(token, ":")) needs_cxx(token, "a loop over a range");
}

/* for: "for" "(" (declaration | [expression] ";") [condition] ";" [expression] ")" statement */
static void parse_for(Parser *p, Stmt *loop) {
    expect(p, "(");
    refuse_range_loop(p->at);
    if (p->at->name->keyword && !starts_type(p, p->at))
        expected(p, "a declaration or an expression");
    open_scope(p->s, SCOPE_BLOCK);
    parse_statement(p);
    if (!take_if(p, ";")) loop->value = parse_condition(p, ";", condition_of);
    if (!looking_at(p, ")")) loop->step = value_of(p->s, parse_expression(p));
    expect(p, ")");
    parse_loop_body(p, loop);
}

/* loop: for | "while" test statement | "do" statement "while" test ";" */
static void parse_loop(Parser *p, int unroll) {
    Stmt loop = {.kind = STMT_LOOP, .at = take(p), .unroll = unroll};
    if (spelt(loop.at, "for")) {
        parse_for(p, &loop);
    } else if (spelt(loop.at, "while")) {
        loop.value = parse_test(p);
        parse_loop_body(p, &loop);
    } else {
        loop.tests_last = true;
        parse_loop_body(p, &loop);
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
    add_statement(p, (Stmt){.kind = STMT_RETURN, .at = at, .value = value});
}

/* simple: ("goto" name | "break" | "continue" | return | [expression]) ";" */
static void parse_simple(Parser *p) {
    const Token *at = p->at;
    Stmt jump = {.kind = STMT_JUMP, .at = at};
    if (take_if(p, "goto")) {
        jump.label = label_named(p, expect_name(p, "a label"));
    } else if (take_if(p, "break") || take_if(p, "continue")) {
        jump.label = spelt(at, "break") ? p->jumps.on_break : p->jumps.on_continue;
        if (!jump.label) error_at(at, "'%s' is not inside a loop", at->name->text);
    } else if (take_if(p, "return")) {
        parse_return(p, at);
    } else if (!looking_at(p, ";")) {
        add_expression(p, value_of(p->s, parse_expression(p)));
    }
    if (jump.label) add_statement(p, jump);
    expect(p, ";");
}

/* Returns false at any other statement. These may open scopes, which end with them. */
static bool parse_compound(Parser *p) {
    Scope *scope = p->s->here.scope;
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
