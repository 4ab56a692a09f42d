/* A function's control flow: edges, dominators and loops. It describes the function as it was when
 * the graph was made, and leaves out blocks that cannot be reached. */
#ifndef GJ_GRAPH_H
#define GJ_GRAPH_H

#include "tools.h"

typedef struct Node Node;
typedef LIST(Node *) Nodes;

struct Node {
    IrBlock block;
    Nodes preds, succs;
    size_t place;    /* in the graph's order */
    Node *dominator; /* the nearest one; NULL for the first block */
    Node *loop;      /* the header of the innermost loop that holds it, which may be itself */
    Node *outer;     /* for a header, that of the loop around its own */
    unsigned depth;  /* of loops */
};

typedef struct Graph {
    /* Every edge goes forward, except back to a loop's header. A loop's blocks are together, and a
     * dead end comes right after the block that leads to it. */
    Nodes order;
    Map nodes;
    bool irreducible; /* a cycle has two ways in, so the loops are not all known */
} Graph;

INTERNAL Graph graph_of(Job *job, IrValue function);
INTERNAL Node *node_of(const Graph *graph, IrValue instruction); /* NULL if it is never reached */
INTERNAL bool dominates(const Node *above, const Node *below);

#endif
