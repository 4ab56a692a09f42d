/* Writes statements, as blocks and branches. */
#include "emit.h"

static unsigned number_of(Emitter *e, const Label *label) {
    unsigned *number = map_get(&e->body->labels, label);
    if (number) return *number;
    number = NEW(e->arena, unsigned, 1);
    map_put(&e->body->labels, label, number);
    return *number = new_label(e);
}

static void emit_if(Emitter *e, const Stmt *stmt) {
    unsigned end = new_label(e);
    do {
        unsigned yes = new_label(e), no = new_label(e);
        emit_branch(e, stmt->value, yes, no);
        emit_label(e, yes);
        emit_statements(e, stmt->body);
        emit_jump(e, end);
        emit_label(e, no);
        stmt = stmt->otherwise;
    } while (is_else_if(stmt));
    emit_statements(e, stmt);
    emit_label(e, end);
}

static void emit_switch(Emitter *e, const Stmt *stmt) {
    const char *type = ir_type(stmt->value->type), *value = emit_expression(e, stmt->value);
    unsigned dispatch = new_label(e), end = number_of(e, stmt->label);
    Text cases = {.arena = e->arena};
    emit_jump(e, dispatch);
    emit_statements(e, stmt->body);
    emit_jump(e, end);
    emit_label(e, dispatch);
    for (size_t i = 0; i < stmt->cases.count; i++)
        text_add(&cases, " %s %s, label %%.%u", type,
                 emit_expression(e, stmt->cases.items[i].value),
                 number_of(e, stmt->cases.items[i].label));
    emit(e, NULL, "switch %s %s, label %%.%u [%s]", type, value,
         stmt->fallback ? number_of(e, stmt->fallback) : end, text_string(&cases));
    e->body->label = 0;
    emit_label(e, end);
}

/* Metadata for the branch back. */
static const char *unroll_hint(Emitter *e, int count) {
    if (!count) return "";
    const char *how = count == UNROLL_FULLY ? "enable\"" : "disable\"";
    if (count > 1) how = format(e->arena, "count\", i32 %d", count);
    unsigned node =
        add_metadata(e, "distinct !{!%u, !{!\"llvm.loop.unroll.%s}}", e->node_count, how);
    return format(e->arena, ", !llvm.loop !%u", node);
}

static void emit_loop_test(Emitter *e, const Stmt *loop) {
    unsigned stay = new_label(e);
    emit_branch(e, loop->value, stay, number_of(e, loop->label));
    emit_label(e, stay);
}

static void emit_loop(Emitter *e, const Stmt *loop) {
    unsigned top = new_label(e);
    emit_label(e, top);
    if (loop->value && !loop->tests_last) emit_loop_test(e, loop);
    emit_statements(e, loop->body);
    emit_label(e, number_of(e, loop->again));
    if (loop->step) emit_expression(e, loop->step);
    if (loop->tests_last) emit_loop_test(e, loop);
    emit(e, loop->at, "br label %%.%u%s", top, unroll_hint(e, loop->unroll));
    e->body->label = 0;
    emit_label(e, number_of(e, loop->label));
}

/* Without a value, a function that should have one gives zero. */
void emit_return(Emitter *e, const Token *at, const Expr *value, const Stmt *cleanups) {
    const Type *type = e->body->func->type->base;
    const char *result = "zeroinitializer";
    if (value && type->kind == TYPE_RECORD)
        emit_construction(e, at, natural_place("%.result", type), value);
    else if (value)
        result = emit_expression(e, value);
    emit_statements(e, cleanups);
    if (is_scalar(type))
        emit(e, NULL, "ret %s %s", ir_type(type), result);
    else
        emit(e, NULL, "ret void");
    e->body->label = 0;
}

void emit_statements(Emitter *e, const Stmt *first) {
    for (const Stmt *stmt = first; stmt; stmt = stmt->next) {
        const Token *outer =
            move_position(e, stmt->kind == STMT_VARIABLE ? stmt->var->at : stmt->at);
        switch (stmt->kind) {
        case STMT_EXPRESSION: emit_expression(e, stmt->value); break;
        case STMT_VARIABLE: emit_initials(e, stmt->var); break;
        case STMT_IF: emit_if(e, stmt); break;
        case STMT_SWITCH: emit_switch(e, stmt); break;
        case STMT_LOOP: emit_loop(e, stmt); break;
        case STMT_LABEL: emit_label(e, number_of(e, stmt->label)); break;
        case STMT_JUMP:
            emit_statements(e, stmt->body);
            emit(e, stmt->at, "br label %%.%u", number_of(e, stmt->label));
            e->body->label = 0;
            break;
        case STMT_RETURN: emit_return(e, stmt->at, stmt->value, stmt->body); break;
        case STMT_ASSEMBLY: emit_assembly(e, stmt->at, stmt->assembly); break;
        }
        e->at = outer;
    }
}
