// large: 16384 256 F2^22 F2^22 i2^22 i8
// small: 256 256 F2^16 F2^16 i2^16 i8
// Trigonometry, and some of it in double.
__global__ void waves(float *out, const float *in, int n, int terms) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    double sum = 0;
    for (int k = 1; k <= terms; k++) sum += sinf(k * in[i]) * powf(0.9f, k) + atan2f(in[i], k) * exp(-0.1 * k * in[i]);
    out[i] = sum;
}
