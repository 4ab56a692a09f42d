/* Textures and surfaces. Where there is a GPU, its texture unit is the oracle for the CPU's. */
#include "../test.h"

static gj_texture *filled(gj_context *gj, gj_texture_options options, const void *texels,
                          size_t bytes) {
    gj_texture *texture = gj_texture_create(gj, &options);
    OK(gj_texture_write(texture, texels, bytes));
    return texture;
}

static const char *const samplers =
    "__global__ void line(cudaTextureObject_t t, const float *x, float *y) { y[threadIdx.x] = tex1D<float>(t, x[threadIdx.x]); }\n"
    "__global__ void fetch(cudaTextureObject_t t, int i, short2 *y) { tex1Dfetch(y, t, i); }\n"
    "__global__ void rows(cudaTextureObject_t t, float4 *y) { y[0] = tex2Dgather<float4>(t, 1, 1); y[1].x = tex2DLod<float>(t, 2.5f, 1, 0); }\n"
    "__global__ void bytes(cudaTextureObject_t t, uchar4 *y) { *y = tex2DLayered<uchar4>(t, 1.5f, 0, 7); }\n";

TEST(textures_clamp_wrap_mirror_and_interpolate) {
    gj_module *module = compile(samplers, NULL);
    const float texels[] = {10, 20, 30, 40}, x[] = {-0.375f, 0, 0.25f, 0.3125f, 1.125f};
    static const struct {
        gj_edge edge;
        bool interpolates;
        float expected[5];
    } rows[] = {{GJ_EDGE_CLAMP, false, {10, 10, 20, 20, 40}},
                {GJ_EDGE_ZERO, false, {0, 10, 20, 20, 0}},
                {GJ_EDGE_WRAP, false, {30, 10, 20, 20, 10}},
                {GJ_EDGE_MIRROR, false, {20, 10, 20, 20, 40}},
                {GJ_EDGE_CLAMP, true, {10, 10, 15, 17.5f, 40}},
                {GJ_EDGE_ZERO, true, {0, 5, 15, 17.5f, 0}},
                {GJ_EDGE_WRAP, true, {30, 25, 15, 17.5f, 10}}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        float y[5];
        gj_texture *texture = filled(device(),
                                     (gj_texture_options){{4},
                                                          .edges = {rows[i].edge},
                                                          .interpolates = rows[i].interpolates,
                                                          .normalized_coordinates = true},
                                     texels, sizeof texels);
        OK(RUN(gj_get_kernel(module, "line"), BLOCKS(1, 5), gj_uint(gj_texture_object(texture)),
               IN(x), OUT(y)));
        note(text("row %zu gives %g %g %g %g %g", i, y[0], y[1], y[2], y[3], y[4]));
        for (size_t n = 0; n < COUNT_OF(y); n++) CHECK(y[n] == rows[i].expected[n]);
        OK(gj_texture_destroy(texture));
    }
    gj_unload(module);
}

TEST(textures_read_memory_in_place_and_keep_it_from_being_freed) {
    gj_module *module = compile(samplers, NULL);
    short pairs[] = {1, 2, -3, 4}, y[2];
    void *memory = gj_alloc(device(), 64);
    gj_texture *texture =
        filled(device(),
               (gj_texture_options){{2}, .texel = GJ_TEXEL_INT16, .channels = 2, .memory = memory},
               pairs, sizeof pairs);
    for (int i = -1; i < 3; i += 2 - (i > 0)) {
        OK(RUN(gj_get_kernel(module, "fetch"), ONE_THREAD, gj_uint(gj_texture_object(texture)),
               gj_int(i), OUT(y)));
        CHECK(y[0] == (i == 1 ? -3 : 0) && y[1] == (i == 1 ? 4 : 0));
    }
    FAILS(gj_free(device(), memory), GJ_ERROR_USAGE, "a texture reads");
    CHECK(!gj_surface_object(texture));
    OK(gj_texture_destroy(texture));
    float texels[16] = {1, 2, 3, [8] = 4, 5, 6}, got[8];
    texture = filled(device(), (gj_texture_options){{8, 2}, .interpolates = true, .memory = memory},
                     texels, sizeof texels);
    OK(RUN(gj_get_kernel(module, "rows"), ONE_THREAD, gj_uint(gj_texture_object(texture)),
           OUT(got)));
    CHECK(got[0] == 4 && got[1] == 5 && got[2] == 2 && got[3] == 1 && got[4] == 4.5f);
    OK(gj_texture_destroy(texture));
    OK(gj_free(device(), memory));
    gj_unload(module);
}

TEST(textures_have_layers_and_a_wrong_object_is_an_exception) {
    gj_module *module = compile(samplers, NULL);
    gj_kernel *kernel = gj_get_kernel(module, "bytes");
    uint8_t texels[2][2][4] = {[1][1] = {9, 8, 7, 250}}, y[4];
    gj_texture *texture =
        filled(device(), (gj_texture_options){{2, 1}, 2, GJ_TEXEL_UINT8, .channels = 4}, texels,
               sizeof texels);
    uint64_t object = gj_texture_object(texture);
    OK(RUN(kernel, ONE_THREAD, gj_uint(object), OUT(y)));
    CHECK(!memcmp(y, texels[1][1], sizeof y));
    OK(gj_texture_destroy(texture));
    FAILS(RUN(kernel, ONE_THREAD, gj_uint(0), OUT(y)), GJ_ERROR_EXCEPTION,
          "kernel.cu:4:", "object is 0");
    if (!on_gpu())
        FAILS(RUN(kernel, ONE_THREAD, gj_uint(object), OUT(y)), GJ_ERROR_EXCEPTION,
              "kernel.cu:4:", "destroyed");
    gj_unload(module);
}

TEST(surfaces_are_read_written_and_checked) {
    gj_module *module = compile(
        "__global__ void flat(cudaSurfaceObject_t s, int x, int y, int mode) {\n"
        "    float4 v = surf2Dread<float4>(s, x, y, (cudaSurfaceBoundaryMode)mode);\n"
        "    surf2Dwrite(make_float4(v.w, v.z, v.y, v.x + 1), s, 0, 0);\n}\n"
        "__global__ void deep(cudaSurfaceObject_t s) {\n"
        "    surf3Dwrite<char>(surf3Dread<char>(s, 1, 1, threadIdx.x) - 5, s, 1, 1, threadIdx.x);\n}",
        NULL);
    float texels[3][2][4] = {[2][1] = {1, 2, 3, 4}}, got[3][2][4];
    gj_texture *texture =
        filled(device(), (gj_texture_options){{2, 3}, .channels = 4}, texels, sizeof texels);
    static const struct {
        int x, y, mode;
        float first;
        const char *error;
    } rows[] = {{16, 2, 2, 4, NULL},
                {32, 2, 0, 0, NULL},
                {64, 9, 1, 4, NULL},
                {32, 2, 2, 0, "(32, 2, 0)"},
                {0, 3, 2, 0, "size is (32, 3, 1)"},
                {-16, 0, 2, 0, "out-of-bounds"},
                {4, 0, 0, 0, "misaligned"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        note(text("row %zu", i));
        OK(RUN(gj_get_kernel(module, "flat"), ONE_THREAD, gj_uint(gj_surface_object(texture)),
               gj_int(rows[i].x), gj_int(rows[i].y), gj_int(rows[i].mode)));
        gj_status status = gj_texture_read(texture, got, sizeof got);
        if (rows[i].error) FAILS(status, GJ_ERROR_EXCEPTION, "kernel.cu:2:", rows[i].error);
        CHECK(rows[i].error ? gj_last_error()->fault == GJ_FAULT_BOUNDS
                            : !status && got[0][0][0] == rows[i].first && got[2][1][3] == 4);
    }
    OK(gj_texture_destroy(texture));
    int8_t cube[3][2][2];
    texture = gj_texture_create(device(), &(gj_texture_options){{2, 2, 3}, .texel = GJ_TEXEL_INT8});
    OK(RUN(gj_get_kernel(module, "deep"), BLOCKS(1, 4), gj_uint(gj_surface_object(texture))));
    FAILS(gj_sync(device()), GJ_ERROR_EXCEPTION, "kernel.cu:6:", "(1, 1, 3)");
    OK(gj_texture_read(texture, cube, sizeof cube));
    CHECK(cube[2][1][1] == -5 && cube[2][1][0] == 0);
    OK(gj_texture_destroy(texture));
    gj_unload(module);
}

TEST(textures_that_a_gpu_cannot_have_are_refused_everywhere) {
    char *memory = gj_alloc(device(), 1024);
    const struct {
        gj_texture_options options;
        const char *why;
    } rows[] = {{{.size = {0}}, "zero"},
                {{.size = {4, 0, 4}}, "zero"},
                {{.size = {40000}}, "too large"},
                {{{4}, .channels = 3}, "channels"},
                {{{4}, .edges = {GJ_EDGE_WRAP}}, "normalized coordinates"},
                {{{4}, .normalized_values = true}, "integers"},
                {{{4}, .texel = GJ_TEXEL_INT8, .interpolates = true}, "interpolated"},
                {{{4, 4, 4}, .layers = 2}, "layers"},
                {{{4}, .memory = memory + 4}, "512"},
                {{{3, 3}, .memory = memory}, "32 bytes"},
                {{{257}, .memory = memory}, "overrun"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        REFUSED(gj_texture_create(device(), &rows[i].options), GJ_ERROR_USAGE, rows[i].why);
    REFUSED(gj_texture_create(offline("sm_90"), &(gj_texture_options){.size = {4}}),
            GJ_ERROR_UNAVAILABLE, "only compiles");
    gj_texture *texture = gj_texture_create(device(), &(gj_texture_options){.size = {4}});
    FAILS(gj_texture_write(texture, memory, 12), GJ_ERROR_USAGE, "16 bytes, not 12");
    FAILS(gj_texture_write(texture, memory + 1020, 16), GJ_ERROR_USAGE, "overrun");
    OK(gj_texture_destroy(texture));
    OK(gj_free(device(), memory));
}

TEST(textures_of_every_shape_compile) {
    static const char *const calls[] = {"tex1Dfetch<T>(t, 1)",
                                        "tex1D<T>(t, x)",
                                        "tex1DLod<T>(t, x, x)",
                                        "tex1DGrad<T>(t, x, x, x)",
                                        "tex2DGrad<T>(t, x, x, {}, {})",
                                        "tex3D<T>(t, x, x, x)",
                                        "tex3DLod<T>(t, x, x, x, x)",
                                        "tex3DGrad<T>(t, x, x, x, {}, {})",
                                        "tex1DLayered<T>(t, x, 1)",
                                        "tex1DLayeredLod<T>(t, x, 1, x)",
                                        "tex2DLayeredLod<T>(t, x, x, 1, x)",
                                        "tex1DLayeredGrad<T>(t, x, 1, x, x)",
                                        "tex2DLayeredGrad<T>(t, x, x, 1, {}, {})",
                                        "texCubemap<T>(t, x, x, x)",
                                        "texCubemapLod<T>(t, x, x, x, x)",
                                        "texCubemapLayered<T>(t, x, x, x, 1)",
                                        "texCubemapLayeredLod<T>(t, x, x, x, 1, x)",
                                        "tex2Dgather<T>(t, x, x, (int)x)",
                                        "surf1Dread<T>(t, 0, x)",
                                        "surf1DLayeredread<T>(t, 0, 1, x)",
                                        "surf2DLayeredread<T>(t, 0, 1, 2, x)",
                                        "(surf1Dwrite(*y, t, 0, x), *y)",
                                        "(surf1DLayeredwrite(*y, t, 0, 1, x), *y)",
                                        "(surf2DLayeredwrite(*y, t, 0, 1, 2, x), *y)",
                                        "(surfCubemapwrite(*y, t, 0, 1, 2, x), *y)"};
    const char *source =
        "template <class T> __global__ void k(unsigned long long t, float x, T *y) {\n";
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        source = text("%sy[%zu] = %s;\n", source, i, calls[i]);
    source = text("%s}\ntemplate __global__ void k(unsigned long long, float, float2 *);\n"
                  "template __global__ void k(unsigned long long, float, uchar2 *);\n"
                  "template __global__ void k(unsigned long long, float, int4 *);\n",
                  source);
    const char *ptx = ptx_of(source, "sm_80", NULL);
    CHECK(strstr(ptx, "tex.grad.3d.v4.s32.f32") && strstr(ptx, "tex.level.acube.v4.f32.f32") &&
          strstr(ptx, "sust.b.a2d.b16.clamp") && !strstr(ptx, ".trap"));
}

static void sample_at_random(gj_context *gj, gj_texture_options options, const void *texels,
                             const float *points, float *values, size_t count) {
    static const size_t bytes[] = {4, 2, 1, 2, 4, 1, 2, 4};
    size_t all = bytes[options.texel] * (size_t)options.channels;
    for (size_t axis = 0; axis < 3; axis++) all *= options.size[axis] ? options.size[axis] : 1;
    gj_texture *texture = filled(gj, options, texels, all);
    gj_module *module = gj_compile(
        gj,
        "__global__ void k(cudaTextureObject_t t, int rank, const float3 *all, float2 *y) {\n"
        "    float3 p = all[threadIdx.x];\n"
        "    y[threadIdx.x] = rank == 1 ? tex1D<float2>(t, p.x) : rank == 2 ? tex2D<float2>(t, p.x, p.y) : tex3D<float2>(t, p.x, p.y, p.z);\n}",
        NULL);
    OK(RUN(gj_get_kernel(module, "k"), BLOCKS(1, count), gj_uint(gj_texture_object(texture)),
           gj_int(1 + !!options.size[1] + !!options.size[2]), gj_in(points, 12 * count),
           gj_out(values, 8 * count)));
    OK(gj_texture_destroy(texture));
    gj_unload(module);
}

TEST(textures_on_the_cpu_agree_with_a_gpu_s) {
    enum { POINTS = 256 };
    static const gj_texel kinds[] = {GJ_TEXEL_FLOAT, GJ_TEXEL_INT8, GJ_TEXEL_UINT8, GJ_TEXEL_INT16,
                                     GJ_TEXEL_UINT16};
    need_gpu();
    gj_context *cpu = gj_open(&(gj_options){.device = "cpu"});
    for (unsigned round = 0; round < 120; round++) {
        gj_texture_options o = {.texel = kinds[round % 5],
                                .channels = 2,
                                .interpolates = round / 5 % 2,
                                .normalized_coordinates = round / 10 % 4,
                                .normalized_values = round % 5};
        for (unsigned axis = 0; axis <= round / 40; axis++) {
            o.size[axis] = 1 + random_bits() % 9;
            o.edges[axis] = (gj_edge)(random_bits() % (o.normalized_coordinates ? 4 : 2));
        }
        float *texels = random_floats(2000), *points = random_floats(3 * (size_t)POINTS),
              ours[2 * POINTS], theirs[2 * POINTS];
        for (int i = 0; i < 3 * POINTS; i++) points[i] *= o.normalized_coordinates ? 3 : 10;
        sample_at_random(cpu, o, texels, points, ours, POINTS);
        sample_at_random(device(), o, texels, points, theirs, POINTS);
        for (int i = 0; i < 2 * POINTS; i++) {
            note(text("round %u, value %d: %.9g and %.9g", round, i, ours[i], theirs[i]));
            CHECK(fabsf(ours[i] - theirs[i]) <= (o.interpolates ? 4.f / 256 : 1e-7f));
        }
    }
    OK(gj_close(cpu));
}
