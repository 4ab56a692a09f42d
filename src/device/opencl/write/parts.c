/* The parts that stand for each value of IR. */
#include "flatten.h"

static FormType type_of_leaf(const Flattener *f, IrType type, unsigned bits) {
    if (type == f->job->f32) return FORM_F32;
    if (type == f->job->f64 && has_trait(f->job, HAS_DOUBLES)) return FORM_F64;
    return bits == 1 ? FORM_BOOL : bits <= 32 ? FORM_U32 : FORM_U64;
}

static unsigned count_elements(IrType type) {
    switch (kind_of(type)) {
    case IR_STRUCT: return llvm.CountStructElementTypes(type);
    case IR_ARRAY: return llvm.GetArrayLength(type);
    default: return llvm.GetVectorSize(type);
    }
}

static bool has_elements(IrType type) {
    return kind_of(type) == IR_STRUCT || kind_of(type) == IR_ARRAY || kind_of(type) == IR_VECTOR;
}

uint64_t bit_offset_of_element(Job *job, IrType type, unsigned index) {
    if (kind_of(type) == IR_STRUCT) return 8 * llvm.OffsetOfElement(job->layout, type, index);
    IrType element = llvm.GetElementType(type);
    return index * (kind_of(type) == IR_ARRAY ? 8 * size_of(job, element)
                                              : llvm.SizeOfTypeInBits(job->layout, element));
}

IrType type_of_element(IrType type, unsigned index) {
    return kind_of(type) == IR_STRUCT ? llvm.StructGetTypeAtIndex(type, index)
                                      : llvm.GetElementType(type);
}

Values elements_of_constant(Job *job, IrValue constant) {
    Values elements = {0};
    IrType type = llvm.TypeOf(constant);
    for (unsigned i = 0; has_elements(type) && i < count_elements(type); i++)
        PUSH(job->arena, elements, llvm.GetAggregateElement(constant, i));
    return elements;
}

static void add_leaves(Flattener *f, Leaves *leaves, IrType type, uint64_t offset) {
    Job *job = f->job;
    if (has_elements(type)) {
        for (unsigned i = 0; i < count_elements(type); i++)
            add_leaves(f, leaves, type_of_element(type, i),
                       offset + bit_offset_of_element(job, type, i));
    } else if (type != job->void_type) {
        unsigned bits = (unsigned)llvm.SizeOfTypeInBits(job->layout, type);
        if (bits > 128) stop(job, "the type %s cannot run on OpenCL", show_type(job, type));
        PUSH(job->arena, *leaves,
             (Leaf){offset, (unsigned)min_size(bits, 64), type_of_leaf(f, type, bits)});
        if (bits > 64) PUSH(job->arena, *leaves, (Leaf){offset + 64, bits - 64, FORM_U64});
    }
}

Leaves leaves_of(Flattener *f, IrType type) {
    Leaves leaves = {0};
    add_leaves(f, &leaves, type, 0);
    return leaves;
}

FormType type_of_pointer(const Flattener *f, IrValue pointer) {
    switch (spaces_of(&f->spaces, pointer)) {
    case 0:
    case MAY_BE_GLOBAL: return FORM_GLOBAL;
    case MAY_BE_SHARED: return FORM_SHARED;
    case MAY_BE_PRIVATE: return FORM_PRIVATE;
    default: return FORM_U64;
    }
}

/* The builder folds constants. */
uint64_t bits_of_constant(Job *job, IrValue number, unsigned from_bit) {
    IrBuilder b = job->builder;
    IrType type = llvm.IntTypeInContext(
        job->context, (unsigned)llvm.SizeOfTypeInBits(job->layout, llvm.TypeOf(number)));
    number = llvm.BuildBitCast(b, number, type, "");
    if (from_bit) number = llvm.BuildLShr(b, number, splat(job, type, from_bit), "");
    return llvm.ConstIntGetZExtValue(llvm.BuildIntCast2(b, number, job->i64, false, ""));
}

static FormOps parts_of_constant(Flattener *f, IrValue constant) {
    Job *job = f->job;
    FormOps parts = {0};
    bool is_zero = llvm.IsUndef(constant) || llvm.IsNull(constant);
    if (llvm.IsAGlobalVariable(constant)) return only_part(f, flatten_variable(f, constant));
    if (llvm.IsAConstantExpr(constant)) return flatten_operation(f, constant);
    if (is_zero || !has_elements(llvm.TypeOf(constant))) {
        Leaves leaves = leaves_of(f, llvm.TypeOf(constant));
        for (size_t i = 0; i < leaves.count; i++)
            PUSH(job->arena, parts,
                 form_constant(f, leaves.items[i].type,
                               is_zero ? 0 : bits_of_constant(job, constant, 64 * (unsigned)i)));
        return parts;
    }
    Values elements = elements_of_constant(job, constant);
    for (size_t e = 0; e < elements.count; e++) {
        FormOps own = flat_parts_of(f, elements.items[e]);
        for (size_t i = 0; i < own.count; i++) PUSH(job->arena, parts, own.items[i]);
    }
    return parts;
}

FormOps new_parts(Flattener *f, FormCode code, IrValue value) {
    FormOps parts = {0};
    if (kind_of(llvm.TypeOf(value)) == IR_POINTER)
        return only_part(f, new_op(f, code, type_of_pointer(f, value)));
    Leaves leaves = leaves_of(f, llvm.TypeOf(value));
    for (size_t i = 0; i < leaves.count; i++)
        PUSH(f->job->arena, parts, new_op(f, code, leaves.items[i].type));
    return parts;
}

void remember_parts(Flattener *f, IrValue value, FormOps parts) {
    map_put(&f->parts, value, COPY_OF(f->job->arena, FormOps, &parts));
}

/* A phi may be used before its block is reached. Constants are computed where they are used. */
FormOps value_parts(Flattener *f, IrValue value) {
    const FormOps *known = map_get(&f->parts, value);
    if (known) return *known;
    if (llvm.IsAConstant(value)) return parts_of_constant(f, value);
    FormOps parts = llvm.IsAArgument(value) ? only_part(f, flatten_parameter(f, value))
                                            : new_parts(f, FORM_PHI, value);
    remember_parts(f, value, parts);
    return parts;
}

FormOp *first_part(Flattener *f, IrValue value) {
    FormOps parts = value_parts(f, value);
    if (!parts.count || !parts.items) cannot_flatten(f, value);
    return *parts.items;
}

FormOps flat_parts_of(Flattener *f, IrValue value) {
    return kind_of(llvm.TypeOf(value)) == IR_POINTER
               ? only_part(f, coerced(f, first_part(f, value), FORM_U64))
               : value_parts(f, value);
}

FormOps parts_like(Flattener *f, FormOps parts, IrValue model) {
    if (kind_of(llvm.TypeOf(model)) != IR_POINTER) return parts;
    return only_part(f, coerced(f, *parts.items, type_of_pointer(f, model)));
}
