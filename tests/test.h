/* The test harness. `build/suite word` runs the tests whose names contain the word, and
 * `build/suite -word` the others. A test fails if it leaves anything on stdout or stderr, since the
 * library must never print. */
#ifndef TEST_H
#define TEST_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "../gpujit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* harness.c */

typedef enum Running { RUNS_HERE, RUNS_ALONE, RUNS_BESIDE } Running;
void add_test(const char *name, void (*body)(void), Running running);
__attribute__((noreturn)) void fail_test(const char *file, int line, const char *what);
__attribute__((noreturn)) void skip_test(const char *why);
void note(const char *what);   /* shown if the test fails; for the rows of a table */
const char *take_output(void); /* what was printed since the last call */
/* These three give memory that lasts until the test ends. */
void *scratch(size_t bytes);
__attribute__((format(printf, 1, 2))) char *text(const char *pattern, ...);
char *slurp(const char *path, size_t *length);
const char *scratch_path(const char *name); /* in a folder that is removed after the run */
const char *write_file(const char *name, const void *bytes, size_t length);
const char *built(const char *name); /* in the folder that the suite was built in */
bool shell(const char *command);
void need_program(const char *name); /* skips the test without it */

#define DEFINE_TEST(name, running) \
    static void name(void); \
    __attribute__((constructor)) static void add_##name(void) { add_test(#name, name, running); } \
    static void name(void)
#define TEST(name) DEFINE_TEST(name, RUNS_HERE)
/* Gets a new process, in which gpujit has not been used yet. */
#define TEST_ALONE(name) DEFINE_TEST(name, RUNS_ALONE)
/* The same, for a long one: it starts with the suite, and runs while the others do. */
#define TEST_BESIDE(name) DEFINE_TEST(name, RUNS_BESIDE)

#define CHECK(condition) ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, #condition))
/* This and FAILS skip the test if the call fails for what an OpenCL device lacks. */
#define OK(call) CHECK(unless_failed_for_lack(call) == GJ_OK)
/* The last error has this status, and its message has each of the strings. */
#define CHECK_ERROR(status, ...) \
    check_error(__FILE__, __LINE__, status, (const char *const[]){__VA_ARGS__, NULL})
#define FAILS(call, status, ...) \
    (CHECK(unless_failed_for_lack(call) == (status)), CHECK_ERROR(status, __VA_ARGS__))
#define REFUSED(call, status, ...) (CHECK((call) == NULL), CHECK_ERROR(status, __VA_ARGS__))

/* rationing.c: counts requests for memory and threads, and refuses some. */

typedef struct Ration {
    bool is_on, keeps_failing;
    long requests, failing_request; /* counting from 1 */
    size_t held;
} Ration;

extern Ration ration;

/* support.c */

void check_error(const char *file, int line, gj_status status, const char *const *parts);
gj_context *device(void);            /* whichever is present; shared by all tests */
gj_context *offline(const char *sm); /* such as "sm_90" */
void close_devices(void);
bool on_gpu(void); /* through CUDA */
bool on_opencl(void);
/* If a call gave NULL because OpenCL lacks something, that by name; else NULL. */
const char *lacking_capability(const void *result);
void *unless_lacking(void *result);  /* skips the test then, and fails for any other NULL */
bool is_lacking(const char *source); /* so a table can go on to its next row */
gj_status unless_failed_for_lack(gj_status status);
void check_spirv(gj_module *module); /* with spirv-val, where that is installed */
void need_gpu(void);                 /* skips the test without one */
void need_libdevice(void);
bool under_qemu(void);
int llvm_version(void);
/* For device(). Without a GPU, its PTX must also pass ptxas where that is installed. */
gj_module *compile(const char *source, const gj_compile_options *options);
gj_module *compile_file(const char *path);
gj_kernel *kernel_of(const char *source);                 /* the only one */
gj_kernel *kernel_in(const char *file, const char *name); /* in tests/kernels, compiled once */
const char *ptx_of(const char *source, const char *sm, const gj_compile_options *options);
const char *through_clang(const char *source); /* its IR, with the flags that docs/ir.md gives */
void *upload(const void *host, size_t bytes);  /* device memory that lasts until the test ends */
void release_uploads(void);
uint32_t random_bits(void); /* the same sequence in every test */
uint64_t first_seed(void);  /* for the tests that make random programs */
long programs_wanted(long usual);
void seed_random(uint64_t seed);
float *random_floats(size_t count); /* in [-1, 1) */
bool near(double value, double expected, double relative_error);

#define ONE_THREAD ((gj_shape){.grid = {1}, .block = {1}})
#define ITEMS(...) ((gj_shape){.items = {__VA_ARGS__}})
#define BLOCKS(blocks, threads) ((gj_shape){.grid = {blocks}, .block = {threads}})
#define IN(array) gj_in(&(array), sizeof(array))
#define OUT(array) gj_out(&(array), sizeof(array))
#define INOUT(array) gj_inout(&(array), sizeof(array))
#define RUN(kernel, shape, ...) gj_launch(kernel, shape, GJ_ARGS(__VA_ARGS__))

#endif
