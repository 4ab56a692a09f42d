/* Adjoints in memory. A load adds to its shadow, and a store takes what is there, so that of two
 * writes of one element only the later counts. */
#include "gradient.h"

enum { MOST_SUBTOTALS = 64 };

static IrValue build_dynamic_half(Gradient *g) {
    IrValue bytes = build_call(g->job, "gj.dynamic_shared_bytes", g->job->i32, NULL, 0);
    mark_pure(g->job, callee_of(bytes));
    return FORMULA(g, "lshr(x, 1)", bytes);
}

/* That of dynamic shared memory is the second half of it. */
static IrValue make_shadow(Gradient *g, const KernelStorage *storage) {
    Job *job = g->job;
    IrValue base = storage->base, shadow = NULL;
    uint64_t bytes = 0;
    build_before(job, llvm.GetBasicBlockTerminator(g->prologue));
    if (!object_size(job, base, &bytes)) {
        g->kernel->doubles_shared = true;
        return build_offset(job, llvm.BuildPointerCast(job->builder, base, job->ptr, ""),
                            build_dynamic_half(g));
    }
    IrType type = llvm.ArrayType(job->i32, (unsigned)(bytes + 3) / 4);
    const char *name = format(job->arena, "d_%s", name_in_source(job, base));
    if (storage->home == HOME_LOCAL) {
        set_name(shadow = build_local(job, type), name);
    } else {
        const char *inside = format(job->arena, "_d%s", name_of(base));
        shadow = llvm.AddGlobalInAddressSpace(job->module, type, inside, SPACE_SHARED);
        llvm.SetInitializer(shadow, llvm.GetUndef(type));
        llvm.SetLinkage(shadow, IR_INTERNAL_LINKAGE);
        map_put_name(&job->notes->source_names, inside, strlen(inside), (void *)name);
    }
    llvm.SetAlignment(shadow, 8);
    return shadow;
}

void add_shadows(Gradient *g) {
    for (size_t i = 0; i < g->touching.count; i++) {
        Primal *primal = g->touching.items[i];
        KernelStorage *storage = primal->touches.items[0]->storage;
        if (!primal->is_active && !primal->is_reversed) continue;
        if (!storage->shadow) storage->shadow = make_shadow(g, storage);
        primal->shadow =
            rebase_pointer(g->job, &storage->shadows, address_of(primal->value), storage->shadow);
    }
}

static void clear_storage(Gradient *g, const KernelStorage *storage, IrValue start) {
    Job *job = g->job;
    uint64_t size = 0;
    IrValue bytes = object_size(job, start, &size) ? const_i32(job, (int64_t)size)
                    : g->kernel->doubles_shared    ? build_dynamic_half(g)
                                                   : FORMULA(g, "x * 2", build_dynamic_half(g));
    if (storage->home == HOME_LOCAL) {
        llvm.BuildMemSet(job->builder, start, llvm.ConstNull(job->i8), bytes,
                         llvm.GetAlignment(start));
        return;
    }
    if (llvm.IsAGlobalVariable(start)) raise_alignment(job, start, 4);
    build_call(job, "gj.clear_shared", job->void_type,
               VALUES(llvm.BuildPointerCast(job->builder, start, job->ptr, ""), bytes));
}

/* The log also reads what a store overwrites, so that must be set. */
void clear_shadows(Gradient *g) {
    bool is_shared = false;
    for (size_t i = 0; i < g->storages.count; i++) {
        const KernelStorage *storage = g->storages.items[i];
        if (storage->home >= HOME_GLOBAL || (!storage->shadow && !storage->is_logged)) continue;
        take_position(g, storage->touches.items[0]->by->value);
        if (storage->shadow) clear_storage(g, storage, storage->shadow);
        if (storage->is_logged) clear_storage(g, storage, storage->base);
        is_shared |= storage->home == HOME_SHARED;
    }
    if (is_shared) build_call(g->job, "gj.sync_block", g->job->void_type, NULL, 0);
}

static void add_unless_zero(Gradient *g, IrValue address, IrValue value) {
    IrBlock end = begin_if(g, FORMULA(g, "xor(oeq(x, 0), 1)", value));
    call_typed(g->job, "add", VALUES(value, address));
    end_if(g, end);
}

/* For an element that every thread reads, such as a parameter in a struct. */
static IrValue subtotal_for(Gradient *g, const Primal *load, IrType type) {
    const KernelStorage *storage = load->touches.items[0]->storage;
    int64_t offset = 0;
    if (!storage->is_named || storage->is_written ||
        strip_constant_offsets(g->job, load->shadow, &offset) != storage->shadow)
        return NULL;
    for (size_t i = 0; i < g->subtotals.count; i++)
        if (g->subtotals.items[i].shadow == storage->shadow &&
            g->subtotals.items[i].offset == offset)
            return g->subtotals.items[i].variable;
    if (g->subtotals.count == MOST_SUBTOTALS) return NULL;
    Subtotal own = {NULL, storage->shadow, offset, llvm.InstructionGetDebugLoc(load->value)};
    variable_for(g, &own.variable, type);
    PUSH(g->job->arena, g->subtotals, own);
    return own.variable;
}

/* Equal only in lanes that have the same address. */
static IrValue key_of_address(Gradient *g, const AlikeSum *sum, IrValue lane) {
    IrBuilder b = g->job->builder;
    IrValue start =
        llvm.BuildPointerCast(b, sum->load->touches.items[0]->storage->shadow, g->job->ptr, "");
    return FORMULA(g, "o = x - y; if(ult(o, 2147483648), i32(o), xor(z, -1))",
                   llvm.BuildPtrToInt(b, sum->address, g->job->i64, ""),
                   llvm.BuildPtrToInt(b, start, g->job->i64, ""), lane);
}

/* Lanes that read one element first sum among themselves, if the whole warp is here. The members of
 * an element go together, so that their shuffles overlap. */
void add_alike(Gradient *g) {
    Job *job = g->job;
    if (!g->alike.count) return;
    IrValue *sums = NEW(job->arena, IrValue, g->alike.count);
    for (size_t i = 0; i < g->alike.count; i++)
        write_variable(g, variable_for(g, &sums[i], llvm.TypeOf(g->alike.items[i].adjoint)),
                       g->alike.items[i].adjoint);
    IrBlock end = begin_if(g, build_call(job, "gj.is_warp_whole", job->i1, NULL, 0));
    IrValue lane = build_call(job, "llvm.nvvm.read.ptx.sreg.laneid", job->i32, NULL, 0),
            key = key_of_address(g, g->alike.items, lane);
    for (int apart = 1; apart < 32; apart *= 2) {
        IrValue other = FORMULA(g, "xor(x, y)", lane, const_i32(job, apart));
        IrValue is_alike =
            FORMULA(g, "eq(x, y)", key, call_typed(job, "read_lane", VALUES(key, other)));
        for (size_t i = 0; i < g->alike.count; i++) {
            IrValue own = read_variable(g, sums[i]);
            write_variable(g, sums[i],
                           FORMULA(g, "if(z, if(w, x + y, 0), x)", own,
                                   call_typed(job, "read_lane", VALUES(own, other)), is_alike,
                                   FORMULA(g, "ult(x, y)", lane, other)));
        }
    }
    end_if(g, end);
    for (size_t i = 0; i < g->alike.count; i++) {
        take_position(g, g->alike.items[i].load->value);
        add_unless_zero(g, g->alike.items[i].address, read_variable(g, sums[i]));
    }
    g->alike.count = 0;
}

void add_to_shadow(Gradient *g, Primal *load, IrValue adjoint) {
    Job *job = g->job;
    const KernelStorage *storage = load->touches.items[0]->storage;
    IrValue own = subtotal_for(g, load, llvm.TypeOf(adjoint)),
            address = own ? own : primal_value(g, load->shadow);
    if (own || storage->home == HOME_LOCAL) {
        IrValue sum = llvm.BuildLoad2(job->builder, llvm.TypeOf(adjoint), address, "");
        llvm.BuildStore(job->builder, FORMULA(g, "x + y", sum, adjoint), address);
    } else if (job->target->has_fast_warps && !load->differs) {
        IrValue element = strip_constant_offsets(job, load->shadow, &(int64_t){0});
        if (g->alike.count && g->alike.items->element != element) add_alike(g);
        PUSH(job->arena, g->alike, (AlikeSum){load, element, address, adjoint});
    } else {
        call_typed(job, "add", VALUES(adjoint, address));
    }
}

/* An atomicAdd overwrites nothing, so it leaves the adjoint there. */
IrValue take_from_shadow(Gradient *g, Primal *write, IrType type) {
    Job *job = g->job;
    const MemoryTouch *touch = *write->touches.items;
    add_alike(g);
    IrValue address = primal_value(g, write->shadow), adjoint = NULL;
    IrValue zero = llvm.ConstNull(llvm.IntTypeInContext(job->context, 8 * (unsigned)touch->width));
    if (opcode_of(write->value) == IR_ATOMIC_RMW &&
        llvm.GetAtomicRMWBinOp(write->value) == IR_RMW_FADD)
        return touch->width < 4 ? NULL : llvm.BuildLoad2(job->builder, type, address, "");
    if (touch->storage->home == HOME_LOCAL || touch->width < 4) {
        adjoint = llvm.BuildLoad2(job->builder, llvm.TypeOf(zero), address, "");
        llvm.BuildStore(job->builder, zero, address);
    } else {
        adjoint = call_typed(job, "swap", VALUES(zero, address));
    }
    return size_of(job, type) == touch->width ? llvm.BuildBitCast(job->builder, adjoint, type, "")
                                              : NULL;
}

/* All threads come here. On the CPU a sum over the block costs more than it saves. */
void add_subtotals(Gradient *g) {
    Job *job = g->job;
    for (size_t i = 0; i < g->named.count; i++) {
        const Primal *param = primal_of(g, llvm.GetParam(g->function, g->named.items[i].param));
        if (param->adjoint)
            PUSH(job->arena, g->subtotals,
                 (Subtotal){param->adjoint, adjoint_param(g, i), 0, NULL});
    }
    for (size_t i = 0; i < g->subtotals.count; i++) {
        Subtotal own = g->subtotals.items[i];
        if (own.position) llvm.SetCurrentDebugLocation2(job->builder, own.position);
        IrValue sum = read_variable(g, own.variable);
        if (job->target->has_fast_warps) sum = call_typed(job, "sum_over_block", &sum, 1);
        add_unless_zero(g, build_field(job, own.shadow, (uint64_t)own.offset), sum);
    }
}
