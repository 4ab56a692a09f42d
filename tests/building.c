/* The two files build as users build them, and our tables agree with the real headers. */
#include "test.h"

#include <glob.h>
#include <unistd.h>

static const char *build_with(const char *compiler) {
    need_program(compiler);
    const char *object = scratch_path(text("%s.o", compiler));
    if (access(object, F_OK) != 0)
        CHECK(shell(text("%s -std=c99 -pedantic -Wall -Wextra -Werror -c gpujit.c -o %s", compiler,
                         object)));
    return object;
}

TEST(building_with_clang) { build_with("clang"); }

TEST_BESIDE(building_exports_only_gj_names) {
    CHECK(shell(text("nm -g --defined-only %s", build_with("gcc"))));
    char *symbols = text("%s", take_output());
    CHECK(strstr(symbols, " gj_launch\n"));
    for (char *line = strtok(symbols, "\n"); line; line = strtok(NULL, "\n"))
        CHECK(strstr(line, " T gj_"));
}

TEST(building_from_cxx) {
    need_program("g++");
    const char *program = scratch_path("from_cxx");
    CHECK(shell(
        text("g++ -std=c++11 -pedantic -Wall -Wextra -Werror tests/headers/from_cxx.cpp %s -o %s "
             "-ldl -lpthread && %s",
             built("gpujit.o"), program, program)));
}

/* What the command prints, when it is built with the switches. */
static const char *without(const char *switches, const char *device_name, const char *file) {
    const char *program = scratch_path(text("without%zu", strlen(switches)));
    if (access(program, F_OK) != 0)
        CHECK(shell(text(
            "cc -std=c99 -Wall -Wextra -Werror %s -I. cli/*.c cli/cc/*.c gpujit.c -ldl -lpthread -lm -o %s",
            switches, program)));
    shell(text("%s compile --device %s %s --emit asm 2>&1", program, device_name, file));
    return take_output();
}

TEST_BESIDE(building_without_the_optional_parts) {
    const char *neither =
        "-DGJ_WITHOUT_FRONT -DGJ_WITHOUT_CPU -DGJ_WITHOUT_OPENCL -DGJ_WITHOUT_GRADIENT";
    CHECK(strstr(without(neither, "sm_90", "examples/template.ll --gradient x"),
                 "built with GJ_WITHOUT_GRADIENT"));
    CHECK(strstr(without(neither, "sm_90", "examples/template.ll"), ".entry"));
    CHECK(strstr(without(neither, "sm_90", "examples/matmul.cu"), "built with GJ_WITHOUT_FRONT"));
    CHECK(strstr(without(neither, "cpu", "examples/template.ll"), "built with GJ_WITHOUT_CPU"));
    CHECK(
        strstr(without(neither, "opencl", "examples/template.ll"), "built with GJ_WITHOUT_OPENCL"));
    CHECK(strstr(without("-DGJ_WITHOUT_CPU", "sm_90", "examples/matmul.cu"), ".entry"));
    CHECK(strstr(without("-DGJ_WITHOUT_CPU", "spirv", "examples/template.ll"), "__kernel"));
    CHECK(strstr(without("-DGJ_WITHOUT_FRONT -DGJ_WITHOUT_OPENCL", "cpu", "examples/template.ll"),
                 "run."));
}

static void compile_against(const char *file, const char *pattern, const char *header) {
    glob_t found;
    if (glob(text("%s/%s", pattern, header), GLOB_BRACE, NULL, &found))
        skip_test(text("no %s", header));
    bool agree = true;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        agree &= shell(
            text("cc -fsyntax-only -Wall -Werror -Wno-deprecated-declarations -isystem %.*s %s",
                 (int)(strlen(path) - strlen(header)), path, file));
    }
    globfree(&found);
    CHECK(agree);
}

TEST(building_against_llvm_s_headers) {
    compile_against("tests/headers/llvm.c", "/usr/lib/llvm-{1[5-9],2[0-2]}/include",
                    "llvm-c/Core.h");
}

TEST(building_against_opencl_s_headers) {
    compile_against("tests/headers/opencl.c", "/usr/include", "CL/cl.h");
}

TEST(building_against_cuda_s_header) {
    const char *home = getenv("CUDA_HOME");
    compile_against("tests/headers/cuda.c", text("%s/include", home ? home : "/usr/local/cuda"),
                    "cuda.h");
}
