// C++ kernels, whose names are mangled.

namespace blas {
__global__ void scale(int *out) { *out = 1; }
__global__ void unique(int *out) { *out = 2; }
} // namespace blas

namespace image {
__global__ void scale(int *out) { *out = 3; }
} // namespace image

template <int value> __global__ void constant(int *out) { *out = value; }
template __global__ void constant<4>(int *);

__global__ void twin_a(int *out) { *out = 5; }
__global__ void twin_b(int *out) { *out = 5; }
