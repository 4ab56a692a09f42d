/* Says what must be proved for a mark to need no check, and opens those that may need one. */
#include "check.h"

static bool aim_at(Checker *c, Goal *goal, IrValue origin) {
    int64_t offset = argument_offset_of(c->job, c->kernel, origin);
    if (offset >= 0) {
        goal->kind = GOAL_ARGUMENT;
        goal->object = pointer_number(c, offset);
        return true;
    }
    goal->kind = is_dynamic_shared(origin) ? GOAL_SHARED : GOAL_ARRAY;
    return goal->kind == GOAL_SHARED || object_size(c->job, origin, &goal->object);
}

static bool prove_access(Checker *c, IrValue mark, uint32_t check) {
    const IrValue *x = arguments_of(c->job, mark).items;
    Values origins = origins_of(c->job, x[MARK_ADDRESS]);
    Claim claim = {.offset = bounds_of(c, x[MARK_ADDRESS]).parts[BOUNDS_OFFSET],
                   .bytes = x[MARK_BYTES]};
    for (size_t i = 0; i < origins.count; i++) {
        Goal goal = {.check = check, .align = llvm.ConstIntGetZExtValue(x[MARK_ALIGNMENT])};
        if (flags_of_origin(origins.items[i]) & forbidding_flags(mark_kind(mark)) ||
            !aim_at(c, &goal, origins.items[i]))
            return false;
        PUSH(c->job->arena, claim.goals, goal);
    }
    return origins.count && prove(c->prover, mark, &claim);
}

static bool prove_divisor(Checker *c, IrValue mark, uint32_t check) {
    Claim claim = {.offset = llvm.GetOperand(mark, MARK_DIVISOR)};
    PUSH(c->job->arena, claim.goals, (Goal){.kind = GOAL_DIVISOR, .check = check, .align = 1});
    return llvm.GetIntTypeWidth(llvm.TypeOf(claim.offset)) <= 64 && prove(c->prover, mark, &claim);
}

static bool try_to_prove(Checker *c, IrValue mark, uint32_t check) {
    if (is_never_reached(c->prover, mark)) return true;
    if (!can_prove_anything(c->prover)) return false;
    if (calls_named(mark, "gj.callee")) return is_right_callee(mark);
    if (is_loop_mark(mark)) return prove_ending(c->prover, mark, check);
    if (is_watched(c->job->request)) return false;
    return is_access_mark(mark) ? prove_access(c, mark, check) : prove_divisor(c, mark, check);
}

static void warn_if_unknown(Checker *c, IrValue mark) {
    Values origins = origins_of(c->job, llvm.GetOperand(mark, MARK_ADDRESS));
    for (size_t i = 0; i < origins.count; i++)
        if (!has_known_bounds(c, origins.items[i]))
            warn_once(
                c->job, mark,
                "this access is not checked against bounds: its pointer comes from assembly or from an intrinsic");
}

bool is_open(IrValue mark) { return ends_with(name_of(callee_of(mark)), ".open"); }

int64_t check_number(IrValue mark) {
    return llvm.ConstIntGetSExtValue(llvm.GetOperand(mark, llvm.GetNumArgOperands(mark) - 1));
}

Bounds bounds_in_mark(IrValue mark) {
    Bounds bounds = {.unit = llvm.ConstIntGetZExtValue(llvm.GetOperand(mark, MARK_UNIT))};
    for (unsigned part = 0; part < BOUNDS_PARTS; part++)
        bounds.parts[part] = llvm.GetOperand(mark, MARK_BOUNDS + part);
    return bounds;
}

/* Zero if its bounds are never a guess. */
static IrValue objects_for(Checker *c, IrValue pointer) {
    Values origins =
        c->objects && c->job->notes->has_lookups ? origins_of(c->job, pointer) : (Values){0};
    for (size_t i = 0; i < origins.count; i++) {
        IrValue origin = origins.items[i];
        bool is_handed_over =
            calls_users_function(origin) || (!c->kernel && llvm.IsAArgument(origin));
        if (is_handed_over || is_looked_up(c, origin)) return c->objects;
    }
    return const_i64(c->job, 0);
}

static void open_mark(Checker *c, IrValue mark, int64_t check) {
    Job *job = c->job;
    Values args = arguments_of(job, mark);
    if (is_access_mark(mark)) {
        Bounds bounds = bounds_of(c, args.items[MARK_ADDRESS]);
        PUSH(job->arena, args, const_i64(job, (int64_t)bounds.unit));
        IrValue objects = objects_for(c, args.items[MARK_ADDRESS]);
        PUSH(job->arena, args, objects);
        for (int part = 0; part < BOUNDS_PARTS; part++) PUSH(job->arena, args, bounds.parts[part]);
    }
    PUSH(job->arena, args, const_i32(job, check));
    build_before(job, mark);
    build_call(job, format(job->arena, "%s.open", name_of(callee_of(mark))), job->void_type,
               args.items, args.count);
    llvm.InstructionEraseFromParent(mark);
}

static void prove_function(Checker *c) {
    Job *job = c->job;
    Values marks = marks_in(job, c->function);
    watch_heap(c);
    if (!job->request->unchecked) hand_over_bounds(c);
    if (!marks.count) return;
    for (size_t i = 0; i < marks.count; i++) {
        if (!is_access_mark(marks.items[i])) continue;
        bounds_of(c, llvm.GetOperand(marks.items[i], MARK_ADDRESS));
        warn_if_unknown(c, marks.items[i]);
    }
    bool has_variants = c->kernel && c->kernel->residence != NEVER_LEAVES;
    uint32_t checks = 0;
    c->prover = start_proofs(job, c->function, has_variants ? c->kernel : NULL);
    for (size_t i = 0; i < marks.count; i++) {
        size_t goals = count_goals(c->prover);
        if (!try_to_prove(c, marks.items[i], checks))
            open_mark(c, marks.items[i], -1);
        else if (count_goals(c->prover) > goals)
            open_mark(c, marks.items[i], checks++);
    }
    finish_proofs(c->prover);
    if (c->kernel) c->kernel->proof.check_count = checks;
}

/* A kernel without objects passes zero to the functions that take them. */
static void add_extents(Job *job, Entry *entry) {
    Kernel *kernel = kernel_of_entry(job, entry);
    unsigned first = llvm.CountParams(entry->function),
             words = 2 * (unsigned)kernel->pointers.count + kernel->takes_objects;
    kernel->argument_bytes += words * (uint32_t)sizeof(uint64_t);
    check_argument_bytes(job, kernel);
    if (words) entry->function = add_params(job, entry->function, job->i64, words);
    FOR_INSTRUCTIONS (call, entry->function) {
        if (calls_named(call, "gj.objects"))
            replace_instruction(call, kernel->takes_objects ? llvm.GetLastParam(entry->function)
                                                            : const_i64(job, 0));
        else if (calls_named(call, "gj.extent"))
            replace_instruction(
                call, llvm.GetParam(entry->function, first + (unsigned)llvm.ConstIntGetZExtValue(
                                                                 llvm.GetOperand(call, 0))));
    }
}

void prove_marks(Job *job) {
    Map handovers = {.arena = job->arena}, kernels = {.arena = job->arena};
    for (size_t i = 0; i < job->notes->entries.count; i++)
        map_put(&kernels, job->notes->entries.items[i].function,
                kernel_of_entry(job, &job->notes->entries.items[i]));
    FOR_BODIES (function, job->module) {
        Checker checker = {job,
                           function,
                           map_get(&kernels, function),
                           {.arena = job->arena},
                           .handovers = &handovers,
                           .objects = map_get(&job->notes->objects, function)};
        if (!after_prefix(name_of(function), "gj.")) prove_function(&checker);
    }
    forget_stored_pointers(job);
    finish_handovers(job, &handovers);
    for (size_t i = 0; i < job->notes->entries.count; i++)
        add_extents(job, &job->notes->entries.items[i]);
    if (job->notes->problem_count) raise_problems(job);
}
