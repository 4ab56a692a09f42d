/* A kernel's arguments and variables. Each becomes part of it when it is first used. */
#include "flatten.h"

static FormOp *add_parameter(Flattener *f, FormType type) {
    PUSH(f->job->arena, f->function->params, new_op(f, FORM_PARAMETER, type));
    return END_OF(f->function->params)[-1];
}

FormOp *kernel_argument(Flattener *f, ItemKind kind, uint64_t offset, FormType type) {
    const char *key = format(f->job->arena, "%d %" PRIu64, (int)kind, offset);
    FormOp *op = map_get_name(&f->arguments, key, strlen(key));
    if (op) return op;
    if (f->function->kernel < 0) cannot_flatten(f, f->source);
    PUSH(f->job->arena, f->items, (PackageItem){kind, offset, .bytes = bytes_of_form_type(type)});
    op = add_parameter(f, type);
    if (type == FORM_GLOBAL && !has_trait(f->job, HAS_ADDRESSES)) {
        FormOps *into = f->into;
        f->into = &f->prologue;
        op = add_binary(f, FORM_OFFSET, op, add_parameter(f, FORM_U64));
        f->into = into;
    }
    map_put_name(&f->arguments, key, strlen(key), op);
    return op;
}

static FormOp *add_array(Flattener *f, FormType type, uint64_t bytes, size_t alignment) {
    FormOp *array = new_op(f, FORM_VARIABLE, type);
    array->alignment = (uint32_t)max_size(alignment, 4);
    array->number = round_up(max_size(bytes, 1), array->alignment);
    PUSH(f->job->arena, f->function->variables, array);
    PackageItem *kernel = f->function->kernel < 0 ? NULL : &f->items.items[f->kernel_item];
    if (kernel) *(type == FORM_SHARED ? &kernel->bytes : &kernel->offset) += array->number;
    return array;
}

/* A struct comes as words, which need no agreement about its layout. */
static FormOp *gather_struct(Flattener *f, uint64_t offset, uint64_t bytes) {
    FormOp *copy = add_array(f, FORM_PRIVATE, bytes, 16);
    FormOps *into = f->into;
    f->into = &f->prologue;
    for (uint64_t at = 0; at < bytes; at += 8)
        add_op(f, FORM_STORE, FORM_VOID,
               OPS(add_with(f, FORM_OFFSET, copy, at),
                   kernel_argument(f, ITEM_NUMBER, offset + at, FORM_U64)));
    f->into = into;
    return copy;
}

FormOp *flatten_parameter(Flattener *f, IrValue param) {
    Job *job = f->job;
    unsigned index = (unsigned)param_index(param);
    uint64_t offset = argument_offset(kernel_of_entry(job, entry_of(job, f->source)), index),
             bytes = 0;
    if (object_size(job, param, &bytes)) return gather_struct(f, offset, bytes);
    if (kind_of(llvm.TypeOf(param)) != IR_POINTER)
        return kernel_argument(f, ITEM_NUMBER, offset,
                               leaves_of(f, llvm.TypeOf(param)).items->type);
    FormOp *pointer = kernel_argument(f, ITEM_POINTER, offset, FORM_GLOBAL);
    pointer->number = is_never_written(job, param);
    return pointer;
}

FormOp *flatten_variable(Flattener *f, IrValue variable) {
    Job *job = f->job;
    if (opcode_of(variable) == IR_ALLOCA)
        return add_array(f, FORM_PRIVATE, local_size(job, variable), llvm.GetAlignment(variable));
    if (space_of(variable) != SPACE_SHARED)
        return add_with(f, FORM_OFFSET, kernel_argument(f, ITEM_DATA, 0, FORM_GLOBAL),
                        (uintptr_t)map_get(&f->places, variable) - 1);
    if (is_dynamic_shared(variable))
        return kernel_argument(f, equal(name_of(variable), "gj.slots") ? ITEM_SLOTS : ITEM_SHARED,
                               0, FORM_SHARED);
    FormOp *array =
        add_array(f, FORM_SHARED, variable_bytes(job, variable), variable_alignment(job, variable));
    remember_parts(f, variable, only_part(f, array));
    return array;
}
