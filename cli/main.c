/* Chooses the command, and compiles the file for those that have one. */
#include "cli.h"

#include <errno.h>

static gj_stage stage_named(const char *name) {
    if (!strcmp(name, "ir")) return GJ_STAGE_IR;
    if (!strcmp(name, "opt")) return GJ_STAGE_OPTIMIZED_IR;
    if (!strcmp(name, "asm")) return GJ_STAGE_ASSEMBLY;
    misuse("--emit takes ir, opt, asm or spirv, not '%s'", name);
}

static bool emits_spirv(const Options *o) { return o->emit && !strcmp(o->emit, "spirv"); }

static void check_usage(const Options *o) {
    if (!o->command) misuse("expected info, compile, run, cc or exec");
    bool is_info = !strcmp(o->command, "info"), runs = !strcmp(o->command, "run");
    if (!is_info && !runs && strcmp(o->command, "compile") != 0)
        misuse("there is no command '%s'", o->command);
    if (!is_info && !o->word_count) misuse("%s needs a file", o->command);
    if (!runs && o->word_count > !is_info) misuse("'%s' is one word too many", o->words[!is_info]);
    if (o->output && !o->emit && !o->after) misuse("-o needs --emit or --after");
    if (o->emit && o->after) misuse("give --emit or --after, not both");
    if (!runs && (*o->sweeps || *o->expectations || *o->settings || o->measures))
        misuse("--sweep, --expect, --set and --bench are for run");
    if (*o->sweeps && (*o->saves || !strcmp(o->words[0], "-")))
        misuse("--sweep needs a file, and saves nothing");
    if (o->gradient && emits_spirv(o)) misuse("--emit spirv does not take --gradient");
    if (o->emit && !emits_spirv(o)) stage_named(o->emit);
}

static bool chooses_kernel(const Options *o) { return o->kernel || o->gradient; }

/* Describing a kernel makes its code. Only a GPU tells of registers. */
static void build_kernels(gj_context *gj, gj_module *module, const Options *o) {
    for (size_t i = 0; i < (chooses_kernel(o) ? 1 : gj_kernel_count(module)); i++) {
        const gj_kernel_info *info = gj_describe_kernel(
            chooses_kernel(o) ? chosen_kernel(module, o) : gj_kernel_at(module, i));
        if (!info) give_up();
        if (info->registers && !o->emit && !o->after)
            fprintf(
                stderr,
                "%s: %zu registers, %zu bytes of shared and %zu of local memory; occupancy %zu threads a multiprocessor, in blocks of %zu\n",
                info->name, info->registers, info->shared_bytes, info->local_bytes,
                info->best_blocks * info->best_threads / gj_describe_device(gj)->processors,
                info->best_threads);
    }
}

static const char *dumped_text(gj_module *module, const Options *o) {
    gj_stage stage = o->emit ? stage_named(o->emit) : GJ_STAGE_IR;
    if (chooses_kernel(o)) return gj_dump_kernel(chosen_kernel(module, o), stage, o->after);
    return o->after ? gj_dump_after(module, o->after) : gj_dump(module, stage);
}

static void emit(gj_module *module, const Options *o) {
    size_t bytes = 0;
    const char *text =
        !emits_spirv(o) ? dumped_text(module, o) : gj_dump_spirv(module, o->kernel, &bytes);
    if (!text) give_up();
    if (!emits_spirv(o)) bytes = strlen(text);
    FILE *out = o->output ? fopen(o->output, "w") : stdout;
    if (out && fwrite(text, 1, bytes, out) == bytes && (o->output ? fclose(out) : fflush(out)) == 0)
        return;
    fprintf(stderr, "gpujit: cannot write %s: %s\n", o->output ? o->output : "the output",
            strerror(errno));
    exit(EXIT_FAILURE);
}

static int compile_and_run(gj_context *gj, const char *path, const Options *o) {
    gj_module *module = gj_compile_file(gj, path, &o->compile);
    if (!module) give_up();
    size_t warned = strlen(gj_warnings(module));
    fputs(gj_warnings(module), stderr);
    if (o->kernel && gj_get_kernel(module, o->kernel)) fputs(gj_warnings(module) + warned, stderr);
    if (!strcmp(o->command, "compile") &&
        (o->shows_times || chooses_kernel(o) || !(o->emit || o->after)))
        build_kernels(gj, module, o);
    if (o->shows_times && !strcmp(o->command, "compile")) show_times(gj_compile_times(module));
    if (o->emit || o->after) emit(module, o);
    if (*o->saves && !strcmp(o->command, "compile")) save_module(module, o);
    return strcmp(o->command, "run") ? EXIT_SUCCESS : run_kernel(gj, module, o);
}

static int work_on_file(Options *o) {
    const char *path = o->words[0];
    if (!strcmp(path, "-")) {
        path = "/dev/stdin";
        o->compile.name = "<stdin>";
    }
    if (!o->device && (o->compile.sanitize || o->compile.profile)) o->device = "cpu";
    const char *device = o->device ? o->device : getenv("GPUJIT_DEVICE");
    if (emits_spirv(o) && !(device && after(device, "opencl"))) o->device = "spirv";
    /* A hit in the cache would have no stages to time. */
    gj_context *gj =
        gj_open(&(gj_options){o->device, o->shows_times ? "" : NULL, .strict_pointers = true});
    if (!gj) give_up();
    int status = *o->sweeps ? sweep_kernel(gj, path, o) : compile_and_run(gj, path, o);
    if (gj_close(gj)) give_up();
    return status;
}

int main(int argc, char **argv) {
    static Options options;
    if (argc && has_suffix(*argv, "nvcc")) return stand_in_for_nvcc(argv + 1);
    if (argc > 1 && !strcmp(argv[1], "cc")) return stand_in_for_nvcc(argv + 2);
    if (argc > 1 && !strcmp(argv[1], "exec")) return build_and_run(argv + 2);
    options = read_options(argv, argc);
    check_usage(&options);
    int status = strcmp(options.command, "info") ? work_on_file(&options) : show_info();
    free_options(&options);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    perror("gpujit: cannot write the output");
    return EXIT_FAILURE;
}
