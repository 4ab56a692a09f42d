/* What `profile` counts. */
#include "../test.h"

static const gj_compile_options profiled = {.profile = true};

static gj_line_profile line_in(gj_module *module, int number) {
    gj_line_profile lines[32];
    size_t count = 0;
    OK(gj_get_profile(module, lines, COUNT_OF(lines), &count));
    for (size_t i = 0; i < count; i++)
        if (lines[i].line == number) return lines[i];
    return (gj_line_profile){.file = "", .text = ""};
}

/* One warp runs each, and its second line has these counts. */
static const struct Row {
    const char *body;
    uint64_t global_requests, sectors, fewest_sectors, shared_requests, bank_conflicts;
} rows[] = {
    {"x[t] = 1;", 1, 4, 4, 0, 0},
    {"x[t + 1] = 1;", 1, 5, 4, 0, 0},
    {"x[t * 32] = x[0];", 2, 33, 5, 0, 0},
    {"((char *)x)[t] = 1;", 1, 1, 1, 0, 0},
    {"y[t] = x[t] * x[t];", 2, 8, 8, 0, 0},
    {"((float4 *)y)[t] = ((float4 *)x)[t];", 2, 32, 32, 0, 0},
    {"((float3 *)y)[t] = ((float3 *)x)[t];", 6, 72, 24, 0, 0},
    {"float2 *p = (float2 *)x; y[t] = p[t].x + p[t].y;", 2, 12, 12, 0, 0},
    {"if (t & 1) x[t] = 1; else y[t] = 2;", 2, 8, 4, 0, 0},
    {"for (int j = 0; j < 8; j++) if ((j + t) % 8 == 0) x[j * 32 + t] = 1;", 8, 32, 8, 0, 0},
    {"for (int j = 0; j < t; j++) own[j] = j; y[t] = t ? own[t / 2] : 0;", 1, 4, 4, 0, 0},
    {"y[t] = table[t % 3 + noinline(t)];", 1, 4, 4, 0, 0},
    {"s[t] = 1;", 0, 0, 0, 1, 0},
    {"s[t * 2] = s[0];", 0, 0, 0, 2, 1},
    {"s[t * 32] = 1;", 0, 0, 0, 1, 31},
    {"s[t * 33] = 1;", 0, 0, 0, 1, 0},
    {"((char *)s)[t] = 1, ((double *)s)[t + 8] = 1, ((float4 *)s)[t + 32] = {};", 0, 0, 0, 3, 0},
    {"((double *)s)[t * 2] = 1;", 0, 0, 0, 1, 2},
};

TEST(profiling_counts_sectors_and_conflicts_as_a_warp_would_cause_them) {
    for (const struct Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        note(row->body);
        gj_module *module = gj_compile(
            offline("cpu"),
            text(
                "__constant__ float table[9]; __device__ __noinline__ int noinline(int n) { return n %% 4 ? noinline(n - 1) : 1; }"
                "__global__ void k(float *x, float *y) { __shared__ float s[1100]; float own[32]; int t = threadIdx.x;\n%s\n}",
                row->body),
            &profiled);
        OK(RUN(gj_get_kernel(module, "k"), BLOCKS(1, 32), OUT((float[1024]){0}),
               OUT((float[1024]){0})));
        gj_line_profile got = line_in(module, 2);
        note(text("%s gives %lu %lu %lu %lu %lu", row->body, got.global_requests, got.sectors,
                  got.fewest_sectors, got.shared_requests, got.bank_conflicts));
        CHECK(got.global_requests == row->global_requests && got.sectors == row->sectors &&
              got.fewest_sectors == row->fewest_sectors);
        CHECK(got.shared_requests == row->shared_requests &&
              got.bank_conflicts == row->bank_conflicts);
        gj_unload(module);
    }
}

TEST(profiling_counts_lanes_and_adds_up_launches_and_instances) {
    gj_module *module = gj_compile(
        offline("cpu"),
        "template <class T> __global__ void k(T *x, int *lock) { int t = threadIdx.x;\n"
        "if (t % 4 == 0)\n x[t] = __reduce_add_sync(__activemask(), 1);\nx[t] += 1;\n"
        "while (atomicCAS(lock, 0, 1)) {} lock[1]++; __threadfence(); atomicExch(lock, 0); }",
        &(gj_compile_options){.profile = true, .sanitize = true});
    int x[40] = {0}, lock[2] = {0};
    size_t count = 9;
    OK(gj_get_profile(module, NULL, 0, &count));
    CHECK(count == 0);
    OK(RUN(gj_get_kernel(module, "k<int>"), BLOCKS(1, 40), INOUT(x), INOUT(lock)));
    CHECK(x[0] == 9 && x[32] == 3 && lock[1] == 40);
    OK(RUN(gj_get_kernel(module, "k<float>"), BLOCKS(1, 32), INOUT(x), INOUT(lock)));
    CHECK(line_in(module, 3).warps == 3 && line_in(module, 3).lanes == 18 &&
          line_in(module, 4).warps == 3 && line_in(module, 4).lanes == 72);
    CHECK(!strcmp(line_in(module, 4).text, "x[t] += 1;") &&
          !strcmp(line_in(module, 4).file, "kernel.cu"));
    gj_line_profile first[2] = {{.line = -1}, {.line = -1}};
    OK(gj_get_profile(module, first, 1, &count));
    CHECK(count == 5 && first[0].line == 1 && first[1].line == -1);
    FAILS(gj_get_profile(module, NULL, 1, &count), GJ_ERROR_USAGE, "array is NULL");
    FAILS(
        gj_get_profile(gj_compile(offline("cpu"), "__global__ void k() {}", NULL), NULL, 0, &count),
        GJ_ERROR_USAGE, "without `profile`");
}
