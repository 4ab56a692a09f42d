// kernel: tile_reduce<float, 256>
// large: 4096 256 F4096 F2^26 i2^26
// small: 32 256 F32 F2^20 i2^20
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

template <class T, int Threads> __global__ void tile_reduce(T *sums, const T *x, int n) {
    __shared__ T partial[Threads / 32];
    auto block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    T sum = 0;
    for (int i = blockIdx.x * Threads + threadIdx.x; i < n; i += Threads * gridDim.x) sum += x[i];
    sum = cg::reduce(warp, sum, cg::plus<T>());
    if (warp.thread_rank() == 0) partial[warp.meta_group_rank()] = sum;
    block.sync();
    if (block.thread_rank() > 0) return;
    for (int i = 1; i < Threads / 32; i++) sum += partial[i];
    sums[blockIdx.x] = sum;
}
