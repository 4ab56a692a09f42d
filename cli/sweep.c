/* --sweep: one row of a table for each combination of values. */
#include "cli.h"

enum { MOST_SWEEPS = 8, LONGEST_SETTING = 128 };

typedef struct Sweep {
    gj_context *gj;
    const char *path;
    const Options *options;
    char settings[MOST_SWEEPS][LONGEST_SETTING]; /* of this row, as TILE=8 */
    size_t count;
    Run first, run; /* without --expect, the first that works is what the others must give */
    bool has_failed;
} Sweep;

/* A swept macro's value takes the place of its name, and 16x8 means 16,8. */
static void read_swept_sizes(const Sweep *s, Options *o, const char *option, const char *text) {
    char sizes[256] = "";
    for (size_t length; *text; text += length + (text[length] != 0)) {
        const char *value = text;
        size_t used = length = strcspn(text, ",x");
        for (size_t i = 0; i < s->count; i++) {
            size_t name = strcspn(s->settings[i], "=");
            if (strncmp(text, s->settings[i], name) != 0 || !strchr(",x", text[name])) continue;
            value = s->settings[i] + name + 1;
            length = name, used = strlen(value);
        }
        snprintf(sizes + strlen(sizes), sizeof sizes - strlen(sizes), "%s%.*s", *sizes ? "," : "",
                 (int)used, value);
    }
    read_shape_sizes(o, option, sizes);
}

static const char *option_swept(const char *setting) {
    for (size_t i = 0; i < SHAPE_OPTIONS; i++) {
        const char *rest = after(setting, shape_options[i] + strlen("--"));
        if (rest && *rest == '=') return shape_options[i];
    }
    return NULL;
}

/* Its list of defines is to be freed. */
static Options options_of_row(const Sweep *s) {
    Options o = *s->options;
    size_t count = 0;
    while (o.defines[count]) count++;
    o.compile.defines = o.defines =
        memcpy(allocate(count + s->count, sizeof(char *)), o.defines, count * sizeof(char *));
    for (size_t i = 0; i < SHAPE_OPTIONS; i++)
        if (o.named_sizes[i]) read_swept_sizes(s, &o, shape_options[i], o.named_sizes[i]);
    for (size_t i = 0; i < s->count; i++) {
        if (option_swept(s->settings[i]))
            read_swept_sizes(s, &o, option_swept(s->settings[i]), strchr(s->settings[i], '=') + 1);
        else
            o.defines[count++] = s->settings[i];
    }
    return o;
}

static const char *verdict_of(const Sweep *s) {
    bool is_right = meets_expectations(&s->run);
    if (!*s->options->expectations && !s->first.gj) return "reference";
    for (size_t i = 0; !*s->options->expectations && i < s->run.info->param_count &&
                       i < s->first.info->param_count;
         i++)
        if (is_output(&s->run, i)) is_right &= is_as_expected(&s->run, i, &s->first.arrays[i]);
    return is_right ? "ok" : "WRONG";
}

static void run_row(Sweep *s) {
    Options o = options_of_row(s);
    gj_module *module = gj_compile_file(s->gj, s->path, &o.compile);
    if (module) begin_run(&s->run, s->gj, module, &o);
    bool has_run = module && !launch_run(&s->run, true);
    if (!has_run && gj_last_error()->fault == GJ_FAULT_STOPPED && !o.timeout) give_up();
    if (!has_run) fprintf(stderr, "%s\n", gj_last_error()->message);
    const char *verdict = has_run ? verdict_of(s) : "FAILED";
    for (size_t i = 0; i < s->count; i++) printf("%-10s ", strchr(s->settings[i], '=') + 1);
    if (has_run)
        printf("%10.4f %10.1f  %s\n", s->run.seconds * 1e3,
               (double)s->run.bytes / s->run.seconds * 1e-9, verdict);
    else
        printf("%10s %10s  %s\n", "-", "-", verdict);
    fflush(stdout);
    s->has_failed |= *verdict == 'W' || *verdict == 'F';
    if (has_run && !s->first.gj)
        s->first = s->run;
    else if (module)
        free_arguments(&s->run);
    free(o.defines);
}

static void sweep_from(Sweep *s, size_t index) {
    if (index == s->count) {
        run_row(s);
        return;
    }
    const char *word = s->options->sweeps[index], *value = strchr(word, '=');
    for (size_t length; *value++; value += length) {
        length = strcspn(value, ",");
        if (!length ||
            snprintf(s->settings[index], LONGEST_SETTING, "%.*s=%.*s", (int)strcspn(word, "="),
                     word, (int)length, value) >= LONGEST_SETTING)
            misuse("--sweep %s has a value that is empty or too long", word);
        sweep_from(s, index + 1);
    }
}

int sweep_kernel(gj_context *gj, const char *path, const Options *options) {
    static Sweep s;
    s = (Sweep){gj, path, options, .count = 0};
    for (const char **word = options->sweeps; *word; word++) {
        if (!strchr(*word, '=') || s.count++ == MOST_SWEEPS)
            misuse("give --sweep NAME=VALUE,VALUE, at most %d times", MOST_SWEEPS);
        printf("%-10.*s ", (int)strcspn(*word, "="), *word);
    }
    printf("%10s %10s  result\n", "ms", "GB/s");
    sweep_from(&s, 0);
    if (s.first.gj) free_arguments(&s.first);
    return s.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
