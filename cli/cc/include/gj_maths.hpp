// What nvcc lets the host code of a .cu file use without including anything.
#pragma once
#pragma GCC system_header

#include <assert.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// clang-format off
#define GJ_INTEGER_EXTREMES(R, A, B) \
    inline R min(A gj_a, B gj_b) { return (R)gj_b < (R)gj_a ? (R)gj_b : (R)gj_a; } \
    inline R max(A gj_a, B gj_b) { return (R)gj_a < (R)gj_b ? (R)gj_b : (R)gj_a; }
#define GJ_EITHER_SIGN(T) \
    GJ_INTEGER_EXTREMES(T, T, T) \
    GJ_INTEGER_EXTREMES(unsigned T, unsigned T, unsigned T) \
        GJ_INTEGER_EXTREMES(unsigned T, T, unsigned T) \
            GJ_INTEGER_EXTREMES(unsigned T, unsigned T, T)
#define GJ_REAL_EXTREMES(R, A, B) \
    inline R min(A gj_a, B gj_b) { return fmin((R)gj_a, (R)gj_b); } \
    inline R max(A gj_a, B gj_b) { return fmax((R)gj_a, (R)gj_b); }
GJ_EITHER_SIGN(int) GJ_EITHER_SIGN(long) GJ_EITHER_SIGN(long long)
GJ_REAL_EXTREMES(float, float, float) GJ_REAL_EXTREMES(double, double, double)
GJ_REAL_EXTREMES(double, float, double) GJ_REAL_EXTREMES(double, double, float)
inline unsigned umin(unsigned gj_a, unsigned gj_b) {
    return min(gj_a, gj_b);
}
inline unsigned umax(unsigned gj_a, unsigned gj_b) { return max(gj_a, gj_b); }

// clang-format on

// As templates, these yield to a C library that has them.
#define GJ_IN_BOTH_WIDTHS(name, formula) \
    template <class = void> double name(double gj_x) { return formula; } \
    template <class = void> float name##f(float gj_x) { return (float)name((double)gj_x); }
GJ_IN_BOTH_WIDTHS(rsqrt, 1 / sqrt(gj_x))
GJ_IN_BOTH_WIDTHS(rcbrt, 1 / cbrt(gj_x))
GJ_IN_BOTH_WIDTHS(normcdf, erfc(-gj_x *M_SQRT1_2) / 2)
GJ_IN_BOTH_WIDTHS(sinpi, sin(M_PI *remainder(gj_x, 1)) * (fabs(remainder(gj_x, 2)) > 0.5 ? -1 : 1))
GJ_IN_BOTH_WIDTHS(cospi, sinpi(0.5 - fabs(remainder(gj_x, 2))))
