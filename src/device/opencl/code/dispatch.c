/* An access whose pointer may be in several spaces branches on its address, and is done in one. */
#include "steps.h"

static IrValue build_access_in(Job *job, IrValue access, unsigned space) {
    static const unsigned numbers[] = {[MAY_BE_GLOBAL] = SPACE_GLOBAL,
                                       [MAY_BE_SHARED] = SPACE_SHARED,
                                       [MAY_BE_PRIVATE] = SPACE_LOCAL};
    IrValue address =
        llvm.BuildPointerCast(job->builder, address_of(access),
                              llvm.PointerTypeInContext(job->context, numbers[space]), "");
    IrValue copy = llvm.InstructionClone(access);
    llvm.InsertIntoBuilderWithName(job->builder, copy, "");
    llvm.SetOperand(copy, opcode_of(access) == IR_STORE, address);
    return copy;
}

static void dispatch_access(Job *job, IrValue access, unsigned spaces) {
    IrBuilder b = job->builder;
    IrValue function = function_of(access);
    gather_locals(job, function);
    IrBlock asking = split_before(job, access), end = llvm.GetInstructionParent(access);
    build_before(job, access);
    IrValue result =
        opcode_of(access) == IR_STORE ? NULL : llvm.BuildPhi(b, llvm.TypeOf(access), "");
    for (unsigned space = MAY_BE_PRIVATE; spaces; space /= 2) {
        if (!(spaces & space)) continue;
        spaces -= space;
        IrBlock own = asking;
        build_at_end(job, asking);
        if (spaces) {
            IrValue top = llvm.BuildLShr(b, llvm.BuildPtrToInt(b, address_of(access), job->i64, ""),
                                         const_i64(job, SPACE_SHIFT), "");
            own = add_block(job, function, "");
            asking = add_block(job, function, "");
            llvm.BuildCondBr(b, llvm.BuildICmp(b, IR_EQ, top, const_i64(job, space / 2), ""), own,
                             asking);
            build_at_end(job, own);
        }
        IrValue copy = build_access_in(job, access, space);
        llvm.BuildBr(b, end);
        if (result) llvm.AddIncoming(result, &copy, &own, 1);
    }
    replace_instruction(access, result);
}

void dispatch_accesses(Job *job) {
    Spaces spaces = find_spaces(job);
    Values accesses = {0};
    LIST(unsigned) sets = {0};
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (access, function) {
            unsigned set = is_memory_access(access) ? spaces_of(&spaces, address_of(access)) : 0;
            if (!(set & (set - 1))) continue;
            bool is_atomic = opcode_of(access) != IR_LOAD && opcode_of(access) != IR_STORE;
            PUSH(job->arena, accesses, access);
            PUSH(job->arena, sets, is_atomic ? set & ~(unsigned)MAY_BE_PRIVATE : set);
        }
    }
    for (size_t i = 0; i < accesses.count; i++)
        dispatch_access(job, accesses.items[i], sets.items[i]);
}
