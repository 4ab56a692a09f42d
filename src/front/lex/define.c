/* Defines macros (C99 6.10.3): the source's, the options', and the library's as they are met. */
#include "lex.h"

enum { MAX_MACRO_PARAMS = 255 };

/* params: "(" [name {"," name}] ["..."] ")". Returns where the body begins. */
static size_t read_macro_params(Lexer *lx, Tokens line, Macro *macro, Tokens *params) {
    size_t i = 2;
    while (i < line.count && !(spelt(&line.items[i], ")") && !params->count)) {
        Token param = line.items[i];
        if (spelt(&param, "..."))
            param.name = name_for(lx, "__VA_ARGS__");
        else if (param.kind == TOKEN_WORD)
            i++;
        else
            break;
        if (params->count == MAX_MACRO_PARAMS)
            limit_at(&param, "this macro has too many parameters", MAX_MACRO_PARAMS);
        PUSH(lx->arena, *params, param);
        macro->is_variadic = i < line.count && spelt(&line.items[i], "...");
        i += macro->is_variadic;
        if (macro->is_variadic || i == line.count || !spelt(&line.items[i], ",")) break;
        i++;
    }
    if (i == line.count || !spelt(&line.items[i], ")") || spelt(&line.items[i - 1], ","))
        error_at(&line.items[min_size(i, line.count - 1)],
                 "expected a parameter's name or ')' in this macro");
    macro->param_count = params->count;
    return i + 1;
}

static bool same_body(const Macro *a, const Macro *b) {
    if (a->body.count != b->body.count || a->param_count != b->param_count) return false;
    for (size_t i = 0; i < a->body.count; i++)
        if (a->body.items[i].name != b->body.items[i].name) return false;
    return true;
}

static void check_body(const Macro *macro) {
    for (size_t i = 0; i < macro->body.count; i++) {
        const Token *token = &macro->body.items[i];
        bool is_last = i + 1 == macro->body.count;
        if (spelt(token, "##") && (!i || is_last))
            error_at(token, "'##' needs a token on each side");
        if (macro->is_function && spelt(token, "#") && (is_last || token[1].kind != TOKEN_PARAM))
            error_at(token, "expected a parameter after '#'");
    }
}

static Macro *read_macro(Lexer *lx, Tokens line) {
    Macro *macro = NEW(lx->arena, Macro, 1);
    Tokens params = {0};
    macro->is_function = line.count > 1 && spelt(&line.items[1], "(") && !line.items[1].after_space;
    macro->is_builtin = is_builtin_token(line.items);
    size_t start = macro->is_function ? read_macro_params(lx, line, macro, &params) : 1;
    macro->body = (Tokens){.items = line.items + start, .count = line.count - start};
    for (Token *token = macro->body.items; token < END_OF(line); token++)
        for (size_t p = 0; p < params.count; p++)
            if (token->name == params.items[p].name) {
                token->kind = TOKEN_PARAM;
                token->param = (uint8_t)p;
            }
    check_body(macro);
    return macro;
}

static bool sees_builtin_macro(Lexer *lx, const Name *name) {
    switch ((EntryKind)name->entry->kind) {
    case ENTRY_MACRO: return true;
    case ENTRY_OWN_MACRO: return lx->in_library;
    case ENTRY_COMPILER_MACRO:
        lx->asked_for_compiler = true;
        return !lx->dialect.hides_compiler &&
               !(lx->dialect.has_c_types && is_listed(name->text, "__cplusplus __GNUG__"));
    default: return false;
    }
}

/* The library does not see the source's macros. */
Macro *macro_named(Lexer *lx, Name *name) {
    if (name->has_own_macro && !lx->in_library) return name->macro;
    if (!name->entry || !sees_builtin_macro(lx, name)) return NULL;
    if (!name->builtin_macro) {
        Text text = {.arena = lx->arena};
        add_entry_text(&text, name->entry);
        name->builtin_macro = read_macro(lx, lex_text(lx, BUILTIN_PATH, text.data));
    }
    return name->builtin_macro;
}

void set_macro(Name *name, Macro *macro) {
    name->macro = macro;
    name->has_own_macro = true;
}

void define_macro(const Token *directive, Tokens line) {
    if (!line.count || line.items[0].kind != TOKEN_WORD)
        error_at(line.count ? line.items : directive, "expected a macro's name");
    Macro *macro = read_macro(lexer_of(directive), line);
    Name *name = line.items[0].name;
    if (name->macro && !name->macro->is_builtin && !same_body(name->macro, macro))
        warn_at(line.items, "the macro %s is defined again, differently", name->text);
    set_macro(name, macro);
}

/* A value is one line of tokens, whatever it holds: it cannot add a directive. */
void define_option(Lexer *lx, const char *path, const char *option) {
    size_t length = strcspn(option, "=");
    const char *value = option[length] ? option + length + 1 : "1";
    const char *text = format(lx->arena, "%.*s %s", (int)length, option, value);
    Token start = {.name = lx->end.name, .source = new_source(lx, path, text, strlen(text))};
    if (!length) error_at(&start, "expected a macro's name before '='");
    define_macro(&start, lex_source(start.source));
}
