// large: 16384 256 F2^22 N50331648%65536 F50331648 F65536 I2^22 I12
// small: 1024 256 F2^18 N3145728%65536 F3145728 F65536 I2^18 I12
// opencl
__global__ void ell_spmv(float *y, const int *columns, const float *values, const float *x, int rows, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0;
    for (int k = 0; k < width; k++) sum += values[k * rows + row] * x[columns[k * rows + row]];
    y[row] = sum;
}
