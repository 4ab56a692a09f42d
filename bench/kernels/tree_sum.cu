// large: 4096 256 F2^20 F2^16 i2^16 i7
// small: 64 256 F2^14 F2^16 i2^16 i7
// recursive
__device__ float below(const float *nodes, int node, int count, int depth) {
    if (!depth || node >= count) return 0;
    return nodes[node] + below(nodes, 2 * node, count, depth - 1) * below(nodes, 2 * node + 1, count, depth - 1) / 8;
}

__global__ void tree_sum(float *out, const float *nodes, int count, int depth) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = below(nodes, 1 + i % 511, count, depth);
}
