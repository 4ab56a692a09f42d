/* Multiplies two matrices of halves on tensor cores with matmul.cu, whose path may be given.
 * One-line kernels fill them and check the product. */
#include "gpujit.h"

#include <stdio.h>

enum { N = 256, COUNT = N * N };

int main(int argc, char **argv) {
    gj_context *gj = gj_open(NULL);
    gj_kernel *matmul =
        gj_get_kernel(gj_compile_file(gj, argc > 1 ? argv[1] : "examples/matmul.cu", NULL), NULL);
    gj_kernel *fill =
        gj_elementwise(gj, "half *a, half *b", "a[i] = i % 7 - 3, b[i] = i % 5 - 2", NULL);
    gj_kernel *count_wrong = gj_reduction(
        gj, "const float *c, const half *a, const half *b, int n", "int",
        "({ float sum = 0;"
        "   for (int k = 0; k < n; k++) sum += (float)a[i / n * n + k] * b[k * n + i % n];"
        "   sum != c[i]; })",
        "a + b", "0", NULL);
    gj_arg a = gj_ptr(gj_alloc(gj, COUNT * sizeof(short))),
           b = gj_ptr(gj_alloc(gj, COUNT * sizeof(short)));
    gj_arg c = gj_ptr(gj_alloc(gj, COUNT * sizeof(float)));
    gj_shape shape = {.grid = {N / 128, N / 128}, .block = {256}};
    int wrong = 0;
    if (gj_map(fill, COUNT, NULL, GJ_ARGS(a, b)) ||
        gj_launch(matmul, shape, GJ_ARGS(c, a, b, gj_int(N))) ||
        gj_reduce(count_wrong, COUNT, NULL, &wrong, sizeof wrong, GJ_ARGS(c, a, b, gj_int(N)))) {
        puts(gj_last_error()->message);
        return 1;
    }
    printf("%d of %d elements are wrong\n", wrong, COUNT);
    return gj_close(gj) || wrong;
}
