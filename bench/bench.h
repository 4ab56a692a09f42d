/* The benchmark measures gpujit beside its peers in one run, and checks every result. */
#ifndef BENCH_H
#define BENCH_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "../gpujit.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every argument of a peer's function is a pointer or an integer, so a call needs no prototype. */
#define CALL_IN(library, result, name) ((result(*)())dlsym(library, name))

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
__attribute__((noreturn)) void give_up(const char *what);
static inline void require(bool condition, const char *what) {
    if (!condition) give_up(what);
}
void fill_random(float *values, size_t count);

/* Prints a row, which is also kept for the JSON. The ratio is ours over the peer's. */
void report(const char *table, const char *row, double ours, const char *peer, double theirs);
void report_wrong(const char *table, const char *row); /* a result; the run goes on, and fails */
bool has_wrong_results(void);
void report_mean(const char *table); /* the geometric mean of its ratios */
void skip_table(const char *table, const char *missing);
void write_json(const char *path, const char *device);

/* cases.c */

enum { MAX_ARGS = 12 };

/* An argument is an array of `count` words, or else a number. The first is the result. */
typedef struct Operand {
    char kind; /* see cases.c */
    size_t count, modulus;
} Operand;

typedef struct Case {
    char name[64], kernel[64];
    const char *source;
    gj_shape shape;
    Operand operands[MAX_ARGS];
    bool is_chaotic, is_recursive, suits_opencl;
} Case;

typedef struct Cases {
    Case *items;
    size_t count;
} Cases;

static inline bool is_array(Operand operand) {
    return operand.kind && !strchr("iIfPT", operand.kind);
}

typedef struct Instance {
    gj_context *context;
    const Case *of;
    gj_arg args[MAX_ARGS];
    union {
        void *pointer;
        int integer;
        float real;
    } values[MAX_ARGS];
    size_t count;
    void *before; /* a copy of the first array as it was */
    void **parts; /* what pointers in memory lead to */
    size_t part_count;
} Instance;

Cases read_cases(const char *size); /* "large", or "small" for a CPU and for first launches */
Cases read_family(const char *folder, const char *size); /* in bench/ */
Case case_named(const char *name, const char *size);
void read_launch(Case *of, const char *text);
Instance open_instance(gj_context *context, const Case *of);
void close_instance(Instance *instance);
/* Runs it on fresh data. The result lasts until the next with the same flag. */
const void *result_of(Instance *instance, void (*run)(void *), void *data, bool is_expected);
bool are_alike(const Case *of, const void *a, const void *b);
void require_alike(const Case *of, const void *a, const void *b);
gj_kernel *compile_case(gj_context *context, const Case *of, gj_compile_options options);

typedef struct Launcher {
    Instance *instance;
    gj_kernel *kernel;
} Launcher;

void launch_and_sync(void *launcher);

/* linked.c */

void *make_rows(Instance *instance, size_t count, size_t length);
void *make_tree(Instance *instance, size_t count, size_t pool_size); /* gives its root */

/* nvidia.c: the driver, NVRTC and nvcc, each loaded or run when first needed. */

void *open_toolkit_library(const char *name); /* or NULL */
bool has_nvrtc(void);
bool has_nvcc(void);
void enter_gpu(void);
void *nvrtc_kernel(const char *source, const char *name);
void nvrtc_kernels(const char *source, const char *const *names, void **functions, size_t count);
void *nvcc_kernel(const char *folder, const char *name);
void bare_launch(void *function, const gj_shape *shape, Instance *instance);
void bare_copy(void *to, const void *from, size_t bytes);
void bare_sync(void);
size_t free_gpu_bytes(void);

void bench_front(void);
void bench_cpu(void);
void bench_opencl(gj_context *cuda); /* which may be NULL */
void bench_sanitizer(void);
void bench_compile(gj_context *gpu);
void bench_processes(const char *program);
int time_first_compile(const char *who, const char *name); /* in a process of its own */
void bench_programs(void);
void bench_memory(void);
void bench_stack(gj_context *gpu);
void bench_kernels(gj_context *gpu);
void bench_templates(gj_context *gpu);
void bench_pointers(gj_context *gpu);
void bench_first_results(gj_context *gpu, const char *table, Cases cases);
void bench_gradients(gj_context *gpu);
void bench_tensor(gj_context *gpu);
void bench_arrays(gj_context *gpu);
void bench_launches(gj_context *gpu);
void bench_calls(gj_context *gpu);
void bench_growth(const char *program);
int time_growth(const char *family, const char *count); /* in a process of its own */

/* opencl.c: PoCL or Oclgrind, loaded at run time. */

typedef struct OpenCl OpenCl;
bool opencl_start(const char *library_name, const char *platform); /* a part of its name */
OpenCl *opencl_open(const Instance *instance); /* which is on the CPU; with copies of its arrays */
void opencl_run(void *data);                   /* an OpenCl */
void *opencl_result(const OpenCl *cl);         /* to be freed */
void opencl_close(OpenCl *cl);

#endif
