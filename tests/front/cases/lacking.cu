// What we lack costs only the kernels that need it, and is never taken for something else.
template <class T> __device__ T saturate(T a) { return a > 255 ? 255 : a; } // refuses hides_a_builtin: a template
namespace my {
template <class T> __device__ T round(T a) { return a + 100; } // refuses qualified: a template
}
enum Colour { red, green };
__device__ Colour operator+(Colour, Colour) { return (Colour)7; } // refuses adds: operator
struct Counter { int n; __device__ Counter() : n(1) {} }; // refuses constructs: a class

__global__ void hides_a_builtin(float *y) { *y = saturate(100.f); }
__global__ void qualified(float *y) { *y = my::round(1.5f); }
__global__ void adds(int *y) { *y = green + green; }
__global__ void constructs(int *y) { Counter c; *y = c.n; }
__global__ void k() { assert(round(1.5f) == 2); }
