#include <stdio.h>
struct Job { float *data; FILE *log; cudaStream_t stream; int n; };
namespace lib { __global__ void kernel(Job job); }
__global__ void lib::kernel(Job job) { job.data[0] = job.n; }
__global__ void k() { assert(sizeof(Job) == 32); }
