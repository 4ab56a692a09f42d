/* The command line. */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>

static const char help[] =
    "usage: gpujit info\n"
    "       gpujit compile [OPTION]... FILE\n"
    "       gpujit run [OPTION]... FILE [ARGUMENT]...\n"
    "\n"
    "FILE is CUDA C, LLVM IR or bitcode; - is the standard input.\n"
    "\n"
    "  -D NAME[=VALUE]     define a macro\n"
    "  -I FOLDER           look for headers there\n"
    "  --device NAME       cpu, cuda, cuda:1, opencl, opencl:1, or sm_90 to compile without a GPU\n"
    "  --unchecked         leave out the checks\n"
    "  --fast-math         as nvcc's --use_fast_math\n"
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
    "  --timeout SECONDS   stop the kernel then, as Ctrl-C does, and show the loop that it was in\n"
    "  --sanitize          find races and values that were never set, on the CPU\n"
    "  --profile           show each line's use of memory and lanes, as on a GPU, on the CPU\n"
    "\n"
    "An ARGUMENT is a number, or for a pointer one of\n"
    "  1,2,3    zeros:COUNT    ones:COUNT    range:COUNT    @FILE (of numbers)\n"
    "with a type in front where the kernel does not tell it, as in float:zeros:8.\n"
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

static bool read_shape_option(Options *o, char ***at) {
    const struct {
        const char *name;
        size_t *sizes, most;
    } rows[] = {{"--items", o->shape.items, 3},
                {"--grid", o->shape.grid, 3},
                {"--block", o->shape.block, 3},
                {"--shared", &o->shape.shared_bytes, 1}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const char *value = value_for(rows[i].name, at);
        if (!value) continue;
        read_sizes(rows[i].name, value, rows[i].sizes, rows[i].most);
        o->has_shape |= rows[i].sizes == o->shape.items || rows[i].sizes == o->shape.grid;
        return true;
    }
    return false;
}

static bool read_text_option(Options *o, char ***at) {
    const struct {
        const char *name, **place;
    } rows[] = {{"--device", &o->device},     {"--kernel", &o->kernel}, {"--emit", &o->emit},
                {"--gradient", &o->gradient}, {"--after", &o->after},   {"-o", &o->output},
                {"-D", o->defines},           {"-I", o->include_dirs},  {"--save", o->saves}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const char *value = value_for(rows[i].name, at);
        if (!value) continue;
        if (rows[i].place == &o->kernel) append(o->kernels, value);
        if (rows[i].place == o->defines || rows[i].place == o->include_dirs ||
            rows[i].place == o->saves)
            append(rows[i].place, value);
        else
            *rows[i].place = value;
        return true;
    }
    return false;
}

static bool read_timeout(Options *o, char ***at) {
    const char *value = value_for("--timeout", at);
    char *end = NULL;
    if (!value) return false;
    o->timeout = strtod(value, &end);
    if (*end || !(o->timeout > 0 && o->timeout < 1e9))
        misuse("'%s' is no number of seconds for --timeout", value);
    return true;
}

static void read_option(Options *o, char ***at) {
    const char *word = **at;
    if (!strcmp(word, "--help") || !strcmp(word, "-h")) exit(fputs(help, stdout) < 0);
    if (!strcmp(word, "--version")) exit(printf("gpujit %s\n", gj_version()) < 0);
    if (!strcmp(word, "--unchecked"))
        o->compile.unchecked = true;
    else if (!strcmp(word, "--fast-math"))
        o->compile.fast_math = true;
    else if (!strcmp(word, "--sanitize"))
        o->compile.sanitize = true;
    else if (!strcmp(word, "--profile"))
        o->compile.profile = true;
    else if (!strcmp(word, "--time"))
        o->shows_times = true;
    else if (!read_text_option(o, at) && !read_shape_option(o, at) && !read_timeout(o, at))
        misuse("there is no option %s", word);
}

static bool is_option(const char *word) {
    bool is_number =
        word[0] && (isdigit((unsigned char)word[1]) || word[1] == '.' || after(word + 1, "inf"));
    return word[0] == '-' && word[1] && !is_number;
}

Options read_options(char **argv, int argc) {
    Options o = {.defines = allocate((size_t)argc, sizeof(char *)),
                 .include_dirs = allocate((size_t)argc, sizeof(char *)),
                 .kernels = allocate((size_t)argc, sizeof(char *)),
                 .saves = allocate((size_t)argc, sizeof(char *)),
                 .words = allocate((size_t)argc, sizeof(char *))};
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
    return o;
}

void free_options(Options *options) {
    free(options->defines);
    free(options->include_dirs);
    free(options->kernels);
    free(options->saves);
    free(options->words);
}
