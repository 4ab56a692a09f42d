/* Finds the address spaces that each pointer may be in, since OpenCL need not have a generic one.
 * The sets only grow, until nothing changes. */
#include "form.h"

unsigned space_by_itself(IrValue pointer) {
    unsigned space = space_of(pointer);
    int index = param_index(pointer);
    if (space == SPACE_SHARED) return MAY_BE_SHARED;
    if (space == SPACE_LOCAL || opcode_of(pointer) == IR_ALLOCA) return MAY_BE_PRIVATE;
    if (space != SPACE_GENERIC || llvm.IsAGlobalVariable(pointer)) return MAY_BE_GLOBAL;
    if (index < 0 || !is_entry(llvm.GetParamParent(pointer))) return 0;
    return get_attribute(llvm.GetParamParent(pointer), (unsigned)index + 1, "byval")
               ? MAY_BE_PRIVATE
               : MAY_BE_GLOBAL;
}

static bool is_plain_pointer(IrValue value) { return kind_of(llvm.TypeOf(value)) == IR_POINTER; }

static bool merges_pointers(IrValue value) {
    return llvm.IsAInstruction(value) &&
           (opcode_of(value) == IR_PHI || opcode_of(value) == IR_SELECT);
}

/* Null counts as global, since in shared memory it may be an address. */
unsigned spaces_of(const Spaces *spaces, IrValue pointer) {
    while (space_of(pointer) == SPACE_GENERIC && derived_from(pointer))
        pointer = derived_from(pointer);
    if (space_by_itself(pointer)) return space_by_itself(pointer);
    if (llvm.IsUndef(pointer)) return 0;
    if (llvm.IsAConstant(pointer) && llvm.IsNull(pointer)) return MAY_BE_GLOBAL;
    bool is_followed = merges_pointers(pointer) || llvm.IsAArgument(pointer);
    return is_followed ? (unsigned)(uintptr_t)map_get(&spaces->sets, pointer) : spaces->in_memory;
}

static bool add_spaces(Spaces *spaces, IrValue pointer, unsigned more) {
    uintptr_t old = (uintptr_t)map_get(&spaces->sets, pointer);
    if (more & ~old) map_put(&spaces->sets, pointer, (void *)(old | more));
    return more & ~old;
}

/* Returns whether anything changed. */
static bool follow_operand(Spaces *spaces, IrValue user, unsigned index) {
    IrValue operand = llvm.GetOperand(user, index), callee = callee_of(user);
    unsigned opcode = opcode_of(user), before = spaces->in_memory;
    bool changed = false;
    if (llvm.IsAConstant(operand) && !llvm.IsAGlobalValue(operand))
        for (int i = 0; i < llvm.GetNumOperands(operand); i++)
            changed |= follow_operand(spaces, operand, (unsigned)i);
    if (!is_plain_pointer(operand) || operand == callee || derived_from(user) ||
        opcode == IR_ICMP || (is_memory_access(user) && index == (opcode == IR_STORE)))
        return changed;
    unsigned set = spaces_of(spaces, operand);
    if (merges_pointers(user)) return add_spaces(spaces, user, set) || changed;
    if (callee && !llvm.IsDeclaration(callee))
        return add_spaces(spaces, llvm.GetParam(callee, index), set) || changed;
    spaces->in_memory |= set;
    return changed || spaces->in_memory != before;
}

Spaces find_spaces(Job *job) {
    Spaces spaces = {{.arena = job->arena}, MAY_BE_GLOBAL};
    for (bool changed = true; changed;) {
        changed = false;
        FOR_BODIES (function, job->module)
            FOR_INSTRUCTIONS (user, function)
                for (int i = 0; i < llvm.GetNumOperands(user); i++)
                    changed |= follow_operand(&spaces, user, (unsigned)i);
    }
    return spaces;
}
