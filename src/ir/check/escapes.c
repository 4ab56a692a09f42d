/* Finds the objects whose addresses get out of the compiler's sight, and so must be known to
 * lookups. */
#include "check.h"

/* The arguments of printf, which nothing else reads. */
static bool is_only_printed(IrValue pointer) {
    FOR_USERS (user, pointer) {
        IrValue packed = NULL;
        bool is_harmless = (opcode_of(user) == IR_STORE && llvm.GetOperand(user, 0) != pointer) ||
                           is_access_mark(user) || calls_named(user, "llvm.lifetime.") ||
                           printed_format(user, &packed);
        if (derived_from(user) ? !is_only_printed(user) : !is_harmless) return false;
    }
    return true;
}

static bool escapes_from(Job *job, Map *seen, IrValue pointer);

static bool escapes_in_call(Job *job, Map *seen, IrValue call, IrValue pointer) {
    IrValue callee = callee_of(call);
    if (!callee) return true;
    if (!calls_users_function(call))
        return calls_named(call, "gj.same") && escapes_from(job, seen, call);
    for (unsigned i = 0; i < llvm.GetNumArgOperands(call) && i < llvm.CountParams(callee); i++)
        if (llvm.GetOperand(call, i) == pointer &&
            escapes_from(job, seen, llvm.GetParam(callee, i)))
            return true;
    return false;
}

static bool escapes_as_result(Job *job, Map *seen, IrValue function) {
    if (has_address_taken(function)) return true;
    FOR_USERS (call, function)
        if (escapes_from(job, seen, call)) return true;
    return false;
}

static bool escapes_in(Job *job, Map *seen, IrValue user, IrValue pointer) {
    unsigned opcode = opcode_of(user);
    if (derived_from(user) || opcode == IR_PHI || opcode == IR_SELECT)
        return escapes_from(job, seen, user);
    if (opcode == IR_CALL) return escapes_in_call(job, seen, user, pointer);
    if (opcode == IR_RET) return escapes_as_result(job, seen, function_of(user));
    if (opcode == IR_STORE && llvm.GetOperand(user, 0) == pointer) {
        IrValue holder = strip_constant_offsets(job, address_of(user), &(int64_t){0});
        return opcode_of(holder) != IR_ALLOCA || !is_only_printed(holder);
    }
    if (!is_memory_access(user)) return opcode != IR_ICMP;
    return opcode != IR_LOAD && opcode != IR_STORE && address_of(user) != pointer;
}

static bool escapes_from(Job *job, Map *seen, IrValue pointer) {
    if (!map_add(seen, pointer)) return false;
    FOR_USERS (user, pointer)
        if (escapes_in(job, seen, user, pointer)) return true;
    return false;
}

bool may_escape(Job *job, IrValue object) {
    return escapes_from(job, &(Map){.arena = job->arena}, object);
}

/* Each image has its own strings and tables of virtual functions, which the host does not know. One
 * that escapes becomes a variable of the module, without a name. */
void publish_constants(Job *job) {
    FOR_GLOBALS (variable, job->module) {
        if (!is_local(variable) || space_of(variable) == SPACE_SHARED || !may_escape(job, variable))
            continue;
        const char *inside = format(job->arena, "_gj$constant%zu", job->program->globals.count);
        const char *plain = source_name(job, variable);
        map_put_name(&job->notes->source_names, inside, strlen(inside),
                     format(job->arena, "%s", plain));
        set_name(variable, inside);
        llvm.SetLinkage(variable, IR_EXTERNAL_LINKAGE);
        PUSH(job->arena, job->program->globals,
             (Global){{"", "", inside}, variable_bytes(job, variable), .is_constant = true});
    }
}
