/* C = A * B on tensor cores, for square matrices whose side is a multiple of 128. A block of 256
 * threads makes a tile of 128 by 128, and each of its warps 32 by 64 of that. */
#include <cuda_fp16.h>
#include <mma.h>

enum { TILE = 128, DEPTH = 64, PADDING = 8 }; /* padding spreads the rows over the banks */

__global__ void __launch_bounds__(256, 2) matmul(float *c, const half *a, const half *b, int n) {
    __shared__ __align__(32) half a_tile[TILE][DEPTH + PADDING];
    __shared__ __align__(32) half b_tile[DEPTH][TILE + PADDING];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE, warp = threadIdx.x / 32;
    int warp_top = warp / 2 * 32, warp_left = warp % 2 * 64;

    wmma_fragment(wmma_accumulator, 16, 16, 16, float) sums[2][4];
#pragma unroll
    for (int i = 0; i < 8; i++) wmma_fill_fragment(sums[i / 4][i % 4], 0);

    for (int step = 0; step < n; step += DEPTH) {
#pragma unroll
        for (int part = 0; part < 4; part++) { /* an int4 carries eight halves */
            int i = part * 256 + threadIdx.x;
            *(int4 *)&a_tile[i / 8][i % 8 * 8] = *(const int4 *)&a[(top + i / 8) * n + step + i % 8 * 8];
            *(int4 *)&b_tile[i / 16][i % 16 * 8] = *(const int4 *)&b[(step + i / 16) * n + left + i % 16 * 8];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEPTH; k += 16) {
            wmma_fragment(wmma_matrix_a, 16, 16, 16, half, wmma_row_major) x[2];
            wmma_fragment(wmma_matrix_b, 16, 16, 16, half, wmma_row_major) y;
            wmma_load_matrix_sync(x[0], &a_tile[warp_top][k], DEPTH + PADDING);
            wmma_load_matrix_sync(x[1], &a_tile[warp_top + 16][k], DEPTH + PADDING);
#pragma unroll
            for (int j = 0; j < 4; j++) {
                wmma_load_matrix_sync(y, &b_tile[k][warp_left + j * 16], TILE + PADDING);
                wmma_mma_sync(sums[0][j], x[0], y, sums[0][j]);
                wmma_mma_sync(sums[1][j], x[1], y, sums[1][j]);
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < 8; i++) {
        float *corner = &c[(top + warp_top + i / 4 * 16) * n + left + warp_left + i % 4 * 16];
        wmma_store_matrix_sync(corner, sums[i / 4][i % 4], n, wmma_mem_row_major);
    }
}
