// A textbook's first program.
#include <stdio.h>

__global__ void add(const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += x[i];
}

int main() {
    static float host[1000];
    float *x;
    host[999] = 21;
    cudaMalloc(&x, sizeof host);
    cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
    add<<<4, 256>>>(x, x, 1000);
    cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
    return host[999] != 42;
}
