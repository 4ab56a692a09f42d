// math.h. A function has forms for double and float, and one more for float whose name ends with f.
// The __nv_ functions are libdevice's, which each back end provides.

#define NV(name) IS("__nv_" #name)
#define NV_FLOAT(name) IS("__nv_" #name "f")

// What is one instruction.
#define NATIVE_1(T, name, op) T name(T) IS("llvm." #op ".*");
#define NATIVE_2(T, name, op) T name(T, T) IS("llvm." #op ".*");
#define EXACT_2(name, op) PROMOTES NATIVE_2(double, name, op) NATIVE_2(float, name, op)
#define NATIVE_3(T, name, op) T name(T, T, T) IS("llvm." #op ".*");
#define EXACT_3(name, op) PROMOTES NATIVE_3(double, name, op) NATIVE_3(float, name, op)

FOR(sqrt, EACH_REAL, NATIVE_1, sqrt) WITH(sqrtf, float, NATIVE_1, sqrt)
FOR(fabs, EACH_REAL, NATIVE_1, fabs) WITH(fabsf, float, NATIVE_1, fabs)
FOR(floor, EACH_REAL, NATIVE_1, floor) WITH(floorf, float, NATIVE_1, floor)
FOR(ceil, EACH_REAL, NATIVE_1, ceil) WITH(ceilf, float, NATIVE_1, ceil)
FOR(trunc, EACH_REAL, NATIVE_1, trunc) WITH(truncf, float, NATIVE_1, trunc)
FOR(rint, EACH_REAL, NATIVE_1, rint) WITH(rintf, float, NATIVE_1, rint)
FOR(round, EACH_REAL, NATIVE_1, round) WITH(roundf, float, NATIVE_1, round)
FOR(nearbyint, EACH_REAL, NATIVE_1, rint) WITH(nearbyintf, float, NATIVE_1, rint)
EXACT_2(fmin, minnum) WITH(fminf, float, NATIVE_2, minnum)
EXACT_2(fmax, maxnum) WITH(fmaxf, float, NATIVE_2, maxnum)
EXACT_2(copysign, copysign) WITH(copysignf, float, NATIVE_2, copysign)
EXACT_3(fma, fma) WITH(fmaf, float, NATIVE_3, fma)

#define UNARY(name) double name(double) NV(name); float name(float) NV_FLOAT(name);
#define UNARYF(name) float name(float) NV(name);
UNARY(sin) UNARYF(sinf) UNARY(cos) UNARYF(cosf) UNARY(tan) UNARYF(tanf) UNARY(asin) UNARYF(asinf)
UNARY(acos) UNARYF(acosf) UNARY(atan) UNARYF(atanf) UNARY(sinh) UNARYF(sinhf)
UNARY(cosh) UNARYF(coshf) UNARY(tanh) UNARYF(tanhf) UNARY(asinh) UNARYF(asinhf)
UNARY(acosh) UNARYF(acoshf) UNARY(atanh) UNARYF(atanhf) UNARY(exp) UNARYF(expf)
UNARY(exp2) UNARYF(exp2f) UNARY(exp10) UNARYF(exp10f) UNARY(expm1) UNARYF(expm1f)
UNARY(log) UNARYF(logf) UNARY(log2) UNARYF(log2f) UNARY(log10) UNARYF(log10f)
UNARY(log1p) UNARYF(log1pf) UNARY(logb) UNARYF(logbf) UNARY(cbrt) UNARYF(cbrtf)
UNARY(rcbrt) UNARYF(rcbrtf) UNARY(rsqrt) UNARYF(rsqrtf) UNARY(erf) UNARYF(erff)
UNARY(erfc) UNARYF(erfcf) UNARY(erfcx) UNARYF(erfcxf) UNARY(erfinv) UNARYF(erfinvf)
UNARY(erfcinv) UNARYF(erfcinvf) UNARY(normcdf) UNARYF(normcdff)
UNARY(normcdfinv) UNARYF(normcdfinvf) UNARY(tgamma) UNARYF(tgammaf) UNARY(lgamma) UNARYF(lgammaf)
UNARY(sinpi) UNARYF(sinpif) UNARY(cospi) UNARYF(cospif) UNARY(j0) UNARYF(j0f) UNARY(j1) UNARYF(j1f)
UNARY(y0) UNARYF(y0f) UNARY(y1) UNARYF(y1f) UNARY(cyl_bessel_i0) UNARYF(cyl_bessel_i0f)
UNARY(cyl_bessel_i1) UNARYF(cyl_bessel_i1f)

#define BINARY(name) PROMOTES double name(double, double) NV(name); float name(float, float) NV_FLOAT(name);
#define BINARYF(name) float name(float, float) NV(name);
BINARY(pow) BINARYF(powf) BINARY(atan2) BINARYF(atan2f) BINARY(hypot) BINARYF(hypotf)
BINARY(rhypot) BINARYF(rhypotf) BINARY(fmod) BINARYF(fmodf) BINARY(remainder) BINARYF(remainderf)
BINARY(fdim) BINARYF(fdimf) BINARY(nextafter) BINARYF(nextafterf)

#define SCALING(name) double name(double, int) NV(name); float name(float, int) NV_FLOAT(name);
#define SCALINGF(name) float name(float, int) NV(name);
SCALING(ldexp) SCALINGF(ldexpf) SCALING(scalbn) SCALINGF(scalbnf) SCALING(powi) SCALINGF(powif)

#define SCALBLN(T, name) T name(T x, long n) { return scalbn(x, (int)max(-99999L, min(n, 99999L))); }
FOR(scalbln, EACH_REAL, SCALBLN) WITH(scalblnf, float, SCALBLN)

#define BESSEL(name) double name(int, double) NV(name); float name(int, float) NV_FLOAT(name);
#define BESSELF(name) float name(int, float) NV(name);
BESSEL(jn) BESSELF(jnf) BESSEL(yn) BESSELF(ynf)

#define NORM_3(name) \
    double name(double, double, double) NV(name); float name(float, float, float) NV_FLOAT(name);
#define NORM_3F(name) float name(float, float, float) NV(name);
#define NORM_4(name) \
    double name(double, double, double, double) NV(name); \
    float name(float, float, float, float) NV_FLOAT(name);
#define NORM_4F(name) float name(float, float, float, float) NV(name);
#define NORM(name) double name(int, const double *) NV(name); float name(int, const float *) NV_FLOAT(name);
#define NORMF(name) float name(int, const float *) NV(name);
NORM_3(norm3d) NORM_3F(norm3df) NORM_3(rnorm3d) NORM_3F(rnorm3df)
NORM_4(norm4d) NORM_4F(norm4df) NORM_4(rnorm4d) NORM_4F(rnorm4df)
NORM(norm) NORMF(normf) NORM(rnorm) NORMF(rnormf)

#define WHOLE(name, R, as) R name(double) NV(as); R name(float) NV_FLOAT(as);
#define WHOLEF(name, R, as) R name(float) NV_FLOAT(as);
WHOLE(llrint, long long, llrint) WHOLEF(llrintf, long long, llrint)
WHOLE(llround, long long, llround) WHOLEF(llroundf, long long, llround)
WHOLE(lrint, long, llrint) WHOLEF(lrintf, long, llrint)
WHOLE(lround, long, llround) WHOLEF(lroundf, long, llround)
WHOLE(ilogb, int, ilogb) WHOLEF(ilogbf, int, ilogb)

double nan(const char *) { return 0. / 0.; }
float nanf(const char *) { return 0. / 0.; }

// Every bit is set but the sign.
constexpr float __gj_float_of(unsigned bits) {
    union { unsigned bits; float value; } both = {bits};
    return both.value;
}
constexpr float __gj_full_nan = __gj_float_of(0x7FFFFFFF);

// These store through the caller's pointer themselves, so that the store is checked.
#define SPLIT_1(name, as) double name(double, void *) NV(as); float name(float, void *) NV_FLOAT(as);
#define SPLIT_2(name, as) \
    double name(double, double, void *) NV(as); float name(float, float, void *) NV_FLOAT(as);
#define BOTH(name, as) void name(double, void *, void *) NV(as); void name(float, void *, void *) NV_FLOAT(as);
SPLIT_1(__gj_frexp, frexp) SPLIT_1(__gj_modf, modf) SPLIT_2(__gj_remquo, remquo)
BOTH(__gj_sincos, sincos) BOTH(__gj_sincospi, sincospi)

#define FREXP(T, name) T name(T x, int *p) { int e; x = __gj_frexp(x, &e); *p = e; return x; }
#define MODF(T, name) T name(T x, T *p) { T whole; x = __gj_modf(x, &whole); *p = whole; return x; }
#define REMQUO(T, name) T name(T x, T y, int *p) { int q; x = __gj_remquo(x, y, &q); *p = q; return x; }
#define SINCOS(T, name, f) void name(T x, T *p, T *q) { T s, c; f(x, &s, &c); *p = s; *q = c; }
FOR(frexp, EACH_REAL, FREXP) WITH(frexpf, float, FREXP)
FOR(modf, EACH_REAL, MODF) WITH(modff, float, MODF)
FOR(remquo, EACH_REAL, REMQUO) WITH(remquof, float, REMQUO)
FOR(sincos, EACH_REAL, SINCOS, __gj_sincos) WITH(sincosf, float, SINCOS, __gj_sincos)
FOR(sincospi, EACH_REAL, SINCOS, __gj_sincospi) WITH(sincospif, float, SINCOS, __gj_sincospi)

// The value itself. A gradient takes it for a constant.
double gj_detach(double) IS("gj_detach");
float gj_detach(float) IS("gj_detachf");

// Kinds of numbers
#define ISNAN(T, name) bool name(T) IR("fcmp uno #0 $0, 0.0");
#define ISINF(T, name) bool name(T x) { return fabs(x) == 1 / (T)0; }
#define ISFINITE(T, name) bool name(T x) { return islessgreater(fabs(x), 1 / (T)0); }
#define SIGNBIT(T, name) bool name(T x) { return copysign((T)1, x) < 0; }
FOR(isnan, EACH_REAL, ISNAN) WITH(isnanf, float, ISNAN)
FOR(isinf, EACH_REAL, ISINF) WITH(isinff, float, ISINF)
FOR(isfinite, EACH_REAL, ISFINITE) WITH(isfinitef, float, ISFINITE)
FOR(finite, EACH_REAL, ISFINITE) WITH(finitef, float, ISFINITE)
FOR(signbit, EACH_REAL, SIGNBIT) WITH(signbitf, float, SIGNBIT)

#define COMPARE(T, name, how) bool name(T, T) IR("fcmp " #how " #0 $0, $1");
FOR(isgreater, EACH_REAL, COMPARE, ogt) FOR(isgreaterequal, EACH_REAL, COMPARE, oge)
FOR(isless, EACH_REAL, COMPARE, olt) FOR(islessequal, EACH_REAL, COMPARE, ole)
FOR(islessgreater, EACH_REAL, COMPARE, one) FOR(isunordered, EACH_REAL, COMPARE, uno)

#define FPCLASSIFY(T, name) \
    int name(T x) { \
        T least = sizeof x == 4 ? FLT_MIN : DBL_MIN; \
        if (isnan(x) || isinf(x)) return isnan(x) ? FP_NAN : FP_INFINITE; \
        return x == 0 ? FP_ZERO : fabs(x) < least ? FP_SUBNORMAL : FP_NORMAL; \
    }
#define ISNORMAL(T, name) bool name(T x) { return fpclassify(x) == FP_NORMAL; }
FOR(fpclassify, EACH_REAL, FPCLASSIFY) FOR(isnormal, EACH_REAL, ISNORMAL)

// For integers too
#define EXTREME(name) \
    NATIVE_2(int, name, s##name) NATIVE_2(unsigned, name, u##name) \
    NATIVE_2(long, name, s##name) NATIVE_2(unsigned long, name, u##name) \
    NATIVE_2(long long, name, s##name) NATIVE_2(unsigned long long, name, u##name) \
    NATIVE_2(float, name, name##num) NATIVE_2(double, name, name##num)
EXTREME(min) EXTREME(max)
WITH(umin, unsigned, NATIVE_2, umin) WITH(umax, unsigned, NATIVE_2, umax)
WITH(llmin, long long, NATIVE_2, smin) WITH(llmax, long long, NATIVE_2, smax)
WITH(ullmin, unsigned long long, NATIVE_2, umin) WITH(ullmax, unsigned long long, NATIVE_2, umax)

#define ABS(T, name) T name(T) IR("declare #0 @llvm.abs.#0(#0, i1)", "call #0 @llvm.abs.#0(#0 $0, i1 false)");
FOR(abs, EACH_SIGNED, ABS) WITH(abs, float, NATIVE_1, fabs) WITH(abs, double, NATIVE_1, fabs)
WITH(labs, long, ABS) WITH(llabs, long long, ABS)
