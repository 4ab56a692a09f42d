/* A thread ends, or stops to wait, by returning from every function that it is in. The worker's
 * state says so, and each caller on the way out looks at it. */
#include "simt.h"

/* In a set of functions, stands for whichever one a pointer may lead to. */
static char any_function;

bool may_call(const Map *functions, IrValue instruction) {
    if (!llvm.IsACallInst(instruction)) return false;
    IrValue callee = callee_of(instruction);
    return map_get(functions, callee ? (void *)callee : &any_function) != NULL;
}

static bool calls_any(const Map *functions, IrValue function) {
    FOR_INSTRUCTIONS (instruction, function)
        if (may_call(functions, instruction)) return true;
    return false;
}

/* The named function and all that lead to it. */
static Map functions_reaching(Job *job, const char *name) {
    Map reaching = {.arena = job->arena};
    bool grew = find_function(job, name) && map_add(&reaching, find_function(job, name));
    while (grew) {
        grew = false;
        FOR_BODIES (function, job->module) {
            if (map_get(&reaching, function) || !calls_any(&reaching, function)) continue;
            grew = map_add(&reaching, function);
            if (has_address_taken(function)) map_add(&reaching, &any_function);
        }
    }
    return reaching;
}

void build_leave(Job *job, IrValue function) {
    IrType type = llvm.GetReturnType(llvm.GlobalGetValueType(function));
    clear_attributes(job, function, 0); /* such as nonnull */
    if (type == job->void_type)
        llvm.BuildRetVoid(job->builder);
    else
        llvm.BuildRet(job->builder, llvm.ConstNull(type));
}

static void build_set_state(Job *job, ThreadState state) {
    build_call(job, "gj.set_state", job->void_type, VALUES(const_i32(job, state)));
}

/* The optimiser has left nothing but `unreachable` after the call. */
static void lower_exit(Job *job, IrValue call) {
    IrValue function = function_of(call), unreachable = llvm.GetNextInstruction(call);
    build_before(job, call);
    if (!is_entry(function)) build_set_state(job, THREAD_ENDED);
    build_leave(job, function);
    llvm.InstructionEraseFromParent(unreachable);
    llvm.InstructionEraseFromParent(call);
}

static void follow_callee_out(Job *job, IrValue call) {
    IrValue function = function_of(call), next = llvm.GetNextInstruction(call);
    clear_attributes(job, call, 0);
    llvm.SetTailCall(call, false);
    build_before(job, call);
    if (is_entry(function)) build_set_state(job, THREAD_RUNNING);
    IrBlock leave = add_block(job, function, "leave");
    build_at_end(job, leave);
    build_leave(job, function);
    build_at_end(job, split_before(job, next));
    llvm.BuildCondBr(job->builder, build_call(job, "gj.has_left", job->i1, NULL, 0), leave,
                     llvm.GetInstructionParent(next));
}

Map lower_leaving(Job *job) {
    Map ending = functions_reaching(job, "gj.exit"), yielding = functions_reaching(job, "gj.yield");
    Values exits = calls_to(job, find_function(job, "gj.exit")), calls = {0};
    FOR_BODIES (function, job->module)
        FOR_INSTRUCTIONS (call, function)
            if (calls_module_function(call) &&
                (may_call(&ending, call) || may_call(&yielding, call)))
                PUSH(job->arena, calls, call);
    for (size_t i = 0; i < calls.count; i++) follow_callee_out(job, calls.items[i]);
    for (size_t i = 0; i < exits.count; i++) lower_exit(job, exits.items[i]);
    return yielding;
}
