/* Deduces a class template's arguments from an initial value. Each guide, written or made from a
 * constructor, is declared as a function that returns the class, and a call chooses among them. */
#include "../parse.h"

typedef struct Guide {
    Parser *p;
    Template *generic;
    Tokens tokens;
} Guide;

static void add_range(Guide *g, const Token *from, const Token *end) {
    for (; from < end; from++) PUSH(g->p->arena, g->tokens, *from);
}

static void add_spelling(Guide *g, const char *text) {
    Token token = *renamed_token(g->generic->name, text);
    PUSH(g->p->arena, g->tokens, token);
}

static const Token *guide_name(Semantics *s, const Template *generic, bool is_written) {
    const char *name = generic->name->name->text;
    return renamed_token(generic->name,
                         format(s->arena, "%s of %s", is_written ? "guide" : "constructor", name));
}

static void declare_guide(Guide *g, Here here) {
    PUSH(g->p->arena, g->tokens, g->p->s->lexer->end);
    read_at(g->p->s, here, &(Reading){.wanted = WANT_DECLARATION, .tokens = g->tokens.items});
}

/* guide: ["template" angles] {keyword} name arguments "->" type-name ";" */
bool parse_guide(Parser *p) {
    const Token *start = p->at,
                *head_end = looking_at(p, "template") && spelt(start + 1, "<")
                                ? after_angles(start + 1)
                                : start,
                *name = head_end;
    while (spelt_as_any(name, "__host__ __device__ explicit")) name++;
    if (!is_name(name) || !spelt(name + 1, "(") || !name->name->names_template ||
        !spelt(after_group(name + 1), "->"))
        return false;
    const Meaning *meaning = find_here(declaring_scope(p->s), name->name, MEANS_TEMPLATE);
    if (!meaning || meaning->generic->kind != CLASS_TEMPLATE) return false;
    Guide g = {.p = p, .generic = meaning->generic};
    add_range(&g, start, head_end);
    add_spelling(&g, "auto");
    add_spelling(&g, guide_name(p->s, g.generic, true)->name->text);
    add_range(&g, name + 1, p->at = end_of_declaration(name));
    declare_guide(&g, p->s->here);
    return true;
}

static void add_own_instance(Guide *g) {
    const Form *form = g->generic->defined;
    add_range(g, g->generic->name, g->generic->name + 1);
    for (size_t i = 0; i < form->params.count; i++) {
        const TemplateParam *param = &form->params.items[i];
        if (!param->name) lack_at(param->start, "this needs a name, if it is to be deduced");
        add_spelling(g, i ? "," : "<");
        add_spelling(g, param->name->text);
        if (param->is_pack) add_spelling(g, "...");
    }
    add_spelling(g, ">");
}

/* A constructor that is a template has its own head too. */
static void make_guide(Guide g, const Token *head, const Token *open) {
    const Form *form = g.generic->defined;
    add_range(&g, form->params.items[0].start - 2, form->params.items[0].start);
    add_range(&g, form->params.items[0].start, after_angles(form->params.items[0].start - 1) - 1);
    if (head) add_spelling(&g, ",");
    if (head) add_range(&g, head + 2, after_angles(head + 1) - 1);
    add_spelling(&g, ">");
    add_own_instance(&g);
    add_spelling(&g, guide_name(g.p->s, g.generic, false)->name->text);
    for (const Token *token = open, *end = after_group(open); token < end; token++)
        if (token->name == g.generic->name->name && !spelt(token + 1, "<"))
            add_own_instance(&g);
        else
            add_range(&g, token, token + 1);
    add_spelling(&g, ";");
    declare_guide(&g, here_in(g.p->s, g.generic->home, SIZE_MAX));
}

static void make_guides(Parser *p, Template *generic) {
    const Token *token = generic->defined->body, *head = NULL;
    bool has_begun = false; /* the member, so that a name is no constructor's */
    while (!spelt(token, "{")) token = spelt(token, "(") ? after_group(token) : token + 1;
    for (const Token *end = after_group(token++); token < end;) {
        if (spelt(token, "template") && spelt(token + 1, "<"))
            token = after_angles((head = token) + 1);
        if (!has_begun && token->name == generic->name->name && spelt(token + 1, "("))
            make_guide((Guide){.p = p, .generic = generic}, head, token + 1);
        has_begun =
            !spelt_as_any(token, "; {") && (has_begun || spelt_as_any(token, "( = ~ operator"));
        if (spelt_as_any(token, "; {")) head = NULL;
        token = spelt_as_any(token, "( {") ? after_group(token) : token + 1;
    }
}

static Func *best_guide(Semantics *s, const Token *at, const Template *generic, Exprs args) {
    Candidates all = {0};
    for (int is_written = 0; is_written < 2; is_written++) {
        const Meaning *known =
            find_here(generic->home, guide_name(s, generic, is_written)->name, MEANS_FUNCTION);
        for (; known; known = known->earlier) {
            if (!known->func) continue;
            known->func->is_written_guide = is_written;
            PUSH(s->arena, all.funcs, known->func);
        }
    }
    return best_candidate(s, &all, &(Invocation){.at = at, .operands = args});
}

const Type *deduce_class(Parser *p, const Token *at, const Type *placeholder, Expr *value) {
    Semantics *s = p->s;
    Template *generic = placeholder->pattern->generic;
    Exprs args = value->kind == EXPR_LIST ? value->args : (Exprs){.items = &value, .count = 1};
    const Layout *copied = args.count == 1 ? args.items[0]->type->layout : NULL;
    if (copied && copied->instance && copied->instance->generic == generic)
        return qualified(s->arena, copied->type, placeholder->qualifiers);
    if (generic->defined && !generic->has_guides) make_guides(p, generic);
    generic->has_guides = generic->defined != NULL;
    Func *guide = best_guide(s, at, generic, args);
    if (guide) return qualified(s->arena, guide->type->base, placeholder->qualifiers);
    if (args.count)
        error_at(at, "the arguments of '%s' cannot be deduced from this",
                 generic->name->name->text);
    return qualified(s->arena, instantiate(s, at, generic, (TemplateArgs){0})->type,
                     placeholder->qualifiers);
}
