// The types of cuda_fp16.h and cuda_bf16.h, and their conversions. A cast becomes calls of the __gj_
// functions; see meaning/half.c.

using __half = _Float16;
using half = __half;
using __nv_half = __half;
using nv_half = __half;
using __nv_bfloat16 = __bf16;
using nv_bfloat16 = __nv_bfloat16;

#define PAIR(name, T) struct __align__(4) __attribute__((gj_pair)) name { T x, y; };
PAIR(__half2, __half) PAIR(__nv_bfloat162, __nv_bfloat16)
using half2 = __half2;
using __nv_half2 = __half2;
using nv_half2 = __half2;
using nv_bfloat162 = __nv_bfloat162;

// To and from float. A bfloat16 is the upper half of a float.
float __gj_widen(__half) IR("fpext half $0 to float");
float __gj_widen(__nv_bfloat16) IR("%a = zext i16 $0 to i32", "%b = shl i32 %a, 16", "bitcast i32 %b to float");
__half __gj_to_half(float) IR("fptrunc float $0 to half");
__nv_bfloat16 __gj_to_bfloat(float x) {
    unsigned bits = __float_as_uint(x);
    return __ushort_as_bfloat16(x != x ? 0x7FFF : bits + 0x7FFF + (bits >> 16 & 1) >> 16);
}

// Rounding twice is harmless if the first time, whatever is inexact becomes odd.
#define ODD_DOUBLE(name, T) \
    double name(T x) { return fabs((double)x) < 0x1p53 ? x : (x & -2048) | (x & 2047 ? 2048 : 0); }
double __gj_to_double(double x) { return x; }
ODD_DOUBLE(__gj_to_double, long) ODD_DOUBLE(__gj_to_double, unsigned long)
float __gj_make_odd(float near, float rest) {
    unsigned bits = __float_as_uint(near);
    return rest < 0 || rest > 0 ? __uint_as_float(bits - (signbit(near) != (rest < 0)) | 1) : near;
}
float __gj_to_float(double x) {
    float near = x;
    return __gj_make_odd(near, (x > near) - (x < near));
}

// From the nearest value to its neighbour, if the direction asks for that.
#define DIRECT(T, name) \
    T name(T near, double x, char direction) { \
        bool away = direction == (x < 0 ? 'd' : 'u'); \
        *(short *)&near += away ? fabs((double)near) < fabs(x) : -(fabs((double)near) > fabs(x)); \
        return near; \
    }
FOR(__gj_direct, EACH_NARROW, DIRECT)

int __gj_saturate(float x, int least, int most) { return x != x ? 0 : fmin(fmax(x, (float)least), (float)most); }
long __gj_to_long(float x) { return x != x ? 1UL << 63 : (long)x; }
size_t __gj_to_ulong(float x) { return x != x ? 1UL << 63 : (size_t)x; }

#define ROUNDED_FROM(name, T, S, mode) \
    T name(S x) { return mode == 'n' ? (T)x : __gj_direct((T)x, __gj_to_double(x), mode); }
#define ROUNDED_TO(name, R, T, round) R name(T x) { return round(x); }
#define CAST(name, R, T) R name(T x) { return x; }
#define BITS_OF(name, R, T) R name(T) IR("bitcast #0 $0 to i16");
#define FROM_BITS(name, T, S, ir) T name(S) IR("bitcast i16 $0 to " #ir);

ROUNDED_FROM(__float2half_rn, __half, float, 'n') ROUNDED_FROM(__float2half_rz, __half, float, 'z')
ROUNDED_FROM(__float2half_rd, __half, float, 'd') ROUNDED_FROM(__float2half_ru, __half, float, 'u')
ROUNDED_FROM(__short2half_rn, __half, short, 'n') ROUNDED_FROM(__short2half_rz, __half, short, 'z')
ROUNDED_FROM(__short2half_rd, __half, short, 'd') ROUNDED_FROM(__short2half_ru, __half, short, 'u')
ROUNDED_TO(__half2short_rn, short, __half, hrint) ROUNDED_TO(__half2short_rz, short, __half, htrunc)
ROUNDED_TO(__half2short_rd, short, __half, hfloor) ROUNDED_TO(__half2short_ru, short, __half, hceil)
ROUNDED_FROM(__ushort2half_rn, __half, ushort, 'n') ROUNDED_FROM(__ushort2half_rz, __half, ushort, 'z')
ROUNDED_FROM(__ushort2half_rd, __half, ushort, 'd') ROUNDED_FROM(__ushort2half_ru, __half, ushort, 'u')
ROUNDED_TO(__half2ushort_rn, ushort, __half, hrint) ROUNDED_TO(__half2ushort_rz, ushort, __half, htrunc)
ROUNDED_TO(__half2ushort_rd, ushort, __half, hfloor) ROUNDED_TO(__half2ushort_ru, ushort, __half, hceil)
ROUNDED_FROM(__int2half_rn, __half, int, 'n') ROUNDED_FROM(__int2half_rz, __half, int, 'z')
ROUNDED_FROM(__int2half_rd, __half, int, 'd') ROUNDED_FROM(__int2half_ru, __half, int, 'u')
ROUNDED_TO(__half2int_rn, int, __half, hrint) ROUNDED_TO(__half2int_rz, int, __half, htrunc)
ROUNDED_TO(__half2int_rd, int, __half, hfloor) ROUNDED_TO(__half2int_ru, int, __half, hceil)
ROUNDED_FROM(__uint2half_rn, __half, unsigned, 'n') ROUNDED_FROM(__uint2half_rz, __half, unsigned, 'z')
ROUNDED_FROM(__uint2half_rd, __half, unsigned, 'd') ROUNDED_FROM(__uint2half_ru, __half, unsigned, 'u')
ROUNDED_TO(__half2uint_rn, unsigned, __half, hrint) ROUNDED_TO(__half2uint_rz, unsigned, __half, htrunc)
ROUNDED_TO(__half2uint_rd, unsigned, __half, hfloor) ROUNDED_TO(__half2uint_ru, unsigned, __half, hceil)
ROUNDED_FROM(__ll2half_rn, __half, long long, 'n') ROUNDED_FROM(__ll2half_rz, __half, long long, 'z')
ROUNDED_FROM(__ll2half_rd, __half, long long, 'd') ROUNDED_FROM(__ll2half_ru, __half, long long, 'u')
ROUNDED_TO(__half2ll_rn, long long, __half, hrint) ROUNDED_TO(__half2ll_rz, long long, __half, htrunc)
ROUNDED_TO(__half2ll_rd, long long, __half, hfloor) ROUNDED_TO(__half2ll_ru, long long, __half, hceil)
ROUNDED_FROM(__ull2half_rn, __half, unsigned long long, 'n')
ROUNDED_FROM(__ull2half_rz, __half, unsigned long long, 'z')
ROUNDED_FROM(__ull2half_rd, __half, unsigned long long, 'd')
ROUNDED_FROM(__ull2half_ru, __half, unsigned long long, 'u')
ROUNDED_TO(__half2ull_rn, unsigned long long, __half, hrint)
ROUNDED_TO(__half2ull_rz, unsigned long long, __half, htrunc)
ROUNDED_TO(__half2ull_rd, unsigned long long, __half, hfloor)
ROUNDED_TO(__half2ull_ru, unsigned long long, __half, hceil)
CAST(__float2half, __half, float) CAST(__double2half, __half, double) CAST(__half2float, float, __half)
CAST(__half2char_rz, int8_t, __half) CAST(__half2uchar_rz, uint8_t, __half)
BITS_OF(__half_as_short, short, __half) BITS_OF(__half_as_ushort, ushort, __half)
FROM_BITS(__short_as_half, __half, short, half) FROM_BITS(__ushort_as_half, __half, ushort, half)
__half2 make_half2(__half a, __half b) { return {a, b}; }
__half2 __halves2half2(__half a, __half b) { return {a, b}; }
__half2 __floats2half2_rn(float a, float b) { return {a, b}; }
__half2 __float2half2_rn(float a) { return {a, a}; }
__half2 __half2half2(__half a) { return {a, a}; }
__half2 __float22half2_rn(float2 a) { return {a.x, a.y}; }
float2 __half22float2(__half2 a) { return {a.x, a.y}; }
__half __low2half(__half2 a) { return a.x; }
__half __high2half(__half2 a) { return a.y; }
__half2 __low2half2(__half2 a) { return {a.x, a.x}; }
__half2 __high2half2(__half2 a) { return {a.y, a.y}; }
__half2 __lows2half2(__half2 a, __half2 b) { return {a.x, b.x}; }
__half2 __highs2half2(__half2 a, __half2 b) { return {a.y, b.y}; }

ROUNDED_FROM(__float2bfloat16_rn, __nv_bfloat16, float, 'n')
ROUNDED_FROM(__float2bfloat16_rz, __nv_bfloat16, float, 'z')
ROUNDED_FROM(__float2bfloat16_rd, __nv_bfloat16, float, 'd')
ROUNDED_FROM(__float2bfloat16_ru, __nv_bfloat16, float, 'u')
ROUNDED_FROM(__short2bfloat16_rn, __nv_bfloat16, short, 'n')
ROUNDED_FROM(__short2bfloat16_rz, __nv_bfloat16, short, 'z')
ROUNDED_FROM(__short2bfloat16_rd, __nv_bfloat16, short, 'd')
ROUNDED_FROM(__short2bfloat16_ru, __nv_bfloat16, short, 'u')
ROUNDED_TO(__bfloat162short_rn, short, __nv_bfloat16, hrint)
ROUNDED_TO(__bfloat162short_rz, short, __nv_bfloat16, htrunc)
ROUNDED_TO(__bfloat162short_rd, short, __nv_bfloat16, hfloor)
ROUNDED_TO(__bfloat162short_ru, short, __nv_bfloat16, hceil)
ROUNDED_FROM(__ushort2bfloat16_rn, __nv_bfloat16, ushort, 'n')
ROUNDED_FROM(__ushort2bfloat16_rz, __nv_bfloat16, ushort, 'z')
ROUNDED_FROM(__ushort2bfloat16_rd, __nv_bfloat16, ushort, 'd')
ROUNDED_FROM(__ushort2bfloat16_ru, __nv_bfloat16, ushort, 'u')
ROUNDED_TO(__bfloat162ushort_rn, ushort, __nv_bfloat16, hrint)
ROUNDED_TO(__bfloat162ushort_rz, ushort, __nv_bfloat16, htrunc)
ROUNDED_TO(__bfloat162ushort_rd, ushort, __nv_bfloat16, hfloor)
ROUNDED_TO(__bfloat162ushort_ru, ushort, __nv_bfloat16, hceil)
ROUNDED_FROM(__int2bfloat16_rn, __nv_bfloat16, int, 'n') ROUNDED_FROM(__int2bfloat16_rz, __nv_bfloat16, int, 'z')
ROUNDED_FROM(__int2bfloat16_rd, __nv_bfloat16, int, 'd') ROUNDED_FROM(__int2bfloat16_ru, __nv_bfloat16, int, 'u')
ROUNDED_TO(__bfloat162int_rn, int, __nv_bfloat16, hrint) ROUNDED_TO(__bfloat162int_rz, int, __nv_bfloat16, htrunc)
ROUNDED_TO(__bfloat162int_rd, int, __nv_bfloat16, hfloor) ROUNDED_TO(__bfloat162int_ru, int, __nv_bfloat16, hceil)
ROUNDED_FROM(__uint2bfloat16_rn, __nv_bfloat16, unsigned, 'n')
ROUNDED_FROM(__uint2bfloat16_rz, __nv_bfloat16, unsigned, 'z')
ROUNDED_FROM(__uint2bfloat16_rd, __nv_bfloat16, unsigned, 'd')
ROUNDED_FROM(__uint2bfloat16_ru, __nv_bfloat16, unsigned, 'u')
ROUNDED_TO(__bfloat162uint_rn, unsigned, __nv_bfloat16, hrint)
ROUNDED_TO(__bfloat162uint_rz, unsigned, __nv_bfloat16, htrunc)
ROUNDED_TO(__bfloat162uint_rd, unsigned, __nv_bfloat16, hfloor)
ROUNDED_TO(__bfloat162uint_ru, unsigned, __nv_bfloat16, hceil)
ROUNDED_FROM(__ll2bfloat16_rn, __nv_bfloat16, long long, 'n')
ROUNDED_FROM(__ll2bfloat16_rz, __nv_bfloat16, long long, 'z')
ROUNDED_FROM(__ll2bfloat16_rd, __nv_bfloat16, long long, 'd')
ROUNDED_FROM(__ll2bfloat16_ru, __nv_bfloat16, long long, 'u')
ROUNDED_TO(__bfloat162ll_rn, long long, __nv_bfloat16, hrint)
ROUNDED_TO(__bfloat162ll_rz, long long, __nv_bfloat16, htrunc)
ROUNDED_TO(__bfloat162ll_rd, long long, __nv_bfloat16, hfloor)
ROUNDED_TO(__bfloat162ll_ru, long long, __nv_bfloat16, hceil)
ROUNDED_FROM(__ull2bfloat16_rn, __nv_bfloat16, unsigned long long, 'n')
ROUNDED_FROM(__ull2bfloat16_rz, __nv_bfloat16, unsigned long long, 'z')
ROUNDED_FROM(__ull2bfloat16_rd, __nv_bfloat16, unsigned long long, 'd')
ROUNDED_FROM(__ull2bfloat16_ru, __nv_bfloat16, unsigned long long, 'u')
ROUNDED_TO(__bfloat162ull_rn, unsigned long long, __nv_bfloat16, hrint)
ROUNDED_TO(__bfloat162ull_rz, unsigned long long, __nv_bfloat16, htrunc)
ROUNDED_TO(__bfloat162ull_rd, unsigned long long, __nv_bfloat16, hfloor)
ROUNDED_TO(__bfloat162ull_ru, unsigned long long, __nv_bfloat16, hceil)
CAST(__float2bfloat16, __nv_bfloat16, float) CAST(__double2bfloat16, __nv_bfloat16, double)
CAST(__bfloat162float, float, __nv_bfloat16) CAST(__bfloat162char_rz, int8_t, __nv_bfloat16)
CAST(__bfloat162uchar_rz, uint8_t, __nv_bfloat16)
BITS_OF(__bfloat16_as_short, short, __nv_bfloat16) BITS_OF(__bfloat16_as_ushort, ushort, __nv_bfloat16)
FROM_BITS(__short_as_bfloat16, __nv_bfloat16, short, i16) FROM_BITS(__ushort_as_bfloat16, __nv_bfloat16, ushort, i16)
__nv_bfloat162 make_bfloat162(__nv_bfloat16 a, __nv_bfloat16 b) { return {a, b}; }
__nv_bfloat162 __halves2bfloat162(__nv_bfloat16 a, __nv_bfloat16 b) { return {a, b}; }
__nv_bfloat162 __floats2bfloat162_rn(float a, float b) { return {a, b}; }
__nv_bfloat162 __float2bfloat162_rn(float a) { return {a, a}; }
__nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }
__nv_bfloat162 __float22bfloat162_rn(float2 a) { return {a.x, a.y}; }
float2 __bfloat1622float2(__nv_bfloat162 a) { return {a.x, a.y}; }
__nv_bfloat16 __low2bfloat16(__nv_bfloat162 a) { return a.x; }
__nv_bfloat16 __high2bfloat16(__nv_bfloat162 a) { return a.y; }
__nv_bfloat162 __low2bfloat162(__nv_bfloat162 a) { return {a.x, a.x}; }
__nv_bfloat162 __high2bfloat162(__nv_bfloat162 a) { return {a.y, a.y}; }
__nv_bfloat162 __lows2bfloat162(__nv_bfloat162 a, __nv_bfloat162 b) { return {a.x, b.x}; }
__nv_bfloat162 __highs2bfloat162(__nv_bfloat162 a, __nv_bfloat162 b) { return {a.y, b.y}; }

#define AS_FLOAT(T, name, part) float name(T##2 a) { return a.part; }
#define SWAPPED(T, name) T##2 name(T##2 a) { return {a.y, a.x}; }
FOR(__low2float, EACH_NARROW, AS_FLOAT, x) FOR(__high2float, EACH_NARROW, AS_FLOAT, y)
FOR(__lowhigh2highlow, EACH_NARROW, SWAPPED)

#define RAW(name, T) \
    struct name { \
        unsigned short x; \
        name() = default; \
        constexpr name(unsigned short bits) : x(bits) {} \
        name(T value) : x(*(unsigned short *)&value) {} \
        operator T() const { return *(const T *)&x; } \
    };
#define RAW_PAIR(name, T) \
    struct __align__(4) name { \
        unsigned short x, y; \
        name() = default; \
        constexpr name(unsigned short x, unsigned short y) : x(x), y(y) {} \
        name(T value) { *(T *)this = value; } \
        operator T() const { return *(const T *)this; } \
    };
RAW(__half_raw, __half) RAW(__nv_bfloat16_raw, __nv_bfloat16)
RAW_PAIR(__half2_raw, __half2) RAW_PAIR(__nv_bfloat162_raw, __nv_bfloat162)
