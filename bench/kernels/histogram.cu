// large: 4096 256 Z256 F2^24 i2^26
// small: 32 256 Z256 F2^21 i2^23
// opencl
__global__ void histogram(int *counts, const unsigned char *bytes, int n) {
    __shared__ int own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        atomicAdd(&own[bytes[i]], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}
