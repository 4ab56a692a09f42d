/* LLVM's maths intrinsics, for each type, against the host's libm. */
#include "../test.h"

typedef struct Type {
    const char *name, *suffix;
    bool is_double;
    int lanes;
} Type;

static const Type types[] = {{"float", "f32", false, 1},
                             {"double", "f64", true, 1},
                             {"<4 x float>", "v4f32", false, 4},
                             {"<2 x double>", "v2f64", true, 2}};

static double cube(double x) { return x * x * x; }
static double times_eight(double x) { return x * 8; }
static double ten_to(double x) { return pow(10, x); }

static const struct Function {
    const char *name;
    int first_llvm;
    double (*unary)(double), (*binary)(double, double);
} functions[] = {
    {"sin", 15, sin, 0},           {"cos", 15, cos, 0},      {"exp", 15, exp, 0},
    {"exp2", 15, exp2, 0},         {"log", 15, log, 0},      {"log2", 15, log2, 0},
    {"log10", 15, log10, 0},       {"sqrt", 15, sqrt, 0},    {"fabs", 15, fabs, 0},
    {"floor", 15, floor, 0},       {"ceil", 15, ceil, 0},    {"trunc", 15, trunc, 0},
    {"rint", 15, rint, 0},         {"round", 15, round, 0},  {"nearbyint", 15, rint, 0},
    {"roundeven", 15, rint, 0},    {"pow", 15, 0, pow},      {"minnum", 15, 0, fmin},
    {"maxnum", 15, 0, fmax},       {"minimum", 15, 0, fmin}, {"maximum", 15, 0, fmax},
    {"copysign", 15, 0, copysign}, {"frem", 15, 0, fmod},    {"powi", 15, cube, 0},
    {"ldexp", 17, times_eight, 0}, {"exp10", 18, ten_to, 0}, {"tan", 19, tan, 0},
    {"asin", 19, asin, 0},         {"acos", 19, acos, 0},    {"atan", 19, atan, 0},
    {"sinh", 19, sinh, 0},         {"cosh", 19, cosh, 0},    {"tanh", 19, tanh, 0},
    {"atan2", 20, 0, atan2},
};

/* A kernel that replaces its first operand by the result. */
static const char *kernel_for(const struct Function *function, const Type *type) {
    const char *t = type->name, *name = function->name, *suffix = type->suffix;
    const char *extra_type = function->binary ? text(", %s", t) : "";
    const char *extra = function->binary ? " %y" : "";
    if (function->unary == cube || (function->unary == times_eight && type->lanes == 1)) {
        extra_type = ", i32", extra = " %three", suffix = text("%s.i32", suffix);
    } else if (function->unary == times_eight) {
        extra_type = text(", <%d x i32>", type->lanes);
        extra = type->lanes == 2 ? " <i32 3, i32 3>" : " <i32 3, i32 3, i32 3, i32 3>";
        suffix = text("%s.v%di32", suffix, type->lanes);
    }
    bool is_call = function->binary != fmod;
    const char *callee = text("%s @llvm.%s.%s", t, name, suffix);
    return text(
        "%s define ptx_kernel void @k_%s(ptr %%p, ptr %%q, i32 %%three) {"
        "%%x = load %s, ptr %%p %%y = load %s, ptr %%q %%r = %s store %s %%r, ptr %%p ret void }\n",
        is_call ? text("declare %s(%s%s)", callee, t, extra_type) : "", name, t, t,
        is_call ? text("call %s(%s %%x%s%s)", callee, t, extra_type, extra)
                : text("frem %s %%x, %%y", t),
        t);
}

typedef union Lanes {
    float single[4];
    double wide[4];
} Lanes;

static Lanes lanes_of(const Type *type, const double *values) {
    Lanes lanes = {{0}};
    for (int i = 0; i < 4; i++) {
        if (type->is_double)
            lanes.wide[i] = values[i];
        else
            lanes.single[i] = (float)values[i];
    }
    return lanes;
}

static void check_function(gj_module *module, const struct Function *function, const Type *type) {
    const double x[] = {0.75, 2.5, -3.5, 0.125}, y[] = {0.5, -1.25, 2, 3};
    Lanes first = lanes_of(type, x), second = lanes_of(type, y);
    note(text("%s of %s", function->name, type->name));
    OK(RUN(gj_get_kernel(module, text("k_%s", function->name)), ONE_THREAD, INOUT(first),
           IN(second), gj_int(3)));
    for (int i = 0; i < type->lanes; i++) {
        double expected = function->unary ? function->unary(x[i]) : function->binary(x[i], y[i]);
        CHECK(type->is_double ? near(first.wide[i], expected, 1e-15)
                              : near(first.single[i], expected, 5e-7));
    }
}

TEST(every_maths_intrinsic_for_every_type) {
    int version = llvm_version();
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        const char *source = "";
        size_t count = 0;
        for (; count < COUNT_OF(functions) && functions[count].first_llvm <= version; count++)
            source = text("%s%s", source, kernel_for(&functions[count], &types[t]));
        gj_module *module = compile(source, NULL);
        for (size_t i = 0; i < count; i++) check_function(module, &functions[i], &types[t]);
        gj_unload(module);
    }
}

TEST(a_remainder_is_exact) {
    float out = -1;
    OK(RUN(kernel_of("define ptx_kernel void @k(ptr %p, float %x, float %y) {"
                     "%r = frem float %x, %y store float %r, ptr %p ret void }"),
           ONE_THREAD, OUT(out), gj_float(1e30F), gj_float(7)));
    CHECK(out == fmodf(1e30F, 7));
}

TEST(a_square_root_is_correctly_rounded) {
    gj_kernel *kernel = kernel_of(
        "declare float @__nv_sqrtf(float) declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()"
        "define ptx_kernel void @k(ptr %p) { %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()"
        "%a = getelementptr float, ptr %p, i32 %i %x = load float, ptr %a "
        "%r = call float @__nv_sqrtf(float %x) store float %r, ptr %a ret void }");
    float x[1024];
    for (int i = 0; i < 1024; i++) x[i] = (float)i * 1.37F;
    OK(RUN(kernel, BLOCKS(1, 1024), INOUT(x)));
    for (int i = 0; i < 1024; i++) CHECK(x[i] == sqrtf((float)i * 1.37F));
}

TEST(a_product_and_a_sum_are_fused) {
    float out = 0;
    OK(RUN(kernel_of(
               "define ptx_kernel void @k(ptr %p, float %a, float %c) {"
               "%m = fmul float %a, %a %r = fsub float %m, %c store float %r, ptr %p ret void }"),
           ONE_THREAD, OUT(out), gj_float(1 + 0x1p-13), gj_float(1 + 0x1p-12)));
    CHECK(out == 0x1p-26F);
}

TEST(minimum_propagates_nan_and_orders_zeros) {
    gj_kernel *kernel = kernel_of("declare double @llvm.minimum.f64(double, double)"
                                  "define ptx_kernel void @k(ptr %p, double %x, double %y) {"
                                  "%r = call double @llvm.minimum.f64(double %x, double %y)"
                                  "store double %r, ptr %p ret void }");
    double out = 0;
    OK(RUN(kernel, ONE_THREAD, OUT(out), gj_float(1), gj_float(NAN)));
    CHECK(isnan(out));
    OK(RUN(kernel, ONE_THREAD, OUT(out), gj_float(0.0), gj_float(-0.0)));
    CHECK(out == 0 && signbit(out));
}

TEST(an_unknown_or_mistyped_libdevice_function_is_refused) {
    if (on_gpu()) need_libdevice();
    const char *pattern =
        "declare i32 @%s() define ptx_kernel void @k() { call i32 @%s() ret void }";
    REFUSED(gj_compile(device(), text(pattern, "__nv_nope", "__nv_nope"), NULL), GJ_ERROR_COMPILE,
            on_opencl() ? "the maths function nope" : "undefined function __nv_nope");
    REFUSED(gj_compile(device(), text(pattern, "__nv_erff", "__nv_erff"), NULL), GJ_ERROR_COMPILE,
            "`i32 ()`", "`float (float)`");
}
