/* The examples, and the programs in the manual. */
#include "test.h"

#include <glob.h>
#include <unistd.h>

static const char *output_of(const char *command) {
    note(command);
    CHECK(shell(command));
    const char *output = take_output();
    note(output);
    return output;
}

static const char *example(const char *name_and_arguments) {
    return output_of(built(text("examples/%s", name_and_arguments)));
}

TEST(example_hello) {
    const char *output = example("hello");
    for (int i = 0; i < 4; i++) CHECK(strstr(output, text("hello from thread %d\n", i)));
}

TEST(example_demo) {
    const char *output = example("demo");
    CHECK(strstr(output, "kernel.cu:3:16: out-of-bounds read of x[4]") &&
          strstr(output, "10, 20, 30, 40"));
}

TEST(example_plot) {
    size_t length = 0;
    if (on_gpu()) need_libdevice();
    example(text("plot '100 * x * y' >%s", scratch_path("plot.ppm")));
    const char *picture = slurp(scratch_path("plot.ppm"), &length), *header = "P6 512 256 255\n";
    const uint8_t *top_row = (const uint8_t *)picture + strlen(header);
    CHECK(!strncmp(picture, header, strlen(header)) && length == strlen(header) + 512 * 256 * 3);
    CHECK(top_row[0] <= 1 && top_row[256 * 3] == 128 && top_row[511 * 3] >= 254);
    CHECK(!shell(built("examples/plot 'x + z' 2>&1")) && strstr(take_output(), "unknown name 'z'"));
}

TEST(example_tracer) {
    size_t length = 0;
    if (on_gpu()) need_libdevice();
    example(text("tracer >%s", scratch_path("tracer.ppm")));
    const char *picture = slurp(scratch_path("tracer.ppm"), &length), *header = "P6 400 200 255\n";
    CHECK(!strncmp(picture, header, strlen(header)) && length == strlen(header) + 400 * 200 * 3);
    const uint8_t(*pixels)[400][3] = (const void *)(picture + strlen(header));
    const uint8_t *sky = pixels[0][0], *red = pixels[90][80], *blue = pixels[90][320],
                  *mirror = pixels[70][200];
    CHECK(sky[0] == 228 && sky[1] == 241 && mirror[0] == 216 && mirror[2] == 241);
    CHECK(red[0] > 2 * red[2] && blue[2] > 2 * blue[0]);
}

/* Each wave on the plate fades by its own factor at each step. */
TEST(example_bonds) {
    need_libdevice();
    const char *picture = example("bonds");
    CHECK(strstr(picture, "the gradient matches the formula") &&
          strstr(picture, "step 600: energy 0.0"));
}

TEST(example_fit) { CHECK(strstr(example("fit"), "the rate is 0.2300")); }

TEST(example_heat) {
    enum { SIDE = 77 };
    double corner = 0;
    for (int j = 0; j < SIDE; j++)
        for (int k = 0; k < SIDE; k++)
            corner +=
                pow((1 + 2 * cos(2 * M_PI * j / SIDE) + 2 * cos(2 * M_PI * k / SIDE)) / 5, 100) *
                1000 / SIDE / SIDE;
    CHECK(strstr(example("heat 77"),
                 text("the corner has %.2f of the heat, which is 1000.0 in all", corner)));
}

TEST(example_from_clang) {
    const char *output = example("from_clang");
    CHECK(strstr(output, "4 9 16\n") && strstr(output, "template.cu:12:") &&
          strstr(output, "read of values[3]"));
}

TEST(example_matmul) {
    if (on_opencl()) skip_test("no wmma");
    CHECK(!strcmp(example("matmul"), "0 of 65536 elements are wrong\n"));
}

static const char *build_program(const char *compiler, const char *source, const char *libraries) {
    const char *program = scratch_path("program");
    output_of(text("%s -std=c99 -Wall -Wextra -Werror -I. %s %s %s -ldl -lpthread -o %s", compiler,
                   source, built("libgpujit.a"), libraries, program));
    return program;
}

TEST(building_the_example_for_python) {
    need_program("python3");
    CHECK(!strcmp(output_of(text("python3 examples/from_python.py %s", built("libgpujit.so"))),
                  "30.0\n"));
}

/* Debian's NumPy is for its own Python, which need not be the first in the path. */
TEST_BESIDE(building_on_the_shared_library_python_launches_kernels) {
    const char *python =
        shell("python3 -c 'import numpy' 2>/dev/null") ? "python3" : "/usr/bin/python3";
    if (!shell(text("%s -c 'import numpy' 2>/dev/null", python))) skip_test("no NumPy");
    bool passes =
        shell(text("GPUJIT_LIBRARY=%s PYTHONPATH=python %s -B tests/python/test_gpujit.py 2>&1",
                   built("libgpujit.so"), python));
    note(take_output());
    CHECK(passes);
}

TEST(building_the_example_for_mpi) {
    need_program("mpicc");
    const char *program = build_program("mpicc", "examples/mpi/solver.c", "");
    const char *output = output_of(
        text("OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe "
             "--mca btl self,vader -n 2 %s 2>&1",
             program));
    CHECK(strstr(output, "2 ranks took 100 steps; the largest error is 0.000000"));
}

TEST(building_the_example_for_cublas) {
    const char *home = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : "/usr/local/cuda";
    if (access(text("%s/include/cublas_v2.h", home), R_OK)) skip_test("no cuBLAS");
    const char *program =
        build_program(text("cc -isystem %s/include", home), "examples/cuda/application.c",
                      text("-L%s/lib64 -Wl,-rpath,%s/lib64 -lcudart -lcublas", home, home));
    need_gpu();
    const char *output = output_of(program);
    CHECK(strstr(output, "cuBLAS gives 999000\n") &&
          strstr(output, "out-of-bounds read of y[1000]"));
}

/* Gives the next fenced block, and moves past it. */
static char *next_block(const char **at, const char **language) {
    const char *fence = strstr(*at, "\n```"), *start = fence ? strchr(fence + 1, '\n') : NULL;
    const char *end = start ? strstr(start, "\n```") : NULL;
    if (!end) return NULL;
    *language = text("%.*s", (int)(start - fence - 4), fence + 4);
    *at = end + 4;
    return text("%.*s", (int)(end - start), start + 1);
}

/* A program is followed by its output, and a kernel must compile. Returns how many there were. */
static int check_page(const char *at) {
    const char *language = NULL;
    int count = 0;
    for (const char *block; (block = next_block(&at, &language)) != NULL;) {
        bool is_kernel = !strcmp(language, "cuda"), is_program = !strcmp(language, "c");
        count += is_kernel || is_program;
        if (is_kernel) gj_unload(compile(block, NULL));
        if (!is_program) continue;
        const char *program =
            build_program("cc", write_file("program.c", block, strlen(block)), "");
        const char *expected = next_block(&at, &language);
        CHECK(expected && !strcmp(output_of(program), expected));
    }
    return count;
}

TEST(building_the_programs_in_the_manual) {
    glob_t pages;
    int count = 0;
    CHECK(glob("{README.md,docs/*.md}", GLOB_BRACE, NULL, &pages) == 0);
    for (size_t i = 0; i < pages.gl_pathc; i++) count += check_page(slurp(pages.gl_pathv[i], NULL));
    globfree(&pages);
    CHECK(count >= 5);
}

TEST(the_readme_shows_a_real_program_and_its_output) {
    const char *at = slurp("README.md", NULL), *language = NULL,
               *source = next_block(&at, &language), *session = next_block(&at, &language);
    need_program("c++");
    CHECK(!strcmp(source, slurp("examples/scale.cu", NULL)));
    CHECK(
        !shell(text("ASAN_OPTIONS=detect_leaks=0 GPUJIT_DEVICE=cpu %s exec examples/scale.cu 2>&1",
                    built("gpujit"))));
    const char *output = take_output();
    note(output);
    CHECK(!strcmp(output, strchr(strstr(session, " exec "), '\n') + 1));
}

TEST(the_page_on_teaching_shows_real_output) {
    const char *at = slurp("docs/teaching.md", NULL), *language = NULL,
               *program = realpath(built("gpujit"), scratch(4096));
    int count = 0;
    for (const char *source; (source = next_block(&at, &language)) != NULL; count++) {
        const char *session = next_block(&at, &language),
                   *words = session + strlen("$ gpujit run ");
        write_file(text("%.*s", (int)strcspn(words, " "), words), source, strlen(source));
        shell(text("cd %s && ASAN_OPTIONS=detect_leaks=0 %s run %.*s 2>&1", scratch_path(""),
                   program, (int)strcspn(words, "\n"), words));
        const char *output = take_output();
        note(output);
        CHECK(!strcmp(output, strchr(words, '\n') + 1));
    }
    CHECK(count == 11);
}

TEST_BESIDE(building_cub_and_thrust_as_the_manual_says) {
    const char *source =
        "#include <cub/block/block_reduce.cuh>\n#include <thrust/execution_policy.h>\n#include <thrust/sort.h>\n"
        "__global__ void order(int *x, int n) { thrust::sort(thrust::seq, x, x + n); }\n"
        "__global__ void sum(int *x) {\n"
        "    __shared__ cub::BlockReduce<int, 64>::TempStorage room;\n"
        "    int total = cub::BlockReduce<int, 64>(room).Sum(threadIdx.x);\n"
        "    if (threadIdx.x == 0) *x = total;\n}\n";
    const char *at = slurp("docs/ir.md", NULL), *language = NULL;
    need_program("clang-22");
    if (llvm_version() < 22 || access("/usr/local/cuda/include/cccl", R_OK))
        skip_test("needs LLVM 22 and CUDA 13");
    write_file("kernel.cu", source, strlen(source));
    output_of(text("cd %s && %s", scratch_path(""), next_block(&at, &language)));
    int x[] = {3, 1, 2};
    OK(RUN(gj_get_kernel(compile_file(scratch_path("kernel.ll")), "order"), ONE_THREAD, INOUT(x),
           gj_int(3)));
    CHECK(x[0] == 1 && x[1] == 2 && x[2] == 3);
    const char *ptx = gj_dump(gj_compile_file(offline("sm_90"), scratch_path("kernel.ll"), NULL),
                              GJ_STAGE_ASSEMBLY);
    CHECK(ptx && strstr(ptx, "shfl.sync.down"));
}

/* Each line of a dump in the tour begins a line of the real one. Those that LLVM writes are 22's.
 */
TEST(the_tour_shows_real_dumps) {
    const char *at = slurp("docs/tour.md", NULL), *language = NULL,
               *source = next_block(&at, &language);
    gj_module *module =
        gj_compile(offline("sm_90"), source, &(gj_compile_options){.name = "gather.cu"});
    int stage = 0, last_stage = llvm_version() == 22 ? GJ_STAGE_ASSEMBLY : GJ_STAGE_IR;
    for (char *block; stage <= last_stage && (block = next_block(&at, &language)) != NULL;) {
        if (strcmp(language, "llvm") != 0 && strcmp(language, "ptx") != 0) continue;
        const char *dump = gj_dump(module, (gj_stage)stage++);
        for (char *line = strtok(block, "\n"); line && dump; line = strtok(NULL, "\n")) {
            note(line);
            line += strspn(line, " \t");
            if (strstr(line, "...")) *strstr(line, "...") = 0;
            dump = strstr(dump, line);
        }
        CHECK(dump);
    }
    CHECK(stage > last_stage);
}

TEST(every_link_in_the_manual_leads_to_a_file) {
    glob_t pages;
    CHECK(glob("{./README.md,docs/*.md}", GLOB_BRACE, NULL, &pages) == 0);
    const char *broken = "";
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        const char *path = pages.gl_pathv[i];
        for (const char *at = slurp(path, NULL); (at = strstr(at, "](")) != NULL; at += 2) {
            const char *target = text("%.*s/%.*s", (int)strcspn(path, "/"), path,
                                      (int)strcspn(at + 2, "#)"), at + 2);
            if (access(target, F_OK) != 0) broken = target;
        }
    }
    globfree(&pages);
    note(broken);
    CHECK(!*broken);
}
