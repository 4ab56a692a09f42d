/* A whole file. Most .cu files also hold host code, often C++. A declaration that we cannot read
 * is skipped, and its error is kept for the names that it declares, in case a kernel needs one. */
#include "syntax.h"

typedef struct Skipped {
    const Token *start, *end;
    bool has_body, is_kernel, is_template, on_device;
} Skipped;

static bool opens_body(const Token *brace) {
    return is_listed(brace[-1].name->text, ") } const noexcept override final try");
}

static bool marks_device(const Token *token) {
    return is_listed(token->name->text, "__global__ __device__ __constant__");
}

/* A macro from a missing header may have no semicolon, and must not swallow what follows it. */
static bool begins_anew(const Token *token) {
    return written_at(token)->starts_line && !token[-1].name->keyword &&
           token[-1].kind != TOKEN_STRING &&
           (marks_device(token) ||
            is_listed(token->name->text, "template extern namespace typedef static __host__"));
}

/* It ends with a semicolon or a function's body. */
static Skipped find_end(Front *f, const Token *start) {
    Skipped s = {start, .is_template = spelt(start, "template")};
    for (const Token *token = start;;) {
        bool follows_other = token > start && !s.is_template && !s.on_device && begins_anew(token);
        s.end = token;
        if (token->kind == TOKEN_END || spelt(token, "}") || follows_other) return s;
        s.is_kernel |= spelt(token, "__global__");
        s.on_device |= marks_device(token);
        bool is_body = spelt(token, "{") && (s.is_kernel || opens_body(token));
        s.end = spelt(token, "{") || (spelt(token, "(") && !s.is_kernel) ? after_group(f, token)
                                                                         : token + 1;
        s.has_body |= is_body;
        if (spelt(token, ";") || is_body) return s;
        token = s.end;
    }
}

/* The names that it seems to declare: those outside brackets, function pointers and enumerators. */
static void blame_names(Front *f, Skipped s, const Complaint *complaint) {
    bool is_enum = false;
    for (const Token *token = s.start; token < s.end && !spelt(token, "=");) {
        is_enum |= spelt(token, "enum");
        if (spelt(token, "(") && spelt(token + 1, "*")) token += 2;
        if (token->kind == TOKEN_WORD && strchr("(){}[;,=:<", *token[1].name->text) &&
            !spelt(token + 1, "::") && (!token->name->broken || s.on_device))
            token->name->broken = complaint;
        bool skips = spelt(token, "(") || (spelt(token, "{") && !is_enum);
        token = skips && !s.is_kernel ? after_group(f, token) : skips ? s.end : token + 1;
        if (spelt(token, "=") && (is_enum || s.is_template)) token++;
    }
}

static bool mentions(Skipped s, const char *word) {
    for (const Token *token = s.start; token < s.end; token++)
        if (spelt(token, word)) return true;
    return false;
}

/* Such as __gloabl__: skipping it would lose a kernel without a word. */
static bool is_misspelt_kernel(Skipped s, const Complaint *complaint) {
    const Name *wrong = complaint->misspelt;
    return wrong && s.has_body && edit_distance(wrong->text, "__global__") <= 4 &&
           *wrong->text == '_';
}

static void set_aside(Front *f, const Token *start) {
    Complaint *complaint = COPY_OF(f->arena, Complaint, &f->complaint);
    bool is_misread = f->at != start && (spelt(f->at, "void") && spelt(f->at - 1, "__global__"));
    Skipped s = find_end(f, start);
    complaint->on_device = s.on_device;
    f->has_operators |= mentions(s, "operator");
    if (s.end == start) expected(f, "a declaration");
    if (is_misread || (s.is_kernel && s.has_body && !s.is_template) ||
        is_misspelt_kernel(s, complaint))
        complain(f, *complaint);
    if (s.has_body && mentions(s, "__global__")) {
        f->template_kernel = complaint;
        warn_at(f, start, "this kernel is skipped: %s", complaint->text);
    } else if (!s.is_template && !s.has_body && s.on_device && !mentions(s, "(")) {
        warn_at(f, &complaint->at, "this device variable is skipped: %s", complaint->text);
    }
    if (!f->first_skipped && s.end[-1].kind != TOKEN_END && !strchr(";}", *s.end[-1].name->text))
        f->first_skipped = complaint;
    blame_names(f, s, complaint);
    f->at = s.end;
}

static bool try_declaration(Front *f) {
    jmp_buf recover;
    if (setjmp(recover)) return false;
    f->recover = &recover;
    parse_declaration(f);
    return true;
}

static void parse_or_skip(Front *f) {
    const Token *start = f->at;
    size_t mark = f->meanings.count;
    unsigned nesting = f->nesting;
    const char *space = f->space;
    bool parsed = try_declaration(f);
    f->recover = NULL;
    f->lengths.count = 0;
    if (parsed) return;
    forget_since(f, mark);
    f->nesting = nesting;
    f->space = space;
    f->scope_depth = f->unevaluated = 0;
    f->first_visible = 0;
    f->in_builtin = false;
    set_aside(f, start);
}

static void parse_external_declarations(Front *f);

/* group: ("extern" string | "namespace" [name {"::" name}]) "{" declarations "}" */
static bool parse_group(Front *f) {
    const char *outer = f->space, *space = outer;
    const Token *open = f->at + looking_at(f, "inline");
    if (spelt(open, "extern") && open[1].kind == TOKEN_STRING) {
        open += 2;
    } else if (spelt(open, "namespace")) {
        for (open++; open->kind == TOKEN_WORD; open += 1 + spelt(open + 1, "::"))
            space = space ? format(f->arena, "%s::%s", space, open->name->text) : open->name->text;
    }
    if (open == f->at || !spelt(open, "{")) return false;
    descend(f, open);
    f->at = open + 1;
    f->space = space;
    parse_external_declarations(f);
    expect(f, "}");
    f->space = outer;
    ascend(f);
    return true;
}

static void parse_external_declarations(Front *f) {
    while (f->at->kind != TOKEN_END && !looking_at(f, "}"))
        if (!take_if(f, ";") && !parse_group(f)) parse_or_skip(f);
}

void parse_unit(Front *f) {
    parse_external_declarations(f);
    if (f->at->kind != TOKEN_END) error_at(f, f->at, "this '}' closes nothing");
    if (f->kernels.count) return;
    /* With no kernel to show for it, the user should know why. */
    if (f->template_kernel) complain(f, *f->template_kernel);
    if (f->first_skipped && !f->pre.missing_headers.length) complain(f, *f->first_skipped);
}

Translation translate(Arena *arena, const Unit *unit) {
    Front *f = NEW(arena, Front, 1);
    f->arena = f->names.arena = f->result.ir.arena = f->result.warnings.arena = arena;
    f->fragment_types.arena = arena;
    f->unit = unit;
    map_reserve(&f->names, 256);
    add_keywords(f);
    add_operators(f);
    f->tokens = preprocess(f);
    f->at = f->tokens.items + 1;
    start_module(f);
    parse_unit(f);
    emit_module(f);
    return f->result;
}
