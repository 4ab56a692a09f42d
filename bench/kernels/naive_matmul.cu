// large: 128,128 16,16 F2^22 F2^22 F2^22 i2048
// small: 32,32 16,16 F2^18 F2^18 F2^18 i512
// opencl
__global__ void naive_matmul(float *c, const float *a, const float *b, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < n && column < n) {
        float sum = 0;
        for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
        c[row * n + column] = sum;
    }
}
