/* Valid IR of which some LLVM makes wrong PTX, or none. */
#include "../test.h"

/* The body makes the i64 %r from the i64 %x. */
static long long result_of(const char *before, const char *body, long long x) {
    long long out = 0;
    note(body);
    OK(RUN(kernel_of(text("%s\ndefine ptx_kernel void @k(ptr %%out, i64 %%x) { %s\n"
                          "store i64 %%r, ptr %%out ret void }",
                          before, body)),
           ONE_THREAD, OUT(out), gj_int(x)));
    return out;
}

TEST(a_struct_argument_keeps_the_bytes_in_its_gaps) {
    CHECK(result_of("define i64 @f(ptr byval({i8, i32}) align 8 %u, i64 %i) noinline {"
                    "  %j = and i64 %i, 3 %a = getelementptr i8, ptr %u, i64 4"
                    "  %b = getelementptr i8, ptr %a, i64 %j store i8 1, ptr %b"
                    "  %w = load i64, ptr %u ret i64 %w }",
                    "%u = alloca {i8, i32}, align 8 store i64 %x, ptr %u"
                    "  %r = call i64 @f(ptr byval({i8, i32}) align 8 %u, i64 %x)",
                    0x12345670) == 0x112345670);
}

TEST(variables_may_have_any_width) {
    CHECK(result_of("@g = addrspace(1) global i2 -1 @h = addrspace(1) global i33 -1"
                    "  @s = addrspace(1) global {i3, i20} {i3 5, i20 70000}",
                    "%a = load i2, ptr addrspace(1) @g %b = load i33, ptr addrspace(1) @h"
                    "  %p = getelementptr {i3, i20}, ptr addrspace(1) @s, i32 0, i32 1"
                    "  %c = load i20, ptr addrspace(1) %p"
                    "  %d = zext i2 %a to i64 %e = zext i33 %b to i64 %f = zext i20 %c to i64"
                    "  %t = add i64 %d, %e %r = add i64 %t, %f",
                    0) == 3 + 0x1FFFFFFFF + 70000);
}

TEST(a_shift_into_the_sign_keeps_the_sign) {
    CHECK(result_of("define i64 @f(i32 %x) noinline {"
                    "  %s = shl nsw i32 %x, 31 %e = sext i32 %s to i64 ret i64 %e }",
                    "%n = trunc i64 %x to i32 %r = call i64 @f(i32 %n)", -1) == INT32_MIN);
}

TEST(half_an_address_is_refused_as_an_initial_value) {
    REFUSED(
        gj_compile(
            offline("sm_90"),
            "@g = addrspace(1) global i32 0"
            "@s = addrspace(1) global {i32, i32} {i32 ptrtoint (ptr addrspace(1) @g to i32), i32 77}"
            "define ptx_kernel void @k() { ret void }",
            NULL),
        GJ_ERROR_COMPILE, "initial value of s");
}

TEST(wide_integers_divide_and_convert) {
    const char *const wide = "%a = sext i64 %x to i128 %b = shl i128 %a, 90 "
                             "%c = add i128 %a, 75557863725914323419136 "; /* 2^76 */
    for (long long x = -7; x <= 7; x += 14) {
        __int128 b = x * ((__int128)1 << 90), c = x + ((__int128)1 << 76);
        const struct {
            const char *steps;
            __int128 expected;
        } cases[] = {
            {"%w = sdiv i128 %b, %c", b / c},
            {"%w = srem i128 %b, %c", b % c},
            {"%w = udiv i128 %b, %c", (__int128)((unsigned __int128)b / (unsigned __int128)c)},
            {"%w = urem i128 %b, %c", (__int128)((unsigned __int128)b % (unsigned __int128)c)},
            {"%f = sitofp i128 %b to double %g = fdiv double %f, 3.0e12 %w = fptosi double %g to i128",
             (__int128)((double)b / 3e12)},
            {"%f = uitofp i128 %c to float %v = fptoui float %f to i128 %w = lshr i128 %v, 70",
             64}};
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            CHECK(result_of("", text("%s%s %%r = trunc i128 %%w to i64", wide, cases[i].steps),
                            x) == (long long)cases[i].expected);
    }
}

static const char *const clustered =
    "define ptx_kernel void @k(ptr %y) \"nvvm.cluster_dim\"=\"4,1,1\" {"
    "  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()"
    "  %rank = call i32 asm \"mov.u32 $0, %cluster_ctarank;\", \"=r\"()"
    "  %at = getelementptr i32, ptr %y, i32 %block store i32 %rank, ptr %at ret void }"
    "declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()";

TEST(clusters_are_required_or_refused) {
    REFUSED(gj_compile(offline("sm_80"), clustered, NULL), GJ_ERROR_COMPILE, "need sm_90");
    if (llvm_version() < 16) skip_test("this LLVM has no sm_90");
    CHECK(strstr(ptx_of(clustered, "sm_90", NULL), ".reqnctapercluster 4, 1, 1"));
    if (!on_gpu() || gj_describe_device(device())->sm < 90) return;
    int ranks[8] = {0};
    gj_kernel *kernel = kernel_of(clustered);
    OK(RUN(kernel, BLOCKS(8, 1), OUT(ranks)));
    for (int i = 0; i < 8; i++) CHECK(ranks[i] == i % 4);
    FAILS(RUN(kernel, BLOCKS(6, 1), OUT(ranks)), GJ_ERROR_USAGE, "cluster");
}
