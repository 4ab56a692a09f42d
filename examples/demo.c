/* Runs a kernel until it fails, and shows that the device lives on. */
#include "gpujit.h"

#include <stdio.h>

static const char *const source = "__global__ void halve(int *x) {\n"
                                  "    int i = threadIdx.x;\n"
                                  "    if (x[i] % 2) gj_throw(\"%d is odd\", x[i]);\n"
                                  "    x[i] /= 2;\n"
                                  "}\n";

static void halve(gj_kernel *kernel, int x[4]) {
    printf("halve(%d, %d, %d, %d): ", x[0], x[1], x[2], x[3]);
    if (gj_launch(kernel, (gj_shape){.items = {4}}, GJ_ARGS(gj_inout(x, sizeof(int[4])))))
        printf("caught an exception\n%s\n", gj_last_error()->message);
    else
        printf("%d, %d, %d, %d\n", x[0], x[1], x[2], x[3]);
}

int main(void) {
    gj_context *gj = gj_open(NULL);
    gj_kernel *kernel = gj_get_kernel(gj_compile(gj, source, NULL), "halve");
    if (!kernel) {
        puts(gj_last_error()->message);
        return 1;
    }
    printf("device: %s\n", gj_device_name(gj));
    int x[4] = {4, 8, 10, 16};
    halve(kernel, x);
    halve(kernel, x);
    halve(kernel, (int[]){2, 4, 6, 8});
    return gj_close(gj);
}
