// large: 8192 256 Z2^21 F12582912 F120 I2^21 I20 I6
// small: 512 256 Z2^17 F786432 F120 I2^17 I20 I6
// chaotic
// opencl
__global__ void kmeans(int *nearest, const float *points, const float *centres, int n, int clusters, int dimensions) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    if (i >= n) return;
    float least = 1e30f;
    for (int c = 0; c < clusters; c++) {
        float distance = 0;
        for (int d = 0; d < dimensions; d++) {
            float apart = points[d * n + i] - centres[c * dimensions + d];
            distance += apart * apart;
        }
        if (distance < least) least = distance, best = c;
    }
    nearest[i] = best;
}
