/* Reads in a loop, whose checks a GPU makes after the reads. */
#include "../test.h"

#define KERNEL(body) \
    "struct Body { float x, y, z, mass, pad[5]; };" \
    "__global__ void k(const float *x, const int *at, float *sum, int n) { float s = 0;\n" body \
    "\n*sum = s; }"

static gj_status gather(gj_kernel *kernel, int index, int rounds, float *sum) {
    float x[36];
    int at[7] = {0, 0, 0, 0, 0, index, 0};
    for (int i = 0; i < 36; i++) x[i] = (float)i;
    return RUN(kernel, ONE_THREAD, IN(x), IN(at), gj_out(sum, sizeof *sum), gj_int(rounds));
}

TEST(every_part_of_a_bad_read_in_a_loop_is_held_back) {
    const struct {
        const char *source;
        float sum; /* with the index 1 */
    } cases[] = {
        {KERNEL("for (int i = 0; i < n; i++) { float4 v = ((const float4 *)x)[at[i]];"
                "  s += v.x + v.y + v.z + v.w; }"),
         6 * 6 + 22},
        {KERNEL("for (int i = 0; i < n; i++) { Body b = ((const Body *)x)[at[i]];"
                "  s += b.mass + b.pad[4]; }"),
         6 * 11 + 29},
        {KERNEL("for (int i = 0; i < n; i++) { float3 v; memcpy(&v, x + 3 * at[i], sizeof v);"
                "  s += v.z - v.x * v.y; }"),
         6 * 2 - 7},
        {KERNEL("for (int i = 0; i < n; i++) { const Body *b = (const Body *)x + at[i];"
                "  if (b->y > 0) s += b->z; }"),
         6 * 2 + 11},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gj_kernel *kernel = kernel_of(cases[i].source);
        float sum = 0;
        note(cases[i].source);
        FAILS(gather(kernel, 100000000, 7, &sum), GJ_ERROR_EXCEPTION,
              "kernel.cu:2:", "out-of-bounds read of x[");
        OK(gather(kernel, 1, 7, &sum));
        CHECK(sum == cases[i].sum);
    }
}

TEST(a_misaligned_vector_in_a_loop_is_reported) {
    gj_kernel *kernel = kernel_of(KERNEL(
        "for (int i = 0; i < n; i++) { float4 v = *(const float4 *)&x[at[i]]; s += v.x + v.w; }"));
    FAILS(gather(kernel, 1, 7, &(float){0}), GJ_ERROR_EXCEPTION, "misaligned read of 16 bytes");
}

TEST(a_loop_that_only_a_fault_ends_does_end) {
    const char *const sources[] = {
        KERNEL("for (int i = 0; i != n; i += 2) s += x[i];"),
        KERNEL("for (int i = 0; x[i] >= 0; i++) s++;"),
        KERNEL("for (int i = 0;; i++) if ((s += x[i]) < 0) break;"),
        KERNEL("for (int i = 0; i != n; i += 2) for (int j = 0; j < n; j++) s += x[i];"),
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        note(sources[i]);
        FAILS(gather(kernel_of(sources[i]), 0, 7, &(float){0}), GJ_ERROR_EXCEPTION,
              "read of x[36]: x has 36 elements");
    }
}

TEST(the_first_bad_read_of_a_loop_is_the_one_reported) {
    gj_kernel *kernel = kernel_of(KERNEL("for (int i = 0; i < n; i++) s += x[at[i] + i * 8];"));
    FAILS(gather(kernel, 3, 7, &(float){0}), GJ_ERROR_EXCEPTION, "read of x[43]");
}

TEST(a_gather_has_several_reads_between_two_branches) {
    const char *at = ptx_of(KERNEL("for (int i = 0; i < n; i++) s += x[at[i]];"), "sm_90", NULL);
    int most = 0;
    for (char *part = text("%s", at), *end; (end = strstr(part, "bra")) != NULL; part = end + 1) {
        int loads = 0;
        *end = 0;
        for (at = part; (at = strstr(at, "ld.global")) != NULL; at++) loads++;
        most = loads > most ? loads : most;
    }
    CHECK(most >= 2);
}
