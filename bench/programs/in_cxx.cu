// The C++ library takes most of the time that this needs to build.
#include <chrono>
#include <iostream>
#include <numeric>
#include <vector>

template <class T, int N> __global__ void sum(const T *x, T *total) {
    __shared__ T part[N];
    part[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    for (int half = N / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
    }
    if (threadIdx.x == 0) atomicAdd(total, *part);
}

template <class T> bool sums_rightly() {
    std::vector<T> host(1025);
    std::iota(host.begin(), host.end() - 1, T());
    T *x;
    cudaMalloc(&x, host.size() * sizeof(T));
    cudaMemcpy(x, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
    sum<T, 256><<<4, 256>>>(x, x + 1024);
    cudaMemcpy(host.data(), x + 1024, sizeof(T), cudaMemcpyDeviceToHost);
    return host[0] == 1023 * 512;
}

int main() {
    if (sums_rightly<int>() && sums_rightly<float>()) return 0;
    std::cerr << "a sum is wrong" << std::endl;
    return 1;
}
