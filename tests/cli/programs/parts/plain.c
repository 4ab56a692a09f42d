#include <cuda_runtime_api.h>

/* The runtime has functions of these names too. */
int report, allocate, release, context;

int *on_device(int value) {
    void *new = 0;
    cudaMalloc(&new, sizeof value);
    cudaMemcpy(new, &value, sizeof value, cudaMemcpyHostToDevice);
    return new;
}
