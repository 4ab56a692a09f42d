// CUDA's libraries, against NVIDIA's own. Each GIVES adds up a value over 96 threads, and its first
// argument is the sum under nvcc 13.0 on a GPU. Built with nvcc, this file prints the sums.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuComplex.h>
#include <cuda_pipeline.h>
#include <curand_kernel.h>
#include <mma.h>
#include <stdio.h>
namespace cg = cooperative_groups;
using namespace nvcuda;

#define LINES 256
#define ME (threadIdx.y * blockDim.x + threadIdx.x)
__device__ unsigned mixed(unsigned x) {
    x = (x ^ x >> 15) * 0x2C1B3C6DU;
    x = (x ^ x >> 12) * 0x297A2D39U;
    return x ^ x >> 15;
}
// An integer must have every bit right, in the right thread.
template <class T> __device__ double weighed(T x) { return mixed((unsigned)x + mixed(ME + 1)); }
__device__ double weighed(double x) { return x * (ME % 7 + 1); }
__device__ double weighed(float x) { return weighed((double)x); }
template <class... T> __device__ unsigned all_of(T... x) {
    unsigned sum = 0;
    ((sum = mixed(sum + (unsigned)x)), ...);
    return sum;
}
#define GIVES(sum, ...) atomicAdd(&sums[__LINE__], weighed(__VA_ARGS__))

template <unsigned N> __device__ unsigned of_tile(const cg::thread_block_tile<N> &tile, unsigned x) {
    return all_of(tile.thread_rank(), tile.size(), tile.meta_group_rank(), tile.meta_group_size(),
                  tile.shfl(x, 1), tile.shfl_up(x, 1), tile.shfl_down(x, 3), tile.shfl_xor(x, 2),
                  tile.any(x % 9 == 0), tile.all(x % 9), tile.ballot(x & 4), tile.match_any(x % 3),
                  cg::reduce(tile, x, cg::plus<unsigned>()), cg::reduce(tile, x, cg::greater<unsigned>()),
                  cg::inclusive_scan(tile, x), cg::exclusive_scan(tile, x));
}

__device__ unsigned of_part(const cg::coalesced_group &part, unsigned x) {
    return all_of(part.thread_rank(), part.size(), part.shfl(x, 0), part.ballot(x & 4), part.any(x % 9 == 0),
                  cg::reduce(part, x, cg::less<unsigned>()), cg::inclusive_scan(part, x), cg::exclusive_scan(part, x));
}

__device__ unsigned neighbour(cg::thread_group group, unsigned *room, unsigned x) {
    room[ME] = x;
    group.sync();
    x = room[ME - group.thread_rank() + (group.thread_rank() + 1) % group.size()];
    group.sync();
    return x;
}

__global__ void groups(double *sums) {
    __shared__ unsigned room[96];
    unsigned x = mixed(ME + 7);
    cg::thread_block block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    GIVES(212286361298, all_of(block.thread_rank(), block.size(), block.group_dim().y, block.thread_index().y));
    GIVES(218004728381, all_of(cg::this_grid().thread_rank(), cg::this_grid().size(), cg::this_grid().num_blocks()));
    GIVES(218074172183, of_tile<32>(warp, x));
    GIVES(210817121630, of_tile<8>(cg::tiled_partition<8>(block), x));
    GIVES(196838500169, of_tile<4>(cg::tiled_partition<4>(warp), x));
    GIVES(18402, warp.shfl_xor(make_double2(x % 100, ME), 5).x);
    GIVES(73573.875, cg::reduce(warp, x % 100 / 8.f, [](float a, float b) { return a + b; }));
    GIVES(214660341125, of_part(cg::binary_partition(warp, x & 16), x));
    GIVES(235884035564, of_part(cg::labeled_partition(warp, (int)(x % 5)), x));
    auto side = cg::binary_partition(warp, x & 32);
    GIVES(225218323266, side.shfl_up(x, 2));
    GIVES(206860118955, side.shfl_down(x, 2));
    GIVES(195690784509, all_of(side.meta_group_rank(), side.meta_group_size()));
    GIVES(201491040877, neighbour(block, room, x));
    GIVES(203925520510, neighbour(cg::tiled_partition(block, 16), room, x));
    GIVES(201439640286, neighbour(warp, room, x));
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    GIVES(223592625537, lane);
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lane));
    GIVES(203328603136, lane);
    GIVES(201530755782, __fns(x, ME % 32, (int)(ME % 5) - 2));
}

__device__ unsigned numbers[96];
__global__ void copies(double *sums) {
    __shared__ unsigned room[96];
    auto block = cg::this_thread_block();
    numbers[ME] = mixed(ME);
    block.sync();
    cg::memcpy_async(block, room, numbers, sizeof room);
    cg::wait(block);
    GIVES(203936143223, room[95 - ME]);
    block.sync();
    __pipeline_memcpy_async(&room[ME], &numbers[ME / 2], 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    GIVES(188201652980, room[ME]);
}

__global__ void xorwow(double *sums) {
    curandState s;
    curand_init(0x123456789ULL * ME, ME * ME * 100003ULL, ME * 0x10000001ULL, &s);
    GIVES(224869481782, curand(&s));
    skipahead(1000 + ME, &s);
    skipahead_sequence(ME, &s);
    GIVES(215842270294, curand(&s));
    GIVES(206018537435, __float_as_uint(curand_uniform(&s)));
    GIVES(213.602398866, curand_uniform_double(&s));
    GIVES(-52.7249743021, curand_normal(&s));
    GIVES(20.3276973022, curand_normal(&s));
    GIVES(7.9681726452, curand_normal2(&s).y);
    GIVES(-10.7410801992, curand_normal_double(&s));
    GIVES(652.510547221, curand_log_normal(&s, 0.5f, 0.25f));
    GIVES(194342459139, all_of(curand(&s), sizeof s));
}

__global__ void philox(double *sums) {
    curandStatePhilox4_32_10_t s;
    curand_init(0x123456789ULL * ME, ME * 0x300000007ULL, ME * 0x10000001ULL, &s);
    GIVES(202661405627, curand(&s));
    skipahead(1000 + ME / 3, &s);
    skipahead_sequence(ME, &s);
    uint4 four = curand4(&s);
    GIVES(232194494887, all_of(four.x, four.y, four.z, four.w));
    GIVES(204354323445, __float_as_uint(curand_uniform4(&s).z));
    GIVES(192.635450748, curand_uniform_double(&s));
    GIVES(193.412060704, curand_uniform2_double(&s).y);
    GIVES(-9.00887494534, curand_normal(&s));
    GIVES(75.225012809, curand_normal4(&s).w);
    GIVES(-93.2736292684, curand_normal_double(&s));
    GIVES(177358628108, all_of(curand(&s), sizeof s));
}

#define PAIR(name) __v##name##2(x, y), __v##name##4(x, y)
#define SIGNS(name) PAIR(name##s), PAIR(name##u)
#define ONE(name) __v##name##2(x), __v##name##4(x)
__global__ void lanes(double *sums) {
    unsigned x = ME % 8 ? mixed(ME) : 0x80008080, y = ME % 3 ? mixed(~ME) : x ^ 0x7F00;
    GIVES(189576443867, all_of(PAIR(add), PAIR(sub), SIGNS(max), SIGNS(min)));
    GIVES(188807894443, all_of(PAIR(addss), PAIR(addus), PAIR(subss), PAIR(subus)));
    GIVES(210499511637, all_of(SIGNS(absdiff), SIGNS(sad)));
    GIVES(215702253129, all_of(SIGNS(avg), PAIR(haddu)));
    GIVES(216901221602, all_of(PAIR(cmpeq), PAIR(cmpne), SIGNS(cmpge), SIGNS(cmpgt), SIGNS(cmple), SIGNS(cmplt)));
    GIVES(198568455536, all_of(PAIR(seteq), PAIR(setne), SIGNS(setge), SIGNS(setgt), SIGNS(setle), SIGNS(setlt)));
    GIVES(207515919769, all_of(ONE(abs), ONE(absss), ONE(neg), ONE(negss)));
}

__global__ void complex_numbers(double *sums) {
    cuComplex a = make_cuComplex(ME / 8.f, 3.f - ME), b = make_cuFloatComplex(2, ME % 5);
    cuDoubleComplex c = cuComplexFloatToDouble(a), huge = make_cuDoubleComplex(3e200, 4e200);
    GIVES(-25594.75, cuCrealf(cuCmulf(cuCaddf(a, b), cuConjf(b))));
    GIVES(-5184.43125972, cuCimagf(cuCdivf(cuCsubf(a, b), b)));
    GIVES(65440.1471562, cuCabsf(cuCfmaf(a, b, a)));
    GIVES(-274549.5, cuCimag(cuCfma(c, cuConj(cuCadd(c, c)), cuCmul(c, c))));
    GIVES(2274, cuCabs(huge) / 1e200 + cuCreal(cuCdiv(huge, huge)));
    __half_raw raw = __float2half(ME / 4.f);
    GIVES(212033436251, raw.x++);
    GIVES(4540.569336, __half2float(__half(raw)));
}

__global__ void tensor(double *sums) {
    __shared__ __align__(32) half a[256], b[256];
    __shared__ __align__(32) float d[256];
    for (int i = ME; i < 256; i += 96) a[i] = (float)(i % 7), b[i] = (float)(i % 5), d[i] = i;
    __syncthreads();
    if (ME < 32) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> x;
        wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> y;
        wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum, old;
        wmma::fill_fragment(sum, 1.0f);
        wmma::load_matrix_sync(x, a, 16);
        wmma::load_matrix_sync(y, b, 16);
        wmma::load_matrix_sync(old, d, 16, wmma::mem_col_major);
        wmma::mma_sync(sum, x, y, sum);
        for (int i = 0; i < sum.num_elements; i++) sum.x[i] += 2 * old.x[i];
        wmma::store_matrix_sync(d, sum, 16, wmma::mem_row_major);
    }
    __syncthreads();
    GIVES(208888119351, all_of(d[ME], d[ME + 80], d[ME + 160]));
}

int main() {
    double *sums;
    cudaMallocManaged(&sums, LINES * sizeof *sums);
    cudaMemset(sums, 0, LINES * sizeof *sums);
    for (auto kernel : {groups, copies, xorwow, philox, lanes, complex_numbers, tensor}) kernel<<<1, dim3(48, 2)>>>(sums);
    if (cudaDeviceSynchronize()) return 1;
    for (int line = 0; line < LINES; line++)
        if (sums[line]) printf("%d %.12g\n", line, sums[line]);
}
