/* Writes instructions and blocks. Every variable lives in memory; LLVM's SROA makes the registers.
 * Our own names are a dot and a number, which no C name can be. */
#include "syntax.h"

const char *ir_type(const Type *type) { return type->ir ? type->ir : "ptr"; }

/* A struct is just bytes, so that its layout is ours alone. The braces tell it from an array. */
const char *ir_memory_type(Front *f, const Type *type) {
    if (is_variable_length(type)) return ir_memory_type(f, type->base);
    if (type->kind == TYPE_ARRAY)
        return format(f->arena, "[%" PRId64 " x %s]", type->length < 0 ? 0 : type->length,
                      ir_memory_type(f, type->base));
    if (type->kind == TYPE_RECORD || type->size > 8)
        return format(f->arena, "{[%" PRIu64 " x i8]}", type_size(type));
    return type->size <= 1 ? "i8" : type->ir;
}

const char *ir_quoted(Front *f, const char *bytes, size_t length) {
    char *quoted = NEW(f->arena, char, 3 * length + 3), *at = quoted;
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

unsigned new_label(Front *f) { return ++f->body.numbered; }

void emit_label(Front *f, unsigned label) {
    if (f->body.label)
        text_add(&f->body.code, "  br label %%.%u\n.%u:\n", label, label);
    else
        text_add(&f->body.code, ".%u:\n", label);
    f->body.label = label;
}

void emit_jump(Front *f, unsigned label) {
    if (f->body.label) text_add(&f->body.code, "  br label %%.%u\n", label);
    f->body.label = 0;
}

static void open_block(Front *f) {
    if (!f->body.label) emit_label(f, new_label(f)); /* for code that nothing reaches */
}

static void finish_instruction(Front *f, const Token *at, const char *pattern, va_list args) {
    Text *code = &f->body.code;
    text_add_list(code, pattern, args);
    if (at) {
        gj_frame position = position_of(at);
        text_add(code, ", !dbg !DILocation(line: %d, column: %d, scope: !%u)",
                 position.line > 0 ? position.line : 0,
                 position.column > UINT16_MAX ? 0 : position.column,
                 scope_node_for(f, position.file));
    }
    text_bytes(code, "\n", 1);
}

void emit(Front *f, const Token *at, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    open_block(f);
    text_bytes(&f->body.code, "  ", 2);
    finish_instruction(f, at, pattern, args);
    va_end(args);
}

const char *emit_value(Front *f, const Token *at, const char *pattern, ...) {
    Text *code = &f->body.code;
    open_block(f);
    size_t start = code->length + strlen("  ");
    text_add(code, "  %%.%u = ", ++f->body.numbered);
    const char *name =
        copy_bytes(f->arena, code->data + start, code->length - start - strlen(" = "));
    va_list args;
    va_start(args, pattern);
    finish_instruction(f, at, pattern, args);
    va_end(args);
    return name;
}

const char *emit_local(Front *f, const char *name, const Type *type, unsigned align) {
    const char *numbered = format(f->arena, "%s.%u", name, ++f->body.numbered);
    const char *address = format(f->arena, "%%%s", ir_quoted(f, numbered, strlen(numbered)));
    text_add(&f->body.locals, "  %s = alloca %s, align %zu\n", address, ir_memory_type(f, type),
             max_size(align, type_align(type)));
    return address;
}

Place natural_place(const char *address, const Type *type) {
    return (Place){address, type, type_align(type), NULL};
}

Place place_within(Front *f, Place whole, uint64_t offset, const Type *type) {
    Place part = {whole.address, type, whole.align, NULL};
    if (!offset) return part;
    part.align = (unsigned)min_size(whole.align, offset & -offset);
    part.address = emit_value(f, NULL, "getelementptr inbounds i8, ptr %s, i64 %" PRIu64,
                              whole.address, offset);
    return part;
}

static const char *volatile_word(Place place) {
    return place.type->qualifiers & QUALIFIER_VOLATILE ? "volatile " : "";
}

/* LLVM assumes a scalar's natural alignment, and less text is quicker to write and to read. */
static const char *align_words(Front *f, Place place) {
    bool is_natural = !place.bit_field && place.align == place.type->size && place.align <= 8;
    return is_natural ? "" : format(f->arena, ", align %u", place.align);
}

static const char *load_as(Front *f, const Token *at, Place place, const char *type) {
    return emit_value(f, at, "load %s%s, ptr %s%s", volatile_word(place), type, place.address,
                      align_words(f, place));
}

static void store_as(Front *f, const Token *at, Place place, const char *type, const char *value) {
    emit(f, at, "store %s%s %s, ptr %s%s", volatile_word(place), type, value, place.address,
         align_words(f, place));
}

static const char *resize(Front *f, const char *value, unsigned from, unsigned to, bool is_signed) {
    if (from == to) return value;
    return emit_value(f, NULL, "%s i%u %s to i%u",
                      to < from   ? "trunc"
                      : is_signed ? "sext"
                                  : "zext",
                      from, value, to);
}

/* A bit-field is reached through just the bytes that hold it. */
static unsigned span_bits(const Member *field) {
    return (unsigned)round_up(field->first_bit + field->bits, 8);
}

static const char *field_value(Front *f, Place place, const char *bits) {
    const Type *type = place.type;
    return resize(f, bits, place.bit_field->bits, type->kind == TYPE_BOOL ? 1 : type->size * 8,
                  !type->is_unsigned && !type->is_natural_enum);
}

static const char *load_bit_field(Front *f, const Token *at, Place place) {
    const Member *field = place.bit_field;
    unsigned span = span_bits(field);
    const char *bytes = load_as(f, at, place, format(f->arena, "i%u", span));
    const char *low = emit_value(f, NULL, "lshr i%u %s, %u", span, bytes, field->first_bit);
    return field_value(f, place, resize(f, low, span, field->bits, false));
}

static const char *store_bit_field(Front *f, const Token *at, Place place, const char *value) {
    const Member *field = place.bit_field;
    unsigned span = span_bits(field);
    const char *type = format(f->arena, "i%u", span);
    const char *bits = resize(f, value, place.type->kind == TYPE_BOOL ? 1 : place.type->size * 8,
                              field->bits, false);
    const char *mask = emit_value(f, NULL, "shl %s %s, %u", type,
                                  resize(f, "-1", field->bits, span, false), field->first_bit);
    const char *fresh = emit_value(f, NULL, "shl %s %s, %u", type,
                                   resize(f, bits, field->bits, span, false), field->first_bit);
    const char *others = emit_value(f, NULL, "xor %s %s, -1", type, mask);
    const char *kept =
        emit_value(f, NULL, "and %s %s, %s", type, load_as(f, at, place, type), others);
    store_as(f, at, place, type, emit_value(f, NULL, "or %s %s, %s", type, kept, fresh));
    return field_value(f, place, bits);
}

const char *emit_load(Front *f, const Token *at, Place place) {
    if (place.bit_field) return load_bit_field(f, at, place);
    if (!is_scalar(place.type)) return place.address;
    if (place.type->kind != TYPE_BOOL) return load_as(f, at, place, place.type->ir);
    return emit_value(f, NULL, "icmp ne i8 %s, 0", load_as(f, at, place, "i8"));
}

void emit_copy(Front *f, const Token *at, Place to, Place from) {
    declare_external(f, "llvm.memcpy.p0.p0.i64", "void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)");
    emit(f, at,
         "call void @llvm.memcpy.p0.p0.i64(ptr align %u %s, ptr align %u %s, i64 %" PRIu64
         ", i1 %s)",
         to.align, to.address, from.align, from.address, type_size(to.type),
         *volatile_word(to) || *volatile_word(from) ? "true" : "false");
}

/* Returns the value that the place then has. */
const char *emit_store(Front *f, const Token *at, Place place, const char *value) {
    if (place.bit_field) return store_bit_field(f, at, place, value);
    if (place.type->kind == TYPE_BOOL)
        store_as(f, at, place, "i8", resize(f, value, 1, 8, false));
    else
        store_as(f, at, place, place.type->ir, value);
    return value;
}

void emit_clear(Front *f, Place place) {
    declare_external(f, "llvm.memset.p0.i64", "void @llvm.memset.p0.i64(ptr, i8, i64, i1)");
    emit(f, NULL, "call void @llvm.memset.p0.i64(ptr align %u %s, i8 0, i64 %" PRIu64 ", i1 false)",
         place.align, place.address, type_size(place.type));
}

/* Without a value, a function that should have one gives zero. */
void emit_return(Front *f, const Token *at, Expr *value) {
    const Type *type = f->body.func->type->base;
    if (is_scalar(type)) {
        emit(f, NULL, "ret %s %s", type->ir, value ? emit_expression(f, value) : "zeroinitializer");
    } else {
        if (value && type->kind == TYPE_RECORD)
            emit_assignment(f, at, natural_place("%.result", type), value);
        else if (value)
            emit_expression(f, value);
        emit(f, NULL, "ret void");
    }
    f->body.label = 0;
}
