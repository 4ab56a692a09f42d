// Each kernel writes y from x, and has n elements or rows.

__global__ void elementwise(float *y, const float *x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] * x[i] + sqrtf(x[i]);
}

// x has the positions, and after them the springs.
struct Spring { float k, r0; };
__global__ void bonds(float *y, const float *x, float a, int n, const int2 *pairs) {
    int b = blockIdx.x * blockDim.x + threadIdx.x;
    if (b >= n) return;
    float3 xi = ((const float3 *)x)[pairs[b].x], xj = ((const float3 *)x)[pairs[b].y];
    Spring s = ((const Spring *)(x + 3 * n))[b];
    float dx = xi.x - xj.x, dy = xi.y - xj.y, dz = xi.z - xj.z;
    float stretch = sqrtf(dx * dx + dy * dy + dz * dz) - s.r0;
    atomicAdd(y, s.k / 2 * stretch * stretch);
}

__global__ void all_pairs(float *y, const float *x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const float3 *at = (const float3 *)x;
    float3 own = at[i];
    float potential = 0;
    for (int j = 0; j < n; j++) {
        float dx = own.x - at[j].x, dy = own.y - at[j].y, dz = own.z - at[j].z;
        potential += rsqrtf(dx * dx + dy * dy + dz * dz + a);
    }
    y[i] = potential;
}

__global__ void recurrence(float *y, const float *x, float a, int n, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float v = x[i];
    for (int step = 0; step < steps; step++) v += 0.01f * a * sinf(v);
    y[i] = v;
}

// x has both factors.
__global__ void tiled_matmul(float *y, const float *x, float a, int n) {
    __shared__ float left[16][16], right[16][16];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty, column = blockIdx.x * 16 + tx;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[ty][tx] = x[row * n + start + tx];
        right[ty][tx] = x[n * n + (start + ty) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[ty][k] * right[k][tx];
        __syncthreads();
    }
    y[row * n + column] = sum;
}
