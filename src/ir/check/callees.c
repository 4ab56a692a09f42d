/* A call through a pointer must reach a function of its type, among those whose address is taken.
 */
#include "check.h"

/* NULL if it was inlined after all. */
static IrValue marked_call(IrValue mark) {
    IrValue pointer = llvm.GetOperand(mark, 0), at = llvm.GetNextInstruction(mark);
    while (at && !(llvm.IsACallInst(at) && (llvm.GetCalledValue(at) == pointer ||
                                            llvm.GetCalledValue(at) == derived_from(pointer))))
        at = llvm.GetNextInstruction(at);
    return at;
}

static bool suits(IrValue function, IrValue call) {
    return !call || llvm.GlobalGetValueType(function) == llvm.GetCalledFunctionType(call);
}

bool is_right_callee(IrValue mark) {
    IrValue pointer = llvm.GetOperand(mark, 0);
    return llvm.IsAFunction(pointer) && suits(pointer, marked_call(mark));
}

void check_callee(Checker *c, IrValue mark) {
    Job *job = c->job;
    IrValue pointer = llvm.GetOperand(mark, 0), call = marked_call(mark),
            ok = llvm.ConstNull(job->i1);
    build_before(job, mark);
    FOR_BODIES (function, job->module)
        if (suits(function, call) && has_address_taken(function))
            ok = llvm.BuildOr(job->builder,
                              llvm.BuildICmp(job->builder, IR_EQ, pointer, function, ""), ok, "");
    add_check(c, mark, ok, (Site){.kind = SITE_BAD_CALL}, VALUES(build_address(job, pointer)));
}
