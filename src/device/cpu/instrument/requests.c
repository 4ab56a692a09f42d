/* For the profile. A lane stops at the start of each stretch of code, and those that are furthest
 * behind go first, so a warp's lanes run it together as on a GPU. Each then says what it accesses.
 */
#include "instrument.h"

enum { WIDEST_REQUEST = 16 };

static IrValue base_of_watch(Job *job, IrValue watch, int64_t *offset) {
    *offset = 0;
    return strip_constant_offsets(job, llvm.GetOperand(watch, WATCH_ADDRESS), offset);
}

/* A compiler joins neighbours within one aligned group, as of p[i].x and p[i].y, into one request.
 * Returns its bytes. */
static IrValue join_neighbours(Job *job, IrValue first, Map *joined) {
    IrValue bytes = llvm.GetOperand(first, WATCH_BYTES);
    uint64_t align = site_of_watch(job, first)->align,
             end = is_small_constant(bytes) ? llvm.ConstIntGetZExtValue(bytes) : align;
    int64_t start = 0, offset = 0;
    IrValue base = base_of_watch(job, first, &start);
    bool reads = kind_of_watch(first) == SITE_READ;
    for (IrValue at = llvm.GetNextInstruction(first); at && end < align;
         at = llvm.GetNextInstruction(at)) {
        if (!is_watch(at) || is_private_or_constant(job, llvm.GetOperand(at, WATCH_ADDRESS)))
            continue;
        if (reads && kind_of_watch(at) != SITE_READ) break;
        IrValue more = llvm.GetOperand(at, WATCH_BYTES);
        if (kind_of_watch(at) != kind_of_watch(first) || base_of_watch(job, at, &offset) != base ||
            (uint64_t)(offset - start) != end || !is_small_constant(more))
            continue;
        map_add(joined, at);
        end += llvm.ConstIntGetZExtValue(more);
        bytes = const_i64(job, (int64_t)end);
    }
    return bytes;
}

static void count_access(Job *job, IrValue watch, Map *joined) {
    IrValue address = llvm.GetOperand(watch, WATCH_ADDRESS);
    bool is_repeated = kind_of_watch(watch) == SITE_READ &&
                       is_small_constant(llvm.GetOperand(watch, WATCH_BYTES)) &&
                       !access_of_watch(job, watch);
    if (is_repeated || map_get(joined, watch) || is_private_or_constant(job, address)) return;
    IrValue bytes = kind_of_watch(watch) == SITE_ATOMIC ? llvm.GetOperand(watch, WATCH_BYTES)
                                                        : join_neighbours(job, watch, joined);
    build_before(job, watch);
    build_hook(job, "request", job->void_type,
               VALUES(llvm.GetOperand(watch, WATCH_SITE), address, bytes,
                      const_i32(job, (int64_t)min_size(site_of_watch(job, watch)->align,
                                                       WIDEST_REQUEST))));
}

static bool does_work(IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    return opcode != IR_PHI && opcode != IR_ALLOCA && opcode != IR_RET && opcode != IR_BR &&
           !is_hook(instruction) && (!calls_named(instruction, "gj.") || is_watch(instruction));
}

static void count_lines(Job *job, IrBlock block) {
    Map seen = {.arena = job->arena};
    FOR_IN_BLOCK (at, block) {
        const gj_frame *frame = does_work(at) ? users_frame(frames_of(job, at)) : NULL;
        const char *line =
            frame && frame->line ? format(job->arena, "%d %s", frame->line, frame->file) : NULL;
        if (!line || map_get_name(&seen, line, strlen(line))) continue;
        map_put_name(&seen, line, strlen(line), at);
        build_before(job, at);
        build_hook(job, "request", job->void_type,
                   VALUES(const_i32(job, add_watched_site(job, at, (Site){0})),
                          llvm.ConstNull(job->ptr), const_i64(job, 0), const_i32(job, 0)));
    }
}

static void stop_before(Job *job, IrValue instruction, uint64_t place) {
    build_before(job, instruction);
    build_hook(job, "place", job->void_type,
               VALUES(const_i64(job, (int64_t)place), build_trail(job)));
    build_yield(job, THREAD_AT_PLACE);
}

/* The graph's order has a dead end early, but lanes should wait there for the others. */
static uint64_t first_place_in(const Node *node) {
    uint64_t lateness =
        !node->succs.count ? 2 : node->succs.count == 1 && !node->succs.items[0]->succs.count;
    return lateness << 60 | (uint64_t)node->place << 24;
}

static void add_stops(Job *job, const Node *node) {
    uint64_t place = first_place_in(node);
    bool follows_on = node->preds.count == 1 && node->preds.items[0]->succs.count == 1;
    FOR_IN_BLOCK (call, node->block)
        if (calls_users_function(call)) stop_before(job, llvm.GetNextInstruction(call), ++place);
    if (node->place && !follows_on)
        stop_before(job, after_phis(llvm.GetFirstInstruction(node->block)), first_place_in(node));
}

void count_requests(Job *job, IrValue function) {
    if (!job->request->profile || after_prefix(name_of(function), "gj.")) return;
    Graph graph = graph_of(job, function);
    Map joined = {.arena = job->arena};
    for (size_t i = 0; i < graph.order.count; i++) {
        count_lines(job, graph.order.items[i]->block);
        FOR_IN_BLOCK (watch, graph.order.items[i]->block)
            if (is_watch(watch)) count_access(job, watch, &joined);
        add_stops(job, graph.order.items[i]);
    }
}
