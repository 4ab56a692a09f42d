// kernel: tile_scan<float, 8>
// large: 2^17 256 F2^25 F2^25
// small: 256 256 F2^16 F2^16
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

template <class T, unsigned Warps> __global__ void tile_scan(T *y, const T *x) {
    __shared__ T totals[Warps];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    unsigned i = block.group_index().x * block.size() + block.thread_rank();
    T value = cg::inclusive_scan(warp, x[i]);
    if (warp.thread_rank() == 31) totals[warp.meta_group_rank()] = value;
    cg::sync(block);
    for (unsigned w = 0; w < warp.meta_group_rank(); w++) value += totals[w];
    y[i] = value;
}
