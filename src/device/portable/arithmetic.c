/* Gives conversions and extremes the values that they have on a GPU. */
#include "portable.h"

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
#ifdef __aarch64__ /* where a signalling NaN would win */
    apart = llvm.BuildSelect(b, llvm.BuildFCmp(b, IR_REAL_UNO, x, x, ""), y, apart, "");
    apart = llvm.BuildSelect(b, llvm.BuildFCmp(b, IR_REAL_UNO, y, y, ""), x, apart, "");
#endif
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
