/* The functions that a kernel may call without defining them, maths aside. */
#include "lower.h"

static const struct {
    const char *name, *signature;
} builtins[] = {
    {"gpu_report_exception", "vp"},
    {"gpu_signal_exception", "v"},
    {"gpu_report_oom", "vl"},
    {"gj_throw", "vppil"},
    {"gj_throw_bounds", "vppil"},
    {"gj_wait_for_grid", "ii"},
    {"gj_detach", "dd"},
    {"gj_detachf", "ff"},
    {"gpu_malloc", "pl"},
    {"__assertfail", "vppipl"},
    {"__assert_fail", "vppip"},
    {"malloc", "pl"},
    {"free", "vp"},
    {"vprintf", "ipp"},
    {"printf", "ip."},
    {"__nvvm_reflect", "ip"},
};

const char *builtin_signature(const char *name) {
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (equal(builtins[i].name, name)) return builtins[i].signature;
    return NULL;
}

/* CUDA's headers spell __trap() as inline assembly. */
bool is_trap(Job *job, IrValue call) {
    const char *assembly = assembly_of(job, call);
    if (assembly)
        return equal(assembly + strspn(assembly, " "), "trap;") && !llvm.GetFirstUse(call);
    return callee_of(call) &&
           is_listed(name_of(callee_of(call)), "llvm.trap llvm.debugtrap llvm.ubsantrap");
}

/* C's default argument promotions, for IR that skipped them. */
static IrValue promote_argument(Job *job, IrValue value) {
    IrType type = llvm.TypeOf(value);
    if (kind_of(type) == IR_FLOAT || kind_of(type) == IR_HALF)
        return llvm.BuildFPExt(job->builder, value, job->f64, "");
    if (kind_of(type) == IR_POINTER)
        return llvm.BuildPointerCast(job->builder, value, job->ptr, "");
    if (kind_of(type) == IR_INTEGER && llvm.GetIntTypeWidth(type) < 32)
        return llvm.BuildIntCast2(job->builder, value, job->i32, type != job->i1, "");
    return value;
}

/* vprintf takes the arguments after the format as one struct. */
static void lower_printf(Job *job, IrValue call) {
    Values args = arguments_of(job, call);
    unsigned count = (unsigned)args.count - 1;
    IrValue *values = args.items + 1;
    IrType *types = NEW(job->arena, IrType, count);
    build_before(job, call);
    for (unsigned i = 0; i < count; i++) {
        values[i] = promote_argument(job, values[i]);
        types[i] = llvm.TypeOf(values[i]);
    }
    IrType type = llvm.StructTypeInContext(job->context, types, count, false);
    IrValue packed = count ? build_local(job, type) : llvm.ConstNull(job->ptr);
    for (unsigned i = 0; i < count; i++)
        llvm.BuildStore(job->builder, values[i],
                        llvm.BuildStructGEP2(job->builder, type, packed, i, ""));
    replace_instruction(call, build_call(job, "vprintf", job->i32, VALUES(args.items[0], packed)));
}

static int reflected_value(const Job *job, const char *question) {
    bool fast = job->request->fast_math;
    if (equal(question, "__CUDA_ARCH")) return job->notes->sm * 10;
    if (equal(question, "__CUDA_FTZ")) return fast;
    return is_listed(question, "__CUDA_PREC_SQRT __CUDA_PREC_DIV") && !fast;
}

/* libdevice asks how precise to be. LLVM would answer that square roots may be approximate. */
void fold_reflection(Job *job) {
    static const char *const names[] = {"__nvvm_reflect", "llvm.nvvm.reflect"};
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        Values calls = calls_to(job, find_function(job, names[n]));
        for (size_t i = 0; i < calls.count; i++) {
            const char *question = constant_string(job, llvm.GetOperand(calls.items[i], 0));
            int answer = question ? reflected_value(job, question) : 0;
            replace_instruction(calls.items[i], const_i32(job, answer));
        }
    }
}

/* Outside the first block, even an alloca of constant size needs a stack that can grow. */
static void hoist_local(Job *job, IrValue local) {
    IrValue first = first_instruction(function_of(local));
    if (llvm.GetInstructionParent(first) != llvm.GetInstructionParent(local))
        move_before(job, local, first);
}

void lower_builtins(Job *job) {
    fold_reflection(job);
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (instruction, function) {
            IrValue callee = callee_of(instruction);
            if (opcode_of(instruction) == IR_ALLOCA) {
                hoist_local(job, instruction);
            } else if (callee && equal(name_of(callee), "printf")) {
                lower_printf(job, instruction);
            } else if (is_trap(job, instruction)) {
                build_before(job, instruction);
                replace_instruction(instruction,
                                    build_call(job, "gj.trap", job->void_type, NULL, 0));
            }
        }
    }
}
