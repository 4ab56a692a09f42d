__device__ int sign(int v) {
    if (v > 5) return 1;
} // warning: without returning
__device__ int every_way(int v) {
    if (v) return 1; else return 2;
}
__device__ int endless(int v) {
    for (;;) if (v++ > 3) return v;
}

__global__ void careless(int *x, unsigned u) {
    for (int i; i < *x; i++) x[1] = sign(i) + every_way(i) + endless(i); // warning: 'i' is used before
    int j, set_by_pointer, *p = &set_by_pointer;
    *p = 1;
    if (j = 0) x[2] = set_by_pointer; // warning: ==
    if (u >= 0) x[3] = j; // warning: unsigned
    if ((j = *x)) x[4] = 1;
}
