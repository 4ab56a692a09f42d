/* Blocks and bodies. After an error the statement is passed over, so that others can be reported.
 */
#include "parse.h"

Stmt *add_statement(Parser *p, Stmt model) {
    Stmt *stmt = *p->tail = COPY_OF(p->arena, Stmt, &model);
    p->tail = &stmt->next;
    return stmt;
}

void add_expression(Parser *p, Expr *value) {
    add_statement(
        p,
        (Stmt){.kind = STMT_EXPRESSION, .at = value->at, .value = finish_expression(p->s, value)});
}

void add_cleanups(Parser *p, const Cleanup *down_to) {
    *p->tail = cleanups_between(p->s, p->at, p->s->here.cleanups, down_to);
    while (*p->tail) p->tail = &(*p->tail)->next;
    p->s->here.cleanups = down_to;
}

/* Braces are known to match, but parentheses may be what is wrong. */
static const Token *end_of_statement(const Token *start, const Token *failed_at) {
    int open_in_for = 0;
    for (const Token *token = start;;) {
        if (spelt(token, "}") || token->kind == TOKEN_END) return token;
        if (spelt(token, "(") && (open_in_for || spelt(token - 1, "for"))) open_in_for++;
        open_in_for -= open_in_for && spelt(token, ")");
        bool is_block = spelt(token, "{") && (token == start || spelt_as_any(token - 1, ") else"));
        bool may_end = is_block || (spelt(token, ";") && !open_in_for);
        token = spelt(token, "{") ? after_group(token) : token + 1;
        if (may_end && token > failed_at && !spelt(token, "else")) return token;
    }
}

/* It may have declared any name in it that is not known, so a use of one is no new error. */
static void pass_over_statement(Parser *p, const Token *start, const Token *failed_at) {
    Skipped told = {.complaint =
                        COPY_OF(p->arena, Complaint,
                                (&(Complaint){.kind = COMPLAINT_TOLD, .at = *start, .text = ""}))};
    p->at = end_of_statement(start, failed_at);
    for (const Token *token = start; token < p->at; token++)
        if (is_name(token) && !token->name->stands_for && !spelt_as_any(token - 1, ". -> ::") &&
            !spelt(token + 1, "::") &&
            !spelt_as_any(token, "static_cast reinterpret_cast const_cast") &&
            !find_name(p->s, token->name, ANY_MEANING).meaning)
            declare_skipped(p->s, token->name, told);
}

static void parse_statement_of(void *parser) { parse_statement(parser); }

static void parse_or_pass_over(Parser *p) {
    Semantics *s = p->s;
    Here here = s->here;
    Jumps jumps = p->jumps;
    Stmt **tail = p->tail;
    const Token *start = p->at;
    const Complaint *complaint = attempt(s->lexer, parse_statement_of, p);
    if (!complaint) return;
    if (complaint->kind == COMPLAINT_LACK || here.func->complaints.count >= MAX_ERRORS)
        complain(*complaint);
    if (complaint->kind != COMPLAINT_TOLD) PUSH(p->arena, here.func->complaints, complaint);
    s->here = here;
    p->jumps = jumps;
    p->in_angles = p->takes_dots = false;
    p->tail = tail;
    pass_over_statement(p, start, p->at > start ? p->at - 1 : start);
}

static bool starts_expression(Parser *p) {
    return !p->at->name->keyword && !spelt(p->at + 1, ":") &&
           !spelt_as_any(p->at, "{ ; __gj_unroll") && !starts_declaration(p) && !is_assembly(p->at);
}

/* Returns the last item if that is an expression and `keeps_last` is set, without adding it. */
static Expr *parse_items(Parser *p, bool keeps_last) {
    Expr *last = NULL;
    const Cleanup *cleanups = p->s->here.cleanups;
    expect(p, "{");
    open_scope(p->s, SCOPE_BLOCK);
    while (!take_if(p, "}")) {
        if (p->at->kind == TOKEN_END) expected(p, "'}'");
        if (!keeps_last || !starts_expression(p)) {
            parse_or_pass_over(p);
            continue;
        }
        Expr *value = value_of(p->s, parse_expression(p));
        expect(p, ";");
        if (looking_at(p, "}"))
            last = value;
        else
            add_expression(p, discarded(p->s, value));
    }
    if (last && (cleanups != p->s->here.cleanups || needs_destruction(last->type)))
        lacks_feature(last->at, "destructors in a statement expression");
    add_cleanups(p, cleanups);
    close_scope(p->s);
    return last;
}

/* block: "{" {statement} "}" */
void parse_block(Parser *p) { parse_items(p, false); }

Expr *parse_statement_expression(Parser *p) {
    Expr result = {.kind = EXPR_STATEMENTS, .type = basic(VOID_TYPE), .at = p->at};
    Stmt **outer = p->tail;
    Temporaries temporaries = p->s->here.temporaries;
    p->tail = &result.statements;
    p->s->here.temporaries = (Temporaries){0};
    result.left = parse_items(p, true);
    if (result.left) result.left = finish_expression(p->s, result.left);
    p->s->here.temporaries = temporaries;
    p->tail = outer;
    if (result.left) result.type = result.left->type;
    return new_expr(p->s, result);
}

static void finish_gotos(Parser *p) {
    for (const Goto *next = p->gotos.items; next < END_OF(p->gotos); next++) {
        const Label *label = next->jump->label;
        if (!label->is_defined)
            error_at(label->first_use, "there is no label '%s'", label->first_use->name->text);
        next->jump->body = cleanups_between(p->s, next->jump->at, next->cleanups, label->cleanups);
    }
}

/* body: [values] block */
void parse_body(Parser *p, Func *func) {
    Semantics *s = p->s;
    Expr *start = NULL;
    p->tail = &func->statements;
    for (size_t i = 0; i < func->type->lengths.count; i++)
        add_expression(p, func->type->lengths.items[i]);
    if (func->role == CONSTRUCTOR)
        start = initialize_members(s, func->at, func->owner, s->here.self,
                                   parse_member_values(p, func->owner));
    if (func->role == DESTRUCTOR) start = begin_destructor(s, func);
    if (start) add_expression(p, start);
    parse_block(p);
    func->end = p->at - 1;
    add_cleanups(p, NULL);
    if (!func->complaints.count) finish_gotos(p);
}
