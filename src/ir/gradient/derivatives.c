/* The derivative of each operation by each of its operands. */
#include "gradient.h"

#define PI_TEXT "3.14159265358979323846"
#define LN_2 "0.69314718055994530942"
#define LN_10 "2.30258509299404568402"
#define ERF_SLOPE "1.12837916709551257390" /* 2 / sqrt(pi) */
#define ROOT_2_PI "2.50662827463100050242"
#define EACH "" /* the first formula serves every operand, as x */

static const struct Slopes {
    const char *names, *by_operand[3];
} slopes[] = {
    {"fadd dadd", {"1", "1"}},
    {"fsub dsub", {"1", "-1"}},
    {"fmul dmul", {"y", "x"}},
    {"fdiv ddiv fdivide", {"1 / y", "-w / y"}},
    {"fneg", {"-1"}},
    {"fma fmaf_ieee", {"y", "x", "1"}},
    {"frcp drcp", {"-w * w"}},
    {"double2float", {"1"}},
    {"sqrt fsqrt dsqrt", {"0.5 / w"}},
    {"rsqrt frsqrt", {"-0.5 * w * w * w"}},
    {"cbrt", {"1 / (3 * w * w)"}},
    {"rcbrt", {"-w / (3 * x)"}},
    {"fabs", {"if(olt(x, 0), -1, if(olt(0, x), 1, 0))"}},
    {"copysign", {"if(oeq(x, w), 1, -1)", "0"}},
    {"minnum maxnum minimum maximum", {"if(oeq(x, w), 1, 0)", "if(oeq(x, w), 0, 1)"}},
    {"saturate", {"if(oeq(x, w), 1, 0)"}},
    {"fdim", {"if(olt(y, x), 1, 0)", "if(olt(y, x), -1, 0)"}},
    {"fmod remainder", {"1", "rint((w - x) / y)"}},
    {"nextafter", {"1", "0"}},
    {"ldexp scalbn", {"o = 1; ldexp(o, y)"}},
    {"pow", {"if(oeq(y, 0), 0, y * pow(x, y - 1))", "if(oeq(x, 0), 0, w * log(x))"}},
    {"powi", {"if(eq(y, 0), 0, like(x, y) * powi(x, y - 1))"}},
    {"exp", {"w"}},
    {"exp2", {"w * " LN_2}},
    {"exp10", {"w * " LN_10}},
    {"expm1", {"exp(x)"}},
    {"log", {"1 / x"}},
    {"log2", {"1 / (x * " LN_2 ")"}},
    {"log10", {"1 / (x * " LN_10 ")"}},
    {"log1p", {"1 / (1 + x)"}},
    {"sin", {"cos(x)"}},
    {"cos", {"-sin(x)"}},
    {"tan", {"1 + w * w"}},
    {"sinpi", {PI_TEXT " * cospi(x)"}},
    {"cospi", {"-" PI_TEXT " * sinpi(x)"}},
    {"asin", {"1 / sqrt((1 - x) * (1 + x))"}},
    {"acos", {"-1 / sqrt((1 - x) * (1 + x))"}},
    {"atan", {"1 / (1 + x * x)"}},
    {"atan2", {"h = hypot(x, y); y / h / h", "h = hypot(x, y); -x / h / h"}},
    {"sinh", {"cosh(x)"}},
    {"cosh", {"sinh(x)"}},
    {"tanh", {"(1 - w) * (1 + w)"}},
    {"asinh", {"1 / hypot(x, 1)"}},
    {"acosh", {"1 / (sqrt(x - 1) * sqrt(x + 1))"}},
    {"atanh", {"1 / ((1 - x) * (1 + x))"}},
    {"hypot norm3d norm4d", {"if(oeq(w, 0), 0, x / w)", EACH}},
    {"rhypot rnorm3d rnorm4d", {"-x * w * w * w", EACH}},
    {"erf", {ERF_SLOPE " * exp(-x * x)"}},
    {"erfc", {"-" ERF_SLOPE " * exp(-x * x)"}},
    {"erfcx", {"2 * x * w - " ERF_SLOPE}},
    {"erfinv", {"exp(w * w) / " ERF_SLOPE}},
    {"erfcinv", {"-exp(w * w) / " ERF_SLOPE}},
    {"normcdf", {"exp(-0.5 * x * x) / " ROOT_2_PI}},
    {"normcdfinv", {"exp(0.5 * w * w) * " ROOT_2_PI}},
    {"lgamma", {"digamma(x)"}},
    {"tgamma", {"w * digamma(x)"}},
    {"j0", {"-j1(x)"}},
    {"j1", {"if(oeq(x, 0), 0.5, j0(x) - w / x)"}},
    {"jn", {"0", "if(eq(x, 0), -j1(y), (jn(x - 1, y) - jn(x + 1, y)) / 2)"}},
    {"y0", {"-y1(x)"}},
    {"y1", {"y0(x) - w / x"}},
    {"yn", {"0", "if(eq(x, 0), -y1(y), (yn(x - 1, y) - yn(x + 1, y)) / 2)"}},
    {"cyl_bessel_i0", {"cyl_bessel_i1(x)"}},
    {"cyl_bessel_i1", {"if(oeq(x, 0), 0.5, cyl_bessel_i0(x) - w / x)"}},
};

/* Reflected, moved up by ten, and then by its asymptotic series. */
static const char *const digamma_formula =
    "a = if(olt(x, 0.5), 1 - x, x); b = a + 10; c = 1 / (b * b);"
    "s = 1 / a + 1 / (a + 1) + 1 / (a + 2) + 1 / (a + 3) + 1 / (a + 4) + 1 / (a + 5) + 1 / (a + 6)"
    " + 1 / (a + 7) + 1 / (a + 8) + 1 / (a + 9);"
    "t = c * (1 / 12 - c * (1 / 120 - c * (1 / 252 - c * (1 / 240 - c * (1 / 132 - c * 691 / 32760)))));"
    "log(b) - 0.5 / b - t - s - if(olt(x, 0.5), " PI_TEXT " * cospi(x) / sinpi(x), 0)";

/* As "sin" for __nv_fast_sinf, and "fadd" for __nv_fadd_rz. */
const char *maths_stem(Job *job, IrValue call) {
    IrValue callee = callee_of(call);
    if (!callee || !llvm.IsDeclaration(callee) || calls_named(call, "llvm.nvvm.")) return NULL;
    const char *name = name_of(callee), *rest = after_prefix(name, "__nv_");
    if (is_listed(name,
                  "gj.minimum gj.maximum gj.sdiv gj.udiv gj.srem gj.urem gj_detach gj_detachf"))
        rest = name + 3;
    if (!rest) return is_pure(callee) ? intrinsic_stem(job, callee) : NULL;
    if (after_prefix(rest, "fast_")) rest += strlen("fast_");
    size_t length = strlen(rest);
    if (length > 3 && is_listed(rest + length - 3, "_rn _rz _rd _ru")) length -= 3;
    bool is_single =
        llvm.TypeOf(call) == job->f32 ||
        (llvm.GetNumArgOperands(call) && llvm.TypeOf(llvm.GetOperand(call, 0)) == job->f32);
    return copy_bytes(job->arena, rest, length - (is_single && rest[length - 1] == 'f'));
}

bool has_no_slope(Job *job, IrValue call) {
    const char *stem = maths_stem(job, call);
    return stem &&
           (is_listed(
                stem,
                "floor ceil trunc round rint nearbyint logb ilogb llrint llround lrint lround "
                "fptosi.sat fptoui.sat signbit signbitd isnan isnand isinf isinfd finite isfinited detach") ||
            ((after_prefix(stem, "float2") || after_prefix(stem, "double2")) &&
             is_listed(strchr(stem, '2'), "2int 2uint 2ll 2ull")));
}

static const struct Slopes *slopes_of(Job *job, IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    const char *stem = opcode == IR_FADD   ? "fadd"
                       : opcode == IR_FSUB ? "fsub"
                       : opcode == IR_FMUL ? "fmul"
                       : opcode == IR_FDIV ? "fdiv"
                       : opcode == IR_FNEG ? "fneg"
                                           : maths_stem(job, instruction);
    for (size_t i = 0; stem && i < COUNT_OF(slopes); i++)
        if (is_listed(stem, slopes[i].names)) return &slopes[i];
    return NULL;
}

static bool is_symmetric(const struct Slopes *row) {
    return row->by_operand[1] && !*row->by_operand[1];
}

const char *slope_of(Job *job, IrValue instruction, unsigned operand) {
    const struct Slopes *row = slopes_of(job, instruction);
    return !row                ? NULL
           : is_symmetric(row) ? *row->by_operand
           : operand < 3       ? row->by_operand[operand]
                               : NULL;
}

static bool has_letter(const char *formula, char letter) {
    for (const char *at = formula; (at = strchr(at, letter)) != NULL; at++)
        if ((at == formula || !is_letter(at[-1])) && !is_letter(at[1]) && !is_digit(at[1]))
            return true;
    return false;
}

/* Sets those of x, y, z and w that the slope has. */
void slope_operands(Job *job, IrValue instruction, unsigned operand, IrValue used[4]) {
    const char *formula = slope_of(job, instruction, operand);
    bool is_own = is_symmetric(slopes_of(job, instruction));
    for (unsigned i = 0; i < 4; i++)
        if (has_letter(formula, "xyzw"[i]))
            used[i] = i == 3 ? instruction : llvm.GetOperand(instruction, is_own ? operand : i);
}

/* What formulas may call: any of libdevice's functions, and like(x, n), which gives n the type of
 * x. */
IrValue build_maths(Job *job, const char *name, const IrValue *args, size_t count) {
    IrType type = llvm.TypeOf(args[is_real_type(job, llvm.TypeOf(*args)) ? 0 : count - 1]);
    if (equal(name, "like")) return llvm.BuildCast(job->builder, IR_SITOFP, args[1], type, "");
    if (equal(name, "detach"))
        return build_call(job, type == job->f32 ? "gj_detachf" : "gj_detach", type, args, 1);
    if (equal(name, "cttz"))
        return build_intrinsic(job, "llvm.cttz", VALUES(*args, llvm.ConstNull(job->i1)));
    if (equal(name, "digamma")) return build_formula(job, digamma_formula, build_maths, args, 1);
    IrValue call =
        build_call(job, format(job->arena, "__nv_%s%s", name, type == job->f32 ? "f" : ""),
                   equal(name, "ilogb") ? job->i32 : type, args, count);
    if (!equal(name, "remquo")) mark_pure(job, call);
    return call;
}
