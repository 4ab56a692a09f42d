/* Writes variables that live outside any frame: bytes, with addresses among them. */
#include "syntax.h"

typedef struct Contents {
    uint8_t *bytes;
    Map addresses;   /* by the byte at which each begins */
    uint64_t length; /* the rest is zeros */
} Contents;

static int space_number(const Var *var) {
    return var->storage == IN_SHARED ? 3 : var->storage == IN_CONSTANT ? 4 : 1;
}

static bool is_read_only(const Var *var) { return var->text || is_unchanging(var->type); }

const char *address_of_global(Front *f, const Token *at, Var *var) {
    if (var->symbol) return var->address;
    if (!var->is_defined && var->storage != IN_SHARED) {
        if (at->name->broken) unknown_name(f, at, "name");
        error_at(f, at, "'%s' is declared, but not defined in this source", var->name);
    }
    if (var->storage == IN_UNMARKED && !is_read_only(var))
        warn_at(f, at, "'%s' is not marked __device__; the device has its own copy", var->name);
    var->symbol = unique_symbol(f, var->name, var->is_exported);
    PUSH(f->arena, f->out.globals, var);
    return var->address = format(f->arena, "addrspacecast (ptr addrspace(%d) %s to ptr)",
                                 space_number(var), var->symbol);
}

static void write_bits(uint8_t *bytes, unsigned first, unsigned count, uint64_t value) {
    for (unsigned bit = first; bit < first + count; bit++, value >>= 1)
        bytes[bit / 8] = (uint8_t)((bytes[bit / 8] & ~(1U << bit % 8)) | (value & 1) << bit % 8);
}

static const char *constant_address(Front *f, const Expr *value) {
    const Expr *root = NULL;
    uint64_t offset = 0;
    fold_address(value, &root, &offset);
    const char *address = root->func ? symbol_of_function(f, root->at, root->func)
                                     : address_of_global(f, root->at, root->var);
    return offset ? format(f->arena, "getelementptr (i8, ptr %s, i64 %" PRId64 ")", address,
                           (int64_t)offset)
                  : address;
}

static void write_initial(Front *f, Contents *contents, const Initial *initial) {
    const Expr *value = initial->value;
    const Member *field = initial->bit_field;
    if (initial->offset >= contents->length) return;
    uint8_t *at = contents->bytes + initial->offset;
    size_t size = min_size(type_size(initial->type), contents->length - initial->offset);
    if (field) {
        if (value) write_bits(at, field->first_bit, field->bits, value->bits);
        return;
    }
    for (uint8_t *start = at - min_size(initial->offset, 7);
         contents->addresses.count && start < at + size; start++)
        if (map_get(&contents->addresses, start)) map_put(&contents->addresses, start, NULL);
    if (!value)
        memset(at, 0, size);
    else if (literal_text(value))
        memcpy(at, literal_text(value), size);
    else if (value->kind != EXPR_NUMBER)
        map_put(&contents->addresses, at, (void *)constant_address(f, value));
    else if (value->type->kind != TYPE_FLOAT)
        memcpy(at, &value->bits, size);
    else if (is_narrow(value->type))
        memcpy(at, &(uint16_t){narrow_float(value->real, value->type->fraction_bits)}, size);
    else if (size == 4)
        memcpy(at, &(float){(float)value->real}, size);
    else
        memcpy(at, &value->real, sizeof value->real);
}

static Contents contents_of(Front *f, const Var *var) {
    enum { MAX_INITIAL_BYTES = 64 << 20 };
    Contents contents = {.addresses = {.arena = f->arena}};
    for (size_t i = 0; i < var->initials.count; i++) {
        const Initial *initial = &var->initials.items[i];
        const Member *field = initial->bit_field;
        uint64_t bytes =
            field ? (field->first_bit + field->bits + 7) / 8 : type_size(initial->type);
        if (initial->value) contents.length = max_size(contents.length, initial->offset + bytes);
    }
    contents.length = min_size(contents.length, type_size(var->type));
    if (contents.length > MAX_INITIAL_BYTES)
        limit_at(f, var->at, "this initial value has too many bytes", MAX_INITIAL_BYTES);
    contents.bytes = NEW(f->arena, uint8_t, contents.length);
    for (size_t i = 0; i < var->initials.count; i++)
        write_initial(f, &contents, &var->initials.items[i]);
    return contents;
}

static void add_field(Text *types, Text *values, const char *type, const char *value) {
    text_add(types, "%s%s", types->length ? ", " : "", type);
    text_add(values, "%s%s %s", values->length ? ", " : "", type, value);
}

/* The type and the value. */
static const char *initial_value(Front *f, const Var *var) {
    uint64_t size = type_size(var->type);
    if (var->text)
        return format(f->arena, "[%" PRIu64 " x i8] c%s", size, ir_quoted(f, var->text, size));
    Contents contents = contents_of(f, var);
    if (!contents.length)
        return format(f->arena, "%s zeroinitializer", ir_memory_type(f, var->type));
    Text types = {.arena = f->arena}, values = {.arena = f->arena};
    for (uint64_t start = 0, end = 0; start < contents.length; start = end) {
        const char *address = map_get(&contents.addresses, contents.bytes + start);
        end += address ? 8 : 1;
        while (!address && end < contents.length &&
               !map_get(&contents.addresses, contents.bytes + end))
            end++;
        if (address)
            add_field(&types, &values, "ptr", address);
        else
            add_field(
                &types, &values, format(f->arena, "[%" PRIu64 " x i8]", end - start),
                format(f->arena, "c%s", ir_quoted(f, (char *)contents.bytes + start, end - start)));
    }
    if (size > contents.length)
        add_field(&types, &values, format(f->arena, "[%" PRIu64 " x i8]", size - contents.length),
                  "zeroinitializer");
    return format(f->arena, "<{%s}> <{%s}>", types.data, values.data);
}

void emit_global(Front *f, const Var *var) {
    bool is_dynamic = var->storage == IN_SHARED && !var->is_defined;
    bool is_fixed = is_read_only(var) && var->storage != IN_CONSTANT && var->storage != IN_SHARED;
    const char *value =
        var->storage != IN_SHARED
            ? initial_value(f, var)
            : format(f->arena, "%s%s", ir_memory_type(f, var->type), is_dynamic ? "" : " undef");
    /* Shared arrays are often read as float4, and CUDA's happen to allow it. */
    size_t align = max_size(max_size(var->align, type_align(var->type)),
                            var->storage == IN_SHARED && var->type->kind == TYPE_ARRAY ? 16 : 1);
    text_add(&f->out.variables, "%s = %saddrspace(%d) %s %s, align %zu\n", var->symbol,
             is_dynamic         ? "external "
             : var->is_exported ? ""
                                : "internal ",
             space_number(var), is_fixed ? "constant" : "global", value, align);
}
