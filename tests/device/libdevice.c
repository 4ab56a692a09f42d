/* Every __nv_ function exists on the CPU and gives what a GPU gives. */
#include "../test.h"

#define MODES(name) name "_rn " name "_rz " name "_rd " name "_ru "

/* The result's type comes first; F, D and I point to one. With `pairs`, a name also has a float
 * form. `ulps` is how far the devices may differ: CUDA's bound and the host's together. */
static const struct Group {
    const char *signature;
    bool pairs;
    int ulps;
    const char *names;
} groups[] = {
    {"dd", 1, 0, "floor ceil trunc rint nearbyint round fabs sqrt logb"},
    {"dd", 1, 5,
     "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 "
     "log10 log1p cbrt rcbrt rsqrt sinpi cospi erf"},
    {"dd", 1, 12,
     "erfc erfcx erfinv erfcinv normcdf normcdfinv tgamma cyl_bessel_i0 cyl_bessel_i1"},
    {"dd", 1, -1, "j0 j1 y0 y1 lgamma"},
    {"ddd", 1, 0, "fmin fmax fdim fmod remainder nextafter copysign"},
    {"ddd", 1, 5, "atan2 pow hypot rhypot"},
    {"dddd", 1, 4, "fma norm3d rnorm3d"},
    {"ddddd", 1, 4, "norm4d rnorm4d"},
    {"ddi", 1, 16, "ldexp scalbn powi"},
    {"dnd", 1, -1, "jn yn"},
    {"dnD", 1, 4, "norm rnorm"},
    {"ddI", 1, 0, "frexp"},
    {"ddD", 1, 0, "modf"},
    {"dddI", 1, 0, "remquo"},
    {"vdDD", 1, 4, "sincos sincospi"},
    {"ld", 1, 0, "llrint llround"},
    {"id", 1, 0, "ilogb"},
    {"ff", 0, -1, "fast_sinf fast_cosf fast_expf fast_exp10f fast_logf fast_log2f fast_log10f"},
    {"ff", 0, 1 << 16, "fast_tanf"},
    {"fff", 0, 4, "fast_fdividef"},
    {"ff", 0, 0, "saturatef frsqrt_rn " MODES("frcp") MODES("fsqrt")},
    {"dd", 0, 0, MODES("drcp") MODES("dsqrt")},
    {"fff", 0, 0, MODES("fadd") MODES("fsub") MODES("fmul") MODES("fdiv")},
    {"ddd", 0, 0, MODES("dadd") MODES("dsub") MODES("dmul") MODES("ddiv")},
    {"ffff", 0, 0, MODES("fmaf") MODES("fmaf_ieee")},
    {"dddd", 0, 0, MODES("fma")},
    {"fd", 0, 0, MODES("double2float")},
    {"if", 0, 0,
     MODES("float2int") MODES("float2uint") "float_as_int isnanf isinff finitef signbitf"},
    {"lf", 0, 0, MODES("float2ll") MODES("float2ull")},
    {"id", 0, 0,
     MODES("double2int") MODES("double2uint") "double2hiint double2loint isnand isinfd isfinited"},
    {"ld", 0, 0, MODES("double2ll") MODES("double2ull") "double_as_longlong"},
    {"fw", 0, 0, MODES("int2float") MODES("uint2float")},
    {"dw", 0, 0, "int2double_rn uint2double_rn"},
    {"fl", 0, 0, MODES("ll2float") MODES("ull2float")},
    {"dl", 0, 0, MODES("ll2double") MODES("ull2double")},
    {"ww", 0, 0, "clz popc brev ffs abs"},
    {"wl", 0, 0, "clzll popcll ffsll"},
    {"ll", 0, 0, "brevll llabs"},
    {"www", 0, 0, "min max umin umax mulhi umulhi mul24 umul24 hadd rhadd uhadd urhadd"},
    {"lll", 0, 0, "llmin llmax ullmin ullmax mul64hi umul64hi"},
    {"wwww", 0, 0, "sad usad byte_perm"},
};

enum { SAMPLES = 128 };

typedef union Cell {
    double d;
    float f;
    int32_t i;
    int64_t l;
} Cell;

typedef Cell Row[8]; /* the result, then the arguments, or what they point to */

static const char *ir_type(char letter) {
    return letter == 'v'   ? "void"
           : letter == 'd' ? "double"
           : letter == 'f' ? "float"
           : letter == 'l' ? "i64"
           : letter < 'a'  ? "ptr"
                           : "i32";
}

static const char *kernel_calling(const char *name, const char *signature) {
    const char *loads = "", *args = "", *types = "", *result = ir_type(*signature);
    for (int i = 1; signature[i]; i++) {
        const char *type = ir_type(signature[i]), *comma = i > 1 ? ", " : "";
        loads = text("%s %%D%d = getelementptr i64, ptr %%row, i32 %d %%d%d = load %s, ptr %%D%d",
                     loads, i, i, i, type, i);
        args = text("%s%s%s %%%c%d", args, comma, type, signature[i] < 'a' ? 'D' : 'd', i);
        types = text("%s%s%s", types, comma, type);
    }
    const char *call = text("call %s @__nv_%s(%s)", result, name, args);
    if (*signature != 'v') call = text("%%r = %s store %s %%r, ptr %%row", call, result);
    return text("declare %s @__nv_%s(%s) define ptx_kernel void @k_%s(ptr %%rows) {"
                "%%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()"
                "%%row = getelementptr [8 x i64], ptr %%rows, i32 %%t %s %s ret void }\n",
                result, name, types, name, loads, call);
}

static gj_module *compile_calls(gj_context *context, const char *kernels) {
    return gj_compile(context, text("declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() %s", kernels),
                      NULL);
}

static Cell sample(char letter) {
    double real = ((double)random_bits() / (1U << 31) - 1) * (random_bits() % 2 ? 1 : 9);
    if (letter == 'd' || letter == 'D') return (Cell){.d = real / 1.0000001};
    if (letter == 'f' || letter == 'F') return (Cell){.f = (float)real};
    if (letter == 'i' || letter == 'n') return (Cell){.l = letter == 'n' ? 1 : (int)real};
    return (Cell){.l = (int64_t)((uint64_t)random_bits() << 32 | random_bits()) >>
                       random_bits() % 48};
}

/* Near a zero, and in the fast forms, CUDA bounds only the absolute error. */
static bool agree(Cell a, Cell b, char letter, int ulps) {
    if (!strchr("dDfF", letter)) return letter == 'I' ? a.i % 8 == b.i % 8 : a.l == b.l;
    bool single = letter == 'f' || letter == 'F';
    double x = single ? a.f : a.d, y = single ? b.f : b.d, ulp = single ? 0x1p-23 : 0x1p-52;
    if (ulps >= 0) return near(x, y, ulps * ulp);
    return near(x, y, 1024 * ulp) || fabs(x - y) < (single ? 1e-5 : 1e-11);
}

static void compare_devices(gj_module *modules[2], const char *name, const char *signature,
                            int ulps) {
    static Row rows[2][SAMPLES];
    if (modules[1] && lacking_capability(gj_get_kernel(modules[1], text("k_%s", name)))) return;
    memset(rows, 0, sizeof rows);
    for (int t = 0; t < SAMPLES; t++)
        for (int i = 1; signature[i]; i++) rows[0][t][i] = rows[1][t][i] = sample(signature[i]);
    for (int d = 0; d < 2 && modules[d]; d++)
        OK(RUN(gj_get_kernel(modules[d], text("k_%s", name)), BLOCKS(1, SAMPLES), INOUT(rows[d])));
    for (int t = 0; t < SAMPLES && modules[1]; t++) {
        for (int i = 0; signature[i]; i++) {
            if (agree(rows[0][t][i], rows[1][t][i], signature[i], ulps)) continue;
            printf("%s of %#lx: %#lx on the CPU, %#lx on the GPU\n", name, rows[0][t][1].l,
                   rows[0][t][i].l, rows[1][t][i].l);
            return;
        }
    }
}

static void check_group(const struct Group *group, const char *suffix) {
    char *signature = text("%s", group->signature);
    for (char *at = signature; *suffix && (at = strpbrk(at, "dD"));) *at += 'f' - 'd';
    const char *names[32], *source = "";
    size_t count = 0;
    for (char *name = strtok(text("%s", group->names), " "); name; name = strtok(NULL, " "))
        source = text("%s%s", source,
                      kernel_calling(names[count++] = text("%s%s", name, suffix), signature));
    bool has_peer = on_gpu() || on_opencl();
    gj_module *modules[2] = {compile_calls(offline("cpu"), source),
                             has_peer ? compile_calls(device(), source) : NULL};
    CHECK(modules[0] && (modules[1] || !has_peer || lacking_capability(NULL)));
    for (size_t i = 0; i < count; i++) compare_devices(modules, names[i], signature, group->ulps);
    gj_unload(modules[0]);
    gj_unload(modules[1]);
}

/* A difference is printed, which fails the test. */
TEST(libdevice_s_functions_run_on_the_cpu_and_agree_with_a_gpu) {
    if (on_gpu()) need_libdevice();
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        check_group(&groups[i], "");
        if (groups[i].pairs) check_group(&groups[i], "f");
    }
}

static Cell call_once(const char *name, const char *signature, Cell x, Cell y) {
    Row row = {{0}, x, y};
    gj_module *module = compile_calls(device(), kernel_calling(name, signature));
    note(name);
    OK(RUN(gj_get_kernel(module, NULL), ONE_THREAD, INOUT(row)));
    gj_unload(module);
    return row[0];
}

/* The values are mpmath's, at 400 digits. */
TEST(functions_that_libm_lacks_are_accurate) {
    const struct {
        const char *name;
        double x, expected;
    } cases[] = {
        {"sinpi", 1000000000.25, 0.7071067811865476},
        {"sinpi", -0.999, -0.003141587485879566},
        {"sinpi", 3, 0.0},
        {"cospi", 0.499, 0.003141587485879566},
        {"cospi", 7.5, 0.0},
        {"rsqrt", 3, 0.5773502691896257},
        {"rcbrt", 10, 0.46415888336127786},
        {"erfinv", 1e-20, 8.86226925452758e-21},
        {"erfinv", 0.5, 0.4769362762044699},
        {"erfinv", -0.999999, -3.458910737275499},
        {"erfcinv", 1e-300, 26.209469960516124},
        {"erfcinv", 1e-10, 4.572824967389486},
        {"erfcinv", 0.4, 0.5951160814499948},
        {"erfcinv", 1.9, -1.1630871536766738},
        {"erfcx", -20.3, 1.859700651326472e+179},
        {"erfcx", 3.7, 0.1474349975371851},
        {"erfcx", 8.1, 0.06913392017734316},
        {"erfcx", 10000000000.0, 5.641895835477563e-11},
        {"normcdf", -30.1, 2.4226672179857586e-199},
        {"normcdf", 1.3, 0.9031995154143897},
        {"normcdfinv", 1e-50, -14.933337534788489},
        {"normcdfinv", 0.975, 1.9599639845400538},
        {"cyl_bessel_i0", 0.5, 1.0634833707413236},
        {"cyl_bessel_i0", 700, 1.5295933476718737e+302},
        {"cyl_bessel_i1", -30, -768532038938.957},
    };
    if (on_gpu()) need_libdevice();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK(near(call_once(cases[i].name, "dd", (Cell){cases[i].x}, (Cell){0}).d,
                   cases[i].expected, on_gpu() || on_opencl() ? 8 * 0x1p-52 : 3 * 0x1p-52));
}

TEST(rounding_modes_round_their_way) {
    if (on_gpu()) need_libdevice();
    const float quotients[] = {-0x1.555556p-2F, -0x1.555554p-2F, -0x1.555556p-2F, -0x1.555554p-2F};
    const float converted[] = {0x1p62F, 0x1.fffffep61F, 0x1.fffffep61F, 0x1p62F};
    const int wholes[] = {-2, -2, -3, -2};
    for (int i = 0; i < 4; i++) {
        char mode = "nzdu"[i];
        Cell none = {0};
        CHECK(call_once(text("fdiv_r%c", mode), "fff", (Cell){.f = -1}, (Cell){.f = 3}).f ==
              quotients[i]);
        CHECK(call_once(text("ll2float_r%c", mode), "fl", (Cell){.l = (1LL << 62) - 1}, none).f ==
              converted[i]);
        CHECK(call_once(text("double2int_r%c", mode), "id", (Cell){-2.5}, none).i == wholes[i]);
    }
}
