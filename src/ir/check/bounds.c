/* Computes beside each pointer its offset in its object, and that object's size and name. Where a
 * pointer cannot be followed to its object, the kernel looks that up (program/objects.h). Offsets
 * are integers, not addresses, so that a local array can still end up in registers. */
#include "check.h"

enum { NULL_PAGE_BYTES = 4096 };

static IrValue name_tag(Job *job, const char *name) {
    Strings *names = &job->program->names;
    size_t number = 0;
    while (number < names->count && !equal(names->items[number], name)) number++;
    if (number == names->count) PUSH(job->arena, *names, format(job->arena, "%s", name));
    return const_i64(job, (int64_t)number << TAG_NAME_SHIFT);
}

IrValue variable_tag(Job *job, IrValue origin) {
    uint64_t tag = llvm.ConstIntGetZExtValue(name_tag(job, name_in_source(job, origin)));
    return const_i64(job, (int64_t)(tag | flags_of_origin(origin)));
}

static Bounds whole_object(Job *job, IrValue size, IrValue tag) {
    return (Bounds){{const_i64(job, 0), const_i64(job, 0), size, tag}, UINT32_MAX + 1ULL};
}

IrValue build_address(Job *job, IrValue pointer) {
    return llvm.BuildPtrToInt(
        job->builder, llvm.BuildPointerCast(job->builder, pointer, job->ptr, ""), job->i64, "");
}

static IrValue with_address_bits(Job *job, IrValue tag, IrValue pointer) {
    IrValue low = llvm.BuildAnd(job->builder, build_address(job, pointer),
                                const_i64(job, (1 << TAG_ADDRESS_BITS) - 1), "");
    return llvm.BuildOr(job->builder, tag, low, "");
}

/* Its object is all of memory but the start. An index from NULL may be large. */
static Bounds unknown_bounds(Job *job, IrValue pointer) {
    int64_t lowest = llvm.IsAConstant(pointer) ? (int64_t)1 << 32 : NULL_PAGE_BYTES;
    return (Bounds){{build_address(job, pointer), const_i64(job, -lowest),
                     const_i64(job, INT64_MAX), name_tag(job, "")},
                    1};
}

/* Empty, so that each access gets a second look. */
static Bounds unguessed_bounds(Job *job) {
    return whole_object(job, const_i64(job, 0), const_i64(job, TAG_GUESSED));
}

static Bounds found_bounds(Checker *c, IrValue pointer) {
    Job *job = c->job;
    IrBuilder b = job->builder;
    if (!llvm.IsAInstruction(pointer)) build_after(job, c->objects);
    IrValue address = build_address(job, pointer);
    IrValue object =
        build_call(job, "gj.find",
                   llvm.StructTypeInContext(job->context, (IrType[]){job->i64, job->i64}, 2, false),
                   VALUES(c->objects, address));
    mark_pure(job, callee_of(object));
    IrValue facts = llvm.BuildExtractValue(b, object, 1, "");
    IrValue tag = llvm.BuildAnd(
        b, facts, const_i64(job, (1 << FACT_SIZE_SHIFT) - (1 << TAG_ADDRESS_BITS)), "");
    Bounds bounds = whole_object(
        job, llvm.BuildLShr(b, facts, const_i64(job, FACT_SIZE_SHIFT), ""),
        with_address_bits(job, llvm.BuildOr(b, tag, const_i64(job, TAG_GUESSED), ""), pointer));
    bounds.parts[BOUNDS_BEFORE] =
        llvm.BuildSub(b, address, llvm.BuildExtractValue(b, object, 0, ""), "");
    return bounds;
}

uint32_t pointer_number(Checker *c, int64_t argument_offset) {
    Kernel *kernel = c->kernel;
    for (uint32_t i = 0; i < kernel->pointers.count; i++)
        if (kernel->pointers.items[i].offset == argument_offset) return i;
    uint32_t param = 0;
    while (param + 1 < kernel->params.count &&
           kernel->params.items[param + 1].offset <= argument_offset)
        param++;
    PUSH(c->job->arena, kernel->pointers, (Pointer){(uint32_t)argument_offset, param});
    return (uint32_t)kernel->pointers.count - 1;
}

static const char *argument_name(Job *job, const Kernel *kernel, Pointer pointer) {
    const Param *param = &kernel->params.items[pointer.param];
    const char *name =
        *param->name ? param->name : format(job->arena, "argument%u", pointer.param + 1);
    if (param->kind == PARAM_POINTER) return name;
    uint32_t offset = pointer.offset - param->offset;
    for (size_t i = 0; i < param->members.count; i++)
        if (param->members.items[i].offset == offset)
            return format(job->arena, "%s.%s", name, param->members.items[i].path);
    return format(job->arena, "%s.(byte %u)", name, offset);
}

/* gj.extent(n) stands for word n of the entry's Extents, which are added once they are counted. */
static Bounds argument_bounds(Checker *c, IrValue pointer, int64_t offset) {
    Job *job = c->job;
    uint32_t number = pointer_number(c, offset);
    IrValue tag = name_tag(job, argument_name(job, c->kernel, c->kernel->pointers.items[number]));
    Bounds bounds = whole_object(
        job, build_call(job, "gj.extent", job->i64, VALUES(const_i32(job, 2 * number + 1))),
        with_address_bits(job, tag, pointer));
    bounds.parts[BOUNDS_BEFORE] =
        build_call(job, "gj.extent", job->i64, VALUES(const_i32(job, 2 * number)));
    return bounds;
}

/* In a handover, the result's bounds come first, then each argument's. */
static IrValue handover_word(Job *job, IrValue handover, unsigned index, int part) {
    return build_offset(job, handover, const_i64(job, 8 * ((int64_t)index * BOUNDS_PARTS + part)));
}

static Bounds load_bounds(Job *job, IrValue handover, unsigned index) {
    Bounds bounds = {.unit = 1};
    for (int part = 0; part < BOUNDS_PARTS; part++)
        bounds.parts[part] =
            llvm.BuildLoad2(job->builder, job->i64, handover_word(job, handover, index, part), "");
    return bounds;
}

static void store_bounds(Job *job, IrValue handover, unsigned index, Bounds bounds) {
    for (int part = 0; part < BOUNDS_PARTS; part++)
        llvm.BuildStore(job->builder, bounds.parts[part],
                        handover_word(job, handover, index, part));
}

static IrValue own_handover(Job *job) { return build_call(job, "gj.handover", job->ptr, NULL, 0); }

static IrValue handover_for(Checker *c, IrValue call) {
    IrType type = llvm.ArrayType(c->job->i64, (llvm.GetNumArgOperands(call) + 1) * BOUNDS_PARTS);
    if (!map_get(c->handovers, call)) map_put(c->handovers, call, build_local(c->job, type));
    return map_get(c->handovers, call);
}

static bool is_same_call(IrValue origin) { return calls_named(origin, "gj.same"); }

static bool is_followed(const Checker *c, IrValue origin) {
    return object_size(c->job, origin, &(uint64_t){0}) || is_dynamic_shared(origin) ||
           llvm.IsAArgument(origin) || (llvm.IsAConstant(origin) && llvm.IsNull(origin)) ||
           argument_offset_of(c->job, c->kernel, origin) >= 0 || is_heap_call(origin) ||
           calls_users_function(origin);
}

/* What assembly or an intrinsic gives may be in no object that we could know, such as another
 * block's shared memory. */
bool has_known_bounds(const Checker *c, IrValue origin) {
    return !llvm.IsACallInst(origin) || is_same_call(origin) || is_followed(c, origin);
}

bool is_looked_up(const Checker *c, IrValue origin) {
    return !llvm.IsAFunction(origin) && !llvm.IsUndef(origin) && !is_followed(c, origin) &&
           has_known_bounds(c, origin);
}

static Bounds origin_bounds(Checker *c, IrValue origin) {
    Job *job = c->job;
    uint64_t size = 0;
    if (is_looked_up(c, origin)) return found_bounds(c, origin);
    if (!has_known_bounds(c, origin)) return unknown_bounds(job, origin);
    if (object_size(job, origin, &size)) {
        if (!llvm.IsAArgument(origin)) raise_alignment(job, origin, 16);
        return whole_object(job, const_i64(job, (int64_t)size), variable_tag(job, origin));
    }
    if (is_dynamic_shared(origin)) {
        IrValue bytes = build_call(job, "gj.dynamic_shared_bytes", job->i32, NULL, 0);
        raise_alignment(job, origin, 16);
        return whole_object(job, llvm.BuildZExt(job->builder, bytes, job->i64, ""),
                            variable_tag(job, origin));
    }
    if (llvm.IsAConstant(origin)) return unknown_bounds(job, origin);
    if (argument_offset_of(c->job, c->kernel, origin) >= 0)
        return argument_bounds(c, origin, argument_offset_of(c->job, c->kernel, origin));
    if (is_heap_call(origin)) {
        IrValue bytes = llvm.BuildSelect(
            job->builder, llvm.BuildIsNotNull(job->builder, origin, ""),
            llvm.GetOperand(origin, llvm.GetNumArgOperands(origin) - 1), const_i64(job, 0), "");
        return whole_object(job, bytes, name_tag(job, "malloc()"));
    }
    if (!llvm.IsAArgument(origin)) return load_bounds(job, handover_for(c, origin), 0);
    return load_bounds(job, own_handover(job), (unsigned)param_index(origin) + 1);
}

typedef struct Offsetting {
    Job *job;
    Bounds bounds;
} Offsetting;

static void add_index(void *data, IrValue index, uint64_t stride) {
    Offsetting *o = data;
    IrBuilder b = o->job->builder;
    IrValue bytes = const_i64(o->job, (int64_t)stride), *offset = &o->bounds.parts[BOUNDS_OFFSET];
    if (index)
        bytes = llvm.BuildMul(b, llvm.BuildIntCast2(b, index, o->job->i64, true, ""), bytes, "");
    if (is_small_constant(bytes)) stride = llvm.ConstIntGetZExtValue(bytes);
    if (stride) o->bounds.unit = min_size(o->bounds.unit, stride & -stride);
    if (stride)
        *offset = *offset == const_i64(o->job, 0) ? bytes : llvm.BuildAdd(b, *offset, bytes, "");
}

static void build_beside(Checker *c, IrValue value) {
    if (llvm.IsAInstruction(value))
        build_after(c->job, value);
    else
        build_before(c->job, first_instruction(c->function));
}

/* The phis are known before their operands are, since those may lead back to them. */
static void merge_bounds(Checker *c, IrValue phi, Bounds *merged) {
    build_before(c->job, phi);
    *merged = (Bounds){.unit = 1};
    for (int part = 0; part < BOUNDS_PARTS; part++)
        merged->parts[part] = llvm.BuildPhi(c->job->builder, c->job->i64, "");
    for (unsigned i = 0; i < llvm.CountIncoming(phi); i++) {
        Bounds incoming = bounds_of(c, llvm.GetIncomingValue(phi, i));
        for (int part = 0; part < BOUNDS_PARTS; part++)
            llvm.AddIncoming(merged->parts[part], &incoming.parts[part],
                             &(IrBlock){llvm.GetIncomingBlock(phi, i)}, 1);
    }
}

static Bounds choose_bounds(Job *job, IrValue test, Bounds yes, Bounds no) {
    for (int part = 0; part < BOUNDS_PARTS; part++)
        yes.parts[part] = llvm.BuildSelect(job->builder, test, yes.parts[part], no.parts[part], "");
    yes.unit = min_size(yes.unit, no.unit);
    return yes;
}

static Bounds select_bounds(Checker *c, IrValue select) {
    Bounds yes = bounds_of(c, llvm.GetOperand(select, 1)),
           no = bounds_of(c, llvm.GetOperand(select, 2));
    build_beside(c, select);
    return choose_bounds(c->job, llvm.GetOperand(select, 0), yes, no);
}

static Bounds bounds_if_same(Checker *c, IrValue call) {
    IrValue pointer = llvm.GetOperand(call, 0), other = llvm.GetOperand(call, 1);
    Bounds known = bounds_of(c, other);
    build_beside(c, call);
    IrValue is_same = llvm.BuildICmp(c->job->builder, IR_EQ, pointer, other, "");
    return choose_bounds(c->job, is_same, known, unguessed_bounds(c->job));
}

/* As in `left ? node->left : node->right`, where one lookup will do. */
static bool chooses_between_loaded(const Checker *c, IrValue pointer) {
    unsigned opcode = opcode_of(pointer);
    if (!llvm.IsAInstruction(pointer) || (opcode != IR_PHI && opcode != IR_SELECT)) return false;
    for (int i = opcode == IR_SELECT; i < llvm.GetNumOperands(pointer); i++) {
        IrValue choice = llvm.GetOperand(pointer, (unsigned)i);
        if (opcode_of(choice) != IR_LOAD || !is_looked_up(c, choice)) return false;
    }
    return true;
}

Bounds bounds_of(Checker *c, IrValue pointer) {
    Job *job = c->job;
    Bounds *known = map_get(&c->bounds, pointer);
    if (known) return *known;
    known = NEW(job->arena, Bounds, 1);
    if (chooses_between_loaded(c, pointer)) {
        build_beside(c, pointer);
        *known = found_bounds(c, pointer);
    } else if (opcode_of(pointer) == IR_PHI) {
        map_put(&c->bounds, pointer, known);
        merge_bounds(c, pointer, known);
    } else if (opcode_of(pointer) == IR_SELECT) {
        *known = select_bounds(c, pointer);
    } else if (derived_from(pointer)) {
        Offsetting offsetting = {job, bounds_of(c, derived_from(pointer))};
        build_beside(c, pointer);
        for_each_index(job, pointer, add_index, &offsetting);
        *known = offsetting.bounds;
    } else if (is_same_call(pointer)) {
        *known = bounds_if_same(c, pointer);
    } else {
        build_beside(c, pointer);
        *known = origin_bounds(c, pointer);
    }
    map_put(&c->bounds, pointer, known);
    return *known;
}

static bool is_pointer(IrValue value) { return kind_of(llvm.TypeOf(value)) == IR_POINTER; }

/* Recursion often passes its arrays on as they came, and with them can go their bounds. */
static bool passes_own_pointers(const Checker *c, IrValue call) {
    bool passes_any = false;
    for (unsigned i = 0; i < llvm.GetNumArgOperands(call); i++) {
        IrValue arg = llvm.GetOperand(call, i);
        if (is_pointer(arg) &&
            (param_index(arg) != (int)i || object_size(c->job, arg, &(uint64_t){0})))
            return false;
        passes_any |= is_pointer(arg);
    }
    return passes_any && !c->kernel && !is_pointer(call);
}

void hand_over_bounds(Checker *c) {
    Job *job = c->job;
    Values places = {0};
    FOR_INSTRUCTIONS (instruction, c->function)
        if (calls_users_function(instruction) || opcode_of(instruction) == IR_RET)
            PUSH(job->arena, places, instruction);
    for (size_t p = 0; p < places.count; p++) {
        IrValue at = places.items[p];
        bool returns = opcode_of(at) == IR_RET;
        unsigned count = returns ? (unsigned)llvm.GetNumOperands(at) : llvm.GetNumArgOperands(at);
        build_before(job, at);
        if (!returns && passes_own_pointers(c, at)) {
            map_put(c->handovers, at, own_handover(job));
            continue;
        }
        if (!returns && is_pointer(at)) handover_for(c, at);
        for (unsigned i = 0; i < count; i++) {
            if (!is_pointer(llvm.GetOperand(at, i))) continue;
            Bounds bounds = bounds_of(c, llvm.GetOperand(at, i));
            build_before(job, at);
            store_bounds(job, returns ? own_handover(job) : handover_for(c, at),
                         returns ? 0 : i + 1, bounds);
        }
    }
}

static IrValue pass_handover(Job *job, IrValue call, IrValue own) {
    IrValue handover = map_get(job->notes->handovers, call);
    (void)own;
    return handover ? handover : llvm.ConstNull(job->ptr);
}

void finish_handovers(Job *job, Map *handovers) {
    job->notes->handovers = handovers;
    Values unused = pass_hidden(job, "gj.handover", pass_handover);
    for (size_t i = 0; i < unused.count; i++) llvm.InstructionEraseFromParent(unused.items[i]);
}
