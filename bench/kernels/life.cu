// large: 250,250 16,16 Z16000000 N16000000%2 I4000
// small: 64,64 16,16 Z2^20 N1048576%2 I1024
// opencl
// On a torus.
__global__ void life(int *next, const int *now, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    int neighbours = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (dx || dy) neighbours += now[(y + dy + n) % n * n + (x + dx + n) % n];
    bool alive = now[y * n + x];
    next[y * n + x] = neighbours == 3 || (alive && neighbours == 2);
}
