/* A replay must find memory as it was, and the kernel's arrays must be left so. Each thread has a
 * log of what its stores overwrote, and undoes them on the way back. An entry is the old value,
 * then its offset, and last a word with its kind. A barrier is an entry too, so that all threads go
 * back past it together. */
#include "gradient.h"

enum { LOG_BLOCK_SYNC, LOG_WARP_SYNC, LOG_FIRST_KIND };
enum { LOG_OFFSET_BITS = 20, MOST_ENTRY_WORDS = 4, MOST_KEPT_BYTES = 256 };

static bool must_be_undone(Gradient *g, const MemoryTouch *write) {
    const Touches *all = &write->storage->touches;
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i]->reads && all->items[i]->by->level > 1 &&
            may_meet(g, all->items[i], write))
            return true;
    return write->storage->home == HOME_GLOBAL;
}

static size_t find_log_kind(Gradient *g, const Primal *access) {
    LogKind kind = {access->touches.items[0]->storage, accessed_type(access->value),
                    opcode_of(access->value) == IR_ATOMIC_RMW};
    for (size_t i = 0; i < g->log_kinds.count; i++) {
        LogKind known = g->log_kinds.items[i];
        if (known.storage == kind.storage && known.type == kind.type && known.is_sum == kind.is_sum)
            return i;
    }
    if (g->log_kinds.count + LOG_FIRST_KIND >= 1 << (32 - LOG_OFFSET_BITS))
        refuse_gradient(g, access->value, "it overwrites too many arrays");
    PUSH(g->job->arena, g->log_kinds, kind);
    return g->log_kinds.count - 1;
}

/* To undo an atomicAdd is to subtract, which rounds. So what is then read is logged too. */
static void choose_logged(Gradient *g, KernelStorage *storage) {
    uint64_t bytes = 0;
    bool is_small = storage->home == HOME_LOCAL && object_size(g->job, storage->base, &bytes) &&
                    bytes <= MOST_KEPT_BYTES &&
                    bytes == size_of(g->job, llvm.GetAllocatedType(storage->base));
    bool has_sums = false;
    for (size_t i = 0; i < storage->touches.count; i++) {
        const MemoryTouch *touch = storage->touches.items[i];
        if (!touch->writes || !touch->by->level || !must_be_undone(g, touch)) continue;
        *(is_small ? &storage->is_kept : &storage->is_logged) = true;
        touch->by->is_logged |= !is_small;
        has_sums |= !is_small && opcode_of(touch->by->value) == IR_ATOMIC_RMW &&
                    is_real_type(g->job, llvm.TypeOf(touch->by->value));
    }
    for (size_t i = 0; has_sums && i < storage->touches.count; i++) {
        Primal *load = storage->touches.items[i]->by;
        load->is_logged |= opcode_of(load->value) == IR_LOAD && load->level > 1 &&
                           !load->touches.items[0]->is_opaque;
    }
    g->logs_syncs |= storage->is_logged && storage->home != HOME_LOCAL;
}

void plan_log(Gradient *g) {
    Job *job = g->job;
    size_t words = 0, most = job->request->stack_bytes / 4;
    for (size_t i = 0; i < g->storages.count; i++) choose_logged(g, g->storages.items[i]);
    FOR_INSTRUCTIONS (instruction, g->function) {
        Primal *primal = primal_of(g, instruction);
        if (!primal ||
            !(primal->is_logged || (g->logs_syncs && primal->sync && primal->sync <= SYNC_WARP)))
            continue;
        if (is_memory_access(instruction)) find_log_kind(g, primal);
        mark_holding(primal->section, HOLDS_LOGGING);
        words += primal->section->loop ? most : MOST_ENTRY_WORDS;
    }
    build_before(job, llvm.GetBasicBlockTerminator(g->prologue));
    if (!words) return;
    set_name(g->log = build_local(job, llvm.ArrayType(job->i32, (unsigned)min_size(words, most))),
             "log");
    variable_for(g, &g->log_top, job->i32);
}

static IrValue word_of_log(Gradient *g, IrValue top, int64_t beyond) {
    IrValue index = FORMULA(g, "x + y", top, const_i32(g->job, beyond));
    return llvm.BuildGEP2(g->job->builder, g->job->i32, g->log, &index, 1, "");
}

static void add_log_entry(Gradient *g, const IrValue *words, size_t count) {
    Job *job = g->job;
    IrValue top = read_variable(g, g->log_top),
            end = FORMULA(g, "x + y", top, const_i32(job, (int64_t)count));
    throw_if(
        g,
        FORMULA(g, "ult(y, x)", end,
                const_i32(job, llvm.GetArrayLength(llvm.GetAllocatedType(g->log)))),
        format(
            job->arena,
            "no gradient: what this thread overwrites does not fit in %zu bytes; raise stack_bytes",
            job->request->stack_bytes));
    for (size_t i = 0; i < count; i++)
        llvm.BuildStore(job->builder, words[i], word_of_log(g, top, (int64_t)i));
    write_variable(g, g->log_top, end);
}

static IrValue pop_word(Gradient *g) {
    IrValue top = FORMULA(g, "x - 1", read_variable(g, g->log_top));
    write_variable(g, g->log_top, top);
    return llvm.BuildLoad2(g->job->builder, g->job->i32, word_of_log(g, top, 0), "");
}

static IrValue build_bits(Gradient *g, IrValue value) {
    if (kind_of(llvm.TypeOf(value)) != IR_POINTER) return FORMULA(g, "i64(bits(x))", value);
    return llvm.BuildPtrToInt(g->job->builder,
                              llvm.BuildPointerCast(g->job->builder, value, g->job->ptr, ""),
                              g->job->i64, "");
}

/* Of several threads that store one value, only those that change the element log it. */
void log_access(Gradient *g, Primal *access) {
    Job *job = g->job;
    size_t number = find_log_kind(g, access), count = 0;
    LogKind kind = g->log_kinds.items[number];
    IrValue address = primal_value(g, address_of(access->value)), words[MOST_ENTRY_WORDS];
    IrValue old = kind.is_sum ? primal_value(g, written_value(access->value))
                              : llvm.BuildLoad2(job->builder, kind.type, address, "");
    if (!kind.is_sum) llvm.SetAlignment(old, llvm.GetAlignment(access->value));
    old = build_bits(g, old);
    IrBlock end =
        begin_if(g, opcode_of(access->value) == IR_STORE
                        ? FORMULA(g, "ne(x, y)", old,
                                  build_bits(g, primal_value(g, written_value(access->value))))
                        : NULL);
    IrValue offset = FORMULA(g, "x - y", build_bits(g, address), build_bits(g, kind.storage->base));
    words[count++] = FORMULA(g, "i32(x)", old);
    if (size_of(job, kind.type) > 4) words[count++] = FORMULA(g, "i32(lshr(x, 32))", old);
    if (kind.storage->home == HOME_GLOBAL) words[count++] = FORMULA(g, "i32(lshr(x, 20))", offset);
    words[count++] = FORMULA(g, "or(and(i32(x), 1048575), shl(y, 20))", offset,
                             const_i32(job, (int64_t)number + LOG_FIRST_KIND));
    add_log_entry(g, words, count);
    end_if(g, end);
}

static void undo_entry(Gradient *g, LogKind kind) {
    Job *job = g->job;
    IrBuilder b = job->builder;
    IrValue offset = FORMULA(g, "i64(and(x, 1048575))", pop_word(g)), bits = const_i64(job, 0);
    if (kind.storage->home == HOME_GLOBAL)
        offset = FORMULA(g, "or(x, shl(sext(y), 20))", offset, pop_word(g));
    for (uint64_t at = 0; at < size_of(job, kind.type); at += 4)
        bits = FORMULA(g, "or(shl(x, 32), i64(y))", bits, pop_word(g));
    bits = llvm.BuildTruncOrBitCast(
        b, bits,
        llvm.IntTypeInContext(job->context,
                              (unsigned)llvm.SizeOfTypeInBits(job->layout, kind.type)),
        "");
    IrValue value = llvm.BuildCast(b, kind_of(kind.type) == IR_POINTER ? IR_INTTOPTR : IR_BITCAST,
                                   bits, kind.type, "");
    IrValue address =
        build_offset(job, llvm.BuildPointerCast(b, kind.storage->base, job->ptr, ""), offset);
    if (kind.is_sum)
        llvm.BuildAtomicRMW(b, is_real_type(job, kind.type) ? IR_RMW_FADD : IR_RMW_ADD, address,
                            FORMULA(g, "-x", value), IR_RELAXED, false);
    else
        llvm.BuildStore(b, value, address);
}

/* Down to `top`, or to a sync. */
static void undo_stores(Gradient *g, IrValue top) {
    Job *job = g->job;
    IrBlock start = begin_block(g),
            end = begin_if(g, FORMULA(g, "ult(y, x)", read_variable(g, g->log_top), top));
    IrValue last = llvm.BuildLoad2(job->builder, job->i32,
                                   word_of_log(g, read_variable(g, g->log_top), -1), "");
    IrValue choice = llvm.BuildSwitch(job->builder, FORMULA(g, "lshr(x, 20)", last), end, 0);
    for (size_t i = 0; i < g->log_kinds.count; i++) {
        IrBlock block = add_block(job, g->function, "undo");
        llvm.AddCase(choice, const_i32(job, (int64_t)i + LOG_FIRST_KIND), block);
        llvm.PositionBuilderAtEnd(job->builder, block);
        undo_entry(g, g->log_kinds.items[i]);
        llvm.BuildBr(job->builder, start);
    }
    llvm.PositionBuilderAtEnd(job->builder, end);
}

static void call_sync(Gradient *g, bool is_of_block) {
    build_call(g->job, is_of_block ? "gj.sync_block" : "gj.sync_warp", g->job->void_type, NULL, 0);
}

void build_sync(Gradient *g, bool is_of_block, bool is_forward) {
    if (g->logs_syncs && is_forward)
        add_log_entry(g, VALUES(const_i32(g->job, (is_of_block ? LOG_BLOCK_SYNC : LOG_WARP_SYNC)
                                                      << LOG_OFFSET_BITS)));
    if (g->logs_syncs && !is_forward) {
        undo_stores(g, const_i32(g->job, 0));
        pop_word(g);
    }
    if (g->needs_barriers || !is_forward) call_sync(g, is_of_block);
}

void rewind_log(Gradient *g, IrValue top, bool crosses_syncs) {
    IrBlock start = begin_block(g);
    undo_stores(g, top);
    if (!crosses_syncs || !g->logs_syncs) return;
    IrBlock end = begin_if(g, FORMULA(g, "ult(y, x)", read_variable(g, g->log_top), top));
    IrValue kind = FORMULA(g, "lshr(x, 20)", pop_word(g));
    for (int own = LOG_BLOCK_SYNC; own < LOG_FIRST_KIND; own++) {
        IrBlock after = begin_if(g, FORMULA(g, "eq(x, y)", kind, const_i32(g->job, own)));
        call_sync(g, own == LOG_BLOCK_SYNC);
        end_if(g, after);
    }
    llvm.BuildBr(g->job->builder, start);
    llvm.PositionBuilderAtEnd(g->job->builder, end);
}
