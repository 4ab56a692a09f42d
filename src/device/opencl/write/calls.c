/* Calls and atomics. */
#include "flatten.h"

static FormOp *add_assembly(Flattener *f, const char *text, FormType type, FormOps args,
                            bool has_effect) {
    FormOp *op = add_op(f, FORM_ASSEMBLY, type, args.items, args.count);
    op->text = text;
    op->number = has_effect;
    return op;
}

static FormOps argument_parts(Flattener *f, IrValue call) {
    FormOps args = {0};
    IrValue callee = calls_module_function(call) ? callee_of(call) : NULL;
    for (unsigned a = 0; a < llvm.GetNumArgOperands(call); a++) {
        FormOps own = value_parts(f, llvm.GetOperand(call, a));
        if (callee) own = parts_like(f, own, llvm.GetParam(callee, a));
        for (size_t i = 0; i < own.count; i++) PUSH(f->job->arena, args, own.items[i]);
    }
    return args;
}

static FormOps flatten_own_call(Flattener *f, IrValue call) {
    const FormFunction *callee = form_function(f, callee_of(call));
    FormOps args = argument_parts(f, call);
    FormOp *op = add_op(f, FORM_CALL, callee->result, args.items, args.count);
    op->number = callee->id;
    return op->type == FORM_QUAD ? parts_of_words(f, lanes_of_vector(f, op), llvm.TypeOf(call))
                                 : only_part(f, op);
}

static FormOp *flatten_fence(Flattener *f, const char *scope) {
    if (has_trait(f->job, HAS_PTX))
        return add_assembly(f, format(f->job->arena, "membar.%s;", scope), FORM_VOID, (FormOps){0},
                            true);
    FormOp *op = add_op(f, FORM_FENCE, FORM_VOID, NULL, 0);
    op->number = !equal(scope, "cta");
    return op;
}

static FormOp *flatten_special_call(Flattener *f, IrValue call, const char *name) {
    const char *special = after_prefix(name, "llvm.nvvm.read.ptx.sreg."),
               *scope = after_prefix(name, "llvm.nvvm.membar."),
               *import = after_prefix(name, IMPORT_PREFIX);
    if (scope) return flatten_fence(f, scope);
    if (import) return kernel_argument(f, ITEM_IMPORT, strtoul(import, NULL, 10), FORM_GLOBAL);
    if (equal(name, "gj.dynamic_shared_bytes"))
        return kernel_argument(f, ITEM_SHARED_BYTES, 0, FORM_U32);
    if (equal(name, "gj.barrier")) return add_op(f, FORM_BARRIER, FORM_VOID, NULL, 0);
    if (after_prefix(name, "llvm.fpto"))
        return flatten_to_integer(f, call, strstr(name, "tosi") != NULL);
    if (!special || coordinate_number(special) < 0) cannot_flatten(f, call);
    FormOp *op = add_op(f, FORM_COORDINATE, FORM_U32, NULL, 0);
    op->number = (uint64_t)coordinate_number(special);
    return op;
}

FormOps flatten_call(Flattener *f, IrValue call) {
    if (calls_module_function(call)) return flatten_own_call(f, call);
    const char *name = callee_of(call) ? name_of(callee_of(call)) : NULL,
               *builtin = name ? after_prefix(name, BUILTIN_PREFIX) : NULL;
    if (name && !builtin) return only_part(f, flatten_special_call(f, call, name));
    FormType type = leaves_of(f, llvm.TypeOf(call)).items->type;
    if (!name)
        return only_part(f, add_assembly(f, assembly_of(f->job, call), type,
                                         argument_parts(f, call), !is_pure(call)));
    builtin = copy_bytes(f->job->arena, builtin, strcspn(builtin, "."));
    if (is_listed(builtin, "clz popcount"))
        return flatten_bit_count(f, builtin, llvm.GetOperand(call, 0));
    FormOps args = argument_parts(f, call);
    if (!args.items || (*args.items)->type < FORM_F32) cannot_flatten(f, call);
    FormOp *op = add_op(f, FORM_BUILTIN, type, args.items, args.count);
    op->text = builtin;
    return only_part(f, op);
}

FormOps flatten_atomic(Flattener *f, IrValue atomic) {
    IrValue address = address_of(atomic);
    FormOps args = only_part(f, coerced(f, first_part(f, address), type_of_pointer(f, address)));
    for (int i = 1; i < llvm.GetNumOperands(atomic); i++)
        PUSH(f->job->arena, args, *flat_parts_of(f, llvm.GetOperand(atomic, (unsigned)i)).items);
    FormType type = args.items[1]->type, space = args.items[0]->type;
    if (space == FORM_PRIVATE || size_of(f->job, llvm.TypeOf(llvm.GetOperand(atomic, 1))) > 8)
        cannot_flatten(f, atomic);
    if (type >= FORM_F32 && has_trait(f->job, HAS_PTX))
        return only_part(f, add_assembly(f,
                                         format(f->job->arena, "atom.%s.add.f%u $0, [$1], $2;",
                                                space == FORM_SHARED ? "shared" : "global",
                                                8 * bytes_of_form_type(type)),
                                         type, args, true));
    bool swaps = opcode_of(atomic) == IR_CMPXCHG;
    FormOp *old = add_op(f, FORM_ATOMIC, type, args.items, args.count);
    FormOps parts = only_part(f, old);
    old->number = swaps ? ATOMIC_SWAP_IF_EQUAL : llvm.GetAtomicRMWBinOp(atomic);
    if (swaps) PUSH(f->job->arena, parts, add_binary(f, FORM_EQ, old, args.items[1]));
    return parts;
}
