/* The gpujit command. It uses nothing but the public API. */
#ifndef CLI_H
#define CLI_H

#include "gpujit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, SHAPE_OPTIONS = 4, MOST_AXES = 16 };

typedef struct Options {
    const char *command, *device, *kernel, *gradient, *emit, *after, *output;
    /* Each list ends with NULL. The file is a word. */
    const char **defines, **include_dirs, **kernels, **saves, **expectations, **settings, **sweeps,
        **words;
    size_t word_count;
    gj_compile_options compile;
    gj_shape shape;
    double timeout;                         /* in seconds; 0 for none */
    const char *named_sizes[SHAPE_OPTIONS]; /* that have the name of a swept macro */
    double tolerance;
    uint64_t seed;
    bool has_shape, shows_times, measures;
} Options;

/* options.c. The last four may end the process. */
extern const char *const shape_options[SHAPE_OPTIONS];
void read_shape_sizes(Options *o, const char *option, const char *text);
Options read_options(char **argv, int argc);
void free_options(Options *options);
void *allocate(size_t count, size_t size);
__attribute__((noreturn, format(printf, 1, 2))) void misuse(const char *pattern, ...);
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *pattern, ...);
__attribute__((noreturn)) void give_up(void); /* with gpujit's last error */

/* values.c */

typedef union Number {
    double real;
    int64_t integer;
} Number;

typedef struct Shape {
    size_t lengths[MOST_AXES], rank; /* 0 for a list */
} Shape;

/* An argument for a pointer. */
typedef struct Array {
    char type[64]; /* of its elements, in CUDA C */
    bool is_real, is_unsigned;
    size_t count, element_bytes;
    Shape shape;
    Number *numbers;
    void *elements; /* as the device has them */
    void *memory;   /* on the device */
} Array;

const char *after(const char *text, const char *prefix); /* NULL without the prefix */
char *read_whole_file(const char *path, size_t *length); /* and a NUL after it */
bool parse_number(const char *text, bool is_real, Number *number);
bool make_integer(Number *number); /* of a real, unless that has a fraction */
double real_of(const Array *array, Number number);
gj_arg read_scalar(const gj_param *param, const char *word);
size_t count_of_shape(const Shape *shape);
Array array_for(const gj_param *param); /* empty, with its type if that is known */
Array read_array(Array array, const gj_param *param, const char *word, uint64_t seed);
void print_number(FILE *file, const Array *array, Number number);
void print_array(const char *name, const Array *array, bool abridges);

/* elements.c */
bool set_type(Array *array, const char *type, size_t length); /* false if it is no number's */
void make_elements(Array *array);                             /* of its numbers */
void read_elements(Array *array);                             /* into its numbers */

/* text.c, npy.c, picture.c. A reader may change the contents, which are followed by a NUL. */
void read_table(Array *array, const char *path, char *text, size_t length);
void write_table(FILE *file, const Array *array, int delimiter);
bool is_npy(const char *contents);
void read_npy(Array *array, const char *path, char *contents, size_t length);
void write_npy(FILE *file, const Array *array);
void check_picture(const char *path, const Array *array);
void write_picture(FILE *file, const Array *array);

typedef struct Run {
    gj_context *gj;
    const Options *options;
    gj_kernel *kernel;
    const gj_kernel_info *info, *primal; /* the same, unless this is a gradient */
    Array *arrays;                       /* by parameter */
    gj_arg *args;
    double seconds;
    size_t bytes; /* of all its arrays */
} Run;

/* arguments.c */
void read_arguments(Run *run);
void set_variables(const Run *run);
size_t upload_arrays(const Run *run); /* returns their bytes */
void download_arrays(const Run *run);
void free_array(Array *array);
void free_arguments(Run *run);
bool is_output(const Run *run, size_t param);
const char *label_of(const Run *run, size_t param, char room[32]);
size_t named_array(const Run *run, const char *option, const char *word); /* as in y=out.npy */

/* results.c. A comparison that fails says where. */
void check_destinations(const Run *run);
void print_arrays(const Run *run);
void save_arrays(const Run *run);
bool is_as_expected(const Run *run, size_t param, const Array *wanted);
bool meets_expectations(const Run *run);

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

/* cc/. Each takes the words after the command's name. */
int stand_in_for_nvcc(char **words);
int build_and_run(char **words);

/* interrupt.c. Between these two, Ctrl-C or the timeout stops the stream. */
void watch_stream(gj_stream *stream, double timeout);
void end_watch(void);

/* info.c, profile.c, run.c, sweep.c. An int is the exit status. */
void show_profile(gj_module *module);
void show_times(const gj_times *times);
int show_info(void);
void begin_run(Run *run, gj_context *gj, gj_module *module, const Options *options);
gj_status launch_run(Run *run, bool measures);
int run_kernel(gj_context *gj, gj_module *module, const Options *options);
int sweep_kernel(gj_context *gj, const char *path, const Options *options);
gj_kernel *chosen_kernel(gj_module *module, const Options *options); /* or its gradient */

#endif
