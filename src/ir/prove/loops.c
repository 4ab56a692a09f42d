/* The range of a loop's variable. We guess one that holds the first value, such as "from there on
 * upwards". If a round that starts within the guess also ends within it, the guess is right. */
#include "formulas.h"

static bool is_in_loop(const Node *node, const Node *header) {
    const Node *loop = node ? node->loop : NULL;
    while (loop && loop != header) loop = loop->outer;
    return loop != NULL;
}

/* Nothing has moved such values out of loops yet. */
bool is_invariant(Prover *p, IrValue value, const Node *header, int depth) {
    if (!llvm.IsAInstruction(value) || !is_in_loop(node_of(&p->graph, value), header)) return true;
    if (llvm.IsACallInst(value)) return calls_named(value, "llvm.nvvm.read.ptx.sreg.n");
    if (!depth || opcode_of(value) == IR_PHI || is_memory_access(value)) return false;
    for (int i = 0; i < llvm.GetNumOperands(value); i++)
        if (!is_invariant(p, llvm.GetOperand(value, (unsigned)i), header, depth - 1)) return false;
    return true;
}

bool describe_counter(Prover *p, IrValue phi, Counter *counter) {
    counter->header = node_of(&p->graph, phi);
    for (unsigned i = 0; i < llvm.CountIncoming(phi); i++) {
        const Node *from = map_get(&p->graph.nodes, llvm.GetIncomingBlock(phi, i));
        bool is_back = is_in_loop(from, counter->header);
        if (!from) continue;
        if (is_back ? counter->latch : counter->entry) return false;
        *(is_back ? &counter->latch : &counter->entry) = from;
        *(is_back ? &counter->next : &counter->first) = llvm.GetIncomingValue(phi, i);
    }
    if (!counter->latch || !counter->entry) return false;
    counter->step = linear_of(counter->next);
    counter->is_steady = add_multiple(&counter->step, &(Linear){0, 1, {{phi, 1}}}, -1);
    for (size_t i = 0; i < counter->step.count; i++)
        counter->is_steady &= is_invariant(p, counter->step.terms[i].atom, counter->header, 6);
    return true;
}

static Formula guess_range(Prover *p, IrValue phi, const Counter *counter) {
    Interval all = interval_of_width(llvm.GetIntTypeWidth(llvm.TypeOf(phi)));
    unsigned opcode = opcode_of(counter->next);
    const Linear *step = &counter->step;
    int64_t direction = step->count ? step->terms[0].factor : step->constant;
    int64_t target = all.high - all.high / 64; /* leaves room for a guard such as i + 3 < n */
    if (opcode == IR_SDIV || opcode == IR_UDIV || opcode == IR_ASHR || opcode == IR_LSHR)
        target = 0;
    else if (opcode == IR_XOR || factor_of(step, phi) == -2)
        return step_on(p, STEP_EITHER, counter->start, between(p, 0, 1), 0);
    else if (direction < 0 && !factor_of(step, phi))
        target = -target;
    return step_on(p, STEP_EITHER, counter->start, between(p, target, target), 0);
}

/* NULL if its loop has an unusual form. */
static const Counter *counter_of(Prover *p, World *world, IrValue phi) {
    while (world->outer && !dominates(node_of(&p->graph, world->phi), node_of(&p->graph, phi)))
        world = world->outer;
    Counter *counter = map_get(&world->loops, phi);
    if (counter) return counter->is_known ? counter : NULL;
    map_put(&world->loops, phi, counter = NEW(p->job->arena, Counter, 1));
    if (!describe_counter(p, phi, counter)) return NULL;
    IrBlock header = counter->header->block;
    counter->start = range_of(p, facts_on_edge(p, world, counter->entry, header), counter->first);
    Formula guess = guess_range(p, phi, counter);
    Facts *at_end = facts_on_edge(p, new_world(p, world, phi, guess), counter->latch, header);
    Linear next = linear_of(counter->next);
    Formula after = range_of_sum(p, at_end, &next);
    counter->is_confirmed = step_on(p, STEP_WITHIN, after, guess, 0);
    counter->range = add_step(p, (Step){STEP_CHOOSE, .a = counter->is_confirmed,
                                        .b = step_on(p, STEP_EITHER, counter->start, after, 0),
                                        .c = between(p, INT64_MIN, INT64_MAX)});
    counter->is_known = true;
    return counter;
}

static const World *world_guessing(const World *world, IrValue phi) {
    while (world && world->phi != phi) world = world->outer;
    return world;
}

Formula range_of_counter(Prover *p, World *world, IrValue phi) {
    if (world_guessing(world, phi)) return world_guessing(world, phi)->guess;
    const Counter *counter = counter_of(p, world, phi);
    return counter ? counter->range : between(p, INT64_MIN, INT64_MAX);
}

static const Counter *steady_counter(Prover *p, Facts *facts, IrValue phi) {
    const Node *node = opcode_of(phi) == IR_PHI ? node_of(&p->graph, phi) : NULL;
    if (!node || node->loop != node || world_guessing(facts->world, phi)) return NULL;
    const Counter *counter = counter_of(p, facts->world, phi);
    return counter && counter->is_steady ? counter : NULL;
}

static Formula step_of(Prover *p, Facts *facts, const Counter *counter) {
    return range_of_sum(p, facts_at(p, facts->world, counter->entry), &counter->step);
}

/* A variable that no guard mentions, such as a moving pointer, keeps pace with one that has. */
static Formula keeping_pace(Prover *p, Facts *facts, const Counter *own, IrValue leader,
                            Formula range) {
    const Counter *counter = steady_counter(p, facts, leader);
    if (!counter || counter->header != own->header) return range;
    Linear distance = {0, 1, {{leader, 1}}}, first = linear_of(counter->first);
    if (!add_multiple(&distance, &first, -1)) return range;
    Formula is_exact = is_unwrapped(p, facts_at(p, facts->world, own->entry), counter->first);
    Formula rounds =
        step_on(p, STEP_DIVIDE, range_of_sum(p, facts, &distance), step_of(p, facts, counter), 0);
    rounds = step_on(p, STEP_AT_LEAST, rounds, 0, between(p, 1, 1));
    /* A guard within the loop may say more of where it started. */
    Formula paced = step_on(p, STEP_ADD, range_of(p, facts, own->first),
                            step_on(p, STEP_MULTIPLY, rounds, step_of(p, facts, own), 0), 0);
    return step_on(p, STEP_CHOOSE, step_on(p, STEP_MULTIPLY, is_exact, counter->is_confirmed, 0),
                   step_on(p, STEP_FIT, paced, any_of_type(p, own->next), 0), range);
}

static IrValue guarded_counter(const Facts *facts, IrValue phi) {
    IrValue found = NULL;
    for (const Facts *fact = facts; fact->earlier; fact = fact->earlier) {
        for (size_t i = 0; i < fact->sum.count; i++) {
            IrValue atom = fact->sum.terms[i].atom;
            if (atom == phi) return phi;
            if (opcode_of(atom) == IR_PHI &&
                llvm.GetInstructionParent(atom) == llvm.GetInstructionParent(phi))
                found = atom;
        }
    }
    return found;
}

Formula refine_counter(Prover *p, Facts *facts, IrValue phi, Formula range) {
    const Counter *counter = steady_counter(p, facts, phi);
    if (!counter) return range;
    if (!counter->step.count && !counter->step.constant) return counter->start;
    IrValue leader = guarded_counter(facts, phi);
    if (leader && leader != phi) return keeping_pace(p, facts, counter, leader, range);
    if (!counter->step.count && (counter->step.constant == 1 || counter->step.constant == -1))
        return range;
    return step_on(p, STEP_CHOOSE, counter->is_confirmed,
                   step_on(p, STEP_STRIDED, range, counter->start, step_of(p, facts, counter)),
                   range);
}
