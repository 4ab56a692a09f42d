/* A branch at every read keeps a GPU from having several in flight, which halves the speed of a
 * sparse product. So in a loop that only reads, a bad read is sent to a harmless address, and its
 * check stays a call of gj.require while LLVM optimises. Then the loop is unrolled, and the calls
 * in each block become one branch, before anything that has an effect:
 *
 *   a = *(ok1 ? p : harmless); require(ok1);          a = *(ok1 ? p : harmless);
 *   b = *(ok2 ? q : harmless); require(ok2);    =>    b = *(ok2 ? q : harmless);
 *                                                     if (!(ok1 & ok2)) report the first;
 *
 * What a bad read gives may steer the reads after it, but those have checks of their own. */
#include "check.h"

enum { REQUIRE_OK = 0, UNROLLED_ROUNDS = 4, LONGEST_UNROLLED = 100 /* instructions */ };

static bool only_computes(IrValue instruction) {
    if (!calls_named(instruction, "__nv_")) return !has_effect(instruction);
    for (unsigned i = 0; i < llvm.GetNumArgOperands(instruction); i++)
        if (kind_of(llvm.TypeOf(llvm.GetOperand(instruction, i))) == IR_POINTER) return false;
    return true;
}

/* Choosing */

static bool reads_argument(Checker *c, IrValue mark) {
    IrValue bytes = llvm.GetOperand(mark, MARK_BYTES);
    Values origins = origins_of(c->job, llvm.GetOperand(mark, MARK_ADDRESS));
    for (size_t i = 0; i < origins.count; i++)
        if (argument_offset_of(c->job, c->kernel, origins.items[i]) < 0) return false;
    return is_small_constant(bytes) && llvm.ConstIntGetZExtValue(bytes) <= sizeof(Channel);
}

/* Where in the mark's bytes the load begins, or -1 if it is not within them. */
static int64_t place_in_mark(Job *job, IrValue mark, IrValue load) {
    int64_t start = 0, offset = 0;
    if (strip_constant_offsets(job, llvm.GetOperand(mark, MARK_ADDRESS), &start) !=
        strip_constant_offsets(job, address_of(load), &offset))
        return -1;
    uint64_t place = (uint64_t)offset - (uint64_t)start;
    uint64_t bytes = llvm.ConstIntGetZExtValue(llvm.GetOperand(mark, MARK_BYTES));
    bool fits =
        place <= bytes && llvm.StoreSizeOfType(job->layout, llvm.TypeOf(load)) <= bytes - place;
    return fits ? (int64_t)place : -1;
}

/* The read of a struct has become several loads. Up to the next mark, each load must be one of
 * them or need no mark at all; otherwise the check keeps its branch. */
static Values *loads_of_mark(Job *job, IrValue mark) {
    Values *loads = NEW(job->arena, Values, 1);
    for (IrValue at = llvm.GetNextInstruction(mark); at && !is_access_mark(at);
         at = llvm.GetNextInstruction(at)) {
        if (opcode_of(at) != IR_LOAD) continue;
        if (place_in_mark(job, mark, at) >= 0)
            PUSH(job->arena, *loads, at);
        else if (!is_plainly_safe(job, address_of(at),
                                  const_i64(job, (int64_t)size_of(job, llvm.TypeOf(at))), 1))
            return NULL;
    }
    return loads;
}

static bool is_read_mark(IrValue instruction) {
    return is_access_mark(instruction) && mark_kind(instruction) == SITE_READ;
}

void choose_deferred_reads(Checker *c) {
    Graph graph = graph_of(c->job, c->function);
    Map with_effects = {.arena = c->job->arena};
    for (size_t i = 0; i < graph.order.count; i++) {
        Node *node = graph.order.items[i];
        FOR_IN_BLOCK (instruction, node->block)
            if (node->loop && !is_read_mark(instruction) && !only_computes(instruction))
                map_add(&with_effects, node->loop);
    }
    for (size_t i = 0; i < graph.order.count; i++) {
        const Node *node = graph.order.items[i];
        if (!node->loop || map_get(&with_effects, node->loop)) continue;
        FOR_IN_BLOCK (mark, node->block)
            if (is_read_mark(mark) && reads_argument(c, mark))
                map_put(&c->deferred, mark, loads_of_mark(c->job, mark));
    }
}

/* Before optimising */

void defer_check(Checker *c, IrValue mark, IrValue ok, Site site, const IrValue *values,
                 size_t count) {
    Job *job = c->job;
    const Values *loads = map_get(&c->deferred, mark);
    Values args = {0};
    PUSH(job->arena, args, ok);
    PUSH(job->arena, args, add_site(job, mark, site));
    for (size_t i = 0; i < count; i++) PUSH(job->arena, args, values[i]);
    build_before(job, mark);
    build_call(job, "gj.require", job->void_type, args.items, args.count);
    IrValue start = llvm.BuildSelect(job->builder, ok, llvm.GetOperand(mark, MARK_ADDRESS),
                                     build_call(job, "gj.channel", job->ptr, NULL, 0), "");
    for (size_t i = 0; i < loads->count; i++) {
        IrValue load = loads->items[i];
        IrValue address = build_field(job, start, (uint64_t)place_in_mark(job, mark, load));
        llvm.SetOperand(
            load, 0,
            llvm.BuildPointerCast(job->builder, address, llvm.TypeOf(address_of(load)), ""));
    }
}

/* Since it might throw, LLVM keeps each write on its side of the call. */
void keep_deferred_checks(Job *job) {
    IrValue require = find_function(job, "gj.require");
    if (!require) return;
    remove_attribute(require, IR_FUNCTION_INDEX, "convergent");
    remove_attribute(require, IR_FUNCTION_INDEX, "nounwind");
    mark_apart(job, require);
    FOR_USERS (call, require) remove_attribute(function_of(call), IR_FUNCTION_INDEX, "nounwind");
}

/* After optimising */

static bool is_requirement(IrValue instruction) { return calls_named(instruction, "gj.require"); }

static bool is_worth_unrolling(Job *job, IrBlock block) {
    IrValue branch = llvm.GetBasicBlockTerminator(block);
    size_t length = 0;
    bool repeats = false, requires = false;
    for (unsigned i = 0; i < llvm.GetNumSuccessors(branch); i++)
        repeats |= llvm.GetSuccessor(branch, i) == block;
    FOR_IN_BLOCK (instruction, block) {
        requires |= is_requirement(instruction);
        length++;
    }
    return repeats && requires && length <= LONGEST_UNROLLED &&
           !llvm.GetMetadata(branch, metadata_kind(job, "llvm.loop"));
}

/* One call reports for the whole function, with a phi for each argument. */
static IrBlock add_report(Job *job, IrValue model) {
    IrBlock report = add_block(job, function_of(model), "late_fault");
    Values args = arguments_of(job, model);
    build_at_end(job, report);
    args.items[REQUIRE_OK] = llvm.ConstNull(job->i1);
    for (size_t i = REQUIRE_OK + 1; i < args.count; i++)
        args.items[i] = llvm.BuildPhi(job->builder, llvm.TypeOf(args.items[i]), "");
    build_call(job, "gj.require", job->void_type, args.items, args.count);
    llvm.BuildUnreachable(job->builder);
    return report;
}

/* Only a thread that has failed asks which check it was. */
static void branch_once(Job *job, Values calls, IrValue before, IrBlock report) {
    IrValue function = function_of(before), all = llvm.GetOperand(calls.items[0], REQUIRE_OK);
    build_at_end(job, split_before(job, before));
    for (size_t i = 1; i < calls.count; i++)
        all = llvm.BuildAnd(job->builder, all, llvm.GetOperand(calls.items[i], REQUIRE_OK), "");
    IrBlock next = add_block(job, function, "which");
    llvm.BuildCondBr(job->builder, all, llvm.GetInstructionParent(before), next);
    for (size_t i = 0; i < calls.count; i++) {
        Values args = arguments_of(job, calls.items[i]);
        IrBlock asking = next;
        IrValue phi = llvm.GetFirstInstruction(report);
        for (size_t a = REQUIRE_OK + 1; a < args.count; a++, phi = llvm.GetNextInstruction(phi))
            llvm.AddIncoming(phi, &args.items[a], &asking, 1);
        build_at_end(job, asking);
        if (i + 1 < calls.count)
            llvm.BuildCondBr(job->builder, args.items[REQUIRE_OK],
                             next = add_block(job, function, "which"), report);
        else
            llvm.BuildBr(job->builder, report);
        llvm.InstructionEraseFromParent(calls.items[i]);
    }
}

static void branch_in(Job *job, IrValue function) {
    Values all = {0}, waiting = {0};
    IrBlock report = NULL;
    FOR_INSTRUCTIONS (instruction, function) PUSH(job->arena, all, instruction);
    for (size_t i = 0; i < all.count; i++) {
        IrValue at = all.items[i];
        if (is_requirement(at)) {
            PUSH(job->arena, waiting, at);
        } else if (waiting.count && (has_effect(at) || llvm.IsATerminatorInst(at))) {
            if (!report) report = add_report(job, waiting.items[0]);
            branch_once(job, waiting, at, report);
            waiting.count = 0;
        }
    }
}

void branch_on_deferred_reads(Job *job) {
    IrValue require = find_function(job, "gj.require");
    if (!require) return;
    FOR_BODIES (function, job->module)
        FOR_BLOCKS (block, function)
            if (is_worth_unrolling(job, block))
                hint_loop(job, llvm.GetBasicBlockTerminator(block), "llvm.loop.unroll.count",
                          UNROLLED_ROUNDS);
    run_passes(job, "function(loop-unroll<O1;no-runtime;no-partial>,simplifycfg)");
    FOR_BODIES (function, job->module) {
        branch_in(job, function);
        add_flag(job, function, "nounwind");
    }
    clear_attributes(job, require, IR_FUNCTION_INDEX);
    add_flag(job, require, "alwaysinline");
    run_passes(job, "always-inline,globaldce,function(simplifycfg)");
}
