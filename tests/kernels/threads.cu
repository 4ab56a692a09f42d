// Threads that work together.
#define FLAT (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))
#define THREADS (blockDim.x * blockDim.y * blockDim.z)
#define ALL 0xFFFFFFFFu

extern "C" {

__global__ void reverse_blocks(int *out) {
    extern __shared__ int numbers[];
    int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    numbers[FLAT] = block * THREADS + FLAT;
    __syncthreads();
    out[block * THREADS + FLAT] = numbers[THREADS - 1 - FLAT];
}

__global__ void scan(int *x, int n) {
    __shared__ int sums[2][256];
    int t = threadIdx.x, from = 0;
    if (t >= n) return;
    sums[0][t] = x[t];
    for (int step = 1; step < n; step *= 2, from ^= 1) {
        __syncthreads();
        sums[from ^ 1][t] = t >= step ? sums[from][t] + sums[from][t - step] : sums[from][t];
    }
    x[t] = sums[from][t];
}

// Each round, one more thread leaves; the rest swap two values and add a neighbour's.
__global__ void dwindle(unsigned *out, const int *rounds) {
    __shared__ unsigned last[64];
    unsigned t = threadIdx.x, a = t, b = 100;
    for (int round = 0; round < *rounds; round++) {
        if (t == blockDim.x - 1 - round) return;
        last[t] = a;
        __syncthreads();
        unsigned sum = a + last[t / 2];
        for (unsigned i = 0; i < t % 3; i++) sum = sum * 3 + 1;
        a = b, b = sum;
        out[t] = a ^ b;
        __syncthreads();
    }
}

struct Pair {
    int values[4];
};

__device__ __noinline__ int rotate(int *buffer, struct Pair pair, int index) {
    pair.values[index] += threadIdx.x;
    buffer[threadIdx.x] = pair.values[index];
    __syncthreads();
    int next = buffer[(threadIdx.x + 1) % blockDim.x];
    __syncthreads();
    return next + pair.values[index];
}

__device__ __noinline__ int tree_sum(int *buffer, int count) {
    if (count == 1) return buffer[0];
    if (threadIdx.x < count / 2) buffer[threadIdx.x] += buffer[threadIdx.x + count / 2];
    __syncthreads();
    return tree_sum(buffer, count / 2) * 2 + count;
}

__device__ __noinline__ int wait_only(int *buffer, int count) {
    __syncthreads();
    return count;
}

__global__ void barriers_in_calls(int *out, int index, int which) {
    __shared__ int buffer[64];
    struct Pair pair = {{1, 2, 3, 4}};
    for (int i = 0; i < 2; i++) out[threadIdx.x] += rotate(buffer, pair, index + i);
    buffer[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[64 + threadIdx.x] = (which ? tree_sum : wait_only)(buffer, 64);
}

__global__ void counting(int *out) {
    int t = threadIdx.x, *own = out + 5 * t;
    own[0] = __syncthreads_count(t % 3 == 0);
    own[1] = __syncthreads_and(t < 99);
    own[2] = __syncthreads_and(t < 100);
    own[3] = __syncthreads_or(t == 77);
    own[4] = __syncthreads_or(t == 100);
}

__global__ void shuffles(int *out, int lane, int width) {
    int x = FLAT * 10, *own = out + 4 * FLAT;
    own[0] = __shfl_sync(ALL, x, lane, width);
    own[1] = __shfl_up_sync(ALL, x, lane, width);
    own[2] = __shfl_down_sync(ALL, x, lane, width);
    own[3] = __shfl_xor_sync(ALL, x, lane, width);
}

__device__ void vote(unsigned *own, unsigned mask, int x) {
    int same = 0;
    own[0] = __ballot_sync(mask, x > 2);
    own[1] = __all_sync(mask, x > -9) + 2 * __any_sync(mask, x == 3) + 4 * __uni_sync(mask, x > 0);
    own[2] = __match_any_sync(mask, x);
    own[3] = __match_all_sync(mask, x / 100, &same) + same;
    own[4] = __reduce_add_sync(mask, x);
    own[5] = __reduce_min_sync(mask, x);
    own[6] = __reduce_max_sync(mask, (unsigned)x);
    own[7] = __reduce_xor_sync(mask, (unsigned)x);
}

__global__ void votes(unsigned *out, const int *x, unsigned mask) {
    int t = threadIdx.x;
    if (mask >> t & 1)
        vote(out + 8 * t, mask, x[t]);
    else
        vote(out + 8 * t, ~mask, x[t] + 1);
}

__global__ void active(unsigned *out) {
    if (threadIdx.x % 4 == 1) return;
    __syncwarp(ALL);
    out[threadIdx.x] = __ballot_sync(ALL, 1) & __activemask();
}

__global__ void stuck(int *out, unsigned mask) {
    if (threadIdx.x < 16)
        out[threadIdx.x] = __shfl_sync(mask, (int)threadIdx.x, 0);
    __syncthreads();
    out[32] = 1;
}

__global__ void old_style_reduction(int *x) {
    __shared__ volatile int s[64];
    int t = threadIdx.x;
    s[t] = x[t];
    __syncthreads();
    if (t >= 32) return;
    for (int step = 32; step; step /= 2) s[t] += s[t + step];
    if (t == 0) x[0] = s[0];
}

__global__ void atomics(int *x, unsigned *wrapping) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    __shared__ int in_block;
    if (threadIdx.x == 0) in_block = 0;
    __syncthreads();
    atomicAdd_block(&in_block, 2);
    __threadfence_block();
    atomicMin(&x[0], 5 - i);
    atomicMax(&x[1], i);
    atomicAnd(&x[2], ~(1 << i % 20));
    atomicOr(&x[3], 1 << i % 20);
    atomicXor(&x[4], i * i);
    atomicAdd(&x[5], atomicExch(&x[6], i));
    for (int seen = x[7], old; (old = atomicCAS(&x[7], seen, seen + 3)) != seen;) seen = old;
    atomicInc(&wrapping[0], 6);
    atomicDec(&wrapping[1], 6);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(&x[8], in_block * __ldg(&x[9]));
}

// Each thread waits for the one after it.
__global__ void relay(int *turn, int *order) {
    while (atomicAdd(turn, 0) != blockDim.x - 1 - threadIdx.x) continue;
    order[threadIdx.x] = *(volatile int *)turn;
    __threadfence();
    atomicAdd(turn, 1);
}

__device__ int fill_and_sum(int step, bool wait) {
    int large[16384];
    for (int i = 0; i < 16384; i += step) large[i] = i + threadIdx.x;
    if (wait) __syncthreads();
    int sum = 0;
    for (int i = 0; i < 16384; i += 2 * step) sum += large[i];
    return sum;
}

__global__ void large_locals(int *out, int step) { out[threadIdx.x] = fill_and_sum(step, false); }

__global__ void large_locals_at_barrier(int *out, int step) {
    out[threadIdx.x] = fill_and_sum(step, true);
}

__device__ __noinline__ int checked(int x) {
    assert(threadIdx.x != 5);
    return x + threadIdx.y;
}

__global__ void throw_in_call(int *out) {
    int x = checked(threadIdx.x);
    __syncthreads();
    out[FLAT] = x + 1;
}

__global__ void lists(int *out) {
    int *own = (int *)malloc(100 * sizeof(int));
    for (int i = 0; i < 100; i++) own[i] = i * threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = own[out[threadIdx.x]];
    free(own);
}

__global__ void formats(int minus_five, double half, const char *word) {
    printf("[%5d|%-4x|%+.2e|%c|%7.3s|%%|%llu|%hd|%05.1f]\n", minus_five, 255, half, 'q', word,
           ~0ULL, (short)minus_five, half);
}
}
