// CUDA's fast forms, rounding modes, and functions on bits.

float __expf(float) NV(fast_expf);
float __exp10f(float) NV(fast_exp10f);
float __logf(float) NV(fast_logf);
float __log2f(float) NV(fast_log2f);
float __log10f(float) NV(fast_log10f);
float __sinf(float) NV(fast_sinf);
float __cosf(float) NV(fast_cosf);
float __tanf(float) NV(fast_tanf);
float __tanhf(float) NV(fast_tanhf);
float __powf(float, float) NV(fast_powf);
float __fdividef(float, float) NV(fast_fdividef);
void __sincosf(float x, float *s, float *c) { *s = __sinf(x); *c = __cosf(x); }
float fdividef(float, float) IR("fdiv float $0, $1");
float __saturatef(float x) { return fmin(fmax(x, 0.f), 1.f); }
EXTRA float saturate(float x) { return __saturatef(x); }

// To the nearest, towards zero, down and up. libdevice's name has nv_ after the two underscores.
#define IN_LIBDEVICE __attribute__((gj_libdevice))
#define ROUNDED_1(name, R, T) R name(T) IN_LIBDEVICE;
#define ROUNDED_2(name, T) T name(T, T) IN_LIBDEVICE;
#define ROUNDED_3(name, T) T name(T, T, T) IN_LIBDEVICE;

ROUNDED_2(__fadd_rn, float) ROUNDED_2(__fadd_rz, float) ROUNDED_2(__fadd_rd, float)
ROUNDED_2(__fadd_ru, float)
ROUNDED_2(__fsub_rn, float) ROUNDED_2(__fsub_rz, float) ROUNDED_2(__fsub_rd, float)
ROUNDED_2(__fsub_ru, float)
ROUNDED_2(__fmul_rn, float) ROUNDED_2(__fmul_rz, float) ROUNDED_2(__fmul_rd, float)
ROUNDED_2(__fmul_ru, float)
ROUNDED_2(__fdiv_rn, float) ROUNDED_2(__fdiv_rz, float) ROUNDED_2(__fdiv_rd, float)
ROUNDED_2(__fdiv_ru, float)
ROUNDED_2(__dadd_rn, double) ROUNDED_2(__dadd_rz, double) ROUNDED_2(__dadd_rd, double)
ROUNDED_2(__dadd_ru, double)
ROUNDED_2(__dsub_rn, double) ROUNDED_2(__dsub_rz, double) ROUNDED_2(__dsub_rd, double)
ROUNDED_2(__dsub_ru, double)
ROUNDED_2(__dmul_rn, double) ROUNDED_2(__dmul_rz, double) ROUNDED_2(__dmul_rd, double)
ROUNDED_2(__dmul_ru, double)
ROUNDED_2(__ddiv_rn, double) ROUNDED_2(__ddiv_rz, double) ROUNDED_2(__ddiv_rd, double)
ROUNDED_2(__ddiv_ru, double)
ROUNDED_1(__frcp_rn, float, float) ROUNDED_1(__frcp_rz, float, float) ROUNDED_1(__frcp_rd, float, float)
ROUNDED_1(__frcp_ru, float, float)
ROUNDED_1(__fsqrt_rn, float, float) ROUNDED_1(__fsqrt_rz, float, float) ROUNDED_1(__fsqrt_rd, float, float)
ROUNDED_1(__fsqrt_ru, float, float)
ROUNDED_1(__drcp_rn, double, double) ROUNDED_1(__drcp_rz, double, double) ROUNDED_1(__drcp_rd, double, double)
ROUNDED_1(__drcp_ru, double, double)
ROUNDED_1(__dsqrt_rn, double, double) ROUNDED_1(__dsqrt_rz, double, double)
ROUNDED_1(__dsqrt_rd, double, double) ROUNDED_1(__dsqrt_ru, double, double)
ROUNDED_1(__frsqrt_rn, float, float)
ROUNDED_3(__fmaf_rn, float) ROUNDED_3(__fmaf_rz, float) ROUNDED_3(__fmaf_rd, float)
ROUNDED_3(__fmaf_ru, float)
ROUNDED_3(__fmaf_ieee_rn, float) ROUNDED_3(__fmaf_ieee_rz, float) ROUNDED_3(__fmaf_ieee_rd, float)
ROUNDED_3(__fmaf_ieee_ru, float)
ROUNDED_3(__fma_rn, double) ROUNDED_3(__fma_rz, double) ROUNDED_3(__fma_rd, double)
ROUNDED_3(__fma_ru, double)

ROUNDED_1(__float2int_rn, int, float) ROUNDED_1(__float2int_rz, int, float)
ROUNDED_1(__float2int_rd, int, float) ROUNDED_1(__float2int_ru, int, float)
ROUNDED_1(__float2uint_rn, unsigned, float) ROUNDED_1(__float2uint_rz, unsigned, float)
ROUNDED_1(__float2uint_rd, unsigned, float) ROUNDED_1(__float2uint_ru, unsigned, float)
ROUNDED_1(__float2ll_rn, long long, float) ROUNDED_1(__float2ll_rz, long long, float)
ROUNDED_1(__float2ll_rd, long long, float) ROUNDED_1(__float2ll_ru, long long, float)
ROUNDED_1(__float2ull_rn, unsigned long long, float) ROUNDED_1(__float2ull_rz, unsigned long long, float)
ROUNDED_1(__float2ull_rd, unsigned long long, float) ROUNDED_1(__float2ull_ru, unsigned long long, float)
ROUNDED_1(__double2int_rn, int, double) ROUNDED_1(__double2int_rz, int, double)
ROUNDED_1(__double2int_rd, int, double) ROUNDED_1(__double2int_ru, int, double)
ROUNDED_1(__double2uint_rn, unsigned, double) ROUNDED_1(__double2uint_rz, unsigned, double)
ROUNDED_1(__double2uint_rd, unsigned, double) ROUNDED_1(__double2uint_ru, unsigned, double)
ROUNDED_1(__double2ll_rn, long long, double) ROUNDED_1(__double2ll_rz, long long, double)
ROUNDED_1(__double2ll_rd, long long, double) ROUNDED_1(__double2ll_ru, long long, double)
ROUNDED_1(__double2ull_rn, unsigned long long, double) ROUNDED_1(__double2ull_rz, unsigned long long, double)
ROUNDED_1(__double2ull_rd, unsigned long long, double) ROUNDED_1(__double2ull_ru, unsigned long long, double)
ROUNDED_1(__double2float_rn, float, double) ROUNDED_1(__double2float_rz, float, double)
ROUNDED_1(__double2float_rd, float, double) ROUNDED_1(__double2float_ru, float, double)
ROUNDED_1(__int2float_rn, float, int) ROUNDED_1(__int2float_rz, float, int)
ROUNDED_1(__int2float_rd, float, int) ROUNDED_1(__int2float_ru, float, int)
ROUNDED_1(__uint2float_rn, float, unsigned) ROUNDED_1(__uint2float_rz, float, unsigned)
ROUNDED_1(__uint2float_rd, float, unsigned) ROUNDED_1(__uint2float_ru, float, unsigned)
ROUNDED_1(__ll2float_rn, float, long long) ROUNDED_1(__ll2float_rz, float, long long)
ROUNDED_1(__ll2float_rd, float, long long) ROUNDED_1(__ll2float_ru, float, long long)
ROUNDED_1(__ull2float_rn, float, unsigned long long) ROUNDED_1(__ull2float_rz, float, unsigned long long)
ROUNDED_1(__ull2float_rd, float, unsigned long long) ROUNDED_1(__ull2float_ru, float, unsigned long long)
ROUNDED_1(__ll2double_rn, double, long long) ROUNDED_1(__ll2double_rz, double, long long)
ROUNDED_1(__ll2double_rd, double, long long) ROUNDED_1(__ll2double_ru, double, long long)
ROUNDED_1(__ull2double_rn, double, unsigned long long) ROUNDED_1(__ull2double_rz, double, unsigned long long)
ROUNDED_1(__ull2double_rd, double, unsigned long long) ROUNDED_1(__ull2double_ru, double, unsigned long long)
double __int2double_rn(int x) { return x; }
double __uint2double_rn(unsigned x) { return x; }

// The same bits as another type
int __float_as_int(float) IR("bitcast float $0 to i32");
unsigned __float_as_uint(float) IR("bitcast float $0 to i32");
float __int_as_float(int) IR("bitcast i32 $0 to float");
float __uint_as_float(unsigned) IR("bitcast i32 $0 to float");
long long __double_as_longlong(double) IR("bitcast double $0 to i64");
double __longlong_as_double(long long) IR("bitcast i64 $0 to double");
int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
int __double2loint(double x) { return __double_as_longlong(x); }
double __hiloint2double(unsigned high, unsigned low) { return __longlong_as_double((size_t)high << 32 | low); }

// Counting and moving bits
#define ONES_64(name) \
    int name(unsigned long long) \
        IR("declare i64 @llvm.ctpop.i64(i64)", "%a = call i64 @llvm.ctpop.i64(i64 $0)", "trunc i64 %a to i32");
#define ZEROS_32(name, op) \
    int name(int) IR("declare i32 @llvm." #op ".i32(i32, i1)", "call i32 @llvm." #op ".i32(i32 $0, i1 false)");
#define ZEROS_64(name, op) \
    int name(long long) IR("declare i64 @llvm." #op ".i64(i64, i1)", \
                           "%a = call i64 @llvm." #op ".i64(i64 $0, i1 false)", "trunc i64 %a to i32");
int __popc(unsigned) IS("llvm.ctpop.*");
int __builtin_popcount(unsigned) IS("llvm.ctpop.*");
ONES_64(__popcll) ONES_64(__builtin_popcountll)
ZEROS_32(__clz, ctlz) ZEROS_32(__builtin_clz, ctlz) ZEROS_32(__builtin_ctz, cttz)
ZEROS_64(__clzll, ctlz) ZEROS_64(__builtin_clzll, ctlz) ZEROS_64(__builtin_ctzll, cttz)
int __ffs(int x) { return x ? __builtin_ctz(x) + 1 : 0; }
int __ffsll(long long x) { return x ? __builtin_ctzll(x) + 1 : 0; }
unsigned __brev(unsigned) IS("llvm.bitreverse.*");
unsigned long long __brevll(unsigned long long) IS("llvm.bitreverse.*");
unsigned __byte_perm(unsigned, unsigned, unsigned)
    IR("declare i32 @llvm.nvvm.prmt(i32, i32, i32)", "%a = and i32 $2, 30583",
       "call i32 @llvm.nvvm.prmt(i32 $0, i32 $1, i32 %a)");

#define FUNNEL(name, op) \
    unsigned name(unsigned, unsigned, unsigned) \
        IR("declare i32 @llvm." #op ".i32(i32, i32, i32)", "call i32 @llvm." #op ".i32(i32 $1, i32 $0, i32 $2)");
FUNNEL(__funnelshift_l, fshl) FUNNEL(__funnelshift_r, fshr)
unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) {
    return by < 32 ? __funnelshift_l(low, high, by) : low;
}
unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) {
    return by < 32 ? __funnelshift_r(low, high, by) : high;
}

// Integer arithmetic
#define HIGH_32(name, T) T name(T x, T y) { return (size_t)x * y >> 32; }
#define HIGH_64(name, T, extend) \
    T name(T, T) IR("%a = " #extend " i64 $0 to i128", "%b = " #extend " i64 $1 to i128", \
                    "%c = mul i128 %a, %b", "%d = lshr i128 %c, 64", "trunc i128 %d to i64");
#define MUL_24(name, T) T name(unsigned x, unsigned y) { return (unsigned)((T)(x << 8) >> 8) * ((T)(y << 8) >> 8); }
#define AVERAGE(name, T, bias) T name(T x, T y) { return ((long)x + y + bias) >> 1; }
#define DISTANCE(name, T) unsigned name(T x, T y, unsigned z) { return abs((long)x - y) + z; }
#define DOT_4(name, T) \
    T name(T x, T y, T sum) { \
        for (int i = 0; i < 32; i += 8) sum += ((T)((unsigned)x << i) >> 24) * ((T)((unsigned)y << i) >> 24); \
        return sum; \
    }
HIGH_32(__mulhi, int) HIGH_32(__umulhi, unsigned)
HIGH_64(__mul64hi, long long, sext) HIGH_64(__umul64hi, unsigned long long, zext)
MUL_24(__mul24, int) MUL_24(__umul24, unsigned)
AVERAGE(__hadd, int, 0) AVERAGE(__uhadd, unsigned, 0) AVERAGE(__rhadd, int, 1) AVERAGE(__urhadd, unsigned, 1)
DISTANCE(__sad, int) DISTANCE(__usad, unsigned)
DOT_4(__dp4a, int) DOT_4(__dp4a, unsigned)

// Behind __ldcg and its kin. Each copies, and returns where to. A load that may be waiting for another
// thread's store is volatile.
#define EACH_WIDTH(F, ...) \
    F(unsigned char, "i8", __VA_ARGS__) F(unsigned short, "i16", __VA_ARGS__) F(unsigned, "i32", __VA_ARGS__) \
    F(unsigned long, "i64", __VA_ARGS__) F(uint4, "<4 x i32>", __VA_ARGS__)
#define CACHED(how) ", !gj.cache !{!\"" #how "\"}"
#define CACHED_LOAD(T, ir, name, how, kind) \
    void *name(T *, const T *) IR("%a = load " kind ir ", ptr $1" CACHED(how), "store " ir " %a, ptr $0", \
                                  "getelementptr i8, ptr $0, i64 0");
#define CACHED_STORE(T, ir, name, how) \
    void *name(T *, const T *) IR("%a = load " ir ", ptr $1", "store " ir " %a, ptr $0" CACHED(how), \
                                  "getelementptr i8, ptr $0, i64 0");
FOR(__gj_ldca, EACH_WIDTH, CACHED_LOAD, ca, "volatile ")
FOR(__gj_ldcg, EACH_WIDTH, CACHED_LOAD, cg, "volatile ")
FOR(__gj_ldcv, EACH_WIDTH, CACHED_LOAD, cv, "volatile ")
FOR(__gj_ldcs, EACH_WIDTH, CACHED_LOAD, cs, "")
FOR(__gj_ldlu, EACH_WIDTH, CACHED_LOAD, lu, "")
FOR(__gj_stwb, EACH_WIDTH, CACHED_STORE, wb) FOR(__gj_stcg, EACH_WIDTH, CACHED_STORE, cg)
FOR(__gj_stcs, EACH_WIDTH, CACHED_STORE, cs) FOR(__gj_stwt, EACH_WIDTH, CACHED_STORE, wt)

// Time
long long clock64(void) IS("llvm.nvvm.read.ptx.sreg.clock64");
long clock(void) IS("llvm.nvvm.read.ptx.sreg.clock64");
void __nanosleep(unsigned) IR("call void asm sideeffect \"nanosleep.u32 $$0;\", \"r\"(i32 $0)");

// The position of a mask's set bit number `offset`, counting from `base` upward, or downward if negative.
unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (!offset) return mask >> base & 1 ? base : ~0U;
    for (int step = offset < 0 ? -1 : 1; base < 32; base += step)
        if (mask >> base & 1 && !(offset -= step)) return base;
    return ~0U;
}
