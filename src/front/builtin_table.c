/* Everything that a kernel may use without declaring it. Each row is C text, which is read only
 * when one of its names is, and then once for each letter of its types (see builtins.c).
 *
 *   $N  the name             $T  the type in C    $I  the type in IR
 *   $A  what follows the     $S  the type as an intrinsic's suffix
 *       name's colon, or     $F  "f" for float    $U  "s" for signed, "u" for unsigned
 *       else the name
 *
 * A function with `= "IR"` has no body: a call becomes those instructions, with $0, $1... for the
 * arguments. They are divided by semicolons, and the last one gives the result. $$ and $; stand for
 * those characters. */
#include "syntax.h"

#include <limits.h>

#define REAL "df+" /* double and float, and a float form whose name ends with f */
#define INTEGERS "iulLqQ"
#define NV(result, operands) IR("call " result " @__nv_$A$F(" operands ")")
#define NV_AS_IS(result, operands) IR("call " result " @__nv_$A(" operands ")")
#define LLVM(operands) IR("call $I @llvm.$A.$S(" operands ")")
#define MODES(name) \
    "__" name "_rn:" name "_rn __" name "_rz:" name "_rz __" name "_rd:" name "_rd __" name \
    "_ru:" name "_ru "
#define HIGH_PRODUCT(extend) \
    IR("%a = " extend " i64 $0 to i128; %b = " extend \
       " i64 $1 to i128; %c = mul i128 %a, %b; %d = lshr i128 %c, 64; trunc i128 %d to i64")
#define WARP(result, name, operands) "call " result " @llvm.nvvm." name "(" operands ")"

#if CHAR_MIN < 0
#define CHAR_LIMITS "CHAR_MIN:(-128) CHAR_MAX:127 "
#else
#define CHAR_LIMITS "CHAR_MIN:0 CHAR_MAX:255 "
#endif

/* A vector of 2 or 4 is aligned to its size, up to 16 bytes. */
#define VECTOR_ROWS(name, letter, two, four) \
    {name "1", letter, "typedef struct { $T x; } $N;"}, \
        {name "2", letter, "typedef struct __align__(" two ") { $T x, y; } $N;"}, \
        {name "3", letter, "typedef struct { $T x, y, z; } $N;"}, \
        {name "4", letter, "typedef struct __align__(" four ") { $T x, y, z, w; } $N;"}, \
        {"make_" name "1", letter, name "1 $N($T x) { return {x}; }"}, \
        {"make_" name "2", letter, name "2 $N($T x, $T y) { return {x, y}; }"}, \
        {"make_" name "3", letter, name "3 $N($T x, $T y, $T z) { return {x, y, z}; }"}, { \
        "make_" name "4", letter, name "4 $N($T x, $T y, $T z, $T w) { return {x, y, z, w}; }" \
    }

/* clang-format off */
static const BuiltinRow builtin_table[] = {
    /* Macros. Those that stand for themselves are keywords, or are computed in macro.c. */
    {"__LINE__ __FILE__ __COUNTER__ _Pragma __has_include __global__ __device__ __host__ __shared__ "
     "__constant__ __managed__ __forceinline__ __align__ __launch_bounds__", "", "#define $N $N"},
    {"__CUDACC__:1 __GPUJIT__:1 __STDC__:1 __STDC_VERSION__:199901L __STDC_HOSTED__:0 __LP64__:1 "
     "__linux__:1 __DATE__:\"unknown\" __TIME__:\"unknown\" CUDART_VERSION:12000 CUDA_VERSION:12000 "
     "__CUDACC_VER_MAJOR__:12 __CUDACC_VER_MINOR__:0 __FUNCTION__:__func__ "
     "__PRETTY_FUNCTION__:__func__ alignof:_Alignof NULL:((void*)0) nullptr:((void*)0) EOF:(-1) "
     "EXIT_SUCCESS:0 EXIT_FAILURE:1 RAND_MAX:2147483647 PRId32:\"d\" PRIu32:\"u\" PRIx32:\"x\" "
     "PRId64:\"ld\" PRIi64:\"li\" PRIu64:\"lu\" PRIx64:\"lx\" PRIX64:\"lX\"", "", "#define $N $A"},
    {CHAR_LIMITS "CHAR_BIT:8 SCHAR_MIN:(-128) SCHAR_MAX:127 UCHAR_MAX:255 SHRT_MIN:(-32768) "
     "SHRT_MAX:32767 USHRT_MAX:65535 INT_MIN:(-INT_MAX-1) INT_MAX:2147483647 UINT_MAX:4294967295U "
     "LONG_MIN:(-LONG_MAX-1) LONG_MAX:9223372036854775807L ULONG_MAX:18446744073709551615UL "
     "LLONG_MIN:(-LLONG_MAX-1) LLONG_MAX:9223372036854775807LL ULLONG_MAX:18446744073709551615ULL "
     "INT8_MIN:(-128) INT8_MAX:127 UINT8_MAX:255 INT16_MIN:(-32768) INT16_MAX:32767 "
     "UINT16_MAX:65535 INT32_MIN:INT_MIN INT32_MAX:INT_MAX UINT32_MAX:UINT_MAX INT64_MIN:LONG_MIN "
     "INT64_MAX:LONG_MAX UINT64_MAX:ULONG_MAX SIZE_MAX:ULONG_MAX PTRDIFF_MIN:LONG_MIN "
     "PTRDIFF_MAX:LONG_MAX INTPTR_MIN:LONG_MIN INTPTR_MAX:LONG_MAX UINTPTR_MAX:ULONG_MAX "
     "INTMAX_MIN:LONG_MIN INTMAX_MAX:LONG_MAX UINTMAX_MAX:ULONG_MAX", "", "#define $N $A"},
    {"FLT_RADIX:2 FLT_EVAL_METHOD:0 FLT_MAX:0x1.fffffep127f FLT_MIN:0x1p-126f FLT_EPSILON:0x1p-23f "
     "FLT_TRUE_MIN:0x1p-149f FLT_MANT_DIG:24 FLT_DIG:6 FLT_MAX_EXP:128 FLT_MIN_EXP:(-125) "
     "FLT_MAX_10_EXP:38 FLT_MIN_10_EXP:(-37) DBL_MAX:0x1.fffffffffffffp1023 DBL_MIN:0x1p-1022 "
     "DBL_EPSILON:0x1p-52 DBL_TRUE_MIN:0x1p-1074 DBL_MANT_DIG:53 DBL_DIG:15 DBL_MAX_EXP:1024 "
     "DBL_MIN_EXP:(-1021) DBL_MAX_10_EXP:308 DBL_MIN_10_EXP:(-307) MAXFLOAT:FLT_MAX "
     "INFINITY:(1.f/0.f) NAN:(0.f/0.f) HUGE_VALF:INFINITY HUGE_VAL:(1./0.) FP_NAN:0 FP_INFINITE:1 "
     "FP_ZERO:2 FP_SUBNORMAL:3 FP_NORMAL:4 FP_ILOGB0:INT_MIN FP_ILOGBNAN:INT_MIN", "", "#define $N $A"},
    {"M_E:2.7182818284590452354 M_LOG2E:1.4426950408889634074 M_LOG10E:0.43429448190325182765 "
     "M_LN2:0.69314718055994530942 M_LN10:2.30258509299404568402 M_PI:3.14159265358979323846 "
     "M_PI_2:(M_PI/2) M_PI_4:(M_PI/4) M_1_PI:0.31830988618379067154 M_2_PI:(2*M_1_PI) "
     "M_2_SQRTPI:1.12837916709551257390 M_SQRT2:1.41421356237309504880 M_SQRT1_2:(M_SQRT2/2)", "", "#define $N $A"},
    /* math_constants.h. A _LO is what its _HI lacks of the true value. */
    {"CUDART_SQRT_HALF:0.7071067811865476 CUDART_SQRT_HALF_HI:CUDART_SQRT_HALF "
     "CUDART_SQRT_HALF_LO:(-4.833646656726457e-17) CUDART_SQRT_TWO:1.4142135623730951 "
     "CUDART_THIRD:0.3333333333333333 CUDART_PIO4:0.7853981633974483 CUDART_PIO4_HI:CUDART_PIO4 "
     "CUDART_PIO4_LO:3.061616997868383e-17 CUDART_PIO2:1.5707963267948966 CUDART_PIO2_HI:CUDART_PIO2 "
     "CUDART_PIO2_LO:6.123233995736766e-17 CUDART_PI:3.141592653589793 CUDART_PI_HI:CUDART_PI "
     "CUDART_PI_LO:1.2246467991473532e-16 CUDART_L2E:1.4426950408889634 CUDART_L2E_HI:CUDART_L2E "
     "CUDART_L2E_LO:2.0355273740931033e-17 CUDART_L2T:3.321928094887362 CUDART_LG2:0.3010299956639812 "
     "CUDART_LG2_HI:CUDART_LG2 CUDART_LG2_LO:(-2.8037281277851704e-18) CUDART_LGE:0.4342944819032518 "
     "CUDART_LGE_HI:CUDART_LGE CUDART_LGE_LO:1.098319650216765e-17 CUDART_LN2:0.6931471805599453 "
     "CUDART_LN2_HI:CUDART_LN2 CUDART_LN2_LO:2.3190468138462996e-17 CUDART_LNT:2.302585092994046 "
     "CUDART_LNT_HI:CUDART_LNT CUDART_LNT_LO:(-2.1707562233822494e-16) CUDART_LNPI:1.1447298858494002 "
     "CUDART_SQRT_2PI:2.5066282746310007 CUDART_SQRT_2PI_HI:CUDART_SQRT_2PI "
     "CUDART_SQRT_2PI_LO:(-1.8328579980459167e-16) CUDART_SQRT_PIO2:1.2533141373155003 "
     "CUDART_SQRT_PIO2_HI:CUDART_SQRT_PIO2 CUDART_SQRT_PIO2_LO:(-9.164289990229583e-17) "
     "CUDART_SQRT_2OPI:0.7978845608028654 CUDART_TWOTHIRD:0.6666666666666666 CUDART_LN2_X_1024:709.782712893384 "
     "CUDART_LN2_X_1025:710.475860073944 CUDART_LN2_X_1075:745.1332191019412 "
     "CUDART_LG2_X_1024:308.25471555991675 CUDART_LG2_X_1075:323.60724533877976 CUDART_3PIO4:2.356194490192345 "
     "CUDART_2_OVER_PI:0.6366197723675814 CUDART_SQRT_HALF_F:0.707106781f CUDART_SQRT_TWO_F:1.41421356f "
     "CUDART_THIRD_F:0.333333333f CUDART_PIO4_F:0.785398163f CUDART_PIO2_F:1.57079633f "
     "CUDART_3PIO4_F:2.35619449f CUDART_2_OVER_PI_F:0.636619772f CUDART_PI_F:3.14159265f "
     "CUDART_L2E_F:1.44269504f CUDART_L2T_F:3.32192809f CUDART_LG2_F:0.301029996f CUDART_LGE_F:0.434294482f "
     "CUDART_LN2_F:0.693147181f CUDART_LNT_F:2.30258509f CUDART_LNPI_F:1.14472989f "
     "CUDART_SQRT_2_OVER_PI_F:0.797884561f CUDART_SQRT_HALF_HI_F:CUDART_SQRT_HALF_F "
     "CUDART_SQRT_HALF_LO_F:1.21016171e-08f CUDART_INF_F:INFINITY CUDART_NAN_F:__gj_full_nan() "
     "CUDART_MIN_DENORM_F:FLT_TRUE_MIN CUDART_MAX_NORMAL_F:FLT_MAX CUDART_NORM_HUGE_F:FLT_MAX "
     "CUDART_NEG_ZERO_F:(-0.f) CUDART_ZERO_F:0.f CUDART_ONE_F:1.f CUDART_TWO_TO_M126_F:0x1p-126f "
     "CUDART_TWO_TO_126_F:0x1p126f CUDART_TWO_TO_23_F:0x1p23f CUDART_TWO_TO_24_F:0x1p24f "
     "CUDART_TWO_TO_31_F:0x1p31f CUDART_TWO_TO_32_F:0x1p32f CUDART_REMQUO_BITS_F:3U CUDART_REMQUO_MASK_F:7U "
     "CUDART_TRIG_PLOSS_F:105615.f CUDART_INF:HUGE_VAL CUDART_NAN:(-(0./0.)) CUDART_NEG_ZERO:(-0.) "
     "CUDART_MIN_DENORM:DBL_TRUE_MIN CUDART_ZERO:0. CUDART_ONE:1. CUDART_TWO_TO_23:0x1p23 "
     "CUDART_TWO_TO_52:0x1p52 CUDART_TWO_TO_53:0x1p53 CUDART_TWO_TO_54:0x1p54 CUDART_TWO_TO_M54:0x1p-54 "
     "CUDART_TWO_TO_M1022:0x1p-1022 CUDART_TRIG_PLOSS:0x1p31 CUDART_DBL2INT_CVT:0x1.8p52", "", "#define $N $A"},
    {"INT8_C:x UINT8_C:x INT16_C:x UINT16_C:x INT32_C:x UINT32_C:x##U INT64_C:x##L UINT64_C:x##UL "
     "__has_attribute:0 __has_builtin:0 __has_feature:0 __has_cpp_attribute:0 va_end:((void)0) "
     "__builtin_assume:((void)0) __ldg:(*(x))", "", "#define $N(x) $A"},
    {"assert", "", "#define $N(...) ((__VA_ARGS__) ? (void)0 : __gj_assert(#__VA_ARGS__, __FILE__, __LINE__, __func__))"},
    {"__gj_no_assert", "", "#define $N(...) ((void)0)"},
    {"offsetof __builtin_offsetof", "", "#define $N(type, member) ((unsigned long)&((type *)0)->member)"},
    {"__builtin_expect __builtin_assume_aligned", "", "#define $N(x, ...) (x)"},
    {"va_start", "", "#define $N(list, last) ((void)((list) = __gj_varargs()))"},
    {"va_arg", "", "#define $N(list, type) (*(__typeof__(type) *)__gj_next_vararg(&(list), sizeof(type), _Alignof(type)))"},
    {"va_copy", "", "#define $N(to, from) ((void)((to) = (from)))"},

    /* Types and constants */
    {"bool", "", "typedef _Bool $N;"},
    {"false:0 true:1", "", "enum : _Bool { $N = $A };"},
    {"warpSize", "", "enum { $N = 32 };"},
    {"int8_t int_least8_t int_fast8_t", "c", "typedef $T $N;"},
    {"uint8_t uint_least8_t uint_fast8_t u_char u_int8_t", "C", "typedef $T $N;"},
    {"int16_t int_least16_t", "s", "typedef $T $N;"},
    {"uint16_t uint_least16_t ushort u_short u_int16_t", "S", "typedef $T $N;"},
    {"int32_t int_least32_t wchar_t", "i", "typedef $T $N;"},
    {"uint32_t uint_least32_t uint u_int u_int32_t", "u", "typedef $T $N;"},
    {"int64_t int_least64_t int_fast16_t int_fast32_t int_fast64_t intptr_t intmax_t ptrdiff_t "
     "ssize_t clock_t time_t off_t", "l", "typedef $T $N;"},
    {"uint64_t uint_least64_t uint_fast16_t uint_fast32_t uint_fast64_t uintptr_t uintmax_t size_t "
     "ulong u_long u_int64_t", "L", "typedef $T $N;"},
    {"float_t:float double_t:double va_list:char*", "", "typedef $A $N;"},
    VECTOR_ROWS("char", "c", "2", "4"), VECTOR_ROWS("uchar", "C", "2", "4"),
    VECTOR_ROWS("short", "s", "4", "8"), VECTOR_ROWS("ushort", "S", "4", "8"),
    VECTOR_ROWS("int", "i", "8", "16"), VECTOR_ROWS("uint", "u", "8", "16"),
    VECTOR_ROWS("long", "l", "16", "16"), VECTOR_ROWS("ulong", "L", "16", "16"),
    VECTOR_ROWS("longlong", "q", "16", "16"), VECTOR_ROWS("ulonglong", "Q", "16", "16"),
    VECTOR_ROWS("float", "f", "8", "16"), VECTOR_ROWS("double", "d", "16", "16"),
    {"dim3", "", "typedef uint3 $N;"},
    {"__gj_dim3", "u", "dim3 $N($T x = 1, $T y = 1, $T z = 1) { return {x, y, z}; } dim3 $N(dim3 d) { return d; }"},
    {"threadIdx:tid blockDim:ntid blockIdx:ctaid gridDim:nctaid", "", "char $N[] = \"$A\";"},

    /* math.h */
    {"sqrt fabs floor ceil trunc rint round nearbyint:rint", REAL, "$T $N($T)" LLVM("$I $0")},
    {"fmin:minnum fmax:maxnum copysign", REAL, "$T $N($T, $T)" LLVM("$I $0, $I $1")},
    {"fma", REAL, "$T $N($T, $T, $T)" LLVM("$I $0, $I $1, $I $2")},
    {"sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 "
     "log10 log1p logb cbrt rcbrt rsqrt erf erfc erfcx erfinv erfcinv normcdf normcdfinv tgamma "
     "lgamma sinpi cospi j0 j1 y0 y1 cyl_bessel_i0 cyl_bessel_i1", REAL, "$T $N($T)" NV("$I", "$I $0")},
    {"pow atan2 hypot rhypot fmod remainder fdim nextafter", REAL, "$T $N($T, $T)" NV("$I", "$I $0, $I $1")},
    {"pow", "df", "double $N($T x, int n) { return pow((double)x, (double)n); }"},
    {"ldexp scalbn powi", REAL, "$T $N($T, int)" NV("$I", "$I $0, i32 $1")},
    {"scalbln", REAL, "$T $N($T x, long n) { return scalbn(x, (int)max(-99999L, min(n, 99999L))); }"},
    {"jn yn", REAL, "$T $N(int, $T)" NV("$I", "i32 $0, $I $1")},
    {"norm3d rnorm3d", REAL, "$T $N($T, $T, $T)" NV("$I", "$I $0, $I $1, $I $2")},
    {"norm4d rnorm4d", REAL, "$T $N($T, $T, $T, $T)" NV("$I", "$I $0, $I $1, $I $2, $I $3")},
    {"norm rnorm", REAL, "$T $N(int, const $T *)" NV("$I", "i32 $0, ptr $1")},
    {"llrint llround lrint:llrint lround:llround", REAL, "long long $N($T)" NV("i64", "$I $0")},
    {"ilogb", REAL, "int $N($T)" NV("i32", "$I $0")},
    {"__gj_full_nan", "f", "$T $N(void);"}, /* a constant, with every bit set but the sign */
    {"nan", REAL, "$T $N(const char *) { return 0. / 0.; }"},
    /* These store through the user's pointer themselves, so that the store is checked. */
    {"__gj_frexp:frexp __gj_modf:modf", "df", "$T $N($T, void *)" NV("$I", "$I $0, ptr $1")},
    {"__gj_remquo:remquo", "df", "$T $N($T, $T, void *)" NV("$I", "$I $0, $I $1, ptr $2")},
    {"__gj_sincos:sincos __gj_sincospi:sincospi", "df", "void $N($T, void *, void *)" NV("void", "$I $0, ptr $1, ptr $2")},
    {"frexp", REAL, "$T $N($T x, int *p) { int e; x = __gj_$A(x, &e); *p = e; return x; }"},
    {"modf", REAL, "$T $N($T x, $T *p) { $T w; x = __gj_$A(x, &w); *p = w; return x; }"},
    {"remquo", REAL, "$T $N($T x, $T y, int *p) { int q; x = __gj_$A(x, y, &q); *p = q; return x; }"},
    {"sincos sincospi", REAL, "void $N($T x, $T *p, $T *q) { $T s, c; __gj_$A(x, &s, &c); *p = s; *q = c; }"},
    {"isnan", REAL, "bool $N($T)" IR("fcmp uno $I $0, 0.0")},
    {"isinf:oeq isfinite:one finite:one", REAL, "bool $N($T)" IR("%a = call $I @llvm.fabs.$S($I $0); fcmp $A $I %a, 0x7FF0000000000000")},
    {"signbit", REAL, "bool $N($T)" IR("%a = call $I @llvm.copysign.$S($I 1.0, $I $0); fcmp olt $I %a, 0.0")},
    {"isgreater:ogt isgreaterequal:oge isless:olt islessequal:ole islessgreater:one isunordered:uno",
     "df", "bool $N($T, $T)" IR("fcmp $A $I $0, $1")},
    {"fpclassify", "df", "int $N($T x) { return isnan(x) ? 0 : isinf(x) ? 1 : x == 0 ? 2 :"
                         "fabs(x) < (sizeof x == 4 ? 0x1p-126 : 0x1p-1022) ? 3 : 4; }"},
    {"isnormal", "df", "bool $N($T x) { return fpclassify(x) == 4; }"},
    {"min max", INTEGERS, "$T $N($T, $T)" IR("call $I @llvm.$U$A.$S($I $0, $I $1)")},
    {"min:minnum max:maxnum", "fd", "$T $N($T, $T)" LLVM("$I $0, $I $1")},
    {"umin umax", "u", "$T $N($T, $T)" LLVM("$I $0, $I $1")},
    {"llmin:smin llmax:smax", "q", "$T $N($T, $T)" LLVM("$I $0, $I $1")},
    {"ullmin:umin ullmax:umax", "Q", "$T $N($T, $T)" LLVM("$I $0, $I $1")},
    {"abs", "ilq", "$T $N($T)" LLVM("$I $0, i1 false")},
    {"labs:abs llabs:abs", "l", "$T $N($T)" LLVM("$I $0, i1 false")},
    {"abs:fabs", "fd", "$T $N($T)" LLVM("$I $0")},

    /* Fast forms, rounding modes and bits */
    {"__expf:fast_exp __exp10f:fast_exp10 __logf:fast_log __log2f:fast_log2 __log10f:fast_log10 "
     "__sinf:fast_sin __cosf:fast_cos __tanf:fast_tan __tanhf:fast_tanh", "f", "$T $N($T)" NV("$I", "$I $0")},
    {"__powf:fast_pow __fdividef:fast_fdivide", "f", "$T $N($T, $T)" NV("$I", "$I $0, $I $1")},
    {"__sincosf", "f", "void $N($T x, $T *s, $T *c) { *s = __sinf(x); *c = __cosf(x); }"},
    {"fdividef", "f", "$T $N($T, $T)" IR("fdiv $I $0, $1")},
    {"__saturatef saturate", "f", "$T $N($T x) { return fmin(fmax(x, 0.f), 1.f); }"},
    {MODES("fadd") MODES("fsub") MODES("fmul") MODES("fdiv"), "f", "$T $N($T, $T)" NV_AS_IS("$I", "$I $0, $I $1")},
    {MODES("dadd") MODES("dsub") MODES("dmul") MODES("ddiv"), "d", "$T $N($T, $T)" NV_AS_IS("$I", "$I $0, $I $1")},
    {MODES("frcp") MODES("fsqrt") "__frsqrt_rn:frsqrt_rn", "f", "$T $N($T)" NV_AS_IS("$I", "$I $0")},
    {MODES("drcp") MODES("dsqrt"), "d", "$T $N($T)" NV_AS_IS("$I", "$I $0")},
    {MODES("fmaf") MODES("fmaf_ieee"), "f", "$T $N($T, $T, $T)" NV_AS_IS("$I", "$I $0, $I $1, $I $2")},
    {MODES("fma"), "d", "$T $N($T, $T, $T)" NV_AS_IS("$I", "$I $0, $I $1, $I $2")},
    {MODES("float2int"), "i", "$T $N(float)" NV_AS_IS("$I", "float $0")},
    {MODES("float2uint"), "u", "$T $N(float)" NV_AS_IS("$I", "float $0")},
    {MODES("float2ll"), "q", "$T $N(float)" NV_AS_IS("$I", "float $0")},
    {MODES("float2ull"), "Q", "$T $N(float)" NV_AS_IS("$I", "float $0")},
    {MODES("double2int"), "i", "$T $N(double)" NV_AS_IS("$I", "double $0")},
    {MODES("double2uint"), "u", "$T $N(double)" NV_AS_IS("$I", "double $0")},
    {MODES("double2ll"), "q", "$T $N(double)" NV_AS_IS("$I", "double $0")},
    {MODES("double2ull"), "Q", "$T $N(double)" NV_AS_IS("$I", "double $0")},
    {MODES("double2float"), "d", "float $N($T)" NV_AS_IS("float", "$I $0")},
    {MODES("int2float"), "i", "float $N($T)" NV_AS_IS("float", "$I $0")},
    {MODES("uint2float"), "u", "float $N($T)" NV_AS_IS("float", "$I $0")},
    {MODES("ll2float"), "q", "float $N($T)" NV_AS_IS("float", "$I $0")},
    {MODES("ull2float"), "Q", "float $N($T)" NV_AS_IS("float", "$I $0")},
    {MODES("ll2double"), "q", "double $N($T)" NV_AS_IS("double", "$I $0")},
    {MODES("ull2double"), "Q", "double $N($T)" NV_AS_IS("double", "$I $0")},
    {"__int2double_rn:int __uint2double_rn:unsigned", "", "double $N($A x) { return x; }"},
    {"__float_as_int:int __float_as_uint:unsigned", "", "$A $N(float)" IR("bitcast float $0 to i32")},
    {"__int_as_float:int __uint_as_float:unsigned", "", "float $N($A)" IR("bitcast i32 $0 to float")},
    {"__double_as_longlong", "q", "$T $N(double)" IR("bitcast double $0 to i64")},
    {"__longlong_as_double", "q", "double $N($T)" IR("bitcast i64 $0 to double")},
    {"__double2hiint:32 __double2loint:0", "", "int $N(double x) { return __double_as_longlong(x) >> $A; }"},
    {"__hiloint2double", "u", "double $N($T high, $T low) { return __longlong_as_double((size_t)high << 32 | low); }"},
    {"__popc:ctpop __builtin_popcount:ctpop", "u", "int $N($T)" LLVM("$I $0")},
    {"__popcll __builtin_popcountll", "Q", "int $N($T)" IR("%a = call i64 @llvm.ctpop.i64(i64 $0); trunc i64 %a to i32")},
    {"__clz:ctlz __builtin_clz:ctlz __builtin_ctz:cttz", "i", "int $N($T)" LLVM("$I $0, i1 false")},
    {"__clzll:ctlz __builtin_clzll:ctlz __builtin_ctzll:cttz", "q", "int $N($T)" IR("%a = call i64 @llvm.$A.i64(i64 $0, i1 false); trunc i64 %a to i32")},
    {"__ffs", "i", "int $N($T x) { return x ? __builtin_ctz(x) + 1 : 0; }"},
    {"__ffsll", "q", "int $N($T x) { return x ? __builtin_ctzll(x) + 1 : 0; }"},
    {"__brev:bitreverse", "u", "$T $N($T)" LLVM("$I $0")},
    {"__brevll:bitreverse", "Q", "$T $N($T)" LLVM("$I $0")},
    {"__mulhi:int __umulhi:unsigned", "", "$A $N($A x, $A y) { return (size_t)x * y >> 32; }"},
    {"__mul64hi", "q", "$T $N($T, $T)" HIGH_PRODUCT("sext")},
    {"__umul64hi", "Q", "$T $N($T, $T)" HIGH_PRODUCT("zext")},
    {"__mul24:int __umul24:unsigned", "", "$A $N(unsigned x, unsigned y) { return (unsigned)(($A)(x << 8) >> 8) * (($A)(y << 8) >> 8); }"},
    {"__hadd:int __uhadd:unsigned", "", "$A $N($A x, $A y) { return ((long)x + y) >> 1; }"},
    {"__rhadd:int __urhadd:unsigned", "", "$A $N($A x, $A y) { return ((long)x + y + 1) >> 1; }"},
    {"__sad:int __usad:unsigned", "", "unsigned $N($A x, $A y, unsigned z) { return abs((long)x - y) + z; }"},
    {"__byte_perm", "u", "$T $N($T, $T, $T)" IR("%a = and i32 $2, 30583; call i32 @llvm.nvvm.prmt(i32 $0, i32 $1, i32 %a)")},
    {"__funnelshift_l:fshl __funnelshift_r:fshr", "u", "$T $N($T, $T, $T)" LLVM("$I $1, $I $0, $I $2")},
    {"__funnelshift_lc", "u", "$T $N($T low, $T high, $T by) { return by < 32 ? __funnelshift_l(low, high, by) : low; }"},
    {"__funnelshift_rc", "u", "$T $N($T low, $T high, $T by) { return by < 32 ? __funnelshift_r(low, high, by) : high; }"},
    {"__dp4a", "iu", "$T $N($T x, $T y, $T sum) { for (int i = 0; i < 32; i += 8)"
                     "sum += (($T)((unsigned)x << i) >> 24) * (($T)((unsigned)y << i) >> 24); return sum; }"},

    /* Cache operators, for what one instruction can move. Each function returns where it copied to. A
     * load that may be waiting for another thread's store is volatile. */
#define CACHED ", !gj.cache !{!\\\"$A\\\"}"
#define COPIED "; getelementptr i8, ptr $0, i64 0"
#define FITS(type, p) "sizeof *(" p ") == sizeof(" type ") && _Alignof(*(" p ")) == sizeof(" type ")"
#define BY_SIZE(macro, ...) macro "(uint8_t," __VA_ARGS__ ")" macro "(uint16_t," __VA_ARGS__ ")" \
    macro "(uint32_t," __VA_ARGS__ ")" macro "(uint64_t," __VA_ARGS__ ")" macro "(uint4," __VA_ARGS__ ")"
    {"__gj_ca:ca __gj_cg:cg __gj_cv:cv", "CSuLV", "void *$N($T *, const $T *)"
     IR("%a = load volatile $I, ptr $1" CACHED "; store $I %a, ptr $0" COPIED)},
    {"__gj_cs:cs __gj_lu:lu", "CSuLV", "void *$N($T *, const $T *)" IR("%a = load $I, ptr $1" CACHED "; store $I %a, ptr $0" COPIED)},
    {"__gj_stwb:wb __gj_stcg:cg __gj_stcs:cs __gj_stwt:wt", "CSuLV", "void *$N($T *, const $T *)"
     IR("%a = load $I, ptr $1; store $I %a, ptr $0" CACHED COPIED)},
    {"__gj_load_as", "", "#define $N(T, f, p)" FITS("T", "p") "? *(__typeof__(&*(p)))f(&(T){0}, (const T *)(p)) :"},
    {"__gj_store_as", "", "#define $N(T, f, p)" FITS("T", "p") "? (void)f((T *)(p), (const T *)&__gj_value) :"},
    {"__ldca:ca __ldcg:cg __ldcv:cv __ldcs:cs __ldlu:lu", "",
     "#define $N(p) (" BY_SIZE("__gj_load_as", "__gj_$A, p") "*(volatile __typeof__(*(p)) *)(p))"},
    {"__stwb:wb __stcg:cg __stcs:cs __stwt:wt", "", "#define $N(p, x) ({ __typeof__(*(p)) __gj_value = (x);"
     BY_SIZE("__gj_store_as", "__gj_st$A, p") "(void)(*(p) = __gj_value); })"},

    /* Atomics and fences. $C is the scope that the name ends with. */
#define SCOPES(name, operation) name ":" operation " " name "_block:" operation " " name "_system:" operation " "
    {SCOPES("atomicAdd", "add") SCOPES("atomicSub", "sub") SCOPES("atomicAnd", "and") SCOPES("atomicOr", "or")
     SCOPES("atomicXor", "xor") SCOPES("atomicExch", "xchg"), INTEGERS, "$T $N($T *, $T)" IR("atomicrmw $A ptr $0, $I $1 $C monotonic")},
    {SCOPES("atomicAdd", "fadd"), "fd", "$T $N($T *, $T)" IR("atomicrmw $A ptr $0, $I $1 $C monotonic")},
    {SCOPES("atomicExch", "-"), "f", "$T $N($T *p, $T x) { return __int_as_float($N((int *)p, __float_as_int(x))); }"},
    {SCOPES("atomicMin", "min") SCOPES("atomicMax", "max"), "ilq", "$T $N($T *, $T)" IR("atomicrmw $A ptr $0, $I $1 $C monotonic")},
    {SCOPES("atomicMin", "umin") SCOPES("atomicMax", "umax"), "uLQ", "$T $N($T *, $T)" IR("atomicrmw $A ptr $0, $I $1 $C monotonic")},
    {"atomicInc:load.inc.32 atomicDec:load.dec.32 atomicInc_block:inc.gen.i.cta.i32 atomicDec_block:dec.gen.i.cta.i32 "
     "atomicInc_system:inc.gen.i.sys.i32 atomicDec_system:dec.gen.i.sys.i32", "u",
     "$T $N($T *, $T)" IR("call i32 @llvm.nvvm.atomic.$A.p0(ptr $0, i32 $1)")},
    {SCOPES("atomicCAS", "-"), INTEGERS "S", "$T $N($T *, $T, $T)"
     IR("%a = cmpxchg ptr $0, $I $1, $I $2 $C monotonic monotonic; extractvalue {$I, i1} %a, 0")},
    {"__threadfence:gl __threadfence_block:cta __threadfence_system:sys", "", "void $N(void)" IR(WARP("void", "membar.$A", ""))},

    /* Barriers and warps */
    {"__syncthreads", "", "void $N(void)" IR(WARP("void", "barrier0", ""))},
    {"__syncthreads_count:popc __syncthreads_and:and __syncthreads_or:or", "", "int $N(int)" IR(WARP("i32", "barrier0.$A", "i32 $0"))},
    {"__syncwarp", "", "void $N(unsigned = -1)" IR(WARP("void", "bar.warp.sync", "i32 $0"))},
    {"__activemask", "", "unsigned $N(void)" IR("call i32 asm sideeffect \\\"activemask.b32 $$0$;\\\", \\\"=r\\\"() convergent")},
    {"__gj_idx:idx __gj_up:up __gj_down:down __gj_bfly:bfly", "i", "$T $N(unsigned, $T, int, int)"
     IR(WARP("i32", "shfl.sync.$A.i32", "i32 $0, i32 $1, i32 $2, i32 $3"))},
#define SHUFFLES "__shfl_sync:idx __shfl_up_sync:up __shfl_down_sync:down __shfl_xor_sync:bfly"
    {SHUFFLES, INTEGERS "fdhbHB", "$T $N(unsigned mask, $T x, int lane, int width = 32) {"
     "    union { $T whole; int words[2]; } u = {x};"
     "    int clamp = (32 - width) << 8 | (sizeof \"$A\" == sizeof \"up\" ? 0 : 31);"
     "    u.words[0] = __gj_$A(mask, u.words[0], lane, clamp);"
     "    if (sizeof x == 8) u.words[1] = __gj_$A(mask, u.words[1], lane, clamp);"
     "    return u.whole; }"},
    {"__all_sync:all __any_sync:any __uni_sync:uni", "", "int $N(unsigned, bool)"
     IR("%a = " WARP("i1", "vote.$A.sync", "i32 $0, i1 $1") "; zext i1 %a to i32")},
    {"__ballot_sync", "", "unsigned $N(unsigned, bool)" IR(WARP("i32", "vote.ballot.sync", "i32 $0, i1 $1"))},
    {"__shfl __shfl_up __shfl_down __shfl_xor", INTEGERS "fd", "$T $N($T x, int lane, int width = 32) { return $N_sync(__activemask(), x, lane, width); }"},
    {"__all __any __ballot", "", "unsigned $N(bool x) { return $N_sync(__activemask(), x); }"},
    {"__match_any_sync", INTEGERS, "unsigned $N(unsigned, $T)" IR(WARP("i32", "match.any.sync.$S", "i32 $0, $I $1"))},
    {"__match_all_sync", INTEGERS, "unsigned $N(unsigned, $T, int *)"
     IR("%a = " WARP("{i32, i1}", "match.all.sync.$Sp", "i32 $0, $I $1") "; %b = extractvalue {i32, i1} %a, 1;"
        " %c = zext i1 %b to i32; store i32 %c, ptr $2; extractvalue {i32, i1} %a, 0")},
    {"__match_any_sync", "fd", "unsigned $N(unsigned mask, $T x) { return $N(mask, __double_as_longlong(x)); }"},
    {"__match_all_sync", "fd", "unsigned $N(unsigned mask, $T x, int *all) { return $N(mask, __double_as_longlong(x), all); }"},
    {"__reduce_add_sync:add __reduce_min_sync:min __reduce_max_sync:max", "i", "$T $N(unsigned, $T)" IR(WARP("i32", "redux.sync.$A", "i32 $1, i32 $0"))},
    {"__reduce_add_sync:add __reduce_min_sync:umin __reduce_max_sync:umax __reduce_and_sync:and "
     "__reduce_or_sync:or __reduce_xor_sync:xor", "u", "$T $N(unsigned, $T)" IR(WARP("i32", "redux.sync.$A", "i32 $1, i32 $0"))},
    {"clock64 clock", "", "long long $N(void)" IR(WARP("i64", "read.ptx.sreg.clock64", ""))},
    {"__nanosleep", "", "void $N(unsigned)" IR("call void asm sideeffect \\\"nanosleep.u32 $$0$;\\\", \\\"r\\\"(i32 $0)")},

    /* Tensor cores; see fragment.c. */
    {"wmma_matrix_a:'a' wmma_matrix_b:'b' wmma_accumulator:'c' wmma_row_major:0 wmma_col_major:1 "
     "wmma_mem_row_major:0 wmma_mem_col_major:1", "", "enum { $N = $A };"},
    {"wmma_fill_fragment wmma_load_matrix_sync wmma_mma_sync wmma_store_matrix_sync", "", "void $N();"},
    {"wmma_num_elements", "", "#define $N(fragment) ((int)(sizeof (fragment).x / sizeof *(fragment).x))"},
    {"__gj_fill", "fhb", "void $N($T *x, int count, $T value) { for (int i = 0; i < count; i++) x[i] = value; }"},

    /* The C library. After its own parameters, a variadic function gets the others packed, their
     * size, and a mask of the eight-byte words that are strings. */
    {"printf", "", "int $N(const char *, ...)" IR("call i32 @vprintf(ptr $0, ptr $1)")},
    {"gj_throw", "", "void $N(const char *, ...)" IR("call void @gj_throw(ptr $0, ptr $1, i32 $2, i64 $3)")},
    {"puts", "", "int $N(const char *text) { return printf(\"%s\\n\", text); }"},
    {"putchar", "", "int $N(int c) { printf(\"%c\", c); return c; }"},
    {"__gj_assert", "", "void $N(const char *, const char *, int, const char *)"
     IR("call void @__assert_fail(ptr $0, ptr $1, i32 $2, ptr $3)")},
    {"__trap __builtin_trap __builtin_unreachable __brkpt abort", "", "void $N(void)" IR("call void @llvm.trap()")},
    {"malloc", "", "void *$N(size_t)" IR("call ptr @malloc(i64 $0)")},
    {"free", "", "void $N(void *)" IR("call void @free(ptr $0)")},
    {"calloc", "", "void *$N(size_t n, size_t size) { void *p = __umul64hi(n, size) ? 0 : malloc(n * size);"
                   "return p ? memset(p, 0, n * size) : p; }"},
    {"memcpy memmove __builtin_memcpy:memcpy", "", "void *$N(void *, const void *, size_t)"
     IR("call void @llvm.$A.p0.p0.i64(ptr $0, ptr $1, i64 $2, i1 false); getelementptr i8, ptr $0, i64 0")},
    {"memset __builtin_memset", "", "void *$N(void *, unsigned char, size_t)"
     IR("call void @llvm.memset.p0.i64(ptr $0, i8 $1, i64 $2, i1 false); getelementptr i8, ptr $0, i64 0")},
    {"memcmp", "", "int $N(const void *p, const void *q, size_t n) { const uint8_t *a = p, *b = q;"
                   "for (; n; n--, a++, b++) if (*a != *b) return *a - *b; return 0; }"},
    {"strlen", "", "size_t $N(const char *s) { size_t n = 0; while (s[n]) n++; return n; }"},
    {"strncmp", "", "int $N(const char *a, const char *b, size_t n) { for (; n && *a && *a == *b; n--) a++, b++;"
                    "return n ? (uint8_t)*a - (uint8_t)*b : 0; }"},
    {"strcmp", "", "int $N(const char *a, const char *b) { return strncmp(a, b, -1); }"},
    {"strcpy", "", "char *$N(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }"},
    {"__gj_varargs", "", "char *$N(void)" IR("getelementptr i8, ptr %.varargs, i64 0")},
    {"__gj_next_vararg", "", "void *$N(char **at, size_t size, size_t align) {"
                             "*at += (-(size_t)*at & (align - 1)) + size; return *at - size; }"},
};
/* clang-format on */

const BuiltinRow *builtin_rows(size_t *count) {
    *count = COUNT_OF(builtin_table);
    return builtin_table;
}
