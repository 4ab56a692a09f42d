/* Statements (C99 6.8), which are written out as they are read. */
#include "syntax.h"

typedef struct Label {
    unsigned number;
    const Token *first_use;
    bool is_defined;
} Label;

typedef struct Switch {
    const Type *type;
    Text cases;
    Map seen;
    unsigned fallback; /* the label of default, or 0 */
} Switch;

static void parse_statement(Front *f);

static Label *label_named(Front *f, const Token *name) {
    Label *label = map_get(&f->body.labels, name->name);
    if (label) return label;
    label = NEW(f->arena, Label, 1);
    *label = (Label){new_label(f), name, false};
    map_put(&f->body.labels, name->name, label);
    PUSH(f->arena, f->body.gotos, label);
    return label;
}

static void parse_case(Front *f) {
    const Token *at = take(f);
    Switch *in = f->body.jumps.in_switch;
    if (!in) error_at(f, at, "'%s' is not inside a switch", at->name->text);
    unsigned label = new_label(f);
    if (spelt(at, "default")) {
        if (in->fallback) error_at(f, at, "this switch already has a default");
        in->fallback = label;
    } else {
        const char *value =
            emit_expression(f, integer_expr(f, at, in->type, (uint64_t)parse_constant(f)));
        if (map_get_name(&in->seen, value, strlen(value)))
            error_at(f, at, "this switch already has a case %s", value);
        map_put_name(&in->seen, value, strlen(value), in);
        text_add(&in->cases, " %s %s, label %%.%u", in->type->ir, value, label);
    }
    emit_label(f, label);
}

/* label: (name | "case" constant | "default") ":" */
static bool parse_label(Front *f) {
    if (looking_at(f, "case") || looking_at(f, "default")) {
        parse_case(f);
    } else if (f->at->kind == TOKEN_WORD && spelt(f->at + 1, ":")) {
        Label *label = label_named(f, f->at);
        if (label->is_defined)
            error_at(f, f->at, "there is already a label '%s'", f->at->name->text);
        label->is_defined = true;
        emit_label(f, label->number);
        take(f);
    } else {
        return false;
    }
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

/* Returns the last item if that is an expression and `keep_last` is set, without writing it. */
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
        emit_expression(f, value);
    }
    return NULL;
}

/* Its code is kept aside, to be placed where the expression around it is written. */
Expr *parse_statement_expression(Front *f) {
    Expr result = {EXPR_STATEMENTS, .type = basic(VOID_TYPE), f->at};
    Text outer_code = f->body.code;
    unsigned outer_label = f->body.label, first = new_label(f);
    size_t scope = open_scope(f);
    f->body.code = (Text){.arena = f->arena};
    f->body.label = first;
    text_add(&f->body.code, "  br label %%.%u\n.%u:\n", first, first);
    result.left = parse_items(f, true);
    emit_label(f, new_label(f));
    close_scope(f, scope);
    if (result.left) result.type = result.left->type;
    result.text = f->body.code.data;
    result.bits = f->body.label;
    f->body.code = outer_code;
    f->body.label = outer_label;
    return new_expr(f, result);
}

/* test: "(" expression ")" */
static Expr *parse_test(Front *f) {
    expect(f, "(");
    Expr *test = parse_expression(f);
    expect(f, ")");
    return test;
}

static void parse_substatement(Front *f) {
    size_t scope = open_scope(f);
    parse_statement(f);
    close_scope(f, scope);
}

/* if: "if" "(" expression ")" statement ["else" statement]. A chain of them does not nest. */
static void parse_if(Front *f) {
    unsigned end = new_label(f);
    for (bool more = true; more; more = take_if(f, "if")) {
        unsigned yes = new_label(f), no = new_label(f);
        take_if(f, "constexpr");
        emit_branch(f, condition_of(f, parse_test(f)), yes, no);
        emit_label(f, yes);
        parse_substatement(f);
        emit_jump(f, end);
        emit_label(f, no);
        if (!take_if(f, "else")) break;
        if (!looking_at(f, "if")) {
            parse_substatement(f);
            break;
        }
    }
    emit_label(f, end);
}

/* switch: "switch" "(" expression ")" statement. The branch is written last, when its cases are
 * known. */
static void parse_switch(Front *f) {
    Expr *selector = promote(f, parse_test(f));
    if (!is_integer(selector->type)) error_at(f, selector->at, "a switch needs an integer");
    Switch in = {selector->type, {.arena = f->arena}, {.arena = f->arena}, 0};
    const char *value = emit_expression(f, selector);
    unsigned dispatch = new_label(f), end = new_label(f);
    Jumps outer = f->body.jumps;
    emit_jump(f, dispatch);
    f->body.jumps = (Jumps){end, outer.on_continue, &in};
    parse_substatement(f);
    f->body.jumps = outer;
    emit_jump(f, end);
    emit_label(f, dispatch);
    emit(f, NULL, "switch %s %s, label %%.%u [%s]", in.type->ir, value,
         in.fallback ? in.fallback : end, text_string(&in.cases));
    f->body.label = 0;
    emit_label(f, end);
}

typedef struct Loop {
    unsigned top, next, end;
    const char *hint; /* metadata for the branch back */
} Loop;

static void parse_loop_body(Front *f, const Loop *loop) {
    Jumps outer = f->body.jumps;
    f->body.jumps = (Jumps){loop->end, loop->next, outer.in_switch};
    parse_substatement(f);
    f->body.jumps = outer;
    emit_label(f, loop->next);
}

static void leave_unless(Front *f, Expr *test, const Loop *loop) {
    unsigned stay = new_label(f);
    emit_branch(f, condition_of(f, test), stay, loop->end);
    emit_label(f, stay);
}

/* for: "for" "(" (declaration | [expression] ";") [expression] ";" [expression] ")" statement */
static void parse_for(Front *f, const Loop *loop) {
    expect(f, "(");
    for (const Token *token = f->at; token < f->at + 6 && !strchr(";=?", *token->name->text);
         token++)
        if (spelt(token, ":")) needs_cxx(f, token, "a loop over a range");
    if (f->at->name->keyword && !starts_type(f, f->at))
        expected(f, "a declaration or an expression");
    parse_statement(f);
    emit_label(f, loop->top);
    if (!looking_at(f, ";")) leave_unless(f, parse_expression(f), loop);
    expect(f, ";");
    Expr *step = looking_at(f, ")") ? NULL : value_of(f, parse_expression(f));
    expect(f, ")");
    parse_loop_body(f, loop);
    if (step) emit_expression(f, step);
}

/* loop: for | "while" test statement | "do" statement "while" test ";" */
static void parse_loop(Front *f, const char *hint) {
    Loop loop = {new_label(f), new_label(f), new_label(f), hint};
    size_t scope = open_scope(f);
    if (take_if(f, "for")) {
        parse_for(f, &loop);
    } else if (take_if(f, "while")) {
        emit_label(f, loop.top);
        leave_unless(f, parse_test(f), &loop);
        parse_loop_body(f, &loop);
    } else {
        take(f);
        emit_label(f, loop.top);
        parse_loop_body(f, &loop);
        expect(f, "while");
        leave_unless(f, parse_test(f), &loop);
        expect(f, ";");
    }
    emit(f, NULL, "br label %%.%u%s", loop.top, loop.hint);
    f->body.label = 0;
    emit_label(f, loop.end);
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
    if (!starts_loop(f)) {
        warn_at(f, at, "#pragma unroll is not followed by a loop");
        if (!looking_at(f, "}")) parse_statement(f);
        return;
    }
    const char *how = count == 1 ? "disable\""
                      : count < 1 || count > 1 << 16
                          ? "enable\""
                          : format(f->arena, "count\", i32 %d", (int)count);
    unsigned node =
        add_metadata(f, "distinct !{!%u, !{!\"llvm.loop.unroll.%s}}", f->out.node_count, how);
    parse_loop(f, format(f->arena, ", !llvm.loop !%u", node));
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
    emit_return(f, at, value ? convert(f, value, type) : NULL);
}

/* simple: ("goto" name | "break" | "continue" | return | [expression]) ";" */
static void parse_simple(Front *f) {
    const Token *at = f->at;
    if (take_if(f, "goto")) {
        emit_jump(f, label_named(f, expect_name(f, "a label"))->number);
    } else if (take_if(f, "break") || take_if(f, "continue")) {
        unsigned target = spelt(at, "break") ? f->body.jumps.on_break : f->body.jumps.on_continue;
        if (!target) error_at(f, at, "'%s' is not inside a loop", at->name->text);
        emit_jump(f, target);
    } else if (take_if(f, "return")) {
        parse_return(f, at);
    } else if (!looking_at(f, ";")) {
        emit_expression(f, value_of(f, parse_expression(f)));
    }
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
    size_t exprs_before = f->exprs_in_use;
    descend(f, f->at);
    if (looking_at(f, "{"))
        parse_block(f);
    else if (take_if(f, "if"))
        parse_if(f);
    else if (take_if(f, "switch"))
        parse_switch(f);
    else if (starts_loop(f))
        parse_loop(f, "");
    else if (looking_at(f, "__gj_unroll"))
        parse_unroll(f);
    else if (is_assembly(f->at))
        parse_assembly(f);
    else if (starts_declaration(f))
        parse_declaration(f);
    else
        parse_simple(f);
    ascend(f);
    f->exprs_in_use = max_size(exprs_before, f->exprs_kept); /* fresh pages are most of our time */
}

void parse_body(Front *f, Func *func) {
    f->at = func->body;
    for (size_t i = 0; i < func->type->params.count; i++) {
        Var *param = func->type->params.items[i];
        if (*param->name) declare(f, param->at->name, (Meaning){.var = param});
    }
    for (size_t i = 0; i < func->type->lengths.count; i++)
        emit_expression(f, func->type->lengths.items[i]);
    parse_items(f, false);
    for (size_t i = 0; i < f->body.gotos.count; i++) {
        const Label *label = f->body.gotos.items[i];
        if (!label->is_defined)
            error_at(f, label->first_use, "there is no label '%s'", label->first_use->name->text);
    }
}
