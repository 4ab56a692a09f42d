__global__ void halve(int *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    assert(x[i] % 2 == 0);
    x[i] /= 2;
}
