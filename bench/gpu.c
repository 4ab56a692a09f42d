/* Kernels and launches on a GPU: checked against unchecked, and both against nvcc. */
#include "bench.h"

typedef struct Contender {
    Instance *instance;
    gj_kernel *kernel; /* or */
    void *function;
    int launches;
    bool syncs_each, varies; /* the last argument, an int, changes with each launch */
} Contender;

static void run_contender(void *data) {
    Contender *c = data;
    Instance *instance = c->instance;
    size_t last = instance->count - 1;
    for (int i = 0; i < c->launches; i++) {
        if (c->varies) instance->args[last] = gj_int(instance->values[last].integer = 1 + i % 16);
        if (c->kernel)
            require(!gj_launch(c->kernel, instance->of->shape, instance->args, instance->count),
                    "a launch");
        else
            bare_launch(c->function, &instance->of->shape, instance);
        if (!c->syncs_each && i + 1 < c->launches) continue;
        if (c->kernel)
            require(!gj_sync(instance->context), "a sync");
        else
            bare_sync();
    }
}

static void race(Contender *contenders, Timed *times, size_t count, int rounds) {
    for (size_t i = 0; i < count; i++) times[i] = (Timed){run_contender, &contenders[i], 0};
    time_together(times, count, rounds);
    for (size_t i = 0; i < count; i++) times[i].seconds /= contenders[i].launches;
}

static void bench_case(gj_context *gpu, const Case *of, bool with_nvcc) {
    Instance instance = open_instance(gpu, of);
    Contender contenders[4] = {
        {&instance, compile_case(gpu, of->name, true, NULL), .launches = 5},
        {&instance, compile_case(gpu, of->name, false, NULL), .launches = 5}};
    size_t count = 2;
    Timed times[4];
    if (with_nvcc)
        contenders[count++] = (Contender){
            &instance, .function = nvcc_kernel("bench/kernels", of->name), .launches = 5};
    if (with_nvcc && !strcmp(of->name, "convolution"))
        contenders[count++] =
            (Contender){&instance, compile_case(gpu, of->name, false, "RADIUS=2"), .launches = 5};
    float *expected = result_of(&instance, run_contender, &contenders[0]);
    for (size_t i = 1; i < count; i++) {
        float *result = result_of(&instance, run_contender, &contenders[i]);
        require_alike(of, result, expected);
        free(result);
    }
    free(expected);
    race(contenders, times, count, 11);
    report("check cost", of->name, times[1].seconds, "unchecked", times[0].seconds);
    if (count > 2) report("run unchecked", of->name, times[0].seconds, "nvcc", times[2].seconds);
    if (count > 2) report("run checked", of->name, times[1].seconds, "nvcc", times[2].seconds);
    if (count > 3) report("specialised", of->name, times[3].seconds, "nvcc", times[2].seconds);
    close_instance(&instance);
}

void bench_kernels(gj_context *gpu) {
    static Case cases[32];
    bool with_nvcc = has_nvcc();
    for (size_t i = 0, count = get_cases(cases, false); i < count; i++)
        bench_case(gpu, &cases[i], with_nvcc);
    report_mean("check cost");
    report_mean("run unchecked");
    report_mean("run checked");
    if (!with_nvcc) skip_table("run", "nvcc");
}

/* The kernels are tiny, so that the host sets the pace. */
void bench_launches(gj_context *gpu) {
    static const Case cases[] = {{"saxpy",
                                  {.grid = {1, 1, 1}, .block = {32, 1, 1}},
                                  {{'F', 256}, {'F', 256}, {'f', 0}, {'i', 16}}},
                                 {"tiled_matmul",
                                  {.grid = {1, 1, 1}, .block = {16, 16, 1}},
                                  {{'F', 256}, {'F', 256}, {'F', 256}, {'i', 16}}}};
    static const char *const tables[] = {"launch", "launch, new n", "launch + sync"};
    if (!has_nvcc()) skip_table("launch", "nvcc");
    for (size_t i = 0; i < COUNT_OF(cases) && has_nvcc(); i++) {
        Instance instance = open_instance(gpu, &cases[i]);
        gj_kernel *kernel = compile_case(gpu, cases[i].name, false, NULL);
        void *function = nvcc_kernel("bench/kernels", cases[i].name);
        for (int how = 0; how < 3; how++) {
            Contender contenders[] = {{&instance, kernel, NULL, 200, how == 2, how == 1},
                                      {&instance, NULL, function, 200, how == 2, how == 1}};
            Timed times[2];
            race(contenders, times, 2, 101);
            report(tables[how], cases[i].name, times[0].seconds, "driver", times[1].seconds);
        }
        close_instance(&instance);
    }
}
