/* Gives the functions that look pointers up, or use the heap, their `objects` (program/objects.h).
 * A function adds its own objects with
 *
 *   gj.scope.N(i1 is_wanted, i64 objects, then N times i64 start, i64 facts)
 *
 * which is pure until optimising is done; see lower/lookups.c. */
#include "check.h"

static bool may_look_up(const Checker *c) {
    FOR_INSTRUCTIONS (user, c->function) {
        for (int i = 0; i < llvm.GetNumOperands(user); i++) {
            IrValue value = llvm.GetOperand(user, (unsigned)i);
            if (kind_of(llvm.TypeOf(value)) != IR_POINTER ||
                (llvm.IsACallInst(user) && value == llvm.GetCalledValue(user)))
                continue;
            while (derived_from(value)) value = derived_from(value);
            bool merges = llvm.IsAInstruction(value) &&
                          (opcode_of(value) == IR_PHI || opcode_of(value) == IR_SELECT);
            if (!merges && is_looked_up(c, value)) return true;
        }
    }
    return false;
}

static bool uses_heap(IrValue function) {
    FOR_INSTRUCTIONS (call, function)
        if (is_heap_call(call)) return true;
    return false;
}

/* Its callees may look whether memory was freed. */
static bool makes_calls(IrValue function) {
    FOR_INSTRUCTIONS (call, function)
        if (calls_users_function(call)) return true;
    return false;
}

typedef struct Scoper {
    Job *job;
    Map looking, allocating; /* the functions that do so themselves */
} Scoper;

/* A call through a pointer may lead to any function. */
static bool reaches_any(Job *job, const Kernel *kernel, Values reached, const Map *functions) {
    bool reaches =
        functions->count && kernel->residence == NEVER_LEAVES && job->program->calls_pointers;
    for (size_t i = 0; i < reached.count; i++)
        reaches |= map_get(functions, reached.items[i]) != NULL;
    return reaches;
}

static IrValue build_has(Job *job, IrValue objects, int64_t flags) {
    IrValue bits = llvm.BuildAnd(job->builder, objects, const_i64(job, flags), "");
    return llvm.BuildICmp(job->builder, IR_EQ, bits, const_i64(job, flags), "");
}

static IrValue build_scope(Checker *c, IrValue place, IrValue is_wanted, Values members) {
    Job *job = c->job;
    IrBuilder b = job->builder;
    Values args = {0};
    if (!members.count) return c->objects;
    PUSH(job->arena, args, is_wanted);
    PUSH(job->arena, args, c->objects);
    for (size_t i = 0; i < members.count; i++) {
        IrValue member = members.items[i];
        const Bounds bounds = bounds_of(c, member);
        build_before(job, place);
        IrValue guard = const_i64(job, FACT_GUARDED);
        if (argument_offset_of(job, c->kernel, member) >= 0)
            guard = llvm.BuildSelect(b, build_has(job, c->objects, OBJECTS_BORROWED),
                                     const_i64(job, 0), guard, "");
        IrValue size = build_intrinsic(
            job, "llvm.umin", VALUES(bounds.parts[BOUNDS_SIZE], const_i64(job, MAX_KNOWN_BYTES)));
        IrValue tag = llvm.BuildAnd(b, bounds.parts[BOUNDS_TAG],
                                    const_i64(job, -(1 << TAG_ADDRESS_BITS)), "");
        IrValue facts =
            llvm.BuildOr(b, llvm.BuildShl(b, size, const_i64(job, FACT_SIZE_SHIFT), ""), tag, "");
        facts = llvm.BuildOr(b, facts, llvm.BuildOr(b, guard, const_i64(job, OBJECT_LIVE), ""), "");
        PUSH(job->arena, args,
             llvm.BuildSub(b, build_address(job, member), bounds.parts[BOUNDS_BEFORE], ""));
        PUSH(job->arena, args, facts);
    }
    IrValue scope = build_call(job, format(job->arena, "gj.scope.%zu", members.count), job->i64,
                               args.items, args.count);
    mark_pure(job, callee_of(scope));
    return scope;
}

typedef struct ScopeMembers {
    IrValue function;
    Kernel *kernel;
    Values escaping;
    Values arguments; /* the others, to which the host may have stored pointers */
} ScopeMembers;

static ScopeMembers find_members(Job *job, IrValue function, Kernel *kernel, Values reached) {
    ScopeMembers m = {function, kernel, {0}, {0}};
    Values candidates = {0};
    for (unsigned i = 0; i < llvm.CountParams(function); i++) {
        IrValue param = llvm.GetParam(function, i);
        bool is_argument =
            kernel && i < kernel->params.count && kernel->params.items[i].kind == PARAM_POINTER;
        if (is_argument && !may_escape(job, param))
            PUSH(job->arena, m.arguments, param);
        else if (is_argument || object_size(job, param, &(uint64_t){0}))
            PUSH(job->arena, candidates, param);
    }
    FOR_INSTRUCTIONS (local, function)
        if (opcode_of(local) == IR_ALLOCA) PUSH(job->arena, candidates, local);
    for (size_t i = 0; i < reached.count; i++)
        if (space_of(reached.items[i]) == SPACE_SHARED)
            PUSH(job->arena, candidates, reached.items[i]);
    for (size_t i = 0; i < candidates.count; i++)
        if (may_escape(job, candidates.items[i])) PUSH(job->arena, m.escaping, candidates.items[i]);
    return m;
}

/* Unless pointers are strict, an argument that does not escape is judged by its allocation. */
static void open_scopes(Job *job, ScopeMembers m) {
    Checker c = {job, m.function, m.kernel, .bounds = {.arena = job->arena}};
    IrValue place = gather_locals(job, m.function);
    build_before(job, place);
    c.objects = build_call(job, "gj.objects", job->i64, NULL, 0);
    c.objects = build_scope(&c, place, build_has(job, c.objects, OBJECTS_STRICT | OBJECTS_BORROWED),
                            m.arguments);
    c.objects = build_scope(&c, place, llvm.ConstAllOnes(job->i1), m.escaping);
    build_before(job, place);
    map_put(&job->notes->objects, m.function, llvm.BuildFreeze(job->builder, c.objects, ""));
}

static IrValue pass_own_scope(Job *job, IrValue call, IrValue outer) {
    IrValue own = map_get(&job->notes->objects, function_of(call));
    return own ? own : outer;
}

/* The functions are made anew, with one more parameter. */
static void pass_objects(Job *job) {
    Values owns = {0};
    FOR_BODIES (function, job->module)
        if (map_get(&job->notes->objects, function))
            PUSH(job->arena, owns, map_get(&job->notes->objects, function));
    pass_hidden(job, "gj.objects", pass_own_scope);
    job->notes->objects = (Map){.arena = job->arena};
    for (size_t i = 0; i < owns.count; i++)
        map_put(&job->notes->objects, function_of(owns.items[i]), owns.items[i]);
}

static Kernel *kernel_if_entry(Job *job, IrValue function) {
    return is_entry(function) ? kernel_of_entry(job, entry_of(job, function)) : NULL;
}

/* All are found first, since building a scope takes addresses. */
static void add_all_scopes(const Scoper *s) {
    Job *job = s->job;
    LIST(ScopeMembers) all = {0};
    FOR_BODIES (function, job->module) {
        Kernel *kernel = kernel_if_entry(job, function);
        Values reached = kernel ? globals_reached(job, function) : (Values){0};
        bool looks =
            kernel ? reaches_any(job, kernel, reached, &s->looking) : s->looking.count != 0;
        if (kernel) kernel->uses_heap = reaches_any(job, kernel, reached, &s->allocating);
        if (kernel)
            kernel->takes_objects =
                looks || kernel->uses_heap || (s->allocating.count && makes_calls(function));
        if (after_prefix(name_of(function), "gj.") || (kernel && !kernel->takes_objects)) continue;
        PUSH(job->arena, all,
             looks ? find_members(job, function, kernel, reached)
                   : (ScopeMembers){function, kernel, {0}, {0}});
    }
    for (size_t i = 0; i < all.count; i++) open_scopes(job, all.items[i]);
}

void add_scopes(Job *job) {
    Scoper s = {job, {.arena = job->arena}, {.arena = job->arena}};
    FOR_BODIES (function, job->module) {
        if (after_prefix(name_of(function), "gj.")) continue;
        if (!job->request->unchecked &&
            may_look_up(&(Checker){job, function, .kernel = kernel_if_entry(job, function)}))
            map_add(&s.looking, function);
        if (uses_heap(function)) map_add(&s.allocating, function);
    }
    if (!s.looking.count && !s.allocating.count) return;
    job->notes->has_lookups = s.looking.count != 0;
    add_all_scopes(&s);
    pass_objects(job);
}
