/* Writes inline PTX. */
#include "emit.h"

/* From GCC's notation to LLVM's. */
static const char *assembly_text(Emitter *e, const char *text) {
    Text out = {.arena = e->arena};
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
    return ir_quoted(e, text_string(&out), out.length);
}

typedef struct AssemblyCall {
    Text constraints, inputs, result;
} AssemblyCall;

static void add_input(Emitter *e, AssemblyCall *a, const Operand *operand, const char *constraint) {
    const char *value = emit_expression(e, operand->value);
    text_add(&a->constraints, ",%s", constraint);
    text_add(&a->inputs, "%s%s %s", a->inputs.length ? ", " : "", ir_type(operand->type), value);
}

void emit_assembly(Emitter *e, const Token *at, const InlineAssembly *assembly) {
    AssemblyCall a = {.constraints = {.arena = e->arena},
                      .inputs = {.arena = e->arena},
                      .result = {.arena = e->arena}};
    Operands outputs = assembly->outputs, inputs = assembly->inputs;
    for (size_t i = 0; i < outputs.count; i++) {
        text_add(&a.constraints, ",=%s", outputs.items[i].constraint);
        text_add(&a.result, "%s%s", i ? ", " : "", ir_type(outputs.items[i].type));
    }
    for (size_t i = 0; i < inputs.count; i++)
        add_input(e, &a, &inputs.items[i], inputs.items[i].constraint);
    for (size_t i = 0; i < outputs.count; i++)
        if (outputs.items[i].value) add_input(e, &a, &outputs.items[i], format(e->arena, "%zu", i));
    if (assembly->touches_memory) text_add(&a.constraints, ",~{memory}");
    const char *type = outputs.count ? a.result.data : "void";
    if (outputs.count > 1) type = format(e->arena, "{%s}", type);
    const char *call =
        format(e->arena, "call %s asm %s%s, \"%s\"(%s)", type,
               assembly->is_volatile || !outputs.count ? "sideeffect " : "",
               assembly_text(e, assembly->text), a.constraints.length ? a.constraints.data + 1 : "",
               text_string(&a.inputs));
    e->has_barrier = true; /* it may be one */
    if (!outputs.count) emit(e, at, "%s", call);
    const char *result = outputs.count ? emit_value(e, at, "%s", call) : NULL;
    for (size_t i = 0; i < outputs.count; i++) {
        e->operand = outputs.count > 1
                         ? emit_value(e, NULL, "extractvalue %s %s, %zu", type, result, i)
                         : result;
        emit_expression(e, outputs.items[i].store);
    }
}
