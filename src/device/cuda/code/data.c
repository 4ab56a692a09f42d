/* Initial values and struct arguments, in forms that LLVM writes correctly as PTX. */
#include "ptx.h"

/* LLVM would declare a variable of two bits as .u2. */
static void widen_odd_integer(Job *job, IrValue variable) {
    IrValue value = llvm.GetInitializer(variable);
    if (kind_of(llvm.TypeOf(value)) != IR_INTEGER || size_of(job, llvm.TypeOf(value)) > 8) return;
    IrType whole =
        llvm.IntTypeInContext(job->context, 8 * (unsigned)size_of(job, llvm.TypeOf(value)));
    if (whole == llvm.TypeOf(value)) return;
    const char *name = format(job->arena, "%s", name_of(variable));
    set_name(variable, "");
    IrValue wider = llvm.AddGlobalInAddressSpace(job->module, whole, name, space_of(variable));
    llvm.SetInitializer(wider, !is_small_constant(value)
                                   ? llvm.GetUndef(whole)
                                   : llvm.ConstInt(whole, llvm.ConstIntGetZExtValue(value), false));
    llvm.SetLinkage(wider, llvm.GetLinkage(variable));
    llvm.SetGlobalConstant(wider, llvm.IsGlobalConstant(variable));
    llvm.SetAlignment(wider, llvm.GetAlignment(variable));
    llvm.ReplaceAllUsesWith(variable, wider);
    llvm.DeleteGlobal(variable);
}

/* LLVM before 22 copies a struct by its members, and so loses what a union has in their gaps. */
static void pass_whole_structs(Job *job, IrValue holder, unsigned count) {
    for (unsigned i = 1; i <= count; i++) {
        IrAttribute byval = get_attribute(holder, i, "byval");
        if (!byval) continue;
        IrType type = llvm.GetTypeAttributeValue(byval);
        unsigned align = llvm.ABIAlignmentOfType(job->layout, type),
                 unit = (unsigned)min_size(align, 8);
        if (!get_attribute(holder, i, "align")) add_attribute(job, holder, i, "align", align);
        remove_attribute(holder, i, "byval");
        add_type_attribute(job, holder, i, "byval",
                           llvm.ArrayType(llvm.IntTypeInContext(job->context, 8 * unit),
                                          (unsigned)size_of(job, type) / unit));
    }
}

void lay_out_data(Job *job) {
    FOR_GLOBALS (variable, job->module)
        if (!llvm.IsDeclaration(variable)) widen_odd_integer(job, variable);
    FOR_BODIES (function, job->module) {
        if (!is_entry(function)) pass_whole_structs(job, function, llvm.CountParams(function));
        FOR_INSTRUCTIONS (call, function)
            if (calls_module_function(call))
                pass_whole_structs(job, call, llvm.GetNumArgOperands(call));
    }
}
