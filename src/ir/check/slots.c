/* Follows pointers through local variables that stay in memory, such as a struct with an array in
 * it. Each place from which a pointer is read gets a variable of its own, which every write to the
 * place also sets, and which SROA can then put in a register. */
#include "check.h"

typedef struct SlotUse {
    IrValue instruction;
    int64_t offset;
} SlotUse;

typedef LIST(SlotUse) SlotUses;

typedef struct Holder {
    Job *job;
    IrValue local;
    SlotUses reads, writes;
    bool escapes;
    bool has_wandering_write; /* at an offset that varies, so it might hit any place */
    Map seen;
} Holder;

static unsigned followed_kind(Job *job) { return metadata_kind(job, "gj.followed"); }

static IrValue as_followed(Job *job, IrValue load) {
    set_empty_metadata(job, load, "gj.followed");
    return load;
}

static bool copies_memory(IrValue call) {
    return calls_named(call, "llvm.memcpy.") || calls_named(call, "llvm.memmove.");
}

/* -1 if it is not a constant. */
static int64_t bytes_written(Job *job, IrValue write) {
    if (opcode_of(write) == IR_STORE)
        return (int64_t)llvm.StoreSizeOfType(job->layout, llvm.TypeOf(llvm.GetOperand(write, 0)));
    IrValue bytes = llvm.GetOperand(write, 2);
    return is_small_constant(bytes) ? llvm.ConstIntGetSExtValue(bytes) : -1;
}

static void add_write(Holder *h, IrValue write, SlotUse use, bool varies) {
    bool is_store = opcode_of(write) == IR_STORE;
    if (!varies && bytes_written(h->job, write) >= 0)
        PUSH(h->job->arena, h->writes, use);
    else if (is_store ? llvm.TypeOf(llvm.GetOperand(write, 0)) != h->job->ptr
                      : calls_named(write, "llvm.memset."))
        h->has_wandering_write = true;
    else
        h->escapes = true; /* it may well put another pointer in some place */
}

static void add_uses(Holder *h, IrValue pointer) {
    Job *job = h->job;
    int64_t offset = 0;
    bool varies = strip_constant_offsets(job, pointer, &offset) != h->local;
    if (!map_add(&h->seen, pointer)) return;
    FOR_USERS (user, pointer) {
        unsigned opcode = opcode_of(user), kind = 0;
        IrValue packed = NULL;
        if (derived_from(user) || opcode == IR_PHI || opcode == IR_SELECT) {
            add_uses(h, user);
        } else if (opcode == IR_LOAD) {
            if (!varies && llvm.TypeOf(user) == job->ptr && is_plain_access(user) &&
                !llvm.GetMetadata(user, followed_kind(job)))
                PUSH(job->arena, h->reads, (SlotUse){user, offset});
        } else if (opcode == IR_STORE && llvm.GetOperand(user, 0) == pointer) {
            h->escapes = true;
        } else if (written_address(user, &kind) == pointer &&
                   (opcode == IR_STORE || calls_named(user, "llvm.mem"))) {
            add_write(h, user, (SlotUse){user, offset}, varies);
        } else {
            h->escapes |= opcode != IR_ICMP && !copies_memory(user) && !is_access_mark(user) &&
                          !calls_named(user, "llvm.lifetime.") && !printed_format(user, &packed);
        }
    }
}

/* What a write leaves at the offset. A copy from another variable is followed there in turn. */
static IrValue build_written_pointer(const Holder *h, SlotUse write, int64_t offset) {
    Job *job = h->job;
    IrValue at = write.instruction;
    bool is_whole = write.offset <= offset && offset + 8 <= write.offset + bytes_written(job, at);
    build_before(job, at);
    if (opcode_of(at) == IR_STORE && write.offset == offset &&
        llvm.TypeOf(llvm.GetOperand(at, 0)) == job->ptr)
        return llvm.GetOperand(at, 0);
    if (is_whole && calls_named(at, "llvm.memset.") &&
        llvm.GetOperand(at, 1) == llvm.ConstNull(job->i8))
        return llvm.ConstNull(job->ptr);
    IrValue source = copies_memory(at)
                         ? strip_constant_offsets(job, llvm.GetOperand(at, 1), &(int64_t){0})
                         : NULL;
    bool is_followed =
        is_whole && source && source != h->local && flags_of_origin(source) & TAG_LOCAL;
    if (!is_followed) build_after(job, at);
    IrValue address =
        is_followed ? build_field(job, llvm.GetOperand(at, 1), (uint64_t)(offset - write.offset))
                    : build_field(job, h->local, (uint64_t)offset);
    IrValue load = llvm.BuildLoad2(job->builder, job->ptr, address, "");
    llvm.SetAlignment(load, 1);
    return is_followed ? load : as_followed(job, load);
}

/* NULL if nothing is plainly written there. */
static IrValue add_shadow(const Holder *h, int64_t offset) {
    Job *job = h->job;
    IrValue shadow = NULL;
    for (size_t i = 0; i < h->writes.count; i++) {
        SlotUse write = h->writes.items[i];
        if (write.offset >= offset + 8 ||
            write.offset + bytes_written(job, write.instruction) <= offset)
            continue;
        IrValue pointer = build_written_pointer(h, write, offset);
        if (!shadow) shadow = build_local(job, job->ptr);
        llvm.BuildStore(job->builder, pointer, shadow);
    }
    return shadow;
}

static void read_shadow(const Holder *h, IrValue load, IrValue shadow) {
    Job *job = h->job;
    build_before(job, load);
    IrValue pointer = llvm.BuildLoad2(job->builder, job->ptr, shadow, "");
    if (h->has_wandering_write) {
        IrValue real = as_followed(job, llvm.InstructionClone(load));
        llvm.InsertIntoBuilder(job->builder, real);
        pointer = build_call(job, "gj.same", job->ptr, VALUES(real, pointer));
        mark_pure(job, callee_of(pointer));
    }
    replace_instruction(load, pointer);
}

static bool follow_through(Job *job, IrValue local) {
    Holder h = {job, local, .seen = {.arena = job->arena}};
    Map shadows = {.arena = job->arena};
    bool changed = false;
    add_uses(&h, local);
    for (size_t i = 0; !h.escapes && i < h.reads.count; i++) {
        const SlotUse *read = &h.reads.items[i];
        const char *key = (const char *)&read->offset;
        if ((uint64_t)read->offset + 8 > local_size(job, local) || read->offset < 0) continue;
        IrValue shadow = map_get_name(&shadows, key, sizeof read->offset);
        if (!shadow) shadow = add_shadow(&h, read->offset);
        if (!shadow) continue;
        map_put_name(&shadows, key, sizeof read->offset, shadow);
        read_shadow(&h, read->instruction, shadow);
        changed = true;
    }
    return changed;
}

/* Two variables that are copied to each other would otherwise be followed for ever. */
bool follow_stored_pointers(Job *job) {
    enum { MOST_ROUNDS = 12 };
    bool changed = false;
    if (job->notes->slot_rounds++ > MOST_ROUNDS) return false;
    FOR_BODIES (function, job->module) {
        Values locals = {0};
        FOR_IN_BLOCK (local, llvm.GetFirstBasicBlock(function))
            if (opcode_of(local) == IR_ALLOCA) PUSH(job->arena, locals, local);
        for (size_t i = 0; i < locals.count; i++) changed |= follow_through(job, locals.items[i]);
    }
    return changed;
}

void forget_stored_pointers(Job *job) {
    Values calls = calls_to(job, find_function(job, "gj.same"));
    for (size_t i = 0; i < calls.count; i++)
        replace_instruction(calls.items[i], llvm.GetOperand(calls.items[i], 0));
}
