/* How well a value fits a parameter. Its rank is what C++ goes by. Its cost decides where the ranks
 * leave a tie, or where only C has the conversion. */
#include "meaning.h"

/* Each qualifier that a pointer gains adds one. */
enum {
    RANK_EXACT = 0,
    RANK_UNDERLYING = 8,
    RANK_BASE = 8, /* and two for each generation */
    RANK_PROMOTION = 16,
    RANK_CONVERSION = 24,
    RANK_TO_BOOL = 32,
    RANK_CLASS = 40, /* and the rank of what follows that conversion */
    RANK_ELLIPSIS = 100
};

int rank_of_ellipsis(void) { return RANK_ELLIPSIS; }

bool is_conversion_of_class(int rank) { return rank >= RANK_CLASS && rank < RANK_ELLIPSIS; }

static int base_rank(int distance) {
    return distance ? RANK_BASE + 2 * (int)min_size((size_t)distance, 7) : RANK_EXACT;
}

/* In CUDA the 16-bit floats are classes. */
static int arithmetic_rank(const Expr *value, const Type *to) {
    const Type *from = value->type;
    const Enumeration *enumeration = is_enum(from) ? from->enumeration : NULL;
    if (is_enum(to) || (enumeration && enumeration->is_scoped)) return NO_CONVERSION;
    if (is_narrow(from) || is_narrow(to)) return RANK_CLASS;
    if (enumeration && enumeration->is_fixed && same_type(enumeration->underlying, to))
        return RANK_UNDERLYING;
    const Type *wider =
        same_type(from, basic(FLOAT_TYPE)) ? basic(DOUBLE_TYPE) : promoted_type_of(value);
    return same_type(wider, to) ? RANK_PROMOTION : RANK_CONVERSION;
}

/* `float **` may become `const float *const *`, but not `const float **`. */
static int gained_qualifiers(const Type *from, const Type *to, bool may_gain) {
    unsigned had = from->qualifiers & ~(unsigned)QUALIFIER_RESTRICT,
             has = to->qualifiers & ~(unsigned)QUALIFIER_RESTRICT;
    if (had & ~has || (had != has && !may_gain)) return NO_CONVERSION;
    int gained = __builtin_popcount(has & ~had);
    if (to->kind == TYPE_VOID && from->kind != TYPE_VOID && may_gain)
        return RANK_CONVERSION + gained;
    int distance = may_gain ? base_distance(from, to) : -1;
    if (distance > 0) return base_rank(distance) + (gained != 0);
    if (from->kind != TYPE_POINTER || to->kind != TYPE_POINTER)
        return same_type(from, to) ? gained : NO_CONVERSION;
    int deeper = gained_qualifiers(from->base, to->base, may_gain && has & QUALIFIER_CONST);
    return deeper < RANK_UNDERLYING
               ? (int)min_size((size_t)gained + (size_t)deeper, RANK_UNDERLYING - 1)
               : NO_CONVERSION;
}

int conversion_rank(const Expr *value, const Type *to) {
    const Type *from = value->type;
    if (same_type(from, to)) return RANK_EXACT;
    if (is_arithmetic(from) && is_arithmetic(to)) return arithmetic_rank(value, to);
    if (converts_to_triple(from, to)) return RANK_CLASS;
    if (from->kind == TYPE_POINTER && to->kind == TYPE_BOOL) return RANK_TO_BOOL;
    if (to->kind != TYPE_POINTER) return NO_CONVERSION;
    if (is_null_pointer(value) && !is_enum(from)) return RANK_CONVERSION;
    if (from->kind != TYPE_POINTER) return NO_CONVERSION;
    if (is_string_literal(value) && same_type(from->base, to->base)) return RANK_UNDERLYING;
    return gained_qualifiers(from->base, to->base, true);
}

/* The order gives what CUDA's own overloads give: min(int, unsigned) is unsigned, and sqrt(int) is
 * double. */
static int arithmetic_cost(const Type *from, const Type *to) {
    if (is_narrow(to)) return is_integer(from) ? 7 : 11;
    if (is_narrow(from) && same_type(to, basic(FLOAT_TYPE))) return 1;
    if (from->kind == TYPE_FLOAT && to->kind != TYPE_FLOAT) return 12;
    if (from->kind == TYPE_FLOAT) return to->size >= from->size ? 2 : 9;
    if (to->kind == TYPE_FLOAT) return to->size >= 8 ? 5 : 6;
    if (same_type(promoted(from), to)) return 1;
    if (to->size < from->size || to->kind == TYPE_BOOL) return 10;
    if (to->size == from->size && to->is_unsigned == from->is_unsigned) return 1;
    return from->is_unsigned && !to->is_unsigned ? 4 : 3;
}

static int pointer_cost(const Type *from, const Type *to) {
    if (same_type(from, to)) return from->qualifiers & ~to->qualifiers & QUALIFIER_CONST ? 101 : 1;
    if (is_integer(from) && is_integer(to) && from->size == to->size)
        return from->is_unsigned == to->is_unsigned ? 50 : 100;
    return from->kind == TYPE_VOID || to->kind == TYPE_VOID ? 50 : NO_CONVERSION;
}

int conversion_cost(const Expr *value, const Type *to) {
    const Type *from = value->type;
    if (same_type(from, to)) return 0;
    if (is_arithmetic(from) && is_arithmetic(to)) return arithmetic_cost(from, to);
    if (from->kind == TYPE_POINTER && to->kind == TYPE_BOOL) return 12;
    if (to->kind == TYPE_POINTER && is_null_pointer(value)) return 11;
    int cost = from->kind == TYPE_POINTER && to->kind == TYPE_POINTER
                   ? pointer_cost(from->base, to->base)
                   : NO_CONVERSION;
    return cost == NO_CONVERSION ? conversion_rank(value, to) : cost;
}

static const Rank no_rank = {NO_CONVERSION, 0, NO_CONVERSION};

static Rank costing_its_rank(int rank) { return (Rank){rank, 0, rank}; }

static bool fits_aggregate(Semantics *s, Exprs items, const Layout *layout) {
    for (size_t i = 0; i < items.count; i++) {
        if (i == layout->members.count) return false;
        const Type *type = layout->members.items[i].type;
        if (items.items[i]->kind == EXPR_DESIGNATOR) return true;
        if (rank_of(s, items.items[i], type, true).cost == NO_CONVERSION)
            return !is_scalar(type); /* it may lack its own braces */
    }
    return true;
}

static Rank list_rank(Semantics *s, const Expr *list, const Type *to, bool may_convert) {
    Exprs items = list->args;
    if (to->kind == TYPE_ARRAY) {
        Rank worst = to->length < 0 || items.count <= (uint64_t)to->length ? (Rank){0} : no_rank;
        for (size_t i = 0; i < items.count; i++) {
            Rank next = rank_of(s, items.items[i], to->base, true);
            if (next.rank > worst.rank) worst = next;
        }
        return worst;
    }
    if (items.count == 1 && (!to->layout || base_distance(items.items[0]->type, to) >= 0))
        return rank_of(s, items.items[0], to, may_convert);
    if (!to->layout) return items.count ? no_rank : (Rank){0};
    complete_if_instance(list->at, to);
    bool fits = to->layout->has_constructors
                    ? may_convert &&
                          find_constructor(s, to, &(Invocation){.at = list->at, .operands = items})
                    : fits_aggregate(s, items, to->layout);
    return fits ? costing_its_rank(RANK_CLASS) : no_rank;
}

static Rank converter_rank(Semantics *s, Expr *arg, const Type *to) {
    Converter converter = find_converter(s, arg, to, false);
    return converter.func ? costing_its_rank(RANK_CLASS + converter.rank) : no_rank;
}

static bool is_temporary(const Expr *value) {
    return value->is_xvalue || (!value->is_lvalue && value->type->kind != TYPE_FUNCTION);
}

/* A temporary prefers &&, and anything prefers fewer qualifiers. */
static int binding_of(unsigned qualifiers, Reference kind, bool is_rvalue) {
    return 1 + __builtin_popcount(qualifiers & ~(unsigned)QUALIFIER_RESTRICT) +
           4 * (is_rvalue && kind == LVALUE_REFERENCE);
}

static Rank reference_rank(Semantics *s, Expr *arg, const Type *type, bool may_convert) {
    const Type *to = type->base;
    bool takes_rvalue = type->reference == RVALUE_REFERENCE || is_unchanging(to);
    int distance = same_type(arg->type, to) ? 0 : base_distance(arg->type, to);
    bool is_rvalue = distance < 0 || is_temporary(arg);
    Rank rank = costing_its_rank(base_rank(distance));
    if (distance >= 0 && arg->type->qualifiers & ~to->qualifiers & ~(unsigned)QUALIFIER_RESTRICT)
        return no_rank;
    if (distance < 0 && !takes_rvalue)
        return may_convert && arg->type->layout ? converter_rank(s, arg, type) : no_rank;
    if (is_rvalue ? !takes_rvalue
                  : type->reference == RVALUE_REFERENCE && to->kind != TYPE_FUNCTION)
        return no_rank;
    if (distance < 0) rank = rank_of(s, arg, to, may_convert);
    rank.binding = binding_of(to->qualifiers, type->reference, is_rvalue);
    return rank;
}

static Rank overloads_rank(Semantics *s, Expr *name, const Type *to, bool may_convert) {
    const Type *wanted = referent(to)->kind == TYPE_POINTER ? referent(to)->base : referent(to);
    Func *func = choose_function(s, name, wanted->kind == TYPE_FUNCTION ? wanted : NULL);
    return func ? rank_of(s, stand_in(s, name->at, func->type), to, may_convert) : no_rank;
}

Rank rank_of(Semantics *s, Expr *arg, const Type *to, bool may_convert) {
    if (arg->kind == EXPR_DESIGNATOR) return no_rank;
    if (arg->kind == EXPR_OVERLOADS) return overloads_rank(s, arg, to, may_convert);
    Expr *function = may_convert && is_pointer_type(to) && !is_reference(to)
                         ? function_of_closure(s, arg)
                         : NULL;
    if (function)
        return overloads_rank(s, function, to, false).rank ? no_rank : costing_its_rank(RANK_CLASS);
    if (is_reference(to)) return reference_rank(s, arg, to, may_convert);
    if (arg->kind == EXPR_LIST) return list_rank(s, arg, to, may_convert);
    int distance = base_distance(arg->type, to);
    if (distance >= 0) return costing_its_rank(base_rank(distance));
    const Expr *value = arg->type->layout ? arg : value_of(s, arg);
    Rank rank = {conversion_rank(value, to), 0, conversion_cost(value, to)};
    bool has_class = arg->type->layout || to->layout;
    if (has_class && !may_convert) return no_rank;
    return has_class && rank.rank == NO_CONVERSION ? converter_rank(s, arg, to) : rank;
}

Rank rank_of_object(const Expr *object, const Func *method) {
    const Type *type = method->type;
    if (!method->self) return (Rank){0};
    unsigned has = type->self_qualifiers | QUALIFIER_RESTRICT;
    bool is_rvalue = is_temporary(object);
    bool is_barred = is_rvalue ? type->reference == LVALUE_REFERENCE && !(has & QUALIFIER_CONST)
                               : type->reference == RVALUE_REFERENCE;
    if (object->type->qualifiers & ~has || is_barred) return no_rank;
    return (Rank){.binding = binding_of(has, type->reference, is_rvalue)};
}

int compare_ranks(Rank a, Rank b) {
    return a.rank != b.rank || !a.binding || !b.binding ? a.rank - b.rank : a.binding - b.binding;
}
