/* For nvcc: writes what halves.cu computes to stdout. */
#include "halves.cu"

#include <stdio.h>

int main() {
    long long *out;
    size_t bytes = sizeof(long long[128][65536]);
    if (cudaMallocManaged(&out, bytes) || cudaMemset(out, 0, bytes)) return 1;
    halves<<<256, 256>>>(out);
    return cudaDeviceSynchronize() || fwrite(out, 1, bytes, stdout) != bytes;
}
