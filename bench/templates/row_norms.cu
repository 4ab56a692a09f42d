// kernel: row_norms<Squared, 16>
// large: 2^14 256 F2^18 F2^26 i256
// small: 64 256 F1024 F2^18 i256
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

struct Squared {
    __device__ float operator()(float x) const { return x * x; }
};

template <class T> struct Matrix {
    T *data;
    int columns;
    __device__ T &operator()(int row, int column) const { return data[row * columns + column]; }
};

template <class Map, int Lanes> __global__ void row_norms(float *y, const float *x, int columns) {
    auto tile = cg::tiled_partition<Lanes>(cg::this_thread_block());
    Matrix<const float> m{x, columns};
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / Lanes;
    float sum = 0;
    for (int c = tile.thread_rank(); c < columns; c += tile.size()) sum += Map{}(m(row, c));
    for (int step = tile.size() / 2; step > 0; step /= 2) sum += tile.shfl_down(sum, step);
    if (tile.thread_rank() == 0) y[row] = sqrtf(sum);
}
