/* Whole programs: building one, beside nvcc, and starting one from the cache. */
#include "bench.h"

static void run_command(void *command) { require(system(command) == 0, command); }

static void bench_program(const char *name) {
    char ours[256], theirs[256], cached[256],
        direct[] = "GPUJIT_CACHE_DIR=build/bench-cache build/bench-ours";
    snprintf(ours, sizeof ours, "build/gpujit cc -O2 bench/programs/%s.cu -o build/bench-ours",
             name);
    snprintf(theirs, sizeof theirs, "nvcc -O2 bench/programs/%s.cu -o build/bench-theirs", name);
    snprintf(cached, sizeof cached,
             "GPUJIT_CACHE_DIR=build/bench-cache build/gpujit exec -O2 bench/programs/%s.cu", name);
    Timed builds[] = {{run_command, ours, 0}, {run_command, theirs, 0}},
          starts[] = {{run_command, cached, 0}, {run_command, direct, 0}};
    time_together(builds, has_nvcc() ? 2 : 1, 3);
    if (has_nvcc())
        report("cold build", name, builds[0].seconds, "nvcc", builds[1].seconds);
    else
        skip_table("cold build", "nvcc");
    time_together(starts, 2, 9);
    report("warm exec", name, starts[0].seconds, "itself", starts[1].seconds);
}

void bench_programs(void) {
    bench_program("in_c");
    bench_program("in_cxx");
}
