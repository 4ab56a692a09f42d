// Only kernels use these, but the host's compiler sees the signatures of device functions.
#pragma once

#include "cuda_runtime.h"

namespace cooperative_groups {
struct thread_group {};
struct thread_block : thread_group {};
struct grid_group : thread_group {};
struct coalesced_group : thread_group {};
template <unsigned, class = void> struct thread_block_tile : thread_group {};
template <unsigned = 1024> struct block_tile_memory {};
template <class> struct plus {};
template <class> struct less {};
template <class> struct greater {};

thread_block this_thread_block();
grid_group this_grid();
coalesced_group coalesced_threads();
thread_group tiled_partition(const thread_group &, unsigned);
template <unsigned gj_N, class gj_G> thread_block_tile<gj_N, gj_G> tiled_partition(const gj_G &);
} // namespace cooperative_groups
