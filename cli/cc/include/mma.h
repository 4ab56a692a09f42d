// Only kernels use these, but the host's compiler sees the signatures of device functions.
#pragma once

#include "cuda_fp16.h"

namespace nvcuda {
namespace wmma {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
template <class, int, int, int, class, class = void> struct fragment {};
} // namespace wmma
} // namespace nvcuda
