/* For nvcc: gpujit's names for what nvcuda::wmma has. */
#include <mma.h>

#define wmma_fragment(...) nvcuda::wmma::fragment<__VA_ARGS__>
#define wmma_matrix_a nvcuda::wmma::matrix_a
#define wmma_matrix_b nvcuda::wmma::matrix_b
#define wmma_accumulator nvcuda::wmma::accumulator
#define wmma_row_major nvcuda::wmma::row_major
#define wmma_mem_row_major nvcuda::wmma::mem_row_major
#define wmma_fill_fragment nvcuda::wmma::fill_fragment
#define wmma_load_matrix_sync nvcuda::wmma::load_matrix_sync
#define wmma_mma_sync nvcuda::wmma::mma_sync
#define wmma_store_matrix_sync nvcuda::wmma::store_matrix_sync
