/* Says which loops to unroll. LLVM's own limits suit a CPU, and its C API cannot raise them. A
 * local array gets into registers only if every index of it is a constant, and the assembler does
 * not unroll a loop of fixed length. */
#include "../../llvm/graph.h"
#include "lower.h"

enum {
    MOST_ROUNDS = 4096,      /* beyond which a loop counts as one of unknown length */
    LARGEST_PROMOTED = 1024, /* bytes: a thread has no more registers */
    /* The most instructions after unrolling: */
    ROOM_FOR_ARRAY = 6000,
    ROOM_FOR_ANY = 800,
    ROOM_FOR_PART = 200,
    ROOM_FOR_STAGING = 50, /* before it */
    MOST_PARTS = 16
};

typedef struct Loop {
    Node *header;
    uint32_t rounds; /* 0 if that is not known */
    size_t size;     /* of one round, with the inner loops that are unrolled */
    bool has_loops, reads, reads_beyond_shared, fills_shared, indexes_array;
} Loop;

typedef struct Unroller {
    Job *job;
    Graph graph;
    Map loops; /* by header */
} Unroller;

static Loop *loop_at(Unroller *u, Node *header) {
    if (!map_get(&u->loops, header))
        map_put(&u->loops, header, COPY_OF(u->job->arena, Loop, &(Loop){.header = header}));
    return map_get(&u->loops, header);
}

static bool is_within(const Node *node, const Node *header) {
    const Node *loop = node ? node->loop : NULL;
    while (loop && loop != header) loop = loop->outer;
    return loop != NULL;
}

/* The only block that leads back to the header, or NULL. */
static const Node *latch_of(const Node *header) {
    if (header->preds.count != 2) return NULL;
    const Node *first = header->preds.items[0], *second = header->preds.items[1];
    return is_within(first, header) == is_within(second, header) ? NULL
           : is_within(first, header)                            ? first
                                                                 : second;
}

/* Counting rounds */

typedef struct Counting {
    Job *job;
    const Node *header;
    IrValue phi, value; /* the one variable that the test depends on */
} Counting;

/* The builder folds constants, and so does the arithmetic. NULL if it is no constant. */
static IrValue value_in_round(Counting *c, IrValue value, int depth) {
    unsigned opcode = opcode_of(value);
    if (llvm.IsAConstantInt(value)) return value;
    if (opcode == IR_PHI && llvm.GetInstructionParent(value) == c->header->block && !c->phi)
        c->phi = value;
    if (value == c->phi) return c->value;
    bool is_cast = opcode == IR_TRUNC || opcode == IR_ZEXT || opcode == IR_SEXT;
    bool is_binary = opcode == IR_ICMP || (opcode >= IR_ADD && opcode <= IR_XOR);
    if (!depth || !llvm.IsAInstruction(value) || !(is_cast || is_binary)) return NULL;
    IrValue x = value_in_round(c, llvm.GetOperand(value, 0), depth - 1);
    IrValue y = is_cast ? x : value_in_round(c, llvm.GetOperand(value, 1), depth - 1);
    if (!x || !y) return NULL;
    IrBuilder b = c->job->builder;
    IrValue result = is_cast             ? llvm.BuildCast(b, opcode, x, llvm.TypeOf(value), "")
                     : opcode == IR_ICMP ? llvm.BuildICmp(b, llvm.GetICmpPredicate(value), x, y, "")
                                         : llvm.BuildBinOp(b, opcode, x, y, "");
    return llvm.IsAConstantInt(result);
}

static uint32_t count_rounds(Job *job, const Node *header, const Node *latch) {
    enum { DEPTH = 4 };
    IrValue branch = llvm.GetBasicBlockTerminator(latch->block);
    if (opcode_of(branch) != IR_BR || latch->succs.count != 2) return 0;
    Counting c = {job, header, NULL, NULL};
    build_before(job, branch);
    value_in_round(&c, llvm.GetCondition(branch), DEPTH);
    if (!c.phi || llvm.CountIncoming(c.phi) != 2) return 0;
    unsigned back = llvm.GetIncomingBlock(c.phi, 1) == latch->block;
    c.value = llvm.IsAConstantInt(llvm.GetIncomingValue(c.phi, !back));
    for (uint32_t rounds = 1; c.value && rounds <= MOST_ROUNDS; rounds++) {
        IrValue test = value_in_round(&c, llvm.GetCondition(branch), DEPTH);
        if (!test) return 0;
        if (latch->succs.items[llvm.IsNull(test) != 0] != header) return rounds;
        c.value = value_in_round(&c, llvm.GetIncomingValue(c.phi, back), DEPTH);
    }
    return 0;
}

/* Local arrays */

/* Notes each loop whose variable the index depends on. */
static void trace_index(Unroller *u, IrValue value, Map *seen) {
    Node *node = llvm.IsAInstruction(value) ? node_of(&u->graph, value) : NULL;
    if (!node || opcode_of(value) == IR_LOAD || !map_add(seen, value)) return;
    if (opcode_of(value) == IR_PHI && node->loop == node) loop_at(u, node)->indexes_array = true;
    for (int i = 0; i < llvm.GetNumOperands(value); i++)
        trace_index(u, llvm.GetOperand(value, (unsigned)i), seen);
}

static bool is_in_small_local(Job *job, IrValue address) {
    Values origins = origins_of(job, address);
    return origins.count == 1 && opcode_of(*origins.items) == IR_ALLOCA &&
           local_size(job, *origins.items) <= LARGEST_PROMOTED;
}

static bool is_in_shared(Job *job, IrValue address) {
    Values origins = origins_of(job, address);
    return origins.count == 1 && space_of(*origins.items) == SPACE_SHARED;
}

static void survey_loops(Unroller *u) {
    Map seen = {.arena = u->job->arena};
    for (size_t i = 0; i < u->graph.order.count; i++) {
        Node *node = u->graph.order.items[i];
        if (!node->loop) continue;
        Loop *loop = loop_at(u, node->loop);
        FOR_IN_BLOCK (at, node->block) {
            loop->size++;
            loop->reads |= opcode_of(at) == IR_LOAD;
            loop->reads_beyond_shared |=
                opcode_of(at) == IR_LOAD && !is_in_shared(u->job, address_of(at));
            loop->fills_shared |= opcode_of(at) == IR_STORE && is_in_shared(u->job, address_of(at));
            if (is_memory_access(at) && is_in_small_local(u->job, address_of(at)))
                trace_index(u, address_of(at), &seen);
        }
    }
}

/* Choosing */

static uint32_t parts_for(const Loop *loop) {
    uint32_t parts = MOST_PARTS;
    while (parts > 1 && (parts * loop->size > ROOM_FOR_PART || 2 * parts > loop->rounds))
        parts /= 2;
    return loop->reads && !loop->has_loops ? parts : 1;
}

/* The threads fill a tile together, in each round of an outer loop. They soon wait for it at a
 * barrier, so its reads should all be in flight at once. */
static bool stages_tile(const Loop *loop, const Node *latch) {
    return loop->header->outer && latch == loop->header && loop->reads_beyond_shared &&
           loop->fills_shared && !loop->rounds && loop->size <= ROOM_FOR_STAGING;
}

/* Returns whether it will be gone. */
static bool hint_one(Unroller *u, Loop *loop, bool in_parts, bool *has_hinted) {
    const Node *latch = latch_of(loop->header);
    if (!latch) return false;
    IrValue branch = llvm.GetBasicBlockTerminator(latch->block);
    if (has_loop_hints(u->job, branch)) return false;
    loop->rounds = count_rounds(u->job, loop->header, latch);
    size_t room = loop->indexes_array ? ROOM_FOR_ARRAY : loop->has_loops ? 0 : ROOM_FOR_ANY;
    bool is_whole = loop->rounds && loop->rounds * loop->size <= room;
    if (is_whole)
        hint_loop(u->job, branch, "llvm.loop.unroll.full", 0);
    else if (in_parts && parts_for(loop) > 1)
        hint_loop(u->job, branch, "llvm.loop.unroll.count", parts_for(loop));
    else if (in_parts && stages_tile(loop, latch))
        hint_loop(u->job, branch, "llvm.loop.unroll.count", 4);
    *has_hinted |= is_whole;
    return is_whole;
}

bool hint_unrolling(Job *job, bool in_parts) {
    bool has_hinted = false;
    FOR_BODIES (function, job->module) {
        Unroller u = {job, graph_of(job, function), {.arena = job->arena}};
        if (u.graph.irreducible) continue;
        survey_loops(&u);
        for (size_t i = u.graph.order.count; i--;) { /* inner loops first */
            Node *header = u.graph.order.items[i];
            if (header->loop != header) continue;
            Loop *loop = loop_at(&u, header);
            bool is_gone = hint_one(&u, loop, in_parts, &has_hinted);
            if (!header->outer) continue;
            Loop *outer = loop_at(&u, header->outer);
            outer->size += loop->size * (is_gone ? loop->rounds : 1);
            outer->has_loops |= !is_gone || loop->has_loops;
            outer->reads |= loop->reads;
        }
    }
    return has_hinted;
}
