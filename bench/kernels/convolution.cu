#ifndef RADIUS
#define RADIUS radius
#endif

__global__ void convolution(float *out, const float *in, const float *filter, int n, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++)
        for (int dx = -RADIUS; dx <= RADIUS; dx++)
            if (y + dy >= 0 && y + dy < n && x + dx >= 0 && x + dx < n)
                sum += in[(y + dy) * n + x + dx] * filter[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS];
    out[y * n + x] = sum;
}
