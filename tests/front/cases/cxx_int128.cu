using u128 = unsigned __int128;
constexpr u128 join(unsigned long high, unsigned long low) { return (u128)high << 64 | low; }
constexpr u128 power(u128 x, int n) { u128 y = 1; while (n--) y *= x; return y; }
constexpr __int128 large = power(10, 30), lowest = (u128)1 << 127;
static_assert(large / power(10, 21) == 1000000000 && -large % 7 == -1 && -large < 1 && ~u128(0) > large, "");
static_assert(sizeof(large + 1ull) == 16 && alignof(u128) == 16 && (lowest >> 126) == -2 && !!join(1, 0), "");
static_assert((double)large == 1e30 && (__int128)0x1p100 >> 99 == 2 && (u128)-1 >> 127 == 1 && (long)join(7, -3) == -3, "");
struct Padded { char c; __int128_t wide; };
__device__ Padded table[2] = {{1, -large}, {2, 5}};
__device__ int kind(long) { return 1; }
__device__ int kind(__int128) { return 2; }
template <__int128 N> __device__ int top() { return N >> 64; }

__device__ void show(u128 x) { printf("%lx %lx\n", (unsigned long)(x >> 64), (unsigned long)x); }

__global__ void k() {
    volatile unsigned long a = 0xFEDCBA9876543210, b = 0xFFFFFFFF00000001;
    u128 product = (u128)a * b;
    show(product); // prints: fedcba9777777778 8888888876543210
    show(product % (b - 5) + product / 3); // prints: 54f43e327d27d27e 7d27d28121c10b10
    __int128 x = table[0].wide;
    assert(x == -large && x / -1000 == large / 1000 && (double)x == -1e30 && (float)product > 3.3e38f);
    x++, x >>= 3, x = -x, x ^= 1;
    show(x); // prints: 193e5939a 8ce9dbd48000001
    switch (table[1].wide + join(a & 1, 0)) { case -5: assert(false); case 5: break; default: assert(false); }
    assert(sizeof(Padded) == 32 && kind(x) == 2 && kind(1l) == 1 && top<-3>() + top<1>() == -1 && sizeof(Padded::wide) == 16);
    assert(!(x & 0) && (x << 70 ? 1 : 0) && (__int128)(double)a == 0xFEDCBA9876543000);
}
