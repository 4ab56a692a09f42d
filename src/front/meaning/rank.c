/* How well a value fits a parameter. Its rank is what C++ goes by. Its cost decides where the ranks
 * leave a tie, or where only C has the conversion. */
#include "meaning.h"

/* Each qualifier that a pointer gains adds one. */
enum {
    RANK_EXACT = 0,
    RANK_UNDERLYING = 8,
    RANK_PROMOTION = 16,
    RANK_CONVERSION = 24,
    RANK_TO_BOOL = 32,
    RANK_CLASS = 40,
    RANK_ELLIPSIS = 48
};

int rank_of_ellipsis(void) { return RANK_ELLIPSIS; }

bool is_conversion_of_class(int rank) { return rank == RANK_CLASS; }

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
    if (from->kind != TYPE_POINTER || to->kind != TYPE_POINTER)
        return same_type(from, to) ? gained : NO_CONVERSION;
    int deeper = gained_qualifiers(from->base, to->base, may_gain && has & QUALIFIER_CONST);
    return deeper < RANK_UNDERLYING
               ? (int)min_size((size_t)gained + (size_t)deeper, RANK_UNDERLYING - 1)
               : NO_CONVERSION;
}

static int list_rank(const Expr *list, const Type *to) {
    if (to->kind == TYPE_RECORD)
        return to->layout->members.count || !list->args.count ? RANK_CLASS : NO_CONVERSION;
    if (!list->args.count) return RANK_EXACT;
    return list->args.count == 1 ? conversion_rank(list->args.items[0], to) : NO_CONVERSION;
}

int conversion_rank(const Expr *value, const Type *to) {
    const Type *from = value->type;
    if (value->kind == EXPR_LIST) return list_rank(value, to);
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
    if (value->kind == EXPR_LIST) return conversion_rank(value, to);
    if (same_type(from, to)) return 0;
    if (is_arithmetic(from) && is_arithmetic(to)) return arithmetic_cost(from, to);
    if (from->kind == TYPE_POINTER && to->kind == TYPE_BOOL) return 12;
    if (to->kind == TYPE_POINTER && is_null_pointer(value)) return 11;
    int cost = from->kind == TYPE_POINTER && to->kind == TYPE_POINTER
                   ? pointer_cost(from->base, to->base)
                   : NO_CONVERSION;
    return cost == NO_CONVERSION ? conversion_rank(value, to) : cost;
}
