/* Gradients, checked: beside the kernel that each was made from, and beside PyTorch. */
#include "bench.h"

typedef struct Derived {
    const char *row, *kernel, *names;
    size_t n, outputs, inputs;
} Derived;

static const Derived rows[] = {{"elementwise", "elementwise", "y, x", 1 << 26, 1 << 26, 1 << 26},
                               {"scalar", "elementwise", "y, x, a", 1 << 26, 1 << 26, 1 << 26},
                               {"bonds", "bonds", "y, x", 1 << 22, 1, 5 << 22},
                               {"all_pairs", "all_pairs", "y, x", 1 << 15, 1 << 15, 3 << 15},
                               {"recurrence", "recurrence", "y, x", 1 << 21, 1 << 21, 1 << 21},
                               {"tiled_matmul", "tiled_matmul", "y, x", 1024, 1 << 20, 2 << 20}};

typedef struct Sweep {
    gj_context *gj;
    gj_kernel *kernel;
    gj_shape shape;
    gj_arg args[8];
    size_t count;
} Sweep;

static void run_sweep(void *data) {
    const Sweep *s = data;
    require(!gj_launch(s->kernel, s->shape, s->args, s->count) && !gj_sync(s->gj),
            "a gradient's benchmark");
}

static void apply(gj_context *gj, float *x, size_t count, const char *statement) {
    require(
        !gj_map(gj_elementwise(gj, "float *x", statement, NULL), count, NULL, GJ_ARGS(gj_ptr(x))) &&
            !gj_sync(gj),
        statement);
}

static double sum_of(gj_context *gj, const float *x, size_t count, const char *term) {
    double sum = 0;
    require(!gj_reduce(gj_reduction(gj, "const float *x", "double", term, "a + b", "0", NULL),
                       count, NULL, &sum, sizeof sum, GJ_ARGS(gj_ptr(x))),
            term);
    return sum;
}

/* The derivative of the sum of y, along one direction. */
static bool agrees_with_difference(Sweep *forward, const Derived *of, float *y, float *x,
                                   const float *d_x) {
    double sums[2], slope = sum_of(forward->gj, d_x, of->inputs, "i % 3 ? x[i] * (1 + i % 5) : 0");
    for (int side = 0; side < 2; side++) {
        apply(forward->gj, x, of->inputs,
              side ? "if (i % 3) x[i] -= (1 + i % 5) / 64.f"
                   : "if (i % 3) x[i] += (1 + i % 5) / 128.f");
        apply(forward->gj, y, of->outputs, "x[i] = 0");
        run_sweep(forward);
        sums[side] = sum_of(forward->gj, y, of->outputs, "x[i]");
    }
    return fabs((sums[0] - sums[1]) * 64 - slope) < 0.1 * fabs(slope);
}

/* Each launch consumes its seed. */
static double time_gradient(Sweep *reverse, const Derived *of, float *d_y, float *d_x) {
    double times[7];
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        apply(reverse->gj, d_y, of->outputs, "x[i] = 1");
        apply(reverse->gj, d_x, of->inputs, "x[i] = 0");
        double start = now();
        run_sweep(reverse);
        times[i] = now() - start;
    }
    return median(times, COUNT_OF(times));
}

static void measure_gradient(gj_context *gj, gj_module *module, const Derived *of,
                             const char *torch) {
    float *y = gj_alloc(gj, 4 * of->outputs), *d_y = gj_alloc(gj, 4 * of->outputs),
          *d_a = gj_alloc(gj, 4);
    float *x = gj_alloc(gj, 4 * of->inputs), *d_x = gj_alloc(gj, 4 * of->inputs);
    int *pairs = gj_alloc(gj, 8 * of->n);
    Sweep forward = {gj, gj_get_kernel(module, of->kernel),
                     .shape = {.items = {of->n}, .block = {128}},
                     .args = {gj_ptr(y), gj_ptr(x), gj_float(0.5), gj_uint(of->n)}, .count = 4};
    apply(gj, x, of->inputs, "x[i] = .2f + i * 7919 % 1009 / 1009.f");
    require(!gj_map(gj_elementwise(gj, "int2 *p, int count", "p[i] = make_int2(i, (i + 1) % count)",
                                   NULL),
                    of->n, NULL, GJ_ARGS(gj_ptr(pairs), gj_uint(of->n))),
            "pairs");
    if (!strcmp(of->row, "bonds")) forward.args[forward.count++] = gj_ptr(pairs);
    if (!strcmp(of->row, "recurrence")) forward.args[forward.count++] = gj_int(256);
    if (!strcmp(of->row, "tiled_matmul"))
        forward.shape = (gj_shape){.items = {of->n, of->n}, .block = {16, 16}};
    Sweep reverse = forward;
    reverse.kernel = gj_gradient(forward.kernel, of->names);
    reverse.args[reverse.count++] = gj_ptr(d_y);
    reverse.args[reverse.count++] = gj_ptr(d_x);
    if (strchr(of->names, 'a')) reverse.args[reverse.count++] = gj_ptr(d_a);
    Timed timed = {run_sweep, &forward, 0};
    time_together(&timed, 1, 7);
    double seconds = time_gradient(&reverse, of, d_y, d_x);
    if (!agrees_with_difference(&forward, of, y, x, d_x)) report_wrong("gradient", of->row);
    report("gradient", of->row, seconds, "its kernel", timed.seconds);
    const char *line = torch ? strstr(torch, of->row) : NULL;
    if (line)
        report("both sweeps", of->row, timed.seconds + seconds, "PyTorch",
               strtod(line + strlen(of->row), NULL));
    void *all[] = {y, d_y, d_a, x, d_x, pairs};
    for (size_t i = 0; i < COUNT_OF(all); i++) gj_free(gj, all[i]);
}

void bench_gradients(gj_context *gpu) {
    char *torch = NULL;
    FILE *script = popen("python3 bench/gradients/in_torch.py 2>/dev/null", "r");
    bool has_torch = script && getdelim(&torch, &(size_t){0}, 0, script) > 0;
    if (script) pclose(script);
    gj_module *module = gj_compile_file(gpu, "bench/gradients/kernels.cu", NULL);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        measure_gradient(gpu, module, &rows[i], has_torch ? torch : NULL);
    if (!has_torch) skip_table("both sweeps", "PyTorch");
    gj_unload(module);
    free(torch);
}
