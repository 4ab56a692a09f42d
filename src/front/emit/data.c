/* Writes variables that live outside any frame: bytes, with addresses among them. */
#include "emit.h"

static int space_number(const Var *var) {
    if (var->storage == IN_SHARED) return 3;
    return var->storage == IN_CONSTANT ? 4 : 1;
}

const char *address_of_global(Emitter *e, Var *var) {
    const char *symbol = map_get(&e->symbols, var);
    if (!symbol) {
        symbol = unique_symbol(e, var->full_name, var->is_exported);
        map_put(&e->symbols, var, (void *)symbol);
        PUSH(e->arena, e->globals, var);
    }
    return format(e->arena, "addrspacecast (ptr addrspace(%d) %s to ptr)", space_number(var),
                  symbol);
}

static const char *linked_address(Emitter *e, const Object *object, Link link) {
    int64_t offset = 0;
    memcpy(&offset, object->bytes + link.offset, sizeof offset);
    const char *address = link.target->func ? symbol_of_function(e, link.target->func)
                                            : address_of_global(e, link.target->var);
    return offset ? format(e->arena, "getelementptr (i8, ptr %s, i64 %" PRId64 ")", address, offset)
                  : address;
}

typedef struct DataFields {
    Text types, values;
} DataFields;

static void add_data_field(DataFields *fields, const char *type, const char *value) {
    const char *comma = fields->types.length ? ", " : "";
    text_add(&fields->types, "%s%s", comma, type);
    text_add(&fields->values, "%s%s %s", comma, type, value);
}

/* Without bytes, zeros. */
static void add_data_bytes(Emitter *e, DataFields *fields, const uint8_t *bytes, uint64_t count) {
    if (!count) return;
    const char *value = bytes ? format(e->arena, "c%s", ir_quoted(e, (const char *)bytes, count))
                              : "zeroinitializer";
    add_data_field(fields, format(e->arena, "[%" PRIu64 " x i8]", count), value);
}

/* The type and the value. */
static const char *initial_value(Emitter *e, const Var *var) {
    const Object *object = var->contents;
    uint64_t size = type_size(var->type), done = 0;
    if (var->text)
        return format(e->arena, "[%" PRIu64 " x i8] c%s", size, ir_quoted(e, var->text, size));
    if (!object->length)
        return format(e->arena, "%s zeroinitializer", ir_memory_type(e, var->type));
    DataFields fields = {.types = {.arena = e->arena}, .values = {.arena = e->arena}};
    for (uint64_t word = 0; object->links && word * 8 < object->length; word++) {
        Link link = object->links[word];
        if (!link.target) continue;
        add_data_bytes(e, &fields, object->bytes + done, link.offset - done);
        add_data_field(&fields, "ptr", linked_address(e, object, link));
        done = link.offset + 8;
    }
    add_data_bytes(e, &fields, object->bytes + done, object->length - done);
    add_data_bytes(e, &fields, NULL, size - object->length);
    return format(e->arena, "<{%s}> <{%s}>", fields.types.data, fields.values.data);
}

void emit_global(Emitter *e, const Var *var) {
    bool is_shared = var->storage == IN_SHARED, is_dynamic = is_shared && !var->is_defined;
    bool is_fixed =
        (var->text || is_unchanging(var->type)) && var->storage != IN_CONSTANT && !is_shared;
    const char *linkage = var->is_exported ? "" : "internal ";
    const char *value = is_shared ? format(e->arena, "%s%s", ir_memory_type(e, var->type),
                                           is_dynamic ? "" : " undef")
                                  : initial_value(e, var);
    size_t align = max_size(var->align, type_align(var->type));
    /* Shared arrays are often read as float4, and CUDA's happen to allow it. */
    if (is_shared && var->type->kind == TYPE_ARRAY) align = max_size(align, 16);
    text_add(&e->variables, "%s = %saddrspace(%d) %s %s, align %zu\n",
             (const char *)map_get(&e->symbols, var), is_dynamic ? "external " : linkage,
             space_number(var), is_fixed ? "constant" : "global", value, align);
}
