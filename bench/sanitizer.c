/* What `sanitize` costs, beside the checked kernel on the CPU and beside Oclgrind's race detector.
 */
#include "bench.h"

#include <malloc.h>

static double peak_bytes(void) {
    char line[256];
    double kilobytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "VmHWM:", 6)) kilobytes = strtod(line + 6, NULL);
    require(status && !fclose(status), "reading the peak of memory");
    return kilobytes * 1024;
}

/* Over the size of the arrays, nearly all of which these kernels touch. */
static double memory_ratio(Launcher *launcher) {
    double arrays = 0;
    for (const Operand *operand = launcher->instance->of->operands; operand->kind; operand++)
        arrays += is_array(*operand) ? 4.0 * (double)operand->count : 0;
    malloc_trim(0);
    FILE *refs = fopen("/proc/self/clear_refs", "w");
    require(refs && fputs("5", refs) >= 0 && !fclose(refs), "resetting the peak of memory");
    double before = peak_bytes();
    launch_and_sync(launcher);
    return (peak_bytes() - before + arrays) / arrays;
}

static void bench_against_checked(gj_context *cpu, const Case *of) {
    Instance instance = open_instance(cpu, of);
    Launcher ours[] = {{&instance, compile_case(cpu, of, (gj_compile_options){.sanitize = true})},
                       {&instance, compile_case(cpu, of, (gj_compile_options){0})}};
    require_alike(of, result_of(&instance, launch_and_sync, &ours[0], false),
                  result_of(&instance, launch_and_sync, &ours[1], true));
    Timed times[] = {{launch_and_sync, &ours[0], 0}, {launch_and_sync, &ours[1], 0}};
    time_together(times, 2, 3);
    report("sanitized", of->name, times[0].seconds, "checked", times[1].seconds);
    printf("%s takes %.1f times the memory of its arrays\n", of->name, memory_ratio(ours));
    close_instance(&instance);
}

/* Oclgrind would take hours for a whole grid, so both run a corner of it. */
static void bench_against_oclgrind(gj_context *cpu, Case of) {
    enum { MOST_BLOCKS = 2 };
    of.shape.grid[0] = of.shape.grid[0] < MOST_BLOCKS ? of.shape.grid[0] : MOST_BLOCKS;
    of.shape.grid[1] = 1;
    Instance instance = open_instance(cpu, &of);
    OpenCl *cl = opencl_open(&instance);
    Timed times[] = {
        {launch_and_sync,
         &(Launcher){&instance, compile_case(cpu, &of, (gj_compile_options){.sanitize = true})}, 0},
        {opencl_run, cl, 0}};
    time_together(times, 2, 1);
    report("race detector", of.name, times[0].seconds, "Oclgrind", times[1].seconds);
    opencl_close(cl);
    close_instance(&instance);
}

void bench_sanitizer(void) {
    gj_context *cpu = gj_open(&(gj_options){.device = "cpu"});
    Cases cases = read_cases("small");
    for (size_t i = 0; i < cases.count; i++) bench_against_checked(cpu, &cases.items[i]);
    report_mean("sanitized");
    setenv("OCLGRIND_DATA_RACES", "1", 1);
    bool has_oclgrind = opencl_start("/usr/lib/oclgrind/liboclgrind-rt.so", "Oclgrind");
    for (size_t i = 0; i < cases.count && has_oclgrind; i++)
        if (cases.items[i].suits_opencl) bench_against_oclgrind(cpu, cases.items[i]);
    if (!has_oclgrind) skip_table("race detector", "Oclgrind");
    report_mean("race detector");
    free(cases.items);
    gj_close(cpu);
}
