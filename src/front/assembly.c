/* Inline PTX, in GCC's notation. */
#include "syntax.h"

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
    Operand operand = {.constraint = text + strspn(text, "=+&")};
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
    if (is_output) {
        operand.held = new_expr(f, (Expr){EXPR_HELD, .type = operand.type, at});
        operand.store =
            make_assign(f, at, operand.value, cast_to(f, operand.held, operand.value->type));
    }
    operand.value = *text == '=' ? NULL : cast_to(f, operand.value, operand.type);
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

static void check_template(Front *f, const Token *at, const InlineAssembly *assembly) {
    for (const char *text = assembly->text; (text = strchr(text, '%')) != NULL;
         text += 1 + (text[1] == '%'))
        if (is_digit(text[1]) &&
            strtoul(text + 1, NULL, 10) >= assembly->outputs.count + assembly->inputs.count)
            error_at(f, at, "this assembly has no operand %%%lu", strtoul(text + 1, NULL, 10));
}

/* assembly: "asm" ["volatile"] "(" string [":" operands [":" operands [":" strings]]] ")" ";" */
void parse_assembly(Front *f) {
    const Token *at = take(f);
    InlineAssembly *assembly = NEW(f->arena, InlineAssembly, 1);
    bool colon_pending = false;
    assembly->is_volatile = parse_qualifiers(f) & QUALIFIER_VOLATILE;
    expect(f, "(");
    assembly->text = parse_strings(f).data;
    assembly->outputs = parse_operands(f, &colon_pending, true);
    assembly->inputs = parse_operands(f, &colon_pending, false);
    for (bool more = opens_section(f, &colon_pending); more; more = take_if(f, ","))
        assembly->touches_memory |= equal(parse_strings(f).data, "memory");
    expect(f, ")");
    expect(f, ";");
    check_template(f, at, assembly);
    add_statement(f, (Stmt){.kind = STMT_ASSEMBLY, .at = at, .assembly = assembly});
}
