// Arithmetic on half, bfloat16 and their pairs. What goes through float is never fused.

#define ON_ONE_AS(T, name, f) T name(T a) { return f(a); }
#define ON_TWO_AS(T, name, value) T name(T a, T b) { return value; }
#define ON_THREE_AS(T, name, value) T name(T a, T b, T c) { T sum = __hfma(a, b, c); return value; }
#define ON_ONE(name, f) EACH_NARROW(ON_ONE_AS, name, f)
#define ON_TWO(name, value) EACH_NARROW(ON_TWO_AS, name, value)
#define ON_THREE(name, value) EACH_NARROW(ON_THREE_AS, name, value)

ON_TWO(__hadd, a + b) ON_TWO(__hsub, a - b) ON_TWO(__hmul, a * b) ON_TWO(__hdiv, a / b)
ON_TWO(__hadd_rn, (float)a + b) ON_TWO(__hsub_rn, (float)a - b) ON_TWO(__hmul_rn, (float)a * b)
ON_TWO(__hadd_sat, __gj_unit(a + b)) ON_TWO(__hsub_sat, __gj_unit(a - b)) ON_TWO(__hmul_sat, __gj_unit(a * b))
ON_TWO(__hmax, a == b && signbit(a) ? b : a == b ? a : fmaxf(a, b))
ON_TWO(__hmin, a == b && signbit(a) ? a : a == b ? b : fminf(a, b))
ON_TWO(__hmax_nan, isunordered(a, b) ? NAN : __hmax(a, b))
ON_TWO(__hmin_nan, isunordered(a, b) ? NAN : __hmin(a, b))

#define UNIT(T, name) T name(T a) { return a > 1 ? 1 : a > 0 ? a : 0; }
FOR(__gj_unit, EACH_NARROW, UNIT)

__half __hfma(__half, __half, __half) IS("llvm.fma.*");
__nv_bfloat16 __hfma(__nv_bfloat16 x, __nv_bfloat16 y, __nv_bfloat16 z) {
    float a = x, b = y, c = z, sum = fma(a, b, c);
    return __gj_make_odd(sum, fabs(a * b) > fabs(c) ? fma(a, b, -sum) + c : fma(a, b, c - sum));
}
ON_THREE(__hfma_sat, __gj_unit(sum)) ON_THREE(__hfma_relu, sum <= 0 ? 0 : sum)

ON_ONE(__hneg, -) ON_ONE(__habs, fabsf) ON_ONE(hceil, ceilf) ON_ONE(hfloor, floorf)
ON_ONE(htrunc, truncf) ON_ONE(hrint, rintf) ON_ONE(hrcp, 1.f /) ON_ONE(hsqrt, sqrtf)
ON_ONE(hrsqrt, 1 / sqrtf) ON_ONE(hsin, sinf) ON_ONE(hcos, cosf) ON_ONE(hexp, expf)
ON_ONE(hexp2, exp2f) ON_ONE(hexp10, exp10f) ON_ONE(hlog, logf) ON_ONE(hlog2, log2f)
ON_ONE(hlog10, log10f) ON_ONE(htanh, tanhf) ON_ONE(htanh_approx, tanhf)

#define TEST_AS(T, name, truth) bool name(T a, T b) { return truth; }
#define TEST(name, truth) EACH_NARROW(TEST_AS, name, truth)
TEST(__heq, a == b) TEST(__hne, a < b | a > b) TEST(__hlt, a < b) TEST(__hle, a <= b)
TEST(__hgt, a > b) TEST(__hge, a >= b) TEST(__hequ, !(a < b | a > b)) TEST(__hneu, a != b)
TEST(__hltu, !(a >= b)) TEST(__hleu, !(a > b)) TEST(__hgtu, !(a <= b)) TEST(__hgeu, !(a < b))

#define NARROW_ISNAN(T, name) bool name(T a) { return a != a; }
#define NARROW_ISINF(T, name) int name(T a) { return isinf(a) ? a < 0 ? -1 : 1 : 0; }
FOR(__hisnan, EACH_NARROW, NARROW_ISNAN) FOR(__hisinf, EACH_NARROW, NARROW_ISINF)

// Pairs. A GPU adds and multiplies two halves in one instruction.
#define AS_PAIRS "%a = bitcast i32 $0 to <2 x half>", "%b = bitcast i32 $1 to <2 x half>"
#define PACKED(name, op) \
    unsigned name(unsigned, unsigned) IR(AS_PAIRS, "%r = " #op " <2 x half> %a, %b", "bitcast <2 x half> %r to i32");
PACKED(__gj_fadd, fadd) PACKED(__gj_fsub, fsub) PACKED(__gj_fmul, fmul)
unsigned __gj_fma(unsigned, unsigned, unsigned)
    IR("declare <2 x half> @llvm.fma.v2f16(<2 x half>, <2 x half>, <2 x half>)", AS_PAIRS,
       "%c = bitcast i32 $2 to <2 x half>",
       "%r = call <2 x half> @llvm.fma.v2f16(<2 x half> %a, <2 x half> %b, <2 x half> %c)",
       "bitcast <2 x half> %r to i32");

#define PAIR_1_AS(T, name, f) T##2 name(T##2 a) { return {f(a.x), f(a.y)}; }
#define PAIR_2_AS(T, name, f) T##2 name(T##2 a, T##2 b) { return {f(a.x, b.x), f(a.y, b.y)}; }
#define PAIR_3_AS(T, name, f) T##2 name(T##2 a, T##2 b, T##2 c) { return {f(a.x, b.x, c.x), f(a.y, b.y, c.y)}; }
#define PAIR_1(name, f) EACH_NARROW(PAIR_1_AS, name, f)
#define PAIR_2(name, f) EACH_NARROW(PAIR_2_AS, name, f)
#define PAIR_3(name, f) EACH_NARROW(PAIR_3_AS, name, f)
#define PAIR_AT_ONCE(name, packed, f) \
    __half2 name(__half2 a, __half2 b) { __half2 r; *(uint *)&r = packed(*(uint *)&a, *(uint *)&b); return r; } \
    PAIR_2_AS(__nv_bfloat16, name, f)

PAIR_AT_ONCE(__hadd2, __gj_fadd, __hadd) PAIR_AT_ONCE(__hsub2, __gj_fsub, __hsub)
PAIR_AT_ONCE(__hmul2, __gj_fmul, __hmul)
__half2 __hfma2(__half2 a, __half2 b, __half2 c) {
    __half2 r;
    *(uint *)&r = __gj_fma(*(uint *)&a, *(uint *)&b, *(uint *)&c);
    return r;
}
WITH(__hfma2, __nv_bfloat16, PAIR_3_AS, __hfma)
PAIR_3(__hfma2_sat, __hfma_sat) PAIR_3(__hfma2_relu, __hfma_relu)
PAIR_2(__h2div, __hdiv) PAIR_2(__hadd2_rn, __hadd_rn) PAIR_2(__hsub2_rn, __hsub_rn)
PAIR_2(__hmul2_rn, __hmul_rn) PAIR_2(__hadd2_sat, __hadd_sat) PAIR_2(__hsub2_sat, __hsub_sat)
PAIR_2(__hmul2_sat, __hmul_sat) PAIR_2(__hmax2, __hmax) PAIR_2(__hmin2, __hmin)
PAIR_2(__hmax2_nan, __hmax_nan) PAIR_2(__hmin2_nan, __hmin_nan)
PAIR_1(__hneg2, __hneg) PAIR_1(__habs2, __habs) PAIR_1(__hisnan2, __hisnan) PAIR_1(h2ceil, hceil)
PAIR_1(h2floor, hfloor) PAIR_1(h2trunc, htrunc) PAIR_1(h2rint, hrint) PAIR_1(h2rcp, hrcp)
PAIR_1(h2sqrt, hsqrt) PAIR_1(h2rsqrt, hrsqrt) PAIR_1(h2sin, hsin) PAIR_1(h2cos, hcos)
PAIR_1(h2exp, hexp) PAIR_1(h2exp2, hexp2) PAIR_1(h2exp10, hexp10) PAIR_1(h2log, hlog)
PAIR_1(h2log2, hlog2) PAIR_1(h2log10, hlog10) PAIR_1(h2tanh, htanh) PAIR_1(h2tanh_approx, htanh)

// A comparison of pairs gives a pair of ones and zeros, one truth for both, or a mask.
#define ALL_AS(T, name, f) bool name(T##2 a, T##2 b) { return f(a.x, b.x) && f(a.y, b.y); }
#define MASK_AS(T, name, f) \
    unsigned name(T##2 a, T##2 b) { return f(a.x, b.x) * 0xFFFFU | f(a.y, b.y) * 0xFFFF0000U; }
#define ALL(name, f) EACH_NARROW(ALL_AS, name, f)
#define MASK(name, f) EACH_NARROW(MASK_AS, name, f)
PAIR_2(__heq2, __heq) ALL(__hbeq2, __heq) MASK(__heq2_mask, __heq)
PAIR_2(__hne2, __hne) ALL(__hbne2, __hne) MASK(__hne2_mask, __hne)
PAIR_2(__hlt2, __hlt) ALL(__hblt2, __hlt) MASK(__hlt2_mask, __hlt)
PAIR_2(__hle2, __hle) ALL(__hble2, __hle) MASK(__hle2_mask, __hle)
PAIR_2(__hgt2, __hgt) ALL(__hbgt2, __hgt) MASK(__hgt2_mask, __hgt)
PAIR_2(__hge2, __hge) ALL(__hbge2, __hge) MASK(__hge2_mask, __hge)
PAIR_2(__hequ2, __hequ) ALL(__hbequ2, __hequ) MASK(__hequ2_mask, __hequ)
PAIR_2(__hneu2, __hneu) ALL(__hbneu2, __hneu) MASK(__hneu2_mask, __hneu)
PAIR_2(__hltu2, __hltu) ALL(__hbltu2, __hltu) MASK(__hltu2_mask, __hltu)
PAIR_2(__hleu2, __hleu) ALL(__hbleu2, __hleu) MASK(__hleu2_mask, __hleu)
PAIR_2(__hgtu2, __hgtu) ALL(__hbgtu2, __hgtu) MASK(__hgtu2_mask, __hgtu)
PAIR_2(__hgeu2, __hgeu) ALL(__hbgeu2, __hgeu) MASK(__hgeu2_mask, __hgeu)

#define COMPLEX_FMA(T, name) \
    T##2 name(T##2 a, T##2 b, T##2 c) { \
        return {__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))}; \
    }
FOR(__hcmadd, EACH_NARROW, COMPLEX_FMA)

// Behind += and its kin
#define UPDATE(T, name, op) T##2 name(T##2 *p, T##2 a) { return *p = *p op a; }
FOR(__gj_pair_mul, EACH_NARROW, UPDATE, *) FOR(__gj_pair_div, EACH_NARROW, UPDATE, /)
FOR(__gj_pair_add, EACH_NARROW, UPDATE, +) FOR(__gj_pair_sub, EACH_NARROW, UPDATE, -)
