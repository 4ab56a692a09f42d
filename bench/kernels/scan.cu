// large: 262144 256 F2^26 F2^26 i2^26
// small: 32768 256 F2^23 F2^23 i2^23
// opencl
// Each block's inclusive sums.
__global__ void scan(float *out, const float *in, int n) {
    __shared__ float sums[2][256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, from = 0;
    sums[0][t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int step = 1; step < blockDim.x; step *= 2) {
        sums[1 - from][t] = t >= step ? sums[from][t] + sums[from][t - step] : sums[from][t];
        from = 1 - from;
        __syncthreads();
    }
    if (i < n) out[i] = sums[from][t];
}
