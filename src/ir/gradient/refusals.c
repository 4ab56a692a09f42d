/* All that would make a gradient wrong. */
#include "gradient.h"

static bool has_any(const char *text, const char *const *words) {
    while (*words && !strstr(text, *words)) words++;
    return *words != NULL;
}

static const char *describe_obstacle(Gradient *g, const Primal *primal) {
    IrValue value = primal->value, callee = callee_of(value);
    if (is_memory_access(value))
        return "a pointer that was loaded from memory, or made from an integer";
    if (assembly_of(g->job, value)) return "inline PTX";
    if (!callee) return "a call through a pointer";
    if (!llvm.IsDeclaration(callee)) return "recursion, or a call that is too large to inline";
    return format(g->job->arena, "%s", name_of(callee));
}

static NORETURN void refuse_flow(Gradient *g, const Primal *primal, const char *what) {
    refuse_gradient(g, primal->value,
                    format(g->job->arena, "a derivative would flow through %s", what));
}

static const char *name_of_storage(Gradient *g, const KernelStorage *storage) {
    return name_in_source(g->job, storage->base);
}

#define BIT_TRICK "the bits of a float, which are used as an integer"

static bool is_carrier(const Job *job, IrType type) {
    return is_real_type(job, type) || type == job->i32 || type == job->i64;
}

static void refuse_type(Gradient *g, const Primal *primal, IrType type) {
    if (is_carrier(g->job, type)) return;
    unsigned kind = kind_of(scalar_type(type));
    refuse_flow(g, primal,
                kind == IR_INTEGER ? BIT_TRICK
                : kind == IR_HALF || kind == IR_BFLOAT
                    ? "a 16-bit float"
                    : format(g->job->arena, "a value of type %s", show_type(g->job, type)));
}

/* A store of something constant may clear several numbers at once. */
static bool clashes(Gradient *g, const MemoryTouch *own, const MemoryTouch *other) {
    bool only_clears = own->writes && !is_active(g, written_value(own->by->value));
    return (only_clears ? own->width < other->width : own->width != other->width) &&
           touches_overlap(own, other);
}

static void refuse_other_widths(Gradient *g, const MemoryTouch *own) {
    const KernelStorage *storage = own->storage;
    bool is_unsure = storage->is_named && own->width == 8 && !touches_real(own);
    for (size_t i = 0; storage->has_layout && i < storage->reals.count; i++)
        is_unsure |= clashes(g, own, storage->reals.items[i]);
    for (size_t i = 0; i < storage->touches.count; i++) {
        const MemoryTouch *other = storage->touches.items[i];
        is_unsure |= other->by->is_active && !other->is_opaque && clashes(g, own, other);
    }
    if (is_unsure)
        refuse_flow(g, own->by,
                    format(g->job->arena,
                           "the bits of %s, as numbers of another size or of an unknown type",
                           name_of_storage(g, storage)));
}

static bool is_plain_atomic(IrValue access) {
    unsigned operation =
        opcode_of(access) == IR_ATOMIC_RMW ? llvm.GetAtomicRMWBinOp(access) : IR_RMW_MAX;
    return operation == IR_RMW_FADD || operation == IR_RMW_XCHG;
}

static void refuse_access(Gradient *g, const Primal *primal) {
    const MemoryTouch *touch = *primal->touches.items;
    IrValue value = primal->value;
    if (touch->is_opaque) refuse_flow(g, primal, describe_obstacle(g, primal));
    if (opcode_of(value) != IR_LOAD && opcode_of(value) != IR_STORE) {
        if (primal->is_active) refuse_flow(g, primal, "the result of an atomic operation");
        if (!is_plain_atomic(value))
            refuse_flow(g, primal, "an atomic operation other than adding floats");
    } else if (!is_plain_access(value) && touch->storage->home != HOME_LOCAL) {
        refuse_flow(g, primal,
                    "volatile or atomic memory, where threads may meet without a barrier");
    }
    if (primal->is_active || is_active(g, written_value(value)) || touch->width > 8)
        refuse_type(g, primal, accessed_type(value));
    if (touch->storage->home == HOME_GLOBAL && !touch->storage->is_named)
        refuse_flow(g, primal,
                    format(g->job->arena,
                           "%s, which is written and read again but has no adjoint%s",
                           name_of_storage(g, touch->storage),
                           llvm.IsAArgument(touch->storage->base) ? "; name it too" : ""));
    if (touch->writes && llvm.IsAArgument(touch->storage->base) &&
        g->kernel->params.items[param_index(touch->storage->base)].kind == PARAM_STRUCT)
        refuse_flow(g, primal, "a write to a parameter that is passed by value");
    refuse_other_widths(g, touch);
}

static void refuse_operation(Gradient *g, const Primal *primal) {
    IrValue value = primal->value;
    unsigned opcode = opcode_of(value);
    bool moves = opcode == IR_PHI || opcode == IR_SELECT || opcode == IR_FREEZE ||
                 opcode == IR_BITCAST || opcode == IR_FPEXT || opcode == IR_FPTRUNC ||
                 primal->sync == SYNC_SHUFFLE;
    if (opcode == IR_CALL && !moves && (!slope_of(g->job, value, 0) || primal->touches.count))
        refuse_flow(g, primal,
                    maths_stem(g->job, value) && (!is_real_type(g->job, llvm.TypeOf(value)) ||
                                                  strstr(name_of(callee_of(value)), "int"))
                        ? BIT_TRICK
                        : describe_obstacle(g, primal));
    refuse_type(g, primal, llvm.TypeOf(value));
    for (unsigned i = 0; !moves && i < (unsigned)llvm.GetNumOperands(value); i++) {
        IrValue operand = llvm.GetOperand(value, i);
        if (!is_active(g, operand)) continue;
        refuse_type(g, primal, llvm.TypeOf(operand));
        if (!is_real_type(g->job, llvm.TypeOf(operand)) || !slope_of(g->job, value, i))
            refuse_flow(g, primal, BIT_TRICK);
    }
}

static bool writes_anywhere(const Primal *primal) {
    for (size_t i = 0; primal->writes_varied && i < primal->touches.count; i++)
        if (primal->touches.items[i]->writes &&
            primal->touches.items[i]->storage->home == HOME_UNKNOWN)
            return true;
    return false;
}

/* An atomic operation comes first, since the bits that it takes are only a symptom. */
void refuse_unknown_derivatives(Gradient *g) {
    for (size_t i = 0; i < g->touching.count; i++) {
        const Primal *primal = g->touching.items[i];
        if (writes_anywhere(primal)) refuse_flow(g, primal, describe_obstacle(g, primal));
        if (primal->is_active || primal->is_reversed)
            (is_memory_access(primal->value) ? refuse_access : refuse_operation)(g, primal);
    }
    FOR_INSTRUCTIONS (value, g->function)
        if (is_active(g, value) && !is_memory_access(value))
            refuse_operation(g, primal_of(g, value));
}

/* What is needed */

static const char *text_of_call(Gradient *g, IrValue call) {
    const char *assembly = assembly_of(g->job, call);
    return assembly                                                 ? assembly
           : callee_of(call) && llvm.IsDeclaration(callee_of(call)) ? name_of(callee_of(call))
                                                                    : "";
}

static bool is_unrepeatable(Gradient *g, const Primal *primal) {
    static const char *const words[] = {
        "clock", "timer", "activemask", "smid", "warpid", "suld",    "atom",    "red.", "volatile",
        "shfl",  "vote",  "match",      "mma.", "malloc", "vprintf", "gj_wait", NULL};
    IrValue value = primal->value;
    if (opcode_of(value) != IR_CALL) return false;
    if (primal->sync) return primal->sync == SYNC_OTHER && (g->is_flat || primal->touches.count);
    if (!callee_of(value))
        return calls_module_function(value) || has_any(text_of_call(g, value), words);
    Values reached = globals_reached(g->job, callee_of(value));
    for (size_t i = 0; i < reached.count; i++)
        if (llvm.IsAFunction(reached.items[i]) && llvm.IsDeclaration(reached.items[i]) &&
            has_any(name_of(reached.items[i]), words))
            return true;
    return false;
}

static void refuse_needed_touch(Gradient *g, const MemoryTouch *touch) {
    const Primal *primal = touch->by;
    IrValue value = primal->value, base = touch->storage->base;
    Home home = touch->storage->home;
    bool is_atomic =
        is_memory_access(value) && opcode_of(value) != IR_LOAD && opcode_of(value) != IR_STORE;
    unsigned operation =
        opcode_of(value) == IR_ATOMIC_RMW ? llvm.GetAtomicRMWBinOp(value) : IR_RMW_MAX;
    bool can_undo = !touch->is_opaque && touch->width <= 8 &&
                    kind_of(accessed_type(value)) != IR_VECTOR &&
                    (!is_atomic || (home == HOME_SHARED && touch->width >= 4 &&
                                    (operation == IR_RMW_ADD || operation == IR_RMW_FADD)));
    if (touch->writes && !can_undo &&
        (home >= HOME_GLOBAL || (primal->is_logged && !touch->storage->is_kept)))
        refuse_gradient(
            g, value,
            format(g->job->arena, "%s overwrites memory that the reverse sweep needs",
                   touch->is_opaque ? describe_obstacle(g, primal) : "this atomic operation"));
    if (!touch->is_opaque && !is_atomic && home != HOME_LOCAL && touch->storage->is_written &&
        !is_plain_access(value))
        refuse_gradient(
            g, value,
            "it depends on volatile or atomic memory, where threads may meet without a barrier");
    if (home == HOME_GLOBAL && is_home_variable(base) && !llvm.IsGlobalConstant(base) &&
        !is_borrowed(g->job, base))
        refuse_gradient(g, value,
                        format(g->job->arena,
                               "it would have its own copy of the private variable %s",
                               name_of_storage(g, touch->storage)));
}

/* Whether what one thread writes there may reach another's derivative. */
static bool is_meeting_place(const KernelStorage *storage) {
    for (size_t i = 0;
         storage->is_written && storage->home != HOME_LOCAL && i < storage->touches.count; i++) {
        const MemoryTouch *touch = storage->touches.items[i];
        if (touch->reads && (touch->by->level || touch->by->is_active)) return true;
    }
    return false;
}

static bool waits_for_others(Gradient *g, const Primal *primal) {
    IrValue value = primal->value;
    bool may_lock =
        opcode_of(value) != IR_ATOMIC_RMW || llvm.GetAtomicRMWBinOp(value) == IR_RMW_XCHG;
    return calls_named(value, "gj_wait_for_grid") ||
           (is_memory_access(value) && !is_plain_access(value) && llvm.GetFirstUse(value) &&
            may_lock && primal->section->loop &&
            storage_behind(g, address_of(value))->home != HOME_LOCAL);
}

/* Only barriers are mirrored, so no other way of ordering threads may matter. */
static void refuse_other_order(Gradient *g, const Primal *primal,
                               const KernelStorage *const meeting[2]) {
    static const char *const barriers[] = {"bar.", "barrier", NULL};
    const char *text = opcode_of(primal->value) == IR_CALL ? text_of_call(g, primal->value) : "";
    bool is_fence =
        opcode_of(primal->value) == IR_FENCE || strstr(text, "membar") || strstr(text, "fence.");
    bool waits =
        waits_for_others(g, primal) ||
        (!is_fence && (!primal->sync || primal->sync == SYNC_OTHER) && has_any(text, barriers));
    const KernelStorage *storage = meeting[0] && (is_fence || waits) ? meeting[0]
                                   : waits                           ? meeting[1]
                                                                     : NULL;
    if (storage)
        refuse_gradient(
            g, primal->value,
            format(
                g->job->arena,
                "%s is both read and overwritten, in an order that this fence, lock or wait may decide",
                storage->home == HOME_UNKNOWN ? "memory behind a loaded pointer"
                                              : name_of_storage(g, storage)));
}

void refuse_unrepeatable(Gradient *g) {
    const KernelStorage *meeting[2] = {0}; /* global, and shared */
    for (size_t i = 0; i < g->storages.count; i++)
        if (is_meeting_place(g->storages.items[i]))
            meeting[g->storages.items[i]->home == HOME_SHARED] = g->storages.items[i];
    FOR_INSTRUCTIONS (value, g->function) {
        const Primal *primal = primal_of(g, value);
        if (!primal) continue;
        if (primal->level && is_unrepeatable(g, primal))
            refuse_gradient(g, value,
                            format(g->job->arena, "it depends on %s, which cannot be repeated",
                                   describe_obstacle(g, primal)));
        for (size_t i = 0; primal->level && i < primal->touches.count; i++)
            refuse_needed_touch(g, primal->touches.items[i]);
        refuse_other_order(g, primal, meeting);
    }
}
