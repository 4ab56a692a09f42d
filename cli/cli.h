/* The gpujit command. It uses nothing but the public API. */
#ifndef CLI_H
#define CLI_H

#include "gpujit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

typedef struct Options {
    const char *command, *device, *kernel, *gradient, *emit, *after, *output;
    const char **defines, **include_dirs, **kernels, **saves,
        **words; /* each ends with NULL; the file is a word */
    size_t word_count;
    gj_compile_options compile;
    gj_shape shape;
    double timeout; /* in seconds; 0 for none */
    bool has_shape, shows_times;
} Options;

/* options.c. The last three end the process. */
Options read_options(char **argv, int argc);
void free_options(Options *options);
void *allocate(size_t count, size_t size);
__attribute__((noreturn, format(printf, 1, 2))) void misuse(const char *pattern, ...);
__attribute__((noreturn)) void give_up(void); /* with gpujit's last error */

/* values.c */

typedef union Number {
    double real;
    int64_t integer;
} Number;

/* An argument for a pointer. */
typedef struct Array {
    char type[64]; /* of its elements, in CUDA C */
    bool is_real, is_unsigned;
    size_t count, element_bytes;
    Number *numbers;
    void *memory; /* on the device */
} Array;

const char *after(const char *text, const char *prefix); /* NULL without the prefix */
gj_arg read_scalar(const gj_param *param, const char *word);
Array read_array(const gj_param *param, const char *word);
void print_array(const char *name, const Array *array);

/* save.c. A failure ends the process. */

typedef struct Draft {
    const char *path;
    char *beside; /* where it is written first; or NULL */
    FILE *file;
} Draft;

bool has_suffix(const char *text, const char *suffix);
Draft begin_file(const char *path);
void end_file(Draft *draft);
void save_module(gj_module *module, const Options *options);

/* interrupt.c. Between these two, Ctrl-C or the timeout stops the stream. */
void watch_stream(gj_stream *stream, double timeout);
void end_watch(void);

/* info.c, profile.c, run.c */
void show_profile(gj_module *module);
void show_times(const gj_times *times);
int show_info(void);
void run_kernel(gj_context *gj, gj_module *module, const Options *options);
gj_kernel *chosen_kernel(gj_module *module, const Options *options); /* or its gradient */

#endif
