// large: 32,32 16,16 F2^24 F2^23 F2^23 i4096 i2048
// small: 4,4 16,16 F2^18 F2^17 F2^17 i512 i256
// opencl
// Each thread has 8 by 8 elements of the product, and no loop has a pragma.
__global__ void register_tile(float *c, const float *a, const float *b, int n, int depth) {
    __shared__ float as[8][128], bs[8][128];
    int tx = threadIdx.x, ty = threadIdx.y, t = ty * 16 + tx;
    float sum[8][8] = {0}, left[8], right[8];
    for (int start = 0; start < depth; start += 8) {
        for (int i = t; i < 8 * 128; i += 256) {
            as[i % 8][i / 8] = a[(blockIdx.y * 128 + i / 8) * depth + start + i % 8];
            bs[i / 128][i % 128] = b[(start + i / 128) * n + blockIdx.x * 128 + i % 128];
        }
        __syncthreads();
        for (int k = 0; k < 8; k++) {
            for (int r = 0; r < 8; r++) left[r] = as[k][ty * 8 + r];
            for (int s = 0; s < 8; s++) right[s] = bs[k][tx * 8 + s];
            for (int r = 0; r < 8; r++)
                for (int s = 0; s < 8; s++) sum[r][s] += left[r] * right[s];
        }
        __syncthreads();
    }
    for (int r = 0; r < 8; r++)
        for (int s = 0; s < 8; s++) c[(blockIdx.y * 128 + ty * 8 + r) * n + blockIdx.x * 128 + tx * 8 + s] = sum[r][s];
}
