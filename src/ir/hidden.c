/* Hidden parameters: how a value that only a kernel's entry knows reaches every function. A
 * global variable would do it more simply, but launches on two streams would race for it. */
#include "ir.h"

static IrType with_extra_params(Job *job, IrType function_type, IrType extra, unsigned more) {
    unsigned count = llvm.CountParamTypes(function_type);
    IrType *types = NEW(job->arena, IrType, count + more);
    llvm.GetParamTypes(function_type, types);
    for (unsigned i = 0; i < more; i++) types[count + i] = extra;
    return llvm.FunctionType(llvm.GetReturnType(function_type), types, count + more, false);
}

/* A function's type cannot change, so its blocks move to a new one. */
IrValue retype_function(Job *job, IrValue old, IrType type) {
    const char *name = format(job->arena, "%s", name_of(old));
    set_name(old, "");
    IrValue function = llvm.AddFunction(job->module, name, type);
    llvm.SetLinkage(function, llvm.GetLinkage(old));
    copy_attributes(job, function, old, IR_FUNCTION_INDEX);
    if (llvm.GetReturnType(type) == llvm.GetReturnType(llvm.GlobalGetValueType(old)))
        copy_attributes(job, function, old, 0);
    for (unsigned i = 0; i < llvm.CountParams(old); i++) {
        IrValue param = llvm.GetParam(function, i), old_param = llvm.GetParam(old, i);
        if (llvm.TypeOf(param) != llvm.TypeOf(old_param)) continue;
        copy_attributes(job, function, old, i + 1);
        set_name(param, name_of(old_param));
        llvm.ReplaceAllUsesWith(old_param, param);
    }
    FOR_BLOCKS (block, old) {
        llvm.RemoveBasicBlockFromParent(block);
        llvm.AppendExistingBasicBlock(function, block);
    }
    llvm.ReplaceAllUsesWith(old, function);
    llvm.DeleteFunction(old);
    return function;
}

IrValue build_retyped_call(Job *job, IrValue old, IrType type, Values args) {
    IrValue call = llvm.BuildCall2(job->builder, type, llvm.GetCalledValue(old), args.items,
                                   (unsigned)args.count, "");
    llvm.InstructionSetDebugLoc(call, llvm.InstructionGetDebugLoc(old));
    copy_attributes(job, call, old, IR_FUNCTION_INDEX);
    if (llvm.TypeOf(call) == llvm.TypeOf(old)) copy_attributes(job, call, old, 0);
    for (unsigned i = 0; i < llvm.GetNumArgOperands(old); i++)
        if (llvm.TypeOf(args.items[i]) == llvm.TypeOf(llvm.GetOperand(old, i)))
            copy_attributes(job, call, old, i + 1);
    return call;
}

IrValue add_params(Job *job, IrValue function, IrType type, unsigned count) {
    return retype_function(job, function,
                           with_extra_params(job, llvm.GlobalGetValueType(function), type, count));
}

static void add_argument(Job *job, IrValue call, IrValue extra) {
    Values args = arguments_of(job, call);
    PUSH(job->arena, args, extra);
    IrType type = with_extra_params(job, llvm.GetCalledFunctionType(call), llvm.TypeOf(extra), 1);
    replace_instruction(call, build_retyped_call(job, call, type, args));
}

bool calls_module_function(IrValue instruction) {
    if (!llvm.IsACallInst(instruction)) return false;
    IrValue callee = llvm.GetCalledValue(instruction);
    return llvm.IsAFunction(callee) ? !llvm.IsDeclaration(callee) : !llvm.IsAInlineAsm(callee);
}

bool calls_users_function(IrValue instruction) {
    return calls_module_function(instruction) && !calls_named(instruction, "gj.");
}

static bool is_used_outside_entries(IrValue placeholder) {
    FOR_USERS (call, placeholder)
        if (!is_entry(function_of(call))) return true;
    return false;
}

static void forward_in(Job *job, IrValue function, IrValue placeholder, Forward forward) {
    IrType type = llvm.GlobalGetValueType(placeholder);
    FOR_INSTRUCTIONS (call, function) {
        if (!calls_module_function(call)) continue;
        build_before(job, call);
        IrValue own = llvm.BuildCall2(job->builder, type, placeholder, NULL, 0, "");
        add_argument(job, call, forward ? forward(job, call, own) : own);
    }
}

/* Turns calls of the placeholder into a last parameter, which each call passes on, through
 * `forward` unless that is NULL. Returns the calls in entries, for the caller to replace. */
Values pass_hidden(Job *job, const char *placeholder_name, Forward forward) {
    IrValue placeholder = find_function(job, placeholder_name);
    if (!placeholder || !is_used_outside_entries(placeholder)) return calls_to(job, placeholder);
    Values inner = {0}, remaining = {0};
    FOR_BODIES (function, job->module) {
        forward_in(job, function, placeholder, forward);
        if (!is_entry(function)) PUSH(job->arena, inner, function);
    }
    for (size_t i = 0; i < inner.count; i++)
        add_params(job, inner.items[i], llvm.GetReturnType(llvm.GlobalGetValueType(placeholder)),
                   1);
    Values calls = calls_to(job, placeholder);
    for (size_t i = 0; i < calls.count; i++) {
        IrValue function = function_of(calls.items[i]);
        if (is_entry(function))
            PUSH(job->arena, remaining, calls.items[i]);
        else
            replace_instruction(calls.items[i], llvm.GetLastParam(function));
    }
    return remaining;
}
