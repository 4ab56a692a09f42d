/* Writes calls. A struct is passed as the address of a copy, and returned through an address that
 * comes first. Variable arguments are packed as for printf, and their address comes last. */
#include "syntax.h"

/* `call float @f(float %x, i32 1)` gives `float @f(float, i32)`. */
static void declare_called(Front *f, const char *instruction) {
    const char *call = strstr(instruction, "call "), *name = call ? strchr(call, '@') : NULL;
    if (!name) return;
    const char *open = strchr(name, '(');
    if (map_get_name(&f->out.declared, name + 1, (size_t)(open - name) - 1)) return;
    Text text = {.arena = f->arena};
    text_bytes(&text, call + strlen("call "), (size_t)(open - call) - strlen("call ") + 1);
    for (const char *at = open + 1; *at != ')'; at += strcspn(at, ",)"), at += strspn(at, ", ")) {
        const char *value = at + strcspn(at, ",)");
        while (*value != ' ') value--;
        text_add(&text, "%s%.*s", at == open + 1 ? "" : ", ", (int)(value - at), at);
    }
    text_add(&text, ")");
    declare_external(f, copy_bytes(f->arena, name + 1, (size_t)(open - name) - 1), text.data);
    f->out.has_barrier |= after_prefix(name, "@llvm.nvvm.bar") ||
                          after_prefix(name, "@llvm.nvvm.membar") || strstr(name, ".store.d.");
}

/* Returns where the next instruction of the pattern begins. */
static const char *fill_instruction(const char *at, Strings operands, unsigned number, Text *out) {
    for (at += *at == ' '; *at && *at != ';';) {
        size_t length = strcspn(at, "$%;");
        if (length)
            text_bytes(out, at, length);
        else if (*at == '%')
            text_add(out, is_letter(at[1]) ? "%%.%u" : "%%", number); /* %a is this call's own */
        else if (is_digit(at[1]) && operands.count)
            text_add(out, "%s", operands.items[at[1] - '0']);
        else
            text_bytes(out, at + 1, 1);
        at += length ? length : *at == '%' ? 1 : 2;
    }
    return at + (*at == ';');
}

static const char *emit_pattern(Front *f, const Token *at, const char *pattern, Strings operands) {
    unsigned number = ++f->body.numbered;
    for (;;) {
        Text instruction = {.arena = f->arena};
        const char *start = pattern;
        pattern = fill_instruction(pattern, operands, number, &instruction);
        declare_called(f, copy_bytes(f->arena, start, (size_t)(pattern - start)));
        bool is_void =
            after_prefix(instruction.data, "call void") || after_prefix(instruction.data, "store ");
        if (!*pattern && !is_void) return emit_value(f, at, "%s", instruction.data);
        emit(f, at, "%s", instruction.data);
        if (!*pattern) return NULL;
    }
}

const char *emit_register(Front *f, const char *name) {
    if (!map_get_name(&f->out.declared, name, strlen(name)))
        declare_external(f, name, format(f->arena, "i32 @llvm.nvvm.read.ptx.sreg.%s()", name));
    return emit_value(f, NULL, "call i32 @llvm.nvvm.read.ptx.sreg.%s()", name);
}

static const char *emit_argument(Front *f, Expr *arg) {
    if (arg->type->kind != TYPE_RECORD) return emit_expression(f, arg);
    Place copy = natural_place(emit_local(f, "", arg->type, 0), arg->type);
    emit_assignment(f, arg->at, copy, arg);
    return copy.address;
}

/* Adds their address, their size, and which of their words are strings to print. */
static void pack_varargs(Front *f, const Expr *call, Strings *operands) {
    size_t first = call->packs_from - 1;
    uint64_t *offsets = NEW(f->arena, uint64_t, call->args.count), bytes = 0, string_words = 0;
    for (size_t i = first; i < call->args.count; i++) {
        const Type *type = call->args.items[i]->type;
        offsets[i] = round_up(bytes, type_align(type));
        bytes = offsets[i] + type_size(type);
        if (call->bits && call->bits >> (i - first) & 1)
            string_words |= (uint64_t)1 << offsets[i] / 8;
    }
    const Type *words = array_of(f, basic(LONG_TYPE), (int64_t)(bytes + 7) / 8);
    Place packed = {bytes ? emit_local(f, "arguments", words, 16) : "null", words, 16, NULL};
    for (size_t i = first; i < call->args.count; i++) {
        Expr *arg = call->args.items[i];
        emit_assignment(f, NULL, place_within(f, packed, offsets[i], unqualified(f, arg->type)),
                        arg);
    }
    PUSH(f->arena, *operands, packed.address);
    PUSH(f->arena, *operands, format(f->arena, "%" PRIu64, bytes));
    PUSH(f->arena, *operands, format(f->arena, "%" PRIu64, string_words));
}

const char *emit_call(Front *f, Expr *call) {
    const char *callee = call->left ? emit_expression(f, call->left) : NULL;
    size_t fixed = call->packs_from ? call->packs_from - 1 : call->args.count;
    Strings operands = {0};
    for (size_t i = 0; i < fixed; i++) {
        const char *operand = emit_argument(f, call->args.items[i]);
        PUSH(f->arena, operands, operand);
    }
    if (call->packs_from) pack_varargs(f, call, &operands);
    if (call->func && call->func->pattern)
        return emit_pattern(f, call->at, call->func->pattern, operands);
    if (!callee) callee = symbol_of_function(f, call->at, call->func);

    const char *result = call->type->kind == TYPE_RECORD ? emit_local(f, "", call->type, 0) : NULL;
    Text list = {.arena = f->arena};
    if (result) text_add(&list, "ptr %s", result);
    for (size_t i = 0; i < fixed + (call->packs_from != 0); i++)
        text_add(&list, "%s%s %s", list.length ? ", " : "",
                 i < fixed ? ir_type(call->args.items[i]->type) : "ptr", operands.items[i]);
    if (is_scalar(call->type))
        return emit_value(f, call->at, "call %s %s(%s)", call->type->ir, callee,
                          text_string(&list));
    emit(f, call->at, "call void %s(%s)", callee, text_string(&list));
    return result;
}
