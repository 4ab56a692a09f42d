// Kernels that show what a launch gave them.

struct __align__(16) Aligned {
    float x;
    double y;
};

__global__ void mixed(char c, Aligned s, short h, bool b, unsigned char u, double *out) {
    out[0] = c, out[1] = s.x, out[2] = s.y, out[3] = h, out[4] = b, out[5] = u;
}

__global__ void shape(unsigned *out, int *threads) {
    out[0] = gridDim.x, out[1] = gridDim.y, out[2] = gridDim.z;
    out[3] = blockDim.x, out[4] = blockDim.y, out[5] = blockDim.z;
    atomicAdd(threads, 1);
}

__global__ void __launch_bounds__(64) bounded(unsigned *out) { *out = blockDim.x; }

__global__ void share(int *out, int last) {
    __shared__ volatile char fixed;
    extern __shared__ char dynamic[];
    if (threadIdx.x == 0) fixed = 3, dynamic[0] = 4, dynamic[last] = 5;
    __syncthreads();
    if (threadIdx.x == 1) *out = fixed * 100 + dynamic[0] * 10 + dynamic[last];
}

__global__ void print(float a, float b, long n) { printf("%.1f %.2f %ld %s\n", a, b, n, "text"); }

__global__ void wait_for(volatile int *flag, long rounds) {
    for (long i = 0; i < rounds; i++) *flag = *flag + 1;
}

__device__ int counter = 5;
__constant__ float weights[4];

__global__ void weigh(float *out) { *out = weights[0] + weights[3] + counter++; }
