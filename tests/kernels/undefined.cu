// Calls functions that nothing defines. The test knows the line numbers.

__device__ int missing(int);
__device__ int also_missing(int);

__device__ __noinline__ int inner(int x) { return missing(x) + 1; }

__device__ int outer(int x) { return inner(x) * 2; }

__global__ void kernel(int *out) { out[0] = outer(out[1]) + also_missing(2); }
