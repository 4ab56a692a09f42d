// Each file that includes this has its own variable, and both have the instance.
static __constant__ int offset = OFFSET;
static __global__ void shift(int *x) { *x += offset; }
template <class T> __global__ void scale(T *x) { *x *= SCALE; }

static inline void shift_and_scale(int *x) {
    shift<<<1, 1>>>(x);
    scale<<<1, 1>>>(x);
}
