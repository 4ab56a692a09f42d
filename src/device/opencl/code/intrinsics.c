/* LLVM's general intrinsics, as instructions and OpenCL's built-ins. */
#include "steps.h"

#define SIGNED_SUM "s = x + y; o = slt(and(xor(s, x), xor(s, y)), 0); "
#define SIGNED_DIFFERENCE "s = x - y; o = slt(and(xor(x, y), xor(s, x)), 0); "
#define SATURATED "if(o, xor(ashr(x, W - 1), lshr(-1, 1)), s)"

/* One with a second formula gives a pair. */
static const char *const plain_forms[][3] = {
    {"umin", "if(ult(x, y), x, y)"},
    {"umax", "if(ult(x, y), y, x)"},
    {"smin", "if(slt(x, y), x, y)"},
    {"smax", "if(slt(x, y), y, x)"},
    {"abs", "if(slt(x, 0), -x, x)"},
    {"ucmp", "i32(ult(y, x)) - i32(ult(x, y))"},
    {"scmp", "i32(slt(y, x)) - i32(slt(x, y))"},
    {"uadd.sat", "if(ult(x + y, x), -1, x + y)"},
    {"usub.sat", "if(ult(x, y), 0, x - y)"},
    {"sadd.sat", SIGNED_SUM SATURATED},
    {"ssub.sat", SIGNED_DIFFERENCE SATURATED},
    {"uadd.with.overflow", "x + y", "ult(x + y, x)"},
    {"usub.with.overflow", "x - y", "ult(x, y)"},
    {"sadd.with.overflow", "x + y", SIGNED_SUM "o"},
    {"ssub.with.overflow", "x - y", SIGNED_DIFFERENCE "o"},
    {"umul.with.overflow", "x * y", "ne(zext(x) * zext(y), zext(x * y))"},
    {"smul.with.overflow", "x * y", "ne(sext(x) * sext(y), sext(x * y))"},
    {"fshl", "n = mod(z, W); or(shl(x, n), lshr(lshr(y, 1), W - 1 - n))"},
    {"fshr", "n = mod(z, W); or(shl(shl(x, 1), W - 1 - n), lshr(y, n))"},
    {"ctpop", "popcount(x)"},
    {"ctlz", "clz(x)"},
    {"cttz", "popcount(and(xor(x, -1), x - 1))"},
    {"minnum", "fmin(x, y)"},
    {"maxnum", "fmax(x, y)"},
    {"expect", "x"},
    {"expect.with.probability", "x"},
};

#define AS_BUILTIN "sqrt fabs floor ceil trunc round rint copysign fma"
#define ONLY_HINTS \
    "lifetime.start lifetime.end assume experimental.noalias.scope.decl donothing sideeffect " \
    "invariant.start invariant.end prefetch dbg.value dbg.declare dbg.label"

static const char *const *plain_form(const char *stem) {
    for (size_t i = 0; i < COUNT_OF(plain_forms); i++)
        if (equal(stem, plain_forms[i][0])) return plain_forms[i];
    return NULL;
}

bool has_plain_form(const char *stem) {
    return plain_form(stem) ||
           is_listed(stem, AS_BUILTIN " " ONLY_HINTS " nearbyint bswap bitreverse is.fpclass "
                                      "fptosi.sat fptoui.sat memcpy memcpy.inline memmove memset");
}

/* Of bits or bytes, by swapping ever larger neighbours. */
static IrValue build_reversal(Job *job, IrValue x, unsigned piece) {
    IrBuilder b = job->builder;
    unsigned width = llvm.GetIntTypeWidth(llvm.TypeOf(x)), whole = 32;
    while (whole < width) whole *= 2;
    IrType type = llvm.IntTypeInContext(job->context, whole);
    IrValue value = llvm.BuildZExtOrBitCast(b, x, type, "");
    for (; piece < whole; piece *= 2)
        value = build_formula(job,
                              "m = -1 / (shl(1, y) + 1); or(shl(and(x, m), y), and(lshr(x, y), m))",
                              NULL, VALUES(value, splat(job, type, piece)));
    return llvm.BuildTruncOrBitCast(
        b, llvm.BuildLShr(b, value, splat(job, type, whole - width), ""), llvm.TypeOf(x), "");
}

/* After the two kinds of NaN, the classes go from minus infinity to infinity. */
static IrValue build_class_test(Job *job, IrValue x, uint64_t classes) {
    static const char *const tests[] = {"oeq(fabs(x), INF)",
                                        "and(olt(fabs(x), INF), xor(olt(fabs(x), y), -1))",
                                        "and(olt(fabs(x), y), one(x, 0))", "oeq(x, 0)"};
    IrType type = llvm.TypeOf(x);
    IrValue least = llvm.ConstReal(type, type == job->f64 ? 0x1p-1022 : 0x1p-126);
    IrValue any =
        classes & 3 ? llvm.BuildFCmp(job->builder, IR_REAL_UNO, x, x, "") : llvm.ConstNull(job->i1);
    for (unsigned i = 0; i < 8; i++)
        if (classes >> (i + 2) & 1)
            any = build_formula(job,
                                format(job->arena, "or(z, and(%s, %s))", tests[i < 4 ? i : 7 - i],
                                       i < 4 ? "slt(bits(x), 0)" : "slt(-1, bits(x))"),
                                build_builtin, VALUES(x, least, any));
    return any;
}

/* NULL if the form has it as it is. */
static IrValue build_plain_form(Job *job, const char *stem, IrType type, Values args) {
    const char *const *row = plain_form(stem);
    if (is_listed(stem, "bswap bitreverse"))
        return build_reversal(job, *args.items, equal(stem, "bswap") ? 8 : 1);
    if (equal(stem, "is.fpclass"))
        return build_class_test(job, args.items[0], llvm.ConstIntGetZExtValue(args.items[1]));
    if (equal(stem, "nearbyint")) stem = "rint";
    if (is_listed(stem, AS_BUILTIN)) return build_builtin(job, stem, args.items, args.count);
    if (!row) return NULL;
    IrValue value = build_formula(job, row[1], build_builtin, args.items, args.count);
    if (kind_of(type) == IR_INTEGER) return llvm.BuildIntCast2(job->builder, value, type, true, "");
    if (!row[2]) return value;
    IrValue pair = llvm.BuildInsertValue(job->builder, llvm.GetUndef(type), value, 0, "");
    return llvm.BuildInsertValue(job->builder, pair,
                                 build_formula(job, row[2], NULL, args.items, args.count), 1, "");
}

/* PoCL 3.1 takes a constant NaN in pow for something that cannot happen, and drops the kernel. */
static void fold_power_of_nan(Job *job, IrValue call) {
    IrValue *x = arguments_of(job, call).items;
    for (int i = 0; i < 2; i++) {
        if (!llvm.IsAConstantFP(x[i]) || !__builtin_isnan(llvm.ConstRealGetDouble(x[i], &(int){0})))
            continue;
        build_before(job, call);
        replace_instruction(call,
                            build_formula(job, "if(or(oeq(x, 1), oeq(y, 0)), 1, NAN)", NULL, x, 2));
        return;
    }
}

/* NVIDIA's assembler lets the negation of -32768 be 32768 where it is widened or compared. */
static void widen_short_negations(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (negation, function) {
        if (opcode_of(negation) != IR_SUB || llvm.TypeOf(negation) != job->i16 ||
            llvm.GetOperand(negation, 0) != llvm.ConstNull(job->i16))
            continue;
        build_before(job, negation);
        IrValue x = build_formula(job, "sext(x)", NULL, VALUES(llvm.GetOperand(negation, 1)));
        IrValue wide = build_assembly(job, "neg.s32 $0, $1;", "=r,r", job->i32, &x, 1);
        replace_instruction(negation, build_formula(job, "i16(x)", NULL, &wide, 1));
    }
}

void expand_intrinsics(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (call, function)
        if (calls_named(call, BUILTIN_PREFIX "pow.")) fold_power_of_nan(job, call);
    FOR_INSTRUCTIONS (call, function) {
        const char *stem = callee_of(call) ? intrinsic_stem(job, callee_of(call)) : NULL;
        if (!stem) continue;
        build_before(job, call);
        IrValue value = is_listed(stem, ONLY_HINTS) ? llvm.GetUndef(job->ptr)
                                                    : build_plain_form(job, stem, llvm.TypeOf(call),
                                                                       arguments_of(job, call));
        if (value) replace_instruction(call, value);
    }
    if (has_trait(job, HAS_PTX)) widen_short_negations(job, function);
}
