/* Moves shared variables into the memory that a worker lends to its block, and holds all variables
 * to a GPU's limits. */
#include "host.h"

enum {
    MAX_STATIC_SHARED_BYTES = 48 << 10,
    MAX_CONSTANT_BYTES = 64 << 10,
    MAX_LOCAL_BYTES = 512 << 10,
    SHARED_ALIGNMENT = 1024
};

static bool is_shared(IrValue variable) { return space_of(variable) == SPACE_SHARED; }

static uint64_t variable_bytes(Job *job, IrValue variable) {
    return size_of(job, llvm.GlobalGetValueType(variable));
}

static size_t variable_alignment(Job *job, IrValue variable) {
    return max_size(llvm.GetAlignment(variable),
                    llvm.ABIAlignmentOfType(job->layout, llvm.GlobalGetValueType(variable)));
}

typedef struct Usage {
    Map seen;
    uint64_t shared_bytes, local_bytes;
} Usage;

static void add_usage(Job *job, Usage *usage, IrValue value) {
    if (!llvm.IsAConstant(value) || !map_add(&usage->seen, value)) return;
    if (llvm.IsAGlobalVariable(value) && is_shared(value) && !llvm.IsDeclaration(value))
        usage->shared_bytes = round_up(usage->shared_bytes, variable_alignment(job, value)) +
                              variable_bytes(job, value);
    if (!llvm.IsAFunction(value)) {
        for (int i = 0; i < llvm.GetNumOperands(value); i++)
            add_usage(job, usage, llvm.GetOperand(value, (unsigned)i));
        return;
    }
    uint64_t local_bytes = 0;
    FOR_INSTRUCTIONS (instruction, value) {
        if (opcode_of(instruction) == IR_ALLOCA) local_bytes += local_size(job, instruction);
        for (int i = 0; i < llvm.GetNumOperands(instruction); i++)
            add_usage(job, usage, llvm.GetOperand(instruction, (unsigned)i));
    }
    usage->local_bytes = max_size(usage->local_bytes, local_bytes);
}

static void check_limit(Job *job, const char *who, const char *what, uint64_t bytes, int limit) {
    if (bytes > (uint64_t)limit)
        stop(job, "%s uses %" PRIu64 " bytes of %s memory, but a GPU's limit is %d", who, bytes,
             what, limit);
}

static uint64_t measure_kernel(Job *job, const Entry *entry) {
    const char *name = job->program->kernels.items[entry->kernel].symbol.plain;
    Usage usage = {.seen = {.arena = job->arena}};
    add_usage(job, &usage, entry->function);
    check_limit(job, name, "static shared", usage.shared_bytes, MAX_STATIC_SHARED_BYTES);
    check_limit(job, name, "local", usage.local_bytes, MAX_LOCAL_BYTES);
    return usage.shared_bytes;
}

static void move_shared(Job *job, IrValue variable, uint64_t offset) {
    Values users = users_of(job, variable);
    for (size_t i = 0; i < users.count; i++) {
        if (!llvm.IsAInstruction(users.items[i])) continue;
        build_before(job, users.items[i]);
        IrValue address = build_offset(job, build_constant_call(job, "gj.shared"),
                                       const_i64(job, (int64_t)offset));
        mark_pure(job, find_function(job, "gj.shared"));
        replace_instruction(users.items[i], llvm.BuildPointerCast(job->builder, address,
                                                                  llvm.TypeOf(variable), ""));
    }
}

/* Each variable has one place for all kernels, since they may share functions. */
static uint64_t lay_out_shared(Job *job) {
    uint64_t end = 0;
    FOR_BODIES (function, job->module) expand_constants(job, function, is_shared);
    FOR_GLOBALS (variable, job->module) {
        if (!is_shared(variable) || llvm.IsDeclaration(variable)) continue;
        end = round_up(end, max_size(variable_alignment(job, variable), 64));
        move_shared(job, variable, end);
        end += variable_bytes(job, variable);
    }
    end = round_up(end, SHARED_ALIGNMENT);
    FOR_GLOBALS (variable, job->module)
        if (is_shared(variable) && llvm.IsDeclaration(variable)) move_shared(job, variable, end);
    return end;
}

void place_variables(Job *job) {
    KernelPlan *plans = job->notes->own = NEW(job->arena, KernelPlan, job->notes->entries.count);
    uint64_t constant_bytes = 0;
    FOR_GLOBALS (variable, job->module) {
        if (is_local(variable)) continue;
        if (space_of(variable) == SPACE_CONSTANT) constant_bytes += variable_bytes(job, variable);
        llvm.SetGlobalConstant(variable, false); /* gj_copy must not meet a read-only page */
    }
    check_limit(job, "the module", "constant", constant_bytes, MAX_CONSTANT_BYTES);
    for (size_t i = 0; i < job->notes->entries.count; i++)
        plans[i].static_shared_bytes = measure_kernel(job, &job->notes->entries.items[i]);
    uint64_t end = lay_out_shared(job);
    for (size_t i = 0; i < job->notes->entries.count; i++) plans[i].dynamic_shared_start = end;
}
