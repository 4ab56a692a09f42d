/* Builds a control flow graph. LLVM has all this, but not in its C API. */
#include "graph.h"

/* Adds each node to the order after all that it leads to. */
static Node *visit_block(Job *job, Graph *graph, IrBlock block) {
    Node *node = map_get(&graph->nodes, block);
    if (node) return node;
    node = NEW(job->arena, Node, 1);
    node->block = block;
    map_put(&graph->nodes, block, node);
    IrValue branch = llvm.GetBasicBlockTerminator(block);
    for (unsigned i = 0; i < llvm.GetNumSuccessors(branch); i++) {
        Node *next = visit_block(job, graph, llvm.GetSuccessor(branch, i));
        PUSH(job->arena, node->succs, next);
        PUSH(job->arena, next->preds, node);
    }
    PUSH(job->arena, graph->order, node);
    return node;
}

static void set_order(Graph *graph, Nodes order) {
    graph->order = order;
    for (size_t i = 0; i < order.count; i++) order.items[i]->place = i;
}

static Node *common_dominator(Node *a, Node *b) {
    while (a && b && a != b) {
        if (a->place > b->place)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

/* Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". */
static void find_dominators(const Graph *graph) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 1; i < graph->order.count; i++) {
            Node *node = graph->order.items[i], *found = NULL;
            for (size_t p = 0; p < node->preds.count; p++) {
                Node *pred = node->preds.items[p];
                if (pred->dominator || !pred->place)
                    found = found ? common_dominator(found, pred) : pred;
            }
            changed |= found != node->dominator;
            node->dominator = found;
        }
    }
}

bool dominates(const Node *above, const Node *below) {
    while (below && below->place > above->place) below = below->dominator;
    return below == above;
}

/* Walks back from a latch. Inner loops are found first, and are adopted whole. */
static void add_to_loop(Node *header, Node *node) {
    if (node->loop) {
        for (node = node->loop; node->outer;) node = node->outer;
        if (node == header) return;
        node->outer = header;
    } else {
        node->loop = header;
    }
    for (size_t i = 0; i < node->preds.count; i++) add_to_loop(header, node->preds.items[i]);
}

static void find_loops(Graph *graph) {
    for (size_t i = graph->order.count; i--;) {
        Node *header = graph->order.items[i];
        for (size_t p = 0; p < header->preds.count; p++) {
            Node *latch = header->preds.items[p];
            if (latch->place < i) continue;
            if (dominates(header, latch))
                add_to_loop(header->loop = header, latch);
            else
                graph->irreducible = true;
        }
    }
    for (size_t i = 0; i < graph->order.count; i++)
        for (Node *node = graph->order.items[i], *loop = node->loop; loop; loop = loop->outer)
            node->depth++;
}

static bool is_dead_end(const Node *node) {
    return !node->succs.count || (node->succs.count == 1 && !node->succs.items[0]->succs.count);
}

/* Of two dead ends, the shorter is more likely an early return, and the longer the real work. */
static size_t urgency(const Node *node) {
    if (!is_dead_end(node)) return node->depth - (node->loop == node);
    size_t length = 0;
    FOR_IN_BLOCK (instruction, node->block) length++;
    return SIZE_MAX - length;
}

static Node *take_most_urgent(Nodes *ready, const size_t *urgencies) {
    size_t best = 0;
    for (size_t i = 1; i < ready->count; i++)
        if (urgencies[ready->items[i]->place] >= urgencies[ready->items[best]->place]) best = i;
    Node *node = ready->items[best];
    memmove(&ready->items[best], &ready->items[best + 1], (--ready->count - best) * sizeof(Node *));
    return node;
}

/* A topological sort that finishes a loop before it leaves it. */
static Nodes sort_by_loop(Job *job, const Graph *graph) {
    size_t *waiting = NEW(job->arena, size_t, graph->order.count);
    size_t *urgencies = NEW(job->arena, size_t, graph->order.count);
    for (size_t i = 0; i < graph->order.count; i++) {
        const Node *node = graph->order.items[i];
        urgencies[i] = urgency(node);
        for (size_t p = 0; p < node->preds.count; p++)
            waiting[i] += node->preds.items[p]->place < i;
    }
    Nodes ready = {0}, sorted = {0};
    if (graph->order.count) PUSH(job->arena, ready, graph->order.items[0]);
    while (ready.count) {
        Node *node = take_most_urgent(&ready, urgencies);
        PUSH(job->arena, sorted, node);
        for (size_t s = node->succs.count; s--;) {
            Node *next = node->succs.items[s];
            if (next->place > node->place && !--waiting[next->place]) PUSH(job->arena, ready, next);
        }
    }
    return sorted;
}

Graph graph_of(Job *job, IrValue function) {
    Graph graph = {.nodes = {.arena = job->arena}};
    Nodes reversed = {0};
    visit_block(job, &graph, llvm.GetFirstBasicBlock(function));
    for (size_t i = graph.order.count; i--;) PUSH(job->arena, reversed, graph.order.items[i]);
    set_order(&graph, reversed);
    find_dominators(&graph);
    find_loops(&graph);
    set_order(&graph, sort_by_loop(job, &graph));
    return graph;
}

Node *node_of(const Graph *graph, IrValue instruction) {
    return map_get(&graph->nodes, llvm.GetInstructionParent(instruction));
}
