// large: 8192 256 F2^26 F2^26 i8192
// small: 2048 256 F2^22 F2^22 i2048
// opencl
// A block for each row.
__global__ void softmax(float *out, const float *in, int n) {
    __shared__ float partial[256];
    int t = threadIdx.x;
    const float *row = in + (size_t)blockIdx.x * n;
    float most = -1e30f, sum = 0;
    for (int i = t; i < n; i += blockDim.x) most = fmaxf(most, row[i]);
    partial[t] = most;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) partial[t] = fmaxf(partial[t], partial[t + stride]);
        __syncthreads();
    }
    most = partial[0];
    __syncthreads();
    for (int i = t; i < n; i += blockDim.x) sum += expf(row[i] - most);
    partial[t] = sum;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) partial[t] += partial[t + stride];
        __syncthreads();
    }
    for (int i = t; i < n; i += blockDim.x) out[(size_t)blockIdx.x * n + i] = expf(row[i] - most) / partial[0];
}
