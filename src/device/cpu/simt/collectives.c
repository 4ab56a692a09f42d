/* Turns barriers into gj.yield, and what a warp does together into gj.meet. This comes before
 * exceptions are lowered, because a meeting can fail. */
#include "simt.h"

bool is_collective(Job *job, IrValue call) {
    const char *name = nvvm_name(job, call);
    MatrixOperation matrix;
    if (read_matrix_operation(call, &matrix))
        return matrix.k == 16 && matrix.element <= MATRIX_FLOAT && !strstr(name, ".satfinite");
    return name && (is_plain_barrier(name) || equal(name, "nanosleep") || meeting_kind(name) >= 0);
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
    if (meeting_kind(name) >= 0) return build_meeting(job, call);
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
