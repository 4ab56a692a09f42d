/* A kernel that needs what the device lacks, such as inline PTX on the CPU, is left out, and the
 * others go on. If that leaves none, validation reports it as an error. */
#include "read.h"

const char *lacking_on_target(Job *job, IrValue call) {
    if (!llvm.IsACallInst(call) || is_trap(job, call)) return NULL;
    bool is_special = callee_of(call) ? llvm.IsDeclaration(callee_of(call)) != 0
                                      : llvm.IsAInlineAsm(llvm.GetCalledValue(call)) != NULL;
    return is_special ? job->target->refuse(job, call) : NULL;
}

typedef const char *(*Lacking)(Job *job, IrValue instruction);

static bool is_better_reason(IrValue instruction, IrValue earlier) {
    return !earlier ||
           (!llvm.InstructionGetDebugLoc(earlier) && llvm.InstructionGetDebugLoc(instruction));
}

/* From each function to its first such instruction, or the first with a position. */
static Map find_lacking_calls(Job *job, Lacking lacks) {
    Map lacking = {.arena = job->arena};
    FOR_BODIES (function, job->module)
        FOR_INSTRUCTIONS (call, function)
            if (is_better_reason(call, map_get(&lacking, function)) && lacks(job, call))
                map_put(&lacking, function, call);
    return lacking;
}

static IrValue first_lacking_call(Job *job, const Map *lacking, IrValue entry) {
    Values reached = globals_reached(job, entry);
    for (size_t i = 0; i < reached.count; i++)
        if (map_get(lacking, reached.items[i])) return map_get(lacking, reached.items[i]);
    return NULL;
}

static void refuse_kernel(Job *job, const Entry *entry, size_t end, IrValue call, const char *why) {
    find_callers(job, entry, 1);
    Refusal refusal = refusal_at(job, call, why);
    for (size_t i = entry->kernel; i < end; i++) {
        refusal.symbol = job->program->kernels.items[i].symbol;
        PUSH(job->arena, job->program->refusals, refusal);
    }
    warn_once(job, call,
              format(job->arena, "the kernel '%s' is skipped: %s",
                     kernel_of_entry(job, entry)->symbol.plain, why));
    llvm.SetLinkage(entry->function, IR_INTERNAL_LINKAGE);
}

/* If that would leave none, it leaves all, and returns the first reason. */
static IrValue refuse_where(Job *job, Lacking lacks) {
    Map lacking = find_lacking_calls(job, lacks);
    if (!lacking.count) return NULL;
    Entry *entries = job->notes->entries.items;
    Kernel *kernels = job->program->kernels.items;
    size_t count = job->notes->entries.count, refused = 0, rows = 0;
    IrValue *calls = NEW(job->arena, IrValue, count);
    for (size_t i = 0; i < count; i++) {
        calls[i] = first_lacking_call(job, &lacking, entries[i].function);
        refused += calls[i] != NULL;
    }
    if (refused == count) return count ? *calls : NULL;
    job->notes->entries.count = 0;
    for (size_t i = 0; i < count; i++) {
        Entry entry = entries[i];
        size_t end = i + 1 < count ? entries[i + 1].kernel : job->program->kernels.count;
        if (calls[i]) {
            refuse_kernel(job, &entry, end, calls[i], lacks(job, calls[i]));
            continue;
        }
        entries[job->notes->entries.count++] = (Entry){entry.function, rows};
        while (entry.kernel < end) kernels[rows++] = kernels[entry.kernel++];
    }
    job->program->kernels.count = rows;
    run_passes(job, "globaldce");
    job->notes->callers = (Map){.arena = job->arena};
    return NULL;
}

void refuse_kernels(Job *job) { refuse_where(job, lacking_on_target); }

void refuse_inlined_kernels(Job *job) {
    Lacking lacks = job->target->refuse_inlined;
    IrValue reason = lacks ? refuse_where(job, lacks) : NULL;
    if (!reason) return;
    problem(job, reason, "%s", lacks(job, reason));
    raise_problems(job);
}
