/* The command line. */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>

static const char help[] =
    "usage: gpujit info\n"
    "       gpujit compile [OPTION]... FILE\n"
    "       gpujit run [OPTION]... FILE [ARGUMENT]...\n"
    "       gpujit cc [FLAG]... FILE...                  in place of nvcc; see gpujit cc --help\n"
    "       gpujit exec [FLAG]... FILE.cu [ARGUMENT]...  builds a whole program, and runs it\n"
    "\n"
    "FILE is CUDA C, LLVM IR or bitcode; - is the standard input.\n"
    "\n"
    "  -D NAME[=VALUE]     define a macro\n"
    "  -I FOLDER           look for headers there\n"
    "  --device NAME       cpu, cuda, cuda:1, opencl, opencl:1, or sm_90 to compile without a GPU\n"
    "  --unchecked         leave out the checks\n"
    "  --fast-math         as nvcc's --use_fast_math\n"
    "  --line-info         let Nsight and gdb show the source\n"
    "  --emit ir|opt|asm   print the IR, the optimised IR, or the assembly\n"
    "  --emit spirv        write SPIR-V, for any OpenCL device that takes it\n"
    "  --after PASS        print the IR after that pass; a wrong name lists them\n"
    "  -o FILE             write that to a file\n"
    "  --save FILE         with compile: the module, to run without LLVM; FILE.h or FILE.c is a C array.\n"
    "                      --device may be sm_80,sm_90, and each --kernel adds an instance\n"
    "  --time              show the time of each stage\n"
    "  --help, --version\n"
    "\n"
    "For run:\n"
    "  --kernel NAME       needed if the file has several\n"
    "  --gradient NAMES    print the adjoints of these parameters, as in y,x. They start as ones for\n"
    "                      what the kernel writes and zeros for the rest, or as further arguments\n"
    "  --items X[,Y[,Z]]   threads; by default, as many as the longest array has elements\n"
    "  --grid X[,Y[,Z]]    blocks, in place of --items\n"
    "  --block X[,Y[,Z]]   threads in a block\n"
    "  --shared BYTES      dynamic shared memory\n"
    "  --set NAME=ARRAY    set a __constant__ or __device__ variable, as in scale=float:2\n"
    "  --seed N            for random:\n"
    "  --save NAME=FILE    write that array as .npy, .png, .csv or text, in place of printing it\n"
    "  --expect NAME=ARRAY fail unless it comes out so, to within --tolerance (1e-5)\n"
    "  --bench             show the median time on the device, and the arrays' bytes a second\n"
    "  --sweep NAME=A,B    the same as a table, over block, grid, items, shared or a macro\n"
    "  --timeout SECONDS   stop the kernel then, as Ctrl-C does, and show the loop that it was in\n"
    "  --sanitize          find races and values that were never set, on the CPU\n"
    "  --profile           show each line's use of memory and lanes, as on a GPU, on the CPU\n"
    "\n"
    "An ARGUMENT is a number, or for a pointer one of\n"
    "  1,2,3    zeros:COUNT    ones:COUNT    range:COUNT    random:COUNT    @FILE (text or .npy)\n"
    "where a COUNT may be a shape such as 512x512,\n"
    "with a type in front where the kernel does not tell it, as in float:zeros:8.\n"
    "A struct is its members, as in int:3,float:1,2.\n"
    "Afterwards each array that is not const is printed.\n"
    "\n"
    "The exit status is 0 for success, 1 for a failure, and 2 for wrong usage.\n";

void misuse(const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    fputs("gpujit: ", stderr);
    vfprintf(stderr, pattern, args);
    fputs("\nTry 'gpujit --help'.\n", stderr);
    va_end(args);
    exit(EXIT_USAGE);
}

/* A compiler's error or a kernel's exception begins with its place. */
void fail(const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    fputs("gpujit: ", stderr);
    vfprintf(stderr, pattern, args);
    va_end(args);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void give_up(void) {
    const gj_error *error = gj_last_error();
    bool has_place = error->status == GJ_ERROR_COMPILE || error->status == GJ_ERROR_EXCEPTION;
    fprintf(stderr, "%s%s\n", has_place ? "" : "gpujit: ", error->message);
    exit(error->status == GJ_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE);
}

void *allocate(size_t count, size_t size) {
    void *memory = count < SIZE_MAX ? calloc(count + 1, size) : NULL;
    if (memory) return memory;
    fputs("gpujit: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static void append(const char **list, const char *item) {
    while (*list) list++;
    *list = item;
}

static void read_sizes(const char *option, const char *text, size_t *sizes, size_t most) {
    char *end = NULL;
    errno = 0;
    for (const char *at = text; most-- && isdigit((unsigned char)*at); at = end + 1) {
        *sizes++ = strtoull(at, &end, 10);
        if (!*end && !errno) return;
        if (*end != ',') break;
    }
    misuse("'%s' is no size for %s", text, option);
}

/* The value of "--name=value", "-Nvalue" or either with a space; NULL for another option. */
static const char *value_for(const char *name, char ***at) {
    const char *rest = after(**at, name);
    if (rest && *rest) return name[1] != '-' ? rest : *rest == '=' ? rest + 1 : NULL;
    if (rest && !*++*at) misuse("%s needs a value", name);
    return rest ? **at : NULL;
}

const char *const shape_options[SHAPE_OPTIONS] = {"--items", "--grid", "--block", "--shared"};

void read_shape_sizes(Options *o, const char *option, const char *text) {
    size_t *const places[SHAPE_OPTIONS] = {o->shape.items, o->shape.grid, o->shape.block,
                                           &o->shape.shared_bytes};
    for (size_t i = 0; i < SHAPE_OPTIONS; i++) {
        size_t most = places[i] == &o->shape.shared_bytes ? 1 : 3;
        if (strcmp(option, shape_options[i]) != 0) continue;
        read_sizes(option, text, memset(places[i], 0, most * sizeof(size_t)), most);
        o->has_shape |= i < 2;
    }
}

static bool read_shape_option(Options *o, char ***at) {
    for (size_t i = 0; i < SHAPE_OPTIONS; i++) {
        const char *value = value_for(shape_options[i], at);
        if (value) return o->named_sizes[i] = value, true;
    }
    return false;
}

static bool read_text_option(Options *o, char ***at) {
    const struct {
        const char *name, **place, **list;
    } rows[] = {{"--device", &o->device, NULL}, {"--kernel", &o->kernel, o->kernels},
                {"--emit", &o->emit, NULL},     {"--gradient", &o->gradient, NULL},
                {"--after", &o->after, NULL},   {"-o", &o->output, NULL},
                {"-D", NULL, o->defines},       {"-I", NULL, o->include_dirs},
                {"--save", NULL, o->saves},     {"--expect", NULL, o->expectations},
                {"--set", NULL, o->settings},   {"--sweep", NULL, o->sweeps}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const char *value = value_for(rows[i].name, at);
        if (!value) continue;
        if (rows[i].list) append(rows[i].list, value);
        if (rows[i].place) *rows[i].place = value;
        return true;
    }
    return false;
}

static bool read_number_option(Options *o, char ***at) {
    const char *value = NULL;
    Number number;
    if ((value = value_for("--timeout", at)) != NULL) {
        if (!parse_number(value, true, &number) || !(number.real > 0 && number.real < 1e9))
            misuse("'%s' is no number of seconds for --timeout", value);
        o->timeout = number.real;
    } else if ((value = value_for("--tolerance", at)) != NULL) {
        if (!parse_number(value, true, &number) || !(number.real >= 0))
            misuse("'%s' is no number for --tolerance", value);
        o->tolerance = number.real;
    } else if ((value = value_for("--seed", at)) != NULL) {
        if (!parse_number(value, false, &number)) misuse("'%s' is no integer for --seed", value);
        o->seed = (uint64_t)number.integer;
    }
    return value != NULL;
}

static void read_option(Options *o, char ***at) {
    const char *word = **at;
    if (!strcmp(word, "--help") || !strcmp(word, "-h")) exit(fputs(help, stdout) < 0);
    if (!strcmp(word, "--version")) exit(printf("gpujit %s\n", gj_version()) < 0);
    if (!strcmp(word, "--unchecked"))
        o->compile.unchecked = true;
    else if (!strcmp(word, "--fast-math"))
        o->compile.fast_math = true;
    else if (!strcmp(word, "--line-info"))
        o->compile.line_info = true;
    else if (!strcmp(word, "--sanitize"))
        o->compile.sanitize = true;
    else if (!strcmp(word, "--profile"))
        o->compile.profile = true;
    else if (!strcmp(word, "--bench"))
        o->measures = true;
    else if (!strcmp(word, "--time"))
        o->shows_times = true;
    else if (!read_text_option(o, at) && !read_shape_option(o, at) && !read_number_option(o, at))
        misuse("there is no option %s", word);
}

static bool is_option(const char *word) {
    bool is_number =
        word[0] && (isdigit((unsigned char)word[1]) || word[1] == '.' || after(word + 1, "inf"));
    return word[0] == '-' && word[1] && !is_number;
}

Options read_options(char **argv, int argc) {
    Options o = {.tolerance = 1e-5};
    const char ***lists[] = {&o.defines,      &o.include_dirs, &o.kernels, &o.saves,
                             &o.expectations, &o.settings,     &o.sweeps,  &o.words};
    size_t count = sizeof lists / sizeof *lists;
    const char **room = allocate(count * (size_t)argc, sizeof *room);
    for (size_t i = 0; i < count; i++) *lists[i] = room + i * (size_t)argc;
    bool options_ended = false;
    for (char **at = argv + 1; *at; at++) {
        if (!options_ended && !strcmp(*at, "--"))
            options_ended = true;
        else if (!options_ended && is_option(*at))
            read_option(&o, &at);
        else if (!o.command)
            o.command = *at;
        else
            o.words[o.word_count++] = *at;
    }
    o.compile.defines = o.defines;
    o.compile.include_dirs = o.include_dirs;
    for (size_t i = 0; !*o.sweeps && i < SHAPE_OPTIONS; i++)
        if (o.named_sizes[i]) read_shape_sizes(&o, shape_options[i], o.named_sizes[i]);
    return o;
}

/* All lists are in one block. */
void free_options(Options *options) { free(options->defines); }
