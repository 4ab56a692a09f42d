/* CUDA's vector types on the host, with the layout that kernels give them. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

/* In a .cu file, `gpujit cc` looks for these words after preprocessing. */
#ifdef __CUDACC__
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#else
#define __global__
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#endif

#define __forceinline__ __inline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __cluster_dims__(...)
#define __grid_constant__

/* clang-format off */
#define GJ_VECTOR(name, alignment, members, params, ...) \
    typedef struct __align__(alignment) name { members; } name; \
    static __inline__ name make_##name params { name made = {__VA_ARGS__}; return made; }
#define GJ_VECTORS(stem, T) \
    GJ_VECTOR(stem##1, sizeof(T), T x, (T x), x) \
    GJ_VECTOR(stem##2, 2 * sizeof(T), T x; T y, (T x, T y), x, y) \
    GJ_VECTOR(stem##3, sizeof(T), T x; T y; T z, (T x, T y, T z), x, y, z) \
    GJ_VECTOR(stem##4, sizeof(T) < 4 ? 4 * sizeof(T) : 16, T x; T y; T z; T w, (T x, T y, T z, T w), x, y, z, w)

GJ_VECTORS(char, signed char) GJ_VECTORS(uchar, unsigned char)
GJ_VECTORS(short, short) GJ_VECTORS(ushort, unsigned short)
GJ_VECTORS(int, int) GJ_VECTORS(uint, unsigned)
GJ_VECTORS(long, long) GJ_VECTORS(ulong, unsigned long)
GJ_VECTORS(longlong, long long) GJ_VECTORS(ulonglong, unsigned long long)
GJ_VECTORS(float, float) GJ_VECTORS(double, double)

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    constexpr dim3(unsigned gj_x = 1, unsigned gj_y = 1, unsigned gj_z = 1) : x(gj_x), y(gj_y), z(gj_z) {}
    constexpr dim3(uint3 gj_other) : x(gj_other.x), y(gj_other.y), z(gj_other.z) {}
    constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;
/* clang-format on */

#endif
