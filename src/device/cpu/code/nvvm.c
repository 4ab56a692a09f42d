/* The llvm.nvvm intrinsics that one thread runs alone, in the host's terms. */
#include "host.h"

static int word_named(const char *name) {
    static const struct {
        const char *name;
        int word;
    } registers[] = {
        {"tid.", WORD_TID}, {"ntid.", WORD_NTID}, {"ctaid.", WORD_CTAID}, {"nctaid.", WORD_NCTAID}};
    name = after_prefix(name, "read.ptx.sreg.");
    for (size_t i = 0; name && i < COUNT_OF(registers); i++) {
        const char *axis = after_prefix(name, registers[i].name);
        if (axis && *axis >= 'x') return registers[i].word + *axis - 'x';
    }
    return name && equal(name, "dynamic_smem_size") ? WORD_DYNAMIC_SHARED : -1;
}

static IrValue lower_register(Job *job, IrValue call, const char *name) {
    (void)call;
    return build_read(job, (Word)word_named(name));
}

static IrValue lower_to_piece(Job *job, IrValue call, const char *name) {
    return build_call(job, format(job->arena, "gj.nvvm.%s", name), llvm.TypeOf(call), NULL, 0);
}

static IrValue lower_clock(Job *job, IrValue call, const char *name) {
    (void)name;
    IrValue now = build_call(job, "gj.host.clock", job->i64, NULL, 0);
    return llvm.BuildIntCast2(job->builder, now, llvm.TypeOf(call), false, "");
}

/* One worker runs the whole of a block. */
static IrValue lower_fence(Job *job, IrValue call, const char *name) {
    (void)call;
    return llvm.BuildFence(job->builder, IR_SEQUENTIAL, ends_with(name, ".cta"), "");
}

static IrValue lower_wrapping_atomic(Job *job, IrValue call, const char *name) {
    IrValue address = llvm.BuildPointerCast(job->builder, llvm.GetOperand(call, 0), job->ptr, "");
    return build_call(job, strstr(name, ".inc.") ? "gj.host.atomic_inc" : "gj.host.atomic_dec",
                      job->i32, VALUES(address, llvm.GetOperand(call, 1)));
}

static NvvmLowering nvvm_lowering(Job *job, IrValue call, const char *name) {
    const char *special = after_prefix(name, "read.ptx.sreg.");
    if (word_named(name) >= 0) return lower_register;
    if (special && (is_listed(special, "warpsize laneid warpid") || strstr(special, "lanemask.")))
        return lower_to_piece;
    if (special) return is_listed(special, "clock clock64 globaltimer") ? lower_clock : NULL;
    if (after_prefix(name, "membar.")) return lower_fence;
    return is_wrapping_atomic(name) ? lower_wrapping_atomic : portable_lowering(job, call, name);
}

bool has_nvvm(Job *job, IrValue call) { return can_lower_nvvm(job, call, nvvm_lowering); }
void lower_nvvm(Job *job) { lower_nvvm_by(job, nvvm_lowering); }
