/* One kernel for each thing that gj_gradient handles, and for each that it refuses. */
#include "gradients.h"

static void compare_each(const char *const *bodies, size_t count,
                         const gj_compile_options *options) {
    for (size_t i = 0; i < count; i++) {
        const char *source = gradient_source(bodies[i]);
        note(bodies[i]);
        if (is_lacking(source)) continue;
        gj_module *module = gj_compile(device(), source, options);
        compare_with_differences(unless_lacking(gj_get_kernel(module, "k")));
        gj_unload(module);
    }
}

static const char *const control_cases[] = {
    "y[i] = a * x[i] + y[i];",
    "if (i >= n) return; y[i] = x[i] > .5 ? x[i] * x[i] : a / x[i];",
    "double s = 0; for (int j = 0; j < n; j++) s += x[j] * x[i]; y[i] = sqrt(s);",
    "double p = 1; for (int j = 0; j < i % 40; j++) p *= x[j] + .5; y[i] = p;",
    "double v = x[i]; for (int j = 0; j < 1100 + i; j++) v += .001 * a * sin(v); y[i] = v;",
    "double v = x[i]; if (i < 2) for (int j = 0; j < 33000 + i; j++) v += 3e-5 * a * sin(v); y[i] = v;",
    "double v = x[i]; while (v < 40) v = v * 1.1 + a; y[i] = v;",
    "double u = x[i], v = a; for (int j = 0; j < 37; j++) { double w = u; u = v; v = sin(w) + u / 9; } y[i] = u * v;",
    "double v = x[i]; for (int j = 0; j < 9; j++) { if (j == i % 5) continue; for (int m = j; m < 40; m++) {"
    " v = cos(v * x[m]); if (m > i) break; if (m + j == 30) goto out; } v *= a; } v *= v; out: y[i] = v;",
    "double v = x[i]; switch (i % 5) { case 0: v *= v; case 1: v *= a; break; case 2: return; default: v = a; } y[i] = v;",
    "double v = x[i]; int j = 0; if (i & 1) goto b; c: v = sin(v * a); b: v *= x[j]; if (++j < 5) goto c; y[i] = v;",
    "double s = 1; for (const double *p = x + i; p < x + 130; p += 3) s = s / 2 + *p * s / 3; y[i] = s;",
    "double s = 0; for (unsigned char c = 250; c != 4; c++) s += x[c] * x[i]; for (int j = 64; j; j /= 2) s *= x[j] + .5; y[i] = s;",
    "__device__ __noinline__ void f(double &v, double w) { if (w > .7) return; v *= w; } | double v = a; f(v, x[i]); f(v, v); y[i] = v;",
    "struct B { __device__ virtual double f(double v) { return v; } }; struct D : B { __device__ double f(double v) { return v * v; } }; | "
    "D d; B *b = &d; y[i] = b->f(x[i]);",
    "assert(x[i] > 0); if (n < 0) printf(\"%f\", a); y[i] = x[i] * x[i] / (1 + i % n);",
    "double d = x[i] - x[7], r = sqrt(d * d), w = 1 / r; y[i] = i == 7 ? a : w * r * r * r;",
};

TEST_BESIDE(gradients_follow_branches_loops_and_calls) {
    need_libdevice();
    compare_each(control_cases, COUNT_OF(control_cases), NULL);
    compare_each(control_cases + 1, 3, &(gj_compile_options){.unchecked = true});
}

static const char *const memory_cases[] = {
    "y[i] = x[i * 7 % 13] * x[(int)(x[i] * 9)];",
    "atomicAdd(y + i % 3, x[i] * a * x[i]);",
    "y[i / 8] = a * a * x[i / 8];",
    "y[i] = a; y[i] = x[i] * x[i]; y[i + 100] = 3;",
    "x[i] = x[i] * x[i];",
    "x[i] *= x[i]; y[i] *= a; x[i] = sin(x[i] * y[i]); y[i] *= x[i];",
    "for (int j = i; j < 256; j += blockDim.x * gridDim.x) x[j] = x[j] * x[j] * y[j];",
    "for (int j = 0; j < n; j++) y[i] = sin(y[i]) + x[j] * a;",
    "for (int j = 0; j < n; j++) y[i] += x[j] * x[i];",
    "y[i] = x[i] * x[i]; __syncthreads(); x[i] = y[i ^ 1] * y[i ^ 2];",
    "double l[5]; for (int j = 0; j < 5; j++) l[j] = x[i + j]; for (int j = 0; j < 2000; j++) l[j % 5] += .001 * l[(j + i) % 5] * l[1] * a; y[i] = l[i % 5];",
    "double l[50] = {a}; for (int j = 1; j < 50; j++) l[j] = sin(l[j - 1] + x[i]); for (int j = 0; j < 49; j++) l[j] *= l[j + 1]; y[i] = l[i % 50];",
    "int l[4] = {1, 2, 3, 4}; double v = 1; for (int j = 0; j < 9; j++) { v *= x[l[j % 4] + i]; l[(i + j) % 4] += j; } y[i] = v;",
    "double u[3] = {x[i], a, 1}, v[3], *p = u, *q = v; for (int j = 0; j < i % 7; j++) { for (int m = 0; m < 3; m++) q[m] = p[m] * p[(m + 1) % 3]; double *r = p; p = q; q = r; } y[i] = p[0] + p[1];",
    "double *p = i & 1 ? x : y + 100; y[i] = p[i] * p[i];",
    "double2 u = ((double2 *)x)[i]; ((double2 *)y)[i] = make_double2(u.x * u.y, u.y);",
    "struct S { double u[2], v; }; | S *p = (S *)x, *q = (S *)y; if (i < 80) { S s = p[i]; s.u[i & 1] *= s.v; q[i] = s; }",
    "double l[60]; memcpy(l, x + i, (20 + t % 40) * sizeof *l); memset(l + 3, 0, 16); y[i] = l[t % 20] * l[1];",
    "y[i] = __ldg(x + i) * __longlong_as_double(__double_as_longlong(x[i + 1]));",
    "__device__ double table[3] = {1, 2, 3}; __constant__ double c[2] = {4, 5}; | y[i] = x[i] * table[i % 3] * c[i & 1];",
};

TEST_BESIDE(gradients_follow_gathers_scatters_and_local_arrays) {
    need_libdevice();
    compare_each(memory_cases, COUNT_OF(memory_cases), NULL);
}

static const char *const block_cases[] = {
    "__shared__ double s[48]; s[t] = x[i] * a; __syncthreads(); y[i] = s[47 - t] * s[t];",
    "__shared__ double s[64]; s[t] = x[i] * x[i]; __syncthreads(); for (int h = 32; h; h /= 2) { if (t < h && t + h < 48) s[t] += s[t + h]; __syncthreads(); }"
    " y[i] = x[i] / s[0];",
    "__shared__ double s[48]; double v = 0; for (int b = 0; b < 200; b += 48) { if (b + t < 200) s[t] = x[b + t]; __syncthreads();"
    " for (int j = 0; j < 48; j++) v += s[j] * s[t]; __syncthreads(); } y[i] = v;",
    "__shared__ double s[48]; s[t] = x[i]; for (int j = 0; j < 70; j++) { __syncthreads(); double v = s[t] * s[(t + 1) % 48]; __syncthreads(); s[t] += .01 * a * sin(v); } y[i] = s[t];",
    "__shared__ double s[48]; s[t] = x[i]; __syncthreads(); double v = s[47 - t]; if (t > 39) return; __syncthreads(); s[t] = v * v; __syncthreads(); y[i] = s[t + 5] * v;",
    "__shared__ double s[48]; s[t] = x[i]; for (int j = 0; j < 9; j++) { if (t > 45 - 3 * j) return; __syncthreads(); double v = s[t + 1] * s[t]; __syncthreads(); y[i] += s[t] = sin(v) + a; }",
    "extern __shared__ double s[]; int *m = (int *)(s + 48); s[t] = x[i]; m[t] = t * 5 % 48; __syncthreads(); y[i] = s[m[t]] * s[t] * m[1];",
    "__shared__ double s; for (int j = 0; j < 3; j++) { if (!t) s = a; __syncthreads(); atomicAdd(&s, x[i + j] * x[i]); __syncthreads(); y[i] += x[i] / s; __syncthreads(); }",
    "__shared__ double s[2][48]; double *p = s[0], *q = s[1]; p[t] = x[i]; for (int j = 0; j < 5; j++) { __syncthreads(); q[t] = p[t] * p[47 - t] + a; double *r = p; p = q; q = r; } y[i] = p[t];",
    "double v = x[i]; while (__syncthreads_or(v < 3)) v = v * 1.2 + a; y[i] = v * __syncthreads_count(t < 9);",
    "double v = x[i]; for (int h = 8; h; h /= 2) v *= __shfl_down_sync(~0U, v, h, 16); y[i] = v;",
    "double v = x[i]; for (int h = 1; h < 16; h *= 2) v += __shfl_xor_sync(~0U, v * v, h) * a / 9; y[i] = v * __shfl_up_sync(~0U, v, 3);",
    "y[i] = __shfl_sync(~0U, x[i] * a, t * t % 11) * __shfl_sync(~0U, x[i], 0) * __shfl_down_sync(~0U, x[i], t % 3, 8);",
    "double v = x[i]; if (t < 32) v *= __shfl_xor_sync(~0U, v, 17); if (t > 39) return; y[i] = v * __shfl_sync(~0U, v, 2) * __popc(__ballot_sync(~0U, t % 3));",
    "__shared__ double s[48]; s[t] = x[i]; for (int j = 0; j < 4 + t / 32; j++) { __syncwarp(); double v = s[t ^ 1] * s[t]; __syncwarp(); s[t] = sin(v) + a; } y[i] = s[t];",
    "namespace cg = cooperative_groups; | auto tile = cg::tiled_partition<16>(cg::this_thread_block()); y[i] = x[i] / cg::reduce(tile, x[i] * x[i], cg::plus<double>());",
};

TEST_BESIDE(gradients_follow_shared_memory_barriers_and_shuffles) {
    need_libdevice();
    compare_each(block_cases, COUNT_OF(block_cases), NULL);
}

TEST_BESIDE(sanitizing_finds_nothing_in_gradients_of_sound_kernels) {
    const gj_compile_options options = {.sanitize = true};
    if (on_gpu() || on_opencl()) skip_test("the sanitizer runs on the CPU");
    need_libdevice();
    compare_each(memory_cases, COUNT_OF(memory_cases), &options);
    compare_each(block_cases, COUNT_OF(block_cases), &options);
    gj_module *racy = gj_compile(
        device(), gradient_source("__shared__ double s[48]; s[t] = x[i]; y[i] = s[47 - t] * x[i];"),
        &options);
    Point at = random_point(0, 1), adjoint = at;
    FAILS(RUN(gj_gradient(gj_get_kernel(racy, "k"), "y, x"), BLOCKS(1, 48), IN(at.y), IN(at.x),
              gj_float(1), gj_int(0), INOUT(adjoint.y), INOUT(adjoint.x)),
          GJ_ERROR_EXCEPTION, "kernel.cu:2:");
}

/* With u and v in (0.1, 0.9). */
static const char *const maths_cases[] = {
    "y[i] = sqrt(u) + rsqrt(v) + cbrt(u - 2) + rcbrt(v) + fabs(u - v) + fmin(u, v) * fmax(u, a) + copysign(u, v - .5) + fma(u, v, a) - -u;",
    "y[i] = sin(u) + cos(v) + tan(u) + asin(v) + acos(u) * atan(v) + atan2(u, -v) + sinpi(u) + cospi(v) + hypot(u, v) + rhypot(u, a);",
    "y[i] = sinh(u) + cosh(v) + tanh(u) + asinh(v) + acosh(u + 1) + atanh(v) + exp(u) + exp2(v) + exp10(u) + expm1(v);",
    "y[i] = log(u) + log2(v) + log10(u) + log1p(v) + pow(u, v) + pow(-u, 3) + pow(v, i % 5 - 2) + powi(-v, i % 7 - 3) + ldexp(u, i % 4);",
    "y[i] = erf(u) + erfc(2 * v) + normcdf(u) + lgamma(9 * v) + tgamma(u + 2) + tgamma(-v) + lgamma(-u - 1) + fdim(u, v) + nextafter(u, 2.);",
    "y[i] = fmod(7 * u, v) + remainder(5 * v, u) + floor(3 * u) * v + trunc(v) + rint(u) + round(v) + ceil(u) + logb(u) + (int)(9 * u) + ilogb(v) + lrint(u);",
    "double s, c, w; int e; sincos(u, &s, &c); y[i] = s * c * c + modf(5 * v, &w) * w + frexp(9 * u, &e) * e; sincospi(v, &s, &c); y[i] += s * c * c;",
    "y[i] = erfcx(u) + erfinv(v) + erfcinv(u) + normcdfinv(v); int q; y[i] += remquo(9 * u, v, &q) * q;",
    "y[i] = j0(u) + j1(v) + jn(i % 4, u) + y0(v) + y1(u) + yn(i % 3, v + 1) + cyl_bessel_i0(u) + cyl_bessel_i1(v);",
    "y[i] = norm3d(u, v, a) + rnorm3d(u, v, 1.) + norm4d(u, v, a, u) + rnorm4d(v, u, a, a) + norm(5, x + i) + rnorm(2, x);",
    "y[i] = __dadd_rn(u, v) * __dsub_rz(u, a) + __dmul_ru(u, v) + __ddiv_rd(u, v) + __drcp_rn(u) + __dsqrt_rn(v) + __fma_rn(u, v, u);",
    "y[i] = pow(u - u, 2.) + pow(u * 0, 0.) + pow(u - u, v + 1) + pow(v - v, 1) + powi(u - u, 0) + powi(u - u, 1);",
};

TEST_BESIDE(gradients_know_every_function_of_doubles) {
    need_libdevice();
    for (size_t i = 0; i < COUNT_OF(maths_cases); i++)
        compare_each(&(const char *){text("double u = x[i], v = x[i + 100]; %s", maths_cases[i])},
                     1, NULL);
}

/* The doubles have been compared with differences. */
TEST_BESIDE(gradients_of_floats_are_those_of_doubles) {
    const char *const extras[][2] = {
        {"y[i] = __expf(u) + __logf(v) + __sinf(u) * __cosf(v) + __tanf(u) + __powf(u, v) + __fdividef(u, v) + __exp10f(u) + __log2f(u) + __log10f(v);",
         "y[i] = exp(u) + log(v) + sin(u) * cos(v) + tan(u) + pow(u, v) + u / v + exp10(u) + log2(u) + log10(v);"},
        {"y[i] = __saturatef(2 * u) + __shfl_xor_sync(~0U, u, 1) * v + (float)((double)u * u);",
         "y[i] = fmin(2 * u, 1.) + x[i ^ 1] * v + u * u;"}};
    need_libdevice();
    for (size_t c = 0; c < 10 + COUNT_OF(extras); c++) {
        const char *start = "double u = x[i], v = x[i + 100];",
                   *body = c < 10 ? maths_cases[c] : extras[c - 10][0];
        const char *single =
            text("#define double float\n%s", gradient_source(text("%s%s", start, body)));
        note(body);
        if (is_lacking(single)) continue;
        Point at = random_point(0.1, 0.9), seed = random_point(-1, 1);
        float x[POINT_ELEMENTS], d_x[POINT_ELEMENTS], d_y[POINT_ELEMENTS];
        for (int i = 0; i < POINT_ELEMENTS; i++)
            at.x[i] = x[i] = (float)at.x[i], d_x[i] = (float)seed.x[i], d_y[i] = (float)seed.y[i];
        Point expected = adjoint_at(
            kernel_of(gradient_source(text("%s%s", start, c < 10 ? body : extras[c - 10][1]))),
            BLOCKS(1, 64), &at, &seed);
        OK(RUN(gj_gradient(kernel_of(single), "y x"), BLOCKS(1, 64),
               OUT((float[POINT_ELEMENTS]){0}), IN(x), gj_float(at.a), gj_int(0), IN(d_y),
               INOUT(d_x)));
        for (int i = 0; i < POINT_ELEMENTS; i++)
            CHECK(fabs(d_x[i] - expected.x[i]) < 1e-4 * (1 + fabs(expected.x[i])));
    }
}

#define RECURSION \
    "__device__ double f(double v, int n) { return n < 2 ? v : f(v, n - 1) * f(v, n - 2); } | "

static const char *const refused_cases[][2] = {
    {RECURSION "y[i] = f(x[i], n % 7);", "recursion"},
    {"double v; asm(\"mul.f64 %0, %1, %1;\" : \"=d\"(v) : \"d\"(x[i])); y[i] = v;", "inline PTX"},
    {"y[i] = __longlong_as_double(__double_as_longlong(x[i]) >> 1);", "bits"},
    {"y[i] = __float_as_int((float)x[i]) * 1e-9;", "bits"},
    {"y[i] = __hiloint2double(__double2hiint(x[i]), 0);", "bits"},
    {"y[i] = ((int *)x)[i];", "bits"},
    {"y[i] = x[i] * x[i]; ((int *)y)[2 * i + 1] = 0;", "bits"},
    {"((int4 *)y)[i] = ((int4 *)x)[i];", "bits"},
    {"double *p[2] = {x, x + 9}; y[i] = *p[i % n % 2];", "loaded from memory"},
    {"__device__ double *p; | p[i] = x[i];", "loaded from memory"},
    {"__device__ double g(double v) { return v * v; } __device__ double (*f)(double) = g; | y[i] = f(x[i]);",
     "call through a pointer"},
    {"y[i] = atomicAdd(y + 200, x[i]);", "result of an atomic"},
    {"__device__ int count; | y[atomicAdd(&count, 1)] = x[i];", "result of this atomic"},
    {"atomicMax((unsigned long long *)y, __double_as_longlong(x[i]));",
     "atomic operation other than"},
    {"atomicAdd(x, a); __syncthreads(); y[i] = x[0] * x[0];",
     "overwrites memory that the reverse sweep needs"},
    {"__device__ double g[99]; | g[i] = x[i]; __syncthreads(); y[i] = g[i ^ 1];",
     "g, which is written and read again"},
    {"__device__ int lock; | while (atomicCAS(&lock, 0, 1)) {} y[0] += x[i]; atomicExch(&lock, 0);",
     "lock"},
    {"__shared__ volatile double s[48]; s[t] = x[i]; y[i] = s[t ^ 1];", "volatile"},
    {"y[i] = (float)(half)(float)x[i];", "16-bit"},
    {"y[i] = x[i] * (clock() & 1);", "cannot be repeated"},
    {"y[i] = x[i] * __popc(__activemask());", "cannot be repeated"},
    {"double *p = (double *)malloc(8); *p = x[i]; __syncthreads(); y[i] = *p;", "pointer"},
};

TEST(gradients_that_could_be_wrong_are_refused_with_their_line) {
    for (size_t i = 0; i < COUNT_OF(refused_cases); i++) {
        note(refused_cases[i][0]);
        gj_module *module =
            gj_compile(offline("sm_90"), gradient_source(refused_cases[i][0]), NULL);
        CHECK(module);
        REFUSED(gj_gradient(gj_get_kernel(module, "k"), "y, x, a"), GJ_ERROR_COMPILE,
                "kernel.cu:2:", "no gradient of k", refused_cases[i][1]);
        gj_unload(module);
    }
    gj_kernel *nested = kernel_of(
        "__device__ float bad(float v) {\nreturn __int_as_float(__float_as_int(v) + 1); }\n"
        "__device__ float outer(float v) { return bad(v); }\n__global__ void k(float *x) { *x = outer(*x); }");
    REFUSED(gj_gradient(nested, "x"), GJ_ERROR_COMPILE, "kernel.cu:2:", "from outer", "from k");
    CHECK(gj_last_error()->frame_count == 3);
    REFUSED(gj_gradient(kernel_of(gradient_source("y[i] = a * a; __syncthreads(); x[i] = y[0];")),
                        "x, a"),
            GJ_ERROR_COMPILE, "y, which", "name it too");
}

TEST_BESIDE(gradients_allow_the_same_where_no_derivative_flows) {
    const char *const cases[] = {
        RECURSION "y[i] = f(1.01, n % 7) * x[i];",
        "y[i] = x[i] * __int_as_float(0x3F800000 + i) * (__double_as_longlong(x[i] - .5) < 0);",
        "__device__ double g[2] = {2, 3}, *p = g; | y[i] = p[i & 1] * x[i];",
        "__device__ int count, list[999]; __device__ double sum; | list[atomicAdd(&count, 1) % 999] = i; atomicAdd(&sum, x[i]); y[i] *= x[i];",
        "__device__ long long when; | when = clock64(); y[i] = x[i] * (float)(half)(float)i;",
        "int lane; asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(lane)); y[i] = x[lane] * a;",
        "curandState state; curand_init(1, i, 0, &state); double v = x[i]; for (int j = 0; j < 40; j++) v *= 1 + a * curand_normal(&state) / 50; y[i] = v;",
    };
    need_libdevice();
    compare_each(cases, COUNT_OF(cases), NULL);
}
