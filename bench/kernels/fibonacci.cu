// large: 1024 256 Z2^18 i12
// small: 16 256 Z2^12 i12
// recursive
__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

__global__ void fibonacci(int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = fib(n + i / 32 % 2);
}
