/* Stops runaway recursion. A hidden parameter says how much stack is left: on a GPU, as the lowest
 * address that a frame may have, and on the CPU as a count of what a GPU's frames would take. */
#include "check.h"

enum { USUAL_FRAME_BYTES = 48, SPARE_STACK_BYTES = 3072 };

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
    FOR_INSTRUCTIONS (local, function)
        if (opcode_of(local) == IR_ALLOCA) bytes += local_size(job, local);
    return bytes;
}

/* After the last check that passes, there must still be room for any frame, and for the report. */
void reserve_stack(Job *job) {
    uint64_t of_entry = 0, of_callee = 0;
    FOR_BODIES (function, job->module) {
        uint64_t *largest = is_entry(function) ? &of_entry : &of_callee;
        *largest = max_size(*largest, frame_bytes(job, function));
    }
    job->code->stack_bytes =
        job->request->stack_bytes + SPARE_STACK_BYTES + 2 * of_callee + of_entry;
}

static IrValue build_frame_address(Job *job) {
    return llvm.BuildPtrToInt(job->builder, build_local(job, job->i8), job->i64, "");
}

void check_stack(Checker *c) {
    Job *job = c->job;
    Values calls = {0};
    FOR_INSTRUCTIONS (call, c->function)
        if (!c->kernel && calls_users_function(call)) PUSH(job->arena, calls, call);
    for (size_t i = 0; i < calls.count; i++) {
        build_before(job, calls.items[i]);
        IrValue left = build_call(job, "gj.stack", job->i64, NULL, 0);
        if (job->target->measures_stack)
            left = llvm.BuildSub(job->builder, build_frame_address(job), left, "");
        IrValue ok = llvm.BuildICmp(job->builder, IR_SGT, left, const_i64(job, 0), "");
        add_check(c, calls.items[i], ok, (Site){.kind = SITE_STACK},
                  VALUES(const_i64(job, (int64_t)job->request->stack_bytes)));
    }
}

static IrValue use_stack(Job *job, IrValue call, IrValue left) {
    if (job->target->measures_stack || is_entry(function_of(call))) return left;
    return llvm.BuildSub(job->builder, left,
                         const_i64(job, (int64_t)frame_bytes(job, function_of(call))), "");
}

void finish_stack_checks(Job *job) {
    Values starts = pass_hidden(job, "gj.stack", use_stack);
    for (size_t i = 0; i < starts.count; i++) {
        IrValue budget = const_i64(job, (int64_t)job->request->stack_bytes);
        build_before(job, starts.items[i]);
        if (job->target->measures_stack)
            budget = llvm.BuildSub(job->builder, build_frame_address(job), budget, "");
        replace_instruction(starts.items[i], budget);
    }
}
