/* The forward sweep, and a loop's replay: what the level needs of each section, in order. */
#include "gradient.h"

static void keep_result(Gradient *g, Primal *primal, IrValue value) {
    if (llvm.TypeOf(value) != g->job->void_type)
        write_variable(g, variable_for(g, &primal->variable, llvm.TypeOf(value)), value);
}

static void build_edges(Gradient *g, const Section *from) {
    Job *job = g->job;
    for (size_t i = 0; from->edge_level >= g->sweep && i < from->node->succs.count; i++) {
        Section *to = section_of(g, from->node->succs.items[i]->block);
        IrValue is_taken = takes_edge(g, from, to->node->block);
        if (to->latch == from) write_variable(g, to->goes_on, is_taken);
        if (!to->is_sure && to->entry_level >= g->sweep) {
            IrValue reached = variable_for(g, &to->reached, job->i1);
            write_variable(g, reached, FORMULA(g, "or(x, y)", read_variable(g, reached), is_taken));
        }
        /* Of the blocks that lead there, the last that runs is the one whose edge is taken. */
        FOR_IN_BLOCK (phi, to->node->block) {
            if (opcode_of(phi) != IR_PHI) break;
            Primal *primal = primal_of(g, phi);
            if (primal->level >= g->sweep)
                write_variable(g, variable_for(g, &primal->arriving, llvm.TypeOf(phi)),
                               primal_value(g, incoming_from(phi, from)));
        }
    }
}

static IrValue build_vote(Gradient *g, IrValue call, IrValue runs) {
    Job *job = g->job;
    bool is_all = calls_named(call, "llvm.nvvm.vote.all");
    IrValue mask = primal_value(g, llvm.GetOperand(call, 0)),
            vote = primal_value(g, llvm.GetOperand(call, 1));
    vote = FORMULA(g, is_all ? "if(y, xor(x, 1), 0)" : "if(y, x, 0)", vote, runs);
    return FORMULA(g,
                   is_all                         ? "eq(and(x, y), 0)"
                   : llvm.TypeOf(call) == job->i1 ? "ne(and(x, y), 0)"
                                                  : "and(x, y)",
                   build_call(job, "gj.ballot", job->i32, &vote, 1), mask);
}

static IrValue build_count(Gradient *g, IrValue call, IrValue runs) {
    IrValue copy = copy_primal(g, call);
    unsigned last = llvm.GetNumArgOperands(call) - 1;
    llvm.PositionBuilderBefore(g->job->builder, copy);
    llvm.SetOperand(
        copy, last,
        FORMULA(g, strstr(name_of(callee_of(call)), ".and") ? "if(y, x, 1)" : "if(y, x, 0)",
                llvm.GetOperand(copy, last), runs));
    llvm.PositionBuilderAtEnd(g->job->builder, llvm.GetInstructionParent(copy));
    return copy;
}

static void refuse_rivals(Gradient *g, const Primal *sync, IrValue runs) {
    Job *job = g->job;
    IrValue is_split =
        sync->sync <= SYNC_COUNTING
            ? build_call(job, "gj.is_block_split", job->i1, &runs, 1)
            : FORMULA(g, "and(x, ne(y, 0))", runs,
                      build_call(
                          job, "gj.absent_lanes", job->i32,
                          VALUES(runs,
                                 FORMULA(g, sync->sync == SYNC_SHUFFLE ? "shl(1, and(x, 31))" : "x",
                                         primal_value(
                                             g, llvm.GetOperand(sync->value,
                                                                sync->sync == SYNC_SHUFFLE))))));
    throw_if(g, is_split, "no gradient: threads may meet from two branches here");
}

/* A thread that would not be here takes part with nothing. */
static void build_forward_sync(Gradient *g, Section *section, IrValue runs) {
    Primal *sync = section->sync;
    IrValue call = sync->value, result = NULL;
    take_position(g, call);
    if (runs && section->has_rival && g->sweep == 1) refuse_rivals(g, sync, runs);
    if (sync->level < g->sweep) return;
    IrValue takes_part = runs ? runs : llvm.ConstAllOnes(g->job->i1);
    if (sync->sync <= SYNC_WARP) build_sync(g, sync->sync != SYNC_WARP, true);
    if (sync->sync == SYNC_COUNTING) result = build_count(g, call, takes_part);
    if (sync->sync == SYNC_VOTE) result = build_vote(g, call, takes_part);
    if (sync->sync == SYNC_OTHER) result = copy_primal(g, call);
    if (sync->sync == SYNC_SHUFFLE) {
        IrValue value =
            FORMULA(g, "if(y, x, 0)", primal_value(g, llvm.GetOperand(call, 0)), takes_part);
        result = call_typed(g->job, "read_lane",
                            VALUES(value, primal_value(g, llvm.GetOperand(call, 1))));
    }
    IrBlock end = begin_if(g, result ? runs : NULL);
    if (result) keep_result(g, sync, result);
    end_if(g, end);
}

void build_forward_block(Gradient *g, Section *section, IrValue runs) {
    if (section->sync) build_forward_sync(g, section, runs);
    IrBlock end = begin_if(g, runs);
    FOR_IN_BLOCK (instruction, section->node->block) {
        Primal *primal = primal_of(g, instruction);
        take_position(g, instruction);
        if (primal->level < g->sweep || primal->sync) continue;
        if (primal->is_logged) log_access(g, primal);
        keep_result(
            g, primal,
            opcode_of(instruction) == IR_PHI
                ? read_variable(g, variable_for(g, &primal->arriving, llvm.TypeOf(instruction)))
                : copy_primal(g, instruction));
    }
    build_edges(g, section);
    end_if(g, end);
    for (size_t i = 0; i < section->inner.count; i++)
        build_forward(g, section->inner.items[i], runs);
}

void build_forward(Gradient *g, Section *section, IrValue runs) {
    if (section->entry_level < g->sweep) return;
    runs = enters_section(g, section, runs);
    IrBlock end = is_flat(g, section->holds) ? NULL : begin_if(g, runs);
    if (end) runs = NULL;
    if (section->level >= g->sweep)
        (is_header(section) ? build_forward_loop : build_forward_block)(g, section, runs);
    for (size_t i = 0; i < section->after.count; i++)
        build_forward(g, section->after.items[i], runs);
    end_if(g, end);
}
