/* The placeholders that simt.h lists, and their end as accesses to the Worker. */
#include "simt.h"

static const char *const runtime_cpu[] = {
#include "runtime_cpu.inc"
    NULL};

static const char *const worker_runtime[] = {
#include "runtime_worker.inc"
    NULL};

IrValue build_read(Job *job, Word word) {
    return build_call(job, "gj.read", job->i32, VALUES(const_i32(job, word)));
}

IrValue build_constant_call(Job *job, const char *name) {
    return build_call(job, name, job->ptr, NULL, 0);
}

IrValue build_yield(Job *job, ThreadState state) {
    IrValue call = build_call(job, "gj.yield", job->void_type, VALUES(const_i32(job, state)));
    add_flag(job, callee_of(call), "convergent");
    add_flag(job, callee_of(call), "nounwind");
    return call;
}

int word_read_by(IrValue instruction) {
    if (!calls_named(instruction, "gj.read")) return -1;
    return (int)llvm.ConstIntGetZExtValue(llvm.GetOperand(instruction, 0));
}

bool is_barrier(IrValue instruction) {
    return calls_named(instruction, "gj.yield") &&
           llvm.ConstIntGetZExtValue(llvm.GetOperand(instruction, 0)) == THREAD_AT_BARRIER;
}

/* These do not change while a function runs, but LLVM could not tell that of a load. */
void gather_reads(Job *job, IrValue function) {
    IrValue found[WORD_COUNT + 2] = {0};
    FOR_INSTRUCTIONS (call, function) {
        int index = calls_named(call, "gj.shared")   ? WORD_COUNT
                    : calls_named(call, "gj.worker") ? WORD_COUNT + 1
                                                     : word_read_by(call);
        if (index < 0) continue;
        if (found[index])
            replace_instruction(call, found[index]);
        else
            move_before(job, found[index] = call, first_instruction(function));
    }
}

void link_cpu_runtime(Job *job) {
    static const char *const constant[] = {"gj.read", "gj.shared", "gj.worker"};
    link_pieces(job, runtime_cpu);
    for (size_t i = 0; i < COUNT_OF(constant); i++)
        if (find_function(job, constant[i])) mark_pure(job, find_function(job, constant[i]));
}

void lower_placeholders(Job *job) {
    FOR_BODIES (function, job->module) gather_reads(job, function);
    link_pieces(job, worker_runtime);
    run_passes(job, "always-inline,globaldce");
    Values calls = pass_hidden(job, "gj.worker", NULL);
    for (size_t i = 0; i < calls.count; i++)
        replace_instruction(calls.items[i], llvm.GetParam(function_of(calls.items[i]), RUN_WORKER));
}
