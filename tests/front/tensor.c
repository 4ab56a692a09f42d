/* Tensor cores. */
#include "../test.h"

enum { SIDE = 32, STRIDE = 40, ELEMENTS = SIDE * STRIDE };

/* D = alpha * A * B + beta * C on matrices of 32 by 32, a warp for each tile. */
static const char *const gemm =
    "#define AT(p, layout, row, column) (p + (layout ? (column) * 40 + (row) : (row) * 40 + (column)))\n"
    "__global__ void gemm%d(const float *values, float *result, int c_layout, int d_layout, IN *inputs, SUM *sums) {\n"
    "    enum { A_LAYOUT = %s, B_LAYOUT = %s };\n"
    "    __shared__ IN shared_inputs[2 * 1280]; __shared__ SUM shared_sums[2 * 1280];\n"
    "    IN *a = %sinputs, *b = a + 1280; SUM *c = %ssums, *d = c + 1280;\n"
    "    for (int i = threadIdx.x; i < 1280; i += blockDim.x)\n"
    "        a[i] = values[i], b[i] = values[1280 + i], c[i] = values[2560 + i], d[i] = 0;\n"
    "    __syncthreads();\n"
    "    int warp = threadIdx.x / 32, row = warp / (32 / N) * M, column = warp %% (32 / N) * N;\n"
    "    wmma_fragment(wmma_matrix_a, M, N, 16, IN, A_LAYOUT) x;\n"
    "    wmma_fragment(wmma_matrix_b, M, N, 16, IN, B_LAYOUT) y;\n"
    "    wmma_fragment(wmma_accumulator, M, N, 16, SUM) sum, old;\n"
    "    wmma_fill_fragment(sum, 0);\n"
    "    for (int k = 0; k < 32; k += 16) {\n"
    "        wmma_load_matrix_sync(x, AT(a, A_LAYOUT, row, k), 40);\n"
    "        wmma_load_matrix_sync(y, AT(b, B_LAYOUT, k, column), 40);\n"
    "        wmma_mma_sync(sum, x, y, sum);\n"
    "    }\n"
    "    wmma_load_matrix_sync(old, AT(c, c_layout, row, column), 40, c_layout);\n"
    "    for (int i = 0; i < wmma_num_elements(sum); i++) sum.x[i] = 1.5f * sum.x[i] - 0.75f * old.x[i];\n"
    "    wmma_store_matrix_sync(AT(d, d_layout, row, column), sum, 40, d_layout);\n"
    "    __syncthreads();\n"
    "    for (int i = threadIdx.x; i < 1280; i += blockDim.x) result[i] = d[i];\n"
    "}\n";

static size_t place_of(int is_by_column, size_t row, size_t column) {
    return is_by_column ? column * STRIDE + row : row * STRIDE + column;
}

/* The bits of `layouts` are those of A, B, C and D. */
static void check_gemm(gj_kernel *kernel, int layouts, double tolerance) {
    float values[3][ELEMENTS], result[ELEMENTS], inputs[ELEMENTS], sums[2][ELEMENTS];
    for (size_t i = 0; i < 3 * (size_t)ELEMENTS; i++)
        values[i / ELEMENTS][i % ELEMENTS] = (float)(random_bits() % 255) / 128 - 1;
    OK(RUN(kernel, BLOCKS(1, 128), IN(values), OUT(result), gj_int(layouts >> 2 & 1),
           gj_int(layouts >> 3), OUT(inputs), OUT(sums)));
    for (size_t row = 0; row < SIDE; row++) {
        for (size_t column = 0; column < SIDE; column++) {
            double exact = -0.75 * values[2][place_of(layouts & 4, row, column)];
            for (size_t k = 0; k < SIDE; k++)
                exact += 1.5 * values[0][place_of(layouts & 1, row, k)] *
                         values[1][place_of(layouts & 2, k, column)];
            CHECK(fabs(result[place_of(layouts & 8, row, column)] - exact) <= tolerance);
        }
    }
}

/* Bit 2 of a kernel's number chooses shared memory. */
static gj_module *compile_gemms(int m, const char *input, const char *sum) {
    static const char *const layouts[] = {"wmma_row_major", "wmma_col_major"};
    const char *source =
        text("#include <mma.h>\nenum { M = %d, N = 256 / M }; typedef %s IN; typedef %s SUM;\n", m,
             input, sum);
    note(source);
    for (int i = 0; i < 8; i++) {
        const char *space = i & 4 ? "shared_" : "";
        source =
            text("%s%s", source, text(gemm, i, layouts[i & 1], layouts[i >> 1 & 1], space, space));
    }
    return compile(source, &(gj_compile_options){.unchecked = m != 16});
}

TEST_BESIDE(tensor_cores_multiply_in_every_shape_type_layout_and_memory) {
    static const char *const types[][2] = {
        {"half", "float"}, {"half", "half"}, {"__nv_bfloat16", "float"}};
    for (int m = 8; m <= 32; m *= 2) {
        for (size_t t = 0; t < COUNT_OF(types); t++) {
            gj_module *module = compile_gemms(m, types[t][0], types[t][1]);
            for (int i = 0; i < 32; i++)
                check_gemm(gj_get_kernel(module, text("gemm%d", i % 8)), i % 4 + i / 8 * 4,
                           t == 1 ? 0.03 : 1e-5);
            gj_unload(module);
        }
    }
}

TEST(tensor_cores_mix_accumulators_and_pass_fragments_to_functions) {
    gj_kernel *kernel = kernel_of(
        "typedef wmma_fragment(wmma_accumulator, 16, 16, 16, half) Narrow;\n"
        "__noinline__ Narrow filled(float value) { Narrow c; wmma_fill_fragment(c, value); return c; }\n"
        "__global__ void k(float *out) {\n"
        "    wmma_fragment(wmma_matrix_a, 16, 16, 16, half, wmma_row_major) a;\n"
        "    wmma_fragment(wmma_matrix_b, 16, 16, 16, half, wmma_col_major) b[2];\n"
        "    wmma_fragment(wmma_accumulator, 16, 16, 16, float) d;\n"
        "    Narrow c = filled(3);\n"
        "    wmma_fill_fragment(a, 2), wmma_fill_fragment(b[1], 0.5);\n"
        "    wmma_mma_sync(d, a, b[1], c), wmma_mma_sync(c, a, b[1], d), wmma_mma_sync(d, a, b[1], c);\n"
        "    wmma_store_matrix_sync(out, d, 16, wmma_mem_row_major); }");
    float out[256];
    OK(RUN(kernel, BLOCKS(1, 32), OUT(out)));
    for (size_t i = 0; i < COUNT_OF(out); i++) CHECK(out[i] == 51);
    if (!on_gpu())
        FAILS(RUN(kernel, BLOCKS(1, 16), OUT(out)), GJ_ERROR_EXCEPTION, "lanes 0xffff0000",
              "have ended");
}

TEST(tensor_loads_and_stores_are_checked) {
    gj_kernel *kernel =
        kernel_of("__global__ void k(half *a, float *d, int from, int to, int stride) {\n"
                  "    wmma_fragment(wmma_matrix_a, 32, 8, 16, half, wmma_col_major) x;\n"
                  "    wmma_fragment(wmma_accumulator, 32, 8, 16, float) sum;\n"
                  "    wmma_load_matrix_sync(x, a + from, stride);\n"
                  "    wmma_fill_fragment(sum, x.x[0] + 1);\n"
                  "    wmma_store_matrix_sync(d + to, sum, 8, wmma_mem_row_major); }");
    uint16_t a[15 * 40 + 32 + 8] = {0};
    float d[260];
    static const struct {
        int from, to, stride;
        gj_fault fault;
        const char *message;
    } rows[] = {
        {8, 4, 40, GJ_FAULT_NONE, NULL},
        {16, 0, 40, GJ_FAULT_BOUNDS, "4:5: out-of-bounds read of a[640] (1264 bytes from a[16])"},
        {-8, 0, 40, GJ_FAULT_BOUNDS, "read of a[-8]"},
        {0, 0, 48, GJ_FAULT_BOUNDS, "a has 640 elements of 2 bytes"},
        {0, 0, -8, GJ_FAULT_BOUNDS, "out-of-bounds read"},
        {4, 0, 32, GJ_FAULT_MISALIGNED, "at byte 8 of a: the address must be a multiple of 16"},
        {0, 0, 36, GJ_FAULT_MISALIGNED, "at byte 72 of a"},
        {0, 8, 32, GJ_FAULT_BOUNDS, "6:5: out-of-bounds write of d[260]"},
        {0, 2, 32, GJ_FAULT_MISALIGNED, "misaligned write"},
        {0, 4, 0, GJ_FAULT_NONE, NULL}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        gj_status status = RUN(kernel, BLOCKS(1, 32), IN(a), OUT(d), gj_int(rows[i].from),
                               gj_int(rows[i].to), gj_int(rows[i].stride));
        if (rows[i].fault) FAILS(status, GJ_ERROR_EXCEPTION, rows[i].message);
        CHECK(rows[i].fault ? gj_last_error()->fault == rows[i].fault
                            : !status && d[3] == 0 && d[259] == 1);
    }
}

TEST(tensor_intrinsics_run_when_they_arrive_as_ir) {
    gj_kernel *kernel = kernel_of(through_clang(
        "extern \"C\" __attribute__((global)) void k(const int *a, const int *b, float *d) {\n"
        "    int x[8], y[8]; float sum[8];\n"
        "    __hmma_m16n16k16_ld_a(x, a, 16, 0), __hmma_m16n16k16_ld_b(y, b, 16, 1);\n"
        "    __hmma_m16n16k16_ld_c_f32(sum, d, 16, 0);\n"
        "    __hmma_m16n16k16_mma_f32f32(sum, x, y, sum, 1, 0);\n"
        "    __hmma_m16n16k16_st_c_f32(d, sum, 16, 0); }"));
    uint16_t a[16][16], b[16][16] = {{0}};
    float d[16][16];
    for (int i = 0; i < 256; i++)
        a[i / 16][i % 16] = (uint16_t)(0x6400 + i), d[i / 16][i % 16] = -1024; /* 1024 + i */
    for (int column = 0; column < 16; column++) b[column][(column + 1) % 16] = 0x3C00;
    OK(RUN(kernel, BLOCKS(1, 32), IN(a), IN(b), INOUT(d)));
    for (int i = 0; i < 256; i++) CHECK(d[i / 16][i % 16] == (float)(i - i % 16 + (i + 1) % 16));
    FAILS(RUN(kernel, BLOCKS(1, 32), IN(a), gj_in(b, 500), INOUT(d)), GJ_ERROR_EXCEPTION,
          ":3:", "out-of-bounds read of b");
}

TEST(tensor_mistakes_are_explained) {
    const char *start =
        "__global__ void k(half *h, float *f, __nv_bfloat16 *n) {\n"
        "wmma_fragment(wmma_matrix_a, 16, 16, 16, half, wmma_row_major) a;\n"
        "wmma_fragment(wmma_matrix_b, 16, 16, 16, __nv_bfloat16, wmma_row_major) b;\n"
        "wmma_fragment(wmma_accumulator, 16, 16, 16, float) c;\n";
    static const char *const rows[][3] = {
        {"sm_61", "wmma_load_matrix_sync(a, h, 16)", "needs sm_70, but the target is sm_61"},
        {"sm_75", "wmma_load_matrix_sync(b, n, 16)", "needs sm_80, but the target is sm_75"},
        {"sm_80", "wmma_load_matrix_sync(a, f, 16)", "needs 'const __half *', not 'float *'"},
        {"sm_80", "wmma_load_matrix_sync(c, f, 16)",
         "takes 4 arguments, not 3: accumulator, pointer, stride, layout"},
        {"sm_80", "wmma_load_matrix_sync()", "takes 3 arguments"},
        {"sm_80", "wmma_store_matrix_sync(h, a, 16, 0)",
         "expected an accumulator, not 'wmma_fragment(wmma_matrix_a"},
        {"sm_80", "wmma_store_matrix_sync((const float *)f, c, 16, 0)", "needs 'float *'"},
        {"sm_80", "wmma_mma_sync(c, b, a, c)", "expected a fragment of wmma_matrix_a"},
        {"sm_80", "wmma_mma_sync(c, a, b, c)", "elements of one type"},
        {"sm_80", "wmma_fragment(wmma_accumulator, 8, 32, 16, float) d; wmma_mma_sync(d, a, b, c)",
         "different shapes"},
        {"sm_80", "wmma::fragment<wmma::accumulator, 16, 16, 16, float> d", "nvcuda::wmma"},
        {"sm_80", "wmma_fill_fragment(f, 0)", "expected a fragment, not 'float *'"},
        {"sm_80", "wmma_fragment(wmma_accumulator, 16, 8, 16, float) d", "shape must be"},
        {"sm_80", "wmma_fragment(wmma_matrix_a, 16, 16, 16, float, 0) d",
         "__half or __nv_bfloat16"},
        {"sm_80", "wmma_fragment(wmma_matrix_a, 16, 16, 16, half) d", "expected wmma_row_major"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        REFUSED(gj_compile(offline(rows[i][0]), text("%s%s; }", start, rows[i][1]), NULL),
                GJ_ERROR_COMPILE, "kernel.cu:5:", rows[i][2]);
}
