/* Expands macros (C99 6.10.3). An expansion is pushed in front of the input and read again; its
 * macro is off until it has been read. */
#include "lex.h"

typedef struct Argument {
    Tokens written, expanded;
    bool is_expanded;
} Argument;

static void push_input(Lexer *lx, Tokens tokens, Macro *macro, bool is_fence) {
    const Token *end = END_OF(tokens);
    PUSH(lx->arena, lx->inputs,
         (Input){.next = tokens.items, .end = end, .macro = macro, .is_fence = is_fence});
    if (macro) macro->active = true;
}

static Tokens one_token(Token *token) { return (Tokens){.items = token, .count = 1}; }

static Macro *macro_of(Lexer *lx, const Token *token) {
    Macro *macro =
        token->never_expands || token->kind != TOKEN_WORD ? NULL : macro_named(lx, token->name);
    if (macro && macro->is_builtin && spelt(token, "assert") && name_for(lx, "NDEBUG")->macro)
        return macro_named(lx, name_for(lx, "__gj_no_assert"));
    return macro;
}

void push_tokens(Lexer *lx, Tokens tokens) { push_input(lx, tokens, NULL, false); }

static Token next_unexpanded(Lexer *lx) {
    for (Token token;;) {
        if (!lx->inputs.count) {
            if (next_from_file(lx, &token)) return token;
            continue;
        }
        Input *input = &lx->inputs.items[lx->inputs.count - 1];
        if (input->next != input->end) {
            token = *input->next++;
            const Macro *macro = macro_of(lx, &token);
            if (macro && macro->active) token.never_expands = true;
            return token;
        }
        if (input->is_fence) return lx->end;
        if (input->macro) input->macro->active = false;
        lx->inputs.count--;
    }
}

static Token *keep_token(Lexer *lx, Token token) { return COPY_OF(lx->arena, Token, &token); }

static bool next_is_parenthesis(Lexer *lx) {
    Token next = next_unexpanded(lx);
    if (spelt(&next, "(")) return true;
    if (next.kind != TOKEN_END) push_tokens(lx, one_token(keep_token(lx, next)));
    return false;
}

static void spend(Lexer *lx, const Token *use, size_t tokens) {
    if (lx->in_library) return;
    lx->tokens_expanded += tokens;
    if (lx->tokens_expanded > MAX_EXPANDED_TOKENS)
        limit_at(use, "macros expand to too many tokens", MAX_EXPANDED_TOKENS);
}

static Argument *read_macro_arguments(Lexer *lx, const Token *use, const Macro *macro) {
    Argument *args = NEW(lx->arena, Argument, macro->param_count + 1);
    size_t commas = 0, depth = 0;
    for (;;) {
        Token token = next_unexpanded(lx);
        if (!depth && spelt(&token, ")")) break;
        if (token.kind == TOKEN_END)
            error_at(use, "the arguments of %s lack a ')'", use->name->text);
        if (spelt(&token, "(") && ++depth > MAX_NESTING)
            limit_at(&token, "this is nested too deeply", MAX_NESTING);
        depth -= spelt(&token, ")");
        spend(lx, use, 1);
        if (!depth && spelt(&token, ",") &&
            !(macro->is_variadic && commas + 1 == macro->param_count))
            commas++;
        else
            PUSH(lx->arena, args[min_size(commas, macro->param_count)].written, token);
    }
    size_t count = commas + (macro->param_count || commas || args[0].written.count);
    if (count != macro->param_count && !(macro->is_variadic && count + 1 == macro->param_count))
        error_at(use, "the macro %s takes %zu argument%s, not %zu", use->name->text,
                 macro->param_count, plural(macro->param_count), count);
    return args;
}

/* Substituting */

static Token respelt(Token token, Name *name, TokenKind kind) {
    token.name = name;
    token.kind = (uint8_t)kind;
    token.never_expands = false;
    return token;
}

static void add_escaped(Text *text, const char *bytes) {
    for (; *bytes; bytes++) {
        if (*bytes == '"' || *bytes == '\\') text_bytes(text, "\\", 1);
        text_bytes(text, bytes, 1);
    }
}

static Token stringize(Lexer *lx, Token hash, Tokens tokens) {
    Text text = {.arena = lx->arena};
    text_add(&text, "\"");
    for (size_t i = 0; i < tokens.count; i++) {
        const Token *token = &tokens.items[i];
        if (i && token->after_space) text_add(&text, " ");
        if (token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTER)
            add_escaped(&text, token->name->text);
        else
            text_add(&text, "%s", token->name->text);
        spend(lx, &hash, 1 + token->name->length / 16);
    }
    text_add(&text, "\"");
    return respelt(hash, intern(lx, text.data, text.length), TOKEN_STRING);
}

static void paste(Lexer *lx, Token *left, const Token *right) {
    const char *text = format(lx->arena, "%s%s", left->name->text, right->name->text);
    spend(lx, left, strlen(text) / 16);
    Tokens pasted = strstr(text, "/*") == text ? (Tokens){0} : lex_text(lx, BUILTIN_PATH, text);
    if (pasted.count != 1)
        error_at(left, "pasting '%.50s' and '%.50s' does not give one token", left->name->text,
                 right->name->text);
    *left = respelt(*left, pasted.items[0].name, pasted.items[0].kind);
}

/* What stands for the token of the body at *index, which moves past the operand of a #. */
static Tokens replacement(Lexer *lx, const Token *use, const Macro *macro, Argument *args,
                          size_t *index, Token *single) {
    const Token *token = &macro->body.items[*index];
    *single = *token;
    single->from = use;
    if (macro->is_function && spelt(token, "#"))
        *single = stringize(lx, *single, args[macro->body.items[++*index].param].written);
    if (token->kind != TOKEN_PARAM) return one_token(single);
    Argument *arg = &args[token->param];
    if ((*index && spelt(token - 1, "##")) ||
        (*index + 1 < macro->body.count && spelt(token + 1, "##")))
        return arg->written;
    if (!arg->is_expanded) arg->expanded = expand_tokens(arg->written, use);
    arg->is_expanded = true;
    return arg->expanded;
}

static Tokens substitute(Lexer *lx, const Token *use, const Macro *macro, Argument *args) {
    Tokens out = {0};
    size_t operand_start = 0; /* of what a following ## would paste to */
    for (size_t i = 0; i < macro->body.count; i++) {
        bool pastes = spelt(&macro->body.items[i], "##");
        if (!pastes) operand_start = out.count;
        i += pastes;
        const Token *token = &macro->body.items[i];
        Token single;
        Tokens part = replacement(lx, use, macro, args, &i, &single);
        size_t first = out.count, skipped = 0;
        pastes = pastes && out.items && out.count > operand_start;
        if (pastes && token->kind == TOKEN_PARAM && spelt(&out.items[first - 1], ","))
            out.count -= !part.count && macro->is_variadic; /* GNU C's , ## __VA_ARGS__ */
        else if (pastes && part.count)
            paste(lx, &out.items[first - 1], &part.items[skipped++]);
        spend(lx, use, part.count + 1);
        for (size_t p = skipped; p < part.count; p++) PUSH(lx->arena, out, part.items[p]);
        if (!skipped && out.count > first) out.items[first].after_space = token->after_space;
    }
    if (out.count) out.items[0].after_space = use->after_space;
    return out;
}

/* Expanding */

static Tokens read_parenthesised(Lexer *lx, const Token *use) {
    if (!next_is_parenthesis(lx)) error_at(use, "expected '(' after %s", use->name->text);
    return read_macro_arguments(lx, use, &(Macro){.param_count = 1, .is_variadic = true})->written;
}

static void become_number(Lexer *lx, Token *token, unsigned value) {
    *token = respelt(*token, name_for(lx, format(lx->arena, "%u", value)), TOKEN_NUMBER);
}

static void answer_defined(Lexer *lx, Token *token) {
    bool wrapped = next_is_parenthesis(lx);
    Token name = next_unexpanded(lx), close = wrapped ? next_unexpanded(lx) : name;
    if (name.kind != TOKEN_WORD || (wrapped && !spelt(&close, ")")))
        error_at(token, "expected a macro's name after 'defined'");
    become_number(lx, token, macro_named(lx, name.name) != NULL);
}

static void run_pragma_operator(Lexer *lx, const Token *use) {
    Tokens operand = expand_tokens(read_parenthesised(lx, use), use);
    if (operand.count != 1 || operand.items[0].kind != TOKEN_STRING)
        error_at(use, "expected a string in _Pragma");
    const char *quote = strchr(operand.items[0].name->text, '"');
    Tokens line = lex_text(lx, BUILTIN_PATH,
                           copy_bytes(lx->arena, quote + 1, max_size(strlen(quote), 2) - 2));
    for (size_t i = 0; i < line.count; i++) line.items[i].from = keep_token(lx, *use);
    run_pragma(use, line);
}

/* These are built-in macros that expand to themselves. Returns false if the token is used up. */
static bool compute_macro(Lexer *lx, Token *token) {
    if (spelt(token, "__LINE__")) {
        Token here = *token;
        become_number(lx, token, (unsigned)position_of(&here).line);
    } else if (spelt(token, "__COUNTER__")) {
        become_number(lx, token, lx->counter++);
    } else if (spelt(token, "__FILE__")) {
        Token path = respelt(*token, name_for(lx, position_of(token).file), TOKEN_STRING);
        *token = stringize(lx, *token, one_token(&path));
    } else if (spelt(token, "__has_include") && lx->in_condition) {
        become_number(lx, token, has_header(token, read_parenthesised(lx, token)));
    } else if (spelt(token, "_Pragma")) {
        run_pragma_operator(lx, token);
        return false;
    }
    return true;
}

static Token next_expanded(Lexer *lx) {
    for (;;) {
        Token token = next_unexpanded(lx);
        if (lx->in_condition && spelt(&token, "defined")) answer_defined(lx, &token);
        Macro *macro = macro_of(lx, &token);
        if (macro && macro->is_builtin && macro->body.count == 1 &&
            macro->body.items[0].name == token.name) {
            if (compute_macro(lx, &token)) return token;
            continue;
        }
        if (!macro || (macro->is_function && !next_is_parenthesis(lx))) return token;
        const Token *use = keep_token(lx, token);
        Argument *args = macro->is_function ? read_macro_arguments(lx, use, macro) : &(Argument){0};
        push_input(lx, substitute(lx, use, macro, args), macro, false);
    }
}

Tokens expand_tokens(Tokens tokens, const Token *near) {
    Lexer *lx = lexer_of(near);
    Tokens out = {0};
    descend(near);
    push_input(lx, tokens, NULL, true);
    for (Token token; (token = next_expanded(lx)).kind != TOKEN_END;) PUSH(lx->arena, out, token);
    lx->inputs.count--;
    ascend(near);
    return out;
}

static Tokens expand_for_parser(Lexer *lx, size_t expected_count) {
    Tokens out = {.items = NEW(lx->arena, Token, expected_count), .capacity = expected_count};
    PUSH(lx->arena, out, lx->end);
    for (int ends = 0; ends < 4;) {
        Token token = next_expanded(lx);
        token.packing = lx->in_library ? 0 : lx->packing;
        ends += token.kind == TOKEN_END;
        if (token.name->op == OP_SHR) {
            token.name = name_for(lx, ">");
            PUSH(lx->arena, out, token);
            out.items[out.count - 1].starts_shift = true;
        }
        PUSH(lx->arena, out, token);
    }
    return out;
}

const Token *expand_source(Lexer *lx) {
    lx->tokens = expand_for_parser(lx, min_size(lx->unit->length / 2, 1 << 16) + 16);
    return lx->tokens.items + 1;
}

static const Token *expand_apart(Lexer *lx, const Source *source) {
    push_input(lx, lex_source(source), NULL, true);
    lx->in_library = source->is_library;
    Tokens tokens = expand_for_parser(lx, 32);
    lx->in_library = false;
    lx->inputs.count--;
    return tokens.items + 1;
}

const Token *expand_text(Lexer *lx, const char *path, const char *text) {
    return expand_apart(lx, new_source(lx, path, text, strlen(text)));
}

const Token *library_declarations(Lexer *lx, Name *name, bool in_namespaces) {
    const LibraryEntry *entry = name->entry;
    if (!entry || entry->kind != ENTRY_DECLARATION || name->was_read[in_namespaces]) return NULL;
    name->was_read[in_namespaces] = true;
    Text text = {.arena = lx->arena};
    for (; entry; entry = next_library_entry(name->text, name->length, entry))
        if (!entry->space != in_namespaces) add_entry_text(&text, entry);
    if (!text.length) return NULL;
    Source *source = new_source(lx, BUILTIN_PATH, text.data, text.length);
    source->is_library = true;
    return expand_apart(lx, source);
}
