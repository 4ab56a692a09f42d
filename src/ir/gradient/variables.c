/* What both sweeps are built from: variables for the kernel's values, and structured branches. */
#include "gradient.h"

IrValue variable_for(Gradient *g, IrValue *variable, IrType type) {
    if (*variable) return *variable;
    *variable = build_local(g->job, type);
    PUSH(g->job->arena, g->variables, *variable);
    return *variable;
}

IrValue read_variable(Gradient *g, IrValue variable) {
    return llvm.BuildLoad2(g->job->builder, llvm.GetAllocatedType(variable), variable, "");
}

void write_variable(Gradient *g, IrValue variable, IrValue value) {
    llvm.BuildStore(g->job->builder, value, variable);
}

/* LLVM can drop the addition of a negative zero, but not of a positive one. */
void clear_variable(Gradient *g, IrValue variable) {
    IrType type = llvm.GetAllocatedType(variable);
    write_variable(g, variable,
                   is_real_type(g->job, type) ? llvm.ConstReal(type, -0.0) : llvm.ConstNull(type));
}

void take_position(Gradient *g, IrValue instruction) {
    IrMetadata position = llvm.InstructionGetDebugLoc(instruction);
    if (position) llvm.SetCurrentDebugLocation2(g->job->builder, position);
}

static bool is_worth_rebuilding(Gradient *g, IrValue value) {
    unsigned opcode = opcode_of(value);
    if (opcode == IR_CALL) return calls_named(value, "llvm.nvvm.read.ptx.sreg.");
    return !is_real_type(g->job, llvm.TypeOf(value)) && opcode != IR_PHI && opcode != IR_LOAD &&
           opcode != IR_FCMP && opcode != IR_FPTOSI && opcode != IR_FPTOUI && !is_division(value);
}

static IrValue find_value(Gradient *g, IrValue value, int depth);

/* What one copy promised about aliases does not hold between copies. */
static IrValue copy_with_operands(Gradient *g, IrValue instruction, int depth) {
    Job *job = g->job;
    Values operands = {0};
    unsigned kinds[] = {metadata_kind(job, "alias.scope"), metadata_kind(job, "noalias")};
    for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(instruction); i++) {
        IrValue operand = find_value(g, llvm.GetOperand(instruction, i), depth);
        PUSH(job->arena, operands, operand);
    }
    IrValue copy = llvm.InstructionClone(instruction);
    llvm.InsertIntoBuilder(job->builder, copy);
    for (unsigned i = 0; i < operands.count; i++) llvm.SetOperand(copy, i, operands.items[i]);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) llvm.SetMetadata(copy, kinds[i], NULL);
    if (maths_stem(job, copy) && !primal_of(g, instruction)->touches.count) mark_pure(job, copy);
    return copy;
}

/* The reverse sweep computes indices and conditions again, which lets the prover see them. */
static IrValue find_value(Gradient *g, IrValue value, int depth) {
    Primal *primal = primal_of(g, value);
    if (!primal || !primal->section) return value;
    if (!depth || !is_worth_rebuilding(g, value))
        return read_variable(g, variable_for(g, &primal->variable, llvm.TypeOf(value)));
    if (!primal->rebuilt ||
        llvm.GetInstructionParent(primal->rebuilt) != llvm.GetInsertBlock(g->job->builder))
        primal->rebuilt = copy_with_operands(g, value, depth - 1);
    return primal->rebuilt;
}

IrValue primal_value(Gradient *g, IrValue primal) {
    enum { DEEPEST_REBUILT = 12 };
    return find_value(g, primal, g->is_reversing ? DEEPEST_REBUILT : 0);
}

IrValue copy_primal(Gradient *g, IrValue instruction) {
    return copy_with_operands(g, instruction, 0);
}

IrValue takes_edge(Gradient *g, const Section *from, IrBlock to) {
    IrValue branch = llvm.GetBasicBlockTerminator(from->node->block);
    if (from->node->succs.count < 2 || llvm.GetSuccessor(branch, 0) == llvm.GetSuccessor(branch, 1))
        return llvm.ConstAllOnes(g->job->i1);
    IrValue condition = primal_value(g, llvm.GetCondition(branch));
    return llvm.GetSuccessor(branch, 0) == to ? condition
                                              : llvm.BuildNot(g->job->builder, condition, "");
}

/* `runs` is the same for its parent. */
IrValue enters_section(Gradient *g, Section *section, IrValue runs) {
    if (section->is_sure) return runs;
    if (!runs && !section->is_after && section->node->preds.count == 1)
        return takes_edge(g, section->parent, section->node->block);
    return read_variable(g, variable_for(g, &section->reached, g->job->i1));
}

IrBlock begin_block(Gradient *g) {
    IrBlock block = add_block(g->job, g->function, "");
    end_if(g, block);
    return block;
}

IrBlock begin_if(Gradient *g, IrValue condition) {
    if (!condition) return NULL;
    IrBlock then = add_block(g->job, g->function, ""), end = add_block(g->job, g->function, "");
    llvm.BuildCondBr(g->job->builder, condition, then, end);
    llvm.PositionBuilderAtEnd(g->job->builder, then);
    return end;
}

void end_if(Gradient *g, IrBlock end) {
    if (!end) return;
    llvm.BuildBr(g->job->builder, end);
    llvm.PositionBuilderAtEnd(g->job->builder, end);
}

void repeat_if(Gradient *g, IrValue condition, IrBlock start) {
    IrBlock end = add_block(g->job, g->function, "");
    llvm.BuildCondBr(g->job->builder, condition, start, end);
    llvm.PositionBuilderAtEnd(g->job->builder, end);
}

void throw_if(Gradient *g, IrValue condition, const char *message) {
    Job *job = g->job;
    if (condition == llvm.ConstNull(job->i1)) return;
    IrValue text =
        llvm.ConstStringInContext(job->context, message, (unsigned)strlen(message), false);
    IrValue variable = llvm.AddGlobalInAddressSpace(
        job->module, llvm.TypeOf(text), format(job->arena, "_message$g%zu", g->messages++),
        SPACE_GLOBAL);
    llvm.SetInitializer(variable, text);
    llvm.SetGlobalConstant(variable, true);
    llvm.SetLinkage(variable, IR_INTERNAL_LINKAGE);
    IrBlock end = begin_if(g, condition);
    build_call(job, "gpu_report_exception", job->void_type,
               VALUES(llvm.BuildPointerCast(job->builder, variable, job->ptr, "")));
    build_call(job, "gpu_signal_exception", job->void_type, NULL, 0);
    llvm.BuildUnreachable(job->builder);
    llvm.PositionBuilderAtEnd(job->builder, end);
}
