/* What each kernel reaches: how much memory, and which of the module's variables. */
#include "ir.h"

uint64_t variable_bytes(Job *job, IrValue variable) {
    return size_of(job, llvm.GlobalGetValueType(variable));
}

size_t variable_alignment(Job *job, IrValue variable) {
    return max_size(llvm.GetAlignment(variable),
                    llvm.ABIAlignmentOfType(job->layout, llvm.GlobalGetValueType(variable)));
}

Usage usage_of(Job *job, Values globals) {
    Usage usage = {0};
    for (size_t i = 0; i < globals.count; i++) {
        IrValue global = globals.items[i];
        uint64_t local_bytes = 0;
        if (llvm.IsDeclaration(global)) continue;
        if (space_of(global) == SPACE_SHARED)
            usage.shared_bytes = round_up(usage.shared_bytes, variable_alignment(job, global)) +
                                 variable_bytes(job, global);
        if (!llvm.IsAFunction(global)) continue;
        FOR_INSTRUCTIONS (local, global)
            if (opcode_of(local) == IR_ALLOCA) local_bytes += local_size(job, local);
        usage.local_bytes = max_size(usage.local_bytes, local_bytes);
    }
    return usage;
}

void check_limit(Job *job, const char *who, const char *what, uint64_t bytes, int limit) {
    if (bytes > (uint64_t)limit)
        stop(job, "%s uses %" PRIu64 " bytes of %s memory, but a GPU's limit is %d", who, bytes,
             what, limit);
}

uint64_t limit_memory(Job *job, const Entry *entry) {
    const char *name = kernel_of_entry(job, entry)->symbol.plain;
    Usage usage = usage_of(job, globals_reached(job, entry->function));
    check_limit(job, name, "static shared", usage.shared_bytes, MAX_STATIC_SHARED_BYTES);
    check_limit(job, name, "local", usage.local_bytes, MAX_LOCAL_BYTES);
    return usage.shared_bytes;
}

/* Each image has its own copy of any other, such as a string. */
bool is_home_variable(IrValue global) {
    return llvm.IsAGlobalVariable(global) && space_of(global) != SPACE_SHARED &&
           !is_local(global) && !after_prefix(name_of(global), "llvm.");
}

bool is_borrowed(const Job *job, IrValue variable) {
    for (size_t i = 0; job->request->parent && i < job->program->globals.count; i++)
        if (equal(job->program->globals.items[i].symbol.inside, name_of(variable)))
            return job->program->globals.items[i].is_borrowed;
    return false;
}

static void refuse_borrowed_addresses(Job *job, IrValue variable) {
    Values named = job->request->parent && !llvm.IsDeclaration(variable)
                       ? globals_reached(job, variable)
                       : (Values){0};
    for (size_t i = 0; i < named.count && !is_borrowed(job, variable); i++)
        if (is_borrowed(job, named.items[i]))
            stop(job,
                 "%s holds the address of %s, so this instance must be instantiated in the source",
                 source_name(job, variable), source_name(job, named.items[i]));
}

static bool is_only_cast(IrValue variable) {
    FOR_USERS (user, variable)
        if (opcode_of(user) != IR_ADDRSPACECAST) return false;
    return true;
}

static bool holds_home_address(Job *job, IrValue variable) {
    Values named = globals_reached(job, variable);
    for (size_t i = 0; i < named.count; i++)
        if (is_home_variable(named.items[i])) return true;
    return false;
}

/* One image cannot call another's functions, or reach its constant memory as such. */
static Residence residence_for(Job *job, IrValue global) {
    if (llvm.IsDeclaration(global)) return LIVES_ANYWHERE;
    if (llvm.IsAFunction(global)) return has_address_taken(global) ? NEVER_LEAVES : LIVES_ANYWHERE;
    if (!is_home_variable(global))
        return holds_home_address(job, global) ? NEVER_LEAVES : LIVES_ANYWHERE;
    if (space_of(global) == SPACE_CONSTANT)
        return is_only_cast(global) ? LIVES_AT_HOME : NEVER_LEAVES;
    return llvm.IsGlobalConstant(global) ? LIVES_AT_HOME : VISITS_HOME;
}

/* Beyond this, assemblers take minutes. */
static void limit_accesses(Job *job, const Kernel *kernel, IrValue function) {
    enum { MAX_ACCESSES = 16384 };
    size_t count = 0;
    FOR_INSTRUCTIONS (access, function) {
        if (!is_memory_access(access) || ++count <= MAX_ACCESSES) continue;
        problem(
            job, access,
            "%s is too large: with its calls inlined, it has more than %d accesses to memory; use a loop, or __noinline__ functions",
            kernel->symbol.plain, MAX_ACCESSES);
        raise_problems(job);
    }
}

static void survey_function(Job *job, Kernel *kernel, IrValue function) {
    limit_accesses(job, kernel, function);
    FOR_INSTRUCTIONS (call, function) {
        kernel->instructions++;
        kernel->is_cooperative |= opcode_of(call) == IR_ATOMIC_RMW &&
                                  llvm.GetMetadata(call, metadata_kind(job, "gj.grid"));
        if (!llvm.IsACallInst(call) || callee_of(call)) continue;
        job->program->calls_pointers |= calls_module_function(call);
        if (calls_module_function(call))
            kernel->residence = NEVER_LEAVES;
        else
            kernel->needs_trial |= job->program->has_assembly;
    }
}

/* Memory beyond a limit may yet be optimised away. */
static void survey_kernel(Job *job, const Entry *entry) {
    Kernel *kernel = kernel_of_entry(job, entry);
    Values globals = globals_reached(job, entry->function);
    Usage usage = usage_of(job, globals);
    kernel->shared_bytes = (uint32_t)min_size(usage.shared_bytes, UINT32_MAX);
    kernel->needs_trial =
        usage.shared_bytes > MAX_STATIC_SHARED_BYTES || usage.local_bytes > MAX_LOCAL_BYTES;
    for (size_t i = 0; i < globals.count; i++) {
        IrValue global = globals.items[i];
        kernel->residence = (uint32_t)max_size(kernel->residence, residence_for(job, global));
        if (llvm.IsAFunction(global) && !llvm.IsDeclaration(global))
            survey_function(job, kernel, global);
    }
}

void survey_kernels(Job *job) {
    uint64_t constant_bytes = 0;
    FOR_GLOBALS (variable, job->module)
        if (is_home_variable(variable) && space_of(variable) == SPACE_CONSTANT)
            constant_bytes += variable_bytes(job, variable);
    FOR_GLOBALS (variable, job->module) refuse_borrowed_addresses(job, variable);
    FOR_BODIES (function, job->module)
        job->program->has_function_pointers |= has_address_taken(function);
    check_limit(job, "the module", "constant", constant_bytes, MAX_CONSTANT_BYTES);
    for (size_t i = 0; i < job->notes->entries.count; i++)
        survey_kernel(job, &job->notes->entries.items[i]);
}
