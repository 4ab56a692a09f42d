/* Interval arithmetic for proofs. It saturates, so a result always holds the true values. */
#include "proof.h"

enum { ALL_ZEROS = 63 };

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
static bool is_empty(Interval x) { return x.low > x.high; }
static bool is_endless(Interval x) { return x.low == INT64_MIN || x.high == INT64_MAX; }
static bool is_true(Interval x) { return is_empty(x) || x.low > 0; }
static bool lies_within(Interval a, Interval b) {
    return is_empty(a) || (a.low >= b.low && a.high <= b.high);
}

static const Interval anything = {INT64_MIN, INT64_MAX, 0}, nothing = {1, 0, ALL_ZEROS};

static Interval exactly(int64_t value) {
    return (Interval){value, value, value ? __builtin_ctzll((uint64_t)value) : ALL_ZEROS};
}

/* For 64 bits it stops just short of the extremes, which mean that the true value was lost. */
Interval interval_of_width(unsigned bits) {
    int64_t high = INT64_MAX >> (64 - bits);
    return bits == 64 ? (Interval){-high, high - 1, 0} : (Interval){-high - 1, high, 0};
}

static int64_t sum_towards(int64_t a, int64_t b, int64_t extreme) {
    int64_t sum = 0;
    if (a == extreme || b == extreme) return extreme;
    return __builtin_add_overflow(a, b, &sum) ? (a < 0 ? INT64_MIN : INT64_MAX) : sum;
}

static int64_t product_of(int64_t a, int64_t b) {
    int64_t product = 0;
    bool endless = a && b && (a == INT64_MIN || a == INT64_MAX || b == INT64_MIN || b == INT64_MAX);
    if (!endless && !__builtin_mul_overflow(a, b, &product)) return product;
    return (a < 0) != (b < 0) ? INT64_MIN : INT64_MAX;
}

static Interval spanning(int64_t w, int64_t x, int64_t y, int64_t z, int64_t zeros) {
    return (Interval){smaller(smaller(w, x), smaller(y, z)), larger(larger(w, x), larger(y, z)),
                      (int)smaller(zeros, ALL_ZEROS)};
}

Interval interval_holding(Interval a, Interval b) {
    return is_empty(a)   ? b
           : is_empty(b) ? a
                         : spanning(a.low, a.high, b.low, b.high, smaller(a.zeros, b.zeros));
}

static Interval quotient_of(Interval a, Interval b) {
    if (b.low <= 0) return anything;
    return spanning(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high, 0);
}

static Interval remainder_of(Interval a, Interval b) {
    if (b.low <= 0) return anything;
    if (a.low == a.high && b.low == b.high) return exactly(a.low % b.low);
    return (Interval){larger(smaller(a.low, 0), 1 - b.high), smaller(larger(a.high, 0), b.high - 1),
                      (int)smaller(a.zeros, b.zeros)};
}

static Interval bitwise_of(StepKind kind, Interval a, Interval b) {
    if (kind == STEP_OR) {
        if (a.low < 0 || b.low < 0) return anything;
        int64_t ones = INT64_MAX >> (__builtin_clzll((uint64_t)(a.high | b.high | 1)) - 1);
        return (Interval){0, smaller(ones, sum_towards(a.high, b.high, INT64_MAX)),
                          (int)smaller(a.zeros, b.zeros)};
    }
    if (a.low == a.high && b.low == b.high) return exactly(a.low & b.low);
    if (b.low == b.high && b.low < 0 && !is_endless(a) && !is_endless(b) &&
        -b.low == (int64_t)1 << b.zeros) /* it rounds down */
        return (Interval){a.low & b.low, a.high & b.low, (int)larger(a.zeros, b.zeros)};
    if (a.low < 0 && b.low < 0) return anything;
    return (Interval){0, smaller(a.low < 0 ? INT64_MAX : a.high, b.low < 0 ? INT64_MAX : b.high),
                      (int)larger(a.zeros, b.zeros)};
}

static Interval on_stride(Interval a, Interval start, Interval stride) {
    int64_t step = stride.low < 0 && stride.low != INT64_MIN ? -stride.low : stride.low, above = 0,
            below = 0;
    a.zeros = (int)larger(a.zeros, smaller(start.zeros, stride.zeros));
    if (!is_endless(a) && a.zeros < ALL_ZEROS) a.high &= -((int64_t)1 << a.zeros);
    if (start.low != start.high || stride.low != stride.high || step <= 1 || is_endless(a) ||
        __builtin_sub_overflow(a.high, start.low, &above) ||
        __builtin_sub_overflow(start.low, a.low, &below))
        return a;
    if (above >= 0) a.high -= above % step;
    if (below >= 0) a.low += below % step;
    return a;
}

static Interval read_input(const Step *step, const Evidence *evidence) {
    uint64_t bits = 0;
    if (step->kind == STEP_SHAPE) return exactly(evidence->shape[step->low]);
    memcpy(&bits, evidence->arguments + step->low, step->bits / 8);
    return exactly((int64_t)(bits << (64 - step->bits)) >> (64 - step->bits));
}

static Interval compute_step(StepKind kind, Interval a, Interval b, Interval c) {
    int64_t zeros = smaller(a.zeros, b.zeros);
    bool shifts_safely = b.low >= 0 && b.high < 63;
    switch (kind) {
    case STEP_BELOW: return (Interval){0, a.high - 1, a.high == 1 ? ALL_ZEROS : 0};
    case STEP_ADD:
        return (Interval){sum_towards(a.low, b.low, INT64_MIN),
                          sum_towards(a.high, b.high, INT64_MAX), (int)zeros};
    case STEP_MULTIPLY:
        if (a.low >= 0 && b.low >= 0 &&
            (a.high | b.high) <= INT32_MAX) /* the usual case, quickly */
            return (Interval){a.low * b.low, a.high * b.high,
                              (int)smaller(a.zeros + b.zeros, ALL_ZEROS)};
        return spanning(product_of(a.low, b.low), product_of(a.low, b.high),
                        product_of(a.high, b.low), product_of(a.high, b.high), a.zeros + b.zeros);
    case STEP_DIVIDE: return is_endless(a) ? anything : quotient_of(a, b);
    case STEP_REMAINDER: return remainder_of(a, b);
    case STEP_SHIFT_RIGHT:
        if (!shifts_safely || is_endless(a)) return anything;
        return spanning(a.low >> b.low, a.low >> b.high, a.high >> b.low, a.high >> b.high, 0);
    case STEP_POWER:
        return a.low < 0 || a.high > 62
                   ? anything
                   : (Interval){(int64_t)1 << a.low, (int64_t)1 << a.high, (int)a.low};
    case STEP_MIN: return (Interval){smaller(a.low, b.low), smaller(a.high, b.high), (int)zeros};
    case STEP_MAX: return (Interval){larger(a.low, b.low), larger(a.high, b.high), (int)zeros};
    case STEP_FIT: return lies_within(a, b) ? a : b.high == INT64_MAX - 1 ? anything : b;
    case STEP_STRIDED: return on_stride(a, b, c);
    default: return bitwise_of(kind, a, b);
    }
}

Interval evaluate_step(const Step *step, const Interval *earlier, const Evidence *evidence) {
    if (step->kind == STEP_CONSTANT)
        return step->low == step->high ? exactly(step->low) : (Interval){step->low, step->high, 0};
    if (step->kind <= STEP_SHAPE) return read_input(step, evidence);
    Interval a = earlier[step->a], b = earlier[step->b], c = earlier[step->c];
    switch (step->kind) {
    case STEP_WITHIN: return exactly(lies_within(a, b));
    case STEP_CHOOSE: return is_true(a) ? b : c;
    case STEP_EITHER: return interval_holding(a, b);
    case STEP_AT_MOST:
        return !is_true(c)   ? a
               : is_empty(b) ? nothing
                             : (Interval){a.low, smaller(a.high, b.high), a.zeros};
    case STEP_AT_LEAST:
        return !is_true(c)   ? a
               : is_empty(b) ? nothing
                             : (Interval){larger(a.low, b.low), a.high, a.zeros};
    default:
        if (is_empty(a) || is_empty(b)) return nothing;
        a = compute_step((StepKind)step->kind, a, b, c);
        return a.low == a.high && !is_endless(a) ? exactly(a.low) : a;
    }
}

bool goal_holds(const Goal *goal, const Interval *values, Extent extent, uint64_t address) {
    Interval x = values[goal->offset], bytes = values[goal->bytes];
    if (is_empty(x) || is_empty(bytes)) return true;
    if (goal->kind == GOAL_DIVISOR) return x.low > 0 || x.high < -1;
    if (is_endless(x) || address & (goal->align - 1) || x.zeros < __builtin_ctzll(goal->align))
        return false;
    int64_t last = x.high & -(int64_t)goal->align, room = (int64_t)(extent.size - extent.before);
    return x.low >= -(int64_t)extent.before && bytes.low >= 0 &&
           sum_towards(last, bytes.high, INT64_MAX) <= room;
}
