// large: 65536 256 F2^24
// small: 4096 256 F2^20
// opencl
// Each block sorts its own elements.
__global__ void bitonic(float *x) {
    __shared__ float keys[256];
    unsigned t = threadIdx.x;
    keys[t] = x[blockIdx.x * 256 + t];
    for (unsigned size = 2; size <= 256; size *= 2)
        for (unsigned step = size / 2; step > 0; step /= 2) {
            __syncthreads();
            unsigned other = t ^ step;
            if (other > t && (keys[t] > keys[other]) == ((t & size) == 0)) {
                float kept = keys[t];
                keys[t] = keys[other];
                keys[other] = kept;
            }
        }
    __syncthreads();
    x[blockIdx.x * 256 + t] = keys[t];
}
