/* OpenCL has no instruction that ends a thread. So a function of the runtime that may do so returns
 * whether it has, and each kernel gets one block that returns. */
#include "steps.h"

static bool may_exit(IrValue function) {
    FOR_INSTRUCTIONS (call, function)
        if (calls_named(call, "gj.exit")) return true;
    return false;
}

static void end_with(Job *job, IrValue end, IrValue result, IrBlock exit) {
    IrValue before = llvm.GetPreviousInstruction(end);
    if (before && calls_named(before, "gj.exit")) llvm.InstructionEraseFromParent(before);
    build_before(job, end);
    replace_instruction(end, exit ? llvm.BuildBr(job->builder, exit)
                                  : llvm.BuildRet(job->builder, result));
}

static bool ends_function(IrValue instruction) {
    return opcode_of(instruction) == IR_RET || opcode_of(instruction) == IR_UNREACHABLE;
}

/* Each such function has no result of its own. Its callers then exit themselves. */
static void return_whether_ended(Job *job, IrValue function) {
    IrType *params = NEW(job->arena, IrType, llvm.CountParams(function));
    llvm.GetParamTypes(llvm.GlobalGetValueType(function), params);
    IrType type = llvm.FunctionType(job->i1, params, llvm.CountParams(function), false);
    Values calls = calls_to(job, function);
    function = retype_function(job, function, type);
    clear_attributes(job, function, IR_FUNCTION_INDEX);
    add_flag(job, function, "noinline");
    FOR_INSTRUCTIONS (end, function)
        if (ends_function(end))
            end_with(job, end, llvm.ConstInt(job->i1, opcode_of(end) != IR_RET, false), NULL);
    for (size_t i = 0; i < calls.count; i++) {
        IrValue old = calls.items[i];
        build_before(job, old);
        IrValue has_ended = build_retyped_call(job, old, type, arguments_of(job, old));
        clear_attributes(job, has_ended, IR_FUNCTION_INDEX);
        build_aside(job, old, llvm.BuildNot(job->builder, has_ended, ""));
        IrValue branch = llvm.GetBasicBlockTerminator(llvm.GetInsertBlock(job->builder));
        build_call(job, "gj.exit", job->void_type, NULL, 0);
        replace_instruction(branch, llvm.BuildUnreachable(job->builder));
        llvm.InstructionEraseFromParent(old);
    }
}

void return_at_exits(Job *job) {
    for (bool changed = true; changed;) {
        changed = false;
        FOR_BODIES (function, job->module) {
            if (is_entry(function) || !may_exit(function)) continue;
            return_whether_ended(job, function);
            changed = true;
        }
    }
    for (size_t i = 0; i < job->notes->entries.count; i++) {
        IrValue function = job->notes->entries.items[i].function;
        IrBlock exit = add_block(job, function, "exit");
        FOR_INSTRUCTIONS (end, function)
            if (ends_function(end)) end_with(job, end, NULL, exit);
        build_at_end(job, exit);
        llvm.BuildRetVoid(job->builder);
    }
}
