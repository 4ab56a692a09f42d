/* Knows barriers, and gives all that a warp does together one form: a call of gj.meet. */
#include "portable.h"

/* The intrinsic's name after "llvm.nvvm." begins with the prefix. Its operands are a mask, a
 * value, a lane and a clamp, or ignored. */
static const struct Collective {
    const char *prefix, *operands;
    MeetingKind kind;
} collectives[] = {
    {"barrier0.popc", "v", MEET_BLOCK_COUNT},
    {"barrier0.and", "v", MEET_BLOCK_ALL},
    {"barrier0.or", "v", MEET_BLOCK_ANY},
    {"barrier.cta.red.popc.aligned.all", "-v", MEET_BLOCK_COUNT},
    {"barrier.cta.red.and.aligned.all", "-v", MEET_BLOCK_ALL},
    {"barrier.cta.red.or.aligned.all", "-v", MEET_BLOCK_ANY},
    {"activemask", "", MEET_ACTIVE},
    {"bar.warp.sync", "m", MEET_SYNC},
    {"shfl.sync.idx", "mvlc", MEET_SHUFFLE},
    {"shfl.sync.up", "mvlc", MEET_SHUFFLE_UP},
    {"shfl.sync.down", "mvlc", MEET_SHUFFLE_DOWN},
    {"shfl.sync.bfly", "mvlc", MEET_SHUFFLE_XOR},
    {"vote.all.sync", "mv", MEET_ALL},
    {"vote.any.sync", "mv", MEET_ANY},
    {"vote.uni.sync", "mv", MEET_UNIFORM},
    {"vote.ballot.sync", "mv", MEET_BALLOT},
    {"match.any.sync", "mv", MEET_MATCH_ANY},
    {"match.all.sync", "mv", MEET_MATCH_ALL},
    {"redux.sync.add", "vm", MEET_ADD},
    {"redux.sync.min", "vm", MEET_MIN},
    {"redux.sync.max", "vm", MEET_MAX},
    {"redux.sync.umin", "vm", MEET_UNSIGNED_MIN},
    {"redux.sync.umax", "vm", MEET_UNSIGNED_MAX},
    {"redux.sync.and", "vm", MEET_AND},
    {"redux.sync.or", "vm", MEET_OR},
    {"redux.sync.xor", "vm", MEET_XOR},
};

/* Before LLVM 19, inline PTX is the only way to ask for the active mask, or to sleep. */
const char *nvvm_name(Job *job, IrValue call) {
    const char *assembly = assembly_of(job, call);
    if (assembly && equal(assembly, "nanosleep.u32 $0;")) return "nanosleep";
    if (assembly) return equal(assembly, "activemask.b32 $0;") ? "activemask" : NULL;
    return callee_of(call) ? after_prefix(name_of(callee_of(call)), "llvm.nvvm.") : NULL;
}

static const struct Collective *find_collective(const char *name) {
    for (size_t i = 0; i < COUNT_OF(collectives); i++)
        if (after_prefix(name, collectives[i].prefix)) return &collectives[i];
    return NULL;
}

int meeting_kind(const char *name) {
    return find_collective(name) ? (int)find_collective(name)->kind : -1;
}

bool is_block_barrier(Job *job, IrValue call) {
    const char *name = nvvm_name(job, call);
    return name && (is_plain_barrier(name) ||
                    (find_collective(name) && find_collective(name)->kind < MEET_ACTIVE));
}

static IrValue meeting_operand(Job *job, IrValue call, const char *operands, char letter) {
    const char *found = strchr(operands, letter);
    IrType type = letter == 'v' ? job->i64 : job->i32;
    if (!found) return llvm.ConstNull(type);
    IrValue value = llvm.GetOperand(call, (unsigned)(found - operands));
    if (llvm.TypeOf(value) == job->f32)
        value = llvm.BuildBitCast(job->builder, value, job->i32, "");
    return llvm.BuildIntCast2(job->builder, value, type, false, "");
}

static IrValue meeting_result(Job *job, IrValue result, IrType type) {
    if (kind_of(type) == IR_STRUCT) {
        IrValue first = meeting_result(job, result, llvm.StructGetTypeAtIndex(type, 0));
        IrValue high = llvm.BuildLShr(job->builder, result, const_i64(job, 32), "");
        IrValue pair = llvm.BuildInsertValue(job->builder, llvm.GetUndef(type), first, 0, "");
        return llvm.BuildInsertValue(job->builder, pair, meeting_result(job, high, job->i1), 1, "");
    }
    result = llvm.BuildTrunc(job->builder, result, job->i32, "");
    if (type == job->f32) return llvm.BuildBitCast(job->builder, result, type, "");
    return llvm.BuildIntCast2(job->builder, result, type, false, "");
}

IrValue build_meeting(Job *job, IrValue call) {
    const struct Collective *collective = find_collective(nvvm_name(job, call));
    IrValue args[MEETING_OPERANDS] = {const_i32(job, collective->kind)};
    for (size_t i = MEETING_MASK; i < MEETING_OPERANDS; i++)
        args[i] = meeting_operand(job, call, collective->operands, "mvlc"[i - MEETING_MASK]);
    IrValue result = build_call(job, "gj.meet", job->i64, args, COUNT_OF(args));
    return llvm.GetFirstUse(call) ? meeting_result(job, result, llvm.TypeOf(call)) : NULL;
}
