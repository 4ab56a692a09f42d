/* Names with qualifiers and arguments, such as a::b<c>::d. */
#include "parse.h"

bool is_cxx_word(Parser *p, const Token *token, const char *word) {
    return spelt(token, word) && !p->s->here.has_c_types &&
           !find_name(p->s, token->name, ANY_MEANING & ~MEANS_SKIPPED).meaning;
}

bool starts_path(const Token *token) {
    if (is_name(token) || spelt(token, "::")) return true;
    return spelt(token, "decltype") && spelt(token + 1, "(") && spelt(after_group(token + 1), "::");
}

/* After a dot, the first name is sought in the object's class before anywhere else. */
static Found find_step(Parser *p, const Path *path, const Layout *object, unsigned kinds) {
    Name *name = path->name->name;
    if (path->is_qualified) return find_within(p->s, path->within, name, kinds);
    Found found = object ? find_member(p->s, object, name, kinds) : (Found){0};
    if (found.meaning || (object && !spelt_as_any(path->end, ":: <"))) return found;
    found = find_name(p->s, name, kinds);
    return object && found.meaning && !found.meaning->type && !found.meaning->scope &&
                   !found.meaning->generic
               ? (Found){0}
               : found;
}

/* Whatever follows a qualifier that was skipped has that one's complaint. */
static Found skipped_qualifier(Parser *p, const Meaning *qualifier) {
    const Scope *scope = qualifier ? scope_named_by(qualifier) : NULL;
    const Complaint *complaint = scope ? scope->complaint : NULL;
    if (qualifier && qualifier->skipped && !qualifier->skipped->is_function)
        complaint = qualifier->skipped->complaint;
    if (!complaint) return (Found){0};
    Meaning meaning = {.kind = MEANS_SKIPPED,
                       .skipped = COPY_OF(p->arena, Skipped, &(Skipped){.complaint = complaint})};
    return (Found){.meaning = COPY_OF(p->arena, Meaning, &meaning)};
}

static void enter_qualifier(Parser *p, Path *path, Found qualifier) {
    const Meaning *meaning = qualifier.meaning;
    const Scope *space = meaning && meaning->kind == MEANS_NAMESPACE ? meaning->scope : NULL;
    const Name *name = space && space->name ? space->name : path->name->name;
    if (!path->lacking && (!meaning || !meaning->type) && lacking_namespace(name))
        path->lacking = renamed_token(path->name, name->text);
    if (qualifier.doubt) {
        path->doubtful = path->name;
        path->found_for_doubtful = qualifier;
    }
    if (meaning && meaning->type) complete_if_instance(path->name, meaning->type);
    if (meaning && meaning->type && meaning->type->pattern) path->outer = meaning->type;
    path->is_in_type = meaning && meaning->type;
    path->found = skipped_qualifier(p, meaning);
    path->within = meaning ? scope_named_by(meaning) : NULL;
}

/* Within a template, its name alone is the current instance. */
static Template *template_named_by(const Meaning *meaning) {
    const Layout *layout = meaning->kind == MEANS_TAG ? meaning->type->layout : NULL;
    return layout && layout->instance ? layout->instance->generic : meaning->generic;
}

static bool names_function_template(const Found *found) {
    for (size_t i = 0; i < found_count(found); i++)
        if (found_at(found, i)->func && found_at(found, i)->func->generic) return true;
    return false;
}

static Found with_arguments(Parser *p, Path *path, Found found, unsigned kinds) {
    Template *generic = found.meaning ? template_named_by(found.meaning) : NULL;
    if (!generic && !names_function_template(&found)) return found;
    const Token *at = p->at;
    path->angle = p->at = path->end;
    path->given = parse_template_arguments(p);
    path->end = p->at;
    p->at = at;
    path->has_arguments = true;
    if (!generic)
        found.given = COPY_OF(p->arena, TemplateArgs, &path->given);
    else if (kinds & AS_DECLARED && !spelt(path->end, "::"))
        path->generic = generic;
    else
        found.meaning = instantiate(p->s, path->name, generic, path->given);
    return found;
}

/* Returns whether a further step follows. */
static bool peek_step(Parser *p, Path *path, const Layout *object, unsigned kinds) {
    bool has_keyword = (path->is_qualified || object) && spelt(path->name, "template") &&
                       path->name[1].kind == TOKEN_WORD;
    path->name += has_keyword;
    path->end = path->name + is_name(path->name);
    path->angle = NULL;
    if (!is_name(path->name)) return false;
    if (starts_operator_name(p, path->name)) peek_operator_name(p, path);
    if (path->outer || path->found.meaning) {
        if (spelt(path->end, "<") && (has_keyword || !path->outer))
            path->end = after_angles(path->end);
        return spelt(path->end, "::");
    }
    Found found =
        find_step(p, path, object, spelt(path->end, "::") ? ANY_QUALIFIER : kinds & ANY_MEANING);
    if (spelt(path->end, "<")) found = with_arguments(p, path, found, kinds);
    if (!spelt(path->end, "::") || (found.meaning && found.meaning->func)) {
        path->found = found;
        return false;
    }
    enter_qualifier(p, path, found);
    return true;
}

static void peek_first_qualifier(Parser *p, Path *path) {
    const Token *at = p->at;
    if (spelt(path->name, "::")) {
        path->within = p->s->file;
        path->name++;
    } else {
        p->at = path->name;
        Meaning meaning = {.kind = MEANS_TYPE, .type = parse_typeof(p)};
        enter_qualifier(p, path, (Found){.meaning = &meaning});
        path->name = p->at + 1;
        path->has_arguments = true;
    }
    path->is_qualified = true;
    p->at = at;
}

/* path: ["::" | decltype "::"] {step "::"} step; step: ["template"] name [arguments] */
Path peek_path_in(Parser *p, const Token *start, unsigned kinds, const Layout *object) {
    bool may_remember = !(kinds & AS_DECLARED) && !object;
    const Path *known = may_remember && p->paths.count ? map_get(&p->paths, start) : NULL;
    if (known) return *known;
    Path path = {.name = start};
    if (!is_name(start) && starts_path(start)) peek_first_qualifier(p, &path);
    while (peek_step(p, &path, object, kinds)) {
        path.qualifier = path.name;
        path.name = path.end + 1;
        path.is_qualified = true;
    }
    /* thrust::min is taken for min, but cub::Sum is not taken for the source's own Sum. */
    if (path.lacking && path.found.doubt == DOUBT_QUALIFIER) {
        path.found = find_builtin(p->s, path.name->name);
        path.found.doubt = DOUBT_QUALIFIER;
        path.found.is_qualified = true;
    }
    if (may_remember && path.has_arguments)
        map_put(&p->paths, start, COPY_OF(p->arena, Path, &path));
    return path;
}

Path peek_path(Parser *p, const Token *start, unsigned kinds) {
    return peek_path_in(p, start, kinds, NULL);
}

void take_path(Parser *p, const Path *path) {
    const Meaning *meaning = path->found.meaning;
    p->at = path->end;
    if (meaning && meaning->skipped) accept_found(p->s, &path->found, path->name);
    if (path->is_qualified && spelt(path->name, "*"))
        lacks_feature(path->name, "pointers to members");
    if (path->name == path->end) expected(p, "a name");
    bool is_in_type = path->is_in_type && p->s->here.is_strict;
    if (!meaning && path->lacking && !path->within && spelt(path->lacking, "wmma"))
        error_at(path->lacking, "unknown namespace 'wmma'; did you mean 'nvcuda::wmma'?");
    if (!meaning && path->lacking && !is_in_type) lacks_namespace(path->lacking, path->name);
    if (!meaning && path->within && path->within->layout)
        no_such_member(p->s, path->within->layout->type, path->name);
    if (path->doubtful) accept_found(p->s, &path->found_for_doubtful, path->doubtful);
}
