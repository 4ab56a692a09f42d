/* A flat index is often split, as in x = i % n and y = i / n, and the guard then speaks of the
 * parts while the access uses the whole. Since i = y * n + x, the parts' ranges give one for i. */
#include "formulas.h"

static bool is_remainder(IrValue value) {
    return opcode_of(value) == IR_SREM || opcode_of(value) == IR_UREM;
}
static bool is_signed_division(IrValue value) {
    return opcode_of(value) == IR_SDIV || opcode_of(value) == IR_SREM;
}
static bool is_split(IrValue value) { return llvm.IsAInstruction(value) && is_division(value); }

/* How many times the whole is in the sum, with all its terms; or 0. */
static int64_t multiple_within(const Linear *sum, const Linear *whole) {
    int64_t multiple =
                whole->count ? factor_of(sum, whole->terms[0].atom) / whole->terms[0].factor : 0,
            product = 0;
    for (size_t i = 0; i < whole->count; i++)
        if (__builtin_mul_overflow(multiple, whole->terms[i].factor, &product) ||
            product != factor_of(sum, whole->terms[i].atom))
            return 0;
    return multiple;
}

/* The quotient or the remainder that goes with the division, which the source may not have. */
static Formula range_of_part(Prover *p, Facts *facts, IrValue division, bool wants_remainder) {
    IrValue whole = llvm.GetOperand(division, 0), by = llvm.GetOperand(division, 1);
    FOR_USERS (other, whole)
        if (is_split(other) && llvm.GetOperand(other, 0) == whole &&
            llvm.GetOperand(other, 1) == by &&
            is_signed_division(other) == is_signed_division(division) &&
            is_remainder(other) == wants_remainder)
            return range_of(p, facts, other);
    return step_on(p, wants_remainder ? STEP_REMAINDER : STEP_DIVIDE, range_of(p, facts, whole),
                   range_of(p, facts, by), 0);
}

static Formula met_with(Prover *p, Formula range, Formula other, Formula is_sound) {
    return step_on(p, STEP_AT_LEAST, step_on(p, STEP_AT_MOST, range, other, is_sound), other,
                   is_sound);
}

static Formula scaled(Prover *p, Formula x, int64_t factor) {
    return step_on(p, STEP_MULTIPLY, x, between(p, factor, factor), 0);
}

/* Whether whole = quotient * by + remainder, with each as the sum that we take it for. */
static Formula is_exact_split(Prover *p, Facts *facts, IrValue division) {
    IrValue whole = llvm.GetOperand(division, 0);
    Formula is_positive = step_on(p, STEP_WITHIN, range_of(p, facts, llvm.GetOperand(division, 1)),
                                  between(p, 1, INT64_MAX - 1), 0);
    Formula is_exact = step_on(p, STEP_MULTIPLY, is_unwrapped(p, facts, whole), is_positive, 0);
    if (is_signed_division(division)) return is_exact;
    return step_on(p, STEP_MULTIPLY, is_exact, is_natural(p, range_of(p, facts, whole)), 0);
}

static Formula with_parts(Prover *p, Facts *facts, const Linear *sum, IrValue division,
                          Formula range) {
    IrValue dividend = llvm.GetOperand(division, 0);
    Linear whole = linear_of(dividend), rest = *sum;
    int64_t multiple = multiple_within(sum, &whole);
    if (!multiple || map_get(&p->dividing, dividend) || !add_multiple(&rest, &whole, -multiple))
        return range;
    map_put(&p->dividing, dividend, dividend);
    p->effort++;
    Formula rows = step_on(p, STEP_MULTIPLY, range_of_part(p, facts, division, false),
                           range_of(p, facts, llvm.GetOperand(division, 1)), 0);
    Formula joined = step_on(p, STEP_ADD, rows, range_of_part(p, facts, division, true), 0);
    Formula other =
        step_on(p, STEP_ADD, scaled(p, joined, multiple), range_of_sum(p, facts, &rest), 0);
    range = met_with(p, range, other, is_exact_split(p, facts, division));
    map_put(&p->dividing, dividend, NULL);
    return range;
}

/* The division whose quotient the term multiplies by its divisor again, and how many times. */
static IrValue undone_division(struct Term term, int64_t *multiple) {
    IrValue atom = term.atom;
    for (unsigned side = 0; opcode_of(atom) == IR_MUL && side < 2; side++) {
        IrValue quotient = llvm.GetOperand(atom, side);
        *multiple = term.factor;
        if (is_split(quotient) && !is_remainder(quotient) &&
            llvm.GetOperand(quotient, 1) == llvm.GetOperand(atom, 1 - side))
            return quotient;
    }
    if (!is_split(atom) || is_remainder(atom) || !is_small_constant(llvm.GetOperand(atom, 1)))
        return NULL;
    int64_t by = llvm.ConstIntGetSExtValue(llvm.GetOperand(atom, 1));
    *multiple = by > 0 && term.factor % by == 0 ? term.factor / by : 0;
    return *multiple ? atom : NULL;
}

/* i - i / n * n is a remainder written out. */
static Formula with_remainder(Prover *p, Facts *facts, const Linear *sum, struct Term term,
                              Formula range) {
    int64_t multiple = 0;
    IrValue division = undone_division(term, &multiple);
    if (!division) return range;
    Linear whole = linear_of(llvm.GetOperand(division, 0)), rest = *sum;
    if (multiple_within(sum, &whole) != -multiple ||
        !add_multiple(&rest, &(Linear){0, 1, {term}}, -1) || !add_multiple(&rest, &whole, multiple))
        return range;
    p->effort++;
    Formula other =
        step_on(p, STEP_ADD, scaled(p, range_of_part(p, facts, division, true), -multiple),
                range_of_sum(p, facts, &rest), 0);
    return met_with(p, range, other, is_exact_split(p, facts, division));
}

/* So is i & (n - 1), and what it leaves of i is i & -n. */
static Formula with_mask(Prover *p, Facts *facts, const Linear *sum, struct Term term,
                         Formula range) {
    for (unsigned side = 0; opcode_of(term.atom) == IR_AND && term.factor <= 0 && side < 2;
         side++) {
        IrValue masked = llvm.GetOperand(term.atom, side);
        Linear whole = linear_of(masked), rest = *sum;
        int64_t multiple = multiple_within(sum, &whole);
        if (map_get(&p->dividing, masked) || multiple <= 0 || multiple < -term.factor ||
            !add_multiple(&rest, &whole, -multiple) ||
            !add_multiple(&rest, &(Linear){0, 1, {{term.atom, 1}}}, multiple))
            continue;
        p->effort++;
        map_put(&p->dividing, masked, masked);
        Formula opposite = step_on(
            p, STEP_ADD, scaled(p, range_of(p, facts, llvm.GetOperand(term.atom, 1 - side)), -1),
            between(p, -1, -1), 0);
        Formula left = step_on(p, STEP_AND, range_of(p, facts, masked), opposite, 0);
        range = met_with(
            p, range,
            step_on(p, STEP_ADD, scaled(p, left, multiple), range_of_sum(p, facts, &rest), 0),
            is_unwrapped(p, facts, masked));
        map_put(&p->dividing, masked, NULL);
    }
    return range;
}

Formula refine_by_division(Prover *p, Facts *facts, const Linear *sum, Formula range) {
    for (size_t i = 0; i < sum->count && sum->count > 1 && p->effort < MAX_EFFORT; i++)
        range = with_mask(p, facts, sum, sum->terms[i],
                          with_remainder(p, facts, sum, sum->terms[i], range));
    IrValue last = NULL;
    for (const Facts *fact = facts; fact->earlier && p->effort < MAX_EFFORT; fact = fact->earlier) {
        for (size_t i = 0; i < fact->sum.count; i++) {
            if (!factor_of(sum, fact->sum.terms[i].atom))
                range = with_mask(p, facts, sum, (struct Term){fact->sum.terms[i].atom, 0}, range);
            /* As for z = i / n / m. */
            for (IrValue part = fact->sum.terms[i].atom; is_split(part) && part != last;
                 part = llvm.GetOperand(part, 0))
                range = with_parts(p, facts, sum, last = part, range);
        }
    }
    return range;
}
