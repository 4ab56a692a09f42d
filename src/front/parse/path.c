/* Names with qualifiers, such as a::b::c. */
#include "parse.h"

static Found find_step(Parser *p, const Path *path, const Token *start, unsigned kinds) {
    Name *name = path->name->name;
    return path->name == start ? find_name(p->s, name, kinds)
                               : find_within(p->s, path->within, name, kinds);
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

/* path: ["::"] {name "::"} name */
Path peek_path(Parser *p, const Token *start, unsigned kinds) {
    Path path = {.name = start};
    if (spelt(start, "::")) path = (Path){.name = start + 1, .within = p->s->file};
    for (; is_name(path.name) && spelt(path.name + 1, "::"); path.name += 2) {
        if (path.found.meaning) continue;
        Found qualifier = find_step(p, &path, start, ANY_QUALIFIER);
        if (!path.lacking && lacking_namespace(path.name->name)) path.lacking = path.name;
        if (qualifier.doubt) {
            path.doubtful = path.name;
            path.found_for_doubtful = qualifier;
        }
        path.found = skipped_qualifier(p, qualifier.meaning);
        path.within = qualifier.meaning ? scope_named_by(qualifier.meaning) : NULL;
    }
    if (path.found.meaning || !is_name(path.name)) return path;
    path.found = find_step(p, &path, start, kinds);
    /* thrust::min is taken for min, but cub::Sum is not taken for the source's own Sum. */
    if (path.lacking && path.found.doubt == DOUBT_QUALIFIER) {
        path.found = find_builtin(p->s, path.name->name);
        path.found.doubt = DOUBT_QUALIFIER;
        path.found.is_qualified = true;
    }
    return path;
}

void take_path(Parser *p, const Path *path) {
    p->at = path->name;
    if (path->found.meaning && path->found.meaning->skipped) accept_found(&path->found, path->name);
    if (!is_name(path->name)) expected(p, "a name");
    if (!path->found.meaning && path->lacking) lacks_namespace(path->lacking, path->name);
    if (path->doubtful) accept_found(&path->found_for_doubtful, path->doubtful);
    take(p);
}
