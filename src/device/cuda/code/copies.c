/* Copies of whole structs and arrays: those that can be left out, and the rest. */
#include "ptx.h"

static bool is_lifetime_mark(IrValue value) { return calls_named(value, "llvm.lifetime."); }

/* Apart from the one copy that fills it. */
static bool is_never_changed(IrValue pointer, IrValue filling) {
    FOR_USERS (user, pointer) {
        bool reads = opcode_of(user) == IR_LOAD
                         ? is_plain_access(user)
                         : calls_named(user, "llvm.memcpy.") && llvm.GetOperand(user, 0) != pointer;
        if (!reads && user != filling && !is_lifetime_mark(user) &&
            !(opcode_of(user) == IR_GETELEMENTPTR && is_never_changed(user, filling)))
            return false;
    }
    return true;
}

static void leave_out_copy(Job *job, IrValue entry, IrValue copy) {
    int64_t offset = 0;
    IrValue local = llvm.GetOperand(copy, 0),
            argument = strip_constant_offsets(job, llvm.GetOperand(copy, 1), &offset);
    int index = param_index(argument);
    if (opcode_of(local) != IR_ALLOCA || index < 0 ||
        !get_attribute(entry, (unsigned)index + 1, "byval") ||
        llvm.GetOperand(copy, 2) != const_i64(job, (int64_t)local_size(job, local)) ||
        (promised_alignment(entry, (unsigned)index) | (uint64_t)offset) %
            llvm.GetAlignment(local) ||
        !is_never_changed(local, copy) || !is_never_changed(argument, NULL))
        return;
    llvm.InstructionEraseFromParent(copy);
    Values users = users_of(job, local);
    for (size_t i = 0; i < users.count; i++)
        if (is_lifetime_mark(users.items[i])) llvm.InstructionEraseFromParent(users.items[i]);
    build_before(job, local);
    replace_instruction(local, build_field(job, argument, (uint64_t)offset));
}

/* Each thread would copy a struct that it indexes at run time, however little of it it reads. */
void read_arguments_in_place(Job *job, IrValue entry) {
    Values copies = {0};
    if (!is_entry(entry)) return;
    FOR_INSTRUCTIONS (copy, entry)
        if (calls_named(copy, "llvm.memcpy.")) PUSH(job->arena, copies, copy);
    for (size_t i = 0; i < copies.count; i++) leave_out_copy(job, entry, copies.items[i]);
}

void widen_copies(Job *job, IrValue function) { expand_copies(job, function, 16); }
