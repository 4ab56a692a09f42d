/* Wraps each kernel in an entry function whose parameters every device can pass: 32- and 64-bit
 * integers, floats, pointers and blocks of bytes. The host packs arguments by the offsets chosen
 * here, so the two cannot disagree. */
#include "read.h"

enum { BYTES_ALIGNMENT = 16 }; /* enough for the widest load */

static IrType passed_by_value(IrValue body, unsigned index) {
    IrAttribute byval = get_attribute(body, index + 1, "byval");
    return byval ? llvm.GetTypeAttributeValue(byval) : NULL;
}

static ParamKind integer_kind(IrValue body, unsigned index) {
    if (get_attribute(body, index + 1, "signext")) return PARAM_SIGNED;
    return get_attribute(body, index + 1, "zeroext") ? PARAM_UNSIGNED : PARAM_INTEGER;
}

static ParamKind param_kind(IrValue body, unsigned index, IrType type) {
    if (passed_by_value(body, index)) return PARAM_STRUCT;
    switch (kind_of(type)) {
    case IR_INTEGER:
        return type == llvm.IntTypeInContext(llvm.GetTypeContext(type), 1)
                   ? PARAM_UNSIGNED
                   : integer_kind(body, index);
    case IR_HALF:
    case IR_FLOAT:
    case IR_DOUBLE: return PARAM_FLOAT;
    case IR_BFLOAT: return PARAM_BFLOAT;
    case IR_POINTER: return PARAM_POINTER;
    default: return PARAM_STRUCT;
    }
}

/* Our front end's; docs/ir.md lists them. */
static void read_private_attributes(Job *job, IrValue body, unsigned place, Param *param) {
    const char *type = get_text_attribute(job, body, place, "gj.type");
    const char *element = get_text_attribute(job, body, place, "gj.element");
    const char *pointers = get_text_attribute(job, body, place, "gj.pointers");
    if (type) param->type = type;
    param->is_function = type && strstr(type, "(*)(") && ends_with(type, ")");
    if (element) param->element_bytes = (uint32_t)strtoul(element, NULL, 10);
    if (param->bits == 16 && get_text_attribute(job, body, place, "gj.bfloat"))
        param->kind = PARAM_BFLOAT;
    param->is_read_only = get_text_attribute(job, body, place, "gj.readonly") != NULL;
    for (const char *path; pointers && (path = strchr(pointers, '=')) != NULL;
         pointers = strchr(path, ' ')) {
        PointerMember member = {.path = copy_bytes(job->arena, path + 1, strcspn(path + 1, " ")),
                                .offset = (uint32_t)strtoul(pointers, NULL, 10)};
        PUSH(job->arena, param->members, member);
    }
}

static Param describe_param(Job *job, IrValue body, unsigned index) {
    IrValue value = llvm.GetParam(body, index);
    IrType type = passed_by_value(body, index);
    if (!type) type = llvm.TypeOf(value);
    if (!llvm.TypeIsSized(type) || size_of(job, type) > 1 << 24)
        stop(job, "a kernel cannot take a parameter of type %s", show_type(job, type));
    Param param = {.name = format(job->arena, "%s", name_of(value)),
                   .type = show_type(job, type),
                   .kind = param_kind(body, index, type),
                   .bits = (uint32_t)llvm.SizeOfTypeInBits(job->layout, type),
                   .bytes = (uint32_t)size_of(job, type)};
    if (param.kind == PARAM_STRUCT)
        param.type = format(job->arena, "%.*s", (int)strcspn(param.type, "="), param.type);
    read_private_attributes(job, body, index + 1, &param);
    if (after_prefix(param.name, ".")) param.name = "";
    if (param.kind == PARAM_POINTER && llvm.GetPointerAddressSpace(type) > SPACE_GLOBAL)
        problem(job, first_instruction(body), "a kernel cannot take a %s from the host",
                param.type);
    return param;
}

/* How the parameter travels: as a scalar of the type returned, or as bytes if that is NULL. */
static IrType slot_type(Job *job, const Param *param, IrType type) {
    if (param->kind == PARAM_STRUCT || param->bits > 64) return NULL;
    if (param->kind == PARAM_POINTER || type == job->f32 || type == job->f64) return type;
    return param->bits > 32 ? job->i64 : job->i32;
}

static void pass_as_bytes(Job *job, IrValue function, unsigned index, size_t bytes) {
    add_type_attribute(job, function, index + 1, "byval", llvm.ArrayType(job->i8, (unsigned)bytes));
    add_attribute(job, function, index + 1, "align", BYTES_ALIGNMENT);
}

static size_t slot_bytes(Job *job, const Param *param, IrType slot) {
    return slot ? size_of(job, slot) : max_size(param->bytes, 1);
}

/* Fills in the kernel's parameters and returns their slot types. */
static IrType *lay_out_params(Job *job, IrValue body, Kernel *kernel) {
    unsigned count = llvm.CountParams(body);
    IrType *slots = NEW(job->arena, IrType, count);
    size_t end = 0;
    for (unsigned i = 0; i < count; i++) {
        Param param = describe_param(job, body, i);
        slots[i] = slot_type(job, &param, llvm.TypeOf(llvm.GetParam(body, i)));
        size_t bytes = slot_bytes(job, &param, slots[i]);
        param.offset = (uint32_t)round_up(end, slots[i] ? bytes : BYTES_ALIGNMENT);
        end = round_up(end, slots[i] ? bytes : BYTES_ALIGNMENT) + bytes;
        PUSH(job->arena, kernel->params, param);
    }
    kernel->hidden_offset = (uint32_t)min_size(round_up(end, 8), INT32_MAX);
    kernel->argument_bytes = kernel->hidden_offset + (uint32_t)sizeof(HiddenArgs);
    check_argument_bytes(job, kernel);
    return slots;
}

static IrValue declare_entry(Job *job, const Kernel *kernel, const IrType *slots) {
    unsigned count = (unsigned)kernel->params.count;
    IrType *types = NEW(job->arena, IrType, count + 2);
    for (unsigned i = 0; i < count; i++) types[i] = slots[i] ? slots[i] : job->ptr;
    types[count] = job->ptr;
    types[count + 1] = job->i64;
    IrType type = llvm.FunctionType(job->void_type, types, count + 2, false);
    IrValue function = llvm.AddFunction(job->module, kernel->symbol.inside, type);
    add_flag(job, function, "convergent");
    add_flag(job, function, "nounwind");
    set_name(llvm.GetParam(function, count), "gj.channel");
    set_name(llvm.GetParam(function, count + 1), "gj.kernel");
    return function;
}

/* From what travelled in the slot to what the body takes. */
static IrValue unpack_param(Job *job, IrValue slot, IrType type, const Param *param,
                            bool in_bytes) {
    if (in_bytes) {
        IrValue value = llvm.BuildLoad2(job->builder, type, slot, "");
        llvm.SetAlignment(value, BYTES_ALIGNMENT);
        return value;
    }
    if (llvm.TypeOf(slot) == type) return slot;
    IrType bits = llvm.IntTypeInContext(job->context, param->bits);
    return llvm.BuildBitCast(job->builder, llvm.BuildTrunc(job->builder, slot, bits, ""), type, "");
}

void add_entry(Job *job, IrValue body, Entry *entry, Kernel *kernel) {
    IrType body_type = llvm.GlobalGetValueType(body);
    if (llvm.GetReturnType(body_type) != job->void_type)
        problem(job, first_instruction(body), "a kernel must return void");
    const IrType *slots = lay_out_params(job, body, kernel);
    unsigned count = llvm.CountParams(body);
    IrValue function = declare_entry(job, kernel, slots), *args = NEW(job->arena, IrValue, count);
    build_at_end(job, add_block(job, function, "entry"));
    for (unsigned i = 0; i < count; i++) {
        const Param *param = &kernel->params.items[i];
        IrValue slot = llvm.GetParam(function, i);
        set_name(slot, param->name);
        if (!slots[i]) pass_as_bytes(job, function, i, slot_bytes(job, param, NULL));
        if (param->kind == PARAM_POINTER) copy_attributes(job, function, body, i + 1);
        args[i] = unpack_param(job, slot, llvm.TypeOf(llvm.GetParam(body, i)), param,
                               !slots[i] && !passed_by_value(body, i));
    }
    IrValue call = llvm.BuildCall2(job->builder, body_type, body, args, count, "");
    for (unsigned i = 1; i <= count; i++) copy_attributes(job, call, body, i);
    llvm.BuildRetVoid(job->builder);
    entry->function = function;
}
