/* Templates of functions. An instance's declaration is read when a call might mean it, and an error
 * there only rules it out. Its body waits, as any function's does. */
#include "../meaning.h"

static const char *key_of_declaration(Semantics *s, const Form *form, const Signature *signature) {
    TemplateArg type = {.type = signature->d.type};
    Text key = {.arena = s->arena};
    text_add(&key, "%s", key_of(signature->d.name, (TemplateArgs){.items = &type, .count = 1}));
    for (size_t i = 0; i < form->params.count; i++) {
        const TemplateParam *param = &form->params.items[i];
        text_add(&key, " %d%d%s", (int)param->sort, param->is_pack, param->key ? param->key : "");
    }
    return key.data;
}

void declare_function_template(Semantics *s, Form *form, const Signature *signature) {
    Scope *home = home_of_function(s, signature);
    const Token *name = signature->d.name;
    Template *generic = NULL;
    form->key = key_of_declaration(s, form, signature);
    if (find_here(home, name->name, ANY_BUT_TAG & ~ANY_CALLED))
        already_declared(name, "declared as something else");
    for (const Meaning *known = find_here(home, name->name, MEANS_FUNCTION); known;
         known = known->earlier) {
        Template *other =
            known->func && known->func->owner == home->layout ? known->func->generic : NULL;
        if (other && equal(other->declared->key, form->key) && !(other->defined && signature->body))
            generic = other;
    }
    if (!generic && signature->d.is_qualified && home->layout)
        error_at(name, "the class declares no such template");
    if (!generic) {
        Template model = {.kind = FUNCTION_TEMPLATE,
                          .s = s,
                          .name = name,
                          .home = home,
                          .declared = form,
                          .instances = {.arena = s->arena},
                          .pattern = new_function(s, signature, home)};
        generic = model.pattern->generic = COPY_OF(s->arena, Template, &model);
        add_function(s, home, name->name, generic->pattern);
    }
    if (signature->body) generic->defined = form;
    if (signature->body && signature->attributes.flags & IS_KERNEL)
        PUSH(s->arena, s->kernel_templates, generic->pattern);
    form->horizon = min_size(s->declared, s->here.horizon);
}

typedef struct Substitution {
    Semantics *s;
    const Token *at;
    Template *generic;
    TemplateArgs args;
    Instance *instance;
} Substitution;

static Signature read_signature(Semantics *s, const Form *form, TemplateArgs args) {
    Reading reading = {.wanted = WANT_SIGNATURE, .tokens = form->tokens};
    s->here = here_in(s, bind_arguments(s, form, args), form->horizon);
    s->here.is_strict = true;
    read_at(s, s->here, &reading);
    return reading.signature;
}

static void substitute_arguments(void *data) {
    Substitution *work = data;
    Semantics *s = work->s;
    const Template *generic = work->generic;
    s->here.is_strict = true;
    s->here.in_pattern = false;
    settle_arguments(s, work->at, generic->declared, generic->defined, work->args);
    Instance *instance = work->instance = instance_for(s, work->at, work->generic, work->args);
    if (instance->is_begun) return;
    instance->is_begun = true;
    s->lexer->within = instantiation_at(s, work->at, instance->name->name->text);
    Signature signature = read_signature(s, generic->declared, work->args);
    Func *func = new_function(s, &signature, generic->home);
    func->instance = instance;
    if (func->role == PLAIN_FUNCTION && !(func->owner && func->owner->is_closure))
        func->name = instance->name->name->text;
    func->full_name = full_name_in(s->arena, generic->home, func->name);
    instance->meaning.func = func;
}

static Func *instance_with(Semantics *s, const Token *at, Template *generic, TemplateArgs args,
                           const Complaint **why) {
    Substitution work = {s, at, generic, args, NULL};
    Here here = s->here;
    const Complaint *complaint = attempt(s->lexer, substitute_arguments, &work);
    s->here = here;
    if (work.instance && complaint) work.instance->complaint = complaint;
    if (work.instance) complaint = work.instance->complaint;
    if (complaint && complaint->kind == COMPLAINT_LACK) complain_again(complaint, at);
    *why = complaint;
    return work.instance ? work.instance->meaning.func : NULL;
}

static bool may_take(const Type *pattern, size_t count) {
    size_t least = 0;
    bool is_open_ended = pattern->is_variadic;
    for (size_t i = 0; i < pattern->params.count; i++) {
        is_open_ended |= pattern->params.items[i]->is_pack;
        least += !pattern->params.items[i]->is_pack && !pattern->params.items[i]->fallback;
    }
    return count >= least && (is_open_ended || count <= pattern->params.count);
}

Func *instance_for_call(Semantics *s, const Func *pattern, const Invocation *call, Exprs values,
                        const Complaint **why) {
    const Form *form = pattern->generic->declared;
    TemplateArgs args = group_arguments(s, form, call->given ? *call->given : (TemplateArgs){0});
    if (!args.items || !may_take(pattern->type, values.count) ||
        !deduce_from_call(s, form, args, pattern->type, values))
        return NULL;
    return instance_with(s, call->at, pattern->generic, args, why);
}

Func *instance_of_type(Semantics *s, const Token *at, const Func *pattern,
                       const TemplateArgs *given, const Type *type) {
    const Form *form = pattern->generic->declared;
    const Complaint *why = NULL;
    TemplateArgs args = group_arguments(s, form, given ? *given : (TemplateArgs){0});
    if (!args.items || (type && !deduce_from_type(s, form, args, pattern->type, type))) return NULL;
    return instance_with(s, at, pattern->generic, args, &why);
}

/* The instance that an explicit specialisation or instantiation means, or NULL. */
Func *find_specialized(Semantics *s, const Signature *signature) {
    const Declarator *d = &signature->d;
    Scope *scope = declaring_scope(s);
    Found found = d->is_qualified ? find_within(s, scope, d->name->name, MEANS_FUNCTION)
                                  : find_name(s, d->name->name, MEANS_FUNCTION);
    Func *best = NULL;
    for (size_t i = 0; i < found_count(&found); i++) {
        const Func *pattern = found_at(&found, i)->func;
        Func *func =
            pattern->generic ? instance_of_type(s, d->name, pattern, &d->given, d->type) : NULL;
        if (func && same_params(func->type, d->type) &&
            (!best || is_more_specialized(s, func, best, SIZE_MAX)))
            best = func;
    }
    return best;
}

static void read_definition(void *data) {
    Func *func = data;
    const Instance *instance = func->instance;
    Semantics *s = instance->generic->s;
    s->lexer->within = func->within;
    Signature signature = read_signature(s, instance->generic->defined, instance->args);
    merge_function(s, func, &signature);
}

void find_definition(Semantics *s, Func *func) {
    if (!func->body && func->owner) read_outer_members(s, func->owner);
    if (!func->body && func->instance && func->instance->generic->defined) {
        Here here = s->here;
        func->missing = attempt(s->lexer, read_definition, func);
        s->here = here;
    }
    if (!func->body && !func->missing && func->owner && func->owner->instance)
        func->missing = func->owner->instance->lost_member;
}

/* Where a name is followed by parameters, as in k(float *, int). */
static const Token *start_of_params(const Token *tokens) {
    const Token *at = tokens;
    while (at->kind != TOKEN_END) at++;
    for (int depth = 0; at-- > tokens;) {
        depth += spelt(at, ")") - spelt(at, "(");
        if (!depth) return spelt(at, "(") ? at : NULL;
    }
    return NULL;
}

/* Takes them off the name, and gives the type of a function that has them. */
static const Type *take_params(Semantics *s, const Token **tokens) {
    const Token *params = start_of_params(*tokens), *end = params;
    if (!params) return NULL;
    Tokens name = {0}, type = {0};
    PUSH(s->arena, type, *expand_text(s->lexer, "<name>", "void"));
    for (; end->kind != TOKEN_END; end++) PUSH(s->arena, type, *end);
    for (const Token *at = *tokens; at < params; at++) PUSH(s->arena, name, *at);
    PUSH(s->arena, type, *end);
    PUSH(s->arena, name, *end);
    *tokens = name.items;
    Reading reading = {.wanted = WANT_TYPE, .tokens = type.items};
    read_at(s, here_in(s, s->file, SIZE_MAX), &reading);
    if (reading.type->kind != TYPE_FUNCTION) error_at(params, "expected the types of parameters");
    return reading.type;
}

static Func *candidate_kernel(Semantics *s, const Expr *name, Func *func, const Complaint **why) {
    const TemplateArgs *given = name->overloads->given;
    if (!func || !is_kernel(func)) return NULL;
    if (!func->generic) return given ? NULL : func;
    TemplateArgs args =
        group_arguments(s, func->generic->declared, given ? *given : (TemplateArgs){0});
    return args.items ? instance_with(s, name->at, func->generic, args, why) : NULL;
}

static bool outranks_kernel(Semantics *s, const Func *a, const Func *b) {
    return b->instance && (!a->instance || is_more_specialized(s, a, b, SIZE_MAX));
}

void keep_only_instance(Semantics *s, const Token *tokens) {
    s->kernels.count = s->kernel_templates.count = s->device_variables.count = s->refused.count = 0;
    const Type *wanted = take_params(s, &tokens);
    Reading reading = {.wanted = WANT_VALUE, .tokens = tokens};
    read_at(s, here_in(s, s->file, SIZE_MAX), &reading);
    const Expr *name = reading.value;
    if (reading.end->kind != TOKEN_END || name->kind != EXPR_OVERLOADS)
        error_at(reading.end->kind == TOKEN_END ? tokens : reading.end,
                 "expected only a template's name and its arguments");
    const Complaint *why = NULL;
    for (size_t i = 0; i < found_count(name->overloads); i++) {
        Func *kernel = candidate_kernel(s, name, found_at(name->overloads, i)->func, &why);
        if (!kernel || (wanted && !same_params(kernel->type, wanted))) continue;
        const Func *rival = wanted && s->kernels.count ? *s->kernels.items : NULL;
        if (rival && outranks_kernel(s, rival, kernel)) continue;
        if (rival && outranks_kernel(s, kernel, rival)) s->kernels.count = 0;
        PUSH(s->arena, s->kernels, kernel);
    }
    if (!s->kernels.count && why) complain(*why);
    if (!s->kernels.count)
        error_at(name->at, "no %s '%s' takes these arguments", wanted ? "kernel" : "template",
                 name->at->name->text);
    if (s->kernels.count > 1)
        error_at(name->at, "several templates '%s' take these arguments", name->at->name->text);
}
