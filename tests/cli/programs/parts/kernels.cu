#define OFFSET 1
#include "shared.cuh"

void first(int *x) { shift_and_scale(x); }
__global__ void negate(int *x) { *x = -*x; }
