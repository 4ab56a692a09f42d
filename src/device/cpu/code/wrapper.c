/* Gives every kernel the one signature that the workers call, and a plan that tells them how. */
#include "host.h"

static IrValue load_argument(Job *job, IrValue entry, unsigned index, IrValue address) {
    if (get_attribute(entry, index + 1, "byval")) return address;
    return llvm.BuildLoad2(job->builder, llvm.TypeOf(llvm.GetParam(entry, index)), address, "");
}

static IrValue wrap_entry(Job *job, IrValue entry, const Kernel *kernel) {
    const char *name = format(job->arena, "run.%s", kernel->symbol.inside);
    IrValue run = llvm.AddFunction(job->module, name, signature_type(job, "vppp"));
    add_flag(job, run, "nounwind");
    add_attribute(job, run, RUN_ARGUMENTS + 1, "noalias", 0);
    add_attribute(job, run, RUN_LOCALS + 1, "noalias", 0);
    build_at_end(job, add_block(job, run, "entry"));
    unsigned count = llvm.CountParams(entry);
    IrValue *args = NEW(job->arena, IrValue, count);
    for (unsigned i = 0; i < count; i++) {
        IrValue offset = const_i64(job, (int64_t)argument_offset(kernel, i));
        args[i] = load_argument(job, entry, i,
                                build_offset(job, llvm.GetParam(run, RUN_ARGUMENTS), offset));
    }
    llvm.BuildCall2(job->builder, llvm.GlobalGetValueType(entry), entry, args, count, "");
    llvm.BuildRetVoid(job->builder);
    set_name(entry, ""); /* a kernel may have the name of a function in libm */
    llvm.SetLinkage(entry, IR_INTERNAL_LINKAGE);
    add_flag(job, entry, "alwaysinline");
    return run;
}

void wrap_entries(Job *job) {
    for (size_t i = 0; i < job->notes->entries.count; i++) {
        Entry *entry = &job->notes->entries.items[i];
        entry->function = wrap_entry(job, entry->function, kernel_of_entry(job, entry));
    }
}

static void publish_plan(Job *job, const Entry *entry, const KernelPlan *plan) {
    const char *name = kernel_of_entry(job, entry)->symbol.inside;
    IrValue bytes = llvm.ConstStringInContext(job->context, (const char *)plan, sizeof *plan, true);
    IrValue global =
        llvm.AddGlobal(job->module, llvm.TypeOf(bytes), format(job->arena, "plan.%s", name));
    llvm.SetInitializer(global, bytes);
    llvm.SetGlobalConstant(global, true);
}

void publish_plans(Job *job) {
    const KernelPlan *plans = job->notes->own;
    for (size_t i = 0; i < job->notes->entries.count; i++)
        publish_plan(job, &job->notes->entries.items[i], &plans[i]);
}
