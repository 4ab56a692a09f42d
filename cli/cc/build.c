/* From each file to an object, and from those to a program, by the host's compiler. */
#include "cc.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

const char *own_folder(void) {
    char *command = realpath("/proc/self/exe", NULL);
    if (!command) fail("cannot find the command's own folder: %s", strerror(errno));
    *strrchr(command, '/') = 0;
    const char *in_build = formatted("%s/gpujit-cc", command),
               *installed = formatted("%s/../lib/gpujit-cc", command);
    if (access(in_build, X_OK) && access(installed, X_OK))
        fail("the runtime is not in %s; `make install` puts it there", installed);
    return access(in_build, X_OK) ? installed : in_build;
}

static const char *base_name(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}
static const char *suffix_of(const char *path) {
    return strrchr(base_name(path), '.') ? strrchr(path, '.') : "";
}
static bool has_suffix_among(const char *path, const char *list) {
    return is_among(suffix_of(path), strlen(suffix_of(path)), list);
}

/* Line tables let the runtime name a line of the host's. */
static Words host_compiler(const Build *build, bool is_c) {
    Words command = {0};
    struct stat facts;
    if (build->compiler)
        add_word(&command, !stat(build->compiler, &facts) && S_ISDIR(facts.st_mode)
                               ? formatted("%s/g++", build->compiler)
                               : build->compiler);
    else if (getenv("CXX"))
        add_split(&command, getenv("CXX"), " \t");
    if (!command.count) add_word(&command, "c++");
    if (!is_c)
        add_word(&command, formatted("-std=%s", build->standard ? build->standard : "gnu++17"));
    add_word(&command, build->has_debug_info ? "-g" : "-g1");
    if (build->is_quiet) add_word(&command, "-w");
    add_words(&command, build->compiling);
    return command;
}

/* Ours come first, since a Makefile may name the toolkit's folder. */
static void add_preprocessing(Words *command, const Build *build, bool is_cuda) {
    add_word(command, formatted("-I%s/include", own_folder()));
    add_word(command, "-D__NVCC__=1");
    if (is_cuda) {
        add_split(
            command,
            "-D__CUDACC__=1 -D__GPUJIT__=1 -D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=0 -D__CUDACC_VER_BUILD__=0 -include",
            " ");
        add_word(command, formatted("%s/include/cuda_runtime.h", own_folder()));
    }
    for (size_t i = 0; i < build->defines.count; i++)
        add_word(command, formatted("-D%s", build->defines.items[i]));
    for (size_t i = 0; i < build->include_dirs.count; i++)
        add_word(command, formatted("-I%s", build->include_dirs.items[i]));
    add_words(command, build->preprocessing);
}

static const char *with_suffix(const char *path, const char *suffix) {
    return formatted("%.*s%s", (int)(strlen(path) - strlen(suffix_of(path))), path, suffix);
}

/* The names are spelt out, since the preprocessor writes to a temporary file. */
static void ask_for_dependencies(Words *command, const Build *build, const char *object) {
    if (!build->dependencies.count || !build->only_compiles) return;
    add_words(command, build->dependencies);
    add_word(command, "-MF");
    add_word(command, build->dependency_file ? build->dependency_file : with_suffix(object, ".d"));
    add_word(command, build->dependency_target ? "-MT" : "-MQ");
    add_word(command, build->dependency_target ? build->dependency_target : object);
}

static void run_step(Words command, const char *flags, const char *from, const char *to) {
    add_split(&command, flags, " ");
    add_words(&command, (Words){(const char *[]){from, "-o", to}, 3});
    run_program(command);
}

static void compile_cuda(Build *build, const char *path, const char *object) {
    const char *expanded = temporary_path("expanded.ii"), *rewritten = temporary_path("host.ii");
    Words command = host_compiler(build, false);
    add_preprocessing(&command, build, true);
    ask_for_dependencies(&command, build, object);
    run_step(command, "-E -x c++", path, expanded);
    add_word(&build->read, path);
    Source source = split_source(read_whole(expanded).bytes, &build->read);
    gj_module *module = rewrite_source(source) ? compile_kernels(build, path) : NULL;
    FILE *file = fopen(rewritten, "w");
    if (!file) fail("cannot write %s: %s", rewritten, strerror(errno));
    write_source(file, source);
    write_unit(file, build, module);
    if (ferror(file) || fclose(file)) fail("cannot write %s: %s", rewritten, strerror(errno));
    free(source.tokens);
    run_step(host_compiler(build, false), "-c -Wno-write-strings", rewritten, object);
    struct stat facts;
    if (!module || stat(object, &facts) || !S_ISREG(facts.st_mode) ||
        check_launched_kernels(module, build, read_whole(object)))
        return;
    remove(object);
    exit(EXIT_FAILURE);
}

static bool is_source(const Build *build, const char *word) {
    if (*word == '-' || has_suffix_among(word, ".o .obj .a .so") || strstr(base_name(word), ".so."))
        return false;
    if (build->all_are_cuda || has_suffix_among(word, ".cu .c .cpp .cc .cxx .C")) return true;
    misuse("%s is no .cu, .c or .cpp file, object or library; -x cu reads any file as CUDA", word);
}

static const char *compile_source(Build *build, const char *path) {
    const char *name = with_suffix(base_name(path), ".o");
    const char *object = !build->only_compiles ? temporary_path(name)
                         : build->output       ? build->output
                                               : name;
    bool is_c = has_suffix(path, ".c");
    if (access(path, R_OK)) fail("cannot read %s: %s", path, strerror(errno));
    if (build->all_are_cuda || has_suffix(path, ".cu")) {
        compile_cuda(build, path, object);
    } else {
        Words command = host_compiler(build, is_c);
        add_preprocessing(&command, build, false);
        ask_for_dependencies(&command, build, object);
        run_step(command, is_c ? "-c -x c" : "-c", path, object);
    }
    return object;
}

/* The host's compiler never sees both names, so it cannot notice. */
static void protect_inputs(const Build *build) {
    struct stat output, input;
    for (size_t i = 0; build->output && !stat(build->output, &output) && i < build->inputs.count;
         i++)
        if (!stat(build->inputs.items[i], &input) && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            misuse("-o would overwrite the input %s", build->inputs.items[i]);
}

void build_program(Build *build) {
    Words link = host_compiler(build, true);
    if (build->only_compiles && build->output && build->file_count > 1)
        misuse("-c with -o takes one file");
    protect_inputs(build);
    for (size_t i = 0; i < build->inputs.count; i++) {
        const char *word = build->inputs.items[i];
        add_word(&link, is_source(build, word) ? compile_source(build, word) : word);
    }
    if (build->only_compiles) return;
    const char *runtime = formatted("%s/lib64/runtime.a", own_folder());
    add_word(&build->read, runtime);
    add_words(&link, (Words){(const char *[]){runtime, "-lstdc++", "-lm", "-ldl", "-lpthread", "-o",
                                              build->output ? build->output : "a.out"},
                             7});
    run_program(link);
}

int stand_in_for_nvcc(char **words) {
    static Build build;
    read_flags(&build, words, false);
    build_program(&build);
    return EXIT_SUCCESS;
}
