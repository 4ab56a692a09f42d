// large: 48400 256 F12390400 F50466816 i12390400 I111 I55 I3 I2
// small: 3025 256 F774400 F3154176 i774400 I111 I55 I3 I2
// opencl
__global__ void max_pool(float *out, const float *in, int count, int side, int pooled, int window, int stride) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x) {
        int x = i % pooled, y = i / pooled % pooled, plane = i / pooled / pooled;
        int bottom = min(y * stride + window, side), right = min(x * stride + window, side);
        float most = -1e30f;
        for (int row = y * stride; row < bottom; row++)
            for (int column = x * stride; column < right; column++)
                most = fmaxf(most, in[(plane * side + row) * side + column]);
        out[i] = most;
    }
}
