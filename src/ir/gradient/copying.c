/* Turns each copy, fill, and access to a vector or a struct into accesses to single numbers. */
#include "gradient.h"

enum { MOST_UNROLLED_NUMBERS = 32 };

static unsigned count_parts(Job *job, IrType type) {
    switch (kind_of(type)) {
    case IR_STRUCT: return llvm.CountStructElementTypes(type);
    case IR_ARRAY: return llvm.GetArrayLength(type);
    case IR_VECTOR:
        return size_of(job, llvm.GetElementType(type)) >= 4 ? llvm.GetVectorSize(type) : 0;
    default: return 0;
    }
}

/* Stores the value, or without one loads. */
static IrValue access_parts(Job *job, IrType type, IrValue address, uint64_t align, IrValue value) {
    IrBuilder b = job->builder;
    unsigned count = count_parts(job, type);
    bool is_struct = kind_of(type) == IR_STRUCT, is_vector = kind_of(type) == IR_VECTOR;
    IrValue whole = count   ? llvm.GetUndef(type)
                    : value ? llvm.BuildStore(b, value, address)
                            : llvm.BuildLoad2(b, type, address, "");
    if (!count) llvm.SetAlignment(whole, (unsigned)min_size(align, llvm.GetAlignment(whole)));
    for (unsigned i = 0; i < count; i++) {
        IrType own = is_struct ? llvm.StructGetTypeAtIndex(type, i) : llvm.GetElementType(type);
        IrValue part = !value      ? NULL
                       : is_vector ? llvm.BuildExtractElement(b, value, const_i32(job, i), "")
                                   : llvm.BuildExtractValue(b, value, i, "");
        uint64_t offset =
            is_struct ? llvm.OffsetOfElement(job->layout, type, i) : i * size_of(job, own);
        part = access_parts(job, own, build_field(job, address, offset),
                            (offset | align) & -(offset | align), part);
        if (!value)
            whole = is_vector ? llvm.BuildInsertElement(b, whole, part, const_i32(job, i), "")
                              : llvm.BuildInsertValue(b, whole, part, i, "");
    }
    return whole;
}

/* The sizes of the floats and doubles that it is known to hold, as a mask. */
static uint64_t real_widths(Gradient *g, IrValue pointer) {
    const Touches *reals = &storage_behind(g, pointer)->reals;
    uint64_t widths = 0;
    for (size_t i = 0; i < reals->count && widths != (4 | 8); i++) widths |= reals->items[i]->width;
    return widths;
}

/* Integers carry the numbers. If their size is the wrong one, refusals.c finds that out. */
static uint64_t width_for_copy(Gradient *g, IrValue call, const IrValue *x, bool fills) {
    uint64_t widths = real_widths(g, x[0]) | (fills ? 0 : real_widths(g, x[1]));
    uint64_t width = widths == 8 ? 8 : widths || promised_alignment(call, 0) >= 4 ? 4 : 1;
    if (!is_small_constant(x[2])) return widths ? width : 1;
    return llvm.ConstIntGetZExtValue(x[2]) % width ? 1 : width;
}

static void build_copy_loop(Gradient *g, IrValue call, IrType type, uint64_t align, IrValue fill) {
    Job *job = g->job;
    const IrValue *x = arguments_of(job, call).items;
    IrValue width = const_i64(job, (int64_t)size_of(job, type)), zero = const_i64(job, 0);
    gather_locals(job, g->function);
    build_at_end(job, split_before(job, call));
    take_position(g, call);
    throw_if(g, FORMULA(g, "ne(mod(i64(x), y), 0)", x[2], width),
             "a gradient cannot copy a part of a number");
    IrValue count = FORMULA(g, "i64(x) / y", x[2], width);
    IrBlock before = llvm.GetInsertBlock(job->builder), head = begin_block(g),
            body = add_block(job, g->function, "copy");
    IrValue index = llvm.BuildPhi(job->builder, job->i64, "");
    llvm.BuildCondBr(job->builder, FORMULA(g, "ult(x, y)", index, count), body,
                     llvm.GetInstructionParent(call));
    llvm.PositionBuilderAtEnd(job->builder, body);
    if (!fill)
        fill = access_parts(job, type, llvm.BuildGEP2(job->builder, type, x[1], &index, 1, ""),
                            align, NULL);
    access_parts(job, type, llvm.BuildGEP2(job->builder, type, x[0], &index, 1, ""), align, fill);
    llvm.AddIncoming(index, (IrValue[]){zero, FORMULA(g, "x + 1", index)},
                     (IrBlock[]){before, body}, 2);
    llvm.BuildBr(job->builder, head);
}

/* A long memmove stays, as a call that we cannot follow. */
static void split_copy(Gradient *g, IrValue call) {
    Job *job = g->job;
    const IrValue *x = arguments_of(job, call).items;
    bool fills = calls_named(call, "llvm.memset");
    uint64_t width = width_for_copy(g, call, x, fills),
             align = max_size(
                 min_size(promised_alignment(call, 0), promised_alignment(call, !fills)), 1);
    uint64_t count = is_small_constant(x[2]) ? llvm.ConstIntGetZExtValue(x[2]) / width : UINT64_MAX;
    IrType type = llvm.IntTypeInContext(job->context, 8 * (unsigned)width);
    IrValue fill =
        fills ? FORMULA(g, "x * (-1 / 255)", llvm.BuildZExtOrBitCast(job->builder, x[1], type, ""))
              : NULL;
    if (count <= MOST_UNROLLED_NUMBERS) {
        IrValue values[MOST_UNROLLED_NUMBERS];
        for (size_t i = 0; i < count; i++)
            values[i] =
                fill ? fill
                     : access_parts(job, type, build_field(job, x[1], i * width), align, NULL);
        for (size_t i = 0; i < count; i++)
            access_parts(job, type, build_field(job, x[0], i * width), align, values[i]);
    } else if (calls_named(call, "llvm.memmove")) {
        return;
    } else {
        build_copy_loop(g, call, type, align, fill);
    }
    llvm.InstructionEraseFromParent(call);
}

void split_copies(Gradient *g) {
    Job *job = g->job;
    Values copies = {0};
    FOR_INSTRUCTIONS (old, g->function) {
        bool stores = opcode_of(old) == IR_STORE;
        if (calls_named(old, "llvm.mem")) PUSH(job->arena, copies, old);
        if ((!stores && opcode_of(old) != IR_LOAD) || !is_plain_access(old) ||
            !count_parts(job, accessed_type(old)))
            continue;
        build_before(job, old);
        replace_instruction(old, access_parts(job, accessed_type(old), address_of(old),
                                              llvm.GetAlignment(old),
                                              stores ? llvm.GetOperand(old, 0) : NULL));
    }
    find_reals(g);
    for (size_t i = 0; i < copies.count; i++) {
        build_before(job, copies.items[i]);
        split_copy(g, copies.items[i]);
    }
}
