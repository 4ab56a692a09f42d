/* When a launch's proof fails, the module is compiled again with those checks. That variant is a
 * second image, which must use the first one's variables. */
#include "check.h"

static bool is_changeable(IrValue variable) {
    return space_of(variable) != SPACE_SHARED && !llvm.IsDeclaration(variable) &&
           !is_local(variable);
}

static bool is_only_cast(IrValue variable) {
    FOR_USERS (user, variable)
        if (opcode_of(user) != IR_ADDRSPACECAST) return false;
    return true;
}

/* One image cannot call the other's functions, or reach its constant memory as such. */
bool can_have_variants(Job *job) {
    FOR_BODIES (function, job->module)
        if (has_address_taken(function)) return false;
    FOR_GLOBALS (variable, job->module)
        if (is_changeable(variable) && space_of(variable) == SPACE_CONSTANT &&
            !is_only_cast(variable))
            return false;
    return true;
}

void share_variables(Job *job) {
    for (size_t i = 0; i < job->program->globals.count; i++) {
        IrValue variable =
            llvm.GetNamedGlobal(job->module, job->program->globals.items[i].symbol.inside);
        IrValue address = const_i64(job, (intptr_t)job->request->addresses[i]);
        Values casts = space_of(variable) == SPACE_CONSTANT ? users_of(job, variable) : (Values){0};
        for (size_t u = 0; u < casts.count; u++)
            llvm.ReplaceAllUsesWith(casts.items[u], llvm.ConstIntToPtr(address, job->ptr));
        if (!casts.count)
            llvm.ReplaceAllUsesWith(variable, llvm.ConstIntToPtr(address, llvm.TypeOf(variable)));
        llvm.SetLinkage(variable, IR_INTERNAL_LINKAGE);
    }
    job->program->globals.count = 0;
}
