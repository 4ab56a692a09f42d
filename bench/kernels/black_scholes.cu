// large: 65536 256 F2^24 F2^24 F2^24 F2^24 i2^24
// small: 4096 256 F2^20 F2^20 F2^20 F2^20 i2^20
__device__ float normal_below(float d) {
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float tail = 0.39894228f * expf(-0.5f * d * d) * k *
                 (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
    return d > 0 ? 1 - tail : tail;
}

__global__ void black_scholes(float *call, const float *price, const float *strike, const float *years, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float s = 5 + 25 * price[i], x = 1 + 99 * strike[i], t = 0.25f + 9 * years[i], spread = 0.3f * sqrtf(t);
    float d = (logf(s / x) + 0.065f * t) / spread;
    call[i] = s * normal_below(d) - x * expf(-0.02f * t) * normal_below(d - spread);
}
