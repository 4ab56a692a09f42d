/* From source to the end of a first launch, against NVRTC; and memory over many compilations. */
#include "bench.h"

#include <unistd.h>

enum { FILE_KERNELS = 16 };

/* A source, and those of its kernels that are launched. */
typedef struct First {
    const char *source;
    Instance *instances;
    size_t count;
    gj_times times;
} First;

static void first_with_gpujit(void *data) {
    First *first = data;
    gj_context *gpu = first->instances->context;
    gj_module *module = gj_compile(gpu, first->source, NULL);
    for (const Instance *at = first->instances; at < first->instances + first->count; at++)
        require(
            !gj_launch(gj_get_kernel(module, at->of->kernel), at->of->shape, at->args, at->count),
            at->of->name);
    require(!gj_sync(gpu), "a first launch");
    first->times = *gj_compile_times(module);
}

static void first_with_nvrtc(void *data) {
    First *first = data;
    const char *names[FILE_KERNELS];
    void *functions[FILE_KERNELS];
    require(has_nvrtc(), "NVRTC");
    for (size_t i = 0; i < first->count; i++) names[i] = first->instances[i].of->kernel;
    nvrtc_kernels(first->source, names, functions, first->count);
    for (size_t i = 0; i < first->count; i++)
        bare_launch(functions[i], &first->instances[i].of->shape, &first->instances[i]);
    bare_sync();
}

int time_first_compile(const char *who, const char *name) {
    gj_context *gpu = gj_open(&(gj_options){.device = "cuda"});
    enter_gpu();
    Case of = case_named(name, "small");
    Instance instance = open_instance(gpu, &of);
    double start = now();
    (strcmp(who, "nvrtc") ? first_with_gpujit
                          : first_with_nvrtc)(&(First){of.source, &instance, .count = 1});
    printf("%g\n", now() - start);
    require(strcmp(who, "cached") != 0 || system("! grep -q libLLVM /proc/$PPID/maps") == 0,
            "a hit without LLVM");
    return 0;
}

static double in_new_processes(const char *program, const char *who, const char *name,
                               const char *cache, int rounds) {
    char command[512], line[64];
    double times[3];
    snprintf(command, sizeof command, "GPUJIT_CACHE_DIR=%s %s first %s %s", cache, program, who,
             name);
    for (int i = 0; i < rounds; i++) {
        FILE *child = popen(command, "r");
        require(child && fgets(line, sizeof line, child) && pclose(child) == 0, command);
        times[i] = strtod(line, NULL);
    }
    return median(times, rounds);
}

static void race_to_result(const char *table, const char *row, First first) {
    Instance *last = &first.instances[first.count - 1];
    const void *expected = result_of(last, first_with_nvrtc, &first, true);
    require_alike(last->of, result_of(last, first_with_gpujit, &first, false), expected);
    Timed times[] = {{first_with_gpujit, &first, 0}, {first_with_nvrtc, &first, 0}};
    time_together(times, 2, first.source == last->of->source ? 3 : 1);
    report(table, row, times[0].seconds, "NVRTC", times[1].seconds);
    const gj_times *t = &first.times;
    printf("%33s front %.1f, lower %.1f, optimise %.1f, generate %.1f, assemble %.1f, load %.1f\n",
           "", t->front * 1e3, t->lower * 1e3, t->optimize * 1e3, t->generate * 1e3,
           t->assemble * 1e3, t->load * 1e3);
}

/* Every other case, so that it has kernels of all kinds. */
static void bench_file(gj_context *gpu, Cases cases) {
    Instance instances[FILE_KERNELS];
    char *source = NULL;
    size_t count = 0;
    size_t length = 0;
    FILE *out = open_memstream(&source, &length);
    for (size_t i = 0; i < cases.count && count < FILE_KERNELS; i += 2) {
        i += cases.items[i].is_recursive;
        fputs(cases.items[i].source, out);
        instances[count++] = open_instance(gpu, &cases.items[i]);
    }
    fclose(out);
    race_to_result("one of a file", "16 kernels", (First){source, instances, .count = 1});
    race_to_result("all of a file", "16 kernels", (First){source, instances, .count = count});
    while (count) close_instance(&instances[--count]);
    free(source);
}

void bench_first_results(gj_context *gpu, const char *table, Cases cases) {
    for (const Case *of = cases.items; of < cases.items + cases.count; of++) {
        Instance instance = open_instance(gpu, of);
        race_to_result(table, of->name, (First){of->source, &instance, .count = 1});
        close_instance(&instance);
    }
    report_mean(table);
}

void bench_compile(gj_context *gpu) {
    if (!has_nvrtc()) {
        skip_table("compile", "NVRTC");
        return;
    }
    Cases cases = read_cases("small");
    bench_first_results(gpu, "compile", cases);
    if (cases.count > 2 * FILE_KERNELS) bench_file(gpu, cases);
    free(cases.items);
}

void bench_processes(const char *program) {
    if (!has_nvrtc()) return;
    const char *const names[] = {"saxpy", "tiled_matmul"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        double nvrtc = in_new_processes(program, "nvrtc", names[i], "", 3);
        report("first compile", names[i], in_new_processes(program, "gpujit", names[i], "", 3),
               "NVRTC", nvrtc);
        in_new_processes(program, "gpujit", names[i], "build/bench-cache", 1);
        report("from the cache", names[i],
               in_new_processes(program, "cached", names[i], "build/bench-cache", 3), "NVRTC",
               nvrtc);
    }
}

static double resident_bytes(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(line, sizeof line, file) && fclose(file) == 0, "/proc/self/statm");
    return strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE);
}

void bench_memory(void) {
    gj_context *context = gj_open(NULL);
    const char *source = case_named("saxpy", "small").source;
    double early = 0;
    for (int cycle = 1; cycle <= 2000; cycle++) {
        gj_module *module = gj_compile(context, source, NULL);
        require(gj_describe_kernel(gj_get_kernel(module, "saxpy")), "compiling");
        gj_unload(module);
        if (cycle == 100) early = resident_bytes();
    }
    printf("memory: after 2000 cycles, %.3f times that after 100\n", resident_bytes() / early);
    gj_close(context);
}
