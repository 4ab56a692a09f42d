/* On a GPU a check is a call of gj.require while LLVM optimises, which leaves it the same blocks as
 * without checks. Afterwards the calls become branches, as few as can be. A test that needs nothing
 * from the reads before it moves up to join the one above:
 *
 *   require(ok1); a = x[i];             if (!(ok1 & ok2)) report the first;
 *   require(ok2); b = x[j];      =>     a = x[i]; b = x[j];
 *
 * and one that is deferred (defer.c) moves down. None passes another, or anything that has an
 * effect, so a thread reports the same fault as it would with a branch for each. A call of
 * gj.recheck is treated alike, but may return. */
#include "check.h"

enum {
    UNROLLED_ROUNDS = 4,
    LONGEST_UNROLLED = 100 /* instructions */,
    LARGEST_GROUP = 16,
    MOST_MOVED = 100
};

static const char *const requirements_by_name[] = {"gj.require", "gj.recheck"};

bool is_requirement(IrValue instruction) {
    for (size_t i = 0; i < COUNT_OF(requirements_by_name); i++)
        if (calls_named(instruction, requirements_by_name[i])) return true;
    return false;
}

static Values requiring_functions(Job *job) {
    Values found = {0};
    for (size_t i = 0; job->target->branches_late && i < COUNT_OF(requirements_by_name); i++)
        if (find_function(job, requirements_by_name[i]))
            PUSH(job->arena, found, find_function(job, requirements_by_name[i]));
    return found;
}

/* Since it might throw, LLVM keeps each write on its side of the call, and moves no read above it.
 */
void keep_requirements(Job *job) {
    Values requiring = requiring_functions(job);
    if (!requiring.count) return;
    for (size_t i = 0; i < requiring.count; i++) {
        remove_attribute(requiring.items[i], IR_FUNCTION_INDEX, "convergent");
        remove_attribute(requiring.items[i], IR_FUNCTION_INDEX, "nounwind");
        mark_apart(job, requiring.items[i]);
    }
    FOR_BODIES (function, job->module) {
        remove_attribute(function, IR_FUNCTION_INDEX, "nounwind");
        FOR_INSTRUCTIONS (call, function)
            if (calls_users_function(call)) remove_attribute(call, IR_FUNCTION_INDEX, "nounwind");
    }
}

static bool is_worth_unrolling(Job *job, IrBlock block) {
    IrValue branch = llvm.GetBasicBlockTerminator(block);
    size_t length = 0;
    bool repeats = false, requires = false, only_reads = true;
    for (unsigned i = 0; i < llvm.GetNumSuccessors(branch); i++)
        repeats |= llvm.GetSuccessor(branch, i) == block;
    FOR_IN_BLOCK (instruction, block) {
        requires |= is_requirement(instruction);
        only_reads &= is_requirement(instruction) || !has_effect(instruction);
        length++;
    }
    return repeats && requires && only_reads && length <= LONGEST_UNROLLED &&
           !has_loop_hints(job, branch);
}

/* Requirements that share a branch, which comes before `place`. */
typedef struct Group {
    Values calls;
    IrValue place; /* NULL while all are deferred */
    Map below;     /* the instructions from there on */
} Group;

typedef struct Brancher {
    Job *job;
    IrValue function;
    IrBlock report;
    LIST(Group) groups;
    Group open;
} Brancher;

static void close_group(Brancher *b, IrValue end) {
    if (!b->open.calls.count) return;
    if (!b->open.place) b->open.place = end;
    PUSH(b->job->arena, b->groups, b->open);
    b->open = (Group){.below = {.arena = b->job->arena}};
}

/* Lists what must move up with the value, each after its operands. */
static bool can_move_up(Group *group, IrValue value, Values *moved) {
    if (!map_get(&group->below, value)) return true;
    if (moved->count > MOST_MOVED || opcode_of(value) == IR_LOAD || is_division(value))
        return false;
    for (size_t i = 0; i < moved->count; i++)
        if (moved->items[i] == value) return true;
    for (int i = 0; i < llvm.GetNumOperands(value); i++)
        if (!can_move_up(group, llvm.GetOperand(value, (unsigned)i), moved)) return false;
    PUSH(group->below.arena, *moved, value);
    return true;
}

static bool join_group(Brancher *b, IrValue call) {
    Group *group = &b->open;
    Values moved = {0};
    if (!group->calls.count || group->calls.count == LARGEST_GROUP) return false;
    for (unsigned i = 0; group->place && i < llvm.GetNumArgOperands(call); i++)
        if (!can_move_up(group, llvm.GetOperand(call, i), &moved)) return false;
    for (size_t i = 0; i < moved.count; i++) {
        move_before(b->job, moved.items[i], group->place);
        map_put(&group->below, moved.items[i], NULL);
    }
    return true;
}

static void group_requirements(Brancher *b, IrBlock block) {
    FOR_IN_BLOCK (at, block) {
        if (!is_requirement(at)) {
            if (has_effect(at) || llvm.IsATerminatorInst(at)) close_group(b, at);
            if (b->open.place) map_put(&b->open.below, at, at);
            continue;
        }
        if (!join_group(b, at)) close_group(b, at);
        PUSH(b->job->arena, b->open.calls, at);
        if (!b->open.place && !is_deferred(at)) b->open.place = at;
    }
}

/* One call reports for the whole function, with a phi for each argument, the hidden ones too. */
static IrBlock add_report(Job *job, IrValue model) {
    IrBlock report = add_block(job, function_of(model), "fault");
    Values args = arguments_of(job, model);
    build_at_end(job, report);
    args.items[REQUIRE_OK] = llvm.ConstNull(job->i1);
    for (size_t i = REQUIRE_SITE; i < args.count; i++)
        args.items[i] = llvm.BuildPhi(job->builder, llvm.TypeOf(args.items[i]), "");
    args.items[REQUIRE_SITE] =
        llvm.BuildAnd(job->builder, args.items[REQUIRE_SITE], const_i32(job, ~DEFERRED_BIT), "");
    IrValue call = build_call(job, "gj.require", job->void_type, args.items, args.count);
    /* In a function that is called, the report's registers would be saved on every call. */
    if (is_entry(function_of(model))) add_flag(job, call, "alwaysinline");
    llvm.BuildUnreachable(job->builder);
    return report;
}

/* Moves what only the report needs out of the way of the threads that pass. */
static void sink_into(Job *job, IrValue value, IrValue place, int depth) {
    if (!depth || !llvm.IsAInstruction(value) || opcode_of(value) == IR_PHI ||
        opcode_of(value) == IR_LOAD || opcode_of(value) == IR_ALLOCA || has_effect(value) ||
        llvm.GetNextUse(llvm.GetFirstUse(value)))
        return;
    move_before(job, value, place);
    for (int i = 0; i < llvm.GetNumOperands(value); i++)
        sink_into(job, llvm.GetOperand(value, (unsigned)i), value, depth - 1);
}

static IrValue build_all_ok(Job *job, Values calls) {
    IrValue all = llvm.GetOperand(calls.items[0], REQUIRE_OK);
    for (size_t i = 1; i < calls.count; i++)
        all = llvm.BuildAnd(job->builder, all, llvm.GetOperand(calls.items[i], REQUIRE_OK), "");
    return all;
}

static bool may_return(Group group) {
    for (size_t i = 0; i < group.calls.count; i++)
        if (calls_named(group.calls.items[i], "gj.recheck")) return true;
    return false;
}

/* The calls move to a block of their own, and test again. */
static void branch_and_return(Job *job, Group group) {
    build_before(job, group.place);
    build_aside(job, group.place, build_all_ok(job, group.calls));
    IrValue end = llvm.GetBasicBlockTerminator(llvm.GetInsertBlock(job->builder));
    for (size_t i = 0; i < group.calls.count; i++) {
        IrValue call = group.calls.items[i];
        move_before(job, call, end);
        for (unsigned a = REQUIRE_VALUES; a < llvm.GetNumArgOperands(call); a++)
            sink_into(job, llvm.GetOperand(call, a), call, 4);
    }
}

/* Only a thread that has failed asks which check it was. */
static void branch_once(Brancher *b, Group group) {
    Job *job = b->job;
    Values calls = group.calls;
    if (!b->report) b->report = add_report(job, calls.items[0]);
    build_at_end(job, split_before(job, group.place));
    IrValue all = build_all_ok(job, calls);
    IrBlock next = add_block(job, b->function, "which");
    llvm.BuildCondBr(job->builder, all, llvm.GetInstructionParent(group.place), next);
    for (size_t i = 0; i < calls.count; i++) {
        Values args = arguments_of(job, calls.items[i]);
        IrBlock asking = next;
        IrValue phi = llvm.GetFirstInstruction(b->report);
        for (size_t a = REQUIRE_SITE; a < args.count; a++, phi = llvm.GetNextInstruction(phi))
            llvm.AddIncoming(phi, &args.items[a], &asking, 1);
        build_at_end(job, asking);
        IrValue branch =
            i + 1 == calls.count
                ? llvm.BuildBr(job->builder, b->report)
                : llvm.BuildCondBr(job->builder, args.items[REQUIRE_OK],
                                   next = add_block(job, b->function, "which"), b->report);
        llvm.InstructionEraseFromParent(calls.items[i]);
        for (size_t a = REQUIRE_VALUES; a < args.count; a++)
            sink_into(job, args.items[a], branch, 4);
    }
}

static void branch_in(Job *job, IrValue function) {
    Brancher b = {job, function, .open = {.below = {.arena = job->arena}}};
    FOR_INSTRUCTIONS (call, function)
        if (is_requirement(call) && llvm.GetOperand(call, REQUIRE_OK) == llvm.ConstAllOnes(job->i1))
            llvm.InstructionEraseFromParent(call);
    FOR_BLOCKS (block, function) group_requirements(&b, block);
    for (size_t i = 0; i < b.groups.count; i++) {
        if (may_return(b.groups.items[i]))
            branch_and_return(job, b.groups.items[i]);
        else
            branch_once(&b, b.groups.items[i]);
    }
    add_flag(job, function, "nounwind");
}

void branch_on_requirements(Job *job) {
    Values requiring = requiring_functions(job);
    if (!requiring.count) return;
    bool unrolls = false;
    FOR_BODIES (function, job->module) {
        FOR_BLOCKS (block, function) {
            if (!is_worth_unrolling(job, block)) continue;
            hint_loop(job, llvm.GetBasicBlockTerminator(block), "llvm.loop.unroll.count",
                      UNROLLED_ROUNDS);
            unrolls = true;
        }
    }
    if (unrolls) run_passes(job, "function(loop-unroll<O1;no-runtime;no-partial>,simplifycfg)");
    FOR_BODIES (function, job->module) branch_in(job, function);
    for (size_t i = 0; i < requiring.count; i++)
        clear_attributes(job, requiring.items[i], IR_FUNCTION_INDEX);
    run_passes(job, "always-inline,globaldce,function(instsimplify,dce)");
}
