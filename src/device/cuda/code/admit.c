/* Refuses what PTX cannot express while the module is compiled, and not at its first launch. */
#include "ptx.h"

/* PTX has numbers, and addresses that fill their eight bytes. */
static bool can_be_written(Job *job, IrValue value) {
    IrType type = llvm.TypeOf(value);
    unsigned opcode = opcode_of(value);
    if (llvm.IsAGlobalValue(value) || llvm.IsNull(value) || llvm.IsUndef(value)) return true;
    if (kind_of(type) == IR_VECTOR && llvm.SizeOfTypeInBits(job->layout, scalar_type(type)) % 8)
        return false;
    if (opcode && kind_of(type) != IR_POINTER && (opcode != IR_PTRTOINT || type != job->i64))
        return false;
    for (int i = 0; i < llvm.GetNumOperands(value); i++)
        if (!can_be_written(job, llvm.GetOperand(value, (unsigned)i))) return false;
    return true;
}

static void admit_atomics(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (atomic, function)
        if (opcode_of(atomic) == IR_ATOMIC_RMW && llvm.GetAtomicRMWBinOp(atomic) == IR_RMW_FADD &&
            kind_of(llvm.TypeOf(atomic)) == IR_HALF)
            problem(job, atomic, "atomicAdd on a half needs sm_70, but the target is sm_%d",
                    job->notes->sm);
}

void admit_to_ptx(Job *job) {
    FOR_GLOBALS (variable, job->module)
        if (!llvm.IsDeclaration(variable) && !can_be_written(job, llvm.GetInitializer(variable)))
            stop(job, "PTX cannot express the initial value of %s: %.300s",
                 source_name(job, variable), show_value(job, llvm.GetInitializer(variable)));
    for (size_t i = 0; job->notes->sm < 90 && i < job->program->kernels.count; i++)
        if (job->program->kernels.items[i].cluster[0])
            stop(job, "the clusters of %s need sm_90, but the code is for sm_%d",
                 job->program->kernels.items[i].symbol.plain, job->notes->sm);
    FOR_BODIES (function, job->module)
        if (job->notes->sm < 70) admit_atomics(job, function);
    if (job->notes->problem_count) raise_problems(job);
    require_libdevice(job);
}
