/* What cuda_fp16.h and cuda_bf16.h declare, in the notation of builtin_table.c. $T2 is the pair of
 * a type. Casts and operators become the __gj_ functions; see half.c. */
#include "syntax.h"

#define NARROW "hb"
#define ROUNDINGS(name, n, z, d, u) \
    name "_rn:" n " " name "_rz:" z " " name "_rd:" d " " name "_ru:" u
#define COMPARISONS(before, after) \
    before "eq" after ":__heq " before "ne" after ":__hne " before "lt" after ":__hlt " before \
           "le" after ":__hle " before "gt" after ":__hgt " before "ge" after ":__hge " before \
           "equ" after ":__hequ " before "neu" after ":__hneu " before "ltu" after \
           ":__hltu " before "leu" after ":__hleu " before "gtu" after ":__hgtu " before \
           "geu" after ":__hgeu "

/* clang-format off */
#define ROUNDED_FROM(name, letter, source, type) \
    {ROUNDINGS("__" source "2" name, "'n'", "'z'", "'d'", "'u'"), letter, \
     "$T $N(" type " x) { return $A == 'n' ? ($T)x : __gj_direct(($T)x, __gj_to_double(x), $A); }"}
#define WITH_INTEGER(name, letter, integer, type) \
    ROUNDED_FROM(name, letter, integer, type), \
    {ROUNDINGS("__" name "2" integer, "hrint", "htrunc", "hfloor", "hceil"), letter, type " $N($T x) { return $A(x); }"}

/* The functions whose names have the type's in them. */
#define CONVERSION_ROWS(name, letter) \
    ROUNDED_FROM(name, letter, "float", "float"), \
    WITH_INTEGER(name, letter, "short", "short"), WITH_INTEGER(name, letter, "ushort", "ushort"), \
    WITH_INTEGER(name, letter, "int", "int"), WITH_INTEGER(name, letter, "uint", "unsigned"), \
    WITH_INTEGER(name, letter, "ll", "long long"), WITH_INTEGER(name, letter, "ull", "unsigned long long"), \
    {"__float2" name ":float __double2" name ":double", letter, "$T $N($A x) { return x; }"}, \
    {"__" name "2float:float __" name "2char_rz:int8_t __" name "2uchar_rz:uint8_t", letter, "$A $N($T x) { return x; }"}, \
    {"__" name "_as_short:short __" name "_as_ushort:ushort", letter, "$A $N($T)" IR("bitcast $I $0 to i16")}, \
    {"__short_as_" name ":short __ushort_as_" name ":ushort", letter, "$T $N($A)" IR("bitcast i16 $0 to $I")}, \
    {"make_" name "2 __halves2" name "2", letter, "$T2 $N($T a, $T b) { return {a, b}; }"}, \
    {"__floats2" name "2_rn", letter, "$T2 $N(float a, float b) { return {a, b}; }"}, \
    {"__float2" name "2_rn", letter, "$T2 $N(float a) { return {a, a}; }"}, \
    {"__" name "2" name "2", letter, "$T2 $N($T a) { return {a, a}; }"}, \
    {"__float22" name "2_rn", letter, "$T2 $N(float2 a) { return {a.x, a.y}; }"}, \
    {"__" name "22float2", letter, "float2 $N($T2 a) { return {a.x, a.y}; }"}, \
    {"__low2" name ":x __high2" name ":y", letter, "$T $N($T2 a) { return a.$A; }"}, \
    {"__low2" name "2:x __high2" name "2:y", letter, "$T2 $N($T2 a) { return {a.$A, a.$A}; }"}, \
    {"__lows2" name "2:x __highs2" name "2:y", letter, "$T2 $N($T2 a, $T2 b) { return {a.$A, b.$A}; }"}

#define AS_PAIRS "%a = bitcast i32 $0 to <2 x half>; %b = bitcast i32 $1 to <2 x half>; "
#define PAIR_RESULT "; bitcast <2 x half> %r to i32"

static const BuiltinRow half_table[] = {
    {"__half half __nv_half nv_half", "", "typedef _Float16 $N;"},
    {"__nv_bfloat16 nv_bfloat16", "", "typedef __bf16 $N;"},
    {"__half2:__half __nv_bfloat162:__nv_bfloat16", "", "typedef struct __align__(4) { $A x, y; } $N;"},
    {"half2:__half2 __nv_half2:__half2 nv_half2:__half2 nv_bfloat162:__nv_bfloat162", "", "typedef $A $N;"},
    {"CUDART_ZERO_FP16:0 CUDART_NEG_ZERO_FP16:-0. CUDART_ONE_FP16:1 CUDART_INF_FP16:1./0. CUDART_NAN_FP16:0./0. "
     "CUDART_MIN_DENORM_FP16:0x1p-24 CUDART_MAX_NORMAL_FP16:65504", "", "#define $N ((_Float16)($A))"},
    {"CUDART_ZERO_BF16:0 CUDART_NEG_ZERO_BF16:-0. CUDART_ONE_BF16:1 CUDART_INF_BF16:1./0. CUDART_NAN_BF16:0./0. "
     "CUDART_MIN_DENORM_BF16:0x1p-133 CUDART_MAX_NORMAL_BF16:0x1.fep127", "", "#define $N ((__bf16)($A))"},

    /* To and from float. A bfloat16 is the upper half of a float. */
    {"__gj_widen", "h", "float $N($T)" IR("fpext half $0 to float")},
    {"__gj_widen", "b", "float $N($T)" IR("%a = zext i16 $0 to i32; %b = shl i32 %a, 16; bitcast i32 %b to float")},
    {"__gj_to_half", "h", "$T $N(float)" IR("fptrunc float $0 to half")},
    {"__gj_to_bfloat", "b", "$T $N(float x) { unsigned bits = __float_as_uint(x);"
     "return __ushort_as_bfloat16(x != x ? 0x7FFF : bits + 0x7FFF + (bits >> 16 & 1) >> 16); }"},

    /* Rounding twice is harmless if the first time, whatever is inexact becomes odd. */
    {"__gj_to_double", "d", "double $N($T x) { return x; }"},
    {"__gj_to_double", "lL", "double $N($T x) { return fabs((double)x) < 0x1p53 ? x : (x & -2048) | (x & 2047 ? 2048 : 0); }"},
    {"__gj_make_odd", "f", "$T $N($T near, $T rest) { unsigned bits = __float_as_uint(near);"
     "return rest < 0 || rest > 0 ? __uint_as_float(bits - (signbit(near) != (rest < 0)) | 1) : near; }"},
    {"__gj_to_float", "d", "float $N($T x) { float near = x; return __gj_make_odd(near, (x > near) - (x < near)); }"},
    /* From the nearest value to its neighbour, if the direction asks for that. */
    {"__gj_direct", NARROW, "$T $N($T near, double x, char direction) { bool away = direction == (x < 0 ? 'd' : 'u');"
     "*(short *)&near += away ? fabs((double)near) < fabs(x) : -(fabs((double)near) > fabs(x)); return near; }"},
    {"__gj_saturate", "", "int $N(float x, int least, int most) { return x != x ? 0 : fmin(fmax(x, (float)least), (float)most); }"},
    {"__gj_to_long:long __gj_to_ulong:size_t", "", "$A $N(float x) { return x != x ? 1UL << 63 : ($A)x; }"},

    CONVERSION_ROWS("half", "h"),
    CONVERSION_ROWS("bfloat16", "b"),
    {"__low2float:x __high2float:y", NARROW, "float $N($T2 a) { return a.$A; }"},
    {"__lowhigh2highlow", NARROW, "$T2 $N($T2 a) { return {a.y, a.x}; }"},

    /* Arithmetic. What goes through float is never fused. */
    {"__hadd:a+b __hsub:a-b __hmul:a*b __hdiv:a/b __hadd_rn:(float)a+b __hsub_rn:(float)a-b __hmul_rn:(float)a*b "
     "__hadd_sat:__gj_unit(a+b) __hsub_sat:__gj_unit(a-b) __hmul_sat:__gj_unit(a*b) "
     "__hmax:a==b&&signbit(a)?b:a==b?a:fmaxf(a,b) __hmin:a==b&&signbit(a)?a:a==b?b:fminf(a,b) "
     "__hmax_nan:isunordered(a,b)?0.f/0.f:__hmax(a,b) __hmin_nan:isunordered(a,b)?0.f/0.f:__hmin(a,b)",
     NARROW, "$T $N($T a, $T b) { return $A; }"},
    {"__gj_unit", NARROW, "$T $N($T a) { return a > 1 ? 1 : a > 0 ? a : 0; }"},
    {"__hfma", "h", "$T $N($T, $T, $T)" IR("call half @llvm.fma.f16(half $0, half $1, half $2)")},
    {"__hfma", "b", "$T $N($T x, $T y, $T z) { float a = x, b = y, c = z, sum = fma(a, b, c);"
     "return __gj_make_odd(sum, fabs(a * b) > fabs(c) ? fma(a, b, -sum) + c : fma(a, b, c - sum)); }"},
    {"__hfma_sat:__gj_unit(sum) __hfma_relu:sum<=0?0:sum", NARROW, "$T $N($T a, $T b, $T c) { $T sum = __hfma(a, b, c); return $A; }"},
    {"__hneg:- __habs:fabsf hceil:ceilf hfloor:floorf htrunc:truncf hrint:rintf hrcp:1.f/ hsqrt:sqrtf hrsqrt:1/sqrtf "
     "hsin:sinf hcos:cosf hexp:expf hexp2:exp2f hexp10:exp10f hlog:logf hlog2:log2f hlog10:log10f htanh:tanhf "
     "htanh_approx:tanhf", NARROW, "$T $N($T a) { return $A(a); }"},
    {"__heq:a==b __hne:a<b|a>b __hlt:a<b __hle:a<=b __hgt:a>b __hge:a>=b __hequ:!(a<b|a>b) __hneu:a!=b "
     "__hltu:!(a>=b) __hleu:!(a>b) __hgtu:!(a<=b) __hgeu:!(a<b)", NARROW, "bool $N($T a, $T b) { return $A; }"},
    {"__hisnan", NARROW, "bool $N($T a) { return a != a; }"},
    {"__hisinf", NARROW, "int $N($T a) { return isinf(a) ? a < 0 ? -1 : 1 : 0; }"},

    /* Pairs. A GPU adds and multiplies two halves in one instruction. */
    {"__gj_fadd:fadd __gj_fsub:fsub __gj_fmul:fmul", "u", "$T $N($T, $T)" IR(AS_PAIRS "%r = $A <2 x half> %a, %b" PAIR_RESULT)},
    {"__gj_fma", "u", "$T $N($T, $T, $T)" IR(AS_PAIRS "%c = bitcast i32 $2 to <2 x half>; "
     "%r = call <2 x half> @llvm.fma.v2f16(<2 x half> %a, <2 x half> %b, <2 x half> %c)" PAIR_RESULT)},
    {"__hadd2:fadd __hsub2:fsub __hmul2:fmul", "h", "$T2 $N($T2 a, $T2 b) { $T2 r; *(uint *)&r = __gj_$A(*(uint *)&a, *(uint *)&b); return r; }"},
    {"__hfma2", "h", "$T2 $N($T2 a, $T2 b, $T2 c) { $T2 r; *(uint *)&r = __gj_fma(*(uint *)&a, *(uint *)&b, *(uint *)&c); return r; }"},
#define ON_TWO_PAIRS "$T2 $N($T2 a, $T2 b) { return {$A(a.x, b.x), $A(a.y, b.y)}; }"
#define ON_THREE_PAIRS "$T2 $N($T2 a, $T2 b, $T2 c) { return {$A(a.x, b.x, c.x), $A(a.y, b.y, c.y)}; }"
    {"__hadd2:__hadd __hsub2:__hsub __hmul2:__hmul", "b", ON_TWO_PAIRS},
    {"__hfma2:__hfma", "b", ON_THREE_PAIRS},
    {"__hfma2_sat:__hfma_sat __hfma2_relu:__hfma_relu", NARROW, ON_THREE_PAIRS},
    {COMPARISONS("__h", "2") "__h2div:__hdiv __hadd2_rn:__hadd_rn __hsub2_rn:__hsub_rn __hmul2_rn:__hmul_rn "
     "__hadd2_sat:__hadd_sat __hsub2_sat:__hsub_sat __hmul2_sat:__hmul_sat __hmax2:__hmax __hmin2:__hmin "
     "__hmax2_nan:__hmax_nan __hmin2_nan:__hmin_nan", NARROW, ON_TWO_PAIRS},
    {"__hneg2:__hneg __habs2:__habs __hisnan2:__hisnan h2ceil:hceil h2floor:hfloor h2trunc:htrunc h2rint:hrint "
     "h2rcp:hrcp h2sqrt:hsqrt h2rsqrt:hrsqrt h2sin:hsin h2cos:hcos h2exp:hexp h2exp2:hexp2 h2exp10:hexp10 h2log:hlog "
     "h2log2:hlog2 h2log10:hlog10 h2tanh:htanh h2tanh_approx:htanh", NARROW, "$T2 $N($T2 a) { return {$A(a.x), $A(a.y)}; }"},
    {COMPARISONS("__hb", "2"), NARROW, "bool $N($T2 a, $T2 b) { return $A(a.x, b.x) && $A(a.y, b.y); }"},
    {COMPARISONS("__h", "2_mask"), NARROW, "unsigned $N($T2 a, $T2 b) { return $A(a.x, b.x) * 0xFFFFU | $A(a.y, b.y) * 0xFFFF0000U; }"},
    {"__hcmadd", NARROW, "$T2 $N($T2 a, $T2 b, $T2 c) { return {__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))}; }"},
    {"__gj_pair_mul:* __gj_pair_div:/ __gj_pair_add:+ __gj_pair_sub:-", NARROW, "$T2 $N($T2 *p, $T2 a) { return *p = *p $A a; }"},

    /* As in CUDA, the two parts of a pair are added one by one. */
    {"atomicAdd", "h", "$T $N($T *, $T)" IR("atomicrmw fadd ptr $0, half $1 $C monotonic")},
    {"atomicAdd", "b", "$T $N($T *p, $T x) { for (ushort old = 0, seen;; old = seen) { $T was = __ushort_as_bfloat16(old);"
     "if ((seen = atomicCAS((ushort *)p, old, __bfloat16_as_ushort(was + x))) == old) return was; } }"},
    {"atomicAdd", NARROW, "$T2 $N($T2 *p, $T2 a) { return {$N(&p->x, a.x), $N(&p->y, a.y)}; }"},
};
/* clang-format on */

const BuiltinRow *half_rows(size_t *count) {
    *count = COUNT_OF(half_table);
    return half_table;
}
