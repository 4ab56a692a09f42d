// large: 98304 256 F25165824 F25165824 i25165824 I512 I12 I64
// small: 6144 256 F1572864 F1572864 i1572864 I512 I12 I64
// opencl
// From batch, time, head and channel to batch, head, time and channel.
__global__ void permute(float *out, const float *in, int count, int times, int heads, int channels) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    int batch = i / (heads * times * channels), rest = i % (heads * times * channels);
    int head = rest / (times * channels), time = rest / channels % times, channel = rest % channels;
    out[i] = in[((batch * times + time) * heads + head) * channels + channel];
}
