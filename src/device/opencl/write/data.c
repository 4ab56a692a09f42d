/* OpenCL need not have variables outside functions. So all lie in one block of device memory, and
 * the host fills that. */
#include "flatten.h"

void add_named_item(Flattener *f, PackageItem item, const char *name) {
    item.stored = f->stored.length;
    text_bytes(&f->stored, name, strlen(name) + 1);
    PUSH(f->job->arena, f->items, item);
}

static bool is_in_block(IrValue variable) {
    return !llvm.IsDeclaration(variable) && space_of(variable) != SPACE_SHARED &&
           !after_prefix(name_of(variable), "llvm.") && !equal(name_of(variable), IMPORTS_NAME);
}

static bool store_address(Flattener *f, IrValue value, size_t at) {
    int64_t offset = 0;
    if (llvm.TypeOf(value) == f->job->i64 && opcode_of(value) == IR_PTRTOINT)
        value = llvm.GetOperand(value, 0);
    value = strip_constant_offsets(f->job, value, &offset);
    uint64_t start = (uintptr_t)map_get(&f->places, value) - 1;
    if (map_get(&f->places, value))
        PUSH(f->job->arena, f->items, (PackageItem){ITEM_ADDRESS, .stored = at});
    else if (opcode_of(value) == IR_INTTOPTR && is_small_constant(llvm.GetOperand(value, 0)))
        start = llvm.ConstIntGetZExtValue(llvm.GetOperand(value, 0));
    else if (llvm.IsNull(value))
        start = 0;
    else
        return false;
    memcpy(f->stored.data + at, &(uint64_t){start + (uint64_t)offset}, sizeof start);
    return true;
}

static bool store_constant(Flattener *f, IrValue value, size_t at) {
    Job *job = f->job;
    IrType type = llvm.TypeOf(value);
    if (llvm.IsUndef(value) || llvm.IsNull(value)) return true;
    if (opcode_of(value) || kind_of(type) == IR_POINTER) return store_address(f, value, at);
    Values elements = elements_of_constant(job, value);
    for (unsigned i = 0; i < elements.count; i++) {
        uint64_t offset = bit_offset_of_element(job, type, i);
        if (offset % 8 || !store_constant(f, elements.items[i], at + offset / 8)) return false;
    }
    size_t bytes = elements.count ? 0 : llvm.StoreSizeOfType(job->layout, type);
    for (unsigned done = 0; done < bytes; done += 8)
        memcpy(f->stored.data + at + done, &(uint64_t){bits_of_constant(job, value, 8 * done)},
               min_size(bytes - done, 8));
    return true;
}

static void store_value(Flattener *f, IrValue variable, uint64_t offset) {
    IrValue value = llvm.GetInitializer(variable);
    size_t bytes = variable_bytes(f->job, variable), at = f->stored.length;
    if (llvm.IsUndef(value) || llvm.IsNull(value)) return;
    text_bytes(&f->stored, arena_alloc(f->job->arena, bytes, 1), bytes);
    if (!store_constant(f, value, at))
        stop(f->job, "OpenCL cannot express the initial value %.300s", show_value(f->job, value));
    PUSH(f->job->arena, f->items, (PackageItem){ITEM_VALUE, offset, bytes, at});
}

/* The gap keeps a pointer just past one from being the start of the next. */
void lay_out_variables(Flattener *f) {
    Job *job = f->job;
    Package *package = &f->package;
    FOR_GLOBALS (variable, job->module) {
        if (!is_in_block(variable)) continue;
        size_t alignment = max_size(variable_alignment(job, variable), 16);
        uint64_t offset = round_up(package->data_bytes, alignment);
        map_put(&f->places, variable, (void *)(uintptr_t)(offset + 1));
        package->data_bytes = offset + variable_bytes(job, variable) + 1;
        package->data_alignment = max_size(package->data_alignment, alignment);
        if (!is_local(variable))
            add_named_item(f, (PackageItem){ITEM_VARIABLE, .offset = offset}, name_of(variable));
    }
    FOR_GLOBALS (variable, job->module)
        if (is_in_block(variable))
            store_value(f, variable, (uintptr_t)map_get(&f->places, variable) - 1);
}
