/* Statements (C99 6.8). Each is added to the list that is being read. */
#include "syntax.h"

static void parse_statement(Front *f);

Stmt *add_statement(Front *f, Stmt model) {
    Stmt *stmt = *f->body.tail = COPY_OF(f->arena, Stmt, &model);
    f->body.tail = &stmt->next;
    return stmt;
}

static void add_expression(Front *f, Expr *value) {
    add_statement(f, (Stmt){.kind = STMT_EXPRESSION, .at = value->at, .value = value});
}

static Label *label_named(Front *f, const Token *name) {
    Label *label = map_get(&f->body.labels, name->name);
    if (label) return label;
    label = NEW(f->arena, Label, 1);
    label->first_use = name;
    map_put(&f->body.labels, name->name, label);
    PUSH(f->arena, f->body.gotos, label);
    return label;
}

static Label *parse_case(Front *f) {
    const Token *at = take(f);
    Stmt *in = f->body.jumps.in_switch;
    if (!in) error_at(f, at, "'%s' is not inside a switch", at->name->text);
    Label *label = NEW(f->arena, Label, 1);
    if (spelt(at, "default")) {
        if (in->fallback) error_at(f, at, "this switch already has a default");
        return in->fallback = label;
    }
    Expr *value = integer_expr(f, at, in->value->type, (uint64_t)parse_constant(f));
    const char *key = (const char *)&value->bits;
    if (map_get_name(f->body.jumps.seen_cases, key, sizeof value->bits))
        error_at(f, at, "this switch already has a case %" PRId64, (int64_t)value->bits);
    map_put_name(f->body.jumps.seen_cases, key, sizeof value->bits, in);
    PUSH(f->arena, in->cases, (Case){value, label});
    return label;
}

/* label: (name | "case" constant | "default") ":" */
static bool parse_label(Front *f) {
    const Token *at = f->at;
    Label *label = NULL;
    if (looking_at(f, "case") || looking_at(f, "default")) {
        label = parse_case(f);
    } else if (at->kind == TOKEN_WORD && spelt(at + 1, ":")) {
        label = label_named(f, take(f));
        if (label->is_defined) error_at(f, at, "there is already a label '%s'", at->name->text);
        label->is_defined = true;
    } else {
        return false;
    }
    add_statement(f, (Stmt){.kind = STMT_LABEL, .at = at, .label = label});
    return expect(f, ":") != NULL;
}

static bool starts_declaration(Front *f) {
    const Token *end = NULL;
    if (f->at->kind != TOKEN_WORD && !looking_at(f, "::")) return false;
    if (f->at->name->keyword) return starts_type(f, f->at) && !looking_at(f, "__extension__");
    if (is_listed(f->at->name->text, "static_assert _Static_assert using")) return true;
    const Meaning *meaning = find_qualified(f, f->at, &end);
    return meaning ? meaning->type && !spelt(end, "{")
                   : end->kind == TOKEN_WORD && !is_assembly(f->at);
}

/* Returns the last item if that is an expression and `keep_last` is set, without adding it. */
static Expr *parse_items(Front *f, bool keep_last) {
    expect(f, "{");
    while (!take_if(f, "}")) {
        if (f->at->kind == TOKEN_END) expected(f, "'}'");
        bool is_plain =
            !f->at->name->keyword && !spelt(f->at + 1, ":") && !strchr("{;", *f->at->name->text);
        if (!keep_last || !is_plain || starts_declaration(f) || is_assembly(f->at) ||
            looking_at(f, "__gj_unroll")) {
            parse_statement(f);
            continue;
        }
        Expr *value = value_of(f, parse_expression(f));
        expect(f, ";");
        if (take_if(f, "}")) return value;
        add_expression(f, value);
    }
    return NULL;
}

Expr *parse_statement_expression(Front *f) {
    Expr result = {EXPR_STATEMENTS, .type = basic(VOID_TYPE), f->at};
    Stmt **outer = f->body.tail;
    size_t scope = open_scope(f);
    f->body.tail = &result.statements;
    result.left = parse_items(f, true);
    f->body.tail = outer;
    close_scope(f, scope);
    if (result.left) result.type = result.left->type;
    return new_expr(f, result);
}

/* test: "(" expression ")" */
static Expr *parse_test(Front *f) {
    expect(f, "(");
    Expr *test = parse_expression(f);
    expect(f, ")");
    return test;
}

static Stmt *parse_substatement(Front *f) {
    Stmt *first = NULL, **outer = f->body.tail;
    size_t scope = open_scope(f);
    f->body.tail = &first;
    parse_statement(f);
    f->body.tail = outer;
    close_scope(f, scope);
    return first;
}

/* if: "if" "(" expression ")" statement ["else" statement]. A chain of them does not nest. */
static void parse_if(Front *f) {
    for (Stmt *stmt = add_statement(f, (Stmt){0});; stmt = stmt->otherwise) {
        stmt->kind = STMT_IF;
        stmt->at = take(f);
        take_if(f, "constexpr");
        stmt->value = condition_of(f, parse_test(f));
        stmt->body = parse_substatement(f);
        if (!take_if(f, "else")) return;
        if (!looking_at(f, "if")) {
            stmt->otherwise = parse_substatement(f);
            return;
        }
        stmt->otherwise = NEW(f->arena, Stmt, 1);
    }
}

/* switch: "switch" "(" expression ")" statement */
static void parse_switch(Front *f) {
    Stmt *stmt = add_statement(f, (Stmt){.kind = STMT_SWITCH, .at = take(f)});
    stmt->value = promote(f, parse_test(f));
    if (!is_integer(stmt->value->type)) error_at(f, stmt->value->at, "a switch needs an integer");
    Jumps outer = f->body.jumps;
    stmt->label = NEW(f->arena, Label, 1);
    f->body.jumps = (Jumps){stmt->label, outer.on_continue, stmt, &(Map){.arena = f->arena}};
    stmt->body = parse_substatement(f);
    f->body.jumps = outer;
}

static void parse_loop_body(Front *f, Stmt *loop) {
    Jumps outer = f->body.jumps;
    f->body.jumps.on_break = loop->label = NEW(f->arena, Label, 1);
    f->body.jumps.on_continue = loop->again = NEW(f->arena, Label, 1);
    loop->body = parse_substatement(f);
    f->body.jumps = outer;
}

/* for: "for" "(" (declaration | [expression] ";") [expression] ";" [expression] ")" statement */
static void parse_for(Front *f, Stmt *loop) {
    expect(f, "(");
    for (const Token *token = f->at; token < f->at + 6 && !strchr(";=?", *token->name->text);
         token++)
        if (spelt(token, ":")) needs_cxx(f, token, "a loop over a range");
    if (f->at->name->keyword && !starts_type(f, f->at))
        expected(f, "a declaration or an expression");
    parse_statement(f);
    if (!looking_at(f, ";")) loop->value = condition_of(f, parse_expression(f));
    expect(f, ";");
    if (!looking_at(f, ")")) loop->step = value_of(f, parse_expression(f));
    expect(f, ")");
    parse_loop_body(f, loop);
}

/* loop: for | "while" test statement | "do" statement "while" test ";" */
static void parse_loop(Front *f, int unroll) {
    Stmt loop = {.kind = STMT_LOOP, .at = take(f), .unroll = unroll};
    size_t scope = open_scope(f);
    if (spelt(loop.at, "for")) {
        parse_for(f, &loop);
    } else if (spelt(loop.at, "while")) {
        loop.value = condition_of(f, parse_test(f));
        parse_loop_body(f, &loop);
    } else {
        loop.tests_last = true;
        parse_loop_body(f, &loop);
        expect(f, "while");
        loop.value = condition_of(f, parse_test(f));
        expect(f, ";");
    }
    add_statement(f, loop);
    close_scope(f, scope);
}

static bool starts_loop(const Front *f) {
    return looking_at(f, "for") || looking_at(f, "while") || looking_at(f, "do");
}

/* unroll: "__gj_unroll" "(" [constant] ")" loop, which is how #pragma unroll arrives */
static void parse_unroll(Front *f) {
    const Token *at = take(f);
    expect(f, "(");
    int64_t count = looking_at(f, ")") ? 0 : parse_constant(f);
    expect(f, ")");
    if (starts_loop(f)) {
        parse_loop(f, count < 1 || count > 1 << 16 ? UNROLL_FULLY : (int)count);
        return;
    }
    warn_at(f, at, "#pragma unroll is not followed by a loop");
    if (!looking_at(f, "}")) parse_statement(f);
}

/* return: "return" [expression | braced] ";" */
static void parse_return(Front *f, const Token *at) {
    const Type *type = f->body.func->type->base;
    Expr *value = looking_at(f, ";")   ? NULL
                  : looking_at(f, "{") ? parse_braced(f, type)
                                       : value_of(f, parse_expression(f));
    if (value && type->kind == TYPE_VOID && value->type->kind != TYPE_VOID)
        error_at(f, at, "'%s' returns void, so it cannot return a value", f->body.func->name);
    if (!value && type->kind != TYPE_VOID)
        error_at(f, at, "'%s' must return a value", f->body.func->name);
    add_statement(
        f, (Stmt){.kind = STMT_RETURN, .at = at, .value = value ? convert(f, value, type) : NULL});
}

/* simple: ("goto" name | "break" | "continue" | return | [expression]) ";" */
static void parse_simple(Front *f) {
    const Token *at = f->at;
    Stmt jump = {.kind = STMT_JUMP, .at = at};
    if (take_if(f, "goto")) {
        jump.label = label_named(f, expect_name(f, "a label"));
    } else if (take_if(f, "break") || take_if(f, "continue")) {
        jump.label = spelt(at, "break") ? f->body.jumps.on_break : f->body.jumps.on_continue;
        if (!jump.label) error_at(f, at, "'%s' is not inside a loop", at->name->text);
    } else if (take_if(f, "return")) {
        parse_return(f, at);
    } else if (!looking_at(f, ";")) {
        add_expression(f, value_of(f, parse_expression(f)));
    }
    if (jump.label) add_statement(f, jump);
    expect(f, ";");
}

static void parse_block(Front *f) {
    size_t scope = open_scope(f);
    parse_items(f, false);
    close_scope(f, scope);
}

static void parse_statement(Front *f) {
    bool has_label = false;
    while (parse_label(f)) has_label = true;
    while (looking_at(f, "[") && spelt(f->at + 1, "[")) f->at = after_group(f, f->at);
    if (looking_at(f, "__attribute__") && spelt(f->at + 1, "(") &&
        spelt(after_group(f, f->at + 1), ";"))
        f->at = after_group(f, f->at + 1);
    if (has_label && looking_at(f, "}")) return;
    descend(f, f->at);
    if (looking_at(f, "{"))
        parse_block(f);
    else if (looking_at(f, "if"))
        parse_if(f);
    else if (looking_at(f, "switch"))
        parse_switch(f);
    else if (starts_loop(f))
        parse_loop(f, 0);
    else if (looking_at(f, "__gj_unroll"))
        parse_unroll(f);
    else if (is_assembly(f->at))
        parse_assembly(f);
    else if (starts_declaration(f))
        parse_declaration(f);
    else
        parse_simple(f);
    ascend(f);
}

Stmt *parse_body(Front *f, Func *func) {
    Stmt *first = NULL;
    f->at = func->body;
    f->body.tail = &first;
    for (size_t i = 0; i < func->type->params.count; i++) {
        Var *param = func->type->params.items[i];
        if (*param->name) declare(f, param->at->name, (Meaning){.var = param});
    }
    for (size_t i = 0; i < func->type->lengths.count; i++)
        add_expression(f, func->type->lengths.items[i]);
    parse_items(f, false);
    for (size_t i = 0; i < f->body.gotos.count; i++) {
        const Label *label = f->body.gotos.items[i];
        if (!label->is_defined)
            error_at(f, label->first_use, "there is no label '%s'", label->first_use->name->text);
    }
    return first;
}
