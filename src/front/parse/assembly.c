/* Inline PTX, in GCC's notation. */
#include "parse.h"

bool is_assembly(const Token *token) {
    return spelt(token, "asm") || spelt(token, "__asm") || spelt(token, "__asm__");
}

/* operand: string "(" expression ")" */
static Operand parse_operand(Parser *p, bool is_output) {
    const Token *at = p->at;
    const char *constraint = parse_strings(p).data;
    expect(p, "(");
    Expr *value = parse_expression(p);
    expect(p, ")");
    return make_operand(p->s, at, constraint, value, is_output);
}

/* The lexer makes one token of two colons, which leave the list between them empty. */
static bool opens_section(Parser *p, bool *colon_pending) {
    bool opens = *colon_pending || looking_at(p, ":") || looking_at(p, "::");
    *colon_pending = opens && !*colon_pending && spelt(take(p), "::");
    return opens && !*colon_pending && p->at->kind == TOKEN_STRING;
}

static Operands parse_operands(Parser *p, bool *colon_pending, bool are_outputs) {
    Operands operands = {0};
    /* nvcc needs no comma between two operands. */
    for (bool more = opens_section(p, colon_pending); more;
         more = take_if(p, ",") || p->at->kind == TOKEN_STRING) {
        Operand operand = parse_operand(p, are_outputs);
        PUSH(p->arena, operands, operand);
    }
    return operands;
}

static void check_template(const Token *at, const InlineAssembly *assembly) {
    for (const char *text = assembly->text; (text = strchr(text, '%')) != NULL;
         text += 1 + (text[1] == '%'))
        if (is_digit(text[1]) &&
            strtoul(text + 1, NULL, 10) >= assembly->outputs.count + assembly->inputs.count)
            error_at(at, "this assembly has no operand %%%lu", strtoul(text + 1, NULL, 10));
}

/* assembly: "asm" ["volatile"] "(" string [":" operands [":" operands [":" strings]]] ")" ";" */
void parse_assembly(Parser *p) {
    const Token *at = take(p);
    InlineAssembly *assembly = NEW(p->arena, InlineAssembly, 1);
    bool colon_pending = false;
    assembly->is_volatile = parse_qualifiers(p) & QUALIFIER_VOLATILE;
    expect(p, "(");
    assembly->text = parse_strings(p).data;
    assembly->outputs = parse_operands(p, &colon_pending, true);
    assembly->inputs = parse_operands(p, &colon_pending, false);
    for (bool more = opens_section(p, &colon_pending); more; more = take_if(p, ","))
        assembly->touches_memory |= equal(parse_strings(p).data, "memory");
    expect(p, ")");
    expect(p, ";");
    check_template(at, assembly);
    add_statement(p, (Stmt){.kind = STMT_ASSEMBLY, .at = at, .assembly = assembly});
}
