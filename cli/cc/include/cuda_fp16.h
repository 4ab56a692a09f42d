// half and bfloat16 on the host: conversions, and arithmetic by way of float.
#pragma once
#pragma GCC system_header

#include "cuda_runtime.h"
#include "gj_stubs.h"

#ifdef __cplusplus
#include <type_traits>

// Only two of a kind give that kind. With any other number, they convert to float.
template <class gj_A, class gj_B>
using gj_cc_if_same = typename std::enable_if<std::is_same<gj_A, gj_B>::value, gj_A>::type;

// clang-format off
#define GJ_NARROW_OPERATOR(T, T2, op) \
    template <class gj_N> gj_cc_if_same<gj_N, T> operator op(gj_N gj_a, gj_N gj_b) { return T(float(gj_a) op float(gj_b)); } \
    inline T &operator op##=(T &gj_a, T gj_b) { return gj_a = gj_a op gj_b; } \
    inline T2 operator op(T2 gj_a, T2 gj_b) { return {gj_a.x op gj_b.x, gj_a.y op gj_b.y}; } \
    inline T2 &operator op##=(T2 &gj_a, T2 gj_b) { return gj_a = gj_a op gj_b; }
#define GJ_NARROW_CALL(T, T2, name, op) \
    inline T name(T gj_a, T gj_b) { return gj_a op gj_b; } \
    inline T2 name##2(T2 gj_a, T2 gj_b) { return gj_a op gj_b; }

// `word` is the type as the names of functions have it.
#define GJ_NARROW(T, T2, word, fraction_bits) \
    struct __align__(2) T##_raw { unsigned short x; }; \
    struct __align__(4) T2##_raw { unsigned short x, y; }; \
    struct __align__(2) T { \
        T() = default; \
        T(T##_raw gj_raw) : gj_bits(gj_raw.x) {} \
        template <class gj_N, class = typename std::enable_if<std::is_arithmetic<gj_N>::value>::type> T(gj_N gj_x) : gj_bits(gj_cc_narrow((double)gj_x, fraction_bits)) {} \
        operator float() const { return gj_cc_widen(gj_bits, fraction_bits); } \
        operator T##_raw() const { return {gj_bits}; } \
        unsigned short gj_bits; \
    }; \
    struct __align__(4) T2 { \
        T2() = default; \
        T2(T gj_x, T gj_y) : x(gj_x), y(gj_y) {} \
        T2(T2##_raw gj_raw) : x(T##_raw{gj_raw.x}), y(T##_raw{gj_raw.y}) {} \
        operator T2##_raw() const { return {x.gj_bits, y.gj_bits}; } \
        T x, y; \
    }; \
    GJ_NARROW_OPERATOR(T, T2, +) GJ_NARROW_OPERATOR(T, T2, -) GJ_NARROW_OPERATOR(T, T2, *) GJ_NARROW_OPERATOR(T, T2, /) \
    GJ_NARROW_CALL(T, T2, __hadd, +) GJ_NARROW_CALL(T, T2, __hsub, -) GJ_NARROW_CALL(T, T2, __hmul, *) \
    inline T __hdiv(T gj_a, T gj_b) { return gj_a / gj_b; } \
    inline T operator-(T gj_a) { return T(-float(gj_a)); } \
    inline T __float2##word(float gj_x) { return gj_x; } \
    inline T __float2##word##_rn(float gj_x) { return gj_x; } \
    inline T __double2##word(double gj_x) { return gj_x; } \
    inline T __int2##word##_rn(int gj_x) { return gj_x; } \
    inline float __##word##2float(T gj_x) { return gj_x; } \
    inline unsigned short __##word##_as_ushort(T gj_x) { return gj_x.gj_bits; } \
    inline T __ushort_as_##word(unsigned short gj_x) { return T##_raw{gj_x}; } \
    inline T2 make_##word##2(T gj_x, T gj_y) { return {gj_x, gj_y}; } \
    inline T2 __halves2##word##2(T gj_x, T gj_y) { return {gj_x, gj_y}; } \
    inline T2 __floats2##word##2_rn(float gj_x, float gj_y) { return {gj_x, gj_y}; } \
    inline T2 __float2##word##2_rn(float gj_x) { return {gj_x, gj_x}; } \
    inline T2 __float22##word##2_rn(float2 gj_pair) { return {gj_pair.x, gj_pair.y}; } \
    inline float2 __##word##22float2(T2 gj_pair) { return {gj_pair.x, gj_pair.y}; } \
    inline T __low2##word(T2 gj_pair) { return gj_pair.x; } \
    inline T __high2##word(T2 gj_pair) { return gj_pair.y; } \
    inline float __low2float(T2 gj_pair) { return gj_pair.x; } \
    inline float __high2float(T2 gj_pair) { return gj_pair.y; }

GJ_NARROW(__half, __half2, half, 10)
GJ_NARROW(__nv_bfloat16, __nv_bfloat162, bfloat16, 7)
// clang-format on

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif
