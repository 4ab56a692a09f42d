/* Runs the statements of constexpr functions. A jump passes over statements until it meets its
 * label, which serves for break, continue and switch. */
#include "evaluate.h"

static bool is_leaving(const Evaluator *e) { return e->frame->sought || e->frame->has_returned; }

static void arrive_at(Evaluator *e, const Label *label) {
    if (e->frame->sought == label) e->frame->sought = NULL;
}

static void execute_if(Evaluator *e, const Stmt *stmt) {
    while (!evaluate(e, stmt->value).bits) {
        if (!is_else_if(stmt->otherwise)) {
            execute(e, stmt->otherwise);
            return;
        }
        stmt = stmt->otherwise;
        spend_steps(e, stmt->at, 1);
    }
    execute(e, stmt->body);
}

static void execute_switch(Evaluator *e, const Stmt *stmt) {
    Scalar value = evaluate(e, stmt->value);
    e->frame->sought = stmt->fallback ? stmt->fallback : stmt->label;
    spend_steps(e, stmt->at, stmt->cases.count / 16);
    for (size_t i = 0; i < stmt->cases.count; i++)
        if (stmt->cases.items[i].value->bits == value.bits &&
            stmt->cases.items[i].value->high == value.high)
            e->frame->sought = stmt->cases.items[i].label;
    execute(e, stmt->body);
    arrive_at(e, stmt->label);
}

static void execute_loop(Evaluator *e, const Stmt *loop) {
    for (bool skips_test = loop->tests_last;
         skips_test || !loop->value || evaluate(e, loop->value).bits; skips_test = false) {
        spend_steps(e, loop->at, 1);
        execute(e, loop->body);
        arrive_at(e, loop->again);
        if (is_leaving(e)) break;
        if (loop->step) evaluate(e, loop->step);
    }
    arrive_at(e, loop->label);
}

static void execute_return(Evaluator *e, const Stmt *stmt) {
    if (!e->calls) not_a_constant(e, stmt->at, NULL, "it jumps out of an expression");
    if (stmt->value && stmt->value->type->kind != TYPE_VOID)
        evaluate_into(e, e->frame->result, stmt->value);
    else if (stmt->value)
        evaluate(e, stmt->value);
    execute(e, stmt->body);
    e->frame->has_returned = true;
}

static void execute_statement(Evaluator *e, const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_EXPRESSION: evaluate(e, stmt->value); break;
    case STMT_VARIABLE: begin_variable(e, stmt->var); break;
    case STMT_IF: execute_if(e, stmt); break;
    case STMT_SWITCH: execute_switch(e, stmt); break;
    case STMT_LOOP: execute_loop(e, stmt); break;
    case STMT_LABEL: break;
    case STMT_JUMP:
        execute(e, stmt->body);
        e->frame->sought = stmt->label;
        break;
    case STMT_RETURN: execute_return(e, stmt); break;
    case STMT_ASSEMBLY: not_a_constant(e, stmt->at, NULL, "it needs the device");
    }
}

void execute(Evaluator *e, const Stmt *first) {
    if (++e->depth > 2 * MAX_EXPRESSION_DEPTH && first)
        not_a_constant(e, first->at, NULL, "it is nested too deeply");
    for (const Stmt *stmt = first; stmt && !e->frame->has_returned; stmt = stmt->next) {
        spend_steps(e, stmt->at, 1);
        if (stmt->kind == STMT_LABEL) arrive_at(e, stmt->label);
        if (!e->frame->sought) execute_statement(e, stmt);
    }
    e->depth--;
}

/* Its body may hold constants that call others in turn, so their reading must not nest for ever. */
static Func *constexpr_callee(Evaluator *e, const Expr *call) {
    Func *func = call->func;
    const Object *target = func ? NULL : evaluate(e, call->left).target;
    if (target) func = target->func;
    if (!func) not_a_constant(e, call->at, NULL, "it follows a pointer to nothing");
    find_definition(e->s, func);
    bool may_run = func->attributes.flags & (IS_CONSTEXPR | IS_DEFAULTED) ||
                   (func->role == CONSTRUCTOR && !e->s->here.func);
    if (!may_run || !func->body || call->packs_from ||
        call->args.count != takes_self(func) + func->type->params.count)
        not_a_constant(e, call->at, func->name, "is not a constexpr function");
    if (e->calls == MAX_CALL_DEPTH ||
        (func->state == BODY_UNREAD && e->s->lexer->nesting + e->depth > MAX_NESTING / 2))
        not_a_constant(e, call->at, NULL, "its calls are nested too deeply");
    e->s->lexer->nesting += e->depth;
    read_body(e->s, func);
    e->s->lexer->nesting -= e->depth;
    if (func->complaints.count) e->complaint = func->complaints.items[func->complaints.count - 1];
    if (func->complaints.count || func->state != BODY_READ)
        not_a_constant(e, call->at, func->name, "is not defined yet");
    return func;
}

static void pass_argument(Evaluator *e, Activation *frame, Var *param, const Expr *arg) {
    Spot spot = new_spot(e, param, arg->type);
    if (param->type->layout && is_pointer_type(arg->type)) {
        Scalar address = evaluate(e, arg);
        spot = (Spot){.object = address.target, .offset = address.bits};
    } else {
        evaluate_into(e, spot, arg);
    }
    place_variable(e, frame, param, spot);
}

Spot execute_call(Evaluator *e, const Expr *call, Spot result) {
    const Func *func = constexpr_callee(e, call);
    Activation *caller = e->frame;
    Activation frame = {.spots = {.arena = e->s->arena},
                        .result = result.object ? result : new_spot(e, NULL, call->type)};
    size_t first = takes_self(func);
    spend_steps(e, call->at, 4 + call->args.count);
    for (size_t i = 0; i < call->args.count; i++)
        pass_argument(e, &frame, i < first ? func->self : func->type->params.items[i - first],
                      call->args.items[i]);
    if (func->role == CONSTRUCTOR) {
        Spot self = new_spot(e, func->self, func->self->type);
        write_spot(call->at, self,
                   (Scalar){.bits = frame.result.offset, .target = frame.result.object});
        place_variable(e, &frame, func->self, self);
    }
    e->frame = &frame;
    e->calls++;
    execute(e, func->statements);
    if (frame.sought ||
        (!frame.has_returned && call->type->kind != TYPE_VOID && func->role != CONSTRUCTOR))
        not_a_constant(e, call->at, func->name, "does not return");
    e->calls--;
    e->frame = caller;
    return frame.result;
}
