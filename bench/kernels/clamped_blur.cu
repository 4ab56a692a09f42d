// large: 256,256 16,16 F2^24 F2^24 I4096 I4096 I3
// small: 64,64 16,16 F2^20 F2^20 I1024 I1024 I3
__global__ void clamped_blur(float *out, const float *in, int width, int height, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        int row = y + dy;
        if (row < 0) row = 0;
        if (row >= height) row = height - 1;
        for (int dx = -radius; dx <= radius; dx++) sum += in[row * width + min(max(x + dx, 0), width - 1)];
    }
    out[y * width + x] = sum / ((2 * radius + 1) * (2 * radius + 1));
}
