/* What the operators do to numbers of 64 bits, for #if and for constant expressions alike. */
#include "lex.h"

bool takes_only_integers(Operator op) { return op == OP_REM || (op >= OP_SHL && op <= OP_OR); }

static bool comparison_holds(Operator op, bool less, bool same, bool greater) {
    const bool results[] = {less, greater, less || same, greater || same, same, !same};
    return results[op - OP_LT];
}

bool compare_reals(Operator op, double x, double y) {
    return comparison_holds(op, (x < y), x == y, (x > y));
}

bool compare_integers(Operator op, uint64_t x, uint64_t y, bool is_unsigned) {
    bool less = is_unsigned ? x < y : (int64_t)x < (int64_t)y;
    return comparison_holds(op, less, x == y, !less && x != y);
}

double compute_reals(Operator op, double x, double y) {
    switch (op) {
    case OP_ADD: return x + y;
    case OP_SUB: return x - y;
    case OP_MUL: return x * y;
    default: return x / y;
    }
}

/* A GPU looks at 32 bits of the count. */
static uint64_t shifted(Operator op, uint64_t x, uint32_t count, bool is_unsigned) {
    if (op == OP_SHR && !is_unsigned) return (uint64_t)((int64_t)x >> min_size(count, 63));
    if (count >= 64) return 0;
    return op == OP_SHL ? x << count : x >> count;
}

bool compute_integers(Operator op, uint64_t x, uint64_t y, bool is_unsigned, uint64_t *result) {
    switch (op) {
    case OP_MUL: *result = x * y; return true;
    case OP_ADD: *result = x + y; return true;
    case OP_SUB: *result = x - y; return true;
    case OP_AND: *result = x & y; return true;
    case OP_XOR: *result = x ^ y; return true;
    case OP_OR: *result = x | y; return true;
    case OP_SHL:
    case OP_SHR: *result = shifted(op, x, (uint32_t)y, is_unsigned); return true;
    default:
        if (!y || (!is_unsigned && y == UINT64_MAX && x == (uint64_t)INT64_MIN)) return false;
        *result = is_unsigned ? x / y : (uint64_t)((int64_t)x / (int64_t)y);
        if (op == OP_REM) *result = x - *result * y;
        return true;
    }
}
