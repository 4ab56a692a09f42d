// large: 16384 256 F2^22 R4194305 C2^26 F2^26 F2^22 i2^22
// small: 2048 256 F2^19 R524289 C2^23 F2^23 F2^19 i2^19
// opencl
__global__ void spmv(float *y, const int *starts, const int *columns, const float *values, const float *x, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n) return;
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
    y[row] = sum;
}
