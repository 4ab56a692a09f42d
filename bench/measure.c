/* Timing. */
#include "bench.h"

#include <time.h>

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, by_value);
    return values[count / 2];
}

void time_together(Timed *contenders, size_t count, int rounds) {
    enum { MOST_CONTENDERS = 6, MOST_ROUNDS = 101 };
    double times[MOST_CONTENDERS][MOST_ROUNDS];
    require(count <= MOST_CONTENDERS && rounds <= MOST_ROUNDS, "room for the times");
    for (int round = -1; round < rounds; round++) { /* the first warms up */
        for (size_t i = 0; i < count; i++) {
            double start = now();
            contenders[i].run(contenders[i].data);
            if (round >= 0) times[i][round] = now() - start;
        }
    }
    for (size_t i = 0; i < count; i++) contenders[i].seconds = median(times[i], rounds);
}

void give_up(const char *what) {
    fprintf(stderr, "bench: failed: %s\n%s\n", what, gj_last_error()->message);
    exit(1);
}

void fill_random(float *values, size_t count) {
    uint64_t state = count;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = (float)(state >> 40) / (1 << 24);
    }
}
