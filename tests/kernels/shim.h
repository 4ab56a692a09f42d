/* The few CUDA names that the kernels here use, so that clang 15 needs no toolkit to compile them.
 * Its IR is what every supported LLVM can read. */
#include <__clang_cuda_builtin_vars.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __noinline__ __attribute__((noinline))
#define __align__(n) __attribute__((aligned(n)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define BUILTIN static __device__ __attribute__((always_inline, nodebug)) inline
#define assert(x) ((x) ? (void)0 : __assertfail(#x, __FILE__, __LINE__, __func__, 1))

typedef unsigned long size_t;

extern "C" {
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t);
__device__ void free(void *);
__device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t)
    __attribute__((noreturn));
__device__ float __nv_powif(float, int);
__device__ double __nv_sqrt(double);
__device__ int __nv_isfinited(double);
}

BUILTIN float pow(float x, int n) { return __nv_powif(x, n); }
BUILTIN double sqrt(double x) { return __nv_sqrt(x); }
BUILTIN bool isfinite(double x) { return __nv_isfinited(x); }
BUILTIN void __trap() { __builtin_trap(); }
BUILTIN void __threadfence() { __nvvm_membar_gl(); }

BUILTIN int atomicAdd(int *p, int x) { return __nvvm_atom_add_gen_i(p, x); }
BUILTIN float atomicAdd(float *p, float x) { return __nvvm_atom_add_gen_f(p, x); }
BUILTIN double atomicAdd(double *p, double x) { return __nvvm_atom_add_gen_d(p, x); }
BUILTIN float __shfl_down_sync(unsigned mask, float x, int delta) {
    return __nvvm_shfl_sync_down_f32(mask, x, delta, 31);
}
