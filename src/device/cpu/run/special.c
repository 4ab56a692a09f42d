/* The functions of CUDA's math.h that libm lacks, or where it gives other values. Where a step
 * would lose the last bits, it is done in long double. */
#include "cpu.h"

#include <float.h>
#include <limits.h>

#define PI 3.14159265358979323846264338327950288L
#define ROOT_PI 1.77245385090551602729816748334114518L
#define ROOT_TWO 1.41421356237309504880168872420969808L
#define ENDLESS __builtin_inf()
#define NO_NUMBER __builtin_nan("")

static double magnitude(double x) { return __builtin_fabs(x); }
static double host_rsqrt(double x) { return 1 / libm.sqrt(x); }

static double host_rcbrt(double x) {
    long double y = 1 / libm.cbrt(x), step = y * (1 - x * y * y * y) / 3;
    return (double)(step == step ? y + step : y);
}

/* The sine of pi * (x + quarter_turns / 2), for x >= 0. Reducing x first is exact. */
static double sine_of_turns(double x, int quarter_turns) {
    double turn = libm.fmod(x, 2);
    if (!(turn >= 0)) return NO_NUMBER;
    int quarter = (int)(turn * 2 + 0.5);
    double angle = (double)((turn - quarter / 2.0) * PI);
    quarter += quarter_turns;
    double value = quarter & 1 ? libm.cos(angle) : libm.sin(angle);
    return quarter & 2 ? 0 - value : value;
}

static double host_sinpi(double x) {
    double value = sine_of_turns(magnitude(x), 0);
    return __builtin_signbit(x) ? -value : value;
}

static double host_cospi(double x) { return sine_of_turns(magnitude(x), 1); }

static void host_sincospi(double x, double *sine, double *cosine) {
    *sine = host_sinpi(x);
    *cosine = host_cospi(x);
}

static void host_sincospif(float x, float *sine, float *cosine) {
    *sine = (float)host_sinpi(x);
    *cosine = (float)host_cospi(x);
}

/* exp(x * x), with the square's rounding error put back. */
static long double exp_of_square(double x) {
    double square = x * x, large = libm.exp(square);
    return large == ENDLESS ? large : large * (1.0L + libm.fma(x, x, -square));
}

/* Where erfc would underflow, a continued fraction converges quickly. */
static double host_erfcx(double x) {
    if (!(x > 8)) return (double)(exp_of_square(x) * libm.erfc(x));
    long double fraction = x;
    for (int k = 30; k > 0; k--) fraction = x + k / 2.0L / fraction;
    return (double)(1 / (ROOT_PI * fraction));
}

static double host_normcdf(double x) {
    long double exact = -x / ROOT_TWO;
    double near = (double)exact, slope = (double)(2 / ROOT_PI) * libm.exp(-near * near);
    return (double)((libm.erfc(near) - (slope > 0 ? (exact - near) * slope : 0)) / 2);
}

/* Newton's method on erf, for |y| <= 1/2. */
static double invert_erf_middle(double y) {
    double x = (double)(y * ROOT_PI / 2);
    for (int i = 0; i < 6; i++) x -= (double)((libm.erf(x) - y) * ROOT_PI / 2) * libm.exp(x * x);
    return x;
}

/* Newton's method on the logarithm of erfc, for 0 < y <= 1/2. */
static double invert_erf_tail(double y) {
    double target = libm.log(y), x = libm.sqrt(-target);
    for (int i = 0; i < 8; i++) {
        double scaled = host_erfcx(x);
        double excess = x < 8 ? libm.log(libm.erfc(x) / y) : libm.log(scaled) - x * x - target;
        x += (double)(excess * scaled * ROOT_PI / 2);
    }
    return x;
}

static double host_erfcinv(double y) {
    if (!(y >= 0 && y <= 2)) return NO_NUMBER;
    if (y > 1.5) return -host_erfcinv(2 - y);
    return y == 0 ? ENDLESS : y <= 0.5 ? invert_erf_tail(y) : invert_erf_middle(1 - y);
}

static double host_erfinv(double y) {
    if (magnitude(y) <= 0.5) return y == 0 ? y : invert_erf_middle(y);
    return y < 0 ? -host_erfcinv(1 + y) : host_erfcinv(1 - y);
}

static double host_normcdfinv(double p) { return (double)(0 - ROOT_TWO * host_erfcinv(2 * p)); }

/* The power series has only positive terms, so it loses nothing. */
static double bessel_i(int order, double x) {
    long double term = order ? x / 2.0L : 1, sum = term;
    if (!(magnitude(x) < 720)) return (order ? x : magnitude(x)) * ENDLESS;
    for (int k = 1; sum + term != sum; k++) {
        term *= (long double)x * x / (4.0L * k * (k + order));
        sum += term;
    }
    return (double)sum;
}

static double bessel_i0(double x) { return bessel_i(0, x); }
static double bessel_i1(double x) { return bessel_i(1, x); }

/* libdevice has no negative orders, and its recurrences divide by x. */
static double bessel_j(int order, double x, double largest) {
    return order < 0 || (order > 1 && 2 / magnitude(x) > largest) ? NO_NUMBER : libm.jn(order, x);
}

static double host_jn(int order, double x) { return bessel_j(order, x, DBL_MAX); }
static float host_jnf(int order, float x) { return (float)bessel_j(order, x, FLT_MAX); }
static float host_ynf(int order, float x) {
    return (float)(order < 0 ? NO_NUMBER : libm.yn(order, x));
}

static double host_yn(int order, double x) {
    if (order > 1 && x == 0 && __builtin_signbit(x)) return ENDLESS;
    return order < 0 ? NO_NUMBER : libm.yn(order, x);
}

/* Of floats or of doubles. An infinity counts for more than a NaN. */
static long double length_of(int count, const float *floats, const double *doubles) {
    long double squares = 0;
    for (int i = 0; i < count; i++) {
        long double x = floats ? floats[i] : doubles[i];
        if (x == ENDLESS || x == -ENDLESS) return ENDLESS;
        squares += x * x;
    }
    return libm.sqrtl(squares);
}

#define LENGTH(count, ...) length_of(count, NULL, (const double[]){__VA_ARGS__})

static double host_norm(int count, const double *x) { return (double)length_of(count, NULL, x); }
static float host_normf(int count, const float *x) { return (float)length_of(count, x, NULL); }
static double host_rnorm(int count, const double *x) {
    return (double)(1 / length_of(count, NULL, x));
}
static float host_rnormf(int count, const float *x) {
    return (float)(1 / length_of(count, x, NULL));
}
static double host_rhypot(double x, double y) { return (double)(1 / LENGTH(2, x, y)); }
static double norm3d(double x, double y, double z) { return (double)LENGTH(3, x, y, z); }
static double rnorm3d(double x, double y, double z) { return (double)(1 / LENGTH(3, x, y, z)); }
static double norm4d(double x, double y, double z, double w) {
    return (double)LENGTH(4, x, y, z, w);
}
static double rnorm4d(double x, double y, double z, double w) {
    return (double)(1 / LENGTH(4, x, y, z, w));
}

/* A GPU computes __powf as exp2(y * log2(x)). */
static double pow_by_log(double x, double y) {
    double exponent = y * libm.log(x);
    return exponent != exponent ? NO_NUMBER : libm.pow(magnitude(x), y);
}

static uint64_t host_llround(double x) { return real_to_integer(libm.round(x), true, 64, true); }

static double host_powi(double x, int exponent) {
    long double power = x, result = 1;
    for (int64_t left = llabs(exponent); left; left /= 2, power *= power)
        if (left & 1) result *= power;
    return (double)(exponent < 0 ? 1 / result : result);
}

/* C leaves these two to the host. */
static int host_ilogb(double x) { return x == 0 || x != x ? INT_MIN : libm.ilogb(x); }

const Helper *special_functions(size_t *count) {
    static const Helper special[] = {
        HELPER("rsqrt", "dd", host_rsqrt),
        HELPER("rounded_rsqrt", "dd", host_rsqrt),
        HELPER("rcbrt", "dd", host_rcbrt),
        HELPER("sinpi", "dd", host_sinpi),
        HELPER("cospi", "dd", host_cospi),
        HELPER("sincospi", "vdpp", host_sincospi),
        HELPER("sincospif", "vfpp", host_sincospif),
        HELPER("erfcx", "dd", host_erfcx),
        HELPER("erfinv", "dd", host_erfinv),
        HELPER("erfcinv", "dd", host_erfcinv),
        HELPER("ilogb", "id", host_ilogb),
        HELPER("normcdf", "dd", host_normcdf),
        HELPER("normcdfinv", "dd", host_normcdfinv),
        HELPER("cyl_bessel_i0", "dd", bessel_i0),
        HELPER("cyl_bessel_i1", "dd", bessel_i1),
        HELPER("norm", "dip", host_norm),
        HELPER("normf", "fip", host_normf),
        HELPER("rnorm", "dip", host_rnorm),
        HELPER("rnormf", "fip", host_rnormf),
        HELPER("rhypot", "ddd", host_rhypot),
        HELPER("norm3d", "dddd", norm3d),
        HELPER("rnorm3d", "dddd", rnorm3d),
        HELPER("norm4d", "ddddd", norm4d),
        HELPER("rnorm4d", "ddddd", rnorm4d),
        HELPER("jn", "did", host_jn),
        HELPER("jnf", "fif", host_jnf),
        HELPER("ynf", "fif", host_ynf),
        HELPER("yn", "did", host_yn),
        HELPER("pow_by_log", "ddd", pow_by_log),
        HELPER("llround", "ld", host_llround),
        HELPER("powi", "ddi", host_powi),
    };
    *count = COUNT_OF(special);
    return special;
}
