/* Heat spreads over a plate whose edges wrap around. Its side comes from the command line, yet the
 * kernel has it as a constant, so no remainder is a division: that is what compiling late buys. */
#include "gpujit.h"

#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 100 };

static const char *const source =
    "#define AT(y, x) old[(y) % SIDE * SIDE + (x) % SIDE]\n"
    "__global__ void spread(float *next, const float *old) {\n"
    "    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
    "    if (x < SIDE && y < SIDE)\n"
    "        next[y * SIDE + x] = (AT(y, x) + AT(y, x + 1) + AT(y + 1, x) +\n"
    "                              AT(y, x + SIDE - 1) + AT(y + SIDE - 1, x)) / 5;\n"
    "}\n";

static gj_status simulate(gj_context *gj, size_t side) {
    char define[32];
    snprintf(define, sizeof define, "SIDE=%zuu", side);
    gj_compile_options options = {.defines = (const char *[]){define, NULL}};
    gj_kernel *spread = gj_get_kernel(gj_compile(gj, source, &options), "spread");
    gj_kernel *sum =
        gj_reduction(gj, "const float *plate", "double", "plate[i]", "a + b", "0", NULL);
    float *plates[2] = {gj_alloc(gj, side * side * sizeof(float)),
                        gj_alloc(gj, side * side * sizeof(float))};
    if (!spread || !sum || !plates[0] || !plates[1]) return gj_last_error()->status;

    float corner = 1000;
    double total = 0;
    gj_status status = gj_copy(gj, plates[0], &corner, sizeof corner);
    for (int step = 0; step < STEPS && !status; step++)
        status = gj_launch(spread, (gj_shape){.items = {side, side}},
                           GJ_ARGS(gj_ptr(plates[1 - step % 2]), gj_ptr(plates[step % 2])));
    if (!status) status = gj_copy(gj, &corner, plates[STEPS % 2], sizeof corner);
    if (!status)
        status = gj_reduce(sum, side * side, NULL, &total, sizeof total,
                           GJ_ARGS(gj_ptr(plates[STEPS % 2])));
    if (!status)
        printf("after %d steps the corner has %.2f of the heat, which is %.1f in all\n", STEPS,
               corner, total);
    return status;
}

int main(int argc, char **argv) {
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : 200;
    if (side < 1 || side > 30000) return fputs("usage: heat [SIDE]\n", stderr), 2;
    gj_context *gj = gj_open(NULL);
    gj_status status = simulate(gj, (size_t)side);
    if (status) puts(gj_last_error()->message);
    return gj_close(gj) || status;
}
