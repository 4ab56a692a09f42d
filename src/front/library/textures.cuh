// Texture and surface objects.

using cudaTextureObject_t = unsigned long long;
using cudaSurfaceObject_t = unsigned long long;
using CUtexObject = unsigned long long;
using CUsurfObject = unsigned long long;
using cudaSurfaceBoundaryMode = int;
constexpr int cudaBoundaryModeZero = 0;
constexpr int cudaBoundaryModeClamp = 1;
constexpr int cudaBoundaryModeTrap = 2;

FORMATS NORETURN void __gj_outside(const char *, ...)
    IR("declare void @gj_throw_bounds(ptr, ptr, i32, i64)", "call void @gj_throw_bounds(ptr $0, ptr $1, i32 $2, i64 $3)");
unsigned long long __gj_object(unsigned long long handle) {
    if (!handle) __gj_outside("the texture or surface object is 0");
    return handle;
}

#define UNPACK(...) __VA_ARGS__
#define STORED(type, intrinsic) \
    IR("declare " type " @llvm.nvvm." intrinsic "(#*)", "%a = call " type " @llvm.nvvm." intrinsic "($*)", \
       "store " type " %a, ptr $0, align 4")

// A texture gives four words, of which the texel keeps the first.
template <class T> auto __gj_channel(T *, int) -> decltype(T::x);
template <class T> T __gj_channel(T *, long);
template <class T, class F> T __gj_texel(F fetch) {
    using C = decltype(__gj_channel((T *)0, 0));
    static_assert(sizeof(C) <= 4 && sizeof(T) != 3 * sizeof(C), "a texel is 1, 2 or 4 numbers of at most 32 bits");
    std::conditional_t<!std::is_integral_v<C>, float, std::conditional_t<std::is_signed_v<C>, int, unsigned>> words[4];
    fetch(words);
    C all[4] = {(C)words[0], (C)words[1], (C)words[2], (C)words[3]};
    T texel;
    memcpy(&texel, all, sizeof texel);
    return texel;
}

#define FETCH_WORDS(name, shape, point, ...) \
    void name(float *, CUtexObject, __VA_ARGS__) STORED("{float, float, float, float}", shape ".v4f32." point); \
    void name(int *, CUtexObject, __VA_ARGS__) STORED("{i32, i32, i32, i32}", shape ".v4s32." point); \
    void name(unsigned *, CUtexObject, __VA_ARGS__) STORED("{i32, i32, i32, i32}", shape ".v4u32." point);
#define SAMPLED(name, shape, point, params, args, types, ...) \
    FETCH_WORDS(__gj_##name, "tex.unified." shape, point, UNPACK types) \
    template <class T> T name(CUtexObject t, UNPACK params) { \
        return __gj_texel<T>([&](auto *words) { __gj_##name(words, __gj_object(t), __VA_ARGS__); }); \
    } \
    template <class T> void name(T *to, CUtexObject t, UNPACK params) { *to = name<T>(t, UNPACK args); }

// Each shape also has a form with a level of detail, and most have one with gradients.
#define PLAIN_SAMPLE(name, shape, params, args, types, ...) SAMPLED(name, shape, "f32", params, args, types, __VA_ARGS__)
#define LEVEL_SAMPLE(name, shape, params, args, types, ...) \
    SAMPLED(name, shape ".level", "f32", (UNPACK params, float level), (UNPACK args, level), (UNPACK types, float), __VA_ARGS__, level)
#define GRADIENT_SAMPLE(name, D, parts, more_types, shape, params, args, types, ...) \
    SAMPLED(name, shape ".grad", "f32", (UNPACK params, D u, D v), (UNPACK args, u, v), (UNPACK types, UNPACK more_types), __VA_ARGS__, UNPACK parts)
#define SHAPED(name, F, ...) F(name, __VA_ARGS__)
#define ON_1D "1d", (float x), (x), (float), x
#define ON_2D "2d", (float x, float y), (x, y), (float, float), x, y
#define ON_3D "3d", (float x, float y, float z), (x, y, z), (float, float, float), x, y, z
#define ON_CUBE "cube", (float x, float y, float z), (x, y, z), (float, float, float), x, y, z
#define ON_1D_LAYERS "1d.array", (float x, int layer), (x, layer), (int, float), layer, x
#define ON_2D_LAYERS "2d.array", (float x, float y, int layer), (x, y, layer), (int, float, float), layer, x, y
#define ON_CUBES "cube.array", (float x, float y, float z, int layer), (x, y, z, layer), (int, float, float, float), layer, x, y, z
#define SLOPES_1D GRADIENT_SAMPLE, float, (u, v), (float, float)
#define SLOPES_2D GRADIENT_SAMPLE, float2, (u.x, u.y, v.x, v.y), (float, float, float, float)
#define SLOPES_3D GRADIENT_SAMPLE, float4, (u.x, u.y, u.z, v.x, v.y, v.z), (float, float, float, float, float, float)
#define TEMPLATE(name, ...) SHAPED(name, __VA_ARGS__)

TEMPLATE(tex1Dfetch, SAMPLED, "1d", "s32", (int x), (x), (int), x)
TEMPLATE(tex1D, PLAIN_SAMPLE, ON_1D) TEMPLATE(tex1DLod, LEVEL_SAMPLE, ON_1D) TEMPLATE(tex1DGrad, SLOPES_1D, ON_1D)
TEMPLATE(tex2D, PLAIN_SAMPLE, ON_2D) TEMPLATE(tex2DLod, LEVEL_SAMPLE, ON_2D) TEMPLATE(tex2DGrad, SLOPES_2D, ON_2D)
TEMPLATE(tex3D, PLAIN_SAMPLE, ON_3D) TEMPLATE(tex3DLod, LEVEL_SAMPLE, ON_3D) TEMPLATE(tex3DGrad, SLOPES_3D, ON_3D)
TEMPLATE(tex1DLayered, PLAIN_SAMPLE, ON_1D_LAYERS) TEMPLATE(tex1DLayeredLod, LEVEL_SAMPLE, ON_1D_LAYERS)
TEMPLATE(tex2DLayered, PLAIN_SAMPLE, ON_2D_LAYERS) TEMPLATE(tex2DLayeredLod, LEVEL_SAMPLE, ON_2D_LAYERS)
TEMPLATE(tex1DLayeredGrad, SLOPES_1D, ON_1D_LAYERS) TEMPLATE(tex2DLayeredGrad, SLOPES_2D, ON_2D_LAYERS)
TEMPLATE(texCubemap, PLAIN_SAMPLE, ON_CUBE) TEMPLATE(texCubemapLod, LEVEL_SAMPLE, ON_CUBE)
TEMPLATE(texCubemapLayered, PLAIN_SAMPLE, ON_CUBES) TEMPLATE(texCubemapLayeredLod, LEVEL_SAMPLE, ON_CUBES)

#define GATHERED(name, channel) FETCH_WORDS(name, "tld4.unified." #channel ".2d", "f32", float, float)
GATHERED(__gj_reds, r) GATHERED(__gj_greens, g) GATHERED(__gj_blues, b) GATHERED(__gj_alphas, a)
template <class T> T tex2Dgather(CUtexObject t, float x, float y, int channel = 0) {
    return __gj_texel<T>([&, t = __gj_object(t)](auto *words) {
        if (channel == 1) __gj_greens(words, t, x, y);
        else if (channel == 2) __gj_blues(words, t, x, y);
        else if (channel == 3) __gj_alphas(words, t, x, y);
        else __gj_reds(words, t, x, y);
    });
}
template <class T> void tex2Dgather(T *to, CUtexObject t, float x, float y, int channel = 0) { *to = tex2Dgather<T>(t, x, y, channel); }

// A real trap would end the GPU's context. The upper half of a handle from gj_surface_object has the size.
unsigned long long __gj_surface(CUsurfObject s, bool is_deep, int bytes, int mode, int x, int y, int z) {
    unsigned size = s >> 32, row = size & (is_deep ? 0x1FFF : 0x3FFFF);
    unsigned height = is_deep ? size >> 13 & 0x3FF : size >> 18, depth = is_deep ? size >> 23 : 0;
    bool is_outside = (x | y | z) < 0 || (row && x > (int)row - bytes) || (height && y >= height) || (depth && z >= depth);
    if (mode == cudaBoundaryModeTrap && is_outside)
        __gj_outside("out-of-bounds access of %d bytes at (%d, %d, %d) of a surface; x counts bytes, and its size is (%u, %u, %u)",
                     bytes, x, y, z, row, height, is_deep ? depth : 1);
    if (x % bytes) __gj_outside("misaligned access of %d bytes to a surface: x counts bytes, and is %d", bytes, x);
    return __gj_object((unsigned)s);
}

// One function for each size of access, and for whether it clamps.
template <size_t bytes, bool clamps> struct __gj_access {};
#define EACH_ACCESS(F, ...) \
    F(1, "i8", "i16", (short), (w[0]), __VA_ARGS__) F(2, "i16", "i16", (short), (w[0]), __VA_ARGS__) \
    F(4, "i32", "i32", (int), (w[0]), __VA_ARGS__) F(8, "v2i32", "{i32, i32}", (int, int), (w[0], w[1]), __VA_ARGS__) \
    F(16, "v4i32", "{i32, i32, i32, i32}", (int, int, int, int), (w[0], w[1], w[2], w[3]), __VA_ARGS__)
#define SURFACE_LOAD(bytes, element, type, types, words, name, shape, ...) \
    void name(int *, __gj_access<bytes, 0> *, CUsurfObject, __VA_ARGS__) STORED(type, "suld." shape "." element ".zero"); \
    void name(int *, __gj_access<bytes, 1> *, CUsurfObject, __VA_ARGS__) STORED(type, "suld." shape "." element ".clamp");
#define SURFACE_STORE_AS(intrinsic) IR("declare void @llvm.nvvm." intrinsic "(#*)", "call void @llvm.nvvm." intrinsic "($*)")
#define SURFACE_STORE(bytes, element, type, types, words, name, shape, ...) \
    void name##_words(__gj_access<bytes, 0> *, CUsurfObject, __VA_ARGS__, UNPACK types) SURFACE_STORE_AS("sust.b." shape "." element ".zero"); \
    void name##_words(__gj_access<bytes, 1> *, CUsurfObject, __VA_ARGS__, UNPACK types) SURFACE_STORE_AS("sust.b." shape "." element ".clamp"); \
    template <bool clamps, class... P> void name(int *w, __gj_access<bytes, clamps> *access, P... place) { name##_words(access, place..., UNPACK words); }

#define SURFACE_USE(name, is_deep, point, ...) \
    s = __gj_surface(s, is_deep, sizeof(T), mode, UNPACK point); \
    if (mode == cudaBoundaryModeClamp) __gj_##name(words, (__gj_access<sizeof(T), 1> *)0, s, __VA_ARGS__); \
    else __gj_##name(words, (__gj_access<sizeof(T), 0> *)0, s, __VA_ARGS__);
#define SURFACE_READ(name, shape, is_deep, params, args, types, point, ...) \
    EACH_ACCESS(SURFACE_LOAD, __gj_##name, shape, UNPACK types) \
    template <class T> T name(CUsurfObject s, UNPACK params, int mode = cudaBoundaryModeTrap) { \
        int words[4]; \
        SURFACE_USE(name, is_deep, point, __VA_ARGS__) \
        T value; \
        memcpy(&value, words, sizeof value); \
        return value; \
    } \
    template <class T> void name(T *to, CUsurfObject s, UNPACK params, int mode = cudaBoundaryModeTrap) { *to = name<T>(s, UNPACK args, mode); }
#define SURFACE_WRITE(name, shape, is_deep, params, args, types, point, ...) \
    EACH_ACCESS(SURFACE_STORE, __gj_##name, shape, UNPACK types) \
    template <class T> void name(T value, CUsurfObject s, UNPACK params, int mode = cudaBoundaryModeTrap) { \
        int words[4] = {}; \
        memcpy(words, &value, sizeof value); \
        SURFACE_USE(name, is_deep, point, __VA_ARGS__) \
    }
#define IN_1D "1d", false, (int x), (x), (int), (x, 0, 0), x
#define IN_2D "2d", false, (int x, int y), (x, y), (int, int), (x, y, 0), x, y
#define IN_3D "3d", true, (int x, int y, int z), (x, y, z), (int, int, int), (x, y, z), x, y, z
#define IN_1D_LAYERS "1d.array", true, (int x, int layer), (x, layer), (int, int), (x, 0, layer), layer, x
#define IN_2D_LAYERS "2d.array", true, (int x, int y, int layer), (x, y, layer), (int, int, int), (x, y, layer), layer, x, y

TEMPLATE(surf1Dread, SURFACE_READ, IN_1D) TEMPLATE(surf1Dwrite, SURFACE_WRITE, IN_1D)
TEMPLATE(surf2Dread, SURFACE_READ, IN_2D) TEMPLATE(surf2Dwrite, SURFACE_WRITE, IN_2D)
TEMPLATE(surf3Dread, SURFACE_READ, IN_3D) TEMPLATE(surf3Dwrite, SURFACE_WRITE, IN_3D)
TEMPLATE(surf1DLayeredread, SURFACE_READ, IN_1D_LAYERS) TEMPLATE(surf1DLayeredwrite, SURFACE_WRITE, IN_1D_LAYERS)
TEMPLATE(surf2DLayeredread, SURFACE_READ, IN_2D_LAYERS) TEMPLATE(surf2DLayeredwrite, SURFACE_WRITE, IN_2D_LAYERS)
TEMPLATE(surfCubemapread, SURFACE_READ, IN_2D_LAYERS) TEMPLATE(surfCubemapwrite, SURFACE_WRITE, IN_2D_LAYERS)
