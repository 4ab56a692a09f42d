/* Runs a block's threads in lockstep. What is the same for all of them is done once, loops
 * included. What lies between is cut into runs, each of which becomes a loop over the threads. A
 * value that one run passes to another is computed again there, or kept in an array.
 *
 *   for (k = 0; k < n; k++)                for (k = 0; k < n; k++)
 *       sum += a[k] * b[k * n + tid];  =>      for (tid = 0; tid < threads; tid++)
 *                                                  sum[tid] += a[k] * b[k * n + tid]; */
#include "simt.h"

/* Beyond these, a kernel without barriers is one run: many loops take long to compile, and large
 * arrays for all threads at once do not fit the cache. */
enum { MOST_BLOCKS_TO_CUT = 150, MOST_LOCAL_BYTES_TO_CUT = 4096 };
enum { MOST_RECOMPUTED = 16 }; /* instructions, for one value */

static bool leads_only_to(IrValue branch, IrBlock block) {
    for (unsigned i = 0; i < llvm.GetNumSuccessors(branch); i++)
        if (llvm.GetSuccessor(branch, i) != block) return false;
    return true;
}

/* Whatever has an effect happens once for each thread, even if all would do the same. */
static bool is_own_to_thread(Job *job, IrValue instruction) {
    (void)job;
    int word = word_read_by(instruction);
    if (word >= 0) return word <= WORD_THREAD;
    if (is_barrier(instruction)) return false;
    return opcode_of(instruction) == IR_ALLOCA || has_effect(instruction);
}

static IrBlock unify_exits(Job *job, IrValue function) {
    IrBlock exit = add_block(job, function, "exit");
    FOR_BLOCKS (block, function) {
        IrValue first = llvm.GetFirstInstruction(block);
        if (!first || opcode_of(first) != IR_RET || block == llvm.GetFirstBasicBlock(function))
            continue;
        llvm.ReplaceAllUsesWith(llvm.BasicBlockAsValue(block), llvm.BasicBlockAsValue(exit));
        llvm.DeleteBasicBlock(block);
    }
    FOR_BLOCKS (block, function) {
        IrValue branch = llvm.GetBasicBlockTerminator(block);
        if (!branch || !leads_only_to(branch, exit)) continue;
        build_before(job, branch);
        replace_instruction(branch, llvm.BuildBr(job->builder, exit));
    }
    build_at_end(job, exit);
    llvm.BuildRetVoid(job->builder);
    return exit;
}

/* A function that stays a call reads its thread's coordinates from the worker. */
static void announce_thread(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (call, function) {
        if (!calls_module_function(call)) continue;
        build_before(job, call);
        for (Word word = WORD_TID; word <= WORD_THREAD; word++)
            build_call(job, "gj.write", job->void_type,
                       VALUES(const_i32(job, word), build_read(job, word)));
    }
}

static IrValue build_own_element(Lockstep *l, uint64_t array, IrType type) {
    return build_element(l, array, type, build_read(l->job, WORD_THREAD));
}

static void spread_locals(Lockstep *l) {
    Job *job = l->job;
    FOR_INSTRUCTIONS (local, l->function) {
        if (opcode_of(local) != IR_ALLOCA) continue;
        uint64_t bytes = round_up(local_size(job, local), llvm.GetAlignment(local));
        uint64_t array = add_thread_array(l, bytes, llvm.GetAlignment(local));
        build_before(job, local);
        IrValue own = build_own_element(l, array, llvm.ArrayType(job->i8, (unsigned)bytes));
        replace_instruction(local,
                            llvm.BuildPointerCast(job->builder, own, llvm.TypeOf(local), ""));
    }
}

/* LLVM does not vectorise arrays of i1. */
static IrType stored_type(Job *job, IrType type) { return type == job->i1 ? job->i8 : type; }

static uint64_t add_value_array(Lockstep *l, IrValue value) {
    IrType type = stored_type(l->job, llvm.TypeOf(value));
    return add_thread_array(l, size_of(l->job, type),
                            llvm.ABIAlignmentOfType(l->job->layout, type));
}

static IrValue build_save(Lockstep *l, uint64_t array, IrValue value) {
    IrType type = stored_type(l->job, llvm.TypeOf(value));
    IrValue save =
        llvm.BuildStore(l->job->builder, llvm.BuildZExtOrBitCast(l->job->builder, value, type, ""),
                        build_own_element(l, array, type));
    map_put(&l->array_of_save, save, COPY_OF(l->job->arena, uint64_t, &array));
    return save;
}

static IrValue build_restore(Lockstep *l, uint64_t array, IrType type) {
    IrType stored = stored_type(l->job, type);
    IrValue value =
        llvm.BuildLoad2(l->job->builder, stored, build_own_element(l, array, stored), "");
    return llvm.BuildTruncOrBitCast(l->job->builder, value, type, "");
}

/* Where all threads arrive together, a phi has no thread to belong to. */
static void spread_phis(Lockstep *l) {
    const Divergence *d = &l->divergence;
    Values phis = {0};
    for (size_t i = 0; i < d->graph.order.count; i++)
        FOR_IN_BLOCK (phi, d->graph.order.items[i]->block)
            if (opcode_of(phi) == IR_PHI && !d->stretches[i].joins && map_get(&d->varying, phi))
                PUSH(l->job->arena, phis, phi);
    for (size_t p = 0; p < phis.count; p++) {
        IrValue phi = phis.items[p];
        uint64_t array = add_value_array(l, phi);
        for (unsigned i = 0; i < llvm.CountIncoming(phi); i++) {
            build_before(l->job, llvm.GetBasicBlockTerminator(llvm.GetIncomingBlock(phi, i)));
            build_save(l, array, llvm.GetIncomingValue(phi, i));
        }
        build_after(l->job, phi);
        replace_instruction(phi, build_restore(l, array, llvm.TypeOf(phi)));
    }
}

/* Cutting into runs */

typedef struct Cutting {
    Run *run;    /* the open one, if any */
    bool unsafe; /* it has written memory, or may have ended every thread */
} Cutting;

static void add_to_run(Lockstep *l, Cutting *c, const Node *node, IrValue instruction) {
    if (!c->run) {
        c->run = NEW(l->job->arena, Run, 1);
        *c->run = (Run){instruction, .node = node, .copies = {.arena = l->job->arena}};
        PUSH(l->job->arena, l->runs, c->run);
    }
    map_put(&l->run_of, instruction, c->run);
    PUSH(l->job->arena, c->run->members, instruction);
    if (map_get(&l->array_of_save, instruction)) PUSH(l->job->arena, c->run->saves, instruction);
    c->unsafe |= has_effect(instruction);
    for (size_t i = 0; llvm.IsATerminatorInst(instruction) && i < node->succs.count; i++) {
        if (node->succs.items[i]->block != l->divergence.exit) continue;
        PUSH(l->job->arena, c->run->deaths, instruction);
        c->unsafe = true;
    }
}

static bool loads_argument(const Lockstep *l, IrValue load) {
    IrValue address = address_of(load);
    while (opcode_of(address) == IR_GETELEMENTPTR && llvm.GetNumOperands(address) == 2 &&
           llvm.IsAConstant(llvm.GetOperand(address, 1)))
        address = llvm.GetOperand(address, 0);
    return address == llvm.GetParam(l->function, RUN_ARGUMENTS);
}

/* What all threads share moves in front of the open run, or ends it if it cannot. */
static void add_uniform(Lockstep *l, Cutting *c, IrValue instruction) {
    if (!c->run) return;
    bool can_fault = opcode_of(instruction) == IR_LOAD ? !loads_argument(l, instruction)
                                                       : is_division(instruction);
    if (llvm.IsATerminatorInst(instruction) || is_barrier(instruction) ||
        (can_fault && c->unsafe)) {
        c->run->end = instruction;
        *c = (Cutting){0};
    } else {
        move_before(l->job, instruction, c->run->first);
    }
}

/* Threads that part for good all leave the run by ending, so nothing reaches its end. */
static void close_endless_run(Lockstep *l, Cutting *c) {
    if (!c->run) return;
    build_at_end(l->job, add_block(l->job, l->function, "never"));
    c->run->end = llvm.BuildBr(l->job->builder, l->divergence.exit);
    *c = (Cutting){0};
}

static void cut_into_runs(Lockstep *l) {
    const Divergence *d = &l->divergence;
    Cutting cutting = {0};
    for (size_t i = 0; i < d->graph.order.count; i++) {
        const Node *node = d->graph.order.items[i];
        if (node->block == d->exit) continue;
        if (!d->stretches[i].joins) close_endless_run(l, &cutting);
        FOR_IN_BLOCK (instruction, node->block) {
            if (map_get(&d->varying, instruction))
                add_to_run(l, &cutting, node, instruction);
            else
                add_uniform(l, &cutting, instruction);
        }
    }
    close_endless_run(l, &cutting);
}

/* Passing values between runs */

static bool can_recompute(const Lockstep *l, IrValue value, int *budget) {
    if (!map_get(&l->run_of, value)) return true;
    unsigned opcode = opcode_of(value);
    bool cheap = opcode == IR_CALL ? word_read_by(value) >= 0
                                   : opcode != IR_PHI && opcode != IR_FDIV && opcode != IR_FREEZE &&
                                         !is_memory_access(value) && !is_division(value);
    if (!cheap || --*budget < 0) return false;
    for (int i = 0; i < llvm.GetNumOperands(value); i++)
        if (!can_recompute(l, llvm.GetOperand(value, (unsigned)i), budget)) return false;
    return true;
}

static IrValue copy_into(Lockstep *l, Map *arrays, Run *run, IrValue start, IrValue value) {
    Job *job = l->job;
    if (!map_get(&l->run_of, value) || map_get(&l->run_of, value) == run) return value;
    IrValue copy = map_get(&run->copies, value);
    if (copy) return copy;
    if (can_recompute(l, value, &(int){MOST_RECOMPUTED})) {
        copy = llvm.InstructionClone(value);
        for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(value); i++)
            llvm.SetOperand(copy, i, copy_into(l, arrays, run, start, llvm.GetOperand(value, i)));
        build_before(job, start);
        llvm.InsertIntoBuilder(job->builder, copy);
    } else {
        uint64_t *array = map_get(arrays, value);
        if (!array) {
            map_put(arrays, value, array = NEW(job->arena, uint64_t, 1));
            *array = add_value_array(l, value);
            build_after(job, value);
            Run *home = map_get(&l->run_of, value);
            PUSH(job->arena, home->saves, build_save(l, *array, value));
        }
        build_before(job, start);
        copy = build_restore(l, *array, llvm.TypeOf(value));
    }
    map_put(&run->copies, value, copy);
    return copy;
}

/* Later runs go first, so that what they compute again still has its own operands. */
static void connect_runs(Lockstep *l) {
    Map arrays = {.arena = l->job->arena};
    for (size_t r = l->runs.count; r--;) {
        Run *run = l->runs.items[r];
        IrValue start = run->first, before = llvm.GetPreviousInstruction(start);
        for (size_t m = 0; m < run->members.count; m++) {
            IrValue user = run->members.items[m];
            for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(user); i++)
                llvm.SetOperand(user, i,
                                copy_into(l, &arrays, run, start, llvm.GetOperand(user, i)));
        }
        run->first = before ? llvm.GetNextInstruction(before)
                            : llvm.GetFirstInstruction(llvm.GetInstructionParent(start));
    }
}

/* Choosing */

static bool are_barriers_shared(const Lockstep *l) {
    FOR_INSTRUCTIONS (instruction, l->function)
        if (is_barrier(instruction) && map_get(&l->divergence.varying, instruction)) return false;
    return !l->divergence.graph.irreducible;
}

static bool is_worth_cutting(const Lockstep *l) {
    uint64_t local_bytes = 0;
    FOR_INSTRUCTIONS (local, l->function)
        if (opcode_of(local) == IR_ALLOCA) local_bytes += local_size(l->job, local);
    return local_bytes <= MOST_LOCAL_BYTES_TO_CUT && !l->divergence.graph.irreducible &&
           l->divergence.graph.order.count <= MOST_BLOCKS_TO_CUT;
}

static void cut_and_connect(Lockstep *l) {
    spread_phis(l);
    spread_locals(l);
    gather_reads(l->job, l->function);
    l->divergence = find_divergence(l->job, l->function, l->divergence.exit, is_own_to_thread);
    cut_into_runs(l);
    connect_runs(l);
    l->is_parallel = true;
}

/* The threads take turns with the kernel's local variables. */
static void make_one_run(Lockstep *l) {
    Job *job = l->job;
    Run *run = NEW(job->arena, Run, 1);
    IrBlock body = llvm.GetFirstBasicBlock(l->function);
    build_at_end(job, llvm.InsertBasicBlockInContext(job->context, body, ""));
    run->first = llvm.BuildBr(job->builder, body);
    run->end = llvm.GetFirstInstruction(l->divergence.exit);
    FOR_IN_BLOCK (local, body)
        if (opcode_of(local) == IR_ALLOCA) move_before(job, local, run->first);
    PUSH(job->arena, l->runs, run);
}

bool run_in_lockstep(Job *job, IrValue function, const Map *yielding, KernelPlan *plan) {
    bool has_barrier = false;
    FOR_INSTRUCTIONS (call, function) {
        if (may_call(yielding, call) && !is_barrier(call)) return false;
        has_barrier |= is_barrier(call);
    }
    Lockstep l = {job, function, .run_of = {.arena = job->arena},
                  .array_of_save = {.arena = job->arena}};
    gather_reads(job, function);
    l.divergence = find_divergence(job, function, unify_exits(job, function), is_own_to_thread);
    if (has_barrier && !are_barriers_shared(&l)) return false;
    announce_thread(job, function);
    if (has_barrier || is_worth_cutting(&l))
        cut_and_connect(&l);
    else
        make_one_run(&l);
    build_thread_loops(&l);
    plan->local_bytes = l.thread_bytes * THREAD_ARRAY_LENGTH;
    return true;
}
