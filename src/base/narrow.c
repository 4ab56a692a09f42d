/* Conversions that the host lacks, or does in another way than a GPU. */
#include "base.h"

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023, DOUBLE_TOP = 2047 };

/* In one step; going through float would round twice. */
uint16_t narrow_float(double value, int fraction_bits) {
    const uint64_t one = (uint64_t)1 << DOUBLE_FRACTION_BITS;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    int top = (1 << (15 - fraction_bits)) - 1; /* the exponent of infinity */
    int exponent = (int)(bits >> DOUBLE_FRACTION_BITS & DOUBLE_TOP);
    uint64_t sign = bits >> 63 << 15, fraction = bits & (one - 1);
    if (exponent == DOUBLE_TOP && fraction) return 0x7FFF;

    exponent += top / 2 - DOUBLE_BIAS;
    if (exponent >= top) return (uint16_t)(sign | (uint64_t)top << fraction_bits);
    int dropped = DOUBLE_FRACTION_BITS - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > DOUBLE_FRACTION_BITS + 1) return (uint16_t)sign;

    /* Ties go to even. The leading one, and any carry, add to the exponent. */
    uint64_t whole = one | fraction, half = (uint64_t)1 << (dropped - 1);
    uint64_t rounded = (whole + half - 1 + (whole >> dropped & 1)) >> dropped;
    return (uint16_t)(sign |
                      (((uint64_t)(exponent < 1 ? 0 : exponent - 1) << fraction_bits) + rounded));
}

double widen_float(uint16_t bits, int fraction_bits) {
    int one = 1 << fraction_bits, top = (1 << (15 - fraction_bits)) - 1;
    int exponent = bits >> fraction_bits & top, fraction = bits & (one - 1);
    int power = (exponent ? exponent : 1) - top / 2 - fraction_bits;
    double unit = 0;
    memcpy(&unit, &(uint64_t){(uint64_t)(power + DOUBLE_BIAS) << DOUBLE_FRACTION_BITS},
           sizeof unit);
    double size = exponent < top ? unit * (exponent ? one + fraction : fraction)
                  : fraction     ? __builtin_nan("")
                                 : __builtin_inf();
    return bits >> 15 ? -size : size;
}

uint64_t real_to_integer(double real, bool is_double, unsigned bits, bool is_signed) {
    uint64_t top = (uint64_t)1 << (bits - 1), most = is_signed ? top - 1 : top - 1 + top;
    double limit = (double)top * (is_signed ? 1 : 2);
    if (real != real) return nan_gives_top_bit(is_double, bits) ? top : 0;
    if (real >= limit) return most;
    if (real >= 0) return (uint64_t)real;
    if (!is_signed) return 0;
    return real <= -limit ? ~most : (uint64_t)(int64_t)real;
}
