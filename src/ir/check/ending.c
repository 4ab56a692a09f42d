/* Lets gj_stop end a loop. Each loop gets a mark, checked or not. Unless the prover shows that it
 * ends, it gets a poll (polls.c). */
#include "check.h"

/* In rounds. One that waits has slow rounds, and so may one that holds other loops or calls. */
enum { USUAL_PERIOD = 256, WAITING_PERIOD = 64, OUTER_PERIOD = 8 };

typedef struct Round {
    bool is_long, waits, reads_volatile;
} Round;

static bool is_volatile_load(IrValue instruction) {
    return opcode_of(instruction) == IR_LOAD && llvm.GetVolatile(instruction);
}

static bool may_wait(Job *job, IrValue instruction) {
    if (is_memory_access(instruction))
        return !is_plain_access(instruction) && llvm.GetFirstUse(instruction);
    return calls_users_function(instruction) || assembly_of(job, instruction) ||
           (calls_named(instruction, "llvm.nvvm.") && has_effect(instruction));
}

/* Where the loops are not all known, any block may be in any of them. */
static Round *survey_rounds(Job *job, const Graph *graph) {
    Round *rounds = NEW(job->arena, Round, graph->order.count);
    for (size_t i = graph->order.count; i--;) {
        const Node *node = graph->order.items[i];
        if (!node->loop && !graph->irreducible) continue;
        Round *round = &rounds[graph->irreducible ? 0 : node->loop->place];
        FOR_IN_BLOCK (at, node->block) {
            round->is_long |= calls_users_function(at);
            round->waits |= may_wait(job, at);
            round->reads_volatile |= is_volatile_load(at);
        }
        if (graph->irreducible || node->loop != node || !node->outer) continue;
        Round *outer = &rounds[node->outer->place];
        *outer = (Round){true, outer->waits || round->waits, outer->reads_volatile};
    }
    return rounds;
}

static bool has_line(IrValue instruction) {
    IrMetadata position = llvm.InstructionGetDebugLoc(instruction);
    return position && llvm.DILocationGetLine(position);
}

/* Branches that were merged have no line, and neither have some from other compilers. */
static IrValue placed_instruction(IrValue branch, const Node *header) {
    for (IrValue at = branch; at; at = llvm.GetPreviousInstruction(at))
        if (has_line(at)) return at;
    FOR_IN_BLOCK (at, header->block)
        if (has_line(at)) return at;
    return branch;
}

/* Ours end, but for the wait of a grid sync. */
static bool is_library_loop(Job *job, IrValue at, const Round *round) {
    Frames frames = frames_of(job, at);
    return frames.count && is_runtime_frame(frames.items) && !round->reads_volatile;
}

/* With a race, even plain reads may be waiting for another thread. */
static void mark_round(Job *job, const Node *latch, const Node *header, const Round *round) {
    IrValue branch = llvm.GetBasicBlockTerminator(latch->block),
            placed = placed_instruction(branch, header);
    if (is_library_loop(job, placed, round)) return;
    build_before(job, branch);
    llvm.SetCurrentDebugLocation2(job->builder, llvm.InstructionGetDebugLoc(placed));
    int period = round->is_long ? OUTER_PERIOD : round->waits ? WAITING_PERIOD : USUAL_PERIOD;
    IrValue mark =
        build_call(job, "gj.loop", job->void_type,
                   VALUES(const_i32(job, period),
                          llvm.ConstInt(job->i1, round->waits || job->request->sanitize, false)));
    mark_apart(job, callee_of(mark));
}

void mark_loops(Job *job, IrValue function) {
    if (after_prefix(name_of(function), "gj.")) return;
    Graph graph = graph_of(job, function);
    const Round *rounds = survey_rounds(job, &graph);
    for (size_t i = 0; i < graph.order.count; i++) {
        const Node *node = graph.order.items[i];
        for (size_t s = 0; s < node->succs.count; s++) {
            const Node *next = node->succs.items[s];
            if (next->place <= i)
                mark_round(job, node, next, &rounds[graph.irreducible ? 0 : next->place]);
        }
    }
}
