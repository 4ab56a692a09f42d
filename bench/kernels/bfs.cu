// large: 16384 256 Z2^22 N4194304%4 R4194305 C2^26 i2^22
// small: 2048 256 Z2^19 N524288%4 R524289 C2^23 i2^19
// opencl
// One level of a breadth-first search.
__global__ void bfs(int *reached, const int *level, const int *starts, const int *edges, int n) {
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node >= n || level[node] != 1) return;
    for (int e = starts[node]; e < starts[node + 1]; e++) {
        int other = edges[e];
        if (level[other] == 0) reached[other] = 1;
    }
}
