/* What we know, and LLVM or the assembler cannot see. */
#include "ptx.h"

/* A thread's coordinates are never negative, so dividing one by four is a shift. */
void bound_coordinates(Job *job) {
    FOR_FUNCTIONS (function, job->module) {
        const char *name = after_prefix(name_of(function), "llvm.nvvm.read.ptx.sreg.");
        if (!name || (!after_prefix(name, "tid.") && !after_prefix(name, "ctaid."))) continue;
        IrMetadata ends[] = {llvm.ValueAsMetadata(const_i32(job, 0)),
                             llvm.ValueAsMetadata(const_i32(job, *name == 't' ? 1024 : INT32_MAX))};
        IrValue range =
            llvm.MetadataAsValue(job->context, llvm.MDNodeInContext2(job->context, ends, 2));
        Values calls = calls_to(job, function);
        for (size_t i = 0; i < calls.count; i++)
            llvm.SetMetadata(calls.items[i], metadata_kind(job, "range"), range);
    }
}

/* A warp can come back from a recursion in parts. CUDA 13's assembler takes it to come back whole,
 * and keeps the caller's loop counters in registers that the parts share. It knows better of a
 * function that might sleep, and this one never does. */
void warn_of_parted_warps(Job *job, IrValue function) {
    enum { FIRST_WITH_UNIFORM_REGISTERS = 75 };
    if (is_entry(function) || !job->code->stack_bytes ||
        job->target->sm < FIRST_WITH_UNIFORM_REGISTERS)
        return;
    build_before(job, first_instruction(function));
    build_assembly(job,
                   "{ .reg .b32 bytes; .reg .pred never; mov.u32 bytes, %dynamic_smem_size; "
                   "setp.eq.u32 never, bytes, -1; @never nanosleep.u32 0; }",
                   "~{memory}", job->void_type, NULL, 0);
}

static bool is_from_arguments(IrValue value, int depth) {
    if (!llvm.IsAInstruction(value)) return true;
    if (!depth || opcode_of(value) == IR_PHI || is_memory_access(value) || has_effect(value))
        return false;
    for (int i = 0; i < llvm.GetNumOperands(value); i++)
        if (!is_from_arguments(llvm.GetOperand(value, (unsigned)i), depth - 1)) return false;
    return true;
}

static void move_with_operands(Job *job, IrValue value, IrValue place) {
    if (!llvm.IsAInstruction(value) ||
        llvm.GetInstructionParent(value) == llvm.GetInstructionParent(place))
        return;
    for (int i = 0; i < llvm.GetNumOperands(value); i++)
        move_with_operands(job, llvm.GetOperand(value, (unsigned)i), place);
    move_before(job, value, place);
}

static bool reads_input(Job *job, IrValue load) {
    enum { MOST_STEPS = 8 };
    return opcode_of(load) == IR_LOAD && is_plain_access(load) &&
           is_from_arguments(address_of(load), MOST_STEPS) &&
           is_never_written(job, address_of(load));
}

static const Node *only_end(const Graph *graph) {
    const Node *end = NULL;
    for (size_t i = 0; i < graph->order.count; i++) {
        if (graph->order.items[i]->succs.count) continue;
        if (end) return NULL;
        end = graph->order.items[i];
    }
    return end;
}

/* The assembler keeps a read behind any branch, such as those in pow, which leaves an elementwise
 * kernel waiting for one element at a time. So what it is sure to read, it reads first. A kernel
 * that still has checks has several ends, and is left alone. */
void read_inputs_first(Job *job, IrValue entry) {
    if (!is_entry(entry) || !kernel_of_entry(job, entry_of(job, entry))->is_streaming) return;
    Graph graph = graph_of(job, entry);
    const Node *end = only_end(&graph);
    IrValue place = llvm.GetBasicBlockTerminator(llvm.GetFirstBasicBlock(entry));
    for (size_t i = 1; end && i < graph.order.count; i++) {
        if (!dominates(graph.order.items[i], end)) continue;
        FOR_IN_BLOCK (load, graph.order.items[i]->block)
            if (reads_input(job, load)) move_with_operands(job, load, place);
    }
}

/* The assembler gives a function that is called directly other registers than its caller, so a rare
 * path would halve the threads that a GPU holds. One that is called through a pointer saves them.
 */
static void call_through_pointer(Job *job, IrValue function) {
    Values calls = calls_to(job, function);
    if (!calls.count) return;
    IrValue holder = llvm.AddGlobalInAddressSpace(
        job->module, job->ptr, format(job->arena, "%s.address", name_of(function)), SPACE_GLOBAL);
    llvm.SetInitializer(holder, function);
    llvm.SetLinkage(holder, IR_INTERNAL_LINKAGE);
    for (size_t i = 0; i < calls.count; i++) {
        build_before(job, calls.items[i]);
        IrValue address = llvm.BuildLoad2(job->builder, job->ptr, holder, "");
        llvm.SetOperand(calls.items[i], llvm.GetNumArgOperands(calls.items[i]), address);
    }
}

void set_rare_calls_apart(Job *job) {
    call_through_pointer(job, find_function(job, "gj.recheck"));
    call_through_pointer(job, find_function(job, "gj.guess"));
}
