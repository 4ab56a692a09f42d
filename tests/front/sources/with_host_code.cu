// A file as people write them: one kernel among host code, much of it C++.
#include <cuda_runtime.h>
#include <iostream>
#include <vector>
#include "cuda.h"

#define CHECK(call) do { cudaError_t e = call; if (e) throw std::runtime_error(R"(a } "raw" one)"); } while (0)

template <typename T, int N = 3> struct Box { T values[N]; T &at(int i) { return values[i]; } };
template <typename T> __device__ T unused(T x) { return x; }
template <typename T> __global__ void generic(T *x) { *x = T(); }
class Timer : public Base {
  public:
    Timer() : start{0} {}
    ~Timer();
    auto elapsed() const -> double { return 1'000.0; }
  private:
    cudaEvent_t start;
};
Timer::~Timer() { std::cout << "done" << '}' << std::endl; }
static std::vector<int> sizes = {1, 2, 3};
__device__ float2 operator+(float2 a, const float2 &b) { return a; }
auto square = [](int x) { return x * x; };
DECLARE_SOMETHING(with, no, semicolon)

extern "C" {
cublasHandle_t handle();
typedef struct { cudaStream_t stream; int n; } Job;
__global__ void add(int *x, int n);
}

namespace app {
__global__ void add(int *x, int n) { x[threadIdx.x] += from_own_header(n); }
}

int main(int argc, char **argv) {
    for (auto &size : sizes) app::add<<<1, size>>>(nullptr, 0);
    CHECK(cudaDeviceSynchronize());
}
