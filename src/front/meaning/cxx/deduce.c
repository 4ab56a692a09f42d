/* Finds a template's arguments by laying a pattern over a type. It may find some that do not fit
 * after all; reading the declaration again with them shows that. */
#include "../meaning.h"

typedef struct Deduction {
    Semantics *s;
    const Form *form; /* NULL for auto */
    TemplateArgs args;
    bool *is_fixed; /* it was written out */
    bool is_exact;  /* no conversion will follow */
} Deduction;

static bool deduce(Deduction *d, const Type *pattern, const Type *type);
static bool deduce_arguments(Deduction *d, TemplateArgs patterns, TemplateArgs actual);

static Deduction new_deduction(Semantics *s, const Form *form, TemplateArgs args, bool is_exact) {
    Deduction d = {s, form, args, NEW(s->arena, bool, args.count + 1), is_exact};
    for (size_t i = 0; i < args.count; i++)
        d.is_fixed[i] = is_known_argument(&args.items[i]) && !args.items[i].is_pack;
    return d;
}

static bool is_same_argument(const Deduction *d, TemplateArg a, TemplateArg b) {
    if (a.value && b.value && a.value->kind == EXPR_NUMBER && b.value->kind == EXPR_NUMBER)
        return a.value->bits == b.value->bits && a.value->high == b.value->high;
    if (a.is_pack && b.is_pack) {
        for (size_t i = 0; i < a.pack.count && a.pack.count == b.pack.count; i++)
            if (!is_same_argument(d, a.pack.items[i], b.pack.items[i])) return false;
        return a.pack.count == b.pack.count;
    }
    const Token *at = &d->s->lexer->end;
    a.is_expansion = b.is_expansion;
    return equal(key_of(at, (TemplateArgs){.items = &a, .count = 1}),
                 key_of(at, (TemplateArgs){.items = &b, .count = 1}));
}

static bool set_argument(Deduction *d, size_t index, TemplateArg arg) {
    if (index >= d->args.count) return false;
    if (is_known_argument(&d->args.items[index]))
        return d->is_fixed[index] || is_same_argument(d, d->args.items[index], arg);
    arg.is_expansion = false;
    d->args.items[index] = arg;
    return true;
}

/* While a pack's elements are deduced one by one, its place holds the current one. */
typedef struct Spread {
    TemplateArg *before;
    TemplateArgs *found;
} Spread;

static bool is_pack_at(const Deduction *d, size_t index) {
    return d->form && d->form->params.items[index].is_pack;
}

static Spread begin_spread(Deduction *d) {
    Spread spread = {NEW(d->s->arena, TemplateArg, d->args.count + 1),
                     NEW(d->s->arena, TemplateArgs, d->args.count + 1)};
    for (size_t i = 0; i < d->args.count; i++) {
        if (!is_pack_at(d, i)) continue;
        spread.before[i] = d->args.items[i];
        d->args.items[i] = (TemplateArg){0};
    }
    return spread;
}

static void keep_element(Deduction *d, Spread *spread) {
    for (size_t i = 0; i < d->args.count; i++) {
        if (!is_pack_at(d, i) || !is_known_argument(&d->args.items[i])) continue;
        PUSH(d->s->arena, spread->found[i], d->args.items[i]);
        d->args.items[i] = (TemplateArg){0};
    }
}

/* What was there before stays, and what was written out may grow. */
static void end_spread(Deduction *d, const Spread *spread) {
    for (size_t i = 0; i < d->args.count; i++) {
        if (!is_pack_at(d, i)) continue;
        TemplateArg pack = spread->before[i];
        for (size_t k = pack.pack.count; k < spread->found[i].count; k++)
            PUSH(d->s->arena, pack.pack, spread->found[i].items[k]);
        pack.is_pack |= pack.pack.count != 0;
        d->args.items[i] = pack;
    }
}

static bool deduce_argument(Deduction *d, const TemplateArg *pattern, const TemplateArg *actual) {
    const Type *open = pattern_in(pattern);
    if (pattern->type)
        return actual->type ? deduce(d, pattern->type, actual->type)
                            : open && open->pattern->kind == PATTERN_OPAQUE;
    if (!open) return is_same_argument(d, *pattern, *actual);
    return open->pattern->kind != PATTERN_PARAM || set_argument(d, open->pattern->index, *actual);
}

/* Arguments beyond the patterns may be defaults. */
static bool deduce_arguments(Deduction *d, TemplateArgs patterns, TemplateArgs actual) {
    bool was_exact = d->is_exact, fits = true;
    d->is_exact = true;
    for (size_t i = 0; fits && i < patterns.count; i++) {
        const TemplateArg *pattern = &patterns.items[i];
        if (!pattern->is_expansion) {
            fits = i < actual.count && !actual.items[i].is_expansion &&
                   deduce_argument(d, pattern, &actual.items[i]);
            continue;
        }
        Spread spread = begin_spread(d);
        for (size_t k = i; fits && k < actual.count; k++, keep_element(d, &spread))
            fits = deduce_argument(d, pattern, &actual.items[k]);
        end_spread(d, &spread);
        break;
    }
    d->is_exact = was_exact;
    return fits;
}

static bool deduce_instance(Deduction *d, const Pattern *pattern, const Type *type) {
    const Instance *instance = type->layout ? type->layout->instance : NULL;
    bool is_pattern = type->pattern && type->pattern->kind == PATTERN_INSTANCE;
    if (!instance && !is_pattern) return false;
    Template *generic = instance ? instance->generic : type->pattern->generic;
    const Type *placeholder = pattern->generic->placeholder;
    if (placeholder
            ? !set_argument(d, placeholder->pattern->index, (TemplateArg){.generic = generic})
            : generic != pattern->generic)
        return false;
    return deduce_arguments(d, pattern->args,
                            instance ? flattened(d->s, instance->args) : type->pattern->args);
}

/* An argument may be of a class that is derived from the instance. */
static bool deduce_from_bases(Deduction *d, const Pattern *pattern, const Type *type) {
    TemplateArg *saved = NEW(d->s->arena, TemplateArg, d->args.count + 1);
    memcpy(saved, d->args.items, d->args.count * sizeof *saved);
    if (deduce_instance(d, pattern, type)) return true;
    memcpy(d->args.items, saved, d->args.count * sizeof *saved);
    const Layout *layout = d->is_exact ? NULL : type->layout;
    if (layout && layout->instance) complete_if_instance(layout->instance->name, type);
    for (size_t i = 0; layout && layout->base_count && i < layout->members.count; i++)
        if (layout->members.items[i].is_base &&
            deduce_from_bases(d, pattern, layout->members.items[i].type))
            return true;
    return false;
}

static TemplateArgs types_of_params(Deduction *d, const Type *function) {
    TemplateArgs types = {0};
    for (size_t i = 0; i < function->params.count; i++) {
        const Var *param = function->params.items[i];
        PUSH(d->s->arena, types,
             (TemplateArg){.type = unqualified(d->s->arena, param->type),
                           .is_expansion = param->is_pack});
    }
    return types;
}

static bool deduce_function(Deduction *d, const Type *pattern, const Type *type) {
    Vars params = pattern->params;
    bool has_pack = params.count && params.items[params.count - 1]->is_pack;
    return (has_pack || params.count == type->params.count) &&
           (has_auto(pattern->base) || deduce(d, pattern->base, type->base)) &&
           deduce_arguments(d, types_of_params(d, pattern), types_of_params(d, type));
}

static bool deduce_length(Deduction *d, const Type *pattern, const Type *array) {
    Semantics *s = d->s;
    if (!pattern->open_length) return pattern->length == array->length && !array->open_length;
    if (array->length < 0 && !array->open_length) return false;
    TemplateArg length = {
        .value = array->open_length
                     ? pattern_expr(s, &s->lexer->end, array->open_length)
                     : integer_expr(s, &s->lexer->end, basic(SIZE_TYPE), (uint64_t)array->length)};
    return deduce_argument(
        d, &(TemplateArg){.value = pattern_expr(s, &s->lexer->end, pattern->open_length)}, &length);
}

static bool deduce(Deduction *d, const Type *pattern, const Type *type) {
    const Pattern *open = pattern->pattern;
    unsigned wanted = pattern->qualifiers & ~(unsigned)QUALIFIER_RESTRICT,
             has = type->qualifiers & ~(unsigned)QUALIFIER_RESTRICT;
    if (open && open->kind == PATTERN_OPAQUE) return true;
    if (d->is_exact && wanted & ~has) return false;
    if (open && open->kind != PATTERN_INSTANCE)
        return set_argument(d, open->index,
                            (TemplateArg){.type = without_qualifiers(d->s->arena, type,
                                                                     wanted | QUALIFIER_RESTRICT)});
    if (d->is_exact && wanted != has && pattern->kind != TYPE_ARRAY) return false;
    if (open) return deduce_from_bases(d, open, type);
    if (pattern->kind != type->kind) return false;
    if (pattern->kind == TYPE_FUNCTION) return deduce_function(d, pattern, type);
    if (pattern->kind == TYPE_ARRAY && !deduce_length(d, pattern, type)) return false;
    if (!pattern->base) return same_type(pattern, type);
    return pattern->reference == type->reference && deduce(d, pattern->base, type->base);
}

/* Calls */

static bool has_open(const Deduction *d, const Type *type);

static bool has_open_argument(const Deduction *d, TemplateArgs args) {
    for (const TemplateArg *arg = args.items; arg < END_OF(args); arg++)
        if ((arg->type || pattern_in(arg)) && has_open(d, arg->type ? arg->type : pattern_in(arg)))
            return true;
    return false;
}

/* Whether anything is left to deduce from it. If not, any conversion will do. */
static bool has_open(const Deduction *d, const Type *type) {
    const Pattern *pattern = type->pattern;
    if (pattern && pattern->kind == PATTERN_INSTANCE)
        return has_open_argument(d, pattern->args) ||
               (pattern->generic->placeholder && has_open(d, pattern->generic->placeholder));
    if (pattern)
        return pattern->kind != PATTERN_OPAQUE && pattern->index < d->args.count &&
               !d->is_fixed[pattern->index];
    for (size_t i = 0; i < type->params.count; i++)
        if (has_open(d, type->params.items[i]->type)) return true;
    return (type->open_length && has_open(d, type->open_length)) ||
           (type->base && has_open(d, type->base));
}

static bool deduce_from_value(Deduction *d, const Type *pattern, Expr *value);

static bool deduce_from_list(Deduction *d, const Type *pattern, const Expr *list) {
    const Type *array = referent(pattern);
    if (array->kind != TYPE_ARRAY) return true;
    for (size_t i = 0; i < list->args.count; i++)
        if (!deduce_from_value(d, unqualified(d->s->arena, array->base), list->args.items[i]))
            return false;
    return !array->open_length ||
           deduce_length(d, array, array_of(d->s->arena, array->base, (int64_t)list->args.count));
}

static bool deduce_from_value(Deduction *d, const Type *pattern, Expr *value) {
    Semantics *s = d->s;
    if (!has_open(d, pattern)) return true;
    if (value->kind == EXPR_LIST) return deduce_from_list(d, pattern, value);
    const Type *type = value->type;
    if (value->kind == EXPR_OVERLOADS) {
        Func *func = value->overloads->others.count && !value->overloads->given
                         ? NULL
                         : choose_function(s, value, NULL);
        if (!func) return true;
        deduce_result(s, value->at, func);
        type = value->is_parenthesised ? pointer_to(s->arena, func->type) : func->type;
    }
    if (type->kind == TYPE_VOID) return false;
    if (!is_reference(pattern)) {
        bool decays = type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION;
        type = decays ? pointer_to(s->arena, type->kind == TYPE_ARRAY ? type->base : type)
                      : unqualified(s->arena, type);
        return deduce(d, unqualified(s->arena, pattern), type);
    }
    const Pattern *open = pattern->base->pattern;
    bool forwards = pattern->reference == RVALUE_REFERENCE && open &&
                    open->kind != PATTERN_INSTANCE && !pattern->base->qualifiers;
    if (forwards && ((value->is_lvalue && !value->is_xvalue) || type->kind == TYPE_FUNCTION))
        type = reference_to(s->arena, type, LVALUE_REFERENCE);
    return deduce(d, pattern->base, type);
}

bool deduce_from_call(Semantics *s, const Form *form, TemplateArgs args, const Type *pattern,
                      Exprs values) {
    Deduction d = new_deduction(s, form, args, false);
    Vars params = pattern->params;
    bool fits = true;
    for (size_t i = 0; fits && i < params.count && i < values.count; i++) {
        if (!params.items[i]->is_pack) {
            fits = deduce_from_value(&d, params.items[i]->type, values.items[i]);
            continue;
        }
        Spread spread = begin_spread(&d);
        for (size_t k = i; fits && i + 1 == params.count && k < values.count;
             k++, keep_element(&d, &spread))
            fits = deduce_from_value(&d, params.items[i]->type, values.items[k]);
        end_spread(&d, &spread);
        break;
    }
    return fits;
}

bool deduce_from_type(Semantics *s, const Form *form, TemplateArgs args, const Type *pattern,
                      const Type *type) {
    Deduction d = new_deduction(s, form, args, false);
    return deduce(&d, pattern, type);
}

bool deduce_from_arguments(Semantics *s, const Form *form, TemplateArgs args, TemplateArgs actual) {
    Deduction d = new_deduction(s, form, args, true);
    return deduce_arguments(&d, form->pattern, actual);
}

/* Ordering */

static TemplateArgs compared_types(Semantics *s, const Type *function, size_t count) {
    TemplateArgs types = {0};
    for (size_t i = 0;
         i < function->params.count && (i < count || function->params.items[i]->is_pack); i++) {
        const Var *param = function->params.items[i];
        PUSH(s->arena, types,
             (TemplateArg){.type = without_qualifiers(s->arena, referent(param->type), UINT32_MAX),
                           .is_expansion = param->is_pack});
    }
    return types;
}

/* Whether whatever `narrow` takes, `wide` takes too. */
static bool covers(Semantics *s, const Template *wide, const Template *narrow, size_t count) {
    Deduction d = new_deduction(s, wide->declared,
                                group_arguments(s, wide->declared, (TemplateArgs){0}), true);
    TemplateArgs patterns = compared_types(s, wide->pattern->type, count),
                 actual = compared_types(s, narrow->pattern->type, count);
    bool is_open_ended = patterns.count && patterns.items[patterns.count - 1].is_expansion;
    if (!is_open_ended && actual.count > patterns.count) return false;
    if (!is_open_ended) patterns.count = actual.count;
    return deduce_arguments(&d, patterns, actual);
}

/* Of two references that are otherwise alike, & is narrower than &&, and more qualifiers are. */
static int compare_references(const Type *a, const Type *b) {
    if (!is_reference(a) || !is_reference(b)) return 0;
    if (a->reference != b->reference) return a->reference == LVALUE_REFERENCE ? 1 : -1;
    return __builtin_popcount(a->base->qualifiers) - __builtin_popcount(b->base->qualifiers);
}

bool is_more_specialized(Semantics *s, const Func *a, const Func *b, size_t count) {
    const Template *x = a->instance->generic, *y = b->instance->generic;
    if (!covers(s, y, x, count)) return false;
    if (!covers(s, x, y, count)) return true;
    Vars own = x->pattern->type->params, others = y->pattern->type->params;
    bool is_ever_narrower = false;
    for (size_t i = 0; i < count && i < own.count && i < others.count; i++) {
        int order = compare_references(own.items[i]->type, others.items[i]->type);
        if (order < 0) return false;
        is_ever_narrower |= order > 0;
    }
    return is_ever_narrower;
}

/* auto */

static const Type *with_auto_as(Semantics *s, const Type *declared, const Type *type) {
    if (declared->pattern) return qualified(s->arena, type, declared->qualifiers);
    const Type *base = with_auto_as(s, declared->base, type);
    if (is_reference(declared)) return reference_to(s->arena, base, declared->reference);
    Type *copy = COPY_OF(s->arena, Type, declared);
    copy->base = base;
    return copy;
}

const Type *deduced_type(Semantics *s, const Type *declared, Expr *value) {
    const Type *innermost = declared;
    while (innermost->kind == TYPE_POINTER || innermost->kind == TYPE_ARRAY ||
           innermost->kind == TYPE_FUNCTION)
        innermost = innermost->base;
    if (innermost->pattern && innermost->pattern->generic)
        lack_at(value->at, "write the arguments of '%s' here",
                innermost->pattern->generic->name->name->text);
    if (value->kind == EXPR_LIST && value->args.count == 1) value = value->args.items[0];
    if (value->kind == EXPR_LIST) lacks_feature(value->at, "std::initializer_list");
    if (declared->pattern && declared->pattern->kind == PATTERN_DECLTYPE)
        return declared_type_of(s, value);
    if (value->type->kind == TYPE_VOID && declared->pattern && value->kind != EXPR_OVERLOADS)
        return value->type;
    TemplateArg found = {0};
    Deduction d = new_deduction(s, NULL, (TemplateArgs){.items = &found, .count = 1}, false);
    if (!deduce_from_value(&d, declared, value) || !found.type)
        error_at(value->at, "'%s' cannot take its type from this", type_name(s->arena, declared));
    return with_auto_as(s, declared, found.type);
}
