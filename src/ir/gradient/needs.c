/* Finds which of the kernel's own instructions the reverse sweep needs, and which of those a loop
 * must replay. All others are left out, the stores of results among them. */
#include "gradient.h"

static Level lower_level(Level a, Level b) { return a < b ? a : b; }

static bool raise_level(Level *level, Level wanted) {
    if (*level >= wanted) return false;
    *level = wanted;
    return true;
}

static void need_primal(Gradient *g, Primal *primal, Level level);
static void need_block(Gradient *g, Section *section, Level level);

/* A loop's replay does not repeat what lies outside it. */
static void need_for(Gradient *g, Primal *primal, const Section *user, Level level) {
    if (primal && primal->section)
        need_primal(g, primal, lower_level(level, common_depth(user, primal->section) + 1));
}

static void need_value(Gradient *g, IrValue value, const Section *user, Level level) {
    if (is_memory_access(value) && opcode_of(value) != IR_LOAD)
        refuse_gradient(
            g, value,
            "it depends on the result of this atomic operation, which cannot be repeated");
    need_for(g, primal_of(g, value), user, level);
}

static void need_edges(Gradient *g, Section *from, Level level) {
    level = lower_level(level, from->depth + 1);
    if (!raise_level(&from->edge_level, level)) return;
    need_block(g, from, level);
    if (from->node->succs.count > 1)
        need_value(g, llvm.GetCondition(llvm.GetBasicBlockTerminator(from->node->block)), from,
                   level);
}

static void need_entry(Gradient *g, Section *section, Level level) {
    level = lower_level(level, section->depth + !is_header(section));
    if (!raise_level(&section->entry_level, level) || !section->parent) return;
    (section->is_after ? need_entry : need_block)(g, section->parent, level);
    for (size_t i = 0; !section->is_sure && i < section->node->preds.count; i++)
        need_edges(g, section_of(g, section->node->preds.items[i]->block), level);
}

static void need_block(Gradient *g, Section *section, Level level) {
    level = lower_level(level, section->depth + 1);
    if (!raise_level(&section->level, level)) return;
    need_entry(g, section, level);
    if (is_header(section)) need_edges(g, section->latch, level);
}

static void need_primal(Gradient *g, Primal *primal, Level level) {
    IrValue value = primal->value;
    if (!raise_level(&primal->level, level)) return;
    need_block(g, primal->section, level);
    for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(value); i++) {
        need_value(g, llvm.GetOperand(value, i), primal->section, level);
        if (opcode_of(value) == IR_PHI)
            need_edges(g, section_of(g, llvm.GetIncomingBlock(value, i)), level);
    }
    for (size_t t = 0; t < primal->touches.count; t++) {
        const MemoryTouch *read = primal->touches.items[t];
        for (size_t i = 0; read->reads && i < read->storage->touches.count; i++) {
            const MemoryTouch *write = read->storage->touches.items[i];
            if (write->writes && write->by->level < level && may_meet(g, write, read))
                need_for(g, write->by, primal->section, level);
        }
    }
}

static void need_reverse(Gradient *g, Section *section) {
    mark_holding(section, HOLDS_REVERSE);
    need_block(g, section, section->depth + 1);
}

static void need_for_adjoint(Gradient *g, Primal *primal) {
    IrValue value = primal->value;
    Section *section = primal->section;
    Level level = section->depth + 1;
    need_reverse(g, section);
    if (primal->shadow) need_value(g, primal->shadow, section, level);
    for (unsigned i = 0; !primal->shadow && i < (unsigned)llvm.GetNumOperands(value); i++) {
        IrValue operand = llvm.GetOperand(value, i), used[4] = {0};
        if (!is_active(g, operand)) {
            if (primal->sync || (opcode_of(value) == IR_SELECT && !i))
                need_value(g, operand, section, level);
        } else if (opcode_of(value) == IR_PHI) {
            Section *from = section_of(g, llvm.GetIncomingBlock(value, i));
            need_reverse(g, from);
            need_edges(g, from, from->depth + 1);
        } else if (slope_of(g->job, value, i)) {
            slope_operands(g->job, value, i, used);
        }
        for (size_t u = 0; u < COUNT_OF(used); u++)
            if (used[u]) need_value(g, used[u], section, level);
    }
}

static void find_sharing(Gradient *g) {
    for (size_t i = 0; i < g->touching.count; i++) {
        const Primal *primal = g->touching.items[i];
        for (size_t t = 0; t < primal->touches.count; t++) {
            if (!primal->touches.items[t]->writes ||
                primal->touches.items[t]->storage->home == HOME_LOCAL)
                continue;
            g->needs_barriers |= primal->level > 0;
            g->reverses_barriers |= primal->level || primal->is_reversed;
        }
    }
}

/* The first sweep throws as the kernel would. */
void find_needs(Gradient *g) {
    for (size_t i = 0; i < g->sections.count; i++)
        FOR_IN_BLOCK (instruction, g->sections.items[i]->node->block) {
            Primal *primal = primal_of(g, instruction);
            if (primal->is_active || primal->is_reversed) need_for_adjoint(g, primal);
            if (is_throw(instruction)) need_primal(g, primal, 1);
        }
    find_sharing(g);
    for (size_t i = 0; g->reverses_barriers && i < g->sections.count; i++) {
        Section *section = g->sections.items[i];
        if (!section->sync || section->sync->sync > SYNC_WARP) continue;
        need_reverse(g, section);
        need_primal(g, section->sync, section->depth + 1);
    }
    find_sharing(g);
}
