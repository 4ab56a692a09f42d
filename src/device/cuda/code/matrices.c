/* Two things that LLVM does not do for the llvm.nvvm.wmma intrinsics. */
#include "ptx.h"

static Values matrix_calls(Job *job) {
    Values all = {0};
    FOR_FUNCTIONS (function, job->module) {
        if (!after_prefix(name_of(function), "llvm.nvvm.wmma.")) continue;
        Values calls = calls_to(job, function);
        for (size_t i = 0; i < calls.count; i++) PUSH(job->arena, all, calls.items[i]);
    }
    return all;
}

/* Else one could be moved into a branch that only some lanes take. */
void keep_matrices_convergent(Job *job) {
    Values calls = matrix_calls(job);
    for (size_t i = 0; i < calls.count; i++) add_flag(job, calls.items[i], "convergent");
}

/* The assembler has faster instructions for memory that it knows to be shared or global. */
void place_matrices(Job *job) {
    Values calls = matrix_calls(job);
    for (size_t i = 0; i < calls.count; i++) {
        IrValue call = calls.items[i];
        const char *name = name_of(callee_of(call));
        Values args = arguments_of(job, call);
        unsigned space = ends_with(name, ".p0") ? known_space(job, *args.items) : SPACE_GENERIC;
        if (space != SPACE_SHARED && space != SPACE_GLOBAL) continue;
        build_before(job, call);
        *args.items = llvm.BuildPointerCast(job->builder, *args.items,
                                            llvm.PointerTypeInContext(job->context, space), "");
        name = format(job->arena, "%.*s%u", (int)strlen(name) - 1, name, space);
        IrValue placed = build_call(job, name, llvm.TypeOf(call), args.items, args.count);
        add_flag(job, placed, "convergent");
        replace_instruction(call, placed);
    }
}
