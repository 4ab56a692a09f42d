/* Writes the module: the kernels, what they reach, and the debug information that names lines. */
#include "syntax.h"

enum { UNIT_NODE, FLAG_NODE, SIGNATURE_NODE, FIRST_FREE_NODE };

void start_module(Front *f) {
    Output *out = &f->out;
    out->variables.arena = out->declarations.arena = out->metadata.arena = f->arena;
    out->symbols.arena = out->declared.arena = out->file_nodes.arena = f->arena;
    out->node_count = FIRST_FREE_NODE;
}

unsigned add_metadata(Front *f, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    text_add(&f->out.metadata, "!%u = ", f->out.node_count);
    text_add_list(&f->out.metadata, pattern, args);
    text_add(&f->out.metadata, "\n");
    va_end(args);
    return f->out.node_count++;
}

static const char *quoted(Front *f, const char *text) { return ir_quoted(f, text, strlen(text)); }

static unsigned file_node(Front *f, const char *path) {
    unsigned *node = map_get_name(&f->out.file_nodes, path, strlen(path));
    if (node) return *node;
    map_put_name(&f->out.file_nodes, path, strlen(path), node = NEW(f->arena, unsigned, 1));
    return *node = add_metadata(f, "!DIFile(filename: %s, directory: \"\")", quoted(f, path));
}

unsigned scope_node_for(Front *f, const char *path) {
    const Func *func = f->body.func;
    if (equal(path, f->body.path)) return func->scope_node;
    return add_metadata(f, "!DILexicalBlockFile(scope: !%u, file: !%u, discriminator: 0)",
                        func->scope_node, file_node(f, path));
}

/* Only what the host looks up keeps its plain name, so nothing else can clash with the runtime. */
const char *unique_symbol(Front *f, const char *name, bool keep_if_free) {
    if (!keep_if_free || map_get_name(&f->out.symbols, name, strlen(name)))
        name = format(f->arena, "%s.%zu", name, f->out.symbols.count);
    map_put_name(&f->out.symbols, name, strlen(name), f);
    return format(f->arena, "@%s", quoted(f, name));
}

void declare_external(Front *f, const char *name, const char *declaration) {
    if (map_get_name(&f->out.declared, name, strlen(name))) return;
    map_put_name(&f->out.declared, name, strlen(name), f);
    text_add(&f->out.declarations, "declare %s\n", declaration);
}

static const char *param_name(Front *f, const Func *func, size_t index) {
    const char *name = func->type->params.items[index]->name;
    return *name ? format(f->arena, "%%%s", quoted(f, name))
                 : format(f->arena, "%%.param%zu", index);
}

static void list_pointers(Front *f, Text *list, const Type *type, uint64_t offset,
                          const char *path) {
    if (type->kind == TYPE_POINTER) text_add(list, " %" PRIu64 "=%s", offset, path + 1);
    for (int64_t i = 0; type->kind == TYPE_ARRAY && !is_arithmetic(type->base) &&
                        i < type->length && i < 16 && list->length < 4096;
         i++)
        list_pointers(f, list, type->base, offset + (uint64_t)i * type_size(type->base),
                      format(f->arena, "%s[%d]", path, (int)i));
    for (size_t i = 0; type->kind == TYPE_RECORD && i < type->layout->members.count; i++) {
        const Member *member = &type->layout->members.items[i];
        list_pointers(f, list, member->type, offset + member->offset,
                      member->name ? format(f->arena, "%s.%s", path, member->name->text) : path);
    }
}

/* What the host needs to check an argument, and what __restrict__ promises. That promise is one
 * thread's, so with barriers it holds only for what no thread writes. */
static void add_kernel_attributes(Front *f, Text *text, const Type *type) {
    Text pointers = {.arena = f->arena};
    if (type->kind == TYPE_RECORD && type_size(type) <= 1 << 15)
        list_pointers(f, &pointers, type, 0, "");
    if (pointers.length) text_add(text, " \"gj.pointers\"=%s", quoted(f, pointers.data));
    if (type->kind == TYPE_RECORD)
        text_add(text, " byval(%s) align %u", ir_memory_type(f, type), type_align(type));
    if (type->qualifiers & QUALIFIER_RESTRICT && type->kind == TYPE_POINTER &&
        (!f->out.has_barrier || type->base->qualifiers & QUALIFIER_CONST))
        text_add(text, " noalias");
    if (is_integer(type)) text_add(text, type->is_unsigned ? " zeroext" : " signext");
    text_add(text, " \"gj.type\"=%s", quoted(f, type_name(f, unqualified(f, type))));
}

static bool holds_pointer(const Type *type) {
    if (type->kind == TYPE_ARRAY) return holds_pointer(type->base);
    for (size_t i = 0; type->kind == TYPE_RECORD && i < type->layout->members.count; i++)
        if (holds_pointer(type->layout->members.items[i].type)) return true;
    return type->kind == TYPE_POINTER;
}

/* The host compares only the pointers that are arguments. Another pointer, or a variable, could be
 * a second name for one of their arrays. */
static bool has_other_names(const Front *f, const Func *func) {
    for (size_t i = 0; i < func->type->params.count; i++) {
        const Type *param = func->type->params.items[i]->type;
        if (holds_pointer(param->kind == TYPE_POINTER ? param->base : param)) return true;
    }
    for (size_t i = 0; i < f->device_variables.count; i++) {
        const Var *var = f->device_variables.items[i];
        if (var->storage != IN_CONSTANT || holds_pointer(var->type)) return true;
    }
    return false;
}

static const char *signature_of(Front *f, const Func *func) {
    const Type *type = func->type;
    bool is_disjoint = func->is_disjoint && !has_other_names(f, func);
    Text params = {.arena = f->arena};
    if (type->base->kind == TYPE_RECORD) text_add(&params, ", ptr %%.result");
    for (size_t i = 0; i < type->params.count; i++) {
        const Type *param = type->params.items[i]->type;
        text_add(&params, ", %s", ir_type(param));
        if (is_disjoint) param = qualified(f, param, QUALIFIER_RESTRICT);
        if (func->is_kernel) add_kernel_attributes(f, &params, param);
        text_add(&params, " %s", param_name(f, func, i));
    }
    if (type->is_variadic) text_add(&params, ", ptr %%.varargs");
    return format(f->arena, "%s %s(%s)", is_scalar(type->base) ? type->base->ir : "void",
                  func->symbol, params.length ? params.data + 2 : "");
}

const char *symbol_of_function(Front *f, const Token *at, Func *func) {
    if (func->symbol) return func->symbol;
    if (func->body || func->pattern) {
        const char *name =
            func->space ? format(f->arena, "%s::%s", func->space, func->name) : func->name;
        func->symbol = unique_symbol(f, name, func->is_kernel);
        PUSH(f->arena, f->out.functions, func);
    } else if (after_prefix(func->name, "__nv_") || after_prefix(func->name, "gpu_")) {
        func->symbol =
            format(f->arena, "@%s", quoted(f, func->name)); /* libdevice's, or the runtime's */
        declare_external(f, func->name, signature_of(f, func));
    } else {
        if (at->name->broken) unknown_name(f, at, "name");
        error_at(f, at, "undefined function '%s': it is declared, but has no body in this source",
                 func->name);
    }
    return func->symbol;
}

static void check_kernel(Front *f, const Func *func) {
    if (func->type->base->kind != TYPE_VOID) error_at(f, func->at, "a kernel must return void");
    if (func->type->is_variadic) error_at(f, func->at, "a kernel cannot take variable arguments");
}

static void receive_params(Front *f, const Func *func) {
    for (size_t i = 0; i < func->type->params.count; i++) {
        Var *param = func->type->params.items[i];
        const char *value = param_name(f, func, i);
        require_complete(f, param->at, param->type);
        param->owner = func;
        param->address =
            param->type->kind == TYPE_RECORD ? value : emit_local(f, param->name, param->type, 0);
        if (param->address != value)
            emit_store(f, NULL, natural_place(param->address, param->type), value);
    }
}

/* A built-in needs a body only when its address is taken. */
static void emit_pattern_body(Front *f, Func *func) {
    if (func->type->is_variadic)
        error_at(f, func->at, "the address of %s cannot be taken", func->name);
    Expr call = {EXPR_CALL, .type = func->type->base, func->at, .func = func};
    for (size_t i = 0; i < func->type->params.count; i++) {
        Expr *arg = variable_expr(f, func->at, func->type->params.items[i]);
        PUSH(f->arena, call.args, arg);
    }
    emit_return(f, func->at, &call);
}

static void compile_function(Front *f, Func *func) {
    gj_frame position = position_of(func->at);
    f->body = (Body){.func = func, .path = position.file, .numbered = 1, .label = 1};
    f->body.locals.arena = f->body.code.arena = f->body.labels.arena = f->arena;
    unsigned file = file_node(f, position.file);
    func->scope_node =
        add_metadata(f,
                     "distinct !DISubprogram(name: %s, scope: !%u, file: !%u, line: %d, type: !%d, "
                     "spFlags: DISPFlagDefinition, unit: !%d)",
                     quoted(f, func->name), file, file, position.line > 0 ? position.line : 0,
                     SIGNATURE_NODE, UNIT_NODE);
    if (func->is_kernel) check_kernel(f, func);
    if (func->type->base->kind != TYPE_VOID) require_complete(f, func->at, func->type->base);
    f->space = func->space;
    f->in_builtin = func->is_builtin;
    size_t scope = open_scope(f);
    receive_params(f, func);
    if (func->pattern)
        emit_pattern_body(f, func);
    else
        emit_statements(f, parse_body(f, func));
    close_scope(f, scope);
    if (f->body.label) emit_return(f, NULL, NULL);
    func->locals = f->body.locals;
    func->code = f->body.code;
    f->in_builtin = false;
    f->body.func = NULL;
}

static void write_function(Front *f, const Func *func) {
    Text *ir = &f->result.ir;
    text_add(ir, "\ndefine %s %s", func->is_kernel ? "ptx_kernel" : "internal",
             signature_of(f, func));
    if (func->never_inline && !func->always_inline) text_add(ir, " noinline");
    if (func->is_disjoint) text_add(ir, " \"gj.streaming\"");
    if (func->launch_bounds[0])
        text_add(ir, " \"nvvm.maxntid\"=\"%" PRIu64 "\"", func->launch_bounds[0]);
    if (func->launch_bounds[1])
        text_add(ir, " \"nvvm.minctasm\"=\"%" PRIu64 "\"", func->launch_bounds[1]);
    text_add(ir, " !dbg !%u {\n.1:\n%s%s}\n", func->scope_node, text_string(&func->locals),
             text_string(&func->code));
}

void emit_module(Front *f) {
    Output *out = &f->out;
    for (size_t i = 0; i < f->kernels.count; i++)
        symbol_of_function(f, f->kernels.items[i]->at, f->kernels.items[i]);
    for (size_t i = 0; i < f->device_variables.count; i++)
        address_of_global(f, f->device_variables.items[i]->at, f->device_variables.items[i]);
    for (size_t functions = 0, globals = 0;
         functions < out->functions.count || globals < out->globals.count;) {
        if (functions < out->functions.count)
            compile_function(f, out->functions.items[functions++]);
        else
            emit_global(f, out->globals.items[globals++]);
    }
    Text *ir = &f->result.ir;
    unsigned file = file_node(f, f->unit->name);
    size_t bytes = out->variables.length + out->declarations.length + out->metadata.length;
    for (size_t i = 0; i < out->functions.count; i++)
        bytes +=
            out->functions.items[i]->code.length + out->functions.items[i]->locals.length + 1024;
    text_reserve(ir, bytes + 1024);
    text_add(ir, "target triple = \"nvptx64-nvidia-cuda\"\n\n%s%s", text_string(&out->variables),
             text_string(&out->declarations));
    for (size_t i = 0; i < out->functions.count; i++) write_function(f, out->functions.items[i]);
    text_add(
        ir,
        "\n!llvm.dbg.cu = !{!%d}\n!llvm.module.flags = !{!%d}\n"
        "!%d = distinct !DICompileUnit(language: DW_LANG_C99, file: !%u, emissionKind: LineTablesOnly)\n"
        "!%d = !{i32 2, !\"Debug Info Version\", i32 3}\n!%d = !DISubroutineType(types: !{})\n%s",
        UNIT_NODE, FLAG_NODE, UNIT_NODE, file, FLAG_NODE, SIGNATURE_NODE,
        text_string(&out->metadata));
}
