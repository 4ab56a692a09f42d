/* Templates of classes, aliases and variables, and their instances. A class is only named at first,
 * and is read when its members or its size are needed. */
#include "../meaning.h"

Template *declare_template(Semantics *s, TemplateKind kind, const Token *name, Form *form,
                           bool defines) {
    Scope *home = declaring_scope(s);
    const Meaning *known = find_here(home, name->name, ANY_MEANING & ~MEANS_SKIPPED);
    Template *generic = known ? known->generic : NULL;
    if (known && (!generic || generic->kind != kind ||
                  generic->declared->params.count != form->params.count))
        already_declared(name, "declared as something else");
    if (generic && generic->defined && defines) already_declared(name, "defined");
    if (!generic) {
        Template model = {.kind = kind,
                          .s = s,
                          .name = name,
                          .home = home,
                          .declared = form,
                          .instances = {.arena = s->arena}};
        generic = COPY_OF(s->arena, Template, &model);
        declare(s, home, name->name, (Meaning){.kind = MEANS_TEMPLATE, .generic = generic});
    }
    if (defines) generic->defined = form;
    form->horizon = min_size(s->declared, s->here.horizon);
    return generic;
}

const Instantiation *instantiation_at(Semantics *s, const Token *at, const char *name) {
    const Instantiation *outer = s->lexer->within;
    Instantiation next = {at, name, outer, outer ? outer->depth + 1 : 1};
    if (next.depth > MAX_INSTANCE_DEPTH)
        limit_at(at, "templates are nested too deeply", MAX_INSTANCE_DEPTH);
    return COPY_OF(s->arena, Instantiation, &next);
}

Instance *instance_for(Semantics *s, const Token *at, Template *generic, TemplateArgs settled) {
    const char *key = key_of(at, settled);
    Instance *instance = map_get_name(&generic->instances, key, strlen(key));
    if (instance) return instance;
    if (++s->instances > MAX_INSTANCES)
        limit_at(at, "templates have too many instances", MAX_INSTANCES);
    const char *name = generic->pattern ? generic->pattern->name : generic->name->name->text;
    Instance model = {.generic = generic,
                      .args = settled,
                      .name = renamed_token(at, name_with_arguments(s, name, settled))};
    instance = COPY_OF(s->arena, Instance, &model);
    map_put_name(&generic->instances, key, strlen(key), instance);
    return instance;
}

static TemplateArgs settled_for(Semantics *s, const Token *at, const Template *generic,
                                TemplateArgs given) {
    TemplateArgs args = group_arguments(s, generic->declared, given);
    if (!args.items) error_at(at, "'%s' has too many arguments", generic->name->name->text);
    settle_arguments(s, at, generic->declared, generic->defined, args);
    return args;
}

/* Choosing among specialisations */

typedef struct Match {
    Semantics *s;
    Instance *instance;
    const Form *form;
    TemplateArgs args;
    bool fits;
} Match;

static void confirm_match(void *data) {
    Match *match = data;
    Semantics *s = match->s;
    const Form *form = match->form;
    const Token *at = match->instance->name;
    Reading reading = {.wanted = WANT_ARGUMENTS, .tokens = form->angle};
    s->here.is_strict = true;
    settle_arguments(s, at, form, NULL, match->args);
    s->here = here_in(s, bind_arguments(s, form, match->args), form->horizon);
    s->here.is_strict = true;
    read_at(s, s->here, &reading);
    TemplateArgs again = settled_for(s, at, match->instance->generic, reading.args);
    match->fits = equal(key_of(at, again), key_of(at, match->instance->args));
}

static Match match_of(Semantics *s, Instance *instance, const Form *form) {
    Match match = {s, instance, form, group_arguments(s, form, (TemplateArgs){0}), false};
    if (!deduce_from_arguments(s, form, match.args, flattened(s, instance->args))) return match;
    Here here = s->here;
    const Complaint *complaint = attempt(s->lexer, confirm_match, &match);
    s->here = here;
    if (complaint && complaint->kind == COMPLAINT_LACK) complain(*complaint);
    return match;
}

static bool is_narrower(Semantics *s, const Form *a, const Form *b) {
    return !a->params.count ||
           (b->params.count &&
            deduce_from_arguments(s, b, group_arguments(s, b, (TemplateArgs){0}), a->pattern) &&
            !deduce_from_arguments(s, a, group_arguments(s, a, (TemplateArgs){0}), b->pattern));
}

/* Where a form was declared first and defined later, the later one counts. */
static Match best_match(Semantics *s, Instance *instance) {
    const Template *generic = instance->generic;
    Match best = {.form = generic->defined, .args = instance->args};
    for (size_t i = 0; i < generic->specializations.count; i++) {
        Match match = match_of(s, instance, generic->specializations.items[i]);
        if (match.fits && (!best.fits || is_narrower(s, match.form, best.form) ||
                           (!best.form->body && !is_narrower(s, best.form, match.form))))
            best = match;
    }
    return best;
}

typedef struct Making {
    Semantics *s;
    const Token *at;
    Instance *instance;
} Making;

static void read_instance(void *data) {
    const Making *making = data;
    Semantics *s = making->s;
    Instance *instance = making->instance;
    static const Wanted wanted[] = {[CLASS_TEMPLATE] = WANT_CLASS,
                                    [ALIAS_TEMPLATE] = WANT_TYPE,
                                    [VARIABLE_TEMPLATE] = WANT_VARIABLE};
    TemplateKind kind = instance->generic->kind;
    s->lexer->within = instantiation_at(s, making->at, instance->name->name->text);
    s->here.in_pattern = false;
    Match match = best_match(s, instance);
    if (!match.form || (kind == CLASS_TEMPLATE && !match.form->body)) {
        instance->is_begun = false;
        return;
    }
    instance->form = match.form;
    Here here = here_in(s, bind_arguments(s, match.form, match.args), match.form->horizon);
    Reading reading = {.wanted = wanted[kind], .tokens = match.form->tokens, .instance = instance};
    here.is_strict = kind == ALIAS_TEMPLATE;
    if (kind == VARIABLE_TEMPLATE) here.scope = new_scope(s, SCOPE_NAMESPACE, here.scope, NULL);
    read_at(s, here, &reading);
    if (kind == ALIAS_TEMPLATE)
        instance->meaning = (Meaning){.kind = MEANS_TYPE, .type = reading.type};
}

static void make_instance(Semantics *s, const Token *at, Instance *instance) {
    if (instance->is_begun) return;
    Here here = s->here;
    instance->is_begun = true;
    instance->complaint = attempt(s->lexer, read_instance, &(Making){s, at, instance});
    s->here = here;
}

void complete_if_instance(const Token *at, const Type *type) {
    Layout *layout = type->layout;
    if (!layout || !layout->instance || layout->instance->is_begun) return;
    make_instance(layout->instance->generic->s, at, layout->instance);
    layout->complaint = layout->scope->complaint = layout->instance->complaint;
}

static void name_class(Semantics *s, Instance *instance) {
    const Template *generic = instance->generic;
    const Type *type = new_record(s, instance->name->name, false);
    type->layout->plain_tag = generic->name->name;
    type->layout->instance = instance;
    type->layout->scope->parent = generic->home;
    instance->meaning = (Meaning){.kind = MEANS_TAG, .type = type};
}

/* An alias is seen through, so that arguments can be deduced from what it stands for. */
static const Type *pattern_for(Semantics *s, const Token *at, Template *generic,
                               TemplateArgs given) {
    bool has_expansion = false;
    for (size_t i = 0; generic->kind == ALIAS_TEMPLATE &&
                       i < min_size(given.count, generic->declared->params.count);
         i++)
        has_expansion |= given.items[i].is_expansion && !generic->declared->params.items[i].is_pack;
    if (generic->kind != ALIAS_TEMPLATE || has_expansion)
        return instance_pattern(s, at, generic, given);
    const Form *form = generic->defined;
    TemplateArgs args = settled_for(s, at, generic, given);
    Here here = here_in(s, bind_arguments(s, form, args), form->horizon);
    Reading reading = {.wanted = WANT_TYPE, .tokens = form->tokens};
    here.in_pattern = true;
    read_at(s, here, &reading);
    bool is_opaque = reading.type->pattern && reading.type->pattern->kind == PATTERN_OPAQUE;
    return is_opaque ? instance_pattern(s, at, generic, given) : reading.type;
}

Meaning *instantiate(Semantics *s, const Token *at, Template *generic, TemplateArgs given) {
    if (generic->placeholder || are_dependent(given)) {
        const Type *pattern = pattern_for(s, at, generic, given);
        Meaning meaning = {.kind = MEANS_TYPE, .type = pattern};
        if (generic->kind == VARIABLE_TEMPLATE)
            meaning = (Meaning){.kind = MEANS_VALUE, .value = pattern_expr(s, at, pattern)};
        return COPY_OF(s->arena, Meaning, &meaning);
    }
    Instance *instance = instance_for(s, at, generic, settled_for(s, at, generic, given));
    if (generic->kind == CLASS_TEMPLATE) {
        if (!instance->meaning.type) name_class(s, instance);
        return &instance->meaning;
    }
    make_instance(s, at, instance);
    if (instance->complaint) complain_again(instance->complaint, at);
    if (!instance->meaning.kind)
        error_at(at, "'%s' is not defined yet", instance->name->name->text);
    return &instance->meaning;
}

/* Members that are defined outside their class */

static bool is_for_form(const Form *member, const Form *form, const Token *at) {
    return equal(key_of(at, member->pattern), key_of(at, form->pattern));
}

static void read_outer_member(void *data) {
    const Match *match = data;
    Semantics *s = match->s;
    settle_arguments(s, match->instance->name, match->form, NULL, match->args);
    s->lexer->within =
        instantiation_at(s, match->instance->name, match->instance->name->name->text);
    read_at(s, here_in(s, bind_arguments(s, match->form, match->args), match->form->horizon),
            &(Reading){.wanted = WANT_DECLARATION, .tokens = match->form->tokens});
}

/* One that cannot be read leaves its member without a definition. */
void read_outer_members(Semantics *s, const Layout *layout) {
    for (const Scope *scope = layout->scope; scope; scope = scope->parent) {
        Instance *instance = scope->layout ? scope->layout->instance : NULL;
        while (instance && instance->form &&
               instance->members_read < instance->generic->members.count) {
            const Form *form = instance->generic->members.items[instance->members_read++];
            Match match = {s, instance, form, group_arguments(s, form, (TemplateArgs){0}), false};
            if (!is_for_form(form, instance->form, instance->name) ||
                !deduce_from_arguments(s, form, match.args, flattened(s, instance->args)))
                continue;
            const Complaint *complaint = try_here(s, read_outer_member, &match);
            if (complaint && complaint->kind != COMPLAINT_REDEFINED)
                instance->lost_member = complaint;
        }
    }
}
