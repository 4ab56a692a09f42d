// What we lack costs only the kernels that need it, and is never taken for something else.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
template <class T> __device__ T saturate(T a) { return a > 255 ? 255 : a; }
struct Base { int n; };
struct Shared : virtual Base {}; // refuses inherits: gpujit's front end does not read virtual bases

__global__ void inherits(int *y) { Shared s; *y = s.n; }
__global__ void throws() { throw 1; } // refuses throws: gpujit's front end does not read exceptions
__global__ void asks(Base *b) { typeid(*b); } // refuses asks: gpujit's front end does not read run-time type
__global__ void sorts(int *y) { thrust::sort(y, y + 9); } // refuses sorts: 'sort' needs Thrust
__global__ void sums(int *y) { cub::BlockReduce<int, 32> r; } // refuses sums: 'BlockReduce' needs CUB
__global__ void clusters() { cg::this_cluster().sync(); } // refuses clusters: 'this_cluster' needs a part of cooperative groups
__global__ void bytes() { nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, int> f; } // refuses bytes: this fragment's elements
__global__ void k() { assert(saturate(100.f) == 100); }
