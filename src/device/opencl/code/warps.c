/* A GPU's own instructions: its registers, barriers and warps. NVIDIA's OpenCL takes PTX for the
 * last. Elsewhere a warp meets in shared memory (rounds.c), since a sub-group may have any size,
 * and cannot meet in part. */
#include "steps.h"

static IrValue keep_instruction(Job *job, IrValue call, const char *name) {
    (void)job, (void)name;
    return call;
}

/* From the thread's number in its block. */
static const char *const derived_registers[][2] = {{"warpsize", "32"},
                                                   {"laneid", "and(x, 31)"},
                                                   {"warpid", "lshr(x, 5)"},
                                                   {"lanemask.eq", "shl(1, and(x, 31))"},
                                                   {"lanemask.ge", "shl(-1, and(x, 31))"},
                                                   {"lanemask.gt", "shl(-2, and(x, 31))"},
                                                   {"lanemask.lt", "shl(1, and(x, 31)) - 1"},
                                                   {"lanemask.le", "shl(2, and(x, 31)) - 1"}};

static const char *register_formula(const char *special) {
    for (size_t i = 0; i < COUNT_OF(derived_registers); i++)
        if (equal(special, derived_registers[i][0])) return derived_registers[i][1];
    return NULL;
}

static IrValue lower_special_register(Job *job, IrValue call, const char *name) {
    const char *special = name + strlen("read.ptx.sreg."), *formula = register_formula(special);
    if (formula)
        return build_formula(job, formula, NULL,
                             VALUES(build_call(job, "gj.thread", job->i32, NULL, 0)));
    if (equal(special, "dynamic_smem_size"))
        return build_call(job, "gj.dynamic_shared_bytes", job->i32, NULL, 0);
    return callee_of(call)
               ? call
               : build_call(job, format(job->arena, "llvm.nvvm.%s", name), job->i32, NULL, 0);
}

/* atomics.c makes a loop of it. */
static IrValue lower_wrapping(Job *job, IrValue call, const char *name) {
    IrValue address = llvm.BuildPointerCast(job->builder, llvm.GetOperand(call, 0), job->ptr, "");
    return build_call(job, strstr(name, ".inc.") ? "gj.atomic_inc" : "gj.atomic_dec", job->i32,
                      VALUES(address, llvm.GetOperand(call, 1)));
}

static NvvmLowering opencl_lowering(Job *job, IrValue call, const char *name) {
    const char *special = after_prefix(name, "read.ptx.sreg.");
    if (special)
        return register_formula(special) || equal(special, "dynamic_smem_size") ||
                       coordinate_number(special) >= 0
                   ? lower_special_register
                   : NULL;
    if (after_prefix(name, "membar.")) return keep_instruction;
    return is_wrapping_atomic(name) ? lower_wrapping : portable_lowering(job, call, name);
}

bool has_opencl_instruction(Job *job, IrValue call) {
    const char *name = nvvm_name(job, call);
    return (name &&
            (is_plain_barrier(name) || meeting_kind(name) >= 0 || equal(name, "nanosleep"))) ||
           can_lower_nvvm(job, call, opencl_lowering);
}

/* This comes before exceptions are lowered, because a warp's meeting can fail. */
void announce_meetings(Job *job) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (call, function) {
            const char *name = nvvm_name(job, call);
            if (!name || meeting_kind(name) < MEET_ACTIVE) continue;
            build_before(job, call);
            replace_instruction(
                call, meeting_kind(name) < MEET_ADD
                          ? build_meeting(job, call)
                          : build_call(job, "gj.reduce", job->i32,
                                       VALUES(const_i32(job, meeting_kind(name)),
                                              llvm.GetOperand(call, 1), llvm.GetOperand(call, 0))));
        }
    }
    link_opencl_runtime(job);
}

/* Each is the body of a block of PTX. $0 is the result, and then come the mask, the value, the lane
 * and the clamp. The first result goes in r and the second in p; v is the value's low half. */
static const char *const meetings_in_ptx[] = {
    [MEET_ACTIVE] = "activemask.b32 r;",
    [MEET_SYNC] = "bar.warp.sync $1;",
    [MEET_SHUFFLE] = "shfl.sync.idx.b32 r|p, v, $3, $4, $1;",
    [MEET_SHUFFLE_UP] = "shfl.sync.up.b32 r|p, v, $3, $4, $1;",
    [MEET_SHUFFLE_DOWN] = "shfl.sync.down.b32 r|p, v, $3, $4, $1;",
    [MEET_SHUFFLE_XOR] = "shfl.sync.bfly.b32 r|p, v, $3, $4, $1;",
    [MEET_ALL] = "vote.sync.all.pred p, p, $1; selp.b32 r, 1, 0, p;",
    [MEET_ANY] = "vote.sync.any.pred p, p, $1; selp.b32 r, 1, 0, p;",
    [MEET_UNIFORM] = "vote.sync.uni.pred p, p, $1; selp.b32 r, 1, 0, p;",
    [MEET_BALLOT] = "vote.sync.ballot.b32 r, p, $1;",
    [MEET_MATCH_ANY] = "match.any.sync.b64 r, $2, $1;",
    [MEET_MATCH_ALL] = "match.all.sync.b64 r|p, $2, $1;",
};

static IrValue build_meeting_in_ptx(Job *job, IrValue call) {
    IrValue *x = arguments_of(job, call).items;
    const char *text = format(job->arena,
                              "{ .reg .b32 r, s, v; .reg .pred p; mov.b32 r, 0; cvt.u32.u64 v, $2; "
                              "setp.ne.b32 p, v, 0; %s selp.b32 s, 1, 0, p; mov.b64 $0, {r, s}; }",
                              meetings_in_ptx[llvm.ConstIntGetZExtValue(x[MEETING_KIND])]);
    IrValue result = build_assembly(job, text, "=l,r,l,r,r,~{memory}", job->i64, x + MEETING_MASK,
                                    MEETING_OPERANDS - MEETING_MASK);
    add_flag(job, result, "convergent");
    return llvm.BuildInsertValue(job->builder, llvm.ConstNull(llvm.TypeOf(call)), result, 0, "");
}

static IrValue build_block_barrier(Job *job, IrValue call, const char *name) {
    if (is_plain_barrier(name)) return build_call(job, "gj.barrier", job->void_type, NULL, 0);
    static const char *const formulas[] = {[MEET_BLOCK_COUNT] = "gj.count(i32(ne(x, 0)))",
                                           [MEET_BLOCK_ALL] = "eq(gj.count(i32(eq(x, 0))), 0)",
                                           [MEET_BLOCK_ANY] = "ne(gj.count(i32(ne(x, 0))), 0)"};
    IrValue value = build_formula(job, formulas[meeting_kind(name)], build_builtin,
                                  VALUES(llvm.GetOperand(call, llvm.GetNumArgOperands(call) - 1)));
    return llvm.BuildIntCast2(job->builder, value, llvm.TypeOf(call), false, "");
}

static IrValue build_combination(Job *job, IrValue call) {
    static const char *const formulas[] = {"x + y",
                                           "if(slt(x, y), x, y)",
                                           "if(slt(x, y), y, x)",
                                           "if(ult(x, y), x, y)",
                                           "if(ult(x, y), y, x)",
                                           "and(x, y)",
                                           "or(x, y)",
                                           "xor(x, y)"};
    IrValue *x = arguments_of(job, call).items;
    return build_formula(job, formulas[llvm.ConstIntGetZExtValue(*x) - MEET_ADD], NULL, x + 1, 2);
}

void lower_gpu_instructions(Job *job) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (call, function) {
            const char *name = nvvm_name(job, call);
            build_before(job, call);
            if (is_block_barrier(job, call))
                replace_instruction(call, build_block_barrier(job, call, name));
            else if (name && equal(name, "nanosleep"))
                llvm.InstructionEraseFromParent(call);
            else if (calls_named(call, "gj.combine"))
                replace_instruction(call, build_combination(job, call));
            else if (calls_named(call, "gj.exchange") && has_trait(job, HAS_PTX))
                replace_instruction(call, build_meeting_in_ptx(job, call));
        }
    }
    lower_nvvm_by(job, opencl_lowering);
    link_opencl_runtime(job);
    IrValue barrier = find_function(job, "gj.barrier"),
            bytes = find_function(job, "gj.dynamic_shared_bytes");
    if (barrier) add_flag(job, barrier, "convergent");
    if (bytes) mark_pure(job, bytes);
}
