/* Shows that a loop ends: some variable moves the same way in every round, and never wraps. Its
 * step becomes a goal, which holds as that of a divisor does. */
#include "formulas.h"

static bool add_step_goal(Prover *p, Formula is_bounded, Formula step, uint32_t check) {
    Formula doubled = step_on(p, STEP_MULTIPLY, step, between(p, 2, 2), 0);
    return add_goal(p, (Goal){GOAL_DIVISOR, check, step_on(p, STEP_CHOOSE, is_bounded, doubled, 0),
                              .align = 1});
}

static bool holds_for_sample(const Prover *p, Formula truth) {
    Interval sample = p->samples.items[truth];
    return sample.low > 0 || sample.low > sample.high;
}

static bool halves(IrValue next, IrValue phi) {
    unsigned opcode = opcode_of(next);
    bool shifts = opcode == IR_ASHR || opcode == IR_LSHR;
    if (!llvm.IsAInstruction(next) || !(shifts || opcode == IR_SDIV || opcode == IR_UDIV))
        return false;
    IrValue by = llvm.GetOperand(next, 1);
    return llvm.GetOperand(next, 0) == phi && is_small_constant(by) &&
           llvm.ConstIntGetSExtValue(by) >= 2 - shifts;
}

/* The variable's factor in the sum, also through a widening; 0 if anything else in it varies. */
static int64_t factor_of_counter(Prover *p, const Linear *sum, IrValue phi, const Node *header) {
    enum { DEPTH = 6 };
    int64_t factor = 0;
    for (size_t i = 0; i < sum->count; i++) {
        IrValue atom = sum->terms[i].atom;
        int64_t inner = atom == phi;
        if (!inner && is_invariant(p, atom, header, DEPTH)) continue;
        if (opcode_of(atom) == IR_SEXT || opcode_of(atom) == IR_ZEXT) {
            Linear narrow = linear_of(llvm.GetOperand(atom, 0));
            inner = factor_of_counter(p, &narrow, phi, header);
        }
        if (!inner || factor) return 0;
        factor = (inner > 0) == (sum->terms[i].factor > 0) ? 1 : -1;
    }
    return factor;
}

/* Where the limit comes from data, we take it that a variable of 32 bits or more does not wrap on
 * the way there. That is not so of an unsigned one that counts down past zero. */
static bool moves_towards_limit(Prover *p, Facts *facts, IrValue phi, const Counter *counter,
                                Formula step, uint32_t check) {
    if (llvm.GetIntTypeWidth(llvm.TypeOf(phi)) < 32) return false;
    bool counts_down = !counter->step.count && counter->step.constant == -1;
    for (const Facts *fact = facts; fact->earlier; fact = fact->earlier) {
        int64_t direction = factor_of_counter(p, &fact->sum, phi, counter->header);
        if (!direction || fact->is_edge ||
            (fact->is_unsigned && !(fact->is_strict && (direction > 0 || counts_down))))
            continue;
        Formula towards = step_on(p, STEP_MULTIPLY, step, between(p, direction, direction), 0);
        if (holds_for_sample(p, towards))
            return add_step_goal(p, between(p, 1, 1), step_on(p, STEP_MAX, towards, 0, 0), check);
    }
    return false;
}

static bool ends_loop(Prover *p, IrValue phi, uint32_t check, bool is_lenient) {
    Counter counter = {0};
    IrType type = llvm.TypeOf(phi);
    if (kind_of(type) != IR_INTEGER || llvm.GetIntTypeWidth(type) > 64 ||
        !describe_counter(p, phi, &counter))
        return false;
    Facts *facts = facts_on_edge(p, p->world, counter.latch, counter.header->block);
    p->effort = 0;
    if (halves(counter.next, phi)) {
        Formula value = step_on(p, STEP_MAX, range_of(p, facts, phi), 0, 0);
        return holds_for_sample(p, value) && add_step_goal(p, between(p, 1, 1), value, check);
    }
    Linear next = linear_of(counter.next);
    if (factor_of(&next, phi) < 1 || (!counter.step.count && !counter.step.constant)) return false;
    Formula step = range_of_sum(p, facts, &counter.step);
    if (is_lenient) return moves_towards_limit(p, facts, phi, &counter, step, check);
    Formula fits = step_on(p, STEP_WITHIN, range_of_sum(p, facts, &next), any_of_type(p, phi), 0);
    return holds_for_sample(p, fits) && add_step_goal(p, fits, step, check);
}

bool prove_ending(Prover *p, IrValue at_latch, uint32_t check) {
    const Node *latch = node_of(&p->graph, at_latch), *header = NULL;
    for (size_t i = 0; i < latch->succs.count; i++) {
        if (latch->succs.items[i]->place > latch->place) continue;
        if (header) return false;
        header = latch->succs.items[i];
    }
    for (int is_lenient = 0; header && is_lenient < 2; is_lenient++)
        FOR_IN_BLOCK (phi, header->block)
            if (opcode_of(phi) == IR_PHI && ends_loop(p, phi, check, is_lenient)) return true;
    return false;
}
