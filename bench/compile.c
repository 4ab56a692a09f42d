/* From source to the end of a first tiny launch, against NVRTC; and memory over many compilations.
 */
#include "bench.h"

#include <unistd.h>

enum { COPIES = 5 }; /* of all the kernels, in the large source */

typedef struct First {
    gj_context *gpu;
    Case tiny;
    Instance instance;
    const char *name, *kernel;
    char *source;
    gj_times times;
} First;

/* About 1,000 lines. A macro renames each kernel in all copies but the first. */
static char *large_source(const Case *cases, size_t count) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    for (size_t i = 0; i < COPIES * count; i++) {
        const char *name = cases[i % count].name;
        char *source = case_source(name);
        if (i >= count) fprintf(out, "#undef %s\n#define %s %s%zu\n", name, name, name, i);
        fputs(source, out);
        free(source);
    }
    fputs("#undef saxpy\n", out);
    fclose(out);
    return text;
}

/* One block, and a size of 64. */
static void prepare_first(First *first, gj_context *gpu, const char *name) {
    static Case cases[32];
    size_t count = get_cases(cases, true), chosen = count - 1;
    while (chosen && strcmp(cases[chosen].name, name) != 0) chosen--;
    *first = (First){gpu, cases[chosen], .name = name, .kernel = cases[chosen].name};
    first->source = strcmp(name, first->kernel) ? large_source(cases, count) : case_source(name);
    first->tiny.shape.grid[0] = first->tiny.shape.grid[1] = 1;
    for (Operand *operand = first->tiny.operands; operand < first->tiny.operands + MAX_ARGS;
         operand++)
        operand->count = operand->kind < 'a' ? 1 << 14 : operand->count < 64 ? operand->count : 64;
    first->instance = open_instance(gpu, &first->tiny);
}

static void first_with_gpujit(void *data) {
    First *first = data;
    gj_module *module = gj_compile(first->gpu, first->source, NULL);
    require(!gj_launch(gj_get_kernel(module, first->kernel), first->tiny.shape,
                       first->instance.args, first->instance.count) &&
                !gj_sync(first->gpu),
            first->name);
    first->times = *gj_compile_times(module);
}

static void first_with_nvrtc(void *data) {
    First *first = data;
    require(has_nvrtc(), "NVRTC");
    bare_launch(nvrtc_kernel(first->source, first->kernel), &first->tiny.shape, &first->instance);
    bare_sync();
}

int time_first_compile(const char *who, const char *name) {
    First first;
    gj_context *gpu = gj_open(&(gj_options){.device = "cuda"});
    enter_gpu();
    prepare_first(&first, gpu, name);
    double start = now();
    (strcmp(who, "nvrtc") ? first_with_gpujit : first_with_nvrtc)(&first);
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

static void bench_warm(gj_context *gpu, const char *name) {
    First first;
    prepare_first(&first, gpu, name);
    float *ours = result_of(&first.instance, first_with_gpujit, &first),
          *theirs = result_of(&first.instance, first_with_nvrtc, &first);
    require_alike(&first.tiny, ours, theirs);
    Timed times[] = {{first_with_gpujit, &first, 0}, {first_with_nvrtc, &first, 0}};
    time_together(times, 2, name == first.kernel ? 5 : 1);
    report("compile", name, times[0].seconds, "NVRTC", times[1].seconds);
    const gj_times *t = &first.times;
    printf("%33s front %.1f, lower %.1f, optimise %.1f, generate %.1f, assemble %.1f, load %.1f\n",
           "", t->front * 1e3, t->lower * 1e3, t->optimize * 1e3, t->generate * 1e3,
           t->assemble * 1e3, t->load * 1e3);
    close_instance(&first.instance);
    free(first.source), free(ours), free(theirs);
}

void bench_compile(gj_context *gpu, const char *program) {
    static Case cases[32];
    if (!has_nvrtc()) {
        skip_table("compile", "NVRTC");
        return;
    }
    for (size_t i = 0, count = get_cases(cases, true); i <= count; i++)
        bench_warm(gpu, i < count ? cases[i].name : "1000_lines");
    report_mean("compile");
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
    char *source = case_source("saxpy");
    double early = 0;
    for (int cycle = 1; cycle <= 2000; cycle++) {
        gj_module *module = gj_compile(context, source, NULL);
        require(gj_get_kernel(module, "saxpy"), "compiling");
        gj_unload(module);
        if (cycle == 100) early = resident_bytes();
    }
    printf("memory: after 2000 cycles, %.3f times that after 100\n", resident_bytes() / early);
    free(source);
    gj_close(context);
}
