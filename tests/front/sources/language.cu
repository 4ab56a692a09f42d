// Each kernel asserts what C says. One thread runs each, with `one` = 1 hidden from the optimiser.
#include <assert.h>
#include <stdarg.h>
#include <stdint.h>
#define CASE(name) __global__ void name(int one)

CASE(integers) {
    assert(-one < 1 && !(-one < 1u) && -one < 1L && (long)-one < 1u);
    assert((unsigned char)(255 + one) == 0 && (signed char)(127 + one) == -128);
    assert(-7 / (2 * one) == -3 && -7 % (2 * one) == -1 && (-8 * one >> 1) == -4);
    assert(sizeof 2147483648 == 8 && sizeof 0x80000000 == 4 && 0b101 == 5 && 1'000 == 01750);
    assert('\n' == 10 && '\x41' == 'A' && '\101' == 'A' && "a\0b"[2] == 'b' && sizeof "\u00e9" == 3);
    bool truth = 256 * one;
    assert(truth == 1 && (bool)0.5 && truth + truth == 2);
}

CASE(floats) {
    assert(0.1f != 0.1 && 0x1.8p1 == 3 && 1e-3f * one == 0.001f && .5 == 5e-1);
    assert((int)(2.9 * one) == 2 && (int)(-2.9f * one) == -2 && (float)16777217 == 16777216);
    float x = 1;
    x /= 3 * one, x++;
    assert(x == 1.f / 3 + 1 && NAN != NAN && signbit(-0.0 * one) && !signbit(0.0 * one));
}

CASE(statements) {
    int sum = 0, i = 0;
again:
    switch (i++ * one) {
    case 0: sum += 1;
    case 1: sum += 10; goto again;
        do {
        case 2: sum += 100; continue;
        } while (0);
        goto again;
    default: break;
    }
    for (int k = 0;; k++) {
        if (k == 1) continue;
        else if (k == 3) break;
        else sum += 1000;
    }
    assert(sum == 2121 && ({ int t = sum; t / 1000; }) == 2);
}

struct Inner { char c; double d; };
struct Outer { short s; struct Inner in[2]; union { int i; float f; }; unsigned a : 3, : 2, b : 9; int sign : 2; };
typedef struct __attribute__((packed)) { char c; int values[2]; } Packed;
#pragma pack(push, 2)
struct Two { char c; long l; };
#pragma pack(pop)
struct __align__(32) Wide { int x; };

__device__ __noinline__ struct Outer changed(struct Outer o, int by) { o.in[1].d += by; return o; }

CASE(structs) {
    struct Outer o = {1, {{'a', 2}, [1].d = 3}, .i = 4, 13, 511, -2}, p = changed(o, one);
    assert(sizeof o == 48 && offsetof(struct Outer, in[1].d) == 32 && o.in[1].d == 3 && p.in[1].d == 4);
    assert(p.a == 5 && p.b == 511 && p.sign == -2 && p.a - 6 < 0 && (one, p.a) - 6 < 0 && (p.a = 5) - 6 < 0 && ++p.b == 0 && p.a == 5);
    assert((one ? o : p).b == 511 && changed(p = o, 2).in[1].d == 5 && (&(struct Inner){.d = 7})->d == 7);
    Packed packed[2] = {{1, {2, 3}}, {4, {5, 6}}};
    packed[one].values[one] += 10;
    assert(sizeof packed == 18 && packed[1].values[1] == 16 && sizeof(struct Two) == 10 && alignof(Wide) == 32);
}

__device__ float trace(int n, int m, float a[n][m]) {
    float (*row)[m] = a, sum = sizeof *row;
    for (; row - a < n; row++) sum += (*row)[row - a];
    return sum;
}

CASE(arrays) {
    float a[2][3] = {1, 2, 3, 4, 5, 6};
    int sparse[] = {[4] = 1, 2, [1] = 3};
    char word[] = "abc", exact[2] = "xy";
    assert(trace(2 * one, 3 * one, a) == 18 && sizeof sparse == 24 && sparse[5 * one] == 2 && !sparse[2]);
    assert(sizeof word == 4 && one[exact] == 'y' && &a[1][2] - *a == 5);
}

enum Colour { RED, GREEN = 5, BLUE };
__device__ int twice(int x) { return 2 * x; }
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
int unmarked(int x);
int unmarked(int x) { static int calls; return x + ++calls; }
__device__ int (*const table[])(int) = {twice, fibonacci, &unmarked};
__device__ double total(int count, ...) {
    va_list args;
    va_start(args, count);
    double sum = va_arg(args, int);
    while (--count) sum += va_arg(args, double);
    va_end(args);
    return sum;
}

CASE(functions) {
    float (*root)(float) = one ? sqrtf : fabsf;
    assert(table[one - 1](BLUE) == 12 && (*table[one])(10) == 55 && table[2](1) == 2 && unmarked(1) == 3);
    assert(root(9) == 3 && total(3, 1, 2.5f, 3.0) == 6.5);
}

__device__ int numbers[4] = {1, 2, 3};
__device__ struct { const char *name; int *third; short bits : 5; } record = {"text" + 1, &numbers[2], -3};
__device__ struct __attribute__((packed)) { unsigned low : 28; int straddling : 30; } tight = {1, -6709};
__constant__ float weights[2][2] = {{1, 2}, {3, 4}};
static const double halves[] = {0.5, 1.0 / 4};

CASE(globals) {
    assert(*record.name == 'e' && *record.third == 3 && record.bits == -3 && !numbers[3 * one]);
    assert(weights[one][0] == 3 && halves[one] == 0.25 && tight.straddling == -6709);
}

#define STRING(x) #x
#define EXPANDED(x) STRING(x)
#define JOIN(a, b) a##b
#define COUNT(...) (sizeof(int[]){0, ##__VA_ARGS__} / sizeof(int) - 1)
#define self self + 1
#define f(x) x * g
#define g(x) f(x)
#if !defined __CUDACC__ || __CUDA_ARCH__ < 500 || !__GPUJIT__ || -1 < 0u || (0 && 1 / 0) || UNKNOWN
#error not taken, isn't read
#elif __has_include(<math.h>) && !__has_include("absent.h") && 1 << 40
#define TAKEN 1
#endif

CASE(preprocessor) {
    assert(!strcmp(STRING( a  "b\n" ), "a \"b\\n\"") && !strcmp(EXPANDED(self), "self + 1"));
    assert(!strcmp(EXPANDED(f(2)(9)), "2 * 9 * g") && JOIN(o, ne) == JOIN(, 1) && TAKEN);
    assert(COUNT() == 0 && COUNT(1, (int)(2, 3)) == 2 && __COUNTER__ != __COUNTER__ && !strcmp(__func__, "preprocessor"));
#line 900
    assert(__LINE__ == 9\
00);
    int sum = 0;
    _Pragma("unroll 2") for (int i = 0; i < 5 * one; i++) sum += i;
#pragma unroll
    for (int i = 0; i < 4; i++) sum += i;
    assert(sum == 16);
}
#undef f
#undef g

constexpr int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
const int SIDE = factorial(3);
using real = float;
using namespace std;
enum class Mode : char { OFF, ON };
namespace first { __device__ int which() { return 1; } __device__ int own() { return which(); } }
namespace second { __device__ int which() { return 2; } __device__ int own() { return which(); } }
__device__ int kind(int, int bias = 10) { return bias; }
__device__ int kind(float) { return 2; }
__device__ float2 swapped(float2 v) { return {v.y, v.x}; }
static_assert(SIDE == 6 && sizeof(Mode) == 1, "constants");

CASE(habits_from_cxx) {
    real a[SIDE] = {};
    Inner inner{1, 2};
    auto half = real(one) / 2;
    const auto *p = static_cast<const real *>(a);
    int direct(5);
    assert(sizeof half == 4 && half == 0.5f && p != nullptr && *reinterpret_cast<int *>(a) == 0 && (float(direct) / 2) == 2.5f);
    assert(kind(1) == 10 && kind(1, 3) == 3 && kind(1.5f) == 2 && inner.d == 2 && Mode::ON == 1 && true);
    assert(first::own() == 1 && second::own() == 2 && std::abs(-half) == std::sqrt(0.25f));
    dim3 plain, flat(4, 2), size = blockDim;
    assert(plain.y == 1 && flat.y == 2 && flat.z == 1 && size.x == 1 && swapped(make_float2(1, 2)).x == 2);
    assert(alignof(float4) == 16 && alignof(float3) == 4 && sizeof(double4) == 32 && alignof(uchar2) == 2);
}

CASE(generic_maths) {
    float x = 2 * one;
    assert(sizeof sqrt(x) == 4 && sizeof sqrt(one) == 8 && sizeof pow(x, one) == 8 && sizeof pow(x, 2.0) == 8);
    assert(pow(x, 3) == 8 && pow(one + 1, 3) == 8 && fabs(pow(2, x) - 4) < 1e-9 && fabs(pow(x, 3L * one) - 8) < 1e-9);
    assert(min(-one, 1) == -1 && min(-one, 1u) == 1 && max(x, 1) == 2 && max(1.5, x) == 2 && max(one, 1L << 40) == 1L << 40);
    assert(abs(-one) == 1 && abs(-0.5 * one) == 0.5 && abs(-1LL << 40) == 1LL << 40 && fminf(x, NAN) == 2);
    int exponent;
    float s, c;
    sincosf(x - 2, &s, &c);
    assert(frexp(x, &exponent) == 0.5 && exponent == 2 && s == 0 && c == 1 && lround(2.5 * one) == 3);
    assert(isinf(x / (one - 1)) && isnan(sqrtf(-x)) && isfinite(x) && fpclassify(1e-40f * one) == FP_SUBNORMAL);
    assert(fabsf(__expf(x) - 7.389056f) < 1e-4f && __saturatef(x) == 1 && __fdividef(x, 4) == 0.5f && __float2int_ru(x / 3) == 1);
}

CASE(bits) {
    assert(__popc(255 * one) == 8 && __popcll(-one) == 64 && __clz(one) == 31 && __clz(one - 1) == 32 && __clzll(one) == 63);
    assert(__ffs(8 * one) == 4 && !__ffsll(one - 1) && __brev(one) == 1u << 31 && __brevll(one) == 1ull << 63);
    assert(__mulhi(-one, 5) == -1 && __umulhi(-one, 5) == 4 && __umul64hi(-one, 7) == 6 && __mul64hi(-one, 7) == -1);
    assert(__mul24(-one, 3) == -3 && __umul24(one << 24 | 2, 3) == 6 && __sad(-one, 4, 1) == 6 && __rhadd(one, 2) == 2);
    assert(__byte_perm(0x33221100, 0x77665544, 0x7140 * one) == 0x77114400 && __funnelshift_r(0, one, 4) == 1 << 28);
    assert(__float_as_int(one) == 0x3F800000 && __hiloint2double(__double2hiint(one), 0) == 1 && __dp4a(0x01FF0203 * one, 0x01010101, 1) == 6);
}

CASE(memory) {
    long long start = clock64();
    char *text = (char *)malloc(8), copy[8];
    memset(text, 'a', 7 * one), text[7] = 0;
    assert(memcpy(copy, text, 8) == copy && strlen(copy) == 7 && !memcmp(copy, text, 8) && __ldg(&numbers[1]) == 2);
    free(text);
    __shared__ unsigned long long wide;
    __shared__ float single;
    wide = 5, single = 1;
    assert(atomicAdd(&wide, 1) == 5 && atomicMax(&wide, 9) == 6 && atomicCAS(&wide, 9, 2) == 9 && atomicExch(&single, 3) == 1);
    assert(atomicAdd(&single, one) == 3 && single == 4 && atomicSub(&numbers[3], 0) == 0 && clock64() >= start);
    assert(__shfl_sync(1, 0.1 * one, 0) == 0.1 && __shfl_xor(7L << 40, 0) == 7L << 40 && __ballot(one) == 1);
}
