/* Gives instructions the meaning that they have on a GPU, where the host's would be harsher, and
 * drops the hints that would be wrong once threads take turns. */
#include "host.h"

/* A GPU clamps to the integer's range, or to that of 32 bits for a narrower one. */
static IrValue build_conversion(Job *job, IrValue cast, IrValue x) {
    IrBuilder b = job->builder;
    IrType type = scalar_type(llvm.TypeOf(cast));
    unsigned bits = (unsigned)max_size(llvm.GetIntTypeWidth(type), 32);
    IrType types[] = {llvm.IntTypeInContext(job->context, bits), llvm.TypeOf(x)};
    const char *name = opcode_of(cast) == IR_FPTOSI ? "llvm.fptosi.sat" : "llvm.fptoui.sat";
    IrValue function = llvm.GetIntrinsicDeclaration(
        job->module, llvm.LookupIntrinsicID(name, strlen(name)), types, COUNT_OF(types));
    IrValue whole = llvm.BuildCall2(b, llvm.GlobalGetValueType(function), function, &x, 1, "");
    if (nan_gives_top_bit(types[1] == job->f64, bits))
        whole = llvm.BuildSelect(b, llvm.BuildFCmp(b, IR_REAL_UNO, x, x, ""),
                                 splat(job, types[0], (uint64_t)1 << (bits - 1)), whole, "");
    return llvm.BuildIntCast2(b, whole, type, false, "");
}

/* To a GPU's fmin and fmax, -0 is below +0. */
static void order_zeros(Job *job, IrValue call, bool is_minimum) {
    IrBuilder b = job->builder;
    IrValue x = llvm.GetOperand(call, 0), y = llvm.GetOperand(call, 1);
    IrType type = llvm.TypeOf(call);
    IrType bits = llvm.IntTypeInContext(
        job->context, (unsigned)llvm.SizeOfTypeInBits(job->layout, scalar_type(type)));
    if (kind_of(type) == IR_VECTOR) bits = llvm.VectorType(bits, llvm.GetVectorSize(type));
    IrValue tied =
        llvm.BuildBinOp(b, is_minimum ? IR_OR : IR_AND, llvm.BuildBitCast(b, x, bits, ""),
                        llvm.BuildBitCast(b, y, bits, ""), "");
    IrValue apart = build_intrinsic(job, is_minimum ? "llvm.minnum" : "llvm.maxnum", VALUES(x, y));
    set_empty_metadata(job, apart, "gj.ordered");
    replace_instruction(call, llvm.BuildSelect(b, llvm.BuildFCmp(b, IR_REAL_OEQ, x, y, ""),
                                               llvm.BuildBitCast(b, tied, type, ""), apart, ""));
}

/* This comes before each round of inlining, which folds constants in LLVM's way. */
void tame_arithmetic(Job *job) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (old, function) {
            bool is_minimum = calls_named(old, "llvm.minnum.");
            if (opcode_of(old) == IR_FPTOSI || opcode_of(old) == IR_FPTOUI) {
                replace_by_lane(job, old, build_conversion);
            } else if ((is_minimum || calls_named(old, "llvm.maxnum.")) &&
                       !llvm.GetMetadata(old, metadata_kind(job, "gj.ordered"))) {
                build_before(job, old);
                order_zeros(job, old, is_minimum);
            }
        }
    }
}

/* An atomic sum of floats flushes subnormals to zero, except in shared memory. */
static void flush_atomic_sum(Job *job, IrValue sum) {
    Values origins = origins_of(job, address_of(sum));
    size_t shared = 0;
    for (size_t i = 0; i < origins.count; i++) shared += space_of(origins.items[i]) == SPACE_SHARED;
    if (shared == origins.count) return;
    IrValue address = llvm.BuildPointerCast(job->builder, address_of(sum), job->ptr, "");
    replace_instruction(sum, build_call(job, "gj.add_flushing", job->f32,
                                        VALUES(address, llvm.GetOperand(sum, 1))));
}

static void drop_metadata(Job *job, IrValue instruction, const char *name) {
    llvm.SetMetadata(instruction, metadata_kind(job, name), NULL);
}

static void tame_instruction(Job *job, IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    build_before(job, instruction);
    if (is_division(instruction) && !job->request->unchecked) {
        define_division(job, instruction); /* lockstep may do one whose threads have all failed */
    } else if (opcode == IR_ATOMIC_RMW && llvm.TypeOf(instruction) == job->f32 &&
               llvm.GetAtomicRMWBinOp(instruction) == IR_RMW_FADD) {
        flush_atomic_sum(job, instruction);
    } else if (calls_named(instruction, "llvm.lifetime.") ||
               calls_named(instruction, "llvm.assume") ||
               calls_named(instruction, "llvm.experimental.noalias.")) {
        llvm.InstructionEraseFromParent(instruction);
    } else if (is_memory_access(instruction) || opcode == IR_CALL) {
        /* __restrict__ is one thread's promise; another may write the same memory. */
        drop_metadata(job, instruction, "alias.scope");
        drop_metadata(job, instruction, "noalias");
    }
}

void tame_instructions(Job *job) {
    FOR_BODIES (function, job->module) {
        for (unsigned i = 1; !is_entry(function) && i <= llvm.CountParams(function); i++)
            remove_attribute(function, i, "noalias");
        FOR_INSTRUCTIONS (instruction, function) tame_instruction(job, instruction);
    }
}
