/* The range of an integer, given some facts. An index and its guard are seldom the same expression,
 * so both are taken apart into sums: with `t + x < n`, `row * n + t + x` is below `row * n + n`. */
#include "formulas.h"

enum { MAX_FACTS_COMBINED = 2, MAX_RANGE_DEPTH = 200 };

static Formula range_of_atom(Prover *p, Facts *facts, IrValue atom);

static Formula plain_sum(Prover *p, Facts *facts, const Linear *sum) {
    Formula total = between(p, sum->constant, sum->constant);
    for (size_t i = 0; i < sum->count; i++) {
        Formula factor = between(p, sum->terms[i].factor, sum->terms[i].factor);
        total = step_on(
            p, STEP_ADD, total,
            step_on(p, STEP_MULTIPLY, range_of_atom(p, facts, sum->terms[i].atom), factor, 0), 0);
    }
    return total;
}

static bool is_atom(const Linear *sum) {
    return sum->count == 1 && sum->terms[0].factor == 1 && !sum->constant;
}

Formula is_unwrapped(Prover *p, Facts *facts, IrValue value) {
    Linear sum = linear_of(value);
    if (is_atom(&sum)) return between(p, 1, 1);
    return step_on(p, STEP_WITHIN, range_of_sum(p, facts, &sum), any_of_type(p, value), 0);
}

Formula is_natural(Prover *p, Formula x) {
    return step_on(p, STEP_WITHIN, x, between(p, 0, INT64_MAX - 1), 0);
}

static Formula is_sound(Prover *p, Facts *fact) {
    if (fact->sound) return *fact->sound;
    Formula *sound = NEW(p->job->arena, Formula, 1);
    *sound = step_on(p, STEP_MULTIPLY, is_unwrapped(p, fact->at_branch, fact->small),
                     is_unwrapped(p, fact->at_branch, fact->large), 0);
    if (fact->is_unsigned)
        *sound = step_on(p, STEP_MULTIPLY, *sound,
                         is_natural(p, range_of(p, fact->at_branch, fact->large)), 0);
    if (fact->is_edge)
        *sound = step_on(p, STEP_MULTIPLY, *sound,
                         step_on(p, STEP_WITHIN, range_of_sum(p, fact->at_branch, &fact->sum),
                                 between(p, INT64_MIN + 1, 1), 0),
                         0);
    fact->sound = sound;
    return *sound;
}

/* The multiple of the fact that cancels two or more of the sum's terms, or 0. */
static int64_t cancelling_multiple(const Linear *sum, const Linear *fact) {
    for (size_t i = 0; i < fact->count; i++) {
        int64_t multiple = factor_of(sum, fact->terms[i].atom) / fact->terms[i].factor, product = 0;
        size_t cancelled = 0;
        for (size_t j = 0; multiple && j < fact->count; j++)
            cancelled += !__builtin_mul_overflow(multiple, fact->terms[j].factor, &product) &&
                         product == factor_of(sum, fact->terms[j].atom);
        if (cancelled >= 2) return multiple;
    }
    return 0;
}

static Formula bound_sum(Prover *p, Facts *facts, const Linear *sum, int combinable) {
    Formula range = plain_sum(p, facts, sum);
    for (Facts *fact = facts;
         fact->earlier && combinable && sum->count > 1 && p->effort < MAX_EFFORT;
         fact = fact->earlier) {
        int64_t multiple = cancelling_multiple(sum, &fact->sum);
        Linear rest = *sum;
        if (!multiple || !add_multiple(&rest, &fact->sum, -multiple)) continue;
        p->effort++;
        range = step_on(p, multiple > 0 ? STEP_AT_MOST : STEP_AT_LEAST, range,
                        bound_sum(p, facts, &rest, combinable - 1), is_sound(p, fact));
    }
    return range;
}

Formula range_of_sum(Prover *p, Facts *facts, const Linear *sum) {
    return refine_by_division(p, facts, sum, bound_sum(p, facts, sum, MAX_FACTS_COMBINED));
}

Formula range_of(Prover *p, Facts *facts, IrValue value) {
    Linear sum = linear_of(value);
    if (is_atom(&sum)) return range_of_sum(p, facts, &sum);
    return step_on(p, STEP_FIT, range_of_sum(p, facts, &sum), any_of_type(p, value), 0);
}

/* Atoms */

static Formula unknown_range(Prover *p) { return between(p, INT64_MIN, INT64_MAX); }

static Formula range_of_operand(Prover *p, Facts *facts, IrValue value, unsigned index) {
    IrValue operand = llvm.GetOperand(value, index);
    return llvm.GetIntTypeWidth(llvm.TypeOf(operand)) <= 64 ? range_of(p, facts, operand)
                                                            : unknown_range(p);
}

/* Read as unsigned, a negative value is a large one. */
static Formula unsigned_operand(Prover *p, Facts *facts, IrValue value, unsigned index) {
    unsigned bits = llvm.GetIntTypeWidth(llvm.TypeOf(llvm.GetOperand(value, index)));
    Formula all = between(p, 0, bits >= 63 ? INT64_MAX : ((int64_t)1 << bits) - 1);
    return step_on(p, STEP_FIT, range_of_operand(p, facts, value, index), all, 0);
}

static Formula range_of_register(Prover *p, const char *name) {
    static const char *const names[] = {"tid.", "ctaid.", "ntid.", "nctaid."};
    if (equal(name, "warpsize") || equal(name, "laneid"))
        return *name == 'w' ? between(p, 32, 32) : between(p, 0, 31);
    for (int i = 0; i < 4; i++) {
        const char *axis = after_prefix(name, names[i]);
        if (!axis || *axis < 'x') continue;
        Formula size = p->kernel ? add_step(p, (Step){STEP_SHAPE, .low = i % 2 * 3 + *axis - 'x'})
                                 : between(p, 1, i % 2 ? INT32_MAX : 1024);
        return i < 2 ? step_on(p, STEP_BELOW, size, 0, 0) : size;
    }
    return unknown_range(p);
}

static Formula range_of_call(Prover *p, Facts *facts, IrValue call) {
    const char *name = callee_of(call) ? name_of(callee_of(call)) : "",
               *special = after_prefix(name, "llvm.nvvm.read.ptx.sreg.");
    if (special) return range_of_register(p, special);
    if (after_prefix(name, "llvm.abs.")) {
        Formula x = range_of_operand(p, facts, call, 0);
        return step_on(
            p, STEP_MAX,
            step_on(p, STEP_MAX, x, step_on(p, STEP_MULTIPLY, x, between(p, -1, -1), 0), 0), 0, 0);
    }
    if (is_listed(name, "__nv_mul24 __nv_umul24 llvm.nvvm.mul24.i llvm.nvvm.mul24.ui")) {
        Formula x = range_of_operand(p, facts, call, 0), y = range_of_operand(p, facts, call, 1);
        Formula are_short = step_on(p, STEP_WITHIN, step_on(p, STEP_EITHER, x, y, 0),
                                    between(p, 0, (1 << 23) - 1), 0);
        return step_on(p, STEP_CHOOSE, are_short, step_on(p, STEP_MULTIPLY, x, y, 0),
                       unknown_range(p));
    }
    bool is_min = after_prefix(name, "llvm.smin.") || after_prefix(name, "llvm.umin.");
    if (!is_min && !after_prefix(name, "llvm.smax.") && !after_prefix(name, "llvm.umax."))
        return unknown_range(p);
    Formula (*operand)(Prover *, Facts *, IrValue, unsigned) =
        name[strlen("llvm.")] == 'u' ? unsigned_operand : range_of_operand;
    return step_on(p, is_min ? STEP_MIN : STEP_MAX, operand(p, facts, call, 0),
                   operand(p, facts, call, 1), 0);
}

static Formula range_of_phi(Prover *p, Facts *facts, IrValue phi) {
    const Node *node = node_of(&p->graph, phi);
    if (node->loop == node) return range_of_counter(p, facts->world, phi);
    Formula range = between(p, 1, 0);
    for (unsigned i = 0; i < llvm.CountIncoming(phi); i++) {
        const Node *from = map_get(&p->graph.nodes, llvm.GetIncomingBlock(phi, i));
        if (!from) continue;
        Facts *on_edge = facts_on_way(p, facts, from, node);
        range =
            step_on(p, STEP_EITHER, range, range_of(p, on_edge, llvm.GetIncomingValue(phi, i)), 0);
    }
    return range;
}

static Formula range_of_binary(Prover *p, Facts *facts, IrValue value) {
    static const struct {
        unsigned opcode;
        StepKind kind;
        bool is_unsigned;
    } binaries[] = {{IR_MUL, STEP_MULTIPLY, false},
                    {IR_SHL, STEP_MULTIPLY, false},
                    {IR_SDIV, STEP_DIVIDE, false},
                    {IR_UDIV, STEP_DIVIDE, true},
                    {IR_SREM, STEP_REMAINDER, false},
                    {IR_UREM, STEP_REMAINDER, true},
                    {IR_ASHR, STEP_SHIFT_RIGHT, false},
                    {IR_LSHR, STEP_SHIFT_RIGHT, true},
                    {IR_AND, STEP_AND, false},
                    {IR_OR, STEP_OR, false},
                    {IR_XOR, STEP_OR, false}};
    unsigned opcode = opcode_of(value);
    for (size_t i = 0; i < COUNT_OF(binaries); i++) {
        if (binaries[i].opcode != opcode) continue;
        Formula x =
            (binaries[i].is_unsigned ? unsigned_operand : range_of_operand)(p, facts, value, 0);
        Formula y = range_of_operand(p, facts, value, 1);
        bool shifts = opcode == IR_SHL || binaries[i].kind == STEP_SHIFT_RIGHT;
        /* Too long a shift may give anything. */
        Formula is_short =
            shifts ? step_on(p, STEP_WITHIN, y,
                             between(p, 0, llvm.GetIntTypeWidth(llvm.TypeOf(value)) - 1), 0)
                   : between(p, 1, 1);
        if (opcode == IR_SHL) y = step_on(p, STEP_POWER, y, 0, 0);
        return step_on(p, STEP_CHOOSE, is_short, step_on(p, binaries[i].kind, x, y, 0),
                       unknown_range(p));
    }
    return unknown_range(p);
}

/* Before it wraps. */
static Formula computed_range(Prover *p, Facts *facts, IrValue value) {
    switch (llvm.IsAInstruction(value) ? opcode_of(value) : 0) {
    case IR_SEXT:
    case IR_TRUNC: return range_of_operand(p, facts, value, 0);
    case IR_ZEXT: return unsigned_operand(p, facts, value, 0);
    case IR_CALL: return range_of_call(p, facts, value);
    case IR_PHI: return range_of_phi(p, facts, value);
    case IR_SELECT:
        if (guarded_shift(value)) return range_of_binary(p, facts, guarded_shift(value));
        return step_on(
            p, STEP_EITHER,
            range_of_operand(p, facts_given(p, facts, llvm.GetOperand(value, 0), true), value, 1),
            range_of_operand(p, facts_given(p, facts, llvm.GetOperand(value, 0), false), value, 2),
            0);
    default:
        return llvm.IsAInstruction(value) ? range_of_binary(p, facts, value) : unknown_range(p);
    }
}

static Formula own_range(Prover *p, Facts *facts, IrValue atom) {
    unsigned bits = llvm.GetIntTypeWidth(llvm.TypeOf(atom));
    int64_t offset = p->kernel && bits % 8 == 0 ? argument_offset_of(p->job, p->kernel, atom) : -1;
    if (offset >= 0) return add_step(p, (Step){STEP_ARGUMENT, bits, .low = offset});
    bool can_go_on = ++p->effort < MAX_EFFORT && p->depth < MAX_RANGE_DEPTH;
    p->depth++;
    Formula range = can_go_on ? computed_range(p, facts, atom) : unknown_range(p);
    p->depth--;
    bool is_small = calls_named(atom, "llvm.nvvm.read.ptx.sreg.") && range != unknown_range(p);
    return is_small ? range : step_on(p, STEP_FIT, range, any_of_type(p, atom), 0);
}

static Formula range_of_atom(Prover *p, Facts *facts, IrValue atom) {
    Formula *known = map_get(&facts->ranges, atom);
    if (known) return *known;
    /* A fact may lead back to the atom, as i > r * w does when r is i / w. */
    map_put(&facts->ranges, atom, known = NEW(p->job->arena, Formula, 1));
    *known = any_of_type(p, atom);
    Formula range = own_range(p, facts, atom);
    /* Fewer steps make a launch quicker. A fact about the whole of blockIdx * blockDim + threadIdx
     * says little of its parts, and is used where they appear together. */
    size_t most_terms = llvm.IsAArgument(atom) ? 0 : opcode_of(atom) == IR_PHI ? MAX_TERMS : 2;
    for (Facts *fact = facts; fact->earlier && p->effort < MAX_EFFORT; fact = fact->earlier) {
        int64_t factor = factor_of(&fact->sum, atom), size = factor < 0 ? -factor : factor;
        Linear rest = {0, 1, {{atom, size}}}; /* size * atom, less the fact */
        if (!factor || fact->sum.count > most_terms ||
            !add_multiple(&rest, &fact->sum, factor > 0 ? -1 : 1))
            continue;
        Formula bound = plain_sum(p, fact->at_branch, &rest);
        if (size > 1) bound = step_on(p, STEP_DIVIDE, bound, between(p, size, size), 0);
        range =
            step_on(p, factor > 0 ? STEP_AT_MOST : STEP_AT_LEAST, range, bound, is_sound(p, fact));
    }
    if (opcode_of(atom) == IR_PHI && p->effort < MAX_EFFORT)
        range = refine_counter(p, facts, atom, range);
    return *known = range;
}
