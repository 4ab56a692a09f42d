/* Builds IR from a short formula, for tables in which each row would otherwise be a function:
 *
 *   formula: {letter "=" sum ";"} sum
 *   sum:     product {("+" | "-") product}
 *   product: factor {("*" | "/") factor}
 *   factor:  number | letter | "-" factor | "(" sum ")" | name "(" sum {"," sum} ")"
 *
 * The arguments are x, y, z and w, and W is the width of x. A number takes the type of what it is
 * combined with, or else that of x. Formulas are ours, so nothing here looks for mistakes. */
#include "tools.h"

enum { MOST_CALL_OPERANDS = 4 };

typedef struct Factor {
    IrValue value; /* NULL for a number */
    double number;
} Factor;

typedef struct FormulaReader {
    Job *job;
    const char *at;
    FormulaCall call;
    IrValue letters['z' - 'a' + 1];
} FormulaReader;

static const struct {
    const char *name;
    unsigned code;
} named_binaries[] = {{"and", IR_AND},   {"or", IR_OR},     {"xor", IR_XOR},  {"shl", IR_SHL},
                      {"lshr", IR_LSHR}, {"ashr", IR_ASHR}, {"urem", IR_UREM}},
  named_comparisons[] = {{"eq", IR_EQ},        {"ne", IR_NE},        {"ult", IR_ULT},
                         {"slt", IR_SLT},      {"oeq", IR_REAL_OEQ}, {"one", IR_REAL_ONE},
                         {"olt", IR_REAL_OLT}, {"uno", IR_REAL_UNO}};

static bool takes_char(FormulaReader *r, char wanted) {
    r->at += strspn(r->at, " ");
    bool is_there = *r->at == wanted;
    r->at += is_there;
    return is_there;
}

static bool is_whole_number(IrValue value) { return kind_of(llvm.TypeOf(value)) == IR_INTEGER; }

static IrValue typed_like(const FormulaReader *r, Factor factor, IrValue model) {
    if (factor.value) return factor.value;
    if (!model) model = r->letters['x' - 'a'];
    return is_whole_number(model)
               ? llvm.ConstInt(llvm.TypeOf(model), (uint64_t)(int64_t)factor.number, true)
               : llvm.ConstReal(llvm.TypeOf(model), factor.number);
}

static Factor combine_factors(FormulaReader *r, char sign, Factor a, Factor b) {
    static const unsigned opcodes[][2] = {
        {IR_FADD, IR_ADD}, {IR_FSUB, IR_SUB}, {IR_FMUL, IR_MUL}, {IR_FDIV, IR_UDIV}};
    static const char signs[] = "+-*/";
    IrValue x = typed_like(r, a, b.value), y = typed_like(r, b, a.value);
    unsigned opcode = opcodes[strchr(signs, sign) - signs][is_whole_number(x)];
    return (Factor){.value = llvm.BuildBinOp(r->job->builder, opcode, x, y, "")};
}

/* Integers count as unsigned. "zext" and "sext" double the width. */
static IrValue build_named_cast(Job *job, const char *name, IrValue x) {
    IrBuilder b = job->builder;
    unsigned bits = (unsigned)llvm.SizeOfTypeInBits(job->layout, llvm.TypeOf(x));
    IrType real = equal(name, "f32") || (equal(name, "real") && bits == 32) ? job->f32 : job->f64;
    if (equal(name, "bits"))
        return llvm.BuildBitCast(b, x, llvm.IntTypeInContext(job->context, bits), "");
    if (equal(name, "real")) return llvm.BuildBitCast(b, x, real, "");
    if (is_listed(name, "f32 f64"))
        return is_whole_number(x) ? llvm.BuildCast(b, IR_UITOFP, x, real, "")
                                  : llvm.BuildFPCast(b, x, real, "");
    if (!is_listed(name, "i16 i32 i64 zext sext")) return NULL;
    bits = *name == 'i' ? (unsigned)strtoul(name + 1, NULL, 10) : 2 * bits;
    return llvm.BuildIntCast2(b, x, llvm.IntTypeInContext(job->context, bits), *name == 's', "");
}

static IrValue build_named(FormulaReader *r, const char *name, IrValue *x, size_t count) {
    IrBuilder b = r->job->builder;
    if (equal(name, "if")) return llvm.BuildSelect(b, x[0], x[1], x[2], "");
    if (equal(name, "mod")) { /* by a number */
        bool is_power = __builtin_popcountll(llvm.ConstIntGetZExtValue(x[1])) == 1;
        return build_formula(r->job, is_power ? "and(x, y - 1)" : "urem(x, y)", NULL, x, 2);
    }
    if (equal(name, "store")) return llvm.BuildStore(b, x[1], x[0]);
    for (size_t i = 0; i < COUNT_OF(named_binaries); i++)
        if (equal(name, named_binaries[i].name))
            return llvm.BuildBinOp(b, named_binaries[i].code, x[0], x[1], "");
    for (size_t i = 0; i < COUNT_OF(named_comparisons); i++)
        if (equal(name, named_comparisons[i].name))
            return (is_whole_number(*x) ? llvm.BuildICmp : llvm.BuildFCmp)(
                b, named_comparisons[i].code, x[0], x[1], "");
    IrValue cast = build_named_cast(r->job, name, *x);
    return cast ? cast : r->call(r->job, name, x, count);
}

static Factor read_sum(FormulaReader *r);

static Factor read_formula_call(FormulaReader *r, const char *name) {
    Factor factors[MOST_CALL_OPERANDS];
    IrValue operands[MOST_CALL_OPERANDS] = {0}, model = NULL;
    size_t count = 0;
    do factors[count++] = read_sum(r);
    while (takes_char(r, ','));
    takes_char(r, ')');
    for (size_t i = equal(name, "if"); i < count && !model; i++) model = factors[i].value;
    for (size_t i = 0; i < count; i++) operands[i] = typed_like(r, factors[i], model);
    return (Factor){.value = build_named(r, name, operands, count)};
}

static Factor read_factor(FormulaReader *r) {
    Job *job = r->job;
    Factor factor = {0};
    if (takes_char(r, '(')) {
        factor = read_sum(r);
        takes_char(r, ')');
    } else if (takes_char(r, '-')) {
        factor = read_factor(r);
        factor.number = -factor.number;
        if (factor.value)
            factor.value = (is_whole_number(factor.value) ? llvm.BuildNeg : llvm.BuildFNeg)(
                job->builder, factor.value, "");
    } else if (takes_char(r, 'W')) {
        factor.number = llvm.GetIntTypeWidth(llvm.TypeOf(r->letters['x' - 'a']));
    } else if (!is_letter(*r->at) || after_prefix(r->at, "INF") || after_prefix(r->at, "NAN")) {
        if (!read_plain_real(r->at, false, &factor.number, (char **)&r->at))
            arena_escape(job->arena, fail_out_of_memory());
    } else {
        const char *name = copy_bytes(job->arena, r->at, strcspn(r->at, " (),;+-*/"));
        r->at += strlen(name);
        if (takes_char(r, '(')) return read_formula_call(r, name);
        factor.value = r->letters[*name - 'a'];
    }
    return factor;
}

static Factor read_product(FormulaReader *r) {
    Factor product = read_factor(r);
    while (takes_char(r, '*') || takes_char(r, '/')) {
        char sign = r->at[-1];
        product = combine_factors(r, sign, product, read_factor(r));
    }
    return product;
}

static Factor read_sum(FormulaReader *r) {
    Factor sum = read_product(r);
    while (takes_char(r, '+') || takes_char(r, '-')) {
        char sign = r->at[-1];
        sum = combine_factors(r, sign, sum, read_product(r));
    }
    return sum;
}

IrValue build_formula(Job *job, const char *text, FormulaCall call, const IrValue *args,
                      size_t count) {
    FormulaReader r = {job, text, call, {0}};
    for (size_t i = 0; i < min_size(count, 4); i++) r.letters["xyzw"[i] - 'a'] = args[i];
    while (strchr(r.at, ';')) {
        char letter = r.at[strspn(r.at, " ")];
        r.at = strchr(r.at, '=') + 1;
        r.letters[letter - 'a'] = typed_like(&r, read_sum(&r), NULL);
        takes_char(&r, ';');
    }
    return typed_like(&r, read_sum(&r), NULL);
}
