// large: 32,32 16,16 F2^22 F2^22 F2^22 i2048
// small: 8,8 16,16 F2^18 F2^18 F2^18 i512
// opencl
// A block of 16 x 16 threads computes 64 x 64 elements; n is a multiple of 64.
__global__ void blocked_matmul(float *c, const float *a, const float *b, int n) {
    __shared__ float a_tile[16][64], b_tile[16][64];
    int x = threadIdx.x, y = threadIdx.y;
    float sums[4][4] = {{0}}, left[4], right[4];
    a += blockIdx.y * 64 * n;
    b += blockIdx.x * 64;
    c += blockIdx.y * 64 * n + blockIdx.x * 64;
    for (int start = 0; start < n; start += 16) {
        for (int i = 0; i < 4; i++) {
            a_tile[x][y + 16 * i] = a[(y + 16 * i) * n + x];
            b_tile[y][x + 16 * i] = b[y * n + x + 16 * i];
        }
        __syncthreads();
        a += 16;
        b += 16 * n;
        for (int k = 0; k < 16; k++) {
            for (int i = 0; i < 4; i++) left[i] = a_tile[k][4 * y + i];
            for (int j = 0; j < 4; j++) right[j] = b_tile[k][4 * x + j];
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sums[i][j] += left[i] * right[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(4 * y + i) * n + 4 * x + j] = sums[i][j];
}
