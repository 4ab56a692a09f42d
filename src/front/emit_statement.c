/* Writes statements, as blocks and branches. */
#include "syntax.h"

static unsigned number_of(Front *f, Label *label) {
    if (!label->number) label->number = new_label(f);
    return label->number;
}

static void emit_if(Front *f, const Stmt *stmt) {
    unsigned end = new_label(f);
    do {
        unsigned yes = new_label(f), no = new_label(f);
        emit_branch(f, stmt->value, yes, no);
        emit_label(f, yes);
        emit_statements(f, stmt->body);
        emit_jump(f, end);
        emit_label(f, no);
        stmt = stmt->otherwise;
    } while (stmt && stmt->kind == STMT_IF && !stmt->next);
    emit_statements(f, stmt);
    emit_label(f, end);
}

static void emit_switch(Front *f, const Stmt *stmt) {
    const char *type = stmt->value->type->ir, *value = emit_expression(f, stmt->value);
    unsigned dispatch = new_label(f), end = number_of(f, stmt->label);
    Text cases = {.arena = f->arena};
    emit_jump(f, dispatch);
    emit_statements(f, stmt->body);
    emit_jump(f, end);
    emit_label(f, dispatch);
    for (size_t i = 0; i < stmt->cases.count; i++)
        text_add(&cases, " %s %s, label %%.%u", type,
                 emit_expression(f, stmt->cases.items[i].value),
                 number_of(f, stmt->cases.items[i].label));
    emit(f, NULL, "switch %s %s, label %%.%u [%s]", type, value,
         stmt->fallback ? number_of(f, stmt->fallback) : end, text_string(&cases));
    f->body.label = 0;
    emit_label(f, end);
}

/* Metadata for the branch back. */
static const char *unroll_hint(Front *f, int count) {
    if (!count) return "";
    const char *how = count == UNROLL_FULLY ? "enable\"" : "disable\"";
    if (count > 1) how = format(f->arena, "count\", i32 %d", count);
    unsigned node =
        add_metadata(f, "distinct !{!%u, !{!\"llvm.loop.unroll.%s}}", f->out.node_count, how);
    return format(f->arena, ", !llvm.loop !%u", node);
}

static void emit_loop_test(Front *f, const Stmt *loop) {
    unsigned stay = new_label(f);
    emit_branch(f, loop->value, stay, number_of(f, loop->label));
    emit_label(f, stay);
}

static void emit_loop(Front *f, const Stmt *loop) {
    unsigned top = new_label(f);
    emit_label(f, top);
    if (loop->value && !loop->tests_last) emit_loop_test(f, loop);
    emit_statements(f, loop->body);
    emit_label(f, number_of(f, loop->again));
    if (loop->step) emit_expression(f, loop->step);
    if (loop->tests_last) emit_loop_test(f, loop);
    emit(f, NULL, "br label %%.%u%s", top, unroll_hint(f, loop->unroll));
    f->body.label = 0;
    emit_label(f, number_of(f, loop->label));
}

/* From GCC's notation to LLVM's. */
static const char *assembly_text(Front *f, const char *text) {
    Text out = {.arena = f->arena};
    for (; *text; text++) {
        int escaped = *text == '%' ? text[1] : 0;
        if (*text == '$')
            text_add(&out, "$$");
        else if (is_digit(escaped))
            text_add(&out, "$");
        else if (escaped == '=')
            text_add(&out, "${:uid}");
        else
            text_bytes(&out, text, 1);
        if (escaped == '=' || escaped == '%') text++;
    }
    return ir_quoted(f, text_string(&out), out.length);
}

typedef struct AssemblyCall {
    Text constraints, inputs, result;
} AssemblyCall;

static void add_input(Front *f, AssemblyCall *a, const Operand *operand, const char *constraint) {
    const char *value = emit_expression(f, operand->value);
    text_add(&a->constraints, ",%s", constraint);
    text_add(&a->inputs, "%s%s %s", a->inputs.length ? ", " : "", operand->type->ir, value);
}

static void emit_assembly(Front *f, const Token *at, const InlineAssembly *assembly) {
    AssemblyCall a = {{.arena = f->arena}, {.arena = f->arena}, {.arena = f->arena}};
    Operands outputs = assembly->outputs, inputs = assembly->inputs;
    for (size_t i = 0; i < outputs.count; i++) {
        text_add(&a.constraints, ",=%s", outputs.items[i].constraint);
        text_add(&a.result, "%s%s", i ? ", " : "", outputs.items[i].type->ir);
    }
    for (size_t i = 0; i < inputs.count; i++)
        add_input(f, &a, &inputs.items[i], inputs.items[i].constraint);
    for (size_t i = 0; i < outputs.count; i++)
        if (outputs.items[i].value) add_input(f, &a, &outputs.items[i], format(f->arena, "%zu", i));
    if (assembly->touches_memory) text_add(&a.constraints, ",~{memory}");
    const char *type = outputs.count ? a.result.data : "void";
    if (outputs.count > 1) type = format(f->arena, "{%s}", type);
    const char *call =
        format(f->arena, "call %s asm %s%s, \"%s\"(%s)", type,
               assembly->is_volatile || !outputs.count ? "sideeffect " : "",
               assembly_text(f, assembly->text), a.constraints.length ? a.constraints.data + 1 : "",
               text_string(&a.inputs));
    f->out.has_barrier = true; /* it may be one */
    if (!outputs.count) emit(f, at, "%s", call);
    const char *result = outputs.count ? emit_value(f, at, "%s", call) : NULL;
    for (size_t i = 0; i < outputs.count; i++) {
        outputs.items[i].held->text =
            outputs.count > 1 ? emit_value(f, NULL, "extractvalue %s %s, %zu", type, result, i)
                              : result;
        emit_expression(f, outputs.items[i].store);
    }
}

void emit_statements(Front *f, const Stmt *first) {
    for (const Stmt *stmt = first; stmt; stmt = stmt->next) {
        switch (stmt->kind) {
        case STMT_EXPRESSION: emit_expression(f, stmt->value); break;
        case STMT_VARIABLE: emit_initials(f, stmt->var); break;
        case STMT_IF: emit_if(f, stmt); break;
        case STMT_SWITCH: emit_switch(f, stmt); break;
        case STMT_LOOP: emit_loop(f, stmt); break;
        case STMT_LABEL: emit_label(f, number_of(f, stmt->label)); break;
        case STMT_JUMP: emit_jump(f, number_of(f, stmt->label)); break;
        case STMT_RETURN: emit_return(f, stmt->at, stmt->value); break;
        case STMT_ASSEMBLY: emit_assembly(f, stmt->at, stmt->assembly); break;
        }
    }
}
