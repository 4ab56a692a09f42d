/* `line_info`, as debuggers and profilers see it. */
#include "../test.h"

static const char *const source = "__device__ __noinline__ float cube(float x) {\n"
                                  "    return x * x * x;\n"
                                  "}\n"
                                  "__device__ float twice(float x) { return 2 * cube(x); }\n"
                                  "__global__ void k(float *x) {\n"
                                  "    x[threadIdx.x] = twice(x[threadIdx.x]);\n"
                                  "}\n";

static const char *output_of_tool(const char *tool, const char *options) {
    const char *path = write_file("lines.cu", source, strlen(source));
    shell(text("ASAN_OPTIONS=detect_leaks=0 %s %s run %s %s range:4 2>&1", tool, built("gpujit"),
               path, options));
    const char *output = take_output();
    note(output);
    return output;
}

TEST(ptx_has_lines_only_when_asked_and_stays_optimised) {
    const char *ptx = ptx_of(
        source, "sm_80", &(gj_compile_options){.name = "a \"b\" \303\251\n\\", .line_info = true});
    CHECK(strstr(ptx, ".loc\t1 2 ") && strstr(ptx, ".loc\t1 6 ") && strstr(ptx, ".file\t1 \"a "));
    CHECK(strstr(ptx, ".target sm_80\n"));
    CHECK(!strstr(ptx_of(source, "sm_80", NULL), ".loc\t"));
}

TEST(gdb_stops_at_a_kernel_s_line_and_shows_its_calls) {
    need_program("gdb");
    const char *gdb =
        "gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break lines.cu:2' -ex run -ex backtrace --args";
    if (!shell(text("gdb -nx -batch -ex run --args %s --version 2>&1 | grep -q 'exited normally'",
                    built("gpujit"))))
        skip_test("gdb cannot run the command");
    const char *output = output_of_tool(gdb, "--device cpu --line-info");
    CHECK(strstr(output, "#0  cube () at ") && strstr(output, "return x * x * x;"));
    CHECK(strstr(output, "twice () at ") && strstr(output, "lines.cu:4\n"));
    CHECK(strstr(output, "#2  k () at ") && strstr(output, "lines.cu:6\n"));
    CHECK(!strstr(output_of_tool(gdb, "--device cpu"), "cube ()"));
}

TEST(nsight_shows_a_kernel_s_source) {
    need_gpu();
    need_program("ncu");
    const char *report = scratch_path("lines");
    if (strstr(output_of_tool(
                   text("ncu --section SourceCounters --import-source yes -f -o %s", report),
                   "--line-info"),
               "ERR_NVGPUCTRPERM"))
        skip_test("no right to profile");
    CHECK(shell(text("ncu --import %s.ncu-rep --page source --print-source cuda,sass", report)));
    const char *page = take_output();
    note(page);
    CHECK(strstr(page, "return x * x * x;") && strstr(page, "FMUL"));
}
