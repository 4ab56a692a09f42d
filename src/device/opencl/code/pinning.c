/* To save room, PoCL 7 computes a value again after a barrier, and may repeat a load for it though
 * the memory has changed. It leaves volatile loads where they are. */
#include "../../../llvm/graph.h"
#include "steps.h"

/* Gives each instruction a mark, which two of them share only if no barrier can lie between. */
static Map mark_stretches(Job *job, const Graph *graph) {
    Map marks = {.arena = job->arena};
    for (size_t i = 0; i < graph->order.count; i++) {
        Node *node = graph->order.items[i];
        void *mark = node;
        for (size_t p = 0; p < node->preds.count; p++) {
            void *above =
                map_get(&marks, llvm.GetBasicBlockTerminator(node->preds.items[p]->block));
            mark = above && (!p || above == mark) ? above : node;
        }
        FOR_IN_BLOCK (instruction, node->block) {
            if (calls_named(instruction, "gj.barrier")) mark = instruction;
            map_put(&marks, instruction, mark);
        }
    }
    return marks;
}

void pin_loads(Job *job, IrValue function) {
    if (!has_trait(job, REPEATS_LOADS) || !find_function(job, "gj.barrier")) return;
    Graph graph = graph_of(job, function);
    Map marks = mark_stretches(job, &graph);
    for (size_t i = graph.order.count; i--;)
        for (IrValue value = llvm.GetBasicBlockTerminator(graph.order.items[i]->block); value;
             value = llvm.GetPreviousInstruction(value)) {
            bool crosses = false;
            FOR_USERS (user, value) crosses |= map_get(&marks, user) != map_get(&marks, value);
            if (crosses && opcode_of(value) == IR_LOAD)
                llvm.SetVolatile(value, true);
            else if (crosses)
                map_put(&marks, value, value); /* so its operands cross too */
        }
}
