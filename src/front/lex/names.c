/* Each spelling has one Name, so that names are compared by their addresses. */
#include "lex.h"

static const struct OperatorSign {
    const char *plain, *assigning;
    int precedence;
} operator_signs[] = {
    [OP_NONE] = {"", NULL, 0},         [OP_MUL] = {"*", "*=", 10},
    [OP_DIV] = {"/", "/=", 10},        [OP_REM] = {"%", "%=", 10},
    [OP_ADD] = {"+", "+=", 9},         [OP_SUB] = {"-", "-=", 9},
    [OP_SHL] = {"<<", "<<=", 8},       [OP_SHR] = {">>", ">>=", 8},
    [OP_AND] = {"&", "&=", 5},         [OP_XOR] = {"^", "^=", 4},
    [OP_OR] = {"|", "|=", 3},          [OP_LT] = {"<", NULL, 7},
    [OP_GT] = {">", NULL, 7},          [OP_LE] = {"<=", NULL, 7},
    [OP_GE] = {">=", NULL, 7},         [OP_EQ] = {"==", NULL, 6},
    [OP_NE] = {"!=", NULL, 6},         [OP_LOGICAL_AND] = {"&&", NULL, 2},
    [OP_LOGICAL_OR] = {"||", NULL, 1},
};

/* C may use these as names, so they stay words, and the parser decides. */
static const char *const operator_words[][2] = {
    {"and", "&&"},    {"or", "||"},    {"not", "!"},     {"not_eq", "!="},
    {"bitand", "&"},  {"bitor", "|"},  {"xor", "^"},     {"compl", "~"},
    {"and_eq", "&="}, {"or_eq", "|="}, {"xor_eq", "^="},
};

const char *sign_of(Operator op) { return operator_signs[op].plain; }

int precedence_of(Operator op) { return operator_signs[op].precedence; }

Name *intern(Lexer *lx, const char *text, size_t length) {
    Name *name = map_get_name(&lx->names, text, length);
    if (name) return name;
    name = NEW(lx->arena, Name, 1);
    name->text = copy_bytes(lx->arena, text, length);
    name->length = length;
    map_put_name(&lx->names, name->text, length, name);
    if (is_letter(*name->text)) {
        PUSH(lx->arena, lx->words, name);
        name->entry = next_library_entry(name->text, length, NULL);
        for (const LibraryEntry *entry = name->entry; entry;
             entry = next_library_entry(name->text, length, entry))
            name->names_template |= entry->space || after_prefix(entry->start, "template") ||
                                    after_prefix(entry->start, "TEMPLATE(");
    }
    return name;
}

Name *name_for(Lexer *lx, const char *text) { return intern(lx, text, strlen(text)); }

Token *renamed_token(const Token *at, const char *text) {
    Token *token = COPY_OF(lexer_of(at)->arena, Token, at);
    token->name = name_for(lexer_of(at), text);
    token->kind = is_letter(*text) ? TOKEN_WORD : TOKEN_SIGN;
    token->starts_shift = false;
    return token;
}

static void add_operators(Lexer *lx) {
    for (size_t op = OP_MUL; op < COUNT_OF(operator_signs); op++) {
        const struct OperatorSign *sign = &operator_signs[op];
        name_for(lx, sign->plain)->op = (uint8_t)op;
        if (sign->assigning) name_for(lx, sign->assigning)->assigning_op = (uint8_t)op;
    }
    for (size_t i = 0; i < COUNT_OF(operator_words); i++) {
        Name *word = name_for(lx, operator_words[i][0]);
        word->stands_for = name_for(lx, operator_words[i][1]);
        word->op = word->stands_for->op;
        word->assigning_op = word->stands_for->assigning_op;
    }
}

Lexer *new_lexer(Arena *arena, const Unit *unit, Dialect dialect) {
    Lexer *lx = NEW(arena, Lexer, 1);
    lx->arena = lx->names.arena = lx->sources.arena = lx->included_once.arena = arena;
    lx->missing_headers.arena = lx->warnings.arena = lx->warned.arena = arena;
    lx->unit = unit;
    lx->dialect = dialect;
    map_reserve(&lx->names, 256);
    lx->end = (Token){.name = name_for(lx, ""), .source = new_source(lx, BUILTIN_PATH, "", 0)};
    add_operators(lx);
    return lx;
}
