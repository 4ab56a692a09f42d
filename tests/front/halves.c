/* half and bfloat16. */
#include "../test.h"

enum { VALUES = 65536, ROWS = 128 };

static const struct Narrow {
    const char *type, *name;
    int fraction_bits, lowest_exponent;
    uint64_t
        checksum; /* of what nvcc 13.0's build of tests/front/sources/halves.cu gives on sm_90 */
} narrows[] = {{"__half", "half", 10, -14, 0x296450a5d617cbcf},
               {"__nv_bfloat16", "bfloat16", 7, -126, 0x9437ec6e5da8a54e}};

static gj_kernel *kernel_for(const struct Narrow *narrow, const char *source) {
    const char *defines[] = {text("T=%s", narrow->type), text("NAME=%s", narrow->name), NULL};
    return gj_get_kernel(compile(source, &(gj_compile_options){.defines = defines}), NULL);
}

static int64_t *all_results(const struct Narrow *narrow) {
    int64_t *out = scratch(sizeof(int64_t[ROWS][VALUES]));
    OK(RUN(kernel_for(narrow, slurp("tests/front/sources/halves.cu", NULL)),
           BLOCKS(VALUES / 256, 256), gj_out(out, sizeof(int64_t[ROWS][VALUES]))));
    return out;
}

static uint64_t checksum_of(const int64_t *results) {
    uint64_t sum = 0;
    for (size_t i = 0; i < (size_t)ROWS * VALUES; i++)
        sum = (sum ^ sum >> 31) * 0x100000001b3 + (uint64_t)results[i];
    return sum;
}

static double value_of_bits(const struct Narrow *narrow, int bits) {
    int one = 1 << narrow->fraction_bits, exponent = (bits & 0x7FFF) / one, fraction = bits % one;
    double size =
        ldexp(exponent ? one + fraction : fraction,
              (exponent ? exponent - 1 : 0) + narrow->lowest_exponent - narrow->fraction_bits);
    if (exponent == 0x7FFF / one) size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

TEST(halves_convert_as_the_standard_says_and_compute_as_nvcc_s_did) {
    for (const struct Narrow *narrow = narrows; narrow < narrows + COUNT_OF(narrows); narrow++) {
        int64_t *flat = all_results(narrow), (*out)[VALUES] = (int64_t(*)[VALUES])flat;
        for (int i = 0; i < VALUES; i++) {
            float wide = 0;
            double value = value_of_bits(narrow, i);
            memcpy(&wide, &out[0][i], sizeof wide);
            CHECK(near(wide, value, 0) && out[1][i] == (isnan(value) ? 0x7FFF : i));
            if (!isfinite(value_of_bits(narrow, i + 1)) || !isfinite(value)) continue;
            CHECK(out[5][i] == i && out[10][i] == i + i % 2 &&
                  out[15][i] == i + 1); /* beside a tie, and on it */
            CHECK(out[9][i] == i && out[14][i] == i + i % 2 &&
                  out[19][i] == i + 1); /* from double */
        }
        note(text("%s: %#llx", narrow->name, (unsigned long long)checksum_of(flat)));
        CHECK(checksum_of(flat) == narrow->checksum);
    }
}

TEST(halves_agree_with_nvcc) {
    need_gpu();
    need_program("nvcc");
    for (const struct Narrow *narrow = narrows; narrow < narrows + COUNT_OF(narrows); narrow++) {
        const char *program = scratch_path("halves");
        CHECK(shell(text(
            "nvcc -w -arch=native -DT=%s -DNAME=%s tests/front/sources/halves_main.cu -o %s && %s >%s.out",
            narrow->type, narrow->name, program, program, program)));
        const int64_t *ours = all_results(narrow),
                      *theirs = (int64_t *)slurp(text("%s.out", program), NULL);
        const char *differences = "";
        for (size_t i = 0; i < (size_t)ROWS * VALUES; i++) {
            if (ours[i] == theirs[i]) continue;
            differences = text("%s\n%s, row %zu, value %#zx: %#lx, not %#lx", differences,
                               narrow->name, i / VALUES, i % VALUES, ours[i], theirs[i]);
            i |= VALUES - 1;
        }
        note(differences);
        CHECK(!*differences);
    }
}

TEST(halves_are_parameters_constants_and_atomics) {
    const char *source =
        "__constant__ T table[] = {0.1, -3, 1e-7f};\n"
        "__global__ void k(T a, T *sums, float *out) {\n"
        "    __shared__ T own; if (!threadIdx.x) own = 0;\n"
        "    __syncthreads();\n"
        "    atomicAdd(&own, (T)1), atomicAdd(sums + 1, a), atomicAdd((PAIR *)sums + 1, PAIR(1, -0.5f));\n"
        "    __syncthreads();\n"
        "    T half = own; half++, half /= 2;\n"
        "    float all[] = {a, half, table[0], table[1], hsqrt(own), a + 0.0001f, sizeof(a * 2), hexp(a)};\n"
        "    if (!threadIdx.x) memcpy(out, all, sizeof all);\n"
        "}";
    for (const struct Narrow *narrow = narrows; narrow < narrows + COUNT_OF(narrows); narrow++) {
        uint16_t sums[4];
        float out[8];
        gj_kernel *kernel = kernel_for(narrow, text("typedef %s2 PAIR;\n%s", narrow->type, source));
        OK(RUN(kernel, BLOCKS(2, 64), gj_float(0.2500001), OUT(sums), OUT(out)));
        CHECK(!sums[0] && value_of_bits(narrow, sums[1]) == 32);
        CHECK(value_of_bits(narrow, sums[2]) == 128 && value_of_bits(narrow, sums[3]) == -64);
        CHECK(out[0] == 0.25 && out[1] == 32.5 && out[3] == -3 && out[4] == 8 &&
              out[5] == 0.25F + 0.0001F);
        CHECK(out[2] == (narrow == narrows ? 0x1.998p-4 : 0x1.9ap-4) && out[6] == 2 &&
              near(out[7], exp(0.25), 4e-3));
        FAILS(RUN(kernel, ONE_THREAD, gj_float(1e39), OUT(sums), OUT(out)), GJ_ERROR_USAGE,
              "cannot hold");
        FAILS(RUN(kernel, ONE_THREAD, gj_float(1), gj_out(sums, 6), OUT(out)), GJ_ERROR_EXCEPTION,
              ":6:", "sums[");
    }
}

/* 1 + 2^-9 + 2^-20 is no half, so only a fused product leaves its last bit. */
TEST(halves_are_fused_as_by_nvcc) {
    gj_kernel *kernel =
        kernel_of("__global__ void k(half a, half c, float *out) {"
                  "    half2 p = {a, a}, q = {c, c}, r = p * p + q;"
                  "    out[0] = a * a + c, out[1] = r.y, out[2] = __hmul_rn(a, a) + c; }");
    float out[3];
    OK(RUN(kernel, ONE_THREAD, gj_float(1 + 0x1p-10), gj_float(-1 - 0x1p-9), OUT(out)));
    CHECK(out[0] == 0x1p-20 && out[1] == 0x1p-20 && out[2] == 0);
    CHECK(strstr(ptx_of("__global__ void k(half2 *p) { *p = *p * p[1] + p[2]; }", "sm_75", NULL),
                 "fma.rn.f16x2"));
}

/* 1 + 3 * 2^-8 lies halfway between two bfloats, and so does the sum. */
TEST(halves_of_ir_s_own_bfloat_type_round_to_even) {
    if (llvm_version() < 19) skip_test("older LLVMs may lack bfloat for a GPU");
    gj_kernel *kernel =
        kernel_of("define ptx_kernel void @k(float %x, double %y, bfloat %z, ptr %out) {"
                  "  %a = fptrunc float %x to bfloat  %b = fptrunc double %y to bfloat"
                  "  %c = fadd bfloat %b, %z  %next = getelementptr bfloat, ptr %out, i32 1"
                  "  store bfloat %a, ptr %out  store bfloat %c, ptr %next  ret void }");
    uint16_t out[2];
    OK(RUN(kernel, ONE_THREAD, gj_float(1 + 0x3p-8), gj_float(-2.0001), gj_float(-0x3p-7),
           OUT(out)));
    CHECK(out[0] == 0x3F82 && out[1] == 0xC002);
}
