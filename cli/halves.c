/* half and bfloat16 on the host. Both have a sign, an exponent and a fraction in 16 bits. */
#include "cc/include/gj_stubs.h"

#include <math.h>

static int top_exponent(int fraction_bits) { return (1 << (15 - fraction_bits)) - 1; }

unsigned short gj_cc_narrow(double value, int fraction_bits) {
    int top = top_exponent(fraction_bits), lowest = 1 - top / 2;
    if (isnan(value)) return 0x7FFF;
    int power = fabs(value) < ldexp(1, lowest) ? lowest : isinf(value) ? top : ilogb(value);
    /* The leading one, and any carry from rounding, add to the exponent. */
    double bits =
        ldexp(power - lowest, fraction_bits) + nearbyint(ldexp(fabs(value), fraction_bits - power));
    return (unsigned short)((signbit(value) ? 0x8000 : 0) | (int)fmin(bits, top << fraction_bits));
}

float gj_cc_widen(unsigned short bits, int fraction_bits) {
    int top = top_exponent(fraction_bits), one = 1 << fraction_bits,
        exponent = bits >> fraction_bits & top, fraction = bits & (one - 1);
    float size = exponent < top ? ldexpf((float)(exponent ? one + fraction : fraction),
                                         (exponent ? exponent : 1) - top / 2 - fraction_bits)
                 : fraction     ? NAN
                                : INFINITY;
    return bits >> 15 ? -size : size;
}
