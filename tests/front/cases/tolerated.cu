// nvcc refuses each of these. They keep the meaning that they have always had here.
typedef float real;
typedef double real; // warning: 'real' is already declared
__device__ int twice(int) { return 1; }
__device__ int twice(int) { return 2; } // warning: 'twice' is already
__device__ int tie(long) { return 1; }
__device__ int tie(unsigned long) { return 2; }

__global__ void k() {
    assert(sizeof(real) == 4);
    assert(nowhere::twice(0) == 1); // warning: the qualifier is ignored
    assert(tie(0) == 1); // warning: ambiguous
}
