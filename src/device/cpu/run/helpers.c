/* Host functions for what is too rare to be worth generating code for. Where the name is that of a
 * __nv_ function, so is the meaning. */
#include "cpu.h"

#include <fenv.h>
#include <float.h>

INTERNAL_DATA Libm libm;

static const char *libm_lacks;

static void bind_libm(void) {
#define IN_LIBM(name) \
    { #name, offsetof(Libm, name) }
    static const Binding bindings[] = {
        IN_LIBM(exp),        IN_LIBM(log),  IN_LIBM(sin),  IN_LIBM(cos),   IN_LIBM(sqrt),
        IN_LIBM(cbrt),       IN_LIBM(erf),  IN_LIBM(erfc), IN_LIBM(fmod),  IN_LIBM(pow),
        IN_LIBM(round),      IN_LIBM(jn),   IN_LIBM(yn),   IN_LIBM(sqrtl), IN_LIBM(fma),
        IN_LIBM(fesetround), IN_LIBM(ilogb)};
    void *library = open_library(MATHS_LIBRARY, BINDS_LAZILY);
    libm_lacks = library ? bind_symbols(library, bindings, COUNT_OF(bindings), &libm) : "anything";
}

gj_status load_libm(void) {
    static Once once = NOT_YET_RUN;
    run_once(&once, bind_libm);
    return libm_lacks ? fail(GJ_ERROR_UNAVAILABLE, "cannot load %s from " MATHS_LIBRARY, libm_lacks)
                      : GJ_OK;
}

/* Rounding modes. The volatile operands keep the arithmetic between the two changes of mode. */

static void set_rounding(int mode) {
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    libm.fesetround(modes[mode]);
}

static double apply(Rounded operation, double x, double y, double z) {
    switch (operation) {
    case ROUNDED_ADD: return x + y;
    case ROUNDED_SUB: return x - y;
    case ROUNDED_MUL: return x * y;
    case ROUNDED_DIV: return x / y;
    case ROUNDED_RCP: return 1 / x;
    case ROUNDED_SQRT: return libm.sqrt(x);
    case ROUNDED_FMA: return libm.fma(x, y, z);
    default: return x;
    }
}

/* Rounding twice in one direction is the same as rounding once. */
static double round_float(int mode, int to_single, int operation, double x, double y, double z) {
    volatile double operands[] = {x, y, z}, result;
    set_rounding(mode);
    result = apply((Rounded)operation, operands[0], operands[1], operands[2]);
    if (to_single) result = (float)result;
    set_rounding(0);
    return result;
}

/* Both halves are exact, so their sum is rounded once. */
static double round_integer(int mode, int to_single, int is_signed, uint64_t x) {
    double high = is_signed ? (double)(int32_t)(x >> 32) : (double)(uint32_t)(x >> 32);
    return round_float(mode, to_single, ROUNDED_ADD, high * 0x1p32, (uint32_t)x, 0);
}

static uint32_t to_half(double x) { return narrow_float(x, HALF_FRACTION_BITS); }

/* LLVM calls these for IR's bfloat, which comes back in the low bits of a float's register. */
static float double_to_bfloat(double x) {
    float result = 0;
    memcpy(&result, &(uint32_t){narrow_float(x, BFLOAT_FRACTION_BITS)}, sizeof result);
    return result;
}
static float float_to_bfloat(float x) { return double_to_bfloat(x); }

/* Integers and bits */

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

static int32_t host_mulhi(int32_t x, int32_t y) { return (int32_t)((int64_t)x * y >> 32); }
static uint32_t host_umulhi(uint32_t x, uint32_t y) { return (uint32_t)((uint64_t)x * y >> 32); }
static int64_t host_mul64hi(int64_t x, int64_t y) { return (int64_t)((Wide)x * y >> 64); }
static uint64_t host_umul64hi(uint64_t x, uint64_t y) {
    return (uint64_t)((UnsignedWide)x * y >> 64);
}
static int32_t host_hadd(int32_t x, int32_t y) { return (int32_t)(((int64_t)x + y) >> 1); }
static int32_t host_rhadd(int32_t x, int32_t y) { return (int32_t)(((int64_t)x + y + 1) >> 1); }
static uint32_t host_uhadd(uint32_t x, uint32_t y) { return (uint32_t)(((uint64_t)x + y) >> 1); }
static uint32_t host_urhadd(uint32_t x, uint32_t y) {
    return (uint32_t)(((uint64_t)x + y + 1) >> 1);
}
static uint32_t host_usad(uint32_t x, uint32_t y, uint32_t z) {
    return (x > y ? x - y : y - x) + z;
}
static uint32_t host_sad(uint32_t x, uint32_t y, uint32_t z) {
    return host_usad(x ^ 1U << 31, y ^ 1U << 31, z);
}
static int host_ffs(int x) { return __builtin_ffs(x); }
static int host_ffsll(long long x) { return __builtin_ffsll(x); }

/* The top bit of a selector spreads the sign of the byte that it chooses. */
static uint32_t host_prmt(uint32_t x, uint32_t y, uint32_t selectors) {
    uint32_t result = 0;
    for (int i = 0; i < 4; i++, selectors >>= 4) {
        uint32_t byte = (uint32_t)(((uint64_t)y << 32 | x) >> (selectors & 7) * 8) & 0xFF;
        result |= (selectors & 8 ? (byte >> 7) * 0xFF : byte) << i * 8;
    }
    return result;
}

static uint32_t host_byte_perm(uint32_t x, uint32_t y, uint32_t selectors) {
    return host_prmt(x, y, selectors & 0x7777);
}

typedef union DoubleBits {
    double real;
    uint64_t bits;
} DoubleBits;

static uint32_t low_word(double x) { return (uint32_t)(DoubleBits){x}.bits; }
static uint32_t high_word(double x) { return (uint32_t)((DoubleBits){x}.bits >> 32); }
static double from_words(uint32_t high, uint32_t low) {
    return (DoubleBits){.bits = (uint64_t)high << 32 | low}.real;
}
static double host_rcp64h(double x) {
    return from_words(high_word(1 / from_words(high_word(x), 0)), 0);
}
static int host_signbit(double x) { return (int)(high_word(x) >> 31); }
static int host_finite(double x) { return (high_word(x) >> 20 & 0x7FF) != 0x7FF; }
static int host_isinf(double x) { return x > DBL_MAX || x < -DBL_MAX; }
static int host_isnan(double x) { return !host_finite(x) && !host_isinf(x); }

/* The rest */

static uint32_t step_atomically(uint32_t *address, uint32_t limit, bool up) {
    uint32_t old = __atomic_load_n(address, __ATOMIC_RELAXED), next;
    do next = up ? (old >= limit ? 0 : old + 1) : (!old || old > limit ? limit : old - 1);
    while (!__atomic_compare_exchange_n(address, &old, next, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED));
    return old;
}

static uint32_t atomic_inc(uint32_t *address, uint32_t limit) {
    return step_atomically(address, limit, true);
}
static uint32_t atomic_dec(uint32_t *address, uint32_t limit) {
    return step_atomically(address, limit, false);
}

/* Without a signature, a helper is not a __nv_ function. */
static const Helper helpers[] = {
    HELPER("malloc", NULL, heap_alloc),
    HELPER("free", NULL, heap_free),
    HELPER("use_memory", NULL, use_host_memory),
    HELPER("vprintf", NULL, device_printf),
    HELPER("clock", NULL, nanoseconds_now),
    HELPER("find_texture", NULL, find_texture),
    HELPER("sample", NULL, sample_texture),
    HELPER("fetch", NULL, fetch_texel),
    HELPER("surface", NULL, use_surface),
    HELPER("atomic_inc", NULL, atomic_inc),
    HELPER("atomic_dec", NULL, atomic_dec),
    HELPER("round_float", NULL, round_float),
    HELPER("round_integer", NULL, round_integer),
    HELPER("to_half", NULL, to_half),
    HELPER("__truncsfbf2", NULL, float_to_bfloat),
    HELPER("__truncdfbf2", NULL, double_to_bfloat),
    HELPER("mulhi", "iii", host_mulhi),
    HELPER("umulhi", "iii", host_umulhi),
    HELPER("mul64hi", "lll", host_mul64hi),
    HELPER("umul64hi", "lll", host_umul64hi),
    HELPER("hadd", "iii", host_hadd),
    HELPER("rhadd", "iii", host_rhadd),
    HELPER("uhadd", "iii", host_uhadd),
    HELPER("urhadd", "iii", host_urhadd),
    HELPER("sad", "iiii", host_sad),
    HELPER("usad", "iiii", host_usad),
    HELPER("ffs", "ii", host_ffs),
    HELPER("ffsll", "il", host_ffsll),
    HELPER("prmt", "iiii", host_prmt),
    HELPER("byte_perm", "iiii", host_byte_perm),
    HELPER("double2loint", "id", low_word),
    HELPER("double2hiint", "id", high_word),
    HELPER("hiloint2double", "dii", from_words),
    HELPER("rcp64h", "dd", host_rcp64h),
    HELPER("signbit", "id", host_signbit),
    HELPER("finite", "id", host_finite),
    HELPER("isinf", "id", host_isinf),
    HELPER("isnan", "id", host_isnan),
};

const Helper *helper_at(size_t index) {
    size_t count = 0;
    const Helper *special = special_functions(&count);
    if (index < COUNT_OF(helpers)) return &helpers[index];
    return index - COUNT_OF(helpers) < count ? &special[index - COUNT_OF(helpers)] : NULL;
}
