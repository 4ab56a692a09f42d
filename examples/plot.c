/* Draws a formula in x and y, which go from -2 to 2 and -1 to 1:
 *
 *     plot 'sin(9 * hypot(x, y) + 3 * atan2(y, x))' >plot.ppm */
#include "gpujit.h"

#include <stdio.h>

enum { WIDTH = 512, HEIGHT = 256 };

static const char *const paint =
    "float value = tanhf(formula(4.f * (i % width) / width - 2, 1 - 4.f * (i / width) / width));\n"
    "pixels[i] = make_uchar3(128 + 127 * value, 190 - 120 * fabsf(value), 160 - 95 * value);";

int main(int argc, char **argv) {
    static unsigned char pixels[HEIGHT][WIDTH][3];
    static char prelude[4096];
    if (argc != 2 ||
        snprintf(prelude, sizeof prelude, "float formula(float x, float y) { return %s; }",
                 argv[1]) >= (int)sizeof prelude) {
        fputs("usage: plot FORMULA >FILE.ppm\n", stderr);
        return 2;
    }
    gj_context *gj = gj_open(NULL);
    gj_kernel *kernel = gj_elementwise(gj, "uchar3 *pixels, int width", paint,
                                       &(gj_compile_options){.prelude = prelude});
    gj_status status = gj_map(kernel, (size_t)WIDTH * HEIGHT, NULL,
                              GJ_ARGS(gj_out(pixels, sizeof pixels), gj_int(WIDTH)));
    if (status) {
        fprintf(stderr, "%s\n", gj_last_error()->message);
    } else {
        printf("P6 %d %d 255\n", WIDTH, HEIGHT);
        fwrite(pixels, sizeof pixels, 1, stdout);
    }
    return gj_close(gj) || status;
}
