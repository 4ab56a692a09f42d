/* What sweep.c runs. After a change here, record it again; docs/development.md says how. */
#include "sweep.h"

#define MODES(name) name "_rn " name "_rz " name "_rd " name "_ru "
#define COMPARISONS(before, after) \
    before "eq" after " " before "ne" after " " before "lt" after " " before "le" after " " before \
           "gt" after " " before "ge" after " " before "equ" after " " before "neu" after \
           " " before "ltu" after " " before "leu" after " " before "gtu" after " " before \
           "geu" after " "
#define INTEGER_TYPES "int8_t uint8_t short uint16_t int unsigned int64_t uint64_t bool"
#define EXACT \
    { 0, 0, 0 }

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
static const SweepGroup groups[] = {
    /* Operators and casts */
    {"lR", "(@)a", INTEGER_TYPES, EXACT},
    {"lN", "(@)a", "short uint16_t int unsigned int64_t uint64_t", EXACT},
    {"Rl", "(@)a", "int unsigned int64_t uint64_t", EXACT},
    {"fd", "@", "a", EXACT},
    {"lii", "@", "a<<b a>>b (unsigned)a>>b (short)a<<b (uint8_t)a>>b (1u<<b)-1", EXACT},
    {"lii", "@", "(unsigned)a<<(b&31)|(unsigned)a>>(-b&31)", EXACT},
    {"lii", "@", "(unsigned)a<<b|(unsigned)a>>(32u-b)", EXACT, true},
    {"lli", "@", "a<<b a>>b (size_t)a>>b a<<(b&63)|(size_t)a>>(-b&63) (size_t)a>>(b&63)|a<<(-b&63)", EXACT},
    {"lll", "@", "a<<b a>>b (int)a<<b", EXACT},
    {"RRR", "@", "a+b a-b a*b a/b a*b-a*b a*b-b*a", EXACT},
    {"RRRR", "@", "a*b+c c-a*b -(a*b)+c", EXACT, true},

    /* math.h */
    {"RR", "@#(a)", "sqrt fabs floor ceil trunc rint round nearbyint logb", EXACT},
    {"RR", "@#(a)", "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 "
     "log log2 log10 log1p cbrt rcbrt rsqrt sinpi cospi erf", {5, 0, 0}},
    {"RR", "@#(a)", "erfc erfcx erfinv erfcinv normcdf normcdfinv tgamma cyl_bessel_i0 cyl_bessel_i1", {12, 0, 0}},
    {"RR", "@#(a)", "lgamma j0 j1 y0 y1", {16, 1e-5, 0}},
    {"RnR", "@#(a, b)", "jn yn", {1024, 1e-5, 0}},
    {"RRR", "@#(a, b)", "fmin fmax fdim fmod remainder nextafter copysign", EXACT},
    {"RRR", "@#(a, b)", "atan2 pow hypot rhypot", {5, 0, 0}},
    {"RRRR", "@#(a, b, c)", "fma", EXACT},
    {"RRRR", "@#(a, b, c)", "norm3d rnorm3d", {4, 0, 0}},
    {"RRRRR", "@#(a, b, c, d)", "norm4d rnorm4d", {4, 0, 0}},
    {"RRR", "@#(2, (two[0] = a, two[1] = b, two))", "norm rnorm", {4, 0, 0}},
    {"RRi", "@#(a, b)", "ldexp scalbn scalbln", EXACT},
    {"RRi", "@", "pow(a,b)", {5, 0, 0}},
    {"lR", "@#(a)", "llrint llround lrint lround ilogb", EXACT},
    {"lR", "!!@(a)", "isnan isinf isfinite signbit", EXACT},
    {"RR", "@", "frexp#(a,&whole) modf#(a,two) (modf#(a,two),*two)", EXACT},
    {"lR", "@", "(frexp#(a,&whole),whole)", EXACT},
    {"RRR", "@", "remquo#(a,b,&whole) min(a,b) max(a,b)", EXACT},
    {"lRR", "@", "isnan(remquo#(a,b,&whole))?0:whole%8", EXACT},
    {"RR", "(@#(a, two, two + 1), two[0])", "sincos sincospi", {4, 0, 0}},
    {"RR", "(@#(a, two, two + 1), two[1])", "sincos sincospi", {4, 0, 0}},

    /* Fast forms */
    {"ff", "@(a)", "__expf __exp10f", {128, 0, 0}},
    {"ff", "@(a)", "__logf __log2f __log10f __tanhf", {4, 2e-5, 0}},
    {"ff", "@(a)", "__sinf __cosf", {4, 1e-5, 16}},
    {"ff", "(__sincosf(a, two, two + 1), two[@])", "0 1", {4, 1e-5, 16}},
    {"ff", "@(a)", "__tanf", {1 << 12, 1e-5, 1.5}},
    {"fff", "@(a, b)", "__powf", {512, 0, 0}},
    {"fff", "@(a, b)", "__fdividef fdividef", {3, 0, 0}},
    {"ff", "@(a)", "__saturatef", EXACT},

    /* Rounding modes */
    {"ff", "@(a)", MODES("__frcp") MODES("__fsqrt") "__frsqrt_rn", EXACT},
    {"dd", "@(a)", MODES("__drcp") MODES("__dsqrt"), EXACT},
    {"fff", "@(a, b)", MODES("__fadd") MODES("__fsub") MODES("__fmul") MODES("__fdiv"), EXACT},
    {"ddd", "@(a, b)", MODES("__dadd") MODES("__dsub") MODES("__dmul") MODES("__ddiv"), EXACT},
    {"ffff", "@(a, b, c)", MODES("__fmaf") MODES("__fmaf_ieee"), EXACT},
    {"dddd", "@(a, b, c)", MODES("__fma"), EXACT},
    {"fd", "@(a)", MODES("__double2float"), EXACT},
    {"lf", "@(a)", MODES("__float2int") MODES("__float2uint") MODES("__float2ll") MODES("__float2ull"), EXACT},
    {"ld", "@(a)", MODES("__double2int") MODES("__double2uint") MODES("__double2ll") MODES("__double2ull")
     "__double2hiint __double2loint", EXACT},
    {"fl", "@(a)", MODES("__int2float") MODES("__uint2float") MODES("__ll2float") MODES("__ull2float"), EXACT},
    {"dl", "@(a)", MODES("__ll2double") MODES("__ull2double") "__int2double_rn __uint2double_rn", EXACT},

    /* Integers */
    {"li", "@(a)", "__popc __clz __ffs __brev abs", EXACT},
    {"ll", "@(a)", "__popcll __clzll __ffsll __brevll llabs labs", EXACT},
    {"lii", "@(a, b)", "min max umin umax __mulhi __umulhi __mul24 __umul24 __rhadd __uhadd __urhadd", EXACT},
    {"lll", "@(a, b)", "llmin llmax ullmin ullmax __mul64hi __umul64hi", EXACT},
    {"liii", "@(a, b, c)", "__sad __usad __byte_perm __funnelshift_l __funnelshift_r __funnelshift_lc "
     "__funnelshift_rc __dp4a", EXACT},
    {"liii", "@", "__dp4a((unsigned)a,(unsigned)b,(unsigned)c)", EXACT},

    /* Atomics, on global memory and on shared: what each leaves there */
    {"RRR", "(*@ = a, atomicAdd(@, b), *@)", "global shared", EXACT},
    {"NNN", "(*@ = a, atomicAdd(@, b), *@)", "global shared", EXACT},
    {"iii", "(*global = a, @(global, b), *global)", "atomicAdd atomicSub atomicMin atomicMax atomicAnd atomicOr "
     "atomicXor atomicExch atomicAdd_block atomicSub_system atomicMin_block atomicMax_system", EXACT},
    {"iii", "(*global = a, @((unsigned *)global, b), *global)", "atomicMin atomicMax atomicInc atomicDec "
     "atomicMin_system atomicMax_block atomicInc_system atomicDec_block", EXACT},
    {"lll", "(*global = a, @(global, b), *global)", "atomicMin atomicMax atomicMin_system atomicMax_block", EXACT},

    /* half and bfloat16 */
    {"Nf", "__float2#@(a)", "_rn _rz _rd _ru", EXACT},
    {"Nd", "@", "__double2#(a)", EXACT},
    {"Nl", "@(a)", MODES("__short2#") MODES("__ushort2#") MODES("__int2#") MODES("__uint2#") MODES("__ll2#")
     MODES("__ull2#"), EXACT},
    {"lN", "@(a)", MODES("__#2short") MODES("__#2ushort") MODES("__#2int") MODES("__#2uint") MODES("__#2ll")
     MODES("__#2ull") "__#2char_rz __#2uchar_rz __hisnan __hisinf", EXACT},
    {"NN", "@(a)", "__hneg __habs hceil hfloor htrunc hrint", EXACT},
    {"NN", "@(a)", "hrcp hsqrt hrsqrt hsin hcos hexp hexp2 hexp10 hlog hlog2 hlog10 htanh", {1, 0, 0}},
    {"NNN", "@(a, b)", "__hadd __hsub __hmul __hdiv __hadd_rn __hsub_rn __hmul_rn __hadd_sat __hsub_sat __hmul_sat "
     "__hmax __hmin __hmax_nan __hmin_nan", EXACT},
    {"NNNN", "@(a, b, c)", "__hfma __hfma_sat __hfma_relu", EXACT},
    {"lNN", "@(a, b)", COMPARISONS("__h", ""), EXACT},
    {"NNN", "@(make_#2(a, b), make_#2(b, a)).y", "__hadd2 __hsub2 __hmul2 __h2div __hadd2_sat __hmul2_rn __hmax2 "
     "__hmin2_nan __hlt2 __hgeu2", EXACT},
    {"NNNN", "@(make_#2(a, b), make_#2(b, c), make_#2(c, a)).y", "__hfma2 __hfma2_relu __hcmadd", EXACT},
    {"lNN", "@(make_#2(a, b), make_#2(b, b))", "__hbeq2 __hble2 __hbgtu2 __hlt2_mask __hneu2_mask", EXACT},
};
/* clang-format on */

const SweepGroup *sweep_groups(size_t *count) {
    *count = COUNT_OF(groups);
    return groups;
}
