/* The PTX that comes out, for targets that need no GPU. */
#include "../test.h"

static const char *const empty_kernel = "define ptx_kernel void @k() { ret void }";

TEST(an_unknown_sm_gets_the_newest_known_one_below_it) {
    CHECK(strstr(ptx_of(empty_kernel, "sm_85", NULL), ".target sm_80"));
    int version = llvm_version();
    const char *newest = version < 16   ? "sm_86"
                         : version < 20 ? "sm_90"
                         : version < 21 ? "sm_120"
                                        : "sm_121";
    CHECK(strstr(ptx_of(empty_kernel, "sm_990", NULL), text(".target %s", newest)));
}

TEST(a_shuffle_compiles_for_sm_60) {
    CHECK(strstr(ptx_of("declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32)"
                        "define ptx_kernel void @k(ptr %p, i32 %x) {"
                        "%y = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 0, i32 31)"
                        "store i32 %y, ptr %p ret void }",
                        "sm_60", NULL),
                 "shfl.sync.idx"));
}

TEST(memory_orderings_become_fences) {
    const struct {
        const char *access, *instruction;
        bool before, after;
    } cases[] = {
        {"load atomic i32, ptr %p acquire, align 4", "global", false, true},
        {"store atomic i32 1, ptr %p release, align 4", "st.", true, false},
        {"store atomic i32 1, ptr %p seq_cst, align 4", "st.", true, true},
        {"atomicrmw add ptr %p, i32 2 acq_rel", "atom.", true, true},
        {"atomicrmw add ptr %p, i32 2 monotonic", "atom.", false, false},
        {"cmpxchg ptr %p, i32 0, i32 1 acquire acquire", "atom.", false, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases) * 2; i++) {
        const char *access = cases[i / 2].access;
        note(access);
        const char *use = *access == 'l' ? "%x = " : "";
        const char *keep = *use ? "call void asm sideeffect \"// $0\", \"r\"(i32 %x)" : "";
        const char *ptx = ptx_of(
            text("define ptx_kernel void @k(ptr %%p) { %s%s %s ret void }", use, access, keep),
            i % 2 ? "sm_60" : "sm_90", NULL);
        const char *body = strstr(ptx, "cvta.to.global") + 14,
                   *at = strstr(body, cases[i / 2].instruction);
        const char *fence = strstr(body, "membar.sys");
        CHECK(at && (fence && fence < at) == cases[i / 2].before);
        CHECK((strstr(at, "membar.sys") != NULL) == cases[i / 2].after);
    }
}

TEST(a_barrier_between_two_branches_is_not_cloned) {
    const char *ptx =
        ptx_of("declare void @llvm.nvvm.barrier0() declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()"
               "define void @sync() noinline { call void @llvm.nvvm.barrier0() ret void }"
               "define ptx_kernel void @k(ptr %p) {"
               "  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x() %c = icmp eq i32 %t, 0"
               "  br i1 %c, label %a, label %b\n"
               "a: store volatile i32 1, ptr %p br label %b\n"
               "b: call void @sync() br i1 %c, label %d, label %e\n"
               "d: store volatile i32 2, ptr %p br label %e\n"
               "e: ret void }",
               "sm_80", NULL);
    const char *call = strstr(ptx, "call.uni");
    CHECK(call && !strstr(call + 1, "call.uni"));
}

TEST(precision_is_nvcc_s_unless_fast_math_is_set) {
    need_libdevice();
    const char *source =
        "declare float @__nv_sqrtf(float) declare float @__nv_hypotf(float, float)"
        "declare float @llvm.sin.f32(float)"
        "define ptx_kernel void @k(ptr %p, float %a, float %b) {"
        "%r = call float @__nv_sqrtf(float %a) %q = fdiv float %r, %b "
        "%h = call float @__nv_hypotf(float %q, float %b)"
        "%s = call float @llvm.sin.f32(float %h) store float %s, ptr %p ret void }";
    const char *exact = ptx_of(source, "sm_80", NULL);
    CHECK(strstr(exact, "sqrt.rn.f32") && strstr(exact, "div.rn.f32") && !strstr(exact, ".approx"));
    const char *fast = ptx_of(source, "sm_80", &(gj_compile_options){.fast_math = true});
    CHECK(strstr(fast, "sqrt.approx.ftz") && strstr(fast, "div.approx.ftz") &&
          strstr(fast, "sin.approx"));
}

TEST(the_fast_tanh_is_one_instruction_where_there_is_one) {
    const char *source = "__global__ void k(float *x) { *x = __tanhf(*x); }";
    need_libdevice();
    CHECK(strstr(ptx_of(source, "sm_75", NULL), "tanh.approx.f32"));
    CHECK(!strstr(ptx_of(source, "sm_70", NULL), "tanh.approx.f32"));
}

TEST(the_offline_device_runs_nothing) {
    gj_kernel *kernel = gj_get_kernel(gj_compile(offline("sm_90"), empty_kernel, NULL), "k");
    CHECK(strcmp(gj_device_name(offline("sm_90")), "sm_90") == 0);
    FAILS(gj_launch(kernel, ONE_THREAD, NULL, 0), GJ_ERROR_UNAVAILABLE, "only compiles");
    REFUSED(gj_alloc(offline("sm_90"), 4), GJ_ERROR_UNAVAILABLE, "only compiles");
    OK(gj_sync(offline("sm_90")));
}

TEST(a_conversion_keeps_its_rounding_to_zero) {
    CHECK(strstr(
        ptx_of("declare float @llvm.nvvm.i2f.rz(i32) define ptx_kernel void @k(ptr %p, i32 %x) {"
               "%y = call float @llvm.nvvm.i2f.rz(i32 %x) store float %y, ptr %p ret void }",
               "sm_80", NULL),
        "cvt.rz.f32.s32"));
}

TEST(a_narrow_store_takes_the_bits_of_a_float_not_its_value) {
    gj_kernel *kernel = kernel_of(
        "__global__ void k(char *out, float x) {\n"
        "    struct __attribute__((packed)) { float f; double d; half h; } all = {x + x, x * 3., (half)x + (half)x};\n"
        "    memcpy(out + 17, &all, sizeof all);\n"
        "    *(int *)out = __double_as_longlong(x * 5.), *(short *)(out + 4) = __float_as_int(x * 7);\n"
        "    out[8] = __half_as_short((half)x * (half)x), out[9] = __float_as_int(x * x); }");
    char out[32], expected[32] = {0}; /* these values end with zero bits */
    const char *pieces[] = {(char *)&(float){32}, (char *)&(double){48},
                            (char *)&(uint16_t){0x5000}};
    memcpy(expected + 17, pieces[0], 4), memcpy(expected + 21, pieces[1], 8),
        memcpy(expected + 29, pieces[2], 2);
    OK(RUN(kernel, ONE_THREAD, OUT(out), gj_float(16)));
    CHECK(!memcmp(out, expected, sizeof out));
}

TEST(atomics_have_their_scopes) {
    const char *const uses[] = {"atomicAdd%s(p, 1)", "atomicCAS%s(p, 1, 2)", "atomicInc%s(p, 9)",
                                "atomicMax%s(p, 3)", "atomicAdd%s((float *)p, 1)"};
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        const char *source = text("__global__ void k(unsigned *p) { p[1] = %s; }", uses[i]);
        note(source);
        const char *plain = ptx_of(text(source, ""), "sm_80", NULL);
        CHECK(strstr(plain, "atom.") && !strstr(plain, ".sys") && !strstr(plain, ".cta."));
        CHECK(strstr(ptx_of(text(source, "_block"), "sm_80", NULL), "atom.cta."));
        CHECK(strstr(ptx_of(text(source, "_system"), "sm_80", NULL), "atom.sys."));
    }
}

TEST(cache_hints_have_their_operators) {
    const char *source =
        "__global__ void k(float4 *x, double *y, char *z) { int i = threadIdx.x;"
        "  __stcs(x + 1, __ldcg(x + i)), __stwt(y + 1, __ldca(y + i)), __stcg(z + 1, __ldlu(z + i)); }";
    const char *const expected[] = {"ld.global.cg.v4", "st.global.cs.v4", "ld.global.ca.",
                                    "st.global.wt.",   "ld.global.lu.",   "st.global.cg."};
    const char *ptx = ptx_of(source, "sm_80", NULL);
    for (size_t i = 0; i < COUNT_OF(expected); i++) CHECK(strstr(ptx, expected[i]));
    float x[8] = {1, 2, 3, 4};
    double y[2] = {5.5};
    signed char z[2] = {-6};
    OK(RUN(kernel_of(source), ONE_THREAD, INOUT(x), INOUT(y), INOUT(z)));
    CHECK(x[4] == 1 && x[7] == 4 && y[1] == 5.5 && z[1] == -6);
    FAILS(RUN(kernel_of(source), BLOCKS(1, 3), INOUT(x), INOUT(y), INOUT(z)), GJ_ERROR_EXCEPTION,
          "read of x[2]");
}

TEST(a_store_in_inline_ptx_is_left_as_written) {
    const char *ptx = ptx_of(
        "__global__ void k(unsigned *p, unsigned v, unsigned long long policy) {"
        "  asm volatile(\"st.global.L2::cache_hint.b32 [%0], %1, %2;\" :: \"l\"(p), \"r\"(v), \"l\"(policy)); }",
        "sm_80", NULL);
    const char *body = strrchr(ptx, '$'); /* after the look at whether the launch was stopped */
    CHECK(body && strstr(body, "L2::cache_hint.b32") && !strstr(body, "and.b") &&
          !strstr(body, "cvt.u"));
}

TEST(cuda_arch_is_that_of_the_target) {
    const char *const names[] = {"sm_75", "sm_89", "sm_90", "sm_100", "sm_120", "sm_990"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *ptx =
            ptx_of("__global__ void k(int *p) { *p = 70000 + __CUDA_ARCH__; }", names[i], NULL);
        long sm = strtol(strstr(ptx, ".target sm_") + strlen(".target sm_"), NULL, 10);
        CHECK(strstr(ptx, text(" %ld;", 70000 + 10 * sm)));
    }
}

TEST(an_instruction_of_one_gpu_gets_that_gpu_s_target) {
    if (llvm_version() < 20) skip_test("this LLVM has no sm_100");
    const char *source =
        "__global__ void k(float *x, unsigned short *y) {"
        "  asm(\"{ .reg .b8 t; cvt.rn.satfinite.e2m1x2.f32 t, %1, %2; cvt.u16.u8 %0, t; }\""
        "      : \"=h\"(*y) : \"f\"(x[0]), \"f\"(x[1])); }";
    CHECK(strstr(ptx_of(source, "sm_100", NULL), ".target sm_100a"));
    CHECK(strstr(ptx_of(source, "sm_120", NULL), ".target sm_120a"));
}

/* Each of these is wrong on a GPU if LLVM's back end and the assembler have their way. */
TEST(signs_survive_masks_and_the_negation_of_the_lowest_short) {
    const char *source =
        "__global__ void k(int *x, short *s) { int high = x[0] & 0xFFFF0000; x[1] = high, x[2] = high >> 16;"
        "  short negated = -s[0], absolute = abs(s[1]); s[2] = negated, s[3] = absolute; x[3] = negated < 0, x[4] = absolute; }";
    int x[5] = {-65536 * 3 + 5};
    short s[4] = {INT16_MIN, INT16_MIN};
    OK(RUN(kernel_of(source), ONE_THREAD, INOUT(x), INOUT(s)));
    CHECK(x[2] == -3 && x[3] == 1 && x[4] == INT16_MIN);
    const char *ptx = ptx_of(source, "sm_90", NULL);
    CHECK(!strstr(ptx, "neg.s16") && !strstr(ptx, "abs.s16") && !strstr(ptx, "bfe.u32"));
}
