/* The environment, the clock, and what the host is made of. */
#include "os.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const char *environment(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

uint64_t nanoseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

double lap(double *since) {
    double before = *since;
    *since = (double)nanoseconds_now() * 1e-9;
    return *since - before;
}

void pause_briefly(void) { usleep(1000); }

size_t count_cores(void) {
    cpu_set_t allowed[16];
    if (sched_getaffinity(getpid(), sizeof allowed, allowed)) return 1;
    return (size_t)CPU_COUNT_S(sizeof allowed, allowed);
}

size_t host_memory_bytes(void) {
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

/* A hash of what Linux says of the first core. If that is unknown, it is never the same. */
uint64_t processor_identity(void) {
    char line[8192];
    uint64_t hash = 0;
    FILE *info = open_to_read("/proc/cpuinfo");
    if (!info) return nanoseconds_now();
    while (fgets(line, sizeof line, info) && *line != '\n') {
        if (strstr(line, "MHz") || strcasestr(line, "bogomips")) continue;
        for (const char *at = line; *at; at++) hash = (hash ^ (uint8_t)*at) * 0x100000001b3U;
    }
    fclose(info);
    return hash;
}
