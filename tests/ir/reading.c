/* The forms in which IR arrives, and the names by which kernels are found. */
#include "../test.h"

static int result_of(gj_kernel *kernel) {
    int out = 0;
    CHECK(kernel);
    OK(RUN(kernel, ONE_THREAD, OUT(out)));
    return out;
}

TEST(typed_pointers_and_annotations) {
    CHECK(result_of(kernel_of("define void @k(i32* %out) { store i32 4, i32* %out ret void }"
                              "!nvvm.annotations = !{!0}"
                              "!0 = !{void (i32*)* @k, !\"kernel\", i32 1}")) == 4);
}

TEST(bitcode_is_read) {
    gj_compile_options options = {0};
    const char *bitcode = slurp("tests/kernels/names.bc", &options.length);
    REFUSED(gj_compile(device(), bitcode, NULL), GJ_ERROR_USAGE, "bitcode needs a length");
    REFUSED(gj_compile(device(), bitcode, &(gj_compile_options){.length = 64}), GJ_ERROR_COMPILE,
            "cannot read this bitcode");
    CHECK(result_of(gj_get_kernel(compile(bitcode, &options), "unique")) == 2);
}

TEST(a_length_ends_the_source) {
    const char *source = "\xEF\xBB\xBF"
                         "define ptx_kernel void @k() {\r\nret void }garbage";
    CHECK(gj_get_kernel(compile(source, &(gj_compile_options){.length = strlen(source) - 7}), "k"));
}

TEST(mangled_kernels_are_found_by_plain_name) {
    gj_module *module = gj_compile_file(device(), "tests/kernels/names.ll", NULL);
    REFUSED(gj_get_kernel(module, "scale"), GJ_ERROR_USAGE, "ambiguous", "blas::scale",
            "image::scale");
    REFUSED(gj_get_kernel(module, "cale"), GJ_ERROR_USAGE, "no kernel named cale", "twin_a");
    REFUSED(gj_get_kernel(module, NULL), GJ_ERROR_USAGE, "a name is needed");
    CHECK(result_of(gj_get_kernel(module, "blas::scale")) == 1);
    CHECK(result_of(gj_get_kernel(module, "unique")) == 2);
    CHECK(result_of(gj_get_kernel(module, "_ZN5image5scaleEPi")) == 3);
    CHECK(result_of(gj_get_kernel(module, "constant")) == 4);
}

TEST(two_kernels_with_one_body_both_launch) {
    CHECK(result_of(kernel_in("names", "twin_a")) == 5);
    CHECK(result_of(kernel_in("names", "twin_b")) == 5);
}

TEST(any_name_can_be_a_kernel) {
    const char *const names[] = {"a.b", "größe", "%s %n", "malloc", "1st", "gj.report", "_"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        note(names[i]);
        gj_module *module = compile(text("@\"v %s\" = addrspace(1) global i32 6 "
                                         "define ptx_kernel void @\"%s\"(ptr %%out) {"
                                         "%%v = load i32, ptr addrspace(1) @\"v %s\""
                                         "store i32 %%v, ptr %%out ret void }",
                                         names[i], names[i], names[i]),
                                    NULL);
        CHECK(gj_get_kernel(module, names[i]));
        CHECK(result_of(gj_get_kernel(module, names[i])) == 6);
    }
}

TEST(an_alias_is_another_name_for_a_kernel) {
    gj_module *module = compile(
        "@public = alias void (ptr), ptr @hidden "
        "define private ptx_kernel void @hidden(ptr %out) { store i32 8, ptr %out ret void }",
        NULL);
    CHECK(gj_get_kernel(module, NULL));
    CHECK(result_of(gj_get_kernel(module, "public")) == 8);
}

TEST(every_stage_can_be_dumped) {
    gj_module *module = gj_compile_file(offline("sm_80"), "tests/kernels/names.ll", NULL);
    CHECK(strstr(gj_dump(module, GJ_STAGE_IR), "@_ZN4blas6uniqueEPi(ptr"));
    CHECK(strstr(gj_dump(module, GJ_STAGE_OPTIMIZED_IR), "ptx_kernel void @_ZN4blas6uniqueEPi("));
    CHECK(strstr(gj_dump(module, GJ_STAGE_ASSEMBLY), ".entry _ZN4blas6uniqueEPi("));
    CHECK(gj_dump(module, GJ_STAGE_IR) == gj_dump(module, GJ_STAGE_IR));
    REFUSED(gj_dump(module, (gj_stage)9), GJ_ERROR_USAGE, "no stage 9");
    CHECK(*gj_warnings(module) == 0);
}

TEST(a_missing_file_is_named) {
    REFUSED(gj_compile_file(device(), "no/such %s.ll", NULL), GJ_ERROR_USAGE, "no/such %s.ll");
    REFUSED(gj_compile_file(device(), "tests", NULL), GJ_ERROR_USAGE, "cannot read tests");
    REFUSED(gj_compile(device(), NULL, NULL), GJ_ERROR_USAGE, "NULL");
}

TEST(invalid_debug_information_is_a_warning) {
    gj_module *module =
        compile("define ptx_kernel void @k() !dbg !1 { ret void }"
                "!llvm.module.flags = !{!0} !0 = !{i32 2, !\"Debug Info Version\", i32 3}"
                "!1 = distinct !DISubprogram(name: \"k\", spFlags: DISPFlagDefinition)",
                NULL);
    CHECK(strstr(gj_warnings(module), "invalid debug information"));
}
