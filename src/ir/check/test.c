/* The comparisons that decide whether an access is within its bounds. All but the last are the same
 * for every index, so LLVM moves them out of loops. */
#include "check.h"

static IrValue build_lacks(Job *job, IrValue value, uint64_t bits) {
    IrValue found = llvm.BuildAnd(job->builder, value, const_i64(job, (int64_t)bits), "");
    return llvm.BuildIsNull(job->builder, found, "");
}

static IrValue build_is_allowed(Job *job, IrValue mark, Bounds bounds) {
    uint64_t align = llvm.ConstIntGetZExtValue(llvm.GetOperand(mark, MARK_ALIGNMENT));
    IrValue tag = bounds.parts[BOUNDS_TAG];
    IrValue skew = bounds.unit >= align
                       ? tag
                       : llvm.BuildAdd(job->builder, tag, bounds.parts[BOUNDS_OFFSET], "");
    return llvm.BuildAnd(job->builder, build_lacks(job, skew, align - 1),
                         build_lacks(job, tag, forbidding_flags(mark_kind(mark))), "");
}

static IrValue build_test_in_bytes(Job *job, const IrValue *part, IrValue bytes,
                                   IrValue is_allowed) {
    IrBuilder b = job->builder;
    IrValue beyond = llvm.BuildAdd(b, part[BOUNDS_SIZE], const_i64(job, 1), "");
    IrValue limit = build_intrinsic(job, "llvm.usub.sat", VALUES(beyond, bytes));
    limit = llvm.BuildSelect(b, is_allowed, limit, const_i64(job, 0), "");
    IrValue ok = llvm.BuildICmp(
        b, IR_ULT, llvm.BuildAdd(b, part[BOUNDS_OFFSET], part[BOUNDS_BEFORE], ""), limit, "");
    return llvm.BuildOr(b, ok, llvm.BuildIsNull(b, bytes, ""), "");
}

/* As many as fit, or as an int can count. A pointer that was looked up may be just before its
 * object, and then the count is negative. */
static IrValue build_elements_in(Job *job, IrValue bytes, IrValue element) {
    IrValue shift = const_i64(job, __builtin_ctzll(llvm.ConstIntGetZExtValue(element)));
    IrValue count = llvm.BuildBinOp(job->builder, IR_ASHR, bytes, shift, "");
    return llvm.BuildTrunc(
        job->builder, build_intrinsic(job, "llvm.smin", VALUES(count, const_i64(job, 1LL << 31))),
        job->i32, "");
}

/* Registers of 32 bits are what a GPU has, and half the work for a CPU's vectors. */
static IrValue build_test_in_elements(Job *job, const IrValue *part, IrValue index, IrValue element,
                                      IrValue is_allowed) {
    IrBuilder b = job->builder;
    IrValue first = llvm.BuildNeg(b, build_elements_in(job, part[BOUNDS_BEFORE], element), "");
    IrValue after = llvm.BuildSub(b, part[BOUNDS_SIZE], part[BOUNDS_BEFORE], "");
    IrValue last = llvm.BuildSub(b, build_elements_in(job, after, element), const_i32(job, 1), "");
    first = llvm.BuildSelect(b, is_allowed, first, const_i32(job, 0), "");
    last = llvm.BuildSelect(b, is_allowed, last, const_i32(job, -1), "");
    return llvm.BuildAnd(b, llvm.BuildICmp(b, IR_SLE, first, index, ""),
                         llvm.BuildICmp(b, IR_SLE, index, last, ""), "");
}

/* The int that counts whole elements of this size from the start of the pointer; else NULL. */
static IrValue plain_index(Job *job, IrValue offset, IrValue bytes) {
    uint64_t size = is_small_constant(bytes) ? llvm.ConstIntGetZExtValue(bytes) : 0;
    if (!size || size & (size - 1) || opcode_of(offset) != IR_MUL ||
        llvm.GetOperand(offset, 1) != bytes)
        return NULL;
    IrValue wide = llvm.GetOperand(offset, 0);
    return opcode_of(wide) == IR_SEXT && llvm.TypeOf(llvm.GetOperand(wide, 0)) == job->i32
               ? llvm.GetOperand(wide, 0)
               : NULL;
}

IrValue build_access_test(Job *job, IrValue mark) {
    Bounds bounds = bounds_in_mark(mark);
    IrValue bytes = llvm.GetOperand(mark, MARK_BYTES);
    /* Where the object is not known, the offset is an address, and `before` is no size. */
    IrValue before = bounds.parts[BOUNDS_BEFORE];
    bool has_extent =
        llvm.IsAArgument(before) || before == const_i64(job, 0) || opcode_of(before) == IR_SUB;
    IrValue index = has_extent ? plain_index(job, bounds.parts[BOUNDS_OFFSET], bytes) : NULL;
    build_before(job, mark);
    IrValue is_allowed = build_is_allowed(job, mark, bounds);
    return index ? build_test_in_elements(job, bounds.parts, index, bytes, is_allowed)
                 : build_test_in_bytes(job, bounds.parts, bytes, is_allowed);
}
