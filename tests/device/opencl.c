/* What is particular to OpenCL. The rest of the suite runs on it with GPUJIT_DEVICE=opencl. */
#include "../doubles/opencl.h"
#include "../test.h"

#include <dlfcn.h>
#include <glob.h>

static void need_opencl(void) {
    gj_device_info first;
    gj_list_opencl_devices(&first, 1);
    if (*first.problem) skip_test("no OpenCL device");
}

TEST_ALONE(opencl_s_devices_are_listed_apart_from_the_others) {
    gj_device_info devices[64];
    size_t count = gj_list_opencl_devices(devices, COUNT_OF(devices));
    CHECK(count && count == gj_list_opencl_devices(NULL, 0));
    for (size_t i = 0; i < count; i++) {
        gj_context *context = gj_open(&(gj_options){.device = devices[i].id});
        if (*devices[i].problem) REFUSED(context, GJ_ERROR_UNAVAILABLE, devices[i].problem);
        if (*devices[i].problem) continue;
        CHECK(!strcmp(devices[i].id, text("opencl:%zu", i)) && devices[i].max_threads >= 64);
        CHECK(!strcmp(gj_device_name(context), devices[i].name));
        OK(gj_close(context));
    }
    REFUSED(gj_open(&(gj_options){.device = "opencl:99"}), GJ_ERROR_UNAVAILABLE, "OpenCL");
    count = gj_list_devices(devices, COUNT_OF(devices));
    CHECK(!strcmp(devices[count - 1].id, "cpu"));
}

#define KERNEL(body) "__global__ void k(int *x, int n) {\n" body "\n}"

TEST(opencl_refuses_what_it_lacks_with_the_feature_and_the_line) {
    static const char *const rows[][2] = {
        {KERNEL("asm(\"add.s32 %0, %0, 1;\" : \"+r\"(*x));"), "inline PTX"},
        {KERNEL(
             "using namespace nvcuda::wmma; fragment<accumulator, 16, 16, 16, float> c; load_matrix_sync(c, (float *)x, 16, mem_row_major);"),
         "wmma"},
        {"__device__ int f(int n) { return n < 2 ? n :\nf(n - 1) * f(n - 2); } __global__ void k(int *x) { *x = f(*x); }",
         "recursion"},
        {KERNEL("*x = (*(int (**)(int))x)(n);"), "function pointers"},
        {KERNEL("free(malloc(n));"), "malloc and free"},
        {KERNEL("cooperative_groups::this_grid().sync();"), "a grid sync"},
        {KERNEL("*x = tex1Dfetch<int>(*(cudaTextureObject_t *)x, n);"), "textures"},
        {KERNEL("*x = clock64();"), "clocks"},
        {KERNEL("printf((char *)x);"), "a format that is not a literal"},
        {KERNEL("*x = j0f(n);"), "the maths function j0f"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *why = text("%s cannot run on OpenCL", rows[i][1]);
        note(rows[i][0]);
        REFUSED(gj_compile(offline("spirv"), rows[i][0], NULL), GJ_ERROR_COMPILE,
                "kernel.cu:2:", why);
        gj_module *module =
            gj_compile(offline("spirv"), text("%s __global__ void other() {}", rows[i][0]), NULL);
        CHECK(gj_get_kernel(module, "other"));
        REFUSED(gj_get_kernel(module, "k"), GJ_ERROR_COMPILE, "kernel.cu:2:", why);
        gj_unload(module);
    }
}

TEST(opencl_refuses_a_cast_between_spaces_before_any_runtime_sees_it) {
    const char *source = through_clang(
        "#define IN(n) __attribute__((address_space(n)))\n"
        "extern \"C\" __attribute__((global)) void k(int *x) { __attribute__((shared)) int s[4]; int *p = s + *x;\n"
        "  *(IN(1) int *)p = 1; *x = s[1]; }");
    REFUSED(gj_compile(offline("spirv"), source, NULL), GJ_ERROR_COMPILE,
            "cxx.cu:3:", "from shared to global memory");
}

TEST_BESIDE(opencl_s_spirv_is_valid_for_the_test_and_benchmark_kernels) {
    glob_t found;
    size_t checked = 0, bytes = 0;
    need_program("spirv-val");
    CHECK(
        !glob("{tests/kernels/*.{cu,ll},bench/{kernels,pointers}/*.cu}", GLOB_BRACE, NULL, &found));
    for (size_t i = 0; i < found.gl_pathc; i++) {
        note(text("%s", found.gl_pathv[i]));
        gj_module *module = gj_compile_file(offline("spirv"), found.gl_pathv[i], NULL);
        if (!module && !strstr(gj_last_error()->message, "cannot run on OpenCL"))
            REFUSED(gj_compile_file(offline("cpu"), found.gl_pathv[i], NULL), GJ_ERROR_COMPILE,
                    "error");
        if (module) check_spirv(module);
        checked += module != NULL;
        gj_unload(module);
    }
    CHECK(checked > found.gl_pathc * 3 / 4);
    globfree(&found);
    REFUSED(gj_dump_spirv(gj_compile(offline("cpu"), KERNEL(""), NULL), NULL, &bytes),
            GJ_ERROR_USAGE, "\"spirv\"");
}

/* The form builds every width from two, so each operation is compared with the CPU's. */

static const char *const integer_operations[] = {"add # %x, %y",
                                                 "sub # %x, %y",
                                                 "mul # %x, %y",
                                                 "xor # %x, %y",
                                                 "shl # %x, %n",
                                                 "lshr # %x, %n",
                                                 "ashr # %x, %n",
                                                 "udiv # %x, %d",
                                                 "urem # %x, %d",
                                                 "sdiv # %h, %d",
                                                 "srem # %h, %d",
                                                 "sext i1 %less to #",
                                                 "zext i1 %above to #",
                                                 "umin.#(# %x, # %y",
                                                 "smax.#(# %x, # %y",
                                                 "uadd.sat.#(# %x, # %y",
                                                 "ssub.sat.#(# %x, # %y",
                                                 "sadd.sat.#(# %x, # %y",
                                                 "fshl.#(# %x, # %y, # %n",
                                                 "fshr.#(# %x, # %y, # %n",
                                                 "ctpop.#(# %x",
                                                 "bitreverse.#(# %x",
                                                 "ctlz.#(# %x, i1 false",
                                                 "cttz.#(# %x, i1 false",
                                                 "abs.#(# %x, i1 false"};

static const char *with_type(const char *pattern, int bits) {
    const char *at = strchr(pattern, '#');
    return at ? text("%.*si%d%s", (int)(at - pattern), pattern, bits, with_type(at + 1, bits))
              : pattern;
}

static const char *declaration_for(const char *call) {
    size_t operands = 1 + (strstr(call, "%y") != NULL) + (strstr(call, "%n") != NULL);
    return text("declare # @llvm.%.*s(%.*s%s)\n", (int)strcspn(call, "("), call,
                (int)(3 * operands - 2), "#, #, #", strstr(call, "i1") ? ", i1" : "");
}

static const char *integer_kernel(int bits) {
    const char *body = "", *declarations = "";
    for (size_t i = 0; i < COUNT_OF(integer_operations); i++) {
        const char *op = integer_operations[i];
        if (strchr(op, '(')) declarations = text("%s%s", declarations, declaration_for(op));
        body = text(
            "%1$s %%r%2$zu = %3$s\n %%p%2$zu = getelementptr i128, ptr %%row, i32 %4$zu\n store # %%r%2$zu, ptr %%p%2$zu, align 2\n",
            body, i, strchr(op, '(') ? text("call # @llvm.%s)", op) : op, i + 2);
    }
    const char *start =
        " %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
        " %row = getelementptr [32 x i128], ptr %rows, i32 %t\n"
        " %second = getelementptr i128, ptr %row, i32 1\n"
        " %first_bits = load i128, ptr %row\n %second_bits = load i128, ptr %second\n";
    const char *cast = bits < 128 ? "trunc" : "bitcast";
    return with_type(
        text(
            "%sdefine ptx_kernel void @k%d(ptr %%rows) {\n%s %%x = %s i128 %%first_bits to #\n"
            " %%y = %s i128 %%second_bits to #\n %%n = urem # %%y, %d\n %%d = or # %%y, 1\n %%h = ashr # %%x, 1\n"
            " %%less = icmp slt # %%x, %%y\n %%above = icmp uge # %%x, %%y\n%s ret void\n}\n",
            declarations, bits, start, cast, cast, bits, body),
        bits);
}

TEST_BESIDE(opencl_computes_with_integers_of_every_width_as_the_cpu_does) {
    enum { ROWS = 256, WORDS = 128 };
    static const int widths[] = {8, 24, 32, 40, 64, 72, 128};
    static uint32_t rows[2][ROWS][WORDS];
    const char *source = "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n";
    need_opencl();
    for (size_t w = 0; w < COUNT_OF(widths); w++)
        source = text("%s%s", source, integer_kernel(widths[w]));
    gj_module *modules[] = {gj_compile(offline("cpu"), source, NULL),
                            gj_compile(offline("opencl"), source, NULL)};
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
        memset(rows, 0, sizeof rows);
        for (int i = 0; i < ROWS * 8; i++) {
            const uint32_t choices[] = {0, UINT32_MAX, 0x80808080, random_bits(),
                                        random_bits() % 200};
            rows[0][i / 8][i % 8] = rows[1][i / 8][i % 8] =
                choices[random_bits() % COUNT_OF(choices)];
        }
        for (int d = 0; d < 2; d++)
            OK(RUN(gj_kernel_at(modules[d], w), BLOCKS(1, ROWS), INOUT(rows[d])));
        for (int i = 0; i < ROWS * WORDS; i++)
            if (rows[0][i / WORDS][i % WORDS] != rows[1][i / WORDS][i % WORDS])
                fail_test(__FILE__, __LINE__,
                          with_type(integer_operations[i % WORDS / 4 - 2], widths[w]));
    }
    gj_unload(modules[0]);
    gj_unload(modules[1]);
}

/* Devices of other kinds, through a double of the runtime */

static OpenClDouble *load_opencl_double(void) {
    const char *path = scratch_path("opencl_double.so");
    void *real = dlopen("libOpenCL.so.1", RTLD_LAZY);
    if (!real) skip_test("no OpenCL device");
    CHECK(shell(text(
        "cc -w -shared -fPIC tests/doubles/opencl.c -Wl,--no-as-needed -l:libOpenCL.so.1 -o %s",
        path)));
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    CHECK(library);
    need_opencl();
    return dlsym(library, "opencl_double");
}

static const char *const everyday_source =
    "__device__ int bonus = 5;\n"
    "__global__ void k(float4 *y, const float *x, int n) { __shared__ float s[64]; int t = threadIdx.x;\n"
    "  if (t >= n) return;\n"
    "  s[t] = x[t] + bonus; __syncthreads();\n"
    "  y[t] = make_float4(s[n - 1 - t], __shfl_xor_sync(15, t, 1), 0, 1);\n"
    "  if (t == 1) printf(\"%s %g %g\\n\", \"thread\", x[t] / 3, x[0] - 1e-40f); }\n"
    "__global__ void spin(volatile int *x) { while (!*x) continue; }\n"
    "__global__ void follow(float **t) { t[0][1] = 2; }\n"
    "__global__ void halve(double *x) { *x /= 2; }\n";

static void use_everyday_kernels(gj_context *gj, gj_module *module) {
    float x[4] = {0, 1, 2, 3}, y[4][4], *memory = gj_alloc(gj, 32),
          *pinned = gj_alloc_host(gj, sizeof x);
    gj_kernel *kernel = gj_get_kernel(module, "k");
    memcpy(pinned, x, sizeof x);
    OK(gj_copy_async(gj_default_stream(gj), memory + 4, pinned, sizeof x));
    OK(gj_copy(gj, gj_get_global(module, "bonus", NULL), &(int){10}, sizeof(int)));
    OK(RUN(kernel, BLOCKS(1, 8), OUT(y), gj_ptr(memory + 4), gj_int(4)));
    CHECK(y[0][0] == 13 && y[2][1] == 3 && y[3][3] == 1);
    CHECK(!strcmp(take_output(), "thread 0.333333 -9.99995e-41\n"));
    FAILS(RUN(kernel, BLOCKS(1, 8), OUT(y), gj_ptr(memory + 5), gj_int(4)), GJ_ERROR_EXCEPTION,
          "kernel.cu:4:", "read of x[3]");
    CHECK(strstr(take_output(), "thread 0.666667"));
    OK(RUN(gj_get_kernel(module, "spin"), ONE_THREAD, gj_ptr(memory + 5)));
    OK(gj_sync(gj));
}

TEST_BESIDE(opencl_works_with_buffers_and_without_doubles) {
    *load_opencl_double() = (OpenClDouble){.lacks_doubles = true, .poses_as_gpu = true};
    gj_context *gj = gj_open(&(gj_options){.device = "opencl"});
    gj_module *module = gj_compile(gj, everyday_source, NULL);
    use_everyday_kernels(gj, module);
    REFUSED(gj_get_kernel(module, "follow"), GJ_ERROR_COMPILE,
            "kernel.cu:8:", "pointers from memory cannot");
    REFUSED(gj_get_kernel(module, "halve"), GJ_ERROR_COMPILE, "kernel.cu:9:", "doubles cannot");
    OK(gj_close(gj));
}

TEST_BESIDE(opencl_works_with_memory_that_the_host_cannot_touch) {
    *load_opencl_double() = (OpenClDouble){.kinds_of_svm = 1};
    gj_context *gj = gj_open(&(gj_options){.device = "opencl"});
    gj_module *module = gj_compile(gj, everyday_source, NULL);
    gj_kernel *follow = gj_get_kernel(module, "follow");
    float *row = gj_alloc(gj, 8), *pinned = gj_alloc_host(gj, 8), got[2];
    use_everyday_kernels(gj, module);
    OK(RUN(follow, ONE_THREAD, IN(row)));
    OK(gj_copy(gj, got, row, sizeof got));
    CHECK(got[1] == 2);
    FAILS(RUN(follow, ONE_THREAD, IN(pinned)), GJ_ERROR_EXCEPTION, "in no known object");
    CHECK(RUN(follow, ONE_THREAD, gj_ptr(pinned)));
    CHECK_ERROR(GJ_ERROR_USAGE, "gj_alloc_host");
    OK(RUN(gj_get_kernel(module, "spin"), ONE_THREAD, gj_ptr(row)));
    CHECK(gj_poll(gj) == GJ_BUSY);
    OK(gj_stop(gj_default_stream(gj)));
    FAILS(gj_sync(gj), GJ_ERROR_EXCEPTION, "kernel.cu:7:", "stopped in this loop");
    OK(gj_close(gj));
}

TEST_ALONE(opencl_s_compiler_s_log_comes_with_its_failure) {
    *load_opencl_double() = (OpenClDouble){.kinds_of_svm = 3, .spoils_programs = true};
    gj_context *gj = gj_open(&(gj_options){.device = "opencl"});
    FAILS(gj_prepare(gj_get_kernel(gj_compile(gj, KERNEL(""), NULL), "k")), GJ_ERROR_COMPILE,
          "the compiler of", "'spoiled'");
    OK(gj_close(gj));
    take_output(); /* PoCL itself prints how many errors there were */
}

/* Returns whether all went well. */
static bool try_everything(const char *cache) {
    int x[2] = {3, 0};
    double seconds = 0;
    gj_context *gj = gj_open(&(gj_options){"opencl", .cache_dir = cache});
    gj_stream *stream = gj_stream_create(gj);
    gj_module *module =
        gj_compile(gj, "__device__ int one = 1; __global__ void k(int *x) { x[*x] = one; }", NULL);
    gj_kernel *kernel = gj_get_kernel(module, "k");
    gj_shape shape = {.items = {1}, .stream = stream};
    bool is_well =
        stream && !gj_timer_start(stream) && RUN(kernel, shape, INOUT(x)) == GJ_ERROR_EXCEPTION;
    x[0] = 1;
    is_well = is_well && !RUN(kernel, shape, INOUT(x)) && !gj_timer_stop(stream, &seconds);
    gj_status status = gj_last_error()->status;
    CHECK(is_well ? x[1] == 1 : status == GJ_ERROR_MEMORY || status == GJ_ERROR_DEVICE);
    gj_close(gj);
    return is_well;
}

TEST_BESIDE(opencl_s_failures_are_survived_and_its_binaries_are_cached) {
    OpenClDouble *runtime = load_opencl_double();
    const char *cache = scratch_path("cache");
    for (unsigned kinds = 0; kinds < 2; kinds++) {
        *runtime = (OpenClDouble){.kinds_of_svm = kinds};
        CHECK(try_everything(cache) && runtime->texts);
        *runtime = (OpenClDouble){.kinds_of_svm = kinds};
        ration = (Ration){.is_on = true};
        CHECK(try_everything(cache) && !runtime->texts);
        ration.is_on = false;
        long calls = runtime->calls, requests = ration.requests;
        for (long i = 1; i <= calls + requests; i++) {
            *runtime = (OpenClDouble){kinds, .failing_call = i};
            note(text("failure %ld, after %ld calls", i, calls));
            ration = (Ration){true, .failing_request = i - calls};
            try_everything(cache);
            ration.is_on = false;
            CHECK(!gj_open(&(gj_options){.device = "none"})); /* which replaces the last error */
            CHECK(!runtime->objects && !ration.held);
        }
    }
}
