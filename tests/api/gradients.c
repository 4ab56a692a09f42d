/* gj_gradient with the rest of the API, and with floats, structs and IR. */
#include "../ir/gradients.h"

static const char *const saxpy_source =
    "__global__ void saxpy(float *y, const float *x, float a, int n, const int *order) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n) y[i] = a * x[i] * x[i];\n}";

TEST(a_gradient_consumes_outputs_adds_to_inputs_and_leaves_the_arrays) {
    gj_kernel *kernel = kernel_of(saxpy_source), *gradient = gj_gradient(kernel, "y, x, a");
    float y[3] = {7, 7, 7}, x[3] = {1, 2, 3}, d_y[3] = {1, 10, 100}, d_x[3] = {5, 5, 5}, d_a = 1;
    OK(RUN(gradient, ITEMS(3), OUT(y), INOUT(x), gj_float(2), gj_fixed(gj_int(2)), gj_ptr(NULL),
           INOUT(d_y), INOUT(d_x), INOUT(d_a)));
    CHECK(y[0] == 7 && x[1] == 2 && d_y[0] == 0 && d_y[1] == 0 && d_y[2] == 100);
    CHECK(d_x[0] == 9 && d_x[1] == 85 && d_x[2] == 5 && d_a == 42);
    const gj_kernel_info *info = gj_describe_kernel(gradient);
    CHECK(info->param_count == 8 && !strcmp(info->params[6].name, "d_x") &&
          !strcmp(info->params[6].type, "float *"));
    CHECK(info->params[5].is_seed && !info->params[6].is_seed && !info->params[0].is_seed);
    CHECK(gj_gradient(kernel, "y, x, a") == gradient &&
          gj_get_module(gradient) == gj_get_module(kernel));
    CHECK(strstr(gj_dump_kernel(gradient, GJ_STAGE_IR, "gradient"), "%d_x") &&
          !gj_prepare(gradient));
    FAILS(RUN(gradient, ITEMS(9), OUT(y), IN(x), gj_float(2), gj_int(4), gj_ptr(NULL), INOUT(d_y),
              INOUT(d_x), INOUT(d_a)),
          GJ_ERROR_EXCEPTION, "kernel.cu:3:", "x[3]");
}

TEST(a_gradient_s_names_and_adjoints_are_checked) {
    gj_kernel *kernel = kernel_of(saxpy_source), *gradient = gj_gradient(kernel, " y ,\tx\r\n");
    REFUSED(gj_gradient(kernel, "y, z"), GJ_ERROR_USAGE,
            "'z' is no parameter of saxpy(y, x, a, n, order)");
    REFUSED(gj_gradient(kernel, "y, n"), GJ_ERROR_USAGE, "'n'", "integers");
    REFUSED(gj_gradient(kernel, "order"), GJ_ERROR_USAGE, "'order'", "const int *");
    REFUSED(gj_gradient(kernel, "x, x"), GJ_ERROR_USAGE, "twice");
    REFUSED(gj_gradient(kernel, " "), GJ_ERROR_USAGE, "names no parameter");
    REFUSED(gj_gradient(kernel, NULL), GJ_ERROR_USAGE, "NULL");
    REFUSED(gj_gradient(gradient, "x"), GJ_ERROR_USAGE, "itself a gradient");
    REFUSED(gj_gradient(gj_elementwise(device(), "float *x", "x[i] *= 2", NULL), "x"),
            GJ_ERROR_USAGE, "formula");
    float *all = upload(NULL, 64), *other = upload(NULL, 16);
    gj_arg y = gj_span(all, 16), x = gj_span(all + 4, 16), d_y = gj_span(all + 8, 16),
           d_x = gj_ptr(other);
#define WITH_ARRAYS(y, x, ...) \
    RUN(gradient, ITEMS(4), y, x, gj_float(1), gj_int(4), gj_ptr(NULL), __VA_ARGS__)
    OK(WITH_ARRAYS(y, x, d_y, d_x));
    FAILS(WITH_ARRAYS(y, x, d_y), GJ_ERROR_USAGE, "takes 7 arguments");
    FAILS(WITH_ARRAYS(y, x, d_y, gj_ptr(NULL)), GJ_ERROR_USAGE, "d_x is missing");
    FAILS(WITH_ARRAYS(y, x, d_y, gj_ptr(other + 1)), GJ_ERROR_USAGE, "d_x is too short",
          "12 bytes");
    FAILS(WITH_ARRAYS(y, gj_span(all + 3, 16), d_y, d_x), GJ_ERROR_USAGE, "y overlaps x");
    FAILS(WITH_ARRAYS(y, x, d_x, d_x), GJ_ERROR_USAGE, "d_y overlaps d_x");
    FAILS(WITH_ARRAYS(y, x, d_y, x), GJ_ERROR_USAGE, "x overlaps d_x");
    OK(gj_sync(device()));
}

TEST(a_gradient_has_adjoints_with_the_layout_of_structs) {
    gj_kernel *kernel = kernel_of(
        "struct P { float m; int kind; double q; float3 at; }; struct G { int n; float scale[2]; };"
        "__global__ void k(P *out, const P *in, G g, float4 *v) { int i = threadIdx.x; P p = in[i];"
        "  p.m *= p.kind * g.n * g.scale[i & 1]; p.q *= p.at.y * g.scale[0]; out[i] = p; ((int4 *)v)[i + 2] = ((int4 *)v)[i]; }");
    struct P {
        float m;
        int kind;
        double q;
        float at[3];
    } in[2] = {{2, 3, 5, {0, 7, 0}}, {1, 1, 1, {0, 1, 0}}}, out[2], d_in[2] = {0},
      d_out[2] = {{1, 9, 1, {1, 2, 3}}, {1, 0, 0, {0}}};
    struct {
        int n;
        float scale[2];
    } g = {2, {10, 100}}, d_g = {0};
    float v[16] = {0}, d_v[16] = {[1] = 1, [9] = 4};
    OK(RUN(gj_gradient(kernel, "out, in, g, v"), BLOCKS(1, 2), OUT(out), IN(in),
           gj_struct(&g, sizeof g), IN(v), INOUT(d_out), INOUT(d_in), INOUT(d_g), INOUT(d_v)));
    CHECK(d_in[0].m == 60 && d_in[0].kind == 0 && d_in[0].q == 70 && d_in[1].m == 200 &&
          d_out[0].kind == 9);
    CHECK(d_in[0].at[0] == 1 && d_in[0].at[1] == 52 && d_in[0].at[2] == 3 && d_out[0].at[2] == 0);
    CHECK(d_g.n == 0 && d_g.scale[0] == 12 + 35 && d_g.scale[1] == 2 && d_v[1] == 5 && d_v[9] == 0);
}

TEST(a_gradient_can_be_made_of_ir) {
    gj_kernel *kernel = kernel_of(
        "define ptx_kernel void @k(ptr %y, ptr %0, float %a) { %v = load <2 x float>, ptr %0 %w = fmul <2 x float> %v, %v"
        "  %u = insertelement <2 x float> %w, float %a, i32 0 store <2 x float> %u, ptr %y ret void }");
    float y[2], x[2] = {2, 3}, d_y[2] = {5, 10}, d_x[2] = {0}, d_a = 0;
    OK(RUN(gj_gradient(kernel, "y, 1, a"), ONE_THREAD, OUT(y), IN(x), gj_float(1), INOUT(d_y),
           INOUT(d_x), INOUT(d_a)));
    CHECK(d_x[0] == 0 && d_x[1] == 60 && d_a == 5);
}

TEST(a_gradient_can_be_made_of_clang_s_ir) {
    const char *const bodies[] = {
        "__shared__ double s[48]; double v = 0; for (int b = 0; b < 192; b += 48) { s[t] = x[b + t]; __syncthreads();"
        " for (int j = 0; j < 48; j++) v += s[j] * s[t]; __syncthreads(); } y[i] = v * a;",
        "struct S { double u, v; }; | S s = ((S *)x)[i]; for (int j = 0; j < n; j++) s = S{s.v, s.u * a + .1}; ((S *)y)[i] = s;"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        note(bodies[i]);
        compare_with_differences(kernel_of(through_clang(
            text("%s\n%s", slurp("tests/kernels/shim.h", NULL), gradient_source(bodies[i])))));
    }
}

TEST(a_gradient_of_an_instance_shares_the_module_s_variables_and_is_cached) {
    const char *source =
        "__device__ float scale = 1; template <class T, int N> __global__ void k(T *x) {"
        " T v = *x; for (int i = 1; i < N; i++) *x *= v * scale; } __global__ void other() {}";
    for (int round = 0; round < 2; round++) {
        gj_context *gj = gj_open(&(gj_options){.cache_dir = scratch_path("gradients")});
        gj_module *module = gj_compile(gj, source, NULL);
        gj_kernel *cube = gj_get_kernel(module, "k<double, 3>"), *gradient = gj_gradient(cube, "x");
        double x = 5, d_x = 1;
        OK(gj_copy(gj, gj_get_global(module, "scale", NULL), &(float){2}, sizeof(float)));
        OK(RUN(gradient, ONE_THREAD, INOUT(x), INOUT(d_x)));
        CHECK(x == 5 && d_x == 300 && gj_get_kernel(module, "k<double, 3>") == cube);
        CHECK(!round || gj_compile_times(module)->lower == 0);
        OK(gj_close(gj));
    }
}

TEST(a_gradient_takes_a_derivative_of_one_s_own) {
    gj_kernel *kernel = kernel_of(
        "__device__ float coarse(float x) { float held = gj_detach(x); return __int_as_float(__float_as_int(held) & ~0xFFFFF) + 3 * (x - held); }"
        "__global__ void k(float *x) { *x = coarse(*x); }");
    float x = 1.1F, d_x = 2;
    OK(RUN(gj_gradient(kernel, "x"), ONE_THREAD, IN(x), INOUT(d_x)));
    OK(RUN(kernel, ONE_THREAD, INOUT(x)));
    CHECK(x == 1 && d_x == 6);
}

TEST(a_gradient_throws_past_its_limits) {
    const char *const cases[][2] = {
        {"double v = *x; for (int j = 0; j < n * 12000; j++) v = v * v * a; *y = v;",
         "1048575 trips"},
        {"for (int j = 0; j < n * 99; j++) x[j % 2] += a * x[1] * 1e-6;", "raise stack_bytes"},
        {"__shared__ double s[2]; s[t] = a; if (t) { s[1] = a * a; __syncthreads(); } else { y[1] = 2; __syncthreads(); y[0] = s[1]; }",
         "two branches"},
        {"assert(n < 5); *y = *x;", "n < 5"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Point at = random_point(0.1, 0.9), seed = at;
        note(cases[i][0]);
        FAILS(RUN(gj_gradient(kernel_of(gradient_source(cases[i][0])), "y, x, a"),
                  BLOCKS(1, 1 + (i == 2)), IN(at.y), IN(at.x), gj_float(at.a), gj_int(POINT_N),
                  INOUT(seed.y), INOUT(seed.x), INOUT(seed.a)),
              GJ_ERROR_EXCEPTION, "kernel.cu:2:", cases[i][1]);
    }
}
