/* The front end's time for a kernel of 50 lines, and how it grows with the source. */
#include "bench.h"

static char *numbered_kernels(int count) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    for (int kernel = 0; kernel < count; kernel++) {
        fprintf(out,
                "__global__ void k%d(const float *x, float *y, int n) {\n"
                "    __shared__ float tile[256];\n"
                "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                "    float sum = 0;\n",
                kernel);
        for (int step = 0; step < 11; step++)
            fprintf(out,
                    "    tile[threadIdx.x] = i + %d < n ? x[i + %d] : 0;\n"
                    "    __syncthreads();\n"
                    "    for (int k = 0; k < n %% 8; k++)\n"
                    "        sum += sqrtf(tile[k]) * %d.5f;\n",
                    step, step, step);
        fputs("    if (i < n) y[i] = sum;\n}\n", out);
    }
    fclose(out);
    return text;
}

static double front_seconds(gj_context *context, int kernels, int rounds) {
    char *source = numbered_kernels(kernels), define[32];
    double times[32];
    for (int round = 0; round < rounds; round++) {
        snprintf(define, sizeof define, "ROUND=%d", round);
        gj_compile_options options = {.defines = (const char *[]){define, NULL}, .unchecked = true};
        gj_module *module = gj_compile(context, source, &options);
        require(module, "compiling");
        times[round] = gj_compile_times(module)->front;
        gj_unload(module);
    }
    free(source);
    return median(times, rounds);
}

void bench_front(void) {
    gj_context *context = gj_open(&(gj_options){.device = "sm_80"});
    double one = front_seconds(context, 1, 21), ten = front_seconds(context, 10, 5);
    printf("front end: 50 lines %.3f ms; 500 lines %.1f times that\n", one * 1e3, ten / one);
    gj_close(context);
}
