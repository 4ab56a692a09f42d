// The macros of CUDA.

#define __CUDACC__ 1
#define __GPUJIT__ 1
#define CUDART_VERSION 12000
#define CUDA_VERSION 12000
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0

// These are keywords, but a source may ask whether they are defined.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#define __forceinline__ __forceinline__
#define __align__ __align__
#define __launch_bounds__ __launch_bounds__

// Loads and stores with a cache operator, for what one instruction can move.
#define __ldg(p) (*(p))
#define __ldca(p) __gj_load(__gj_ldca, p)
#define __ldcg(p) __gj_load(__gj_ldcg, p)
#define __ldcv(p) __gj_load(__gj_ldcv, p)
#define __ldcs(p) __gj_load(__gj_ldcs, p)
#define __ldlu(p) __gj_load(__gj_ldlu, p)
#define __stwb(p, x) __gj_store(__gj_stwb, p, x)
#define __stcg(p, x) __gj_store(__gj_stcg, p, x)
#define __stcs(p, x) __gj_store(__gj_stcs, p, x)
#define __stwt(p, x) __gj_store(__gj_stwt, p, x)
#define __gj_load(f, p) (__gj_by_size(__gj_load_as, f, p) *(volatile __typeof__(*(p)) *)(p))
#define __gj_store(f, p, x) \
    ({ __typeof__(*(p)) __gj_value = (x); __gj_by_size(__gj_store_as, f, p) (void)(*(p) = __gj_value); })
#define __gj_by_size(F, f, p) \
    F(unsigned char, f, p) F(unsigned short, f, p) F(unsigned, f, p) F(unsigned long, f, p) F(uint4, f, p)
#define __gj_fits(T, p) sizeof *(p) == sizeof(T) && _Alignof(*(p)) == sizeof(T)
#define __gj_load_as(T, f, p) __gj_fits(T, p) ? *(__typeof__(&*(p)))f(&(T){0}, (const T *)(p)) :
#define __gj_store_as(T, f, p) __gj_fits(T, p) ? (void)f((T *)(p), (const T *)&__gj_value) :

#define wmma_num_elements(fragment) ((int)(sizeof (fragment).x / sizeof *(fragment).x))

// cuda_fp16.h, cuda_bf16.h
#define CUDART_ZERO_FP16 ((_Float16)(0))
#define CUDART_NEG_ZERO_FP16 ((_Float16)(-0.))
#define CUDART_ONE_FP16 ((_Float16)(1))
#define CUDART_INF_FP16 ((_Float16)(1./0.))
#define CUDART_NAN_FP16 ((_Float16)(0./0.))
#define CUDART_MIN_DENORM_FP16 ((_Float16)(0x1p-24))
#define CUDART_MAX_NORMAL_FP16 ((_Float16)(65504))
#define CUDART_ZERO_BF16 ((__bf16)(0))
#define CUDART_NEG_ZERO_BF16 ((__bf16)(-0.))
#define CUDART_ONE_BF16 ((__bf16)(1))
#define CUDART_INF_BF16 ((__bf16)(1./0.))
#define CUDART_NAN_BF16 ((__bf16)(0./0.))
#define CUDART_MIN_DENORM_BF16 ((__bf16)(0x1p-133))
#define CUDART_MAX_NORMAL_BF16 ((__bf16)(0x1.fep127))

// math_constants.h. A _LO is what its _HI lacks of the true value.
#define CUDART_SQRT_HALF 0.7071067811865476
#define CUDART_SQRT_HALF_HI CUDART_SQRT_HALF
#define CUDART_SQRT_HALF_LO (-4.833646656726457e-17)
#define CUDART_SQRT_TWO 1.4142135623730951
#define CUDART_THIRD 0.3333333333333333
#define CUDART_PIO4 0.7853981633974483
#define CUDART_PIO4_HI CUDART_PIO4
#define CUDART_PIO4_LO 3.061616997868383e-17
#define CUDART_PIO2 1.5707963267948966
#define CUDART_PIO2_HI CUDART_PIO2
#define CUDART_PIO2_LO 6.123233995736766e-17
#define CUDART_PI 3.141592653589793
#define CUDART_PI_HI CUDART_PI
#define CUDART_PI_LO 1.2246467991473532e-16
#define CUDART_L2E 1.4426950408889634
#define CUDART_L2E_HI CUDART_L2E
#define CUDART_L2E_LO 2.0355273740931033e-17
#define CUDART_L2T 3.321928094887362
#define CUDART_LG2 0.3010299956639812
#define CUDART_LG2_HI CUDART_LG2
#define CUDART_LG2_LO (-2.8037281277851704e-18)
#define CUDART_LGE 0.4342944819032518
#define CUDART_LGE_HI CUDART_LGE
#define CUDART_LGE_LO 1.098319650216765e-17
#define CUDART_LN2 0.6931471805599453
#define CUDART_LN2_HI CUDART_LN2
#define CUDART_LN2_LO 2.3190468138462996e-17
#define CUDART_LNT 2.302585092994046
#define CUDART_LNT_HI CUDART_LNT
#define CUDART_LNT_LO (-2.1707562233822494e-16)
#define CUDART_LNPI 1.1447298858494002
#define CUDART_SQRT_2PI 2.5066282746310007
#define CUDART_SQRT_2PI_HI CUDART_SQRT_2PI
#define CUDART_SQRT_2PI_LO (-1.8328579980459167e-16)
#define CUDART_SQRT_PIO2 1.2533141373155003
#define CUDART_SQRT_PIO2_HI CUDART_SQRT_PIO2
#define CUDART_SQRT_PIO2_LO (-9.164289990229583e-17)
#define CUDART_SQRT_2OPI 0.7978845608028654
#define CUDART_TWOTHIRD 0.6666666666666666
#define CUDART_LN2_X_1024 709.782712893384
#define CUDART_LN2_X_1025 710.475860073944
#define CUDART_LN2_X_1075 745.1332191019412
#define CUDART_LG2_X_1024 308.25471555991675
#define CUDART_LG2_X_1075 323.60724533877976
#define CUDART_3PIO4 2.356194490192345
#define CUDART_2_OVER_PI 0.6366197723675814
#define CUDART_SQRT_HALF_F 0.707106781f
#define CUDART_SQRT_TWO_F 1.41421356f
#define CUDART_THIRD_F 0.333333333f
#define CUDART_PIO4_F 0.785398163f
#define CUDART_PIO2_F 1.57079633f
#define CUDART_3PIO4_F 2.35619449f
#define CUDART_2_OVER_PI_F 0.636619772f
#define CUDART_PI_F 3.14159265f
#define CUDART_L2E_F 1.44269504f
#define CUDART_L2T_F 3.32192809f
#define CUDART_LG2_F 0.301029996f
#define CUDART_LGE_F 0.434294482f
#define CUDART_LN2_F 0.693147181f
#define CUDART_LNT_F 2.30258509f
#define CUDART_LNPI_F 1.14472989f
#define CUDART_SQRT_2_OVER_PI_F 0.797884561f
#define CUDART_SQRT_HALF_HI_F CUDART_SQRT_HALF_F
#define CUDART_SQRT_HALF_LO_F 1.21016171e-08f
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F __gj_full_nan
#define CUDART_MIN_DENORM_F FLT_TRUE_MIN
#define CUDART_MAX_NORMAL_F FLT_MAX
#define CUDART_NORM_HUGE_F FLT_MAX
#define CUDART_NEG_ZERO_F (-0.f)
#define CUDART_ZERO_F 0.f
#define CUDART_ONE_F 1.f
#define CUDART_TWO_TO_M126_F 0x1p-126f
#define CUDART_TWO_TO_126_F 0x1p126f
#define CUDART_TWO_TO_23_F 0x1p23f
#define CUDART_TWO_TO_24_F 0x1p24f
#define CUDART_TWO_TO_31_F 0x1p31f
#define CUDART_TWO_TO_32_F 0x1p32f
#define CUDART_REMQUO_BITS_F 3U
#define CUDART_REMQUO_MASK_F 7U
#define CUDART_TRIG_PLOSS_F 105615.f
#define CUDART_INF HUGE_VAL
#define CUDART_NAN (-(0./0.))
#define CUDART_NEG_ZERO (-0.)
#define CUDART_MIN_DENORM DBL_TRUE_MIN
#define CUDART_ZERO 0.
#define CUDART_ONE 1.
#define CUDART_TWO_TO_23 0x1p23
#define CUDART_TWO_TO_52 0x1p52
#define CUDART_TWO_TO_53 0x1p53
#define CUDART_TWO_TO_54 0x1p54
#define CUDART_TWO_TO_M54 0x1p-54
#define CUDART_TWO_TO_M1022 0x1p-1022
#define CUDART_TRIG_PLOSS 0x1p31
#define CUDART_DBL2INT_CVT 0x1.8p52
