/* Elementwise kernels and reductions, beside a copy that moves as many bytes. */
#include "bench.h"

enum { REPEATS = 5 };

static const size_t array_bytes = (size_t)1 << 31;

/* With x = 2 and y = 1 everywhere, each element or value is `expected`. */
static const struct Row {
    const char *name, *type, *text, *combine;
    size_t element_bytes, arrays_moved;
    float expected;
} array_rows[] = {
    {"scale", "float", "z[i] = 3 * x[i]", NULL, 4, 2, 6},
    {"saxpy", "float", "z[i] = 3 * x[i] + y[i]", NULL, 4, 3, 7},
    {"powi", "float", "z[i] = powif(x[i], n)", NULL, 4, 2, 8},
    {"saxpy, half", "half", "z[i] = 3 * x[i] + y[i]", NULL, 2, 3, 7},
    {"sum", "float", "x[i]", "a + b", 4, 1, 2},
    {"max", "float", "x[i]", "max(a, b)", 4, 1, 2},
    {"dot", "float", "x[i] * y[i]", "a + b", 4, 2, 2},
};

typedef struct Sweep {
    gj_context *gpu;
    const struct Row *row;
    gj_kernel *kernel;
    void *arrays[3];
    float result;
} Sweep;

#define SWEEP_ARGS(s) \
    GJ_ARGS(gj_ptr((s)->arrays[0]), gj_ptr((s)->arrays[1]), gj_ptr((s)->arrays[2]), gj_int(3))

static void run_sweep(void *data) {
    Sweep *s = data;
    size_t count = array_bytes / s->row->element_bytes;
    for (int i = 0; i < REPEATS; i++)
        require(s->row->combine ? !gj_reduce(s->kernel, count, NULL, &s->result, sizeof s->result,
                                             SWEEP_ARGS(s))
                                : !gj_map(s->kernel, count, NULL, SWEEP_ARGS(s)),
                s->row->name);
    require(!gj_sync(s->gpu), s->row->name);
}

static void run_copy(void *data) {
    const Sweep *s = data;
    for (int i = 0; i < REPEATS; i++) bare_copy(s->arrays[2], s->arrays[0], array_bytes);
    bare_sync();
}

static void bench_row(Sweep *s) {
    const struct Row *row = s->row;
    size_t count = array_bytes / row->element_bytes;
    char define[32];
    snprintf(define, sizeof define, "T=%s", row->type);
    gj_compile_options options = {.defines = (const char *[]){define, NULL}};
    const char *params = "const T *x, const T *y, T *z, int n";
    require(
        !gj_map(gj_elementwise(s->gpu, "T *x, T *y, T *z, int n", "x[i] = 2, y[i] = 1", &options),
                count, NULL, SWEEP_ARGS(s)),
        "filling");
    s->kernel = row->combine
                    ? gj_reduction(s->gpu, params, "float", row->text, row->combine, "0", &options)
                    : gj_elementwise(s->gpu, params, row->text, &options);
    Timed times[] = {{run_copy, s, 0}, {run_sweep, s, 0}};
    time_together(times, 2, 11);
    if (!row->combine)
        require(!gj_reduce(gj_reduction(s->gpu, params, "float", "z[i]", "a + b", "0", &options),
                           count, NULL, &s->result, sizeof s->result, SWEEP_ARGS(s)),
                "summing");
    require(s->result == row->expected * (strcmp(row->name, "max") ? (float)count : 1), row->name);
    report(row->combine ? "reduction" : "elementwise", row->name, times[1].seconds / REPEATS,
           "copy", times[0].seconds / REPEATS * (double)row->arrays_moved / 2);
}

void bench_arrays(gj_context *gpu) {
    Sweep sweep = {.gpu = gpu};
    for (size_t i = 0; i < COUNT_OF(sweep.arrays); i++)
        require((sweep.arrays[i] = gj_alloc(gpu, array_bytes)) != NULL, "an array");
    for (sweep.row = array_rows; sweep.row < array_rows + COUNT_OF(array_rows); sweep.row++)
        bench_row(&sweep);
    for (size_t i = 0; i < COUNT_OF(sweep.arrays); i++) gj_free(gpu, sweep.arrays[i]);
    report_mean("elementwise");
    report_mean("reduction");
}
