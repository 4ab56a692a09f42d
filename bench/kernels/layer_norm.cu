// large: 8192 128 F25165824 F25165824 F768 I768
// small: 512 128 F1572864 F1572864 F768 I768
__device__ float warp_sum(float x) {
    for (int distance = 16; distance > 0; distance /= 2) x += __shfl_xor_sync(0xffffffff, x, distance);
    return x;
}

// A warp for each row.
__global__ void layer_norm(float *out, const float *in, const float *weight, int width) {
    int lane = threadIdx.x % 32, row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
    const float *x = in + row * width;
    float sum = 0, squares = 0;
    for (int i = lane; i < width; i += 32) sum += x[i];
    float mean = warp_sum(sum) / width;
    for (int i = lane; i < width; i += 32) squares += (x[i] - mean) * (x[i] - mean);
    float scale = rsqrtf(warp_sum(squares) / width + 1e-5f);
    for (int i = lane; i < width; i += 32) out[row * width + i] = (x[i] - mean) * scale * weight[i];
}
