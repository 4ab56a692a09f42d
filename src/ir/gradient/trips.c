/* Loops. The forward sweep counts their trips. The reverse one replays each trip, from the last,
 * and then goes back through it. A counter is computed from the trip's number; any other value that
 * is carried from trip to trip comes from a checkpoint.
 *
 * In base 32, trip t has the checkpoint of its last digit that is not zero. So the table always has
 * the latest 32 trips, the latest 32 multiples of 32, and so on. On reaching a trip whose number
 * ends in 31s, the reverse replays from the one with zeros there, which fills the lower rows again.
 */
#include "gradient.h"

enum {
    DIGIT_BITS = 5,
    DIGITS = 4,
    CHECKPOINTS = DIGITS << DIGIT_BITS,
    MOST_TRIPS = 1 << DIGITS * DIGIT_BITS
};

static void save_for_replay(Gradient *g, Section *loop, IrValue variable, bool is_carried) {
    IrType type = llvm.GetAllocatedType(variable);
    IrValue table = build_local(g->job, llvm.ArrayType(type, is_carried ? CHECKPOINTS : 1));
    PUSH(g->job->arena, loop->saved, (Saved){variable, table, is_carried});
    loop->has_checkpoints |= is_carried;
}

/* Returns whether the replay reads it. */
static bool is_replayed(const Section *loop, const KernelStorage *storage, bool *is_written) {
    bool is_read = false;
    for (size_t i = 0; i < storage->touches.count; i++) {
        const MemoryTouch *touch = storage->touches.items[i];
        if (!lies_in_loop(touch->by->section, loop) || touch->by->level <= loop->depth) continue;
        is_read |= touch->reads;
        *is_written |= touch->writes;
    }
    return is_read;
}

static void plan_loop(Gradient *g, Section *loop) {
    bool needs_log = loop->body_holds & HOLDS_LOGGING;
    FOR_IN_BLOCK (phi, loop->node->block) {
        Primal *primal = primal_of(g, phi);
        if (opcode_of(phi) == IR_PHI && primal->level > loop->depth && !counter_step(g, phi))
            save_for_replay(g, loop, variable_for(g, &primal->arriving, llvm.TypeOf(phi)), true);
    }
    for (size_t i = 0; i < g->storages.count; i++) {
        const KernelStorage *storage = g->storages.items[i];
        bool is_written = false;
        if (!(storage->is_kept || storage->is_logged) || !is_replayed(loop, storage, &is_written))
            continue;
        if (storage->is_kept) save_for_replay(g, loop, storage->base, is_written);
        needs_log |= storage->is_logged;
    }
    if (needs_log) save_for_replay(g, loop, g->log_top, loop->body_holds & HOLDS_LOGGING);
}

void plan_loops(Gradient *g) {
    for (size_t i = 0; i < g->sections.count; i++) {
        Section *loop = g->sections.items[i];
        if (!is_header(loop) || !loop->level) continue;
        variable_for(g, &loop->goes_on, g->job->i1);
        variable_for(g, &loop->trips, g->job->i64);
        variable_for(g, &loop->own_trips, g->job->i64);
        if (loop->body_holds & HOLDS_REVERSE) plan_loop(g, loop);
    }
}

static IrValue checkpoint_of(Gradient *g, IrValue trip) {
    IrValue row = NULL, number = FORMULA(g, "i32(x)", trip),
            digit = FORMULA(g, "and(x, 31)", number);
    write_variable(g, variable_for(g, &row, g->job->i32), digit);
    IrBlock end = begin_if(g, FORMULA(g, "eq(x, 0)", digit));
    write_variable(
        g, row, FORMULA(g, "d = cttz(or(x, 32768)) / 5; d * 32 + and(lshr(x, d * 5), 31)", number));
    end_if(g, end);
    return FORMULA(g, "and(x, 127)", read_variable(g, row));
}

/* Without a trip, it is about what stays the same on all of them. */
static void move_checkpoint(Gradient *g, const Section *loop, IrValue trip, bool restores) {
    Job *job = g->job;
    IrValue row = trip ? checkpoint_of(g, trip) : const_i32(job, 0);
    for (size_t i = 0; i < loop->saved.count; i++) {
        Saved saved = loop->saved.items[i];
        if (saved.is_carried != (trip != NULL)) continue;
        IrType type = llvm.GetAllocatedType(saved.variable);
        IrValue place = llvm.BuildGEP2(job->builder, type, saved.table, &row, 1, "");
        IrValue to = restores ? saved.variable : place, from = restores ? place : saved.variable;
        unsigned align = llvm.ABIAlignmentOfType(job->layout, type);
        if (restores && saved.variable == g->log_top)
            rewind_log(g, llvm.BuildLoad2(job->builder, type, place, ""),
                       loop->body_holds & HOLDS_SYNC);
        else if (kind_of(type) == IR_ARRAY || kind_of(type) == IR_STRUCT)
            llvm.BuildMemCpy(job->builder, to, align, from, align,
                             const_i64(job, (int64_t)size_of(job, type)));
        else
            llvm.BuildStore(job->builder, llvm.BuildLoad2(job->builder, type, from, ""), to);
    }
}

static void build_trip(Gradient *g, Section *loop, IrValue runs) {
    IrValue no = llvm.ConstNull(g->job->i1);
    write_variable(g, loop->goes_on, no);
    for (size_t i = 0; i < loop->joins.count; i++)
        write_variable(g, variable_for(g, &loop->joins.items[i]->reached, g->job->i1), no);
    build_forward_block(g, loop, runs);
    take_position(g, llvm.GetBasicBlockTerminator(loop->node->block));
}

static void count_trip(Gradient *g, IrValue count, IrValue runs) {
    write_variable(g, count, FORMULA(g, "x + i64(y)", read_variable(g, count), runs));
}

/* Where threads may part around a sync, all go round for as long as any does. */
void build_forward_loop(Gradient *g, Section *loop, IrValue runs) {
    Job *job = g->job;
    bool is_shared = is_flat(g, loop->body_holds), records = g->sweep == loop->depth;
    IrValue yes = llvm.ConstAllOnes(job->i1);
    IrBlock end = is_shared ? NULL : begin_if(g, runs);
    take_position(g, llvm.GetBasicBlockTerminator(loop->node->block));
    write_variable(g, loop->trips, const_i64(job, 0));
    write_variable(g, loop->own_trips, const_i64(job, 0));
    write_variable(g, loop->goes_on, runs ? runs : yes);
    if (records) move_checkpoint(g, loop, NULL, false);
    IrBlock start = begin_block(g);
    runs = is_shared ? read_variable(g, loop->goes_on) : NULL;
    if (records && loop->has_checkpoints) {
        IrValue trip = read_variable(g, loop->trips);
        throw_if(g, FORMULA(g, "ult(y, x)", trip, const_i64(job, MOST_TRIPS - 1)),
                 "no gradient: this loop carries values through more than 1048575 trips");
        move_checkpoint(g, loop, trip, false);
    }
    build_trip(g, loop, runs);
    count_trip(g, loop->trips, yes);
    if (runs) count_trip(g, loop->own_trips, runs);
    IrValue goes_on = read_variable(g, loop->goes_on);
    if (is_shared)
        goes_on =
            build_call(job, loop->body_holds & HOLDS_BARRIER ? "gj.any_in_block" : "gj.any_in_warp",
                       job->i1, &goes_on, 1);
    repeat_if(g, goes_on, start);
    end_if(g, end);
}

static void set_counters(Gradient *g, const Section *loop, IrValue trip) {
    IrBuilder b = g->job->builder;
    FOR_IN_BLOCK (phi, loop->node->block) {
        IrValue next = primal_of(g, phi)->level > loop->depth ? counter_step(g, phi) : NULL;
        if (!next) continue;
        bool is_pointer = opcode_of(next) == IR_GETELEMENTPTR;
        IrValue first = primal_value(g, incoming_from(phi, loop->parent)),
                step = primal_value(g, llvm.GetOperand(next, 1));
        if (is_pointer) step = llvm.BuildIntCast2(b, step, g->job->i64, true, "");
        IrValue way =
            llvm.BuildMul(b, llvm.BuildIntCast2(b, trip, llvm.TypeOf(step), false, ""), step, "");
        write_variable(
            g, variable_for(g, &primal_of(g, phi)->arriving, llvm.TypeOf(phi)),
            is_pointer ? llvm.BuildGEP2(b, llvm.GetGEPSourceElementType(next), first, &way, 1, "")
                       : llvm.BuildBinOp(b, opcode_of(next), first, way, ""));
    }
}

static IrValue runs_trip(Gradient *g, const Section *loop, IrValue trip) {
    return is_flat(g, loop->body_holds)
               ? FORMULA(g, "ult(x, y)", trip, read_variable(g, loop->own_trips))
               : NULL;
}

static void replay_trip(Gradient *g, Section *loop, IrValue trip) {
    set_counters(g, loop, trip);
    g->sweep = loop->depth + 1;
    g->is_reversing = false;
    build_trip(g, loop, runs_trip(g, loop, trip));
    g->is_reversing = true;
    begin_block(g); /* so that nothing is taken as rebuilt */
}

/* Brings back the start of the trip. Most have their own checkpoint. */
static void go_back_to(Gradient *g, Section *loop, IrValue last) {
    IrValue next = NULL;
    write_variable(g, variable_for(g, &next, g->job->i64), last);
    IrBlock end = begin_if(g, FORMULA(g, "and(eq(and(i32(x), 31), 31), ne(x + 1, y))", last,
                                      read_variable(g, loop->trips)));
    write_variable(g, next, FORMULA(g, "and(x, shl(-1, i64(cttz(i32(x) + 1) / 5 * 5)))", last));
    end_if(g, end);
    move_checkpoint(g, loop, read_variable(g, next), true);
    IrBlock start = begin_block(g);
    IrValue trip = read_variable(g, next);
    end = begin_if(g, FORMULA(g, "ult(i32(x), i32(y))", trip, last));
    replay_trip(g, loop, trip);
    write_variable(g, next, trip = FORMULA(g, "x + 1", trip));
    move_checkpoint(g, loop, trip, false);
    llvm.BuildBr(g->job->builder, start);
    llvm.PositionBuilderAtEnd(g->job->builder, end);
}

void build_reverse_loop(Gradient *g, Section *loop, IrValue runs) {
    IrValue left = NULL;
    IrBlock end = is_flat(g, loop->body_holds) ? NULL : begin_if(g, runs);
    take_position(g, llvm.GetBasicBlockTerminator(loop->node->block));
    move_checkpoint(g, loop, NULL, true);
    write_variable(g, variable_for(g, &left, g->job->i64), read_variable(g, loop->trips));
    IrBlock start = begin_block(g);
    IrValue trip = FORMULA(g, "x - 1", read_variable(g, left));
    write_variable(g, left, trip);
    if (loop->has_checkpoints) go_back_to(g, loop, trip);
    replay_trip(g, loop, trip);
    build_reverse_block(g, loop, runs_trip(g, loop, trip));
    take_position(g, llvm.GetBasicBlockTerminator(loop->node->block));
    repeat_if(g, FORMULA(g, "slt(0, x)", trip), start);
    end_if(g, end);
}
