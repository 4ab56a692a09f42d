/* Division and conversions of integers wider than 64 bits, for which some LLVMs would call a
 * library that a GPU does not have. */
#include "ptx.h"

/* Pieces in the form of runtime_ptx.ll, where # stands for the width. */
static const char *const wide_runtime[] = {
    "define i# @gj.udiv.i#(i# %x, i# %y) noinline {",
    "entry:",
    "  br label %round",
    "round:",
    "  %left = phi i32 [ #, %entry ], [ %fewer, %round ]",
    "  %rest = phi i# [ 0, %entry ], [ %next_rest, %round ]",
    "  %bits = phi i# [ %x, %entry ], [ %next_bits, %round ]",
    "  %carries = icmp slt i# %rest, 0",
    "  %top = icmp slt i# %bits, 0",
    "  %top_bit = zext i1 %top to i#",
    "  %doubled = add i# %rest, %rest",
    "  %longer = or i# %doubled, %top_bit",
    "  %reaches = icmp uge i# %longer, %y",
    "  %fits = or i1 %carries, %reaches",
    "  %less = sub i# %longer, %y",
    "  %next_rest = select i1 %fits, i# %less, i# %longer",
    "  %digit = zext i1 %fits to i#",
    "  %shifted = add i# %bits, %bits",
    "  %next_bits = or i# %shifted, %digit",
    "  %fewer = sub i32 %left, 1",
    "  %more = icmp ne i32 %fewer, 0",
    "  br i1 %more, label %round, label %done",
    "done:",
    "  ret i# %next_bits",
    "}",
    "",
    "; Halves it until 64 bits hold it. What is lost stays in the lowest bit, so it rounds once.",
    "define {i64, double} @gj.scale_down.i#(i# %x) noinline {",
    "entry:",
    "  br label %round",
    "round:",
    "  %now = phi i# [ %x, %entry ], [ %next, %round ]",
    "  %scale = phi double [ 1.0, %entry ], [ %twice, %round ]",
    "  %half = lshr i# %now, 1",
    "  %lost = and i# %now, 1",
    "  %next = or i# %half, %lost",
    "  %twice = fadd double %scale, %scale",
    "  %is_wide = icmp ugt i# %now, 18446744073709551615",
    "  br i1 %is_wide, label %round, label %done",
    "done:",
    "  %low = trunc i# %now to i64",
    "  %part = insertvalue {i64, double} undef, i64 %low, 0",
    "  %both = insertvalue {i64, double} %part, double %scale, 1",
    "  ret {i64, double} %both",
    "}",
    "",
    "; Of a double that is not negative. A NaN gives zero.",
    "define i# @gj.whole.i#(double %x, i# %most) noinline {",
    "entry:",
    "  br label %shrink",
    "shrink:",
    "  %now = phi double [ %x, %entry ], [ %half, %shrink ]",
    "  %halvings = phi i32 [ 0, %entry ], [ %more, %shrink ]",
    "  %half = fmul double %now, 0.5",
    "  %more = add i32 %halvings, 1",
    "  %is_wide = fcmp oge double %now, 0x43F0000000000000",
    "  %has_room = icmp ult i32 %halvings, #",
    "  %go_on = and i1 %is_wide, %has_room",
    "  br i1 %go_on, label %shrink, label %done",
    "done:",
    "  %low = fptoui double %now to i64",
    "  %wide = zext i64 %low to i#",
    "  %count = zext i32 %halvings to i#",
    "  %shifted = shl i# %wide, %count",
    "  %length = add i32 %halvings, 64",
    "  %fits = icmp ule i32 %length, #",
    "  %bounded = select i1 %fits, i# %shifted, i# %most",
    "  %is_over = icmp ugt i# %bounded, %most",
    "  %clamped = select i1 %is_over, i# %most, i# %bounded",
    "  %is_number = fcmp oge double %x, 0.0",
    "  %result = select i1 %is_number, i# %clamped, i# 0",
    "  ret i# %result",
    "}"};

static void link_for_width(Job *job, unsigned width) {
    const char **lines = NEW(job->arena, const char *, COUNT_OF(wide_runtime) + 1);
    for (size_t i = 0; i < COUNT_OF(wide_runtime); i++) {
        Text line = {.arena = job->arena};
        for (const char *at = wide_runtime[i]; *at; at++)
            *at == '#' ? text_add(&line, "%u", width) : text_bytes(&line, at, 1);
        lines[i] = text_string(&line);
    }
    link_pieces(job, lines);
}

static IrValue call_wide(Job *job, const char *name, IrType wide, IrType result,
                         const IrValue *args, size_t count) {
    return build_call(job, format(job->arena, "gj.%s.i%u", name, llvm.GetIntTypeWidth(wide)),
                      result, args, count);
}

static IrValue build_is_negative(Job *job, IrValue x, bool is_signed) {
    if (!is_signed) return llvm.ConstNull(job->i1);
    return llvm.BuildICmp(job->builder, IR_SLT, x, llvm.ConstNull(llvm.TypeOf(x)), "");
}

static IrValue negated_if(Job *job, IrValue test, IrValue x) {
    IrValue negated = kind_of(llvm.TypeOf(x)) == IR_INTEGER ? llvm.BuildNeg(job->builder, x, "")
                                                            : llvm.BuildFNeg(job->builder, x, "");
    return llvm.BuildSelect(job->builder, test, negated, x, "");
}

static IrValue build_wide_division(Job *job, IrValue old) {
    IrBuilder b = job->builder;
    unsigned opcode = opcode_of(old);
    IrType type = llvm.TypeOf(old);
    IrValue x = llvm.GetOperand(old, 0), y = llvm.GetOperand(old, 1);
    IrValue x_sign = build_is_negative(job, x, opcode == IR_SDIV || opcode == IR_SREM);
    IrValue y_sign = build_is_negative(job, y, opcode == IR_SDIV || opcode == IR_SREM);
    IrValue size = call_wide(job, "udiv", type, type,
                             VALUES(negated_if(job, x_sign, x), negated_if(job, y_sign, y)));
    IrValue quotient = negated_if(job, llvm.BuildBinOp(b, IR_XOR, x_sign, y_sign, ""), size);
    if (opcode == IR_SDIV || opcode == IR_UDIV) return quotient;
    return llvm.BuildSub(b, x, llvm.BuildMul(b, quotient, y, ""), "");
}

static IrValue build_from_wide(Job *job, IrValue cast, IrValue x) {
    IrBuilder b = job->builder;
    IrType type = scalar_type(llvm.TypeOf(cast)),
           pair = llvm.StructTypeInContext(job->context, (IrType[]){job->i64, job->f64}, 2, false);
    IrValue sign = build_is_negative(job, x, opcode_of(cast) == IR_SITOFP);
    IrValue scaled =
        call_wide(job, "scale_down", llvm.TypeOf(x), pair, VALUES(negated_if(job, sign, x)));
    IrValue rounded =
        llvm.BuildCast(b, IR_UITOFP, llvm.BuildExtractValue(b, scaled, 0, ""), type, "");
    IrValue size = llvm.BuildBinOp(b, IR_FMUL, llvm.BuildFPCast(b, rounded, job->f64, ""),
                                   llvm.BuildExtractValue(b, scaled, 1, ""), "");
    return llvm.BuildFPCast(b, negated_if(job, sign, size), type, "");
}

static IrValue build_to_wide(Job *job, IrValue cast, IrValue x) {
    IrBuilder b = job->builder;
    IrType type = scalar_type(llvm.TypeOf(cast));
    IrValue most = llvm.ConstAllOnes(type), sign = llvm.ConstNull(job->i1);
    x = llvm.BuildFPCast(b, x, job->f64, "");
    if (opcode_of(cast) == IR_FPTOSI) {
        sign = build_is_negative(job, llvm.BuildBitCast(b, x, job->i64, ""), true);
        most = llvm.BuildAdd(b, llvm.BuildLShr(b, most, splat(job, type, 1), ""),
                             llvm.BuildZExt(b, sign, type, ""), "");
    }
    return negated_if(job, sign,
                      call_wide(job, "whole", type, type, VALUES(negated_if(job, sign, x), most)));
}

static bool is_wide(IrValue value) {
    IrType type = scalar_type(llvm.TypeOf(value));
    return kind_of(type) == IR_INTEGER && llvm.GetIntTypeWidth(type) > 64;
}

/* Returns the wide type, or NULL if there was nothing to do. */
static IrType lower_wide(Job *job, IrValue old) {
    unsigned opcode = opcode_of(old);
    IrValue wide = opcode == IR_SITOFP || opcode == IR_UITOFP ? llvm.GetOperand(old, 0) : old;
    IrType type = scalar_type(llvm.TypeOf(wide));
    if (!is_wide(wide)) return NULL;
    build_before(job, old);
    if (is_division(old) && type == llvm.TypeOf(old))
        replace_instruction(old, build_wide_division(job, old));
    else if (wide != old)
        replace_by_lane(job, old, build_from_wide);
    else if (opcode == IR_FPTOSI || opcode == IR_FPTOUI)
        replace_by_lane(job, old, build_to_wide);
    else
        return NULL;
    return type;
}

void lower_wide_integers(Job *job) {
    LIST(IrType) types = {0};
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (old, function) {
            IrType type = lower_wide(job, old);
            if (type) PUSH(job->arena, types, type);
        }
    }
    for (size_t i = 0; i < types.count; i++)
        link_for_width(job, llvm.GetIntTypeWidth(types.items[i]));
}
