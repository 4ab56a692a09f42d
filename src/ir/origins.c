/* Follows a pointer back to the objects that it may point into. */
#include "ir.h"

IrValue derived_from(IrValue pointer) {
    unsigned opcode = opcode_of(pointer);
    bool derives = opcode == IR_GETELEMENTPTR || opcode == IR_ADDRSPACECAST ||
                   opcode == IR_BITCAST || opcode == IR_FREEZE ||
                   calls_named(pointer, "llvm.nvvm.ptr.");
    IrValue source = derives ? llvm.GetOperand(pointer, 0) : NULL;
    return source && kind_of(llvm.TypeOf(source)) == IR_POINTER ? source : NULL;
}

void for_each_index(Job *job, IrValue address,
                    void (*add)(void *data, IrValue index, uint64_t stride), void *data) {
    if (opcode_of(address) != IR_GETELEMENTPTR) return;
    IrType type = llvm.GetGEPSourceElementType(address);
    for (unsigned i = 1; i < (unsigned)llvm.GetNumOperands(address); i++) {
        IrValue index = llvm.GetOperand(address, i);
        if (i > 1 && kind_of(type) == IR_STRUCT) {
            unsigned field = (unsigned)llvm.ConstIntGetZExtValue(index);
            add(data, NULL, llvm.OffsetOfElement(job->layout, type, field));
            type = llvm.StructGetTypeAtIndex(type, field);
        } else {
            if (i > 1) type = llvm.GetElementType(type);
            add(data, index, size_of(job, type));
        }
    }
}

typedef struct ConstantOffset {
    uint64_t bytes;
    bool varies;
} ConstantOffset;

static void add_constant_index(void *data, IrValue index, uint64_t stride) {
    ConstantOffset *sum = data;
    if (index && !is_small_constant(index))
        sum->varies = true;
    else
        sum->bytes += index ? (uint64_t)llvm.ConstIntGetSExtValue(index) * stride : stride;
}

IrValue strip_constant_offsets(Job *job, IrValue pointer, int64_t *offset) {
    for (; derived_from(pointer); pointer = derived_from(pointer)) {
        ConstantOffset sum = {(uint64_t)*offset, false};
        for_each_index(job, pointer, add_constant_index, &sum);
        if (sum.varies) break;
        *offset = (int64_t)sum.bytes;
    }
    return pointer;
}

bool is_dynamic_shared(IrValue pointer) {
    return llvm.IsAGlobalVariable(pointer) && llvm.IsDeclaration(pointer);
}

int param_index(IrValue value) {
    IrValue function = llvm.IsAArgument(value) ? llvm.GetParamParent(value) : NULL;
    for (unsigned i = 0; function && i < llvm.CountParams(function); i++)
        if (llvm.GetParam(function, i) == value) return (int)i;
    return -1;
}

static IrAttribute byval_of(IrValue value) {
    int index = param_index(value);
    return index < 0 ? NULL
                     : get_attribute(llvm.GetParamParent(value), (unsigned)index + 1, "byval");
}

bool object_size(Job *job, IrValue pointer, uint64_t *size) {
    if (opcode_of(pointer) == IR_ALLOCA)
        *size = local_size(job, pointer);
    else if (llvm.IsAGlobalVariable(pointer) && !is_dynamic_shared(pointer))
        *size = size_of(job, llvm.GlobalGetValueType(pointer));
    else if (byval_of(pointer))
        *size = size_of(job, llvm.GetTypeAttributeValue(byval_of(pointer)));
    else
        return false;
    return true;
}

unsigned flags_of_origin(IrValue origin) {
    if (space_of(origin) == SPACE_CONSTANT ||
        (llvm.IsAGlobalVariable(origin) && llvm.IsGlobalConstant(origin)))
        return TAG_CONSTANT;
    return opcode_of(origin) == IR_ALLOCA || byval_of(origin) || space_of(origin) == SPACE_LOCAL
               ? TAG_LOCAL
               : 0;
}

static void add_origins(Map *seen, Values *origins, IrValue pointer) {
    while (derived_from(pointer)) pointer = derived_from(pointer);
    unsigned opcode = opcode_of(pointer);
    if (!map_add(seen, pointer)) return;
    if (opcode != IR_PHI && opcode != IR_SELECT) PUSH(seen->arena, *origins, pointer);
    for (int i = opcode == IR_SELECT;
         (opcode == IR_PHI || opcode == IR_SELECT) && i < llvm.GetNumOperands(pointer); i++)
        add_origins(seen, origins, llvm.GetOperand(pointer, (unsigned)i));
}

Values origins_of(Job *job, IrValue pointer) {
    Values origins = {0};
    add_origins(&(Map){.arena = job->arena}, &origins, pointer);
    return origins;
}

bool is_never_written(Job *job, IrValue pointer) {
    Values origins = origins_of(job, pointer);
    int index = origins.count == 1 ? param_index(*origins.items) : -1;
    IrValue function = index < 0 ? NULL : llvm.GetParamParent(*origins.items);
    return function && get_attribute(function, (unsigned)index + 1, "noalias") &&
           get_attribute(function, (unsigned)index + 1, "readonly");
}

/* False if the memory may be written in any other way than by one memcpy, which goes in *copy. */
static bool is_only_copied_to(IrValue pointer, IrValue *copy) {
    FOR_USERS (user, pointer) {
        if (calls_named(user, "llvm.memcpy.") && llvm.GetOperand(user, 0) == pointer) {
            if (*copy) return false;
            *copy = user;
        } else if (derived_from(user)) {
            if (!is_only_copied_to(user, copy)) return false;
        } else if (opcode_of(user) != IR_LOAD && !calls_named(user, "llvm.memcpy.") &&
                   !calls_named(user, "llvm.lifetime.") && !calls_named(user, "gj.access")) {
            return false;
        }
    }
    return true;
}

/* A struct argument with an array in it stays in memory, often as a copy of a copy. */
static int64_t place_among_arguments(Job *job, const Kernel *kernel, IrValue address,
                                     uint64_t bytes) {
    int64_t offset = 0;
    for (int copies = 0; copies < 8; copies++) {
        IrValue copy = NULL;
        uint64_t size = 0;
        address = strip_constant_offsets(job, address, &offset);
        if (!object_size(job, address, &size) || offset < 0 || (uint64_t)offset + bytes > size ||
            llvm.IsAGlobalVariable(address) || !is_only_copied_to(address, &copy))
            return -1;
        if (!copy)
            return byval_of(address) ? kernel->params.items[param_index(address)].offset + offset
                                     : -1;
        if (llvm.GetOperand(copy, 0) != address ||
            llvm.GetOperand(copy, 2) != const_i64(job, (int64_t)size))
            return -1;
        address = llvm.GetOperand(copy, 1);
    }
    return -1;
}

int64_t argument_offset_of(Job *job, const Kernel *kernel, IrValue value) {
    if (!kernel) return -1;
    if (opcode_of(value) == IR_INTTOPTR && llvm.TypeOf(llvm.GetOperand(value, 0)) == job->i64 &&
        opcode_of(llvm.GetOperand(value, 0)) == IR_LOAD)
        value = llvm.GetOperand(value, 0); /* SROA may move a pointer as an integer */
    if (opcode_of(value) == IR_LOAD)
        return place_among_arguments(job, kernel, address_of(value),
                                     size_of(job, llvm.TypeOf(value)));
    int index = param_index(value);
    if (index < 0 || (size_t)index >= kernel->params.count || byval_of(value)) return -1;
    return kernel->params.items[index].offset;
}
