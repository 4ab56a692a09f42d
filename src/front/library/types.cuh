// Types, and the variables that say which thread this is.

using bool = _Bool;
constexpr bool false = 0;
constexpr bool true = 1;

using int8_t = signed char;
using int_least8_t = signed char;
using int_fast8_t = signed char;
using uint8_t = unsigned char;
using uint_least8_t = unsigned char;
using uint_fast8_t = unsigned char;
using u_char = unsigned char;
using u_int8_t = unsigned char;
using int16_t = short;
using int_least16_t = short;
using uint16_t = unsigned short;
using uint_least16_t = unsigned short;
using ushort = unsigned short;
using u_short = unsigned short;
using u_int16_t = unsigned short;
using int32_t = int;
using int_least32_t = int;
using wchar_t = int;
using uint32_t = unsigned;
using uint_least32_t = unsigned;
using uint = unsigned;
using u_int = unsigned;
using u_int32_t = unsigned;
using int64_t = long;
using int_least64_t = long;
using int_fast16_t = long;
using int_fast32_t = long;
using int_fast64_t = long;
using intptr_t = long;
using intmax_t = long;
using ptrdiff_t = long;
using ssize_t = long;
using clock_t = long;
using time_t = long;
using off_t = long;
using uint64_t = unsigned long;
using uint_least64_t = unsigned long;
using uint_fast16_t = unsigned long;
using uint_fast32_t = unsigned long;
using uint_fast64_t = unsigned long;
using uintptr_t = unsigned long;
using uintmax_t = unsigned long;
using size_t = unsigned long;
using ulong = unsigned long;
using u_long = unsigned long;
using u_int64_t = unsigned long;
using __int128_t = __int128;
using __uint128_t = unsigned __int128;
using float_t = float;
using double_t = double;
using va_list = char *;

// A struct that the host shares with a kernel may hold these.
struct FILE;
using cudaStream_t = struct CUstream_st *;
using cudaEvent_t = struct CUevent_st *;
using cudaArray_t = struct cudaArray *;
using cudaError_t = int;
using cudaMipmappedArray_t = struct cudaMipmappedArray *;
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };

// A vector of 2 or 4 is aligned to its size, up to 16 bytes.
#define VECTOR_1(name, T) struct name { T x; };
#define VECTOR_2(name, T) struct __align__(2 * sizeof(T)) name { T x, y; };
#define VECTOR_3(name, T) struct name { T x, y, z; };
#define VECTOR_4(name, T) struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name { T x, y, z, w; };
#define MAKE_1(name, V, T) constexpr V name(T x) { return {x}; }
#define MAKE_2(name, V, T) constexpr V name(T x, T y) { return {x, y}; }
#define MAKE_3(name, V, T) constexpr V name(T x, T y, T z) { return {x, y, z}; }
#define MAKE_4(name, V, T) constexpr V name(T x, T y, T z, T w) { return {x, y, z, w}; }

VECTOR_1(char1, signed char) VECTOR_2(char2, signed char) VECTOR_3(char3, signed char)
VECTOR_4(char4, signed char)
MAKE_1(make_char1, char1, signed char) MAKE_2(make_char2, char2, signed char)
MAKE_3(make_char3, char3, signed char) MAKE_4(make_char4, char4, signed char)
VECTOR_1(uchar1, unsigned char) VECTOR_2(uchar2, unsigned char) VECTOR_3(uchar3, unsigned char)
VECTOR_4(uchar4, unsigned char)
MAKE_1(make_uchar1, uchar1, unsigned char) MAKE_2(make_uchar2, uchar2, unsigned char)
MAKE_3(make_uchar3, uchar3, unsigned char) MAKE_4(make_uchar4, uchar4, unsigned char)
VECTOR_1(short1, short) VECTOR_2(short2, short) VECTOR_3(short3, short) VECTOR_4(short4, short)
MAKE_1(make_short1, short1, short) MAKE_2(make_short2, short2, short)
MAKE_3(make_short3, short3, short) MAKE_4(make_short4, short4, short)
VECTOR_1(ushort1, unsigned short) VECTOR_2(ushort2, unsigned short)
VECTOR_3(ushort3, unsigned short) VECTOR_4(ushort4, unsigned short)
MAKE_1(make_ushort1, ushort1, unsigned short) MAKE_2(make_ushort2, ushort2, unsigned short)
MAKE_3(make_ushort3, ushort3, unsigned short) MAKE_4(make_ushort4, ushort4, unsigned short)
VECTOR_1(int1, int) VECTOR_2(int2, int) VECTOR_3(int3, int) VECTOR_4(int4, int)
MAKE_1(make_int1, int1, int) MAKE_2(make_int2, int2, int) MAKE_3(make_int3, int3, int)
MAKE_4(make_int4, int4, int)
VECTOR_1(uint1, unsigned) VECTOR_2(uint2, unsigned) VECTOR_4(uint4, unsigned)
MAKE_1(make_uint1, uint1, unsigned) MAKE_2(make_uint2, uint2, unsigned)
MAKE_3(make_uint3, uint3, unsigned) MAKE_4(make_uint4, uint4, unsigned)
VECTOR_1(long1, long) VECTOR_2(long2, long) VECTOR_3(long3, long) VECTOR_4(long4, long)
MAKE_1(make_long1, long1, long) MAKE_2(make_long2, long2, long) MAKE_3(make_long3, long3, long)
MAKE_4(make_long4, long4, long)
VECTOR_1(ulong1, unsigned long) VECTOR_2(ulong2, unsigned long) VECTOR_3(ulong3, unsigned long)
VECTOR_4(ulong4, unsigned long)
MAKE_1(make_ulong1, ulong1, unsigned long) MAKE_2(make_ulong2, ulong2, unsigned long)
MAKE_3(make_ulong3, ulong3, unsigned long) MAKE_4(make_ulong4, ulong4, unsigned long)
VECTOR_1(longlong1, long long) VECTOR_2(longlong2, long long) VECTOR_3(longlong3, long long)
VECTOR_4(longlong4, long long)
MAKE_1(make_longlong1, longlong1, long long) MAKE_2(make_longlong2, longlong2, long long)
MAKE_3(make_longlong3, longlong3, long long) MAKE_4(make_longlong4, longlong4, long long)
VECTOR_1(ulonglong1, unsigned long long) VECTOR_2(ulonglong2, unsigned long long)
VECTOR_3(ulonglong3, unsigned long long) VECTOR_4(ulonglong4, unsigned long long)
MAKE_1(make_ulonglong1, ulonglong1, unsigned long long)
MAKE_2(make_ulonglong2, ulonglong2, unsigned long long)
MAKE_3(make_ulonglong3, ulonglong3, unsigned long long)
MAKE_4(make_ulonglong4, ulonglong4, unsigned long long)
VECTOR_1(float1, float) VECTOR_2(float2, float) VECTOR_3(float3, float) VECTOR_4(float4, float)
MAKE_1(make_float1, float1, float) MAKE_2(make_float2, float2, float)
MAKE_3(make_float3, float3, float) MAKE_4(make_float4, float4, float)
VECTOR_1(double1, double) VECTOR_2(double2, double) VECTOR_3(double3, double)
VECTOR_4(double4, double)
MAKE_1(make_double1, double1, double) MAKE_2(make_double2, double2, double)
MAKE_3(make_double3, double3, double) MAKE_4(make_double4, double4, double)

// These two convert to each other.
struct uint3 { unsigned x, y, z; } __attribute__((gj_triple));
struct dim3 { unsigned x = 1, y = 1, z = 1; } __attribute__((gj_triple));
constexpr dim3 __gj_to_dim3(uint3 a) { return {a.x, a.y, a.z}; }
constexpr uint3 __gj_to_uint3(dim3 a) { return {a.x, a.y, a.z}; }

#define REGISTERS(name, T, ptx) extern const T name __attribute__((gj_registers(#ptx)));
REGISTERS(threadIdx, uint3, tid) REGISTERS(blockDim, dim3, ntid)
REGISTERS(blockIdx, uint3, ctaid) REGISTERS(gridDim, dim3, nctaid)

constexpr int warpSize = 32;
