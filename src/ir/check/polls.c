/* A loop that may not end counts its rounds, and now and then calls gj.poll. Until the count is
 * added, that call is made in every round, with the period in place of the count. On a GPU this
 * lasts while LLVM optimises, and a short loop is unrolled so that several rounds count as one. */
#include "check.h"

enum { POLL_SITE, POLL_ROUNDS, POLL_WAITS };

static bool is_poll(IrValue instruction) { return calls_named(instruction, "gj.poll"); }

void add_poll(Checker *c, IrValue mark) {
    Job *job = c->job;
    IrValue site = add_site(job, mark, (Site){.kind = SITE_LOOP});
    build_before(job, mark);
    build_call(job, "gj.poll", job->void_type,
               VALUES(site, llvm.GetOperand(mark, MARK_PERIOD), llvm.GetOperand(mark, MARK_WAITS)));
    job->code->may_not_end = true;
}

typedef struct Poll {
    IrValue model, place;
    Values starts; /* before each of these, the count begins anew */
} Poll;

typedef LIST(Poll) Polls;

static void build_counted_poll(Job *job, Poll poll) {
    IrBuilder b = job->builder;
    build_before(job, poll.place);
    IrValue counter = build_local(job, job->i32), zero = const_i32(job, 0), one = const_i32(job, 1);
    IrValue rounds = llvm.BuildAdd(b, llvm.BuildLoad2(b, job->i32, counter, ""), one, "");
    llvm.BuildStore(b, rounds, counter);
    IrValue mask = llvm.BuildSub(b, llvm.GetOperand(poll.model, POLL_ROUNDS), one, "");
    build_aside(job, poll.place, llvm.BuildIsNotNull(b, llvm.BuildAnd(b, rounds, mask, ""), ""));
    IrValue call = llvm.InstructionClone(poll.model);
    llvm.SetCurrentDebugLocation2(b, llvm.InstructionGetDebugLoc(poll.model));
    llvm.InsertIntoBuilderWithName(b, call, "");
    llvm.SetOperand(call, POLL_ROUNDS, rounds);
    if (job->target->branches_late && is_entry(function_of(call)))
        add_flag(job, call, "alwaysinline");
    build_after(job, counter);
    llvm.BuildStore(b, zero, counter);
    for (size_t i = 0; i < poll.starts.count; i++) {
        build_before(job, poll.starts.items[i]);
        llvm.BuildStore(b, zero, counter);
    }
}

static void add_loop_s_polls(Job *job, const Node *header, IrValue model, Polls *polls) {
    Values starts = {0}, ends = {0};
    for (size_t i = 0; i < header->preds.count; i++) {
        const Node *before = header->preds.items[i];
        PUSH(job->arena, *(before->place < header->place ? &starts : &ends),
             llvm.GetBasicBlockTerminator(before->block));
    }
    for (size_t i = 0; i < ends.count; i++)
        PUSH(job->arena, *polls, (Poll){model, ends.items[i], starts});
}

/* Where the loops are not all known, each call stays where it is. */
void count_rounds_in(Job *job, IrValue function) {
    Values calls = {0};
    Polls polls = {0};
    FOR_INSTRUCTIONS (call, function)
        if (is_poll(call)) PUSH(job->arena, calls, call);
    if (!calls.count) return;
    Graph graph = graph_of(job, function);
    Map polled = {.arena = job->arena};
    for (size_t i = 0; i < calls.count; i++) {
        const Node *node = node_of(&graph, calls.items[i]);
        if (graph.irreducible)
            PUSH(job->arena, polls, (Poll){calls.items[i], calls.items[i], {0}});
        else if (node && node->loop && map_add(&polled, node->loop))
            add_loop_s_polls(job, node->loop, calls.items[i], &polls);
    }
    for (size_t i = 0; i < polls.count; i++) build_counted_poll(job, polls.items[i]);
    for (size_t i = 0; i < calls.count; i++) llvm.InstructionEraseFromParent(calls.items[i]);
}

/* A loop's blocks follow its header, and so do its dead ends. */
static bool hint_if_short(Job *job, const Graph *graph, const Node *header) {
    enum { MOST_PARTS = 8, ROOM = 200 /* instructions */ };
    size_t length = 0, parts = MOST_PARTS;
    IrValue branch = NULL;
    bool is_polled = false;
    for (size_t i = 0; i < header->preds.count; i++) {
        const Node *latch = header->preds.items[i];
        if (latch->place < header->place) continue;
        branch = llvm.GetBasicBlockTerminator(latch->block);
        for (size_t place = header->place; place <= latch->place && length <= ROOM; place++) {
            const Node *node = graph->order.items[place];
            if (node->depth > header->depth) return false;
            FOR_IN_BLOCK (at, node->block) {
                is_polled |= is_poll(at) && llvm.IsNull(llvm.GetOperand(at, POLL_WAITS));
                length++;
            }
        }
    }
    while (parts * length > ROOM) parts /= 2;
    if (!is_polled || parts < 2 || has_loop_hints(job, branch)) return false;
    hint_loop(job, branch, "llvm.loop.unroll.count", (uint32_t)parts);
    return true;
}

void count_rounds_late(Job *job) {
    IrValue poll = job->target->branches_late ? find_function(job, "gj.poll") : NULL;
    bool unrolls = false;
    if (!poll) return;
    FOR_BODIES (function, job->module) {
        Graph graph = graph_of(job, function);
        for (size_t i = 0; i < graph.order.count && !graph.irreducible; i++)
            if (graph.order.items[i]->loop == graph.order.items[i])
                unrolls |= hint_if_short(job, &graph, graph.order.items[i]);
    }
    if (unrolls) run_passes(job, "function(loop-unroll<O1;no-runtime;no-partial>,simplifycfg)");
    FOR_BODIES (function, job->module) count_rounds_in(job, function);
    clear_attributes(job, poll, IR_FUNCTION_INDEX);
    run_passes(job, "always-inline,globaldce,function(sroa)");
}

void keep_polls(Job *job) {
    IrValue poll = job->target->branches_late ? find_function(job, "gj.poll") : NULL;
    if (!poll) return;
    remove_attribute(poll, IR_FUNCTION_INDEX, "convergent");
    mark_apart(job, poll);
}
