/* Defines and expands macros (C99 6.10.3). An expansion is pushed in front of the input and read
 * again; its macro is off until it has been read. */
#include "syntax.h"

enum { MAX_MACRO_PARAMS = 255 };

typedef struct Argument {
    Tokens written, expanded;
    bool is_expanded;
} Argument;

/* params: "(" [name {"," name}] ["..."] ")". Returns where the body begins. */
static size_t read_macro_params(Front *f, Tokens line, Macro *macro, Tokens *params) {
    size_t i = 2;
    while (i < line.count && !(spelt(&line.items[i], ")") && !params->count)) {
        Token param = line.items[i];
        if (spelt(&param, "..."))
            param.name = name_for(f, "__VA_ARGS__");
        else if (param.kind == TOKEN_WORD)
            i++;
        else
            break;
        if (params->count == MAX_MACRO_PARAMS)
            limit_at(f, &param, "this macro has too many parameters", MAX_MACRO_PARAMS);
        PUSH(f->arena, *params, param);
        macro->is_variadic = i < line.count && spelt(&line.items[i], "...");
        i += macro->is_variadic;
        if (macro->is_variadic || i == line.count || !spelt(&line.items[i], ",")) break;
        i++;
    }
    if (i == line.count || !spelt(&line.items[i], ")") || spelt(&line.items[i - 1], ","))
        error_at(f, &line.items[min_size(i, line.count - 1)],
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

static void check_body(Front *f, const Macro *macro) {
    for (size_t i = 0; i < macro->body.count; i++) {
        const Token *token = &macro->body.items[i];
        bool is_last = i + 1 == macro->body.count;
        if (spelt(token, "##") && (!i || is_last))
            error_at(f, token, "'##' needs a token on each side");
        if (macro->is_function && spelt(token, "#") && (is_last || token[1].kind != TOKEN_PARAM))
            error_at(f, token, "expected a parameter after '#'");
    }
}

void define_macro(Front *f, const Token *directive, Tokens line) {
    if (!line.count || line.items[0].kind != TOKEN_WORD)
        error_at(f, line.count ? line.items : directive, "expected a macro's name");
    Macro *macro = NEW(f->arena, Macro, 1);
    Tokens params = {0};
    macro->is_function = line.count > 1 && spelt(&line.items[1], "(") && !line.items[1].after_space;
    macro->is_builtin = is_builtin_token(directive);
    size_t start = macro->is_function ? read_macro_params(f, line, macro, &params) : 1;
    macro->body = (Tokens){line.items + start, line.count - start, 0};
    for (Token *token = macro->body.items; token < line.items + line.count; token++)
        for (size_t p = 0; p < params.count; p++)
            if (token->name == params.items[p].name) {
                token->kind = TOKEN_PARAM;
                token->param = (uint8_t)p;
            }
    check_body(f, macro);
    Name *name = line.items[0].name;
    if (name->macro && !name->macro->is_builtin && !same_body(name->macro, macro))
        warn_at(f, line.items, "the macro %s is defined again, differently", name->text);
    name->macro = macro;
}

/* Reading */

static void push_input(Front *f, Tokens tokens, Macro *macro, bool is_fence) {
    const Token *end = tokens.count ? tokens.items + tokens.count : tokens.items;
    PUSH(f->arena, f->pre.inputs, (Input){tokens.items, end, macro, is_fence});
    if (macro) macro->active = true;
}

void push_tokens(Front *f, Tokens tokens) { push_input(f, tokens, NULL, false); }

static Token next_unexpanded(Front *f) {
    for (Token token;;) {
        if (!f->pre.inputs.count) {
            if (next_from_file(f, &token)) return token;
            continue;
        }
        Input *input = &f->pre.inputs.items[f->pre.inputs.count - 1];
        if (input->next != input->end) {
            token = *input->next++;
            if (token.name->macro && token.name->macro->active) token.never_expands = true;
            return token;
        }
        if (input->is_fence) return (Token){.name = name_for(f, "")};
        if (input->macro) input->macro->active = false;
        f->pre.inputs.count--;
    }
}

static Token *keep_token(Front *f, Token token) { return COPY_OF(f->arena, Token, &token); }

static bool next_is_parenthesis(Front *f) {
    Token next = next_unexpanded(f);
    if (spelt(&next, "(")) return true;
    if (next.kind != TOKEN_END) push_tokens(f, (Tokens){keep_token(f, next), 1, 0});
    return false;
}

static void spend(Front *f, const Token *use, size_t tokens) {
    f->pre.tokens_expanded += tokens;
    if (f->pre.tokens_expanded > MAX_EXPANDED_TOKENS)
        limit_at(f, use, "macros expand to too many tokens", MAX_EXPANDED_TOKENS);
}

static Argument *read_macro_arguments(Front *f, const Token *use, const Macro *macro) {
    Argument *args = NEW(f->arena, Argument, macro->param_count + 1);
    size_t commas = 0, depth = 0;
    for (;;) {
        Token token = next_unexpanded(f);
        if (!depth && spelt(&token, ")")) break;
        if (token.kind == TOKEN_END)
            error_at(f, use, "the arguments of %s lack a ')'", use->name->text);
        if (spelt(&token, "(") && ++depth > MAX_NESTING)
            limit_at(f, &token, "this is nested too deeply", MAX_NESTING);
        depth -= spelt(&token, ")");
        spend(f, use, 1);
        if (!depth && spelt(&token, ",") &&
            !(macro->is_variadic && commas + 1 == macro->param_count))
            commas++;
        else
            PUSH(f->arena, args[min_size(commas, macro->param_count)].written, token);
    }
    size_t count = commas + (macro->param_count || commas || args[0].written.count);
    if (count != macro->param_count && !(macro->is_variadic && count + 1 == macro->param_count))
        error_at(f, use, "the macro %s takes %zu argument%s, not %zu", use->name->text,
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

static Token stringize(Front *f, Token hash, Tokens tokens) {
    Text text = {.arena = f->arena};
    text_add(&text, "\"");
    for (size_t i = 0; i < tokens.count; i++) {
        const Token *token = &tokens.items[i];
        if (i && token->after_space) text_add(&text, " ");
        if (token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTER)
            add_escaped(&text, token->name->text);
        else
            text_add(&text, "%s", token->name->text);
        spend(f, &hash, 1 + token->name->length / 16);
    }
    text_add(&text, "\"");
    return respelt(hash, intern(f, text.data, text.length), TOKEN_STRING);
}

static void paste(Front *f, Token *left, const Token *right) {
    const char *text = format(f->arena, "%s%s", left->name->text, right->name->text);
    spend(f, left, strlen(text) / 16);
    Tokens pasted = strstr(text, "/*") == text ? (Tokens){0} : lex_text(f, BUILTIN_PATH, text);
    if (pasted.count != 2)
        error_at(f, left, "pasting '%.50s' and '%.50s' does not give one token", left->name->text,
                 right->name->text);
    *left = respelt(*left, pasted.items[0].name, pasted.items[0].kind);
}

/* What stands for the token of the body at *index, which moves past the operand of a #. */
static Tokens replacement(Front *f, const Token *use, const Macro *macro, Argument *args,
                          size_t *index, Token *single) {
    const Token *token = &macro->body.items[*index];
    *single = *token;
    single->from = use;
    if (macro->is_function && spelt(token, "#"))
        *single = stringize(f, *single, args[macro->body.items[++*index].param].written);
    if (token->kind != TOKEN_PARAM) return (Tokens){single, 1, 0};
    Argument *arg = &args[token->param];
    if ((*index && spelt(token - 1, "##")) ||
        (*index + 1 < macro->body.count && spelt(token + 1, "##")))
        return arg->written;
    if (!arg->is_expanded) arg->expanded = expand_tokens(f, arg->written, use);
    arg->is_expanded = true;
    return arg->expanded;
}

static Tokens substitute(Front *f, const Token *use, const Macro *macro, Argument *args) {
    Tokens out = {0};
    size_t operand_start = 0; /* of what a following ## would paste to */
    for (size_t i = 0; i < macro->body.count; i++) {
        bool pastes = spelt(&macro->body.items[i], "##");
        if (!pastes) operand_start = out.count;
        i += pastes;
        const Token *token = &macro->body.items[i];
        Token single;
        Tokens part = replacement(f, use, macro, args, &i, &single);
        size_t first = out.count, skipped = 0;
        pastes = pastes && out.items && out.count > operand_start;
        if (pastes && token->kind == TOKEN_PARAM && spelt(&out.items[first - 1], ","))
            out.count -= !part.count && macro->is_variadic; /* GNU C's , ## __VA_ARGS__ */
        else if (pastes && part.count)
            paste(f, &out.items[first - 1], &part.items[skipped++]);
        spend(f, use, part.count + 1);
        for (size_t p = skipped; p < part.count; p++) PUSH(f->arena, out, part.items[p]);
        if (!skipped && out.count > first) out.items[first].after_space = token->after_space;
    }
    if (out.count) out.items[0].after_space = use->after_space;
    return out;
}

/* Expanding */

static Tokens read_parenthesised(Front *f, const Token *use) {
    if (!next_is_parenthesis(f)) error_at(f, use, "expected '(' after %s", use->name->text);
    return read_macro_arguments(f, use, &(Macro){.param_count = 1, .is_variadic = true})->written;
}

static void become_number(Front *f, Token *token, unsigned value) {
    *token = respelt(*token, name_for(f, format(f->arena, "%u", value)), TOKEN_NUMBER);
}

static void answer_defined(Front *f, Token *token) {
    bool wrapped = next_is_parenthesis(f);
    Token name = next_unexpanded(f), close = wrapped ? next_unexpanded(f) : name;
    if (name.kind != TOKEN_WORD || (wrapped && !spelt(&close, ")")))
        error_at(f, token, "expected a macro's name after 'defined'");
    become_number(f, token, name.name->macro != NULL);
}

static void run_pragma_operator(Front *f, const Token *use) {
    Tokens operand = expand_tokens(f, read_parenthesised(f, use), use);
    if (operand.count != 1 || operand.items[0].kind != TOKEN_STRING)
        error_at(f, use, "expected a string in _Pragma");
    const char *quote = strchr(operand.items[0].name->text, '"');
    Tokens line =
        lex_text(f, BUILTIN_PATH, copy_bytes(f->arena, quote + 1, max_size(strlen(quote), 2) - 2));
    for (size_t i = 0; i < line.count; i++) line.items[i].from = keep_token(f, *use);
    line.count--;
    run_pragma(f, use, line);
}

/* These are built-in macros that expand to themselves. Returns false if the token is used up. */
static bool compute_macro(Front *f, Token *token) {
    if (spelt(token, "__LINE__")) {
        Token here = *token;
        become_number(f, token, (unsigned)position_of(&here).line);
    } else if (spelt(token, "__COUNTER__")) {
        become_number(f, token, f->pre.counter++);
    } else if (spelt(token, "__FILE__")) {
        Token path = respelt(*token, name_for(f, position_of(token).file), TOKEN_STRING);
        *token = stringize(f, *token, (Tokens){&path, 1, 0});
    } else if (spelt(token, "__has_include") && f->pre.in_condition) {
        become_number(f, token, has_header(f, token, read_parenthesised(f, token)));
    } else if (spelt(token, "_Pragma")) {
        run_pragma_operator(f, token);
        return false;
    }
    return true;
}

static Macro *macro_of(Front *f, const Token *token) {
    Macro *macro = token->never_expands || token->kind != TOKEN_WORD ? NULL : token->name->macro;
    if (macro && macro->is_builtin && spelt(token, "assert") && name_for(f, "NDEBUG")->macro)
        return name_for(f, "__gj_no_assert")->macro;
    return macro;
}

static Token next_expanded(Front *f) {
    for (;;) {
        Token token = next_unexpanded(f);
        if (f->pre.in_condition && spelt(&token, "defined")) answer_defined(f, &token);
        Macro *macro = macro_of(f, &token);
        if (macro && macro->is_builtin && macro->body.count == 1 &&
            macro->body.items[0].name == token.name) {
            if (compute_macro(f, &token)) return token;
            continue;
        }
        if (!macro || (macro->is_function && !next_is_parenthesis(f))) return token;
        const Token *use = keep_token(f, token);
        Argument *args = macro->is_function ? read_macro_arguments(f, use, macro) : &(Argument){0};
        push_input(f, substitute(f, use, macro, args), macro, false);
    }
}

Tokens expand_tokens(Front *f, Tokens tokens, const Token *near) {
    Tokens out = {0};
    descend(f, near);
    push_input(f, tokens, NULL, true);
    for (Token token; (token = next_expanded(f)).kind != TOKEN_END;) PUSH(f->arena, out, token);
    f->pre.inputs.count--;
    ascend(f);
    return out;
}

Tokens expand_source(Front *f) {
    Tokens out = {0};
    out.capacity = min_size(f->unit->length / 2, 1 << 16) + 16; /* enough for most */
    out.items = NEW(f->arena, Token, out.capacity);
    PUSH(f->arena, out, lex_text(f, BUILTIN_PATH, "").items[0]);
    for (int ends = 0; ends < 4;) { /* several, so that the parser may look ahead */
        Token token = next_expanded(f);
        token.packing = f->pre.packing;
        ends += token.kind == TOKEN_END;
        PUSH(f->arena, out, token);
    }
    return out;
}
