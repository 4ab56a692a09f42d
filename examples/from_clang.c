/* Runs the IR that clang made of template.cu, whose path may be given. It is checked like C. */
#include "gpujit.h"

#include <stdio.h>

int main(int argc, char **argv) {
    gj_context *gj = gj_open(NULL);
    gj_kernel *apply = gj_get_kernel(
        gj_compile_file(gj, argc > 1 ? argv[1] : "examples/template.ll", NULL), "apply");
    int values[3] = {2, 3, 4};
    for (size_t threads = 3; threads <= 4; threads++) {
        if (gj_launch(apply, (gj_shape){.items = {threads}},
                      GJ_ARGS(gj_inout(values, sizeof values))))
            puts(gj_last_error()->message);
        else
            printf("%d %d %d\n", values[0], values[1], values[2]);
    }
    return gj_close(gj) || !apply;
}
