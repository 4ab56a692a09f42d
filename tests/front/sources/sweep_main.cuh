/* For nvcc: runs a kernel of tests/front/sweep.c on rows from stdin, and writes its results to stdout. */
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void run(void (*kernel)(const long long *, long long *), size_t rows, size_t bytes) {
    long long *in, *out;
    if (cudaMallocManaged(&in, rows * 32) || cudaMallocManaged(&out, bytes) ||
        cudaMemset(out, 0, bytes) || fread(in, 32, rows, stdin) != rows)
        exit(1);
    kernel<<<(rows + 255) / 256, 256>>>(in, out);
    if (cudaDeviceSynchronize() || fwrite(out, 1, bytes, stdout) != bytes) exit(1);
}
