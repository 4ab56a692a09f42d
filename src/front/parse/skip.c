/* Most .cu files also hold host code, often C++. A declaration that cannot be read is skipped, but
 * it leaves the names that it seems to declare, each with its complaint. A kernel that uses one
 * then gets that complaint, and never something else of the same name. */
#include "parse.h"

typedef struct Passage {
    const Token *start, *end;
    bool has_body, is_kernel, is_template, on_device;
} Passage;

static bool marks_device(const Token *token) {
    return spelt_as_any(token, "__global__ __device__ __constant__");
}

/* A macro from a missing header may have no semicolon, and must not swallow what follows it. */
static bool begins_anew(const Token *token) {
    return written_at(token)->starts_line && !token[-1].name->keyword &&
           token[-1].kind != TOKEN_STRING &&
           (marks_device(token) ||
            spelt_as_any(token, "template extern namespace typedef static __host__"));
}

/* It ends with a semicolon or a function's body. */
static Passage passage_from(const Token *start) {
    Passage s = {.start = start, .is_template = spelt(start, "template")};
    bool has_result = false, has_value = false;
    for (const Token *token = start;; token = s.end) {
        bool follows_other = token > start && !s.is_template && !s.on_device && begins_anew(token);
        s.end = token;
        if (token->kind == TOKEN_END || spelt(token, "}") || follows_other) return s;
        s.is_kernel |= spelt(token, "__global__");
        s.on_device |= marks_device(token);
        has_result |= spelt(token, "->") && spelt_as_any(token - 1, ") const noexcept &");
        has_value |= spelt(token, "=") && !spelt(token - 1, "operator") && !s.is_template;
        s.has_body =
            spelt(token, "{") && !has_value &&
            (s.is_kernel || has_result ||
             spelt_as_any(token - 1, ") } const volatile & && ... noexcept override final try"));
        s.end = spelt(token, "{") || (spelt(token, "(") && !s.is_kernel) ? after_group(token)
                                                                         : token + 1;
        if (spelt(token, ";") || s.has_body) return s;
    }
}

const Token *end_of_declaration(const Token *start) { return passage_from(start).end; }

static bool mentions(Passage s, const char *word) {
    for (const Token *token = s.start; token < s.end; token++)
        if (spelt(token, word)) return true;
    return false;
}

/* Past the bracket that closes this one, or `end`. Angle brackets count only outside others. */
static const Token *past_brackets(const Token *open, const Token *end) {
    int depth = 0, angles = 0;
    for (const Token *token = open; token < end; token++) {
        depth += spelt_as_any(token, "( [ {") - spelt_as_any(token, ") ] }");
        if (!depth && spelt(open, "<")) angles += spelt(token, "<") - spelt(token, ">");
        if (depth <= 0 && angles <= 0) return token + 1;
    }
    return end;
}

typedef struct Guess {
    Parser *p;
    Passage passage;
    Skipped skipped;
    const char *function; /* the first one that it declares */
} Guess;

static void leave_name(const Guess *guess, const Name *name, bool is_function) {
    Semantics *s = guess->p->s;
    Skipped skipped = guess->skipped;
    const Layout *owner = s->here.scope->layout;
    skipped.is_function = is_function;
    if (is_function && owner && name == owner->plain_tag)
        name = name_for(s->lexer, CONSTRUCTOR_NAME);
    bool is_repeated = skipped.complaint->kind == COMPLAINT_REDEFINED &&
                       find_here(s->here.scope, name, ANY_MEANING);
    if (!is_repeated) declare_skipped(s, name, skipped);
}

/* It may if a parameter is one, or if it is a template whose parameters name no class. */
static bool may_take_enum(const Guess *guess, const Token *open) {
    bool has_class = false;
    for (const Token *token = open, *end = past_brackets(open, guess->passage.end); token < end;
         token++) {
        const Meaning *meaning =
            is_name(token) ? find_name(guess->p->s, token->name, ANY_QUALIFIER).meaning : NULL;
        const Type *type = meaning ? meaning->type : NULL;
        if (type && (is_enum(type) || is_narrow(type) || is_half_pair(type))) return true;
        has_class |= meaning && (!type || type->layout);
    }
    return guess->passage.is_template && !has_class;
}

static void leave_operator(Guess *guess, const Token *keyword) {
    Semantics *s = guess->p->s;
    const Name *sign = keyword[1].name->stands_for ? keyword[1].name->stands_for : keyword[1].name;
    s->has_operators = true;
    guess->skipped.may_take_enum = spelt(keyword + 2, "(") && may_take_enum(guess, keyword + 2);
    bool is_pair = keyword[1].starts_shift || spelt_as_any(keyword + 1, "( [");
    guess->function =
        format(s->arena, "operator%s%s", sign->text, is_pair ? keyword[2].name->text : "");
    leave_name(guess, name_for(s->lexer, guess->function), true);
}

static const Token *past_attributes(const Token *token, const Token *end) {
    while (token < end && starts_attribute(token)) {
        token += !spelt(token, "[");
        if (spelt_as_any(token, "( [")) token = past_brackets(token, end);
    }
    return token;
}

static void leave_enumerators(const Guess *guess, const Token *open) {
    const Token *end = past_brackets(open, guess->passage.end);
    for (const Token *token = open + 1; token < end;
         token = spelt_as_any(token, "( {") ? past_brackets(token, end) : token + 1)
        if (is_name(token) && spelt_as_any(token - 1, "{ ,")) leave_name(guess, token->name, false);
}

/* Returns what follows the tag, and the definition if there is one. */
static const Token *leave_tag(const Guess *guess, const Token *keyword) {
    const Token *end = guess->passage.end;
    bool is_scoped = spelt(keyword, "enum") && spelt_as_any(keyword + 1, "class struct");
    const Token *token = past_attributes(keyword + 1 + is_scoped, end);
    if (is_name(token) && is_name(token + 1) && spelt_as_any(token + 2, "{ :") &&
        !spelt(token + 1, "final"))
        token++; /* past a macro */
    if (is_name(token) && spelt_as_any(token + 1, "{ : ; final"))
        leave_name(guess, token->name, false);
    token += is_name(token);
    if (spelt(token, "<")) token = past_brackets(token, end);
    if (!spelt_as_any(token, "{ : final")) return token;
    while (token < end && !spelt(token, "{")) token++;
    if (spelt(keyword, "enum") && !is_scoped) leave_enumerators(guess, token);
    return past_brackets(token, end);
}

static const Token *past_value(const Token *token, const Token *end) {
    while (token < end && !spelt(token, ","))
        token = spelt_as_any(token, "( [ { <") ? past_brackets(token, end) : token + 1;
    return token;
}

static const char *name_with_qualifiers(const Guess *guess, const Token *name) {
    Semantics *s = guess->p->s;
    const char *text = name->name->text;
    for (; name - 2 >= guess->passage.start && spelt(name - 1, "::") && is_name(name - 2);
         name -= 2)
        text = format(s->arena, "%s::%s", name[-2].name->text, text);
    return full_name_in(s->arena, s->here.scope, text);
}

/* Returns where to go on. A function's parameters end the search, unless a comma follows. */
static const Token *leave_if_declared(Guess *guess, const Token *name) {
    const Token *end = guess->passage.end, *next = past_attributes(name + 1, end);
    bool is_instance = spelt(next, "<");
    if (is_instance) next = past_brackets(next, end);
    bool is_function = spelt(next, "(") && !spelt_as_any(next + 1, "* &");
    bool is_own = !is_instance && (!spelt(name - 1, "::") || spelt(guess->passage.start, "using"));
    if (is_own && (is_function || spelt_as_any(next, "[ = , ; { )")))
        leave_name(guess, name->name, is_function);
    if (!is_function) return next;
    if (!guess->function) guess->function = name_with_qualifiers(guess, name);
    next = past_brackets(next, end);
    bool was_macro = is_name(next) ? spelt(next + 1, "(") || is_name(next + 1)
                                   : next->name->keyword && !spelt(next, "const");
    if (was_macro) guess->function = NULL;
    return was_macro || spelt(next, ",") ? next : end;
}

static void leave_names(Guess *guess) {
    const Token *end = guess->passage.end;
    for (const Token *token = guess->passage.start; token < end;) {
        if (spelt(token, "operator")) {
            leave_operator(guess, token);
            return;
        }
        if (starts_attribute(token))
            token = past_attributes(token, end);
        else if (spelt_as_any(token, "struct class union enum"))
            token = leave_tag(guess, token);
        else if (spelt(token, "="))
            token = past_value(token, end);
        else if (is_name(token) && !spelt(token, "template"))
            token = leave_if_declared(guess, token);
        else if (spelt_as_any(token, "( [ { <") && !spelt_as_any(token + 1, "* &"))
            token = past_brackets(token, end);
        else
            token++;
    }
}

/* Such as __gloabl__: skipping it would lose a kernel without a word. */
static bool is_misspelt_kernel(Passage s, const Complaint *complaint) {
    const char *wrong = complaint->at.name->text;
    return complaint->sought_in && s.has_body && *wrong == '_' &&
           edit_distance(wrong, "__global__") <= 4;
}

static void tell_of_skipping(Parser *p, const Guess *guess, bool is_misread) {
    Passage s = guess->passage;
    const Complaint *complaint = guess->skipped.complaint;
    bool is_plain_kernel = s.is_kernel && s.has_body && !s.is_template;
    if (is_misread || (is_plain_kernel && complaint->kind != COMPLAINT_LACK) ||
        is_misspelt_kernel(s, complaint)) {
        report_error(p->s, complaint);
    } else if (s.has_body && mentions(s, "__global__")) {
        Refused refused = {.name = s.is_kernel && guess->function ? guess->function : "",
                           .complaint = complaint,
                           .is_template = !is_plain_kernel};
        PUSH(p->arena, p->s->refused, refused);
    } else if (complaint->kind == COMPLAINT_REDEFINED) {
        warn_at(&complaint->at, "%s; this declaration is skipped", complaint->text);
    } else if (!s.is_template && !s.has_body && s.on_device && !mentions(s, "(")) {
        warn_at(&complaint->at, "this device variable is skipped: %s", complaint->text);
    }
}

/* A macro of a missing header looks like a call, and may stand for data. */
static bool declares_function(const Guess *guess, const Layout *owner) {
    const Token *token = guess->passage.start;
    while (token->name->keyword && !spelt(token + 1, "(") && !is_basic_word(token)) token++;
    if (is_name(token) && spelt(token + 1, "(") && token->name != owner->plain_tag &&
        !spelt(token, "operator"))
        return false;
    while (token < guess->passage.end && !spelt(token, "(")) token++;
    return guess->function && token[1].kind != TOKEN_NUMBER;
}

bool set_member_aside(Parser *p, const Token *start, const Complaint *complaint) {
    Layout *owner = p->s->here.scope->layout;
    Guess guess = {.p = p, .passage = passage_from(start), .skipped = {.complaint = complaint}};
    Passage s = guess.passage;
    if (s.end == start || !spelt_as_any(s.end - 1, "; }")) return false;
    guess.skipped.on_device = s.on_device || mentions(s, "constexpr");
    leave_names(&guess);
    bool defines_type = spelt_as_any(start, "struct class union enum") && is_name(start + 1) &&
                        spelt(s.end - 2, "}");
    const Token *first = start;
    while (first->name->keyword && !spelt_as_any(first, "static typedef")) first++;
    if (!declares_function(&guess, owner) && !defines_type &&
        !spelt_as_any(first, "static typedef using template friend"))
        return false;
    for (const Token *token = start; token < s.end && !spelt(token, "("); token++)
        owner->is_dynamic |= spelt(token, "virtual");
    p->at = s.end;
    return true;
}

void set_aside(Parser *p, const Token *start, const Complaint *complaint) {
    bool is_misread = p->at != start && looking_at(p, "void") && spelt(p->at - 1, "__global__");
    Guess guess = {.p = p, .passage = passage_from(start), .skipped = {.complaint = complaint}};
    const Token *end = guess.passage.end;
    p->at = start;
    if (end == start) expected(p, "a declaration");
    guess.skipped.on_device = guess.passage.on_device || mentions(guess.passage, "constexpr");
    p->s->has_operators |= mentions(guess.passage, "operator");
    retract_journal(p->s, guess.skipped);
    leave_names(&guess);
    tell_of_skipping(p, &guess, is_misread);
    if (!p->first_unended && end[-1].kind != TOKEN_END && !spelt_as_any(end - 1, "; }"))
        p->first_unended = complaint;
    p->at = end;
}
