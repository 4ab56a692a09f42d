/* In OpenCL every thread of a block must reach each barrier, and the same one. In CUDA a thread may
 * have ended, by a return or an exception, or be at another. Where that cannot be ruled out, the
 * block goes in rounds:
 *
 *   for (;;) {
 *       if (it may go on) run from where it waited, until it waits again or ends;
 *       gj.end_round();     which has the only barriers, and decides who goes on
 *       if (all have ended) return;
 *   }
 *
 * A thread waits in the same way for its warp, to keep in step with it, or to let others run while
 * it spins. The state is a Turn; see runtime_rounds.ll. */
#include "../../../ir/divergence.h"
#include "steps.h"

static const char *const rounds_runtime[] = {
#include "runtime_rounds.inc"
    NULL};

enum { TURN_WORDS = 6 };

/* Global memory that some thread may write can change between two threads' reads. A kernel reads
 * its channel only where no thread writes it. */
static bool is_steady(Job *job, IrValue origin) {
    int index = param_index(origin);
    if (index < 0)
        return llvm.IsAGlobalVariable(origin) &&
               (space_of(origin) >= SPACE_SHARED || llvm.IsGlobalConstant(origin));
    IrValue entry = llvm.GetParamParent(origin);
    return get_attribute(entry, (unsigned)index + 1, "readonly") ||
           get_attribute(entry, (unsigned)index + 1, "byval") ||
           (size_t)index == kernel_of_entry(job, entry_of(job, entry))->params.count;
}

static bool differs_by_thread(Job *job, IrValue instruction) {
    if (opcode_of(instruction) == IR_ALLOCA || has_effect(instruction)) return true;
    if (opcode_of(instruction) != IR_LOAD)
        return calls_named(instruction, "llvm.nvvm.read.ptx.sreg.tid.");
    if (llvm.GetMetadata(instruction, metadata_kind(job, "invariant.load"))) return false;
    Values origins = origins_of(job, address_of(instruction));
    for (size_t i = 0; i < origins.count; i++)
        if (!is_steady(job, origins.items[i])) return true;
    return false;
}

static bool has_instruction(IrValue function, const char *callee) {
    FOR_INSTRUCTIONS (call, function)
        if (calls_named(call, callee)) return true;
    return false;
}

/* PoCL 3.1 may abort on that, even where all threads throw together. */
static bool throws_between_barriers(const Graph *graph) {
    bool has_met = false, has_thrown = false;
    for (size_t i = 0; i < graph->order.count; i++)
        FOR_IN_BLOCK (call, graph->order.items[i]->block) {
            if (calls_named(call, "gj.barrier") && has_thrown) return true;
            has_met |= calls_named(call, "gj.barrier");
            has_thrown |= has_met && calls_named(call, "gj.report");
        }
    return false;
}

static bool may_be_reached_apart(const Divergence *d, IrValue call) {
    const Node *node = calls_named(call, "gj.barrier") ? node_of(&d->graph, call) : NULL;
    return node && (d->graph.irreducible || d->stretches[node->place].inside);
}

/* NVIDIA's GPUs need no rounds. But their compiler takes OpenCL's barrier to be reached by whole
 * warps, and may hang a loop that is left apart. PTX has one that each thread reaches alone. */
static void loosen_barriers(Job *job, IrValue function) {
    if (!has_instruction(function, "gj.barrier")) return;
    Divergence d = find_divergence(job, function, NULL, differs_by_thread);
    FOR_INSTRUCTIONS (call, function) {
        if (!may_be_reached_apart(&d, call)) continue;
        build_before(job, call);
        add_flag(job,
                 build_assembly(job, "barrier.sync 0; mov.b32 $0, 0;", "=r,~{memory}", job->i32,
                                NULL, 0),
                 "convergent");
        llvm.InstructionEraseFromParent(call);
    }
}

static bool needs_rounds(Job *job, IrValue function) {
    if (has_instruction(function, "gj.exchange") || has_instruction(function, "gj.pause"))
        return true;
    if (!has_instruction(function, "gj.barrier")) return false;
    Divergence d = find_divergence(job, function, NULL, differs_by_thread);
    FOR_INSTRUCTIONS (call, function)
        if (may_be_reached_apart(&d, call)) return true;
    return has_trait(job, LOOPS_OVER_THREADS) && throws_between_barriers(&d.graph);
}

static void build_plain_call(Job *job, const char *name) {
    build_call(job, name, job->void_type, NULL, 0);
}

static void announce_pauses(Job *job, const Spaces *spaces, IrValue function) {
    Graph graph = graph_of(job, function);
    unsigned common = MAY_BE_SHARED | (shares_by_volatile(job, function) ? MAY_BE_GLOBAL : 0);
    FOR_INSTRUCTIONS (access, function) {
        if (!is_memory_access(access) ||
            !needs_pause(job, &graph, access, spaces_of(spaces, address_of(access)) & common))
            continue;
        build_after(job, access);
        build_plain_call(job, "gj.pause");
    }
}

/* Each way to wait ends in gj.yield, once the runtime is inlined. */
static void announce_waits(Job *job, IrValue function) {
    int64_t places = 0;
    FOR_INSTRUCTIONS (call, function) {
        build_before(job, call);
        if (opcode_of(call) == IR_RET) {
            build_plain_call(job, "gj.finish");
            replace_instruction(call, llvm.BuildUnreachable(job->builder));
        } else if (calls_named(call, "gj.barrier")) {
            build_plain_call(job, "gj.await_block");
            llvm.InstructionEraseFromParent(call);
        } else if (calls_named(call, "gj.exchange")) {
            Values args = arguments_of(job, call);
            PUSH(job->arena, args, const_i32(job, places++));
            replace_instruction(
                call, build_call(job, "gj.await_warp", llvm.TypeOf(call), args.items, args.count));
        }
    }
    if (places) add_text_attribute(job, function, "gj.warps", "");
}

/* What is used across the end of a block can then be put in memory. */
static void end_blocks_at_yields(Job *job, IrValue function) {
    gather_locals(job, function);
    FOR_INSTRUCTIONS (call, function) {
        if (!calls_named(call, "gj.yield")) continue;
        IrValue next = llvm.GetNextInstruction(call);
        build_at_end(job, split_before(job, next));
        llvm.BuildBr(job->builder, llvm.GetInstructionParent(next));
    }
}

/* A runtime for a CPU needs this shape: one way into the loop, and one way round, past the
 * barriers. So that no optimiser changes it, the first place is a zero that none can see. */
static void loop_over_rounds(Job *job, IrValue function) {
    IrBuilder b = job->builder;
    IrValue start = gather_locals(job, function);
    IrBlock first = split_before(job, start), resume = add_block(job, function, "resume"),
            wait = add_block(job, function, "wait"), end = add_block(job, function, "end");
    build_at_end(job, first);
    IrValue turn = llvm.BuildAlloca(b, llvm.ArrayType(job->i64, TURN_WORDS), "turn"),
            place = llvm.BuildAlloca(b, job->i32, "place");
    llvm.BuildStore(b, build_call(job, "gj.begin_rounds", job->i32, &turn, 1), place);
    llvm.BuildBr(b, resume);
    build_at_end(job, resume);
    IrValue goes_on = build_call(job, "gj.goes_on", job->i1, &turn, 1);
    IrValue choice =
        llvm.BuildSwitch(b,
                         llvm.BuildSelect(b, goes_on, llvm.BuildLoad2(b, job->i32, place, ""),
                                          const_i32(job, -1), ""),
                         wait, 0);
    llvm.AddCase(choice, const_i32(job, 0), llvm.GetInstructionParent(start));
    build_at_end(job, wait);
    bool has_warps = get_text_attribute(job, function, IR_FUNCTION_INDEX, "gj.warps") != NULL;
    llvm.BuildCondBr(b,
                     build_call(job, "gj.end_round", job->i1,
                                VALUES(turn, llvm.ConstInt(job->i1, has_warps, false))),
                     resume, end);
    build_at_end(job, end);
    llvm.BuildRetVoid(b);
    int64_t places = 0;
    Values yields = {0};
    FOR_INSTRUCTIONS (call, function) {
        if (calls_named(call, "gj.yield")) PUSH(job->arena, yields, call);
        if (calls_named(call, "gj.turn")) replace_instruction(call, turn);
    }
    for (size_t i = 0; i < yields.count; i++) {
        IrValue branch = llvm.GetBasicBlockTerminator(llvm.GetInstructionParent(yields.items[i]));
        IrValue number = const_i32(job, ++places);
        build_before(job, branch);
        llvm.BuildStore(b, number, place);
        llvm.AddCase(choice, number, llvm.GetSuccessor(branch, 0));
        llvm.SetSuccessor(branch, 0, wait);
        llvm.InstructionEraseFromParent(yields.items[i]);
    }
}

static void inline_rounds_runtime(Job *job) {
    link_pieces(job, rounds_runtime);
    link_opencl_runtime(job);
    run_passes(job, "always-inline,globaldce,function(sroa,instsimplify,simplifycfg)");
}

void keep_barriers_whole(Job *job) {
    if (has_trait(job, HAS_PTX)) {
        for (size_t i = 0; i < job->notes->entries.count; i++)
            loosen_barriers(job, job->notes->entries.items[i].function);
        return;
    }
    Values functions = {0};
    Spaces spaces = find_spaces(job);
    for (size_t i = 0; i < job->notes->entries.count; i++) {
        IrValue function = job->notes->entries.items[i].function;
        announce_pauses(job, &spaces, function);
        if (needs_rounds(job, function)) PUSH(job->arena, functions, function);
    }
    if (!functions.count) return;
    for (size_t i = 0; i < functions.count; i++) announce_waits(job, functions.items[i]);
    inline_rounds_runtime(job);
    for (size_t i = 0; i < functions.count; i++) end_blocks_at_yields(job, functions.items[i]);
    run_passes(job, "function(reg2mem)");
    for (size_t i = 0; i < functions.count; i++) loop_over_rounds(job, functions.items[i]);
    inline_rounds_runtime(job);
}
