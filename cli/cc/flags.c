/* nvcc's flags. */
#include "cc.h"

static const char help[] =
    "usage: gpujit cc [FLAG]... FILE...\n"
    "       gpujit exec [FLAG]... FILE.cu [ARGUMENT]...\n"
    "\n"
    "cc stands in for nvcc. A FILE is .cu, .c, .cpp, an object or a library.\n"
    "exec builds one file, keeps the program in the cache, and runs it.\n"
    "\n"
    "  -o FILE  -c  -x cu  -shared       what to make\n"
    "  -I FOLDER  -D NAME[=VALUE]        for the host and the kernels; also -isystem and -include\n"
    "  -O2  -g  -std=c++17  -w           for the host; kernels are always optimised\n"
    "  -l NAME  -L FOLDER                for the linker\n"
    "  -MD  -MMD  -MP  -MF  -MT          with -c, list the headers for make\n"
    "  -Xcompiler A,B  -Xlinker A,B      passed on\n"
    "  -ccbin PROGRAM                    the host's compiler, in place of $CXX or c++\n"
    "  --use_fast_math                   as under nvcc\n"
    "  -lineinfo  -G                     let Nsight and gdb show the kernels' source\n"
    "  -arch  -gencode  -Xptxas ...      accepted; the program compiles for the device that it finds\n"
    "\n"
    "$GPUJIT_DEVICE and $GPUJIT_SANITIZE=1 work on the program.\n";

static bool is_flag(const char *word, const char *names) {
    return is_among(word, strlen(word), names);
}

/* A value follows as the next word, after a =, or straight after a flag of one letter. */
static const char *value_of(char ***at, const char *names) {
    const char *word = **at;
    size_t length = strcspn(word, "=");
    if (is_flag(word, names)) {
        if (!*++*at) misuse("%s needs a value", word);
        return **at;
    }
    if (is_among(word, length, names)) return word + length + 1;
    return is_among(word, 2, names) ? word + 2 : NULL;
}

static bool read_switch(Build *build, const char *word) {
    if (is_flag(word, "-h --help")) exit(fputs(help, stdout) < 0);
    if (is_flag(word, "-V --version")) exit(printf("gpujit %s\n", gj_version()) < 0);
    if (is_flag(word, "-c --compile -dc --device-c"))
        build->only_compiles = true;
    else if (is_flag(word, "-g --debug"))
        build->has_debug_info = true;
    else if (is_flag(word, "-G --device-debug -lineinfo --generate-line-info"))
        build->kernels.line_info = true;
    else if (is_flag(word, "-use_fast_math --use_fast_math"))
        build->kernels.fast_math = true;
    else if (is_flag(word, "-w --disable-warnings"))
        build->is_quiet = true;
    else if (is_flag(word, "-shared --shared"))
        add_word(&build->inputs, "-shared");
    else if (is_flag(word, "-MD -MMD -MP"))
        add_word(&build->dependencies, word);
    else if (is_flag(word, "-O -O0 -O1 -O2 -O3"))
        add_word(&build->compiling, word);
    else
        return is_flag(
            word,
            "-m64 -Wno-deprecated-gpu-targets -allow-unsupported-compiler --allow-unsupported-compiler -res-usage --resource-usage "
            "-fmad=true --fmad=true -ftz=false --ftz=false -expt-relaxed-constexpr --expt-relaxed-constexpr "
            "-extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda");
    return true;
}

/* nvcc's kernels go through the host's preprocessor too. */
static void add_host_flag(Build *build, const char *flag) {
    if (is_among(flag, 2, "-D -I") && flag[2])
        add_word(flag[1] == 'D' ? &build->defines : &build->include_dirs, flag + 2);
    else
        add_word(&build->compiling, flag);
}

static bool read_list(Build *build, char ***at) {
    const char *value = NULL;
    Words parts = {0};
    if ((value = value_of(at, "-Xcompiler --compiler-options")) != NULL) {
        add_split(&parts, value, ", ");
        for (size_t i = 0; i < parts.count; i++) add_host_flag(build, parts.items[i]);
    } else if ((value = value_of(at, "-Xlinker --linker-options")) != NULL) {
        add_split(&parts, value, ", ");
        for (size_t i = 0; i < parts.count; i++)
            add_word(&build->inputs, formatted("-Wl,%s", parts.items[i]));
    } else if ((value = value_of(at, "-D --define-macro")) != NULL) {
        add_split(&build->defines, value, strchr(value, '=') ? "" : ",");
    } else if ((value = value_of(at, "-I --include-path -isystem --system-include")) != NULL) {
        add_split(&build->include_dirs, value, ",");
    } else if ((value = value_of(at, "-L --library-path")) != NULL) {
        add_word(&build->inputs, formatted("-L%s", value));
    } else if ((value = value_of(at, "-l --library")) != NULL) {
        add_split(&parts, value, ",");
        for (size_t i = 0; i < parts.count; i++)
            if (!is_flag(parts.items[i], "cuda cudart cudart_static cudadevrt"))
                add_word(&build->inputs, formatted("-l%s", parts.items[i]));
    }
    return value != NULL;
}

static bool read_setting(Build *build, char ***at) {
    const char *value = value_of(
        at,
        "-arch --gpu-architecture -code --gpu-code -gencode --generate-code -Xptxas --ptxas-options "
        "-maxrregcount --maxrregcount -rdc --relocatable-device-code -cudart --cudart -t --threads "
        "-default-stream --default-stream -prec-div --prec-div -prec-sqrt --prec-sqrt -diag-suppress --diag-suppress -Xcudafe");
    if (value) return true;
    if ((value = value_of(at, "-std --std")) != NULL) {
        if (!is_flag(value, "c++11 c++14 c++17 c++20"))
            misuse("-std takes c++11, c++14, c++17 or c++20, not '%s'", value);
        build->standard = value;
    } else if ((value = value_of(at, "-include --pre-include")) != NULL) {
        if (strpbrk(value, "\"\n")) misuse("-include cannot take the name '%s'", value);
        build->prelude = formatted("%s#include \"%s\"\n", build->prelude, value);
        add_word(&build->preprocessing, "-include");
        add_word(&build->preprocessing, value);
    } else if ((value = value_of(at, "-MF --dependency-output")) != NULL) {
        build->dependency_file = value;
    } else if ((value = value_of(at, "-MT --dependency-target-name")) != NULL) {
        build->dependency_target = value;
    } else if ((value = value_of(at, "-ccbin --compiler-bindir")) != NULL) {
        build->compiler = value;
    } else if ((value = value_of(at, "-x --x")) != NULL) {
        if (strcmp(value, "cu") != 0) misuse("-x takes only cu, not '%s'", value);
        build->all_are_cuda = true;
    } else if ((value = value_of(at, "-o --output-file")) != NULL) {
        build->output = value;
    }
    return value != NULL;
}

/* These begin as flags of one letter do. */
static bool is_other_flag(const char *word) {
    return is_among(
        word, strcspn(word, "="),
        "-lib -link -ldir -lto -ltoir -odir -optf -optix-ir -objtemp -opt-info -time -target-dir");
}

char **read_flags(Build *build, char **at, bool stops_at_file) {
    *build = (Build){.prelude = ""};
    for (; *at && !(stops_at_file && build->file_count); at++) {
        if (**at != '-') {
            /* The host's compiler would read flags from @FILE. */
            add_word(&build->inputs, **at == '@' ? formatted("./%s", *at) : *at);
            build->file_count++;
        } else if (is_other_flag(*at) || !(read_switch(build, *at) || read_setting(build, &at) ||
                                           read_list(build, &at))) {
            misuse(
                "nvcc's flag %s is not supported, or there is no such; 'gpujit cc --help' lists those that are",
                *at);
        }
    }
    if (!build->file_count) misuse("no file was given");
    return at;
}
