/* Moves shared variables into the memory that a worker lends to its block, and holds kernels
 * to a GPU's limits. */
#include "host.h"

enum { SHARED_ALIGNMENT = 1024 };

static bool is_shared(IrValue variable) { return space_of(variable) == SPACE_SHARED; }

static void move_shared(Job *job, IrValue variable, uint64_t offset) {
    Values users = users_of(job, variable);
    for (size_t i = 0; i < users.count; i++) {
        if (!llvm.IsAInstruction(users.items[i])) continue;
        build_before(job, users.items[i]);
        IrValue address = build_offset(job, build_constant_call(job, "gj.shared"),
                                       const_i64(job, (int64_t)offset));
        mark_pure(job, find_function(job, "gj.shared"));
        replace_instruction(users.items[i], llvm.BuildPointerCast(job->builder, address,
                                                                  llvm.TypeOf(variable), ""));
    }
}

/* Each variable has one place for all kernels, since they may share functions. */
static uint64_t lay_out_shared(Job *job) {
    uint64_t end = 0;
    FOR_BODIES (function, job->module) expand_constants(job, function, is_shared);
    FOR_GLOBALS (variable, job->module) {
        if (!is_shared(variable) || llvm.IsDeclaration(variable)) continue;
        end = round_up(end, max_size(variable_alignment(job, variable), 64));
        move_shared(job, variable, end);
        end += variable_bytes(job, variable);
    }
    end = round_up(end, SHARED_ALIGNMENT);
    FOR_GLOBALS (variable, job->module)
        if (is_shared(variable) && llvm.IsDeclaration(variable)) move_shared(job, variable, end);
    return end;
}

void place_variables(Job *job) {
    KernelPlan *plans = job->notes->own = NEW(job->arena, KernelPlan, job->notes->entries.count);
    FOR_GLOBALS (variable, job->module) /* gj_copy must not meet a read-only page */
        if (!is_local(variable)) llvm.SetGlobalConstant(variable, false);
    for (size_t i = 0; i < job->notes->entries.count; i++)
        plans[i].static_shared_bytes = limit_memory(job, &job->notes->entries.items[i]);
    uint64_t end = lay_out_shared(job);
    for (size_t i = 0; i < job->notes->entries.count; i++) plans[i].dynamic_shared_start = end;
}
