/* Bad IR gets an error that says why, with nothing printed and the process alive. */
#include "../test.h"

#define KERNEL(body) " define ptx_kernel void @k(ptr %p, i32 %n) {" body " ret void }"

static const struct {
    const char *source, *cause, *detail;
} bad_modules[] = {
    {KERNEL("\n  %x = frob i32 1"), ":2:8: error:", "%x = frob i32 1"},
    {KERNEL("%x = add i32 %y, 1 %y = add i32 %x, 1"), "invalid IR", "dominate"},
    {KERNEL(
         "%x = add i32 %y, 1 %y = add i32 %x, 1") "!llvm.module.flags = !{!0}"
                                                  "!0 = !{i32 2, !\"Debug Info Version\", i32 3}",
     "invalid IR", "dominate"},
    {"define i32 @f() { ret i32 1 }" KERNEL("call void @f()"), "f is called as `void ()`",
     "i32 ()"},
    {"declare i32 @vprintf(ptr, ptr)" KERNEL("call void @vprintf(ptr %p, ptr %p)"),
     "vprintf is called as", "i32 (ptr, ptr)"},
    {"declare i32 @gpu_report_oom(i64)" KERNEL("call i32 @gpu_report_oom(i64 1)"),
     "declared as `i32 (i64)`", "void (i64)"},
    {"declare [8 x <2 x half>] @llvm.nvvm.wmma.m16n16k16.load.a.row.stride.f16.p0(ptr, i32)" KERNEL(
         "call [8 x <2 x half>] @llvm.nvvm.wmma.m16n16k16.load.a.row.stride.f16.p0(ptr %p, i32 16)"),
     "[8 x <2 x half>] (ptr, i32)", "{ <2 x half>, <2 x half>,"},
    {"declare i64 @llvm.nvvm.read.ptx.sreg.tid.x()" KERNEL(
         "call i64 @llvm.nvvm.read.ptx.sreg.tid.x()"),
     "`i64 ()`", "`i32 ()`"},
    {"declare void @llvm.nvvm.abs.i()" KERNEL("call void @llvm.nvvm.abs.i()"), "`void ()`",
     "i32 (i32)"},
    {"declare float @llvm.sin.f32(i32)" KERNEL("call float @llvm.sin.f32(i32 1)"), "`float (i32)`",
     "`float (float)`"},
    {"declare void @llvm.nvvm.invented()" KERNEL("call void @llvm.nvvm.invented()"), "no intrinsic",
     "llvm.nvvm.invented"},
    {"declare void @llvm.x86.sse2.pause()" KERNEL("call void @llvm.x86.sse2.pause()"),
     "llvm.x86.sse2.pause", "GPU"},
    {KERNEL("call void inttoptr (i64 140737488355328 to ptr)()"), "constant address",
     "140737488355328"},
    {"declare void @_Z6absenti(i32)" KERNEL("call void @_Z6absenti(i32 1)"), "undefined function",
     "absent (_Z6absenti)"},
    {"@v = external global i32" KERNEL("store i32 1, ptr @v"), "undefined variable v", "in k"},
    {"@s = addrspace(3) global i32 undef" KERNEL(
         "%g = addrspacecast ptr addrspace(3) @s to ptr addrspace(1) store i32 1, ptr addrspace(1) %g"),
     "illegal address space cast", "addrspace(3) to addrspace(1)"},
    {KERNEL("%x = load fp128, ptr %p %y = fmul fp128 %x, %x store fp128 %y, ptr %p"), "fp128",
     "GPU"},
    {KERNEL("%x = alloca i32, i32 %n store ptr %x, ptr %p"), "local array", "constant"},
    {"define ptx_kernel i32 @k() { ret i32 0 }", "must return void", "in k"},
    {"define void @k() { ret void } !nvvm.annotations = !{!0} !0 = !{ptr @k, i32 1}",
     "nvvm.annotations", "pairs"},
    {"target triple = \"x86_64-pc-linux-gnu\"" KERNEL(""), "x86_64", "--cuda-device-only"},
};

TEST(bad_ir_is_refused_with_its_cause) {
    for (size_t i = 0; i < COUNT_OF(bad_modules); i++) {
        note(bad_modules[i].source);
        REFUSED(gj_compile(device(), bad_modules[i].source, NULL), GJ_ERROR_COMPILE,
                bad_modules[i].cause, bad_modules[i].detail);
    }
    CHECK(compile(KERNEL(""), NULL));
}

TEST(all_problems_come_in_one_message_with_their_call_chains) {
    REFUSED(gj_compile_file(device(), "tests/kernels/undefined.ll", NULL), GJ_ERROR_COMPILE,
            "undefined.cu:6:", "undefined function missing", "in inner at", "called from outer at",
            "called from kernel at", "undefined.cu:10:", "undefined function also_missing");
    CHECK(gj_last_error()->frame_count == 3 && gj_last_error()->frames[0].line == 6);
}

TEST(an_intrinsic_that_is_too_new_names_its_sm) {
    const char *source = "declare i32 @llvm.nvvm.redux.sync.add(i32, i32)" KERNEL(
        "%x = call i32 @llvm.nvvm.redux.sync.add(i32 %n, i32 -1) store i32 %x, ptr %p");
    REFUSED(gj_compile(offline("sm_75"), source, NULL), GJ_ERROR_COMPILE,
            "redux.sync.add needs sm_80", "target is sm_75", "in k");
    CHECK(strstr(ptx_of(source, "sm_80", NULL), "redux.sync.add"));
}

TEST(printf_with_33_arguments_is_refused) {
    const char *arguments = "";
    for (int i = 0; i < 33; i++) arguments = text("%s, i32 %d", arguments, i);
    const char *source = text("declare i32 @printf(ptr, ...) define ptx_kernel void @k(ptr %%p) {"
                              "call i32 (ptr, ...) @printf(ptr %%p%s) ret void }",
                              arguments);
    REFUSED(gj_compile(device(), source, NULL), GJ_ERROR_COMPILE, "at most 32", "not 33");
}

TEST(what_llvm_diagnoses_is_an_error) {
    const char *source =
        KERNEL("%x = call i32 asm \"mov.u32 $0, 1;\", \"=w\"() store i32 %x, ptr %p");
    REFUSED(gj_compile(offline("sm_80"), source, NULL), GJ_ERROR_COMPILE, "LLVM", "constraint");
}

/* The abandoned LLVM context is a known leak. */
extern void __lsan_do_leak_check(void) __attribute__((weak));

TEST_ALONE(what_llvm_finds_fatal_is_an_error) {
    if (__lsan_do_leak_check) __lsan_do_leak_check(); /* now, in place of at exit */
    const char *source = "declare i32 @llvm.read_register.i32(metadata) !0 = !{!\"sp\"}" KERNEL(
        "%x = call i32 @llvm.read_register.i32(metadata !0) store i32 %x, ptr %p");
    for (int i = 0; i < 2; i++)
        REFUSED(gj_compile(offline("sm_80"), source, NULL), GJ_ERROR_COMPILE, "LLVM");
    CHECK(strstr(ptx_of(KERNEL(""), "sm_80", NULL), ".entry k"));
}

TEST(the_assembler_s_log_comes_with_the_ptx_line) {
    need_gpu();
    REFUSED(gj_compile(device(), KERNEL("call void asm sideeffect \"frobnicate.b32 7;\", \"\"()"),
                       NULL),
            GJ_ERROR_COMPILE, "assembler", ", line ", "frobnicate.b32 7;");
}

TEST(every_truncation_of_a_module_is_handled) {
    size_t length = 0, refused = 0;
    const char *source = slurp("tests/kernels/names.ll", &length);
    for (size_t cut = 400; cut < length - 1; cut += 97) {
        gj_module *module = gj_compile(device(), source, &(gj_compile_options){.length = cut});
        CHECK(module || gj_last_error()->status == GJ_ERROR_COMPILE);
        refused += !module;
        gj_unload(module);
    }
    CHECK(refused > 10);
}
