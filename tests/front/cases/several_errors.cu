__global__ void first(int *x) {
    x[0] = missing; // error: unknown name 'missing'
    x[1.5] = 0; // error: an index must be an integer
}
__global__ void second(int *x) {
    break; // error: not inside a loop
}
__global__ void fine(int *x) { *x = 1; }
