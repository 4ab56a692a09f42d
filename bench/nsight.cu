// Kernels on which nsight.sh compares the profile with Nsight Compute. Each runs in 8 by 8 blocks of
// 32 by 8 threads, on arrays of 2^18 floats.
#define KERNEL(name) extern "C" __global__ void name(float *out, const float *in)
#define N 256
#define X (blockIdx.x * 32 + threadIdx.x)
#define Y (blockIdx.y * 8 + threadIdx.y)
#define I (Y * N + X)

template <int PADDING> __device__ void through_tile(float *out, const float *in) {
    __shared__ float tile[32][32 + PADDING];
    for (int j = threadIdx.y; j < 32; j += 8) tile[j][threadIdx.x] = in[(blockIdx.y * 32 + j) * N + X];
    __syncthreads();
    for (int j = threadIdx.y; j < 32; j += 8)
        out[(blockIdx.x * 32 + j) * N + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][j];
}

KERNEL(naive_transpose) { out[X * N + Y] = in[I]; }
KERNEL(tiled_transpose) { through_tile<0>(out, in); }
KERNEL(padded_transpose) { through_tile<1>(out, in); }
KERNEL(strided) { out[I] += in[I * 3 + 1]; }

KERNEL(stencil) {
    if (X > 0 && Y > 0 && X < N - 1) out[I] = in[I - 1] + in[I + 1] + in[I - N] + in[I + N];
}

KERNEL(points) {
    float3 p = ((const float3 *)in)[I];
    ((float4 *)out)[I] = make_float4(p.x, p.y, p.z, 1);
}

// Unrolling changes a loop's requests, and the profile counts those of the source. So two kernels come
// both as nvcc unrolls them and as they are written.
#define RAGGED_LOOP for (int j = 0; j < X % 7; j++) sum += in[(I * 2654435761U >> 16) + j]

KERNEL(ragged) {
    float sum = 0;
    RAGGED_LOOP;
    out[I] = sum;
}

KERNEL(ragged_rolled) {
    float sum = 0;
#pragma unroll 1
    RAGGED_LOOP;
    out[I] = sum;
}

KERNEL(product) {
    float sum = 0;
    for (int k = 0; k < N; k++) sum += in[Y * N + k] * in[X * N + k];
    out[I] = sum;
}

template <int UNROLLED> __device__ void sum_interleaved(float *out, const float *in) {
    __shared__ float s[256];
    int t = threadIdx.y * 32 + threadIdx.x;
    s[t] = in[I];
#pragma unroll UNROLLED
    for (int step = 1; step < 256; step *= 2) {
        __syncthreads();
        if (2 * step * t < 256) s[2 * step * t] += s[2 * step * t + step];
    }
    if (t == 0) out[blockIdx.y * 8 + blockIdx.x] = s[0];
}

KERNEL(interleaved_sum) { sum_interleaved<8>(out, in); }
KERNEL(interleaved_rolled) { sum_interleaved<1>(out, in); }

KERNEL(doubles) {
    __shared__ double s[1024];
    int t = threadIdx.y * 32 + threadIdx.x;
    s[t * 4] = in[I];
    __syncthreads();
    out[I] = s[(t + 1) % 256 * 4];
}

#ifdef __NVCC__
int main() {
    float *out, *in;
    cudaMalloc(&out, 4 << 18), cudaMalloc(&in, 4 << 18), cudaMemset(in, 0, 4 << 18);
    for (auto kernel : {naive_transpose, tiled_transpose, padded_transpose, strided, stencil, points, ragged, ragged_rolled,
                        product, interleaved_sum, interleaved_rolled, doubles})
        kernel<<<dim3(8, 8), dim3(32, 8)>>>(out, in);
    return cudaDeviceSynchronize();
}
#endif
