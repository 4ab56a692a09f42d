// large: 262144 256 F2^26 F2^26 f2 i2^26
// small: 32768 256 F2^23 F2^23 f2 i2^23
// opencl
__global__ void saxpy(float *y, const float *x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}
