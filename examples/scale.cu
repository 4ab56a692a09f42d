__global__ void scale(float *x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= n) x[i] *= a;
}

int main() {
    float *x;
    cudaMallocManaged(&x, 1000 * sizeof(float));
    scale<<<4, 256>>>(x, 2, 1000);
    cudaDeviceSynchronize();
}
