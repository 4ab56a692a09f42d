#define OFFSET 10
#include "shared.cuh"

__global__ void negate(int *x);

void second(int *x) {
    shift_and_scale(x);
    negate<<<1, 1>>>(x);
}
