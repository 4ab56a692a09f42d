// The ways to declare and to launch a kernel.
#include "expect.h"
#include <cooperative_groups.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <curand_kernel.h>
#include <iostream>
#include <math_constants.h>
#include <memory>
#include <vector>

namespace cg = cooperative_groups;
static int *out;
static int result() { return cudaDeviceSynchronize() ? -1 : *out; }

__global__ void set(int *x, int value = 5) { *x = value; }
static void __global__ __launch_bounds__(64) unnamed(float, const int *, int *x, unsigned long, float (*)[4]) { *x = 6; }
extern "C" __global__ void in_c(int x[]) { *x = 7; }
__global__ void nothing(void) {}
__global__ void same(int *const __restrict__ x, float) { *x = 8; }
__global__ void same(int *x, double) { *x = 9; }
__global__ void by_reference(int &x) { x = 10; }
__global__ void later(int *x);

enum Colour { RED, GREEN };
enum class Small : signed char { LOW = -3 };
struct Twice { __host__ __device__ int operator()(int x) const { return 2 * x; } };
template <class A, class B> struct Pair { A a; B b; };

namespace outer { namespace { inline namespace inner {
template <class T, int N, Colour C = GREEN, bool B = true> __global__ void sum(T *x) { *x = N + C + B; }
template <> __global__ void sum<int, 0>(int *x) { *x = 11; }
__constant__ int table[] = {1, 2, 3}, scale = 4;
}}}
template <class F> __global__ void apply(F f, int *x, Pair<int, char> p) { *x = f(p.a + p.b); }
template <class... T> __global__ void fold(int *x, T... values) { *x = (0 + ... + values); }
template <class T> __global__ typename std::enable_if<(sizeof(T) > 2)>::type wide(T *x) { *x = 12; }
template <class T> __global__ void both(T *x) { *x = 13; }
template <class T> __global__ void both(T *x, T y) { *x = y; }
template __global__ void both<int>(int *);
__global__ void kinds(int *x, Small s, bool b, short h, unsigned char c, size_t z, half f, __nv_bfloat16 g, half2 p, float3 v, dim3 d) {
    *x = (int)s + b + h + c + (z >> 40) + (float)f + (float)g + (float)p.y + v.z + d.y;
}

class Shape {
    const int side, lane;
  public:
    __host__ __device__ Shape(int s) : side{s}, lane(0) {}
    __device__ Shape() : side{2}, lane(threadIdx.x) { __syncthreads(); }
    __device__ __noinline__ int operator[](int i) const { return __popc(i) * side; }
    __device__ bool operator==(const Shape &o) const { return __all_sync(1, side == o.side); }
    __forceinline__ __device__ __host__ int area() const {
#ifdef __CUDA_ARCH__
        return __mul24(side, side);
#else
        return -side;
#endif
    }
    __device__ auto lanes(cg::thread_block &block) const -> unsigned;
};
__device__ auto Shape::lanes(cg::thread_block &block) const -> unsigned { return block.size(); }
__device__ constexpr int three() { return 3; }
__device__ int spare[three()];
extern __shared__ int room[];
__global__ void use(int *x, Shape s) {
    cg::thread_block block = cg::this_thread_block();
#pragma unroll
    for (int i = 0; i < three(); i++) room[i] = s[3] + s.area() + s.lanes(block) + outer::table[i] * outer::scale;
    *x = room[2] + sizeof("}" R"(")}<<<)") - 7;
}

__device__ int reduce(cg::thread_group group, int *, int x) { return x + group.size(); }
__global__ void own_reduce(int *x) { *x = reduce(cg::tiled_partition(cg::this_thread_block(), 4), x, 1); }

__device__ int add_one(int x) { return x + 1; }
template <class T> __device__ T add_two(T x) { return x + 2; }
template <int (*F)(int), int (*G)(int)> __global__ void compose(int *x) { *x = F(G(1)); }
__device__ int (*chosen)(int) = add_one;
__global__ void through(int (*f)(int), int *x) { *x = f(13); }
__device__ struct { int a; } record{1};
__managed__ int counts[2] = {1, 2};
__global__ void count(int *second) { counts[0] += record.a, ++*second; }

#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
static int launching() { return set<<<1, 1>>>(out, 20), result(); }

int main() {
    OK(cudaMallocManaged(&out, sizeof *out));
    EXPECT((set<<<1, 1>>>(out), result()) == 5);
    EXPECT((unnamed << <dim3(1, 1), 4 >> 2 >> > (1, 0, out, 2, nullptr), result()) == 6);
    EXPECT((LAUNCH(::in_c, out), result()) == 7);
    if (out) nothing<<<1, 1>>>(); else nothing<<<1, 1>>>();
    EXPECT((!out ? same<<<1, 1>>>(out, 1.0) : same<<<1, 1>>>(out, 1.0f), result()) == 8);
    EXPECT((same<<<1, 1>>>(out, 1.0), result()) == 9);
    EXPECT((by_reference<<<1, 1>>>(*out), result()) == 10);
    EXPECT((outer::sum<int, 0><<<1, 1>>>(out), result()) == 11);
    EXPECT((outer::sum<int, -(3 > 2), RED, false><<<1, 1>>>(out), result()) == -1);
    EXPECT((apply<<<1, 1>>>(Twice(), out, {3, 4}), result()) == 14);
    EXPECT((fold<<<1, 1>>>(out, 1, 2.5f, 'a', 1.5), result()) == 102 && (fold<<<1, 1>>>(out), result()) == 0);
    EXPECT((wide<<<1, 1>>>(out), result()) == 12);
    EXPECT((both<<<1, 1>>>(out), result()) == 13 && (both<int><<<1, 1>>>(out, 3), result()) == 3);
    EXPECT((later<<<1, 1>>>(out), result()) == 15);
    EXPECT((set<<<1, 1, 0, 0>>>(out, launching() + 1), result()) == 21);
    void (*kernels[])(int *) = {in_c, later};
    struct { void (*kernel)(int *); } holder = {in_c}, *held = &holder;
    EXPECT((kernels[1]<<<1, 1>>>(out), result()) == 15 && (held->kernel<<<1, 1>>>(out), result()) == 7);
    EXPECT(((*kernels[1])<<<1, 1>>>(out), result()) == 15);
    kinds<<<1, 1>>>(out, Small::LOW, true, -100, 200, 5ul << 40, 1.5f, __float2bfloat16(2.5f), __floats2half2_rn(0, 8), {0, 0, 16}, 9);
    EXPECT(result() == 132);

    EXPECT((compose<add_one, add_two<int>><<<1, 1>>>(out), result()) == 4);
    EXPECT((own_reduce<<<1, 4>>>(out), result()) == 5);

    char sized[3];
    use<<<1, 1, sizeof sized * sizeof(int)>>>(out, Shape(3));
    EXPECT(result() == 6 + 9 + 1 + 12 + 1 && Shape(3).area() == -3);
    int scale = 10, (*function)(int) = 0;
    OK(cudaMemcpyToSymbol(outer::scale, &scale, sizeof scale));
    OK(cudaMemcpyToSymbol(outer::table, &scale, sizeof scale, 2 * sizeof scale));
    EXPECT((use<<<1, 1, 12>>>(out, 3), result()) == 117);
    OK(cudaMemcpyFromSymbol(&function, chosen, sizeof function));
    EXPECT((through<<<1, 1>>>(function, out), result()) == 14);
    for (int i = 0; i < 2; i++, counts[0] += 10) {
        count<<<1, 1>>>(counts + 1);
        count<<<1, 1>>>(counts + 1);
        OK(cudaDeviceSynchronize());
    }
    EXPECT(counts[0] == 25 && counts[1] == 6);

    EXPECT(sizeof(curandState) == 48 && sizeof(curandStatePhilox4_32_10_t) == 64 && alignof(float4) == 16 && sizeof(uchar3) == 3);
    EXPECT(__half2float(half(2049.0f)) == 2048 && (float)__float2half(2051) == 2052 && isinf((float)__float2half(65520)));
    EXPECT((float)__float2half(6e-8f) == 0x1p-24f && (float)(half(1.5f) * half(3)) == 4.5f && (float)__float2bfloat16(257) == 256);
    EXPECT(min(-1, 2u) == 2 && max(1.5f, 2.0) == 2 && rsqrtf(4) == 0.5f && cospi(1.0) == -1 && sinpi(2.5) == 1 && CUDART_PI_F > 3);
    EXPECT(cuCimagf(cuCmulf(make_cuComplex(1, 2), make_cuComplex(3, 4))) == 10);
    std::unique_ptr<int, decltype(&cudaFree)> owner(out, cudaFree);
    std::cout << std::vector<std::string>{"done"}[0] << std::endl;
}

__global__ void later(int *x) { *x = 15; }
