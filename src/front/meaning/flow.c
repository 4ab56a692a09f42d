/* Warns of a function that can end without its value, and of a variable that is used before it is
 * set. Both follow the text from top to bottom, and stay silent where they cannot be sure. */
#include "meaning.h"

typedef struct Unset {
    const Var *var;
    const Token *first_use;
    unsigned loops;  /* around its declaration */
    bool is_certain; /* the use does not wait for a loop's later turn */
    bool is_set;
} Unset;

typedef struct Flow {
    Arena *arena;
    Map watched; /* the Unset of each local variable */
    LIST(Unset *) used;
    Map targets;              /* labels that something jumps to */
    unsigned loops, branches; /* around here; the second are those within a loop */
    bool is_reachable;
    bool has_label;    /* a goto may come back to what follows */
    bool has_continue; /* a first turn may pass over what follows */
} Flow;

static void follow_statements(Flow *flow, const Stmt *first);
static void follow_value(Flow *flow, const Expr *expr);

static void note_use(Flow *flow, const Expr *variable) {
    Unset *unset = map_get(&flow->watched, variable->var);
    if (!unset || unset->is_set || unset->first_use || flow->has_label || !flow->is_reachable)
        return;
    unset->first_use = variable->at;
    unset->is_certain = flow->loops == unset->loops || !(flow->branches || flow->has_continue);
    PUSH(flow->arena, flow->used, unset);
}

/* A use under a condition in a loop may come only after this has run. */
static void note_set(Flow *flow, const Expr *variable) {
    Unset *unset = map_get(&flow->watched, variable->var);
    if (!unset) return;
    unset->is_set = true;
    if (!unset->is_certain && flow->loops > unset->loops) unset->first_use = NULL;
}

typedef void (*FlowNote)(Flow *flow, const Expr *variable);

static void follow_place(Flow *flow, const Expr *place, FlowNote note) {
    while (place->kind == EXPR_MEMBER) place = place->left;
    if (place->kind == EXPR_VARIABLE) {
        note(flow, place);
    } else if (place->kind == EXPR_CHOICE || place->kind == EXPR_COMMA) {
        follow_value(flow, place->left);
        follow_place(flow, place->right, note);
        if (place->third) follow_place(flow, place->third, note);
    } else {
        follow_value(flow, place);
    }
}

static void follow_initials(Flow *flow, const Var *var) {
    for (size_t i = 0; i < var->initials.count; i++)
        follow_value(flow, var->initials.items[i].value);
}

static void follow_sides(Flow *flow, const Expr *expr) {
    follow_value(flow, expr->left);
    bool was_reachable = flow->is_reachable;
    flow->branches += flow->loops != 0;
    follow_value(flow, expr->right);
    bool first_goes_on = flow->is_reachable;
    flow->is_reachable = was_reachable;
    follow_value(flow, expr->third);
    flow->branches -= flow->loops != 0;
    flow->is_reachable |= first_goes_on;
}

static void follow_value(Flow *flow, const Expr *expr) {
    if (!expr) return;
    switch (expr->kind) {
    case EXPR_VARIABLE: note_use(flow, expr); return;
    case EXPR_LITERAL: follow_initials(flow, expr->var); return;
    case EXPR_INITIALIZE:
        follow_initials(flow, expr->var);
        follow_place(flow, expr->left, note_set);
        return;
    case EXPR_CLEANUP: follow_value(flow, expr->left); return;
    case EXPR_ADDRESS: follow_place(flow, expr->left, note_set); return;
    case EXPR_ASSIGN:
        follow_value(flow, expr->right);
        follow_place(flow, expr->left, note_set);
        return;
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_CHOICE: follow_sides(flow, expr); return;
    default:
        if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_VOID &&
            expr->left->kind == EXPR_VARIABLE)
            return;
        follow_statements(flow, expr->statements);
        follow_value(flow, expr->left);
        follow_value(flow, expr->right);
        for (size_t i = 0; i < expr->args.count; i++) follow_value(flow, expr->args.items[i]);
        if (expr->kind == EXPR_CALL && expr->func && expr->func->attributes.flags & IS_NORETURN)
            flow->is_reachable = false;
    }
}

static void watch_variable(Flow *flow, const Var *var) {
    const Type *type = var->type;
    Unset *unset = NEW(flow->arena, Unset, 1);
    *unset = (Unset){.var = var, .loops = flow->loops};
    if (is_scalar(type) || (type->layout && !type->layout->is_empty))
        map_put(&flow->watched, var, unset);
    follow_initials(flow, var); /* which may use it */
    unset->is_set = var->initials.count != 0;
}

static bool may_be(const Expr *test, bool truth) {
    if (!test) return truth;
    return test->kind != EXPR_NUMBER || (test->bits != 0) == truth;
}

static void follow_if(Flow *flow, const Stmt *stmt) {
    bool goes_on = false;
    unsigned branches = flow->branches;
    do {
        follow_value(flow, stmt->value);
        bool is_tested = flow->is_reachable;
        flow->branches = branches + (flow->loops != 0);
        flow->is_reachable = is_tested && may_be(stmt->value, true);
        follow_statements(flow, stmt->body);
        goes_on |= flow->is_reachable;
        flow->is_reachable = is_tested && may_be(stmt->value, false);
        stmt = stmt->otherwise;
    } while (is_else_if(stmt));
    follow_statements(flow, stmt);
    flow->branches = branches;
    flow->is_reachable |= goes_on;
}

static void follow_switch(Flow *flow, const Stmt *stmt) {
    follow_value(flow, stmt->value);
    bool is_entered = flow->is_reachable;
    for (size_t i = 0; is_entered && i < stmt->cases.count; i++)
        map_add(&flow->targets, stmt->cases.items[i].label);
    if (is_entered) map_add(&flow->targets, stmt->fallback ? stmt->fallback : stmt->label);
    flow->is_reachable = false;
    flow->branches += flow->loops != 0;
    follow_statements(flow, stmt->body);
    flow->branches -= flow->loops != 0;
    flow->is_reachable |= map_get(&flow->targets, stmt->label) != NULL;
}

static void follow_loop(Flow *flow, const Stmt *loop) {
    unsigned branches = flow->branches;
    bool is_tested = flow->is_reachable;
    flow->branches += flow->loops++ != 0; /* an inner loop may have no turn at first */
    if (!loop->tests_last) follow_value(flow, loop->value);
    follow_statements(flow, loop->body);
    flow->is_reachable |= map_get(&flow->targets, loop->again) != NULL;
    follow_value(flow, loop->tests_last ? loop->value : loop->step);
    if (loop->tests_last) is_tested = flow->is_reachable;
    if (!--flow->loops) flow->has_continue = false;
    flow->branches = branches;
    flow->is_reachable =
        (is_tested && may_be(loop->value, false)) || map_get(&flow->targets, loop->label);
}

static void follow_assembly(Flow *flow, const InlineAssembly *assembly) {
    for (size_t i = 0; i < assembly->inputs.count; i++)
        follow_value(flow, assembly->inputs.items[i].value);
    for (size_t i = 0; i < assembly->outputs.count; i++)
        follow_value(flow, assembly->outputs.items[i].store);
}

static void follow_jump(Flow *flow, const Stmt *stmt) {
    follow_value(flow, stmt->value);
    if (stmt->label && flow->is_reachable) map_add(&flow->targets, stmt->label);
    flow->has_continue |= spelt(stmt->at, "continue");
    flow->is_reachable = false;
}

static void follow_statements(Flow *flow, const Stmt *first) {
    for (const Stmt *stmt = first; stmt; stmt = stmt->next) {
        switch (stmt->kind) {
        case STMT_EXPRESSION: follow_value(flow, stmt->value); break;
        case STMT_VARIABLE: watch_variable(flow, stmt->var); break;
        case STMT_IF: follow_if(flow, stmt); break;
        case STMT_SWITCH: follow_switch(flow, stmt); break;
        case STMT_LOOP: follow_loop(flow, stmt); break;
        case STMT_LABEL:
            flow->has_label |= stmt->label->is_defined;
            flow->is_reachable |= stmt->label->is_defined || map_get(&flow->targets, stmt->label);
            break;
        case STMT_JUMP:
        case STMT_RETURN: follow_jump(flow, stmt); break;
        case STMT_ASSEMBLY: follow_assembly(flow, stmt->assembly); break;
        }
    }
}

void check_flow(Arena *arena, const Func *func) {
    Flow flow = {.arena = arena,
                 .watched = {.arena = arena},
                 .targets = {.arena = arena},
                 .is_reachable = true};
    follow_statements(&flow, func->statements);
    for (size_t i = 0; i < flow.used.count; i++) {
        const Unset *unset = flow.used.items[i];
        if (unset->first_use)
            warn_at(unset->first_use, "'%s' is used before it is set", unset->var->name);
    }
    if (flow.is_reachable && func->type->base->kind != TYPE_VOID && func->role != CONSTRUCTOR &&
        !equal(func->name, "main"))
        warn_at(func->end, "'%s' can reach its end without returning a value", func->name);
}
