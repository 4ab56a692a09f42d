/* Every operation on one 16-bit type, T. nvcc compiles this file too, and the bits must agree.
 * Each thread has one of the 65,536 values, and some that are made from it. */
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define JOIN_(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_(a, b, c)
#define FROM(source, mode) JOIN(source, NAME, mode)
#define TO(result) JOIN(__, NAME, result)
#define PAIR JOIN(T, 2, )
#define VALUE(bits) FROM(__ushort_as_, )((unsigned short)(bits))

#define INTEGER(x) out[count++ * 65536 + i] = (long long)(x)
#define NARROW(x) INTEGER(TO(_as_ushort)(x))
#define BOTH(value) pair = (value), INTEGER(TO(_as_ushort)(pair.x) * 65536LL + TO(_as_ushort)(pair.y))
#define ROUNDED_FROM(source, x) NARROW(FROM(source, _rn)(x)), NARROW(FROM(source, _rz)(x)), NARROW(FROM(source, _rd)(x)), NARROW(FROM(source, _ru)(x))
#define ROUNDED_TO(result) INTEGER(TO(result##_rn)(a)), INTEGER(TO(result##_rz)(a)), INTEGER(TO(result##_rd)(a)), INTEGER(TO(result##_ru)(a))

__device__ unsigned long long scramble(unsigned long long x) {
    x = (x + 1) * 0x9e3779b97f4a7c15ULL;
    return (x ^ x >> 29) * 0xbf58476d1ce4e5b9ULL;
}

extern "C" __global__ void halves(long long *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
    unsigned long long noise = scramble(i);
    T a = VALUE(i), b = VALUE(noise >> 48), c = VALUE(noise >> 32);
    if (i % 8 == 1) b = VALUE(i ^ 0x8000);
    if (i % 16384 == 0) b = VALUE(0x8000 - i);
    PAIR p = JOIN(make_, NAME, 2)(a, c), q = JOIN(make_, NAME, 2)(b, a), pair;

    /* The value itself, the tie above it, and the floats and doubles beside that. */
    float wide = TO(2float)(a), tie = wide / 2 + TO(2float)(VALUE(i + 1)) / 2;
    bool is_finite = tie - tie == 0;
    INTEGER(__float_as_uint(wide));
    ROUNDED_FROM(__float2, wide);
    for (int step = -1; step <= 1; step++) {
        ROUNDED_FROM(__float2, is_finite ? __int_as_float(__float_as_int(tie) + step) : 65520.f + step);
        NARROW(FROM(__double2, )(is_finite ? __longlong_as_double(__double_as_longlong(tie) + step) : 1e300 * step));
    }
    ROUNDED_FROM(__float2, __uint_as_float(noise >> 32));
    long long whole = (long long)noise >> i % 64;
    if (i % 3 == 0) whole = (long long)((unsigned long long)(i >> 7) << i % 55) + i % 5 - 2;
    ROUNDED_FROM(__short2, (short)i), ROUNDED_FROM(__ushort2, (unsigned short)i);
    ROUNDED_FROM(__int2, (int)whole), ROUNDED_FROM(__uint2, (unsigned)whole);
    ROUNDED_FROM(__ll2, whole), ROUNDED_FROM(__ull2, (unsigned long long)whole);
    ROUNDED_TO(2short), ROUNDED_TO(2ushort), ROUNDED_TO(2int), ROUNDED_TO(2uint), ROUNDED_TO(2ll), ROUNDED_TO(2ull);
    INTEGER((short)a), INTEGER((unsigned char)a), INTEGER((signed char)a), INTEGER((int)a), INTEGER((bool)a);
    NARROW((T)whole), NARROW((T)(int)whole);

    NARROW(a + b), NARROW(a - b), NARROW(a * b), NARROW(a / b), NARROW(__hfma(a, b, c));
    NARROW(__hfma(a, VALUE(i % 8 * 16 + 0x3F80), VALUE(noise >> 60 | (i & 4) << 13)));
    NARROW(__hadd_rn(__hmul_rn(a, c), b)), NARROW(__hadd_sat(a, b)), NARROW(__hfma_relu(a, b, c));
    NARROW(__hmax(a, b)), NARROW(__hmin(a, b)), NARROW(__hmax_nan(a, b));
    NARROW(hceil(a)), NARROW(hfloor(a)), NARROW(hrint(a)), NARROW(htrunc(a));
    NARROW(__hisnan(a) ? b : -a), NARROW(__hisnan(a) ? b : __habs(a)), INTEGER(__hisinf(a));
    INTEGER((a == b) + 2 * (a != b) + 4 * (a < b) + 8 * (a <= b) + 16 * (a > b) + 32 * (a >= b));
    INTEGER(__hne(a, b) + 2 * __hequ(a, b) + 4 * __hltu(a, b) + 8 * __hgeu(a, b) + 16 * (p == q) + 32 * (p < q));
    BOTH(p + q), BOTH(p - q), BOTH(p * q), BOTH(p / q), BOTH(__hfma2(p, q, p)), BOTH(__hlt2(p, q));
    BOTH(__lowhigh2highlow(p)), BOTH(__hmax2(p, q)), BOTH(__hcmadd(p, q, q)), INTEGER(__hge2_mask(p, q));
    BOTH(p += q), NARROW(c -= a), BOTH(__shfl_xor_sync(~0u, q, 1)), NARROW(__shfl_down_sync(~0u, a, 1));
}
