/* Inline PTX, from GCC's notation to LLVM's. */
#include "syntax.h"

typedef struct Operand {
    const char *constraint; /* one letter */
    const Type *type;       /* of the register */
    Expr *value;
    bool is_also_input;
} Operand;

typedef LIST(Operand) Operands;

bool is_assembly(const Token *token) {
    return spelt(token, "asm") || spelt(token, "__asm") || spelt(token, "__asm__");
}

static const Type *register_type(Front *f, const Token *at, const char *constraint) {
    static const char letters[] = "chrlfdn";
    static const Basic types[] = {UNSIGNED_CHAR_TYPE, UNSIGNED_SHORT_TYPE, UNSIGNED_TYPE, SIZE_TYPE,
                                  FLOAT_TYPE,         DOUBLE_TYPE,         INT_TYPE};
    const char *letter = strlen(constraint) == 1 ? strchr(letters, *constraint) : NULL;
    if (!letter) error_at(f, at, "expected one of the constraints h, r, l, f, d and n");
    return basic(types[letter - letters]);
}

/* operand: string "(" expression ")" */
static Operand parse_operand(Front *f, bool is_output) {
    const Token *at = f->at;
    const char *text = parse_strings(f).data;
    if (is_output != (*text == '=' || *text == '+'))
        error_at(f, at, "only an output's constraint begins with = or +");
    Operand operand = {text + strspn(text, "=+&"), .is_also_input = *text == '+'};
    operand.type = register_type(f, at, operand.constraint);
    expect(f, "(");
    operand.value = parse_expression(f);
    expect(f, ")");
    if (is_output) require_writable(f, at, operand.value);
    const Expr *value = value_of(f, operand.value);
    if (*operand.constraint == 'n'
            ? is_output || value->kind != EXPR_NUMBER
            : !is_scalar(value->type) || value->type->size != operand.type->size ||
                  (value->type->kind == TYPE_FLOAT) != (operand.type->kind == TYPE_FLOAT))
        error_at(f, at, "this '%s' does not fit the constraint %s", type_name(f, value->type),
                 operand.constraint);
    return operand;
}

/* The lexer makes one token of two colons, which leave the list between them empty. */
static bool opens_section(Front *f, bool *colon_pending) {
    bool opens = *colon_pending || looking_at(f, ":") || looking_at(f, "::");
    *colon_pending = opens && !*colon_pending && spelt(take(f), "::");
    return opens && !*colon_pending && f->at->kind == TOKEN_STRING;
}

static Operands parse_operands(Front *f, bool *colon_pending, bool are_outputs) {
    Operands operands = {0};
    for (bool more = opens_section(f, colon_pending); more; more = take_if(f, ",")) {
        Operand operand = parse_operand(f, are_outputs);
        PUSH(f->arena, operands, operand);
    }
    return operands;
}

static const char *translate_template(Front *f, const Token *at, const char *text,
                                      size_t operand_count) {
    Text out = {.arena = f->arena};
    for (; *text; text++) {
        if (*text == '%' && is_digit(text[1]) && strtoul(text + 1, NULL, 10) >= operand_count)
            error_at(f, at, "this assembly has no operand %%%lu", strtoul(text + 1, NULL, 10));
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
    const char *value = emit_expression(f, cast_to(f, operand->value, operand->type));
    text_add(&a->constraints, ",%s", constraint);
    text_add(&a->inputs, "%s%s %s", a->inputs.length ? ", " : "", operand->type->ir, value);
}

static void store_outputs(Front *f, const Token *at, Operands outputs, const char *type,
                          const char *result) {
    for (size_t i = 0; i < outputs.count; i++) {
        Expr *target = outputs.items[i].value;
        Expr *held =
            new_expr(f, (Expr){EXPR_HELD, .type = outputs.items[i].type, at, .text = result});
        if (outputs.count > 1)
            held->text = emit_value(f, NULL, "extractvalue %s %s, %zu", type, result, i);
        emit_expression(f, make_assign(f, at, target, cast_to(f, held, target->type)));
    }
}

/* assembly: "asm" ["volatile"] "(" string [":" operands [":" operands [":" strings]]] ")" ";" */
void parse_assembly(Front *f) {
    const Token *at = take(f);
    bool is_volatile = parse_qualifiers(f) & QUALIFIER_VOLATILE, colon_pending = false;
    AssemblyCall a = {{.arena = f->arena}, {.arena = f->arena}, {.arena = f->arena}};
    expect(f, "(");
    const char *text = parse_strings(f).data;
    Operands outputs = parse_operands(f, &colon_pending, true),
             inputs = parse_operands(f, &colon_pending, false);
    for (size_t i = 0; i < outputs.count; i++) {
        text_add(&a.constraints, ",=%s", outputs.items[i].constraint);
        text_add(&a.result, "%s%s", i ? ", " : "", outputs.items[i].type->ir);
    }
    for (size_t i = 0; i < inputs.count; i++)
        add_input(f, &a, &inputs.items[i], inputs.items[i].constraint);
    for (size_t i = 0; i < outputs.count; i++)
        if (outputs.items[i].is_also_input)
            add_input(f, &a, &outputs.items[i], format(f->arena, "%zu", i));
    for (bool more = opens_section(f, &colon_pending); more; more = take_if(f, ","))
        if (equal(parse_strings(f).data, "memory")) text_add(&a.constraints, ",~{memory}");
    expect(f, ")");
    expect(f, ";");

    const char *type = !outputs.count       ? "void"
                       : outputs.count == 1 ? a.result.data
                                            : format(f->arena, "{%s}", a.result.data);
    const char *call =
        format(f->arena, "call %s asm %s%s, \"%s\"(%s)", type,
               is_volatile || !outputs.count ? "sideeffect " : "",
               translate_template(f, at, text, outputs.count + inputs.count),
               a.constraints.length ? a.constraints.data + 1 : "", text_string(&a.inputs));
    f->out.has_barrier = true; /* it may be one */
    if (outputs.count)
        store_outputs(f, at, outputs, type, emit_value(f, at, "%s", call));
    else
        emit(f, at, "%s", call);
}
