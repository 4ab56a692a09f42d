/* Turns barriers into gj.yield, and what a warp does together into gj.meet. This comes before
 * exceptions are lowered, because a meeting can fail. */
#include "simt.h"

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
static const char *nvvm_name(Job *job, IrValue call) {
    const char *assembly = assembly_of(job, call);
    if (assembly && equal(assembly, "nanosleep.u32 $0;")) return "nanosleep";
    if (assembly) return equal(assembly, "activemask.b32 $0;") ? "activemask" : NULL;
    return callee_of(call) ? after_prefix(name_of(callee_of(call)), "llvm.nvvm.") : NULL;
}

static bool is_plain_barrier(const char *name) {
    return is_listed(name, "barrier0 bar.sync barrier.n barrier.sync barrier.cta.sync.all "
                           "barrier.cta.sync.aligned.all");
}

static const struct Collective *find_collective(const char *name) {
    for (size_t i = 0; i < COUNT_OF(collectives); i++)
        if (after_prefix(name, collectives[i].prefix)) return &collectives[i];
    return NULL;
}

bool is_collective(Job *job, IrValue call) {
    const char *name = nvvm_name(job, call);
    MatrixOperation matrix;
    if (read_matrix_operation(call, &matrix))
        return matrix.k == 16 && matrix.element <= MATRIX_FLOAT && !strstr(name, ".satfinite");
    return name && (is_plain_barrier(name) || equal(name, "nanosleep") || find_collective(name));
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

static IrValue build_meeting(Job *job, IrValue call, const struct Collective *collective) {
    IrValue args[5] = {const_i32(job, collective->kind)};
    for (size_t i = 1; i < COUNT_OF(args); i++)
        args[i] = meeting_operand(job, call, collective->operands, "mvlc"[i - 1]);
    IrValue result = build_call(job, "gj.meet", job->i64, args, COUNT_OF(args));
    return llvm.GetFirstUse(call) ? meeting_result(job, result, llvm.TypeOf(call)) : NULL;
}

static void store_in_work(Job *job, IrValue work, size_t offset, IrValue value) {
    llvm.BuildStore(job->builder, value, build_offset(job, work, const_i64(job, (int64_t)offset)));
}

static IrValue build_matrix_meeting(Job *job, IrValue call, MatrixOperation op) {
    IrValue work = build_local(job, llvm.ArrayType(job->i64, sizeof(MatrixWork) / 8));
    Values args = arguments_of(job, call);
    size_t registers = offsetof(MatrixWork, registers), has_memory = op.part != '*';
    set_empty_metadata(job, work, "gj.for_host");
    int64_t packed = 0;
    memcpy(&packed, &op, sizeof op);
    store_in_work(job, work, offsetof(MatrixWork, operation), const_i64(job, packed));
    if (has_memory) {
        store_in_work(job, work, offsetof(MatrixWork, memory),
                      llvm.BuildPointerCast(job->builder, args.items[0], job->ptr, ""));
        store_in_work(job, work, offsetof(MatrixWork, stride), matrix_stride(job, call, op));
    }
    for (size_t i = has_memory; i < args.count; i++)
        store_in_work(job, work, registers + 4 * (i - has_memory), args.items[i]);
    IrValue none = const_i32(job, 0),
            address = llvm.BuildPtrToInt(job->builder, work, job->i64, "");
    build_call(job, "gj.meet", job->i64,
               VALUES(const_i32(job, MEET_MATRIX), const_i32(job, -1), address, none, none));
    if (!llvm.GetFirstUse(call)) return NULL;
    return llvm.BuildLoad2(job->builder, llvm.TypeOf(call),
                           build_offset(job, work, const_i64(job, (int64_t)registers)), "");
}

static IrValue build_collective(Job *job, IrValue call) {
    const char *name = nvvm_name(job, call);
    MatrixOperation matrix;
    if (read_matrix_operation(call, &matrix)) return build_matrix_meeting(job, call, matrix);
    if (find_collective(name)) return build_meeting(job, call, find_collective(name));
    return build_yield(job, equal(name, "nanosleep") ? THREAD_PAUSED : THREAD_AT_BARRIER);
}

void lower_collectives(Job *job) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (call, function) {
            if (!is_collective(job, call)) continue;
            build_before(job, call);
            replace_instruction(call, build_collective(job, call));
        }
    }
    link_cpu_runtime(job);
    IrValue meet = job->request->sanitize ? find_function(job, "gj.meet") : NULL;
    if (!meet) return;
    remove_attribute(meet, IR_FUNCTION_INDEX, "alwaysinline"); /* until unset values are followed */
    add_flag(job, meet, "noinline");
}
