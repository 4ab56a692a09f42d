/* `gpujit cc` and `gpujit exec`, on the programs in programs/. */
#include "../test.h"

#include <sys/wait.h>
#include <unistd.h>

static const char *output;

/* In the scratch folder, where $programs is the other. Gives the exit status. */
static int run_line(const char *line) {
    need_program("c++");
    int status = system(text(
        "programs=$PWD/tests/cli/programs; PATH=%s:$PATH; cd %s; export ASAN_OPTIONS=detect_leaks=0; { %s; } 2>&1",
        realpath(text("%s.", built("")), scratch(4096)), scratch_path(""), line));
    output = take_output();
    note(text("%s\n%s", line, output));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void write_text(const char *name, const char *contents) {
    write_file(name, contents, strlen(contents));
}

static void check_program(const char *name) {
    if (on_opencl()) skip_test("OpenCL lacks function pointers, recursion and textures");
    CHECK(!run_line(text("gpujit exec -O2 $programs/%s.cu", name)) && !strcmp(output, "done\n"));
    if (on_gpu() && shell("command -v nvcc >/dev/null"))
        CHECK(!run_line(text("nvcc -w -arch=native $programs/%s.cu -o theirs && ./theirs", name)) &&
              !strcmp(output, "done\n"));
}

TEST(a_program_declares_and_launches_kernels_as_under_nvcc) { check_program("language"); }
TEST(a_program_has_memory_streams_and_events_as_under_nvcc) { check_program("runtime"); }
TEST(a_program_has_textures_as_under_nvcc) { check_program("textures"); }

TEST(a_program_s_host_code_may_go_to_clang) {
    need_program("clang++");
    if (on_opencl() || getenv("CXX") || under_qemu())
        skip_test("another compiler or device was chosen");
    CHECK(!run_line("CXX='clang++ -w' gpujit exec $programs/language.cu") &&
          !strcmp(output, "done\n"));
}

/* Every test shares the scratch folder, and make would take what another built. */
#define IN_FRESH_PARTS "cd $(mktemp -d -p .) && cp -R $programs . && cd programs/parts && "

TEST(a_program_of_several_files_builds_with_its_makefile) {
    CHECK(!run_line(IN_FRESH_PARTS
                    "MAKEFLAGS= make -s NVCC='gpujit cc' && rm *.cu *.cuh && ./program"));
    CHECK(!strcmp(output, "done\n"));
}

TEST(a_makefile_may_take_the_runtime_s_folder_for_a_toolkit) {
    CHECK(!run_line(
        "toolkit=$(dirname $(command -v gpujit))/gpujit-cc; " IN_FRESH_PARTS
        "MAKEFLAGS= make -s NVCC=\"$toolkit/bin/nvcc -MMD -MP --default-stream per-thread\" && "
        "${CXX:-cc} *.o -L$toolkit/lib64 -lcuda -lcudart -o linked && ./linked && cat kernels.d plain.d"));
    CHECK(strstr(output, "done\nkernels.o: kernels.cu") == output);
    CHECK(strstr(output, "\nshared.cuh:") && strstr(output, "plain.o: plain.c"));
}

TEST(a_program_s_mistakes_are_named_and_make_it_fail) {
    char *source = slurp("tests/cli/programs/mistakes.cu", NULL);
    int count = 0, number = 1;
    CHECK(!run_line("gpujit cc $programs/mistakes.cu -o mistakes") && !run_line("./mistakes 0"));
    for (char *line = NULL; (line = strsep(&source, "\n")) != NULL; number++) {
        char *code = strstr(line, "    CASE(") ? strstr(line, "// ") + 3 : NULL, *message = code;
        if (!code) continue;
        strsep(&message, " ");
        if ((!strcmp(code, "cpu") && (on_gpu() || on_opencl())) ||
            (strstr(line, "not on OpenCL") && on_opencl()))
            continue;
        CHECK(run_line(text("GPUJIT_CACHE_DIR=cache ./mistakes %d", number)) == 1);
        CHECK(strstr(output, message) && strstr(output, text("mistakes.cu:%d", number)));
        CHECK(strncmp(code, "cuda", 4) != 0 ||
              strstr(output, text("code %s\nthen cudaSuccess\n", code)));
        count++;
    }
    CHECK(count >= 30);
    CHECK(run_line("unset GPUJIT_DEVICE; GPUJIT_SANITIZE=1 ./mistakes 1") == 1 &&
          strstr(output, "mistakes.cu:6:") && strstr(output, "race"));
    CHECK(run_line("./mistakes 2") == 1 &&
          strstr(output, "mistakes.cu:8: helper is a __device__ function"));
    CHECK(run_line("./mistakes 3") == 7 && strstr(output, "not shown") && strlen(output) < 10000);
    CHECK(run_line("./mistakes 4") == 1 && strstr(output, "fill was called without <<<"));
    CHECK(run_line("./mistakes 5") && !strstr(output, "touched"));
    CHECK(run_line("GPUJIT_DEVICE=abacus ./mistakes 0") == 1 && strstr(output, "abacus") &&
          strstr(output, "cudaErrorNoDevice"));
}

TEST(a_program_s_device_memory_keeps_to_the_limit_of_the_process) {
    if (under_qemu() || getenv("CXX"))
        skip_test("an emulator or a sanitizer has memory of its own");
    write_text(
        "large.cu",
        "int main() { char *x; for (int i = 0; i < 40; i++) if (cudaMalloc(&x, 1 << 28) || cudaMemset(x, 1, 9) || cudaFree(x)) return 2;"
        "return cudaMalloc(&x, 5L << 29) != cudaErrorMemoryAllocation; }");
    CHECK(!run_line("gpujit cc large.cu && ulimit -d 2000000 && GPUJIT_DEVICE=cpu ./a.out"));
}

TEST(a_program_s_errors_are_found_when_it_is_built) {
    static const char *const rows[][2] = {
        {"__global__ void k(int *x) {\n*x = y; }", "bad.cu:2:6: error: unknown name 'y'"},
        {"template <class T> __global__ void k(T *x) {\nx->y = 1; } void f(int *x) { k<<<1, 1>>>(x); }",
         "bad.cu:2:"},
        {"__global__ void k() {\n\n} void f() { k<<<1,\n1>>>();\nint x = ; }", "bad.cu:5:"},
        {"__global__ void k(int) {}\nvoid f() { k<<<1, 1>>>(); }", "bad.cu:2:"},
        {"__global__ void k() {}\nvoid f() { k<<<1, 1>>(); }", "bad.cu:2:"},
        {"__global__ void a() {}\n__global__ void k() { a<<<1, 1>>>(); }",
         "bad.cu:2:24: error: a kernel cannot launch"},
        {"int n;\n__global__ void k(int *x) { *x = n; }", "'n' is not marked __device__"},
        {"void f() {\ncudaGraphLaunch(0, 0); }", "cudaGraphLaunch"},
        {"#include <thrust/sort.h>", "thrust/sort.h"},
        {"template <class F> __global__ void k(F f) { f(); }\nvoid g() { k<<<1, 1>>>([] __device__ () { __syncthreads(); }); }",
         "cannot be a lambda"},
        {"template <class T> __constant__ T m[4];\nvoid f(int *x) { cudaMemcpyToSymbol(m<int>, x, 4); }",
         "cannot use a template of a device variable"},
        {"__global__ void k( {", "bad.cu:1:"},
        {"} __device__ int x[ = <<<", "bad.cu:1:"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_text("bad.cu", rows[i][0]);
        CHECK(run_line("gpujit cc -c bad.cu") == 1 && strstr(output, rows[i][1]) &&
              access(scratch_path("bad.o"), F_OK));
    }
    CHECK(run_line("gpujit cc --frobnicate bad.cu") == 2 && strstr(output, "--frobnicate"));
    CHECK(run_line("gpujit cc -lib bad.cu") == 2 && strstr(output, "flag -lib"));
    CHECK(run_line("gpujit cc bad.cu -o") == 2 && strstr(output, "-o needs a value"));
    CHECK(run_line("gpujit cc bad.cu -o ./bad.cu") == 2 && strstr(output, "overwrite"));
    CHECK(run_line("gpujit cc absent.cu") == 1 && strstr(output, "cannot read absent.cu"));
    CHECK(run_line("CXX=absent gpujit cc bad.cu") == 1 &&
          (under_qemu() || strstr(output, "set CXX")));
    write_text("bad.cu", "__global__ void k() { asm(\"pmevent 1;\"); }");
    CHECK(!run_line("gpujit cc -c bad.cu") && strstr(output, "k needs a GPU"));
}

TEST(a_program_is_built_again_only_when_something_changed) {
    const char *
        name = "it's $(a) \\ b.cu",
       *line =
           "CXX=./counting GPUJIT_CACHE_DIR=kept gpujit exec -DMORE=0 it*.cu -o 'a b' <count; echo \" $? $(wc -l <count)\"";
    write_text(
        name,
        "\xEF\xBB\xBF#include \"host.h\"\r\n#ifdef __CUDA_ARCH__\r\n#include \"device.h\"\r\n#endif\r\n"
        "__global__ void k() { printf(\"%d\", VALUE + MORE); }\r\n"
        "int main(int, char **v) { k<<<1, 1>>>(); cudaDeviceSynchronize(); printf(\" %s\", v[2]); return STATUS; }\r\n");
    write_text("counting", text("#!/bin/sh\necho >>count\nexec %s \"$@\"\n",
                                getenv("CXX") ? getenv("CXX") : "c++"));
    write_text("host.h", "#define STATUS 3");
    write_text("device.h", "#define VALUE 1");
    CHECK(!run_line(text("chmod +x counting; : >count; %s", line)) &&
          !strcmp(output, "1 a b 3 3\n"));
    CHECK(!run_line(line) && !strcmp(output, "1 a b 3 3\n"));
    write_text("device.h", "#define VALUE 2");
    CHECK(!run_line(line) && !strcmp(output, "2 a b 3 6\n"));
    write_text("host.h", "#define STATUS 4");
    CHECK(!run_line(line) && !strcmp(output, "2 a b 4 9\n"));
    CHECK(!run_line(text("truncate -s 5000 kept/programs/*; %s", line)) &&
          !strcmp(output, "2 a b 4 12\n"));
    CHECK(!run_line(text("chmod a+w kept/programs; %s", line)) && !strcmp(output, "2 a b 4 15\n"));
}

TEST(a_program_sees_the_numbers_of_nvidia_s_headers) {
    if (access("/usr/local/cuda/include/cuda_runtime.h", R_OK)) skip_test("no CUDA toolkit");
    CHECK(!run_line(
        "{ echo '#include <cuda_runtime.h>\n#include <stdio.h>\nint main() {'; "
        "c++ -E -dD -P $programs/../../../cli/cc/include/driver_types.h | sed 's/\\(enum\\|struct\\|union\\) cuda\\w*//g' | grep -v '^#define GJ' | "
        "grep -o '\\bcuda\\w*' | grep -v '_t$\\|AttrID\\|AttrValue\\|AttrMax$' | sort -u | sed 's/.*/printf(\"& %ld\\\\n\", (long)&);/'; echo '}'; } >numbers.cpp && "
        "gpujit cc numbers.cpp -o ours && c++ -w -I/usr/local/cuda/include numbers.cpp -o theirs && ./theirs >numbers && ./ours | diff - numbers && wc -l <numbers"));
    CHECK(strtol(output, NULL, 10) > 150);
}
