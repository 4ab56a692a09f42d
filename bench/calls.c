/* Allocating, and launching with host arrays, against CuPy, which a script times. */
#include "bench.h"

enum { ROUNDS = 51 };

typedef struct Calling {
    gj_context *gpu;
    gj_kernel *saxpy;
    size_t bytes;
    float *x, *y;
} Calling;

static void allocate_and_free(void *data) {
    const Calling *c = data;
    void *memory = gj_alloc(c->gpu, c->bytes);
    require(memory && !gj_free(c->gpu, memory), "allocating");
}

static void launch_on_host_arrays(void *data) {
    const Calling *c = data;
    size_t count = c->bytes / sizeof(float);
    require(!gj_launch(c->saxpy, (gj_shape){.items = {count}},
                       GJ_ARGS(gj_inout(c->y, c->bytes), gj_in(c->x, c->bytes), gj_float(2),
                               gj_uint(count))),
            "a launch with host arrays");
}

static void bench_python(void) {
    char line[128] = "", *end = NULL;
    FILE *script = popen("PYTHONPATH=python python3 -B bench/python_launches.py 2>/dev/null", "r");
    bool has_line = script && fgets(line, sizeof line, script);
    if (script) pclose(script);
    double ours = strtod(line, &end);
    if (has_line)
        report("launch, Python", "saxpy", ours, "CuPy", strtod(end, NULL));
    else
        skip_table("launch, Python", "CuPy");
}

/* Each line of the script's output has a table, a size and CuPy's seconds. */
void bench_calls(gj_context *gpu) {
    Case saxpy = case_named("saxpy", "small");
    Calling calling = {gpu, compile_case(gpu, &saxpy, (gj_compile_options){0}), 0,
                       calloc(1, 64 << 20), calloc(1, 64 << 20)};
    char *output = NULL;
    FILE *script = popen("python3 bench/cupy_calls.py 2>/dev/null", "r");
    bool has_output = script && getdelim(&output, &(size_t){0}, 0, script) > 0;
    bool has_cupy = script && pclose(script) == 0 && has_output;
    fill_random(calling.x, 16 << 20);
    for (char *line = has_cupy ? strtok(output, "\n") : NULL; line; line = strtok(NULL, "\n")) {
        bool allocates = *line == 'a';
        char *size = strchr(line, ' ') + 1, *end = NULL;
        calling.bytes = strtoul(size, &end, 10);
        double theirs = strtod(end, NULL);
        Timed timed = {allocates ? allocate_and_free : launch_on_host_arrays, &calling, 0};
        time_together(&timed, 1, ROUNDS);
        *end = 0;
        report(allocates ? "allocate" : "host arrays", size, timed.seconds, "CuPy", theirs);
    }
    if (!has_cupy) skip_table("calls", "CuPy");
    report_mean("allocate");
    report_mean("host arrays");
    bench_python();
    free(output), free(calling.x), free(calling.y);
}
