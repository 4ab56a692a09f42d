/* Gives a template's parameters their arguments, as names in a scope. */
#include "../meaning.h"

static Meaning meaning_of_argument(TemplateArg arg) {
    MeaningKind kind = arg.type ? MEANS_TYPE : arg.value ? MEANS_VALUE : MEANS_TEMPLATE;
    return (Meaning){.kind = kind,
                     .is_parameter = true,
                     .is_expansion = arg.is_expansion,
                     .type = arg.type,
                     .value = arg.value,
                     .generic = arg.generic};
}

void declare_pack(Semantics *s, Scope *scope, const Name *name, Meanings elements) {
    declare(s, scope, name,
            (Meaning){.kind = MEANS_PACK,
                      .is_parameter = true,
                      .pack = COPY_OF(s->arena, Meanings, &elements)});
    scope->has_packs = true;
}

void bind_parameter(Semantics *s, Scope *scope, const Name *name, TemplateArg arg) {
    Meanings elements = {0};
    if (!name) return;
    for (size_t i = 0; i < arg.pack.count; i++) {
        Meaning element = meaning_of_argument(arg.pack.items[i]);
        PUSH(s->arena, elements, COPY_OF(s->arena, Meaning, &element));
    }
    if (arg.is_pack)
        declare_pack(s, scope, name, elements);
    else
        declare(s, scope, name, meaning_of_argument(arg));
}

Scope *bind_arguments(Semantics *s, const Form *form, TemplateArgs args) {
    Scope *scope = new_scope(s, SCOPE_TEMPLATE, form->scope, NULL);
    for (size_t i = 0; i < args.count; i++)
        bind_parameter(s, scope, form->params.items[i].name, args.items[i]);
    return scope;
}

TemplateArgs group_arguments(Semantics *s, const Form *form, TemplateArgs given) {
    TemplateArgs args = {.items = NEW(s->arena, TemplateArg, form->params.count + 1),
                         .count = form->params.count};
    for (size_t i = 0; i < given.count; i++) {
        if (i == args.count) return (TemplateArgs){0};
        if (form->params.items[i].is_pack) {
            args.items[i].is_pack = true;
            for (size_t k = i; k < given.count; k++)
                PUSH(s->arena, args.items[i].pack, given.items[k]);
            break;
        }
        args.items[i] = given.items[i];
    }
    return args;
}

/* In the scope of the parameters before the one at `index`. */
static Reading read_for_param(Semantics *s, const Form *form, TemplateArgs args, size_t index,
                              Reading reading) {
    args.count = index;
    Here here = here_in(s, bind_arguments(s, form, args), form->horizon);
    here.is_strict = s->here.is_strict;
    here.in_pattern = s->here.in_pattern;
    read_at(s, here, &reading);
    return reading;
}

static Expr *constant_argument(Semantics *s, Expr *value, const Type *type) {
    const Token *at = value->at;
    if (has_auto(type)) type = deduced_type(s, type, value);
    type = unqualified(s->arena, type);
    if (is_integer(type)) {
        if (!value->type->layout && !is_integer(value->type)) integer_constant(s, at, value);
        return integer_expr(s, at, type,
                            (uint64_t)integer_constant(s, at, convert(s, value, type)));
    }
    if (!is_pointer_type(type))
        error_at(at, "a template cannot take a value of type '%s'", type_name(s->arena, type));
    Expr *address = convert(s, value, type);
    const Expr *target = address;
    while (target->kind == EXPR_CAST) target = target->left;
    if (target->kind == EXPR_ADDRESS) target = target->left;
    bool lasts = target->kind == EXPR_VARIABLE && target->var->storage != IN_FRAME &&
                 !same_type(target->type, type);
    if (!lasts && target->kind != EXPR_FUNCTION && target->kind != EXPR_NUMBER)
        lack_at(at, "a pointer that a template takes must name its function or variable");
    return address;
}

static void settle_argument(Semantics *s, const Token *at, const Form *form, TemplateArgs args,
                            size_t index, TemplateArg *arg) {
    static const char *const sorts[] = {"a type", "a value", "a template"};
    const TemplateParam *param = &form->params.items[index];
    const Instance *injected = arg->type && arg->type->layout ? arg->type->layout->instance : NULL;
    if (param->sort == TAKES_TEMPLATE && injected)
        *arg = (TemplateArg){.generic = injected->generic};
    if (pattern_in(arg)) return;
    if (param->sort != (arg->type ? TAKES_TYPE : arg->value ? TAKES_VALUE : TAKES_TEMPLATE))
        error_at(at, "argument %zu of this template must be %s", index + 1, sorts[param->sort]);
    if (!arg->value) return;
    const Type *type = read_for_param(s, form, args, index,
                                      (Reading){.wanted = WANT_PARAM_TYPE, .tokens = param->start})
                           .type;
    if (has_auto(type) || !is_dependent(type)) arg->value = constant_argument(s, arg->value, type);
}

void settle_arguments(Semantics *s, const Token *at, const Form *form, const Form *other,
                      TemplateArgs args) {
    for (size_t i = 0; i < args.count; i++) {
        const TemplateParam *param = &form->params.items[i];
        TemplateArg *arg = &args.items[i];
        const Form *source = !param->fallback && other ? other : form;
        arg->is_pack |= param->is_pack;
        if (!is_known_argument(arg) && !source->params.items[i].fallback)
            error_at(at, "'%s' lacks an argument for its parameter '%s'", at->name->text,
                     param->name ? param->name->text : "");
        if (!is_known_argument(arg))
            *arg = read_for_param(s, source, args, i,
                                  (Reading){.wanted = WANT_ARGUMENT,
                                            .tokens = source->params.items[i].fallback})
                       .args.items[0];
        for (size_t k = 0; k < (arg->is_pack ? arg->pack.count : 1); k++)
            settle_argument(s, at, form, args, i, arg->is_pack ? &arg->pack.items[k] : arg);
    }
}
