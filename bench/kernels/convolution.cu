// large: 256,256 16,16 F2^24 F2^24 F25 I4096 I2
// small: 64,64 16,16 F2^20 F2^20 F25 I1024 I2
// opencl
__global__ void convolution(float *out, const float *in, const float *filter, int n, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            if (y + dy >= 0 && y + dy < n && x + dx >= 0 && x + dx < n)
                sum += in[(y + dy) * n + x + dx] * filter[(dy + radius) * (2 * radius + 1) + dx + radius];
    out[y * n + x] = sum;
}
