/* Writes instructions and blocks, and spells types. */
#include "emit.h"

/* The older LLVMs have no bfloat for a GPU, so that is an i16. */
const char *ir_type(const Type *type) {
    static const char *const integers[] = {
        [1] = "i8", [2] = "i16", [4] = "i32", [8] = "i64", [16] = "i128"};
    switch (type->kind) {
    case TYPE_VOID: return "void";
    case TYPE_BOOL: return "i1";
    case TYPE_INTEGER: return integers[type->size];
    case TYPE_FLOAT:
        if (is_narrow(type)) return is_bfloat(type) ? "i16" : "half";
        return type->size == 4 ? "float" : "double";
    default: return "ptr";
    }
}

const char *ir_result_type(const Type *type) { return is_scalar(type) ? ir_type(type) : "void"; }

/* A struct is just bytes, so that its layout is ours alone. The braces tell it from an array. */
const char *ir_memory_type(Emitter *e, const Type *type) {
    if (is_variable_length(type)) return ir_memory_type(e, type->base);
    if (type->kind == TYPE_ARRAY)
        return format(e->arena, "[%" PRId64 " x %s]", type->length < 0 ? 0 : type->length,
                      ir_memory_type(e, type->base));
    if (type->kind == TYPE_RECORD || type->size > 8)
        return format(e->arena, "{[%" PRIu64 " x i8]}", type_size(type));
    return type->size <= 1 ? "i8" : ir_type(type);
}

const char *ir_quoted(Emitter *e, const char *bytes, size_t length) {
    char *quoted = NEW(e->arena, char, 3 * length + 3), *at = quoted;
    *at++ = '"';
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte >= ' ' && byte < 127 && byte != '"' && byte != '\\') {
            *at++ = (char)byte;
        } else {
            *at++ = '\\';
            *at++ = "0123456789ABCDEF"[byte >> 4];
            *at++ = "0123456789ABCDEF"[byte & 15];
        }
    }
    *at = '"';
    return quoted;
}

const char *ir_string(Emitter *e, const char *text) { return ir_quoted(e, text, strlen(text)); }

unsigned new_label(Emitter *e) { return ++e->body->numbered; }

void emit_label(Emitter *e, unsigned label) {
    if (e->body->label)
        text_add(&e->body->code, "  br label %%.%u\n.%u:\n", label, label);
    else
        text_add(&e->body->code, ".%u:\n", label);
    e->body->label = label;
}

void emit_jump(Emitter *e, unsigned label) {
    if (e->body->label) text_add(&e->body->code, "  br label %%.%u\n", label);
    e->body->label = 0;
}

static void open_block(Emitter *e) {
    if (!e->body->label) emit_label(e, new_label(e)); /* for code that nothing reaches */
}

static void finish_instruction(Emitter *e, const Token *at, const char *pattern, va_list args) {
    Text *code = &e->body->code;
    text_add_list(code, pattern, args);
    if (!at) at = e->at;
    if (at) {
        gj_frame position = position_of(at);
        text_add(code, ", !dbg !DILocation(line: %d, column: %d, scope: !%u)",
                 position.line > 0 ? position.line : 0,
                 position.column > UINT16_MAX ? 0 : position.column,
                 scope_node_for(e, position.file));
    }
    text_bytes(code, "\n", 1);
}

const Token *move_position(Emitter *e, const Token *at) {
    const Token *outer = e->at;
    if (e->unit->places_all && at) e->at = at;
    return outer;
}

void emit(Emitter *e, const Token *at, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    open_block(e);
    text_bytes(&e->body->code, "  ", 2);
    finish_instruction(e, at, pattern, args);
    va_end(args);
}

const char *emit_value(Emitter *e, const Token *at, const char *pattern, ...) {
    Text *code = &e->body->code;
    open_block(e);
    size_t start = code->length + strlen("  ");
    text_add(code, "  %%.%u = ", ++e->body->numbered);
    const char *name =
        copy_bytes(e->arena, code->data + start, code->length - start - strlen(" = "));
    va_list args;
    va_start(args, pattern);
    finish_instruction(e, at, pattern, args);
    va_end(args);
    return name;
}

const char *emit_local(Emitter *e, const char *name, const Type *type, unsigned align) {
    const char *numbered = format(e->arena, "%s.%u", name, ++e->body->numbered);
    const char *address = format(e->arena, "%%%s", ir_string(e, numbered));
    text_add(&e->body->locals, "  %s = alloca %s, align %zu\n", address, ir_memory_type(e, type),
             max_size(align, type_align(type)));
    return address;
}
