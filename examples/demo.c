/* Catches a read past the end of an array, and shows that the device lives on. */
#include "gpujit.h"

#include <stdio.h>

static const char *const source = "__global__ void scale(float *x, float a, int n) {\n"
                                  "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                  "    if (i < n) x[i] *= a;\n"
                                  "}\n";

int main(void) {
    gj_context *gj = gj_open(NULL);
    gj_kernel *scale = gj_get_kernel(gj_compile(gj, source, NULL), "scale");
    if (!scale) {
        puts(gj_last_error()->message);
        return 1;
    }
    printf("device: %s\n", gj_device_name(gj));
    float x[4] = {1, 2, 3, 4};
    for (int n = 5; n >= 4; n--) {
        printf("\nscale(x, 10, %d): ", n);
        if (gj_launch(scale, (gj_shape){.items = {(size_t)n}},
                      GJ_ARGS(gj_inout(x, sizeof x), gj_float(10), gj_int(n))))
            printf("caught an exception\n%s\n", gj_last_error()->message);
        else
            printf("%g, %g, %g, %g\n", x[0], x[1], x[2], x[3]);
    }
    return gj_close(gj);
}
