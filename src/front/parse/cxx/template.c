/* Declarations that begin with `template`. Only the head is read now; meaning/ asks for the rest
 * with each set of arguments. */
#include "../parse.h"

bool starts_template(Parser *p, const Token *token) {
    token += spelt(token, "extern");
    return is_cxx_word(p, token, "template") &&
           (spelt(token + 1, "<") || token[1].kind == TOKEN_WORD);
}

Declarator parse_value_param(Parser *p) {
    const Type *base = parse_specifiers(p).type;
    p->takes_dots = true;
    Declarator d = parse_plain_declarator(p, base);
    p->takes_dots = false;
    if (d.type->kind == TYPE_FUNCTION) d.type = pointer_to(p->arena, d.type);
    return d;
}

/* param: (["template" angles] ("class" | "typename") ["..."] [name] | specifiers declarator) ["="
 * argument] */
static TemplateParam parse_template_param(Parser *p) {
    TemplateParam param = {.start = p->at,
                           .sort = take_if(p, "template") ? TAKES_TEMPLATE : TAKES_TYPE};
    if (param.sort == TAKES_TEMPLATE) p->at = after_angles(p->at);
    if (spelt_as_any(p->at, "class typename") &&
        !spelt_as_any(p->at + 1 + is_name(p->at + 1), ":: <")) {
        take(p);
        param.is_pack = take_if(p, "...");
        if (is_name(p->at)) param.name = take(p)->name;
    } else {
        Declarator d = parse_value_param(p);
        TemplateArg type = {.type = d.type};
        param =
            (TemplateParam){.start = param.start,
                            .name = d.name ? d.name->name : NULL,
                            .sort = TAKES_VALUE,
                            .is_pack = d.is_pack,
                            .key = key_of(param.start, (TemplateArgs){.items = &type, .count = 1})};
    }
    if (!take_if(p, "=")) return param;
    param.fallback = p->at;
    p->at = end_of_element(p->at, true);
    return param;
}

/* head: "template" "<" [param {"," param}] ">" */
static Form *parse_head(Parser *p) {
    Semantics *s = p->s;
    Form *form = NEW(p->arena, Form, 1);
    form->scope = s->here.scope;
    form->horizon = min_size(s->declared, s->here.horizon);
    take(p);
    expect(p, "<");
    for (bool more = !looking_at(p, ">"); more; more = take_if(p, ",")) {
        if (!form->params.count) open_scope(s, SCOPE_TEMPLATE);
        s->here.in_pattern = true;
        TemplateParam param = parse_template_param(p);
        TemplateArg placeholder = placeholder_for(s, &param, form->params.count);
        bind_parameter(s, s->here.scope, param.name, placeholder);
        PUSH(p->arena, form->params, param);
        PUSH(p->arena, form->pattern, placeholder);
    }
    expect(p, ">");
    form->tokens = p->at;
    return form;
}

static void add_outer_member(Parser *p, Form *form, const Type *outer) {
    const Pattern *pattern = outer->pattern;
    if (pattern->kind != PATTERN_INSTANCE || pattern->generic->placeholder)
        error_at(form->tokens, "expected a member of a class");
    form->pattern = pattern->args;
    form->horizon = min_size(p->s->declared, p->s->here.horizon);
    PUSH(p->arena, pattern->generic->members, form);
    p->at = end_of_declaration(form->tokens);
}

static void add_specialization(Parser *p, Form *form, Template *generic, const Token *angle,
                               TemplateArgs given) {
    if (!generic || generic->placeholder)
        error_at(form->tokens, "expected the name of a template, with its arguments");
    form->angle = angle;
    form->pattern = given;
    PUSH(p->arena, generic->specializations, form);
}

static void pass_over_class(Parser *p, Form *form) {
    if (take_if(p, ";")) return;
    form->body = p->at;
    while (!looking_at(p, "{") ||
           !(spelt(after_group(p->at), ";") || starts_attribute(after_group(p->at)))) {
        if (p->at->kind == TOKEN_END || spelt_as_any(p->at, "; }"))
            expected(p, "a class, and a ';' after it");
        p->at = spelt_as_any(p->at, "( {") ? after_group(p->at) : p->at + 1;
    }
    p->at = after_group(p->at);
    parse_attributes(p, &(Attributes){0});
    expect(p, ";");
}

/* False if the class is only the type of something else. */
static bool parse_class_template(Parser *p, Form *form) {
    const Token *keyword = take(p);
    parse_attributes(p, &(Attributes){0});
    Path path = peek_path(p, p->at, ANY_MEANING | AS_DECLARED);
    if (!spelt_as_any(path.end, "{ : ; final") || path.name == path.end) {
        if (spelt(path.end, "<")) take_path(p, &path);
        p->at = keyword;
        return false;
    }
    p->at = path.end;
    if (path.outer) {
        add_outer_member(p, form, path.outer);
    } else if (path.angle) {
        pass_over_class(p, form);
        add_specialization(p, form, path.generic, path.angle, path.given);
    } else {
        pass_over_class(p, form);
        if (path.is_qualified) enter_scope_of(p, &path);
        form->scope = path.is_qualified ? path.within : form->scope;
        declare_template(p->s, CLASS_TEMPLATE, path.name, form, form->body != NULL);
    }
    return true;
}

/* alias: "using" name "=" type-name ";" */
static void parse_alias_template(Parser *p, Form *form) {
    const Token *name = take(p) + 1;
    expect_name(p, "a name");
    form->tokens = expect(p, "=") + 1;
    p->at = end_of_declaration(p->at);
    declare_template(p->s, ALIAS_TEMPLATE, name, form, true);
}

static void add_kernel(Semantics *s, Func *func) {
    for (size_t i = 0; i < s->kernels.count; i++)
        if (s->kernels.items[i] == func) return;
    if (is_kernel(func)) PUSH(s->arena, s->kernels, func);
}

static void specialize_function(Parser *p, Signature *signature) {
    Func *func = find_specialized(p->s, signature);
    signature->attributes.flags |= IS_SPECIALIZING;
    if (!func && (signature->d.angle || !signature->d.is_qualified))
        error_at(signature->d.name, "no template '%s' has this instance",
                 signature->d.name->name->text);
    if (!func) {
        declare_function(p->s, signature);
        return;
    }
    func->attributes.flags &= ~(unsigned)IS_DELETED;
    merge_function(p->s, func, signature);
    if (signature->body) add_kernel(p->s, func);
}

static void parse_variable_template(Parser *p, Form *form, const Specifiers *specifiers,
                                    Declarator d) {
    if (!form->params.count && !d.angle) {
        parse_variable(p, specifiers, d, NULL);
        expect(p, ";");
        return;
    }
    if (d.angle)
        add_specialization(p, form, d.generic, d.angle, d.given);
    else
        declare_template(p->s, VARIABLE_TEMPLATE, d.name, form, true);
    p->at = end_of_declaration(p->at);
}

static void parse_other_template(Parser *p, Form *form) {
    Specifiers specifiers = parse_specifiers(p);
    Declarator d = parse_declarator(p, specifiers.type);
    if (!d.name) expected(p, "a name");
    if (d.outer) {
        add_outer_member(p, form, d.outer);
    } else if (d.type->kind != TYPE_FUNCTION) {
        parse_variable_template(p, form, &specifiers, d);
    } else {
        Signature signature = parse_rest_of_function(p, specifiers.attributes, d);
        if (form->params.count)
            declare_function_template(p->s, form, &signature);
        else
            specialize_function(p, &signature);
    }
}

/* Only one of a kernel matters, as all others are made when they are needed. */
static void parse_instantiation(Parser *p) {
    const Token *end = end_of_declaration(p->at);
    if (!take_if(p, "extern") && take(p) && !spelt_as_any(p->at, "class struct union") &&
        p->s->kernel_templates.count) {
        Signature signature = parse_signature(p);
        Func *func =
            signature.d.type->kind == TYPE_FUNCTION ? find_specialized(p->s, &signature) : NULL;
        if (func) add_kernel(p->s, func);
        if (!func && signature.attributes.flags & IS_KERNEL)
            error_at(signature.d.name, "no template '%s' has this instance",
                     signature.d.name->name->text);
    }
    p->at = end;
}

/* A second head belongs to a member, which is read with an instance of its class. */
static void parse_templated(Parser *p) {
    Form *form = parse_head(p);
    if (starts_template(p, p->at) && !form->params.count) {
        parse_template(p);
        return;
    }
    while (starts_template(p, p->at)) parse_head(p);
    if (looking_at(p, "using"))
        parse_alias_template(p, form);
    else if (!spelt_as_any(p->at, "class struct union") || !parse_class_template(p, form))
        parse_other_template(p, form);
}

/* template: {head} declaration | ["extern"] "template" declaration */
void parse_template(Parser *p) {
    const Token *start = p->at;
    Here here = p->s->here;
    descend(start);
    if (spelt(start + 1, "<"))
        parse_templated(p);
    else
        parse_instantiation(p);
    ascend(start);
    p->s->here = here;
}

void parse_variable_instance(Parser *p, Instance *instance) {
    Specifiers specifiers = parse_specifiers(p);
    Declarator d = {.name = instance->name, .type = parse_declarator(p, specifiers.type).type};
    Var *var = parse_variable(p, &specifiers, d, NULL);
    instance->meaning = (Meaning){.kind = MEANS_VARIABLE, .var = var};
}
