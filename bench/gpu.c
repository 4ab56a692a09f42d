/* Kernels and launches on a GPU: checked against unchecked, and both against NVRTC. */
#include "bench.h"

typedef struct Contender {
    Instance *instance;
    gj_kernel *kernel; /* or */
    void *function;
    int launches;
    bool syncs_each, varies; /* the last argument, an int, never repeats */
} Contender;

static void run_contender(void *data) {
    Contender *c = data;
    Instance *instance = c->instance;
    static int size;
    size_t last = instance->count - 1;
    for (int i = 0; i < c->launches; i++) {
        if (c->varies) instance->args[last] = gj_int(instance->values[last].integer = ++size);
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

/* The prover cannot see through this, and the assembler makes nothing of it. */
static const char *const hides_block =
    "__device__ unsigned hidden(unsigned x) { return __byte_perm(x, 0, 0x3210); }\n"
    "#define blockIdx make_uint3(hidden(blockIdx.x), hidden(blockIdx.y), hidden(blockIdx.z))\n";

static bool fix_numbers(Instance *instance) {
    bool has_any = false;
    for (size_t i = 0; i < instance->count; i++) {
        if (instance->of->operands[i].kind != 'I') continue;
        instance->args[i] = gj_fixed(instance->args[i]);
        has_any = true;
    }
    return has_any;
}

enum { PEER, UNCHECKED, CHECKED, UNPROVED, FIXED, CONTENDERS };

/* Contenders after the last table are left out. */
static void bench_case(gj_context *gpu, const Case *of, const char *const tables[CONTENDERS]) {
    Instance instance = open_instance(gpu, of), fixed = instance;
    gj_kernel *checked = compile_case(gpu, of, (gj_compile_options){0});
    Contender contenders[CONTENDERS] = {
        [PEER] = {&instance, .function = nvrtc_kernel(of->source, of->kernel)},
        [UNCHECKED] = {&instance,
                       .kernel = compile_case(gpu, of, (gj_compile_options){.unchecked = true})},
        [CHECKED] = {&instance, .kernel = checked},
        [UNPROVED] = {&instance, .kernel = compile_case(
                                     gpu, of, (gj_compile_options){.prelude = hides_block})},
        [FIXED] = {&fixed, .kernel = checked}};
    size_t count = !tables[UNPROVED] ? UNPROVED : fix_numbers(&fixed) ? CONTENDERS : FIXED;
    Timed times[CONTENDERS];
    const void *expected = NULL;
    bool is_right = true;
    for (size_t i = 0; i < count; i++) {
        contenders[i].launches = 1;
        const void *result = result_of(&instance, run_contender, &contenders[i], i == PEER);
        if (i == PEER) expected = result;
        if (i != PEER && !are_alike(of, result, expected)) {
            report_wrong(tables[i], of->name);
            is_right = false;
        }
        contenders[i].launches = 5;
    }
    race(contenders, times, count, 7);
    for (size_t i = UNCHECKED; i < count && !of->is_recursive && is_right; i++)
        report(tables[i], of->name, times[i].seconds, "NVRTC", times[PEER].seconds);
    if (of->is_recursive && is_right)
        report("recursion", of->name, times[CHECKED].seconds, "NVRTC", times[PEER].seconds);
    close_instance(&instance);
}

/* The driver's stack only grows, so no other recursion may have run. */
void bench_stack(gj_context *gpu) {
    Case of = case_named("recursive_tracer", "small");
    Instance instance = open_instance(gpu, &of);
    size_t before = free_gpu_bytes();
    run_contender(&(Contender){&instance,
                               compile_case(gpu, &of, (gj_compile_options){.stack_bytes = 1024}),
                               .launches = 1});
    printf("recursion with a stack of 1 KB takes %.2f GB\n",
           ((double)before - (double)free_gpu_bytes()) / 1e9);
    close_instance(&instance);
}

void bench_kernels(gj_context *gpu) {
    static const char *const tables[] = {NULL,           "run unchecked", "run checked",
                                         "proof failed", "run fixed",     "recursion"};
    if (!has_nvrtc()) {
        skip_table("run", "NVRTC");
        return;
    }
    Cases cases = read_cases("large");
    for (size_t i = 0; i < cases.count; i++) bench_case(gpu, &cases.items[i], tables);
    for (size_t i = UNCHECKED; i < COUNT_OF(tables); i++) report_mean(tables[i]);
    free(cases.items);
}

static void bench_family(gj_context *gpu, const char *folder, const char *unchecked,
                         const char *checked) {
    Cases cases = read_family(folder, "large");
    for (size_t i = 0; i < cases.count; i++)
        bench_case(gpu, &cases.items[i], (const char *[CONTENDERS]){NULL, unchecked, checked});
    report_mean(unchecked);
    report_mean(checked);
    free(cases.items);
}

void bench_templates(gj_context *gpu) {
    if (!has_nvrtc()) {
        skip_table("C++", "NVRTC");
        return;
    }
    Cases cases = read_family("templates", "small");
    bench_first_results(gpu, "C++ compile", cases);
    free(cases.items);
    bench_family(gpu, "templates", "C++ unchecked", "C++ checked");
}

void bench_pointers(gj_context *gpu) {
    enum { CROWD = 10000 };
    static void *crowd[CROWD];
    if (!has_nvrtc()) {
        skip_table("pointers", "NVRTC");
        return;
    }
    bench_family(gpu, "pointers", "pointers unchecked", "pointers checked");
    for (size_t i = 0; i < CROWD; i++)
        require((crowd[i] = gj_alloc(gpu, (size_t)16 << i % 14)) != NULL, "an allocation");
    bench_family(gpu, "pointers", "crowded unchecked", "crowded checked");
    for (size_t i = CROWD; i--;) gj_free(gpu, crowd[i]);
}

/* The kernels are tiny, so that the host sets the pace. */
void bench_launches(gj_context *gpu) {
    static const char *const launches[][2] = {{"saxpy", "1 32 F256 F256 f0 i16"},
                                              {"ell_spmv", "1 32 F256 Z256 F256 F256 i0 i1"}};
    static const char *const tables[] = {"launch", "launch, new n", "launch + sync"};
    if (!has_nvrtc()) skip_table("launch", "NVRTC");
    for (size_t i = 0; i < COUNT_OF(launches) && has_nvrtc(); i++) {
        Case of = case_named(launches[i][0], "small");
        read_launch(&of, launches[i][1]);
        Instance instance = open_instance(gpu, &of);
        gj_kernel *kernel = compile_case(gpu, &of, (gj_compile_options){0});
        void *function = nvrtc_kernel(of.source, of.name);
        for (int how = 0; how < 3; how++) {
            Contender contenders[] = {{&instance, kernel, NULL, 200, how == 2, how == 1},
                                      {&instance, NULL, function, 200, how == 2, how == 1}};
            Timed times[2];
            race(contenders, times, 2, 101);
            report(tables[how], of.name, times[0].seconds, "driver", times[1].seconds);
        }
        close_instance(&instance);
    }
}
