// Memory, streams, events and devices, with their codes.
#include "expect.h"
#include <cooperative_groups.h>
#include <thread>

__global__ void add(int *x, int value) { x[blockIdx.x * blockDim.x + threadIdx.x] += value; }
__global__ void follow(int **rows) { rows[threadIdx.x][1] = threadIdx.x + 1; }
__global__ void spread(int *x) { extern __shared__ int s[]; s[20000] = 3; *x = s[20000]; }
__global__ void meet(int *x) {
    atomicAdd(x, 1);
    cooperative_groups::this_grid().sync();
    atomicAdd(x + 1, *(volatile int *)x);
}
__device__ int deep(int n) { volatile int pad[16]; pad[n % 16] = 1; return n ? deep(n - 1) + pad[n % 16] : 0; }
__global__ void recurse(int *x) { *x = deep(*x); }
__device__ int total = 7;

static void memory() {
    int host[64] = {1, 2, 3}, *a, *b, *pinned, *mapped, **rows;
    size_t free_bytes, all_bytes, bytes;
    OK(cudaMalloc(&a, sizeof host));
    OK(cudaMalloc((void **)&b, sizeof host));
    OK(cudaMallocHost(&pinned, sizeof host));
    OK(cudaMemcpy(a, host, sizeof host, cudaMemcpyHostToDevice));
    OK(cudaMemset(a + 1, 1, sizeof(int)));
    OK(cudaMemcpy(b, a, sizeof host, cudaMemcpyDeviceToDevice));
    OK(cudaMemcpy(pinned, b, sizeof host, cudaMemcpyDefault));
    EXPECT(pinned[0] == 1 && pinned[1] == 0x01010101 && pinned[2] == 3);
    OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
    int *table[] = {a, mapped};
    OK(cudaMalloc(&rows, sizeof table));
    OK(cudaMemcpy(rows, table, sizeof table, cudaMemcpyHostToDevice));
    follow<<<1, 2>>>(rows);
    OK(cudaMemcpy(host, a, sizeof host, cudaMemcpyDeviceToHost));
    EXPECT(host[1] == 1 && pinned[1] == 2);

    int *plain = (int *)aligned_alloc(4096, 4096);
    *plain = 1;
    OK(cudaHostRegister(plain, 4096, cudaHostRegisterMapped));
    GIVES(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(plain, 4096, 0));
    OK(cudaHostGetDevicePointer(&mapped, plain, 0));
    add<<<1, 1>>>(mapped, 2);
    OK(cudaDeviceSynchronize());
    EXPECT(*plain == 3);
    OK(cudaHostUnregister(plain));

    cudaPointerAttributes kind;
    EXPECT(!cudaPointerGetAttributes(&kind, a + 1) && kind.type == cudaMemoryTypeDevice && kind.devicePointer == a + 1);
    EXPECT(!cudaPointerGetAttributes(&kind, plain) && kind.type == cudaMemoryTypeUnregistered);
    free(plain);
    OK(cudaGetSymbolAddress((void **)&mapped, total));
    add<<<1, 1>>>(mapped, 1);
    OK(cudaMemcpyFromSymbol(host, total, sizeof(int)));
    EXPECT(*host == 8 && !cudaGetSymbolSize(&bytes, total) && bytes == sizeof(int));
    OK(cudaMemGetInfo(&free_bytes, &all_bytes));
    GIVES(cudaErrorMemoryAllocation, cudaMalloc(&mapped, 2 * all_bytes));
    EXPECT(!cudaMalloc(&mapped, 0) && !mapped && !cudaFree(0) && !cudaMemcpy(a, host, 0, cudaMemcpyHostToDevice));
    EXPECT(!cudaFree(a) && !cudaFree(b) && !cudaFree(rows) && !cudaFreeHost(pinned));
}

static void rows_and_boxes() {
    char in[2][3][5] = {{"abcd", "efgh", "ijkl"}, {"mnop", "qrst", "uvwx"}}, got[3][8] = {}, *rows;
    size_t pitch;
    OK(cudaMallocPitch(&rows, &pitch, 5, 3));
    OK(cudaMemcpy2D(rows, pitch, in, 5, 5, 3, cudaMemcpyHostToDevice));
    OK(cudaMemset2D(rows + pitch + 1, pitch, '-', 2, 2));
    OK(cudaMemcpy2D(got, 8, rows, pitch, 4, 3, cudaMemcpyDeviceToHost));
    EXPECT(pitch % 512 == 0 && !strcmp(got[0], "abcd") && !strcmp(got[1], "e--h") && !strcmp(got[2], "i--l"));
    cudaMemcpy3DParms up = {}, down = {};
    up.srcPtr = make_cudaPitchedPtr(in, 5, 5, 3);
    up.extent = make_cudaExtent(5, 3, 2);
    up.kind = cudaMemcpyHostToDevice;
    OK(cudaMalloc3D(&up.dstPtr, up.extent));
    OK(cudaMemcpy3D(&up));
    down.srcPtr = up.dstPtr;
    down.srcPos = make_cudaPos(1, 2, 0);
    down.dstPtr = make_cudaPitchedPtr(got, 8, 8, 1);
    down.extent = make_cudaExtent(4, 1, 2);
    down.kind = cudaMemcpyDeviceToHost;
    OK(cudaMemcpy3D(&down));
    EXPECT(!strcmp(got[0], "jkl") && !strcmp(got[1], "vwx"));
}

static void streams_and_events() {
    enum { N = 1 << 16 };
    cudaStream_t one, two;
    cudaEvent_t start, middle, end;
    int *x, *host;
    float milliseconds = -1;
    EXPECT(!cudaStreamCreate(&one) && !cudaStreamCreateWithFlags(&two, cudaStreamNonBlocking));
    EXPECT(!cudaEventCreate(&start) && !cudaEventCreate(&middle, cudaEventDisableTiming) && !cudaEventCreate(&end));
    EXPECT(!cudaMallocAsync(&x, N * sizeof *x, one) && !cudaMallocHost(&host, N * sizeof *x) && !cudaStreamSynchronize(one));
    OK(cudaEventQuery(start));
    OK(cudaEventRecord(start));
    OK(cudaMemsetAsync(x, 0, N * sizeof *x));
    for (int i = 0; i < 50; i++) add<<<N / 256, 256, 0, i % 2 ? one : 0>>>(x, 1);
    OK(cudaEventRecord(middle, one));
    OK(cudaStreamWaitEvent(two, middle));
    OK(cudaMemcpyAsync(host, x, N * sizeof *x, cudaMemcpyDeviceToHost, two));
    OK(cudaLaunchHostFunc(two, [](void *h) { ((int *)h)[0] += ((int *)h)[N - 1]; }, host));
    OK(cudaStreamAddCallback(two, [](cudaStream_t, cudaError_t e, void *h) { *(int *)h += !e; }, host, 0));
    OK(cudaEventRecord(end, two));
    while (cudaStreamQuery(two) == cudaErrorNotReady) {}
    OK(cudaEventSynchronize(end));
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    EXPECT(*host == 101 && milliseconds > 0);

    std::thread threads[4];
    for (std::thread &t : threads) t = std::thread([=] { for (int i = 0; i < 20; i++) add<<<1, 1>>>(x, 1); cudaSetDevice(-5); });
    for (std::thread &t : threads) t.join();
    OK(cudaMemcpy(host, x, sizeof *x, cudaMemcpyDeviceToHost));
    EXPECT(*host == 130 && !cudaFreeAsync(x, one) && !cudaStreamDestroy(one) && !cudaStreamDestroy(two) && !cudaEventDestroy(end));
}

static void kernels() {
    int *x, value = 4, blocks = 0, threads = 0;
    void *args[] = {&x, &value};
    cudaFuncAttributes attributes;
    EXPECT(!cudaMallocManaged(&x, 8) && !cudaMemset(x, 0, 8));
    OK(cudaLaunchCooperativeKernel((void *)meet, 2, 32, args));
    OK(cudaLaunchKernel(add, 1, 2, args));
    EXPECT(!cudaDeviceSynchronize() && x[0] == 68 && x[1] == 4100);
    OK(cudaFuncSetAttribute(spread, cudaFuncAttributeMaxDynamicSharedMemorySize, 90000));
    spread<<<1, 1, 90000>>>(x);
    EXPECT(!cudaDeviceSynchronize() && *x == 3);
    EXPECT(!cudaFuncGetAttributes(&attributes, spread) && attributes.maxDynamicSharedSizeBytes == 90000 && attributes.maxThreadsPerBlock == 1024);
    EXPECT(!cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, add, 0, 256) && threads == 256 && blocks > 0);
    EXPECT(!cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, spread, 32, 90000) && blocks >= 1 && blocks <= 2);
    *x = 300;
    recurse<<<1, 1>>>(x);
    EXPECT(!cudaDeviceSynchronize() && *x == 300);
}

static void devices() {
    cudaDeviceProp p;
    int number = -1;
    EXPECT(!cudaGetDeviceCount(&number) && number > 0);
    EXPECT(cudaSetDevice(number) == cudaErrorInvalidDevice && !cudaSetDevice(0) && cudaPeekAtLastError() == cudaErrorInvalidDevice);
    EXPECT(cudaGetLastError() == cudaErrorInvalidDevice && !cudaGetLastError());
    OK(cudaGetDeviceProperties(&p, 0));
    EXPECT(*p.name && p.warpSize == 32 && p.maxThreadsPerBlock == 1024 && p.maxThreadsDim[2] == 64 && p.maxGridSize[1] == 65535);
    EXPECT(p.sharedMemPerBlock == 49152 && p.totalConstMem == 65536 && p.major >= 7 && p.totalGlobalMem > 1 << 20);
    EXPECT(!cudaDeviceGetAttribute(&number, cudaDevAttrMultiProcessorCount, 0) && number == p.multiProcessorCount && number > 0);
    EXPECT(!strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady") && !strcmp(cudaGetErrorString(cudaSuccess), "no error"));
}

int main() {
    devices();
    for (int round = 0; round < 2; round++) {
        OK(cudaDeviceSetLimit(cudaLimitStackSize, 40000));
        memory();
        rows_and_boxes();
        streams_and_events();
        kernels();
        OK(cudaDeviceReset());
    }
    puts("done");
}
