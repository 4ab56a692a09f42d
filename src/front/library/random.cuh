// curand_kernel.h: XORWOW and Philox. Their states have cuRAND's layout, and give its integers.

#define SPARE_NORMALS int boxmuller_flag, boxmuller_flag_double; float boxmuller_extra; double boxmuller_extra_double;
struct curandStateXORWOW { unsigned d, v[5]; SPARE_NORMALS };
struct curandStatePhilox4_32_10 { uint4 ctr, output; uint2 key; unsigned STATE; SPARE_NORMALS };
using curandState = curandStateXORWOW;
using curandState_t = curandStateXORWOW;
using curandStateXORWOW_t = curandStateXORWOW;
using curandStatePhilox4_32_10_t = curandStatePhilox4_32_10;

// XORWOW is Marsaglia's: a linear map on 160 bits, plus a counter.
void __gj_shift_words(unsigned v[5]) {
    unsigned t = v[0] ^ v[0] >> 2;
    for (int i = 0; i < 4; i++) v[i] = v[i + 1];
    v[4] ^= v[4] << 4 ^ t ^ t << 1;
}
unsigned curand(curandState *state) {
    __gj_shift_words(state->v);
    return state->v[4] + (state->d += 362437);
}

// n steps of that map are x^n, modulo its characteristic polynomial, with the map in place of x.
// Berlekamp and Massey's algorithm finds the polynomial in any 320 bits of the output.
struct __gj_polynomial { unsigned w[5]; };
void __gj_times_x(unsigned w[5]) {
    const unsigned modulus[] = {0x00060001, 0x08610030, 0x00062121, 0x0F3C0035, 0x00000F0E};
    unsigned overflow = (int)w[4] >> 31;
    for (int i = 4; i >= 0; i--) w[i] = (w[i] << 1 | (i ? w[i - 1] >> 31 : 0)) ^ modulus[i] & overflow;
}
template <void (*step)(unsigned *)> __gj_polynomial __gj_horner(__gj_polynomial p, __gj_polynomial of) {
    __gj_polynomial sum = {};
    _Pragma("unroll 1") for (int bit = 0; bit < 160; bit++) {
        step(sum.w);
        for (int i = 0; i < 5; i++) sum.w[i] ^= of.w[i] & (int)p.w[4] >> 31;
        for (int i = 4; i >= 0; i--) p.w[i] = p.w[i] << 1 | (i ? p.w[i - 1] >> 31 : 0);
    }
    return sum;
}
void __gj_jump(curandState *state, __gj_polynomial unit, unsigned long long times) {
    for (; times; times /= 2) {
        __gj_polynomial &v = *(__gj_polynomial *)state->v;
        if (times & 1) v = __gj_horner<__gj_shift_words>(unit, v);
        if (times > 1) unit = __gj_horner<__gj_times_x>(unit, unit);
    }
}
void skipahead(unsigned long long n, curandState *state) {
    __gj_jump(state, {2}, n);
    state->d += 362437 * (unsigned)n;
}
// A sequence has 2^67 steps, and this is x to that power.
void skipahead_sequence(unsigned long long n, curandState *state) {
    __gj_jump(state, {0x26294934, 0x77BBC248, 0x1A87DAD0, 0x930052D4, 0x947E6DD2}, n);
}
void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset, curandState *state) {
    unsigned low = 1099087573 * ((unsigned)seed ^ 0xAAD26B49), high = 2591861531U * ((unsigned)(seed >> 32) ^ 0xF7DCEFDD);
    curandState fresh = {6615241 + high + low, {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
    skipahead_sequence(sequence, &fresh);
    skipahead(offset, &fresh);
    *state = fresh;
}

// Philox is by Salmon, Moraes, Dror and Shaw: ten rounds on a counter of 128 bits.
uint4 curand_Philox4x32_10(uint4 c, uint2 key) {
    for (int round = 0; round < 10; round++, key.x += 0x9E3779B9, key.y += 0xBB67AE85)
        c = {__umulhi(0xCD9E8D57, c.z) ^ c.y ^ key.x, 0xCD9E8D57 * c.z, __umulhi(0xD2511F53, c.x) ^ c.w ^ key.y, 0xD2511F53 * c.x};
    return c;
}
void __gj_count_on(curandStatePhilox4_32_10 *state, unsigned long long low, unsigned long long high) {
    uint4 c = state->ctr;
    unsigned long long sum = ((unsigned long long)c.y << 32 | c.x) + low;
    high += ((unsigned long long)c.w << 32 | c.z) + (sum < low);
    state->ctr = {(unsigned)sum, (unsigned)(sum >> 32), (unsigned)high, (unsigned)(high >> 32)};
    state->output = curand_Philox4x32_10(state->ctr, state->key);
}
void skipahead(unsigned long long n, curandStatePhilox4_32_10 *state) {
    unsigned place = state->STATE + n % 4;
    state->STATE = place % 4;
    __gj_count_on(state, n / 4 + place / 4, 0);
}
void skipahead_sequence(unsigned long long n, curandStatePhilox4_32_10 *state) { __gj_count_on(state, 0, n); }
void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset, curandStatePhilox4_32_10 *state) {
    *state = {.ctr = {0, 0, (unsigned)sequence, (unsigned)(sequence >> 32)}, .key = {(unsigned)seed, (unsigned)(seed >> 32)}};
    skipahead(offset, state);
}
unsigned curand(curandStatePhilox4_32_10 *state) {
    uint4 all = state->output;
    unsigned place = state->STATE;
    if (!(state->STATE = (place + 1) % 4)) __gj_count_on(state, 1, 0);
    return place == 0 ? all.x : place == 1 ? all.y : place == 2 ? all.z : all.w;
}
uint4 curand4(curandStatePhilox4_32_10 *state) {
    uint4 a = state->output;
    __gj_count_on(state, 1, 0);
    uint4 b = state->output;
    unsigned place = state->STATE;
    return place == 0 ? a : place == 1 ? uint4{a.y, a.z, a.w, b.x} : place == 2 ? uint4{a.z, a.w, b.x, b.y} : uint4{a.w, b.x, b.y, b.z};
}

// Uniform values lie above 0 and up to 1. Normal ones come in pairs, by Box and Muller.
float __gj_uniform(unsigned x) { return x * 0x1p-32f + 0x1p-33f; }
double __gj_uniform(unsigned low, unsigned high) { return (low ^ (unsigned long long)high << 21) * 0x1p-53 + 0x1p-54; }
float2 __gj_normals(unsigned x, unsigned y) {
    constexpr float turn = 0x1p-32f * 6.2831855f;
    float radius = sqrtf(-2 * logf(__gj_uniform(x))), angle = y * turn + turn / 2;
    return {__sinf(angle) * radius, __cosf(angle) * radius};
}
double2 __gj_normals(uint4 x) {
    double radius = sqrt(-2 * log(__gj_uniform(x.x, x.y))), half_turns = 2 * __gj_uniform(x.z, x.w);
    return {sinpi(half_turns) * radius, cospi(half_turns) * radius};
}

template <class S> float curand_uniform(S *state) { return __gj_uniform(curand(state)); }
double curand_uniform_double(curandStatePhilox4_32_10 *state) { return curand(state) * 0x1p-32 + 0x1p-32; }
double curand_uniform_double(curandState *state) {
    unsigned low = curand(state);
    return __gj_uniform(low, curand(state));
}
double2 curand_uniform2_double(curandStatePhilox4_32_10 *state) {
    uint4 x = curand4(state);
    return {__gj_uniform(x.x, x.y), __gj_uniform(x.z, x.w)};
}
float4 curand_uniform4(curandStatePhilox4_32_10 *state) {
    uint4 x = curand4(state);
    return {__gj_uniform(x.x), __gj_uniform(x.y), __gj_uniform(x.z), __gj_uniform(x.w)};
}
template <class S> float2 curand_normal2(S *state) {
    unsigned first = curand(state);
    return __gj_normals(first, curand(state));
}
double2 curand_normal2_double(curandStatePhilox4_32_10 *state) { return __gj_normals(curand4(state)); }
double2 curand_normal2_double(curandState *state) { return __gj_normals({curand(state), curand(state), curand(state), curand(state)}); }
float4 curand_normal4(curandStatePhilox4_32_10 *state) {
    uint4 x = curand4(state);
    float2 a = __gj_normals(x.x, x.y), b = __gj_normals(x.z, x.w);
    return {a.x, a.y, b.x, b.y};
}
#define ONE_NORMAL(name, T, pair, flag, spare) \
    template <class S> T name(S *state) { \
        if (!(state->flag = state->flag != 1)) return state->spare; \
        T##2 both = pair(state); \
        state->spare = both.y; \
        return both.x; \
    }
ONE_NORMAL(curand_normal, float, curand_normal2, boxmuller_flag, boxmuller_extra)
ONE_NORMAL(curand_normal_double, double, curand_normal2_double, boxmuller_flag_double, boxmuller_extra_double)
template <class S> float curand_log_normal(S *state, float mean, float spread) { return expf(mean + spread * curand_normal(state)); }
template <class S> double curand_log_normal_double(S *state, double mean, double spread) {
    return exp(mean + spread * curand_normal_double(state));
}
