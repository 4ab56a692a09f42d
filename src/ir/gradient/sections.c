/* Orders the kernel's blocks as a tree, in which each child runs once or not at all when its parent
 * does. That can be walked backwards, whatever breaks and returns the source had. */
#include "gradient.h"

#include "../divergence.h"

SyncKind sync_kind(IrValue instruction) {
    const char *name =
        callee_of(instruction) ? after_prefix(name_of(callee_of(instruction)), "llvm.nvvm.") : NULL;
    if (calls_named(instruction, "gj.shuffle.")) return SYNC_SHUFFLE;
    if (!name) return NO_SYNC;
    if (is_plain_barrier(name)) return SYNC_BLOCK;
    if (after_prefix(name, "barrier0.") ||
        (after_prefix(name, "barrier.cta.red.") && ends_with(name, ".all")))
        return SYNC_COUNTING;
    if (equal(name, "bar.warp.sync")) return SYNC_WARP;
    if (is_listed(name, "vote.all.sync vote.any.sync vote.ballot.sync")) return SYNC_VOTE;
    return strstr(name, "sync") || strstr(name, "mma.") ? SYNC_OTHER : NO_SYNC;
}

Primal *primal_of(Gradient *g, IrValue value) {
    Primal *primal = map_get(&g->primals, value);
    Section *section = !primal && llvm.IsAInstruction(value)
                           ? section_of(g, llvm.GetInstructionParent(value))
                           : NULL;
    if (primal || !(section || llvm.IsAArgument(value))) return primal;
    primal = NEW(g->job->arena, Primal, 1);
    *primal = (Primal){value, section, .sync = sync_kind(value)};
    if (section && primal->sync) section->sync = primal;
    map_put(&g->primals, value, primal);
    return primal;
}

static Section *outer_loop(const Section *loop) { return loop->parent->loop; }

static void add_section(Gradient *g, const Node *node) {
    Section *own = NEW(g->job->arena, Section, 1);
    map_put(&g->section_by_block, node->block, own);
    *own = (Section){node, section_of(g, node->dominator->block), .depth = node->depth};
    own->loop = node->loop ? section_of(g, node->loop->block) : NULL;
    if (!own->parent) return;
    for (Section *left = own->parent->loop; left && left->depth > own->depth - is_header(own);
         left = outer_loop(left)) {
        own->parent = left;
        own->is_after = true;
    }
    Sections *siblings = own->is_after ? &own->parent->after : &own->parent->inner;
    PUSH(g->job->arena, *siblings, own);
}

static void number_sections(Gradient *g, Section *section) {
    section->place = g->sections.count;
    PUSH(g->job->arena, g->sections, section);
    for (size_t i = 0; i < section->inner.count; i++) number_sections(g, section->inner.items[i]);
    section->loop_end = g->sections.count;
    for (size_t i = 0; i < section->after.count; i++) number_sections(g, section->after.items[i]);
}

/* Whether nothing between its parent and it leads past it, or round a loop that holds it. */
static bool is_always_reached(const Gradient *g, const Section *section) {
    size_t first = section->parent ? section->parent->place : 0;
    for (size_t place = first; place < section->place; place++) {
        const Nodes *succs = &g->sections.items[place]->node->succs;
        if (!succs->count) return false;
        for (size_t i = 0; i < succs->count; i++) {
            size_t next = section_of(g, succs->items[i]->block)->place;
            if (next > section->place || next < first + !section->is_after) return false;
        }
    }
    return true;
}

void find_sections(Gradient *g) {
    g->graph = graph_of(g->job, g->function);
    if (g->graph.irreducible) refuse_gradient(g, NULL, "one of its loops has two ways in");
    for (size_t i = 1; i < g->graph.order.count; i++) add_section(g, g->graph.order.items[i]);
    number_sections(g, section_of(g, g->graph.order.items[1]->block));
    for (size_t i = 0; i < g->sections.count; i++) {
        Section *own = g->sections.items[i];
        own->is_sure = is_always_reached(g, own);
        if (!own->is_sure && own->loop) PUSH(g->job->arena, own->loop->joins, own);
        for (size_t s = 0; s < own->node->succs.count; s++) {
            Section *next = section_of(g, own->node->succs.items[s]->block);
            if (next->place <= i) next->latch = own;
        }
    }
}

void mark_holding(Section *section, unsigned what) {
    for (bool is_in_body = true;
         section && ~(is_in_body ? section->body_holds : section->holds) & what;
         section = section->parent) {
        section->holds |= what;
        if (is_in_body) section->body_holds |= what;
        is_in_body = !section->is_after;
    }
}

bool lies_in_loop(const Section *section, const Section *loop) {
    return section && section->place >= loop->place && section->place < loop->loop_end;
}

unsigned common_depth(const Section *a, const Section *b) {
    const Section *loop = a->loop;
    while (loop && !lies_in_loop(b, loop)) loop = outer_loop(loop);
    return loop ? loop->depth : 0;
}

IrValue incoming_from(IrValue phi, const Section *from) {
    unsigned i = 0;
    while (llvm.GetIncomingBlock(phi, i) != from->node->block) i++;
    return llvm.GetIncomingValue(phi, i);
}

IrValue counter_step(Gradient *g, IrValue phi) {
    const Section *loop = opcode_of(phi) == IR_PHI ? primal_of(g, phi)->section : NULL;
    if (!loop || !is_header(loop)) return NULL;
    IrValue next = incoming_from(phi, loop->latch);
    unsigned opcode = opcode_of(next);
    if ((opcode != IR_ADD && opcode != IR_SUB && opcode != IR_GETELEMENTPTR) ||
        llvm.GetNumOperands(next) != 2 || llvm.GetOperand(next, 0) != phi ||
        kind_of(llvm.TypeOf(phi)) == IR_VECTOR)
        return NULL;
    const Primal *step = primal_of(g, llvm.GetOperand(next, 1));
    return step && lies_in_loop(step->section, loop) ? NULL : next;
}

/* Syncs */

static bool is_of_block(const Primal *sync) { return sync->sync <= SYNC_COUNTING; }

static bool differs_between_threads(Job *job, IrValue instruction) {
    if (opcode_of(instruction) == IR_LOAD)
        return storage_behind(job->notes->gradient, address_of(instruction))->is_written;
    if (opcode_of(instruction) != IR_CALL) return has_effect(instruction);
    const char *special = callee_of(instruction) ? after_prefix(name_of(callee_of(instruction)),
                                                                "llvm.nvvm.read.ptx.sreg.")
                                                 : NULL;
    if (special)
        return !strstr(special, "ctaid") && !strstr(special, "ntid") && !equal(special, "warpsize");
    return sync_kind(instruction) != SYNC_COUNTING && !maths_stem(job, instruction);
}

/* From a loop's last block, any of its exits may follow. */
static void mark_following(const Gradient *g, const Section *from, size_t least, bool *follows) {
    for (size_t s = 0; s < from->node->succs.count; s++) {
        const Section *next = section_of(g, from->node->succs.items[s]->block);
        if (next->place >= least) follows[next->place] = true;
        for (size_t i = next->place;
             next->latch == from && least <= from->place && i < next->loop_end; i++)
            mark_following(g, g->sections.items[i], next->loop_end, follows);
    }
}

/* Threads in two branches may meet each other, which the gradient could not repeat. */
static void find_rivals(Gradient *g, Section *own) {
    bool *follows = NEW(g->job->arena, bool, g->sections.count);
    follows[own->place] = true;
    for (size_t i = own->place; i < g->sections.count; i++) {
        Section *other = g->sections.items[i];
        if (follows[i]) mark_following(g, other, i, follows);
        if (!follows[i] && other->sync && other->sync->level &&
            is_of_block(other->sync) == is_of_block(own->sync))
            own->has_rival = other->has_rival = true;
    }
}

void arrange_syncs(Gradient *g) {
    Divergence d = find_divergence(g->job, g->function, NULL, differs_between_threads);
    for (size_t i = 0; i < g->sections.count; i++) {
        Section *own = g->sections.items[i];
        if (!own->sync || !(own->sync->level || own->sync->is_active)) continue;
        mark_holding(own, is_of_block(own->sync) ? HOLDS_BARRIER : HOLDS_WARP_SYNC);
        if (!d.stretches[node_of(&d.graph, own->sync->value)->place].inside) continue;
        g->is_flat = true;
        find_rivals(g, own);
    }
}
