/* Writes the module: the kernels, what they reach, and the debug information that names lines. */
#include "emit.h"

unsigned add_metadata(Emitter *e, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    text_add(&e->metadata, "!%u = ", e->node_count);
    text_add_list(&e->metadata, pattern, args);
    text_add(&e->metadata, "\n");
    va_end(args);
    return e->node_count++;
}

unsigned file_node(Emitter *e, const char *path) {
    unsigned *node = map_get_name(&e->file_nodes, path, strlen(path));
    if (node) return *node;
    map_put_name(&e->file_nodes, path, strlen(path), node = NEW(e->arena, unsigned, 1));
    return *node = add_metadata(e, "!DIFile(filename: %s, directory: \"\")", ir_string(e, path));
}

unsigned scope_node_for(Emitter *e, const char *path) {
    if (equal(path, e->body->path)) return e->body->scope_node;
    return add_metadata(e, "!DILexicalBlockFile(scope: !%u, file: !%u, discriminator: 0)",
                        e->body->scope_node, file_node(e, path));
}

/* Only what the host looks up keeps its plain name, so nothing else can clash with the runtime. */
const char *unique_symbol(Emitter *e, const char *name, bool keep_if_free) {
    if (!keep_if_free || map_get_name(&e->taken, name, strlen(name)))
        name = format(e->arena, "%s.%zu", name, e->taken.count);
    map_put_name(&e->taken, name, strlen(name), e);
    return format(e->arena, "@%s", ir_string(e, name));
}

void declare_external(Emitter *e, const char *declaration) {
    const char *name = strchr(declaration, '@') + 1;
    name += *name == '"';
    size_t length = strcspn(name, "\"(");
    if (map_get_name(&e->declared, name, length)) return;
    map_put_name(&e->declared, name, length, e);
    text_add(&e->declarations, "declare %s\n", declaration);
}

static Text module_text(Emitter *e, const char *name) {
    Text ir = {.arena = e->arena};
    unsigned file = file_node(e, name);
    size_t bytes = e->variables.length + e->declarations.length + e->metadata.length;
    for (size_t i = 0; i < e->bodies.count; i++)
        bytes += e->bodies.items[i]->code.length + e->bodies.items[i]->locals.length + 1024;
    text_reserve(&ir, bytes + 1024);
    text_add(&ir, IR_LAYOUT_LINE "target triple = \"nvptx64-nvidia-cuda\"\n\n%s%s",
             text_string(&e->variables), text_string(&e->declarations));
    for (size_t i = 0; i < e->bodies.count; i++) add_function_text(e, e->bodies.items[i], &ir);
    text_add(
        &ir,
        "\n!llvm.dbg.cu = !{!%d}\n!llvm.module.flags = !{!%d}\n"
        "!%d = distinct !DICompileUnit(language: DW_LANG_C99, file: !%u, emissionKind: LineTablesOnly)\n"
        "!%d = !{i32 2, !\"Debug Info Version\", i32 3}\n!%d = !DISubroutineType(types: !{})\n%s",
        UNIT_NODE, FLAG_NODE, UNIT_NODE, file, FLAG_NODE, SIGNATURE_NODE,
        text_string(&e->metadata));
    return ir;
}

Text emit_module(Arena *arena, const Unit *unit, Funcs kernels, Vars device_variables) {
    Emitter e = {.arena = arena,
                 .unit = unit,
                 .device_variables = device_variables,
                 .node_count = FIRST_FREE_NODE};
    e.variables.arena = e.declarations.arena = e.metadata.arena = arena;
    e.symbols.arena = e.taken.arena = e.declared.arena = e.file_nodes.arena = arena;
    for (size_t i = 0; i < kernels.count; i++) symbol_of_function(&e, kernels.items[i]);
    for (size_t i = 0; i < device_variables.count; i++)
        address_of_global(&e, device_variables.items[i]);
    for (size_t bodies = 0, globals = 0; bodies < e.bodies.count || globals < e.globals.count;) {
        if (bodies < e.bodies.count)
            emit_body(&e, e.bodies.items[bodies++]);
        else
            emit_global(&e, e.globals.items[globals++]);
    }
    return module_text(&e, unit->name);
}
