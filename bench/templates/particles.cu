// kernel: particles<float, 3, 128>
// large: 256 128 F98304 F98304 i2^15
// small: 8 128 F3072 F3072 i1024
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

template <class T, int N> struct Vector {
    T at[N];
    template <class F> __device__ static Vector of(F f) {
        Vector v;
        for (int i = 0; i < N; i++) v.at[i] = f(i);
        return v;
    }
    __device__ Vector operator-(const Vector &o) const { return of([&](int i) { return at[i] - o.at[i]; }); }
    __device__ Vector operator*(T a) const { return of([&](int i) { return a * at[i]; }); }
    __device__ void operator+=(const Vector &o) { *this = of([&](int i) { return at[i] + o.at[i]; }); }
    __device__ T square() const {
        T sum = 0;
        for (T x : at) sum += x * x;
        return sum;
    }
};

template <class T, int N, int Tile>
__global__ void particles(Vector<T, N> *forces, const Vector<T, N> *places, int n) {
    __shared__ Vector<T, N> others[Tile];
    auto block = cg::this_thread_block();
    int i = blockIdx.x * Tile + threadIdx.x;
    Vector<T, N> own = places[i], force{};
    for (int first = 0; first < n; first += Tile) {
        others[threadIdx.x] = places[first + threadIdx.x];
        block.sync();
        for (const auto &other : others) {
            auto way = other - own;
            T inverse = rsqrtf(way.square() + T(0.01));
            force += way * (inverse * inverse * inverse);
        }
        block.sync();
    }
    forces[i] = force;
}
