// Each line with a comment is one mistake, which the argument chooses by the line's number. The comment has the code that the next
// wait gives, and a part of the message. The program ignores them all.
#include <assert.h>
#include <cooperative_groups.h>
__global__ void fill(int *x, int n) { assert(n); x[threadIdx.x % n] = 1; }
__global__ void race(int *x) { __shared__ int s; s = threadIdx.x; x[threadIdx.x] = s; }
__constant__ int table[4];
__device__ int helper() { return 1; }
__global__ void __launch_bounds__(64) bounded() {} __global__ void together() { cooperative_groups::this_grid().sync(); }
#define CASE(...) case __LINE__: __VA_ARGS__; break;

int main(int, char **argv) {
    int host[8] = {}, *d, *freed;
    float time;
    cudaStream_t stream;
    cudaEvent_t event;
    cudaMalloc(&d, 4 * sizeof(int));
    cudaMalloc(&freed, 64);
    cudaFree(freed);
    cudaStreamCreate(&stream);
    cudaEventCreate(&event);
    switch (atoi(argv[1])) {
    CASE(fill<<<1, 5>>>(d, 5)) // cudaErrorIllegalAddress mistakes.cu:5:50: out-of-bounds write of x[4]: x has 4 elements
    CASE(fill<<<1, 1, 0, stream>>>(d, 0)) // cudaErrorAssert assert
    CASE(fill<<<1, 5>>>(d, 5); return 0) // - out-of-bounds write
    CASE(fill<<<1, 4>>>(host, 4)) // cudaErrorIllegalAddress argument 1 of fill, x, is a host pointer
    CASE(fill<<<1, 4>>>(freed, 4)) // cudaErrorIllegalAddress mistakes.cu:18, which were freed at
    CASE(fill<<<1, 2048>>>(d, 4)) // cudaErrorInvalidConfiguration block x is 2048, but the device's limit is
    CASE(fill<<<1, dim3(64, 64)>>>(d, 4)) // cudaErrorInvalidConfiguration has 4096 threads
    CASE(fill<<<dim3(1, 70000), 1>>>(d, 4)) // cudaErrorInvalidConfiguration grid y is 70000
    CASE(fill<<<3 / 4, 4>>>(d, 4)) // cudaErrorInvalidConfiguration a grid of (0, 1, 1)
    CASE(fill<<<1, 4, 50000>>>(d, 4)) /* not on OpenCL */ // cudaErrorInvalidValue 50000 bytes of dynamic shared memory are more than the 49152
    CASE(bounded<<<1, 128>>>()) // cudaErrorInvalidValue the limit of its launch bounds is 64
    CASE(cudaLaunchCooperativeKernel((void *)together, 1 << 24, 1024, NULL)) /* not on OpenCL */ // cudaErrorCooperativeLaunchTooLarge must all run at once
    CASE(cudaStreamDestroy(stream); fill<<<1, 4, 0, stream>>>(d, 4)) // cudaErrorInvalidResourceHandle the stream was destroyed
    CASE(cudaMemcpy(host, d, 16, cudaMemcpyHostToDevice)) // cudaErrorInvalidValue 16 bytes has the direction cudaMemcpyHostToDevice
    CASE(cudaMemcpy(d, host, 16, cudaMemcpyDeviceToHost)) // cudaErrorInvalidValue its destination is in the 16 bytes of device memory
    CASE(cudaMemcpy(d, host, 32, cudaMemcpyHostToDevice)) // cudaErrorInvalidValue 32 bytes overrun the destination, which has 16
    CASE(cudaMemcpyAsync(host, d + 1, 16, cudaMemcpyDefault, stream)) // cudaErrorInvalidValue 16 bytes overrun the source, which has 12
    CASE(cudaMemcpy(host, d, -4, cudaMemcpyDeviceToHost)) // cudaErrorInvalidValue negative
    CASE(cudaMemcpy(host, d + 8, 4, cudaMemcpyDeviceToHost)) // cudaErrorInvalidValue 16 bytes past the end
    CASE(cudaMemcpy(host, freed, 4, cudaMemcpyDeviceToHost)) // cudaErrorInvalidValue which were freed at
    CASE(cudaMemcpy(NULL, d, 4, cudaMemcpyDeviceToHost)) // cudaErrorInvalidValue is NULL
    CASE(cudaMemcpy(table, host, 4, cudaMemcpyHostToDevice)) // cudaErrorInvalidValue use cudaMemcpyToSymbol
    CASE(cudaMemcpy2D(d, 4, host, 8, 8, 2, cudaMemcpyHostToDevice)) // cudaErrorInvalidPitchValue pitch of 4
    CASE(cudaMemcpyToSymbol(table, host, 32)) // cudaErrorInvalidValue 32 bytes at offset 0 overrun table, which has 16
    CASE(cudaMemcpyToSymbol("table", host, 4)) // cudaErrorInvalidSymbol quotation marks
    CASE(cudaMemset(d, 0, 17)) // cudaErrorInvalidValue 17 bytes overrun
    CASE(cudaMemset(host, 0, 4)) // cudaErrorInvalidValue a host pointer
    CASE(cudaMalloc((void **)d, 4)) // cudaErrorInvalidValue is in device memory
    CASE(cudaFree(freed)) // cudaErrorInvalidValue were already freed, at
    CASE(cudaFree(d + 1)) // cudaErrorInvalidValue 4 bytes into
    CASE(cudaFree(host)) // cudaErrorInvalidValue a host pointer
    CASE(cudaFreeHost(d)) // cudaErrorInvalidValue which cudaFree frees
    CASE(cudaEventElapsedTime(&time, event, event)) // cudaErrorInvalidResourceHandle never recorded
    CASE(printf("%d", d[2])) // cpu the host touched byte 8 of the 16 bytes of device memory
    CASE(memcpy(d, argv[1], strlen(argv[1])); *(volatile int *)host = 0) // cpu the host touched byte
    CASE(*(volatile int *)freed = 1) // cpu which were freed at
    case 1: race<<<1, 4>>>(d); break;
    case 2: return helper();
    case 3: for (int i = 0; i < 1000; i++) cudaFree(freed); return 7;
    case 4: fill(d, 4); break;
    case 5: return *(volatile int *)(size_t)*host;
    }
    cudaDeviceSynchronize();
    printf("code %s\n", cudaGetErrorName(cudaGetLastError()));
    fill<<<1, 4>>>(d, 4);
    printf("then %s\n", cudaGetErrorName(cudaMemcpy(host, d, 16, cudaMemcpyDeviceToHost)));
}
