/* Puts a loop over the block's threads around each run:
 *
 *   for (row = y = z = 0; row < threads; row += width, next y and z)
 *       for (x = 0; x < width; x++)
 *           if (alive[row + x]) run;
 *
 * In the inner loop only x changes, so that neighbouring threads access neighbouring memory. */
#include "simt.h"

typedef struct ThreadLoop {
    Lockstep *lockstep;
    const Run *run;
    IrBlock before, row, thread, body, last, died, next_thread, next_row, after;
    IrValue words[WORD_THREAD + 1], row_start, width;
} ThreadLoop;

uint64_t add_thread_array(Lockstep *lockstep, uint64_t bytes, uint64_t alignment) {
    uint64_t start = round_up(lockstep->thread_bytes, max_size(alignment, 4));
    lockstep->thread_bytes = start + bytes;
    return start * THREAD_ARRAY_LENGTH;
}

IrValue build_element(Lockstep *lockstep, uint64_t array, IrType type, IrValue thread) {
    Job *job = lockstep->job;
    IrValue start = build_offset(job, llvm.GetParam(lockstep->function, RUN_LOCALS),
                                 const_i64(job, (int64_t)array));
    return llvm.BuildInBoundsGEP2(job->builder, type, start, &thread, 1, "");
}

/* The mask changes nothing, but tells LLVM that the counters cannot overflow. */
static IrValue build_small(Job *job, IrValue value) {
    return llvm.BuildAnd(job->builder, value, const_i32(job, 2 * MAX_BLOCK_THREADS - 1), "");
}

static IrValue build_counter(Job *job, IrBlock from) {
    IrValue counter = llvm.BuildPhi(job->builder, job->i32, "");
    llvm.AddIncoming(counter, &(IrValue){const_i32(job, 0)}, &from, 1);
    return counter;
}

static IrValue advance(Job *job, IrValue counter, IrValue next) {
    llvm.AddIncoming(counter, &next, &(IrBlock){llvm.GetInsertBlock(job->builder)}, 1);
    return next;
}

static IrValue build_plus(Job *job, IrValue x, IrValue y) {
    return llvm.BuildNSWAdd(job->builder, x, y, "");
}

static IrValue build_alive(ThreadLoop *t) {
    return build_element(t->lockstep, t->lockstep->alive, t->lockstep->job->i8,
                         t->words[WORD_THREAD]);
}

static void open_loops(ThreadLoop *t) {
    Job *job = t->lockstep->job;
    build_at_end(job, t->before);
    t->width = build_small(job, build_read(job, WORD_NTID));
    llvm.BuildBr(job->builder, t->row);

    build_at_end(job, t->row);
    t->row_start = build_counter(job, t->before);
    t->words[WORD_TID + 1] = build_counter(job, t->before);
    t->words[WORD_TID + 2] = build_counter(job, t->before);
    llvm.BuildBr(job->builder, t->thread);

    build_at_end(job, t->thread);
    t->words[WORD_TID] = build_counter(job, t->row);
    t->words[WORD_THREAD] = build_plus(job, t->row_start, t->words[WORD_TID]);
    if (!t->run->masked) {
        llvm.BuildBr(job->builder, t->body);
        return;
    }
    IrValue alive = llvm.BuildLoad2(job->builder, job->i8, build_alive(t), "");
    llvm.BuildCondBr(job->builder, llvm.BuildIsNotNull(job->builder, alive, ""), t->body, t->died);
}

/* Notes which threads got through. Once none does, the block is done. */
static void count_survivors(ThreadLoop *t) {
    Job *job = t->lockstep->job;
    IrValue total = build_local(job, job->i32), survived = build_counter(job, t->died);
    llvm.AddIncoming(survived, &(IrValue){const_i32(job, 1)}, &t->last, 1);
    llvm.BuildStore(job->builder, llvm.BuildTrunc(job->builder, survived, job->i8, ""),
                    build_alive(t));
    IrValue so_far = llvm.BuildLoad2(job->builder, job->i32, total, "");
    llvm.BuildStore(job->builder, build_plus(job, so_far, survived), total);
    build_before(job, llvm.GetBasicBlockTerminator(t->before));
    llvm.BuildStore(job->builder, const_i32(job, 0), total);

    IrBlock rest = t->after;
    t->after = add_block(job, t->lockstep->function, "survivors");
    build_at_end(job, t->after);
    IrValue count = llvm.BuildLoad2(job->builder, job->i32, total, "");
    llvm.BuildCondBr(job->builder, llvm.BuildIsNotNull(job->builder, count, ""), rest,
                     t->lockstep->divergence.exit);
    build_at_end(job, t->next_thread);
}

static IrValue close_thread_loop(ThreadLoop *t) {
    Job *job = t->lockstep->job;
    IrValue x = t->words[WORD_TID];
    x = advance(job, x, build_plus(job, x, const_i32(job, 1)));
    return llvm.BuildCondBr(job->builder, llvm.BuildICmp(job->builder, IR_SLT, x, t->width, ""),
                            t->thread, t->next_row);
}

static void close_row_loop(ThreadLoop *t) {
    Job *job = t->lockstep->job;
    IrBuilder b = job->builder;
    IrValue y = t->words[WORD_TID + 1], z = t->words[WORD_TID + 2];
    build_at_end(job, t->next_row);
    IrValue next_y = build_plus(job, y, const_i32(job, 1));
    IrValue wraps = llvm.BuildICmp(b, IR_EQ, next_y, build_read(job, WORD_NTID + 1), "");
    advance(job, y, llvm.BuildSelect(b, wraps, const_i32(job, 0), next_y, ""));
    z = advance(job, z, build_plus(job, z, llvm.BuildZExt(b, wraps, job->i32, "")));
    advance(job, t->row_start, build_plus(job, t->row_start, t->width));
    llvm.BuildCondBr(b, llvm.BuildICmp(b, IR_SLT, z, build_read(job, WORD_NTID + 2), ""), t->row,
                     t->after);
}

/* Gives the body its thread's coordinates, and its accesses their group. */
static void adopt_body(ThreadLoop *t, Map *seen, IrBlock block, IrValue group) {
    Job *job = t->lockstep->job;
    if (block == t->next_row || !map_add(seen, block)) return;
    FOR_IN_BLOCK (instruction, block) {
        int word = word_read_by(instruction);
        if (word >= 0 && word <= WORD_THREAD)
            replace_instruction(instruction, t->words[word]);
        else if (group && is_plain_access(instruction))
            llvm.SetMetadata(instruction, metadata_kind(job, "llvm.access.group"), group);
    }
    IrValue branch = llvm.GetBasicBlockTerminator(block);
    for (unsigned i = 0; i < llvm.GetNumSuccessors(branch); i++)
        adopt_body(t, seen, llvm.GetSuccessor(branch, i), group);
}

static void redirect_deaths(ThreadLoop *t) {
    Job *job = t->lockstep->job;
    for (size_t d = 0; d < t->run->deaths.count; d++) {
        IrValue branch = t->run->deaths.items[d];
        for (unsigned i = 0; i < llvm.GetNumSuccessors(branch); i++)
            if (llvm.GetSuccessor(branch, i) == t->lockstep->divergence.exit)
                llvm.SetSuccessor(branch, i, t->died);
    }
    build_at_end(job, t->died);
    llvm.BuildBr(job->builder, t->next_thread);
    build_at_end(job, t->last);
    llvm.BuildBr(job->builder, t->next_thread);
}

/* Nothing reads what an ended thread saves, and a store without a mask is many times faster. */
static void unmask_saves(ThreadLoop *t) {
    Job *job = t->lockstep->job;
    for (size_t i = 0; i < t->run->saves.count; i++) {
        IrValue save = t->run->saves.items[i], value = llvm.GetOperand(save, 0);
        const uint64_t *array = map_get(&t->lockstep->array_of_save, save);
        IrType type = llvm.TypeOf(value);
        build_before(job, llvm.GetFirstInstruction(t->next_thread));
        IrValue phi = llvm.BuildPhi(job->builder, type, "");
        llvm.AddIncoming(phi, (IrValue[]){value, llvm.GetUndef(type)},
                         (IrBlock[]){t->last, t->died}, 2);
        build_before(job, llvm.GetBasicBlockTerminator(t->next_thread));
        llvm.BuildStore(job->builder, phi,
                        build_element(t->lockstep, *array, type, t->words[WORD_THREAD]));
        llvm.InstructionEraseFromParent(save);
    }
}

static bool is_last_work(const Lockstep *l, const Run *run) {
    return opcode_of(run->end) == IR_BR && !llvm.IsConditional(run->end) &&
           llvm.GetSuccessor(run->end, 0) == l->divergence.exit;
}

static void build_thread_loop(Lockstep *l, const Run *run, IrValue hints, IrValue group) {
    Job *job = l->job;
    ThreadLoop t = {l, run, .before = split_before(job, run->first)};
    t.last = split_before(job, run->end);
    t.after = llvm.GetInstructionParent(run->end);
    t.body = llvm.GetInstructionParent(run->first);
    t.row = add_block(job, l->function, "row");
    t.thread = add_block(job, l->function, "thread");
    t.died = add_block(job, l->function, "ended");
    t.next_thread = add_block(job, l->function, "next_thread");
    t.next_row = add_block(job, l->function, "next_row");
    open_loops(&t);
    redirect_deaths(&t);
    build_at_end(job, t.next_thread);
    if (run->deaths.count && !is_last_work(l, run)) count_survivors(&t);
    IrValue again = close_thread_loop(&t);
    if (hints) llvm.SetMetadata(again, metadata_kind(job, "llvm.loop"), hints);
    unmask_saves(&t);
    close_row_loop(&t);
    adopt_body(&t, &(Map){.arena = job->arena}, t.thread, group);
}

static const Node *outermost_loop(const Node *node) {
    const Node *loop = node->loop;
    while (loop && loop->outer) loop = loop->outer;
    return loop;
}

static void add_masks(Lockstep *l) {
    Job *job = l->job;
    size_t first = 0;
    while (first < l->runs.count &&
           (!l->runs.items[first]->deaths.count || is_last_work(l, l->runs.items[first])))
        first++;
    if (first == l->runs.count) return;
    const Node *loop = outermost_loop(l->runs.items[first]->node);
    for (size_t i = 0; i < l->runs.count; i++)
        l->runs.items[i]->masked =
            i > first || (loop && loop == outermost_loop(l->runs.items[i]->node));
    l->alive = add_thread_array(l, 1, 1);
    build_before(job, first_instruction(l->function));
    llvm.BuildMemSet(job->builder, build_element(l, l->alive, job->i8, const_i32(job, 0)),
                     llvm.ConstInt(job->i8, 1, false), const_i64(job, MAX_BLOCK_THREADS), 1);
}

/* Threads do not depend on each other within a run, and a row is too short to interleave. The C
 * API cannot make distinct nodes, so they come from text. */
static Values parallel_hints(Job *job) {
    const char *text = "!hints = !{!0, !1} !0 = distinct !{!0, !2, !3} !1 = distinct !{}"
                       "!2 = !{!\"llvm.loop.parallel_accesses\", !1}"
                       "!3 = !{!\"llvm.loop.interleave.count\", i32 1}";
    Values nodes = {NEW(job->arena, IrValue, 2), 2, 2};
    if (parse_library(job, "hints", text, strlen(text))) stop(job, "LLVM cannot read loop hints");
    llvm.GetNamedMetadataOperands(job->library, "hints", nodes.items);
    job->library = NULL;
    return nodes;
}

void build_thread_loops(Lockstep *l) {
    const IrValue *hints = l->is_parallel ? parallel_hints(l->job).items : (IrValue[2]){0};
    add_masks(l);
    for (size_t i = 0; i < l->runs.count; i++)
        build_thread_loop(l, l->runs.items[i], hints[0], hints[1]);
    FOR_INSTRUCTIONS (instruction, l->function)
        if (is_barrier(instruction)) llvm.InstructionEraseFromParent(instruction);
}
