/* Stops runaway recursion. A GPU measures how far a frame is from the entry's. On the CPU a hidden
 * parameter counts what a GPU's frames would take. */
#include "check.h"

enum { USUAL_FRAME_BYTES = 48, SPARE_STACK_BYTES = 512, PRINTF_STACK_BYTES = 2560 };

/* A call through a pointer may lead anywhere. */
static bool leads_to_cycle(Map *states, IrValue function) {
    static char open, done;
    if (map_get(states, function)) return map_get(states, function) == &open;
    map_put(states, function, &open);
    FOR_INSTRUCTIONS (call, function)
        if (calls_module_function(call) &&
            (!callee_of(call) || leads_to_cycle(states, callee_of(call))))
            return true;
    map_put(states, function, &done);
    return false;
}

bool may_recurse(Job *job) {
    Map states = {.arena = job->arena};
    FOR_BODIES (function, job->module)
        if (leads_to_cycle(&states, function)) return true;
    return false;
}

static uint64_t frame_bytes(Job *job, IrValue function) {
    uint64_t bytes = USUAL_FRAME_BYTES;
    FOR_INSTRUCTIONS (local, function) {
        if (opcode_of(local) == IR_ALLOCA) bytes += local_size(job, local);
        if (calls_named(local, "gj.scope."))
            bytes += OBJECTS_ALIGNMENT + sizeof(uint64_t) * llvm.GetNumArgOperands(local);
    }
    return bytes;
}

static bool calls_driver(Job *job) {
    return find_function(job, "vprintf") || find_function(job, "malloc") ||
           find_function(job, "free");
}

#define MAY_REPEAT UINT64_MAX

/* The frames from the entry down to this one, if no recursion can lead here. */
static uint64_t fixed_depth(Job *job, Map *depths, IrValue function) {
    if (is_entry(function)) return 0;
    uint64_t *depth = map_get(depths, function), deepest = 0;
    if (depth) return *depth;
    map_put(depths, function, depth = NEW(job->arena, uint64_t, 1));
    *depth = MAY_REPEAT;
    if (has_address_taken(function)) return *depth;
    Values calls = calls_to(job, function);
    for (size_t i = 0; i < calls.count; i++)
        deepest = max_size(deepest, fixed_depth(job, depths, function_of(calls.items[i])));
    if (deepest != MAY_REPEAT) *depth = deepest + frame_bytes(job, function);
    return *depth;
}

/* After the last check that passes, there must still be room for any frame, and for the report. */
void reserve_stack(Job *job) {
    uint64_t of_entry = 0, of_callee = 0, fixed = 0;
    Map depths = {.arena = job->arena};
    FOR_BODIES (function, job->module) {
        uint64_t depth = after_prefix(name_of(function), "gj.")
                             ? MAY_REPEAT
                             : fixed_depth(job, &depths, function);
        uint64_t *largest = is_entry(function) ? &of_entry : &of_callee;
        if (depth != MAY_REPEAT) fixed = max_size(fixed, depth);
        *largest = max_size(*largest, frame_bytes(job, function));
    }
    job->notes->stack_limit = job->request->stack_bytes + fixed;
    job->code->stack_bytes = job->notes->stack_limit + SPARE_STACK_BYTES + 2 * of_callee + of_entry;
    if (calls_driver(job)) job->code->stack_bytes += PRINTF_STACK_BYTES;
}

static IrValue build_has_room(Job *job) {
    if (!job->target->measures_stack)
        return llvm.BuildICmp(job->builder, IR_SGT, build_call(job, "gj.stack", job->i64, NULL, 0),
                              const_i64(job, 0), "");
    IrValue used = llvm.BuildSub(job->builder, build_call(job, "gj.frame", job->i32, NULL, 0),
                                 build_local_address(job, build_local(job, job->i8)), "");
    return llvm.BuildICmp(job->builder, IR_SLT, used,
                          const_i32(job, (int64_t)job->notes->stack_limit), "");
}

void check_stack(Checker *c) {
    Job *job = c->job;
    Values calls = {0};
    if (c->kernel) return;
    Graph graph = graph_of(job, c->function);
    Map checked = {.arena = job->arena}; /* the answer is the same for all calls */
    for (size_t i = 0; i < graph.order.count; i++) {
        Node *node = graph.order.items[i];
        if (node->dominator && map_get(&checked, node->dominator)) map_add(&checked, node);
        FOR_IN_BLOCK (call, node->block)
            if (calls_users_function(call) && map_add(&checked, node))
                PUSH(job->arena, calls, call);
    }
    for (size_t i = 0; i < calls.count; i++) {
        build_before(job, calls.items[i]);
        add_check(c, calls.items[i], build_has_room(job), (Site){.kind = SITE_STACK},
                  VALUES(const_i64(job, (int64_t)job->request->stack_bytes)));
    }
}

static IrValue use_stack(Job *job, IrValue call, IrValue left) {
    if (is_entry(function_of(call))) return left;
    return llvm.BuildSub(job->builder, left,
                         const_i64(job, (int64_t)frame_bytes(job, function_of(call))), "");
}

void finish_stack_checks(Job *job) {
    Values starts = pass_hidden(job, "gj.stack", use_stack);
    for (size_t i = 0; i < starts.count; i++)
        replace_instruction(starts.items[i], const_i64(job, (int64_t)job->notes->stack_limit));
}
