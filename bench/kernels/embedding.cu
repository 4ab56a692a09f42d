// large: 131072 256 F2^25 N262144%50000 F6400000 i2^25 I128
// small: 8192 256 F2^21 N16384%50000 F6400000 i2^21 I128
// opencl
__global__ void embedding(float *out, const int *tokens, const float *table, int count, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = table[tokens[i / width] * width + i % width];
}
