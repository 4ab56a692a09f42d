/* Gives instructions the meaning that they have on a GPU, where the host's would be harsher, and
 * drops the hints that would be wrong once threads take turns. */
#include "host.h"

/* An atomic sum of floats flushes subnormals to zero, except in shared memory. */
static void flush_atomic_sum(Job *job, IrValue sum) {
    Values origins = origins_of(job, address_of(sum));
    size_t shared = 0;
    for (size_t i = 0; i < origins.count; i++) shared += space_of(origins.items[i]) == SPACE_SHARED;
    if (shared == origins.count) return;
    IrValue address = llvm.BuildPointerCast(job->builder, address_of(sum), job->ptr, "");
    replace_instruction(sum, build_call(job, "gj.add_flushing", job->f32,
                                        VALUES(address, llvm.GetOperand(sum, 1))));
}

static void drop_metadata(Job *job, IrValue instruction, const char *name) {
    llvm.SetMetadata(instruction, metadata_kind(job, name), NULL);
}

static void tame_instruction(Job *job, IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    build_before(job, instruction);
    if (is_division(instruction) && !job->request->unchecked) {
        define_division(job, instruction); /* lockstep may do one whose threads have all failed */
    } else if (opcode == IR_ATOMIC_RMW && llvm.TypeOf(instruction) == job->f32 &&
               llvm.GetAtomicRMWBinOp(instruction) == IR_RMW_FADD) {
        flush_atomic_sum(job, instruction);
    } else if (calls_named(instruction, "llvm.lifetime.") ||
               calls_named(instruction, "llvm.assume") ||
               calls_named(instruction, "llvm.experimental.noalias.")) {
        llvm.InstructionEraseFromParent(instruction);
    } else if (is_memory_access(instruction) || opcode == IR_CALL) {
        /* __restrict__ is one thread's promise; another may write the same memory. */
        drop_metadata(job, instruction, "alias.scope");
        drop_metadata(job, instruction, "noalias");
    }
}

void tame_instructions(Job *job) {
    FOR_BODIES (function, job->module) {
        for (unsigned i = 1; !is_entry(function) && i <= llvm.CountParams(function); i++)
            remove_attribute(function, i, "noalias");
        FOR_INSTRUCTIONS (instruction, function) tame_instruction(job, instruction);
    }
}
