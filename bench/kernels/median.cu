// large: 256,256 16,16 F2^24 F2^24 i4096
// small: 64,64 16,16 F2^20 F2^20 i1024
__global__ void median(float *out, const float *in, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, count = 0;
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
    float near[9];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) near[count++] = in[(y + dy) * n + x + dx];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++)
            if (near[j] < near[i]) {
                float kept = near[i];
                near[i] = near[j];
                near[j] = kept;
            }
    out[y * n + x] = near[4];
}
