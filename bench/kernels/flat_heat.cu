// large: 131072 256 F2^25 F2^25 I8192 I4096
// small: 16384 256 F2^22 F2^22 I2048 I2048
// opencl
// One index for two dimensions, and its edges in flags.
__global__ void flat_heat(float *next, const float *now, int width, int height) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= width * height) return;
    int x = i % width, y = i / width;
    bool has_left = x > 0, has_right = x < width - 1;
    float left = has_left ? now[i - 1] : 0, right = has_right ? now[i + 1] : 0;
    int above = y == 0 ? i : i - width, below = y == height - 1 ? i : i + width;
    next[y * width + x] = now[i] + 0.1f * (left + right + now[above] + now[below] - 4 * now[i]);
}
