/* Writes a function: its signature, with what the host needs to know of a kernel, and its body. */
#include "emit.h"

static const char *param_name(Emitter *e, const Func *func, size_t index) {
    const char *name = func->type->params.items[index]->name;
    return *name ? format(e->arena, "%%%s", ir_string(e, name))
                 : format(e->arena, "%%.param%zu", index);
}

static void list_pointers(Emitter *e, Text *list, const Type *type, uint64_t offset,
                          const char *path) {
    if (type->kind == TYPE_POINTER) text_add(list, " %" PRIu64 "=%s", offset, path + 1);
    for (int64_t i = 0; type->kind == TYPE_ARRAY && !is_arithmetic(type->base) &&
                        i < type->length && i < 16 && list->length < 4096;
         i++)
        list_pointers(e, list, type->base, offset + (uint64_t)i * type_size(type->base),
                      format(e->arena, "%s[%d]", path, (int)i));
    for (size_t i = 0; type->kind == TYPE_RECORD && i < type->layout->members.count; i++) {
        const Member *member = &type->layout->members.items[i];
        list_pointers(e, list, member->type, offset + member->offset,
                      member->name ? format(e->arena, "%s.%s", path, member->name->text) : path);
    }
}

enum { LONGEST_LAYOUT = 1 << 14 };

/* Each run of floats or doubles, as offset:bytes:width. */
static void list_reals(Text *list, const Type *type, uint64_t offset) {
    const Type *number = type;
    while (number->kind == TYPE_ARRAY) number = number->base;
    if (number->kind == TYPE_FLOAT && !is_narrow(number))
        text_add(list, " %" PRIu64 ":%" PRIu64 ":%" PRIu64, offset, type_size(type),
                 min_size(type_size(number), 8));
    for (int64_t i = 0; type->kind == TYPE_ARRAY && number->kind == TYPE_RECORD &&
                        i < type->length && list->length < LONGEST_LAYOUT;
         i++)
        list_reals(list, type->base, offset + (uint64_t)i * type_size(type->base));
    for (size_t i = 0; type->kind == TYPE_RECORD && i < type->layout->members.count; i++)
        list_reals(list, type->layout->members.items[i].type,
                   offset + type->layout->members.items[i].offset);
}

static void add_layout(Emitter *e, Text *text, const Type *type) {
    Text reals = {.arena = e->arena};
    if (type->kind == TYPE_POINTER) type = type->base;
    if (!is_complete(type)) return;
    list_reals(&reals, type, 0);
    if (reals.length < LONGEST_LAYOUT) text_add(text, " \"gj.reals\"=\"%s\"", text_string(&reals));
}

/* What the host needs to check an argument, and what __restrict__ promises. That promise is one
 * thread's, so with barriers it holds only for what no thread writes. */
static void add_kernel_attributes(Emitter *e, Text *text, const Type *type) {
    Text pointers = {.arena = e->arena};
    if (type->kind == TYPE_RECORD && type_size(type) <= 1 << 15)
        list_pointers(e, &pointers, type, 0, "");
    if (pointers.length) text_add(text, " \"gj.pointers\"=%s", ir_string(e, pointers.data));
    if (type->kind == TYPE_RECORD)
        text_add(text, " byval(%s) align %u", ir_memory_type(e, type), type_align(type));
    if (type->qualifiers & QUALIFIER_RESTRICT && type->kind == TYPE_POINTER &&
        (!e->has_barrier || type->base->qualifiers & QUALIFIER_CONST))
        text_add(text, " noalias");
    if (is_integer(type)) text_add(text, type->is_unsigned ? " zeroext" : " signext");
    if (e->unit->shows_reals) add_layout(e, text, type);
    if (is_bfloat(type)) text_add(text, " \"gj.bfloat\"");
    if (type->kind == TYPE_POINTER && type->base->qualifiers & QUALIFIER_CONST)
        text_add(text, " \"gj.readonly\"");
    if (type->kind == TYPE_POINTER && is_complete(type->base))
        text_add(text, " \"gj.element\"=\"%" PRIu64 "\"", type_size(type->base));
    text_add(text, " \"gj.type\"=%s",
             ir_string(e, type_name(e->arena, unqualified(e->arena, type))));
}

static bool holds_pointer(const Type *type) {
    if (type->kind == TYPE_ARRAY) return holds_pointer(type->base);
    for (size_t i = 0; type->kind == TYPE_RECORD && i < type->layout->members.count; i++)
        if (holds_pointer(type->layout->members.items[i].type)) return true;
    return type->kind == TYPE_POINTER;
}

/* The host compares only the pointers that are arguments. Another pointer, or a variable, could be
 * a second name for one of their arrays. */
static bool has_other_names(const Emitter *e, const Func *func) {
    for (size_t i = 0; i < func->type->params.count; i++) {
        const Type *param = func->type->params.items[i]->type;
        if (holds_pointer(param->kind == TYPE_POINTER ? param->base : param)) return true;
    }
    for (size_t i = 0; i < e->device_variables.count; i++) {
        const Var *var = e->device_variables.items[i];
        if (var->storage != IN_CONSTANT || holds_pointer(var->type)) return true;
    }
    return false;
}

static void add_param_list(Emitter *e, const Func *func, Text *ir) {
    const Type *type = func->type;
    bool is_disjoint = func->attributes.flags & IS_DISJOINT && !has_other_names(e, func);
    Text params = {.arena = e->arena};
    if (type->base->kind == TYPE_RECORD) text_add(&params, ", ptr %%.result");
    if (takes_self(func)) text_add(&params, ", ptr %%.this");
    for (size_t i = 0; i < type->params.count; i++) {
        const Type *param = type->params.items[i]->type;
        text_add(&params, ", %s", ir_type(param));
        if (is_disjoint) param = qualified(e->arena, param, QUALIFIER_RESTRICT);
        if (is_kernel(func)) add_kernel_attributes(e, &params, param);
        text_add(&params, " %s", param_name(e, func, i));
    }
    if (type->is_variadic) text_add(&params, ", ptr %%.varargs");
    text_add(ir, "(%s)", params.length ? params.data + strlen(", ") : "");
}

static void add_function_attributes(const Attributes *attributes, Text *ir) {
    const unsigned *bounds = attributes->launch_bounds, *cluster = attributes->cluster;
    if ((attributes->flags & (IS_NOINLINE | IS_FORCEINLINE)) == IS_NOINLINE)
        text_add(ir, " noinline");
    if (attributes->flags & IS_DISJOINT) text_add(ir, " \"gj.streaming\"");
    if (bounds[0]) text_add(ir, " \"nvvm.maxntid\"=\"%u\"", bounds[0]);
    if (bounds[1]) text_add(ir, " \"nvvm.minctasm\"=\"%u\"", bounds[1]);
    if (attributes->max_registers)
        text_add(ir, " \"nvvm.maxnreg\"=\"%u\"", attributes->max_registers);
    if (cluster[0])
        text_add(ir, " \"nvvm.cluster_dim\"=\"%u,%u,%u\"", cluster[0], cluster[1], cluster[2]);
}

/* It waits until all bodies are written, because a barrier in any changes what __restrict__ means.
 */
void add_function_text(Emitter *e, const Body *body, Text *ir) {
    const Func *func = body->func;
    text_add(ir, "\ndefine %s %s %s", is_kernel(func) ? "ptx_kernel" : "internal",
             ir_result_type(func->type->base), body->symbol);
    add_param_list(e, func, ir);
    add_function_attributes(&func->attributes, ir);
    text_add(ir, " !dbg !%u {\n.1:\n%s%s}\n", body->scope_node, text_string(&body->locals),
             text_string(&body->code));
}

const char *symbol_of_function(Emitter *e, const Func *func) {
    Body *body = map_get(&e->symbols, func);
    if (body) return body->symbol;
    body = NEW(e->arena, Body, 1);
    body->func = func;
    body->symbol = unique_symbol(e, func->full_name, is_kernel(func));
    map_put(&e->symbols, func, body);
    PUSH(e->arena, e->bodies, body);
    return body->symbol;
}

static void receive_params(Emitter *e, const Func *func) {
    if (func->self)
        emit_store(e, NULL, place_of_variable(e, func->self),
                   takes_self(func) ? "%.this" : "%.result");
    for (size_t i = 0; i < func->type->params.count; i++) {
        Var *param = func->type->params.items[i];
        const char *value = param_name(e, func, i);
        if (param->type->kind == TYPE_RECORD)
            map_put(&e->body->addresses, param, (void *)value);
        else
            emit_store(e, NULL, place_of_variable(e, param), value);
    }
}

/* An intrinsic needs a body only when its address is taken. */
static void emit_intrinsic_body(Emitter *e, const Func *func) {
    Expr call = {.kind = EXPR_CALL, .type = func->type->base, .at = func->at, .func = (Func *)func};
    for (size_t i = 0; i < func->type->params.count; i++) {
        Var *param = func->type->params.items[i];
        Expr arg = {.kind = EXPR_VARIABLE, .type = param->type, .at = func->at, .var = param};
        PUSH(e->arena, call.args, COPY_OF(e->arena, Expr, &arg));
    }
    emit_return(e, func->at, &call, NULL);
}

void emit_body(Emitter *e, Body *body) {
    const Func *func = body->func;
    gj_frame position = position_of(func->at);
    unsigned file = file_node(e, position.file);
    e->body = body;
    body->path = position.file;
    body->numbered = body->label = 1;
    body->locals.arena = body->code.arena = body->addresses.arena = body->labels.arena = e->arena;
    body->scope_node =
        add_metadata(e,
                     "distinct !DISubprogram(name: %s, scope: !%u, file: !%u, line: %d, type: !%d, "
                     "spFlags: DISPFlagDefinition, unit: !%d)",
                     ir_string(e, name_in_traces(func)), file, file,
                     position.line > 0 ? position.line : 0, SIGNATURE_NODE, UNIT_NODE);
    receive_params(e, func);
    if (is_intrinsic(func))
        emit_intrinsic_body(e, func);
    else
        emit_statements(e, func->statements);
    if (body->label) emit_return(e, NULL, NULL, NULL);
}
