// large: 4096 256 F4096 F2^26 i2^26
// small: 32 256 F32 F2^23 i2^23
// opencl
__global__ void reduction(float *sums, const float *x, int n) {
    __shared__ float partial[256];
    unsigned t = threadIdx.x;
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += blockDim.x * gridDim.x) sum += x[i];
    partial[t] = sum;
    __syncthreads();
    for (unsigned stride = blockDim.x / 2; stride > 0; stride >>= 1) {
        if (t < stride) partial[t] += partial[t + stride];
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = partial[0];
}
