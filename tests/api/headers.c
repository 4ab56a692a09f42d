/* Headers that are given in memory. */
#include "../test.h"

static int value_from(gj_context *gj, const char *source, const gj_header *headers) {
    int x = 0;
    gj_compile_options options = {.name = scratch_path("main.cu"), .headers = headers};
    OK(RUN(gj_get_kernel(gj_compile(gj, source, &options), "k<1>"), ONE_THREAD, OUT(x)));
    return x;
}

TEST(headers_in_memory_come_first_and_are_in_the_cache_s_key) {
    const char *source =
        "#include \"lib/outer.h\"\n#include <lib/outer.h>\n#include \"both.h\"\n"
        "#if __has_include(<lib/inner.h>)\ntemplate <int N> __global__ void k(int *x) { *x = N * inner() + BOTH; }\n#endif";
    gj_header headers[] = {{"lib/outer.h", "#pragma once\n#include \"inner.h\""},
                           {"lib/inner.h", "\xEF\xBB\xBF__device__ int inner() { return 10; }\r\n"},
                           {"both.h", "#define BOTH 2"},
                           {NULL, NULL}};
    gj_context *gj = gj_open(&(gj_options){.cache_dir = scratch_path("headers")});
    write_file("both.h", "#define BOTH 5", strlen("#define BOTH 5"));
    CHECK(value_from(gj, source, headers) == 12);
    headers[2].text = "#define BOTH 3";
    CHECK(value_from(gj, source, headers) == 13);
    headers[2].name = NULL;
    CHECK(value_from(gj, source, headers) == 15);
    OK(gj_close(gj));
}

TEST(headers_in_memory_are_named_in_errors_and_traces) {
    const char *source = "#include <get.h>\n__global__ void k(int *x) { *x = get(x); }";
    gj_header headers[] = {{"get.h", "\n__device__ int get(int *x) { return x[1]; }"},
                           {NULL, NULL}};
    gj_compile_options options = {.headers = headers};
    FAILS(
        RUN(gj_get_kernel(gj_compile(device(), source, &options), "k"), ONE_THREAD, OUT((int){0})),
        GJ_ERROR_EXCEPTION, "get.h:2:", "return x[1];");
    headers[0].text = "__device__ int get(int *x) { return y; }";
    REFUSED(gj_compile(device(), source, &options), GJ_ERROR_COMPILE, "get.h:1:");
    headers[0].text = NULL;
    REFUSED(gj_compile(device(), source, &options), GJ_ERROR_USAGE, "get.h is NULL");
}
