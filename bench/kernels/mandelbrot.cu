// large: 256,256 16,16 Z2^24 i4096 i200
// small: 32,32 16,16 Z2^18 i512 i200
// chaotic
// opencl
__global__ void mandelbrot(int *steps, int n, int most) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y, step = 0;
    float cx = 3.0f * column / n - 2, cy = 3.0f * row / n - 1.5f, x = 0, y = 0;
    while (step < most && x * x + y * y < 4) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        step++;
    }
    steps[row * n + column] = step;
}
