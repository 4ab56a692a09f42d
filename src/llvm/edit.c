/* Small changes to IR that the C API makes long-winded. */
#include "tools.h"

IrValue find_function(Job *job, const char *name) {
    return llvm.GetNamedFunction(job->module, name);
}

IrValue const_i32(Job *job, int64_t value) {
    return llvm.ConstInt(job->i32, (uint32_t)value, false);
}

IrValue const_i64(Job *job, int64_t value) {
    return llvm.ConstInt(job->i64, (uint64_t)value, false);
}

IrValue splat(Job *job, IrType type, uint64_t value) {
    IrValue scalar = llvm.ConstInt(scalar_type(type), value, true);
    if (kind_of(type) != IR_VECTOR) return scalar;
    unsigned count = llvm.GetVectorSize(type);
    IrValue *lanes = NEW(job->arena, IrValue, count);
    for (unsigned i = 0; i < count; i++) lanes[i] = scalar;
    return llvm.ConstVector(lanes, count);
}

/* A global that states none has its type's. */
void raise_alignment(Job *job, IrValue variable, unsigned align) {
    unsigned own = llvm.GetAlignment(variable);
    if (!own) own = llvm.ABIAlignmentOfType(job->layout, llvm.GlobalGetValueType(variable));
    llvm.SetAlignment(variable, (unsigned)max_size(own, align));
}

void set_name(IrValue value, const char *name) { llvm.SetValueName2(value, name, strlen(name)); }

void build_before(Job *job, IrValue instruction) {
    llvm.PositionBuilderBefore(job->builder, instruction);
    llvm.SetCurrentDebugLocation2(job->builder, llvm.InstructionGetDebugLoc(instruction));
}

void build_after(Job *job, IrValue instruction) {
    build_before(job, after_phis(llvm.GetNextInstruction(instruction)));
}

void build_at_end(Job *job, IrBlock block) {
    llvm.PositionBuilderAtEnd(job->builder, block);
    llvm.SetCurrentDebugLocation2(job->builder, NULL);
}

IrBlock add_block(Job *job, IrValue function, const char *name) {
    return llvm.AppendBasicBlockInContext(job->context, function, name);
}

/* Inserting would clear the name. Nothing here may allocate: on failure, an instruction that is in
 * no block would leak. */
static void insert_again(Job *job, IrValue instruction) {
    llvm.SetCurrentDebugLocation2(job->builder, NULL);
    llvm.InsertIntoBuilderWithName(job->builder, instruction, name_of(instruction));
}

/* The C API cannot change where a phi's value comes from, so the end of the block must stay. Its
 * branch is taken out meanwhile, or replacing the block would update those phis too. */
IrBlock split_before(Job *job, IrValue instruction) {
    IrBlock old = llvm.GetInstructionParent(instruction);
    IrBlock head = llvm.InsertBasicBlockInContext(job->context, old, "");
    IrValue branch = llvm.GetBasicBlockTerminator(old);
    llvm.InstructionRemoveFromParent(branch);
    llvm.ReplaceAllUsesWith(llvm.BasicBlockAsValue(old), llvm.BasicBlockAsValue(head));
    build_at_end(job, old);
    insert_again(job, branch);
    build_at_end(job, head);
    for (IrValue moved; (moved = llvm.GetFirstInstruction(old)) != instruction;) {
        llvm.InstructionRemoveFromParent(moved);
        insert_again(job, moved);
    }
    return head;
}

void move_before(Job *job, IrValue instruction, IrValue place) {
    if (instruction == place) return;
    llvm.InstructionRemoveFromParent(instruction);
    build_before(job, place);
    insert_again(job, instruction);
}

IrValue gather_locals(Job *job, IrValue function) {
    IrValue place = first_instruction(function);
    FOR_IN_BLOCK (local, llvm.GetFirstBasicBlock(function)) {
        if (opcode_of(local) != IR_ALLOCA) continue;
        if (local == place)
            place = llvm.GetNextInstruction(place);
        else
            move_before(job, local, place);
    }
    return place;
}

IrBlock build_aside(Job *job, IrValue instruction, IrValue skips) {
    IrValue function = function_of(instruction);
    if (llvm.GetInstructionParent(instruction) == llvm.GetFirstBasicBlock(function))
        gather_locals(job, function);
    IrBlock before = split_before(job, instruction), aside = add_block(job, function, "aside");
    build_at_end(job, before);
    llvm.BuildCondBr(job->builder, skips, llvm.GetInstructionParent(instruction), aside);
    build_at_end(job, aside);
    build_before(job, llvm.BuildBr(job->builder, llvm.GetInstructionParent(instruction)));
    return before;
}

IrValue build_offset(Job *job, IrValue pointer, IrValue bytes) {
    return llvm.BuildGEP2(job->builder, job->i8, pointer, &bytes, 1, "");
}

IrValue build_field(Job *job, IrValue pointer, uint64_t offset) {
    return build_offset(job, pointer, const_i64(job, (int64_t)offset));
}

/* A variable of the function being built, in its first block so that it is allocated once. */
IrValue build_local(Job *job, IrType type) {
    IrValue function = llvm.GetBasicBlockParent(llvm.GetInsertBlock(job->builder));
    IrBlock first = llvm.GetFirstBasicBlock(function);
    IrBuilder at_start = llvm.CreateBuilderInContext(job->context);
    llvm.PositionBuilder(at_start, first, llvm.GetFirstInstruction(first));
    IrValue local = llvm.BuildAlloca(at_start, type, "");
    llvm.DisposeBuilder(at_start);
    return local;
}

static IrValue call_function(Job *job, IrValue function, const IrValue *args, size_t count) {
    return llvm.BuildCall2(job->builder, llvm.GlobalGetValueType(function), function,
                           (IrValue *)args, (unsigned)count, "");
}

/* Declares the function from the arguments' types if the module does not have it yet. */
IrValue build_call(Job *job, const char *name, IrType result, const IrValue *args, size_t count) {
    IrValue function = find_function(job, name);
    if (!function) {
        IrType *types = NEW(job->arena, IrType, count);
        for (size_t i = 0; i < count; i++) types[i] = llvm.TypeOf(args[i]);
        IrType type = llvm.FunctionType(result, types, (unsigned)count, false);
        function = llvm.AddFunction(job->module, name, type);
    }
    return call_function(job, function, args, count);
}

/* For an intrinsic that is overloaded on the type of its first argument, such as llvm.fma. */
IrValue build_intrinsic(Job *job, const char *name, const IrValue *args, size_t count) {
    IrType type = llvm.TypeOf(args[0]);
    unsigned id = llvm.LookupIntrinsicID(name, strlen(name));
    return call_function(job, llvm.GetIntrinsicDeclaration(job->module, id, &type, 1), args, count);
}

void set_empty_metadata(Job *job, IrValue instruction, const char *kind) {
    IrMetadata empty = llvm.MDNodeInContext2(job->context, NULL, 0);
    llvm.SetMetadata(instruction, metadata_kind(job, kind),
                     llvm.MetadataAsValue(job->context, empty));
}

void set_number_metadata(Job *job, IrValue instruction, const char *kind, IrValue number) {
    IrMetadata node =
        llvm.MDNodeInContext2(job->context, &(IrMetadata){llvm.ValueAsMetadata(number)}, 1);
    llvm.SetMetadata(instruction, metadata_kind(job, kind),
                     llvm.MetadataAsValue(job->context, node));
}

void replace_instruction(IrValue old, IrValue value) {
    if (llvm.GetFirstUse(old)) llvm.ReplaceAllUsesWith(old, value);
    llvm.InstructionEraseFromParent(old);
}

void replace_by_lane(Job *job, IrValue old, IrValue (*build)(Job *, IrValue old, IrValue x)) {
    IrType type = llvm.TypeOf(old);
    IrValue x = llvm.GetOperand(old, 0);
    build_before(job, old);
    IrValue whole = kind_of(type) == IR_VECTOR ? llvm.GetUndef(type) : build(job, old, x);
    for (unsigned i = 0; kind_of(type) == IR_VECTOR && i < llvm.GetVectorSize(type); i++) {
        IrValue lane =
            build(job, old, llvm.BuildExtractElement(job->builder, x, const_i32(job, i), ""));
        whole = llvm.BuildInsertElement(job->builder, whole, lane, const_i32(job, i), "");
    }
    replace_instruction(old, whole);
}

/* A loop's node must refer to itself. */
void hint_loop(Job *job, IrValue branch, const char *hint, uint32_t value) {
    IrMetadata pair[] = {llvm.MDStringInContext2(job->context, hint, strlen(hint)),
                         llvm.ValueAsMetadata(const_i32(job, value))};
    IrMetadata parts[] = {llvm.TemporaryMDNode(job->context, NULL, 0),
                          llvm.MDNodeInContext2(job->context, pair, value ? 2 : 1)};
    IrMetadata loop = llvm.MDNodeInContext2(job->context, parts, COUNT_OF(parts));
    llvm.MetadataReplaceAllUsesWith(parts[0], loop);
    llvm.SetMetadata(branch, metadata_kind(job, "llvm.loop"),
                     llvm.MetadataAsValue(job->context, loop));
}

void strip_positions(Job *job) { llvm.StripModuleDebugInfo(job->module); }

static IrValue copy_instruction(Job *job, Map *copies, IrValue old) {
    build_at_end(job, map_get(copies, llvm.GetInstructionParent(old)));
    if (opcode_of(old) == IR_PHI) return llvm.BuildPhi(job->builder, llvm.TypeOf(old), "");
    IrValue copy = llvm.InstructionClone(old);
    llvm.InsertIntoBuilderWithName(job->builder, copy, name_of(old));
    return copy;
}

void point_to_copies(const Map *copies, IrValue old) {
    IrValue copy = map_get(copies, old);
    for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(old); i++) {
        IrValue operand = llvm.GetOperand(old, i);
        if (map_get(copies, operand)) operand = map_get(copies, operand);
        if (opcode_of(old) == IR_PHI)
            llvm.AddIncoming(copy, &operand,
                             &(IrBlock){map_get(copies, llvm.GetIncomingBlock(old, i))}, 1);
        else
            llvm.SetOperand(copy, i, operand);
    }
}

IrValue copy_function(Job *job, IrValue old) {
    Map copies = {.arena = job->arena}; /* a block and its value are the same object */
    IrValue function = llvm.AddFunction(job->module, name_of(old), llvm.GlobalGetValueType(old));
    llvm.SetLinkage(function, llvm.GetLinkage(old));
    copy_attributes(job, function, old, IR_FUNCTION_INDEX);
    for (unsigned i = 0; i <= llvm.CountParams(old); i++) copy_attributes(job, function, old, i);
    for (unsigned i = 0; i < llvm.CountParams(old); i++)
        map_put(&copies, llvm.GetParam(old, i), llvm.GetParam(function, i));
    FOR_BLOCKS (block, old) map_put(&copies, block, add_block(job, function, ""));
    FOR_INSTRUCTIONS (instruction, old)
        map_put(&copies, instruction, copy_instruction(job, &copies, instruction));
    FOR_INSTRUCTIONS (instruction, old) point_to_copies(&copies, instruction);
    return function;
}
