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

#define warpSize 32
#define SHUFFLE(name, builtin, clamp) \
    BUILTIN int name(unsigned mask, int x, int lane, int width = 32) { \
        return builtin(mask, x, lane, (32 - width) << 8 | clamp); \
    }
SHUFFLE(__shfl_sync, __nvvm_shfl_sync_idx_i32, 31)
SHUFFLE(__shfl_up_sync, __nvvm_shfl_sync_up_i32, 0)
SHUFFLE(__shfl_down_sync, __nvvm_shfl_sync_down_i32, 31)
SHUFFLE(__shfl_xor_sync, __nvvm_shfl_sync_bfly_i32, 31)
#define __syncthreads_count __nvvm_bar0_popc
#define __syncthreads_and __nvvm_bar0_and
#define __syncthreads_or __nvvm_bar0_or
#define __syncwarp __nvvm_bar_warp_sync
#define __ballot_sync __nvvm_vote_ballot_sync
#define __all_sync __nvvm_vote_all_sync
#define __any_sync __nvvm_vote_any_sync
#define __uni_sync __nvvm_vote_uni_sync
#define __match_any_sync __nvvm_match_any_sync_i32
#define __match_all_sync __nvvm_match_all_sync_i32p
#define __reduce_add_sync(mask, x) __nvvm_redux_sync_add(x, mask)
#define __reduce_min_sync(mask, x) __nvvm_redux_sync_min(x, mask)
#define __reduce_max_sync(mask, x) __nvvm_redux_sync_umax(x, mask)
#define __reduce_xor_sync(mask, x) __nvvm_redux_sync_xor(x, mask)
BUILTIN unsigned __activemask() {
    unsigned mask;
    asm volatile("activemask.b32 %0;" : "=r"(mask));
    return mask;
}

#define atomicExch __nvvm_atom_xchg_gen_i
#define atomicMin __nvvm_atom_min_gen_i
#define atomicMax __nvvm_atom_max_gen_i
#define atomicAnd __nvvm_atom_and_gen_i
#define atomicOr __nvvm_atom_or_gen_i
#define atomicXor __nvvm_atom_xor_gen_i
#define atomicInc __nvvm_atom_inc_gen_ui
#define atomicDec __nvvm_atom_dec_gen_ui
#define atomicCAS __nvvm_atom_cas_gen_i
#define atomicAdd_block __nvvm_atom_cta_add_gen_i
#define __threadfence_block __nvvm_membar_cta
#define __ldg __nvvm_ldg_i
