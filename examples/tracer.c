/* Runs an instance of a C++ kernel template, and writes its picture:
 *
 *     tracer >tracer.ppm */
#include "gpujit.h"

#include <stdio.h>

enum { WIDTH = 400, HEIGHT = 200, SAMPLES = 32 };

int main(void) {
    static unsigned char pixels[HEIGHT][WIDTH][3];
    gj_context *gj = gj_open(NULL);
    gj_kernel *trace = gj_get_kernel(gj_compile_file(gj, "examples/tracer.cu", NULL), "trace<6>");
    gj_status status = gj_launch(
        trace, (gj_shape){.items = {WIDTH, HEIGHT}},
        GJ_ARGS(gj_out(pixels, sizeof pixels), gj_int(WIDTH), gj_int(HEIGHT), gj_int(SAMPLES)));
    if (status) {
        fprintf(stderr, "%s\n", gj_last_error()->message);
    } else {
        printf("P6 %d %d 255\n", WIDTH, HEIGHT);
        fwrite(pixels, sizeof pixels, 1, stdout);
    }
    return gj_close(gj) || status;
}
