/* Each kernel, and each function that one calls, block by block. */
#include "../../../llvm/graph.h"
#include "flatten.h"

/* One of the runtime's may give two numbers. */
static FormType result_type(Flattener *f, IrValue function) {
    Leaves leaves = leaves_of(f, llvm.GetReturnType(llvm.GlobalGetValueType(function)));
    return leaves.count > 1 ? FORM_QUAD : leaves.count ? leaves.items->type : FORM_VOID;
}

FormFunction *form_function(Flattener *f, IrValue function) {
    FormFunction *own = map_get(&f->functions, function);
    if (own) return own;
    own = NEW(f->job->arena, FormFunction, 1);
    *own = (FormFunction){++f->form.last_id, -1, .result = result_type(f, function)};
    map_put(&f->functions, function, own);
    PUSH(f->job->arena, f->form.functions, own);
    PUSH(f->job->arena, f->sources, function);
    return own;
}

static FormOp *label_of(Flattener *f, IrBlock block) {
    if (!map_get(&f->parts, block)) map_put(&f->parts, block, new_op(f, FORM_LABEL, FORM_VOID));
    return map_get(&f->parts, block);
}

static void feed_phis(Flattener *f, IrBlock from, IrBlock to) {
    for (IrValue phi = llvm.GetFirstInstruction(to); opcode_of(phi) == IR_PHI;
         phi = llvm.GetNextInstruction(phi)) {
        unsigned index = 0;
        while (llvm.GetIncomingBlock(phi, index) != from) index++;
        FormOps own = value_parts(f, phi),
                values = parts_like(f, value_parts(f, llvm.GetIncomingValue(phi, index)), phi);
        for (size_t i = 0; i < own.count; i++) {
            PUSH(f->job->arena, own.items[i]->args, values.items[i]);
            PUSH(f->job->arena, own.items[i]->args, label_of(f, from));
        }
    }
}

static void flatten_branch(Flattener *f, IrValue branch) {
    IrBlock block = llvm.GetInstructionParent(branch), yes = llvm.GetSuccessor(branch, 0),
            no = llvm.GetSuccessor(branch, llvm.GetNumSuccessors(branch) - 1);
    feed_phis(f, block, yes);
    if (no != yes) feed_phis(f, block, no);
    if (no == yes)
        add_op(f, FORM_JUMP, FORM_VOID, OPS(label_of(f, yes)));
    else
        add_op(f, FORM_BRANCH, FORM_VOID,
               OPS(first_part(f, llvm.GetCondition(branch)), label_of(f, yes), label_of(f, no)));
}

static void flatten_return(Flattener *f, IrValue end) {
    IrType type = llvm.GetReturnType(llvm.GlobalGetValueType(f->source));
    if (!f->function->result) {
        add_op(f, FORM_RETURN, FORM_VOID, NULL, 0);
        return;
    }
    FormOps parts =
        flat_parts_of(f, opcode_of(end) == IR_RET ? llvm.GetOperand(end, 0) : llvm.ConstNull(type));
    if (parts.count > 1) {
        FormOps words = words_of_parts(f, parts, type);
        if (words.count > 4) cannot_flatten(f, end);
        while (words.count < 4) PUSH(f->job->arena, words, *words.items);
        parts = only_part(f, add_op(f, FORM_MAKE_QUAD, FORM_QUAD, words.items, 4));
    }
    add_op(f, FORM_GIVE, FORM_VOID, parts.items, 1);
}

static void flatten_instruction(Flattener *f, IrValue instruction) {
    FormOps phis = {0};
    switch (opcode_of(instruction)) {
    case IR_PHI: phis = value_parts(f, instruction); break;
    case IR_BR: flatten_branch(f, instruction); break;
    case IR_RET:
    case IR_UNREACHABLE: flatten_return(f, instruction); break;
    case IR_STORE: flatten_store(f, instruction); break;
    default: remember_parts(f, instruction, flatten_operation(f, instruction));
    }
    for (size_t i = 0; i < phis.count; i++) PUSH(f->job->arena, *f->into, phis.items[i]);
}

static void flatten_function(Flattener *f, IrValue source) {
    Arena *arena = f->job->arena;
    Graph graph = graph_of(f->job, source);
    FormOps body = {0};
    f->source = source;
    f->function = form_function(f, source);
    f->parts = f->arguments = (Map){.arena = arena};
    f->prologue = only_part(f, label_of(f, graph.order.items[0]->block));
    f->into = &body;
    for (unsigned p = 0; f->function->kernel < 0 && p < llvm.CountParams(source); p++) {
        FormOps parts = new_parts(f, FORM_PARAMETER, llvm.GetParam(source, p));
        remember_parts(f, llvm.GetParam(source, p), parts);
        for (size_t i = 0; i < parts.count; i++) PUSH(arena, f->function->params, parts.items[i]);
    }
    for (size_t i = 0; i < graph.order.count; i++) {
        if (i) PUSH(arena, body, label_of(f, graph.order.items[i]->block));
        FOR_IN_BLOCK (instruction, graph.order.items[i]->block) flatten_instruction(f, instruction);
    }
    for (size_t i = 0; i < body.count; i++) PUSH(arena, f->prologue, body.items[i]);
    f->function->ops = f->prologue;
    f->into = NULL;
}

void flatten_functions(Flattener *f) {
    Job *job = f->job;
    size_t kernels = job->notes->entries.count;
    for (size_t i = 0; i < kernels; i++) {
        FormFunction *kernel = form_function(f, job->notes->entries.items[i].function);
        kernel->kernel = (int)i;
        /* Intel's vectoriser for CPUs can crash, or give a wrong value. PoCL ignores this. */
        kernel->stays_scalar = has_trait(job, LOOPS_OVER_THREADS);
    }
    for (size_t i = 0; i < f->sources.count; i++) {
        const char *name =
            i < kernels ? kernel_of_entry(job, &job->notes->entries.items[i])->symbol.inside : NULL;
        f->kernel_item = f->items.count;
        if (name) add_named_item(f, (PackageItem){.kind = ITEM_KERNEL}, name);
        flatten_function(f, f->sources.items[i]);
    }
}
