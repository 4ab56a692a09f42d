// large: 512,256 16,16 F2^25 F2^25 i8192 i4096
// small: 64,64 16,16 F2^20 F2^20 i1024 i1024
// opencl
// A block loads its tile and the ring around it.
__global__ void halo(float *out, const float *in, int width, int height) {
    __shared__ float tile[20][20];
    int left = blockIdx.x * 16 - 2, top = blockIdx.y * 16 - 2;
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 20 * 20; i += 256) {
        int x = left + i % 20, y = top + i / 20;
        bool inside = x >= 0 && x < width && y >= 0 && y < height;
        tile[i / 20][i % 20] = inside ? in[y * width + x] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++) sum += tile[threadIdx.y + dy][threadIdx.x + dx];
    int x = left + 2 + threadIdx.x, y = top + 2 + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = sum / 25;
}
