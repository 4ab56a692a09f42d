/* Sums of terms, and the facts about them that branches establish. */
#include "formulas.h"

int64_t factor_of(const Linear *sum, IrValue atom) {
    for (size_t i = 0; i < sum->count; i++)
        if (sum->terms[i].atom == atom) return sum->terms[i].factor;
    return 0;
}

static bool add_product(int64_t *total, int64_t a, int64_t b) {
    int64_t product = 0;
    return !__builtin_mul_overflow(a, b, &product) &&
           !__builtin_add_overflow(*total, product, total) && *total > INT64_MIN / 2 &&
           *total < INT64_MAX / 2;
}

bool add_multiple(Linear *sum, const Linear *more, int64_t factor) {
    for (size_t m = 0; m < more->count; m++) {
        size_t i = 0;
        while (i < sum->count && sum->terms[i].atom != more->terms[m].atom) i++;
        if (i == MAX_TERMS) return false;
        if (i == sum->count) sum->terms[sum->count++] = (struct Term){more->terms[m].atom, 0};
        if (!add_product(&sum->terms[i].factor, more->terms[m].factor, factor)) return false;
        if (!sum->terms[i].factor) sum->terms[i] = sum->terms[--sum->count];
    }
    return add_product(&sum->constant, more->constant, factor);
}

static bool add_value(Linear *sum, IrValue value, int64_t factor, int *budget) {
    unsigned opcode = --*budget > 0 && llvm.IsAInstruction(value) ? opcode_of(value) : 0;
    if (is_small_constant(value))
        return add_product(&sum->constant, llvm.ConstIntGetSExtValue(value), factor);
    IrValue x = opcode >= IR_ADD && opcode <= IR_XOR ? llvm.GetOperand(value, 0) : NULL,
            y = x ? llvm.GetOperand(value, 1) : NULL;
    if (opcode == IR_ADD || opcode == IR_SUB)
        return add_value(sum, x, factor, budget) &&
               add_value(sum, y, opcode == IR_ADD ? factor : -factor, budget);
    if (opcode == IR_MUL && is_small_constant(x)) {
        x = y;
        y = llvm.GetOperand(value, 0);
    }
    int64_t scale = y && is_small_constant(y) ? llvm.ConstIntGetSExtValue(y) : 0, scaled = 0;
    if (opcode == IR_SHL) scale = scale > 0 && scale < 31 ? (int64_t)1 << scale : 0;
    if ((opcode == IR_MUL || opcode == IR_SHL) && scale)
        return add_product(&scaled, factor, scale) && add_value(sum, x, scaled, budget);
    return add_multiple(sum, &(Linear){0, 1, {{value, 1}}}, factor);
}

Linear linear_of(IrValue value) {
    Linear sum = {0};
    return add_value(&sum, value, 1, &(int){60}) ? sum : (Linear){0, 1, {{value, 1}}};
}

static Facts *new_facts(Prover *p, Facts model) {
    Facts *facts = NEW(p->job->arena, Facts, 1);
    *facts = model;
    facts->ranges.arena = p->job->arena;
    return facts;
}

World *new_world(Prover *p, World *outer, IrValue phi, Formula guess) {
    Arena *arena = p->job->arena;
    World *world = NEW(arena, World, 1);
    *world = (World){outer,
                     phi,
                     guess,
                     {.arena = arena},
                     {.arena = arena},
                     new_facts(p, (Facts){.world = world})};
    return world;
}

typedef enum Ordering { AS_SIGNED, AS_UNSIGNED, AS_EDGE } Ordering;

/* small + gap <= large. As unsigned, with a `large` that is not negative, also 0 <= small. */
static Facts *with_order(Prover *p, Facts *facts, IrValue small, IrValue large, int gap,
                         Ordering how) {
    Facts model = {.sum = {.constant = gap},
                   .earlier = facts,
                   .at_branch = facts,
                   .small = small,
                   .large = large,
                   .is_unsigned = how == AS_UNSIGNED,
                   .is_strict = gap != 0,
                   .is_edge = how == AS_EDGE,
                   .world = facts->world};
    Linear left = linear_of(small), right = linear_of(large);
    if (!add_multiple(&model.sum, &left, 1) || !add_multiple(&model.sum, &right, -1)) return facts;
    facts = model.earlier = new_facts(p, model);
    model.sum = (Linear){0};
    return how == AS_UNSIGNED && left.count && add_multiple(&model.sum, &left, -1)
               ? new_facts(p, model)
               : facts;
}

/* A flag is the truth of other comparisons, which are worth more than its own range. */
static bool is_flag(IrValue value) {
    unsigned opcode = opcode_of(value);
    if (llvm.GetIntTypeWidth(llvm.TypeOf(value)) == 1) return true;
    if (opcode == IR_ZEXT) return is_flag(llvm.GetOperand(value, 0));
    return (opcode == IR_AND || opcode == IR_OR) && opcode_of(llvm.GetOperand(value, 1)) == IR_ZEXT;
}

static Facts *with_equality(Prover *p, Facts *facts, IrValue x, IrValue y, bool are_equal) {
    if (llvm.IsAConstant(y) && llvm.IsNull(y)) facts = facts_given(p, facts, x, !are_equal);
    if (is_flag(x)) return facts;
    Ordering how = are_equal ? AS_SIGNED : AS_EDGE;
    return with_order(p, with_order(p, facts, y, x, !are_equal, how), x, y, !are_equal, how);
}

static Facts *with_comparison(Prover *p, Facts *facts, IrValue compare, bool truth) {
    IrValue x = llvm.GetOperand(compare, 0), y = llvm.GetOperand(compare, 1);
    unsigned predicate = llvm.GetICmpPredicate(compare);
    IrType type = llvm.TypeOf(x);
    if (kind_of(type) != IR_INTEGER || llvm.GetIntTypeWidth(type) > 64) return facts;
    if (predicate == IR_EQ || predicate == IR_NE)
        return with_equality(p, facts, x, y, truth == (predicate == IR_EQ));
    bool is_less =
        predicate == IR_SLT || predicate == IR_SLE || predicate == IR_ULT || predicate == IR_ULE;
    bool is_strict =
        predicate == IR_SLT || predicate == IR_SGT || predicate == IR_ULT || predicate == IR_UGT;
    return with_order(p, facts, is_less == truth ? x : y, is_less == truth ? y : x,
                      is_strict == truth, predicate < IR_SGT ? AS_UNSIGNED : AS_SIGNED);
}

static Facts *with_branch(Prover *p, Facts *facts, const Node *from, IrBlock to) {
    IrValue branch = llvm.GetBasicBlockTerminator(from->block);
    if (opcode_of(branch) != IR_BR || from->succs.count != 2 ||
        from->succs.items[0] == from->succs.items[1])
        return facts;
    return facts_given(p, facts, llvm.GetCondition(branch), from->succs.items[0]->block == to);
}

static Facts *facts_on_path(Prover *p, Facts *facts, const Node *at, const Node *end) {
    if (!at || at == end->dominator || ++p->effort >= MAX_EFFORT) return facts;
    facts = facts_on_path(p, facts, at->dominator, end);
    bool is_decided = at->preds.count == 1 && at->loop == end->loop;
    return is_decided ? with_branch(p, facts, at->preds.items[0], at->block) : facts;
}

Facts *facts_on_way(Prover *p, Facts *facts, const Node *from, const Node *to) {
    return with_branch(p, facts_on_path(p, facts, from, to), from, to->block);
}

/* `a && b` kept in a variable is a phi, of which one way in can give the truth. */
static Facts *with_only_way(Prover *p, Facts *facts, IrValue phi, bool truth) {
    int way = -1;
    const Node *node = node_of(&p->graph, phi);
    for (unsigned i = 0; i < llvm.CountIncoming(phi); i++) {
        IrValue value = llvm.GetIncomingValue(phi, i);
        if (llvm.IsAConstantInt(value) && !llvm.IsNull(value) != truth) continue;
        if (way >= 0) return facts;
        way = (int)i;
    }
    const Node *from =
        way < 0 ? NULL : map_get(&p->graph.nodes, llvm.GetIncomingBlock(phi, (unsigned)way));
    if (!from || !node || node->loop == node) return facts;
    return facts_given(p, facts_on_way(p, facts, from, node),
                       llvm.GetIncomingValue(phi, (unsigned)way), truth);
}

/* The condition may be an integer of any width, which is true unless it is zero. */
Facts *facts_given(Prover *p, Facts *facts, IrValue condition, bool truth) {
    unsigned opcode =
        llvm.IsAInstruction(condition) && ++p->effort < MAX_EFFORT ? opcode_of(condition) : 0;
    if (opcode == IR_ICMP) return with_comparison(p, facts, condition, truth);
    if (opcode == IR_ZEXT || opcode == IR_SEXT || (opcode == IR_TRUNC && truth))
        return facts_given(p, facts, llvm.GetOperand(condition, 0), truth);
    if (opcode == IR_PHI) return with_only_way(p, facts, condition, truth);
    if (opcode != IR_AND && opcode != IR_OR && opcode != IR_XOR && opcode != IR_SELECT)
        return facts;
    IrValue first = llvm.GetOperand(condition, 0), second = llvm.GetOperand(condition, 1);
    if (opcode == IR_XOR)
        return llvm.IsAConstantInt(second) && llvm.TypeOf(second) == p->job->i1
                   ? facts_given(p, facts, first, truth == !!llvm.IsNull(second))
                   : facts;
    if (opcode == IR_SELECT) { /* as && or || */
        IrValue other = llvm.GetOperand(condition, truth ? 2 : 1);
        if (!llvm.IsAConstantInt(other) || !llvm.IsNull(other) == truth) return facts;
        second = llvm.GetOperand(condition, truth ? 1 : 2);
    } else if (truth != (opcode == IR_AND)) {
        return facts;
    }
    return facts_given(p, facts_given(p, facts, first, truth), second, truth);
}

Facts *facts_on_edge(Prover *p, World *world, const Node *from, IrBlock to) {
    return with_branch(p, facts_at(p, world, from), from, to);
}

Facts *facts_at(Prover *p, World *world, const Node *node) {
    Facts *facts = node && node->dominator ? map_get(&world->facts, node) : world->none;
    if (facts || !node) return facts;
    facts = node->preds.count == 1 ? facts_on_edge(p, world, node->preds.items[0], node->block)
                                   : facts_at(p, world, node->dominator);
    map_put(&world->facts, node, facts);
    return facts;
}
