// large: 128,128 16,16 Z2^22 I2048 f512
// chaotic
__global__ void open_mandelbrot(int *counts, int width, float limit) {
    int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
    float cx = 3.0f * px / width - 2, cy = 3.0f * py / width - 1.5f, x = 0, y = 0, rounds = 0;
    while (x * x + y * y < 4 && rounds < limit) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        rounds += 1;
    }
    counts[py * width + px] = (int)rounds;
}
