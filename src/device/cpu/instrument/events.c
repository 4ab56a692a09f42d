/* What the sanitizer must see before inlining folds it away, or it is lowered: barriers, fences,
 * signed arithmetic, copies, and the birth of each local variable. */
#include "instrument.h"

static IrValue build_site(Job *job, SiteKind kind) {
    return build_call(job, "gj.site", job->i32, VALUES(const_i32(job, kind)));
}

/* The host reads and writes some, such as printf's arguments, and keeps no track of what is set. */
static bool is_for_host(IrValue local) {
    FOR_USERS (user, local) {
        IrValue callee = callee_of(user);
        if (callee && llvm.IsDeclaration(callee) && !calls_named(user, "llvm.") &&
            !calls_named(user, "gj."))
            return true;
    }
    return false;
}

/* gj.unset(name) is a byte that no optimisation knows, so it is still there in what becomes of the
 * variable. */
static void begin_unset(Job *job, IrValue local, IrValue start) {
    const char *name = name_of(local);
    if (is_for_host(local)) {
        set_empty_metadata(job, local, "gj.for_host");
        return;
    }
    PUSH(job->arena, job->program->names, copy_bytes(job->arena, name, strcspn(name, ".")));
    build_before(job, start);
    IrValue byte = build_call(job, "gj.unset", job->i8,
                              VALUES(const_i32(job, (int64_t)job->program->names.count - 1)));
    mark_pure(job, callee_of(byte));
    llvm.BuildMemSet(job->builder, local, byte, const_i64(job, (int64_t)local_size(job, local)),
                     llvm.GetAlignment(local));
}

/* One that may include padding must stay a copy. As loads and stores, it would use those bytes. */
static void hide_copy(Job *job, IrValue copy) {
    const IrValue *x = arguments_of(job, copy).items;
    build_call(job, "gj.copy", job->void_type,
               VALUES(build_generic(job, x[0]), build_generic(job, x[1]),
                      llvm.BuildIntCast2(job->builder, x[2], job->i64, false, "")));
    llvm.InstructionEraseFromParent(copy);
}

/* The C API has no getter for this flag before LLVM 18, and a copy in no function prints quickly.
 */
static bool is_signed_arithmetic(Job *job, IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    if ((opcode != IR_ADD && opcode != IR_SUB && opcode != IR_MUL) ||
        kind_of(llvm.TypeOf(instruction)) != IR_INTEGER)
        return false;
    IrValue copy = llvm.InstructionClone(instruction);
    llvm.InstructionSetDebugLoc(copy, NULL);
    for (unsigned i = 0; i < 2; i++) llvm.SetOperand(copy, i, llvm.ConstNull(llvm.TypeOf(copy)));
    char *text = llvm.PrintValueToString(copy);
    llvm.DeleteInstruction(copy);
    Frames frames =
        strstr(take_message(job, text), " nsw ") ? frames_of(job, instruction) : (Frames){0};
    return frames.count && !is_runtime_frame(frames.items);
}

static void announce_overflow(Job *job, IrValue old) {
    const char *name = opcode_of(old) == IR_ADD ? "add" : opcode_of(old) == IR_SUB ? "sub" : "mul";
    IrValue both = build_intrinsic(job, format(job->arena, "llvm.s%s.with.overflow", name),
                                   VALUES(llvm.GetOperand(old, 0), llvm.GetOperand(old, 1)));
    mark_apart(job,
               callee_of(build_call(job, "gj.overflow", job->void_type,
                                    VALUES(llvm.BuildExtractValue(job->builder, both, 1, "")))));
    replace_instruction(old, llvm.BuildBinOp(job->builder, opcode_of(old), llvm.GetOperand(old, 0),
                                             llvm.GetOperand(old, 1), ""));
}

static bool is_fence(IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    if (opcode == IR_CMPXCHG) return llvm.GetCmpXchgSuccessOrdering(instruction) >= IR_RELEASE;
    if (opcode == IR_STORE || opcode == IR_ATOMIC_RMW)
        return llvm.GetOrdering(instruction) >= IR_RELEASE;
    return opcode == IR_FENCE || calls_named(instruction, "llvm.nvvm.membar.");
}

static void announce(Job *job, IrValue at) {
    build_before(job, at);
    if (is_block_barrier(job, at))
        build_hook(job, "barrier", job->void_type,
                   VALUES(build_site(job, SITE_WATCHED), build_trail(job)));
    else if (is_fence(at))
        build_hook(job, "fence", job->void_type,
                   VALUES(const_i32(job, calls_named(at, "llvm.nvvm.membar.cta"))));
    else if (calls_named(at, "gj_wait_for_grid"))
        build_hook(job, "grid", job->void_type, VALUES(llvm.GetOperand(at, 0)));
    else if ((calls_named(at, "llvm.memcpy") || calls_named(at, "llvm.memmove")) &&
             !llvm.GetMetadata(at, metadata_kind(job, "gj.members")))
        hide_copy(job, at);
    else if (is_signed_arithmetic(job, at))
        announce_overflow(job, at);
}

void announce_events(Job *job, IrValue function) {
    if (!job->request->sanitize || is_entry(function) || after_prefix(name_of(function), "gj."))
        return;
    FOR_INSTRUCTIONS (at, function) announce(job, at);
    IrValue start = gather_locals(job, function);
    FOR_IN_BLOCK (local, llvm.GetFirstBasicBlock(function))
        if (opcode_of(local) == IR_ALLOCA) begin_unset(job, local, start);
}
