/* Spells every memory ordering as a relaxed access between PTX fences. Depending on its version,
 * LLVM would abort on a stronger ordering or drop it. */
#include "ptx.h"

static bool is_in_shared_memory(IrValue pointer) {
    while (opcode_of(pointer) == IR_GETELEMENTPTR || opcode_of(pointer) == IR_ADDRSPACECAST)
        pointer = llvm.GetOperand(pointer, 0);
    return space_of(pointer) == SPACE_SHARED;
}

static const char *fence_for(Job *job, IrValue access) {
    const char *scope = scope_of(job, access);
    if (opcode_of(access) != IR_FENCE && is_in_shared_memory(address_of(access))) scope = "cta";
    return format(job->arena, "llvm.nvvm.membar.%s", equal(scope, "gpu") ? "gl" : scope);
}

/* CUDA's atomicAdd and its kin are relaxed and have the device's scope, though clang marks them
 * seq_cst and gives them none. */
bool is_cuda_atomic(Job *job, IrValue access) {
    Frames frames = frames_of(job, access);
    return frames.count && ends_with(frames.items[0].file, "__clang_cuda_device_functions.h");
}

static unsigned ordering_of(IrValue access) {
    if (opcode_of(access) != IR_CMPXCHG) return llvm.GetOrdering(access);
    unsigned success = llvm.GetCmpXchgSuccessOrdering(access);
    unsigned failure = llvm.GetCmpXchgFailureOrdering(access);
    return failure == IR_RELAXED || failure == success ? success : IR_SEQUENTIAL;
}

/* Before LLVM 18 the ordering of an atomicrmw cannot be set, and the back end ignores it. */
static void relax(IrValue access) {
    if (opcode_of(access) == IR_CMPXCHG) {
        llvm.SetCmpXchgSuccessOrdering(access, IR_RELAXED);
        llvm.SetCmpXchgFailureOrdering(access, IR_RELAXED);
    } else if (opcode_of(access) != IR_ATOMIC_RMW || llvm.version >= 18) {
        llvm.SetOrdering(access, IR_RELAXED);
    }
}

static void add_fence(Job *job, const char *fence, IrValue before) {
    build_before(job, before);
    build_call(job, fence, job->void_type, NULL, 0);
}

static void lower_access(Job *job, IrValue access) {
    unsigned ordering = ordering_of(access);
    if (ordering == IR_NOT_ATOMIC) return;
    relax(access);
    /* Our front end has only relaxed atomics, but LLVM makes atomicInc seq_cst as it reads it. */
    if (ordering <= IR_RELAXED || job->request->is_ours || is_cuda_atomic(job, access)) return;
    const char *fence = fence_for(job, access);
    if (ordering != IR_ACQUIRE) add_fence(job, fence, access);
    if (ordering != IR_RELEASE) add_fence(job, fence, llvm.GetNextInstruction(access));
}

void lower_orderings(Job *job) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (instruction, function) {
            if (is_memory_access(instruction)) {
                lower_access(job, instruction);
            } else if (opcode_of(instruction) == IR_FENCE) {
                add_fence(job, fence_for(job, instruction), instruction);
                llvm.InstructionEraseFromParent(instruction);
            }
        }
    }
}
