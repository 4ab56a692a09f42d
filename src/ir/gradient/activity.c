/* Finds what has an adjoint: all that depends on a name, and that a name depends on. An integer
 * counts while it holds the bits of such a float. */
#include "gradient.h"

static void vary_users(Gradient *g, IrValue value);

static void vary_result(Gradient *g, Primal *primal) {
    IrType type = llvm.TypeOf(primal->value);
    if (primal->is_varied || type == g->job->void_type || type == g->job->i1 ||
        kind_of(type) == IR_POINTER)
        return;
    primal->is_varied = true;
    vary_users(g, primal->value);
}

static void vary_written(Gradient *g, Primal *primal);

static void vary_read(Gradient *g, Primal *primal) {
    vary_result(g, primal);
    if (opcode_of(primal->value) == IR_CALL) vary_written(g, primal);
}

static void vary_written(Gradient *g, Primal *primal) {
    if (primal->writes_varied) return;
    primal->writes_varied = true;
    for (size_t t = 0; t < primal->touches.count; t++) {
        const MemoryTouch *write = primal->touches.items[t];
        for (size_t i = 0; write->writes && i < write->storage->touches.count; i++) {
            const MemoryTouch *read = write->storage->touches.items[i];
            if (read->reads && !read->by->is_varied && may_meet(g, write, read))
                vary_read(g, read->by);
        }
    }
}

static void vary_users(Gradient *g, IrValue value) {
    FOR_USERS (user, value) {
        Primal *primal = primal_of(g, user);
        unsigned opcode = opcode_of(user);
        if (!primal || opcode == IR_FPTOSI || opcode == IR_FPTOUI || has_no_slope(g->job, user) ||
            (primal->sync == SYNC_SHUFFLE && llvm.GetOperand(user, 0) != value))
            continue;
        if (primal->touches.count) vary_written(g, primal);
        if (!is_memory_access(user)) vary_result(g, primal);
    }
}

/* Without a layout, what is only copied may be a float too. */
static bool reads_name(const MemoryTouch *touch) {
    if (!touch->reads || !touch->storage->is_named) return false;
    FOR_USERS (user, touch->by->value)
        if (!touch->storage->has_layout && opcode_of(user) == IR_STORE) return true;
    return touches_real(touch);
}

/* Backwards */

static void activate(Gradient *g, IrValue value);
static void reverse_write(Gradient *g, Primal *primal);

static void activate_inputs(Gradient *g, const Primal *primal) {
    unsigned count =
        primal->sync == SYNC_SHUFFLE ? 1 : (unsigned)llvm.GetNumOperands(primal->value);
    for (unsigned i = 0; i < count; i++) activate(g, llvm.GetOperand(primal->value, i));
    for (size_t t = 0; t < primal->touches.count; t++) {
        const MemoryTouch *read = primal->touches.items[t];
        for (size_t i = 0; read->reads && i < read->storage->touches.count; i++) {
            const MemoryTouch *write = read->storage->touches.items[i];
            if (write->writes && !write->by->is_reversed && may_meet(g, write, read))
                reverse_write(g, write->by);
        }
    }
}

IrValue written_value(IrValue access) {
    return llvm.GetOperand(access, opcode_of(access) != IR_STORE);
}

static void reverse_write(Gradient *g, Primal *primal) {
    primal->is_reversed = true;
    if (is_memory_access(primal->value))
        activate(g, written_value(primal->value));
    else
        activate_inputs(g, primal);
}

static void activate(Gradient *g, IrValue value) {
    Primal *primal = primal_of(g, value);
    if (!primal || !primal->is_varied || primal->is_active) return;
    primal->is_active = true;
    if (primal->section) activate_inputs(g, primal);
}

bool is_active(Gradient *g, IrValue value) {
    return primal_of(g, value) && primal_of(g, value)->is_active;
}

static bool writes_name(const MemoryTouch *touch) {
    return touch->writes && touch->storage->is_named &&
           (touch->by->writes_varied || touches_real(touch));
}

static void mark_differing(Gradient *g, IrValue value) {
    Primal *primal = primal_of(g, value);
    if (!primal || primal->differs) return;
    primal->differs = true;
    FOR_USERS (user, value) mark_differing(g, user);
}

void find_activity(Gradient *g) {
    for (size_t i = 0; i < g->named.count; i++)
        vary_result(g, primal_of(g, llvm.GetParam(g->function, g->named.items[i].param)));
    for (int backwards = 0; backwards < 2; backwards++)
        for (size_t i = 0; i < g->touching.count; i++) {
            Primal *primal = g->touching.items[i];
            for (size_t t = 0; t < primal->touches.count; t++)
                if (backwards ? writes_name(primal->touches.items[t])
                              : reads_name(primal->touches.items[t]))
                    (backwards ? reverse_write : vary_read)(g, primal);
        }
    FOR_INSTRUCTIONS (call, g->function)
        if (calls_named(call, "llvm.nvvm.read.ptx.sreg.tid.x") ||
            calls_named(call, "llvm.nvvm.read.ptx.sreg.lane"))
            mark_differing(g, call);
}
