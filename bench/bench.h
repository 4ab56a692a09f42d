/* The benchmark measures gpujit beside its peers in one run, and checks every result. */
#ifndef BENCH_H
#define BENCH_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "../gpujit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* measure.c */

typedef struct Timed {
    void (*run)(void *data);
    void *data;
    double seconds; /* the median */
} Timed;

double now(void);
double median(double *values, int count);
/* Takes the contenders in turn, so that a busy moment does not fall on one alone. */
void time_together(Timed *contenders, size_t count, int rounds);
void require(bool condition, const char *what); /* or ends the run */
void fill_random(float *values, size_t count);

void bench_front(void);
void bench_cpu(void);

/* opencl.c: PoCL, loaded at run time. */

typedef struct OpenCl OpenCl;
OpenCl *opencl_build(const char *source, const char *kernel);   /* NULL without PoCL */
void opencl_value(OpenCl *cl, const void *value, size_t bytes); /* the next argument */
void *opencl_buffer(OpenCl *cl, const void *host, size_t bytes);
void opencl_run(OpenCl *cl, const size_t items[3], const size_t block[3]);
void opencl_read(OpenCl *cl, void *buffer, void *host, size_t bytes);
void opencl_close(OpenCl *cl);

#endif
