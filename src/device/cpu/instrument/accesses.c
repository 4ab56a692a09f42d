/* Tells the race detector of each access to memory that other threads may write. */
#include "instrument.h"

typedef struct Watcher {
    Job *job;
    IrValue function;
    Values watches;
    Values writes;         /* one for each argument that is written */
    Map written, overlaps; /* by argument; the second has whether a written one overlaps it */
    bool writes_unknown;
} Watcher;

static bool reaches_guess(Job *job, IrValue value, int depth) {
    FOR_USERS (user, value) {
        if (opcode_of(user) == IR_CMPXCHG && llvm.GetOperand(user, 1) == value) return true;
        bool keeps_bits = opcode_of(user) == IR_PHI || opcode_of(user) == IR_BITCAST ||
                          opcode_of(user) == IR_SELECT || opcode_of(user) == IR_PTRTOINT ||
                          opcode_of(user) == IR_ZEXT || opcode_of(user) == IR_TRUNC;
        if (depth && keeps_bits && reaches_guess(job, user, depth - 1)) return true;
    }
    return false;
}

static uint32_t how_of(Job *job, IrValue watch) {
    enum { DEPTH = 6 };
    IrValue access = access_of_watch(job, watch);
    bool is_plain = !access || !is_memory_access(access) || is_plain_access(access);
    bool is_volatile =
        !is_plain && opcode_of(access) == IR_STORE && llvm.GetOrdering(access) == IR_NOT_ATOMIC;
    if (kind_of_watch(watch) == SITE_READ)
        return !is_plain || (access && reaches_guess(job, access, DEPTH))
                   ? MANNER_GLANCE << HOW_MANNER_SHIFT
                   : MANNER_READ << HOW_MANNER_SHIFT;
    if (kind_of_watch(watch) == SITE_WRITE && (is_plain || is_volatile))
        return MANNER_WRITE << HOW_MANNER_SHIFT | (is_volatile ? HOW_IS_VOLATILE : 0) |
               (calls_named(llvm.GetNextInstruction(watch), "gj.will_set") ? HOW_IS_MADE_LATER : 0);
    const char *text = access ? show_value(job, access) : "";
    bool is_for_block =
        strstr(text, "syncscope(\"block\")") || strstr(text, ".i.cta") || strstr(text, ".f.cta");
    uint32_t manner = is_for_block ? MANNER_BLOCK_ATOMIC : MANNER_ATOMIC;
    return manner << HOW_MANNER_SHIFT |
           (access && llvm.GetFirstUse(access) ? HOW_RESULT_IS_USED : 0U);
}

/* NULL unless the address is surely in this one argument of a kernel. */
static IrValue argument_of(const Watcher *w, IrValue watch) {
    Values origins = origins_of(w->job, llvm.GetOperand(watch, WATCH_ADDRESS));
    bool is_one = is_entry(w->function) && origins.count == 1 && llvm.IsAArgument(*origins.items);
    return is_one && llvm.IsAArgument(llvm.GetOperand(watch, WATCH_SIZE)) &&
                   llvm.IsAArgument(llvm.GetOperand(watch, WATCH_BEFORE))
               ? *origins.items
               : NULL;
}

static bool is_in_shared_variables(Job *job, IrValue address) {
    Values origins = origins_of(job, address);
    for (size_t i = 0; i < origins.count; i++)
        if (space_of(origins.items[i]) != SPACE_SHARED) return false;
    return true;
}

static void survey_writes(Watcher *w) {
    FOR_INSTRUCTIONS (at, w->function) {
        w->writes_unknown |= calls_users_function(at);
        if (!is_watch(at) || is_private_or_constant(w->job, llvm.GetOperand(at, WATCH_ADDRESS)))
            continue;
        PUSH(w->job->arena, w->watches, at);
        if (kind_of_watch(at) == SITE_READ ||
            is_in_shared_variables(w->job, llvm.GetOperand(at, WATCH_ADDRESS)))
            continue;
        w->writes_unknown |= !argument_of(w, at);
        if (argument_of(w, at) && map_add(&w->written, argument_of(w, at)))
            PUSH(w->job->arena, w->writes, at);
    }
}

static IrValue build_start(const Watcher *w, IrValue watch) {
    IrValue address = llvm.BuildPtrToInt(w->job->builder, argument_of(w, watch), w->job->i64, "");
    return llvm.BuildSub(w->job->builder, address, llvm.GetOperand(watch, WATCH_BEFORE), "");
}

static IrValue build_starts_within(const Watcher *w, IrValue inner, IrValue outer) {
    IrValue place =
        llvm.BuildSub(w->job->builder, build_start(w, inner), build_start(w, outer), "");
    return llvm.BuildICmp(w->job->builder, IR_ULT, place, llvm.GetOperand(outer, WATCH_SIZE), "");
}

/* Most reads are of arrays that the kernel never writes. They matter only if one that it does write
 * is the same memory. Returns NULL for any other access. */
static IrValue build_may_race(Watcher *w, IrValue watch) {
    Job *job = w->job;
    IrValue argument = argument_of(w, watch),
            any = argument ? map_get(&w->overlaps, argument) : NULL;
    if (any || !argument || w->writes_unknown || map_get(&w->written, argument)) return any;
    build_before(job, gather_locals(job, w->function));
    any = llvm.ConstNull(job->i1);
    for (size_t i = 0; i < w->writes.count; i++) {
        any =
            llvm.BuildOr(job->builder, any, build_starts_within(w, watch, w->writes.items[i]), "");
        any =
            llvm.BuildOr(job->builder, any, build_starts_within(w, w->writes.items[i], watch), "");
    }
    map_put(&w->overlaps, argument, any);
    return any;
}

/* As in x[i] += 1, for which the cure is an atomic. */
static void find_update(Job *job, IrValue write) {
    enum { MOST_APART = 200 };
    IrValue at = llvm.GetPreviousInstruction(write);
    for (int i = 0; at && i < MOST_APART; i++, at = llvm.GetPreviousInstruction(at))
        if (is_watch(at) && kind_of_watch(at) == SITE_READ &&
            llvm.GetOperand(at, WATCH_ADDRESS) == llvm.GetOperand(write, WATCH_ADDRESS))
            site_of_watch(job, at)->is_update = site_of_watch(job, write)->is_update = true;
}

static uint32_t describe_watch(Job *job, IrValue watch) {
    Values origins = origins_of(job, llvm.GetOperand(watch, WATCH_ADDRESS));
    IrValue variable =
        origins.count == 1 && llvm.IsAGlobalVariable(*origins.items) ? *origins.items : NULL;
    unsigned kind = variable ? kind_of(llvm.GlobalGetValueType(variable)) : IR_ARRAY;
    uint64_t site = llvm.ConstIntGetZExtValue(llvm.GetOperand(watch, WATCH_SITE));
    if (site >= MAX_WATCHED_SITES) stop(job, "this kernel is too long to be sanitized");
    if (kind != IR_ARRAY && kind != IR_STRUCT)
        site_of_watch(job, watch)->name = name_in_source(job, variable);
    if (kind_of_watch(watch) == SITE_WRITE) find_update(job, watch);
    return (uint32_t)site | how_of(job, watch) | (variable ? 0 : HOW_MAY_BE_ARGUMENT);
}

static void build_access_hook(Watcher *w, IrValue watch, uint32_t how) {
    Job *job = w->job;
    const IrValue *x = arguments_of(job, watch).items;
    IrValue may_race = build_may_race(w, watch);
    build_before(job, watch);
    if (may_race) build_aside(job, watch, llvm.BuildNot(job->builder, may_race, ""));
    IrValue after = llvm.BuildSub(job->builder, x[WATCH_SIZE], x[WATCH_BEFORE], "");
    build_hook(job, "access", job->void_type,
               VALUES(x[WATCH_ADDRESS], x[WATCH_BYTES], const_i32(job, how), x[WATCH_OFFSET],
                      x[WATCH_TAG], after, build_trail(job)));
}

/* With a fence, or a meeting of only some lanes. */
static bool can_order_some_threads(Job *job) {
    IrValue fence = find_function(job, "gj.host.watch_fence"), meet = find_function(job, "gj.meet");
    if (fence && llvm.GetFirstUse(fence)) return true;
    if (!meet) return false;
    FOR_USERS (call, meet) {
        bool is_whole = llvm.GetNumArgOperands(call) == MEETING_OPERANDS; /* LLVM may drop some */
        IrValue mask = is_whole ? llvm.GetOperand(call, MEETING_MASK) : NULL;
        if (mask != const_i32(job, 0) && mask != const_i32(job, -1)) return true;
    }
    return false;
}

/* All are described first, since a hook may part an announcement from its access. */
static void watch_accesses_in(Job *job, IrValue function, uint32_t common) {
    Watcher w = {job, function, .written = {.arena = job->arena},
                 .overlaps = {.arena = job->arena}};
    if (job->request->sanitize) survey_writes(&w);
    uint32_t *hows = NEW(job->arena, uint32_t, w.watches.count);
    for (size_t i = 0; i < w.watches.count; i++)
        hows[i] = describe_watch(job, w.watches.items[i]) | common;
    for (size_t i = 0; i < w.watches.count; i++) build_access_hook(&w, w.watches.items[i], hows[i]);
    FOR_INSTRUCTIONS (watch, function)
        if (is_watch(watch)) llvm.InstructionEraseFromParent(watch);
}

void watch_accesses(Job *job) {
    uint32_t common = can_order_some_threads(job) ? HOW_JOINS_CROWD : 0;
    FOR_BODIES (function, job->module) watch_accesses_in(job, function, common);
}
