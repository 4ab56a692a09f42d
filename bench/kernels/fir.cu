// large: 131072 256 F2^25 F33554464 i2^25
// small: 8192 256 F2^21 F2097184 i2^21
__constant__ float taps[24] = {1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 233, 144, 89, 55, 34, 21, 13, 8, 5, 3, 2, 1};

__global__ void fir(float *out, const float *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float sum = 0;
    for (int k = 0; k < 24; k++) sum += taps[k] * in[i + k];
    out[i] = sum;
}
