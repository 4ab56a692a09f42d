// Kernels that throw. The tests know their line numbers.

extern "C" __device__ void *gpu_malloc(size_t bytes);

__device__ int checked_half(int value) {
    assert(value % 2 == 0);
    return value / 2;
}

__device__ int quarter(int value) { return checked_half(checked_half(value)); }

__global__ void quarters(const int *in, int *out) {
    int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    out[i] = quarter(in[i]);
}

__device__ __noinline__ int descend(int depth, int bad) {
    assert(depth != bad);
    return depth ? depth ^ descend(depth - 1, bad) * 3 : 1;
}

__global__ void recursive(int *out, int depth, int bad) { *out = descend(depth, bad); }

__global__ void square_unless(int *out, int value, int bad) {
    if (value == bad) __trap();
    *out = value * value;
}

__global__ void half_at_barrier(int *out) {
    if (threadIdx.x % 2) __trap();
    __syncthreads();
    out[threadIdx.x] = 1;
}

__global__ void allocate(long *out, size_t bytes) {
    long *memory = (long *)gpu_malloc(bytes);
    memory[0] = 7;
    *out = *(volatile long *)memory;
    free(memory);
}
