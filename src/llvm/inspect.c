/* Small questions about IR that the C API makes long-winded. */
#include "tools.h"

const char *name_of(IrValue value) {
    size_t length = 0;
    const char *name = llvm.GetValueName2(value, &length);
    return length ? name : "";
}

unsigned opcode_of(IrValue value) {
    if (llvm.IsAConstantExpr(value)) return llvm.GetConstOpcode(value);
    return llvm.GetInstructionOpcode(value);
}

unsigned kind_of(IrType type) { return llvm.GetTypeKind(type); }

IrType scalar_type(IrType type) {
    return kind_of(type) == IR_VECTOR ? llvm.GetElementType(type) : type;
}

IrType param_type(Job *job, IrType function_type, unsigned index) {
    IrType *types = NEW(job->arena, IrType, llvm.CountParamTypes(function_type));
    llvm.GetParamTypes(function_type, types);
    return types[index];
}

uint64_t size_of(const Job *job, IrType type) { return llvm.ABISizeOfType(job->layout, type); }

IrValue function_of(IrValue instruction) {
    return llvm.GetBasicBlockParent(llvm.GetInstructionParent(instruction));
}

IrValue callee_of(IrValue value) {
    return llvm.IsACallInst(value) ? llvm.IsAFunction(llvm.GetCalledValue(value)) : NULL;
}

bool calls_named(IrValue value, const char *prefix) {
    IrValue callee = callee_of(value);
    return callee && after_prefix(name_of(callee), prefix);
}

bool is_memory_access(IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    return opcode == IR_LOAD || opcode == IR_STORE || opcode == IR_ATOMIC_RMW ||
           opcode == IR_CMPXCHG;
}

bool is_plain_access(IrValue instruction) {
    return (opcode_of(instruction) == IR_LOAD || opcode_of(instruction) == IR_STORE) &&
           !llvm.GetVolatile(instruction) && llvm.GetOrdering(instruction) == IR_NOT_ATOMIC;
}

bool is_shift(IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    return opcode == IR_SHL || opcode == IR_LSHR || opcode == IR_ASHR;
}

bool is_division(IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    return opcode == IR_SDIV || opcode == IR_UDIV || opcode == IR_SREM || opcode == IR_UREM;
}

bool has_effect(IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    if (opcode == IR_CALL) return !callee_of(instruction) || !is_pure(callee_of(instruction));
    if (opcode == IR_LOAD) return !is_plain_access(instruction);
    return opcode == IR_FENCE || is_memory_access(instruction);
}

bool is_small_constant(IrValue value) {
    return llvm.IsAConstantInt(value) && kind_of(llvm.TypeOf(value)) == IR_INTEGER &&
           llvm.GetIntTypeWidth(llvm.TypeOf(value)) <= 64;
}

static bool has_argument(IrValue call, IrValue value) {
    for (unsigned i = 0; i < llvm.GetNumArgOperands(call); i++)
        if (llvm.GetOperand(call, i) == value) return true;
    return false;
}

bool has_address_taken(IrValue function) {
    FOR_USERS (user, function)
        if (callee_of(user) != function || has_argument(user, function)) return true;
    return false;
}

unsigned space_of(IrValue pointer) {
    return llvm.GetPointerAddressSpace(scalar_type(llvm.TypeOf(pointer)));
}

uint64_t local_size(const Job *job, IrValue alloca) {
    return size_of(job, llvm.GetAllocatedType(alloca)) *
           llvm.ConstIntGetZExtValue(llvm.GetOperand(alloca, 0));
}

unsigned metadata_kind(const Job *job, const char *name) {
    return llvm.GetMDKindIDInContext(job->context, name, (unsigned)strlen(name));
}

Values users_of(Job *job, IrValue value) {
    Values users = {0};
    Map seen = {.arena = job->arena};
    FOR_USERS (user, value)
        if (map_add(&seen, user)) PUSH(job->arena, users, user);
    return users;
}

IrValue address_of(IrValue access) {
    return llvm.GetOperand(access, opcode_of(access) == IR_STORE);
}

bool is_local(IrValue global) {
    unsigned linkage = llvm.GetLinkage(global);
    return linkage == IR_INTERNAL_LINKAGE || linkage == IR_PRIVATE_LINKAGE;
}

static IrValue first_instruction_from(IrBlock block) {
    while (block && !llvm.GetFirstInstruction(block)) block = llvm.GetNextBasicBlock(block);
    return block ? llvm.GetFirstInstruction(block) : NULL;
}

IrValue first_instruction(IrValue function) {
    return first_instruction_from(llvm.GetFirstBasicBlock(function));
}

IrValue next_instruction(IrValue instruction) {
    IrValue next = llvm.GetNextInstruction(instruction);
    if (next) return next;
    return first_instruction_from(llvm.GetNextBasicBlock(llvm.GetInstructionParent(instruction)));
}

IrValue after_phis(IrValue instruction) {
    while (opcode_of(instruction) == IR_PHI) instruction = llvm.GetNextInstruction(instruction);
    return instruction;
}

IrValue next_body(IrValue function) {
    while (function && llvm.IsDeclaration(function)) function = llvm.GetNextFunction(function);
    return function;
}

Values calls_to(Job *job, IrValue function) {
    Values calls = {0};
    Map seen = {.arena = job->arena};
    if (!function) return calls;
    FOR_USERS (user, function)
        if (callee_of(user) == function && map_add(&seen, user)) PUSH(job->arena, calls, user);
    return calls;
}

Values operands_of(Job *job, IrValue user) {
    if (llvm.IsACallInst(user)) return arguments_of(job, user);
    Values operands = {0};
    for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(user); i++)
        PUSH(job->arena, operands, llvm.GetOperand(user, i));
    return operands;
}

Values arguments_of(Job *job, IrValue call) {
    Values args = {0};
    for (unsigned i = 0; i < llvm.GetNumArgOperands(call); i++)
        PUSH(job->arena, args, llvm.GetOperand(call, i));
    return args;
}

Values named_metadata(Job *job, const char *name) {
    size_t count = llvm.GetNamedMetadataNumOperands(job->module, name);
    Values nodes = {NEW(job->arena, IrValue, count), count, count};
    llvm.GetNamedMetadataOperands(job->module, name, nodes.items);
    return nodes;
}

/* An operand of a metadata node may be NULL. */
Values operands_of_node(Job *job, IrValue node) {
    size_t count = llvm.GetMDNodeNumOperands(node);
    Values operands = {NEW(job->arena, IrValue, count), count, count};
    llvm.GetMDNodeOperands(node, operands.items);
    return operands;
}

const char *assembly_of(Job *job, IrValue call) {
    if (!llvm.IsACallInst(call) || !llvm.IsAInlineAsm(llvm.GetCalledValue(call))) return NULL;
    const char *text = strchr(show_value(job, llvm.GetCalledValue(call)), '"') + 1;
    return copy_bytes(job->arena, text, strcspn(text, "\""));
}

const char *show_type(Job *job, IrType type) {
    return take_message(job, llvm.PrintTypeToString(type));
}

const char *show_value(Job *job, IrValue value) {
    const char *text = take_message(job, llvm.PrintValueToString(value));
    text += strspn(text, " \n");
    const char *metadata = strstr(text, ", !");
    return metadata ? copy_bytes(job->arena, text, (size_t)(metadata - text)) : text;
}

char *without_suffixes(Job *job, const char *name) {
    char *stem = format(job->arena, "%s", name);
    unsigned id = llvm.LookupIntrinsicID(name, strlen(name));
    for (char *dot; id && (dot = strrchr(stem, '.')) != strchr(stem, '.');) {
        if (llvm.LookupIntrinsicID(stem, (size_t)(dot - stem)) != id) break;
        *dot = 0;
    }
    return stem;
}

const char *intrinsic_stem(Job *job, IrValue function) {
    const char *name = name_of(function);
    return after_prefix(name, "llvm.") ? without_suffixes(job, name) + strlen("llvm.") : NULL;
}

static void reach_globals(Map *seen, Values *found, IrValue value) {
    if (!llvm.IsAConstant(value) || !map_add(seen, value)) return;
    if (llvm.IsAGlobalValue(value)) {
        PUSH(seen->arena, *found, value);
        return;
    }
    for (int i = 0; i < llvm.GetNumOperands(value); i++)
        reach_globals(seen, found, llvm.GetOperand(value, (unsigned)i));
}

Values globals_reached(Job *job, IrValue start) {
    Map seen = {.arena = job->arena};
    Values found = {0};
    reach_globals(&seen, &found, start);
    for (size_t n = 0; n < found.count; n++) {
        IrValue global = found.items[n];
        if (llvm.IsDeclaration(global)) continue;
        if (llvm.IsAGlobalVariable(global))
            reach_globals(&seen, &found, llvm.GetInitializer(global));
        if (!llvm.IsAFunction(global)) continue;
        FOR_INSTRUCTIONS (user, global)
            for (int i = 0; i < llvm.GetNumOperands(user); i++)
                reach_globals(&seen, &found, llvm.GetOperand(user, (unsigned)i));
    }
    return found;
}

bool has_loop_hints(Job *job, IrValue branch) {
    IrValue loop = llvm.GetMetadata(branch, metadata_kind(job, "llvm.loop"));
    Values hints = loop ? operands_of_node(job, loop) : (Values){0};
    for (size_t i = 1; i < hints.count; i++) {
        bool is_tuple = hints.items[i] &&
                        llvm.GetMetadataKind(llvm.ValueAsMetadata(hints.items[i])) == IR_TUPLE;
        Values parts = is_tuple ? operands_of_node(job, hints.items[i]) : (Values){0};
        unsigned length = 0;
        const char *name =
            parts.count && parts.items[0] ? llvm.GetMDString(parts.items[0], &length) : NULL;
        if (name && after_prefix(copy_bytes(job->arena, name, length), "llvm.loop.unroll."))
            return true;
    }
    return false;
}

size_t most_accesses(Job *job) {
    size_t most = 0;
    FOR_BODIES (function, job->module) {
        size_t count = 0;
        FOR_INSTRUCTIONS (instruction, function) count += is_memory_access(instruction);
        most = max_size(most, count);
    }
    return most;
}
