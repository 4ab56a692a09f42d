// large: 8,8,256 16,16 F2^22 P256%2^14 P256%2^14 I128
__global__ void batched_product(float *c, float **a, float **b, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    int batch = blockIdx.z;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[batch][row * n + k] * b[batch][k * n + column];
    c[(batch * n + row) * n + column] = sum;
}
