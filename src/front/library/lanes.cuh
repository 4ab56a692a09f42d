// The SIMD functions, which work on the two halves or the four bytes of a word.

#define EACH_LANE(T, step) \
    unsigned result = 0; \
    constexpr int bits = 8 * sizeof(T), most = (T)-1 < 0 ? (1 << bits - 1) - 1 : (1 << bits) - 1; \
    for (int at = 0; at < 32; at += bits) { \
        int a = (T)(x >> at), b = (T)(y >> at); \
        result += step; \
    } \
    return result;
#define LANES(name, T, ...) unsigned name(unsigned x, unsigned y) { EACH_LANE(T, ((__VA_ARGS__) & ~(~0U << bits)) << at) }
#define LANES_SUM(name, T) unsigned name(unsigned x, unsigned y) { EACH_LANE(T, abs(a - b)) }
#define LANES_OF_ONE(name, ...) unsigned name(unsigned x) { return __VA_ARGS__; }
#define FITTED(value) max(min(value, most), most & 1 << bits - 1 ? 0 : ~most)

LANES(__vadd2, ushort, a + b) LANES(__vsub2, ushort, a - b) LANES(__vaddss2, short, FITTED(a + b))
LANES(__vaddus2, ushort, FITTED(a + b)) LANES(__vsubss2, short, FITTED(a - b))
LANES(__vsubus2, ushort, FITTED(a - b)) LANES(__vabsdiffs2, short, abs(a - b))
LANES(__vabsdiffu2, ushort, abs(a - b)) LANES(__vavgs2, short, a + b + (a + b >= 0) >> 1)
LANES(__vavgu2, ushort, a + b + 1 >> 1) LANES(__vhaddu2, ushort, a + b >> 1)
LANES(__vmaxs2, short, max(a, b)) LANES(__vmaxu2, ushort, max(a, b)) LANES(__vmins2, short, min(a, b))
LANES(__vminu2, ushort, min(a, b)) LANES(__vcmpeq2, ushort, -(a == b)) LANES(__vseteq2, ushort, a == b)
LANES(__vcmpne2, ushort, -(a != b)) LANES(__vsetne2, ushort, a != b) LANES(__vcmpges2, short, -(a >= b))
LANES(__vsetges2, short, a >= b) LANES(__vcmpgeu2, ushort, -(a >= b)) LANES(__vsetgeu2, ushort, a >= b)
LANES(__vcmpgts2, short, -(a > b)) LANES(__vsetgts2, short, a > b) LANES(__vcmpgtu2, ushort, -(a > b))
LANES(__vsetgtu2, ushort, a > b) LANES(__vcmples2, short, -(a <= b)) LANES(__vsetles2, short, a <= b)
LANES(__vcmpleu2, ushort, -(a <= b)) LANES(__vsetleu2, ushort, a <= b)
LANES(__vcmplts2, short, -(a < b)) LANES(__vsetlts2, short, a < b) LANES(__vcmpltu2, ushort, -(a < b))
LANES(__vsetltu2, ushort, a < b) LANES_OF_ONE(__vabs2, __vabsdiffs2(x, 0))
LANES_OF_ONE(__vneg2, __vsub2(0, x)) LANES_OF_ONE(__vnegss2, __vsubss2(0, x))
LANES_OF_ONE(__vabsss2, __vmaxs2(x, __vnegss2(x))) LANES_SUM(__vsads2, short)
LANES_SUM(__vsadu2, ushort) LANES(__vadd4, uint8_t, a + b) LANES(__vsub4, uint8_t, a - b)
LANES(__vaddss4, int8_t, FITTED(a + b)) LANES(__vaddus4, uint8_t, FITTED(a + b))
LANES(__vsubss4, int8_t, FITTED(a - b)) LANES(__vsubus4, uint8_t, FITTED(a - b))
LANES(__vabsdiffs4, int8_t, abs(a - b)) LANES(__vabsdiffu4, uint8_t, abs(a - b))
LANES(__vavgs4, int8_t, a + b + (a + b >= 0) >> 1) LANES(__vavgu4, uint8_t, a + b + 1 >> 1)
LANES(__vhaddu4, uint8_t, a + b >> 1) LANES(__vmaxs4, int8_t, max(a, b))
LANES(__vmaxu4, uint8_t, max(a, b)) LANES(__vmins4, int8_t, min(a, b))
LANES(__vminu4, uint8_t, min(a, b)) LANES(__vcmpeq4, uint8_t, -(a == b))
LANES(__vseteq4, uint8_t, a == b) LANES(__vcmpne4, uint8_t, -(a != b)) LANES(__vsetne4, uint8_t, a != b)
LANES(__vcmpges4, int8_t, -(a >= b)) LANES(__vsetges4, int8_t, a >= b)
LANES(__vcmpgeu4, uint8_t, -(a >= b)) LANES(__vsetgeu4, uint8_t, a >= b)
LANES(__vcmpgts4, int8_t, -(a > b)) LANES(__vsetgts4, int8_t, a > b)
LANES(__vcmpgtu4, uint8_t, -(a > b)) LANES(__vsetgtu4, uint8_t, a > b)
LANES(__vcmples4, int8_t, -(a <= b)) LANES(__vsetles4, int8_t, a <= b)
LANES(__vcmpleu4, uint8_t, -(a <= b)) LANES(__vsetleu4, uint8_t, a <= b)
LANES(__vcmplts4, int8_t, -(a < b)) LANES(__vsetlts4, int8_t, a < b)
LANES(__vcmpltu4, uint8_t, -(a < b)) LANES(__vsetltu4, uint8_t, a < b)
LANES_OF_ONE(__vabs4, __vabsdiffs4(x, 0)) LANES_OF_ONE(__vneg4, __vsub4(0, x))
LANES_OF_ONE(__vnegss4, __vsubss4(0, x)) LANES_OF_ONE(__vabsss4, __vmaxs4(x, __vnegss4(x)))
LANES_SUM(__vsads4, int8_t) LANES_SUM(__vsadu4, uint8_t)
