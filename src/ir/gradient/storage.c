/* Which memory each instruction may touch, and which two touches may meet. */
#include "gradient.h"

static Home home_of_origin(IrValue origin) {
    if (opcode_of(origin) == IR_ALLOCA) return HOME_LOCAL;
    if (llvm.IsAGlobalVariable(origin))
        return space_of(origin) == SPACE_SHARED ? HOME_SHARED : HOME_GLOBAL;
    return llvm.IsAArgument(origin) ? HOME_GLOBAL : HOME_UNKNOWN;
}

/* All dynamic shared arrays are one. */
static KernelStorage *storage_at(Gradient *g, IrValue origin) {
    Home home = origin ? home_of_origin(origin) : HOME_UNKNOWN;
    const void *key = home == HOME_UNKNOWN        ? (void *)g
                      : is_dynamic_shared(origin) ? (void *)g->job
                                                  : origin;
    KernelStorage *storage = map_get(&g->storage_by_base, key);
    if (storage) return storage;
    storage = NEW(g->job->arena, KernelStorage, 1);
    *storage = (KernelStorage){origin, home, .shadows = {.arena = g->job->arena}};
    map_put(&g->storage_by_base, key, storage);
    PUSH(g->job->arena, g->storages, storage);
    return storage;
}

KernelStorage *storage_behind(Gradient *g, IrValue pointer) {
    Values origins = origins_of(g->job, pointer);
    KernelStorage *found = NULL;
    for (size_t i = 0; i < origins.count; i++) {
        IrValue origin = origins.items[i];
        if (llvm.IsUndef(origin) || (llvm.IsAConstant(origin) && llvm.IsNull(origin))) continue;
        if (found && found != storage_at(g, origin)) return storage_at(g, NULL);
        found = storage_at(g, origin);
    }
    return found ? found : storage_at(g, NULL);
}

/* Places */

static uint64_t common_divisor(uint64_t a, uint64_t b) { return b ? common_divisor(b, a % b) : a; }

static void add_to_place(void *data, IrValue index, uint64_t stride) {
    MemoryTouch *touch = data;
    if (index && !is_small_constant(index))
        touch->stride = common_divisor(touch->stride, stride);
    else
        touch->offset += index ? (uint64_t)llvm.ConstIntGetSExtValue(index) * stride : stride;
}

/* Behind a choice of pointers, each step may be taken any number of times. */
static void trace_place(Job *job, Map *choices, MemoryTouch *touch, IrValue pointer) {
    for (; derived_from(pointer); pointer = derived_from(pointer))
        for_each_index(job, pointer, add_to_place, touch);
    unsigned opcode = opcode_of(pointer);
    if ((opcode != IR_PHI && opcode != IR_SELECT) || !map_add(choices, pointer)) return;
    for (int i = opcode == IR_SELECT; i < llvm.GetNumOperands(pointer); i++) {
        MemoryTouch own = {.stride = touch->stride};
        trace_place(job, choices, &own, llvm.GetOperand(pointer, (unsigned)i));
        touch->stride = common_divisor(own.stride, min_size(own.offset, -own.offset));
    }
}

IrType accessed_type(IrValue access) {
    unsigned opcode = opcode_of(access);
    return llvm.TypeOf(opcode == IR_LOAD ? access : llvm.GetOperand(access, opcode != IR_STORE));
}

static MemoryTouch *place_of_access(Gradient *g, IrValue access) {
    Job *job = g->job;
    MemoryTouch *touch = NEW(job->arena, MemoryTouch, 1);
    touch->storage = storage_behind(g, address_of(access));
    touch->bytes = touch->width = llvm.StoreSizeOfType(job->layout, accessed_type(access));
    touch->is_opaque = touch->storage->home == HOME_UNKNOWN;
    trace_place(job, &(Map){.arena = job->arena}, touch, address_of(access));
    return touch;
}

/* Dynamic shared memory is divided up at run time, so there only their sizes tell arrays apart. */
bool touches_overlap(const MemoryTouch *a, const MemoryTouch *b) {
    if (a->is_opaque || b->is_opaque) return true;
    if (a->width != b->width && is_dynamic_shared(a->storage->base)) return false;
    int64_t stride = (int64_t)common_divisor(a->stride, b->stride),
            apart = (int64_t)(b->offset - a->offset);
    if (!stride) return apart < (int64_t)a->bytes && -apart < (int64_t)b->bytes;
    apart = (apart % stride + stride) % stride;
    return apart < (int64_t)a->bytes || stride - apart < (int64_t)b->bytes;
}

bool touches_real(const MemoryTouch *touch) {
    const Touches *reals = &touch->storage->reals;
    for (size_t i = 0; i < reals->count; i++)
        if (touches_overlap(touch, reals->items[i])) return true;
    return touch->is_opaque && !touch->storage->has_layout;
}

static bool is_never_zero(IrValue step) {
    unsigned opcode = opcode_of(step);
    if (opcode == IR_MUL)
        return is_never_zero(llvm.GetOperand(step, 0)) && is_never_zero(llvm.GetOperand(step, 1));
    if (opcode == IR_ZEXT || opcode == IR_SEXT) return is_never_zero(llvm.GetOperand(step, 0));
    return is_small_constant(step) ? !llvm.IsNull(step)
                                   : calls_named(step, "llvm.nvvm.read.ptx.sreg.n");
}

static bool loop_has_sync(const Gradient *g, const Section *loop) {
    for (size_t i = loop->place; i < loop->loop_end; i++)
        if (g->sections.items[i]->sync) return true;
    return false;
}

/* As x[i] does in a loop that strides over the grid. */
static bool is_new_on_each_trip(Gradient *g, const MemoryTouch *a, const MemoryTouch *b) {
    const Section *loop = a->by->section->loop;
    int64_t offsets[2] = {0};
    if (a->is_opaque || b->is_opaque || loop != b->by->section->loop || loop->depth > 1)
        return false;
    IrValue element = strip_constant_offsets(g->job, address_of(a->by->value), &offsets[0]);
    if (element != strip_constant_offsets(g->job, address_of(b->by->value), &offsets[1]) ||
        offsets[0] != offsets[1] || a->bytes != b->bytes ||
        opcode_of(element) != IR_GETELEMENTPTR || llvm.GetNumOperands(element) != 2 ||
        size_of(g->job, llvm.GetGEPSourceElementType(element)) < a->bytes)
        return false;
    const Primal *base = primal_of(g, llvm.GetOperand(element, 0));
    IrValue index = llvm.GetOperand(element, 1);
    if (opcode_of(index) == IR_SEXT || opcode_of(index) == IR_ZEXT)
        index = llvm.GetOperand(index, 0);
    IrValue next = llvm.IsAInstruction(index) ? counter_step(g, index) : NULL;
    return next && primal_of(g, index)->section == loop &&
           size_of(g->job, llvm.TypeOf(index)) >= 4 && is_never_zero(llvm.GetOperand(next, 1)) &&
           !(base && lies_in_loop(base->section, loop)) && !loop_has_sync(g, loop);
}

bool may_meet(Gradient *g, const MemoryTouch *first, const MemoryTouch *second) {
    return touches_overlap(first, second) &&
           (first->by->place < second->by->place ||
            (common_depth(first->by->section, second->by->section) &&
             !is_new_on_each_trip(g, first, second)));
}

/* Where floats are */

/* A layout lists offset:bytes:width for the floats of one element. */
static void read_layout(Gradient *g, KernelStorage *storage, const Param *param,
                        const char *layout) {
    storage->has_layout = true;
    for (char *at = (char *)layout; *at;) {
        MemoryTouch *real = NEW(g->job->arena, MemoryTouch, 1);
        *real = (MemoryTouch){.storage = storage, .stride = param->element_bytes};
        uint64_t *fields[] = {&real->offset, &real->bytes, &real->width};
        for (size_t i = 0; i < COUNT_OF(fields); i++) *fields[i] = strtoul(at + 1, &at, 10);
        PUSH(g->job->arena, storage->reals, real);
    }
}

static bool accesses_real(Job *job, IrValue access) {
    IrValue stored = opcode_of(access) == IR_STORE ? llvm.GetOperand(access, 0) : NULL;
    FOR_USERS (user, access)
        if (opcode_of(user) == IR_BITCAST && is_real_type(job, llvm.TypeOf(user))) return true;
    if (stored && opcode_of(stored) == IR_BITCAST &&
        is_real_type(job, llvm.TypeOf(llvm.GetOperand(stored, 0))))
        return true;
    return is_real_type(job, accessed_type(access));
}

/* Starts afresh, since passes have run. */
void find_reals(Gradient *g) {
    g->storage_by_base = (Map){.arena = g->job->arena};
    g->storages.count = 0;
    for (size_t i = 0; i < g->named.count; i++) {
        Named named = g->named.items[i];
        if (g->kernel->params.items[named.param].kind == PARAM_FLOAT) continue;
        KernelStorage *storage = storage_at(g, llvm.GetParam(g->function, named.param));
        storage->is_named = true;
        storage->shadow = adjoint_param(g, i);
        if (named.layout)
            read_layout(g, storage, &g->kernel->params.items[named.param], named.layout);
    }
    FOR_INSTRUCTIONS (access, g->function) {
        MemoryTouch *real = is_memory_access(access) && accesses_real(g->job, access)
                                ? place_of_access(g, access)
                                : NULL;
        if (real && !real->storage->has_layout) PUSH(g->job->arena, real->storage->reals, real);
    }
}

/* Touches */

static void add_touch(Gradient *g, Primal *primal, MemoryTouch *touch) {
    touch->by = primal;
    touch->storage->is_written |= touch->writes;
    PUSH(g->job->arena, touch->storage->touches, touch);
    PUSH(g->job->arena, primal->touches, touch);
}

static void add_opaque_touch(Gradient *g, Primal *primal, KernelStorage *storage, MemoryTouch how) {
    MemoryTouch touch = {
        .storage = storage, .reads = how.reads, .writes = how.writes, .is_opaque = true};
    add_touch(g, primal, COPY_OF(g->job->arena, MemoryTouch, &touch));
}

static void touch_origins(Gradient *g, Primal *primal, IrValue pointer, MemoryTouch how) {
    Values origins = origins_of(g->job, pointer);
    for (size_t i = 0; i < origins.count; i++)
        add_opaque_touch(g, primal, storage_at(g, origins.items[i]), how);
}

bool is_throw(IrValue instruction) {
    return calls_named(instruction, "gpu_report_") || calls_named(instruction, "gpu_signal_") ||
           calls_named(instruction, "gj_throw") || calls_named(instruction, "__assert") ||
           calls_named(instruction, "gj.trap") || calls_named(instruction, "gj.divide.");
}

/* What a function that was not inlined does beyond its local variables. */
static void survey_callee(Gradient *g, IrValue call, IrValue function, MemoryTouch *how,
                          bool *follows) {
    FOR_INSTRUCTIONS (inner, function) {
        unsigned kind = 0;
        IrValue address =
            is_memory_access(inner) ? address_of(inner) : written_address(inner, &kind);
        const char *assembly = assembly_of(g->job, inner);
        if (sync_kind(inner) && sync_kind(inner) <= SYNC_WARP)
            refuse_gradient(g, call,
                            "this call cannot be inlined, as in recursion, and has a barrier");
        if (llvm.IsACallInst(inner) && !callee_of(inner) && (!assembly || strchr(assembly, '[')))
            how->writes = *follows = true;
        Values origins = address ? origins_of(g->job, address) : (Values){0};
        for (size_t i = 0; i < origins.count; i++) {
            *follows |= home_of_origin(origins.items[i]) == HOME_UNKNOWN;
            how->writes |=
                home_of_origin(origins.items[i]) != HOME_LOCAL && opcode_of(inner) != IR_LOAD;
        }
    }
}

static void add_call_touches(Gradient *g, Primal *primal) {
    Job *job = g->job;
    IrValue call = primal->value, callee = callee_of(call);
    const char *assembly = assembly_of(job, call);
    bool is_own = callee && !llvm.IsDeclaration(callee);
    bool follows = assembly ? strchr(assembly, '[') != NULL : !callee;
    MemoryTouch how = {.reads = true, .writes = !is_own && !is_throw(call)};
    if (calls_named(call, "vprintf") || calls_named(call, "llvm.assume") ||
        calls_named(call, "llvm.prefetch"))
        return;
    if (assembly)
        how.writes = !llvm.GetFirstUse(call) || !strstr(assembly, "ld.") || strstr(assembly, "st.");
    Values reached = is_own ? globals_reached(job, callee) : (Values){0};
    for (size_t i = 0; i < reached.count; i++)
        if (llvm.IsAFunction(reached.items[i]) && !llvm.IsDeclaration(reached.items[i]))
            survey_callee(g, call, reached.items[i], &how, &follows);
    for (size_t i = 0; i < reached.count; i++)
        if (llvm.IsAGlobalVariable(reached.items[i]) && !llvm.IsGlobalConstant(reached.items[i]))
            touch_origins(g, primal, reached.items[i], how);
    for (unsigned i = 0; i < llvm.GetNumArgOperands(call); i++)
        if (kind_of(llvm.TypeOf(llvm.GetOperand(call, i))) == IR_POINTER)
            touch_origins(g, primal, llvm.GetOperand(call, i), how);
    if (follows) add_opaque_touch(g, primal, storage_at(g, NULL), how);
}

static void add_touches(Gradient *g, Primal *primal) {
    IrValue value = primal->value;
    if (opcode_of(value) == IR_CALL) add_call_touches(g, primal);
    if (!is_memory_access(value)) return;
    MemoryTouch *touch = place_of_access(g, value);
    touch->writes = opcode_of(value) != IR_LOAD;
    touch->reads = llvm.GetFirstUse(value) != NULL;
    if (touch->is_opaque) touch_origins(g, primal, address_of(value), *touch);
    add_touch(g, primal, touch);
}

/* Whether the pointer may come back as a loaded one. */
static bool lets_escape(IrValue user, unsigned operand) {
    unsigned opcode = opcode_of(user);
    if (is_memory_access(user)) return operand != (opcode == IR_STORE);
    if (opcode == IR_CALL) return calls_module_function(user);
    return opcode != IR_ICMP && opcode != IR_PHI && opcode != IR_SELECT && !derived_from(user);
}

static void share_unknown_touches(Gradient *g) {
    KernelStorage *unknown = storage_at(g, NULL);
    Map escaped = {.arena = g->job->arena};
    map_add(&escaped, unknown);
    FOR_INSTRUCTIONS (user, g->function)
        for (unsigned i = 0; unknown->touches.count && i < (unsigned)llvm.GetNumOperands(user);
             i++) {
            IrValue pointer = llvm.GetOperand(user, i);
            if (kind_of(llvm.TypeOf(pointer)) != IR_POINTER || !lets_escape(user, i)) continue;
            Values origins = origins_of(g->job, pointer);
            for (size_t o = 0; o < origins.count; o++) {
                KernelStorage *storage = storage_at(g, origins.items[o]);
                if (!map_add(&escaped, storage)) continue;
                for (size_t t = 0; t < unknown->touches.count; t++)
                    add_opaque_touch(g, unknown->touches.items[t]->by, storage,
                                     *unknown->touches.items[t]);
            }
        }
}

void find_touches(Gradient *g) {
    find_reals(g);
    for (size_t i = 0; i < g->sections.count; i++)
        FOR_IN_BLOCK (instruction, g->sections.items[i]->node->block) {
            Primal *primal = primal_of(g, instruction);
            primal->place = g->touching.count;
            add_touches(g, primal);
            if (primal->touches.count) PUSH(g->job->arena, g->touching, primal);
        }
    share_unknown_touches(g);
}
